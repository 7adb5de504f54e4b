"""A column as a NumPy array with a mask of its missing values, converted without loss."""

import sys
from abc import abstractmethod
from collections.abc import Mapping, Set
from datetime import date
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from rocwise._core import dictionary, lists, rank
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._types import Array, BoolArray

_CORE_DTYPES = frozenset(map(np.dtype, ("f4", "f8", "i2", "i4", "i8", "u1", "u8")))
#: The dtypes that the core does not rank, and the narrowest that hold them.
_WIDER_DTYPES = {"f2": "f4", "i1": "i2", "u2": "i4", "u4": "i8"}
#: bfloat16 values widened to float32. The tag lets thresholds respect the original precision.
BFLOAT16 = np.dtype(np.float32, metadata={"source": "bfloat16"})


class Column(NamedTuple):
    """One input column. Its arrays may be the user's own: never write to or keep them."""

    #: How error messages refer to it.
    argument: str
    #: Arbitrary where `missing`. For a categorical column, indices into `categories`; for a
    #: censored one, the records of `pack_censored`.
    values: Array
    missing: BoolArray | None = None
    categories: tuple[Any, ...] | None = None
    ordered: bool = False
    #: Its name in a data frame, or its index in a 2-D array.
    name: Any = None
    #: A pandas index, which must match those of the other columns.
    row_labels: Any = None
    #: Whether its chunks declare category orders that do not determine one order.
    has_ambiguous_order: bool = False
    #: Whether its type declares categories, so that numbers among them are levels in a model.
    is_categorical: bool = False

    @property
    def parameter(self) -> str:
        """The parameter that received this column."""
        return get_parameter(self.argument)

    def select_rows(self, keep: BoolArray | None) -> Column:
        """Select the rows of the mask `keep`, none of which may be missing."""
        return self if keep is None else self._replace(values=self.values[keep], missing=None)


class CompositeColumn:
    """An argument that stands for one column, but is assembled from several or from text."""

    @abstractmethod
    def _read(self, argument: str, data: Any) -> Column: ...


def pack_censored(values: Array, sides: Array, inclusive: BoolArray | bool) -> Array:
    """Return one record for each score, whose side is -1 below its value, 1 above it, or else 0.

    Any selection of rows keeps the fields together, and no arithmetic can take a limit for a score.
    """
    fields = [("value", values.dtype), ("side", np.int8), ("inclusive", np.bool_)]
    records = np.zeros(len(values), np.dtype(fields, align=True))
    records["value"], records["side"], records["inclusive"] = values, sides, inclusive
    return records


def is_censored(values: Array) -> bool:
    """Return whether `values` are records of `pack_censored`."""
    return values.dtype.names == ("value", "side", "inclusive")


def get_parameter(argument: str) -> str:
    """Return the parameter name with which a `Column.argument` starts."""
    return argument.partition(" (column ")[0]


def as_contiguous_scores(values: Array) -> Array:
    """Return numbers as the core takes them: aligned, contiguous and of a dtype that it ranks."""
    if values.dtype in _CORE_DTYPES and values.flags.carray:
        return values
    if values.dtype.kind == "b":
        return values.astype(np.uint8)
    code = values.dtype.str[1:]
    return np.require(values, _WIDER_DTYPES.get(code, code), ["C", "A"])


def is_native_number(values: Array) -> bool:
    """Return whether `values` are bools, integers or floats of at most 64 bits."""
    return values.dtype.kind in "biuf" and values.dtype.itemsize <= 8


def union_masks(first: BoolArray | None, second: BoolArray | None) -> BoolArray | None:
    """Return the union of two masks, where None is an empty mask."""
    return first if second is None else second if first is None else first | second


def check_row_count(argument: str, value: object) -> None:
    """Raise if `value` has more rows than the core can index. It is not converted or copied."""
    shape = getattr(value, "shape", None)
    try:
        row_count = shape[0] if isinstance(shape, tuple) and shape else length_hint(value)
    except OverflowError:
        row_count = sys.maxsize
    if isinstance(row_count, int) and row_count > rank.MAX_ROWS:
        raise InputError(
            f"{argument} has more than the limit of {rank.MAX_ROWS:,} rows",
            parameter=get_parameter(argument),
            hint=t"combine equal rows with {Parameter('counts')}, or use "
            t"{Function('RocAccumulator')} or {Function('dask')}",
        )


