"""One stretch of time, written as a video for each camera."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import av
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, VideoReformatter
from av.video.stream import VideoStream

from gaitprint.capture.clock import Clock, FrameCounter, Picture
from gaitprint.capture.folder import SUFFIX

_MOST_WAITING_BYTES = 256 << 20
_TICK_S = Fraction(1, 1000)
# A recording starts and ends between two frames, so a gap of one there, and some jitter, is no drop.
_EDGE_FRAMES = 1.25
# Neither the encoder nor the muxer may hold frames back, as they would die with the process.
_ENCODER = {"crf": "16", "preset": "ultrafast", "tune": "zerolatency", "g": "60"}
_MUXER = {"flush_packets": "1", "cluster_size_limit": "0", "avoid_negative_ts": "disabled"}


@dataclass(frozen=True)
class VideoSummary:
    """What one camera recorded of a walk.

    Attributes
    ----------
    camera : str
        Its name.
    frames : int
        How many came.
    dropped : int
        How many are missing up to the last that came.
    fault : str
        Why the video stops early, or empty.
    """

    camera: str
    frames: int
    dropped: int
    fault: str = ""


class CameraWriter:
    """One camera's video, encoded on its own thread. If that falls far behind, frames are dropped and counted."""

    def __init__(self, path: Path, fps: float) -> None:
        self.path, self._fps, self.counter = path, fps, FrameCounter()
        self.complete, self.write_fault = False, ""
        self._waiting: SimpleQueue[tuple[Picture, int] | None] = SimpleQueue()
        self._bytes_in = self._bytes_out = 0
        self._last_tick = -1
        self._written_s: tuple[float, float] | None = None
        self._thread = Thread(target=self._run, name=f"writing {path.name}", daemon=True)
        self._thread.start()

    def add(self, picture: Picture, time_s: float) -> None:
        tick = round(time_s / _TICK_S)
        if tick > self._last_tick and self._bytes_in - self._bytes_out < _MOST_WAITING_BYTES:
            self._bytes_in, self._last_tick = self._bytes_in + picture.size_bytes, tick
            self._waiting.put((picture, tick))

    def dropped(self, duration_s: float) -> int:
        """Frames missing between those written, before the first, and after the last if the camera went on."""
        first_s, last_s = self._written_s or (0, 0)
        gaps_s = [first_s, duration_s - last_s] if self.complete else [first_s]
        fps = self.counter.fps or self._fps
        return self.counter.dropped + sum(max(math.ceil(gap_s * fps - _EDGE_FRAMES), 0) for gap_s in gaps_s)

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        if not self.counter.frames:
            self.path.unlink(missing_ok=True)

    def _run(self) -> None:
        pictures = iter(self._waiting.get, None)
        if (first := next(pictures, None)) is None:
            return
        try:
            self.path.touch(0o600, exist_ok=False)
            container = av.open(f"file:{self.path}", "w", format="matroska", container_options=_MUXER)
            try:
                self._write(container, self._stream(container, first[0]), chain([first], pictures))
            finally:
                container.close()
        except Exception as error:
            # Nothing waits on this thread, so whatever goes wrong must show in the fault.
            self.write_fault = getattr(error, "strerror", None) or repr(error)

    def _stream(self, container: OutputContainer, first: Picture) -> VideoStream:
        frame = first.frame
        rate = Fraction(self._fps or 25).limit_denominator(1001)
        stream = container.add_stream("libx264", rate=rate, options=dict(_ENCODER), time_base=_TICK_S)
        stream.width, stream.height = frame.width, frame.height
        stream.pix_fmt = "yuv444p" if frame.width % 2 or frame.height % 2 else "yuv420p"
        stream.codec_context.time_base, stream.codec_context.color_range = _TICK_S, ColorRange.JPEG
        stream.codec_context.sample_aspect_ratio = Fraction(first.pixel_aspect).limit_denominator(1000)
        return stream

    def _write(self, container: OutputContainer, stream: VideoStream, pictures: Iterator[tuple[Picture, int]]) -> None:
        converter = VideoReformatter()
        for picture, tick in pictures:
            frame = _own_copy(picture.frame, stream, converter)
            frame.pts, frame.time_base, frame.pict_type = tick, _TICK_S, PictureType.NONE
            container.mux(stream.encode(frame))
            time_s, before_s = float(tick * _TICK_S), self._written_s
            self.counter.count(time_s - before_s[1] if before_s else None)
            self._written_s = (before_s[0] if before_s else time_s, time_s)
            self._bytes_out += picture.size_bytes
        container.mux(stream.encode())


def _own_copy(frame: av.VideoFrame, stream: VideoStream, converter: VideoReformatter) -> av.VideoFrame:
    """A copy for one encoder, as overlapping recordings each give the frame their own timestamp."""
    converted = converter.reformat(
        frame,
        stream.width,
        stream.height,
        stream.pix_fmt,
        src_color_range=ColorRange(frame.color_range),
        dst_color_range=ColorRange.JPEG,
    )
    return av.VideoFrame.from_ndarray(frame.to_ndarray(), stream.pix_fmt or "") if converted is frame else converted


class Recording:
    """The frames from `start_s` until `end_s` on the station's clock, stamped with the time since `start_s`."""

    def __init__(self, folder: Path, rates: Iterable[tuple[str, float]], start_s: float, end_s: float) -> None:
        self.folder, self.start_s, self.end_s = folder, start_s, end_s
        self.writers = {camera: CameraWriter(folder / f"{camera}{SUFFIX}", fps) for camera, fps in rates}
        self._offsets_s: dict[Clock, float] = {}

    def offer(self, camera: str, picture: Picture) -> None:
        if (writer := self.writers.get(camera)) is None or not picture.clock.settled:
            return
        # A clock's offset is held for the whole recording, so that frames keep the spacing that their camera gave them.
        time_s = picture.stamp_s + self._offsets_s.setdefault(picture.clock, picture.clock.offset_s)
        if time_s >= self.end_s:
            writer.complete = True
        elif time_s >= self.start_s:
            writer.add(picture, time_s - self.start_s)

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def write_fault(self) -> str:
        return next((writer.write_fault for writer in self.writers.values() if writer.write_fault), "")
