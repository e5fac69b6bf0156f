"""Work kept on disk between runs. Keys cover all that a result depends on, the code included."""

import hashlib
import json
import os
import shutil
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import av
import cv2
import numba
import numpy as np
import zstandard

from gaitprint.core.arrays import Arrays
from gaitprint.core.errors import InputError
from gaitprint.core.release import source_digest
from gaitprint.core.scratch import scratch_folder
from gaitprint.evaluation.cache_folder import GENERATIONS, cache_folder
from gaitprint.formats.destinations import writing
from gaitprint.formats.packing import pack_arrays, unpack_arrays

_UNUSED_FOR_S = 7 * 24 * 3600


@dataclass(frozen=True)
class Cache:
    """One file for each key, in a folder that only its owner can enter. A damaged file counts as missing."""

    folder: Path

    @classmethod
    def lasting(cls) -> Self:
        """The user's cache for this version of the code. Those of other versions go after a week without use."""
        folder = cache_folder().absolute() / f"gaitprint-{code_version()}"
        try:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            folder.chmod(0o700)
            os.utime(folder)
        except OSError as error:
            remedy = "set GAITPRINT_CACHE to another folder, or give --no-cache"
            raise InputError(folder.parent, f"the cache can't be kept here ({error.strerror})", remedy) from None
        for other in folder.parent.glob(GENERATIONS):
            if time.time() - other.stat().st_mtime > _UNUSED_FOR_S:
                shutil.rmtree(other, ignore_errors=True)
        return cls(folder)

    @classmethod
    def passing(cls) -> Self:
        """A cache that is erased with its last reference."""
        cleanup = ExitStack()
        cache = cls(cleanup.enter_context(scratch_folder()))
        weakref.finalize(cache, cleanup.close)
        return cache

    def load(self, key: str) -> Arrays | None:
        try:
            return unpack_arrays(self._read(self._path(key, ".zst")))
        except (FileNotFoundError, zstandard.ZstdError):
            return None

    def save(self, key: str, arrays: Arrays) -> None:
        self._write(self._path(key, ".zst"), pack_arrays(arrays))

    def holds(self, key: str) -> bool:
        return self._path(key, ".zst").exists()

    def excerpt(self, key: str) -> "Excerpt":
        """With that key's arrays, if they are here and sound."""
        path = self._path(key, ".zst")
        if self.load(key) is None:
            path.unlink(missing_ok=True)
            return Excerpt(self.folder)
        return Excerpt(self.folder, {path.name: self._read(path)})

    def absorb(self, written: Mapping[str, bytes]) -> None:
        """Keep what was `written` to an excerpt."""
        for name, content in written.items():
            self._write(self.folder / Path(name).name, content)

    def recall(self, key: str) -> Any:
        """The JSON value noted for a key, or None."""
        try:
            return json.loads(self._read(self._path(key, ".json")))
        except (FileNotFoundError, ValueError):
            return None

    def note(self, key: str, value: Any) -> None:
        self._write(self._path(key, ".json"), json.dumps(value).encode())

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        if (value := self.recall(key)) is None:
            self.note(key, value := compute())
        return value

    def _path(self, key: str, suffix: str) -> Path:
        return self.folder / (digest([key.encode()])[:40] + suffix)

    def _read(self, path: Path) -> bytes:
        return path.read_bytes()

    def _write(self, path: Path, content: bytes) -> None:
        """Whole or not at all, so that an interrupted run leaves nothing wrong behind."""
        # The cache may have been cleared meanwhile, and Windows won't replace a twin that is being read.
        with suppress(FileNotFoundError, PermissionError), writing(path, private=True) as partial:
            partial.write_bytes(content)


@dataclass(frozen=True)
class Excerpt(Cache):
    """What one job needs of a cache, and what it adds, in memory. A cluster's workers keep nothing on their disks."""

    given: Mapping[str, bytes] = field(default_factory=dict)
    written: dict[str, bytes] = field(default_factory=dict)

    def holds(self, key: str) -> bool:
        return self._path(key, ".zst").name in {*self.given, *self.written}

    def _read(self, path: Path) -> bytes:
        if (content := self.written.get(path.name, self.given.get(path.name))) is None:
            raise FileNotFoundError(path)
        return content

    def _write(self, path: Path, content: bytes) -> None:
        self.written[path.name] = content


def digest(parts: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(len(part).to_bytes(8) + part)
    return total.hexdigest()


def code_version() -> str:
    """Changes with the package, and with each library that decodes or computes for it."""
    return digest(text.encode() for text in (source_digest(), *(lib.__version__ for lib in (av, cv2, numba, np))))[:16]
