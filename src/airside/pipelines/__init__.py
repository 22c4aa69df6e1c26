import logging
import multiprocessing
import os
import threading

from kedro.framework import project


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(1)


# A runner's processes are spawned without being told the project, so they would run without its hooks.
if (_parent := multiprocessing.parent_process()) and project.PACKAGE_NAME is None:
    project.settings.configure("airside.settings")
    for _name in ("kedro.runner", "kedro.pipeline.node"):
        logging.getLogger(_name).setLevel(logging.CRITICAL)  # the parent reports any fault
    # If the run is killed its lock is free, and nothing of it may go on writing.
    threading.Thread(target=_end_with, args=[_parent], daemon=True).start()
