"""pandas, Polars and Arrow columns, whose nulls and categories ``numpy.asarray`` would lose."""

import sys
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np

from rocwise._core import dictionary
from rocwise._data.arrays import Column, from_array, from_objects, get_parameter, union_masks
from rocwise._errors import Function, InputTypeError
from rocwise._types import Array, BoolArray

#: Below this row count, converting text to a list is faster than reading its bytes.
_MIN_POLARS_ENCODING_ROWS = 5000
#: Decimals with more digits than this may round to the same or to adjacent float64 values.
_MAX_EXACT_DECIMAL_DIGITS = 15
#: The greatest power of ten that float64 holds exactly.
_MAX_EXACT_DECIMAL_SCALE = 22


def read_series(argument: str, value: Any) -> Column | None:
    """Read a column of one of these libraries; return None for any other object."""
    pandas, polars, arrow = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if pandas and isinstance(value, pandas.Series):
        column = _from_pandas(pandas, argument, value)
        return column._replace(name=value.name, row_labels=value.index)
    if pandas and isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return _from_pandas(pandas, argument, pandas.Series(value))
    if polars and isinstance(value, polars.Series):
        return _from_polars(polars, argument, value)._replace(name=value.name or None)
    if arrow and isinstance(value, arrow.Array | arrow.ChunkedArray):
        return _from_arrow(arrow, argument, value)
    if (narwhals := sys.modules.get("narwhals")) and isinstance(value, narwhals.Series):
        is_native = value.implementation.is_polars() or value.implementation.is_pyarrow()
        return read_series(argument, value.to_native() if is_native else value.to_pandas())
    if (dask := sys.modules.get("dask.dataframe")) and isinstance(value, dask.Series):
        raise InputTypeError(
            f"{argument} is a Dask series, whose row order can change each time it is computed",
            parameter=get_parameter(argument),
            hint=t"compute the whole frame once and pass its columns, or use {Function('dask')}",
        )
    return None


def _from_codes(argument: str, codes: Array, categories: list[Any], ordered: bool) -> Column:
    """Build a categorical column. A negative code is a missing value."""
    missing = codes < 0
    column = Column(argument, codes, missing if missing.any() else None, tuple(categories), ordered)
    return column._replace(is_categorical=True)


def _add_nulls(column: Column, nulls: BoolArray) -> Column:
    return column._replace(missing=union_masks(column.missing, nulls)) if nulls.any() else column


def _from_pandas(pandas: Any, argument: str, series: Any) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return from_array(argument, series.values)
    if isinstance(dtype, pandas.CategoricalDtype):
        categories = dtype.categories.tolist()
        return _from_codes(argument, series.array.codes, categories, bool(dtype.ordered))
    if isinstance(dtype, pandas.ArrowDtype) or getattr(dtype, "storage", None) == "pyarrow":
        arrow = sys.modules["pyarrow"]
        return _from_arrow(arrow, argument, arrow.array(series))
    if dtype.kind in "biuf":
        values = series.to_numpy(getattr(dtype, "numpy_dtype", None) or dtype.subtype, na_value=0)
        return _add_nulls(from_array(argument, values), np.asarray(series.isna()))
    codes, unique_values = series.factorize()
    return _from_codes(argument, codes, unique_values.tolist(), False)


def _from_polars(polars: Any, argument: str, series: Any) -> Column:
    dtype = series.dtype
    if dtype.is_float():
        return from_array(argument, series.to_numpy())
    if dtype in (polars.String, polars.Categorical):
        if len(series) < _MIN_POLARS_ENCODING_ROWS:
            return from_objects(argument, series.to_list())
        return _from_polars_text(polars, argument, series.cast(polars.String))
    if dtype == polars.Enum:
        codes = series.to_physical().cast(polars.Int32).fill_null(-1).to_numpy()
        return _from_codes(argument, codes, dtype.categories.to_list(), True)
    if dtype.is_decimal():
        return _from_polars_decimal(polars, argument, series)
    if dtype in (polars.Int128, polars.UInt128):
        return from_array(argument, np.array(series.to_list(), dtype=object))
    if series.has_nulls() and (dtype.is_integer() or dtype == polars.Boolean):
        column = from_array(argument, series.fill_null(strategy="zero").to_numpy())
        return _add_nulls(column, series.is_null().to_numpy())
    return from_array(argument, series.to_numpy())


