"""Putting a rig's cameras on one clock: by their timestamps, corrected from the silhouettes where those disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import median_low, mode

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.runs import Runs, Silhouettes
from gaitprint.geometry.carving import quorum
from gaitprint.geometry.tangents import Outlines, mismatch, tangent_angles

MOST_LAG_FRAMES = 300
# An interval that is so many times this quantile of all holds a dropped frame.
_GAP_TIMES, _INTERVAL_QUANTILE = 1.4, 0.75
_SAME_RATE = 0.05  # As a share. It covers 29.97 against 30 frames a second, and 24 against 25.
# Cameras share an instant within the first, and one that is beyond the second from all others is an instant of its own.
_SHARED_FRAMES, _OWN_INSTANT_FRAMES = 0.1, 0.75
_MOVEMENT_QUANTILES = (0.1, 0.9)  # Not the extremes, which one bad mask would set.

_SAME_INSTANT_FRAMES = 0.26  # A frame so near an instant is used as it is.
_WIDEST_BRIDGE_FRAMES = 1.6  # Two frames that lie closer have none missing between them.
_SAMPLES, _FEWEST_SAMPLES = 64, 8
# Shares of the subject's size. A steady mismatch is more often a calibration's than a clock's, so it counts less.
_WORST_MISMATCH, _SLIGHTEST_GAIN = 0.1, 0.0005
_SOUND_MISMATCH = _WORST_MISMATCH / 8  # Cameras that agree so well without a lag need no wider search.
_STEADY_WEIGHT, _LEAST_MOVEMENT = 0.2, 0.1
_CLEARLY_BETTER = 0.9  # As a share of a mismatch: a smaller gain is noise.


@dataclass(frozen=True, eq=False)
class View:
    """All the foreground that one camera saw, with each frame's timestamp and that of the file's first frame."""

    camera: Camera
    masks: Silhouettes
    times: Floats
    clock_start: float = 0.0

    @cached_property
    def interval(self) -> float:
        """The usual time between frames; 1 for a still."""
        steps = np.diff(self.times)
        return float(steps[steps < _GAP_TIMES * np.quantile(steps, _INTERVAL_QUANTILE)].mean()) if len(steps) else 1.0

    @property
    def dropped_frames(self) -> int:
        return int(np.maximum(np.rint(np.diff(self.times) / self.interval) - 1, 0).sum())

    def earlier_by(self, delay: float) -> "View":
        return replace(self, times=self.times - delay, clock_start=self.clock_start - delay)


def usual_interval(views: Sequence[View]) -> float:
    return median_low(view.interval for view in views)


def on_one_clock(views: Sequence[View]) -> list[View]:
    """Times from the start that most files have. A file stamped far from the others is taken to start with them."""
    start = median_low(view.clock_start for view in views)
    length = median_low(view.times[-1] - view.clock_start for view in views)
    reach = min(MOST_LAG_FRAMES * usual_interval(views), length / 2)
    return [view.earlier_by(start if abs(view.clock_start - start) <= reach else view.clock_start) for view in views]


def shared_times(views: Sequence[View]) -> Floats:
    """The instants at which cameras of the usual rate took frames."""
    interval = usual_interval(views)
    usual = [view.times for view in views if abs(view.interval / interval - 1) < _SAME_RATE]
    # The frames that most cameras share come first.
    usual.sort(key=lambda times: -sum((_distances(other, times) < _SHARED_FRAMES * interval).sum() for other in usual))
    times = usual[0]
    for others in usual[1:]:
        times = np.union1d(times, others[_distances(times, others) > _OWN_INSTANT_FRAMES * interval])
    return times


def masks_at(views: Sequence[View], times: Floats) -> list[list[Runs | None]]:
    """For each time, each camera's mask, or None where it has no frame or only repeats its last.

    Between two frames that are close together, the mask is their union, which cuts no moving limb short.
    """
    interval = usual_interval(views)
    frames = [list(masks) for masks in zip(*(_masks_at(view, times, interval) for view in views), strict=True)]
    for before, masks in zip(frames[-2::-1], frames[::-1], strict=False):
        repeats = {
            index: len(new) == len(old) and np.array_equal(old, new)
            for index, (old, new) in enumerate(zip(before, masks, strict=True))
            if old is not None and new is not None and len(new)
        }
        if len(repeats) - sum(repeats.values()) >= max(quorum(len(views)) + 1, 3):
            masks[:] = [None if repeats.get(index) else mask for index, mask in enumerate(masks)]
    return frames


@dataclass(frozen=True, eq=False)
class Lags:
    """For each camera: whole frames by which it is late, and how far its outline then is from the others'.

    `mismatches` are shares of the subject's size; NaN where a camera never has the whole subject in view.
    """

    frames: Integers
    mismatches: Floats


def find_lags(views: Sequence[View], subjects: Sequence[Silhouettes]) -> Lags:
    """The lags, relative to most of the cameras, that make the outlines of `subjects` (one for each view) agree.

    A camera keeps its timestamps unless the subject moves about and another lag is clearly better.
    """
    times, interval = shared_times(views), usual_interval(views)
    ticks = np.cumsum([0, *np.clip(np.rint(np.diff(times) / interval), 1, MOST_LAG_FRAMES)]).astype(int)
    times = np.interp(np.arange(ticks[-1] + 1), ticks, times)
    outlines = [Outlines.of(view.camera, subject) for view, subject in zip(views, subjects, strict=True)]
    pairs = {}
    for i, j in combinations(range(len(views)), 2):
        one, other = tangent_angles(outlines[i], outlines[j])
        pairs[i, j] = _resampled(one, views[i], times), _resampled(other, views[j], times)
    moves = _typical(np.array([_movement(one) for one, _ in pairs.values()])) > _LEAST_MOVEMENT
    # Most rigs are in step, which a look at the nearest lags shows.
    for reach in (3, min(MOST_LAG_FRAMES, len(times))):
        costs = np.full((2, len(views), len(views), 2 * reach + 1), np.nan)
        for (i, j), (one, other) in pairs.items():
            costs[:, i, j] = _pair_costs(one, other, reach)
            costs[:, j, i] = costs[:, i, j, ::-1]
        lags = _best_lags(costs[0]) if moves else np.zeros(len(views), int)
        mismatches = np.array([_typical(_costs_of(costs[1], lags, index)[reach]) for index, lag in enumerate(lags)])
        if not moves or not (lags.any() or (mismatches > _SOUND_MISMATCH).any()):
            break
    # A lag at which the outlines still have nothing in common is only the least bad.
    return Lags(np.where(mismatches > _CLEARLY_BETTER * _WORST_MISMATCH, 0, lags), mismatches)


def corrected(view: View, lag_frames: int, times: Floats, interval: float) -> View:
    """A late camera's view on the others' clock. Its timestamps were wrong, so its frames are put in step too."""
    if not lag_frames:
        return view
    moved = view.times - lag_frames * interval
    phases = moved - times[_nearest(times, moved)]
    phases = phases[np.abs(phases) <= interval / 2]
    return view.earlier_by(lag_frames * interval + (float(np.median(phases)) if len(phases) else 0))


def _nearest(times: Floats, wanted: Floats) -> Integers:
    return np.searchsorted((times[1:] + times[:-1]) / 2, wanted)


def _distances(times: Floats, wanted: Floats) -> Floats:
    return np.abs(times[_nearest(times, wanted)] - wanted)


def _masks_at(view: View, times: Floats, interval: float) -> list[Runs | None]:
    masks: list[Runs | None] = []
    for time, nearest, after in zip(
        times, _nearest(view.times, times), np.searchsorted(view.times, times), strict=True
    ):
        if abs(view.times[nearest] - time) <= _SAME_INSTANT_FRAMES * interval:
            masks.append(view.masks.frame(nearest))
        elif (
            0 < after < len(view.times) and view.times[after] - view.times[after - 1] < _WIDEST_BRIDGE_FRAMES * interval
        ):
            masks.append(np.concatenate([view.masks.frame(after - 1), view.masks.frame(after)]))
        else:
            masks.append(None)
    return masks


def _resampled(angles: Floats, view: View, times: Floats) -> Floats:
    close = _distances(view.times, times) <= view.interval / 2
    return np.where(close[:, None], angles[_nearest(view.times, times)], np.float32(np.nan))


def _movement(angles: Floats) -> float:
    """How far the subject moves across the view, as a share of their size."""
    seen = angles[~np.isnan(angles[:, 0])]
    if not len(seen):
        return np.nan
    return float(np.ptp(np.quantile(mismatch(seen, seen[:1]), _MOVEMENT_QUANTILES, axis=0), axis=0).min())


def _pair_costs(one: Floats, other: Floats, reach: int) -> Floats:
    """(2, lags) for the other camera being late by -reach to reach frames: the clocks' cost, and the plain mismatch."""
    seen = np.flatnonzero(~np.isnan(one[:, 0]))
    seen = seen[:: max(1, -(-len(seen) // _SAMPLES))]
    padded = np.pad(other, ((reach, reach), (0, 0)), constant_values=np.nan)
    errors = np.clip(mismatch(one[seen], padded[seen + np.arange(2 * reach + 1)[:, None]]), -1, 1)
    compared = ~np.isnan(errors)
    errors, counts = np.nan_to_num(errors), compared[..., 0].sum(axis=1)
    share = compared / np.maximum(counts, 1)[:, None, None]
    steady = (errors * share).sum(axis=1, keepdims=True)
    varying, plain = (
        (np.minimum(np.abs(values), _WORST_MISMATCH) * share).sum(axis=1).mean(axis=1)
        for values in (errors - steady, errors)
    )
    enough = counts >= max(_FEWEST_SAMPLES, counts.max() / 3)
    timing = np.where(enough, varying + _STEADY_WEIGHT * plain, _WORST_MISMATCH * (1 + _STEADY_WEIGHT))
    return np.array([timing if enough.any() else np.full(len(timing), np.nan), np.where(counts > 0, plain, np.nan)])


def _costs_of(costs: Floats, lags: Integers, camera: int) -> Floats:
    """(lags, other cameras): the costs if one camera's lag moved by -reach to reach frames, and the others stayed."""
    reach = costs.shape[-1] // 2
    places = np.clip(lags[camera] - lags + np.arange(2 * reach + 1)[:, None], 0, 2 * reach)
    return np.asarray(costs[np.arange(len(lags)), camera, places])


def _typical(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def agreed_lags(costs: Floats) -> Integers:
    """The cheapest lags. `costs[i, j, reach + k]` is that of camera j being k frames later than camera i."""
    count, reach = len(costs), costs.shape[-1] // 2
    starts = [np.zeros(count, int), *np.where(costs.any(axis=-1), costs.argmin(axis=-1) - reach, 0)]
    settled = [_settled(costs, lags) for lags in starts]
    return min(settled, key=lambda lags: sum(_costs_of(costs, lags, index)[reach].sum() for index in range(count)))


def _best_lags(costs: Floats) -> Integers:
    """`agreed_lags`, relative to most cameras, and only those that are clearly better than the timestamps."""
    count, reach = len(costs), costs.shape[-1] // 2
    known = np.nan_to_num(costs)
    pairs = np.maximum((~np.isnan(costs[..., reach])).sum(axis=0), 1)
    lags = agreed_lags(known)
    lags = lags - mode(sorted(lags.tolist(), key=abs))
    for index in np.flatnonzero(lags).tolist():
        stamped = np.where(np.arange(count) == index, 0, lags)
        found, kept = (_costs_of(known, choice, index)[reach].sum() / pairs[index] for choice in (lags, stamped))
        if found > min(_CLEARLY_BETTER * kept, kept - _SLIGHTEST_GAIN):
            lags[index] = 0
    return np.asarray(lags)


def _settled(costs: Floats, lags: Integers) -> Integers:
    """Move one camera at a time to its best lag."""
    reach, lags = costs.shape[-1] // 2, lags.copy()
    for _ in range(3):
        before = lags.copy()
        for index in range(len(lags)):
            totals = _costs_of(costs, lags, index).sum(axis=1)
            if totals.min() < totals[reach]:
                lags[index] += totals.argmin() - reach
        if np.array_equal(lags, before):
            break
    return lags
