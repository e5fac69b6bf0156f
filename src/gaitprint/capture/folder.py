"""The folder of recordings and its walks.csv, all private to their owner."""

import csv
import errno
import os
import re
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gaitprint.core.names import visible_name
from gaitprint.formats.tables import read_table

Row = dict[str, str]
SUFFIX, UNFINISHED = ".mkv", "unfinished"
_BACKGROUND_LASTS_S = 2 * 3600  # Daylight changes a room in less than a session.
_PARTIAL, _LOCK, _TOKEN = ".walks-", ".walks.lock", ".token"
_LONGEST_WAIT_S = 60  # For another station to finish writing the list.
_WALK = re.compile(r"[0-9]{4,}-\w*")


class CaptureFolder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, folder / "walks.csv"

    @property
    def token(self) -> str:
        """What galleries know this folder by, wherever it is; empty if none does."""
        with suppress(OSError):
            return (self.folder / _TOKEN).read_bytes().hex()
        return ""

    def claim_token(self) -> str:
        if not self.token:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with self._locked():
                (self.folder / _TOKEN).touch(0o600)
                (self.folder / _TOKEN).write_bytes(bytes.fromhex(self.token) or secrets.token_bytes(16))
        return self.token

    def new_walk(self, subject: str) -> Path:
        return self._numbered("walks", _folder_suffix(subject))

    def new_background(self) -> Path:
        return self._numbered("backgrounds", "")

    def background(self, cameras: Iterable[str] = ()) -> Path | None:
        """Of the empty shots that have all these cameras, the latest, if it is recent enough for the same light."""
        folders, wanted = self.folder.glob("backgrounds/[0-9]*"), set(cameras)
        for folder in sorted(folders, key=lambda folder: (len(folder.name), folder.name), reverse=True):
            shots = {shot.stem: shot.stat().st_mtime for shot in folder.glob(f"*{SUFFIX}")}
            if shots and time.time() - max(shots.values()) > _BACKGROUND_LASTS_S:
                break
            if shots and shots.keys() >= wanted:
                return folder
        return None

    def rows(self) -> list[Row]:
        if not self.manifest.exists():
            return []
        # Slow to load, and most galleries that are listed or erased from have no station.
        from gaitprint.formats.manifest import MOST_BYTES

        table = read_table(self.manifest, {"path", "subject"}.issubset, "path and subject", MOST_BYTES)
        return [dict(zip(table.columns, cells, strict=False)) for _, cells in table.records()]

    def put(self, row: Row) -> None:
        """Add a row. Here and in every change, rows and columns that the user added are kept."""
        with self._locked():
            self._write([*self.rows(), row])

    def amend(self, chosen: list[Row], cells: Row) -> int:
        """Set cells of these rows, and count those that are still there."""
        with self._changing(chosen) as (_, picked):
            for row in picked:
                row |= cells
            return len(picked)

    def rename(self, chosen: list[Row], subject: str) -> int:
        """Give these rows, and the folders of their walks, to another subject, and count them."""
        with self._changing(chosen) as (rows, picked):
            moves: dict[Path, Path] = {}
            for row in picked:
                row["subject"] = subject
                # Videos that are being written stay where they are.
                if (walk := self._walk_of(row)) and walk.exists() and row.get("notes") != UNFINISHED:
                    renamed = walk.with_name(walk.name.partition("-")[0] + _folder_suffix(subject))
                    moves |= {} if renamed.exists() else {walk: renamed}
            if moves:
                moved = [
                    _relocated(row, walk, moves[walk]) if (walk := self._walk_of(row)) and walk in moves else row
                    for row in rows
                ]
                # With both places listed, a crash leaves no video that erasure can't find.
                self._write([*rows, *(new for new, old in zip(moved, rows, strict=True) if new is not old)])
                for walk, renamed in moves.items():
                    walk.rename(renamed)
                rows[:] = moved
            return len(picked)

    def discard(self, walk: Path) -> None:
        self.erase_rows([row for row in self.rows() if self._walk_of(row) == walk])

    def erase(self, subject: str) -> int:
        return self.erase_rows([row for row in self.rows() if visible_name(row.get("subject", "")) == subject])

    def erase_rows(self, chosen: list[Row]) -> int:
        """Delete these rows and their walks, and count them. Footage that was not recorded here is left alone."""
        with self._changing(chosen) as (rows, picked):
            for walk in map(self._walk_of, picked):
                if walk and walk.exists():
                    shutil.rmtree(walk)
            gone = set(map(id, picked))
            rows[:] = [row for row in rows if id(row) not in gone]
            return len(picked)

    @contextmanager
    def _changing(self, chosen: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
        """All rows as they now are, to be written at the end, and those of them that are `chosen`."""
        if not chosen:
            yield [], []
            return
        with self._locked():
            rows, wanted = self.rows(), set(map(_identity, chosen))
            yield rows, [row for row in rows if _identity(row) in wanted]
            # A process that was killed while it wrote the list left a copy of it.
            for unfinished in self.folder.glob(f"{_PARTIAL}*"):
                unfinished.unlink(missing_ok=True)
            self._write(rows)

    def _walk_of(self, row: Row) -> Path | None:
        return self.folder / "walks" / name if (name := _walk_name(row)) else None

    def _numbered(self, kind: str, suffix: str) -> Path:
        parent = self.folder / kind
        for folder in (self.folder, parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        with self._locked():
            # A walk that was moved away by hand keeps its row, and so its number.
            listed = [walk for walk in map(self._walk_of, self.rows()) if walk and walk.parent == parent]
            found = (re.match("[0-9]+", entry.name) for entry in [*parent.iterdir(), *listed])
            folder = parent / f"{max((int(number[0]) for number in found if number), default=0) + 1:04d}{suffix}"
            folder.mkdir(0o700)
        return folder

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Lock the folder against other stations. SQLite's lock works on every system, and ends with its process."""
        (self.folder / _LOCK).touch(0o600)
        with closing(sqlite3.connect(self.folder / _LOCK, timeout=_LONGEST_WAIT_S)) as lock:
            try:
                lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")
            except sqlite3.Error as error:
                raise OSError(errno.EBUSY, f"its list can't be locked: {error}", str(self.folder)) from None
            yield

    def _write(self, rows: list[Row]) -> None:
        """Replace the list in one step, so that no one reads half of it."""
        columns = list(dict.fromkeys(["path", "subject", *(column for row in rows for column in row)]))
        handle, temporary = tempfile.mkstemp(dir=self.folder, prefix=_PARTIAL)
        try:
            with os.fdopen(handle, "w", encoding="utf-8-sig", errors="replace", newline="") as file:
                writer = csv.writer(file, quoting=csv.QUOTE_ALL)
                writer.writerow(columns)
                writer.writerows([_as_text(row.get(column, "")) for column in columns] for row in rows)
                file.flush()
                os.fsync(handle)
            Path(temporary).replace(self.manifest)
        finally:
            Path(temporary).unlink(missing_ok=True)


def capture_folder_of(walk: Path) -> tuple[CaptureFolder, Row] | None:
    """The folder of recordings that holds this walk or this one video of it, and its row; None for other footage."""
    for folder in (walk := walk.absolute(), walk.parent):
        if folder.parent.name == "walks" and _WALK.fullmatch(folder.name):
            captures = CaptureFolder(folder.parents[1])
            return next(
                ((captures, row) for row in captures.rows() if _walk_name(row) == folder.name and row.get("started")),
                None,
            )
    return None


def capture_key(row: Row) -> str:
    """Names a recording whatever its subject. The number alone won't do, as that of an erased one is used again."""
    return f"{_walk_name(row).partition('-')[0]} {row.get('started', '')}"


def _identity(row: Row) -> tuple[str, str]:
    """What identifies a row. A station's may be renamed while it is recorded, and the user's own may share a path."""
    return row.get("path", ""), row.get("started") or row.get("subject", "")


def _walk_name(row: Row) -> str:
    parts = row.get("path", "").replace("\\", "/").split("/")
    return parts[1] if len(parts) in (2, 3) and parts[0] == "walks" and _WALK.fullmatch(parts[1]) else ""


def _folder_suffix(subject: str) -> str:
    return "-" + re.sub(r"\W+", "_", subject)[:40]


def _relocated(row: Row, old: Path, new: Path) -> Row:
    return row | {
        column: row[column].replace(old.name, new.name, 1) for column in ("path", "recording") if column in row
    }


def _as_text(cell: str) -> str:
    """The cell, behind a tab if a spreadsheet would read a formula or make 7 of 007. `enroll` strips the tab."""
    return f"\t{cell}" if re.match(r"[=+@-]|0[0-9]", cell) else cell
