"""The methods of Abdulsattar 2016, chapter 7, which align every frame along a parabola."""

from typing import ClassVar, Literal

from pydantic import Field

from gaitprint.core.arrays import Floats
from gaitprint.core.runs import Silhouettes
from gaitprint.features.profiles import Profile, profiles
from gaitprint.matching.hull.aligners import frame_by_frame
from gaitprint.matching.hull.keyframes import WindowedMatcher
from gaitprint.matching.hull.projected import PIXELS_PER_M
from gaitprint.matching.hull.shapes import ShapeMatcher

Direction = Literal["h", "v", "ld", "rd"]

_ANGLES_DEG = {"h": 0, "v": 90, "ld": 45, "rd": -45}
_LINES = round(2.2 * PIXELS_PER_M / 8) * 8


class _Framewise(WindowedMatcher):
    frame_window: int = Field(2, ge=0, le=240)

    aligner = frame_by_frame


class HullFourier(_Framewise, ShapeMatcher):
    """Table 7.1: Fourier descriptors by area."""


class _Profiled(_Framewise):
    """Profiles in several directions (7.1.1).

    Attributes
    ----------
    directions : tuple[Direction, ...]
        Horizontal, vertical, and the diagonals that start at the top left and the top right.
    angle_window : int
        Each direction is also tried this many degrees to either side, in steps of 2. The thesis turns the enrolled
        silhouettes; turning the probe's instead is the same comparison at a ninth of the work.
    """

    directions: tuple[Direction, ...] = Field(("h", "v", "ld", "rd"), min_length=1)
    angle_window: int = Field(8, ge=0, le=44, multiple_of=2)

    kind: ClassVar[Profile]

    def features(self, silhouettes: Silhouettes) -> Floats:
        return self._profiles(silhouettes, 0)

    def probe_features(self, silhouettes: Silhouettes) -> Floats:
        return self._profiles(silhouettes, self.angle_window)

    def _profiles(self, silhouettes: Silhouettes, window_deg: int) -> Floats:
        turns_deg = range(-window_deg, window_deg + 1, 2)
        angles_deg = [_ANGLES_DEG[direction] + turn for direction in self.directions for turn in turns_deg]
        return profiles(silhouettes, self.kind, angles_deg, _LINES)


class HullWidth(_Profiled):
    """The width of the outline along each of several directions."""

    kind = "width"


class HullFrieze(_Profiled):
    """The length that the silhouette covers along each of several directions."""

    kind = "frieze"
