"""The site, from whatever a user or the catalog gives."""

from collections.abc import Mapping
from typing import Any

from airside.errors import AirsideError
from airside.readers.site import Site, read_site
from airside.readers.sources import InputFiles, as_input
from airside.validation import validated


def site_and_file(given: Any) -> tuple[Site, InputFiles]:
    """`given` is a YAML file, its content as a dict, or None."""
    if isinstance(given, Mapping):
        given = InputFiles(inline=given["site"] if list(given) == ["site"] else dict(given))
    files = as_input("site", given)
    if len(files.paths) > 1:
        raise AirsideError(f"site: '{files.name}' is {len(files.paths)} files. Give one YAML file.")
    return read_site(files.paths[0]) if files.paths else validated(Site, files.inline or {}, "site"), files
