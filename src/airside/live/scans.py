"""Turbulence, wind shear and profiles, as each scan comes."""

from collections import Counter
from pathlib import Path
from typing import Any, Self

import pandas as pd

from airside.errors import AirsideError
from airside.live.scan_answers import ScanAnswers, appended
from airside.live.scan_picture import ScanPicture, hazards_of, new_alerts, picture_of
from airside.readers.runways import read_runways
from airside.readers.scans.joining import Joiner, in_time_order
from airside.readers.scans.rays import Rays
from airside.readers.site import Site
from airside.readers.sources import as_input
from airside.readers.spelling.airports import named_airports
from airside.storage.fingerprints import fingerprint
from airside.storage.tables import parquet_bytes
from airside.turbulence.api import users_settings
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.scans.shelf import layout_of, read_files
from airside.turbulence.scans.site import site_and_file
from airside.turbulence.scans.stream import KINDS, Scan, ScanStream
from airside.turbulence.settings import TurbulenceSettings

# Two days of the paper's LiDAR. A file that comes again after more is taken to be new.
_SCANS_REMEMBERED = 5000
_HAZARDS_REMEMBERED = 2000
_SCANS_PICTURED = 8
_RAYS = "rays.parquet"


class LiveScans:
    """Keeps the model loaded, and answers each scan file or sweep at once, by the code of a batch run.

    Args:
        models: A `TurbulenceModel`, its folder, or the 06_models folder. Without one, PPIs give no EDR.
        site, airport, runways, settings, timezone: As for `turbulence.assess_shear`.
        stale_s: How long a sweep's word on a runway holds. After that the runway is `no_data`.

    Example:
        live = LiveScans("results/06_models", site="my/site.yml")
        for alert in live.update("my/scans/1200.nc").get("turbulence.new_alerts", pd.DataFrame()).itertuples():
            print(alert.message)
    """

    def __init__(
        self,
        models: TurbulenceModel | str | Path | None = None,
        *,
        site: Any = None,
        airport: str | list[str] | None = None,
        runways: Any = None,
        settings: TurbulenceSettings | None = None,
        timezone: str | None = None,
        stale_s: float = 300.0,
    ) -> None:
        if isinstance(models, str | Path):
            inside = Path(models, "turbulence")
            models = TurbulenceModel.load(inside if inside.is_dir() else models)
        self._settings, self._timezone = settings or users_settings(), timezone
        self._stale = pd.Timedelta(seconds=stale_s)
        place = site if isinstance(site, Site) else site_and_file(site)[0]
        self._answers = ScanAnswers(models, place, named_airports(airport), read_runways(runways), self._settings)
        self._stream = ScanStream(place, self._settings.profiles.stare_window_s)
        self._held = {
            "given": _given([], {}, set()),
            "hazards": hazards_of(self.empty_tables(), _given([], {}, set())),
            **{name: self.empty_tables()[f"turbulence.{name}"] for name in ("edr", "scans", "profiles")},
        }

    def empty_tables(self) -> dict[str, pd.DataFrame]:
        """The result tables, with no rows."""
        return self._answers.empty.copy()

    def warm_up(self) -> None:
        """Work out beforehand what the model's instruments need, so that the first scan is as quick as the rest."""
        self._answers.warm_up()

    def update(self, scans: Any) -> dict[str, pd.DataFrame]:
        """The new rows for a file, files, a DataFrame of gates or some `Rays`. Tables that have none are left out.

        The keys are `turbulence.` and then `edr`, `scans`, `profiles`, `approaches`, `shear` or `headwinds`, with the
        columns of a batch run; `new_alerts`; `left_out`; and `replaced`. The last lists each `scan_id` whose earlier
        rows are void, because its file has changed or a later file has carried it on. Drop those, and then append.

        A file that cannot be read raises an `AirsideError`, and changes nothing.
        """
        blocks, left_out, simulated = self._read(scans)
        given, stream = self._held["given"], self._stream
        files = {source: fingerprint(its) for source, its in blocks.items()}
        known = dict(zip(given["source"], given["file"], strict=True))
        changed = [source for source in files if files[source] != known.get(source)]
        stream.forget(changed)
        found = stream.add(in_time_order((source, rays) for source in changed for rays in blocks[source]))
        unfinished, tally = stream.unfinished()
        left_out += [(file, why, rays) for (file, why), rays in tally.items() if why not in KINDS and file in changed]
        stream.keep_open_files()

        now = _given(found + unfinished, known | files, {scan.scan_id for scan in unfinished})
        is_reopened = given["is_open"] | given["source"].isin(changed)
        now = now[~now["digest"].isin(given.loc[~is_reopened, "digest"])]  # a copy under another name
        before = given[is_reopened]
        replaced = before.loc[~before["version"].isin(now["version"]), ["scan_id"]]
        new_ids = set(now.loc[~now["version"].isin(before["version"]), "scan_id"])
        new = [scan for scan in found + unfinished if scan.scan_id in new_ids]

        rows, unanswered = self._answers.of(new, replaced["scan_id"], simulated)
        hazards = hazards_of(self.empty_tables() | rows, now)
        rows |= {
            "turbulence.new_alerts": new_alerts(self._held["hazards"], hazards, self._stale),
            "turbulence.left_out": pd.DataFrame(left_out + unanswered, columns=["source", "reason", "rays"]),
            "turbulence.replaced": replaced.reset_index(drop=True),
        }
        self._held["given"] = appended(given[~is_reopened], now).tail(max(_SCANS_REMEMBERED, len(now)))
        self._hold(rows | {"turbulence.hazards": hazards}, replaced["scan_id"])
        return {name: table for name, table in rows.items() if len(table)}

    def picture(self, now: pd.Timestamp | None = None) -> ScanPicture:
        """What is known at `now`, which is by default the time of the last ray."""
        return picture_of(self._held, self._answers.backdrop, now, self._stale)

    def save(self, folder: str | Path) -> None:
        """All that `restore` needs to carry on, as Parquet."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        tally = [(*what, number) for what, number in self._stream.tally.items()]
        tables = self._held | self._answers.recent | {"tally": pd.DataFrame(tally, columns=["file", "kind", "scans"])}
        for name, table in tables.items():
            Path(folder, f"{name}.parquet").write_bytes(parquet_bytes(table))
        Path(folder, _RAYS).write_bytes(self._stream.joiner.state())

    def restore(self, folder: str | Path) -> Self:
        """Carry on from what an object with the same arguments saved."""
        names = [*self._held, *self._answers.recent, "tally"]
        try:
            tables = {name: pd.read_parquet(Path(folder, f"{name}.parquet")) for name in names}
            self._stream.joiner = Joiner.restored(Path(folder, _RAYS).read_bytes())
        except (OSError, ValueError) as error:
            raise AirsideError(f"{folder} does not hold what LiveScans saves ({error}).") from None
        self._stream.tally = Counter({(file, kind): number for file, kind, number in tables["tally"].to_numpy()})
        self._held = {name: tables[name] for name in self._held}
        self._answers.carry_on({name: tables[name] for name in self._answers.recent})
        return self

    def _read(self, scans: Any) -> tuple[dict[str, list[Rays]], list[tuple[str, str, int]], bool]:
        """The rays of each file, the files that have none, and whether they are simulated."""
        if isinstance(scans, Rays):
            return ({f"rays-{fingerprint(scans)[:12]}": [scans]} if len(scans.time) else {}), [], False
        files = as_input("scans", scans, timezone=self._timezone)
        blocks: dict[str, list[Rays]] = {}
        unread = [(name, reason, 0) for name, reason in files.unread.items()]
        for content in read_files(files, files.labels(), layout_of(self._settings)):
            for part, rays in content:
                if rays is None:
                    unread.append((part.source, part.reason, 0))
                else:
                    # Tables in memory all go by one name, and none of them takes another's place.
                    name = f"table-{content[-1][0].digest[:12]}" if isinstance(scans, pd.DataFrame) else part.source
                    blocks.setdefault(name, []).append(rays)
        return blocks, unread, files.simulated

    def _hold(self, rows: dict[str, pd.DataFrame], replaced: pd.Series) -> None:
        for name in ("hazards", "edr", "scans", "profiles"):
            held = self._held[name]
            held = appended(held[~held["scan_id"].isin(replaced)], rows.get(f"turbulence.{name}"))
            is_last = held["scan_id"].isin(held["scan_id"].unique()[-_SCANS_PICTURED:])
            self._held[name] = held.tail(_HAZARDS_REMEMBERED) if name == "hazards" else held[is_last]


def _given(scans: list[Scan], files: dict[str, str], open_ids: set[str]) -> pd.DataFrame:
    """What tells whether a scan has been answered as it now is. One that `is_open` may yet be carried on."""
    rows = [
        (scan.scan_id, scan.source, files.get(scan.source, ""), fingerprint(scan.rays), scan.rays.time.max())
        for scan in scans
    ]
    given = pd.DataFrame(rows, columns=["scan_id", "source", "file", "digest", "end"])
    return given.assign(
        version=given["scan_id"] + given["digest"],
        end=pd.to_datetime(given["end"], utc=True).dt.as_unit("ns"),
        is_open=given["scan_id"].isin(open_ids),
    )
