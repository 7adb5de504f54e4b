"""Text files with comma, semicolon, tab or pipe delimiters."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rocwise._core.text import RecordReader, TextColumn
from rocwise._errors import InputError, Parameter
from rocwise._extras import import_optional
from rocwise._files.footer import remove_empty_rows_and_notes
from rocwise._files.header import MAX_HEADER_ROW, Header, find_header
from rocwise._files.numbers import NumberFormat
from rocwise._files.table import RawTable
from rocwise._types import Array, BoolArray

DELIMITERS = ",;\t|"
_LEGACY_ENCODING = "windows-1252"
_ENCODING_HINT = t"name its encoding, such as cp1251, cp1254 or gbk, with {Parameter('encoding')}"
_FORMAT_HINT = (
    t"if it is text, {_ENCODING_HINT}; otherwise give it the suffix of its format (.xlsx, .xls, "
    t".ods, .parquet, .sav or .dta), or export it as CSV"
)
#: The number of characters that are searched for a NUL, which indicates a binary file.
_BINARY_CHECK_LENGTH = 1000


def read_delimited(
    file_name: str,
    content: bytes,
    names: Sequence[str],
    optional_names: Collection[str],
    encoding: str | None,
) -> RawTable:
    text, is_encoding_assumed = _decode(file_name, content, encoding)
    if "\0" in text[:_BINARY_CHECK_LENGTH].partition("\n")[0]:
        raise InputError(
            f"{file_name} is binary, or UTF-16 without a byte-order mark",
            parameter="encoding",
            hint=t"for UTF-16 pass {Parameter('encoding', 'utf-16-le')}; {_FORMAT_HINT}",
        )
    readers = {delimiter: RecordReader(text, ord(delimiter)) for delimiter in DELIMITERS}
    header = find_header(_iter_header_candidates(readers), names)
    may_be_misdecoded = is_encoding_assumed and not all(
        map(str.isascii, header.find_absent_names(names))
    )
    hint = t"it was decoded as Windows-1252: correct the column's name, or {_ENCODING_HINT}"
    column_indices = header.get_column_indices(
        file_name, names, hint if may_be_misdecoded else None
    )

    # The column after the last requested one shows whether a row's cells are shifted.
    last_index = max(column_indices.values())
    indices = sorted({*column_indices.values(), last_index + 1})
    body = readers[header.origin].read_body(indices, len(header.cells))
    first_row = header.row_number + 1
    if body["stray_quote_index"] is not None:
        raise InputError(
            f"row {first_row + body['stray_quote_index']} of {file_name} has a quotation mark "
            "that opens a field but is not closed in that row",
            hint="close or remove it, and write out any value that a ditto mark stands for",
        )
    columns = dict(zip(indices, body["columns"], strict=True))
    observed_marks = "." * body["has_decimal_point"] + "," * body["has_decimal_comma"]
    table = remove_empty_rows_and_notes(
        RawTable(
            {name: columns[index] for name, index in column_indices.items()},
            np.arange(first_row, first_row + len(body["first_cells"])),
            number_format=NumberFormat(None, header.origin, observed_marks),
            first_cells=body["first_cells"],
            is_encoding_assumed=is_encoding_assumed,
        )
    )
    width = len(header.cells)
    if table.row_count and (
        body["trimmed_counts"].max() > width or np.ptp(body["field_counts"]) > 0
    ):
        is_data = np.zeros(len(body["first_cells"]), np.bool_)
        is_data[table.row_numbers - first_row] = True
        required_indices = (i for name, i in column_indices.items() if name not in optional_names)
        shape = _RecordShapes(body["field_counts"], body["trimmed_counts"], is_data, columns, width)
        _check_field_counts(file_name, header, shape, max(required_indices, default=last_index))
    return table


def _decode(file_name: str, content: bytes, encoding: str | None) -> tuple[str, bool]:
    """Return the text, and whether it was decoded as Windows-1252 by default."""
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), False
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{file_name} cannot be decoded ({error})",
                parameter="encoding",
                value=encoding,
                hint=_ENCODING_HINT,
            ) from None
    dammit = import_optional("bs4.dammit", "reading a text file", "report")
    # Latin-1 decodes any bytes, so that the library never goes on to guess.
    decoded = dammit.UnicodeDammit(content, user_encodings=["utf-8", _LEGACY_ENCODING, "latin-1"])
    if decoded.original_encoding == "latin-1":
        raise InputError(
            f"{file_name} is not UTF-8, UTF-16 or Windows-1252 text",
            parameter="encoding",
            hint=_FORMAT_HINT,
        )
    return decoded.unicode_markup, decoded.original_encoding == _LEGACY_ENCODING


def _iter_header_candidates(readers: dict[str, RecordReader]) -> Iterator[Header]:
    """Yield each of the first rows as each delimiter splits it."""
    for row_number in range(1, MAX_HEADER_ROW + 1):
        for delimiter, reader in readers.items():
            if cells := next(reader, None):
                yield Header(row_number, cells, delimiter)


class _RecordShapes(NamedTuple):
    """The lengths of the records below the header.

    Programs add and omit empty fields at the end of a record, so a length alone proves no shift.
    """

    field_counts: Array
    #: The number of fields up to the last one that is not empty.
    trimmed_counts: Array
    is_data: BoolArray
    #: The requested columns and the one after them, by index.
    columns: dict[int, TextColumn]
    #: The header's number of fields.
    width: int

    def find_long_rows(self) -> BoolArray:
        """Return the rows in which an unquoted delimiter may have split a cell."""
        field_counts, trimmed_counts, is_data, columns, width = self
        # A split moves the last requested cell, or a part of it, into the following column.
        next_index = max(columns)
        if next_index == width and len(columns) > 3:
            next_index -= 1
        has_moved = is_data & (trimmed_counts > next_index)
        if next_index - 1 in columns:
            has_moved &= columns[next_index].find_digits() | ~columns[next_index - 1].find_digits()
        is_long = is_data & (trimmed_counts > width)
        is_regular = is_data & (field_counts == width)
        if is_regular.any() and not (trimmed_counts[is_regular] == width).any():
            is_long |= has_moved & (field_counts > width) & (trimmed_counts == width)
        usual_count = max(width, int(np.bincount(field_counts[is_data]).argmax()))
        if (is_regular := is_data & (field_counts == usual_count)).any():
            min_count = trimmed_counts[is_regular].min()
            is_long |= has_moved & (field_counts > usual_count) & (trimmed_counts > min_count)
        return is_long

    def find_short_rows(self, last_required_index: int) -> BoolArray:
        """Return the complete-looking rows from which an inner cell may have been omitted."""
        field_counts, trimmed_counts, is_data, columns, width = self
        is_regular = is_data & (field_counts >= width)
        is_short = is_data & ~is_regular & (trimmed_counts > last_required_index)
        if is_short.sum() >= is_regular.sum():
            return np.zeros_like(is_short)
        next_index = max(columns)
        has_empty_last_fields = (trimmed_counts[is_regular] < width).any()
        next_has_digits = (columns[next_index].find_digits() & is_regular).any()
        if has_empty_last_fields and last_required_index == next_index - 1 and not next_has_digits:
            # A number cannot have moved left from a column without digits.
            is_short &= ~columns[last_required_index].find_digits()
        return is_short


def _check_field_counts(
    file_name: str, header: Header, shapes: _RecordShapes, last_required_index: int
) -> None:
    delimiter = header.origin
    if (mask := shapes.find_long_rows()).any():
        relation = "more"
        hint = (
            f"quote every cell that contains {delimiter!r}, remove surplus {delimiter!r}, and "
            "give every column a name"
        )
    elif (mask := shapes.find_short_rows(last_required_index)).any():
        relation, hint = "fewer", f"write a {delimiter!r} for each empty cell, in its position"
    else:
        return
    raise InputError(
        f"row {header.row_number + 1 + mask.argmax()} of {file_name} has {relation} fields than "
        f"the header's {shapes.width}, so its cells may be in the wrong columns",
        hint=hint,
    )
