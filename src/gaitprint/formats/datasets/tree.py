"""Folders with archives in them, seen as one tree. An archive is unpacked only when something in it must be read."""

import hashlib
import os
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gaitprint.core.errors import InputError
from gaitprint.formats.archives import is_archive, unpacked
from gaitprint.formats.board_footage import VIDEO_SUFFIXES
from gaitprint.formats.datasets.modalities import best_silhouettes
from gaitprint.formats.destinations import NO_ROOM
from gaitprint.formats.pictures import PICTURE_SUFFIXES, is_picture, visible_entries

Memory = Callable[[str, Callable[[], Any]], Any]
"""Given a key and a function, the JSON value that the function gave for that key, now or in an earlier run."""

DEEPEST_NESTING = 8
_PICTURES = tuple(PICTURE_SUFFIXES)
_CLIPS = (*VIDEO_SUFFIXES, ".mpeg", ".wmv", ".flv", ".pkl")
# File systems round time stamps, so a file this new could change again without a trace.
_SETTLED_NS = 2_000_000_000


@dataclass(frozen=True)
class Content:
    """What a walk's files hold.

    Attributes
    ----------
    sha256 : str
        Of the file, or of the files of a folder or archive one after another, in natural order.
    names_sha256 : str
        Of their names, which carry frame numbers and cameras.
    parts : dict[str, str]
        The `sha256` of each video or folder in it, by name without suffix: a rig's cameras.
    """

    sha256: str
    names_sha256: str
    parts: dict[str, str]


class Tree:
    """Reads paths that may lead through archives, such as `set.zip/001.tar.gz/001/nm-01`."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._cleanup = ExitStack()
        self._folders: dict[Path, Path] = {}

    def close(self) -> None:
        """Remove what was unpacked."""
        self._cleanup.close()
        self._folders.clear()

    def real(self, path: Path) -> Path:
        """The file or folder on disk; for an archive, the folder that it unpacks to."""
        archive = _outer_archive(path)
        if archive is None:
            return path
        if archive not in self._folders:
            self._folders[archive] = self._cleanup.enter_context(unpacked(archive))
        return self.real(self._folders[archive] / path.relative_to(archive))

    def remembered(self, topic: str, path: Path, compute: Callable[[], Any]) -> Any:
        """What `compute` finds out about `path`, kept for as long as no file under it is touched."""
        stamps = list(_stamps(os.fspath(_outer_archive(path) or path), DEEPEST_NESTING))
        if any(abs(time.time_ns() - stamp[-1]) < _SETTLED_NS for stamp in stamps):
            return compute()
        return self._memory(ascii((topic, os.fspath(path.absolute()), sorted(stamps))), compute)

    def walks(self, path: Path, depth: int = DEEPEST_NESTING) -> list[Path]:
        """Every clip and every folder of frames under `path`. An empty folder or a damaged archive counts as one."""
        if is_archive(path):
            return [path / name for name in self.remembered("walks", path, lambda: self._archived_walks(path, depth))]
        if not path.is_dir():
            return [path]
        with os.scandir(path) as listing:
            entries = [entry for entry in listing if not entry.name.startswith((".", "__MACOSX"))]
        others = [entry for entry in entries if not entry.name.lower().endswith(_PICTURES)]
        below = [e.name for e in others if e.is_dir() or e.name.lower().endswith(_CLIPS) or is_archive(Path(e))]
        if not entries or len(entries) - len(others) > 4 * len(below):
            return [path]
        below = [best] if (best := best_silhouettes(below)) else below
        return [walk for name in sorted(below) if depth for walk in self.walks(path / name, depth - 1)]

    def content(self, path: Path) -> Content:
        try:
            return Content(**self.remembered("content", path, lambda: asdict(_content(self.real(path)))))
        except FileNotFoundError:
            raise InputError(path, "there is no such file or folder", "check the path") from None
        except OSError as error:
            if error.errno in NO_ROOM:
                raise
            raise InputError(path, f"this can't be read ({error.strerror})", "check it and its permissions") from None

    def _archived_walks(self, archive: Path, depth: int) -> list[str]:
        try:
            folder = self.real(archive)
        except InputError:
            return ["."]
        return [walk.relative_to(folder).as_posix() for walk in self.walks(folder, depth)]


def bare_name(name: str) -> str:
    """A file's name without the suffix of an archive or a clip."""
    for suffixes in (".gz", ".xz", ".bz2"), (".tar", ".tgz", ".txz", ".zip", *_CLIPS):
        name = name.rpartition(".")[0] if name.lower().endswith(suffixes) else name
    return name


def plain_parts(relative: Path) -> list[str]:
    return [unicodedata.normalize("NFC", bare_name(part)) for part in relative.parts]


def _outer_archive(path: Path) -> Path | None:
    dotted = (Path(*path.parts[:count]) for count, part in enumerate(path.parts, 1) if "." in part)
    return next(filter(is_archive, dotted), None)


def _stamps(path: str, depth: int) -> Iterator[tuple[str, int, int, int]]:
    if not os.path.isdir(path):  # noqa: PTH112 (a million frames make pathlib's overhead count)
        yield _stamp("", Path(path).stat())
        return
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.is_file():
                yield _stamp(entry.path, entry.stat())
            elif depth and entry.is_dir():
                yield from _stamps(entry.path, depth - 1)


def _stamp(name: str, status: os.stat_result) -> tuple[str, int, int, int]:
    return name, status.st_size, status.st_mtime_ns, max(status.st_mtime_ns, status.st_ctime_ns)


def _content(path: Path, depth: int = DEEPEST_NESTING) -> Content:
    if not path.is_dir():
        if path.exists() and not path.is_file():
            raise InputError(path, "this is a device or a pipe", "save the footage as a file")
        with path.open("rb") as file:
            return Content(hashlib.file_digest(file, "sha256").hexdigest(), path.suffix.lower(), {})
    entries = [entry for entry in visible_entries(path) if entry.is_file() or entry.is_dir()] if depth else []
    pictures = [entry for entry in entries if is_picture(entry) and entry.is_file()]
    inner = {entry.name: _content(entry, depth - 1) for entry in entries if not is_picture(entry)}
    if len(entries) == 1 and entries[0].is_dir() and inner:
        return inner[entries[0].name]
    digest = hashlib.sha256()
    for picture in pictures:
        digest.update(picture.read_bytes())
    if not pictures:
        digest.update("".join(content.sha256 for content in inner.values()).encode())
    names = hashlib.sha256(ascii(([picture.name for picture in pictures], inner)).encode())
    footage = [name for name in inner if (path / name).is_dir() or bare_name(name) != name]
    parts = {bare_name(name): inner[name].sha256 for name in footage if len(footage) >= len(pictures)}
    return Content(digest.hexdigest(), names.hexdigest(), parts)
