"""Whether two cameras see the same shape, without carving it.

Of the planes through both cameras' centres, two just touch the subject. Each camera finds them from its own outline,
so they differ only if a clock, a calibration or a mask is wrong (the outer epipolar tangents).
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.runs import Runs, Silhouettes

_CORNERS = 32
_NOMINAL_SPAN_RAD = 0.02
_WIDEST_SPAN_RAD = 0.75 * np.pi  # A wider shape nearly surrounds the line between the cameras, and has no tangents.


@dataclass(frozen=True, eq=False)
class Outlines:
    """`rays` (frames, corners, 3) point at each mask's convex outline; NaN if it is empty or cut by the frame."""

    centre_m: Floats
    rays: Floats

    @classmethod
    def of(cls, camera: Camera, masks: Silhouettes) -> Self:
        return cls(camera.centre_m, camera.rays(outline_corners(masks, camera.size)).astype(np.float32))


def outline_corners(masks: Silhouettes, frame_size: tuple[int, int]) -> Floats:
    """(frames, corners, 2): pixels on each mask's convex outline; NaN if it is empty or cut by the frame."""
    boxes, corners = masks.boxes, np.full((len(masks), _CORNERS, 2), np.nan)
    for index in np.flatnonzero((boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < frame_size).all(axis=1)).tolist():
        corners[index] = _corners(masks.frame(index))
    return corners


def tangent_angles(one: Outlines, other: Outlines) -> tuple[Floats, Floats]:
    """For each of the two cameras (frames, 2): the angles of the touching planes about the line through both.

    NaN where there are none, as when the subject stands between the cameras.
    """
    axis = other.centre_m - one.centre_m
    across = np.linalg.svd(axis[None])[2][1:].astype(one.rays.dtype)
    return _angles(one.rays, across), _angles(other.rays, across)


def mismatch(one: Floats, other: Floats) -> Floats:
    """The differences between two cameras' `tangent_angles` (..., 2), as shares of the subject's size."""
    span = (one[..., 1:] - one[..., :1] + other[..., 1:] - other[..., :1]) / 2
    difference = one - other
    difference -= np.float32(2 * np.pi) * np.rint(difference / np.float32(2 * np.pi))
    return np.asarray(difference / (span + np.float32(_NOMINAL_SPAN_RAD)))


def _corners(runs: Runs) -> Floats:
    ends = np.empty((2, len(runs), 2), np.int32)
    ends[0, :, 0], ends[1, :, 0], ends[:, :, 1] = runs[:, 1], runs[:, 2] - 1, runs[:, 0]
    outline = cv2.convexHull(ends.reshape(-1, 2))[:, 0]
    return np.asarray(outline[np.arange(_CORNERS) * len(outline) // _CORNERS], float)


def _angles(rays: Floats, across: Floats) -> Floats:
    flat = (rays @ across.T).view(np.result_type(rays, np.complex64))[..., 0]
    middle = flat.mean(axis=1, keepdims=True)
    turns = np.angle(flat * middle.conj())
    angles = np.angle(middle) + np.column_stack([turns.min(axis=1), turns.max(axis=1)])
    return np.where(np.diff(angles) < _WIDEST_SPAN_RAD, angles, np.float32(np.nan))
