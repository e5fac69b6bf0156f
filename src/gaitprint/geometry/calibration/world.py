"""From a file's own world to ours: metres, z up, and poses that map the world to the camera."""

import logging
import math
from dataclasses import replace
from typing import get_args

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import FIND_FLOOR, NO_FLOOR, Camera, Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.formats.calibrations.entry import Axis, World
from gaitprint.formats.cameras import HIGHEST_CAMERA_M, origin_camera
from gaitprint.formats.points import UNITS_M

log = logging.getLogger(__name__)

# From a low tripod to a mast. A rig's height is a high percentile: low cameras are common, but not a whole rig of them.
_USUAL_HEIGHTS_M, _HEIGHT_PERCENTILE = (0.6, 12.0), 75
# A low rig in centimetres, or an ordinary one in inches.
_LOW_CM_OR_INCHES = (60, 140)
# Cameras that take in a whole person from several sides.
_USUAL_SPANS_M = (1.0, 20.0)
# A camera seldom looks upwards, or rolls, by more than 20 degrees. Over this share of a rig's must not.
_USUAL_TILT_SINE, _LEAST_USUAL_SHARE = 0.35, 0.75
_LOWEST_HEIGHT_SHARE = 0.01  # Of the highest camera's. A lower one lies in the floor.


def unit_length_m(unit: str) -> float:
    """A unit's name, or its length in metres as a number."""
    try:
        length_m = UNITS_M.get(unit.lower()) or float(unit)
    except ValueError:
        length_m = math.nan
    if not 0 < length_m < math.inf:
        raise UsageError(f"the unit must be one of {', '.join(UNITS_M)} or a length in metres, not {unit}")
    return length_m


def levelling(up: Axis) -> Floats:
    """The rotation that turns `up` into +z, and keeps x unless that is the vertical."""
    z = np.eye(3)["xyz".index(up[-1])] * (-1 if up.startswith("-") else 1)
    x = np.eye(3)[int(up.endswith("x"))]
    return np.array([x, np.cross(z, x), z])


def standardised(rig: Rig, world: World, source: str) -> Rig:
    """Cameras in our world. A unit or axis that `world` leaves open is inferred if only one fits where they stand.

    The poses' direction is never inferred: they map the world to the camera unless `world` says otherwise.
    Cameras whose world has no floor are marked so, and keep their axes unless `world` has an up axis.
    """
    if world.camera_to_world:
        rig = tuple(map(_inverted, rig))
    origin = origin_camera(rig)
    floor = world.floor and not origin
    if world.arbitrary and not (world.unit_m and (world.up or not floor)):
        remedy = "align the model with the floor, then give --unit and --up" if floor else "give --unit"
        raise InputError(source, "its scale and axes are arbitrary", remedy)
    if floor and world.camera_to_world is None and _seems_inverted(rig, (world.up,) if world.up else get_args(Axis)):
        cause = f"camera {rig[0].name} would not stand upright above the floor, so its pose is probably inverted"
        raise InputError(source, cause, "give --camera-to-world, or --world-to-camera with --up")
    up = world.up or (_up_axis(rig, source) if floor else "z")
    turn = levelling(up)
    unit_m = world.unit_m or (_unit_by_height_m(rig, turn[2], source) if floor else _unit_by_span_m(rig, source))
    inferred = [f"{up} is up"] * (not world.up and up != "z")
    inferred += [f"the unit is {unit_m * 1000:g} mm"] * (not world.unit_m and unit_m != 1)
    if inferred:
        log.warning("%s: from where the cameras stand, %s", source, " and ".join(inferred))
    rig = tuple(replace(c, rotation=c.rotation @ turn.T, translation_m=c.translation_m * unit_m) for c in rig)
    odd = next((camera for camera in rig if not 0 < camera.centre_m[2] < HIGHEST_CAMERA_M), None)
    if floor and not odd:
        return rig
    seen = f"the origin is at camera {origin.name}" if origin else "the cameras are placed only relative to each other"
    if floor and odd:
        seen = f"with this unit and up axis, camera {odd.name} is at a height of {odd.centre_m[2]:.2f} m"
    log.warning("%s: %s, %s; %s", source, seen, NO_FLOOR, FIND_FLOOR)
    return tuple(replace(camera, floor=False) for camera in rig)


def _inverted(camera: Camera) -> Camera:
    return replace(camera, rotation=camera.rotation.T, translation_m=camera.centre_m)


def _seems_inverted(rig: Rig, axes: tuple[Axis, ...]) -> bool:
    return not _fitting(rig, axes, upright=True) and bool(_fitting(tuple(map(_inverted, rig)), axes, upright=True))


def _fitting(rig: Rig, axes: tuple[Axis, ...], *, upright: bool) -> list[Axis]:
    """The axes that could be up: all cameras are clear of the floor, and most look level or down."""
    centres, rotations = np.array([c.centre_m for c in rig]), np.array([c.rotation for c in rig])

    def fits(up: Floats) -> bool:
        heights, (right, down, ahead) = centres @ up, (rotations @ up).T
        usual = (ahead < _USUAL_TILT_SINE) & ((down < 0) & (np.abs(right) < _USUAL_TILT_SINE) if upright else True)
        return bool(heights.min() > _LOWEST_HEIGHT_SHARE * heights.max() > 0 and usual.mean() > _LEAST_USUAL_SHARE)

    return [axis for axis in axes if fits(levelling(axis)[2])]


def _up_axis(rig: Rig, source: str) -> Axis:
    axes = _fitting(rig, get_args(Axis), upright=True) or _fitting(rig, get_args(Axis), upright=False)
    if len(axes) == 1:
        return axes[0]
    if axes:
        raise InputError(source, f"any of {', '.join(axes)} could be up", "give --up")
    cause = f"no axis puts camera {rig[0].name}{' and the others' * (len(rig) > 1)} above a floor"
    remedy = "calibrate with the origin on the floor, or give --up (and --camera-to-world if the poses are inverted)"
    raise InputError(source, f"{cause}, so the origin is probably not on the floor", remedy)


def _unit_by_height_m(rig: Rig, up: Floats, source: str) -> float:
    height = float(np.percentile([camera.centre_m @ up for camera in rig], _HEIGHT_PERCENTILE))
    if _LOW_CM_OR_INCHES[0] <= height <= _LOW_CM_OR_INCHES[1]:
        cause = f"the cameras are about {height:.4g} units high, which could be cm, inches or a board's squares"
        raise InputError(source, cause, "give --unit")
    return _only_unit_m(height, _USUAL_HEIGHTS_M, "high", source)


def _unit_by_span_m(rig: Rig, source: str) -> float:
    centres = np.array([camera.centre_m for camera in rig])
    return _only_unit_m(float(np.linalg.norm(np.ptp(centres, axis=0))), _USUAL_SPANS_M, "apart", source)


def _only_unit_m(length: float, usual_m: tuple[float, float], direction: str, source: str) -> float:
    units = [unit for unit in ("m", "cm", "mm") if usual_m[0] <= length * UNITS_M[unit] <= usual_m[1]]
    if len(units) != 1:
        doubt = f"could be {' or '.join(units)}" if units else "is not usual in m, cm or mm"
        raise InputError(source, f"the cameras are about {length:.4g} units {direction}, which {doubt}", "give --unit")
    return UNITS_M[units[0]]
