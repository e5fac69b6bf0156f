"""People and their walks in a gallery file. Listing and erasing load none of the slow libraries that walks need."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Protocol

import zstandard

from gaitprint.core.errors import InputError
from gaitprint.core.names import canonical_name, name_order
from gaitprint.gallery.database import DamagedGalleryError, Database, connected, gallery_exists, storable
from gaitprint.gallery.erasure import delete_rows, keep_only, zero_free_pages

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions
    from gaitprint.core.walk import AnyWalk, Origin

_JOINED = "people JOIN recordings ON person_id = people.id JOIN passes ON recording_id = recordings.id"
# Format 1 didn't record the segmenter, and its default was this one.
SEGMENTER = "ifnull((SELECT segmenter FROM segmentations WHERE recording_id = recordings.id), 'background')"
_PASS_COLUMNS = (
    "passes.id, name, recording_id, file_name, sha256, printf('%s-%s/%s', start_s, end_s, track), consent, "
    f"kind = 'hulls', {SEGMENTER}"
)
# Each table that says whose a walk is, what it says as one number, and the index that repeats it.
_OWNERS = (
    ("recordings", "person_id", "recordings_by_person"),
    ("passes", "1009 * recording_id + 2 * frames + (kind = 'hulls')", "passes_by_recording"),
)
_ERASED = "SELECT id FROM recordings WHERE person_id = :person OR id = :walk"
CASE_SURVIVORS = {
    "case_clips": "case_id IN (SELECT id FROM cases)",
    "case_passes": "clip_id IN (SELECT id FROM case_clips)",
    "case_events": "case_id IN (SELECT id FROM cases)",
    "case_candidates": "event_id IN (SELECT id FROM case_events) AND person_id IN (SELECT id FROM people)",
}
# The large tables, each with the column of its blobs and the rows that go with some passes.
_DERIVED_ROWS = {
    "passes": ("walk", "id IN erased_passes"),
    "signatures": ("arrays", "pass_id IN erased_passes"),
    # All that a method has made of anyone depends on the passes that it learnt from.
    "fitted_blocks": (
        "arrays",
        """method IN (SELECT method FROM fitted_on WHERE pass_id IN erased_passes)
        OR EXISTS (SELECT 1 FROM erased_passes WHERE id BETWEEN first_pass_id AND last_pass_id)""",
    ),
}
# Each other table's rows that outlive a person or a walk, once the tables before it have lost theirs.
_SURVIVORS = {
    # A case in which the person was named may hold their walk, and one of the same footage does.
    "cases": f"""id NOT IN (SELECT case_id FROM case_events WHERE person_id = :person
        UNION SELECT case_id FROM case_clips WHERE sha256 IN (SELECT sha256 FROM recordings WHERE id IN ({_ERASED})
            UNION SELECT sha256 FROM camera_footage WHERE recording_id IN ({_ERASED})))""",
    "people": "id IS NOT :person",
    "recordings": "id IS NOT :walk AND person_id IN (SELECT id FROM people)",
    "captures": "recording_id IN (SELECT id FROM recordings)",
    "thumbnails": "pass_id NOT IN erased_passes",
    "fitted_on": "method IN (SELECT method FROM fitted_blocks)",
    "segmentations": "recording_id IN (SELECT id FROM recordings)",
    "camera_footage": "recording_id IN (SELECT id FROM recordings)",
    **CASE_SURVIVORS,
}


@dataclass(frozen=True)
class Person:
    """How much of one person is enrolled.

    Attributes
    ----------
    name : str
        As the gallery spells it.
    walks : int
        The recordings that were enrolled.
    hull_walks : int
        Those of them that are in 3D.
    passes : int
        The crossings of the view in all the recordings.
    frames : int
        The frames in all the passes.
    """

    name: str
    walks: int
    hull_walks: int
    passes: int
    frames: int


@dataclass(frozen=True)
class StoredPass:
    """`part` tells apart recordings that were cut from one file."""

    id: int
    person: str
    recording_id: int
    file_name: str
    sha256: str
    part: str
    consent: str
    in_3d: bool
    segmenter: str


class _Footage(Protocol):
    @property
    def person(self) -> str: ...
    @property
    def sha256(self) -> str: ...
    @property
    def part(self) -> str: ...


def passes_sha256(passes: Iterable[_Footage]) -> str:
    """Names a set of enrolled footage, whatever its order and whatever is cached."""
    return hashlib.sha256(
        "\n".join(sorted(f"{one.sha256} {one.part} {one.person}" for one in passes)).encode()
    ).hexdigest()


def passes_changed(path: str | os.PathLike[str]) -> InputError:
    return InputError(path, "someone was erased or changed while the gallery was in use", "try again")


def commonest_segmenter(segmenters: Iterable[str]) -> str:
    """Of those of some recordings; "" for none. New footage is read with it, so that its masks are like theirs."""
    counts = Counter(segmenters)
    return max(sorted(counts), key=counts.__getitem__, default="")


@dataclass(frozen=True)
class Gallery:
    """An open gallery; get one from `open_gallery`."""

    database: Database

    @property
    def path(self) -> Path:
        return self.database.path

    def add(self, name: str, passes: Sequence["AnyWalk"], part: "ReadOptions", consent: str = "") -> bool:
        """Store the passes read from `part` of one file, all or none. False if they were there already."""
        from gaitprint.core.walk import HullWalk
        from gaitprint.formats.packing import pack_walk
        from gaitprint.gallery.thumbnails import thumbnail

        name, origin = canonical_name(name), passes[0].origin
        # The folders above a file can give away more than its name.
        file_name = storable(PurePath(origin.name).name)
        packed = [pack_walk(replace(walk, origin=replace(walk.origin, name=file_name))) for walk in passes]
        origin = replace(origin, sha256=origin.sha256 or hashlib.sha256(b"".join(packed)).hexdigest())
        thumbnails = [thumbnail(walk).tobytes() for walk in passes]
        with self.database.transaction():
            if self.holds(name, origin, part):
                return False
            self.database.rows("INSERT OR IGNORE INTO people (name) VALUES (?)", [name])
            self.database.rows(
                "INSERT INTO recordings SELECT NULL, id, ?, ?, ?, ?, ?, ? FROM people WHERE name = ?",
                [file_name, origin.sha256, part.start_s, part.end_s, part.track, storable(consent), name],
            )
            recording_id = self.database.value("SELECT last_insert_rowid()")
            self.database.rows(
                "INSERT INTO segmentations VALUES (?, ?)", [recording_id, max(passes, key=len).segmenter]
            )
            for sha256 in origin.camera_hashes:
                self.database.rows("INSERT INTO camera_footage VALUES (?, ?)", [recording_id, sha256])
            for walk, content, cells in zip(passes, packed, thumbnails, strict=True):
                kind = "hulls" if isinstance(walk, HullWalk) else "silhouettes"
                row = [recording_id, kind, len(walk), content]
                self.database.rows("INSERT INTO passes VALUES (NULL, ?, ?, ?, ?)", row)
                self.database.rows("INSERT INTO thumbnails VALUES (last_insert_rowid(), ?)", [cells])
        return True

    def people(self, name: str | None = None) -> list[Person]:
        """Everyone or one person, in alphabetical order."""
        columns = "name, count(DISTINCT recording_id), sum(kind = 'hulls'), count(*), sum(frames)"
        return [
            Person(*row)
            for row in sorted(self._select(columns, name, "GROUP BY name"), key=lambda row: name_order(row[0]))
        ]

    def passes(self, name: str | None = None) -> list[StoredPass]:
        """Everyone's passes or one person's, in the order of enrolment."""
        return [StoredPass(*row) for row in self._select(_PASS_COLUMNS, name, "ORDER BY passes.id")]

    def pass_ids(self, name: str) -> list[int]:
        """One person's, or none if no one has that name."""
        return [row[0] for row in self.database.rows(f"SELECT passes.id FROM {_JOINED} WHERE name = ?", [name])]

    def passes_by_id(self, ids: Iterable[int]) -> list[StoredPass]:
        """In that order, without any that have been erased."""
        query = f"SELECT {_PASS_COLUMNS} FROM {_JOINED} WHERE passes.id = ?"
        return [StoredPass(*row) for pass_id in ids for row in self.database.rows(query, [pass_id])]

    def segmenter(self) -> str:
        """What made the masks of most walks; "" if there are none."""
        return commonest_segmenter(row[0] for row in self.database.rows(f"SELECT {SEGMENTER} FROM recordings"))

    def recordings(self, name: str) -> list[dict[str, Any]]:
        """One person's rows of that table, in full."""
        columns = ["id", "file_name", "sha256", "start_s", "end_s", "track", "consent"]
        query = f"SELECT {', '.join(columns)} FROM recordings WHERE person_id = ? ORDER BY id"
        return [dict(zip(columns, row, strict=True)) for row in self.database.rows(query, [self._person_id(name)])]

    def walk(self, pass_id: int) -> "AnyWalk":
        from gaitprint.formats.packing import unpack_walk

        rows = self.database.rows("SELECT walk FROM passes WHERE id = ?", [pass_id])
        if not rows:
            raise passes_changed(self.path)
        try:
            return unpack_walk(rows[0][0])
        except zstandard.ZstdError:
            raise DamagedGalleryError(self.path) from None

    def forget(self, name: str, walk_id: int | None = None) -> None:
        """Erase a person, or one walk, and all that was derived from them, wholly or not at all."""
        database = self.database
        with database.transaction():
            person = {"person": self._person_id(name) if walk_id is None else None, "walk": walk_id}
            database.recall()
            passes = f"SELECT id FROM passes WHERE recording_id IN ({_ERASED})"
            database.rows(f"CREATE TEMP TABLE erased_passes AS {passes}", person)
            zero_free_pages(database)
            for table, (column, erased) in _DERIVED_ROWS.items():
                delete_rows(database, table, column, erased)
            keep_only(database, _SURVIVORS, person)
            database.rows("DROP TABLE erased_passes")

    def no_one_named(self, name: str) -> InputError:
        return InputError(self.path, f"no one named {name!r} is enrolled", "see the names with `gaitprint list`")

    def _select(self, columns: str, name: str | None, ending: str) -> list[Any]:
        whose, person = ("", []) if name is None else ("WHERE people.id = ?", [self._person_id(name)])
        rows = self.database.rows(f"SELECT {columns} FROM {_JOINED} {whose} {ending}", person)
        if name is not None and not rows:
            raise self.no_one_named(name)
        return rows

    def _person_id(self, name: str) -> int:
        rows = self.database.rows("SELECT id FROM people WHERE name = ?", [canonical_name(name)])
        if not rows:
            raise self.no_one_named(name)
        return int(rows[0][0])

    def holds(self, name: str, origin: "Origin", part: "ReadOptions") -> bool:
        """Whether this part of this file is enrolled as `name`. Raises `InputError` if it clashes with what is."""
        start_s, end_s = part.start_s or 0, part.end_s or math.inf
        overlapping = self.database.rows(
            """SELECT name, ifnull(start_s, 0) = :start AND ifnull(end_s, 9e999) = :end, track
            FROM recordings JOIN people ON people.id = person_id
            WHERE sha256 = :sha256 AND ifnull(start_s, 0) < :end AND ifnull(end_s, 9e999) > :start""",
            {"sha256": origin.sha256, "start": start_s, "end": end_s},
        )
        for owner, same_part, track in overlapping:
            if same_part and None not in (track, part.track) and track != part.track:
                continue
            if owner != name:
                cause = f"this footage is already enrolled as {owner!r}"
                raise InputError(origin.name, cause, "check the name, or forget that person first")
            if same_part and track in (None, part.track):
                return True
            cause = "part of this footage is already enrolled"
            raise InputError(origin.name, cause, "pick another part with --start and --end, or another --track")
        return False


