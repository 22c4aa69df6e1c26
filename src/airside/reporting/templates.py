"""Jinja, set up for the pages. Every value is escaped."""

import base64
import shlex
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from airside.reporting.grid import MOST_ROWS, wrapping
from airside.reporting.viewer.packing import packed_case, packed_plotly


def render(template: str, **values: Any) -> str:
    """A template of this package. With the macros of viewer/parts.html, it can show tables and cases."""
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("airside.reporting", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"base64": _base64, "for_shell": shlex.quote, "for_python": repr, "wrapping": wrapping}
    environment.globals.update(
        most_rows=MOST_ROWS, source=_source, packed_case=packed_case, packed_plotly=packed_plotly
    )
    return environment


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _source(name: str) -> Markup:
    """A script or style sheet as it is. `include` would read its braces as Jinja's."""
    return Markup(files("airside.reporting").joinpath(name).read_text(encoding="utf-8"))
