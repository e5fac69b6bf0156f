from threading import Event, Thread

import numpy as np  # noqa: F401
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from gaitprint.core.blas import one_blas_thread
from gaitprint.core.parallel import parallel_map


def threads(_=None):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with threadpool_limits(2, "blas"):
        yield


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_have_one_thread_and_the_caller_keeps_its_own(jobs):
    assert all(1 in seen for seen in list(parallel_map(threads, range(jobs), "")))
    assert threads() == {2}


def test_a_block_that_begins_and_ends_later_in_another_thread_leaves_no_limit():
    entered, leave = Event(), Event()
    other = Thread(target=one_blas_thread()(lambda: (entered.set(), leave.wait())))
    with one_blas_thread():
        other.start()
        entered.wait()
    leave.set()
    other.join()
    assert threads() == {2}
