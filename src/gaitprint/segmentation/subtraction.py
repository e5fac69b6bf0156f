"""Segmenters that find what differs from a fixed camera's background."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gaitprint.core.errors import InputError
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.reading import ReadOptions
from gaitprint.core.runs import Runs
from gaitprint.core.tracks import Segmenter, Track, UnreadError
from gaitprint.formats.footage import open_footage
from gaitprint.segmentation.adaptive import adaptive
from gaitprint.segmentation.figures import figures_in
from gaitprint.segmentation.panning import PANNING, PanDetector
from gaitprint.segmentation.theses import mixture, normalised_colour
from gaitprint.segmentation.tracking import follow

METHODS = {"background": adaptive, "mixture": mixture, "normalised-colour": normalised_colour}


class Subtraction(Segmenter):
    """One of `METHODS`, with the options' empty shot, if any. With `confirm`, the person model rules out leaves."""

    def __init__(self, method: str, options: ReadOptions, *, confirm: bool = False) -> None:
        self._method, self._options, self._confirm = method, options, confirm

    @property
    def name(self) -> str:
        return self._method

    def with_options(self, options: ReadOptions) -> "Subtraction":
        """The same method with another empty shot, as each camera of a rig has its own."""
        return Subtraction(self._method, options, confirm=self._confirm)

    def tracks(self, footage: Footage) -> Iterator[Track]:
        """Tracks wait while the camera wanders, as that may turn out to be a slow pan."""
        pans, waiting = PanDetector(timed=footage.timed), deque[Track]()
        frames = ((frame, figures_in(runs)) for frame, runs in self._segmented(footage, pans))
        for track in follow(frames, timed=footage.timed, confirm=self._confirm):
            waiting.append(track)
            while waiting and pans.settled(waiting[0].detections[-1].time):
                yield replace(waiting.popleft(), camera_moves=pans.spans)
        yield from (replace(track, camera_moves=pans.spans) for track in waiting)
        if pans.moved():
            raise UnreadError(footage.name, *PANNING)

    def foreground(self, footage: Footage) -> Iterator[tuple[float, Runs]]:
        pans = PanDetector(timed=footage.timed)
        yield from ((frame.time, runs) for frame, runs in self._segmented(footage, pans))
        if pans.moved():
            raise InputError(footage.name, *PANNING)

    def _segmented(self, footage: Footage, pans: PanDetector) -> Iterator[tuple[Frame, Runs]]:
        shot = self._options.background
        empty = None if shot is None else _frames_of_shot(shot, footage, self._options.stream)
        return pans.watched(METHODS[self._method](footage, footage.frames(), empty))


def _frames_of_shot(path: Path, footage: Footage, stream: int | None) -> Iterator[Frame]:
    with open_footage(path, ReadOptions(stream=stream), like=footage) as shot:
        for frame in shot.frames():
            if frame.size != footage.size:
                cause = "this empty shot is {}x{} but {} is {}x{}".format(*frame.size, footage.name, *footage.size)
                raise InputError(path, cause, "film both with the same camera and settings")
            yield frame
