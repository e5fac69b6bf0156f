"""A gallery's ties to the recordings of capture stations, by which erasure and corrections reach them."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gaitprint.capture.folder import CaptureFolder, Row, capture_folder_of, capture_key
from gaitprint.core.errors import InputError
from gaitprint.core.names import visible_name
from gaitprint.gallery.stations import add_station, captures_of, link_capture, stations
from gaitprint.gallery.store import Gallery

log = logging.getLogger(__name__)


def remember_station(gallery: Gallery, captures: CaptureFolder) -> None:
    """From now on, erasing someone from the gallery reaches this folder."""
    add_station(gallery.database, captures.claim_token(), captures.folder)


def is_captured(walk: Path) -> bool:
    """Whether a capture station recorded this WALK."""
    with suppress(InputError, OSError):
        return capture_folder_of(walk) is not None
    return False


def remember_capture(gallery: Gallery, walk: str | os.PathLike[str], sha256: str) -> None:
    """If a capture station recorded this WALK, tie what was enrolled from it to the recording."""
    try:
        if found := capture_folder_of(Path(walk)):
            captures, row = found
            remember_station(gallery, captures)
            link_capture(gallery.database, sha256, captures.claim_token(), capture_key(row))
    except (InputError, OSError) as error:
        log.warning("%s: erasing its person from the gallery won't reach this recording (%s)", walk, error)


def capture_folders(gallery: Gallery, *, warn: bool = True) -> Iterator[CaptureFolder]:
    """The folders of the gallery's stations. Another folder in the place of one is never taken for it."""
    known = stations(gallery.database)
    found = {one.token: next((at for at in one.places if CaptureFolder(at).token == one.token), None) for one in known}
    for token, places in known:
        if folder := found[token]:
            yield CaptureFolder(folder)
        elif warn and not any(place in found.values() for place in places):
            remedy = "if they were moved or their disk is away, use `gaitprint capture link` and run this again"
            log.warning(
                "the capture recordings that were in %s can't be found, and are not reached; %s", places[-1], remedy
            )


def recordings_of(gallery: Gallery, name: str | None, walk_ids: list[int]) -> Iterator[tuple[CaptureFolder, list[Row]]]:
    """Each station's rows that have this subject, or from which one of these walks was enrolled."""
    for captures in capture_folders(gallery):
        linked = captures_of(gallery.database, walk_ids, captures.token)
        yield captures, [row for row in captures.rows() if subject_of(row) == name or capture_key(row) in linked]


def subject_of(row: Row) -> str:
    return visible_name(row.get("subject", ""))
