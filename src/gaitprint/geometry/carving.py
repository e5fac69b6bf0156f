"""Visual hulls: the voxels that fall inside every camera's silhouette (Abdulsattar 3.2.1.3 and Appendix A)."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from gaitprint.core.arrays import Array, Floats, Image, Integers
from gaitprint.core.camera import Rig
from gaitprint.core.errors import GaitprintError, UsageError
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs, draw_runs
from gaitprint.geometry.cubes import BACKGROUND, FIRST_SUM, HOLE, REACH_VOXELS, brick_runs, search
from gaitprint.geometry.footprints import CELLS, lens_bounds, unfolded

MOST_CAMERAS = 63
MOST_VOXELS = 32_000_000
# Room for any person at 1 cm. Asking for more takes fresh pages from the system, which costs a tenth of a carving.
_USUAL_BRICKS = 8000


class HullTooLargeError(GaitprintError):
    """The silhouettes leave more than `MOST_VOXELS` voxels standing."""


def quorum(cameras: int) -> int:
    """How many of so many cameras must have a voxel in view."""
    return max(2, math.ceil(cameras / 2))


def check_carving(rig: Rig, voxel_m: float, allowed_misses: int) -> None:
    if not 2 <= len(rig) <= MOST_CAMERAS:
        raise UsageError(f"a rig needs 2 to {MOST_CAMERAS} cameras, not {len(rig)}")
    if not 0 < voxel_m < math.inf:
        raise UsageError(f"the voxel's edge must be above zero, not {voxel_m}")
    if not 0 <= allowed_misses < quorum(len(rig)):
        raise UsageError(f"of {len(rig)} cameras, 0 to {quorum(len(rig)) - 1} may disagree, not {allowed_misses}")


def surroundings_m(rig: Rig) -> Floats:
    """(2, 3): the corners of a cube that holds the cameras and what they look at, with as much again all round.

    Further off, any two specks on nearly parallel rays would make a ghost the size of a room.
    """
    centres_m, axes = np.array([camera.centre_m for camera in rig]), np.array([camera.rotation[2] for camera in rig])
    middle_m, across = centres_m.mean(axis=0), np.eye(3) - axes[:, :, None] * axes[:, None]
    offsets_m = np.einsum("cij,cj->i", across, centres_m - middle_m)
    aim_m = np.linalg.lstsq(across.sum(axis=0), offsets_m, rcond=1e-3)[0]
    radius_m = np.linalg.norm([*(centres_m - middle_m), aim_m], axis=1).max()
    return np.asarray(middle_m + np.array([[-2], [2]]) * radius_m)


class Carver:
    """Carves hulls for one rig, anywhere in its `surroundings_m`.

    A camera votes on a voxel by the pixel nearest to the voxel's centre, and has no vote where that is out of view.
    A voxel stays if at least half of the cameras (and two) vote and at most `allowed_misses` of them see background.
    With `forgive_holes`, background that a silhouette encloses is half a vote against, rounded down, so that a flaw
    in one mask drills no tunnel while a gap that two cameras see stays open.

    Whole cubes are settled at once against summed masks, but the result is that of testing every voxel.
    """

    def __init__(
        self, rig: Rig, *, voxel_m: float = 0.01, allowed_misses: int = 0, forgive_holes: bool = False
    ) -> None:
        check_carving(rig, voxel_m, allowed_misses)
        self.rig, self.voxel_m, self.allowed_misses, self.forgive_holes = (
            rig,
            float(voxel_m),
            allowed_misses,
            forgive_holes,
        )
        self._packed = np.array([camera.packed for camera in rig])
        self._unfolded = np.array([unfolded(camera) for camera in rig])
        low, high = surroundings_m(rig) / voxel_m
        self._box = np.array([np.floor(low), np.ceil(high)]).clip(-REACH_VOXELS, REACH_VOXELS).astype(np.int64)
        self._bounds = np.array([lens_bounds(camera) for camera in rig], np.float32)

    def carve(self, masks: Sequence[Runs | None]) -> Runs:
        """One hull, as a frame of `Hulls`, from each camera's runs (in any order); None is a camera without a frame."""
        present = [index for index, runs in enumerate(masks) if runs is not None]
        needed = quorum(len(present))
        if len(present) < needed:
            return np.empty((0, 4), np.int16)
        pixels, sums, views = self._views(masks)
        allowed_misses, voters = min(self.allowed_misses, needed - 1), sum(1 << index for index in present)
        limits = (BACKGROUND * allowed_misses + HOLE, len(present) - needed, len(present) - needed + allowed_misses)
        lenses = self._packed, self._unfolded, self._bounds
        for room in min(_USUAL_BRICKS, MOST_VOXELS // CELLS), MOST_VOXELS // CELLS:
            bricks = np.empty((room, 2), np.int64)
            count = search(*lenses, pixels, sums, views, self.voxel_m, self._box, voters, limits, bricks)
            if count < room:
                return brick_runs(bricks[np.argsort(bricks[:count, 0])])
        raise HullTooLargeError(f"the hull is over the limit of {MOST_VOXELS:,} voxels")

    def _views(self, masks: Sequence[Runs | None]) -> tuple[Image, Array, Integers]:
        """Each mask's objections within its box, their running sums, and where each camera's lie in the two."""
        views = np.zeros((len(self.rig), 8), np.int64)
        crops, pixel_count, sum_count = [], 1, 0
        for view, camera, runs in zip(views, self.rig, masks, strict=True):
            crop, left, top = self._objections(np.empty((0, 3), np.int16) if runs is None else runs)
            view[:] = (*camera.size, left, top, *crop.shape[::-1], pixel_count, sum_count)
            crops.append(crop)
            pixel_count += crop.size
            sum_count += (crop.shape[0] + 1) * (crop.shape[1] + 1)
        sums = np.empty(sum_count, np.int32)
        for crop, part in zip(crops, np.split(sums, views[1:, FIRST_SUM]), strict=True):
            cv2.integral(crop, part.reshape(len(crop) + 1, -1))
        return np.concatenate([np.zeros(1, np.uint8), *(crop.ravel() for crop in crops)]), sums, views

    def _objections(self, runs: Runs) -> tuple[Image, int, int]:
        """A crop with a rim of background, and where it starts."""
        left, top, right, bottom = _extent(runs)
        crop = draw_runs(runs, (right - left + 2, bottom - top + 2), left - 1, top - 1)
        crop ^= 1
        if self.forgive_holes:
            cv2.floodFill(crop, None, (0, 0), (BACKGROUND,))
        else:
            crop *= BACKGROUND
        return crop, left - 1, top - 1


@kernel
def _extent(runs: Runs) -> tuple[int, int, int, int]:
    left, top, right, bottom = 1 << 15, 1 << 15, 0, 0
    for index in range(len(runs)):
        left, right = min(left, runs[index, 1]), max(right, runs[index, 2])
        top, bottom = min(top, runs[index, 0]), max(bottom, runs[index, 0] + 1)
    return min(left, right), min(top, bottom), right, bottom
