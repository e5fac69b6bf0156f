"""The likely cause when a calibration puts the cameras or the subject where they can't be."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError
from gaitprint.core.notices import warn
from gaitprint.core.runs import Hulls
from gaitprint.geometry.cubes import REACH_VOXELS

CONVERT = "correct the rig file with `gaitprint calibrate convert FILE --out NEW`"

_PERSON_M = (0.6, 2.7)  # From a toddler to the tallest adult with a raised arm.
_FLOOR_TOLERANCE = (-0.15, 0.12)  # How far the soles may lie below and above the floor, in the subject's heights.
# Lost shoes lift a hull, and shadows deepen it, by up to about twice this; a wrong floor looks the same.
_DOUBTFUL_SOLES_M = 0.05
_LEAST_UPRIGHT = 0.7  # A walker's height over their longest extent, with room for a long step.
_WIDEST_RIG_CM = 1500  # Cameras that are more units apart are in millimetres.
_LEAST_CROSSING_DEG = 25
_NEAREST_SPAN_VOXELS = 20
_OR_OBJECT = f"{CONVERT}; for something other than a person on a floor, use `reconstruct --object`"


def check_rig(rig: Rig, voxel_m: float, source: str) -> None:
    """Refuse, before any footage is read, a rig whose cameras have no poses or can't be in metres."""
    centres_m = np.array([camera.centre_m for camera in rig])
    gaps_m = np.linalg.norm(centres_m[:, None] - centres_m, axis=-1)
    if len(twins := np.argwhere(np.triu(gaps_m == 0, 1))):
        cause = (
            f"cameras {rig[twins[0, 0]].name} and {rig[twins[0, 1]].name} coincide, so poses are missing or inverted"
        )
        raise InputError(source, cause, f"find them with `gaitprint calibrate board` or `points`, or {CONVERT}")
    farthest = _farthest(rig)
    reach_m = REACH_VOXELS * voxel_m
    if np.abs(centres_m).max() > reach_m:
        unit = "millimetres" if gaps_m.max() > _WIDEST_RIG_CM else "centimetres"
        likely = f"the calibration is probably in {unit}, not metres"
        if gaps_m.max() < reach_m:
            likely = f"the origin is too far off for {voxel_m * 100:g} cm voxels, which reach {reach_m:.0f} m"
        raise InputError(source, f"{_where(farthest)}, so {likely}", CONVERT)
    if gaps_m.max() < _NEAREST_SPAN_VOXELS * voxel_m:
        cause = f"{_where(farthest)} and the whole rig spans {gaps_m.max():.2g} m, so its unit is probably wrong"
        raise InputError(source, cause, CONVERT)


def check_person(hulls: Hulls, rig: Rig, source: str) -> None:
    """Refuse hulls that are not of a person's size, upright, and on the floor."""
    frames = [runs for index in range(len(hulls)) if len(runs := hulls.frame(index))]
    low_m = np.median([runs[:, :3].min(axis=0) for runs in frames], axis=0) * hulls.voxel_m
    high_m = np.median([runs[:, [0, 1, 3]].max(axis=0) for runs in frames], axis=0) * hulls.voxel_m
    extent_m = high_m - low_m
    _check_crossing(rig, (low_m + high_m) / 2, source)
    if not _PERSON_M[0] <= extent_m.max() <= _PERSON_M[1]:
        fault = f"the subject is {extent_m.max():.2g} m long, so the calibration's unit is probably not metres"
    elif extent_m[2] < _LEAST_UPRIGHT * extent_m.max():
        fault = f"the subject lies along {'xy'[extent_m.argmax()]}, so that is probably the up axis, where z must be"
    elif abs(high_m[2]) < abs(low_m[2]) / 3:
        fault = f"the subject reaches from the floor down to z = {low_m[2]:.2f} m, so z probably points down, not up"
    elif not _FLOOR_TOLERANCE[0] <= low_m[2] / extent_m[2] <= _FLOOR_TOLERANCE[1]:
        fault = f"the subject's feet are at z = {low_m[2]:.2f} m, so the origin is probably not on the floor"
    else:
        if abs(low_m[2]) > _DOUBTFUL_SOLES_M:
            doubt = "unless shadows or lost feet explain that, the calibration's floor is off, and the stature with it"
            warn("calibration", source, f"the hull's lowest point is at z = {low_m[2]:.2f} m; {doubt}")
        return
    raise InputError(source, f"{_where(_farthest(rig))} and {fault}", _OR_OBJECT)


def _check_crossing(rig: Rig, subject_m: Floats, source: str) -> None:
    """Views along one line leave the hull drawn out along it. Cameras that stand upright vouch for the up axis."""
    bearings = np.array([np.arctan2(*(camera.centre_m - subject_m)[:2]) for camera in rig])
    in_line = np.abs(np.sin(bearings[:, None] - bearings)).max() < np.sin(np.radians(_LEAST_CROSSING_DEG))
    if in_line and all(camera.rotation[1, 2] < -0.5 for camera in rig):
        names = ", ".join(camera.name for camera in rig)
        cause = f"the usable cameras ({names}) see the subject along one line, so they can't tell how deep it is"
        raise InputError(source, cause, "add the footage of a camera that looks across that line")


def too_large(rig: Rig, limit: str, source: str) -> InputError:
    likely = "the poses are probably inverted or not in metres, or the masks are full"
    cause = f"{_where(_farthest(rig))} and {limit}, so {likely}"
    return InputError(source, cause, f"{CONVERT}, check the masks, or use larger voxels")


def _farthest(rig: Rig) -> Camera:
    return max(rig, key=lambda camera: float(np.linalg.norm(camera.centre_m)))


def _where(camera: Camera) -> str:
    return f"camera {camera.name} stands at ({', '.join(f'{axis:.4g}' for axis in camera.centre_m.round(4))}) m"
