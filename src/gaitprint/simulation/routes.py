"""Paths over the floor, and one person's progress along them."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Floats

RouteKind = Literal["straight", "veer", "turn"]
SAMPLES_PER_S = 120
# Feet are placed up to a stride before the start and after the end.
MARGIN_S = 2.0
_BENDS = {"straight": (0.0, 1.0), "veer": (30.0, 3.5), "turn": (75.0, 1.8)}


@dataclass(frozen=True)
class Route:
    """The path of a simulated walk.

    Parameters
    ----------
    heading_deg : float, default 0.0
        Its direction at its midpoint, in degrees anticlockwise from +x.
    length_m : float, default 6.0
        Its length, in metres.
    middle_m : (float, float), default (0.0, 0.0)
        The x and y of its midpoint, in metres.
    turn_deg : float, default 0.0
        By how many degrees it turns to the left at each bend.
    bend_m : float, default 1.8
        The length of its central part, over which it bends.
    weave_deg : float, default 0.0
        By how many degrees it also weaves to either side, once along its length. 138 closes a figure of eight.
    bends : int, default 1
        How many such bends there are, evenly spaced. Four of 90 degrees close a square.
    """

    heading_deg: float = 0.0
    length_m: float = 6.0
    middle_m: tuple[float, float] = (0.0, 0.0)
    turn_deg: float = 0.0
    bend_m: float = 1.8
    weave_deg: float = 0.0
    bends: int = 1

    @classmethod
    def of_kind(
        cls,
        kind: RouteKind,
        *,
        heading_deg: float = 0.0,
        length_m: float = 6.0,
        middle_m: tuple[float, float] = (0.0, 0.0),
        left: bool = True,
    ) -> Self:
        """Make one of the usual routes.

        Parameters
        ----------
        kind : {"straight", "veer", "turn"}
            No bend, 30 degrees over 3.5 m, or 75 degrees over 1.8 m.
        heading_deg : float, default 0.0
            As in `Route`.
        length_m : float, default 6.0
            As in `Route`.
        middle_m : (float, float), default (0.0, 0.0)
            As in `Route`.
        left : bool, default True
            Whether it bends to the left.

        Returns
        -------
        Route
            The route.
        """
        turn_deg, bend_m = _BENDS[kind]
        return cls(heading_deg, length_m, middle_m, turn_deg if left else -turn_deg, bend_m)


@dataclass(frozen=True, eq=False)
class Progress:
    """A route as it is walked, sampled from `MARGIN_S` before its start to as long after its end."""

    times_s: Floats
    floor_m: Floats
    heading_rad: Floats
    duration_s: float

    def floor_at(self, times_s: ArrayLike) -> Floats:
        return resampled(self.floor_m, self.times_s, times_s)

    def heading_at(self, times_s: ArrayLike) -> Floats:
        return resampled(self.heading_rad, self.times_s, times_s)


def follow(route: Route, speed_m_per_s: float, slowing: float) -> Progress:
    """Walk a route at a steady speed, less the share `slowing` at the apex of a right-angled turn."""
    half_m = route.length_m / 2 + MARGIN_S * speed_m_per_s
    along_m, spacing_m = np.linspace(-half_m, half_m, 2001, retstep=True)
    apexes_m = ((np.arange(route.bends) + 0.5) / route.bends - 0.5) * route.length_m
    past_apexes = (along_m - apexes_m[:, None]) / route.bend_m
    heading = np.radians(route.heading_deg + route.turn_deg * (ease(past_apexes + 0.5) - 0.5).sum(axis=0))
    heading += np.radians(route.weave_deg) * np.sin(2 * np.pi * along_m / route.length_m)
    floor = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0) * spacing_m
    floor += route.middle_m - floor[len(floor) // 2]
    braking = slowing * min(abs(route.turn_deg) / 90, 1) * np.exp(-((past_apexes * 1.5) ** 2)).max(axis=0)
    clock = np.cumsum(spacing_m / (speed_m_per_s * (1 - braking)))
    start_s, end_s = np.interp([-route.length_m / 2, route.length_m / 2], along_m, clock)
    times = np.arange(-MARGIN_S, end_s - start_s + MARGIN_S, 1 / SAMPLES_PER_S)
    at = times + start_s
    return Progress(times, resampled(floor, clock, at), resampled(heading, clock, at), float(end_s - start_s))


def ease(share: Floats) -> Floats:
    """From 0 to 1 as `share` goes from 0 to 1, starting and ending at rest."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def resampled(samples: Floats, at: Floats, wanted: ArrayLike) -> Floats:
    """Linear interpolation along the first axis."""
    position = np.interp(np.asarray(wanted, float), at, np.arange(len(at)))
    before = np.minimum(position.astype(int), len(at) - 2)
    share = np.reshape(position - before, np.shape(position) + (1,) * (samples.ndim - 1))
    between: Floats = samples[before] * (1 - share) + samples[before + 1] * share
    return between
