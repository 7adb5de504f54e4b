"""The sampling uncertainty of a 2x2 table, as the binomial counts that it is equivalent to.

Intervals see only `EffectiveCounts`, so any estimator that supplies variances can have them.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from rocwise._inference.proportions import BinomialCounts
from rocwise._inference.quantiles import Confidence
from rocwise._tables.cell_sums import CellSums
from rocwise._types import FloatArray, Numeric

_TP, _FP, _FN, _TN = range(4)
#: Few clusters can show a correlation of -1 or 1, at which the margins of the two rates cancel.
MAX_CORRELATION = 0.9

#: The cells of each proportion's successes, and those of its failures.
PROPORTION_CELLS = {
    "sensitivity": ([_TP], [_FN]),
    "specificity": ([_TN], [_FP]),
    "ppv": ([_TP], [_FP]),
    "npv": ([_TN], [_FN]),
    "accuracy": ([_TP, _TN], [_FP, _FN]),
    "prevalence": ([_TP, _FN], [_FP, _TN]),
}


class EffectiveCounts(NamedTuple):
    """For one table or an array of tables."""

    #: By the name of the proportion: the sensitivity, the specificity, and the predictive values,
    #: accuracy and prevalence of the sample.
    counts: Mapping[str, BinomialCounts]
    #: Between the estimates of sensitivity and specificity.
    correlation: float = 0.0

    @classmethod
    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def from_sums(cls, sums: CellSums, confidence: Confidence) -> EffectiveCounts:
        counts = {name: _compute_counts(sums, name, confidence) for name in PROPORTION_CELLS}
        if sums.cluster_products is None:
            return cls(counts)
        # Clusters that hold both classes correlate the two rates.
        first, second = (_compute_gradient(sums, name) for name in ("sensitivity", "specificity"))
        covariance = first @ sums.cluster_products @ second
        scale = counts["sensitivity"].se * counts["specificity"].se
        correlation = covariance / scale if scale > 0 else 0.0
        return cls(counts, float(np.clip(correlation, -MAX_CORRELATION, MAX_CORRELATION)))


def _sum_cells(cell_values: Sequence[Numeric], proportion: str) -> BinomialCounts:
    success_cells, failure_cells = PROPORTION_CELLS[proportion]
    return BinomialCounts(
        reduce(add, map(cell_values.__getitem__, success_cells)),
        reduce(add, map(cell_values.__getitem__, failure_cells)),
    )


def _compute_gradient(sums: CellSums, proportion: str) -> FloatArray:
    """Of `proportion` with respect to the four totals."""
    totals, gradient = _sum_cells(sums.totals, proportion), np.zeros(4)
    success_cells, failure_cells = PROPORTION_CELLS[proportion]
    gradient[success_cells] = totals.failures / totals.size**2
    gradient[failure_cells] = -totals.successes / totals.size**2
    return gradient


def _compute_counts(sums: CellSums, proportion: str, confidence: Confidence) -> BinomialCounts:
    totals = _sum_cells(sums.totals, proportion)
    if sums.squared_weights is None:
        return totals
    total = totals.size
    rate, complement = totals.successes / total, totals.failures / total
    success_cells, failure_cells = PROPORTION_CELLS[proportion]
    deviations = dict.fromkeys(success_cells, complement) | dict.fromkeys(failure_cells, -rate)
    positive, negative, predictive, _ = sums.unsampled_weights
    weights = {
        "sensitivity": positive,
        "specificity": negative,
        "ppv": predictive,
        "npv": predictive,
    }
    mean = sums.summarize_mean(deviations, weights.get(proportion, 0.0))
    size = mean.compute_effective_size(confidence)
    # An empty denominator has counts of 0, not NaN.
    return BinomialCounts(*(np.fmax(size * part, 0) for part in (rate, complement)))
