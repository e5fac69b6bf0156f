"""The walker's box in each frame, smoothed over the steps, and how obliquely they are seen."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.keypoints import has_body
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import Window, centroids, resample
from gaitprint.motion.direction import LEAST_TRAVEL_HEIGHTS, travel_heights
from gaitprint.motion.facing import turn_deg
from gaitprint.motion.viewpoint import FOCAL_LENGTH_FRAMES

# The widths (standard deviations) of the smoothing. The feet are lost more often than the head, and paths bend.
_TOP_SMOOTHING_STEPS, _HEIGHT_SMOOTHING_STEPS, _PATH_SMOOTHING_STEPS = 1, 2, 0.6
# A value's weight falls to a quarter at so many median residuals, plus the half pixel by which any box is rounded.
_OUTLIER_RESIDUALS, _ROUNDING_PX, _REFITS = 2.5, 0.5, 3
_MOST_SWAY_HEIGHTS = 0.03  # An upper body that leaves its path by more is a fault in the mask.
# A step is 0.4 heights long. Far less travel means a treadmill or a camera that follows, which show no angle.
_LEAST_HEIGHTS_A_STEP = 0.12
_PROFILE_CELLS = 64


@dataclass(frozen=True, eq=False)
class SmoothedBoxes:
    """Each frame's `column`, `top` and `height` in pixels; the head bobs about `top`.

    `obliquity` is the angle in radians between the view and a side view.
    """

    column: Floats
    top: Floats
    height: Floats
    obliquity: float


def smooth_boxes(walk: Walk, steps: Floats) -> SmoothedBoxes:
    """Smooth over the `steps` (each frame's time in steps), so that a lost head or foot moves and scales nothing."""
    _, top, _, bottom = walk.silhouettes.boxes.T.astype(float)
    smooth_top = _trend(steps, top, _TOP_SMOOTHING_STEPS)
    height = np.maximum(_trend(steps, bottom - smooth_top, _HEIGHT_SMOOTHING_STEPS), 1)
    column = _upper_body_column(walk, smooth_top, height)
    if np.ptp(top) == 0:
        # Tight crops hide the travel and the head's bob. The floor gives the bob back.
        return SmoothedBoxes(column, bottom - height, height, 0)
    path = _trend(steps, column, _PATH_SMOOTHING_STEPS)
    if abs(travel_heights(walk)) > LEAST_TRAVEL_HEIGHTS:
        column = np.clip(column, path - _MOST_SWAY_HEIGHTS * height, path + _MOST_SWAY_HEIGHTS * height)
    if walk.camera_moves:
        turn = turn_deg(walk.keypoints) if has_body(walk.keypoints) else 0
        return SmoothedBoxes(column, smooth_top, height, float(np.radians(turn)))
    # Both speeds are in heights a step: across the line of sight from the travel, and along it from the growth.
    across = np.abs(np.gradient(path, steps) / height).mean()
    distance_heights = FOCAL_LENGTH_FRAMES * max(walk.frame_size) / height.mean()
    along = abs(np.polyfit(steps, np.log(height), 1)[0]) * distance_heights
    obliquity = np.arctan2(along, across) if np.hypot(along, across) > _LEAST_HEIGHTS_A_STEP else 0
    return SmoothedBoxes(column, smooth_top, height, float(obliquity))


def _upper_body_column(walk: Walk, top: Floats, height: Floats) -> Floats:
    centre = centroids(walk.silhouettes)[:, 0]
    upper_half = Window(centre, top, height, height / 2, np.zeros_like(top))
    profile = resample(walk.silhouettes, upper_half, (_PROFILE_CELLS, 1))[:, 0]
    offsets = np.arange(_PROFILE_CELLS) - (_PROFILE_CELLS - 1) / 2
    return np.asarray(centre + height * (profile @ offsets / _PROFILE_CELLS) / (profile.sum(axis=1) + 1e-6))


def _trend(steps: Floats, values: Floats, reach_steps: float) -> Floats:
    """Local straight lines, refitted with less weight on the values that lie far off them."""
    offsets = steps - steps[:, None]
    nearness, weights = np.exp(-0.5 * (offsets / reach_steps) ** 2) + 1e-9, np.ones(len(steps))
    moments = np.stack([nearness, nearness * offsets, nearness * offsets**2])
    for _ in range(_REFITS):
        (total, first, second), (level, slope) = moments @ weights, moments[:2] @ (weights * values)
        trend = (second * level - first * slope) / (total * second - first**2)
        misses = np.abs(values - trend)
        weights = 1 / (1 + (misses / (_OUTLIER_RESIDUALS * np.median(misses) + _ROUNDING_PX)) ** 2) ** 2
    return np.asarray(trend)
