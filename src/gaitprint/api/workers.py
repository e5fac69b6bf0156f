"""Choosing where parallel work runs: on local cores, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import cv2

from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.parallel import limited_to, running_on
from gaitprint.core.release import source_digest
from gaitprint.formats.models import find_model

_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")


@contextmanager
def working_on(*, workers: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Choose where the parallel work inside a ``with`` block runs.

    Parameters
    ----------
    workers : int, optional
        How many of this machine's cores to use. By default all.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work. It needs the ``cluster`` extra.

    Yields
    ------
    None
        Nothing; the choice holds until the block ends.

    Raises
    ------
    UsageError
        If both are given, `workers` is under 1, or a scheduler on another machine has no ``tls://`` address.
    InputError
        If the scheduler can't be reached, has no workers, or has workers that differ from this machine in their
        release or in having the person model.

    Notes
    -----
    Silhouettes and hulls travel to and from a cluster. :doc:`/docs/scale` says what its workers need.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> with gaitprint.working_on(workers=1):
    ...     enrolment = gaitprint.enroll("new.gallery", "p01", side_walk(1))
    """
    if workers is not None and (scheduler or workers < 1):
        raise UsageError("give either a number of workers, from 1, or a scheduler")
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(running_on(stack.enter_context(_cluster(scheduler))))
        elif workers:
            stack.enter_context(limited_to(workers))
            stack.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
        yield


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    parts = urlsplit(address if "://" in address else f"tcp://{address}")
    if parts.scheme != "tls" and parts.hostname not in _THIS_MACHINE:
        raise UsageError(f"gait data would cross the network to {address} unencrypted; use a tls:// address")
    try:
        import distributed
    except ImportError:
        raise UsageError("a scheduler needs gaitprint's `cluster` extra; install it") from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        remedy = "check the address and, for TLS, the files that the DASK_DISTRIBUTED__COMM__TLS__ variables name"
        raise InputError(
            address, f"this scheduler can't be reached, or the keys can't be read ({error})", remedy
        ) from None
    with client:
        try:
            releases = client.run(source_digest)
        except ImportError:
            releases = {"": "none"}
        if set(releases.values()) != {source_digest()}:
            cause = "this scheduler has workers without this release of gaitprint" if releases else "it has no workers"
            raise InputError(address, cause, "start workers that have the same installation")
        # `auto` would segment in one way here, and in another there.
        if set(client.run(_has_person_model).values()) != {_has_person_model()}:
            cause = "the person model is on some of this machine and the scheduler's workers, but not on all"
            raise InputError(address, cause, "run `gaitprint models fetch` on each")
        client.forward_logging("gaitprint")
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            executor.shutdown(wait=False)


def _has_person_model() -> bool:
    return find_model() is not None
