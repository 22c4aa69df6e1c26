"""Use several cores for work that holds Python's lock, as many small steps of NumPy and pandas do."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from airside.parallel.threads import results_in_order, threaded

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process takes 2 s and 0.3 GB to load the libraries, which so many items of about 0.3 s repay.
FEWEST_ITEMS = 12
_MOST_PROCESSES = 4
# They wait this long for the next step of a run, and then end, even if the run was killed.
_IDLE_S = 20
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Or glibc hands the memory of each large temporary array back to the system, and is slow to get it again.
_KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


def in_processes(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order, with few items in flight. Threads serve where the items are few."""
    rest = iter(items)
    first = list(islice(rest, FEWEST_ITEMS))
    # A process of Kedro's ParallelRunner has its share of the cores already.
    if len(first) < FEWEST_ITEMS or multiprocessing.parent_process():
        yield from threaded(function, chain(first, rest))
        return
    # Unlike the standard library's processes, these do not run a user's script again as they start.
    import loky

    count = min(loky.cpu_count(), _MOST_PROCESSES)
    pool = loky.get_reusable_executor(count, timeout=_IDLE_S, env=_ONE_THREAD | _KEEP_MEMORY)
    futures = (pool.submit(_call_in, Path.cwd(), function, item) for item in chain(first, rest))
    yield from results_in_order(futures, lambda: 2 * count)


def _call_in(folder: Path, function: Callable[[Item], Result], item: Item) -> Result:
    os.chdir(folder)  # the process may be from an earlier run, in another folder
    return function(item)
