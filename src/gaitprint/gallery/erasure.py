"""Deleting rows so that no byte of them stays in the file. Call these inside a transaction.

`secure_delete` zeroes deleted rows and freed pages. Two kinds of copy escape it (see SQLite's btree.c):

- When rows are moved between pages, `rebuildPage` and `editPage` leave old bytes in a page's unused part.
- A free page is used again without being journalled, so what a killed transaction wrote there survives its rollback.

VACUUM would remove both, but it writes the whole file twice and can't be part of a transaction.
"""

from collections.abc import Iterator, Mapping

from gaitprint.gallery.database import Database, Values

# A deletion rebalances at most this many adjacent pages, its own among them (NB in btree.c).
_BALANCED_PAGES = 3
# A row that overflows still keeps about an eighth of a page in its own, so it takes up more than this share.
_LEAST_SHARE_OF_PAGE = 1 / 9
_PAGES_ZEROED_AT_ONCE = 4096


def keep_only(database: Database, survivors: Mapping[str, str], values: Mapping[str, object]) -> None:
    """Erase the rows that fail their table's condition, from tables that are small.

    Each is emptied, which zeroes every page of it and of its indexes, and filled again.
    """
    for table, survives in survivors.items():
        database.rows(f"CREATE TEMP TABLE kept AS SELECT * FROM {table} WHERE {survives}", values)
        database.rows(f"DELETE FROM {table}")
        database.rows(f"INSERT INTO {table} SELECT * FROM kept")
        database.rows("DROP TABLE kept")


def delete_rows(database: Database, table: str, column: str, condition: str, values: Values = ()) -> None:
    """Erase some rows of a large table, with the blobs in their `column`. It must lose no single row in any other way.

    Appending a row leaves no copies. Deleting one can move its neighbours, so their blobs are blanked meanwhile, in
    place: only zeros are left behind, and a later erasure has no copies to find.
    """
    page_bytes = _page_bytes(database)
    for (row_id,) in database.rows(f"SELECT rowid FROM {table} WHERE {condition}", values):
        # Only the start of a blob lies in its row's page. The rest never moves.
        starts = {
            neighbour: database.swap_blob_start(table, column, neighbour, bytes(min(size, page_bytes)))
            for neighbour, size in _neighbours(database, table, column, row_id, page_bytes)
        }
        database.rows(f"DELETE FROM {table} WHERE rowid = ?", [row_id])
        for neighbour, start in starts.items():
            database.swap_blob_start(table, column, neighbour, start)


def _neighbours(database: Database, table: str, column: str, row_id: int, page_bytes: int) -> list[tuple[int, int]]:
    """The rows that can be in the pages which are balanced with this one's, and the sizes of their blobs."""

    def towards(side: str) -> Iterator[tuple[int, int]]:
        room_bytes: float = _BALANCED_PAGES * page_bytes
        for neighbour, size in database.each_row(f"SELECT rowid, length({column}) FROM {table} {side}", [row_id]):
            yield neighbour, size
            if (room_bytes := room_bytes - min(size, _LEAST_SHARE_OF_PAGE * page_bytes)) < 0:
                return

    return [*towards("WHERE rowid < ? ORDER BY rowid DESC"), *towards("WHERE rowid > ? ORDER BY rowid")]


def zero_free_pages(database: Database) -> None:
    """Every erasure begins with this. It fills them all, and frees them again."""
    if not database.value("PRAGMA freelist_count"):
        return
    database.rows("CREATE TABLE filling (zeros BLOB)")
    while pages := database.value("PRAGMA freelist_count"):
        size = min(pages, _PAGES_ZEROED_AT_ONCE) * _page_bytes(database) * 0.95
        database.rows("INSERT INTO filling VALUES (zeroblob(?))", [int(size)])
    # Dropping it full would hold a copy of every page in memory, in case the statement failed.
    database.rows("DELETE FROM filling")
    database.rows("DROP TABLE filling")


def _page_bytes(database: Database) -> int:
    # SQLCipher gives it as text.
    return int(database.value("PRAGMA page_size"))
