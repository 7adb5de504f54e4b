"""Numbers and lists as a journal prints them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np

from rocwise._display import format_number
from rocwise._results import Estimate


class NumericText(str):
    """The text of a table's cell, with the unrounded values that a workbook stores for it."""

    #: By the name of the part, which is empty for the main value.
    parts: Mapping[str, object]

    def __new__(cls, text: str, value: object = None, /, **parts: object) -> Self:
        cell = super().__new__(cls, text)
        items = (parts if value is None else {"": value, **parts}).items()
        cell.parts = {key: x.item() if isinstance(x, np.generic) else x for key, x in items}
        return cell


def split_cell(cell: str) -> list[str]:
    """Split a value from its interval and counts, for a narrow column."""
    is_estimate = isinstance(cell, NumericText) and not isinstance(cell.parts.get(""), str)
    return re.split(r" (?=[(\[])", cell) if is_estimate else [cell]


def format_decimal(value: float) -> NumericText:
    """Format with three decimals, or with three significant digits if that would give 0 or 1."""
    text = f"{value:.3f}"
    rounds_to_bound = abs(float(text)) in {0, 1} - {value}
    text = text if abs(value) < 100 and not rounds_to_bound else format_number(value, 3)
    return NumericText(text, float(value))


def format_total(total: float) -> NumericText:
    """Format a count, or a sum of weights."""
    is_count = isinstance(total, int | np.integer)
    return NumericText(f"{total:,}" if is_count else format_number(total), total)


def format_interval(low: float, high: float) -> str:
    if math.isnan(low):
        return ""
    return NumericText(f"{format_decimal(low)} to {format_decimal(high)}", low=low, high=high)


def format_limits(value: float, low: float, high: float) -> NumericText:
    """Such as "0.800 (0.563 to 0.943)"."""
    if math.isnan(low):
        return format_decimal(value)
    text = f"{format_decimal(value)} ({format_interval(low, high)})"
    return NumericText(text, value, low=low, high=high)


def format_estimate(estimate: Estimate) -> NumericText:
    return format_limits(estimate.value, estimate.low, estimate.high)


def format_proportion(estimate: Estimate, successes: float, failures: float) -> NumericText:
    """Such as "0.800 (0.563 to 0.943) [16/20]". Sums of weights, which are floats, are left out."""
    cell, size = format_estimate(estimate), successes + failures
    if not isinstance(size, int):
        return cell
    return NumericText(f"{cell} [{successes:,}/{size:,}]", **cell.parts, n=successes, N=size)


def format_pvalue(pvalue: float) -> NumericText:
    return NumericText("< 0.0001" if pvalue < 1e-4 else f"{pvalue:#.3g}", float(pvalue))


def format_count(count: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_items(items: Iterable[object], conjunction: str = "and") -> str:
    *leading, last = map(str, items)
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def format_class(truth: str, labels: object) -> str:
    """Such as "stage = 2 or 3"."""
    return f"{truth} = {join_items(labels, 'or') if isinstance(labels, tuple) else labels}"
