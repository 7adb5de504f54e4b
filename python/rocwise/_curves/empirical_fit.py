"""The empirical curve's fit and its interval methods; docs/intervals.md has the formulas."""

import math
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rocwise._core import empirical, intervals
from rocwise._data import RankedSample, Resampling
from rocwise._frozen import set_read_only
from rocwise._inference.auc_intervals import (
    AUC_METHODS,
    AucVariance,
    compute_auc_interval,
    compute_fallback_interval,
)
from rocwise._inference.fit import (
    CutpointLocation,
    Evaluation,
    Fit,
    IntervalMethod,
    MethodTable,
    compute_bca_interval,
    compute_percentile_interval,
    fit_class,
)
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import (
    Auc,
    OptimalCutpoint,
    PartialAuc,
    RatesAt,
    Statistic,
)
from rocwise._types import Array, FloatArray

#: Up to this many subjects, resampling them costs little more than resampling bins.
MAX_UNBINNED_SIZE = 5000
_TYPICAL_BIN_COUNT = 300


class OperatingPoints(NamedTuple):
    """The curve with the precision of its rates: one value for each point, or one for all."""

    fpr: FloatArray
    tpr: FloatArray
    #: Effective numbers of independent subjects.
    n_negative: FloatArray
    n_positive: FloatArray
    #: Between the errors of `fpr` and `tpr`.
    correlations: FloatArray


def _to_arrays(interval: Interval) -> Interval:
    value, low, high, se = np.array(interval[:4], np.float64).reshape(4, 1)
    return Interval(value, low, high, se, *interval[4:])


def compute_closed_form_auc_interval(
    evaluation: Evaluation[Any], confidence: Confidence, *, method: str
) -> Interval:
    """For any fit that has an `auc_variance`."""
    return _to_arrays(compute_auc_interval(evaluation.fit.auc_variance, confidence, method))


def _compute_resampled_auc_interval(
    evaluation: Evaluation[EmpiricalFit],
    confidence: Confidence,
    *,
    method: str,
    compute: IntervalMethod,
) -> Interval:
    interval = compute(evaluation, confidence)
    if interval.low[0] < interval.high[0]:
        return interval
    return _to_arrays(compute_fallback_interval(evaluation.fit.auc_variance, confidence, method))


def _compute_partial_auc_interval(
    evaluation: Evaluation[EmpiricalFit], confidence: Confidence
) -> Interval:
    fit = evaluation.fit
    low, high, se = intervals.compute_partial_auc_interval(
        fit.sample, fit.operating_points, evaluation.statistic, confidence.z
    )
    return _to_arrays(Interval(evaluation.values[0], low, high, se))


def _compute_rate_intervals(
    evaluation: Evaluation[EmpiricalFit], confidence: Confidence
) -> Interval:
    statistic, points = evaluation.statistic, evaluation.fit.operating_points
    assert isinstance(statistic, RatesAt)
    low, high = intervals.compute_rate_intervals(points, statistic, confidence.z)
    interval = Interval(evaluation.values, low, high).extend_to_value()
    targets, fixes_negatives = np.array(statistic.targets), statistic.axis == "specificity"
    size = points.n_negative[0] if fixes_negatives else points.n_positive[-1]
    # targets ** size is the probability that no subject lies beyond the true threshold.
    is_unbounded = (interval.low == 0) & (targets < 1) & (targets**size > confidence.tail)
    if not is_unbounded.any():
        return interval
    return interval.add_note(
        f"the lower limit is 0 at a {statistic.axis} of {targets[is_unbounded].min():g} or more: "
        f"there are too few {'negatives' if fixes_negatives else 'positives'} to estimate that "
        "threshold, and only a fitted model can extrapolate"
    )


def get_threshold_limits(sample: RankedSample, first: int, last: int) -> tuple[float, float]:
    """The range of the oriented thresholds that give the points from `first` to `last`."""
    size = len(sample.values)
    if sample.is_numeric:
        # The true threshold may lie anywhere between the scores around the outermost points.
        return (
            sample.values[first - 1] if first > 0 else -math.inf,
            sample.values[last] if last < size else math.inf,
        )
    # Score index k represents the threshold above that score. No value lies between two
    # categories, but one may between two integers, so their limits move one point outwards.
    offset = int(sample.categories is None)
    return max(first - offset, 0) - 1, min(last + offset, size) - 1


def needs_binning(sample: RankedSample) -> bool:
    """Whether the default methods of a cut-point resample bins of scores instead of the sample."""
    if sample.score_indices is not None:
        return len(sample.score_indices) > MAX_UNBINNED_SIZE
    subject_count = sample.context.n_negative + sample.context.n_positive
    return subject_count > MAX_UNBINNED_SIZE and len(sample.values) > _TYPICAL_BIN_COUNT


