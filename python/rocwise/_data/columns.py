"""Reading columns from any container, or by name from a data frame."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rocwise._core import lists, rank
from rocwise._data.arrays import (
    Column,
    CompositeColumn,
    build_shape_error,
    check_row_count,
    from_array,
    from_objects,
    get_parameter,
    to_array,
)
from rocwise._data.frames import get_column, get_native_frame, iterate_columns
from rocwise._data.series import read_series
from rocwise._errors import InputError, InputTypeError
from rocwise._types import ColumnLike

#: The parameters that may receive a `CompositeColumn`. Labels and keys would misread its records.
_SCORE_PARAMETERS = frozenset({"y_score", "ratings", "scores", "a", "b", "x", "X", "report"})


def read_column(argument: str, value: ColumnLike | Column, data: Any = None) -> Column:
    """Read one column, or look up its name in `data`."""
    if type(value) is np.ndarray and value.ndim == 1 and value.size <= rank.MAX_ROWS:
        # The most common input, for which the general checks would dominate a small call.
        dtype = value.dtype
        if dtype.kind in "biu" or (
            dtype == np.float64 and value.flags.carray and not rank.has_nan(value)
        ):
            return Column(argument, value)
    if isinstance(value, str) or (data is not None and isinstance(value, int)):
        return _read_named_column(argument, value, get_column(argument, value, data), data)
    return _convert_column(argument, value, data)


def read_columns(argument: str, value: Any, data: Any = None) -> list[Column]:
    """Read the columns of a frame, a mapping, a 2-D array or a list of names, or one column."""
    if isinstance(value, Column):
        return [value]
    if isinstance(value, list | tuple) and value and data is not None and isinstance(value[0], str):
        return [read_column(argument, name, data) for name in value]
    named_columns: Iterable[tuple[Any, Any]]
    if isinstance(value, Mapping):
        named_columns = value.items()
    elif (frame := get_native_frame(argument, value)) is not None:
        named_columns = iterate_columns(argument, frame)
    else:
        is_nested = isinstance(value, list | tuple) and value and _is_row(argument, value[0])
        if not is_nested and getattr(value, "ndim", 1) != 2:
            return [read_column(argument, value, data)]
        matrix = to_array(argument, value)
        named_columns = ((index, matrix[:, index]) for index in range(matrix.shape[1]))
    columns = [_read_named_column(argument, name, column, data) for name, column in named_columns]
    if not columns:
        raise InputError(
            f"{argument} has no columns", parameter=argument, hint="pass at least one column"
        )
    return columns


def _is_row(argument: str, item: Any) -> bool:
    check_row_count(argument, item)
    return np.ndim(item) > 0


def _read_named_column(argument: str, name: Any, value: Any, data: Any) -> Column:
    return _convert_column(f"{argument} (column {name!r})", value, data)._replace(name=name)


def _convert_column(argument: str, value: Any, data: Any) -> Column:
    if isinstance(value, np.ndarray):
        return from_array(argument, to_array(argument, value))
    if isinstance(value, Column):
        return value
    if isinstance(value, list | tuple):
        items = value if isinstance(value, list) else list(value)
        if items and isinstance(items[0], str):
            return from_objects(argument, items)
        if (numbers := lists.convert_numbers(items)) is not None:
            return from_array(argument, numbers)
        return from_array(argument, to_array(argument, items))
    if isinstance(value, CompositeColumn):
        if (parameter := get_parameter(argument)) not in _SCORE_PARAMETERS:
            raise InputTypeError(
                f"{argument} does not support censored scores",
                parameter=parameter,
                hint="pass a plain column",
            )
        return value._read(argument, data)

    if (frame := get_native_frame(argument, value)) is not None:
        if frame.shape[1] != 1:
            raise build_shape_error(argument, frame.shape)
        [(_, value)] = iterate_columns(argument, frame)
    check_row_count(argument, value)
    return read_series(argument, value) or from_array(argument, to_array(argument, value))
