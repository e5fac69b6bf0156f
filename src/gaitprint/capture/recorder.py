"""A station's cameras, running: their latest pictures, their beams, and the recordings that they are written to."""

import math
import time
from collections import deque
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Lock
from typing import Literal

import numpy as np
from av.video.reformatter import VideoReformatter

from gaitprint.capture.beams import THUMBNAIL_WIDTH_PX, Beam
from gaitprint.capture.clock import Clock, Picture
from gaitprint.capture.feed import CameraStatus, Feed
from gaitprint.capture.recording import Recording, VideoSummary
from gaitprint.capture.settings import Settings
from gaitprint.core.arrays import Image
from gaitprint.core.errors import InputError

End = Literal["entry", "exit"]
POLL_S = 0.05
_PLAY_AFTER_S = 0.5  # Files that stand in for cameras start together, once all have had time to open.
_MOST_LAG_TIMEOUTS = 4  # How long a recording waits for a camera's late frames, in the settings' `timeout_s`.
_BEHIND = "its frames are far behind; lower its size or rate, and check that `synchronised` is true of it"
# Pictures are kept so that a recording can start before the moment at which it is asked for, by a camera that may lag.
_RECENT_S, _RECENT_BYTES = 6.0, 256 << 20
_LOOK_EVERY_S = 0.06  # At the beams: every second frame at usual rates, in which a walker moves 10 cm.


class Recorder:
    """Starts to connect at once. `crossings`, while it is set, is told when each beam is broken."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._lock = settings, Lock()
        self.crossings: SimpleQueue[tuple[End, float]] | None = None
        self._recordings: list[Recording] = []
        self._recent: dict[str, deque[Picture]] = {name: deque() for name in settings.cameras}
        self._looked_s: dict[str, float] = {}
        self._shrinkers = {name: VideoReformatter() for name in settings.cameras}
        self.beams: dict[str, dict[End, Beam]] = {name: {} for name in settings.cameras}
        if zones := settings.zones:
            self.beams[zones.entry.camera]["entry"] = Beam(zones.entry.box)
            self.beams[zones.exit.camera]["exit"] = Beam(zones.exit.box)
        feed = partial(
            Feed,
            timeout_s=settings.timeout_s,
            play_at_s=time.perf_counter() + _PLAY_AFTER_S,
            shared_clock=Clock() if settings.synchronised else None,
        )
        self._feeds = {
            name: feed(name, source, partial(self._receive, name)) for name, source in settings.cameras.items()
        }
        for each in self._feeds.values():
            each.thread.start()

    def cameras(self) -> list[CameraStatus]:
        return [feed.status() for feed in self._feeds.values()]

    def live_cameras(self) -> list[str]:
        return [camera.name for camera in self.cameras() if camera.state == "live"]

    def connected_cameras(self) -> list[CameraStatus]:
        """The `cameras`, once each has sent a picture or failed to."""
        while any(camera.state == "connecting" for camera in self.cameras()):
            time.sleep(POLL_S)
        return self.cameras()

    def require_live(self, names: set[str] | None = None) -> None:
        """Raise unless all of these cameras are live; without names, any one will do."""
        cameras = [camera for camera in self.connected_cameras() if names is None or camera.name in names]
        down = [camera for camera in cameras if camera.state != "live"]
        if len(down) == len(cameras) or (names and down):
            faults = ", ".join(f"{camera.name}: {camera.fault or 'it has ended'}" for camera in down)
            cause = "a camera that watches a zone is not live" if names else "no camera is live"
            raise InputError(self.settings.recordings, f"{cause} ({faults})", "check the cables and the settings")

    def preview(self, name: str, width_px: int) -> Image | None:
        """The latest RGB picture, with the zones drawn on it."""
        if (latest := self._feeds[name].latest) is None:
            return None
        picture = _shrunk(latest, width_px, VideoReformatter())
        for end, beam in self.beams[name].items():
            beam.draw(picture, end)
        return picture

    def begin(self, folder: Path, start_s: float, end_s: float) -> Recording:
        """Start a recording of the cameras that are live. Its `end_s` may be moved later on."""
        rates = [(camera.name, camera.fps) for camera in self.cameras() if camera.state == "live"]
        recording = Recording(folder, rates, start_s, end_s)
        with self._lock:
            for name, pictures in self._recent.items():
                for picture in pictures:
                    recording.offer(name, picture)
            self._recordings.append(recording)
        return recording

    def is_over(self, recording: Recording) -> bool:
        """Whether every camera has sent all of the recording that it ever will, or the disk takes no more."""
        cameras = [camera for camera in self.cameras() if camera.name in recording.writers]
        overdue_s = time.perf_counter() - recording.end_s
        if recording.write_fault or overdue_s > _MOST_LAG_TIMEOUTS * self.settings.timeout_s:
            return True
        return all(
            recording.writers[camera.name].complete
            or camera.state == "ended"
            or (overdue_s > 0 and camera.state == "lost")
            for camera in cameras
        )

    def finish(self, recording: Recording) -> list[VideoSummary]:
        """Write what is waiting, close the files, and say how each of the station's cameras fared."""
        with self._lock:
            self._recordings.remove(recording)
        summaries, cut_short = [], recording.write_fault
        for camera in self.cameras():
            if writer := recording.writers.get(camera.name):
                writer.close()
                cause = cut_short or (_BEHIND if camera.state == "live" else camera.fault)
                fault = writer.write_fault or ("" if writer.complete else cause)
                summaries.append(
                    VideoSummary(camera.name, writer.counter.frames, writer.dropped(recording.duration_s), fault)
                )
            else:
                summaries.append(VideoSummary(camera.name, 0, 0, camera.fault or "it was not live at the start"))
        return summaries

    def close(self) -> None:
        for feed in self._feeds.values():
            feed.closing.set()
        deadline_s = time.perf_counter() + 2 * self.settings.timeout_s
        for feed in self._feeds.values():
            feed.thread.join(max(deadline_s - time.perf_counter(), 0))

    def _receive(self, name: str, picture: Picture) -> None:
        recent, most = self._recent[name], max(_RECENT_BYTES // picture.size_bytes, 1)
        with self._lock:
            recent.append(picture)
            oldest_s = min([picture.time_s, *self._looked_s.values()]) - _RECENT_S
            while len(recent) > most or recent[0].time_s < oldest_s:
                recent.popleft()
            for recording in self._recordings:
                recording.offer(name, picture)
        if self.beams[name] and abs(picture.time_s - self._looked_s.get(name, -math.inf)) > _LOOK_EVERY_S:
            with self._lock:
                self._looked_s[name] = picture.time_s
            thumbnail = _shrunk(picture, THUMBNAIL_WIDTH_PX, self._shrinkers[name])
            for end, beam in self.beams[name].items():
                if beam.breaks(thumbnail, picture.time_s) and (crossings := self.crossings):
                    crossings.put((end, picture.time_s))


def _shrunk(picture: Picture, width_px: int, converter: VideoReformatter) -> Image:
    frame = picture.frame
    height_px = max(round(width_px * frame.height / (frame.width * picture.pixel_aspect)), 1)
    small = converter.reformat(frame, width_px, height_px, "rgb24", interpolation="AREA", threads=1)
    return np.array(small.to_ndarray(), np.uint8, order="C")
