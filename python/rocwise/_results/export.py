"""Conversion of table columns to data frames whose dtypes do not depend on missing values."""

from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise._extras import import_optional
from rocwise._types import Array

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

#: Above this, float64 cannot represent every integer.
_MAX_EXACT_INTEGER = 2**53
_SCALAR_TYPES = (str, bytes, bool, float, Decimal, date, time, timedelta)


def build_pandas_frame(columns: Mapping[str, Array]) -> pd.DataFrame:
    """Return a pandas frame that can be written to Parquet."""
    pandas = import_optional("pandas", "to_pandas()")
    series = {}
    for name, column in columns.items():
        values = _unify_types(column, keep_tuples=True)
        dtype = pandas.StringDtype(na_value=np.nan) if _is_text(values) else None
        series[name] = pandas.Series(values, dtype=dtype)
    frame: pd.DataFrame = pandas.DataFrame(series)
    return frame


def build_polars_frame(columns: Mapping[str, Array]) -> pl.DataFrame:
    """Return a Polars frame that can be written to Parquet."""
    polars = import_optional("polars", "to_polars()")
    series = []
    for name, column in columns.items():
        values = _unify_types(column)
        series.append(polars.Series(name, values, polars.String if _is_text(values) else None))
    frame: pl.DataFrame = polars.DataFrame(series)
    return frame


def _get_types(items: Iterable[object]) -> set[type]:
    return set(map(type, items)) - {type(None)}


def _is_text(values: Array | list[Any]) -> bool:
    """Return whether `values` are strings and None. Only text columns can be all None."""
    return isinstance(values, list) and _get_types(values) <= {str}


def _unify_types(column: Array, *, keep_tuples: bool = False) -> Array | list[Any]:
    """Return a column as a typed array, or as a list of None and values of one type."""
    if column.dtype != object:
        return _convert_time_unit(column)
    items: list[Any] = column.tolist()
    types = _get_types(items)
    if (
        keep_tuples
        and types == {tuple}
        and _is_uniform([*chain.from_iterable(filter(None, items))])
    ):
        return items
    if types in ({np.datetime64}, {np.timedelta64}):
        return _convert_time_unit(np.array(items, "M" if np.datetime64 in types else "m"))
    if _is_uniform(items):
        return items
    if types == {int, float} and all(
        abs(item) <= _MAX_EXACT_INTEGER for item in items if type(item) is int
    ):
        return np.array(items, np.float64)
    to_text = _build_text_lookup(items)
    return [to_text[type(item), item] for item in items]


def _is_uniform(items: list[Any]) -> bool:
    """Return whether one Arrow type holds all `items`."""
    types = _get_types(items)
    if types == {int}:
        return all(-(2**63) <= item < 2**63 for item in items if item is not None)
    return len(types) == 0 or (len(types) == 1 and issubclass(types.pop(), _SCALAR_TYPES))


def _convert_time_unit(column: Array) -> Array:
    """Convert times to a unit that both pandas and Polars support."""
    kind = column.dtype.kind
    if kind not in "mM" or np.datetime_data(column.dtype)[0] in ("ms", "us", "ns"):
        return column
    is_date = kind == "M" and np.datetime_data(column.dtype)[0] in ("D", "W", "M", "Y")
    return column.astype("M8[D]" if is_date else f"{kind}8[us]")


def _build_text_lookup(items: list[Any]) -> dict[tuple[type, Any], str | None]:
    """Map each (type, value) to its `str`, or to its `repr` if `str` gives duplicates."""
    keys = {(type(item), item) for item in items}
    to_text = str if len({str(item) for _, item in keys}) == len(keys) else repr
    return {key: None if key[1] is None else to_text(key[1]) for key in keys}
