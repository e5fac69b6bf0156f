"""The gallery's cache of signatures: each pass is measured once for each method and release."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import zstandard

from gaitprint.core.arrays import Arrays, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import try_each
from gaitprint.core.release import source_digest
from gaitprint.core.walk import AnyWalk
from gaitprint.formats.packing import pack_arrays, unpack_arrays
from gaitprint.gallery.database import DamagedGalleryError, Database, GalleryError
from gaitprint.gallery.store import Gallery, StoredPass
from gaitprint.matching.matcher import Signature

log = logging.getLogger(__name__)

_PASSES_IN_MEMORY = 256


def signatures_of(
    gallery: Gallery,
    passes: Sequence[StoredPass],
    key: str,
    sign: Callable[[AnyWalk], Signature],
    *,
    keep: bool = True,
    portable: bool = False,
) -> dict[StoredPass, Signature]:
    """The signature of each pass that `sign` can use, kept under `key`; the others are named in warnings.

    `portable` says that `sign` can run in another process.
    """
    known = stored_signatures(gallery, key, [stored.id for stored in passes])
    unusable = defaultdict(list)
    missing = [stored for stored in passes if stored.id not in known]
    for first in range(0, len(missing), _PASSES_IN_MEMORY):
        batch, fresh = missing[first : first + _PASSES_IN_MEMORY], {}
        walks = [gallery.walk(stored.id) for stored in batch]
        results = try_each(sign, walks, "Measuring the gallery", portable=portable)
        for stored, result in zip(batch, results, strict=True):
            if isinstance(result, InputError):
                unusable[result.cause].append(f"{stored.file_name} of {stored.person}")
            else:
                fresh[stored.id] = result
        if keep:
            keep_signatures(gallery, key, fresh)
        known |= fresh
    for cause, names in unusable.items():
        log.warning("%d enrolled walk(s), such as %s, are left out: %s", len(names), names[0], cause)
    return {stored: known[stored.id] for stored in passes if stored.id in known}


def stored_signatures(gallery: Gallery, key: str, pass_ids: Sequence[int]) -> dict[int, Signature]:
    """Of those passes that have one."""
    found = {}
    for first in range(0, len(pass_ids), _PASSES_IN_MEMORY):
        batch = pass_ids[first : first + _PASSES_IN_MEMORY]
        marks = ", ".join("?" * len(batch))
        query = f"SELECT pass_id, arrays FROM signatures WHERE key = ? AND release = ? AND pass_id IN ({marks})"
        for pass_id, packed in gallery.database.rows(query, [key, source_digest(), *batch]):
            found[pass_id] = unpacked(gallery, packed)
    return found


def ids_with_signatures(gallery: Gallery, key: str) -> Integers:
    query = "SELECT group_concat(pass_id) FROM signatures WHERE key = ?"
    listed = gallery.database.rows(query, [key])[0][0] if _is_of_this_release(gallery.database) else None
    return np.fromstring(listed, np.int64, sep=",") if listed else np.empty(0, np.int64)


def cached_signatures(gallery: Gallery, pass_id: int) -> dict[str, Signature]:
    """All that has been derived from one pass, by key."""
    rows = gallery.database.rows("SELECT key, arrays FROM signatures WHERE pass_id = ?", [pass_id])
    return {key: unpacked(gallery, packed) for key, packed in rows}


def unpacked(gallery: Gallery, packed: bytes) -> Arrays:
    try:
        return unpack_arrays(packed)
    except zstandard.ZstdError:
        raise DamagedGalleryError(gallery.path) from None


def keep_signatures(gallery: Gallery, key: str, signatures: dict[int, Signature]) -> None:
    def write(database: Database) -> None:
        # Rows are only appended, or all deleted: see `delete_rows`.
        if not _is_of_this_release(database):
            for table in ("signatures", "fitted_blocks", "fitted_on"):
                database.rows(f"DELETE FROM {table}")
        for pass_id, arrays in signatures.items():
            # Selecting from the passes keeps out anyone who was erased meanwhile.
            database.rows(
                "INSERT OR IGNORE INTO signatures SELECT id, ?, ?, ? FROM passes WHERE id = ?",
                [source_digest(), key, pack_arrays(arrays), pass_id],
            )

    if signatures:
        write_cache(gallery, write)


def write_cache(gallery: Gallery, write: Callable[[Database], None]) -> None:
    """A gallery that is read-only, or on a full disk, still serves: the work is only done again next time."""
    try:
        with gallery.database.transaction():
            write(gallery.database)
    except DamagedGalleryError:
        raise
    except GalleryError as error:
        log.info("the gallery's cache is not kept: %s", error)


def _is_of_this_release(database: Database) -> bool:
    """The signatures are all of one release."""
    return database.rows("SELECT release FROM signatures LIMIT 1") == [(source_digest(),)]
