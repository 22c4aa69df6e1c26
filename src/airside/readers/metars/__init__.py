"""METARs as text, each with its station and time."""

from airside.readers.metars.files import find_metars
from airside.readers.metars.reports import NIL, read_metars

__all__ = ["NIL", "find_metars", "read_metars"]
