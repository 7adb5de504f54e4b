"""Covariates as the columns of a design matrix, with indicators for their levels."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rocwise._core.regression import MAX_COLUMNS
from rocwise._data.arrays import Column, check_row_count
from rocwise._data.columns import read_columns
from rocwise._data.design import find_complete_rows
from rocwise._data.frames import get_column, get_native_frame
from rocwise._data.labels import encode_groups
from rocwise._data.scores import read_numbers
from rocwise._display import format_values
from rocwise._errors import InputError, InputTypeError
from rocwise._types import Array, BoolArray, ColumnsLike, DataSource, FloatArray

_NUMBER_TYPES = (Real, Decimal, np.bool_)
_TIME_TYPES = (date, timedelta, np.datetime64, np.timedelta64)


class Variable(NamedTuple):
    """One input column, and how it enters the design matrix."""

    #: How error messages refer to it.
    argument: str
    parameter: str
    #: Its name in a frame or dict, its index in a 2-D array, or None.
    name: Hashable
    #: None if it is numeric. Each level but the first, the reference, has an indicator.
    levels: tuple[Hashable, ...] | None

    @property
    def label(self) -> str:
        """Its name in a table or formula."""
        if isinstance(self.name, int):
            return f"x{self.name}"
        return self.parameter if self.name is None else str(self.name)

    @property
    def column_names(self) -> list[str]:
        if self.levels is None:
            return [self.label]
        return [f"{self.label}={level}" for level in self.levels[1:]]


class Encoder(NamedTuple):
    """The map from input columns to the design matrix. It holds no rows."""

    variables: tuple[Variable, ...]

    @property
    def column_names(self) -> list[str]:
        return [name for variable in self.variables for name in variable.column_names]

    def get_source(self, column_index: int) -> tuple[Variable, Hashable]:
        """Return the variable behind a column of the matrix, and its level; None if numeric."""
        return [
            (variable, level)
            for variable in self.variables
            for level in (variable.levels[1:] if variable.levels else [None])
        ][column_index]

    def encode(
        self,
        parameter: str,
        value: ColumnsLike,
        data: DataSource | None = None,
        *,
        allow_missing: bool = False,
    ) -> FloatArray:
        """Return `Covariates.columns` for new rows. A scalar in a dict applies to every row.

        A missing value is an error, or with `allow_missing` gives NaN.
        """
        columns = self._match_columns(parameter, value, data)
        find_complete_rows(columns, "omit")
        matrix = np.full((len(self.column_names), len(columns[0].values)), np.nan)
        start = 0
        for variable, column in zip(self.variables, columns, strict=True):
            if column.missing is not None and not allow_missing:
                raise InputError(
                    f"{column.argument} has a missing (NaN or null) value at position "
                    f"{column.missing.argmax()}",
                    parameter=parameter,
                    hint="supply the value",
                )
            keep = None if column.missing is None else ~column.missing
            stop = start + len(variable.column_names)
            rows = slice(None) if keep is None else keep
            matrix[start:stop, rows] = _encode_column(variable, column.select_rows(keep))
            start = stop
        return matrix

    def _match_columns(self, parameter: str, value: Any, data: DataSource | None) -> list[Column]:
        """One column for each variable: by name if both sides have names, else by position."""
        names = [variable.name for variable in self.variables]
        has_names = not all(name is None or isinstance(name, int) for name in names)
        is_mapping = isinstance(value, Mapping)
        if is_mapping and names == [None] and len(value) == 1:
            names = list(value)
        if is_mapping or (has_names and get_native_frame(parameter, value) is not None):
            values = [_get_required_column(parameter, name, value) for name in names]
            row_count = max((len(item) for item in values if not _is_scalar(item)), default=1)
            return [
                read_columns(parameter, {name: [item] * row_count if _is_scalar(item) else item})[0]
                for name, item in zip(names, values, strict=True)
            ]
        is_one_value = _is_scalar(value) and data is None
        columns = read_columns(parameter, [value] if is_one_value else value, data)
        if len(columns) != len(names):
            raise InputError(
                f"{parameter} has {len(columns)} column{'s' * (len(columns) > 1)}, but the model "
                f"has {len(names)}: {format_values([item.label for item in self.variables])}",
                parameter=parameter,
                hint="pass a data frame, a dict or a 2-D array with those columns",
            )
        columns_by_name = {column.name: column for column in columns}
        is_frame = get_native_frame(parameter, value) is not None
        has_same_labels = is_frame and columns_by_name.keys() == set(names)
        if has_same_labels or (has_names and isinstance(columns[0].name, str)):
            return [_get_required_column(parameter, name, columns_by_name) for name in names]
        return columns


def _is_scalar(value: object) -> bool:
    is_sized = hasattr(value, "__len__") and getattr(value, "ndim", 1) != 0
    return isinstance(value, str | bytes) or not is_sized


def _get_required_column(parameter: str, name: Hashable, source: Any) -> Any:
    is_mapping = isinstance(source, Mapping)
    if is_mapping and name not in source:
        raise InputError(
            f"{parameter} has no column {name!r}, which the model requires",
            parameter=parameter,
            value=name,
            hint=f"it has {format_values(list(source))}" if source else "add that column",
        )
    return get_column(parameter, name, source)


class Covariates(NamedTuple):
    """A finite design matrix without the intercept. It shares no memory with the user's arrays."""

    #: C-contiguous, of shape (columns, rows).
    columns: FloatArray
    encoder: Encoder

    @property
    def names(self) -> list[str]:
        return self.encoder.column_names

    def select_rows(self, rows: Array) -> Covariates:
        """Keep the rows of a mask or of an array of indices."""
        indices = np.flatnonzero(rows) if rows.dtype.kind == "b" else rows
        return self._replace(columns=self.columns.take(indices, axis=1))

    def select_first(self, variable_count: int) -> Covariates:
        """Keep the first variables, without a copy."""
        encoder = Encoder(self.encoder.variables[:variable_count])
        return Covariates(self.columns[: len(encoder.column_names)], encoder)


