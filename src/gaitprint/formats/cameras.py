"""The native camera file: the TOML that Anipose, Pose2Sim and Caliscope share, in metres with z up."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tomli_w

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera, Rig, require_floor
from gaitprint.core.errors import InputError
from gaitprint.core.footage import LONGEST_SIDE_PX
from gaitprint.formats.calibrations.entry import World, say_unused
from gaitprint.formats.destinations import writing
from gaitprint.formats.text import misspelt
from gaitprint.formats.toml import read_toml

log = logging.getLogger(__name__)

HIGHEST_CAMERA_M = 60
_CONVERT = "make a camera file with `gaitprint calibrate convert`"
_LARGEST_NUMBER = 1e12
_KEYS = ("size", "matrix", "distortions", "rotation", "translation", "fisheye")
# Caliscope's notes on a camera, and FreeMoCap's second copy of its pose.
_CALISCOPE_KEYS = {"cam_id", "port", "rotation_count", "error", "exposure", "grid_count", "verified_resolutions"}
_OTHER_KEYS = {"name", "floor", "to_scale", "ignore", "world_position", "world_orientation"}
# Shares of a rig's span. Bundle adjustment lets the camera that set the origin drift, with nearly the world's axes.
_AT_ORIGIN, _NEAR_ORIGIN = 0.005, 0.15
_NEARLY_THE_WORLDS_AXES = np.cos(np.radians(25))


def read_rig(path: str | os.PathLike[str]) -> Rig:
    """Read the cameras of a camera file.

    Parameters
    ----------
    path : path
        A TOML file in metres; see :doc:`/docs/calibration`.

    Returns
    -------
    tuple of Camera
        In the file's order. Those without a pose are left out with a warning, unless all are so.

    Raises
    ------
    InputError
        If the file can't be read, has no camera, or puts one over 60 m from the floor, as a file in other units does.

    See Also
    --------
    convert_calibration : Make such a file from another program's.
    """
    if not (rig := read_lenses(path)):
        raise InputError(path, "this file describes no camera", _CONVERT)
    if (posed := tuple(camera for camera in rig if camera.has_pose)) and len(posed) < len(rig):
        unposed = ", ".join(camera.name for camera in rig if camera not in posed)
        log.warning("%s: left out cameras that have a lens but no pose: %s", os.fspath(path), unposed)
    highest = max(rig, key=lambda camera: abs(camera.centre_m[2]))
    if highest.floor and abs(height := highest.centre_m[2]) > HIGHEST_CAMERA_M:
        unit = "millimetres" if max(np.abs(camera.centre_m).max() for camera in rig) > 1500 else "centimetres"
        cause = f"camera {highest.name} stands at z = {height:.4g} m, so the file is probably in {unit}, not metres"
        raise InputError(path, f"{cause}, or its origin is not on the floor", _CONVERT)
    return posed or rig


def read_rig_on_floor(path: str | os.PathLike[str]) -> Rig:
    """`read_rig` for measuring people, which refuses cameras that are placed only relative to each other."""
    require_floor(rig := read_rig(path), os.fspath(path))
    return rig


def read_lenses(path: str | os.PathLike[str]) -> Rig:
    """Every camera as the file states it, in whatever unit. One without a pose stands at the origin."""
    return read_stated(path)[0]


def read_stated(path: str | os.PathLike[str]) -> tuple[Rig, World]:
    """The cameras of `read_lenses`, and what the program that wrote the file fixes about their world."""
    tables = read_toml(path, _CONVERT)
    listed = list(_camera_tables(tables, path))
    cameras, faults = [], []
    for name, table in listed:
        try:
            cameras.append(_camera(name, table))
        except ValueError as fault:
            faults.append(f"camera {name}: {fault}")
    names = Counter(camera.name.casefold() for camera in cameras)
    if faults := faults + [f"{count} cameras are named {name}" for name, count in names.items() if count > 1]:
        raise InputError(path, ", ".join(faults), "correct the file, or calibrate again")
    keys = [key for _, table in listed for key in table]
    say_unused(Path(path), [key for key in keys if key not in {*_KEYS, *_CALISCOPE_KEYS, *_OTHER_KEYS}])
    posed = _posed([camera for camera, (_, table) in zip(cameras, listed, strict=True) if "translation" in table])
    metadata = tables["metadata"] if isinstance(tables.get("metadata"), dict) else {}
    if "rotation_count" in keys or "floor" in keys or "to_scale" in keys:
        world = World(unit_m=1, camera_to_world=False, to_scale=all(camera.to_scale for camera in cameras))
    elif "charuco_square_size" in metadata:
        # FreeMoCap asks for the square in millimetres. Left at 1, it measures in squares.
        size = metadata["charuco_square_size"]
        world = World(0.001 if isinstance(size, int | float) and size > 1 else None, None, False, arbitrary=size == 1)
    else:
        world = World()
    if (
        not all(camera.floor for camera in posed)
        or metadata.get("groundplane_calibration") is False
        or origin_camera(posed)
    ):
        rig = tuple(replace(camera, floor=camera not in posed) for camera in cameras)
        return rig, replace(world, floor=False)
    return tuple(cameras), world


def origin_camera(rig: Sequence[Camera]) -> Camera | None:
    """The camera that the others are placed relative to, where the origin is one and not a point on the floor."""
    centres = np.array([camera.centre_m for camera in rig]).reshape(-1, 3)
    span = float(np.linalg.norm(np.ptp(centres, axis=0))) if len(rig) > 1 else 0
    for camera, distance in zip(rig, np.linalg.norm(centres, axis=1), strict=True):
        aligned = (np.trace(camera.rotation) - 1) / 2 > _NEARLY_THE_WORLDS_AXES
        if distance < span * (_NEAR_ORIGIN if aligned else _AT_ORIGIN):
            return camera
    return None


def _posed(stated: list[Camera]) -> list[Camera]:
    """Zeros stand for a pose that is not known, as in Pose2Sim, unless they make one camera the others' origin."""
    placed = [camera for camera in stated if camera.has_pose]
    on_a_floor = all(camera.floor and camera.centre_m[2] > 0 and camera.rotation[1, 2] < -0.5 for camera in placed)
    return stated if len(placed) == len(stated) - 1 and not on_a_floor else placed


