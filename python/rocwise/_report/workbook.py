"""A document's tables as an Excel workbook, with numbers stored as numbers and text as text."""

import io
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from rocwise._display import Summary
from rocwise._extras import import_optional
from rocwise._plot.text import to_single_line
from rocwise._report.document import Document, Section, capitalize_header
from rocwise._report.formatting import NumericText

_MAX_SHEET_NAME_LENGTH = 31
#: Excel stores 15 digits, so a longer integer is written as text.
_MAX_EXACT_INTEGER = 10**15
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH = 14, 45
_LINE_HEIGHT = 15
_TEXT_COLUMN_WIDTH = 120
#: Of the methods paragraph in one cell, since a row's height is limited.
_MAX_PARAGRAPH_LENGTH = 1000
_FORMATS = {
    "title": {"bold": True, "font_size": 12},
    "header": {"bold": True, "top": 1, "bottom": 1, "text_wrap": True, "align": "left"},
    "note": {"italic": True},
    "paragraph": {"text_wrap": True, "valign": "top"},
    "text": {"num_format": "@"},
    "general": {"align": "left"},
    "decimal": {"num_format": "0.000", "align": "left"},
    "scientific": {"num_format": "0.00E+00", "align": "left"},
}


def render_workbook(document: Document) -> bytes:
    """Write a sheet for the header, for each section that has tables, and for the methods."""
    xlsxwriter = import_optional("xlsxwriter", "an Excel workbook", "report")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        writer = _Writer(workbook)
        sections = [section for section in document.sections if section.tables]
        for section in [*sections, Section("Data", [document.header])]:
            writer.add_tables(section.title, section.tables)
        text, references = document.methods
        numbered = (f"[{number}] {item}" for number, item in enumerate(references, 1))
        writer.add_paragraphs("Methods", [*_split_paragraph(text), "", *numbered])
    return content.getvalue()


def _split_paragraph(text: str) -> list[str]:
    parts = [""]
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", text):
        if parts[-1] and len(parts[-1]) + len(sentence) > _MAX_PARAGRAPH_LENGTH:
            parts.append("")
        parts[-1] = f"{parts[-1]} {sentence}".lstrip()
    return parts


def _expand_columns(table: Summary) -> tuple[list[str], list[list[object]]]:
    """Give each number of a cell such as "0.8 (0.7 to 0.9)" its own column."""
    column_count = max(map(len, [table.header, *table.rows]))
    cells = [
        [cell.parts if isinstance(cell, NumericText) else {"": cell} for cell in row]
        + [{}] * (column_count - len(row))
        for row in table.rows
    ]
    keys = [
        (index, key)
        for index in range(column_count)
        for key in dict.fromkeys(
            key for row in cells for key, value in row[index].items() if value != ""
        )
        or [""]
    ]
    header = []
    for index, key in keys if table.header else ():
        title = table.header[index]
        if any(other == index and part for other, part in keys):
            title = title.partition(" (")[0]
        header.append(f"{title}: {key}" if key else title)
    return capitalize_header(header), [[row[i].get(key) for i, key in keys] for row in cells]


class _Writer:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._formats = {name: workbook.add_format(item) for name, item in _FORMATS.items()}
        # Excel reserves this name.
        self._used_names = {"history"}

    def _add_sheet(self, title: str) -> Any:
        stem = re.sub(r"[\[\]:*?/\\']", " ", to_single_line(title)).strip() or "Sheet"
        name, number = stem[:_MAX_SHEET_NAME_LENGTH], 1
        while name.lower() in self._used_names:
            number += 1
            name = f"{stem[: _MAX_SHEET_NAME_LENGTH - len(f' ({number})')]} ({number})"
        self._used_names.add(name.lower())
        sheet = self._workbook.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, value: object, style: str = "") -> None:
        """Never call `write`, which takes text that starts with "=" for a formula."""
        if isinstance(value, float) and not math.isfinite(value):
            value = "undefined" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        if isinstance(value, float):
            style = style or ("scientific" if 0 < abs(value) < 0.0005 else "decimal")
            sheet.write_number(row, column, value, self._formats[style])
        elif type(value) is int and abs(value) < _MAX_EXACT_INTEGER:
            sheet.write_number(row, column, value, self._formats["general"])
        elif value is not None:
            text, cell_format = to_single_line(value), self._formats[style or "text"]
            if text.startswith("<r>"):
                # XlsxWriter copies such a string to the file as markup.
                sheet.write_rich_string(row, column, "<", "r", text[2:], cell_format)
            else:
                sheet.write_string(row, column, text, cell_format)

    def add_tables(self, title: str, tables: Sequence[Summary]) -> None:
        sheet, row, widths = self._add_sheet(title), 0, dict[int, int]()
        for table in tables:
            header, rows = _expand_columns(table)
            self._write(sheet, row, 0, table.title, "title")
            for column, text in enumerate(header):
                self._write(sheet, row + 1, column, text, "header")
            if header:
                line_count = max(len(textwrap.wrap(text, _MIN_COLUMN_WIDTH)) for text in header)
                sheet.set_row(row + 1, max(line_count, 2) * _LINE_HEIGHT)
            row += 2 if header else 1
            for values in rows:
                for column, value in enumerate(values):
                    self._write(sheet, row, column, value)
                    length = len(value) + 2 if isinstance(value, str) else 0
                    widths[column] = max(widths.get(column, _MIN_COLUMN_WIDTH), length)
                row += 1
            for note in table.notes:
                self._write(sheet, row, 0, note, "note")
                row += 1
            row += 1
        for column, width in widths.items():
            sheet.set_column(column, column, min(width, _MAX_COLUMN_WIDTH))
        if len(tables) == 1 and tables[0].header:
            sheet.freeze_panes(2, 1)

    def add_paragraphs(self, title: str, paragraphs: Iterable[str]) -> None:
        sheet = self._add_sheet(title)
        sheet.set_column(0, 0, _TEXT_COLUMN_WIDTH)
        self._write(sheet, 0, 0, title, "title")
        for row, text in enumerate(paragraphs, 1):
            self._write(sheet, row, 0, text, "paragraph")
            sheet.set_row(row, _LINE_HEIGHT * (len(text) // _TEXT_COLUMN_WIDTH + 2))
