"""Reading flights from CSV and Parquet, beside traffic's `from_file`, which checks neither layout nor units."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from airside.readers import read_flights
from benchmarks._inputs import paris
from benchmarks._timing import fastest

DAYS = (1, 10)


def compare(path: Path, days: int, labels: str) -> dict[str, Any]:
    """pandas saves `labels` of the type `object` as plain text, and reads those of `category` far faster."""
    from traffic.core import Traffic

    points = pd.concat(paris().assign(timestamp=paris()["timestamp"] + pd.Timedelta(days=day)) for day in range(days))
    points = points.astype({"icao24": labels, "callsign": labels})
    is_text = path.suffix == ".csv"
    (points.to_csv if is_text else points.to_parquet)(path, index=False)
    options = {"parse_dates": ["timestamp"], "dtype": {"icao24": str}} if is_text else {}
    ours_s, ours = fastest(partial(read_flights, path))
    peer_s, theirs = fastest(partial(Traffic.from_file, path, **options))
    np.testing.assert_allclose(ours["latitude"], theirs.data["latitude"].to_numpy(float, na_value=np.nan))
    case = {"format": path.suffix, "labels": labels, "points": len(ours)}
    return case | {"ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}


def ms_a_small_file(folder: Path, suffix: str) -> float:
    """A file for each aircraft, of 270 points on average."""
    folder.mkdir()
    for icao24, points in paris().astype({"icao24": object, "callsign": object})[::5].groupby("icao24"):
        (points.to_csv if suffix == "csv" else points.to_parquet)(folder / f"{icao24}.{suffix}", index=False)
    return 1000 * fastest(partial(read_flights, folder))[0] / len(list(folder.iterdir()))


def run() -> dict[str, Any]:
    kinds = [("csv", "object"), ("parquet", "object"), ("parquet", "category")]
    with TemporaryDirectory() as folder:
        cases = [compare(Path(folder, f"flights.{suffix}"), days, labels) for suffix, labels in kinds for days in DAYS]
        small = {suffix: ms_a_small_file(Path(folder, suffix), suffix) for suffix in ("csv", "parquet")}
    return {"cases": cases, "ms_a_small_file": small, "ratio": min(case["ratio"] for case in cases)}
