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
    """`walk_ids` are the walks that were changed, and `recordings` counts the capture stations' that followed.

    They were those of `former_name`, and are now those of `name`, who `is_new` if no one had that name before.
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

    Args:
        gallery: The gallery's file.
        old: Someone in `list_people` or `list_unenrolled`.
        new: Their name from now on.
        merge: If someone has that name already, take the two for one person.
        passphrase: Of an encrypted gallery.

    Raises:
        InputError: There is no one named `old`, or `new` is taken. Nothing is changed.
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
    """File a walk, and its capture recording, under another person, who may be new.

    Args:
        gallery: The gallery's file.
        walk_id: The walk's id in `list_walks`, which it keeps.
        name: Who really walks in it.
        passphrase: Of an encrypted gallery.

    Raises:
        InputError: There is no such walk.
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
    """Replace the consent note of a person's walks, and of the capture recordings that they were read from.

    Args:
        gallery: The gallery's file.
        name: Who is enrolled.
        note: The new note; it may be empty.
        walk_id: Change only this walk, by its id in `list_walks`.
        passphrase: Of an encrypted gallery.

    Raises:
        InputError: No one of that name is enrolled, or the walk is not theirs.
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
