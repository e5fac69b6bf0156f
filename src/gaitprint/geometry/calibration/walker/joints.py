"""One person's joints as one camera saw them, at any instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitprint.core import keypoints
from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.runs import Silhouettes
from gaitprint.core.tracks import Detection

EAR, SHOULDER, HIP, ELBOW, WRIST, KNEE, ANKLE, HEEL, TOE = range(9)
_KEYPOINTS = np.array(
    [
        *(keypoints.EARS, keypoints.SHOULDERS, keypoints.HIPS, keypoints.ELBOWS, keypoints.WRISTS),
        *(keypoints.KNEES, keypoints.ANKLES, keypoints.HEELS, keypoints.TOES),
    ]
)
LIMB_OF_JOINT = np.array([0, 0, 0, 1, 1, 2, 2, 2, 2])
"""A pose model swaps left and right for the trunk, the arms or the legs as a whole."""
SPINE_TO_ANKLE = [EAR, SHOULDER, HIP, KNEE, ANKLE]
EAR_TO_ANKLE_STATURES = 0.88
_LONGEST_GAP_S = 0.21  # Joints are interpolated over a gap up to that of 5 frames a second.
# A hidden joint is a guess, but a fair one.
_LEAST_CONFIDENCE = 0.3


@dataclass(frozen=True, eq=False)
class Joints:
    """Left and right may be swapped in any frame.

    Attributes
    ----------
    times_s : Floats
        On the camera's own clock.
    points_px : Floats
        (frames, joints, 2 sides, 3): x, y and the depth behind the hips.
    confidence : Floats
        (frames, joints, 2 sides), from 0 for a joint outside the picture to 1.
    """

    times_s: Floats
    points_px: Floats
    confidence: Floats
    masks: Silhouettes

    @classmethod
    def of(cls, detections: Sequence[Detection]) -> Self:
        found = np.array([one.keypoints for one in detections], float)[:, _KEYPOINTS]
        inside = ((found[..., :2] > 0) & (found[..., :2] < detections[0].frame_size)).all(axis=-1)
        confidence = inside * np.maximum(found[..., keypoints.VISIBILITY], _LEAST_CONFIDENCE)
        masks = Silhouettes.from_runs([one.runs for one in detections])
        return cls(np.array([one.time for one in detections]), found[..., :3], confidence, masks)

    @cached_property
    def statures_px(self) -> Floats:
        """(frames,): along the bones, so bending doesn't change it."""
        bones = np.linalg.norm(np.diff(self.points_px[:, SPINE_TO_ANKLE, :, :2], axis=1), axis=-1)
        return np.asarray(bones.sum(axis=1).max(axis=1) / EAR_TO_ANKLE_STATURES)

    def frames_at(self, times_s: Floats) -> tuple[Integers, Floats]:
        """The frame before each time, and how far the time is on to the next; NaN where the person wasn't seen."""
        before = np.clip(np.searchsorted(self.times_s, times_s, "right") - 1, 0, len(self.times_s) - 2)
        gaps_s = np.diff(self.times_s)[before]
        shares = (times_s - self.times_s[before]) / gaps_s
        return before, np.where((gaps_s < _LONGEST_GAP_S) & (shares >= 0) & (shares <= 1), shares, np.nan)

    def at(self, times_s: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """`points_px`, their change in a second, `confidence` and `statures_px` at these times."""
        before, shares = self.frames_at(times_s)
        steps, confidence = self._steps[before], self.confidence[before] * np.isfinite(shares)[:, None, None]
        points = self.points_px[before] + steps * np.nan_to_num(shares)[:, None, None, None]
        return points, steps / np.diff(self.times_s)[before, None, None, None], confidence, self.statures_px[before]

    @cached_property
    def _steps(self) -> Floats:
        """From each frame's joints to the next's, on whichever side is nearer."""
        straight, crossed = (self.points_px[1:, :, ::way] - self.points_px[:-1] for way in (1, -1))
        nearer = by_limb((crossed[..., :2] ** 2 - straight[..., :2] ** 2).sum(axis=(2, 3))) < 0
        return np.where(nearer[..., None, None], crossed, straight)


def by_limb(values: Floats) -> Floats:
    """(..., joints): for each joint, the sum over its limb."""
    return np.asarray(values @ (LIMB_OF_JOINT[:, None] == LIMB_OF_JOINT))


def triangulated(centres_m: Floats, rays: Floats, weights: Floats) -> Floats:
    """(..., 3): the points nearest to the unit `rays` (cameras, ..., 3) from `centres_m`, by weighted least squares."""
    weights = weights[..., None] + 1e-6
    system = weights.sum(axis=0)[..., None] * np.eye(3) - np.moveaxis(weights * rays, 0, -1) @ np.moveaxis(rays, 0, -2)
    targets = (weights * (centres_m - rays * np.vecdot(rays, centres_m)[..., None])).sum(axis=0)
    return np.asarray(np.linalg.solve(system + 1e-12 * np.eye(3), targets[..., None])[..., 0])
