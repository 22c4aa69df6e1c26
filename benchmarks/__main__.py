"""Run one benchmark, or all. Each prints a line of JSON; `ratio` is the peer's time over ours."""

import argparse
import json
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

NAMES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
_NEED_A_FOLDER = ("trajair",)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", nargs="?", choices=NAMES)
    parser.add_argument("folder", nargs="?", type=Path, help=f"the data, for {' and '.join(_NEED_A_FOLDER)}")
    chosen, folder = (arguments := parser.parse_args()).name, arguments.folder
    if (chosen in _NEED_A_FOLDER) != (folder is not None):
        parser.error(f"{chosen} needs the folder of its data" if folder is None else f"{chosen} takes no folder")
    if chosen:
        result = import_module(f"benchmarks.{chosen}").run(*filter(None, [folder]))
        print(json.dumps({"benchmark": chosen, **result}), flush=True)
        return
    # A process each, so that none starts with the memory or the threads of another.
    names = [name for name in NAMES if name not in _NEED_A_FOLDER]
    failed = [name for name in names if subprocess.run([sys.executable, "-m", "benchmarks", name]).returncode]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
