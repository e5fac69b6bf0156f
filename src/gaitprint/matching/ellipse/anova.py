"""Which features tell people apart (Lee 2002, 3.7 and 4.4)."""

import logging
from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from gaitprint.core.arrays import Floats

Weighting = Literal["equal", "anova-threshold", "anova-weighted"]
THRESHOLD = 1e-9  # Lee's, of a feature's p-value.
# In Lee's galleries at least a fifth of the features passed; a handful would rank almost at random.
_LEAST_PASSING_SHARE = 0.19

_log = logging.getLogger(__name__)


def anova_p_values(values: Floats, labels: Sequence[Hashable]) -> Floats:
    """One-way ANOVA of each column of `values` (walks, features), leaving out NaN. 1 where it is undefined."""
    from scipy.special import fdtrc

    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    groups = np.array([places[label] for label in labels])
    known = np.isfinite(values)
    counts, sums = np.zeros((2, len(places), values.shape[1]))
    np.add.at(counts, groups, known)
    np.add.at(sums, groups, np.where(known, values, 0))
    means = sums / np.maximum(counts, 1)
    between = (counts * (means - sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)) ** 2).sum(axis=0)
    within = np.square(np.where(known, values - means[groups], 0)).sum(axis=0)
    between_freedom = (counts > 0).sum(axis=0) - 1
    within_freedom = counts.sum(axis=0) - between_freedom - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = fdtrc(between_freedom, within_freedom, between / between_freedom / (within / within_freedom))
    return np.where((between_freedom > 0) & (within_freedom > 0) & (between > 1e-20), p_values, 1)


def feature_weights(values: Floats, people: Sequence[str], weighting: Weighting, *, decades: float = 9) -> Floats:
    """A weight for each column of `values` (walks, features). `anova-weighted` gives 1 to p = 10 ** -`decades`."""
    if weighting == "equal":
        return np.ones(values.shape[1])
    p_values = anova_p_values(values, people)
    if (p_values == 1).all():
        _log.warning("ANOVA needs two people and a second walk of someone, so all features count equally")
        return np.ones(values.shape[1])
    if weighting == "anova-weighted":
        return np.asarray(-np.log10(np.maximum(p_values, 10 ** (-2 * decades))) / decades)
    passed = p_values < THRESHOLD
    if passed.mean() < _LEAST_PASSING_SHARE:
        _log.warning("too few features reach p < 1e-9 in a gallery this small, so the better half is used")
        passed = p_values <= np.median(p_values)
    return passed.astype(float)
