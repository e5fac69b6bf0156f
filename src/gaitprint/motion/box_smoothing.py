"""Where the walker is in each frame, and how obliquely they are seen."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.keypoints import has_body
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import Window, centroids, resample
from gaitprint.motion.direction import LEAST_TRAVEL_HEIGHTS, travel_heights
from gaitprint.motion.facing import turn_deg
from gaitprint.motion.viewpoint import FOCAL_LENGTH_FRAMES

_SWAY_HEIGHTS = 0.03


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
    smooth_top = _trend(steps, top, 1)
    height = np.maximum(_trend(steps, bottom - smooth_top, 2), 1)
    column = _upper_body_column(walk, smooth_top, height)
    if np.ptp(top) == 0:
        # Tight crops hide the travel and the head's bob. The floor gives the bob back.
        return SmoothedBoxes(column, bottom - height, height, 0)
    path = _trend(steps, column, 0.6)
    if abs(travel_heights(walk)) > LEAST_TRAVEL_HEIGHTS:
        column = np.clip(column, path - _SWAY_HEIGHTS * height, path + _SWAY_HEIGHTS * height)
    if walk.camera_moves:
        turn = turn_deg(walk.keypoints) if has_body(walk.keypoints) else 0
        return SmoothedBoxes(column, smooth_top, height, float(np.radians(turn)))
    # Both speeds are in heights a step: across the line of sight from the travel, and along it from the growth.
    across = np.abs(np.gradient(path, steps) / height).mean()
    distance_heights = FOCAL_LENGTH_FRAMES * max(walk.frame_size) / height.mean()
    along = abs(np.polyfit(steps, np.log(height), 1)[0]) * distance_heights
    # A step is 0.4 heights long. Far less in all means a treadmill or a camera that follows, which show no angle.
    obliquity = np.arctan2(along, across) if np.hypot(along, across) > 0.12 else 0
    return SmoothedBoxes(column, smooth_top, height, float(obliquity))


def _upper_body_column(walk: Walk, top: Floats, height: Floats) -> Floats:
    centre = centroids(walk.silhouettes)[:, 0]
    profile = resample(walk.silhouettes, Window(centre, top, height, height / 2, np.zeros_like(top)), (64, 1))[:, 0]
    return np.asarray(centre + height * (profile @ (np.arange(64) - 31.5) / 64) / (profile.sum(axis=1) + 1e-6))


def _trend(steps: Floats, values: Floats, reach_steps: float) -> Floats:
    """Local straight lines, refitted with less weight on the values that lie far off them."""
    offsets = steps - steps[:, None]
    nearness, weights = np.exp(-0.5 * (offsets / reach_steps) ** 2) + 1e-9, np.ones(len(steps))
    moments = np.stack([nearness, nearness * offsets, nearness * offsets**2])
    for _ in range(3):
        (total, first, second), (level, slope) = moments @ weights, moments[:2] @ (weights * values)
        trend = (second * level - first * slope) / (total * second - first**2)
        misses = np.abs(values - trend)
        weights = 1 / (1 + (misses / (2.5 * np.median(misses) + 0.5)) ** 2) ** 2
    return np.asarray(trend)
