"""Excel and OpenDocument workbooks."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._extras import import_optional
from rocwise._files.footer import remove_empty_rows_and_notes
from rocwise._files.header import MAX_HEADER_ROW, Header, find_header
from rocwise._files.labels import find_label
from rocwise._files.numbers import CellKind, NumberFormat
from rocwise._files.table import RawTable
from rocwise._files.workbook_xml import CellIndex, WorkbookXml

#: The number of rows whose text cells are searched for a decimal mark.
_SAMPLE_ROW_COUNT = 100


class _Sheet(NamedTuple):
    #: A `python_calamine.CalamineSheet`.
    source: Any
    merged_ranges: list[tuple[CellIndex, CellIndex]]

    def read_rows(self, row_count: int | None = None) -> list[list[Any]]:
        rows: list[list[Any]] = self.source.to_python(False, row_count, preserve_errors=True)
        return rows

    def iter_header_candidates(self) -> Iterator[Header]:
        rows = [list(map(_format_cell, row)) for row in self.read_rows(MAX_HEADER_ROW)]
        # In a header of several rows, a name that is merged downward belongs to each.
        for (top, left), (bottom, _) in self.merged_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return (Header(number, cells, self.source.name) for number, cells in enumerate(rows, 1))


def read_workbook(
    file_name: str, content: bytes, names: Sequence[str], sheet_name: str | None
) -> RawTable:
    calamine = import_optional("python_calamine", "reading a workbook", "report")
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        xml = WorkbookXml(content)
        sheets = {
            name: _load_sheet(file_name, book, xml, name)
            for name in _select_sheet_names(file_name, calamine, book, sheet_name)
        }
        header = _select_header(file_name, sheets, names)
        column_indices = header.get_column_indices(file_name, names)
        overrides = xml.get_details(header.origin).overrides
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
    ) as error:
        raise InputError(
            f"{file_name} cannot be read as a workbook: {error}",
            parameter="data",
            hint="give it the suffix .csv if it is text, or save it again without a password",
        ) from None
    return _build_table(sheets[header.origin], header.row_number, column_indices, overrides)


def _select_sheet_names(file_name: str, calamine: Any, book: Any, name: str | None) -> list[str]:
    """Return the requested worksheet, or else every visible one."""
    sheets = [x for x in book.sheets_metadata if x.typ == calamine.SheetTypeEnum.WorkSheet]
    all_names = [sheet.name for sheet in sheets]
    if name is None:
        names = [x.name for x in sheets if x.visible == calamine.SheetVisibleEnum.Visible]
    else:
        names = [] if (index := find_label(name, all_names)) is None else [all_names[index]]
    if not names:
        absent = "visible sheet" if name is None else f"sheet {name!r}"
        raise InputError(
            f"{file_name} has no {absent}, only {format_values(all_names)}",
            parameter="sheet",
            value=name,
            hint=t"select one of them with {Parameter('sheet')}",
        )
    return names


def _load_sheet(file_name: str, book: Any, xml: WorkbookXml, name: str) -> _Sheet:
    extent = xml.get_extent(name)
    if extent.is_too_sparse:
        raise InputError(
            f"sheet {name!r} of {file_name} has {extent.value_count:,} values but extends to row "
            f"{extent.last_row + 1} and column {extent.last_column + 1}",
            parameter="data",
            hint=t"delete the stray cells outside the table, or select another sheet with "
            t"{Parameter('sheet')}",
        )
    sheet = book.get_sheet_by_name(name, load_merged_cells=not xml.is_ods)
    return _Sheet(sheet, extent.merged_ranges if xml.is_ods else sheet.merged_cell_ranges)


def _select_header(file_name: str, sheets: Mapping[str, _Sheet], names: Sequence[str]) -> Header:
    headers = [find_header(sheet.iter_header_candidates(), names) for sheet in sheets.values()]
    matching_names = [header.origin for header in headers if not header.find_absent_names(names)]
    if len(matching_names) > 1:
        raise InputError(
            f"the sheets {format_values(matching_names)} of {file_name} all have these columns",
            parameter="sheet",
            hint=t"select one with {Parameter('sheet')}",
        )
    return find_header(headers, names)


def _format_cell(cell: Any) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    # A `CellError` holds its text in `value`.
    return cell if type(cell) is str else str(getattr(cell, "value", cell))


def _get_first_cell(row: Sequence[Any]) -> str:
    for cell in row:
        if cell != "" and (text := _format_cell(cell).strip()):
            return text
    return ""


def _build_table(
    sheet: _Sheet,
    header_row: int,
    column_indices: Mapping[str, int],
    overrides: Mapping[CellIndex, str],
) -> RawTable:
    rows, used_indices = sheet.read_rows(), set(column_indices.values())
    for (row_index, column_index), text in overrides.items():
        if column_index in used_indices:
            rows += ([""] * len(rows[0]) for _ in range(len(rows), row_index + 1))
            rows[row_index][column_index] = text
    _fill_merged_ranges(rows, sheet.merged_ranges, header_row)
    rows = rows[header_row:]
    columns, stored_numbers = {}, {}
    for name, index in column_indices.items():
        cells = [row[index] for row in rows]
        columns[name] = TextColumn(list(map(_format_cell, cells)))
        numbers = [cell if type(cell) in (float, int) else math.nan for cell in cells]
        stored_numbers[name] = np.array(numbers, np.float64)
    sample = [cell for row in rows[:_SAMPLE_ROW_COUNT] for cell in row if type(cell) is str]
    kinds = TextColumn(sample).parse_numbers(".")[0]
    observed_marks = "." * (CellKind.POINT in kinds) + "," * (CellKind.COMMA in kinds)
    table = RawTable(
        columns,
        np.arange(header_row + 1, header_row + 1 + len(rows)),
        number_format=NumberFormat(observed_marks=observed_marks),
        first_cells=TextColumn(list(map(_get_first_cell, rows))),
        stored_numbers=stored_numbers,
    )
    return remove_empty_rows_and_notes(table)


def _fill_merged_ranges(
    rows: list[list[Any]], merged_ranges: Sequence[tuple[CellIndex, CellIndex]], header_row: int
) -> None:
    """Copy the value of each range below the header to its cells in rows that have other data."""
    fills = []
    for (top, left), (bottom, right) in merged_ranges:
        if header_row <= top < len(rows) and left < len(rows[top]):
            for row in rows[top : bottom + 1]:
                # A banner across the table, or the second line of a record, is no observation.
                if _get_first_cell(row[:left] + row[right + 1 :]):
                    fills.append((row, range(left, min(right + 1, len(row))), rows[top][left]))
    for row, indices, value in fills:
        for index in indices:
            row[index] = value
