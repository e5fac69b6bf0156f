"""Judging a camera file: errors, a floor grid over each view, and the floor that is covered."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaitprint.api.calibrate import Location, read_known_points
from gaitprint.core.arrays import Image
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Walk
from gaitprint.formats.calibrations.entry import Axis
from gaitprint.formats.cameras import pick_camera, read_rig_on_floor
from gaitprint.formats.destinations import file_name, new_folder
from gaitprint.formats.footage import open_footage
from gaitprint.formats.pictures import write_picture
from gaitprint.formats.points import PointList
from gaitprint.geometry.calibration.agreement import outline_errors_px
from gaitprint.geometry.calibration.coverage import floor_coverage
from gaitprint.geometry.calibration.points import point_errors_px
from gaitprint.intake.rig_faults import check_rig
from gaitprint.intake.rig_footage import camera_entries
from gaitprint.intake.walks import read_walks
from gaitprint.reports.calibration import floor_overlay, write_coverage_map


@dataclass(frozen=True)
class CameraCheck:
    """What `check_calibration` found of one camera.

    Attributes
    ----------
    camera : Camera
        As the file has it.
    area_m2 : float
        The floor on which it sees a whole person, in square metres.
    point_error_px : float or None
        The root mean square of its errors on the known points, in pixels.
    walk_error_px : float or None
        The median of its errors on the walker's outlines, in pixels.
    """

    camera: Camera
    area_m2: float
    point_error_px: float | None
    walk_error_px: float | None


@dataclass(frozen=True)
class RigCheck:
    """What `check_calibration` found of a camera file.

    Attributes
    ----------
    cameras : tuple of CameraCheck
        In the file's order.
    usable_area_m2 : float
        The floor on which enough cameras for carving see a whole person, in square metres.
    common_area_m2 : float
        The floor on which every camera does.
    pictures : tuple of Path
        The map of the coverage and then each camera's view, if they were written.
    """

    cameras: tuple[CameraCheck, ...]
    usable_area_m2: float
    common_area_m2: float
    pictures: tuple[Path, ...]


def check_calibration(
    rig_file: Location,
    *,
    points: Location | None = None,
    unit: str | None = None,
    up: Axis = "z",
    walk: Location | None = None,
    views: Location | None = None,
    out: Location | None = None,
) -> RigCheck:
    """Measure a camera file's errors, and the floor that its cameras cover.

    Parameters
    ----------
    rig_file : path
        The camera file.
    points : path, optional
        A table of known points to measure errors on, as in `calibrate_from_points`.
    unit : str, optional
        The points' unit: "m", "cm", "mm", "in", "ft", or its length in metres. By default what the table's header
        states, or else metres.
    up : {"z", "-z", "y", "-y", "x", "-x"}, default "z"
        The points' axis that is up.
    walk : path, optional
        A folder with each camera's synchronised footage of one walker, to measure errors on.
    views : path, optional
        A folder with a photo or video from each camera (or one camera's file) to draw on. By default `walk`.
    out : path, optional
        A new or empty folder for a map of the floor, and each camera's view with a grid on the floor.

    Returns
    -------
    RigCheck
        The errors and areas.

    Raises
    ------
    InputError
        If an input can't be read, or the file has no poses or no floor.
    UsageError
        If `unit` or `up` comes without `points`, or `views` without `out`.

    Notes
    -----
    The areas are for a person who is 1.9 m tall and spans at least 50 pixels. Walls and furniture are not known.
    """
    if ((unit or up != "z") and not points) or (views and not out):
        raise UsageError("--unit and --up go with --points, and --views with --out")
    rig = read_rig_on_floor(rig_file)
    if not any(camera.has_pose for camera in rig):
        raise InputError(rig_file, "this file holds lenses without poses", "use `calibrate points` or `board --poses`")
    if len(rig) > 1:
        check_rig(rig, ReadOptions().voxel_m, str(rig_file))
    listed = read_known_points(points, unit, up) if points else []
    known = {pick_camera(rig, one.camera, rig_file).name: one for one in listed}
    filmed = list(_footage(walk, rig).items()) if walk else []
    walks = parallel_map(_longest_pass, [path for _, path in filmed], "Reading the walk")
    fitted = [(_fitted(camera, path), one) for (camera, path), one in zip(filmed, walks, strict=True)]
    walk_errors, coverage = outline_errors_px(fitted), floor_coverage(rig)
    cameras = tuple(
        CameraCheck(
            camera, coverage.area_m2(seen), _rms_px(camera, known.get(camera.name)), walk_errors.get(camera.name)
        )
        for camera, seen in zip(rig, coverage.seen, strict=True)
    )
    pictures = []
    if out:
        shots = _footage(views, rig) if views else dict(filmed)
        overlays = [_overlay(camera, shots.get(camera), known.get(camera.name)) for camera in rig]
        pictures = [new_folder(out) / "coverage.png"]
        write_coverage_map(pictures[0], rig, coverage)
        for number, (camera, overlay) in enumerate(zip(rig, overlays, strict=True), 1):
            pictures.append(Path(out) / f"{number:02d}-{file_name(camera.name)}.png")
            write_picture(pictures[-1], overlay)
    common = coverage.seen.sum(axis=0) == len(rig)
    return RigCheck(cameras, coverage.area_m2(coverage.usable), coverage.area_m2(common), tuple(pictures))


def _footage(source: Location, rig: Rig) -> dict[Camera, Path]:
    path = Path(source)
    entries = camera_entries(path, [camera.name for camera in rig], os.fspath(source)) if path.is_dir() else {}
    if not entries and len(rig) > 1:
        raise InputError(source, "no footage here is named after a camera", "give a folder with a file for each")
    return {camera: entries[camera.name] for camera in rig if camera.name in entries} or {rig[0]: path}


def _fitted(camera: Camera, path: Path) -> Camera:
    with open_footage(path) as footage:
        return footage.fit(camera)


def _longest_pass(path: Path) -> Walk:
    return max(read_walks(path), key=len)


def _rms_px(camera: Camera, known: PointList | None) -> float | None:
    """A point that is out of the camera's sight counts as a picture's diagonal."""
    if known is None:
        return None
    errors_px = np.minimum(point_errors_px(camera, known.pixels, known.points_m), np.hypot(*camera.size))
    return float(np.sqrt(np.mean(errors_px**2)))


def _overlay(camera: Camera, shot: Path | None, known: PointList | None) -> Image:
    picture, fitted = np.full((*camera.size[::-1], 3), 60, np.uint8), camera
    if shot:
        with open_footage(shot, whole_frames=True) as footage:
            fitted = footage.fit(camera)
            picture = next(footage.frames()).rgb()
    if known is None:
        return floor_overlay(picture, fitted)
    pixels = (known.pixels - camera.matrix[:2, 2]) * (np.diag(fitted.matrix) / np.diag(camera.matrix))[:2]
    pixels += fitted.matrix[:2, 2]
    return floor_overlay(picture, fitted, pixels=pixels, points_m=known.points_m)
