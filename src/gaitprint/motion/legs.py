"""A plain pair of walking legs, and how well it fits a calibrated camera's silhouettes.

Signals such as a silhouette's width change their meaning with the view, and fade when the walker turns towards the
camera. Legs drawn through the calibration look right from anywhere, and say which one is swinging.
Lengths are in statures. A phase is in cycles: the left foot passes the right at 0, and the right the left at 0.5.
"""

import math

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Silhouettes
from gaitprint.features.normalisation import Window, resample
from gaitprint.geometry.projection import pixels_per_metre

# Usual angles in degrees, by the share of the cycle since the heel struck: thigh forward, knee bent, toes up.
_THIGH = ((0, 0.12, 0.3, 0.52, 0.62, 0.75, 0.87), (22, 19, 0, -16, -8, 16, 25))
_KNEE = ((0, 0.14, 0.4, 0.5, 0.6, 0.72, 0.8, 0.88, 0.97), (4, 18, 6, 11, 36, 62, 53, 27, 3))
_FOOT = ((0, 0.1, 0.35, 0.5, 0.63, 0.75, 0.87, 0.97), (18, 0, -1, -13, -58, -38, -3, 18))
_ANGLES = [np.array(curve) for curve in (_THIGH, _KNEE, _FOOT)]
_ANKLES_CROSS_CYCLES = 0.803  # After the heel strike, by these curves: where phase 0 lies.
USUAL_STEP = 0.39  # The step's length that these curves give.
# For another step, the thigh's swing about its mean is scaled, within limits, and the knee's and the foot's by powers.
_STEP_SCALES, _MEAN_THIGH_RAD, _KNEE_POWER, _FOOT_POWER = (0.2, 1.4), 0.1, 0.4, 0.5

# An average adult's legs. The rows are of the hip, knee, ankle, heel and toe.
_THIGH_LENGTH, _SHIN_LENGTH = 0.245, 0.246
_HEEL_AND_TOE = (-0.012 - 0.019j, 0.092 - 0.021j)  # From the ankle: ahead is real and up is imaginary.
_RADII = np.tile([0.05, 0.036, 0.027, 0.02, 0.018], 2)
_ASIDE = np.outer([1, -1], [0.05, 0.046, 0.04, 0.038, 0.05]).ravel()
_BONES = np.array([(0, 1), (1, 2), (2, 4), (3, 4), (5, 6), (6, 7), (7, 9), (8, 9)])

# The square picture in which they are drawn: its cells a side, its side, and the height of its middle.
_CELLS, _WINDOW_SIDE, _WINDOW_MIDDLE = 40, 0.8, 0.24
_FADE_HEIGHTS = (0.25, 0.45)  # Evidence fades out between these, as hands hang there and the drawn legs end.
_PERFECT_FIT = 0.025  # About the evidence that well-fitting legs cover, a cell of the picture. It scales the score.
_NUDGE = 0.01  # A small rise, which shows which way is up in the picture.


def leg_joints(phases: Floats, step: Floats, spread: Floats | float = 1.0, lean: Floats | float = 0.0) -> Floats:
    """(..., 10, 3): the left leg's joints, then the right's, as ahead, left and up from the floor under the hips.

    `step` is a step's length. `spread` scales the gap between the feet, and `lean` moves both to the left.
    """
    since_strike = phases[..., None] + _ANKLES_CROSS_CYCLES + np.array([0, 0.5])
    thigh, knee, foot = (np.radians(np.interp(since_strike, at, angles, period=1)) for at, angles in _ANGLES)
    reach = np.clip(step / USUAL_STEP, *_STEP_SCALES)[..., None]
    thigh = _MEAN_THIGH_RAD + (thigh - _MEAN_THIGH_RAD) * reach
    # In the plane of the walk, ahead is real and up is imaginary.
    knees = -1j * _THIGH_LENGTH * np.exp(1j * thigh)
    ankles = knees - 1j * _SHIN_LENGTH * np.exp(1j * (thigh - knee * reach**_KNEE_POWER))
    heels, toes = (ankles + offset * np.exp(1j * foot * reach**_FOOT_POWER) for offset in _HEEL_AND_TOE)
    joints = np.stack([0 * knees, knees, ankles, heels, toes], axis=-1).reshape(*knees.shape[:-1], 10)
    up = joints.imag - (joints.imag - _RADII).min(axis=-1, keepdims=True)
    moved = _ASIDE * (np.asarray(spread)[..., None] - 1) + np.asarray(lean)[..., None]
    return np.stack(np.broadcast_arrays(joints.real, _ASIDE + moved * (1 - up / up[..., :1]), up), axis=-1)


