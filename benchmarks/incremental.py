"""One more day after 60, against all 61 into an empty `out`, by `kedro run`. The tables must agree.

`share` is the time of the one over that of the other. For turbulence a day is a 61st of 2,400 scans.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks._inputs import write_days, write_scans
from benchmarks._timing import TRAINED, apart, kedro

DAYS, SCANS = 61, 2400
# The input, and the options of the run.
CASES = {
    "holding": ("flights", []),
    "trajectory": ("flights", ["--tags=apply"]),
    "conflict": ("flights", ["--tags=apply"]),
    "turbulence": ("scans", ["--tags=apply"]),
}


def one_more_day(pipeline: str, files: Sequence[Path], new: int, models: Path) -> dict[str, Any]:
    """The last `new` of the files come after the others."""
    given, options = CASES[pipeline]
    with TemporaryDirectory() as scratch:
        folder, daily, fresh = (Path(scratch, name) for name in ("in", "daily", "fresh"))
        folder.mkdir()

        def run_with(more: Sequence[Path], out: Path) -> tuple[float, float]:
            for path in more:
                (folder / path.name).symlink_to(path)
            saved = f",models={models}" if options else ""
            return kedro("run", f"--pipeline={pipeline}", *options, f"--params={given}={folder},out={out}{saved}")

        run_with(files[:-new], daily)
        (daily_s, daily_mb), (fresh_s, fresh_mb) = run_with(files[-new:], daily), run_with([], fresh)
        apart(check_tables_agree, daily, fresh)
        return {
            "pipeline": pipeline,
            "one_more_s": daily_s,
            "all_s": fresh_s,
            "share": daily_s / fresh_s,
            "one_more_mb": daily_mb,
            "all_mb": fresh_mb,
            "memo_mb": sum(path.stat().st_size for path in daily.glob(".*/memo/**/*.*")) / 2**20,
        }


def check_tables_agree(one: Path, other: Path) -> None:
    tables = [sorted(path.relative_to(out) for path in out.glob("07_model_output/*/*.parquet")) for out in (one, other)]
    assert tables[0]
    assert tables[0] == tables[1]
    for table in tables[0]:
        if (one / table).read_bytes() != (other / table).read_bytes():
            pd.testing.assert_frame_equal(pd.read_parquet(one / table), pd.read_parquet(other / table), obj=str(table))


def run() -> dict[str, Any]:
    kedro("run", "--tags=answer", f"--params=out={TRAINED}")
    with TemporaryDirectory() as days, TemporaryDirectory() as scans:
        apart(write_days, Path(days), DAYS)
        apart(write_scans, Path(scans), SCANS)
        inputs = {"flights": sorted(Path(days).iterdir()), "scans": sorted(Path(scans).iterdir())}
        return {
            "cases": [
                one_more_day(pipeline, inputs[given], len(inputs[given]) // DAYS, TRAINED / "06_models")
                for pipeline, (given, _) in CASES.items()
            ]
        }
