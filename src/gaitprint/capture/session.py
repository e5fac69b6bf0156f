"""One subject's turn in front of the cameras, in any of the three modes of Abdulsattar 2016, 4.4."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Literal

from gaitprint.capture.folder import SUFFIX, UNFINISHED, CaptureFolder, Row
from gaitprint.capture.recorder import POLL_S, End, Recorder
from gaitprint.capture.recording import Recording, VideoSummary
from gaitprint.capture.results import MissedWalk, RecordedWalk
from gaitprint.capture.settings import LONGEST_RECORDING_S
from gaitprint.core.errors import InputError, UsageError

log = logging.getLogger(__name__)

MARGIN_S = 1.0  # Recorded before the entry zone and after the exit, so that no step is cut.
_LONGEST_NOTE = 2000
# Enough frames for a walker to cross a zone unseen.
_BLINDING_DROPS = 5


@dataclass(frozen=True)
class SessionPlan:
    """Whom a `Station` is to record, and for how long.

    With neither `seconds` nor `walks`, it records until it is stopped.

    Parameters
    ----------
    subject : str
        Who walks.
    consent : str
        A note on the lawful basis, of 1 to 2,000 characters, which is kept with each walk.
    seconds : float, optional
        Record for this long, up to 600.
    walks : int, optional
        Record this many walks, each from the entry zone to the exit zone.
    role : {"gallery", "probe"}, default "gallery"
        Probes are recorded but never enrolled.

    Raises
    ------
    UsageError
        If the note is empty, a value is out of range, or both `seconds` and `walks` are given.
    """

    subject: str
    consent: str
    seconds: float | None = None
    walks: int | None = None
    role: Literal["gallery", "probe"] = "gallery"

    def __post_init__(self) -> None:
        if not 0 < len(self.consent.strip()) <= _LONGEST_NOTE:
            raise UsageError(f"a recording needs a note of the subject's consent, of up to {_LONGEST_NOTE} characters")
        if self.seconds is not None and self.walks is not None:
            raise UsageError("give a time or a number of walks, not both")
        if self.seconds is not None:
            check_duration(self.seconds)
        if self.walks is not None and self.walks < 1:
            raise UsageError(f"the number of walks must be at least 1, not {self.walks}")
        if self.role not in ("gallery", "probe"):
            raise UsageError(f"the role is gallery or probe, not {self.role}")


def check_duration(seconds: float) -> None:
    if not 0 < seconds <= LONGEST_RECORDING_S:
        raise UsageError(f"a recording lasts more than 0 and at most {LONGEST_RECORDING_S:g} s, not {seconds}")


class Session:
    """Runs on its own thread, and calls `recorded` with each walk once its files are closed, or else `missed`."""

    def __init__(
        self,
        plan: SessionPlan,
        recorder: Recorder,
        captures: CaptureFolder,
        recorded: Callable[[RecordedWalk], None],
        missed: Callable[[MissedWalk], None],
    ) -> None:
        self.plan, self._recorder, self._captures, self._recorded = plan, recorder, captures, recorded
        self._missed = missed
        self.walks_done, self.fault = 0, ""
        self._stop_s: float | None = None
        self._recording: Recording | None = None
        self._row: Row = {}
        self._crossings: SimpleQueue[tuple[End, float]] = SimpleQueue()
        self._longest_s, self._watchers = plan.seconds or LONGEST_RECORDING_S, set[str]()
        if plan.walks is None:
            recorder.require_live()
            self._begin(time.perf_counter())
        else:
            self._arm()
        self.thread = Thread(target=self._run, name="session", daemon=True)
        self.thread.start()

    @property
    def state(self) -> Literal["idle", "waiting", "recording"]:
        if not self.thread.is_alive():
            return "idle"
        return "waiting" if self.plan.walks and not self._recording else "recording"

    def stop(self) -> None:
        """A walk that is being recorded ends now, and is kept."""
        self._stop_s = self._stop_s or time.perf_counter()
        if recording := self._recording:
            recording.end_s = min(recording.end_s, self._stop_s)

    def _arm(self) -> None:
        if (zones := self._recorder.settings.zones) is None:
            raise UsageError("walks are triggered by zones, and the settings have no [zones.entry] and [zones.exit]")
        self._longest_s, self._watchers = zones.longest_walk_s + MARGIN_S, {zones.entry.camera, zones.exit.camera}
        self._recorder.require_live(self._watchers)
        self._captures.rows()
        self._recorder.crossings = self._crossings
        if self._recorder.beams[zones.entry.camera]["entry"].broken:
            self._crossings.put(("entry", time.perf_counter()))

    def _run(self) -> None:
        try:
            if self.plan.walks is None:
                self._keep()
            else:
                self._record_walks(self.plan.walks)
        except InputError as error:
            self.fault = str(error)
        except OSError as error:
            self.fault = str(cannot_write(self._captures, str(error.strerror)))
        finally:
            self._recorder.crossings = None

    def _record_walks(self, wanted: int) -> None:
        while self.walks_done < wanted and not self._stop_s:
            try:
                end, time_s = self._crossings.get(timeout=POLL_S)
            except Empty:
                if self._recording and self._recorder.is_over(self._recording):
                    self._give_up(self._recording, f"did not reach the exit zone in {self._longest_s - MARGIN_S:g} s")
                elif any(each.state == "ended" for each in self._recorder.cameras() if each.name in self._watchers):
                    self.fault = f"the footage ended after {self.walks_done} of {wanted} walks"
                    break
                continue
            if end == "entry":
                # Someone who comes back to the entry starts afresh.
                if self._recording:
                    self._give_up(self._recording, "the entry zone was crossed again before the exit zone")
                if self.walks_done < wanted:
                    self._begin(time_s - MARGIN_S)
            elif self._recording and time_s > self._recording.start_s + MARGIN_S:
                self._recording.end_s = min(time_s + MARGIN_S, self._recording.end_s)
                self._keep()
        self._keep()

    def _give_up(self, recording: Recording, cause: str) -> None:
        """End a recording in which no one reached the exit. It is discarded unless a camera's fault explains that."""
        down = any(each.state != "live" for each in self._recorder.cameras() if each.name in self._watchers)
        writers = [recording.writers.get(name) for name in self._watchers]
        if (
            down
            or recording.write_fault
            or any(not writer or writer.counter.dropped >= _BLINDING_DROPS for writer in writers)
        ):
            recording.end_s = min(recording.end_s, time.perf_counter())
            self._keep()
        else:
            self._recording = None
            self._recorder.finish(recording)
            self._captures.discard(recording.folder)
            self._missed(MissedWalk(self.plan.subject, self._row["started"], cause))
            log.warning(
                "the walk that began at %s is not kept: someone entered, but %s", self._row["started"][11:19], cause
            )

    def _begin(self, start_s: float) -> None:
        """Start a recording. Its row is written first, so that a process that is killed leaves its walk listed."""
        folder, names = self._captures.new_walk(self.plan.subject), list(self._recorder.settings.cameras)
        background = self._captures.background(self._recorder.live_cameras())
        lone = f"{names[0]}{SUFFIX}" if len(names) == 1 else ""
        started = datetime.now().astimezone() - timedelta(seconds=time.perf_counter() - start_s)
        self._row = {
            "path": (folder / lone).relative_to(self._captures.folder).as_posix(),
            "subject": self.plan.subject,
            "role": self.plan.role,
            "day": started.date().isoformat(),
            "recording": f"walks/{folder.name}",
            "consent": " ".join(self.plan.consent.split()),
            "background": (background / lone).relative_to(self._captures.folder).as_posix() if background else "",
            "started": started.isoformat(timespec="milliseconds"),
            "notes": UNFINISHED,
        }
        try:
            self._captures.put(self._row)
        except OSError:
            folder.rmdir()
            raise
        self._recording = self._recorder.begin(folder, start_s, start_s + self._longest_s)

    def _keep(self) -> None:
        """Wait for the end of the recording, if there is one, and hand it over."""
        if (recording := self._recording) is None:
            return
        while not self._recorder.is_over(recording):
            recording.end_s = min(recording.end_s, self._stop_s or recording.end_s)
            time.sleep(POLL_S)
        seconds = round(min(recording.end_s, time.perf_counter()) - recording.start_s, 2)
        cameras, self._recording = self._recorder.finish(recording), None
        if any(camera.frames for camera in cameras):
            self._hand_over(seconds, cameras)
        else:
            self._captures.discard(recording.folder)
            self.fault = "no frame came while recording, so nothing is kept"
        if recording.write_fault:
            raise cannot_write(self._captures, recording.write_fault)

    def _hand_over(self, seconds: float, cameras: list[VideoSummary]) -> None:
        row, folder = self._row, self._captures.folder
        background = row["background"] and str(folder / row["background"])
        path = str(folder / row["path"])
        walk = RecordedWalk(
            path, row["subject"], row["consent"], row["role"], seconds, cameras, background, started=row["started"]
        )
        self.walks_done += 1
        self._recorded(walk)
        self._captures.amend([row], {"notes": walk.notes})


def cannot_write(captures: CaptureFolder, cause: str) -> InputError:
    remedy = "the frames written so far are kept; make room or check the permissions, and start again"
    return InputError(captures.folder, f"nothing more can be written ({cause})", remedy)