def nearest_on_floor(joints: Floats, heading_rad: Floats, distance: Floats, camera_height: float) -> Floats:
    """How far from a camera the legs' lowest sight line meets the floor. The heading counts from the line of sight."""
    along = distance[..., None] + ((joints[..., 0] + 1j * joints[..., 1]) * np.exp(1j * heading_rad)[..., None]).real
    drop = camera_height - joints[..., 2]
    slope = (drop + _RADII * np.hypot(1, drop / along)) / along
    return np.asarray(camera_height / slope.max(axis=-1))


class LegFit:
    """Small pictures of the legs of a walker who stands at `floor_m` (frames, 2)."""

    def __init__(self, silhouettes: Silhouettes, camera: Camera, floor_m: Floats, stature_m: float) -> None:
        middles_m = np.column_stack([floor_m, np.full(len(floor_m), _WINDOW_MIDDLE * stature_m)])
        middles = camera.project(middles_m)
        side = np.nan_to_num(pixels_per_metre(camera, middles_m) * stature_m * _WINDOW_SIDE, nan=1)
        centre, top = np.nan_to_num(middles[:, 0]) + 0.5, np.nan_to_num(middles[:, 1]) + 0.5 - side / 2
        pictures = resample(silhouettes, Window(centre, top, side, side, 0 * side), (_CELLS, _CELLS))
        cells = (np.indices((_CELLS, _CELLS)).T - (_CELLS - 1) / 2) / _CELLS
        rise = (camera.project(middles_m + np.array([0, 0, _NUDGE * stature_m])) - middles) / _NUDGE
        up = np.nan_to_num(rise / (rise**2).sum(axis=1, keepdims=True)) * side[:, None]
        heights = _WINDOW_MIDDLE + np.moveaxis(cells @ up.T, 2, 0)
        weights = np.clip((_FADE_HEIGHTS[1] - heights) / (_FADE_HEIGHTS[1] - _FADE_HEIGHTS[0]), 0, 1)
        self._evidence = np.ascontiguousarray((pictures - 0.5) * weights, np.float32)
        self._camera, self._stature_m, self._middles_m = camera, stature_m, middles_m[:, None, None]
        self._middles, self._cells_per_px = middles[:, None, None], _CELLS / side[:, None, None, None]

    def scores(self, heading_rad: Floats, joints: Floats) -> Floats:
        """How well `joints` (frames, trials, 10, 3) fit, as (frames, trials): higher is better, up to about 1."""
        level = (joints[..., 0] + 1j * joints[..., 1]) * np.exp(1j * heading_rad)[:, None, None]
        offsets_m = np.stack([level.real, level.imag, joints[..., 2] - _WINDOW_MIDDLE], axis=-1) * self._stature_m
        pixels = self._camera.project(self._middles_m + offsets_m)
        cells = np.nan_to_num((pixels - self._middles) * self._cells_per_px + (_CELLS - 1) / 2, nan=-_CELLS)
        return _agreement(self._evidence, cells.astype(np.float32), (_RADII * _CELLS / _WINDOW_SIDE).astype(np.float32))


@kernel
def _agreement(evidence: Floats, joints: Floats, radii: Floats) -> Floats:
    """Draw the bones with soft edges; what they cover counts for them on the walker, and against them off it."""
    real = np.float32
    scores = np.empty(joints.shape[:2])
    drawn, columns = np.empty((_CELLS, _CELLS), np.float32), np.arange(_CELLS).astype(np.float32)
    for frame in range(joints.shape[0]):
        for trial in range(joints.shape[1]):
            drawn[:] = 0
            for bone in range(len(_BONES)):
                one, other = _BONES[bone, 0], _BONES[bone, 1]
                x, y, radius = joints[frame, trial, one, 0], joints[frame, trial, one, 1], radii[one] + real(0.5)
                across, down = joints[frame, trial, other, 0] - x, joints[frame, trial, other, 1] - y
                per_length2, taper = real(1) / (across * across + down * down + real(1e-6)), radii[other] - radii[one]
                top, bottom = y + min(down, real(0)) - radius + 1, y + max(down, real(0)) + radius + 1
                for row in range(int(max(top, 0.0)), int(min(bottom, float(_CELLS)))):
                    line, below = drawn[row], real(row) - y
                    for column in range(_CELLS):
                        beside = columns[column] - x
                        share = min(max((beside * across + below * down) * per_length2, real(0)), real(1))
                        gap_x, gap_y = beside - share * across, below - share * down
                        cover = radius + share * taper - math.sqrt(gap_x * gap_x + gap_y * gap_y)
                        line[column] = max(line[column], min(cover, real(1)))
            total = real(0)
            for row in range(_CELLS):
                for column in range(_CELLS):
                    total += drawn[row, column] * evidence[frame, row, column]
            scores[frame, trial] = total / (_PERFECT_FIT * _CELLS**2)
    return scores
