"""A large gallery's cache of what a method makes of it: a model, and the passes as the model projects them.

Passes are kept in blocks of neighbouring ids. Each block is named by a hash of the model and of its passes' ids, so
a change to the gallery spoils only the blocks that it touches, unless it changes what the model is learnt from.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gaitprint.core.arrays import Arrays, Integers
from gaitprint.core.release import source_digest
from gaitprint.formats.packing import pack_arrays
from gaitprint.gallery.database import Database
from gaitprint.gallery.erasure import delete_rows
from gaitprint.gallery.signatures import unpacked, write_cache
from gaitprint.gallery.store import Gallery

# A block is under a megabyte: few enough to read quickly, and each made again in 30 ms.
_IDS_A_BLOCK = 256
# Writing waits for a check of the whole file, which takes longer than projecting so many passes again.
_MOST_PASSES_NOT_KEPT = 1536


@dataclass(frozen=True)
class FittedCache:
    """For one `method`, which names its options too."""

    gallery: Gallery
    method: str

    def fit(
        self,
        ids: Integers,
        training_ids: Integers,
        training_people: Sequence[str],
        learn: Callable[[], Arrays],
        project: Callable[[Arrays, Integers], Arrays],
    ) -> tuple[Arrays, Arrays]:
        """The model, and the projections of the passes with these rising `ids`. What is not kept is made."""
        # No name is hashed, as a hash would outlive the erasure of a name that has been changed since.
        ranks = {name: rank for rank, name in enumerate(sorted(set(training_people)))}
        owners = np.array([ranks[name] for name in training_people])
        model_digest = _digest(source_digest().encode(), training_ids.tobytes(), owners.tobytes())
        query = "SELECT digest, rowid FROM fitted_blocks WHERE method = ?"
        rows = dict(self.gallery.database.rows(query, [self.method]))
        packed_model = self._load(rows, model_digest) or pack_arrays(learn())
        # Another machine's arithmetic may learn another model from the same passes.
        model, stamp = unpacked(self.gallery, packed_model), _digest(packed_model).encode()
        edges = [0, *np.flatnonzero(np.diff(ids // _IDS_A_BLOCK)) + 1, len(ids)]
        blocks = {_digest(stamp, ids[start:end].tobytes()): slice(start, end) for start, end in pairwise(edges)}
        vectors, parts = self._projections(rows, blocks, lambda block: project(model, ids[block]), len(ids))
        new = {digest: block for digest, block in blocks.items() if digest not in rows}

        def write(database: Database) -> None:
            # Anyone may have been erased meanwhile.
            if database.changed_by_others:
                return
            stale = [row for digest, row in rows.items() if digest != model_digest and digest not in blocks]
            delete_rows(database, "fitted_blocks", "arrays", f"rowid IN ({', '.join(map(str, stale))})")
            if model_digest not in rows:
                self._keep_model(model_digest, packed_model, training_ids)
            for digest, block in new.items():
                packed = pack_arrays({name: vectors[name][part] for name, part in parts[digest].items()}, compact=False)
                self._keep(digest, int(ids[block][0]), int(ids[block][-1]), packed)

        if model_digest not in rows or sum(len(ids[block]) for block in new.values()) > _MOST_PASSES_NOT_KEPT:
            write_cache(self.gallery, write)
        return model, vectors

    def _projections(
        self, rows: dict[str, int], blocks: dict[str, slice], project: Callable[[slice], Arrays], count: int
    ) -> tuple[Arrays, dict[str, dict[str, slice]]]:
        """The arrays, and each block's part of each. An array has a row for each of `count` passes, or more."""
        vectors: Arrays = {}
        ends, parts = Counter[str](), defaultdict[str, dict[str, slice]](dict)

        def place(digest: str, found: bytes | Arrays) -> None:
            for name, array in (unpacked(self.gallery, found) if isinstance(found, bytes) else found).items():
                if name not in vectors:
                    vectors[name] = np.empty((count, *array.shape[1:]), array.dtype)
                part = parts[digest][name] = slice(ends[name], ends[name] + len(array))
                if part.stop > len(vectors[name]):
                    vectors[name].resize((part.stop * 5 // 4, *array.shape[1:]), refcheck=False)
                vectors[name][part], ends[name] = array, part.stop

        # Unpacking a block takes as long as reading the next.
        with ThreadPoolExecutor(1) as thread:
            placing = thread.submit(lambda: None)
            for digest, block in blocks.items():
                found = self._load(rows, digest) or project(block)
                placing.result()
                placing = thread.submit(place, digest, found)
            placing.result()
        return {name: array[: ends[name]] for name, array in vectors.items()}, parts

    def _load(self, rows: dict[str, int], digest: str) -> bytes | None:
        query = "SELECT arrays FROM fitted_blocks WHERE rowid = ? AND digest = ?"
        found = self.gallery.database.rows(query, [rows[digest], digest]) if digest in rows else []
        return found[0][0] if found else None

    def _keep_model(self, digest: str, packed: bytes, training_ids: Integers) -> None:
        self.gallery.database.rows("DELETE FROM fitted_on WHERE method = ?", [self.method])
        for pass_id in training_ids.tolist():
            self.gallery.database.rows("INSERT INTO fitted_on VALUES (?, ?)", [self.method, pass_id])
        self._keep(digest, None, None, packed)

    def _keep(self, *row: object) -> None:
        self.gallery.database.rows("INSERT INTO fitted_blocks VALUES (?, ?, ?, ?, ?)", [self.method, *row])


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(len(part).to_bytes(8) + part for part in parts)).hexdigest()[:32]
