"""How a WALK is to be read."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from gaitprint.core.camera import Camera, Rig, require_floor
from gaitprint.core.errors import UsageError
from gaitprint.core.tracks import Segmenter
from gaitprint.core.walk import Corrections

Masks = Literal["auto", "instances", "parts", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """How footage is read, for every function that takes a walk.

    Parameters
    ----------
    fps : float, optional
        Frames a second: the rate of a folder of frames, or one that replaces a video's timestamps. Frames without a
        rate are not given one, and their times stay frame numbers.
    start_s, end_s : float, optional
        The part to use, in seconds from the start of the footage. By default all.
    segmenter : str or Segmenter, default "auto"
        How people are found in footage that is not masks already: "auto", "person", "background", "mixture",
        "normalised-colour", a plug-in's name, or one of your own. See :doc:`/docs/segmenters`.
    background : Path, optional
        A photo or video of the empty scene. With a rig, a folder with one for each camera.
    track : int, optional
        The one pass to use, numbered from 1 in order of appearance.
    camera : Camera, optional
        The calibration of the one camera that filmed the walk.
    corrections : Corrections, optional
        Key frames and the leading foot, in place of those detected.
    rig : tuple of Camera, optional
        The cameras of a walk in 3D, which is a folder with footage from each.
    voxel_m : float, default 0.01
        With a rig, the edge of a hull's voxels, in metres.
    dissent : int, default 0
        With a rig, how many cameras may see background at a voxel that is kept.
    stream : int, optional
        In a file with several video streams, the one to use, numbered from 1.
    masks : {"auto", "instances", "parts", "none"}, default "auto"
        Where the frames leave it in doubt: that they are masks whose values are people ("instances"), masks whose
        values are not ("parts"), or pictures ("none").
    enrolled_with : str, optional
        The segmenter that "auto" tries first. Functions that take a gallery set it to that gallery's.

    Raises
    ------
    UsageError
        If the rate, the times, `stream` or `masks` is out of range, or both `camera` and `rig` are given.
    InputError
        If `camera` doesn't know where the floor is.

    Examples
    --------
    >>> import gaitprint
    >>> second_walker = gaitprint.ReadOptions(start_s=10, end_s=20, track=2)
    """

    fps: float | None = None
    start_s: float | None = None
    end_s: float | None = None
    segmenter: str | Segmenter = "auto"
    background: Path | None = None
    track: int | None = None
    camera: Camera | None = None
    corrections: Corrections = field(default_factory=Corrections)
    rig: Rig | None = None
    voxel_m: float = 0.01
    dissent: int = 0
    stream: int | None = None
    masks: Masks = "auto"
    enrolled_with: str = ""

    def __post_init__(self) -> None:
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise UsageError(f"the frame rate must be above zero, not {self.fps}")
        if not 0 <= (self.start_s or 0) < (math.inf if self.end_s is None else self.end_s):
            raise UsageError("the start must be at or after 0 s, and before the end")
        if self.masks not in get_args(Masks):
            raise UsageError(f"masks are one of {', '.join(get_args(Masks))}, not {self.masks!r}")
        if self.stream is not None and self.stream < 1:
            raise UsageError("video streams are numbered from 1")
        if self.camera and self.rig:
            raise UsageError("a walk is filmed by one camera or by a rig, not by both")
        require_floor([self.camera] if self.camera else [], "the calibration")
