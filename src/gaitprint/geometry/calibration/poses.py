"""A rig's poses from a board that its cameras see at the same instants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.geometry.calibration.boards import BoardDetection
from gaitprint.geometry.calibration.lenses import evenly, facing
from gaitprint.geometry.calibration.points import flat_points

_MOST_INSTANTS = 200  # More add time but no precision.
_MOST_STARTING_VIEWS = 20  # Of one camera. Each is tried against all the others as its first pose.
_STEPS = 15  # Of Gauss-Newton, which has long settled by then.
_ROBUST_PX = 1.0  # A view with a larger error, as from a moving board, counts for less.
_WORST_ERROR_WIDTHS = 0.005  # Of the picture: 10 pixels in full HD, where synchronised cameras leave about one.
# A floor that is off by this much, so far from the board, spoils a stature by about as much.
_MOST_FLOOR_STD_M, _WALKWAY_M = 0.02, 2


@dataclass(frozen=True, eq=False)
class _View:
    """One camera's view of the board at one instant. Transforms are 4x4 and `pose` maps the board to the camera."""

    camera: int
    instant: int
    pose: Floats
    points_m: Floats
    flat: Floats
    focal_px: float

    def misfit_px(self, pose: Floats) -> Floats:
        seen = self.points_m @ pose[:3, :3].T + pose[:3, 3]
        return (seen[:, :2] / seen[:, 2:] - self.flat) * self.focal_px

    def error_px(self, pose: Floats) -> float:
        return float(np.sqrt(2 * np.mean(self.misfit_px(pose) ** 2)))


def posed_by_board(
    lenses: Sequence[Camera], detections: Sequence[Mapping[int, BoardDetection]]
) -> list[tuple[Camera, float]]:
    """Each camera and its RMS error in pixels, from its detections by instant.

    The board's place at the earliest instant is the floor and the origin. Cameras that don't see it then are
    chained through later instants that they share with others, and all poses are refined together.
    """
    instants = sorted({instant for seen in detections for instant in seen})
    shared = [instant for instant in instants[1:] if sum(instant in seen for seen in detections) > 1]
    instants = instants[:1] + [shared[index] for index in evenly(len(shared), _MOST_INSTANTS)]
    views = [
        _view(camera, index, lens, seen[instant])
        for camera, (lens, seen) in enumerate(zip(lenses, detections, strict=True))
        for index, instant in enumerate(instants)
        if instant in seen
    ]
    cameras, boards = _chained(views, lenses)
    for _ in range(_STEPS):
        covariance = _adjust(cameras, boards, views)
    posed = []
    for index, lens in enumerate(lenses):
        errors = [view.error_px(cameras[index] @ boards[view.instant]) for view in views if view.camera == index]
        if not np.median(errors) < _WORST_ERROR_WIDTHS * max(lens.size):
            cause = f"it disagrees with the other cameras by {np.median(errors):.1f} pixels about the board"
            raise InputError(lens.name, cause, "synchronise the footage, or hold the board still at each place")
        camera = replace(lens, rotation=cameras[index][:3, :3], translation_m=cameras[index][:3, 3])
        posed.append((camera, float(np.sqrt(np.mean(np.square(errors))))))
    for index, (camera, error_px) in enumerate(posed):
        if (std_m := _floor_std_m(covariance, index, error_px)) > _MOST_FLOOR_STD_M:
            cause = f"the board is too small: the floor {_WALKWAY_M} m from it is unsure by {100 * std_m:.0f} cm"
            raise InputError(camera.name, cause, "use a larger board, or marks on the floor with `calibrate points`")
    return posed


def _floor_std_m(covariance: Floats, camera: int, error_px: float) -> float:
    """The standard deviation of the floor's height where people walk, from the camera's tilt and rise."""
    tilt_x, tilt_y, *_, rise = np.diag(covariance)[6 * camera : 6 * camera + 6]
    return float(error_px / np.sqrt(2) * np.sqrt(max(tilt_x, tilt_y) * _WALKWAY_M**2 + rise))


def _view(camera: int, instant: int, lens: Camera, detection: BoardDetection) -> _View:
    posed, pose = facing(lens, detection), np.eye(4)
    pose[:3] = np.column_stack([posed.rotation, posed.translation_m])
    return _View(camera, instant, pose, detection.points_m, flat_points(lens, detection.pixels), lens.matrix[1, 1])


def _chained(views: list[_View], lenses: Sequence[Camera]) -> tuple[dict[int, Floats], dict[int, Floats]]:
    """World-to-camera and board-to-world transforms, each camera from the view that its other views agree with."""
    cameras: dict[int, Floats] = {}
    boards: dict[int, Floats] = {0: np.eye(4)}
    while links := [view for view in views if view.camera not in cameras and view.instant in boards]:
        camera = int(np.bincount([view.camera for view in links]).argmax())
        own = [view for view in links if view.camera == camera]
        own = [own[index] for index in evenly(len(own), _MOST_STARTING_VIEWS)]
        guesses = [view.pose @ np.linalg.inv(boards[view.instant]) for view in own]
        errors = [np.median([view.error_px(guess @ boards[view.instant]) for view in own]) for guess in guesses]
        cameras[camera] = guesses[np.argmin(errors)]
        for view in views:
            if view.camera == camera:
                boards.setdefault(view.instant, np.linalg.inv(cameras[camera]) @ view.pose)
    for index, lens in enumerate(lenses):
        if index not in cameras:
            cause = "it sees the board neither at the start nor together with a camera that is linked to one that does"
            raise InputError(lens.name, cause, "show the board to it and to a neighbour at the same time")
    return cameras, boards


def _adjust(cameras: dict[int, Floats], boards: dict[int, Floats], views: list[_View]) -> Floats:
    """One robust Gauss-Newton step. The first board stays, and moving a board is moving its cameras the other way.

    Returns the covariance of the turns and shifts, for corners that are off by a pixel.
    """
    size = 6 * (len(cameras) + len(boards))
    normal, gradient = np.zeros((size, size)), np.zeros(size)
    for view in views:
        camera, board = cameras[view.camera], boards[view.instant]
        world_m = view.points_m @ board[:3, :3].T + board[:3, 3]
        seen = world_m @ camera[:3, :3].T + camera[:3, 3]
        by_seen = np.dstack([np.tile(np.eye(2), (len(seen), 1, 1)), -seen[:, :2] / seen[:, 2:]])
        by_shift = by_seen * (view.focal_px / seen[:, 2, None, None]) @ camera[:3, :3]
        jacobian = np.tile(np.dstack([np.cross(world_m[:, None], by_shift), by_shift]).reshape(-1, 6), 2)
        weight = 1 / (1 + (view.error_px(camera @ board) / _ROBUST_PX) ** 2) ** 0.5
        at = (6 * np.array([[view.camera], [len(cameras) + view.instant]]) + np.arange(6)).ravel()
        normal[np.ix_(at, at)] += weight * jacobian.T @ jacobian
        gradient[at] += weight * jacobian.T @ view.misfit_px(camera @ board).ravel()
    free = np.arange(size) // 6 != len(cameras)
    steps, covariance = np.zeros(size), np.linalg.inv(normal[np.ix_(free, free)])
    steps[free] = -covariance @ gradient[free]
    for index, step in enumerate(steps.reshape(-1, 6)):
        move = np.eye(4)
        move[:3] = np.column_stack([cv2.Rodrigues(step[:3])[0], step[3:]])
        if index < len(cameras):
            cameras[index] = cameras[index] @ move
        else:
            boards[index - len(cameras)] = move @ boards[index - len(cameras)]
    return np.asarray(covariance, float)