def to_array(argument: str, value: Any) -> Array:
    """Convert like `numpy.asarray`, but keep masks and exact values, and accept any CPU tensor."""
    if type(value) is np.ndarray and value.size <= rank.MAX_ROWS and value.dtype.kind in "biuf":
        return value
    check_row_count(argument, value)
    if isinstance(value, list | tuple) and value:
        # A column in a list would be copied as one row.
        check_row_count(argument, value[0])
    elif isinstance(value, Mapping | Set):
        raise InputTypeError(
            f"{argument} is a {type(value).__name__}, whose items are not rows in order",
            parameter=get_parameter(argument),
            hint="pass a list, array or series with one value for each row",
        )
    try:
        array = _convert_array_like(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputTypeError(
            f"{argument} cannot be read as an array: {error}",
            parameter=get_parameter(argument),
            hint="pass a list, array, series or CPU tensor with one value for each row",
        ) from None
    # An object with only `__array__` had no length to check.
    check_row_count(argument, array)
    # JAX and TensorFlow export this dtype of the ml_dtypes package.
    return array.astype(BFLOAT16) if array.dtype.type.__name__ == "bfloat16" else array


def _convert_array_like(value: Any) -> Array:
    if isinstance(value, list | tuple):
        return _convert_sequence(value)
    if hasattr(value, "detach"):
        value = value.detach()
        if str(getattr(value, "dtype", "")) == "torch.bfloat16":
            return np.asarray(value.float()).view(BFLOAT16)
    if not hasattr(value, "__array__") and hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    array = np.asanyarray(value)
    return array if _is_masked(array) else np.asarray(array)


def _is_masked(array: Array) -> bool:
    # The first test avoids importing numpy.ma.
    return type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray)


def _convert_sequence(items: list[Any] | tuple[Any, ...]) -> Array:
    """Convert a list of scalars or of rows, which may be masked arrays or tensors."""
    if any(
        hasattr(item_type, "__array__") and not issubclass(item_type, np.generic)
        for item_type in set(map(type, items)) - {np.ndarray}
    ):
        rows = [_convert_array_like(item) for item in items]
        if any(map(_is_masked, rows)):
            # `tolist` gives None for a masked value, and no common dtype can round the others.
            return np.array([row.tolist() for row in rows], dtype=object)
        items = rows
    array = np.asarray(items)
    # NumPy turns NaN among text into "nan", and rounds large integers among floats.
    kind = array.dtype.kind
    if kind in "US" or (kind == "f" and (np.abs(array) >= np.float64(2**53)).any()):
        return np.array(items, dtype=object)
    return array


def build_shape_error(argument: str, shape: tuple[int, ...]) -> InputError:
    return InputError(
        f"{argument} must be one column, but has shape {shape}",
        parameter=get_parameter(argument),
        hint="select one column; of class probabilities, that of the positive class",
    )


def from_array(argument: str, array: Array) -> Column:
    """Read a plain or masked NumPy array."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 0:
        raise InputTypeError(
            f"{argument} must be a list, array or series, not {type(array.item()).__name__}",
            parameter=get_parameter(argument),
            value=array.item(),
            hint="pass one value for each row",
        )
    if array.ndim != 1:
        raise build_shape_error(argument, array.shape)
    missing = None
    if _is_masked(array):
        missing, array = np.ma.getmaskarray(array), np.asarray(array)
    kind = array.dtype.kind
    if kind == "f":
        if array.dtype.itemsize in (4, 8):
            array = as_contiguous_scores(array)
        if array.dtype.itemsize not in (4, 8) or rank.has_nan(array):
            missing = union_masks(missing, np.isnan(array))
    elif kind in "mM":
        missing = union_masks(missing, np.isnat(array))
    elif kind in "OT":
        items = (array if missing is None else np.where(missing, np.array(None), array)).tolist()
        numbers = lists.convert_numbers(items)
        return from_objects(argument, items) if numbers is None else from_array(argument, numbers)
    return Column(argument, array, missing if missing is not None and missing.any() else None)


def _encode_objects(items: list[Any]) -> tuple[Array, list[Any]]:
    """Return each item's index among the unique items, and those items."""
    encoding = dictionary.encode_strings(items)
    if encoding is None and type(items[0]) is date and set(map(type, items)) == {date}:
        encoding = rank.encode_dense(np.fromiter(map(date.toordinal, items), np.int64, len(items)))
    if encoding is None:
        return lists.encode_objects(items)
    codes, first_rows = encoding
    return codes.astype(np.int64), [items[row] for row in first_rows.tolist()]


def from_objects(argument: str, items: list[Any]) -> Column:
    """Read Python objects as codes of their unique values, so that each is examined once."""
    try:
        codes, categories = _encode_objects(items)
    except TypeError as error:
        # The masked constant is not hashable.
        if any(item is np.ma.masked for item in items):
            return from_objects(argument, [None if x is np.ma.masked else x for x in items])
        raise InputTypeError(
            f"{argument} must hold one scalar in each row: {error}",
            parameter=get_parameter(argument),
            hint="pass a flat column of numbers, text or dates",
        ) from None
    missing = None
    if not set(map(type, categories)) <= {str, date}:
        pandas_na = getattr(sys.modules.get("pandas"), "NA", None)
        is_missing = [item is None or item is pandas_na or item != item for item in categories]
        missing = np.array(is_missing)[codes] if any(is_missing) else None
    return Column(argument, codes, missing, tuple(categories))