@contextmanager
def open_gallery(
    path: str | os.PathLike[str], *, create: bool = False, passphrase: str | None = None
) -> Iterator[Gallery]:
    """Open a gallery file. With `create`, a missing one is made, encrypted if there is a passphrase."""
    with connected(Path(path), create=create, passphrase=passphrase) as database:
        if not database.known_sound:
            _check_owners(database)
        yield Gallery(database)


def _check_owners(database: Database) -> None:
    """Walks have checksums of their own. Damage to the rows around them could give one to the wrong person."""
    database.check("people")
    # SQLite's own check of the others would read every walk, and look up every hash. Sums need no order.
    for table, owner, index in _OWNERS:
        sums = f"SELECT count(*), total(id), total({owner}), total(id * ({owner}) % 1000003) FROM main.{table}"
        # In one statement, or a writer's commit between the two would look like damage.
        if not database.value(f"SELECT ({sums} NOT INDEXED) = ({sums} INDEXED BY {index})"):
            raise DamagedGalleryError(database.path)


def as_enrolled(options: "ReadOptions", path: str | os.PathLike[str], passphrase: str | None) -> "ReadOptions":
    """The options with which `auto` reads footage as a gallery's was read, if there is that gallery."""
    if not gallery_exists(path):
        return options
    with open_gallery(path, passphrase=passphrase) as gallery:
        return replace(options, enrolled_with=gallery.segmenter())
