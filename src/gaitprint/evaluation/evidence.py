"""How far decisions and likelihood ratios can be trusted: open-set rates and Cllr, by the path that users run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Flags, Floats
from gaitprint.core.errors import InputError
from gaitprint.core.progress import tracked
from gaitprint.evaluation.runs import Run
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.decision import decide
from gaitprint.recognition.index import Index
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.passes import PassSignatures
from gaitprint.recognition.settings import FALSE_ALARM_RATE
from gaitprint.recognition.weight_of_evidence import weigh_evidence

_MOST_FALSE_CLAIMS = 40


@dataclass(frozen=True, eq=False)
class ProbeEvidence:
    """The log10 ratios of one probe's true claim and false claims, NaN where withheld, and the decisions on it.

    Those are made with half of the people. `accepted` is of the half that holds its person, `refused` has an entry for
    each half that doesn't, and `withheld` for each half.
    """

    same: list[float]
    other: list[float]
    accepted: list[bool]
    refused: list[bool]
    withheld: list[bool]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Of a group of probes. Open-set rates are NaN where half of the gallery has under 10 people.

    A ratio that is withheld counts as 1, which costs one bit, and a decision that is withheld as no match. The last
    three fields are the shares of which that is so.
    """

    same_log10_lrs: Floats
    other_log10_lrs: Floats
    enrolled_accepted: float
    strangers_refused: float
    decisions_withheld: float
    true_claims_withheld: float
    false_claims_withheld: float

    @classmethod
    def of(cls, probes: Sequence[ProbeEvidence]) -> Self:
        same, other, accepted, refused, withheld = (
            np.array([value for probe in probes for value in getattr(probe, kind)], float)
            for kind in ("same", "other", "accepted", "refused", "withheld")
        )
        shares = map(_share, (accepted, refused, withheld, np.isnan(same), np.isnan(other)))
        return cls(np.nan_to_num(same), np.nan_to_num(other), *shares)

    @property
    def true_claims_over_10(self) -> float:
        return _share(self.same_log10_lrs > 1)

    @property
    def false_claims_over_10(self) -> float:
        return _share(self.other_log10_lrs > 1)

    @property
    def cllr(self) -> float:
        return cllr(self.same_log10_lrs, self.other_log10_lrs)

    @property
    def min_cllr(self) -> float:
        return min_cllr(self.same_log10_lrs, self.other_log10_lrs)


def cllr(same_log10_lrs: Floats, other_log10_lrs: Floats) -> float:
    """The mean cost of the ratios in bits (Brümmer and du Preez 2006): 0 is perfect, and 1 is as good as none."""
    if not (len(same_log10_lrs) and len(other_log10_lrs)):
        return math.nan
    costs = (np.logaddexp2(0, ratios * math.log2(10)).mean() for ratios in (-same_log10_lrs, other_log10_lrs))
    return float(sum(costs) / 2)


def min_cllr(same_log10_lrs: Floats, other_log10_lrs: Floats) -> float:
    """`cllr` after the best calibration that keeps the ratios' order."""
    from scipy.optimize import isotonic_regression

    if not (len(same_log10_lrs) and len(other_log10_lrs)):
        return math.nan
    values, places = np.unique(np.concatenate([same_log10_lrs, other_log10_lrs]), return_inverse=True)
    groups = np.split(places, [len(same_log10_lrs)])
    same, other = (np.bincount(group, minlength=len(values)) / len(group) for group in groups)
    chance = isotonic_regression(same / (same + other), weights=same + other).x.clip(0, 1)
    with np.errstate(divide="ignore"):
        best = np.log10(chance) - np.log10(1 - chance)
    return cllr(best[groups[0]], best[groups[1]])


def weigh_run(run: Run) -> list[ProbeEvidence]:
    """For each probe of a run. In a false claim, the walker is no part of the reference or its trials."""
    found = {}
    for fold in run.folds:
        index = fold.index()[0]
        halves = [_of_people(index, set(sorted(run.people)[half::2])) for half in range(2)]
        halves = [half for half in halves if len(half.people) >= MODEL.fewest_people]
        for probe, passes in zip(tracked(fold.probes.tolist(), "Weighing"), fold.probe_passes(), strict=True):
            walker = run.split.probes[probe].subject
            if isinstance(passes, InputError) or not np.isfinite(run.scores[probe]).any():
                accepted = [False for half in halves if walker in half.people]
                found[probe] = ProbeEvidence([math.nan] * (walker in run.people), [], accepted, [], [])
            else:
                found[probe] = _probe_evidence(index, halves, passes, walker, is_enrolled=walker in run.people)
    return [found[probe] for probe in range(len(run.split.probes))]


def _of_people(index: Index, people: set[str]) -> Index:
    return Index(index.extractor, {one: signature for one, signature in index.known.items() if one.person in people})


def _probe_evidence(
    index: Index, halves: Sequence[Index], passes: PassSignatures, walker: str, *, is_enrolled: bool
) -> ProbeEvidence:
    comparison, others = Comparison.of(index, passes), sorted(index.people.keys() - {walker})
    same = [_ratio(comparison, walker) if walker in index.people else math.nan] * is_enrolled
    other = [_ratio(comparison, person, walker) for person in others[:: 1 + len(others) // _MOST_FALSE_CLAIMS]]
    evidence = ProbeEvidence(same, other, [], [], [])
    for half in halves:
        comparison = Comparison.of(half, passes)
        first = comparison.ranking(1)
        decision, objection = decide(comparison, FALSE_ALARM_RATE) if first else ("unknown", None)
        evidence.withheld.append(objection is not None)
        if walker in half.people:
            evidence.accepted.append(decision == "match" and walker in first)
        else:
            evidence.refused.append(decision != "match")
    return evidence


def _ratio(comparison: Comparison, person: str, *without: str) -> float:
    try:
        return weigh_evidence(comparison, person, without=without).log10_lr
    except InputError:
        return math.nan


def _share(flags: Floats | Flags) -> float:
    return float(flags.mean()) if len(flags) else math.nan
