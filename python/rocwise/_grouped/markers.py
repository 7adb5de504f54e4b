"""Many markers in blocks of one dtype, so that a wide table needs no Python work per column."""

import sys
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import numpy as np

from rocwise._data import Column, find_complete_rows, read_columns, read_scores
from rocwise._data.arrays import as_contiguous_scores, is_censored, is_native_number, to_array
from rocwise._data.censored import tie_censored
from rocwise._data.frames import select_columns
from rocwise._errors import InputError, Parameter
from rocwise._types import Array, BoolArray, ColumnLike, ColumnsLike, DataSource, IndexArray


class MarkerBlock(NamedTuple):
    """Markers of one dtype, flattened. NaN is a missing score, as is any flagged in `missing`."""

    scores: Array
    column_count: int
    is_row_major: bool
    missing: BoolArray | None
    #: For a censored marker, its censored rows and the measured rows that are tied with them.
    censored_masks: tuple[BoolArray, BoolArray] | None = None


class Markers(NamedTuple):
    """The user's markers: a `Column` for each, or one `Column` whose values are a matrix."""

    parameter: str
    columns: list[Column]
    names: Array

    def check_complete(self) -> None:
        """Raise the input layer's error for the first marker with a missing score, if any."""
        for column in self.columns:
            if column.values.ndim == 2:
                missing = column.values != column.values
                missing = missing if column.missing is None else missing | column.missing
                if not missing.any():
                    continue
                index = int(missing.any(axis=0).argmax())
                argument = f"{self.parameter} (column {self.names.tolist()[index]!r})"
                column = Column(argument, column.values[:, index], missing[:, index])
            find_complete_rows([column], "raise")

    def build_blocks(
        self, kept_rows: BoolArray | None, group_codes: IndexArray | None, group_count: int
    ) -> list[MarkerBlock]:
        return [
            _build_censored_block(column, kept_rows, group_codes, group_count)
            if is_censored(column.values)
            else _build_block(column, kept_rows)
            for column in self.columns
        ]


def read_markers(
    parameter: str, value: ColumnLike | ColumnsLike, data: DataSource | None
) -> Markers:
    """Read any form of one or several markers."""
    if data is not None and isinstance(value, list | tuple) and set(map(type, value)) == {str}:
        frame = select_columns(parameter, value, data)
        if (matrix := _read_matrix(parameter, frame)) is not None:
            return Markers(parameter, [matrix], build_label_array(value))
    elif (matrix := _read_matrix(parameter, value)) is not None:
        labels = getattr(value, "columns", None)
        names = np.arange(matrix.values.shape[1]) if labels is None else build_label_array(labels)
        return Markers(parameter, [matrix], names)
    columns = read_columns(parameter, value, data)
    names = build_label_array([0 if column.name is None else column.name for column in columns])
    return Markers(parameter, columns, names)


def build_label_array(labels: Collection[object]) -> Array:
    """Return int64 if all `labels` are integers that fit, else an array of the objects."""
    array = np.fromiter(labels, object, len(labels))
    if set(map(type, array)) == {int} and -(2**63) <= array.min() <= array.max() < 2**63:
        return array.astype(np.int64)
    return array


def _read_matrix(parameter: str, value: Any) -> Column | None:
    """Read a table of numbers of one dtype as a 2-D array; None for anything else."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    row_labels = None
    if pandas and isinstance(value, pandas.DataFrame):
        dtypes = set(value.dtypes)
        if len(dtypes) != 1 or not isinstance(dtypes.pop(), np.dtype):
            return None
        value, row_labels = value.to_numpy(), value.index
    elif polars and isinstance(value, polars.DataFrame):
        if set(value.dtypes) not in ({polars.Float64}, {polars.Float32}):
            return None
        value = value.to_numpy()
    elif getattr(value, "ndim", 1) != 2 or hasattr(type(value), "columns"):
        return None
    array = to_array(parameter, value)
    if not is_native_number(array):
        return None
    if array.shape[1] == 0:
        raise InputError(t"{Parameter(parameter)} has no columns", parameter=parameter)
    missing = np.ma.getmaskarray(array) if isinstance(array, np.ma.MaskedArray) else None
    return Column(parameter, np.asarray(array), missing, row_labels=row_labels)


def _build_censored_block(
    column: Column, kept_rows: BoolArray | None, group_codes: IndexArray | None, group_count: int
) -> MarkerBlock:
    """Tie each group at its own limits. A missing score is NaN, and is never censored."""
    records = column.values.copy()
    if column.missing is not None:
        records[column.missing] = (np.nan, 0, False)
    records = records if kept_rows is None else records[kept_rows]
    tied = tie_censored(column.argument, records, group_codes, group_count)
    is_measured = records["side"] == 0
    return MarkerBlock(tied.scores, 1, False, None, (~is_measured, tied.is_tied & is_measured))


def _build_block(column: Column, kept_rows: BoolArray | None) -> MarkerBlock:
    values, missing = column.values, column.missing
    if kept_rows is not None:
        values, missing = values[kept_rows], None if missing is None else missing[kept_rows]
    if values.ndim == 2:
        is_row_major = abs(values.strides[0]) > abs(values.strides[1])
        order: Literal["C", "F"] = "C" if is_row_major else "F"
        scores = as_contiguous_scores(values.ravel(order))
        missing = None if missing is None else missing.ravel(order)
        return MarkerBlock(scores, values.shape[1], is_row_major, missing)
    if missing is None:
        return MarkerBlock(read_scores(column._replace(values=values))[0], 1, False, None)
    present_scores, _ = read_scores(column._replace(values=values[~missing]))
    scores = np.zeros(len(values), present_scores.dtype)
    scores[~missing] = present_scores
    return MarkerBlock(scores, 1, False, np.require(missing, requirements="C"))
