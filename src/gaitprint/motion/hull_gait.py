"""Path, key frames and feet from a walk's hulls (Abdulsattar 3.2.2 and 5.1.1, Lee 6)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Hulls, Runs
from gaitprint.core.walk import HullWalk
from gaitprint.motion.gait import Gait, regular_steps
from gaitprint.motion.kalman import smooth_path

# Bands of the body, and lengths, as shares of the stature.
_TRUNK, _LEGS, _SHINS, _SOLES = (0.45, 0.85), (0.05, 0.42), (0.0, 0.17), (0.0, 0.02)
_STRIDE, _SHORTEST_PATH, _LEAST_SWING = 0.75, 0.3, 0.015
# As shares of a cycle: the path keeps the body's sway, and the heading loses it.
_PATH_LAG, _HEADING_LAG = 0.04, 0.2
_CROWN_M2 = 0.0015  # A thinner top is the point that silhouette cones leave above a head.
_STATURE_QUANTILE = 0.97  # Of the head's heights: the top of its bob, but below a ghost in one frame.
_FEWEST_FRAMES = 7  # Three mid-stances, with a frame on each side of each.
_MOVING_SPEED_SHARE = 0.25  # Of the walking speed. Slower frames have no heading of their own.
# A mid-stance is a dip in the shins' reach that is this share of its usual swing deep. One at either end of the walk is
# only half seen, and must lie below this quantile of all frames.
_SWING_QUANTILES, _LEAST_DIP_SHARE, _END_DIP_QUANTILE = (0.1, 0.9), 0.2, 0.3
# In cycles: the dip is a parabola so far to each side, and a longer gap in the frames hides its bottom.
_PARABOLA_CYCLES, _LONGEST_GAP_CYCLES = 0.07, 0.3
# As shares of a dip's depth: the reach of someone who stands stays under the first, and rises by the second to set off.
_STANDING_SHARE, _SETTING_OFF_SHARE = 1 / 4, 1 / 20
# The feet are known if so much of the votes' weight agrees. Half a step with next to no frames gets next to no vote.
_LEAST_AGREEMENT, _PRIOR_FRAMES = 0.6, 0.1

_gaits: WeakKeyDictionary[HullWalk, Gait] = WeakKeyDictionary()


def hull_gait(walk: HullWalk) -> Gait:
    """The gait of a walk along any path, with at least one cycle in it.

    A mid-stance is where the lowest 17% of the hull is shortest along the heading. The thesis measures a box; the
    variance used here ignores stray voxels. Which foot passes comes from the side that the leading leg is on, summed
    over all the steps, as the feet must alternate. Legs hidden by a long skirt, or merged by a rig with few
    cameras, can leave `feet_known` false.

    Raises
    ------
    InputError
        The subject stands still, or takes fewer than two whole steps.
    """
    if walk not in _gaits:
        _gaits[walk] = _measure(walk)
    return _gaits[walk]


def head_tops_m(hulls: Hulls) -> Floats:
    """The height of each hull, less the thin point that silhouette cones leave above a round head."""
    return _tops(hulls.runs, hulls.starts, max(1, round(_CROWN_M2 / hulls.voxel_m**2))) * hulls.voxel_m


@dataclass(frozen=True, eq=False)
class _Band:
    """The floor positions of each frame's voxels between two heights: (frames, 2) and (frames, 2, 2), NaN if none."""

    mean_m: Floats
    covariance_m2: Floats

    @classmethod
    def of(cls, hulls: Hulls, shares: tuple[float, float], stature_m: float) -> Self:
        low, high = (round(share * stature_m / hulls.voxel_m) for share in shares)
        moments = _moments(hulls.runs, hulls.starts, low, max(high, low + 1))
        return cls((moments[:, :2] + 0.5) * hulls.voxel_m, moments[:, [[2, 3], [3, 4]]] * hulls.voxel_m**2)

    def covariance_between(self, one: Floats, other: Floats) -> Floats:
        return np.asarray(np.einsum("fi,fij,fj->f", one, self.covariance_m2, other))


