"""Opening, checking and changing the SQLite file safely.

Only SQLite may open the file: on POSIX, closing any other handle to it drops the locks of the whole process.
"""

import os
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.names import visible_name
from gaitprint.gallery.schema import APPLICATION_ID, FORMAT, statements_since

Values = Sequence[object] | Mapping[str, object]
# Longer than the longest write, which is that of a large gallery's fit.
_LOCK_WAIT_S = 60
_SETTINGS = (
    "secure_delete = ON",
    # Temporary files would be neither encrypted nor erased.
    "temp_store = MEMORY",
    # A commit is the deletion of the journal. It outlasts a power cut only if the folder is flushed too.
    "synchronous = EXTRA",
    "fullfsync = ON",
    "trusted_schema = OFF",
    "cell_size_check = ON",
    # In KiB: enough for the indexes of 100,000 walks, which a check visits in random order.
    "cache_size = -32768",
)
# A smaller file is checked in a few milliseconds, and so before every write.
_QUICKLY_CHECKED_BYTES = 4 << 20
# Large files as this process last wrote them, so that a loop of enrolments doesn't read the whole file each time.
_left_sound: dict[Path, tuple[int, ...]] = {}
_remembered: dict[Path, Any] = {}
_DAMAGED = ("this gallery is damaged", "restore it from a backup")
_NO_ROOM = "free some space and try again; what was enrolled before is safe"
_FAULTS = {
    "SQLITE_NOTADB": (
        "this is not a gallery, or it is encrypted and the passphrase is wrong or missing",
        "check the path, and the passphrase at the prompt or in GAITPRINT_PASSPHRASE",
    ),
    "SQLITE_FULL": ("the disk is full", _NO_ROOM),
    "SQLITE_IOERR": ("the disk failed or is full", _NO_ROOM),
    "SQLITE_BUSY": ("another program keeps this gallery locked", "try again when it has finished"),
    "SQLITE_READONLY": ("this gallery can't be written", "check the permissions of the file and its folder"),
    "SQLITE_CANTOPEN": ("this gallery can't be opened", "check that it is a file, that you own it, and for room"),
}


class GalleryError(InputError):
    """The gallery file itself fails, so no other walk would fare better."""


class DamagedGalleryError(GalleryError):
    def __init__(self, source: str | os.PathLike[str], cause: str = _DAMAGED[0], remedy: str = _DAMAGED[1]) -> None:
        super().__init__(source, cause, remedy)


