"""Planning a simulated data set: who walks where, in front of which cameras."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, Self, get_args

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Rig, require_floor
from gaitprint.core.errors import InputError, UsageError
from gaitprint.geometry.calibration.coverage import floor_coverage
from gaitprint.simulation.cameras import TUNNEL_HEADING_DEG, probe_cameras, side_camera, tunnel_rig
from gaitprint.simulation.people import Person
from gaitprint.simulation.performance import Performance, perform
from gaitprint.simulation.routes import Route

Condition = Literal["straight", "veer", "turn", "slow", "fast", "bag", "limp"]
MOST_WALKS = 100_000
_WALKWAY_M, _ROOMY_WALKWAY_M = (1.5, 6.0), 4.0


@dataclass(frozen=True)
class Stage:
    """The cameras of a simulated set, and the straight route that they all see.

    `side`, `tunnel` and `around` make one.

    Parameters
    ----------
    rig : tuple of Camera
        They film the gallery walks together. If there are none, `cameras` film those too.
    cameras : tuple of Camera
        Each films the probes alone. If there are none, `rig` films those too.
    route : Route
        Where people walk.
    both_ways : bool, default False
        Whether some walks go the other way.
    """

    rig: Rig
    cameras: Rig
    route: Route
    both_ways: bool = False

    @classmethod
    def side(cls, size: tuple[int, int] = (320, 240)) -> Self:
        """Make one side view, which people enter and leave from either side.

        Parameters
        ----------
        size : (int, int), default (320, 240)
            The width and height of the pictures, in pixels.

        Returns
        -------
        Stage
            With `side_camera` alone.
        """
        return cls((), (side_camera(size),), Route(length_m=6.8), both_ways=True)

    @classmethod
    def tunnel(cls, size: tuple[int, int] = (640, 480)) -> Self:
        """Make a tunnel of twelve cameras, with three more for probes.

        Parameters
        ----------
        size : (int, int), default (640, 480)
            The width and height of the pictures, in pixels.

        Returns
        -------
        Stage
            With `tunnel_rig` and `probe_cameras`.
        """
        return cls(tunnel_rig(size), probe_cameras(size), Route(TUNNEL_HEADING_DEG, 4.8))

    @classmethod
    def around(cls, rig: Rig, cameras: Rig = ()) -> Self:
        """Lay a route through the floor that your own cameras see best.

        Parameters
        ----------
        rig : tuple of Camera
            The rig. If it is empty, the route is laid for `cameras`.
        cameras : tuple of Camera, optional
            Cameras that film alone.

        Returns
        -------
        Stage
            With those cameras.

        Raises
        ------
        InputError
            If they don't know the floor, or see a whole person on under 1.5 m of it.
        """
        require_floor((*rig, *cameras), "the calibration")
        coverage = floor_coverage(rig or cameras)
        viewers = coverage.seen.sum(axis=0) * coverage.usable
        if viewers.any():
            # The cells that most cameras see, or those one short of them if that leaves no room for a few strides.
            routes = [_route_through(coverage.floor_m[viewers >= max(viewers.max() - short, 1)]) for short in (0, 1)]
            route = routes[int(routes[0].length_m < _ROOMY_WALKWAY_M)]
            if route.length_m >= _WALKWAY_M[0]:
                return cls(rig, cameras, route)
        cause = f"these cameras see a whole person on less than {_WALKWAY_M[0]} m of floor"
        remedy = "check the unit and the up axis with `calibrate convert`, and the coverage with `calibrate check`"
        raise InputError(", ".join(camera.name for camera in rig or cameras), cause, remedy)


def _route_through(cells_m: Floats) -> Route:
    middle_m = cells_m[np.linalg.norm(cells_m - cells_m.mean(axis=0), axis=1).argmin()]
    offsets_m = cells_m - middle_m
    across, along = np.linalg.eigh(offsets_m.T @ offsets_m)[1].T
    reach_m = (offsets_m @ along)[np.abs(offsets_m @ across) < 0.3]
    x_m, y_m = middle_m + along * (reach_m.min() + reach_m.max()) / 2
    return Route(np.degrees(np.arctan2(along[1], along[0])) % 180, min(np.ptp(reach_m), _WALKWAY_M[1]), (x_m, y_m))


@dataclass(frozen=True)
class SetPlan:
    """Who walks in a simulated set, and how often.

    Parameters
    ----------
    people : int, default 10
        How many people.
    gallery_walks : int, default 2
        The straight walks that each makes on day 1, to be enrolled.
    probe_walks : int, default 1
        The further walks that each makes in each condition, on each day.
    conditions : tuple of str, default ("straight",)
        Those of the probes: "straight", "veer", "turn", "slow", "fast", "bag" or "limp".
    days : int, default 1
        Each day brings other clothes and a change of style.
    seed : int, default 0
        Another seed gives other people.

    Raises
    ------
    UsageError
        If a condition is unknown, a count is out of range, or the set would have no walk or over 100,000.
    """

    people: int = 10
    gallery_walks: int = 2
    probe_walks: int = 1
    conditions: tuple[Condition, ...] = ("straight",)
    days: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if unknown := set(self.conditions) - set(get_args(Condition)):
            raise UsageError(f"there is no condition {min(unknown)}; choose from {', '.join(get_args(Condition))}")
        each = self.gallery_walks + self.days * len(self.conditions) * self.probe_walks
        if min(self.people - 1, self.days - 1, self.gallery_walks, self.probe_walks, self.seed) < 0:
            raise UsageError("people and days are counted from 1; walks and the seed from 0")
        if not 0 < self.people * each <= MOST_WALKS:
            raise UsageError(f"a set has from 1 to {MOST_WALKS} walks, not {self.people * each}")


@dataclass(frozen=True)
class PlannedWalk:
    """One planned walk. `take` counts a person's walks from 0, and `day` counts from 1."""

    person: Person
    take: int
    role: Literal["gallery", "probe"]
    condition: Condition
    day: int

    @property
    def name(self) -> str:
        return f"{self.person.name}-{self.take + 1:02d}"

    def performed(self, stage: Stage) -> Performance:
        """No one walks exactly the same line twice."""
        random = np.random.default_rng([*self.person.key, 6, self.take])
        x_m, y_m = stage.route.middle_m + random.uniform(-0.15, 0.15, 2)
        back = stage.both_ways and self.take % 2
        route = replace(
            stage.route, heading_deg=stage.route.heading_deg + random.uniform(-2, 2) + 180 * back, middle_m=(x_m, y_m)
        )
        if self.condition == "veer" or self.condition == "turn":
            bend = Route.of_kind(self.condition, left=bool(random.integers(2)))
            route = replace(route, turn_deg=bend.turn_deg, bend_m=bend.bend_m)
        pace = {"slow": 0.75, "fast": 1.2}.get(self.condition, 1)
        limp, bag = 0.7 * (self.condition == "limp"), self.condition == "bag"
        return perform(self.person, self.take, route=route, day=self.day - 1, pace=pace, limp=limp, bag=bag)


def planned_walks(plan: SetPlan) -> Iterator[PlannedWalk]:
    for number in range(1, plan.people + 1):
        person = Person.numbered(number, seed=plan.seed)
        yield from (PlannedWalk(person, take, "gallery", "straight", 1) for take in range(plan.gallery_walks))
        probes = product(range(1, plan.days + 1), plan.conditions, range(plan.probe_walks))
        for take, (day, condition, _) in enumerate(probes, plan.gallery_walks):
            yield PlannedWalk(person, take, "probe", condition, day)
