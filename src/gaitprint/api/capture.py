"""Checking a capture station's cameras, and looking after its recordings."""

import logging
import os
import time
from pathlib import Path

from gaitprint.api.recordings import remember_station
from gaitprint.api.station import Station, StationStatus
from gaitprint.capture.feed import CameraStatus
from gaitprint.capture.folder import CaptureFolder
from gaitprint.capture.results import RecordedWalk
from gaitprint.capture.session import SessionPlan
from gaitprint.capture.settings import read_settings
from gaitprint.core.errors import InputError
from gaitprint.core.names import canonical_name
from gaitprint.formats.destinations import new_folder, writing
from gaitprint.gallery.store import open_gallery

__all__ = [
    "CameraStatus",
    "RecordedWalk",
    "SessionPlan",
    "Station",
    "StationStatus",
    "check_cameras",
    "erase_recordings",
    "link_station",
]

log = logging.getLogger(__name__)

_CHECK_S = 2.0


def check_cameras(settings: str | os.PathLike[str], *, out: str | os.PathLike[str] | None = None) -> list[CameraStatus]:
    """Watch a station's cameras for two seconds.

    Parameters
    ----------
    settings : path
        The station's settings file; see :doc:`/docs/capture`.
    out : path, optional
        A new or empty folder for a picture from each camera, with the zones drawn on it.

    Returns
    -------
    list of CameraStatus
        Each camera's rate and drops. One that fails has a ``fault``, and raises nothing.

    Raises
    ------
    InputError
        If the settings can't be read, or `out` is not empty.
    """
    with Station(settings) as station:
        folder = None if out is None else new_folder(out)
        station.wait_for_cameras()
        time.sleep(_CHECK_S)
        cameras = station.status().cameras
        for camera in cameras:
            if folder and (jpeg := station.preview(camera.name, width_px=960)):
                with writing(folder / f"{camera.name}.jpg", private=True) as picture:
                    picture.write_bytes(jpeg)
        return cameras


def link_station(
    settings: str | os.PathLike[str], gallery: str | os.PathLike[str], *, passphrase: str | None = None
) -> Path:
    """Tell a gallery where a station's recordings are, so that erasure and renaming reach them.

    Recording into a gallery, or enrolling from the recordings, does this by itself.

    Parameters
    ----------
    settings : path
        The station's settings file; see :doc:`/docs/capture`.
    gallery : path
        The gallery's file.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    Path
        The folder of the recordings.

    Raises
    ------
    InputError
        If the settings or the gallery can't be read, or the gallery can't be written.
    """
    captures = CaptureFolder(read_settings(settings).recordings)
    with open_gallery(gallery, passphrase=passphrase) as store:
        remember_station(store, captures)
    return captures.folder


def erase_recordings(settings: str | os.PathLike[str], subject: str, *, missing_ok: bool = False) -> int:
    """Delete a subject's videos from a station's recordings, and their rows of its walks.csv.

    Galleries are left as they are; `forget` erases from both.

    Parameters
    ----------
    settings : path
        The station's settings file; see :doc:`/docs/capture`.
    subject : str
        Who was recorded.
    missing_ok : bool, default False
        Say nothing if no walk of theirs is listed.

    Returns
    -------
    int
        How many walks were deleted.

    Raises
    ------
    InputError
        If the settings can't be read, or no walk of the subject is listed. Where a gallery is linked to the recordings,
        the latter is only a warning, as `forget` may have erased them.
    """
    captures = CaptureFolder(read_settings(settings).recordings)
    if (erased := captures.erase(canonical_name(subject))) or missing_ok:
        return erased
    if captures.token:
        log.warning(
            "%s: no walk of %s is listed; check the id, unless `forget` has erased them", captures.manifest, subject
        )
        return 0
    raise InputError(captures.manifest, f"no walk of {subject} is listed", "check the subject's id")
