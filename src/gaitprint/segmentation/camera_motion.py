"""How a camera that may be hand-held moves, and what moves in its picture besides."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.runs import Silhouettes
from gaitprint.core.tracks import Detection
from gaitprint.segmentation.pyramid import Box
from gaitprint.segmentation.tracking import LONGEST_TRACK_S, NOMINAL_FPS

# About half a step, in which a limb moves by its own width.
_INTERVAL_S = 0.23
_JUDGED_S = 8.0
_LONGEST_SIDE_PX = 480
# In grey levels: above the noise of ordinary sensors and codecs.
_LEAST_CHANGE = 4
# With less of the picture changed than this, people aside, the camera was still; with more, it surely wasn't.
_STILL_SHARE, _UPHEAVAL_SHARE = 0.002, 0.3
# A warp that leaves more of the change than this explains nothing.
_LEFT_UNEXPLAINED = 0.9
# A camera is hand-held if it moves in this share of the comparisons, and in more than a few.
_MOVING_SHARE, _FEW_MOVES = 1 / 3, 2
# Points lie on a grid of so many along the longer side. Enough of them must agree to within so many pixels.
_POINTS_ALONG, _FEWEST_POINTS, _AGREEMENT_PX = 18, 14, 1.0
_FLOW: dict[str, Any] = {
    "winSize": (13, 13),
    "maxLevel": 2,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.05),
    "minEigThreshold": 3e-4,
    "flags": cv2.OPTFLOW_USE_INITIAL_FLOW,
}
# Less than this, in heights of the walker and as a zoom, changes a stride or a view by only a few percent.
_LEAST_SHIFT_HEIGHTS, _LEAST_ZOOM = 0.12, 0.05
_MARGIN_HEIGHTS = 0.1
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Motion(NamedTuple):
    """`moving` is 1 where something moved by itself. `warp` maps the picture before to this one, if they differ."""

    moving: Image
    warp: Floats | None


class CameraMotion:
    """Compares small pictures a few times a second. `scale` is their size over the frame's."""

    def __init__(self, frame_size: tuple[int, int], *, timed: bool) -> None:
        self.scale = min(_LONGEST_SIDE_PX / max(frame_size), 1)
        self._size = (max(round(frame_size[0] * self.scale), 1), max(round(frame_size[1] * self.scale), 1))
        self._units_per_s = 1 if timed else NOMINAL_FPS
        self._time, self._picture, self._people = -np.inf, np.empty(0, np.uint8), list[Box]()
        self._warps = deque[tuple[float, Floats | None]]()

    def observe(self, frame: Frame, people: Sequence[Box]) -> Motion | None:
        """What has moved, but for the `people` who are known; None between comparisons."""
        if frame.time - self._time < _INTERVAL_S * self._units_per_s:
            return None
        before, known = self._picture, [*self._people, *people]
        self._time, self._picture, self._people = frame.time, self._small(frame.luma), list(people)
        if not before.size:
            return None
        scene = np.ones_like(before)
        for box in known:
            margin = _MARGIN_HEIGHTS * box.size[1] * np.array([-1, -1, 1, 1])
            corners = np.rint((box + margin) * self.scale).astype(int).tolist()
            cv2.rectangle(scene, corners[:2], corners[2:], 0, cv2.FILLED)
        still = Motion(_changed(before, self._picture) & scene, None)
        if cv2.countNonZero(still.moving) < _STILL_SHARE * scene.size:
            return still
        warp = _scene_warp(before, self._picture, scene, (0, 0))
        if warp is None:
            shift, _ = cv2.phaseCorrelate(before - np.float32(128), self._picture - np.float32(128))
            warp = _scene_warp(before, self._picture, scene, shift)
        if warp is None:
            if cv2.countNonZero(still.moving) > _UPHEAVAL_SHARE * scene.size:
                self._remember(frame.time, None)
            return still
        expected = cv2.warpPerspective(
            before, warp, self._size, self._picture.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        moving = _changed(np.asarray(expected), self._picture) & scene
        if cv2.countNonZero(moving) > _LEFT_UNEXPLAINED * cv2.countNonZero(still.moving):
            return still
        self._remember(frame.time, warp)
        return Motion(moving, warp)

    def spans_during(self, detections: Sequence[Detection]) -> list[tuple[float, float]]:
        """As `Track.camera_moves`: the whole track's span, if the scene shifted or grew where the walker was."""
        since, until = detections[0].time, detections[-1].time
        changes = [warp for time, warp in self._warps if since < time <= until]
        warps = [warp for warp in changes if warp is not None]
        # One unexplained change may be the lights.
        if len(changes) - len(warps) > 1:
            return [(since, until)]
        if not warps:
            return []
        boxes = Silhouettes.from_runs([one.runs for one in detections]).boxes
        left, top, right, bottom = np.median(boxes, axis=0) * self.scale
        ends = np.array([[[(left + right) / 2, top], [(left + right) / 2, bottom]]])
        moved = np.array([ends[0], *(cv2.perspectiveTransform(ends, warp)[0] for warp in warps)])
        shifts = np.cumsum((moved - ends).mean(axis=1), axis=0) / (bottom - top)
        zooms = np.cumsum(np.log(np.linalg.norm(moved[:, 1] - moved[:, 0], axis=1) / (bottom - top)))
        far = np.ptp(shifts, axis=0).max() > _LEAST_SHIFT_HEIGHTS or np.ptp(zooms) > _LEAST_ZOOM
        return [(since, until)] if far else []

    def _remember(self, time: float, warp: Floats | None) -> None:
        """None is a change of the whole picture that no warp explains, as in a fast pan."""
        self._warps.append((time, warp))
        while time - self._warps[0][0] > 2 * LONGEST_TRACK_S * self._units_per_s:
            self._warps.popleft()

    def _small(self, luma: Image) -> Image:
        """Detail alone, around 128: a soft shadow that creeps over a bare wall would pass for a pan, or a person."""
        # Averaging all of a large frame's pixels would cost more than the rest.
        sampled = cv2.resize(luma, (2 * self._size[0], 2 * self._size[1])) if self.scale < 1 else luma
        small = cv2.resize(sampled, self._size, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.addWeighted(cv2.blur(small, (3, 3)), 1, cv2.blur(small, (11, 11)), -1, 128))


def _changed(before: Image, after: Image) -> Image:
    """1 where either picture has a grey that the other lacks within a pixel, which forgives a small misalignment."""
    excesses = (
        cv2.max(cv2.subtract(one, cv2.dilate(other, _NEIGHBOURS)), cv2.subtract(cv2.erode(other, _NEIGHBOURS), one))
        for one, other in ((before, after), (after, before))
    )
    return np.asarray(cv2.threshold(cv2.max(*excesses), _LEAST_CHANGE, 1, cv2.THRESH_BINARY)[1])


def _scene_warp(before: Image, after: Image, scene: Image, shift: Sequence[float]) -> Floats | None:
    """The homography that points across most of the picture agree on, which those on a walker never do."""
    spacing = max(max(before.shape) // _POINTS_ALONG, 1)
    rows, columns = np.nonzero(scene[spacing // 2 :: spacing, spacing // 2 :: spacing])
    points = (np.column_stack([columns, rows]) * spacing + spacing // 2).astype(np.float32)
    if len(points) < _FEWEST_POINTS:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points + np.array(shift, np.float32), **_FLOW)
    points, moved = points[found.ravel() > 0], moved[found.ravel() > 0]
    if len(points) < _FEWEST_POINTS:
        return None
    warp, agree = cv2.findHomography(points, moved, cv2.RANSAC, _AGREEMENT_PX, maxIters=150)
    if warp is None or agree.sum() < _FEWEST_POINTS or np.ptp(points[agree.ravel() > 0, 0]) < before.shape[1] / 2:
        return None
    return np.asarray(warp)


def is_hand_held(footage: Footage) -> bool:
    """Whether the camera keeps moving, however little, in the first seconds."""
    camera, motions = CameraMotion(footage.size, timed=footage.timed), list[Motion]()
    for frame in footage.frames():
        motions += filter(None, [camera.observe(frame, [])])
        if len(motions) * _INTERVAL_S > _JUDGED_S:
            break
    return sum(motion.warp is not None for motion in motions) > max(_MOVING_SHARE * len(motions), _FEW_MOVES)
