"""Run one benchmark, or all. Each prints a line of JSON; `ratio` is the peer's time over ours."""

import argparse
import json
import pkgutil
from importlib import import_module
from pathlib import Path

NAMES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", nargs="?", choices=NAMES)
    chosen = parser.parse_args().name
    for name in [chosen] if chosen else NAMES:
        print(json.dumps({"benchmark": name, **import_module(f"benchmarks.{name}").run()}), flush=True)


if __name__ == "__main__":
    main()
