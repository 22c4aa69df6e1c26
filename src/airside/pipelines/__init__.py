import multiprocessing
import os
import threading

from kedro.framework import project


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(1)


# ParallelRunner spawns its processes without telling them the project, so they would run without its hooks.
if (_parent := multiprocessing.parent_process()) and project.PACKAGE_NAME is None:
    project.settings.configure("airside.settings")
    # If the run is killed its lock is free, and nothing of it may go on writing.
    threading.Thread(target=_end_with, args=[_parent], daemon=True).start()
