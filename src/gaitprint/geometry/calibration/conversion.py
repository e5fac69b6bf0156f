"""Other programs' calibrations as a rig."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError
from gaitprint.formats.board_footage import VIDEO_SUFFIXES
from gaitprint.formats.calibrations.entry import Axis, Entry, Pose, World
from gaitprint.formats.calibrations.reading import read_calibrations
from gaitprint.formats.cameras import checked_camera
from gaitprint.formats.footage import open_footage
from gaitprint.formats.pictures import is_picture, visible_entries
from gaitprint.geometry.calibration.world import standardised, unit_length_m

# From the picture's middle, as a share of its side. A calibration at half or twice the size is off by 0.25 or more.
_FARTHEST_CENTRE = 0.22


def converted_rig(
    sources: Sequence[str | os.PathLike[str]],
    *,
    unit: str | None = None,
    up: Axis | None = None,
    camera_to_world: bool | None = None,
    size: tuple[int, int] | None = None,
) -> Rig:
    """The cameras of calibration files, or of folders of them, in metres with z up.

    The first three override the format's definition. Where neither speaks, the unit and the axis are inferred if
    unambiguous. Cameras that are placed only relative to each other come back with `floor` false.

    Parameters
    ----------
    unit : str or None
        m, cm, mm, in, ft, or the unit's length in metres.
    up : Axis or None
        The source's axis that points up; its floor must pass through the origin.
    camera_to_world : bool or None
        Whether the source gives each camera's position and axes in the world.
    size : tuple[int, int] or None
        (width, height) of the calibrated pictures. By default it comes from the source, or else from the camera's
        footage beside it. A stated size of the same shape is rescaled.
    """
    unit_m = None if unit is None else unit_length_m(unit)
    rig: list[Camera] = []
    for stated, group in groupby(read_calibrations(list(map(Path, sources))), lambda e: e.pose and e.pose.world):
        entries = list(group)
        cameras = tuple(_camera(entry, size) for entry in entries)
        if isinstance(stated, World):
            inverted = stated.camera_to_world if camera_to_world is None else camera_to_world
            world = replace(stated, unit_m=unit_m or stated.unit_m, up=up or stated.up, camera_to_world=inverted)
            cameras = standardised(cameras, world, os.fspath(sources[0] if len(sources) == 1 else entries[0].source))
            cameras = tuple(replace(camera, to_scale=stated.to_scale) for camera in cameras)
        rig += cameras
    return tuple(rig)


def _camera(entry: Entry, size: tuple[int, int] | None) -> Camera:
    lens, pose = entry.lens, entry.pose or Pose(np.eye(3), np.zeros(3))
    assert lens
    own_size = lens.size or size or _footage_size(entry)
    try:
        camera = checked_camera(
            entry.name, own_size, lens.matrix, lens.distortions, pose.rotation, pose.translation, fisheye=lens.fisheye
        )
    except ValueError as fault:
        raise InputError(entry.source, f"camera {entry.name}: {fault}", "correct the file") from None
    centre = camera.matrix[:2, 2]
    if not lens.size and (np.abs(centre / camera.size - 0.5) > _FARTHEST_CENTRE).any():
        cause = (
            f"camera {entry.name} has its centre at ({centre[0]:.0f}, {centre[1]:.0f}), so it was probably "
            f"calibrated at another size than {camera.size[0]}x{camera.size[1]}"
        )
        raise InputError(entry.source, cause, "give the size of the calibration's own pictures with --size")
    return camera.fitted_to(size, size, str(entry.source)) if size else camera


def _footage_size(entry: Entry) -> tuple[int, int]:
    """The size of the footage beside the file that bears the camera's name, or lies in a folder that does."""
    folder, sizes = entry.source.resolve().parent, set()
    for path in visible_entries(folder):
        if entry.name in (path.stem, folder.name) and (is_picture(path) or path.suffix.lower() in VIDEO_SUFFIXES):
            with suppress(InputError), open_footage(path, whole_frames=True) as footage:
                sizes.add(footage.stored_size)
    if len(sizes) != 1:
        cause = f"the size of camera {entry.name}'s pictures is not stated"
        raise InputError(entry.source, cause, "give the size at which it was calibrated, such as --size 1920x1080")
    return sizes.pop()
