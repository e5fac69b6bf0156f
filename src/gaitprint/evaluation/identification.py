"""How high the right answer ranks. A tie counts against the method, and a probe without a score never ranks."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.evaluation.protocols import Unit
from gaitprint.evaluation.runs import Block, Run

TRIAL = np.dtype(
    [
        ("rank", float),
        ("candidates", int),
        ("mates", int),
        ("average_precision", float),
        ("best_mate", int),
        ("best_impostor", int),
        ("same_day", float),
    ]
)
"""What one probe did: the rank of its own person (inf for a failure) among so many candidates, of which `mates` are
right (none for a stranger); the gallery rows that came closest, right and wrong (-1 for none); and whether that right
one is of the probe's day (NaN if unknown)."""


@dataclass(frozen=True, eq=False)
class MatchCurve:
    """The share of probes that is right within each rank from 1 on, and the same for random retrieval."""

    rates: Floats
    random_rates: Floats


def trials_of(run: Run, unit: Unit) -> np.recarray[tuple[int], np.dtype[np.record]]:
    """A `TRIAL` for each probe."""
    trials = np.recarray(len(run.scores), TRIAL)
    for block in run.blocks(unit):
        trials.rank[block.probes] = ranks(block.scores, block.genuine)
        trials.candidates[block.probes], trials.mates[block.probes] = block.allowed.sum(1), block.genuine.sum(1)
    for block in run.blocks("walk"):
        trials.average_precision[block.probes] = list(map(average_precision, block.scores, block.genuine))
        trials.best_mate[block.probes] = _best(block, block.genuine)
        trials.best_impostor[block.probes] = _best(block, ~block.genuine)
    days = np.array([*(row.day for row in run.split.gallery), ""])[trials.best_mate]
    own_days = np.array([row.day for row in run.split.probes])
    trials.same_day[:] = np.where((days != "") & (own_days != ""), days == own_days, np.nan)
    return trials


def ranks(scores: Floats, genuine: Flags) -> Floats:
    """For each row of `scores`, the place of its best genuine column, from 1; inf if none has a score."""
    best = scores.max(axis=1, where=genuine, initial=-np.inf)
    return np.where(best > -np.inf, 1 + ((scores >= best[:, None]) & ~genuine).sum(axis=1), np.inf)


def average_precision(scores: Floats, genuine: Flags) -> float:
    """Of one probe's ranking of walks. A genuine walk without a score is never retrieved."""
    own = np.sort(scores[genuine & (scores > -np.inf)])
    if not len(own):
        return 0.0
    above = np.sort(scores[scores >= own[0]])
    precisions = (len(own) - np.searchsorted(own, own)) / (len(above) - np.searchsorted(above, own))
    return float(precisions.sum() / genuine.sum())


def match_curve(ranks: Floats, candidates: Integers, mates: Integers, weights: Floats) -> MatchCurve:
    """Lee 2002, eq. 4.1 to 4.3, as means over probes with `weights` that sum to 1."""
    length, ranked = int(candidates.max(initial=1)), np.isfinite(ranks)
    rates = np.cumsum(np.bincount(ranks[ranked].astype(int) - 1, weights[ranked], length))
    kinds, kind_of = np.unique(np.column_stack([candidates, mates]), axis=0, return_inverse=True)
    random_rates = np.zeros(length)
    for (size, right), share in zip(kinds, np.bincount(kind_of.ravel(), weights), strict=True):
        random_rates += share * random_retrieval(size, right, length)
    return MatchCurve(np.minimum(rates, 1.0), np.minimum(random_rates, 1.0))


def random_retrieval(candidates: int, mates: int, length: int) -> Floats:
    """Eq. 4.2 for ranks 1 to `length`: the chance that a shuffled gallery has shown one of the `mates`."""
    left = np.maximum(candidates - np.arange(length), 1)
    return np.asarray(1 - np.cumprod(np.maximum(1 - mates / left, 0)))


def _best(block: Block, among: Flags) -> Integers:
    scores = np.where(among, block.scores, -np.inf)
    return np.where(scores.max(axis=1) > -np.inf, scores.argmax(axis=1), -1)
