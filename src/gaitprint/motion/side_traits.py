"""The traits that a side view shows: stride, symmetry, arm swing, lean and build, all in the walker's heights."""

import math
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Flags, Floats
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import centroids, normalise
from gaitprint.motion.direction import walking_direction
from gaitprint.motion.harmonics import harmonics
from gaitprint.motion.leg_keypoints import ankle_opening
from gaitprint.motion.measurement import Findings, Measurement
from gaitprint.motion.period import Rhythm
from gaitprint.motion.step_search import leg_opening
from gaitprint.motion.symmetry import corroborated, step_symmetry
from gaitprint.motion.travel import places_heights, velocity_heights
from gaitprint.motion.viewpoint import FOCAL_LENGTH_FRAMES

SIDE_TRAITS = ("stride_over_height", "symmetry", "arm_swing_over_height", "trunk_lean_deg", "build_over_height")

_SIZE = 100
# Rows of a picture in which the walker is 100 high, from the top.
_SHOULDERS, _TRUNK, _WAIST, _FOREARMS = slice(18, 26), slice(24, 44), slice(40, 48), slice(34, 50)
_ANKLES = slice(80, 100)
_LEAST_LEG_OPENING = 0.015  # An amplitude, in heights. Frontal views stay under it.
_FEWEST_FRAMES_A_STRIDE = 6  # Its fit has five unknowns.
_TRUNK_PERCENTILE = 25  # What is covered in three frames of four is the trunk without the arms.
_THINNEST_TRUNK = 0.04  # In heights. Less means that the masks have lost it.
# Beyond these, foreshortening spoils the traits of a side view.
_MOST_DEGREES_FROM_SIDE, _MOST_DEGREES_FROM_LEVEL = 25, 20
# Where no travel shows the angle, steps that look at least this even are seen from about this far off the side.
_EVEN_FROM_THE_SIDE, _UNKNOWN_TURN_DEG = 0.8, 8.0
_UNKNOWN_ROLL_DEG = 2.0  # The standard error of a camera that was levelled by eye.
_DOWNHILL_ERROR = 0.7  # A path also falls in the picture where it comes nearer, or the ground slopes.
_ARMS_ERROR = 0.13  # Of the swing: the near arm shows more than the far one, and the two differ.
_LENS_ERROR = 0.4  # Of travel in depth, as the focal length is a guess.
# Standard deviations between the walks of one person. The stride's is a share of it.
STRIDE_WALK_TO_WALK, _ARMS_WALK_TO_WALK, _LEAN_WALK_TO_WALK_DEG, _BUILD_WALK_TO_WALK = 0.023, 0.009, 1.0, 0.005
_BUILD_ERROR_A_DEGREE = 0.0007  # From an angle, the trunk shows some of its breadth.


@dataclass(frozen=True)
class View:
    """Degrees from square to the path and from level. Both are NaN where no travel shows them."""

    turn_deg: float
    elevation_deg: float


def side_traits(walk: Walk, rhythm: Rhythm, view: View) -> Findings:
    """The `SIDE_TRAITS` of a few steps along a straight path, or for each the reason why there is none."""
    if view.elevation_deg > _MOST_DEGREES_FROM_LEVEL:
        return dict.fromkeys(
            SIDE_TRAITS, f"it needs a level view, and this looks down by {view.elevation_deg:.0f} degrees"
        )
    if view.turn_deg > _MOST_DEGREES_FROM_SIDE:
        return dict.fromkeys(SIDE_TRAITS, f"it needs a side view, and this is {view.turn_deg:.0f} degrees from one")
    pictures = normalise(walk.silhouettes, size=(_SIZE, _SIZE), mirror=walking_direction(walk) < 0)
    steps, opening = (walk.times - walk.times[0]) / rhythm.period, leg_opening(pictures[:, _ANKLES])
    if _amplitude(steps, opening) < _LEAST_LEG_OPENING:
        return dict.fromkeys(SIDE_TRAITS, "it needs a side view, and the legs are hardly seen to open")
    travels = math.isfinite(view.turn_deg) and not walk.camera_moves
    turn_deg = view.turn_deg if math.isfinite(view.turn_deg) else _UNKNOWN_TURN_DEG
    symmetry = step_symmetry(steps, opening, turn_deg)
    if (ankles := ankle_opening(walk)) is not None:
        symmetry = corroborated(symmetry, step_symmetry(steps, ankles, turn_deg))
    if math.isnan(view.turn_deg) and isinstance(symmetry, Measurement) and symmetry.value < _EVEN_FROM_THE_SIDE:
        reason = "no travel shows the view's angle, and the steps look uneven, as they do from an angle or with a limp"
        return dict.fromkeys(SIDE_TRAITS, reason)
    strides = [np.abs(steps - middle) <= 1 for middle in np.linspace(1, steps[-1] - 1, max(int(steps[-1]) - 1, 2))]
    strides = [inside for inside in strides if inside.sum() >= _FEWEST_FRAMES_A_STRIDE]
    no_stride = "the camera moves" if walk.camera_moves else "the walker doesn't travel through the picture"
    return {
        "stride_over_height": _stride(walk, rhythm, view) if travels else no_stride,
        "symmetry": symmetry,
        "arm_swing_over_height": _arm_swing(pictures, steps, strides),
        **_posture(pictures, strides, turn_deg, _downhill_deg(walk) if travels else None),
    }


