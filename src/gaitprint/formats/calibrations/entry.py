"""What a calibration file says about one camera."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from gaitprint.core.arrays import Floats

log = logging.getLogger(__name__)

_MOST_KEYS_NAMED = 20
Axis = Literal["z", "-z", "y", "-y", "x", "-x"]
_GENERIC_WORDS = re.compile(
    r"(?<![a-z])((in|ex)tr(i|insics?)?|config|calib(ration)?|param(eter)?s|camera(?![-_ ]?\d))(?![a-z])", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Lens:
    """In OpenCV's terms. Many formats leave out the pictures' size."""

    matrix: Floats
    distortions: Floats = field(default_factory=lambda: np.zeros(4))
    size: tuple[float, float] | None = None
    fisheye: bool = False


@dataclass(frozen=True)
class World:
    """How a file's poses are meant; None is unknown.

    Attributes
    ----------
    arbitrary : bool
        Neither the unit nor the up axis can be inferred.
    floor : bool
        False where the format has none.
    to_scale : bool
        As in `Camera`.
    """

    unit_m: float | None = None
    up: Axis | None = None
    camera_to_world: bool | None = None
    arbitrary: bool = False
    floor: bool = True
    to_scale: bool = True


@dataclass(frozen=True, eq=False)
class Pose:
    """`rotation` is a matrix or a Rodrigues vector; `translation` is in the world's own unit."""

    rotation: Floats
    translation: Floats
    world: World = World()


@dataclass(frozen=True, eq=False)
class Entry:
    """A camera's lens and its pose may come from different files."""

    name: str
    source: Path
    lens: Lens | None = None
    pose: Pose | None = None


def say_unused(path: Path, keys: Iterable[str]) -> None:
    """A key that is not understood may hold a pose or a lens, so it is never passed over in silence."""
    if names := list(dict.fromkeys(keys)):
        rest = " and more" * (len(names) > _MOST_KEYS_NAMED)
        log.warning("%s: these keys are not used: %s%s", path, ", ".join(names[:_MOST_KEYS_NAMED]), rest)


def camera_name(path: Path) -> str:
    """For a file that doesn't name its camera: `extr_left.xml` and `left/config.xml` are both `left`."""
    return _GENERIC_WORDS.sub("", path.stem).strip("-_. ") or path.resolve().parent.name
