"""The likelihood ratio of each interval of scores."""

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rocwise._data import RankedSample, check_flag
from rocwise._display import format_threshold
from rocwise._errors import InputError, Parameter
from rocwise._results import Table, result
from rocwise._tables.table import DiagnosticTable
from rocwise._types import Array

MAX_THRESHOLDS = 1000


class Threshold(NamedTuple):
    value: Hashable
    #: Whether a score equal to `value` is a positive result.
    inclusive: bool = False


@result
class IntervalTable(Table):
    """A row for each interval of scores; made by `Curve.tabulate_intervals`."""

    @property
    def n_positive(self) -> Array:  # type: ignore[override]
        """The subjects with the condition in each interval, or their total weight."""
        return self["n_positive"]

    @property
    def n_negative(self) -> Array:  # type: ignore[override]
        """The subjects without the condition in each interval, or their total weight."""
        return self["n_negative"]


def read_thresholds(thresholds: object, inclusive: bool | Sequence[bool]) -> list[Threshold]:
    """Validate the user's arguments, except for the order of the thresholds."""
    values = np.atleast_1d(np.array(thresholds, object))
    if values.ndim != 1 or not 0 < len(values) <= MAX_THRESHOLDS:
        raise InputError(
            t"{Parameter('thresholds')} must be a list of 1 to {MAX_THRESHOLDS:,} thresholds",
            parameter="thresholds",
            hint="for every threshold of the curve, call table()",
        )
    flags = inclusive if isinstance(inclusive, list | tuple) else [inclusive] * len(values)
    if len(flags) != len(values):
        raise InputError(
            t"{Parameter('inclusive')} has {len(flags)} entries for {len(values)} thresholds",
            parameter="inclusive",
            value=inclusive,
            hint="pass one for all, or one for each",
        )
    return [
        Threshold(value, check_flag("inclusive", flag))
        for value, flag in zip(values, flags, strict=True)
    ]


def are_ascending(
    thresholds: Sequence[Threshold], categories: Sequence[Hashable] | None, is_higher: bool
) -> bool:
    """Whether each threshold lies above the last. Two equal ones may enclose their value."""
    uses_indices = categories is not None and all(item.value in categories for item in thresholds)
    keys = [
        (categories.index(value) if categories and uses_indices else value, inclusive != is_higher)
        for value, inclusive in thresholds
    ]
    return all(first < second for first, second in pairwise(keys))


def tabulate_score_intervals(
    sample: RankedSample,
    thresholds: Sequence[Threshold],
    build_table: Callable[[range], DiagnosticTable],
) -> IntervalTable:
    """An interval's likelihood ratio is the LR+ of the test that is positive inside it."""
    points = [sample.find_point(value, inclusive=inclusive) for value, inclusive in thresholds]
    is_higher = sample.direction == "higher"
    if not are_ascending(thresholds, sample.categories, is_higher):
        raise InputError(
            t"{Parameter('thresholds')} must be in strictly ascending order",
            parameter="thresholds",
            value=[threshold.value for threshold in thresholds],
            hint="sort them, and give each once",
        )
    first, last = (0, len(sample.values))[:: int(sample.sign)]
    tables = [build_table(range(*sorted(pair))) for pair in pairwise([first, *points, last])]
    ratios = [table.lr_positive for table in tables]
    columns = {
        "interval": np.array(_format_intervals(thresholds, is_higher), object),
        "n_positive": np.array([table.tp for table in tables]),
        "n_negative": np.array([table.fp for table in tables]),
        "likelihood_ratio": np.array([ratio.value for ratio in ratios]),
        "low": np.array([ratio.low for ratio in ratios]),
        "high": np.array([ratio.high for ratio in ratios]),
        "method": np.array([ratio.method for ratio in ratios], object),
    }
    level = tables[0].confidence_level
    notes = [f"{100 * level:g}% intervals, which treat the thresholds as fixed"]
    if any(math.isnan(ratio.value) for ratio in ratios):
        notes.append("the likelihood ratio of an interval without subjects is undefined")
    if sample.context.weighted or sample.context.outcome:
        notes.append("n_positive and n_negative are sums of weights")
    return IntervalTable(
        title="Likelihood ratios by interval",
        _data=columns,
        notes=tuple(notes),
        _method=tables[0].method,
        _confidence_level=level,
        context=sample.context._replace(direction=None),
    )


def _format_intervals(thresholds: Sequence[Threshold], is_higher: bool) -> list[str]:
    """Such as "≤ 3", "> 3 to ≤ 8" and "> 8"."""
    lower_bounds, upper_bounds = [""], []
    for value, inclusive in thresholds:
        below, above = "<≥" if inclusive == is_higher else "≤>"
        upper_bounds.append(f"{below} {format_threshold(value)}")
        lower_bounds.append(f"{above} {format_threshold(value)}")
    bounds = zip(lower_bounds, [*upper_bounds, ""], strict=True)
    return [" to ".join(filter(None, pair)) for pair in bounds]
