"""Testing each camera's clock against the walker in space, as the other cameras see them.

Two views agree about anyone who is at the right height, wherever they stand, so only a third tells one step of a walk
from the next.
"""

from collections.abc import Sequence

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera, Rig
from gaitprint.geometry.calibration.walker.clocks import TICK_S, Ticks, lags_within_reach, shared_ticks, whitening
from gaitprint.geometry.calibration.walker.joints import Joints, triangulated

# The usual error of the middle of two joints.
_JOINT_NOISE_STATURES = 0.02
# Nearer than this, an offset is the same answer; the nearest false one is a step away.
_SAME_OFFSET_S = 0.3
# Sight lines that cross at less than about 20 degrees don't fix a point.
_LEAST_CROSSING = 0.03
# Half a lap on, a figure of eight is its own mirror image, which no camera sees. This is worse than any true misfit.
_MIRRORED_COST = 20.0


def clock_margins(rig: Rig, seen: Sequence[Joints], offsets_s: Floats, *, posed: bool) -> Floats:
    """For each camera: how many times worse any other offset fits than its own.

    The margin is NaN for a camera that shares too little time with two others. Unless the rig is `posed`, a camera
    may stand anywhere for each offset.
    """
    margins = np.full(len(rig), np.nan)
    for index, (camera, joints) in enumerate(zip(rig, seen, strict=True)):
        own = Ticks.of(camera, joints)
        times_s = np.arange(-max(offsets_s), max(one.times_s[-1] for one in seen) - min(offsets_s), TICK_S)
        times_s += (-times_s[0] - offsets_s[index]) % TICK_S
        others = [other for other in range(len(rig)) if other != index]
        points_m, confidence = _in_space(
            [rig[i] for i in others], [seen[i] for i in others], times_s + offsets_s[others, None]
        )
        shifts = lags_within_reach(max(len(times_s), len(own.seen)))
        lag = round((times_s[0] + offsets_s[index]) / TICK_S)
        costs = np.array(
            [_misfit(points_m, confidence, own, lag + shift, camera if posed else None) for shift in shifts]
        )
        near = np.abs(shifts) * TICK_S <= _SAME_OFFSET_S
        if np.isfinite(costs[near]).any():
            far_costs = np.where(near | np.isnan(costs), np.inf, costs)
            margins[index] = far_costs.min() / np.nanmin(costs[near])
    return margins


def _in_space(rig: Sequence[Camera], seen: Sequence[Joints], times_s: Floats) -> tuple[Floats, Floats]:
    """The middle of each pair of joints (ticks, joints, 3), and the confidence in it."""
    ticks = [Ticks.of(*one) for one in zip(rig, seen, times_s, strict=True)]
    rays, confidence = np.array([one.middles for one in ticks]), np.array([one.confidence for one in ticks])
    seeing = (confidence > 0)[..., None] * rays
    viewers = (confidence > 0).sum(axis=0).clip(1)
    crossing = 1 - np.linalg.eigvalsh(np.einsum("ctji,ctjk->tjik", seeing, seeing))[..., -1] / viewers
    centres_m = np.array([camera.centre_m for camera in rig])[:, None, None]
    return triangulated(centres_m, rays, confidence), np.sort(confidence, axis=0)[-2] * (crossing > _LEAST_CROSSING)


def _misfit(points_m: Floats, confidence: Floats, own: Ticks, lag: int, known: Camera | None) -> float:
    """The mean robust error in the picture, if its clock is `lag` ticks ahead; NaN if too few are shared."""
    ticks, _ = shared_ticks(confidence.max(axis=1) > 0, own.seen, lag)
    if not len(ticks):
        return np.nan
    points = np.concatenate([points_m[ticks], np.ones((*points_m[ticks].shape[:2], 1))], axis=2)
    rays, confidence = own.middles[ticks + lag], confidence[ticks] * own.confidence[ticks + lag]
    errors = np.zeros_like(confidence)
    for _ in range(1 if known else 2):
        matrix = (
            np.column_stack([np.eye(3), -known.centre_m])
            if known
            else _resected(points, rays, confidence / (1 + errors))
        )
        drawn = points @ matrix.T
        missed = np.cross(drawn, rays)
        errors = (
            np.vecdot(missed, missed)
            / np.vecdot(drawn, drawn)
            / (_JOINT_NOISE_STATURES * own.statures_rad[ticks + lag, None]) ** 2
        )
    if np.linalg.det(matrix[:, :3]) * (np.vecdot(drawn, rays) * confidence).sum() < 0:
        return _MIRRORED_COST
    return float((np.log1p(errors) * confidence).sum() / (confidence.sum() + 1e-9))


def _resected(points: Floats, rays: Floats, weights: Floats) -> Floats:
    """The 3x4 matrix that takes points to rays: the direct linear transform."""
    points, rays, weights = points.reshape(-1, 4), rays.reshape(-1, 3), weights.reshape(-1, 1)
    in_space, in_picture = whitening(points, weights), whitening(rays, weights)
    across = np.cross(np.eye(3), (rays @ in_picture.T)[:, None])
    rows = (across[..., None] * (points @ in_space.T * np.sqrt(weights))[:, None, None]).reshape(-1, 12)
    return np.asarray(np.linalg.solve(in_picture, np.linalg.eigh(rows.T @ rows)[1][:, 0].reshape(3, 4)) @ in_space)