def read_covariate_columns(
    parameter: str, value: ColumnsLike, data: DataSource | None = None
) -> list[Column]:
    """Read the columns, to be validated together with the others and then encoded."""
    if type(value) is np.ndarray and value.ndim == 2 and value.dtype.kind == "f" and value.size:
        # `read_columns` would copy each column of a row-major array, and so does the encoding.
        check_row_count(parameter, value)
        masks: list[BoolArray | None] = [None] * value.shape[1]
        if np.isnan(value.min()):
            masks = [mask if mask.any() else None for mask in np.isnan(value).T]
        return [
            Column(f"{parameter} (column {index})", column, masks[index], name=index)
            for index, column in enumerate(value.T)
        ]
    return read_columns(parameter, value, data)


def encode_covariates(columns: Sequence[Column], keep: BoolArray | None) -> Covariates:
    """Build the design matrix from the rows of the mask `keep`, which must be complete."""
    variables, column_count = [], 0
    for column in columns:
        levels = _find_levels(column, keep)
        column_count += 1 if levels is None else len(levels) - 1
        if column_count > MAX_COLUMNS:
            description = "" if levels is None else f", which has {len(levels)} levels,"
            raise InputError(
                f"with {column.argument}{description} the model exceeds the limit of "
                f"{MAX_COLUMNS} coefficients",
                parameter=column.parameter,
                hint="convert measurements to numbers, merge rare levels, or use fewer columns",
            )
        variables.append(Variable(column.argument, column.parameter, column.name, levels))
    row_count = len(columns[0].values) if keep is None else int(np.count_nonzero(keep))
    matrix, start = np.empty((column_count, row_count)), 0
    for variable, column in zip(variables, columns, strict=True):
        stop = start + len(variable.column_names)
        matrix[start:stop] = _encode_column(variable, column.select_rows(keep))
        start = stop
    return Covariates(matrix, Encoder(tuple(variables)))


def _find_levels(column: Column, keep: BoolArray | None) -> tuple[Hashable, ...] | None:
    """The levels that occur in the kept rows, or None for a numeric column."""
    kind = column.values.dtype.kind
    # `read_numbers` rejects complex numbers, and the records of censored scores.
    if column.categories is None and kind in "iufcV":
        return None
    levels = encode_groups(column.select_rows(keep))[1]
    if not column.is_categorical:
        others = [level for level in levels if not isinstance(level, _NUMBER_TYPES)]
        if not others and not all(isinstance(level, bool) for level in levels):
            return None
        if others and len(others) < len(levels):
            raise InputTypeError(
                f"{column.argument} mixes numbers with {format_values(others)}",
                parameter=column.parameter,
                value=others[0],
                hint="convert every value to a number, with NaN for a missing value, or convert "
                "every value to text to treat each as a level",
            )
    if not column.ordered and any(isinstance(level, _TIME_TYPES) for level in levels):
        raise InputTypeError(
            f"{column.argument} holds dates or durations",
            parameter=column.parameter,
            hint="convert them to numbers, such as years, or to text to treat each as a level",
        )
    if len(levels) < 2:
        raise InputError(
            f"{column.argument} is constant: its only level is {format_values(levels)}",
            parameter=column.parameter,
            hint="remove that column",
        )
    return tuple(levels)


def _encode_column(variable: Variable, column: Column) -> Array:
    """The values of a complete numeric column, or the indicators of its levels."""
    if variable.levels is None:
        values = read_numbers(column)
        if not (is_finite := np.isfinite(values)).all():
            raise InputError(
                f"{column.argument} must be finite, but has {values[is_finite.argmin()]}",
                parameter=column.parameter,
                value=float(values[is_finite.argmin()]),
                hint="correct that value; if it results from a logarithm of zero, transform the "
                "column in another way",
            )
        return values
    codes, labels = encode_groups(column)
    index_by_level = {level: index for index, level in enumerate(variable.levels)}
    if unseen := [label for label in labels if label not in index_by_level]:
        raise InputError(
            f"{column.argument} has {format_values(unseen)}, which the fitted rows do not have",
            parameter=column.parameter,
            value=unseen[0],
            hint=f"the levels are {format_values(variable.levels)}",
        )
    indices = np.array([index_by_level[label] for label in labels], np.uint16)[codes]
    indicators: BoolArray = indices == np.arange(1, len(variable.levels), dtype=np.uint16)[:, None]
    return indicators