def read_camera(reference: str | os.PathLike[str]) -> Camera:
    """Read one camera of a camera file.

    Parameters
    ----------
    reference : str or path
        ``FILE:NAME``, or just ``FILE`` if it has only one camera.

    Returns
    -------
    Camera
        For the ``camera`` of `ReadOptions`.

    Raises
    ------
    InputError
        If the file can't be read or has no such camera, or the camera doesn't stand above a known floor.
    """
    path, name = _split_reference(os.fspath(reference))
    camera = pick_camera(read_rig_on_floor(path), name, path)
    if not camera.has_pose:
        raise InputError(path, f"camera {camera.name} has a lens but no pose", "find it with `calibrate points`")
    if camera.centre_m[2] <= 0:
        cause = f"camera {camera.name} is under the floor, so z is probably not up, or its pose is inverted"
        raise InputError(path, cause, _CONVERT)
    return camera


def pick_camera(rig: Rig, name: str | None, source: str | os.PathLike[str]) -> Camera:
    """The camera of that name, or without a name the only one."""
    chosen = [camera for camera in rig if not name or camera.name == unicodedata.normalize("NFC", name)]
    if len(chosen) != 1:
        cause = f"there is no camera named {name}" if name else f"this file holds {len(rig)} cameras"
        names = ", ".join(camera.name for camera in rig)
        raise InputError(source, cause, f"name one of {names}" if rig else _CONVERT)
    return chosen[0]


def write_rig(path: str | os.PathLike[str], rig: Sequence[Camera]) -> None:
    """Write cameras to a camera file.

    Parameters
    ----------
    path : path
        The TOML file. One that exists is replaced.
    rig : list of Camera
        Each with a name of its own. A lens alone gets no rotation or translation.
    """
    with writing(path) as partial:
        partial.write_text(tomli_w.dumps({camera.name: _table(camera) for camera in rig}), encoding="utf-8")


def _table(camera: Camera) -> dict[str, Any]:
    table = {
        "name": camera.name,
        "size": [int(side) for side in camera.size],
        "matrix": camera.matrix.astype(float).tolist(),
        "distortions": camera.distortions.astype(float).tolist(),
    }
    if camera.has_pose:
        table["rotation"] = cv2.Rodrigues(camera.rotation.astype(float))[0].ravel().tolist()
        table["translation"] = camera.translation_m.astype(float).tolist()
    lacking = {key: False for key in ("floor", "to_scale") if not getattr(camera, key)}
    return table | {"fisheye": bool(camera.fisheye)} | lacking


