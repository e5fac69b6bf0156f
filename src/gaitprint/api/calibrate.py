"""Making camera files: from known points, from a board, or from another program's calibration."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.parallel import parallel_map
from gaitprint.formats.board_footage import BoardFootage, board_footage
from gaitprint.formats.calibrations.entry import Axis
from gaitprint.formats.cameras import pick_camera, read_lenses, write_rig
from gaitprint.formats.destinations import new_file
from gaitprint.formats.footage import open_footage
from gaitprint.formats.points import PointList, read_points
from gaitprint.geometry.calibration.boards import Board, BoardDetection
from gaitprint.geometry.calibration.conversion import converted_rig
from gaitprint.geometry.calibration.lenses import board_error_px, lens_from_board
from gaitprint.geometry.calibration.points import FEWEST_TO_CHECK, camera_from_points
from gaitprint.geometry.calibration.poses import posed_by_board
from gaitprint.geometry.calibration.world import levelling, unit_length_m

log = logging.getLogger(__name__)

Location = str | os.PathLike[str]
_DOUBTFUL_FOCAL = 0.05


@dataclass(frozen=True)
class Calibrated:
    """One camera that was calibrated or converted.

    Attributes
    ----------
    camera : Camera
        As it was written.
    error_px : float or None
        The root mean square of its errors on the observations, in pixels. None for a converted camera.
    observations : int
        How many points, or views of the board, it was measured on.
    lines_left_out : tuple of int
        The lines of the table whose points were taken for mis-clicks.
    """

    camera: Camera
    error_px: float | None = None
    observations: int = 0
    lines_left_out: tuple[int, ...] = ()


def convert_calibration(
    sources: Sequence[Location],
    out: Location,
    *,
    unit: str | None = None,
    up: Axis | None = None,
    camera_to_world: bool | None = None,
    size: tuple[int, int] | None = None,
    overwrite: bool = False,
) -> list[Calibrated]:
    """Convert other programs' calibrations to one camera file, in metres with z up.

    Parameters
    ----------
    sources : list of path
        Calibration files, or folders of them. :doc:`/docs/calibration` lists the formats.
    out : path
        The camera file to write.
    unit : str, optional
        The source's unit: "m", "cm", "mm", "in", "ft", or its length in metres. By default the format's own, or the
        only one that puts the cameras at usual heights.
    up : {"z", "-z", "y", "-y", "x", "-x"}, optional
        The source's axis that is up. By default the format's own, or the only one that fits.
    camera_to_world : bool, optional
        Whether the source gives each camera's position and axes in the world. By default the format's rule, or else
        False.
    size : (int, int), optional
        The width and height of the calibrated pictures, in pixels. By default from the source, or from the camera's
        footage beside it.
    overwrite : bool, default False
        Replace `out` if it exists.

    Returns
    -------
    list of Calibrated
        The cameras. Those that are placed only relative to each other have ``floor`` false.

    Raises
    ------
    InputError
        If a source can't be read, its unit or axis is in doubt, or `out` exists.
    UsageError
        If `unit` is none of those above.

    See Also
    --------
    check_calibration : Look at the result.
    """
    path = new_file(out, overwrite=overwrite)
    rig = converted_rig(sources, unit=unit, up=up, camera_to_world=camera_to_world, size=size)
    return _saved(path, [Calibrated(camera) for camera in rig])


def calibrate_from_points(
    points: Location,
    out: Location,
    *,
    size: tuple[int, int] | None = None,
    picture: Location | None = None,
    lenses: Location | None = None,
    unit: str | None = None,
    up: Axis = "z",
    overwrite: bool = False,
) -> list[Calibrated]:
    """Calibrate cameras from points whose pixels and positions are known.

    Each camera needs four points, which may all lie on the floor. From six on, a mis-clicked one is left out with a
    warning.

    Parameters
    ----------
    points : path
        A table with the columns ``u`` and ``v`` (pixels), ``x`` and ``y``, and optionally ``z`` and ``camera``. Without
        that column, the camera is named after its lens or the file.
    out : path
        The camera file to write.
    size : (int, int), optional
        The width and height of the pictures, in pixels.
    picture : path, optional
        A photo or video that gives that size instead.
    lenses : path, optional
        A camera file whose lenses are kept, so that only the poses are fitted. It gives the size too.
    unit : str, optional
        The points' unit: "m", "cm", "mm", "in", "ft", or its length in metres. By default what the table's header
        states, or else metres.
    up : {"z", "-z", "y", "-y", "x", "-x"}, default "z"
        The points' axis that is up.
    overwrite : bool, default False
        Replace `out` if it exists.

    Returns
    -------
    list of Calibrated
        Each camera, with its error on the points.

    Raises
    ------
    InputError
        If the table can't be read, no sound camera fits the points, or `out` exists.
    UsageError
        If nothing gives the size, or both `size` and `picture` do.

    Notes
    -----
    Few points can fit well and still leave the focal length unsure; a warning says so beyond 5%. The method follows
    [1]_, with the departures that :doc:`/docs/calibration` lists.

    References
    ----------
    .. [1] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, section 3.2.1.2.
    """
    if (size and picture) or not (size or picture or lenses):
        raise UsageError("give the pictures' size, with either --size or --picture")
    path, known, stored_size = new_file(out, overwrite=overwrite), lenses_alone(lenses), size
    if picture:
        with open_footage(picture, whole_frames=True) as footage:
            size, stored_size = footage.size, footage.stored_size
    results = []
    for listed in read_known_points(points, unit, up):
        lens = pick_camera(known, listed.camera, lenses) if lenses else None
        if lens and size and stored_size:
            lens = lens.fitted_to(size, stored_size, os.fspath(points))
        name, own_size = listed.camera or (lens.name if lens else Path(points).stem), lens.size if lens else size
        assert own_size
        try:
            fit = camera_from_points(listed.pixels, listed.points_m, own_size, name=name, lens=lens)
        except InputError as error:
            raise InputError(points, f"camera {name}: {error.cause}", error.remedy) from None
        left_out = tuple(line for line, used in zip(listed.lines, fit.used, strict=True) if not used)
        for line, error_px in zip(left_out, fit.errors_px[~fit.used], strict=True):
            log.warning(
                "%s: left out line %d, which is %.0f pixels from where the others put it", points, line, error_px
            )
        if len(fit.used) < FEWEST_TO_CHECK:
            log.warning("camera %s: with under %d points, a mis-click goes unnoticed", name, FEWEST_TO_CHECK)
        if fit.focal_std > _DOUBTFUL_FOCAL:
            log.warning("camera %s: the focal length is unsure by %.0f%%; add points", name, 100 * fit.focal_std)
        results.append(Calibrated(fit.camera, fit.error_px, int(fit.used.sum()), left_out))
    return _saved(path, results)


def read_known_points(path: Location, unit: str | None, up: Axis) -> list[PointList]:
    """A table of points, in metres with z up."""
    lists = read_points(Path(path), unit_m=unit_length_m(unit) if unit else None)
    return [replace(listed, points_m=listed.points_m @ levelling(up).T) for listed in lists]


def calibrate_from_board(
    sources: Sequence[Location],
    out: Location,
    board: Board,
    *,
    poses: bool = False,
    lenses: Location | None = None,
    fisheye: bool = False,
    overwrite: bool = False,
) -> list[Calibrated]:
    """Calibrate cameras from photos or video of a chessboard or ChArUco board.

    Parameters
    ----------
    sources : list of path
        Photos, videos, or folders of them. Each video is a camera, and so is each series of photos whose names differ
        only in one number.
    out : path
        The camera file to write.
    board : Board
        The pattern that was filmed.
    poses : bool, default False
        Find where the cameras stand too. The footage must be synchronised and start with the board flat on the floor,
        where it sets the origin.
    lenses : path, optional
        With `poses`: a camera file whose lenses are kept, so that one picture from each camera is enough.
    fisheye : bool, default False
        Fit OpenCV's model for very wide lenses.
    overwrite : bool, default False
        Replace `out` if it exists.

    Returns
    -------
    list of Calibrated
        Each camera, with its error on the board's corners. Without `poses` they are lenses alone.

    Raises
    ------
    InputError
        If a camera sees the board in under three pictures or always at one tilt, no lens fits, or `out` exists.
    UsageError
        If `lenses` comes without `poses` or with `fisheye`, or several cameras are to be posed by a board that looks
        the same after a half turn.
    """
    if lenses and (fisheye or not poses):
        raise UsageError("--lenses goes with --poses, and without --fisheye")
    path, known = new_file(out, overwrite=overwrite), lenses_alone(lenses)
    footage = board_footage(sources, [camera.name for camera in known])
    if poses and len(footage) > 1 and board.looks_the_same_turned:
        raise UsageError(
            "this chessboard looks the same after a half turn, so cameras can't agree on its first corner; use one "
            "with an odd and an even count of corners, a ChArUco board, or `calibrate points`"
        )
    sizes, detections = zip(*parallel_map(partial(_search, board=board), footage, "Finding the board"), strict=True)
    cameras = [
        pick_camera(known, filmed.name if len(footage) > 1 or len(known) > 1 else None, lenses).fitted_to(
            size, size, str(filmed.paths[0])
        )
        if lenses
        else lens_from_board(list(seen.values()), size, filmed.name, fisheye=fisheye)
        for filmed, size, seen in zip(footage, sizes, detections, strict=True)
    ]
    detections = tuple(map(_within_reach, cameras, detections))
    results = [_with_board_error(camera, list(seen.values())) for camera, seen in zip(cameras, detections, strict=True)]
    if poses:
        posed = posed_by_board(cameras, detections)
        results = [replace(r, camera=camera, error_px=error) for r, (camera, error) in zip(results, posed, strict=True)]
    return _saved(path, results)


def lenses_alone(path: Location | None) -> Rig:
    """A camera file's cameras without their poses; none without a file."""
    cameras = read_lenses(path) if path else ()
    return tuple(Camera(c.name, c.size, c.matrix, c.distortions, fisheye=c.fisheye) for c in cameras)


