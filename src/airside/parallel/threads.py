"""Use several cores for work that frees Python's lock: NumPy, Arrow, numba and TensorFlow."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this, threads mostly wait for Python's lock.
_THREADS = min(os.cpu_count() or 1, 4)
_ROWS_A_BLOCK = 512


def threaded(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order, with few items in flight. The matrices are small, so BLAS gets no threads of its own.

    Import first what the items need: threads that enter one library by different modules can deadlock.
    """
    with _thread_pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(_THREADS) as pool:
        yield from results_in_order((pool.submit(function, item) for item in items), lambda: _THREADS)


def results_in_order(futures: Iterable[Any], most_waiting: Callable[[], int]) -> Iterator[Any]:
    """Takes another future, and so starts its work, only while few enough are waiting."""
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > most_waiting():
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def by_blocks(function: Callable[..., Iterable[Any]], *arrays: Any) -> list[Any]:
    """`function(*arrays)`, which gives arrays with a row for each of theirs, in blocks that fit a core's cache."""
    import numpy as np

    if len(arrays[0]) < _ROWS_A_BLOCK:
        return list(function(*arrays))
    blocks = zip(*(np.array_split(each, len(each) // _ROWS_A_BLOCK + 1) for each in arrays), strict=True)
    return [np.concatenate(parts) for parts in zip(*threaded(lambda block: function(*block), blocks), strict=True)]


def prefetched(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, each made while the caller works on the one before."""
    source = iter(items)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, source, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, source, None)
            yield item


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
