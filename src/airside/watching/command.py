"""Keep a watch going until Ctrl-C or SIGTERM."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from airside.watching.job import Job
from airside.watching.loop import Watch

logger = logging.getLogger(__name__)


def keep_watching(job: Job, run: Callable[[list[str]], object]) -> None:
    """A signal lets the step in hand finish. A second one, like one before the watch is on, ends it at once."""
    signals: list[int] = []

    def stop_soon(number: int, _: object) -> None:
        signals.append(number)
        if len(signals) > 1:
            raise KeyboardInterrupt

    try:
        with Watch(job, run) as watch:
            with _on_signals(signal.default_int_handler):
                watch.start()
            with _on_signals(stop_soon):
                watch.say_watching()
                while not signals:
                    if not watch.step(time.time()):
                        time.sleep(job.parameters["watch"].poll_s)
                watch.stop(time.time())
    except KeyboardInterrupt:
        pass
    logger.info("Stopped. The same command carries on from here.")


@contextmanager
def _on_signals(handle: Callable) -> Iterator[None]:
    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
