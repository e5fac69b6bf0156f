"""Worker processes. They are new interpreters, not forks, and don't run the caller's script again."""

import logging
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Workers and decoders take the cores. A further pool inside each product or resize would only spin.
ONE_THREAD_EACH = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1")
# Workers outlast the pause between two maps of one evaluation.
_IDLE_S = 5
# Quick jobs travel together, in parcels that take about this long.
_PARCEL_S = 0.1

_records: SimpleQueue[logging.LogRecord] = SimpleQueue()


def map_in_processes(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    """Results in order, with each job's warnings logged here. Workers stay a little while for the next map."""
    import loky

    # loky warns when it replaces a worker that retired while jobs waited, though none is lost. A death still raises.
    warnings.filterwarnings("ignore", "A worker ", UserWarning, "loky")
    executor = loky.get_reusable_executor(workers, timeout=_IDLE_S, initializer=_prepare, env=ONE_THREAD_EACH)
    # Here, the first job compiles its kernels once for all workers, and says so at once.
    start_s = time.perf_counter()
    first = function(items[0])
    at_once = int(_PARCEL_S / (time.perf_counter() - start_s + 1e-6))
    yield first
    parcel = max(min(at_once, len(items) // (4 * workers)), 1)
    for result, records in executor.map(partial(_with_records, function), items[1:], chunksize=parcel):
        for record in records:
            if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
                logger.handle(record)
        yield result


def _prepare() -> None:
    # After one Ctrl-C a worker finishes its job, and so removes what it has unpacked. A second one ends it.
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.SIG_DFL))
    logging.getLogger("gaitprint").addHandler(QueueHandler(_records))


def _with_records(function: Callable[[Item], Result], item: Item) -> tuple[Result, list[logging.LogRecord]]:
    return function(item), [_records.get() for _ in range(_records.qsize())]