def _from_polars_text(polars: Any, argument: str, series: Any) -> Column:
    filled = series.fill_null("")
    data = np.frombuffer(filled.str.join("").cast(polars.Binary).item(), np.uint8)
    offsets = np.zeros(len(filled) + 1, np.int64)
    np.cumsum(filled.str.len_bytes().to_numpy(), out=offsets[1:])
    codes, first_rows = dictionary.encode_bytes(data, offsets)
    missing = series.is_null().to_numpy() if series.has_nulls() else None
    categories = tuple(filled.gather(first_rows).to_list())
    return Column(argument, codes.astype(np.int64), missing, categories)


def _from_polars_decimal(polars: Any, argument: str, series: Any) -> Column:
    scale = series.dtype.scale
    unscaled = series.to_physical().cast(polars.Float64).to_numpy()
    if scale > _MAX_EXACT_DECIMAL_SCALE or (abs(unscaled) >= 10**_MAX_EXACT_DECIMAL_DIGITS).any():
        return from_objects(argument, series.to_list())
    # Both operands are exact, so each quotient equals float(Decimal).
    return from_array(argument, unscaled / float(10**scale))


def _from_arrow(arrow: Any, argument: str, array: Any) -> Column:
    types = arrow.types
    if types.is_dictionary(array.type):
        chunks = array.chunks if isinstance(array, arrow.ChunkedArray) else [array]
        return _from_arrow_dictionaries(arrow, argument, chunks, array.type.ordered)
    if types.is_run_end_encoded(array.type):
        from pyarrow.compute import run_end_decode  # type: ignore[import-untyped,unused-ignore]

        array = run_end_decode(array)
    if array.type in (arrow.string(), arrow.large_string(), arrow.string_view()):
        encoded = array.dictionary_encode()
        if isinstance(encoded, arrow.ChunkedArray):
            encoded = encoded.combine_chunks()
        codes = encoded.indices.fill_null(-1).to_numpy()
        return _from_codes(argument, codes, encoded.dictionary.to_pylist(), False)
    if array.null_count and (types.is_integer(array.type) or array.type == arrow.bool_()):
        filled = array.fill_null(False if array.type == arrow.bool_() else 0)
        return _add_nulls(from_array(argument, np.asarray(filled)), np.asarray(array.is_null()))
    return from_array(argument, np.asarray(array))


def _from_arrow_dictionaries(arrow: Any, argument: str, chunks: list[Any], ordered: bool) -> Column:
    """Read dictionary-encoded chunks. Their dictionaries may differ, and hold nulls or repeats."""
    dictionaries = [chunk.dictionary.to_pylist() for chunk in chunks]
    orders = [
        [item for item in dict.fromkeys(entries) if item is not None and item == item]
        for entries in dictionaries
    ]
    merged_order = _merge_orders(orders) if ordered else None
    categories = merged_order or list(dict.fromkeys(item for order in orders for item in order))
    code_by_category = {category: code for code, category in enumerate(categories)}
    codes = [np.empty(0, np.int32)]
    for chunk, entries in zip(chunks, dictionaries, strict=True):
        # The last entry serves the index -1 of a null.
        lookup = np.array([code_by_category.get(item, -1) for item in [*entries, None]], "i4")
        codes.append(lookup[chunk.indices.cast(arrow.int64()).fill_null(-1).to_numpy()])
    column = _from_codes(argument, np.concatenate(codes), categories, merged_order is not None)
    return column._replace(has_ambiguous_order=ordered and merged_order is None)


def _merge_orders(orders: list[list[Any]]) -> list[Any] | None:
    """Return the one total order that agrees with all `orders`; None if there are none or many."""
    edges = {pair for order in orders for pair in pairwise(order)}
    sorter: TopologicalSorter[Any] = TopologicalSorter(
        {item: () for order in orders for item in order}
    )
    for lower, higher in edges:
        sorter.add(higher, lower)
    try:
        merged = list(sorter.static_order())
    except CycleError:
        return None
    return merged if edges.issuperset(pairwise(merged)) else None
