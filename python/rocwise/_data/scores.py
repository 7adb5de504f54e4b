"""Conversion of scores to machine numbers that rank exactly as the user's values do."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from rocwise._data.arrays import Column, as_contiguous_scores, is_censored, is_native_number
from rocwise._display import format_values
from rocwise._errors import Function, InputError, InputTypeError, Message
from rocwise._types import Array

_NUMBER_TYPES = (Real, Decimal, np.bool_)
_EXAMPLE_COUNT = 3
_MAX_INSPECTED_VALUES = 100_000


def read_scores(column: Column) -> tuple[Array, tuple[Any, ...] | None]:
    """Return a complete column as numbers for the core, and the categories that they index if any.

    Numbers that float64 would merge or leave with no threshold between them become categories.
    """
    values, categories = column.values, column.categories
    if categories is None:
        if is_native_number(values):
            return as_contiguous_scores(values), None
        if is_censored(values):
            raise InputError(
                f"{column.argument} has scores beyond a detection limit, which are not supported "
                "here",
                parameter=column.parameter,
                hint=t"{Function('roc')}, {Function('auc')} and the comparisons accept them",
            )
        if values.dtype.kind != "f":
            raise _build_type_error(column, values)
        unique_values, values = np.unique(values, return_inverse=True)
        categories = tuple(unique_values)
    elif column.ordered:
        return as_contiguous_scores(values), categories
    elif column.has_ambiguous_order:
        raise InputError(
            f"{column.argument} has ordered chunks whose dictionaries do not determine one order "
            f"of {format_values(categories)}",
            parameter=column.parameter,
            hint="give every chunk the same dictionary, with all categories in ascending order",
        )

    used_codes = np.flatnonzero(np.bincount(values, minlength=len(categories)))
    items = np.fromiter(categories, object, len(categories))[used_codes]
    item_types = set(map(type, items))
    if not all(issubclass(item_type, _NUMBER_TYPES) for item_type in item_types):
        raise _build_type_error(column, items)
    numbers, categories = _convert_exactly(items, item_types)
    lookup = np.zeros(used_codes[-1] + 1 if len(used_codes) else 0, numbers.dtype)
    lookup[used_codes] = numbers
    return lookup[values], categories


def _convert_exactly(items: Array, item_types: set[type]) -> tuple[Array, tuple[Any, ...] | None]:
    """Return unique Python numbers as machine numbers, or else as ranks with the sorted numbers."""
    if all(issubclass(item_type, float) for item_type in item_types):
        return items.astype(np.float64), None
    if all(issubclass(item_type, Integral) for item_type in item_types):
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= int(items.min()) and int(items.max()) <= np.iinfo(dtype).max:
                return items.astype(dtype), None
    try:
        with np.errstate(over="ignore"):
            floats = items.astype(np.float64)
        ascending = np.sort(floats)
        if (np.nextafter(ascending[:-1], np.inf) < ascending[1:]).all():
            return floats, None
    except OverflowError:
        pass
    order = np.argsort(items)
    return np.argsort(order), tuple(items[order])


def _build_type_error(column: Column, values: Iterable[Any]) -> InputTypeError:
    """Build the error for values that are not numbers, preferring those that no cast converts."""
    invalid = (item for item in values if not isinstance(item, _NUMBER_TYPES))
    examples = list(islice(invalid, _MAX_INSPECTED_VALUES))
    examples = [item for item in examples if not _is_numeric_text(item)] or examples
    examples = examples[:_EXAMPLE_COUNT]
    expected = "real numbers"
    hint: Message = "convert every value to a number"
    if column.parameter not in ("counts", "sample_weight"):
        expected += " or ordered categories"
        hint = f"{hint}, or the column to an ordered categorical"
    if any(isinstance(item, str) and item.lstrip().startswith(tuple("<>≤≥")) for item in examples):
        hint = (
            t"a value beyond a detection limit is not missing: pass the column through "
            t"{Function('parse_censored')}"
        )
    return InputTypeError(
        f"{column.argument} must hold {expected}, but has {format_values(examples)}",
        parameter=column.parameter,
        value=examples[0] if examples else None,
        hint=hint,
    )


def _is_numeric_text(item: object) -> bool:
    try:
        return isinstance(item, str) and float(item) is not None
    except ValueError:
        return False


def read_numbers(column: Column) -> Array:
    """Return a complete column of numbers as float64, ignoring any category order."""
    if column.categories is not None:
        column = column._replace(ordered=False, has_ambiguous_order=False)
    values, categories = read_scores(column)
    if categories is not None:
        values = np.array(categories, dtype=np.float64)[values]
    return np.asarray(values, dtype=np.float64)