def _measure(walk: HullWalk) -> Gait:
    if len(walk) < _FEWEST_FRAMES:
        raise _too_short(walk)
    times, stature_m = walk.times, float(np.quantile(head_tops_m(walk.hulls), _STATURE_QUANTILE))
    trunk, legs, shins, soles = (_Band.of(walk.hulls, band, stature_m) for band in (_TRUNK, _LEGS, _SHINS, _SOLES))
    centres_m = _filled(times, trunk.mean_m)
    if np.hypot(*np.ptp(centres_m, axis=0)) < _SHORTEST_PATH * stature_m:
        cause = "the subject stays in one place"
        raise InputError(walk.origin.name, cause, "record a walk through the rig; `reconstruct` takes any subject")
    moves_m = np.linalg.norm(centres_m[2:] - centres_m[:-2], axis=1)
    # Weighting by distance keeps a long wait before the walk from slowing it.
    speed = np.average(moves_m / (times[2:] - times[:-2]), weights=moves_m**2)
    cycle = _STRIDE * stature_m / speed
    floor_m = smooth_path(times, centres_m, _PATH_LAG * cycle)[0]
    velocity = smooth_path(times, centres_m, _HEADING_LAG * cycle)[1]
    moving = np.hypot(*velocity.T) >= min(_MOVING_SPEED_SHARE * speed, np.hypot(*velocity.T).max())
    heading = np.interp(times, times[moving], np.unwrap(np.arctan2(velocity[moving, 1], velocity[moving, 0])))
    ahead, leftwards = (np.column_stack([np.cos(angle), np.sin(angle)]) for angle in (heading, heading + np.pi / 2))
    reach_m = np.sqrt(_filled(times, shins.covariance_between(ahead, ahead)[:, None])[:, 0].clip(0))
    mid_stances = _mid_stances(times, reach_m, moving, cycle, _LEAST_SWING * stature_m)
    left_ahead = np.nan_to_num(legs.covariance_between(ahead, leftwards))
    left_passes, feet_known = _passing_feet(times, left_ahead, mid_stances)
    standing_m = _filled(times, np.where(np.isnan(soles.mean_m), shins.mean_m, soles.mean_m))
    feet_m = np.column_stack([np.interp(mid_stances, times, axis) for axis in standing_m.T])
    gait = Gait(times, floor_m, heading, mid_stances, left_passes, feet_m, stature_m, feet_known)
    if not len(gait.cycles):
        raise _too_short(walk)
    return gait


def _filled(times: Floats, values: Floats) -> Floats:
    known = ~np.isnan(values[:, 0])
    if not known.any():
        return np.zeros_like(values)
    return np.column_stack([np.interp(times, times[known], column) for column in values[known].T])


def _mid_stances(times: Floats, reach_m: Floats, moving: Flags, cycle: float, least_swing_m: float) -> Floats:
    swing_m = float(np.ptp(np.quantile(reach_m[moving], _SWING_QUANTILES)))
    depth_m = max(least_swing_m, _LEAST_DIP_SHARE * swing_m)
    found = [
        _passing(times, reach_m, valley, cycle) if moving[valley] else _setting_off(times, reach_m, valley, depth_m)
        for valley in _valleys(reach_m, depth_m)
    ]
    return np.unique([time for time in found if times[0] < time < times[-1]])


def _passing(times: Floats, reach_m: Floats, valley: int, cycle: float) -> float:
    """The variance, unlike the deviation, is a parabola about the moment of passing."""
    near = np.flatnonzero(np.abs(times - times[valley]) <= _PARABOLA_CYCLES * cycle)
    near = np.union1d(near, np.arange(max(valley - 1, 0), min(valley + 2, len(times))))
    if len(near) < 3 or np.diff(times[near]).max() > _LONGEST_GAP_CYCLES * cycle:
        return np.nan
    bend, slope, _ = np.polyfit((times[near] - times[valley]) / cycle, reach_m[near] ** 2, 2)
    time = times[valley] - slope / (2 * bend) * cycle if bend > 0 else times[valley]
    return float(np.clip(time, times[near[0]], times[near[-1]]))


def _setting_off(times: Floats, reach_m: Floats, valley: int, depth_m: float) -> float:
    """From standing, the first foot passes the other as it starts to move."""
    apart = valley + np.argmax(reach_m[valley:] > reach_m[valley] + depth_m)
    if apart == valley:
        return np.nan
    rising_m = reach_m[valley:apart]
    standing_m = np.median(rising_m[rising_m < reach_m[valley] + _STANDING_SHARE * depth_m])
    level_m = standing_m + _SETTING_OFF_SHARE * depth_m
    last = np.flatnonzero(reach_m[:apart] <= level_m)[-1]
    return float(np.interp(level_m, reach_m[last : last + 2], times[last : last + 2]))


