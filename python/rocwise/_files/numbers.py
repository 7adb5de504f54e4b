"""Conversion of text cells to numbers. A cell that is not a number is never a missing value."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._data.arrays import pack_censored
from rocwise._errors import InputError, Message, Parameter
from rocwise._types import Array, BoolArray, FloatArray

#: The workbook reader's placeholder for a formula without a stored result.
UNCALCULATED_FORMULA = "#UNCALCULATED!"
#: Spreadsheet errors in any language. The English #N/A is a missing value.
ERROR_CELL_PATTERN = re.compile(r"#\S+[!?]|#{3,}|#(?:NV|N/[DB]|Н/Д|GETTING_DATA)|Err:\d{3}")  # noqa: RUF001
#: A result outside the measuring range, such as <0.5 or >LOQ.
CENSORED_CELL_PATTERN = re.compile(
    r"(?P<qualifier>[<>＜＞]\s*[=＝]?|=[<>]|[≤≥≦≧⩽⩾])\s*(?P<limit>.+)"  # noqa: RUF001
)
_BELOW_SYMBOLS, _STRICT_QUALIFIERS = frozenset("<＜≤≦⩽"), frozenset("<>＜＞")  # noqa: RUF001

_CENSORED_HINT = "write the limit as a number after < or >, such as <0.5"

#: Returns the row, column and text of the cell at an index, for an error message.
type CellFormatter = Callable[[int], str]


class CellKind(IntEnum):
    """The classes of `TextColumn.parse_numbers`."""

    MISSING = 0
    TEXT = 1
    #: A number without a point or a comma.
    PLAIN = 2
    #: A number under only one decimal mark, such as 1.5 or 1,234.5.
    POINT = 3
    COMMA = 4
    #: A number whose value depends on the decimal mark, such as 1.234.
    AMBIGUOUS_POINT = 5
    AMBIGUOUS_COMMA = 6


_KIND_BY_MARK = {".": CellKind.POINT, ",": CellKind.COMMA}
_AMBIGUOUS_KIND_BY_MARK = {".": CellKind.AMBIGUOUS_POINT, ",": CellKind.AMBIGUOUS_COMMA}
_OTHER_MARK = {".": ",", ",": "."}


class NumberFormat(NamedTuple):
    """What is known of a file's decimal mark."""

    #: The argument of `decimal`.
    decimal_mark: str | None = None
    delimiter: str | None = None
    #: The marks of the unambiguous numbers in the first rows of any column.
    observed_marks: str = ""

    def infer_mark(self, symbol: str, *, is_in_every_number: bool) -> str | None:
        """Return `symbol` if it is the decimal mark in a column of numbers such as 1.234."""
        if self.observed_marks:
            is_decimal = self.observed_marks == symbol or (symbol, self.delimiter) == (",", ";")
            is_decimal &= symbol in self.observed_marks and symbol != self.delimiter
        elif symbol == ".":
            is_decimal = self.delimiter == "," or is_in_every_number
        else:
            is_decimal = self.delimiter == ";" and is_in_every_number
        return symbol if is_decimal else None


class NonNumericColumnError(InputError):
    """A column in which no cell is a number."""


def parse_numbers(
    cells: TextColumn,
    stored_numbers: FloatArray | None,
    number_format: NumberFormat,
    format_cell: CellFormatter,
    *,
    allow_censored: bool = False,
) -> tuple[Array, BoolArray]:
    """Return the values and the missing mask. `stored_numbers` overrides cells unless NaN.

    If a cell is censored, the values are the records of `pack_censored`.
    """
    if (integers := cells.parse_integers()) is not None:
        return integers, cells.find_missing()
    kinds, values = cells.parse_numbers(".")
    if stored_numbers is not None:
        kinds[~np.isnan(stored_numbers)] = CellKind.PLAIN
    text_rows = np.flatnonzero(kinds == CellKind.TEXT.value)
    if len(text_rows):
        codes, texts = cells.take(text_rows).encode()
        limits, sides, inclusive = split_qualifiers(texts)
        if allow_censored:
            limit_kinds = np.where(sides, limits.parse_numbers(".")[0], CellKind.TEXT.value)
            kinds[text_rows] = limit_kinds[codes]
        if (kinds == CellKind.TEXT.value).any():
            raise _build_text_error(cells, kinds, format_cell, allow_censored=allow_censored)
    mark = _select_decimal_mark(cells, kinds, number_format, format_cell)
    if mark == ",":
        ambiguous = np.flatnonzero(kinds >= CellKind.AMBIGUOUS_POINT.value)
        values[ambiguous] = cells.take(ambiguous).parse_numbers(",")[1]
    _check_integer_precision(cells, values, format_cell)
    if len(text_rows):
        values = pack_censored(values, np.zeros(len(values), np.int8), False)
        values[text_rows] = pack_censored(limits.parse_numbers(mark)[1], sides, inclusive)[codes]
    return values, kinds == CellKind.MISSING.value


def split_qualifiers(texts: list[str]) -> tuple[TextColumn, Array, BoolArray]:
    """Return each text's limit, its side, and whether the limit is inclusive.

    The side is -1 for <, 1 for >, and 0 unless the text is a qualifier and a finite number.
    """
    matches = list(map(CENSORED_CELL_PATTERN.fullmatch, texts))
    qualifiers = [match["qualifier"].strip() if match else "" for match in matches]
    limits = TextColumn([match["limit"] if match else "" for match in matches])
    sides = np.array([1 if _BELOW_SYMBOLS.isdisjoint(q) else -1 for q in qualifiers], np.int8)
    sides[~np.isfinite(limits.parse_numbers(".")[1])] = 0
    return limits, sides, np.array([q not in _STRICT_QUALIFIERS for q in qualifiers], np.bool_)