class Database:
    """A connection whose faults come out as `GalleryError`. Each statement outside a transaction stands alone."""

    def __init__(self, path: Path, driver: ModuleType, query: str) -> None:
        self.path, self._driver, self._checked = path, driver, False
        self.version_at_opening: int | None = None
        self.unwritable: GalleryError | None = None
        with self._in_words():
            # `Path.as_uri` would give a Windows share a host, which SQLite refuses.
            address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?{query}"
            self._connection = driver.connect(address, timeout=_LOCK_WAIT_S, isolation_level=None, uri=True)

    def close(self) -> None:
        self._connection.close()

    def each_row(self, statement: str, values: Values = ()) -> Iterator[Any]:
        with self._in_words():
            # `yield from` would close an abandoned cursor, perhaps after its connection.
            for row in self._connection.execute(statement, values):  # noqa: UP028
                yield row

    def rows(self, statement: str, values: Values = ()) -> list[Any]:
        with self._in_words():
            return list(self._connection.execute(statement, values))

    def value(self, statement: str) -> Any:
        return self.rows(statement)[0][0]

    def swap_blob_start(self, table: str, column: str, row_id: int, content: bytes) -> bytes:
        """Overwrite the first bytes of a blob where they lie, and return what they were."""
        connection = self._connection
        open_blob = connection.blobopen if self._driver is sqlite3 else connection.open_blob
        with self._in_words(), closing(open_blob(table, column, row_id)) as blob:
            former = bytes(blob.read(len(content)))
            blob.seek(0)
            blob.write(content)
        return former

    @property
    def changed_by_others(self) -> bool:
        """Whether another connection has written to the file since this one was opened."""
        return bool(self.value("PRAGMA data_version") != self.version_at_opening)

    @property
    def known_sound(self) -> bool:
        """Whether the file is as this process left it, after checking it."""
        return _left_sound.get(self.path) == _stamp(self.path)

    def remember(self, value: object) -> None:
        """Keep something that was read from a large file for this process's next opening of it."""
        if self.known_sound:
            _remembered[self.path] = value

    def recall(self) -> Any:
        """Take back what was remembered. None if another process has changed the file since."""
        value = _remembered.pop(self.path, None)
        return value if self.known_sound else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and never in a damaged file. The lock is taken first, so that two writers queue."""
        if self.unwritable:
            raise self.unwritable
        if not self.known_sound:
            self.recall()
            if not self._checked:
                self.check()
        self._checked = True
        self.rows("BEGIN IMMEDIATE")
        with self._in_words(), self._connection:
            yield
        if self.path.stat().st_size > _QUICKLY_CHECKED_BYTES:
            _left_sound[self.path] = _stamp(self.path)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """For several readings that must agree with each other."""
        self.rows("BEGIN")
        with self._in_words(), self._connection:
            yield

    def check(self, table: str = "1") -> None:
        """Compare a table with its indexes, or by default read the whole file as far as its first fault."""
        if self.value(f"PRAGMA integrity_check({table})") != "ok":
            raise DamagedGalleryError(self.path)

    @contextmanager
    def _in_words(self) -> Iterator[None]:
        try:
            yield
        except self._driver.ProgrammingError:
            raise
        except (self._driver.DatabaseError, UnicodeDecodeError) as error:
            code = "_".join((getattr(error, "sqlite_errorname", None) or "").split("_")[:2])
            fault = GalleryError(self.path, *_FAULTS[code]) if code in _FAULTS else DamagedGalleryError(self.path)
            raise fault from None


@contextmanager
def connected(path: Path, *, create: bool, passphrase: str | None) -> Iterator[Database]:
    """With `create`, a missing or empty file is made a gallery."""
    driver = _encrypting_driver() if passphrase else sqlite3
    if gallery_exists(path):
        if not passphrase:
            _refuse_foreign_unopened(path)
    elif create:
        _make_private_file(path)
    else:
        raise _no_such_gallery(path)
    with closing(Database(path, driver, "mode=rw")) as database:
        if passphrase:
            # A pragma takes no parameters, so the quotes in the passphrase are doubled.
            key = storable(unicodedata.normalize("NFC", passphrase)).replace("'", "''")
            database.rows(f"PRAGMA key = '{key}'")
            database.rows("PRAGMA cipher_log_level = NONE")
        for setting in _SETTINGS:
            database.rows(f"PRAGMA {setting}")
        # By now SQLite has undone the work of a killed process, which may leave the file empty.
        if database.value("PRAGMA page_count") == 0 and not gallery_exists(path):
            if not create:
                raise _no_such_gallery(path)
            _bring_up_to_date(database)
        _require_ours(database)
        if database.value("PRAGMA user_version") < FORMAT:
            _migrate(database)
        database.version_at_opening = database.value("PRAGMA data_version")
        yield database


def gallery_exists(path: str | os.PathLike[str]) -> bool:
    """An empty file, as a killed first enrolment leaves it, is no gallery yet, and may still become encrypted."""
    return Path(path).exists() and (Path(path).is_dir() or Path(path).stat().st_size > 0)


def is_plain(path: Path) -> bool:
    """Whether an existing file is a database that needs no passphrase."""
    try:
        with closing(_unlocked_view(path)) as view:
            view.rows("PRAGMA application_id")
    except GalleryError as error:
        return isinstance(error, DamagedGalleryError)
    return True


def storable(text: str) -> str:
    """Bytes of an argument or a file name that are no text become ?, as SQLite takes only UTF-8."""
    return text.encode(errors="replace").decode()


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _unlocked_view(path: Path) -> Database:
    return Database(path, sqlite3, "mode=ro&immutable=1")


def _refuse_foreign_unopened(path: Path) -> None:
    """Opening another program's database in the usual way would play its journal or log into it."""
    # Without a lock, a gallery that is being written can look damaged.
    with suppress(DamagedGalleryError), closing(_unlocked_view(path)) as view:
        if view.value("PRAGMA page_count"):
            _require_ours(view)


