"""Where a calibrated camera's sight lines put a walker: their bearing, feet and head."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.core.runs import Silhouettes
from gaitprint.core.walk import Walk

_HIP_HEIGHTS = (0.5, 0.7)  # From the soles: the part of the body that neither a step nor a lean moves much.
HEAD_RADIUS_M = 0.09  # An adult's.
_BODY_OVER_FOOT_DISTANCE = 1.02  # The body is a little further off than the nearest foot.
_STATURES_M = (0.85, 2.35)  # From a small child to the tallest adults.
# A sole is a dip in the lower outline within the first of the lowest point, with all that is within the second of it.
_FOOT_HEIGHTS, _NEAR_SOLE_HEIGHTS = 0.11, 0.025
_OUTLINE_SMOOTHING = (0.25, 0.5, 0.25)  # Over columns, so that one ragged pixel makes no dip.
# Legs end square if their widths at four levels, this far apart, are all over this share of the widest.
_LEVELS_APART_HEIGHTS, _SQUARE_WIDTH_SHARE = 0.02, 0.7
# A flat foot can look so too, but only in a few frames. Over this share of those that are checked, the feet are hidden.
_HIDDEN_FRAME_SHARE, _FRAMES_CHECKED = 0.7, 30
_CHECK_CALIBRATION = "check that the calibration is this camera's, in metres, with z up and the floor at z = 0"


@dataclass(frozen=True, eq=False)
class SightLines:
    """For each frame: the direction to the hips, how far off the lowest sight line meets the floor, and the slope of
    the highest."""

    centre_m: Floats
    bearing_rad: Floats
    foot_distance_m: Floats
    head_slope: Floats

    @classmethod
    def of(cls, walk: Walk, camera: Camera) -> Self:
        """Raises `InputError` where the feet are hidden, or the calibration gives the walker no human size."""
        runs, firsts = walk.silhouettes.runs, walk.silhouettes.starts[:-1]
        rays = camera.rays(runs[:, [[1, 0], [2, 0]]] - [[0, 0], [1, 0]])
        if np.isnan(rays).any():
            cause = f"the walker leaves the part of the picture that the lens model of camera {camera.name} covers"
            remedy = "choose a part with --start and --end, or calibrate with the board in the corners too"
            raise InputError(walk.origin.name, cause, remedy)
        slopes = rays[..., 2] / np.hypot(rays[..., 0], rays[..., 1]).clip(1e-9)
        low = np.minimum.reduceat(np.minimum(*slopes.T), firsts)
        high = np.maximum.reduceat(np.maximum(*slopes.T), firsts)
        owners = np.repeat(np.arange(len(walk)), np.diff(walk.silhouettes.starts))
        heights = (slopes @ [0.5, 0.5] - low[owners]) / (high - low + 1e-12)[owners]
        weights = (runs[:, 2] - runs[:, 1]) * (((heights > _HIP_HEIGHTS[0]) & (heights < _HIP_HEIGHTS[1])) + 1e-6)
        bearing = np.angle(np.add.reduceat((rays[:, 0] + rays[:, 1]) @ [1, 1j, 0] * weights, firsts))
        _require_feet(walk)
        if camera.centre_m[2] <= 0 or low.max() >= 0:
            cause = f"by the calibration of camera {camera.name}, the walker's feet are not on the floor"
            raise InputError(walk.origin.name, cause, _CHECK_CALIBRATION)
        lines = cls(camera.centre_m, np.unwrap(bearing), -camera.centre_m[2] / low, high)
        stature_m = np.median(lines.head_heights_m(lines.foot_distance_m * _BODY_OVER_FOOT_DISTANCE))
        if not _STATURES_M[0] < stature_m < _STATURES_M[1]:
            cause = f"the calibration of camera {camera.name} makes the walker {stature_m:.1f} m tall"
            raise InputError(walk.origin.name, cause, f"{_CHECK_CALIBRATION}, and that the whole body is in view")
        return lines

    def floor_m(self, distance_m: Floats) -> Floats:
        """(frames, 2): the points at these distances along the bearings."""
        directions = np.column_stack([np.cos(self.bearing_rad), np.sin(self.bearing_rad)])
        return np.asarray(self.centre_m[:2] + directions * distance_m[:, None])

    def head_heights_m(self, distance_m: Floats) -> Floats:
        """The crown's height at these distances, allowing that a slanting sight line grazes a head above its crown."""
        above_m = HEAD_RADIUS_M * (np.hypot(1, self.head_slope) - 1)
        return np.asarray(self.centre_m[2] + self.head_slope * distance_m - above_m)


def foot_point_m(silhouettes: Silhouettes, index: int, camera: Camera) -> Floats:
    """(2,): the mean place on the floor of the outline near its lowest points (Abdulsattar 6.1.2.1)."""
    mask, (left, _, _, bottom) = silhouettes.crop(index), silhouettes.boxes[index]
    gaps = np.where(mask.any(axis=0), mask[::-1].argmax(axis=0), len(mask))
    smoothed = np.convolve(np.pad(gaps, 2, "edge"), _OUTLINE_SMOOTHING, "valid")
    dips = (smoothed[1:-1] <= np.minimum(smoothed[:-2], smoothed[2:])) & (gaps < _FOOT_HEIGHTS * len(mask))
    soles = np.append(gaps[dips], 0)
    columns = np.flatnonzero(np.abs(gaps[:, None] - soles).min(axis=1) <= _NEAR_SOLE_HEIGHTS * len(mask))
    points_m = camera.on_plane(np.column_stack([left + columns, bottom - 1 - gaps[columns]]))
    return np.asarray(np.nanmean(points_m, axis=0)[:2])


def _require_feet(walk: Walk) -> None:
    """Raise `InputError` if an edge hides them: a level one, or one through the lowest point of every frame."""
    shapes = walk.silhouettes.take(slice(None, None, len(walk) // _FRAMES_CHECKED + 1))
    rows, columns = shapes.runs[shapes.starts[1:] - 1, :2].T.astype(float)
    slope = np.clip(np.mean((columns - columns.mean()) * rows) / (columns.var() + 1), -1, 1)
    shares = (np.mean([_ends_square(shapes, frame, tilt) for frame in range(len(shapes))]) for tilt in (0, slope))
    if any(share > _HIDDEN_FRAME_SHARE for share in shares):
        cause = "the feet are hidden: the legs end in a straight edge, so the walker can't be placed on the floor"
        raise InputError(walk.origin.name, cause, "choose a part with the feet in view, with --start and --end")


def _ends_square(silhouettes: Silhouettes, index: int, slope: float) -> bool:
    """Whether the legs keep their width down to a straight edge, as behind a wall. Feet taper or spread."""
    mask = silhouettes.crop(index)
    rows, columns = np.nonzero(mask[len(mask) // 2 :])
    levels = rows - slope * columns
    depths = np.arange(4) * max(round(_LEVELS_APART_HEIGHTS * len(mask)), 2)
    widths = np.bincount((levels.max() - levels).astype(int), minlength=depths[-1] + 1)[depths]
    return bool(widths.min() > _SQUARE_WIDTH_SHARE * widths.max())
