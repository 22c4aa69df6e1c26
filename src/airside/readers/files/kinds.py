"""What a file's name says about it."""

import re
import zipfile
from pathlib import Path

_PACKED = r"(\.(gz|bz2|xz|zst))?"
_NEVER_DATA = re.compile(
    r"(readme|licen[cs]e|copying|changelog)([_-][^.]*)?(\.(txt|html?))?|citation\.(cff|bib)"
    r"|(md5|sha\d+)sums?(\.txt)?|checksums?\.txt|manifest\.(tsv|txt|json)|thumbs\.db|desktop\.ini"
    r"|_(success|metadata|common_metadata)"
    r"|.*\.(md|rst|pdf|docx?|pptx?|png|jpe?g|gif|svg|bmp|mp4|py|ipynb|sh|bat|md5|sha\d+|crc)"
)
_SELDOM_DATA = re.compile(r".*\.(ya?ml|toml|ini|cfg|html?)")
_FOREIGN = re.compile(
    r".*(?P<suffix>\.(7z|rar|mat|sav|dta|rds|rdata|pkl|pickle|mdb|accdb|sqlite3?|duckdb|avro|orc"
    rf"|grib2?|grb2?|bufr|kml|kmz|gpx|shp|pcap)){_PACKED}"
)
_ARCHIVE = re.compile(r".*\.(zip|tar|tar\.(gz|xz|bz2|zst)|tgz|txz|tbz2?|tzst)")
_WORKBOOK = re.compile(r".*\.(xls[xmb]?|ods)(\.\w+)?")


def is_hidden(name: str) -> bool:
    """Also what macOS adds to an archive, and the lock that Excel puts beside an open workbook."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def is_never_data(name: str) -> bool:
    """Documents, pictures, programs and checksums."""
    return bool(_NEVER_DATA.fullmatch(name.lower()))


def is_seldom_data(name: str) -> bool:
    """Settings and web pages. They go to the reader, since a site is YAML and Ogimet serves METARs in a page."""
    return bool(_SELDOM_DATA.fullmatch(name.lower()))


def is_workbook(name: str) -> bool:
    return bool(_WORKBOOK.fullmatch(name.lower()))


def is_archive(path: Path) -> bool:
    """By name, since workbooks and NumPy's .npz are zip files too. A download may have no suffix."""
    return bool(_ARCHIVE.fullmatch(path.name.lower())) or (not path.suffix and zipfile.is_zipfile(path))


def foreign_format(name: str) -> str | None:
    """The suffix of a format that holds data, and that no reader here opens."""
    found = _FOREIGN.fullmatch(name.lower())
    return found["suffix"] if found else None
