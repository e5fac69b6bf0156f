"""What a walk in a calibrated world shows of the gait, whether a rig or one camera filmed it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Flags, Floats, Integers

# A step that is longer or shorter than usual by this factor holds a pause, or a mid-stance was missed or made up.
_UNEVEN_STEP = 1.45


@dataclass(frozen=True, eq=False)
class Gait:
    """Times are the walk's own (seconds, or frame numbers if it is not timed); places are on the floor, in metres.

    Attributes
    ----------
    times : Floats
        Of the frames.
    floor_m : Floats
        (frames, 2): the point under the body's centre.
    heading_rad : Floats
        (frames,): the direction of travel, anticlockwise from +x, without jumps of a full turn.
    mid_stance_times : Floats
        When one foot passes the other, between frames. A first step from standing has one too, so use `cycles` for
        steady walking.
    left_foot_passes : Flags
        For each mid-stance, whether the swinging foot is the left, which then leads.
    feet_m : Floats
        (mid-stances, 2): where the standing foot is.
    stature_m : float
        The highest that the head gets.
    feet_known : bool
        False where left and right may be swapped throughout.
    """

    times: Floats
    floor_m: Floats
    heading_rad: Floats
    mid_stance_times: Floats
    left_foot_passes: Flags
    feet_m: Floats
    stature_m: float
    feet_known: bool = True

    @property
    def cycles(self) -> Integers:
        """(cycles, 3): indices of three mid-stances in a row, with no step missed between them. Cycles overlap."""
        regular = regular_steps(self.mid_stance_times)
        return np.flatnonzero(regular[:-1] & regular[1:])[:, None] + np.arange(3)

    @property
    def step_period(self) -> float:
        """Half the median time of a cycle."""
        return float(np.median(np.ptp(self.mid_stance_times[self.cycles], axis=1)) / 2)

    @property
    def travelled_m(self) -> Floats:
        """(frames,): the distance from the start, counting only what is forwards, so that sway adds nothing."""
        east, north = np.diff(self.floor_m, axis=0).T
        return np.cumsum([0, *(east * np.cos(self.heading_rad[1:]) + north * np.sin(self.heading_rad[1:]))])

    @property
    def stride_m(self) -> float:
        """The median distance that a cycle covers, along the path."""
        return float(
            np.median(np.ptp(np.interp(self.mid_stance_times, self.times, self.travelled_m)[self.cycles], axis=1))
        )

    @property
    def speed(self) -> float:
        """Metres a second, or a frame if the walk is not timed."""
        return self.stride_m / (2 * self.step_period)

    def floor_at(self, times: ArrayLike) -> Floats:
        """(..., 2), between frames too."""
        return np.stack([np.interp(np.asarray(times), self.times, axis) for axis in self.floor_m.T], axis=-1)

    def heading_at(self, times: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(times), self.times, self.heading_rad))

    def frames_at(self, times: ArrayLike) -> Integers:
        """The nearest frames; of `mid_stance_times`, the key frames."""
        return np.asarray(np.searchsorted((self.times[1:] + self.times[:-1]) / 2, np.asarray(times)))

    @property
    def middle_cycle(self) -> Integers:
        """The row of `cycles` in the middle of the path."""
        return self.cycle_nearest((self.floor_m.min(axis=0) + self.floor_m.max(axis=0)) / 2)

    def cycle_nearest(self, point_m: ArrayLike) -> Integers:
        """The row of `cycles` whose middle lies nearest to a floor point."""
        cycles = self.cycles
        middles_m = self.floor_at(self.mid_stance_times[cycles[:, 1]])
        return np.asarray(cycles[np.linalg.norm(middles_m - np.asarray(point_m), axis=1).argmin()])


def regular_steps(mid_stance_times: Floats) -> Flags:
    """For each pair of neighbouring mid-stances, whether they are one step apart and not a pause or two steps."""
    steps = np.diff(mid_stance_times)
    usual = np.sort(steps)[(len(steps) - 1) // 2] if len(steps) else 1
    return np.asarray((steps < _UNEVEN_STEP * usual) & (steps > usual / _UNEVEN_STEP))
