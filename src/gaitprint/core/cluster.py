"""Jobs for workers that may be on other machines, and need share no folder with this one."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions

Item = TypeVar("Item")
Result = TypeVar("Result")
_Listing = list[tuple[str, int, int]]

log = logging.getLogger(__name__)


def no_files(_: object) -> list[Path]:
    """The `files` of a job that carries all that it needs."""
    return []


def files_of(walk: object, options: "ReadOptions") -> list[Path]:
    """The `files` of a job that reads a walk."""
    return [Path(one) for one in (walk, options.background) if isinstance(one, str | os.PathLike)]


def results_while_seen(
    executor: Executor, job: Callable[[Item], Result], items: Sequence[Item], files: Callable[[Item], Iterable[Path]]
) -> Iterator[Result]:
    """Results in order, up to the first job whose worker doesn't have its `files` as they are here.

    Footage is never sent, so the caller must run the remaining jobs itself.
    """
    tasks = [(item, {path: _listing(path) for path in files(item)}) for item in items]
    futures = [executor.submit(partial(_if_seen, job), task) for task in tasks]
    try:
        while futures:
            if isinstance(outcome := futures.pop(0).result(), Path):
                log.warning("the workers don't have %s as it is here, so footage is read on this machine", outcome)
                return
            yield outcome[0]
    finally:
        for future in futures:
            future.cancel()


def _if_seen(job: Callable[[Item], Result], task: tuple[Item, dict[Path, _Listing]]) -> tuple[Result] | Path:
    item, listings = task
    return next((path for path, listing in listings.items() if _listing(path) != listing), None) or (job(item),)


def _listing(path: Path) -> _Listing:
    """Sizes and times, so that an outdated copy at the same path is not read in its place."""
    try:
        found = ((str(file), file.stat()) for file in (path, *path.rglob("*")) if file.is_file())
        return sorted((name, status.st_size, int(status.st_mtime)) for name, status in found)
    except OSError:
        return []
