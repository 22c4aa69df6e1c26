"""The `airside` command: `kedro run` in any folder, with the packaged configuration under the user's own."""

import os
from pathlib import Path

from airside.packaged import PACKAGED_CONF


def main() -> None:
    # Kedro sets up logging when it is first imported.
    if not Path("conf", "logging.yml").exists():
        os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(PACKAGED_CONF / "logging.yml"))
    from kedro.framework.project import configure_project

    from airside.cli import run

    configure_project("airside")
    run(prog_name="airside")


if __name__ == "__main__":
    main()
