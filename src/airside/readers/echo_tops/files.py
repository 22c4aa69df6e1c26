"""Choose the reader for each file of echo tops, by its content."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from airside.errors import AirsideError
from airside.parallel.progress import track
from airside.readers.echo_tops.deeptp import read_deeptp
from airside.readers.echo_tops.frames import EchoTops, FileFrames, NotEchoTops, named_damage
from airside.readers.echo_tops.knmi import is_knmi, read_knmi
from airside.readers.echo_tops.netcdf import read_netcdf
from airside.readers.echo_tops.nexrad import is_nexrad, read_nexrad
from airside.readers.files.content import read_bytes
from airside.readers.sources import InputFiles, as_input, damage, without_damaged
from airside.readers.spelling.netcdf_units import is_netcdf, open_netcdf
from airside.readers.times import Clock


def read_echo_tops(where: str | Path | Sequence[str] | InputFiles, delay_s: float = 0.0) -> EchoTops:
    """The frames of a file, folder, glob or public set. Only their times and their lattice are read here."""
    where = as_input("echo_tops", where)
    read, skipped = [], []
    for path, source in track(where.labels().items(), "Echo-top files"):
        try:
            read.append(_read(path, where.timezone))
        except NotEchoTops as error:
            skipped.append(f"{source}: {error}")
        except AirsideError as error:
            damage(error, path, skip=False, among_others=len(where.paths) > 1)
    if not read:
        raise AirsideError(f"echo_tops: '{where.name}' holds no echo tops. {'; '.join(skipped[:3])}.")
    if other := next((each for each in read if each.lattice != read[0].lattice), None):
        raise AirsideError(
            f"echo_tops: {other.path} and {read[0].path} are on different grids. Give one radar or one mosaic."
        )
    return EchoTops(read, delay_s, [f"No echo tops in {each}." for each in skipped])


def checked_echo_tops(files: InputFiles) -> InputFiles:
    """Note the files of another kind, and leave out damaged ones if that was asked for."""
    # Decoding every frame is slow, and where damage stops the run it is found anyway.
    if files.skip_damaged:
        files = without_damaged(files, partial(_check_frames, timezone=files.timezone))
    others = {}
    for path, source in files.labels().items() if len(files.paths) > 1 else []:
        try:
            _read(path, files.timezone)
        except NotEchoTops as error:
            others[source] = str(error)
        except AirsideError as error:
            damage(error, path, skip=False, among_others=True)
    return files.with_skipped(others, others.values())


def _check_frames(path: Path, timezone: str | None) -> None:
    """Decode all of a file, since damage may lie in any frame."""
    with suppress(NotEchoTops):
        tops = EchoTops([_read(path, timezone)])
        deque(tops.frames(range(tops.shape[0])), maxlen=0)


def _read(path: Path, timezone: str | None) -> FileFrames:
    with named_damage(path):
        return _by_content(path, Clock(timezone, input="echo_tops"))


def _by_content(path: Path, clock: Clock) -> FileFrames:
    head = read_bytes(path, 64)
    if is_netcdf(head):
        with open_netcdf(path) as opened:
            return read_knmi(path, opened) if is_knmi(opened) else read_netcdf(path, opened, clock)
    if head.startswith(b"PK"):
        return read_deeptp(path)
    if is_nexrad(head):
        return read_nexrad(path)
    if path.suffix.lower() in {".nc", ".nc4", ".h5", ".hdf5", ".npz"}:
        raise AirsideError(f"{path} does not hold what its name says. Fetch it again, or move it out of the input.")
    raise NotEchoTops("not CF netCDF, NEXRAD Level III, KNMI HDF5 or DeepTP's grids")
