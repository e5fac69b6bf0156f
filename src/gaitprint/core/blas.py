"""Keeping matrix products to one thread while gaitprint works.

Its own jobs take the cores. A BLAS thread that waits for another spins, so two programs with such threads can slow each
other tenfold. A product's rounding would also depend on how many threads share it.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A block or a decorator. The limit is the whole process's, and the thread that set it lifts it afterwards."""
    with ExitStack() as stack:
        # Commands and worker processes start with this variable, and are spared the search for libraries.
        if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            libraries = _libraries("scipy.linalg" in sys.modules)
            if any(library.num_threads > 1 for library in libraries.lib_controllers):
                stack.enter_context(libraries.limit(limits=1))
        yield


@lru_cache(1)
def _libraries(with_scipy: bool) -> Any:
    """SciPy brings a second BLAS, so they are looked for again once it is loaded."""
    import numpy  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
