"""From where a walk was seen, judged without a calibration: people stand upright and keep their height."""

import math

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.errors import InputError
from gaitprint.core.keypoints import has_body
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.features.normalisation import Window, resample
from gaitprint.motion.facing import turn_deg
from gaitprint.motion.period import step_period

FOCAL_LENGTH_FRAMES = 1.2
"""An ordinary lens, in the frame's longer side. One that is wrong by a quarter moves a 45 degree view by 7 degrees."""
UNKNOWN_VIEW = np.full(2, np.nan)

_LEAST_TRAVEL_HEIGHTS = 0.6  # A step and a half. A shorter path shows no direction.
_LEAST_AHEAD = 0.1  # It keeps a ray in front of a camera that is tried at a very wrong tilt.
# The middle of a walker who is some metres away, from the height at which a phone is held.
_EYE_LEVEL_DEG = 6.0
_COLUMNS, _PLACES, _MOST_FRAMES = 24, 8, 400
# (tilts and rolls, 3, 3): from the axes of a camera that is so turned to those of a level one.
_TILTS = [[[1, 0, 0], [0, np.cos(a), np.sin(a)], [0, -np.sin(a), np.cos(a)]] for a in np.radians(range(-9, 61, 3))]
_ROLLS = [[[np.cos(a), -np.sin(a), 0], [np.sin(a), np.cos(a), 0], [0, 0, 1]] for a in np.radians(range(-10, 11))]
_LEVELLINGS = (np.array(_TILTS)[:, None] @ np.array(_ROLLS)).reshape(-1, 3, 3)


def viewpoint_deg(walk: AnyWalk) -> Floats:
    """The turn, from 0 for a side view to 90 for the front or the rear, and the elevation, 0 for a level view.

    They come from the walker's travel. Where that is too short, or the camera moves, keypoints give the turn, and the
    camera is taken to be at eye level. Without either, and for a 3D walk, both are NaN.
    """
    if not isinstance(walk, Walk):
        return UNKNOWN_VIEW
    view = UNKNOWN_VIEW if walk.camera_moves else _from_travel(walk)
    if np.isnan(view).any() and has_body(walk.keypoints):
        return np.array([turn_deg(walk.keypoints), _EYE_LEVEL_DEG])
    return view


def _from_travel(walk: Walk) -> Floats:
    try:
        rays = _head_and_feet(walk.take(slice(_MOST_FRAMES)), step_period(walk))
    except InputError:
        return UNKNOWN_VIEW
    right, down, ahead = (_LEVELLINGS.reshape(-1, 3) @ rays).reshape(-1, 3, 2, _PLACES).swapaxes(0, 1)
    right, down = right / np.maximum(ahead, _LEAST_AHEAD), down / np.maximum(ahead, _LEAST_AHEAD)
    # Through a level camera, neither the walker's lean nor their drop below the horizon, in heights, ever changes.
    heights = np.maximum(down[:, 1] - down[:, 0], 1e-6)
    leans, drops = (right[:, 1] - right[:, 0]) / heights, down.mean(axis=1) / heights
    level = np.argmin(leans.var(axis=1) + drops.var(axis=1) / (1 + drops.mean(axis=1) ** 2))
    path = np.column_stack([right[level].mean(axis=0), np.ones(_PLACES)]) / heights[level, :, None]
    travel, middle = path[-1] - path[0], path.mean(axis=0)
    length, distance = math.hypot(*travel), math.hypot(*middle)
    if length < _LEAST_TRAVEL_HEIGHTS:
        return UNKNOWN_VIEW
    turn = math.asin(min(abs(travel @ middle) / length / distance, 1))
    return np.degrees([turn, max(math.atan2(drops[level].mean(), distance), 0)])


def _head_and_feet(walk: Walk, period: float) -> Floats:
    """Rays (3, 2 * places) along the walk, each the mean over one step, in which the legs' swing cancels."""
    left, top, right, bottom = walk.silhouettes.boxes.T.astype(float)
    boxes = Window((left + right) / 2, top, right - left, bottom - top, np.zeros_like(top))
    halves = resample(walk.silhouettes, boxes, (_COLUMNS, 2))
    shares = halves @ (np.arange(_COLUMNS) + 0.5) / _COLUMNS / np.maximum(halves.sum(axis=2), 1e-6)
    upper, lower = left + shares.T * (right - left)
    # The centres of the body's halves are half as far apart as head and feet.
    pixels = np.array([[1.5 * upper - lower / 2, 1.5 * lower - upper / 2], [top, bottom]])
    middles = np.linspace(walk.times[0] + period / 2, walk.times[-1] - period / 2, _PLACES)
    weights = np.clip(3 - 5 * np.abs(walk.times[:, None] - middles) / period, 1e-9, 1)
    means = (pixels @ (weights / weights.sum(axis=0))).reshape(2, -1) - np.array(walk.frame_size)[:, None] / 2
    return np.vstack([means / (FOCAL_LENGTH_FRAMES * max(walk.frame_size)), np.ones(2 * _PLACES)])
