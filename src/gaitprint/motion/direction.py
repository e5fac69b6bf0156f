"""Which way a walker faces in the picture."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.keypoints import has_body
from gaitprint.core.walk import Walk
from gaitprint.features.energy import energy_image
from gaitprint.features.normalisation import centroids
from gaitprint.motion.facing import headings, turn_deg
from gaitprint.motion.viewpoint import FOCAL_LENGTH_FRAMES

LEAST_TRAVEL_HEIGHTS = 0.4
"""In tight crops the centroid wanders by up to a quarter of the walker's height."""
# The logarithm of a change in size that a step, or a fault in the masks, doesn't explain.
_LEAST_GROWTH = 0.1
# What a stride along the line of sight gives 20 m away. It is enough where the walk is known to be head-on.
_LEAST_STRIDE_GROWTH = 0.03
# A walker who is ever taller than this share of the picture may be in a tight crop.
_CROPPED_HEIGHT_SHARE = 0.85
# In a wider picture, less travel counts: more than the body's sway, and for each height that the walker comes nearer,
# so much across the picture. That is 7 degrees off the line of sight, from where the outline has a front and a back.
_SWAY_HEIGHTS, _LEAST_DRIFT = 0.08, 0.12
# Beyond this turn, keypoints don't tell left from right.
_FRONTAL_DEG = 70
# Of the shoulders' full breadth. The model can take someone's back for their front, but is then less sure than this.
_SURELY_FACING = 0.6
# Rows of a picture that is 32 high: thighs, knees, shins and feet.
_LEG_ROWS = (slice(17, 20), slice(21, 24), slice(26, 30), slice(31, 32))


def walking_direction(walk: Walk) -> int:
    """+1 for a walk to the right of the picture, -1 for one to the left.

    It comes from the travel of someone who walks at a steep slant, and otherwise from their keypoints or, without
    those, their travel. Where there is none (a treadmill, tight crops) or the camera moves, the legs' shape gives it.
    A walk straight at the camera counts as +1 and one away from it as -1, as their outlines are mirror images.
    """
    if drift := _drift_heights(walk):
        facing = drift
    elif has_body(walk.keypoints):
        right = float(np.median(headings(walk.keypoints)[:, 0]))
        facing = _towards(walk, walk.keypoints) if is_head_on(walk) else right
    elif abs(travel := travel_heights(walk)) > LEAST_TRAVEL_HEIGHTS:
        facing = travel
    else:
        facing = _growth(walk) if is_head_on(walk) else _facing(walk)
    return 1 if facing >= 0 else -1


def is_head_on(walk: Walk) -> bool:
    """Whether `walking_direction` means towards the camera or away from it."""
    if _drift_heights(walk):
        return False
    if has_body(walk.keypoints):
        return turn_deg(walk.keypoints) > _FRONTAL_DEG
    return (
        abs(travel_heights(walk)) <= LEAST_TRAVEL_HEIGHTS
        and abs(_growth(walk)) > _LEAST_GROWTH
        and not walk.camera_moves
    )


def approach(walk: Walk) -> int:
    """For a walker who is seen head-on: +1 from the front, -1 from the rear, and 0 if nothing shows which."""
    if abs(growth := _growth(walk)) > _LEAST_STRIDE_GROWTH and not walk.camera_moves:
        return int(np.sign(growth))
    return int(np.sign(_towards(walk, walk.keypoints))) if has_body(walk.keypoints) else 0


def _towards(walk: Walk, keypoints: Floats) -> float:
    towards, growth = float(np.median(headings(keypoints)[:, 1])), _growth(walk)
    sure = abs(growth) <= _LEAST_GROWTH or (walk.camera_moves and abs(towards) > _SURELY_FACING)
    return towards if sure else growth


def _drift_heights(walk: Walk) -> float:
    """The travel across the picture of someone who plainly comes nearer or goes away at a slant; else 0."""
    heights, across = walk.silhouettes.heights_px, travel_heights(walk)
    if abs(across) < _SWAY_HEIGHTS or heights.max() > _CROPPED_HEIGHT_SHARE * walk.frame_size[1]:
        return 0.0
    along = 2 * abs(_growth(walk)) * FOCAL_LENGTH_FRAMES * max(walk.frame_size) / np.median(heights)
    return across if along > max(LEAST_TRAVEL_HEIGHTS, abs(across)) and abs(across) > _LEAST_DRIFT * along else 0.0


def _growth(walk: Walk) -> float:
    """The logarithm of the walker's size in the second half over that in the first."""
    heights, half = np.diff(walk.silhouettes.boxes[:, 1::2]), (len(walk) + 1) // 2
    return float(np.log(np.median(heights[-half:]) / np.median(heights[:half])))


def travel_heights(walk: Walk) -> float:
    """How far the walker moves to the right, in units of their own height in the picture; 0 if the camera moves."""
    if len(walk) < 2 or walk.camera_moves:
        return 0.0
    _, top, _, bottom = walk.silhouettes.boxes.T
    speed = np.polyfit(walk.times - walk.times[0], centroids(walk.silhouettes)[:, 0], 1)[0]
    return float(speed * np.ptp(walk.times) / np.median(bottom - top))


def _facing(walk: Walk) -> float:
    """Knees bend forwards and toes point forwards, so on average both lie ahead of the ankles."""
    energy = energy_image(walk.silhouettes, size=(32, 32))
    thighs, knees, shins, feet = (
        float(energy[rows].sum(axis=0) @ np.arange(32) / max(energy[rows].sum(), 1e-6)) for rows in _LEG_ROWS
    )
    return (knees - shins) + (feet - shins) + (knees - thighs)
