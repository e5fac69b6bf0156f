"""Matching passes stretch by stretch (see `motion/stretches.py`), with one signature and one score for each pass.

So nothing above the method can take the stretches of one pass for independent walks.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Arrays, Floats, Integers
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.matching.staged_fit import FitsInStages
from gaitprint.matching.support import Explains, Support

_COUNT = "stretches"


def joined(stretches: Sequence[Signature]) -> Signature:
    """The signature of a pass, from those of its stretches."""
    if len(stretches) == 1:
        return stretches[0]
    numbered = {f"{number} {name}": array for number, one in enumerate(stretches) for name, array in one.items()}
    return numbered | {_COUNT: np.array(len(stretches))}


def is_cut(signature: Signature) -> bool:
    return _COUNT in signature


def parted(signature: Signature) -> list[Signature]:
    """The reverse of `joined`."""
    if not is_cut(signature):
        return [signature]
    stretches: list[Signature] = [{} for _ in range(signature[_COUNT].item())]
    for key in signature.keys() - {_COUNT}:
        number, name = key.split(" ", 1)
        stretches[int(number)][name] = signature[key]
    return stretches


@dataclass(frozen=True)
class ByStretches:
    """The stages of a fit on passes, from those of a `method` that takes each stretch for a walk."""

    method: FitsInStages

    def training_walks(self, people: Sequence[str]) -> list[int]:
        return self.method.training_walks(people)

    def learn(self, signatures: Sequence[Signature], people: Sequence[str]) -> Arrays:
        stretches, counts = _all_stretches(signatures)
        return self.method.learn(stretches, _for_each_stretch(people, counts))

    def project(self, model: Arrays, signatures: Sequence[Signature]) -> Arrays:
        """A row for each stretch, and their number for each pass."""
        stretches, counts = _all_stretches(signatures)
        return self.method.project(model, stretches) | {_COUNT: counts}

    def scorer(self, model: Arrays, vectors: Arrays, people: Sequence[str], training: Sequence[int]) -> Scorer:
        counts, rows = vectors[_COUNT], {name: array for name, array in vectors.items() if name != _COUNT}
        scorer = self.method.scorer(model, rows, _for_each_stretch(people, counts), _rows(counts, training))
        return _PassScorer(scorer, _edges(counts))

    def take(self, vectors: Arrays, places: Integers) -> Arrays:
        """The projections of some of the passes."""
        rows = _rows(vectors[_COUNT], places)
        return {name: array[places if name == _COUNT else rows] for name, array in vectors.items()}


@dataclass(frozen=True, eq=False)
class _PassScorer:
    """Each stretch of a probe takes its best score among a gallery pass's stretches, and these are averaged.

    The gallery's pass `n` has the stretches from `edges[n]` to `edges[n + 1]`.
    """

    of_stretches: Scorer
    edges: Integers

    def __call__(self, probes: Sequence[Signature]) -> Floats:
        stretches, counts = _all_stretches(probes)
        scores = self.of_stretches(stretches)
        if scores.shape[1] >= len(self.edges):
            scores = np.maximum.reduceat(scores, self.edges[:-1], axis=1)
        if len(stretches) > len(probes):
            scores = np.add.reduceat(scores, _edges(counts)[:-1]) / counts[:, None].astype(scores.dtype)
        return scores

    def explain(self, probe: Signature, walk_index: int) -> Support:
        """The mean over the probe's stretches. A frame that two of them share has the mean of its two values."""
        assert isinstance(self.of_stretches, Explains)
        stretches, (first, end) = parted(probe), self.edges[walk_index : walk_index + 2]
        best = self.of_stretches(stretches)[:, first:end].argmax(axis=1) if end - first > 1 else [0] * len(stretches)
        each = [self.of_stretches.explain(one, first + place) for one, place in zip(stretches, best, strict=True)]
        times, places = np.unique(np.concatenate([one.times for one in each]), return_inverse=True)
        frames = np.bincount(places, np.concatenate([one.frames for one in each])) / np.bincount(places)
        regions = {name: float(np.mean([one.regions[name] for one in each])) for name in each[0].regions}
        return Support(regions, times, frames)


def _all_stretches(signatures: Sequence[Signature]) -> tuple[list[Signature], Integers]:
    passes = list(map(parted, signatures))
    return [one for stretches in passes for one in stretches], np.array(list(map(len, passes)), np.int64)


def _for_each_stretch(people: Sequence[str], counts: Integers) -> list[str]:
    return list(np.repeat(np.array(people, object), counts))


def _edges(counts: Integers) -> Integers:
    return np.append(0, np.cumsum(counts))


def _rows(counts: Integers, places: Iterable[int]) -> list[int]:
    """Of the stretches of the passes at these places."""
    edges = _edges(counts)
    return [row for place in places for row in range(edges[place], edges[place + 1])]
