"""One gait cycle of a walk, and which one to match."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaitprint.core.arrays import Arrays, Floats, Integers
from gaitprint.motion.gait import Gait

_KEY_PHASES = (0, 0.5, 1)
_LEAST_STEP_M = 0.01  # It gives a step on the spot a logarithm.


@dataclass(frozen=True, eq=False)
class Cycle:
    """A gait with just three mid-stances. The phase runs from 0 at the first, through 0.5, to 1 at the last."""

    gait: Gait

    @classmethod
    def of(cls, gait: Gait, keys: Integers) -> Self:
        """The cycle between the mid-stances `keys`, a row of `gait.cycles`; it keeps all the frames' places."""
        facts = {name: getattr(gait, name)[keys] for name in ("mid_stance_times", "left_foot_passes", "feet_m")}
        return cls(replace(gait, **facts))

    def times_at(self, phases: Floats) -> Floats:
        return np.asarray(np.interp(phases, _KEY_PHASES, self.gait.mid_stance_times))

    def frames_at(self, phases: Floats) -> Integers:
        return self.gait.frames_at(self.times_at(phases))

    def floor_at(self, phases: Floats) -> Floats:
        return self.gait.floor_at(self.times_at(phases))

    @cached_property
    def frames(self) -> Integers:
        """From the first key frame to the last."""
        first, _, last = self.gait.frames_at(self.gait.mid_stance_times)
        return np.arange(first, last + 1)

    @cached_property
    def phases(self) -> Floats:
        """Of `frames`."""
        return np.asarray(np.interp(self.gait.times[self.frames], self.gait.mid_stance_times, _KEY_PHASES))

    @cached_property
    def key_floor_m(self) -> Floats:
        return self.gait.floor_at(self.gait.mid_stance_times)

    @cached_property
    def stride_m(self) -> Floats:
        """(2,): from the first key frame's place to the last's."""
        return np.asarray(self.key_floor_m[2] - self.key_floor_m[0])

    @cached_property
    def quadratic(self) -> Floats:
        """(3, 2): the parabola that best fits the path, by rising powers of the phase."""
        phases = np.linspace(0, 1, 17)
        return np.asarray(np.polynomial.polynomial.polyfit(phases, self.floor_at(phases), 2))

    @property
    def irregularity(self) -> float:
        """How unlike plain walking it is: the turn in radians, plus the changes of step time and length."""
        lengths_m = np.linalg.norm(np.diff(self.key_floor_m, axis=0), axis=1)
        uneven = np.ptp(np.log([np.diff(self.gait.mid_stance_times), lengths_m + _LEAST_STEP_M]), axis=1).sum()
        return float(np.ptp(self.gait.heading_rad[self.frames]) + uneven)

    def half_shifts(self, other: "Cycle") -> tuple[float, ...]:
        """What to add to the other's phases for the same foot to swing here. Both, where either's feet are unsure."""
        if not (self.gait.feet_known and other.gait.feet_known):
            return 0.0, 0.5
        return (0.0,) if self.gait.left_foot_passes[0] == other.gait.left_foot_passes[0] else (0.5,)


def cycles_of(gait: Gait) -> list[Cycle]:
    return [Cycle.of(gait, keys) for keys in gait.cycles]


def gait_to_arrays(gait: Gait) -> Arrays:
    return {f"gait_{field.name}": np.atleast_1d(getattr(gait, field.name)) for field in fields(Gait)}


def gait_from_arrays(arrays: Arrays) -> Gait:
    values = {field.name: arrays[f"gait_{field.name}"] for field in fields(Gait)}
    return Gait(stature_m=values.pop("stature_m").item(), feet_known=values.pop("feet_known").item(), **values)
