"""A case's clip: what was measured in it, and how it was read. It holds no picture."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self, cast

import numpy as np

from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.notices import keeping_notices
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Walk
from gaitprint.formats.footage import open_footage
from gaitprint.formats.packing import unpack_walk
from gaitprint.gallery.cases import Plain, StoredClip
from gaitprint.intake.walks import walks_in
from gaitprint.segmentation.person.segmenter import PersonModel

MOST_FRAMES = 10_000
# A gap of more than this many of a pass's median has a frame that was left out, which must be seen.
_USUAL_GAP = 1.75
_KEPT_OPTIONS = ("fps", "start_s", "end_s", "stream", "segmenter", "masks", "enrolled_with")


@dataclass(frozen=True, eq=False)
class Clip:
    """One reading of one file.

    Attributes
    ----------
    opened : tuple[float or None, float or None]
        The start and end of the part that can be scrubbed through, whose frames are at `times`.
    options : ReadOptions
        With which the passes were found; a trim narrows their start and end.
    passes : Mapping[int, Walk]
        By their ids, or until the clip is stored by their tracks. If there is none, `fault` says why.
    warnings : Sequence[str]
        What reading it gave, such as that it is cut off.
    """

    id: int
    name: str
    sha256: str
    opened: tuple[float | None, float | None]
    times: Sequence[float]
    timed: bool
    size: tuple[int, int]
    options: ReadOptions
    passes: Mapping[int, Walk]
    fault: str
    warnings: Sequence[str]

    @classmethod
    def read(cls, path: Path, options: ReadOptions) -> Self:
        """As the commands read it. Raises `InputError` if it has no frames, but not if it has no walk."""
        with keeping_notices() as notices, open_footage(path, options) as opened:
            footage = _Counted(opened)
            try:
                walks, fault = walks_in(footage, options), ""
            except InputError as error:
                walks, fault = [], error.reason
            times, sha256 = footage.all_times(), walks[0].origin.sha256 if walks else footage.sha256()
        passes = {walk.origin.track: replace(walk, origin=replace(walk.origin, name=path.name)) for walk in walks}
        warnings, part = [notice.about(str(path)) for notice in notices], (options.start_s, options.end_s)
        return cls(0, path.name, sha256, part, times, footage.timed, footage.size, options, passes, fault, warnings)

    @classmethod
    def of(cls, stored: StoredClip) -> Self:
        facts: Plain = stored.reading | {"options": ReadOptions(**stored.reading["options"])}
        facts |= {name: tuple(facts[name]) for name in ("opened", "size")}
        passes = {key: cast(Walk, unpack_walk(packed)) for key, packed in stored.passes.items()}
        return cls(stored.id, stored.name, stored.sha256, passes=passes, **facts)

    def reading(self) -> Plain:
        facts = {name: getattr(self, name) for name in ("opened", "times", "timed", "size", "fault", "warnings")}
        return facts | {"options": {name: getattr(self.options, name) for name in _KEPT_OPTIONS}}

    @cached_property
    def shown_times(self) -> list[float]:
        """Without the frames that the person segmenter skips to save time, in which the masks would flicker."""
        times, skipped = np.array(self.times), np.zeros(len(self.times), bool)
        for walk in self.passes.values():
            if walk.segmenter == PersonModel().name:
                gaps = np.diff(walk.times)
                is_usual = np.concatenate([[False], gaps < _USUAL_GAP * np.median(gaps), [False]])
                skipped |= is_usual[np.searchsorted(walk.times, times)]
        for walk in self.passes.values():
            skipped &= ~np.isin(times, walk.times)
        return list(map(float, times[~skipped]))

    @property
    def untrimmed(self) -> ReadOptions:
        return replace(self.options, start_s=self.opened[0], end_s=self.opened[1])

    def trimmed(self, path: Path, start_s: float | None, end_s: float | None, enrolled_with: str) -> Self:
        """The walkers of that part, found again in the clip's file."""
        start_s = max((time for time in (start_s, self.opened[0]) if time), default=None)
        end_s = min((time for time in (end_s, self.opened[1]) if time is not None), default=None)
        part = self.read(path, replace(self.options, start_s=start_s, end_s=end_s, enrolled_with=enrolled_with))
        passes = {key: replace(one, origin=replace(one.origin, name=self.name)) for key, one in part.passes.items()}
        return replace(part, name=self.name, opened=self.opened, times=self.times, passes=passes)

    def is_in(self, path: Path) -> bool:
        with open_footage(path, self.untrimmed, whole_frames=True) as footage:
            return footage.sha256() == self.sha256


class _Counted(Footage):
    """Notes the frames' times while a segmenter reads them, which saves decoding them once more."""

    def __init__(self, footage: Footage) -> None:
        self._footage, self._times = footage, list[float]()
        for name in ("name", "timed", "size", "stored_size", "clock_start", "frame_count", "bars", "levels"):
            setattr(self, name, getattr(footage, name))

    def frames(self) -> Iterator[Frame]:
        times: list[float] = []
        for frame in self._footage.frames():
            times.append(float(frame.time))
            if max(len(times), self.frame_count or 0) > MOST_FRAMES:
                cause = f"this clip is over the limit of {MOST_FRAMES:,} frames"
                raise InputError(self.name, cause, "open only the part with the walker, by its start and end")
            yield frame
        self._times = times

    def all_times(self) -> list[float]:
        if not self._times and not sum(1 for _ in self.frames()):
            raise InputError(self.name, "there is no frame in this part", "give an earlier start")
        return self._times

    def sha256(self) -> str:
        return self._footage.sha256()

    def samples(self) -> Iterator[Frame]:
        return self._footage.samples()

    def fit(self, camera: Camera) -> Camera:
        return self._footage.fit(camera)
