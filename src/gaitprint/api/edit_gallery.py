"""Putting a gallery right without enrolling again. The rows of capture stations' recordings follow each change."""

import os
from dataclasses import dataclass

from gaitprint.api.recordings import recordings_of, subject_of
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.names import canonical_name
from gaitprint.gallery import editing
from gaitprint.gallery.store import open_gallery


@dataclass(frozen=True)
class Change:
    """What `rename`, `move_walk` or `set_consent` changed.

    Attributes
    ----------
    name : str
        Whose the walks are now.
    former_name : str
        Whose they were.
    is_new : bool
        Whether no one had `name` before.
    walk_ids : list of int
        The walks that were changed.
    recordings : int
        How many of the capture stations' recordings were changed with them.
    """

    name: str
    former_name: str
    is_new: bool
    walk_ids: list[int]
    recordings: int


def rename(
    gallery: str | os.PathLike[str], old: str, new: str, *, merge: bool = False, passphrase: str | None = None
) -> Change:
    """Give a person another name, in the gallery, its cases and their capture recordings.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    old : str
        Someone in `list_people` or `list_unenrolled`.
    new : str
        Their name from now on.
    merge : bool, default False
        If someone has that name already, take the two for one person.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    Change
        The walks and recordings that have the new name.

    Raises
    ------
    InputError
        If no one is named `old`, or `new` is taken. Nothing is changed.
    UsageError
        If a name is empty, too long or holds a control character.
    """
    old, new = canonical_name(old), canonical_name(new)
    with open_gallery(gallery, passphrase=passphrase) as store, store.database.transaction():
        database, walk_ids = store.database, editing.holdings(store.database, old).walk_ids
        recorded = list(recordings_of(store, old, walk_ids))
        if editing.person_id(database, old) is None and not any(rows for _, rows in recorded):
            raise store.no_one_named(old)
        subjects = {subject_of(row) for captures, rows in recorded for row in captures.rows() if row not in rows}
        taken = new in subjects or editing.person_id(database, new) is not None
        if taken and new != old and not merge:
            raise InputError(gallery, f"someone is named {new!r} already", "add --merge if the two are one person")
        editing.rename(database, old, new)
        return Change(new, old, not taken, walk_ids, sum(captures.rename(rows, new) for captures, rows in recorded))


def move_walk(gallery: str | os.PathLike[str], walk_id: int, name: str, *, passphrase: str | None = None) -> Change:
    """File a walk, and its capture recording, under another person.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    walk_id : int
        The walk's id in `list_walks`, which it keeps.
    name : str
        Who really walks in it. They may be new to the gallery.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    Change
        Whose it was, and whose it is.

    Raises
    ------
    InputError
        If there is no such walk.
    UsageError
        If `name` is empty, too long or holds a control character.
    """
    name = canonical_name(name)
    with open_gallery(gallery, passphrase=passphrase) as store, store.database.transaction():
        former, is_new = editing.owner_of(store.database, walk_id), editing.person_id(store.database, name) is None
        editing.move(store.database, walk_id, name)
        recordings = sum(captures.rename(rows, name) for captures, rows in recordings_of(store, None, [walk_id]))
        return Change(name, former, is_new, [walk_id], recordings)


def set_consent(
    gallery: str | os.PathLike[str], name: str, note: str, *, walk_id: int | None = None, passphrase: str | None = None
) -> Change:
    """Replace the consent note of a person's walks, and of their capture recordings.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        Who is enrolled.
    note : str
        The new note. It may be empty.
    walk_id : int, optional
        Change only this walk, by its id in `list_walks`.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    Change
        The walks and recordings that have the new note.

    Raises
    ------
    InputError
        If no one of that name is enrolled, or the walk is not theirs.
    UsageError
        If `note` is not text.
    """
    name = canonical_name(name)
    if not isinstance(note, str):
        raise UsageError(f"a consent note is text, not {type(note).__name__}")
    with open_gallery(gallery, passphrase=passphrase) as store, store.database.transaction():
        if walk_id is not None:
            editing.owner_of(store.database, walk_id, name)
        if not (walk_ids := editing.holdings(store.database, name).walk_ids if walk_id is None else [walk_id]):
            raise store.no_one_named(name)
        editing.set_consent(store.database, walk_ids, note)
        cells = {"consent": " ".join(note.split())}
        recordings = sum(captures.amend(rows, cells) for captures, rows in recordings_of(store, None, walk_ids))
        return Change(name, name, False, walk_ids, recordings)