def _noise(values: list[float], strides: list[Flags]) -> float:
    """The standard error of a whole pass, from its overlapping `strides`' own values."""
    return float(np.std(values, ddof=1) / math.sqrt((len(strides) + 1) / 2)) if len(values) > 1 else 0.0


def _amplitude(steps: Floats, series: Floats) -> float:
    return float(abs(harmonics(steps, series[:, None], 1, 2)[1, 0]))


def _stride(walk: Walk, rhythm: Rhythm, view: View) -> Measurement:
    focal_px = walk.camera.matrix[1, 1] if walk.camera else FOCAL_LENGTH_FRAMES * max(walk.frame_size)
    across, away = velocity_heights(walk.times, places_heights(walk, focal_px)) * 2 * rhythm.period
    stride = math.hypot(across, away)
    heights = walk.silhouettes.heights_px
    # Masks that gain specks or lose the head change the height, by which the stride is measured.
    jumps = np.std(np.log(heights) - np.polyval(np.polyfit(walk.times, np.log(heights), 1), walk.times))
    foreshortening = 1 - math.cos(math.radians(view.elevation_deg))
    bias = math.hypot(STRIDE_WALK_TO_WALK, _LENS_ERROR * (away / stride) ** 2, foreshortening)
    return Measurement(stride, stride * math.hypot(rhythm.error, jumps), stride * bias)


def _arm_swing(pictures: Floats, steps: Floats, strides: list[Flags]) -> Measurement:
    widths = _filled(pictures[:, _FOREARMS]).sum(axis=2).mean(axis=1) / _SIZE
    noise = _noise([2 * _amplitude(steps[inside], widths[inside]) for inside in strides], strides)
    swing = 2 * _amplitude(steps, widths)
    return Measurement(swing, noise, math.hypot(_ARMS_WALK_TO_WALK, _ARMS_ERROR * swing))


def _posture(pictures: Floats, strides: list[Flags], turn_deg: float, downhill_deg: float | None) -> Findings:
    upper = _centred_on_shoulders(pictures[:, : _WAIST.stop])
    if (whole := _lean_and_build(upper)) is None:
        return dict.fromkeys(("trunk_lean_deg", "build_over_height"), "the masks lose part of the trunk")
    each = [found for inside in strides if (found := _lean_and_build(upper[inside]))]
    lean_noise, build_noise = (_noise([one[place] for one in each], strides) for place in (0, 1))
    roll_error_deg = _UNKNOWN_ROLL_DEG if downhill_deg is None else _DOWNHILL_ERROR * downhill_deg
    lean_bias = math.hypot(_LEAN_WALK_TO_WALK_DEG, roll_error_deg)
    build_bias = math.hypot(_BUILD_WALK_TO_WALK, _BUILD_ERROR_A_DEGREE * turn_deg)
    return {
        "trunk_lean_deg": Measurement(whole[0] - (downhill_deg or 0), lean_noise, lean_bias),
        "build_over_height": Measurement(whole[1], build_noise, build_bias),
    }


def _lean_and_build(upper: Floats) -> tuple[float, float] | None:
    """The trunk's lean in degrees and its depth in heights, or None if the masks lose part of it."""
    trunk = _filled(np.percentile(upper, _TRUNK_PERCENTILE, axis=0))
    depths = trunk.sum(axis=1) / _SIZE
    if depths[_SHOULDERS.start : _WAIST.stop].min() < _THINNEST_TRUNK:
        return None
    shoulders, waist = (np.average(np.arange(_SIZE), weights=trunk[rows].sum(axis=0)) for rows in (_SHOULDERS, _WAIST))
    return math.degrees(math.atan2(shoulders - waist, _WAIST.start - _SHOULDERS.start)), float(depths[_TRUNK].mean())


def _downhill_deg(walk: Walk) -> float:
    """The angle by which the path falls in the picture. On level ground that is the camera's roll."""
    across, down = velocity_heights(walk.times, centroids(walk.silhouettes))
    return math.degrees(math.atan2(down, abs(across)))


def _filled(pictures: Floats) -> Floats:
    """Each row from its hindmost to its foremost pixel, so that holes and the gap beside an arm count as body."""
    return np.minimum(np.maximum.accumulate(pictures, -1), np.maximum.accumulate(pictures[..., ::-1], -1)[..., ::-1])


def _centred_on_shoulders(pictures: Floats) -> Floats:
    """The pictures, moved so that the shoulders stay put while the legs pull the centroid about."""
    shoulders = pictures[:, _SHOULDERS].sum(axis=1) + 1e-9
    shifts = shoulders @ np.arange(_SIZE) / shoulders.sum(axis=1)
    shifts = np.rint(np.median(shifts) - shifts).astype(int)
    return np.array([np.roll(picture, shift, 1) for picture, shift in zip(pictures, shifts, strict=True)])
