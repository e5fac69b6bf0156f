"""All parallel work goes through one executor: local workers unless the caller supplies another."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from gaitprint.core.blas import one_blas_thread
from gaitprint.core.cluster import results_while_seen
from gaitprint.core.errors import InputError
from gaitprint.core.notices import Notice, keeping_notices, kept_notices
from gaitprint.core.processes import map_in_processes
from gaitprint.core.progress import tracked

Item = TypeVar("Item")
Result = TypeVar("Result")

# Fewer jobs than this are over before processes have paid for their start.
FEWEST_JOBS_FOR_PROCESSES = 100

_executor: ContextVar[Executor | None] = ContextVar("executor", default=None)
_cores: ContextVar[int | None] = ContextVar("cores", default=None)


def running_on(executor: Executor) -> AbstractContextManager[None]:
    """Send the parallel work inside a ``with`` block to an executor of your own.

    Parameters
    ----------
    executor : concurrent.futures.Executor
        It gets footage's names, silhouettes and hulls, so it must be one that you trust. A pool of threads gets all
        parallel work, and any other executor what :doc:`a cluster </docs/scale>` would.

    Returns
    -------
    context manager
        The choice holds until its block ends.

    See Also
    --------
    working_on : A number of cores, or a Dask cluster.
    """
    return _setting(_executor, executor)


def limited_to(core_count: int) -> AbstractContextManager[None]:
    """Keep the work inside this block to so many cores."""
    return _setting(_cores, core_count)


def cores() -> int:
    """How many cores the caller may keep busy: inside a job, that job's share."""
    return _cores.get() or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def on_cluster() -> bool:
    """Whether jobs go to workers that may be on other machines."""
    return not isinstance(_executor.get(), ThreadPoolExecutor | None)


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    label: str,
    *,
    portable: bool = False,
    in_all: int = 0,
    files: Callable[[Item], Iterable[Path]] | None = None,
) -> Iterator[Result]:
    """Results in the order of `items`.

    Jobs run in threads. `portable` says that they are cheap to pickle, so that many of them may run in processes,
    which don't wait for each other's Python. `in_all` counts the jobs of a run that has several such maps.
    Only jobs that write nothing, and name the `files` that they read, go to a cluster.
    """
    many = portable and max(len(items), in_all) >= FEWEST_JOBS_FOR_PROCESSES
    if len(items) < 2:
        yield from map(one_blas_thread()(function), items)
    else:
        yield from tracked(_results(function, items, many, files), label, len(items))


def try_each(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    label: str,
    *,
    portable: bool = False,
    files: Callable[[Item], Iterable[Path]] | None = None,
) -> Iterator[Result | InputError]:
    """Like `parallel_map`, but an unusable item gives its error and the rest go on."""
    return parallel_map(partial(result_or_error, function), items, label, portable=portable, files=files)


def _results(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    in_processes: bool,
    files: Callable[[Item], Iterable[Path]] | None,
) -> Iterator[Result]:
    supplied, done = _executor.get(), 0
    on_one_core = partial(_job, function, 1, kept_notices())
    if supplied and not on_cluster():
        yield from supplied.map(on_one_core, items)
        return
    for result in results_while_seen(supplied, on_one_core, items, files) if supplied and files else ():
        done += 1
        yield result
    if not (rest := items[done:]):
        return
    workers = min(cores(), len(rest))
    job = partial(_job, function, cores() // workers, kept_notices())
    if workers == 1:
        yield from map(job, rest)
    elif in_processes:
        yield from map_in_processes(job, rest, workers)
    else:
        with one_blas_thread(), ThreadPoolExecutor(workers) as threads:
            yield from threads.map(job, rest)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _job(function: Callable[[Item], Result], core_count: int, notices: list[Notice] | None, item: Item) -> Result:
    # A job that waited for others on its own executor could wait for ever.
    with _setting(_executor, None), limited_to(core_count), keeping_notices(notices), one_blas_thread():
        return function(item)


def result_or_error(function: Callable[[Item], Result], item: Item) -> Result | InputError:
    try:
        return function(item)
    except InputError as error:
        # The traceback would keep every frame of the failed job alive.
        return error.with_traceback(None)
