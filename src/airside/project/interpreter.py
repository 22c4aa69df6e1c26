"""Settings of the whole process, for the command line alone. A notebook's process is not ours to set."""

import atexit
import ctypes
import gc
import platform
import sys

_MIB = 2**20
# mallopt's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD.
_KEEPING_FREED_MEMORY = {-1: 256 * _MIB, -2: 64 * _MIB, -3: 32 * _MIB}


def tune_for_a_run() -> None:
    """Each of these saves up to a tenth of a short run."""
    # Python would search all objects for cycles a dozen times while the libraries load, and again as it ends.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    atexit.register(_skip_last_collection)
    # glibc would hand each large array back to the system, and take the next one page by page.
    if platform.libc_ver()[0] == "glibc":
        for option, size in _KEEPING_FREED_MEMORY.items():
            ctypes.CDLL(None).mallopt(option, size)


def _skip_last_collection() -> None:
    if "torch" not in sys.modules:  # its compiler would then list hundreds of objects as leaks
        gc.freeze()
