"""A capture station: record a rig's cameras, and enrol the walks as they come."""

import logging
import os
import shutil
import time
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from threading import RLock
from typing import Literal, Self

import cv2

from gaitprint.api.enroll_apart import Job
from gaitprint.api.people import list_people
from gaitprint.api.recorded_walks import RecordedWalks, checked_for_enrolment
from gaitprint.api.recordings import remember_station
from gaitprint.capture.feed import CameraStatus
from gaitprint.capture.folder import CaptureFolder
from gaitprint.capture.recorder import POLL_S, Recorder
from gaitprint.capture.recording import VideoSummary
from gaitprint.capture.results import MissedWalk, RecordedWalk
from gaitprint.capture.session import Session, SessionPlan, cannot_write, check_duration
from gaitprint.capture.settings import read_settings
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.names import canonical_name
from gaitprint.core.scratch import scratch_folder
from gaitprint.formats.destinations import new_folder
from gaitprint.gallery.database import gallery_exists
from gaitprint.gallery.store import open_gallery

log = logging.getLogger(__name__)

_BACKGROUND_S = 1.0
_PREVIEW_WIDTHS_PX = (16, 4096)


@dataclass(frozen=True)
class StationStatus:
    """What a `Station` is doing.

    Attributes
    ----------
    state : {"idle", "waiting", "recording"}
        It is waiting until someone crosses the entry zone.
    subject : str
        That of the latest session, or empty.
    walks_done : int
        How many walks that session has recorded.
    walks_wanted : int or None
        How many it was to record.
    has_zones : bool
        Whether the settings have an entry and an exit zone.
    background : str
        The empty shot that a walk would get with the cameras that are live now, or empty.
    fault : str
        What went wrong in the latest session, or empty.
    cameras : list of CameraStatus
        One for each camera.
    walks : list of RecordedWalk
        Those of all the station's sessions.
    missed : list of MissedWalk
        Those that were begun and not kept.
    plan : SessionPlan or None
        That of the latest session.
    background_time : str
        When `background` was taken, in ISO 8601.
    connected : bool
        Whether it holds its cameras.
    enrolling : bool
        Whether recorded walks are enrolled.
    segmenter : str
        How people are found in those walks.
    """

    state: Literal["idle", "waiting", "recording"]
    subject: str
    walks_done: int
    walks_wanted: int | None
    has_zones: bool
    background: str
    fault: str
    cameras: list[CameraStatus]
    walks: list[RecordedWalk]
    missed: list[MissedWalk]
    plan: SessionPlan | None
    background_time: str
    connected: bool
    enrolling: bool
    segmenter: str


