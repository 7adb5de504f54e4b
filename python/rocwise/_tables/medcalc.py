"""The intervals that MedCalc prints, for one table of independent, unweighted subjects."""

import math
from typing import override

import numpy as np

from rocwise._data import Support
from rocwise._errors import InputError, Parameter
from rocwise._inference.interval import Interval
from rocwise._inference.proportions import (
    BinomialCounts,
    compute_clopper_pearson_interval,
    compute_modified_wilson_interval,
)
from rocwise._tables.intervals import LogIntervals
from rocwise._types import FloatArray, Numeric

#: The exact quantiles of J take time proportional to the square root of the sample size.
_MAX_SUBJECTS = 10**9
#: Bisection halves a bracket of width 3 down to the spacing of floats near 1.
_BISECTION_STEPS = 54

_METHOD = Parameter("method", "medcalc")
_HINT = t"pass {Parameter('method', 'clopper-pearson')}, the default"
MEDCALC_SUPPORT = Support(t"{_METHOD}", frozenset({"counts"}), _HINT)


class MedCalcIntervals(LogIntervals):
    """For matching that program's output: several of these intervals have low coverage."""

    _compute_component_interval = staticmethod(compute_modified_wilson_interval)

    @override
    def compute_all(self, prevalence: float | None) -> dict[str, Interval]:
        if self.positives.size + self.negatives.size > _MAX_SUBJECTS:
            raise InputError(
                t"{_METHOD} supports at most {_MAX_SUBJECTS:,} subjects",
                parameter="method",
                value="medcalc",
                hint=_HINT,
            )
        intervals = super().compute_all(prevalence)
        intervals["accuracy"] = self._treat_as_proportion("accuracy", intervals["accuracy"].se)
        prevalence = float(self.values["prevalence"])
        if not 0 < prevalence < 1:
            return intervals
        for name, logit in self.compute_predictive_values(intervals, prevalence).items():
            is_on_boundary = self.values[name] in (0, 1)
            intervals[name] = self.compute_proportion(name) if is_on_boundary else logit
        return intervals

    @override
    def compute_auc_and_youden(self) -> dict[str, Interval]:
        intervals = super().compute_auc_and_youden()
        intervals["auc"] = self._treat_as_proportion("auc", intervals["auc"].se)
        if self.positives.size and self.negatives.size:
            levels = (self.confidence.tail, 1 - self.confidence.tail)
            low, high = _compute_sum_quantiles(self.positives, self.negatives, levels) - 1
            youden = intervals["youden"]
            intervals["youden"] = youden._replace(low=low, high=high, method="percentile")
        return intervals

    def _treat_as_proportion(self, name: str, se: Numeric) -> Interval:
        """The interval of a measure as if it were a proportion of all subjects."""
        size = self.positives.size + self.negatives.size
        counts = BinomialCounts.from_proportion(self.values[name], size)
        return compute_clopper_pearson_interval(counts, self.confidence)._replace(se=se)


def _compute_resampling_distribution(counts: BinomialCounts) -> tuple[FloatArray, FloatArray]:
    """The resampled proportions whose probability is not negligible, and those probabilities."""
    from scipy.special import gammaln, xlogy

    successes, size = float(counts.successes), float(counts.size)
    radius = math.ceil(9 * size * counts.se) + 20
    support = np.arange(max(successes - radius, 0), min(successes + radius, size) + 1.0)
    log_pmf = xlogy(support, successes / size) + xlogy(size - support, 1 - successes / size)
    log_pmf -= gammaln(support + 1) + gammaln(size - support + 1)
    pmf = np.exp(log_pmf - log_pmf.max())
    return support / size, pmf / pmf.sum()


def _compute_sum_quantiles(
    first: BinomialCounts, second: BinomialCounts, quantile_levels: tuple[float, float]
) -> FloatArray:
    """Of the sum of two independent resampled proportions: a bootstrap with no random error."""
    first_values, first_pmf = _compute_resampling_distribution(first)
    second_values, second_pmf = _compute_resampling_distribution(second)
    second_cdf = np.append(0.0, np.cumsum(second_pmf))

    def find_quantile(quantile_level: float) -> float:
        low, high = -1.0, 2.0
        for _ in range(_BISECTION_STEPS):
            middle = (low + high) / 2
            indices = np.searchsorted(second_values, middle - first_values, "right")
            is_above = first_pmf @ second_cdf[indices] >= quantile_level
            low, high = (low, middle) if is_above else (middle, high)
        # The quantile is the largest possible sum that does not exceed `high`.
        indices = np.searchsorted(second_values, high - first_values, "right") - 1
        return float(np.max((first_values + second_values[indices])[indices >= 0], initial=0.0))

    return np.array([find_quantile(quantile_level) for quantile_level in quantile_levels])
