"""JSON: records, one to a line or in a list, and the other shapes in which pandas writes a table."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import read_head, read_text
from airside.readers.table.headings import Wanted, with_time_index
from airside.readers.table.user_table import UserTable, without_blank_rows


def load_json(path: Path) -> Any:
    """A file's content. That of JSON lines is the list of them."""
    # JSON has no comments, but people and loggers add them.
    text = re.sub(r"\n[ \t]*(#|//).*", "\n", "\n" + read_text(path, read_head(path)[1]))[1:]
    first, more, _ = text.strip().partition("\n")
    number = 1
    try:
        if not (more and _is_whole(first)):
            return json.loads(text)
        records = []
        for number, line in enumerate(text.split("\n"), start=1):  # noqa: B007
            if line.strip():
                records.append(json.loads(line))
    except json.JSONDecodeError as error:
        where = f"line {number + error.lineno - 1}"
        raise AirsideError(f"{path}, {where} is not readable JSON ({error.msg}). Mend the file or move it.") from None
    except RecursionError:
        raise AirsideError(f"{path} is not a JSON table: it is nested too deeply.") from None
    return records


def _is_whole(line: str) -> bool:
    try:
        json.loads(line)
    except json.JSONDecodeError:
        return False
    return True


def as_frame(path: Path, content: Any, dtype: type | None = None) -> pd.DataFrame:
    """The table in some JSON, under its own names. It has no columns if there is none."""
    try:
        if isinstance(content, list):
            return pd.DataFrame(content, dtype=dtype)
        if {"columns", "data"} <= set(content):
            return pd.DataFrame(content["data"], columns=content["columns"], dtype=dtype)
        lists = [each for each in content.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if len(lists) == 1:
            return pd.DataFrame(lists[0], dtype=dtype)  # as a service wraps its answer
        if all(isinstance(each, list | dict) for each in content.values()):
            is_by_row = all(key.isdigit() for key in content)
            return pd.DataFrame.from_dict(content, orient="index" if is_by_row else "columns", dtype=dtype)
        return pd.DataFrame([content], dtype=dtype)
    except (ValueError, TypeError, AttributeError) as error:
        raise AirsideError(f"{path} is not a readable JSON table ({error}). Mend the file or move it.") from None


def json_headings(path: Path, wanted: Wanted) -> list[str]:
    return frame_headings(as_frame(path, load_json(path)))


def frame_headings(frame: pd.DataFrame) -> list[str]:
    names = [str(name + 1) if isinstance(name, int) else str(name) for name in frame]
    return with_time_index(names, frame.iloc[0].tolist() if len(frame) else [])


def read_json(path: Path, wanted: Wanted) -> Iterator[UserTable]:
    frame = as_frame(path, load_json(path))
    yield frame_as_table(path, frame, wanted.positions(path, frame_headings(frame)))


def frame_as_table(path: Path, frame: pd.DataFrame, positions: dict[str, int]) -> UserTable:
    headings = frame_headings(frame)
    cells = pd.DataFrame({name: _single_values(frame.iloc[:, at]) for name, at in positions.items()})
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    return UserTable(path, without_blank_rows(cells), {name: headings[at] for name, at in positions.items()}, "record")


def _single_values(column: pd.Series) -> pd.Series:
    """A list or a record in a cell becomes text, which a reader can refuse by its row."""
    if column.dtype != object:
        return column
    return column.map(lambda cell: str(cell) if isinstance(cell, list | dict) else None if cell == "" else cell)
