"""The columns that were read from a user's table, and their cells as numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.spelling.units import factor, unit_in_heading

MISSING_WORDS = ["-", "--", "none", "NONE", "NAN", "Null"]
THOUSANDS = r"-?\d{1,3}(\.\d{3})+"


@dataclass(frozen=True)
class UserTable:
    """Columns under our names, indexed by where each row stands in the file, for messages."""

    path: Path
    cells: pd.DataFrame
    headings: dict[str, str]
    row_word: str
    titles: str = ""  # the lines above the header

    def refuse(self, name: str, wrong: pd.Series, problem: str) -> NoReturn:
        """Stop at the first wrong cell of a column."""
        row = wrong.idxmax()
        value = self.cells.at[row, name]
        shown = "an empty cell" if pd.isna(value) else f"'{str(value)[:60]}'"
        raise AirsideError(f"{self.path}, {self.row_word} {row}, column '{self.headings[name]}': {shown} {problem}")

    def stated_unit(self, name: str, remarks: Collection[str] = ()) -> str | None:
        """The unit in a column's heading, as it is spelt there."""
        return unit_in_heading(self.headings[name], remarks)

    def numbers(
        self,
        name: str,
        *,
        unit: str | None = None,
        assumed: str | None = None,
        remarks: Collection[str] = (),
        needed: bool = False,
        within: tuple[float, float] | None = None,
    ) -> Floats:
        """A column as numbers, with decimal commas understood. Empty cells are NaN unless `needed`.

        They are converted to `unit` from the heading's unit, or else from `assumed`. `remarks` are words that the
        heading's brackets may hold beside a unit or in its place, such as `agl`.
        """
        column = self.cells[name]
        if not pd.api.types.is_numeric_dtype(column):
            codes, spellings = pd.factorize(column)
            text = pd.Series(spellings, dtype="string").str.replace(r"\s", "", regex=True).str.replace("−", "-")
            text = self._without_commas(name, text)
            values = pd.to_numeric(text, errors="coerce").astype(float)
            wrong = np.append(values.isna() & (text != ""), False)[codes]
            if wrong.any():
                self.refuse(name, pd.Series(wrong, column.index), "is not a number. Correct it or drop the row.")
            column = pd.Series(np.append(values, np.nan)[codes], column.index)
        numbers = column.astype(float, copy=False).to_numpy()
        if unit and (scale := self._factor(name, unit, assumed, remarks)) != 1:
            numbers = numbers * scale
        if needed and (lacking := ~np.isfinite(numbers)).any():
            problem = "stands where a number is needed. Fill it or drop the row."
            self.refuse(name, pd.Series(lacking, column.index), problem)
        if within and (outside := (numbers < within[0]) | (numbers > within[1])).any():
            span = f"{within[0]:g} to {within[1]:g} {unit or ''}".rstrip()
            self.refuse(name, pd.Series(outside, column.index), f"is outside {span}. Check the column's unit.")
        return numbers

    def _factor(self, name: str, unit: str, assumed: str | None, remarks: Collection[str]) -> float:
        stated = self.stated_unit(name, remarks) or assumed or unit
        scale = factor(stated, unit)
        if scale is None:
            raise AirsideError(
                f"{self.path}, column '{self.headings[name]}': '{stated}' is not a unit that converts to {unit}. "
                f"Put only the unit in the heading's brackets, as in ({unit}), if this is the column that is meant."
            )
        return scale

    def _without_commas(self, name: str, text: pd.Series) -> pd.Series:
        with_comma = text[text.str.contains(",")]
        if with_comma.empty:
            return text
        if text.str.fullmatch(r"-?\d{1,3}(\.\d{3})+,\d+").any():
            return text.str.replace(".", "").str.replace(",", ".")
        could_be_thousands = with_comma.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?").all()
        if not could_be_thousands:
            return text.str.replace(",", ".")
        others = self.cells.drop(columns=["time", "timestamp"], errors="ignore").head(1000).astype(str).stack()
        if others.str.fullmatch(r"-?[\d,]+\.(\d{1,2}|\d{4,})|-?0\.\d+").any():
            return text.str.replace(",", "")
        if others.str.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})|-?0,\d+").any():
            return text.str.replace(",", ".")
        has_comma = self.cells[name].astype(str).str.contains(",")
        return self.refuse(name, has_comma, "could have a decimal comma or a thousands comma. Save it with neither.")


def has_thousands_points(texts: Sequence[str]) -> bool:
    """Among decimal commas, 7.000 is seven thousand, unless some number shows a decimal point."""
    cells = pd.Series(texts, dtype=str)
    has_comma, has_point = (
        cells.str.fullmatch(rf"-?([\d.]+{mark}(\d\d?|\d{{4,}})|(0|\d{{4,}}){mark}\d+)") for mark in (",", r"\.")
    )
    has_point &= cells.str.count(r"\.") == 1  # not a date
    return bool(has_comma.any() and not has_point.any() and cells.str.fullmatch(THOUSANDS).any())


def without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.dropna(how="all") if cells.iloc[:, 0].hasnans else cells
