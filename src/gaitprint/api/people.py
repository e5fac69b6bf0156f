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
    """What `forget` erased.

    Attributes
    ----------
    name : str
        Whose it was.
    walks, hull_walks, passes, frames : int
        How much, counted as in `Person`.
    recordings : int
        The capture stations' recordings.
    cases : int
        The cases that were erased whole.
    case_titles : dict of int to str
        Their titles, by their ids.
    """

    recordings: int
    cases: int
    case_titles: dict[int, str]


@dataclass(frozen=True)
class Unenrolled:
    """Someone who has no walk in a gallery, but of whom it knows.

    Attributes
    ----------
    name : str
        As `forget` and `rename` take it.
    recordings : int
        The capture stations' recordings of them.
    cases : int
        The cases that mention them.
    """

    name: str
    recordings: int
    cases: int


def list_people(gallery: str | os.PathLike[str], *, passphrase: str | None = None) -> list[Person]:
    """List everyone who is enrolled in a gallery.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of Person
        In alphabetical order.

    Raises
    ------
    InputError
        If the gallery can't be read.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        return store.people()


def list_unenrolled(gallery: str | os.PathLike[str], *, passphrase: str | None = None) -> list[Unenrolled]:
    """List everyone else whom `forget` can erase: people who were only recorded, or are only in cases.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of Unenrolled
        In alphabetical order.

    Raises
    ------
    InputError
        If the gallery can't be read. A station's list that can't be read gives only a warning.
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
    """Erase a person or one of their walks, for good.

    All that was derived from it goes too, and so do the capture stations' videos of it. The cache of evaluations and
    the temporary files of killed commands are cleared, as neither says whose masks it holds.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        Someone in `list_people` or `list_unenrolled`.
    walk_id : int, optional
        Erase only this walk, by its id in `list_walks`.
    keep_recordings : bool, default False
        Leave the capture stations' folders as they are.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    Erasure
        How much was erased.

    Raises
    ------
    InputError
        If there is nothing of that person, or the walk is not theirs.

    Notes
    -----
    It doesn't ask first. It can't reach your own footage, backups, reports or exports; see :doc:`/docs/privacy`.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> _ = gaitprint.enroll("new.gallery", "p01", side_walk(1))
    >>> gaitprint.forget("new.gallery", "p01").walks
    1
    >>> gaitprint.list_people("new.gallery")
    []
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
        walks, cases = _counted(store, name, walk_ids), _case_titles(store)
        # The gallery comes last, so that an interrupted erasure can be run again.
        recordings = sum(captures.erase_rows(rows) for captures, rows in recorded)
        clear_cache()
        sweep_scratch()
        if is_known:
            # A name that a case mentions outlives its last walk, or no later erasure could find that case.
            store.forget(name, None if held.walk_ids == walk_ids and not held.cases else walk_id)
        erased = {case: cases[case] for case in sorted(cases.keys() - _case_titles(store).keys())}
        return Erasure(**asdict(walks), recordings=recordings, cases=len(erased), case_titles=erased)


def _case_titles(store: Gallery) -> dict[int, str]:
    return dict(store.database.rows("SELECT id, title FROM cases"))


def _counted(store: Gallery, name: str, walk_ids: list[int]) -> Person:
    query = "SELECT kind = 'hulls', frames FROM passes WHERE recording_id = ?"
    passes = [row for walk_id in walk_ids for row in store.database.rows(query, [walk_id])]
    return Person(name, len(walk_ids), sum(row[0] for row in passes), len(passes), sum(row[1] for row in passes))
