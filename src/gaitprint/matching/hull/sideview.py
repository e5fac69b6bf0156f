"""Any 2D method on 3D walks, each seen from its side (Lee 6, Abdulsattar 3.3.1)."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, field_validator

from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.matching.matcher import Matcher, Scorer, Signature
from gaitprint.matching.registry import get_matcher
from gaitprint.motion.side_view import parallel_view, perspective_view, side_view


class HullSideview(Matcher):
    """Turns 3D walks, on any path, into side views and hands them to a 2D method. 2D walks pass through as they are.

    Attributes
    ----------
    view : Literal['orthographic', 'perspective']
        Abdulsattar's parallel projection, or Lee's virtual camera 4 m from the path.
    elevation_deg : float
        How far the view looks down. For a 2D clip, give about what its camera does.
    method : str
        The 2D method, with `;` in place of the commas between its own options.
    """

    view: Literal["orthographic", "perspective"] = "orthographic"
    elevation_deg: float = Field(default=0.0, ge=-30, le=60)
    method: str = "auto"

    @field_validator("method")
    @classmethod
    def _is_2d(cls, method: str) -> str:
        inner = _inner(method)
        if inner.needs_hulls or inner.needs_camera or isinstance(inner, cls):
            raise ValueError(f"{method} is not a 2D method")
        return method

    def signature(self, walk: AnyWalk) -> Signature:
        return self.inner.signature(self.flattened(walk))

    def probe_signature(self, walk: AnyWalk) -> Signature:
        return self.inner.probe_signature(self.flattened(walk))

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        return self.inner.fit(signatures, people)

    @property
    def signature_key(self) -> str:
        return f"{super().signature_key}/{self.inner.signature_key}"

    @property
    def inner(self) -> Matcher:
        return _inner(self.method)

    @property
    def flattened_view_deg(self) -> tuple[float, float]:
        return 0, self.elevation_deg

    def flattened(self, walk: AnyWalk) -> Walk:
        camera = parallel_view if self.view == "orthographic" else perspective_view
        return side_view(walk, camera(self.elevation_deg))


def _inner(method: str) -> Matcher:
    return get_matcher(method.replace(";", ","))
