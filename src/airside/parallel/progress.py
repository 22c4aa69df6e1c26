"""Progress of long steps: a bar in a terminal, a line now and then in a log file."""

import logging
import sys
import threading
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

Item = TypeVar("Item")
logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 5.0


def track(items: Collection[Item], label: str) -> Iterator[Item]:
    """Yield the items while showing how many are done."""
    if sys.stdout.isatty() and threading.current_thread() is threading.main_thread():
        from rich.progress import track as with_bar

        yield from with_bar(items, description=f"  {label}", transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            logger.info("  %s: %d of %d", label, done, len(items))
            last_line = time.monotonic()
        yield item
