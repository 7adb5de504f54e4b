"""A report's content, independent of the kind of study and of the output format."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rocwise._curves.plot_options import Figure
from rocwise._display import Summary
from rocwise._plot.text import to_single_line
from rocwise._report.formatting import NumericText, split_cell

_MIN_WIDE_COLUMN_COUNT = 7
#: The rows of a table in the appendix of a page or Word document, and of a workbook.
MAX_PAGE_ROWS, MAX_SHEET_ROWS = 30, 20_000


class CaptionedFigure(NamedTuple):
    figure: Figure
    caption: str


class Section(NamedTuple):
    """A heading, its tables and its figures."""

    title: str
    tables: Sequence[Summary] = ()
    #: Called only by formats that show figures.
    draw_figures: Callable[[], Iterable[CaptionedFigure]] = tuple
    #: Whether a wide page puts the last table beside the others.
    has_two_columns: bool = False
    #: A supplement has a lower heading, and the terminal summary omits it.
    is_supplement: bool = False


class Methods(NamedTuple):
    """A methods paragraph, whose citation [n] is ``references[n - 1]``."""

    text: str
    references: tuple[str, ...]


class Document(NamedTuple):
    #: The title, and the table that describes the data.
    header: Summary
    sections: Sequence[Section]
    methods: Methods


def is_wide(table: Summary) -> bool:
    """Whether a table needs a landscape page, and several lines in a cell."""
    return len(table.header) >= _MIN_WIDE_COLUMN_COUNT and any(
        len(split_cell(cell)) > 1 for row in table.rows for cell in row
    )


def capitalize_header(header: Sequence[str]) -> list[str]:
    """Capitalize each title that starts with a word, but not a symbol such as p or n."""
    return [
        title[0].upper() + title[1:] if re.match(r"[a-z]{2,}\b", title) else title
        for title in header
    ]


def _clean_cell(cell: str) -> str:
    text = to_single_line(cell)
    return NumericText(text, **cell.parts) if isinstance(cell, NumericText) else text


def build_table(
    title: str,
    rows: Iterable[Sequence[str]],
    header: Sequence[str] = (),
    notes: Iterable[str] = (),
) -> Summary:
    """Build a table in which users' names and labels contain no control characters."""
    cells = [list(map(_clean_cell, row)) for row in rows]
    return Summary(to_single_line(title), cells, header, list(map(to_single_line, notes)))
