"""A lens from views of a flat board (Zhang's method, by OpenCV)."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.geometry.calibration.boards import BoardDetection
from gaitprint.geometry.calibration.points import flat_points, point_errors_px
from gaitprint.geometry.calibration.start import pose_guess

log = logging.getLogger(__name__)

FEWEST_VIEWS, MOST_VIEWS = 3, 60  # Zhang's method needs three; more than sixty add time but no precision.
# A view is left out if its error is over so many times the median, unless it is small anyway.
_OUTLIER_MEDIANS, _SMALL_ERROR_PX = 3, 0.5
# A third radial term runs wild beyond the boards' reach, so it is kept only if it brings the error below this share.
_THIRD_TERM_ERROR_SHARE = 0.95
_LEAST_TILT_DEG = 12  # Between two views. Parallel boards can't tell the focal length from the distance.
_WORST_ERROR_WIDTHS = 0.005  # Of the picture: 10 pixels in full HD, where a sound lens leaves under one.
_REMEDY = "film it all over the picture, tilted by 30 degrees or so in several directions"


def lens_from_board(
    detections: Sequence[BoardDetection], size: tuple[int, int], name: str, *, fisheye: bool = False
) -> Camera:
    """A camera at the origin. Views that fit far worse than the rest, as blurred ones do, are left out."""
    if len(detections) < FEWEST_VIEWS:
        raise InputError(name, f"the board is seen in {len(detections)} pictures, of at least {FEWEST_VIEWS}", _REMEDY)
    views = [detections[index] for index in evenly(len(detections), MOST_VIEWS)]
    lens = _calibrated(views, size, name, fisheye)
    errors = np.array([board_error_px(lens, view) for view in views])
    sound = errors < max(_OUTLIER_MEDIANS * np.median(errors), _SMALL_ERROR_PX)
    if FEWEST_VIEWS <= sound.sum() < len(views):
        log.warning("%s: left out %d view(s) of the board that fit badly", name, len(views) - sound.sum())
        views = [view for view, keep in zip(views, sound, strict=True) if keep]
        lens = _calibrated(views, size, name, fisheye)
    if not (error := np.median([board_error_px(lens, view) for view in views])) < _WORST_ERROR_WIDTHS * max(size):
        remedy = "use a flat board and one fixed zoom, and --fisheye for a very wide lens"
        raise InputError(name, f"the best lens leaves an error of {error:.1f} pixels", remedy)
    normals = np.array([facing(lens, view).rotation[:, 2] for view in views if board_error_px(lens, view) < np.inf])
    if np.degrees(np.arccos(np.clip(normals @ normals.T, -1, 1).min())) < _LEAST_TILT_DEG:
        raise InputError(name, "the board faces the same way in every picture, which doesn't fix the lens", _REMEDY)
    return lens


def evenly(count: int, most: int) -> list[int]:
    """Up to `most` indices below `count`, spread evenly from the first."""
    return [int(index) for index in np.linspace(0, count - 1, min(count, most)).round()]


def facing(lens: Camera, detection: BoardDetection) -> Camera:
    """The camera with this lens in the board's own world."""
    flat = flat_points(lens, detection.pixels)
    guess = pose_guess(flat, detection.points_m)
    if guess is None:
        raise InputError(lens.name, "no pose fits a view of the board", "check the lens and the board's description")
    turn, shift = cv2.solvePnPRefineLM(detection.points_m, flat, np.eye(3), np.zeros(4), *guess[0].reshape(2, 3, 1))
    return replace(
        lens, rotation=np.asarray(cv2.Rodrigues(turn)[0], float), translation_m=np.asarray(shift, float).ravel()
    )


def board_error_px(lens: Camera, detection: BoardDetection) -> float:
    """Infinite if a corner lies beyond the reach of the lens model."""
    if np.isnan(lens.rays(detection.pixels)).any():
        return np.inf
    return float(np.sqrt(np.mean(point_errors_px(facing(lens, detection), detection.pixels, detection.points_m) ** 2)))


def _calibrated(views: Sequence[BoardDetection], size: tuple[int, int], name: str, fisheye: bool) -> Camera:
    places = [view.points_m[None].astype(np.float32) for view in views]
    pixels = [view.pixels[None].astype(np.float32) for view in views]

    def pinhole(flags: int) -> tuple[float, Floats, Floats]:
        error, matrix, distortions, *_ = cv2.calibrateCamera(places, pixels, size, np.eye(3), np.zeros(5), flags=flags)
        return error, np.asarray(matrix, float), np.asarray(distortions, float).ravel()

    try:
        if fisheye:
            flags = cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW | cv2.CALIB_FIX_K4
            _, matrix, bends, *_ = cv2.fisheye.calibrate(places, pixels, size, np.eye(3), np.zeros(4), flags=flags)
            return Camera(name, size, np.asarray(matrix, float), np.asarray(bends, float).ravel(), fisheye=True)
        plain, full = pinhole(cv2.CALIB_FIX_K3), pinhole(0)
    except cv2.error:
        raise InputError(name, "these views of the board don't fix the lens", _REMEDY) from None
    return Camera(name, size, *(full if full[0] < _THIRD_TERM_ERROR_SHARE * plain[0] else plain)[1:])