def compute_cutpoint_profile(
    fit: EmpiricalFit, statistic: Statistic, confidence: Confidence
) -> Interval:
    """The limits for threshold, sensitivity, specificity and J, which need no resampling."""
    sample, size = fit.sample, len(fit.sample.values)
    point, sensitivity, specificity, _ = empirical.find_cutpoint(sample, statistic)
    (first, last), rate_limits = intervals.compute_cutpoint_intervals(
        fit.operating_points, statistic, point, confidence.z
    )
    threshold_limits = get_threshold_limits(sample, first, last)
    low, high = np.array([threshold_limits, *rate_limits], dtype=np.float64).T
    values = np.array([low[0], sensitivity, specificity, sensitivity + specificity - 1])
    is_unbounded = first == 0 or last == size
    note = "the data do not rule out a best threshold beyond all observed scores"
    return Interval(values, low, high, note=note if is_unbounded else None).extend_to_value()


def _compute_cutpoint_interval(
    evaluation: Evaluation[EmpiricalFit], confidence: Confidence
) -> Interval:
    interval = compute_cutpoint_profile(evaluation.fit, evaluation.statistic, confidence)
    return interval._replace(value=evaluation.values, se=evaluation.approximate_replicates.se)


_RESAMPLING_METHODS = {"bootstrap": compute_percentile_interval, "bca": compute_bca_interval}


@fit_class
class EmpiricalFit(Fit):
    """The polygon through the observed rates at every threshold."""

    interval_methods: ClassVar[MethodTable] = {
        Auc: {
            **{
                name: partial(compute_closed_form_auc_interval, method=name) for name in AUC_METHODS
            },
            **{
                name: partial(_compute_resampled_auc_interval, method=name, compute=compute)
                for name, compute in _RESAMPLING_METHODS.items()
            },
        },
        PartialAuc: {
            "adjusted-profile": _compute_partial_auc_interval,
            "bootstrap": compute_percentile_interval,
        },
        RatesAt: {"profile": _compute_rate_intervals, "bootstrap": compute_percentile_interval},
        OptimalCutpoint: {
            "profile": _compute_cutpoint_interval,
            "bootstrap": compute_percentile_interval,
        },
    }

    sample: RankedSample

    @cached_property
    def fpr(self) -> FloatArray:
        return set_read_only(empirical.compute_rates(self.sample.negative))

    @cached_property
    def tpr(self) -> FloatArray:
        return set_read_only(empirical.compute_rates(self.sample.positive))

    @cached_property
    def thresholds(self) -> Array:
        return set_read_only(self.sample.compute_thresholds())

    @cached_property
    def auc_variance(self) -> AucVariance:
        return AucVariance(*empirical.compute_auc_variance(self.sample))

    @cached_property
    def operating_points(self) -> OperatingPoints:
        return OperatingPoints(self.fpr, self.tpr, *intervals.compute_effective_sizes(self.sample))

    @cached_property
    def acceleration(self) -> float:
        return float(self.auc_variance.acceleration)

    def evaluate(self, statistic: Statistic) -> FloatArray:
        return empirical.evaluate(self.sample, statistic)

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        return empirical.bootstrap(self.sample.to_numeric(), statistic, resampling)

    def bootstrap_approximately(
        self, statistic: OptimalCutpoint, resampling: Resampling
    ) -> FloatArray | None:
        # A subclass that overrides `bootstrap` has sources of error that the bins do not hold.
        if type(self).bootstrap is not EmpiricalFit.bootstrap or not needs_binning(self.sample):
            return None
        return empirical.bootstrap_binned_cutpoint(self.sample.to_numeric(), statistic, resampling)

    def compute_influence(self, statistic: Statistic) -> FloatArray:
        return empirical.compute_influence(self.sample, statistic)

    def to_marker_units(self, threshold: float) -> Any:
        if self.sample.is_numeric or math.isinf(threshold):
            return super().to_marker_units(threshold)
        # Such scores are resampled by their indices.
        return self.sample.compute_threshold(math.floor(threshold) + 1)

    def find_cutpoint(self, statistic: OptimalCutpoint) -> CutpointLocation:
        sample = self.sample
        point, sensitivity, specificity, tied_points = empirical.find_cutpoint(sample, statistic)
        first, last = int(tied_points[0]), int(tied_points[-1])
        ties = sample.compute_thresholds(first, last)[last - tied_points.astype(np.intp)].tolist()
        return CutpointLocation(
            sample.compute_threshold(point),
            sensitivity,
            specificity,
            sample.get_neighbours(point),
            tuple(ties[:: int(sample.sign)]),
        )
