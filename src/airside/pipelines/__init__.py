"""The modular pipelines: pipeline.py wires, nodes.py is thin."""

import logging
import multiprocessing

from kedro.framework import project

# ParallelRunner spawns its processes without telling them the project, so they would run without its hooks.
if multiprocessing.parent_process() and project.PACKAGE_NAME is None:
    project.settings.configure("airside.settings")
    logging.getLogger("kedro.pipeline.node").setLevel(logging.CRITICAL)  # the parent reports the fault
