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
                cells = {word[:_LONGEST_WORD_CHARS] for cell in cells for word in cell.split()}
            width += max(map(len, [*cells, *heading.split(), ""])) + _CELL_MARGIN_CHARS
        return round(width)


def has_long_word(cell: str) -> bool:
    """Such a word, as a file's name, may be broken on paper."""
    return any(len(word) > _LONGEST_WORD_CHARS for word in str(cell).split())
