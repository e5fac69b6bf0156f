"""How unlike two passes are, region by region, on a scale that needs no gallery. It is no evidence of identity."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.matching.bands.step import align_frames, step_pictures
from gaitprint.matching.bands.variation import features, made_up_changes
from gaitprint.motion.direction import approach
from gaitprint.motion.network import REGIONS
from gaitprint.motion.registration import register_frames
from gaitprint.motion.side_view import side_view
from gaitprint.recognition.conditions import measure

# In squared cells of a step's pictures: the variance of one cell, and a distance that is as good as none.
_CELL_VARIANCE, _LEAST_SQUARES = 0.002, 0.05
# In turn and in elevation. Beyond this, one person's walks differ as much as two people's.
_MOST_APART_DEG = np.array([20, 13])
# Beyond this turn, a camera nearby shows one person's front and rear as unlike as two people.
_STEEP_DEG = 55
_OTHER_HALF_WEIGHT = 1e-3  # A trace of it keeps a very short half from fitting wild waves.


@dataclass(frozen=True, eq=False)
class StepShape:
    """A pass's average step, as `bands` sees it. The arrays have a row for each of `REGIONS`.

    `changes` are those that posture, shoes and thick masks would make, and `unsteadiness` is the squared distance
    between the pass's two halves. `approach` is +1 from the front and -1 from the rear, if it is seen that steeply.
    """

    cells: Floats
    changes: Floats
    unsteadiness: Floats
    view_deg: Floats
    segmenter: str
    in_3d: bool
    legs_hidden: bool
    approach: int = 0

    @classmethod
    def of(cls, walk: AnyWalk) -> Self:
        """Raises `InputError` for a pass without whole steps."""
        layers, in_3d = features(whole_and_halves(side_view(walk))), isinstance(walk, HullWalk)
        whole, first, second = _by_region(layers).swapaxes(0, 1)
        changes, unsteadiness = _by_region(made_up_changes(layers[:1])), np.square(first - second).sum(axis=1)
        if in_3d:
            return cls(whole, changes, unsteadiness, np.zeros(2), walk.segmenter, in_3d, legs_hidden=False)
        seen = measure(walk)
        view_deg = seen.view_deg[0]
        sense = approach(walk) if isinstance(walk, Walk) and view_deg[0] > _STEEP_DEG else 0
        return cls(whole, changes, unsteadiness, view_deg, walk.segmenter, in_3d, seen.legs_hidden[0], sense)

    def comparable(self, other: Self) -> bool:
        """Whether both are known to be seen whole and from one side, with masks that were made in one way."""
        if self.legs_hidden or other.legs_hidden or self.approach * other.approach < 0:
            return False
        same_kind = self.in_3d == other.in_3d and len({self.segmenter, other.segmenter} - {""}) < 2
        return same_kind and bool((np.abs(self.view_deg - other.view_deg) < _MOST_APART_DEG).all())

    def log_distances(self, other: Self) -> Floats:
        """(regions,): the log of the squared distance that no usual change explains."""
        gaps = self.cells - other.cells
        return np.log((self._unexplained(gaps) + other._unexplained(gaps)) / 2 + _LEAST_SQUARES)

    def log_excesses(self, other: Self) -> Floats:
        """(regions,): above 0 where the two differ more than the halves of each do."""
        return self.log_distances(other) - np.log((self.unsteadiness + other.unsteadiness) / 2 + _LEAST_SQUARES)

    def _unexplained(self, gaps: Floats) -> Floats:
        along = self.changes @ gaps[:, :, None]
        overlaps = self.changes @ self.changes.swapaxes(1, 2) + _CELL_VARIANCE * np.eye(self.changes.shape[1])
        return np.asarray(np.square(gaps).sum(axis=1) - (along * np.linalg.solve(overlaps, along)).sum(axis=(1, 2)))


def whole_and_halves(walk: Walk) -> Floats:
    """(3, waves, rows, columns): the `step_pictures` of a pass, of its first half and of its second."""
    frames = align_frames(register_frames(walk))
    early = np.arange(len(frames.times)) < len(frames.times) / 2
    weights = (frames.weights * (part + _OTHER_HALF_WEIGHT) for part in (1, early, ~early))
    parts = [step_pictures(frames.pictures, frames.steps, own) for own in weights]
    return np.array(parts, np.float32)


def _by_region(layers: Floats) -> Floats:
    """(regions, walks, cells) from (walks, layers, rows, columns)."""
    return np.array([part.reshape(len(layers), -1) for part in np.split(layers, len(REGIONS), axis=2)])