def checked_camera(
    name: str, size: Any, matrix: Any, distortions: Any, rotation: Any, translation: Any, *, fisheye: bool = False
) -> Camera:
    """A camera from a file's numbers, or ValueError. `rotation` is a Rodrigues vector or a matrix."""
    sides = _numbers("size", size, [2])
    if (sides < 1).any() or (sides > LONGEST_SIDE_PX).any() or (sides % 1).any():
        raise ValueError(f"its size must be whole pixels, from 1 to {LONGEST_SIDE_PX}")
    lens = _numbers("matrix", matrix, [9]).reshape(3, 3)
    if lens[0, 0] <= 0 or lens[1, 1] <= 0 or not np.allclose([lens[1, 0], *lens[2]], [0, 0, 0, 1]):
        raise ValueError("its matrix is not [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above zero")
    bends, most = _numbers("distortions", distortions, [4, 5, 8, 12, 14, 0, 1, 2]), 4 if fisheye else 8
    if bends[most:].any():
        raise ValueError(f"its lens model has more than the {most} distortion coefficients that are supported")
    bends = np.pad(bends[:most], (0, max(4 - len(bends), 0)))
    turn = _numbers("rotation", rotation, [3, 9])
    axes = np.asarray(cv2.Rodrigues(turn)[0], float) if len(turn) == 3 else turn.reshape(3, 3)
    if not np.allclose(axes @ axes.T, np.eye(3), atol=2e-3) or np.linalg.det(axes) < 0:
        raise ValueError("its rotation matrix is scaled or mirrored")
    shift = _numbers("translation", translation, [3])
    return Camera(name, (int(sides[0]), int(sides[1])), lens, bends, axes, shift, fisheye)


def _camera_tables(tables: Mapping[str, Any], path: str | os.PathLike[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Caliscope numbers its cameras under `cameras`, writes "null" for what is unknown, and can switch one off."""
    numbered = tables["cameras"] if isinstance(tables.get("cameras"), dict) else {}
    for key, table in (*tables.items(), *((f"cam_{number}", table) for number, table in numbered.items())):
        if not isinstance(table, dict):
            continue
        known = {field: value for field, value in table.items() if value != "null"}
        name = unicodedata.normalize("NFC", str(known.get("name", "")).strip() or key)
        if not {field.lower() for field in table} & {"matrix", "size", "distortions", "rotation_count"}:
            continue
        if known.get("ignore") is True:
            log.warning("%s: left out camera %s, which has ignore = true", os.fspath(path), name)
        elif "rotation_count" in known and not known.keys() & {"matrix", "distortions"}:
            log.warning("%s: left out camera %s, which has not been calibrated", os.fspath(path), name)
        else:
            yield name, known


def _camera(name: str, table: Mapping[str, Any]) -> Camera:
    if slips := misspelt(table, _KEYS):
        raise ValueError(" and ".join(f"{given} should probably be {meant}" for given, meant in slips.items()))
    if missing := sorted({"size", "matrix"} - table.keys()):
        raise ValueError(f"it has no {missing[0]}")
    if ("rotation" in table) != ("translation" in table):
        raise ValueError("it needs both a rotation and a translation")
    if unclear := [key for key in ("fisheye", "floor", "to_scale") if not isinstance(table.get(key, True), bool)]:
        raise ValueError(f"{unclear[0]} must be true or false, without quotes")
    fisheye, floor = table.get("fisheye", False), table.get("floor", True)
    pose = table.get("rotation", np.zeros(3)), table.get("translation", np.zeros(3))
    camera = checked_camera(name, table["size"], table["matrix"], table.get("distortions", []), *pose, fisheye=fisheye)
    return replace(camera, floor=floor or "translation" not in table, to_scale=table.get("to_scale", True))


def _numbers(what: str, values: Any, counts: Sequence[int]) -> Floats:
    try:
        numbers = np.array(values, float).ravel()
    except (OverflowError, TypeError, ValueError):
        numbers = np.array([np.nan])
    if len(numbers) not in counts or not (np.abs(numbers) < _LARGEST_NUMBER).all():
        raise ValueError(f"its {what} must be {counts[0]} finite numbers")
    return numbers


def _split_reference(reference: str) -> tuple[str, str | None]:
    """Both a path and a name may hold colons, so the longest part that is a file is the file."""
    colons = [match.start() for match in re.finditer(":", reference)]
    for end in [len(reference), *reversed(colons)]:
        if os.path.isfile(reference[:end]):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return reference[:end], reference[end + 1 :] or None
    return reference, None
