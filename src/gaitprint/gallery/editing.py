"""Changing whose a walk is, or its note. Call these inside a transaction.

A name stays in `people` for as long as it has a walk or a case mentions it, so that erasure can find that case.
"""

from typing import NamedTuple

from gaitprint.core.errors import InputError
from gaitprint.gallery.database import Database, storable

_IN_A_CASE = "SELECT person_id FROM case_events WHERE person_id NOT NULL UNION SELECT person_id FROM case_candidates"
_LARGEST_ID = 2**63 - 1


class Holdings(NamedTuple):
    """The ids of a person's walks, and the number of cases that name or rank them."""

    walk_ids: list[int]
    cases: int


def person_id(database: Database, name: str) -> int | None:
    return next((int(row[0]) for row in database.rows("SELECT id FROM people WHERE name = ?", [name])), None)


def holdings(database: Database, name: str) -> Holdings:
    person = [person_id(database, name)]
    cases = """SELECT count(DISTINCT case_id) FROM case_events
        WHERE person_id = ?1 OR id IN (SELECT event_id FROM case_candidates WHERE person_id = ?1)"""
    walks = database.rows("SELECT id FROM recordings WHERE person_id = ? ORDER BY id", person)
    return Holdings([row[0] for row in walks], database.rows(cases, person)[0][0])


def names_without_walks(database: Database) -> list[str]:
    return [
        row[0] for row in database.rows("SELECT name FROM people WHERE id NOT IN (SELECT person_id FROM recordings)")
    ]


def owner_of(database: Database, walk_id: int, expected: str | None = None) -> str:
    """Whose a walk is. Raises `InputError` if there is no such walk, or it isn't that of `expected`."""
    query = "SELECT name FROM recordings JOIN people ON people.id = person_id WHERE recordings.id = ?"
    rows = database.rows(query, [walk_id]) if abs(walk_id) <= _LARGEST_ID else []
    if rows and expected in (None, rows[0][0]):
        return str(rows[0][0])
    cause = f"walk {walk_id} is enrolled as {rows[0][0]!r}, not {expected!r}" if rows else f"there is no walk {walk_id}"
    raise InputError(database.path, cause, "see a person's walks with `gaitprint list GALLERY NAME`")


def rename(database: Database, old: str, new: str) -> None:
    """If `new` is there already, it takes over the walks of `old` and their places in cases."""
    source, target = person_id(database, old), person_id(database, new)
    if target is None:
        database.rows("UPDATE people SET name = ? WHERE id = ?", [new, source])
    elif source != target:
        for table in ("recordings", "case_events", "case_candidates"):
            database.rows(f"UPDATE {table} SET person_id = ? WHERE person_id = ?", [target, source])
        database.rows("DELETE FROM people WHERE id = ?", [source])


def move(database: Database, walk_id: int, name: str) -> None:
    """Cases keep their history: what was found under the former name stays under it."""
    database.rows("INSERT OR IGNORE INTO people (name) VALUES (?)", [name])
    database.rows("UPDATE recordings SET person_id = ? WHERE id = ?", [person_id(database, name), walk_id])
    drop_unused_names(database)


def drop_unused_names(database: Database) -> None:
    database.rows(f"DELETE FROM people WHERE id NOT IN (SELECT person_id FROM recordings UNION {_IN_A_CASE})")


def set_consent(database: Database, walk_ids: list[int], note: str) -> None:
    for walk_id in walk_ids:
        database.rows("UPDATE recordings SET consent = ? WHERE id = ?", [storable(note), walk_id])
