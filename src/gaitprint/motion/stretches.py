"""Cutting a pass whose view changes, as it does in a turn, into stretches that each have one view."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import centroids
from gaitprint.motion.memo import PassMemo
from gaitprint.motion.network import predict
from gaitprint.motion.period import step_period
from gaitprint.motion.registration import register_frames

# A stride is the least that shows a gait. Stretches start so close together that one fits between any two corners.
_STRETCH_STEPS, _SPACING_STEPS = 2, 0.5
# Enough for 17 m of walking. A longer pass gets a wider spacing.
_MOST_STRETCHES = 48
# A window with fewer has a gap in it, or too low a frame rate to be judged alone.
_FEWEST_FRAMES = 8
# In heights a step. Walkers who keep their view keep their speed across the picture, and need no closer look.
_LEAST_SPEED_CHANGE = 0.06
# A whole pass is matched better than its parts while its view changes by less than this.
_LEAST_TURN_DEG = 40


@dataclass(frozen=True)
class Stretch:
    """Some `frames` of a pass. `turn_deg` is 0 for a side view and 90 for the front or the rear."""

    frames: slice
    turn_deg: float


_known = PassMemo[list[Stretch]]()


def stretches_of(walk: Walk) -> list[Stretch]:
    """The stretches in the order of time, which overlap; none if the pass has one view throughout.

    Raises
    ------
    InputError
        The pass shows no steps.
    """
    period = step_period(walk)
    facts = (period, walk.camera_moves)
    return _known.of(walk, facts, lambda: _cut(walk, period))


def _cut(walk: Walk, period: float) -> list[Stretch]:
    steps = (walk.times - walk.times[0]) / period
    windows = _windows(steps)
    if len(windows) < 2 or not (walk.camera_moves or _changes_speed(walk, steps, windows)):
        return []
    turns_deg = np.array([predict(register_frames(walk.take(one), period=period)).view_deg[0] for one in windows])
    if np.ptp(turns_deg) < _LEAST_TURN_DEG:
        return []
    return [Stretch(*pair) for pair in zip(windows, turns_deg.tolist(), strict=True)]


def _windows(steps: Floats) -> list[slice]:
    spare = max(steps[-1] - _STRETCH_STEPS, 0)
    starts = np.linspace(0, spare, min(round(spare / _SPACING_STEPS) + 1, _MOST_STRETCHES))
    edges = np.searchsorted(steps, starts[:, None] + [0, _STRETCH_STEPS]).tolist()
    return [slice(start, stop) for start, stop in edges if stop - start >= _FEWEST_FRAMES]


def _changes_speed(walk: Walk, steps: Floats, windows: list[slice]) -> bool:
    columns, heights = centroids(walk.silhouettes)[:, 0], walk.silhouettes.heights_px
    speeds = [np.polyfit(steps[one], columns[one], 1)[0] / np.mean(heights[one]) for one in windows]
    return bool(np.ptp(speeds) > _LEAST_SPEED_CHANGE)
