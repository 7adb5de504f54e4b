"""Quantiles by adjusted empirical likelihood."""

from collections.abc import Sequence
from typing import TypedDict, Unpack, overload

import numpy as np

from rocwise._core import likelihood
from rocwise._data import (
    InputOptions,
    Support,
    check_rates,
    find_complete_rows,
    read_column,
    read_dataset,
)
from rocwise._errors import InputError, Parameter
from rocwise._inference.quantiles import Confidence
from rocwise._likelihood.checks import check_magnitude
from rocwise._results import Estimate, Estimates, SampleSummary
from rocwise._types import Array, ColumnLike, DataSource, NanPolicy

_SUPPORT = Support.of_function("el_quantile", "counts")


class _OneSample(SampleSummary):
    """A sample without classes; its size is stored as ``n_positive``."""

    def describe(self) -> str:
        return f"n = {self.n_positive}" + (f", {self.n_dropped} dropped" if self.n_dropped else "")


class _QuantileOptions(TypedDict, total=False):
    confidence_level: float
    counts: ColumnLike | None
    nan_policy: NanPolicy
    data: DataSource | None


@overload
def el_quantile(x: ColumnLike, q: float, **options: Unpack[_QuantileOptions]) -> Estimate: ...
@overload
def el_quantile(
    x: ColumnLike, q: Sequence[float] | Array, **options: Unpack[_QuantileOptions]
) -> Estimates: ...
def el_quantile(
    x: ColumnLike,
    q: float | Sequence[float] | Array,
    *,
    confidence_level: float = 0.95,
    counts: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Estimate | Estimates:
    """Return a quantile with its adjusted empirical-likelihood interval.

    With ``F`` a kernel estimate of the distribution function, the estimate minimises
    ``L(c) = 2n [F log(F / q) + (1 - F) log((1 - F) / (1 - q))]``, and the interval spans the ``c``
    at which ``L`` is at most the chi-square quantile with one degree of freedom.

    Parameters
    ----------
    x : column
        Finite numbers.
    q : float or array
        The proportion of the population below the quantile, strictly between 0 and 1.
    confidence_level : float
    counts, nan_policy, data
        As for `roc`.

    Returns
    -------
    Estimate, or Estimates for an array
        A limit is infinite if the sample is too small to bound the quantile on that side.

    References
    ----------
    Zhou and Jing (2003), "Adjusted empirical likelihood method for quantiles", as set out by Letón
    and Molanes (2009), "Verosimilitud empírica aplicada a las curvas ROC".

    Examples
    --------
    >>> import rocwise as rw
    >>> median = rw.el_quantile(range(1, 102), 0.5)
    >>> round(median.value, 2), round(median.low), round(median.high)
    (51.0, 41, 61)
    """
    quantile_levels, confidence = check_rates("q", q), Confidence.from_level(confidence_level)
    if quantile_levels.size == 0 or ((quantile_levels == 0) | (quantile_levels == 1)).any():
        raise InputError(
            t"{Parameter('q')} must be one or more numbers strictly between 0 and 1, not {q!r}",
            parameter="q",
            value=q,
        )
    column = read_column("x", x, data)
    if counts is not None:
        # Checked here so that an error names `x`, not the placeholder labels below.
        find_complete_rows([column, read_column("counts", counts, data)], nan_policy)
    options = InputOptions(counts=counts, nan_policy=nan_policy, data=data)
    labels = np.ones(len(column.values), dtype=bool)
    dataset = read_dataset(labels, [column], options, _SUPPORT, require_both_classes=False)
    if dataset.design.n_positive == 0:
        raise InputError(
            f"{column.argument} has no values, but a quantile needs at least one", parameter="x"
        )
    ranked = dataset.rank()
    if not ranked.is_numeric:
        raise InputError(
            f"{column.argument} has ordered categories, or numbers that float64 cannot "
            "distinguish, but a smoothed quantile needs distances between values",
            parameter="x",
            hint="convert numbers to float if rounding to 15 digits is acceptable",
        )
    check_magnitude("x", ranked)

    rows = np.array(
        likelihood.estimate_quantiles(ranked, quantile_levels.ravel(), confidence.level)
    )
    value, low, high = (column.reshape(quantile_levels.shape).copy() for column in rows.T)
    unbounded_note = "too few values to bound this quantile on both sides"
    estimates = Estimates(
        at=quantile_levels,
        value=value,
        low=low,
        high=high,
        se=None,
        confidence_level=confidence.level,
        method="adjusted-empirical-likelihood",
        note=None if np.isfinite(rows).all() else unbounded_note,
        _name="quantile",
        _at_name="q",
        context=_OneSample._make(ranked.context._replace(pos_label=None, direction=None)),
    )
    return estimates if quantile_levels.ndim else estimates[0]