def _search(footage: BoardFootage, board: Board) -> tuple[tuple[int, int], dict[int, BoardDetection]]:
    sizes, detections = set(), {}
    for instant, grey in footage.pictures():
        if detection := board.find(grey):
            sizes.add((grey.shape[1], grey.shape[0]))
            detections[instant] = detection
    if not detections:
        cause = f"no board of {board.corners[0]}x{board.corners[1]} inner corners is seen"
        raise InputError(footage.paths[0], cause, "count the corners where four squares meet, and show the whole board")
    if len(sizes) > 1:
        cause = f"the photos differ in size ({', '.join(f'{width}x{height}' for width, height in sorted(sizes))})"
        raise InputError(footage.paths[0], cause, "take them all with one camera, held the same way")
    return sizes.pop(), detections


def _within_reach(lens: Camera, detections: dict[int, BoardDetection]) -> dict[int, BoardDetection]:
    """Without views that lie past the fold of the lens model, unless all do."""
    return {instant: seen for instant, seen in detections.items() if board_error_px(lens, seen) < np.inf} or detections


def _with_board_error(lens: Camera, detections: list[BoardDetection]) -> Calibrated:
    errors_px = [board_error_px(lens, detection) for detection in detections]
    return Calibrated(lens, float(np.sqrt(np.mean(np.square(errors_px)))), len(detections))


def _saved(path: Path, results: list[Calibrated]) -> list[Calibrated]:
    write_rig(path, [result.camera for result in results])
    return results
