"""Named columns that are converted to numbers, labels or identifiers once their role is known."""

import re
from collections.abc import Collection, Mapping
from copy import replace
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._data import Column, encode_groups, read_scores
from rocwise._data.arrays import is_censored
from rocwise._data.scores import read_numbers
from rocwise._errors import InputError, Parameter
from rocwise._files.labels import find_label, group_spellings, normalize_text, try_parse_number
from rocwise._files.numbers import (
    ERROR_CELL_PATTERN,
    CellKind,
    NumberFormat,
    build_error_cell_error,
    parse_numbers,
    split_qualifiers,
)
from rocwise._types import Array, BoolArray, FloatArray

_MAX_DISPLAYED_LENGTH = 60


def take_rows(column: Column, rows: Array) -> Column:
    """Select rows by mask or by index, keeping their missing values."""
    missing = None if column.missing is None else _none_if_empty(column.missing[rows])
    return column._replace(values=column.values[rows], missing=missing, row_labels=None)


def drop_missing_rows(column: Column) -> Column:
    return column if column.missing is None else take_rows(column, ~column.missing)


def get_present_mask(column: Column) -> BoolArray:
    return np.ones(len(column.values), np.bool_) if column.missing is None else ~column.missing


def _none_if_empty(mask: BoolArray) -> BoolArray | None:
    return mask if mask.any() else None


def parse_text_scores(column: Column, number_format: NumberFormat) -> Column:
    """Read a column whose strings are cells of a file, and whose other values are numbers."""
    if column.categories is None or not any(isinstance(x, str) for x in column.categories):
        if is_censored(column.values):
            return column
        numbers = np.full(len(column.values), np.nan)
        numbers[get_present_mask(column)] = read_numbers(drop_missing_rows(column))
        return column._replace(values=numbers, categories=None, ordered=False)
    is_text = np.array([*(isinstance(x, str) for x in column.categories), True])
    codes = np.where(get_present_mask(column), column.values.astype(np.intp), len(is_text) - 1)
    cells = TextColumn([*(x if isinstance(x, str) else "" for x in column.categories), ""])
    cells, is_number = cells.take(codes), ~is_text[codes]
    numbers = np.full(len(codes), np.nan)
    numbers[is_number] = read_numbers(take_rows(column, is_number))

    def format_cell(index: int) -> str:
        return f"position {index}, {column.argument}: {cells[index][:_MAX_DISPLAYED_LENGTH]!r}"

    stored_numbers = numbers if is_number.any() else None
    values, missing = parse_numbers(
        cells, stored_numbers, number_format, format_cell, allow_censored=True
    )
    if stored_numbers is not None:
        values = values if is_censored(values) else values.astype(np.float64)
        (values["value"] if is_censored(values) else values)[is_number] = numbers[is_number]
    is_missing = _none_if_empty(missing & ~is_number)
    return column._replace(values=values, missing=is_missing, categories=None, ordered=False)


