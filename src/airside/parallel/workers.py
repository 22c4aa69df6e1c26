"""Apply a function to each partition: here, or on the Dask cluster that AIRSIDE_SCHEDULER names."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from airside.errors import AirsideError
from airside.parallel.threads import results_in_order, threaded

Item = TypeVar("Item")
Result = TypeVar("Result")

# A variable, so that the processes of Kedro's ParallelRunner see it too.
SCHEDULER_VARIABLE = "AIRSIDE_SCHEDULER"
_PATIENCE_S = 15


def mapped(function: Callable[[Item], Result], items: Iterable[Item], are_small: bool = False) -> Iterator[Result]:
    """The results in order. Only a few items are in flight at once, so memory does not grow with their number.

    Without Dask, items that `are_small` share this machine's cores.
    """
    if not os.environ.get(SCHEDULER_VARIABLE):
        yield from (threaded if are_small else map)(function, items)
        return
    with connect() as client:

        def submit(item: Item) -> Any:
            with warnings.catch_warnings():
                # The item travels with its task, and is not scattered, so the scheduler can repeat a lost one.
                warnings.filterwarnings("ignore", "Sending large graph")
                return client.submit(_call, _Sealed(function), _Sealed(item), pure=False)

        yield from results_in_order(map(submit, items), lambda: sum(client.nthreads().values()))


def connect() -> Any:
    """A client of a scheduler that has a worker."""
    address = os.environ[SCHEDULER_VARIABLE]
    try:
        from distributed import Client
    except ImportError:
        raise AirsideError("'scheduler' needs Dask. Install the extra: uv sync --extra dask.") from None
    try:
        client = Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError):
        raise AirsideError(f"No Dask scheduler answers at {address}. Start one with: dask scheduler") from None
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_S)
    except TimeoutError:
        client.close()
        raise AirsideError(f"The scheduler at {address} has no worker. Start one with: dask worker {address}") from None
    return client


class _Sealed:
    """Dask would look inside a tuple or a dataclass for tasks of its own."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _call(function: _Sealed, item: _Sealed) -> Any:
    return function.content(item.content)
