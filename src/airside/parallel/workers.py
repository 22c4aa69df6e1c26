"""Apply a function to each partition: here, or on the Dask cluster that AIRSIDE_SCHEDULER names."""

import logging
import os
import pickle
import socket
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

from airside.errors import AirsideError
from airside.parallel.processes import in_processes
from airside.parallel.threads import results_in_order, threaded

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

# A variable, so that the processes of Kedro's ParallelRunner see it too.
SCHEDULER_VARIABLE = "AIRSIDE_SCHEDULER"
_PATIENCE_S = 15
# While an item is packed for the workers: their client, and whether they have the files of each folder so far.
_SENDING: ContextVar[tuple[Any, dict[Path, bool]] | None] = ContextVar("sending", default=None)


def mapped(
    function: Callable[[Item], Result], items: Iterable[Item], are_small: bool = False, holds_lock: bool = False
) -> Iterator[Result]:
    """The results in order. Only a few items are in flight at once, so memory does not grow with their number.

    Without Dask, items that `are_small` share this machine's cores: as threads, unless the function `holds_lock`.
    """
    if not os.environ.get(SCHEDULER_VARIABLE):
        side_by_side = in_processes if holds_lock else threaded
        yield from (side_by_side if are_small else map)(function, items)
        return
    with connect() as client:
        shared_folders: dict[Path, bool] = {}
        sealed = _sealed(function, client, shared_folders)

        def submit(item: Item) -> Any:
            with warnings.catch_warnings():
                # The item travels with its task, and is not scattered, so the scheduler can repeat a lost one.
                warnings.filterwarnings("ignore", "Sending large graph")
                return client.submit(_call, sealed, _sealed(item, client, shared_folders), pure=False)

        yield from results_in_order(map(submit, items), lambda: sum(client.nthreads().values()))


def mapped_near(
    function: Callable[[Item], Result], items: Iterable[Item], folder: Path, files: Sequence[Path], label: str
) -> Iterator[Result]:
    """`mapped`, for work that reads `files` and writes in `folder`. It stays here unless every worker has those."""
    if os.environ.get(SCHEDULER_VARIABLE):
        # A folder of the same name may be another machine's own, so a new file in it is the proof.
        with connect() as client, NamedTemporaryFile(dir=folder) as proof:
            lacked = _lacked(client, [Path(proof.name), *files])
        if lacked:
            worker, path = lacked
            logger.warning(
                "  %s: done on this machine, since the worker %s cannot reach %s. See docs/scale.md.",
                *(label, worker, folder if path.parent == folder else path),
            )
            return threaded(function, items)
    return mapped(function, items, are_small=True)


def may_send_path(path: Path) -> bool:
    """While something is pickled: whether its receiver has this file, or must be sent what is in it."""
    if (sending := _SENDING.get()) is None:
        return True
    client, shared_folders = sending
    if path.parent not in shared_folders:
        shared_folders[path.parent] = not _lacked(client, [path])
    return shared_folders[path.parent]


def check_reach(paths: Iterable[Path]) -> None:
    """For a worker that joined after the others were asked."""
    for path in paths:
        if not path.exists():
            raise AirsideError(
                f"{path} cannot be found on {socket.gethostname()}. "
                "It must stay in place during the run, and Dask's workers need it at that same path."
            )


def _lacked(client: Any, paths: Sequence[Path]) -> tuple[str, Path] | None:
    """A worker that has no file of the same size and time at one of these paths, and that path."""
    ours = _marks(paths)
    for worker, theirs in client.run(_marks, paths, on_error="ignore").items():
        for path, our_mark, their_mark in zip(paths, ours, theirs, strict=True):
            if our_mark != their_mark:
                return worker, path
    return None


def _marks(paths: Sequence[Path]) -> list[str]:
    statuses = (path.stat() if os.access(path, os.F_OK) else None for path in paths)
    return [f"{status.st_size} {int(status.st_mtime)}" if status else "" for status in statuses]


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


def _sealed(content: Any, client: Any, shared_folders: dict[Path, bool]) -> bytes:
    """Dask would look inside a tuple or a dataclass for tasks of its own."""
    import cloudpickle  # which comes with Dask

    token = _SENDING.set((client, shared_folders))
    try:
        return cloudpickle.dumps(content)
    finally:
        _SENDING.reset(token)


def _call(function: bytes, item: bytes) -> Any:
    return pickle.loads(function)(pickle.loads(item))
