"""Seeing and erasing who is enrolled or was recorded."""

import logging
import os
from collections import Counter
from dataclasses import asdict, dataclass

from gaitprint.api.recordings import capture_folders, recordings_of, subject_of
from gaitprint.capture.folder import capture_key
from gaitprint.core.errors import InputError
from gaitprint.core.names import canonical_name, name_order
from gaitprint.core.scratch import sweep_scratch
from gaitprint.evaluation.cache_folder import clear_cache
from gaitprint.gallery import editing
from gaitprint.gallery.stations import captures_of
from gaitprint.gallery.store import Gallery, Person, open_gallery

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Erasure(Person):
    """What was erased of a person: their walks, the capture stations' `recordings`, and whole `cases`."""

    recordings: int
    cases: int


@dataclass(frozen=True)
class Unenrolled:
    """Someone without a walk in the gallery, of whom there are capture `recordings`, or whom `cases` mention."""

    name: str
    recordings: int
    cases: int


def list_people(gallery: str | os.PathLike[str], *, passphrase: str | None = None) -> list[Person]:
    """Everyone who is enrolled, in alphabetical order."""
    with open_gallery(gallery, passphrase=passphrase) as store:
        return store.people()


def list_unenrolled(gallery: str | os.PathLike[str], *, passphrase: str | None = None) -> list[Unenrolled]:
    """Everyone else whom `forget` can erase: people who were recorded but never enrolled, or are only in cases.

    Raises:
        InputError: The gallery can't be read. A station's list that can't be read gives a warning.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        recorded = Counter[str]()
        for captures in capture_folders(store, warn=False):
            try:
                linked = captures_of(store.database, None, captures.token)
                recorded.update(subject_of(row) for row in captures.rows() if capture_key(row) not in linked)
            except (InputError, OSError) as error:
                log.warning("%s", error)
        names = {*recorded, *editing.names_without_walks(store.database)} - {"", *(one.name for one in store.people())}
        return [
            Unenrolled(name, recorded[name], editing.holdings(store.database, name).cases)
            for name in sorted(names, key=name_order)
        ]


def forget(
    gallery: str | os.PathLike[str],
    name: str,
    *,
    walk_id: int | None = None,
    keep_recordings: bool = False,
    passphrase: str | None = None,
) -> Erasure:
    """Erase a person or one of their walks, with all that was derived from it and the capture stations' videos of it.

    The cache of evaluations and the temporary files of killed commands go too: neither says whose masks it holds.

    Args:
        gallery: The gallery's file.
        name: Someone in `list_people` or `list_unenrolled`.
        walk_id: Erase only this walk, by its id in `list_walks`.
        keep_recordings: Leave the capture stations' folders as they are.
        passphrase: Of an encrypted gallery.

    Returns:
        How much was erased.

    Raises:
        InputError: There is nothing of that person, or the walk is not theirs.
    """
    name = canonical_name(name)
    with open_gallery(gallery, passphrase=passphrase) as store:
        database, held = store.database, editing.holdings(store.database, name)
        if walk_id is not None:
            editing.owner_of(database, walk_id, name)
        subject, walk_ids = (name, held.walk_ids) if walk_id is None else (None, [walk_id])
        recorded = [] if keep_recordings else list(recordings_of(store, subject, walk_ids))
        is_known = editing.person_id(database, name) is not None
        if not is_known and not any(rows for _, rows in recorded):
            raise store.no_one_named(name)
        walks, cases = _counted(store, name, walk_ids), database.value("SELECT count(*) FROM cases")
        # The gallery comes last, so that an interrupted erasure can be run again.
        recordings = sum(captures.erase_rows(rows) for captures, rows in recorded)
        clear_cache()
        sweep_scratch()
        if is_known:
            # A name that a case mentions outlives its last walk, or no later erasure could find that case.
            store.forget(name, None if held.walk_ids == walk_ids and not held.cases else walk_id)
        return Erasure(
            **asdict(walks), recordings=recordings, cases=cases - database.value("SELECT count(*) FROM cases")
        )


def _counted(store: Gallery, name: str, walk_ids: list[int]) -> Person:
    query = "SELECT kind = 'hulls', frames FROM passes WHERE recording_id = ?"
    passes = [row for walk_id in walk_ids for row in store.database.rows(query, [walk_id])]
    return Person(name, len(walk_ids), sum(row[0] for row in passes), len(passes), sum(row[1] for row in passes))
