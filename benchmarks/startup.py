"""`kedro registry list` here, beside the same command in an empty Kedro project."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks._timing import ROOT, kedro

EMPTY_PROJECT = {
    "pyproject.toml": '[tool.kedro]\npackage_name = "empty"\nproject_name = "empty"\nkedro_init_version = "1.7.0"\n',
    "src/empty/__init__.py": "",
    "src/empty/settings.py": "",
    "src/empty/pipeline_registry.py": (
        "from kedro.pipeline import Pipeline\n\ndef register_pipelines():\n    return {'__default__': Pipeline([])}\n"
    ),
}


def run() -> dict[str, Any]:
    with TemporaryDirectory() as empty:
        for name, text in EMPTY_PROJECT.items():
            Path(empty, name).parent.mkdir(parents=True, exist_ok=True)
            Path(empty, name).write_text(text)
        ours_s, peer_s = (
            min(kedro("registry", "list", folder=folder)[0] for _ in range(7)) for folder in (ROOT, Path(empty))
        )
    return {"ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}
