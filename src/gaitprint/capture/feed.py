"""One camera, read on a thread of its own, which connects again whenever the camera is lost."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from threading import Event, Thread
from typing import Literal

import av
import av.logging
from av.container import InputContainer

from gaitprint.capture.clock import Clock, FrameCounter, Picture
from gaitprint.capture.settings import Source
from gaitprint.core.errors import InputError
from gaitprint.formats.containers import open_file, open_source
from gaitprint.formats.decoding import Decoder, ignore
from gaitprint.formats.timing import Timing
from gaitprint.formats.upright import Upright

log = logging.getLogger(__name__)

State = Literal["connecting", "live", "lost", "ended"]
_Stamped = tuple[av.VideoFrame, float, Clock]
_RETRY_S = 1.0
# A timestamp that is this far ahead of its arrival, or behind the one before, comes from a clock that was reset.
_JUMP_S = 1.0
# FFmpeg would otherwise hold back up to five seconds of a stream while it studies it.
_LIVE_OPTIONS = {"analyzeduration": "500000"}


@dataclass(frozen=True)
class CameraStatus:
    """How one of a station's cameras is doing.

    Attributes
    ----------
    name : str
        As in the settings.
    state : {"connecting", "live", "lost", "ended"}
        A file that has been played has ended.
    frames : int
        How many have come.
    dropped : int
        How many are missing between those.
    fps : float
        Frames a second.
    fault : str
        What is wrong, or empty.
    """

    name: str
    state: State
    frames: int
    dropped: int
    fps: float
    fault: str


class Feed:
    """Passes each picture to `deliver`, which must be quick.

    Files and generated sources play once, in real time, from `play_at_s` on the station's clock.
    """

    def __init__(
        self,
        name: str,
        source: Source,
        deliver: Callable[[Picture], None],
        *,
        timeout_s: float,
        play_at_s: float,
        shared_clock: Clock | None = None,
    ) -> None:
        self.name, self._source, self._deliver = name, source, deliver
        self._timeout_s, self._play_at_s, self._shared_clock = timeout_s, play_at_s, shared_clock
        self._played = source.format == "lavfi" or source.source.get_secret_value().startswith("file:")
        self.latest: Picture | None = None
        self._last_settled: Picture | None = None
        self._state: State = "connecting"
        self._fault, self._heard_s, self._tally = "", play_at_s + timeout_s, FrameCounter()
        self.closing = Event()
        self.thread = Thread(target=self._run, name=f"camera {name}", daemon=True)

    def status(self) -> CameraStatus:
        state, fault = self._state, self._fault
        # A device's driver can block for ever, where no timeout of FFmpeg's reaches it.
        if state in ("connecting", "live") and time.perf_counter() - self._heard_s > self._timeout_s:
            state, fault = "lost", self._silence
        return CameraStatus(self.name, state, self._tally.frames, self._tally.dropped, round(self._tally.fps, 2), fault)

    @property
    def _silence(self) -> str:
        return f"no frame came for {self._timeout_s:g} s"

    def _run(self) -> None:
        while not self.closing.is_set():
            fault = self._connect()
            if fault and fault != self._fault and not self.closing.is_set():
                log.warning("camera %s: %s", self.name, fault)
            self._fault, self._state = fault, "ended" if self._played else "lost"
            if self._played:
                return
            self.closing.wait(_RETRY_S)

    def _connect(self) -> str:
        """Read until that fails, and say why. FFmpeg's errors and log quote the address, so neither is passed on."""
        av.logging.set_level(None)
        options = {key: str(value) for key, value in self._source.options.items()}
        try:
            with open_source(
                self._source.source.get_secret_value(),
                timeout_s=self._timeout_s,
                input_format=self._source.format,
                options=({} if self._played else _LIVE_OPTIONS) | options,
            ) as container:
                self._read(container)
        except av.ExitError:
            return self._silence
        except av.FFmpegError as error:
            return str(error.strerror)
        except InputError as error:
            return error.reason.replace("--stream", "the camera's key `stream`")
        except Exception as error:
            return f"it can't be read ({type(error).__name__}); check its format and options"
        return "" if self._played else "the stream ended"

    def _read(self, container: InputContainer) -> None:
        address = self._source.source.get_secret_value()
        reopen = partial(open_file, Path(address.removeprefix("file:"))) if address.startswith("file:") else None
        # Damage shows in the count of dropped frames.
        decoder = Decoder(
            container, self.name, self._source.stream, ignore, reopen=reopen, prompt=not self._played, stop=self.closing
        )
        frames: Iterator[av.VideoFrame] = takewhile(lambda _: not self.closing.is_set(), decoder.pictures())
        if (first := next(frames, None)) is None:
            return
        timing, frames = Timing(decoder, first, None, ignore), chain([first], frames)
        stamped = self._paced(frames, timing) if self._played else self._as_they_come(frames, timing.stamped)
        # Pixels keep their shape, so that a calibration made at the camera's own size fits the recording.
        upright = Upright(first, decoder.stream.sample_aspect_ratio, self.name, stretch=False)
        for frame, stamp_s, clock in _corrected(stamped, upright, decoder):
            picture, before = Picture(frame, stamp_s, clock, upright.pixel_aspect), self.latest
            if before and before.clock is clock and -_JUMP_S < stamp_s - before.stamp_s <= 0:
                continue
            self._count(picture)
            self._deliver(picture)

    def _count(self, picture: Picture) -> None:
        """An outage counts as dropped frames, up to where the clock has settled again."""
        before, settled = self._last_settled, picture.clock.settled
        self._tally.count(picture.time_s - before.time_s if before and settled else None)
        self.latest, self._last_settled = picture, picture if settled else before
        self._heard_s, self._fault, self._state = time.perf_counter(), "", "live" if settled else "connecting"

    def _as_they_come(self, frames: Iterator[av.VideoFrame], timed: bool) -> Iterator[_Stamped]:
        clock, last_s = Clock(), -math.inf
        for frame in frames:
            arrival_s, own = time.perf_counter(), timed and frame.pts is not None
            stamp_s = frame.time if own else arrival_s
            if self._shared_clock and own:
                clock = self._shared_clock
            elif stamp_s < last_s - _JUMP_S or (clock.settled and stamp_s + clock.offset_s > arrival_s + _JUMP_S):
                clock = Clock()
            clock.observe(stamp_s, arrival_s)
            last_s = stamp_s
            yield frame, stamp_s, clock

    def _paced(self, frames: Iterator[av.VideoFrame], timing: Timing) -> Iterator[_Stamped]:
        clock = self._shared_clock or Clock()
        clock.pin(timing.clock_start, self._play_at_s)
        for time_s, frame in timing.timed_pictures(frames):
            stamp_s = timing.clock_start + time_s * (1 if timing.timed else timing.interval_s)
            self.closing.wait(stamp_s + clock.offset_s - time.perf_counter())
            yield frame, stamp_s, clock


def _corrected(stamped: Iterator[_Stamped], upright: Upright, decoder: Decoder) -> Iterator[_Stamped]:
    """Upright frames. They are stamped first, as deinterlacing would make each seem to arrive with the next."""
    waiting = deque[tuple[float, Clock]]()

    def frames() -> Iterator[av.VideoFrame]:
        for frame, stamp_s, clock in stamped:
            waiting.append((stamp_s, clock))
            yield frame

    for frame in upright.corrected(frames(), decoder.pixel_aspect):
        yield frame, *waiting.popleft()
