"""From scores between passes to scores between recordings and people. Every command ranks through here."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.recognition.signatures import scores_of

Label = TypeVar("Label", bound=Hashable)

# Stands in for infinity, as one over a distance of zero gives it.
_PERFECT_SCORE = 1e12


def pool_passes(scores: Floats) -> Floats:
    """One row from the rows (passes, columns) of one person's passes: the mean of those that could be compared."""
    scores = np.where(scores == np.inf, _PERFECT_SCORE, scores)
    compared = np.isfinite(scores)
    total = np.where(compared, scores, 0).sum(axis=0)
    return np.where(compared.any(axis=0), total / np.maximum(compared.sum(axis=0), 1), -np.inf).astype(scores.dtype)


def pooled_scores(scorer: Scorer, walkers: Sequence[Sequence[Signature]]) -> Floats:
    """(walkers, known passes), from the signatures of each walker's passes, in one batch."""
    scores = scores_of(scorer, (signature for passes in walkers for signature in passes))
    return np.array([pool_passes(own) for own in np.split(scores, np.cumsum([*map(len, walkers)])[:-1])])


def best_by_label(scores: Floats, labels: Sequence[Label]) -> tuple[list[Label], Floats]:
    """The labels in order of appearance, and the best score (..., labels) among the columns that bear each."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    return list(places), best_by_number(scores, np.array([places[label] for label in labels]))


def best_by_number(scores: Floats, numbers: Integers) -> Floats:
    """The same, for labels that are the numbers from 0."""
    order = np.argsort(numbers, kind="stable")
    firsts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    return np.asarray(np.maximum.reduceat(scores[..., order], firsts, axis=-1))
