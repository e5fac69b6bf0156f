"""One simulated walk in 3D, with the truth about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Flags, Floats
from gaitprint.simulation.body import Body, flesh
from gaitprint.simulation.people import Person
from gaitprint.simulation.routes import Progress, Route, follow, resampled
from gaitprint.simulation.skeleton import Skeleton, animate


@dataclass(frozen=True, eq=False)
class Performance:
    """One simulated walk, with the truth about it. `perform` makes one.

    The person walks from time 0 to `duration_s`, and is nowhere before or after.

    Attributes
    ----------
    person : Person
        Who walks.
    name : str
        The person, the day and the take.
    cadence_steps_per_min : float
        Steps a minute.
    stride_m : float
        The length of two steps on the straight, in metres. It shortens in a turn.
    progress, skeleton, body : object
        The path, the joints and the solids that are drawn.
    """

    person: Person
    name: str
    cadence_steps_per_min: float
    stride_m: float
    progress: Progress
    skeleton: Skeleton
    body: Body

    @property
    def duration_s(self) -> float:
        """How long it lasts, in seconds."""
        return self.progress.duration_s

    @property
    def stature_m(self) -> float:
        """The person's height when standing upright, in metres. A walker is a centimetre or two shorter."""
        return self.person.build.stature_m

    def frame_times(self, fps: float) -> Floats:
        """List the moments at which a camera would film the whole walk.

        Parameters
        ----------
        fps : float
            Frames a second.

        Returns
        -------
        (frames,) ndarray
            Seconds from 0.
        """
        return np.arange(int(self.duration_s * fps) + 1) / fps

    def floor_m(self, times_s: ArrayLike) -> Floats:
        """Give the point on the floor below the pelvis.

        Parameters
        ----------
        times_s : (N,) array_like
            Moments on the performance's clock, in seconds.

        Returns
        -------
        (N, 2) ndarray
            Its x and y in metres.
        """
        return resampled(self.skeleton.pelvis_m[:, :2], self.progress.times_s, times_s)

    def heading_rad(self, times_s: ArrayLike) -> Floats:
        """Give the direction of the path.

        Parameters
        ----------
        times_s : (N,) array_like
            Moments on the performance's clock, in seconds.

        Returns
        -------
        (N,) ndarray
            Radians anticlockwise from +x.
        """
        return self.progress.heading_at(times_s)

    def ellipsoids_m(self, times_s: ArrayLike) -> Floats:
        """Give the ellipsoids that the body is made of.

        Parameters
        ----------
        times_s : (N,) array_like
            Moments on the performance's clock, in seconds.

        Returns
        -------
        (N, ..., 3, 4) ndarray
            For each, the affine map from the unit sphere to the world, in metres.
        """
        return resampled(self.body.ellipsoids_m, self.progress.times_s, times_s)

    def head_top_m(self, times_s: ArrayLike) -> Floats:
        """Give the height of the top of the head.

        Parameters
        ----------
        times_s : (N,) array_like
            Moments on the performance's clock, in seconds.

        Returns
        -------
        (N,) ndarray
            Metres above the floor.
        """
        heights = self.ellipsoids_m(times_s)[..., 2, :]
        return np.asarray((heights[..., 3] + np.linalg.norm(heights[..., :3], axis=-1)).max(axis=-1))

    @property
    def mid_stance_times_s(self) -> Floats:
        """The moments at which one ankle passes the other, in seconds."""
        return self._passings[0]

    @property
    def left_foot_passes(self) -> Flags:
        """For each mid-stance, whether the left foot is the one in the air."""
        return self._passings[1]

    @cached_property
    def _passings(self) -> tuple[Floats, Flags]:
        (left, right), times, heading = self.skeleton.legs, self.progress.times_s, self.progress.heading_rad
        gap_m = left.ankle_m - right.ankle_m
        lead_m = gap_m[:, 0] * np.cos(heading) + gap_m[:, 1] * np.sin(heading)
        before = np.flatnonzero(np.diff(lead_m > 0) & (times[:-1] >= 0) & (times[1:] <= self.duration_s))
        share = lead_m[before] / (lead_m[before] - lead_m[before + 1])
        return times[before] + share * (times[1] - times[0]), lead_m[before] <= 0


def perform(
    person: Person | int,
    take: int = 0,
    *,
    route: Route | None = None,
    day: int = 0,
    pace: float = 1.0,
    limp: float = 0.0,
    bag: bool = False,
) -> Performance:
    """Simulate one walk. The same arguments give the same walk.

    Parameters
    ----------
    person : Person or int
        Who walks, or their number in population 0.
    take : int, default 0
        Each take starts at another point of the cycle, and differs a little in style.
    route : Route, optional
        By default 6 m along +x, through the origin.
    day : int, default 0
        Each day brings other clothes and a larger change of style.
    pace : float, default 1.0
        The speed as a share of the person's usual one, from about 0.6 to 1.25.
    limp : float, default 0.0
        How much the left leg is spared, from 0 to 1.
    bag : bool, default False
        Whether a rucksack is worn.

    Returns
    -------
    Performance
        The walk, for `write_clip` or `filmed_walk` to film.
    """
    person = person if isinstance(person, Person) else Person.numbered(person)
    style, random = person.style_on(day, take), np.random.default_rng([*person.key, 5, day, take])
    cadence = style.cadence_steps_per_min * pace**0.55
    stride_m = style.stride * person.build.stature_m * pace**0.45 * (1 - 0.15 * limp)
    progress = follow(route or Route(), stride_m * cadence / 120, style.turn_slowing)
    cycles = progress.times_s * cadence / 120 + random.uniform()
    # No two steps last exactly as long.
    cycles += 0.004 * np.sin(cycles[:, None] * random.uniform(2, 5, 2) + random.uniform(0, 7, 2)).sum(axis=1)
    skeleton = animate(person.build, style, progress, cycles, limp)
    body = flesh(skeleton, person.build, person.outfit_on(day), bag=bag)
    return Performance(person, f"{person.name}-{day}-{take}", cadence, stride_m, progress, skeleton, body)
