"""Segmenters by name: ours, and those that other packages add to the `gaitprint.segmenters` entry points."""

import math
from collections.abc import Iterator
from importlib.metadata import entry_points

from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.parallel import cores
from gaitprint.core.progress import tracked
from gaitprint.core.read_ahead import read_ahead
from gaitprint.core.reading import ReadOptions
from gaitprint.core.tracks import Segmenter
from gaitprint.formats.models import find_model
from gaitprint.segmentation.given_masks import GivenMasks
from gaitprint.segmentation.masks import recognise_masks
from gaitprint.segmentation.person.segmenter import PersonModel
from gaitprint.segmentation.subtraction import METHODS, Subtraction

_GROUP = "gaitprint.segmenters"
_BUILT_IN = ("auto", "person", *METHODS)
_SMALLEST_SIDE_PX = 16
# Enough to keep the decoder busy while a finished track is judged.
_PIXELS_AHEAD, _MOST_FRAMES_AHEAD = 12_000_000, 40


def segmenter_names() -> list[str]:
    return [*_BUILT_IN, *sorted(entry_points(group=_GROUP).names - {*_BUILT_IN})]


def segmenters_for(options: ReadOptions) -> list[Segmenter]:
    """Decide how people are found in pictures.

    Parameters
    ----------
    options : ReadOptions
        Its segmenter is used. ``auto`` also looks at the empty shot, the rig and the gallery's segmenter.

    Returns
    -------
    list of Segmenter
        The one to read with. For ``auto`` a second may follow, for the people that the first misses.

    Raises
    ------
    UsageError
        If there is no segmenter of that name.
    """
    if isinstance(options.segmenter, Segmenter):
        return [options.segmenter]
    if options.segmenter != "auto":
        return [_named(options.segmenter, options)]
    if find_model() is None:
        ours: list[Segmenter] = [Subtraction("background", options)]
    else:
        ours = [PersonModel(), Subtraction("background", options, confirm=True)]
        # An empty shot or a rig means fixed cameras, whose outlines subtraction draws closer, and sooner.
        ours = ours[::-1] if options.background or options.rig else ours
    if options.enrolled_with in ("person", "background"):
        return sorted(ours, key=lambda one: one.name != options.enrolled_with)
    return [*_installed(options.enrolled_with, options), *ours][:2]


def segmenter_key(options: ReadOptions) -> str:
    """Names, in caches, what would make the masks."""
    return " ".join(f"{one.name}/{one.version}" for one in segmenters_for(options))


def prepared(footage: Footage, options: ReadOptions) -> tuple[Footage, list[Segmenter]]:
    """The footage to segment, and `segmenters_for` it. Footage that is masks already needs none of those."""
    segmenters = segmenters_for(options)
    if options.masks == "none":
        levels, frames = None, footage.frames()
    else:
        levels, frames = recognise_masks(footage, stated=options.masks != "auto")
    if levels:
        return _Resumed(footage, frames, one_size=False), [GivenMasks(levels, options.masks)]
    if min(footage.size) < _SMALLEST_SIDE_PX:
        raise InputError(footage.name, "these frames are too small to show a walker", "give the full-size footage")
    return _Resumed(footage, frames, one_size=True), segmenters


def _named(name: str, options: ReadOptions) -> Segmenter:
    if name == "person":
        return PersonModel()
    if name in METHODS:
        return Subtraction(name, options)
    if name not in (added := entry_points(group=_GROUP)).names:
        raise UsageError(f"there is no segmenter {name!r}; choose from {', '.join(segmenter_names())}")
    segmenter: Segmenter = added[name].load()()
    return segmenter


def _installed(recorded_name: str, options: ReadOptions) -> list[Segmenter]:
    """The segmenter, other than those of `auto`, that made an enrolled pass, if this machine has it."""
    if recorded_name in METHODS:
        return [_named(recorded_name, options)]
    added = entry_points(group=_GROUP) if recorded_name not in ("", GivenMasks.NAME) else ()
    return [one for one in (entry.load()() for entry in added) if one.name == recorded_name]


class _Resumed(Footage):
    """Footage whose first reading goes on from the frames that were looked at already."""

    def __init__(self, footage: Footage, frames: Iterator[Frame], *, one_size: bool) -> None:
        self._footage, self._begun, self._one_size = footage, [frames], one_size
        self.name, self.timed, self.live = footage.name, footage.timed, footage.live
        self.size, self.stored_size = footage.size, footage.stored_size
        self.clock_start, self.frame_count = footage.clock_start, footage.frame_count
        self.bars, self.levels = footage.bars, footage.levels

    def frames(self) -> Iterator[Frame]:
        frames = self._begun.pop() if self._begun else self._footage.frames()
        if cores() > 1 and not self.live:
            frames = read_ahead(frames, min(max(_PIXELS_AHEAD // math.prod(self.size), 1), _MOST_FRAMES_AHEAD))
        for frame in tracked(frames, f"Reading {self.name}", self.frame_count):
            if self._one_size and frame.size != self.size:
                cause = "these frames differ in size, and don't look like masks"
                raise InputError(
                    self.name, cause, "give whole frames from one camera; if these are masks, give --masks parts"
                )
            yield frame

    def sha256(self) -> str:
        return self._footage.sha256()

    def fit(self, camera: Camera) -> Camera:
        return self._footage.fit(camera)