class Station:
    """A rig's live cameras, from which walks are recorded and enrolled.

    The cameras connect in the background. Use it in a ``with`` block, or call `close`. Any thread may call it.

    Parameters
    ----------
    settings : path
        The station's settings file; see :doc:`/docs/capture`.
    gallery : path, optional
        It is told where the recordings are, so that `gaitprint.forget` reaches them.
    enroll : bool, default True
        Enrol each walk but the probes in that gallery, once it is recorded.
    segmenter : str, optional
        How people are found in those walks. By default as the settings say.
    passphrase : str, optional
        That of an encrypted gallery.

    Raises
    ------
    InputError
        If the settings, their rig, the gallery or the person model can't be used.

    See Also
    --------
    rehearse : Simulated cameras to try it on.
    """

    def __init__(
        self,
        settings: str | os.PathLike[str],
        *,
        gallery: str | os.PathLike[str] | None = None,
        enroll: bool = True,
        segmenter: str | None = None,
        passphrase: str | None = None,
    ) -> None:
        self._file, self._chosen_segmenter = settings, segmenter
        self._gallery, self._passphrase = None if gallery is None else str(Path(gallery).absolute()), passphrase
        self._busy, self._connected, self._closed = RLock(), False, False
        self._session: Session | None = None
        self._walks = RecordedWalks()
        self.connect(enroll=enroll)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def connect(self, *, enroll: bool = True) -> None:
        """After `disconnect`, read the settings again and open their cameras.

        Parameters
        ----------
        enroll : bool, default True
            Enrol the walks from now on, if the station has a gallery.

        Raises
        ------
        InputError
            If the settings, their rig, the gallery or the person model can't be used.
        UsageError
            If the station is closed.
        """
        with self._busy:
            if self._closed:
                raise UsageError("this station is closed")
            if self._connected:
                return
            settings, self._enrolling = read_settings(self._file), enroll and self._gallery is not None
            self._segmenter = self._chosen_segmenter or settings.segmenter
            # What would fail an enrolment should show before anyone walks.
            self._rig = checked_for_enrolment(settings, self._file, self._segmenter) if self._enrolling else ""
            if self._gallery and gallery_exists(self._gallery):
                list_people(self._gallery, passphrase=self._passphrase)
            self._settings, self._captures = settings, CaptureFolder(settings.recordings)
            self._recorder, self._connected = Recorder(settings), True

    def status(self) -> StationStatus:
        """Say what the station is doing.

        Returns
        -------
        StationStatus
            Its cameras, its latest session and its walks, as they are now.
        """
        self._follow_erasures()
        session, background = self._session, self._captures.background(self._recorder.live_cameras())
        shot = datetime.fromtimestamp(background.stat().st_mtime).astimezone() if background else None
        return StationStatus(
            state=session.state if session else "idle",
            subject=session.plan.subject if session else "",
            walks_done=session.walks_done if session else 0,
            walks_wanted=session.plan.walks if session else None,
            has_zones=self._settings.zones is not None,
            background=str(background or ""),
            fault=session.fault if session else "",
            cameras=self._recorder.cameras(),
            walks=self._walks.all(),
            missed=list(self._walks.missed),
            plan=session.plan if session else None,
            background_time=shot.isoformat(timespec="seconds") if shot else "",
            connected=self._connected,
            enrolling=self._enrolling,
            segmenter=self._segmenter,
        )

    def wait_for_cameras(self) -> list[CameraStatus]:
        """Wait until each camera has sent a picture or failed to.

        Returns
        -------
        list of CameraStatus
            One for each camera.
        """
        return self._recorder.connected_cameras()

    def preview(self, camera: str, *, width_px: int = 480) -> bytes | None:
        """Get a camera's latest picture, with the zones drawn on it.

        Parameters
        ----------
        camera : str
            Its name in the settings.
        width_px : int, default 480
            From 16 to 4096 pixels.

        Returns
        -------
        bytes or None
            A JPEG picture, or None until the camera has sent one.

        Raises
        ------
        UsageError
            If there is no such camera, or the width is out of range.
        """
        if camera not in self._settings.cameras:
            raise UsageError(f"there is no camera {camera}; choose from {', '.join(self._settings.cameras)}")
        if not _PREVIEW_WIDTHS_PX[0] <= width_px <= _PREVIEW_WIDTHS_PX[1]:
            raise UsageError("a preview is from {} to {} pixels wide".format(*_PREVIEW_WIDTHS_PX))
        picture = self._recorder.preview(camera, width_px)
        return None if picture is None else cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()

    def shoot_background(self) -> Path:
        """Record a second of the empty scene, for the walks of the next two hours.

        A shot that lacks a camera serves only the walks that lack it too.

        Returns
        -------
        Path
            Its folder.

        Raises
        ------
        InputError
            If no frame comes, or it can't be written.
        UsageError
            If a session is running, or the cameras are not connected.
        """
        # Taken elsewhere first, so that half a shot is never used.
        with self._busy, scratch_folder() as scratch:
            self._require_idle()
            self._recorder.require_live()
            cameras = self._shoot(scratch, _BACKGROUND_S)
            folder = self._captures.new_background()
            for video in scratch.iterdir():
                shutil.move(video, folder)
        if absent := ", ".join(camera.camera for camera in cameras if not camera.frames):
            log.warning("this background lacks %s, and serves only while that is down; shoot it again then", absent)
        return folder

    def shoot(self, out: str | os.PathLike[str], *, seconds: float) -> Path:
        """Record footage that is no walk, such as of a calibration board.

        Parameters
        ----------
        out : path
            A new or empty folder, for a video from each camera.
        seconds : float
            How long to record, up to 600.

        Returns
        -------
        Path
            That folder.

        Raises
        ------
        InputError
            If no frame comes, or `out` is not empty or can't be written.
        UsageError
            If `seconds` is out of range, a session is running, or the cameras are not connected.
        """
        check_duration(seconds)
        with self._busy:
            self._require_idle()
            self._recorder.require_live()
            self._shoot(folder := new_folder(out).absolute(), seconds)
            return folder

    def start(self, plan: SessionPlan) -> None:
        """Begin a session, and return as soon as the cameras are recording or waiting for the walker.

        Parameters
        ----------
        plan : SessionPlan
            Who is recorded, and for how long.

        Raises
        ------
        InputError
            If the gallery or the recordings can't be written, or the cameras that it needs are not live.
        UsageError
            If a session is running, the cameras are not connected, or the plan counts walks and there are no zones.
        """
        plan = replace(plan, subject=canonical_name(plan.subject))
        with self._busy:
            self._require_idle()
            try:
                if self._gallery:
                    with open_gallery(self._gallery, create=True, passphrase=self._passphrase) as store:
                        remember_station(store, self._captures)
                self._session = Session(plan, self._recorder, self._captures, self._recorded, self._walks.missed.append)
            except OSError as error:
                raise cannot_write(self._captures, str(error.strerror)) from None

    def stop(self) -> None:
        """End the session, if there is one, and return once its files are closed. A walk under way is kept."""
        if session := self._session:
            session.stop()
            session.thread.join()

    def pass_picture(self, path: str, track: int) -> bytes | None:
        """Show who walks in one pass of a recorded walk.

        Parameters
        ----------
        path : str
            That of a `RecordedWalk`.
        track : int
            That of one of its ``passes``.

        Returns
        -------
        bytes or None
            A JPEG picture, or None if there is none of that pass.
        """
        return self._walks.picture(path, track)

    def enroll_pass(self, path: str, track: int) -> None:
        """Queue the enrolment of one pass of a recorded walk, which you have seen to be the subject's.

        Parameters
        ----------
        path : str
            That of a `RecordedWalk`.
        track : int
            That of one of its ``passes``.

        Raises
        ------
        UsageError
            If no such pass waits to be enrolled, or the walk is being enrolled just now.
        """
        self._walks.choose(path, track)

    def forget(self, subject: str) -> None:
        """Drop a subject from `status`, before they are erased. No file is touched.

        Parameters
        ----------
        subject : str
            Who was recorded.

        Raises
        ------
        UsageError
            If they are still being recorded or enrolled, which would undo the erasure.
        """
        subject = canonical_name(subject)
        with self._busy:
            now = self.status()
            pending = any(walk.subject == subject and walk.enrolment == "pending" for walk in now.walks)
            if (now.subject == subject and now.state != "idle") or pending:
                raise UsageError(f"{subject} is still being recorded or enrolled; stop the session, and try again")
            self._drop(subject)

    def disconnect(self, *, stop: bool = False) -> None:
        """Let go of the cameras. Enrolments go on.

        Parameters
        ----------
        stop : bool, default False
            End a running session first.

        Raises
        ------
        UsageError
            If a session is running, and `stop` is False.
        """
        with self._busy:
            if self._connected:
                self.stop() if stop else self._require_idle()
                self._connected = False
                self._recorder.close()

    def close(self) -> None:
        """Stop, let go of the cameras, and wait for the enrolments."""
        with self._busy:
            self._closed = True
            self.disconnect(stop=True)
            self._walks.close()

    def _require_idle(self) -> None:
        if not self._connected:
            raise UsageError("this station is closed" if self._closed else "the cameras are not connected")
        if self._session and self._session.state != "idle":
            raise UsageError(f"the session of {self._session.plan.subject} is still running; stop it first")

    def _follow_erasures(self) -> None:
        """Another process may have erased recordings."""
        gone = [walk for walk in self._walks.all() if not Path(walk.path).exists()]
        self._walks.drop(gone)
        for subject in {walk.subject for walk in gone} - {walk.subject for walk in self._walks.all()}:
            self._drop(subject)

    def _drop(self, subject: str) -> None:
        self._walks.drop_subject(subject)
        if (session := self._session) and session.plan.subject == subject and session.state == "idle":
            self._session = None

    def _shoot(self, folder: Path, seconds: float) -> list[VideoSummary]:
        now_s = time.perf_counter()
        recording = self._recorder.begin(folder, now_s, now_s + seconds)
        try:
            while not self._recorder.is_over(recording):
                time.sleep(POLL_S)
        finally:
            cameras = self._recorder.finish(recording)
        if recording.write_fault:
            raise cannot_write(self._captures, recording.write_fault)
        if not any(camera.frames for camera in cameras):
            raise InputError(self._file, "no frame came while recording", "check the cameras, or record for longer")
        return cameras

    def _recorded(self, walk: RecordedWalk) -> None:
        job = None
        if self._gallery and self._enrolling and walk.role != "probe":
            job = Job(
                self._gallery,
                walk.subject,
                walk.path,
                self._rig,
                walk.background,
                walk.consent,
                self._passphrase,
                self._segmenter,
            )
        self._walks.add(walk, job)
