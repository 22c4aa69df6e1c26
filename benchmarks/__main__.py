"""Run one benchmark, or all. Each prints a line of JSON; `ratio` is the peer's time over ours."""

import argparse
import json
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

NAMES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", nargs="?", choices=NAMES)
    chosen = parser.parse_args().name
    if chosen:
        print(json.dumps({"benchmark": chosen, **import_module(f"benchmarks.{chosen}").run()}), flush=True)
        return
    # A process each, so that none starts with the memory or the threads of another.
    failed = [name for name in NAMES if subprocess.run([sys.executable, "-m", "benchmarks", name]).returncode]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