def _require_ours(database: Database) -> None:
    if database.value("PRAGMA application_id") != APPLICATION_ID:
        raise GalleryError(database.path, "this is not a gallery, but another program's file", "check the path")
    if (version := database.value("PRAGMA user_version")) > FORMAT:
        cause = f"this gallery has format {version}, newer than {FORMAT}"
        raise GalleryError(database.path, cause, "upgrade gaitprint")


def _make_private_file(path: Path) -> None:
    """SQLite gives its journals the mode of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        if path.is_file():
            path.chmod(0o600)


def _bring_up_to_date(database: Database) -> None:
    with database.transaction():
        # Another writer may have got here first.
        if (version := database.value("PRAGMA user_version")) < FORMAT:
            for statement in statements_since(version):
                database.rows(statement)
            for statement, values in _merging_of_twins(database):
                database.rows(statement, values)
            # They are another release's, and its way of replacing them left copies that no erasure would find.
            database.rows("DELETE FROM signatures")
            database.rows(f"PRAGMA application_id = {APPLICATION_ID}")
            database.rows(f"PRAGMA user_version = {FORMAT}")


def _migrate(database: Database) -> None:
    """A file that can't be written is read as it is, with the newer tables empty and in memory."""
    if database.value("PRAGMA user_version") < 1:
        raise DamagedGalleryError(database.path)
    try:
        _bring_up_to_date(database)
    except DamagedGalleryError:
        raise
    except GalleryError as error:
        database.unwritable = error
        for statement in statements_since(database.value("PRAGMA user_version")):
            database.rows(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        if merging := _merging_of_twins(database):
            # Tables in memory hide the file's own.
            for table in ("people", "recordings"):
                database.rows(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table}")
            for statement, values in merging:
                database.rows(statement, values)


def _merging_of_twins(database: Database) -> list[tuple[str, Values]]:
    """Format 1 took names that differ only in spaces or unseen characters for different people, and blank ones too."""
    people = database.rows("SELECT id, name FROM people ORDER BY id")
    if not all(isinstance(stored, str) for _, stored in people):
        raise DamagedGalleryError(database.path)
    taken = {visible_name(stored) for _, stored in people}
    spare = (name for number in count(1) if (name := f"unnamed {number}") not in taken)
    owners: dict[str, int] = {}
    merges: list[tuple[str, Values]] = []
    renamings: list[tuple[str, Values]] = []
    for person, stored in people:
        name = visible_name(stored) or next(spare)
        if (owner := owners.setdefault(name, person)) != person:
            merges.append(("UPDATE recordings SET person_id = ? WHERE person_id = ?", [owner, person]))
            merges.append(("DELETE FROM people WHERE id = ?", [person]))
        elif name != stored:
            renamings.append(("UPDATE people SET name = ? WHERE id = ?", [name, person]))
    return merges + renamings


def _no_such_gallery(path: Path) -> GalleryError:
    return GalleryError(path, "there is no such gallery", "check the path, or enrol someone to create it")


def _encrypting_driver() -> ModuleType:
    try:
        from sqlcipher3 import dbapi2
    except ImportError:
        raise UsageError("encrypted galleries need gaitprint's `encryption` extra; install it") from None
    driver: ModuleType = dbapi2
    return driver