def _valleys(values: Floats, depth: float) -> list[int]:
    """The lowest point of each dip that is `depth` deep, or that the series starts or ends in."""
    valleys, lowest, highest, falling = [], 0, 0, True
    for index, value in enumerate(values):
        if falling and value > values[lowest] + depth:
            valleys.append(lowest)
            highest, falling = index, False
        elif not falling and value < values[highest] - depth:
            lowest, falling = index, True
        lowest, highest = index if value < values[lowest] else lowest, index if value > values[highest] else highest
    floor = np.quantile(values, _END_DIP_QUANTILE)
    return [
        valley
        for place, valley in enumerate([*valleys, lowest] if falling else valleys)
        if 0 < place < len(valleys) or values[valley] < floor
    ]


def _passing_feet(times: Floats, left_ahead: Floats, mid_stances: Floats) -> tuple[Flags, bool]:
    """`left_ahead` is positive while the left leg leads, so it rises as the left foot passes."""
    if len(mid_stances) < 2:
        return np.zeros(len(mid_stances), bool), False
    step = np.median(np.diff(mid_stances))
    phases = (times - mid_stances[:, None]) / step
    before, after = (np.where(np.abs(phases - side) < 0.5, np.sin(np.pi * phases) ** 2, 0) for side in (-0.5, 0.5))
    earlier, later = (window @ left_ahead / (window.sum(axis=1) + _PRIOR_FRAMES) for window in (before, after))
    rises = later - earlier
    left_passes, agreements = np.arange(len(mid_stances)) % 2 == 0, []
    for first, stop in pairwise([0, *np.flatnonzero(~regular_steps(mid_stances)) + 1, len(mid_stances)]):
        votes = np.where(left_passes, rises, -rises)[first:stop]
        left_passes[first:stop] ^= votes.sum() < 0
        agreements.append(abs(votes.sum()))
    return left_passes, bool(sum(agreements) > _LEAST_AGREEMENT * np.abs(rises).sum())


def _too_short(walk: HullWalk) -> InputError:
    cause = f"the {len(walk)} frames with the whole body in view hold less than one gait cycle"
    return InputError(walk.origin.name, cause, "record at least three steps inside the area that the rig covers")


@kernel
def _moments(runs: Runs, starts: Integers, low: int, high: int) -> Floats:
    """(frames, 5): the mean x and y, and the xx, xy and yy covariances, of the voxels from `low` to under `high`."""
    moments = np.empty((len(starts) - 1, 5))
    for frame in range(len(moments)):
        count = sum_x = sum_y = sum_xx = sum_xy = sum_yy = 0
        for index in range(starts[frame], starts[frame + 1]):
            x, y, cells = runs[index, 0], runs[index, 1], max(min(runs[index, 3], high) - max(runs[index, 2], low), 0)
            count, sum_x, sum_y = count + cells, sum_x + cells * x, sum_y + cells * y
            sum_xx, sum_xy, sum_yy = sum_xx + cells * x * x, sum_xy + cells * x * y, sum_yy + cells * y * y
        mean_x, mean_y = sum_x / count, sum_y / count
        moments[frame, 0], moments[frame, 1], moments[frame, 2] = mean_x, mean_y, sum_xx / count - mean_x**2
        moments[frame, 3], moments[frame, 4] = sum_xy / count - mean_x * mean_y, sum_yy / count - mean_y**2
    return moments


@kernel
def _tops(runs: Runs, starts: Integers, columns: int) -> Floats:
    """The greatest height in each frame that so many columns reach."""
    tops, highest = np.empty(len(starts) - 1), np.empty(columns, np.int64)
    for frame in range(len(tops)):
        for place in range(columns):
            highest[place] = 0
        for index in range(starts[frame], starts[frame + 1]):
            place = 0
            while place < columns and highest[place] < runs[index, 3]:
                highest[max(place - 1, 0)] = highest[place]
                highest[place] = runs[index, 3]
                place += 1
        tops[frame] = highest[0]
    return tops
