"""The traits that need a calibration, and tests of that calibration by the walker's own height."""

import math

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.features.framing import height_px
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.gait import Gait
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.measurement import Findings, Measurement
from gaitprint.motion.side_traits import STRIDE_WALK_TO_WALK, View
from gaitprint.motion.sight_lines import SightLines

_IN_METRES = ("stature_m", "stride_m", "speed_m_per_s")
_ASSUMED_SCALE = "the calibration's scale is only assumed; give `calibrate walker` a known --height"
_CHECK = "see whether it fits with `gaitprint calibrate check --views`"
# Changes between thirds of the path, as shares of the stature: beyond doubt, and beyond what a walker's bob explains.
_GROSS_DRIFT, _MOST_DRIFT = 0.1, 0.04
_ADULT_STATURES_M = (1.35, 2.1)  # Outside these, a wrong calibration is likelier than such a walker.
_TELLING_RANGE = 0.25  # Of the distance from the camera, as a share of it. A walk with less can't test the tilt.
_TILT_ERROR_DEG, _SCALE_ERROR = 0.3, 0.01  # Of a careful calibration from points on the floor.
_STATURE_ERROR_M = 0.015  # Hair, soles, and the stoop of a walk.


def gait_on_the_floor(walk: AnyWalk) -> Gait | str:
    """The gait in metres, or why there is none.

    Raises
    ------
    InputError
        The calibration can't place the walker, or plainly isn't this footage's.
    """
    if not isinstance(walk, Walk):
        return hull_gait(walk)
    if walk.camera is None:
        return "it needs a calibration; give --camera or --rig"
    if walk.camera_moves:
        return "the camera moves, so its calibration doesn't hold"
    lines, by_it = SightLines.of(walk, walk.camera), f"by the calibration of camera {walk.camera.name}"
    if _drift(thirds_m := _thirds(lines.head_heights_m(lines.foot_distance_m))) > _GROSS_DRIFT:
        cause = (
            f"{by_it}, the walker's height changes from {min(thirds_m):.2f} to {max(thirds_m):.2f} m along the path, "
            "so it is probably another camera's, or the camera has moved, or the floor is not level"
        )
        raise InputError(walk.origin.name, cause, _CHECK)
    gait = camera_gait(walk)
    misfit = _misfit(walk.camera, lines, gait)
    return f"{by_it}, {misfit}; {_CHECK}" if misfit else gait


def floor_view(walk: AnyWalk, gait: Gait, part: Walk) -> View:
    """From where `part` of the walk is seen. Hulls are seen from exactly the side."""
    if not isinstance(walk, Walk) or walk.camera is None:
        return View(0, 0)
    sight = (gait.floor_at(part.times) - walk.camera.centre_m[:2]) @ [1, 1j]
    along = np.mean(np.cos(np.angle(sight) - gait.heading_at(part.times)))
    elevation = math.atan2(walk.camera.centre_m[2] - gait.stature_m / 2, np.median(np.abs(sight)))
    return View(math.degrees(math.asin(abs(along))), math.degrees(elevation))


def floor_traits(walk: AnyWalk, gait: Gait | str, cadence: Measurement | str) -> Findings:
    """Stature, stride and speed, and the stride over the stature."""
    if isinstance(gait, str):
        return dict.fromkeys(_IN_METRES, gait)
    strides_m = np.ptp(np.interp(gait.mid_stance_times, gait.times, gait.travelled_m)[gait.cycles], axis=1)
    noise = float(np.std(strides_m) / gait.stride_m / math.sqrt(len(strides_m) / 2))
    if isinstance(walk, Walk):
        assert walk.camera
        scale_error, depth_error = _camera_errors(walk, walk.camera, gait)
    else:
        scale_error, depth_error = walk.hulls.voxel_m / 2 / gait.stature_m, 0.0
    shape_error = math.hypot(STRIDE_WALK_TO_WALK, depth_error)
    stride_error, ratio = math.hypot(shape_error, scale_error), gait.stride_m / gait.stature_m
    speed: Measurement | str = cadence
    if isinstance(cadence, Measurement):
        # People who step faster also step further, so the two add up.
        value, bias = gait.stride_m * cadence.value / 120, stride_error + cadence.bias / cadence.value
        speed = Measurement(value, value * math.hypot(noise, cadence.noise / cadence.value), value * bias)
    findings: dict[str, Measurement | str] = {
        "stature_m": Measurement(gait.stature_m, 0, math.hypot(_STATURE_ERROR_M, scale_error * gait.stature_m)),
        "stride_m": Measurement(gait.stride_m, gait.stride_m * noise, gait.stride_m * stride_error),
        "speed_m_per_s": speed,
        "stride_over_height": Measurement(ratio, ratio * noise, ratio * shape_error),
    }
    return findings if walk.to_scale else findings | dict.fromkeys(_IN_METRES, _ASSUMED_SCALE)


def height_change(camera: Camera, lines: SightLines, gait: Gait) -> str:
    """How the walker's height changes along the path, in words, or empty. Only a wrong calibration changes it."""
    if _drift(thirds_m := _thirds(lines.head_heights_m(_distances_m(camera, gait)))) > _MOST_DRIFT:
        return f"the walker's height changes from {min(thirds_m):.2f} to {max(thirds_m):.2f} m along the path"
    return ""


def _misfit(camera: Camera, lines: SightLines, gait: Gait) -> str:
    if change := height_change(camera, lines, gait):
        return change
    distance_m = _distances_m(camera, gait)
    tested = np.ptp(distance_m) > _TELLING_RANGE * distance_m.mean()
    if gait.stature_m > _ADULT_STATURES_M[1] or (gait.stature_m < _ADULT_STATURES_M[0] and not tested):
        return f"the walker is {gait.stature_m:.2f} m tall, which a wrong calibration gives more often than a person"
    return ""


def _camera_errors(walk: Walk, camera: Camera, gait: Gait) -> tuple[float, float]:
    """Standard errors, as shares: that of every length, and a further one of lengths along the line of sight.

    An error in the camera's tilt scales a walker by more the further off they are, so a walk in depth shows it.
    """
    distance_m = _distances_m(camera, gait)
    a_pixel = 1 / height_px(walk)
    if np.ptp(distance_m) > _TELLING_RANGE * distance_m.mean():
        heights_m = SightLines.of(walk, camera).head_heights_m(distance_m)
        tilt_error = abs(float(np.polyfit(distance_m / distance_m.mean(), heights_m / heights_m.mean(), 1)[0]))
        return math.hypot(_SCALE_ERROR, a_pixel, tilt_error / 2), math.hypot(
            a_pixel * gait.stature_m / camera.centre_m[2], tilt_error
        )
    tilt_error = math.radians(_TILT_ERROR_DEG) * distance_m.mean() / camera.centre_m[2]
    return math.hypot(_SCALE_ERROR, a_pixel, tilt_error), 0.0


def _distances_m(camera: Camera, gait: Gait) -> Floats:
    return np.asarray(np.linalg.norm(gait.floor_m - camera.centre_m[:2], axis=1))


def _thirds(values: Floats) -> Floats:
    return np.array([np.median(third) for third in np.array_split(values, 3)])


def _drift(thirds: Floats) -> float:
    return float(np.ptp(thirds) / np.median(thirds))
