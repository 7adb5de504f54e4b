"""How the scores of separately read batches become comparable."""

from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from rocwise._data import Column
from rocwise._data.arrays import as_contiguous_scores, is_native_number
from rocwise._display import format_values
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._types import Array

#: The dtypes in which batches are compared. The last one that any batch needs is used.
_COMMON_DTYPES = ("float64", "int64", "uint64")
#: Integers up to this magnitude are exact in float64.
_MAX_EXACT_INTEGER = 2**53


class ScoreEncoding(NamedTuple):
    """The representation of the scores of some batches."""

    dtype: str = _COMMON_DTYPES[0]
    #: What the scores index, for ordered categories.
    categories: tuple[Any, ...] | None = None

    def merge(self, other: ScoreEncoding) -> ScoreEncoding:
        """Return an encoding that can represent the scores of both."""
        if self == other:
            return self
        dtype = max(self.dtype, other.dtype, key=_COMMON_DTYPES.index)
        return ScoreEncoding(dtype, _merge_categories(self.categories, other.categories))

    def convert(self, scores: Array, source: ScoreEncoding) -> Array:
        """Return, exactly and in this encoding, `scores` that are in the encoding `source`."""
        if source.categories and self.categories and source.categories != self.categories:
            code_by_category = {category: code for code, category in enumerate(self.categories)}
            codes = np.array([code_by_category[category] for category in source.categories])
            scores = codes[scores.astype(np.intp)]
        if scores.dtype == self.dtype or self.dtype == "float64" or not len(scores):
            return as_contiguous_scores(scores.astype(self.dtype, copy=False))
        limits = np.iinfo(self.dtype)
        if limits.min <= scores.min().item() and scores.max().item() <= limits.max:
            converted = scores.astype(self.dtype)
            if (converted.astype(scores.dtype) == scores).all():
                return converted
        raise InputError(
            t"{Parameter('y_score')} has integers beyond 2**53 in one batch, and values that "
            t"{self.dtype} cannot hold in another",
            parameter="y_score",
            hint=t"read every batch with one integer dtype, or pass all rows to {Function('roc')}",
        )

    def decode_keys(self, keys: Array) -> Array:
        """Return the scores that the core's order-preserving int64 `keys` represent."""
        if self.dtype == "float64":
            return np.asarray(np.copysign(np.abs(keys).view(np.float64), keys))
        return keys if self.dtype == "int64" else (keys ^ np.int64(-(2**63))).view(np.uint64)


def find_encoding(
    column: Column, scores: Array, categories: tuple[Any, ...] | None
) -> ScoreEncoding:
    """Return the encoding that a complete `column` needs, given the result of `read_scores`."""
    if not column.ordered and (categories is not None or _is_rounded(column, scores)):
        raise InputTypeError(
            f"{column.argument} has numbers that neither float64 nor a 64-bit integer can "
            "represent, so distinct scores in different batches could compare equal",
            parameter="y_score",
            hint=t"pass all rows to {Function('roc')}, or convert the scores to float64 if ties "
            t"at that precision are acceptable",
        )
    if scores.dtype.kind == "f" or not len(scores):
        return ScoreEncoding("float64", categories)
    minimum, maximum = int(scores.min()), int(scores.max())
    if max(-minimum, maximum) <= _MAX_EXACT_INTEGER:
        return ScoreEncoding("float64", categories)
    return ScoreEncoding("uint64" if maximum >= 2**63 else "int64", categories)


def _is_rounded(column: Column, scores: Array) -> bool:
    """Whether a value of `column` could share its float64 with a different value of its type."""
    if scores.dtype.kind != "f" or (column.categories is None and is_native_number(column.values)):
        return False
    values = column.values
    if column.categories is None:
        with np.errstate(over="ignore"):
            return bool((values.astype(np.float64) != values).any())
    numbers = (column.categories[code] for code in np.unique(values).tolist())
    return not all(map(_survives_float64, numbers))


def _survives_float64(number: Any) -> bool:
    rounded = float(number)
    # Decimals that are the shortest spelling of their float64 are mapped one to one.
    return bool(
        rounded == number or (isinstance(number, Decimal) and Decimal(repr(rounded)) == number)
    )


def _merge_categories(
    first: tuple[Any, ...] | None, second: tuple[Any, ...] | None
) -> tuple[Any, ...] | None:
    """Return the longer list of ordered categories, if it contains the other in its order."""
    if first is None and second is None:
        return None
    if first is None or second is None:
        reason = "has ordered categories in one batch and numbers in another"
    else:
        shorter, longer = sorted((first, second), key=len)
        remaining = iter(longer)
        if all(category in remaining for category in shorter):
            return longer
        reason = (
            f"has the categories {format_values(first)} in one batch and "
            f"{format_values(second)} in another"
        )
    raise InputError(
        t"{Parameter('y_score')} {reason}",
        parameter="y_score",
        hint="declare the same categories, in the same order, in every batch",
    )