def build_error_cell_error(cell: str, location: str) -> InputError:
    """Describe a cell that matches `ERROR_CELL_PATTERN`."""
    if cell == UNCALCULATED_FORMULA:
        return InputError(
            f"{location.removesuffix(repr(cell))}the formula has not been calculated",
            hint="open the workbook in a spreadsheet program, recalculate all cells and save it",
        )
    return InputError(
        f"{location} is a spreadsheet error",
        value=cell,
        hint="correct the formula, or write NA if the value is unknown",
    )


def _build_text_error(
    cells: TextColumn, kinds: Array, format_cell: CellFormatter, *, allow_censored: bool
) -> InputError:
    indices = np.flatnonzero(kinds == CellKind.TEXT.value)
    codes, texts = cells.take(indices).encode()
    for code, text in enumerate(texts):
        if ERROR_CELL_PATTERN.fullmatch(text):
            return build_error_cell_error(text, format_cell(int(indices[codes == code][0])))
    # A censored cell is reported first, so that no other hint is applied to it.
    censored_codes = (i for i, text in enumerate(texts) if CENSORED_CELL_PATTERN.fullmatch(text))
    censored_code = next(censored_codes, None)
    index = int(indices[codes == (censored_code or 0)][0])
    reason = f"{format_cell(index)} is not a number"
    if len(indices) > 1:
        reason += f" ({len(indices):,} such cells in all)"
    hint: Message
    if (kinds <= CellKind.TEXT.value).all():
        hint = (
            t"write numbers without % or units, or list a marker's labels in ascending order "
            t"with {Parameter('levels')}"
        )
        return NonNumericColumnError(reason, value=cells[index], hint=hint)
    if not allow_censored:
        hint = (
            "write the number alone, or delete the row if it is a heading or a note; write NA "
            "only if the value is unknown"
        )
        if censored_code is not None:
            hint = "only a marker's column may have values beyond a detection limit"
    elif censored_code is not None:
        hint = f"if it marks a detection limit, {_CENSORED_HINT}"
    else:
        hint = (
            f"write the number alone, or delete the row if it is a heading or a note; for a "
            f"detection limit, {_CENSORED_HINT}; write NA only if nothing was measured"
        )
    return InputError(reason, value=cells[index], hint=hint)


def _select_decimal_mark(
    cells: TextColumn, kinds: Array, number_format: NumberFormat, format_cell: CellFormatter
) -> str:
    """Return the one decimal mark under which every cell is a number."""
    first_index = {
        kind: int(mask.argmax()) for kind in CellKind if (mask := kinds == kind.value).any()
    }
    marks = [mark for mark, kind in _KIND_BY_MARK.items() if kind in first_index]
    symbols = [mark for mark, kind in _AMBIGUOUS_KIND_BY_MARK.items() if kind in first_index]
    mark = number_format.decimal_mark
    if mark is not None:
        if (index := first_index.get(_KIND_BY_MARK[_OTHER_MARK[mark]])) is not None:
            raise InputError(
                t"{format_cell(index)} is not a number with {Parameter('decimal', mark)}",
                parameter="decimal",
                value=cells[index],
                hint="use one decimal mark in all cells, and pass that mark",
            )
        return mark
    if len(marks) > 1:
        first, second = sorted(first_index[kind] for kind in _KIND_BY_MARK.values())
        raise InputError(
            f"{format_cell(second)} is not a number with the decimal mark of {cells[first]!r}",
            value=cells[second],
            hint="use one decimal mark in the whole column",
        )
    if not symbols:
        return "."
    if marks:
        # 1.234 beside 2,5 is ambiguous unless a value such as 1.234,5 shows digit grouping.
        mark, symbols = marks[0], [symbol for symbol in symbols if symbol != marks[0]]
        indices = np.flatnonzero(kinds == _KIND_BY_MARK[mark].value)
        if not symbols or any(symbols[0] in cells[index] for index in indices):
            return mark
    elif len(symbols) == 1:
        is_in_every_number = CellKind.PLAIN not in first_index
        if mark := number_format.infer_mark(symbols[0], is_in_every_number=is_in_every_number):
            return mark
    index = min(first_index[_AMBIGUOUS_KIND_BY_MARK[symbol]] for symbol in symbols)
    match = CENSORED_CELL_PATTERN.fullmatch(cells[index])
    number = TextColumn([match["limit"] if match else cells[index]])
    with_point, with_comma = (number.parse_numbers(m)[1][0] for m in ".,")
    raise InputError(
        f"{format_cell(index)} may mean {with_point:g} or {with_comma:g}",
        parameter="decimal",
        value=cells[index],
        hint=t"pass {Parameter('decimal', '.')} for {with_point:g} or {Parameter('decimal', ',')} "
        t"for {with_comma:g}",
    )


def _check_integer_precision(
    cells: TextColumn, values: FloatArray, format_cell: CellFormatter
) -> None:
    """Raise if float64 merges different integers."""
    integer_by_value: dict[float, int] = {}
    for index in np.flatnonzero(np.abs(values) >= 2**53).tolist():
        if re.fullmatch(r"[-+]?[0-9]{1,300}", cells[index]):
            integer = int(cells[index])
            if integer_by_value.setdefault(values[index], integer) != integer:
                raise InputError(
                    f"{format_cell(index)} has too many digits to differ from "
                    f"{integer_by_value[values[index]]} as a float64",
                    value=cells[index],
                    hint="subtract a constant from the column",
                )
