"""Noticing that the camera pans or zooms, even over faint texture, whichever segmenter is at work."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.footage import Frame
from gaitprint.core.runs import Runs
from gaitprint.core.tracks import UnreadError, moves_during
from gaitprint.segmentation.pyramid import thumbnail
from gaitprint.segmentation.tracking import NOMINAL_FPS

PANNING = ("the camera pans or zooms", "use --segmenter person, or pick a steady part with --start and --end")
_INTERVAL_S, _MEMORY_S = 0.3, 8.0
# In lengths of the picture's longer side. A camera that is held still wanders less: this far, and slowly further.
_WANDER, _WANDER_PER_S, _AT_REST = 0.12, 0.01, 0.02
_ZOOM_WEIGHT = 1.3
_COLUMNS, _ROWS = 9, 6
_FEWEST_POINTS = 10
# A step is part of a pan if it goes the pan's way by this share of the mean step.
_PART_OF_PAN = 0.25
# Detail is scaled to this mean contrast, in grey levels, unless it is as faint as the second.
_CONTRAST, _FAINTEST_DETAIL, _GREY = 45, 0.3, 128
# The camera was at rest if this share of the texture is marked, by so many grey levels, and changed by under so many.
_RESTING_SHARE, _MARKED, _UNCHANGED = 0.35, 30, 8
# A point was followed if its window differs by fewer grey levels; it agrees if it lies within so many pixels.
_MOST_MISMATCH, _AGREEMENT_PX = 30, 0.6
_FLOW: dict[str, Any] = {
    "winSize": (15, 15),
    "maxLevel": 2,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05),
    "flags": cv2.OPTFLOW_USE_INITIAL_FLOW,
}


class UnsteadyError(UnreadError):
    """The camera moved for most of the footage, so even the tracks of its calmer moments are suspect."""


class PanDetector:
    """Follows the camera by a few pictures a second. A slow pan shows only afterwards, once it has gone far enough."""

    def __init__(self, *, timed: bool) -> None:
        self._units_per_s = 1 if timed else NOMINAL_FPS
        # Rows of (time in seconds, right, down, zoom), and whether the step to each was measured.
        self._path, self._measured = deque[Floats](), deque[bool]()
        self._texture: Image | None = None
        self._moving_s = dict[float, float]()

    def watched(self, frames: Iterator[tuple[Frame, Runs]]) -> Iterator[tuple[Frame, Runs]]:
        for frame, runs in frames:
            time_s = frame.time / self._units_per_s
            if not self._path or time_s - self._path[-1][0] >= _INTERVAL_S:
                self._follow(_texture(frame.luma), time_s)
            yield frame, runs

    @property
    def spans(self) -> list[tuple[float, float]]:
        """As `Track.camera_moves`."""
        return [(since * self._units_per_s, until * self._units_per_s) for since, until in self._moving_s.items()]

    def moved(self) -> bool:
        """Whether the camera moved during all that was seen."""
        return bool(self._path) and moves_during(self.spans, 0, self._path[-1][0] * self._units_per_s)

    def settled(self, time: float) -> bool:
        """Whether what `spans` says up to `time` is final."""
        path = np.array(self._path)
        return not len(path) or time / self._units_per_s < path[0, 0] or np.ptp(path[:, 1:], axis=0).max() < _AT_REST

    def _follow(self, texture: Image, time_s: float) -> None:
        step = None if self._texture is None else _step(self._texture, texture)
        self._texture = texture
        position = (self._path[-1][1:] if self._path else np.zeros(3)) + (0 if step is None else step)
        self._path.append(np.array([time_s, *position]))
        self._measured.append(step is not None)
        while time_s - self._path[0][0] > _MEMORY_S:
            self._path.popleft()
            self._measured.popleft()
        path = np.array(self._path)
        excess = np.abs(path[:, 1:] - path[-1, 1:]) - _WANDER - _WANDER_PER_S * (time_s - path[:, :1])
        first, axis = np.unravel_index(excess.argmax(), excess.shape)
        if excess[first, axis] > 0:
            steps = np.diff(path[first:, 1 + axis])
            unmeasured = ~np.array(self._measured)[first + 1 :]
            for index in first + np.flatnonzero((steps / steps.mean() > _PART_OF_PAN) | unmeasured):
                self._moving_s[path[index, 0]] = path[index + 1, 0]


def _texture(luma: Image) -> Image:
    """A small picture of the detail, all at one contrast, so that grass counts as much as a walker."""
    picture = thumbnail(luma)
    detail = cv2.GaussianBlur(picture, (0, 0), 1) - cv2.blur(picture, (13, 13))
    contrast = cv2.blur(np.abs(detail), (13, 13)) + _FAINTEST_DETAIL
    return np.asarray(cv2.convertScaleAbs(_CONTRAST * detail / contrast + _GREY), np.uint8)


def _step(before: Image, after: Image) -> Floats | None:
    """The (right, down, zoom) between two textures, or None where the scene is too bare to tell."""
    resting = (cv2.absdiff(before, after) < _UNCHANGED) & (np.abs(before - np.float32(_GREY)) > _MARKED)
    if np.count_nonzero(resting) > _RESTING_SHARE * resting.size:
        return np.zeros(3)
    step = _agreed_step(before, after, (0, 0))
    if step is None:
        step = _agreed_step(before, after, cv2.phaseCorrelate(before.astype("f4"), after.astype("f4"))[0])
    return step


def _agreed_step(before: Image, after: Image, guess: Any) -> Floats | None:
    """Points must agree across most of the picture's width, which a walker's never do."""
    size = np.array(before.shape[::-1], np.float32)
    grid = np.meshgrid((np.arange(_COLUMNS) + 0.5) / _COLUMNS, (np.arange(_ROWS) + 0.5) / _ROWS)
    points = np.stack(grid, axis=2, dtype=np.float32).reshape(-1, 2) * size
    moved, found, errors = cv2.calcOpticalFlowPyrLK(before, after, points, points + np.float32(guess), **_FLOW)
    followed = (found.ravel() > 0) & (errors.ravel() < _MOST_MISMATCH)
    if followed.sum() < _FEWEST_POINTS:
        return None
    points, moved = points[followed] - size / 2, moved[followed] - size / 2
    matrix, agree = cv2.estimateAffinePartial2D(points, moved, ransacReprojThreshold=_AGREEMENT_PX, maxIters=100)
    columns = points[agree.ravel() > 0, 0]
    if len(columns) < _FEWEST_POINTS or len(set(columns)) <= _COLUMNS // 2:
        return None
    return np.array([*matrix[:, 2] / size.max(), _ZOOM_WEIGHT * np.log(np.hypot(*matrix[0, :2]))])
