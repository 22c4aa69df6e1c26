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


def compare(path: Path, days: int) -> dict[str, Any]:
    from traffic.core import Traffic

    points = pd.concat(paris().assign(timestamp=paris()["timestamp"] + pd.Timedelta(days=day)) for day in range(days))
    is_text = path.suffix == ".csv"
    (points.to_csv if is_text else points.to_parquet)(path, index=False)
    options = {"parse_dates": ["timestamp"], "dtype": {"icao24": str}} if is_text else {}
    ours_s, ours = fastest(partial(read_flights, path))
    peer_s, theirs = fastest(partial(Traffic.from_file, path, **options))
    np.testing.assert_allclose(ours["latitude"], theirs.data["latitude"].to_numpy(float, na_value=np.nan))
    return {"format": path.suffix, "points": len(ours), "ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}


def run() -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        cases = [compare(Path(folder, f"flights.{suffix}"), days) for suffix in ("csv", "parquet") for days in DAYS]
    return {"cases": cases, "ratio": min(case["ratio"] for case in cases)}
