"""Access to the columns of a data frame by name, at a cost that does not grow with its width."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rocwise._display import format_values
from rocwise._errors import InputError, InputTypeError, Parameter


def _is_instance(value: object, module_name: str, class_name: str) -> bool:
    """Test for a class of an optional library without importing the library."""
    module = sys.modules.get(module_name)
    return module is not None and isinstance(value, getattr(module, class_name))


def _is_arrow_table(value: object) -> bool:
    return _is_instance(value, "pyarrow", "Table") or _is_instance(value, "pyarrow", "RecordBatch")


def get_native_frame(argument: str, value: Any) -> Any:
    """Return `value` as a pandas, Polars or Arrow table, or None if it is not a data frame."""
    if not hasattr(type(value), "columns"):
        return None
    # narwhals rejects record batches, and any frame with a duplicate column name.
    if (
        _is_instance(value, "pandas", "DataFrame")
        or _is_instance(value, "polars", "DataFrame")
        or _is_arrow_table(value)
    ):
        return value
    import narwhals as nw

    frame = nw.from_native(value, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise InputTypeError(
            f"{argument} is a lazy data frame, which holds no values yet",
            parameter=argument,
            hint="collect or compute the whole frame first",
        )
    if not isinstance(frame, nw.DataFrame):
        return None
    if frame.implementation.is_polars() or frame.implementation.is_pyarrow():
        return frame.to_native()
    return frame.to_pandas()


def _get_column_names(frame: Any) -> list[Any]:
    return list(frame.column_names if _is_arrow_table(frame) else frame.columns)


def _find_columns(frame: Any, name: Any) -> list[Any]:
    """Return every column of a native frame that has this name."""
    if _is_instance(frame, "pandas", "DataFrame"):
        if name not in frame.columns:
            return []
        selected = frame[name]
        return [selected] if selected.ndim == 1 else [column for _, column in selected.items()]
    if not isinstance(name, str):
        return []
    if _is_arrow_table(frame):
        return [frame.column(index) for index in frame.schema.get_all_field_indices(name)]
    column = frame.get_column(name, default=None)
    return [] if column is None else [column]


def get_column(argument: str, name: Any, data: Any) -> Any:
    """Return the column `name` of `data`, which the parameter `argument` refers to."""
    if isinstance(data, Mapping):
        if name in data:
            return data[name]
        names = list(data)
    elif isinstance(data, np.ndarray) and data.dtype.names:
        if name in (data.dtype.fields or ()):
            return data[name]
        names = list(data.dtype.names)
    elif (frame := get_native_frame("data", data)) is not None:
        if columns := _find_columns(frame, name):
            if len(columns) > 1:
                raise _build_duplicate_error(argument, name, "data")
            return columns[0]
        names = _get_column_names(frame)
    elif data is None:
        raise InputTypeError(
            t"{Parameter(argument, name)} names a column",
            parameter=argument,
            value=name,
            hint=t"pass the data frame as {Parameter('data')}=",
        )
    else:
        raise InputTypeError(
            t"{Parameter('data')} must be a data frame or a dict of columns, not "
            t"{type(data).__name__}",
            parameter="data",
            hint="or pass the columns themselves in place of their names",
        )
    raise _build_unknown_name_error(argument, name, names)


def _build_unknown_name_error(argument: str, name: Any, names: list[Any]) -> InputError:
    from difflib import get_close_matches

    by_lowercase = {str(known).lower(): known for known in names}
    similar = [by_lowercase[match] for match in get_close_matches(str(name).lower(), by_lowercase)]
    return InputError(
        t"{Parameter(argument)}: data has no column {name!r}",
        parameter=argument,
        value=name,
        hint=f"did you mean {format_values(similar)}?"
        if similar
        else f"it has {format_values(names)}",
    )


def _build_duplicate_error(argument: str, name: Any, frame_description: str) -> InputError:
    return InputError(
        t"{Parameter(argument)}: {frame_description} has more than one column named {name!r}",
        parameter=argument,
        value=name,
        hint="give the columns unique names",
    )


def iterate_columns(argument: str, frame: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the name and the values of each column of a native frame."""
    if _is_instance(frame, "pandas", "DataFrame"):
        named_columns = frame.items()
    else:
        columns = frame.columns if _is_arrow_table(frame) else frame.get_columns()
        named_columns = zip(_get_column_names(frame), columns, strict=True)
    seen_names = set()
    for name, column in named_columns:
        if name in seen_names:
            raise _build_duplicate_error(argument, name, "the frame")
        seen_names.add(name)
        yield name, column


def select_columns(argument: str, names: Sequence[Any], data: Any) -> Any:
    """Return ``data[names]`` in one call, for a pandas or Polars frame.

    Return None for other containers, and unless the names are unique and each matches one column.
    `get_column` then reads each, or raises the error.
    """
    frame = None if isinstance(data, Mapping) else get_native_frame("data", data)
    if frame is None or _is_arrow_table(frame) or not all(isinstance(name, str) for name in names):
        return None
    if len(set(names).intersection(_get_column_names(frame))) != len(names):
        return None
    selected = frame[list(names)]
    return selected if _get_column_names(selected) == list(names) else None
