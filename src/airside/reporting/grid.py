"""A table as a page sets it."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_ROWS = 200
_CELL_MARGIN_CHARS, _LONGEST_WORD_CHARS = 1.5, 20


@dataclass(frozen=True)
class Grid:
    """A table whose cells are already text. Its first `text_columns` are set left, and the rest right."""

    caption: str
    rows: Sequence[dict[str, str]]
    text_columns: int = 1
    is_folded: bool = False

    @property
    def width_chars(self) -> int:
        """The least width at which no number is broken. On paper, it sets the size of the type."""
        width = 0.0
        for number, heading in enumerate(self.rows[0] if self.rows else ()):
            cells = {str(row.get(heading, "")) for row in self.rows}
            if number < self.text_columns:
                cells = {word[:_LONGEST_WORD_CHARS] for cell in cells for word in _unbroken(cell)}
            width += max(map(len, [*cells, *heading.split(), ""])) + _CELL_MARGIN_CHARS
        return round(width)


def wrapping(cell: str) -> str:
    """The style sheets' class for text. A name or a time stays whole, and a word like a path may be broken on paper."""
    parts = _unbroken(str(cell))
    if any(len(part) > _LONGEST_WORD_CHARS for part in parts):
        return "long"
    return "short" if len(parts) == 1 else "wraps"


def _unbroken(cell: str) -> list[str]:
    return [cell] if len(cell) <= _LONGEST_WORD_CHARS else cell.split()
