"""The space in which one band of the body is compared."""

import math
from typing import NamedTuple

import numpy as np

from gaitprint.core.arrays import Floats

_NOISE_VARIANCE = 0.002  # Of one cell. Changes that vary less are not worth taking out.
_CHANGE_DIRECTIONS, _GALLERY_DIRECTIONS = 64, 96
# Cosines about the gallery's mean say little of walks near that mean, as all are in a small gallery. One more
# coordinate, the same for every walk, turns them into distances there. Its square is this much a feature.
_LIFT = 0.0006


class BandSpace(NamedTuple):
    """The main directions of `changes` that are no sign of another person are shrunk, and then people's are kept."""

    centre: Floats
    changes: Floats
    shrinking: Floats
    projection: Floats

    @classmethod
    def learnt(cls, sample: Floats, changes: Floats) -> "BandSpace":
        """From a `sample` of the gallery (walks, features). The changes are shrunk to the size of the noise."""
        directions, variances = _main_directions(changes, _CHANGE_DIRECTIONS)
        shrinking = 1 - np.sqrt(_NOISE_VARIANCE / (_NOISE_VARIANCE + variances))
        space = cls(sample.mean(axis=0), directions, shrinking, np.empty(0))
        kept = _main_directions(space._whitened(sample - space.centre), _GALLERY_DIRECTIONS)[0]
        return space._replace(projection=np.ascontiguousarray(space._whitened(kept).T))

    def gallery_vectors(self, walks: Floats) -> Floats:
        """Unit vectors (walks, at most 97)."""
        vectors = self._lifted(walks - self.centre)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def probe_vectors(self, walks: Floats) -> Floats:
        """Shorter than 1 by what no one in the gallery shows, so a band with a bag on it speaks weakly for all."""
        centred = walks - self.centre
        squares = np.square(self._whitened(centred)).sum(axis=1, keepdims=True)
        return np.asarray(self._lifted(centred) / np.sqrt(squares + self._lift**2))

    @property
    def _lift(self) -> float:
        return math.sqrt(_LIFT * len(self.centre))

    def _whitened(self, vectors: Floats) -> Floats:
        return np.asarray(vectors - (vectors @ self.changes.T * self.shrinking) @ self.changes)

    def _lifted(self, centred: Floats) -> Floats:
        return np.column_stack([centred @ self.projection, np.full(len(centred), self._lift, np.float32)])


def _main_directions(rows: Floats, most: int) -> tuple[Floats, Floats]:
    """Unit vectors (at most `most`, features) and the sum of squares of `rows` along each."""
    squares, mixes = np.linalg.eigh(rows @ rows.T)
    chosen = np.flatnonzero(squares > 1e-5 * max(squares.max(initial=0), 1e-3))[-most:]
    return (mixes[:, chosen] / np.sqrt(squares[chosen])).T @ rows, squares[chosen]
