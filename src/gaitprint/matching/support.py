"""What a candidate's rank rests on, and the optional interfaces of methods and scorers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from gaitprint.core.arrays import Floats
from gaitprint.core.runs import Hulls
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.matching.matcher import Matcher, Signature


@dataclass(frozen=True, eq=False)
class Support:
    """Where in the body and in the clip a candidate fits better than other people.

    A value above zero speaks for the candidate, and one below zero against. Values compare within one result only.

    Attributes
    ----------
    regions : dict of {str: float}
        By region of the body, from head to feet.
    times : (N,) ndarray
        Moments on the walk's clock.
    frames : (N,) ndarray
        The value at each of those.
    """

    regions: Mapping[str, float]
    times: Floats
    frames: Floats


@runtime_checkable
class Explains(Protocol):
    """A scorer that can say where its score for one gallery walk comes from."""

    def explain(self, probe: Signature, walk_index: int) -> Support: ...


@runtime_checkable
class Renders(Protocol):
    """A scorer that can draw a gallery walk as the probe's camera would have seen it, at the probe's times."""

    def rendered(self, probe: Signature, walk_index: int) -> Walk: ...


@runtime_checkable
class Replays(Protocol):
    """A method whose signature of a 3D walk is nearer to the true body than the walk's own hulls are."""

    def replayed(self, walk: HullWalk, signature: Signature) -> tuple[Hulls, Floats]:
        """A hull for each of the walk's frames, and the poses (frames, 4, 4) that put them in its world."""


@runtime_checkable
class Flattens(Protocol):
    """A method that draws 3D walks from one view, and hands them and all 2D walks to an `inner` method."""

    @property
    def inner(self) -> Matcher: ...

    @property
    def flattened_view_deg(self) -> tuple[float, float]:
        """The turn from the side, and the elevation."""

    def flattened(self, walk: AnyWalk) -> Walk: ...
