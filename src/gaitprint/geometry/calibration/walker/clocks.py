"""When each camera started: the offsets at which every pair of views fits one epipolar geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.camera import Camera, Rig
from gaitprint.geometry.calibration.walker.joints import Joints, by_limb
from gaitprint.geometry.synchronisation import agreed_lags

LONGEST_OFFSET_S = 30.0  # Time enough to go round a rig and start each camera by hand.
TICK_S = 1 / 15  # The offsets that are tried lie this far apart; the bundle adjustment refines them.
_INSTANTS = 48  # Fitted for each offset. More add time but no precision.
# Of the shorter time in view. Less would let any two short stretches fit.
_LEAST_OVERLAP, _FEWEST_TICKS = 0.5, 12
_JOINT_NOISE_STATURES = 0.02  # A pose model's usual error.
_FALSE_OFFSET_QUANTILE = 0.75  # Of the costs: that of a typical false offset.
_AS_GOOD_RATIO = 1.15  # If no offsets at all cost less than so many times the best, the cameras may be in step.


@dataclass(frozen=True, eq=False)
class Ticks:
    """At even times: `rays` (ticks, joints, 2 sides, 3), the `confidence` in both sides, and the angular size."""

    rays: Floats
    confidence: Floats
    statures_rad: Floats

    @classmethod
    def of(cls, camera: Camera, joints: Joints, times_s: Floats | None = None) -> Self:
        points, _, confidence, statures_px = joints.at(
            np.arange(0, joints.times_s[-1], TICK_S) if times_s is None else times_s
        )
        rays = camera.rays(points[..., :2])
        return cls(
            np.nan_to_num(rays), (confidence * np.isfinite(rays[..., 0])).min(axis=2), statures_px / camera.matrix[1, 1]
        )

    @cached_property
    def seen(self) -> Flags:
        return np.asarray(self.confidence.any(axis=1))

    @cached_property
    def middles(self) -> Floats:
        """Unit rays to the middle of each pair of joints, which is the same whichever is called left."""
        both = self.rays.sum(axis=2)
        return np.asarray(both / (np.linalg.norm(both, axis=-1, keepdims=True) + 1e-12))


def likely_offsets_s(rig: Rig, seen: Sequence[Joints], *, posed: bool) -> tuple[Floats, bool]:
    """What each camera's clock shows when the first one's shows zero, and whether no offsets fit about as well.

    The lenses may be guesses, and the poses are used only if `posed`.
    """
    ticks = [Ticks.of(camera, joints) for camera, joints in zip(rig, seen, strict=True)]
    count, tried = len(rig), lags_within_reach(max(len(one.seen) for one in ticks))
    costs, against = np.full((count, count, len(tried)), np.nan), np.zeros((count, count, len(tried)))
    for i, j in combinations(range(count), 2):
        known = np.cross(np.eye(3), rig[j].centre_m - rig[i].centre_m) if posed else None
        costs[i, j], overlaps = np.array([_misfit(ticks[i], ticks[j], lag, known) for lag in tried]).T
        if overlaps.any():
            # Every shared instant that fits better than at a false offset is evidence.
            against[i, j] = np.nan_to_num(
                overlaps * (costs[i, j] - np.nanquantile(costs[i, j], _FALSE_OFFSET_QUANTILE))
            )
            against[j, i] = against[i, j, ::-1]
    lags = agreed_lags(against)
    found = np.take_along_axis(costs, (lags - lags[:, None] - tried[0]).clip(0, len(tried) - 1)[..., None], 2)
    ratios = (costs[..., -tried[0]] / found[..., 0])[np.isfinite(found[..., 0])]
    return (lags - lags[0]) * TICK_S, bool(len(ratios) and ratios.mean() < _AS_GOOD_RATIO)


def lags_within_reach(ticks: int) -> Integers:
    reach = min(round(LONGEST_OFFSET_S / TICK_S), ticks)
    return np.arange(-reach, reach + 1)


def shared_ticks(one: Flags, other: Flags, lag: int) -> tuple[Integers, int]:
    """Some of the first's ticks at which both see the person, and how many there are; none if they are too few."""
    own = np.arange(max(0, -lag), min(len(one), len(other) - lag))
    own = own[one[own] & other[own + lag]]
    if len(own) < max(_FEWEST_TICKS, _LEAST_OVERLAP * min(one.sum(), other.sum())):
        return own[:0], 0
    return own[np.linspace(0, len(own) - 1, min(len(own), _INSTANTS)).astype(int)], len(own)


def whitening(points: Floats, weights: Floats) -> Floats:
    """The matrix that conditions homogeneous points for a linear fit (Hartley 1997)."""
    return np.linalg.inv(np.linalg.cholesky(points.T @ (points * weights) + 1e-9 * np.eye(points.shape[1])))


def _misfit(one: Ticks, other: Ticks, lag: int, known: Floats | None) -> tuple[float, int]:
    """The mean robust epipolar error if the other's clock is `lag` ticks ahead, and the ticks that they share."""
    own, count = shared_ticks(one.seen, other.seen, lag)
    if not count:
        return np.nan, 0
    left, right, confidence = one.rays[own], other.rays[own + lag], one.confidence[own] * other.confidence[own + lag]
    sizes = one.statures_rad[own, None, None], other.statures_rad[own + lag, None, None]
    matrix = _epipolar_fit(one.middles[own], other.middles[own + lag], confidence) if known is None else known
    for refit in (known is None, False):
        straight, crossed = (_errors(matrix, left, right[:, :, ::way], *sizes) for way in (1, -1))
        swapped = by_limb(np.log((1 + crossed) / (1 + straight)).sum(axis=2))[..., None] < 0
        errors = np.where(swapped, crossed, straight)
        if refit:
            matched = np.where(swapped[..., None], right[:, :, ::-1], right)
            matrix = _epipolar_fit(left, matched, confidence[..., None] / (1 + errors))
    return float((np.log1p(errors).mean(axis=2) * confidence).sum() / (confidence.sum() + 1e-9)), count


def _epipolar_fit(left: Floats, right: Floats, weights: Floats) -> Floats:
    """The eight-point algorithm, on rays."""
    weights = weights.reshape(-1, 1)
    rays = left.reshape(-1, 3), right.reshape(-1, 3)
    whiten = [whitening(one, weights) for one in rays]
    rows = ((rays[0] @ whiten[0].T)[:, :, None] * (rays[1] @ whiten[1].T)[:, None]).reshape(-1, 9)
    return np.asarray(whiten[0].T @ np.linalg.eigh(rows.T @ (rows * weights))[1][:, 0].reshape(3, 3) @ whiten[1])


def _errors(matrix: Floats, left: Floats, right: Floats, left_rad: Floats, right_rad: Floats) -> Floats:
    """Sampson's squared distance, in units of the usual error."""
    in_right, in_left = left @ matrix, right @ matrix.T
    spread = np.vecdot(in_right, in_right) * right_rad**2 + np.vecdot(in_left, in_left) * left_rad**2
    return np.asarray(np.vecdot(in_right, right) ** 2 / (spread * _JOINT_NOISE_STATURES**2 + 1e-30))
