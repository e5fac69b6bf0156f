"""The rows of cases. Call what changes them inside a transaction.

A case's history is only added to. Every change adds an event, so the id of the last one is the case's version.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from gaitprint.core.errors import InputError
from gaitprint.gallery.database import Database, storable
from gaitprint.gallery.editing import drop_unused_names, person_id
from gaitprint.gallery.erasure import keep_only, zero_free_pages
from gaitprint.gallery.store import CASE_SURVIVORS, Gallery

Plain = dict[str, Any]
_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class CaseSummary:
    """One case of a gallery.

    Attributes
    ----------
    id : int
        What `case_history`, `repeat_case` and `delete_case` know it by.
    title : str
        As in the workbench.
    version : int
        The id of the last entry in its history.
    changed_utc : str
        The time of that entry.
    """

    id: int
    title: str
    version: int
    changed_utc: str


@dataclass(frozen=True)
class Event:
    """`name` is who was named and `candidates` whom a search ranked, by place. `details` holds no person's name."""

    id: int
    time_utc: str
    action: str
    details: Plain
    name: str | None
    candidates: Mapping[int, tuple[str, float]]


@dataclass(frozen=True)
class StoredClip:
    """`passes` are packed walks, by their ids."""

    id: int
    name: str
    sha256: str
    reading: Plain
    passes: Mapping[int, bytes]


def summaries(database: Database) -> list[CaseSummary]:
    """The newest first."""
    query = """SELECT cases.id, title, max(case_events.id), time_utc
        FROM cases JOIN case_events ON case_id = cases.id GROUP BY cases.id ORDER BY cases.id DESC"""
    return [CaseSummary(*row) for row in database.rows(query)]


def description(database: Database, case: int) -> tuple[str, str, Plain]:
    """Its title, notes and choices. Raises `InputError` if there is no such case."""
    query = "SELECT title, notes, choices FROM cases WHERE id = ?"
    for title, notes, choices in database.rows(query, [case]) if abs(case) <= _LARGEST_ID else []:
        return title, notes, json.loads(choices)
    raise InputError(database.path, f"there is no case {case}", "it may have been erased; list the cases again")


def version(database: Database, case: int) -> int | None:
    last: int | None = database.rows("SELECT max(id) FROM case_events WHERE case_id = ?", [case])[0][0]
    return last


def clips(database: Database, ids: Sequence[int]) -> list[StoredClip]:
    """In that order, without any that were removed."""
    passes = "SELECT id, walk FROM case_passes WHERE clip_id = ? ORDER BY id"
    return [
        StoredClip(clip, name, sha256, json.loads(reading), dict(database.rows(passes, [clip])))
        for clip in ids
        for name, sha256, reading in database.rows(
            "SELECT file_name, sha256, reading FROM case_clips WHERE id = ?", [clip]
        )
    ]


def history(database: Database, case: int) -> list[Event]:
    events = """SELECT case_events.id, time_utc, action, details, name
        FROM case_events LEFT JOIN people ON people.id = person_id WHERE case_id = ? ORDER BY case_events.id"""
    ranked = "SELECT place, name, score FROM case_candidates JOIN people ON id = person_id WHERE event_id = ?"
    return [
        Event(
            event, time, action, json.loads(details), name, {row[0]: row[1:] for row in database.rows(ranked, [event])}
        )
        for event, time, action, details, name in database.rows(events, [case])
    ]


def searched_before(database: Database, case: int, event: int) -> bool:
    """Whether the gallery had been searched by then, in this case or in another that has any of its footage."""
    query = """SELECT 1 FROM case_events WHERE action = 'search' AND id < :event AND (case_id = :case OR case_id IN (
        SELECT case_id FROM case_clips WHERE sha256 IN (SELECT sha256 FROM case_clips WHERE case_id = :case)))"""
    return bool(database.rows(query, {"case": case, "event": event}))


def add_case(database: Database, title: str, notes: str) -> int:
    return _insert(database, "cases", storable(title), storable(notes), "{}")


def add_clip(
    database: Database, case: int, name: str, sha256: str, reading: Plain, passes: Sequence[bytes]
) -> tuple[int, list[int]]:
    """The ids of the clip and of its passes."""
    clip = _insert(database, "case_clips", case, storable(name), sha256, json.dumps(reading))
    return clip, [_insert(database, "case_passes", clip, packed) for packed in passes]


def add_event(
    database: Database,
    case: int,
    action: str,
    details: Plain,
    name: str | None = None,
    scores: Mapping[str, float] | None = None,
) -> None:
    now, person = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S"), person_id(database, name) if name else None
    event = _insert(database, "case_events", case, person, now, action, json.dumps(details))
    for place, (candidate, score) in enumerate((scores or {}).items(), 1):
        row = [event, person_id(database, candidate), place, score]
        database.rows("INSERT INTO case_candidates VALUES (?, ?, ?, ?)", row)


def set_choices(database: Database, case: int, choices: Plain) -> None:
    database.rows("UPDATE cases SET choices = ? WHERE id = ?", [json.dumps(choices), case])


def set_description(database: Database, case: int, title: str, notes: str) -> None:
    database.rows("UPDATE cases SET title = ?, notes = ? WHERE id = ?", [storable(title), storable(notes), case])


def erase_footage(gallery: Gallery, case: int, sha256: str) -> None:
    """Every reading of one file in a case."""
    survivors = CASE_SURVIVORS | {"case_clips": "case_id != :case OR sha256 != :sha256"}
    zero_free_pages(gallery.database)
    keep_only(gallery.database, survivors, {"case": case, "sha256": sha256})


def erase_case(gallery: Gallery, case: int) -> None:
    zero_free_pages(gallery.database)
    keep_only(gallery.database, {"cases": "id != :case", **CASE_SURVIVORS}, {"case": case})
    drop_unused_names(gallery.database)


def _insert(database: Database, table: str, *values: object) -> int:
    database.rows(f"INSERT INTO {table} VALUES (NULL{', ?' * len(values)})", values)
    return int(database.value("SELECT last_insert_rowid()"))