@dataclass(frozen=True)
class RawTable:
    """The requested columns of a file or a data frame."""

    #: Text that is still to be parsed, or a column whose type is used as it is.
    columns: Mapping[str, TextColumn | Column]
    #: How the user locates each row: "row" and its number in a file, or "position" in a frame.
    row_numbers: Array
    row_unit: str = "row"
    number_format: NumberFormat = field(default_factory=NumberFormat)
    #: Each row's first cell that is not empty, in any column of a text file or a sheet.
    first_cells: TextColumn | None = None
    #: The cells that a workbook stores as numbers, which no decimal mark affects; NaN elsewhere.
    stored_numbers: Mapping[str, FloatArray] = field(default_factory=dict)
    #: The labels of numeric codes in an SPSS or Stata file.
    value_labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    #: Ordered categorical columns whose order the file does not store.
    lost_order_names: Collection[str] = ()
    #: Whether text that is not Unicode was decoded as Windows-1252 by default.
    is_encoding_assumed: bool = False
    #: What the user should know of how the input was read. Subsets share this list.
    notes: list[str] = field(default_factory=list)

    @property
    def row_count(self) -> int:
        return len(self.row_numbers)

    def format_row(self, index: int) -> str:
        return f"{self.row_unit} {self.row_numbers[index]}"

    def select_rows(self, mask: BoolArray, names: Collection[str] | None = None) -> RawTable:
        """Return the rows in `mask`, with all columns or only with `names`."""
        if mask.all():
            return self
        indices, names = np.flatnonzero(mask), self.columns if names is None else names
        return replace(
            self,
            columns={
                name: take_rows(cells, mask) if isinstance(cells, Column) else cells.take(indices)
                for name, cells in self.columns.items()
                if name in names
            },
            row_numbers=self.row_numbers[mask],
            first_cells=self.first_cells and self.first_cells.take(indices),
            stored_numbers={name: values[mask] for name, values in self.stored_numbers.items()},
        )

    def find_missing(self, name: str) -> BoolArray:
        cells = self.columns[name]
        return ~get_present_mask(cells) if isinstance(cells, Column) else cells.find_missing()

    def read_scores(self, name: str) -> Column:
        """Return a marker as `read_numbers` does, or as censored scores if a cell such as <3 is."""
        cells = self.columns[name]
        if isinstance(cells, Column) and cells.categories and not cells.ordered:
            texts = [x.strip() for x in cells.categories if isinstance(x, str)]
            if split_qualifiers(texts)[1].any():
                return parse_text_scores(cells, NumberFormat(delimiter=","))
        return self.read_numbers(name, allow_censored=True)

    def read_numbers(self, name: str, *, allow_censored: bool = False) -> Column:
        """Return the column as numbers or ordered categories."""
        cells = self.columns[name]
        if isinstance(cells, TextColumn):
            format_cell = partial(self._format_cell, name, cells)
            stored_numbers = self.stored_numbers.get(name)
            values, missing = parse_numbers(
                cells,
                stored_numbers,
                self.number_format,
                format_cell,
                allow_censored=allow_censored,
            )
            return _build_column(name, values, missing)
        if name in self.lost_order_names:
            raise InputError(
                f"{cells.argument} is an ordered categorical whose order the file does not store",
                parameter="levels",
                hint=t"save it as numbers or as a categorical of strings, or list a marker's "
                t"categories in ascending order with {Parameter('levels')}",
            )
        if cells.categories is None or cells.ordered:
            return cells
        scores, categories = read_scores(drop_missing_rows(cells))
        values = np.zeros(self.row_count, scores.dtype)
        values[get_present_mask(cells)] = scores
        return cells._replace(values=values, categories=categories, ordered=bool(categories))

    def read_labels(self, name: str, compared_values: Collection[Any] | None = None) -> Column:
        """Return the column as numbers if it has nothing else, or else as merged spellings.

        If only equality with `compared_values` matters, other labels may be ambiguous.
        """
        cells = self.columns[name]
        if isinstance(cells, Column):
            return self._apply_value_labels(cells) if name in self.value_labels else cells
        if (integers := cells.parse_integers()) is not None:
            return _build_column(name, integers, cells.find_missing())
        codes, spellings = self._encode(name, cells)
        kinds = TextColumn(spellings).parse_numbers(".")[0]
        if not (kinds == CellKind.TEXT.value).any():
            return self._read_numeric_labels(name, cells, codes, spellings, compared_values)
        is_missing = kinds == CellKind.MISSING.value
        present_codes = np.flatnonzero(~is_missing)
        counts = np.bincount(codes)
        label_codes, labels = np.zeros(len(spellings), np.uint32), list[str]()
        for indices in group_spellings([spellings[code] for code in present_codes]):
            members = present_codes[indices]
            label_codes[members] = len(labels)
            # The most frequent spelling names the label.
            labels.append(min((-counts[code], spellings[code]) for code in members)[1])
        if self.is_encoding_assumed and not all(map(str.isascii, labels)):
            self.add_note(f"the labels of {name!r} were decoded as Windows-1252")
        if all(normalize_text(label) in ("true", "false") for label in labels):
            flags = np.array([normalize_text(label) == "true" for label in labels])
            return _build_column(name, flags[label_codes][codes], is_missing[codes])
        return _build_column(name, label_codes[codes], is_missing[codes], tuple(labels))

    def read_identifiers(self, name: str) -> Column:
        """Return the column with every spelling as its own value."""
        cells = self.columns[name]
        if isinstance(cells, Column):
            return cells
        codes, spellings = self._encode(name, cells)
        is_missing = TextColumn(spellings).find_missing()
        if len(set(map(str.lower, spellings))) < len(spellings):
            code_by_key: dict[str, int] = {}
            for code in np.flatnonzero(~is_missing).tolist():
                if (other := code_by_key.setdefault(spellings[code].lower(), code)) != code:
                    location = self._format_cell(name, cells, int((codes == code).argmax()))
                    self.add_note(f"{location} and {spellings[other]!r} are different identifiers")
                    break
        return _build_column(name, codes, is_missing[codes], tuple(spellings))

    def code_to_label(self, name: str, value: Any) -> Any:
        """Return the value label of the code `value`, or else `value`."""
        labels = self.value_labels.get(name, {})
        if not labels or value in labels.values():
            return value
        return labels.get(try_parse_number(value), value)

    def label_to_code(self, name: str, value: Any) -> Any:
        """Return the code of the value label `value`, or else `value`."""
        labels = self.value_labels.get(name, {})
        index = find_label(value, list(labels.values()))
        return value if index is None else list(labels)[index]

    def build_label_error(
        self, name: str, value: Any, labels: str, parameter: str, hint: str
    ) -> InputError:
        """Describe a `value` of `parameter` that is not among the formatted `labels`."""
        message = t"{hint}"
        if self.is_encoding_assumed and not (labels + str(value)).isascii():
            message += t", or name the file's encoding with {Parameter('encoding')}"
        return InputError(
            t"{Parameter(parameter)} names {value!r}, but column {name!r} has only {labels}",
            parameter=parameter,
            value=value,
            hint=message,
        )

    def add_note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _format_cell(self, name: str, cells: TextColumn, index: int) -> str:
        text = cells[index][:_MAX_DISPLAYED_LENGTH]
        return f"{self.format_row(index)}, column {name!r}: {text!r}"

    def _encode(self, name: str, cells: TextColumn) -> tuple[Array, list[str]]:
        """Dictionary-encode a column, and raise if it contains a spreadsheet error."""
        codes, spellings = cells.encode()
        for text in filter(ERROR_CELL_PATTERN.fullmatch, spellings):
            index = int(cells.find_equal(text).argmax())
            raise build_error_cell_error(text, self._format_cell(name, cells, index))
        return codes, spellings

    def _read_numeric_labels(
        self,
        name: str,
        cells: TextColumn,
        codes: Array,
        spellings: list[str],
        compared_values: Collection[Any] | None,
    ) -> Column:
        """Raise if equal numbers may be different codes, as 1.1 and 1.10 or 1E2 and 100 may."""
        column = self.read_numbers(name)
        value_by_code = np.empty(len(spellings), np.float64)
        value_by_code[codes] = column.values
        is_checked = ~np.isnan(value_by_code)
        if compared_values is not None:
            numbers = [x for x in map(try_parse_number, compared_values) if not isinstance(x, str)]
            is_checked = np.isin(value_by_code, np.array(numbers, np.float64))
        first_spelling: dict[float, str] = {}
        for code in np.flatnonzero(is_checked).tolist():
            value, spelling = float(value_by_code[code]), spellings[code]
            other = first_spelling.setdefault(value, spelling)
            digits, other_digits = (
                re.sub(r"\W", "", text).lstrip("0") for text in (spelling, other)
            )
            is_plain_integer = value.is_integer() and (digits + other_digits + "0").isdigit()
            if digits != other_digits and not is_plain_integer:
                location = self._format_cell(name, cells, int((codes == code).argmax()))
                raise InputError(
                    f"{location} and {other!r} are equal as numbers but may be different codes",
                    value=spelling,
                    hint="spell them alike if they are one label, or add a letter to each code",
                )
        values = np.where(get_present_mask(column), column.values, 0)
        if (np.abs(values) <= 2**53).all() and (values % 1 == 0).all():
            return column._replace(values=values.astype(np.int64))
        return column

    def _apply_value_labels(self, column: Column) -> Column:
        codes, values = encode_groups(drop_missing_rows(column))
        label_codes = np.zeros(self.row_count, np.uint32)
        label_codes[get_present_mask(column)] = codes
        labels = tuple(self.value_labels[column.name].get(value, value) for value in values)
        return column._replace(values=label_codes, categories=labels, ordered=True)


def _build_column(
    name: str, values: Array, missing: BoolArray, categories: tuple[str, ...] | None = None
) -> Column:
    return Column(f"column {name!r}", values, _none_if_empty(missing), categories, name=name)
