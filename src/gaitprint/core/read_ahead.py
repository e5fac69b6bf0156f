"""Making a stream's next items while the caller works on the last."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")


def read_ahead(items: Iterator[Item], count: int) -> Iterator[Item]:
    """The same items, and any error in its place. Another thread keeps up to `count` of them ready; none is None."""
    pool, context = ThreadPoolExecutor(1), copy_context()

    def ask() -> Future[Item | None]:
        return pool.submit(context.run, lambda: next(items, None))

    try:
        coming = deque(ask() for _ in range(count))
        while (item := coming.popleft().result()) is not None:
            coming.append(ask())
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
