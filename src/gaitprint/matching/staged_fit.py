"""Fitting in stages, whose results a large gallery can keep: learn from some walks, then project each by itself."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from gaitprint.core.arrays import Arrays
from gaitprint.matching.matcher import Scorer, Signature

WALKS_AT_ONCE = 256
"""So many walks' features stay in the processor's cache while they are projected."""


@runtime_checkable
class FitsInStages(Protocol):
    """A method whose `fit` is `fit_in_stages`."""

    def training_walks(self, people: Sequence[str]) -> list[int]:
        """The places of the walks to learn from, given each walk's person."""

    def learn(self, signatures: Sequence[Signature], people: Sequence[str]) -> Arrays:
        """The model, from the training walks. Of their people's names, only the order may matter."""

    def project(self, model: Arrays, signatures: Sequence[Signature]) -> Arrays:
        """Arrays with a row for each walk, which depends on that walk and the model alone."""

    def scorer(self, model: Arrays, vectors: Arrays, people: Sequence[str], training: Sequence[int]) -> Scorer:
        """From the projections of all walks, their people, and the places of the training walks."""


def fit_in_stages(method: FitsInStages, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
    training = method.training_walks(people)
    model = method.learn([signatures[place] for place in training], [people[place] for place in training])
    starts = range(0, len(signatures), WALKS_AT_ONCE)
    blocks = [method.project(model, signatures[first : first + WALKS_AT_ONCE]) for first in starts]
    vectors = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    return method.scorer(model, vectors, people, training)
