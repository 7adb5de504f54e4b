"""The fit of a curve whose rows count in both classes with estimated weights."""

import copy
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from rocwise._core import empirical, intervals
from rocwise._curves.empirical_fit import EmpiricalFit, OperatingPoints
from rocwise._data import Design, RankedSample, Resampling
from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.effective_size import allow_for_unsampled
from rocwise._inference.fit import Evaluation, MethodTable, fit_class
from rocwise._inference.interval import Interval
from rocwise._inference.outcome_weights import count_reweighted
from rocwise._inference.quantiles import Confidence
from rocwise._inference.reweighted import BinnedRows, ClassWeights
from rocwise._inference.statistics import AUC, Auc, PartialAuc, Statistic
from rocwise._results import SampleSummary
from rocwise._tables.effective_counts import MAX_CORRELATION
from rocwise._types import Array, FloatArray, IndexArray

#: The effective sizes are computed where either class has one of these rates, and interpolated.
_KNOT_RATES = np.array([0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.99])
#: The effective number of observed subjects on each side of a threshold that a size needs.
_MIN_SIDE_SIZE = 2.999
#: With clusters, an effective size includes Student's t at this level.
_SIZE_CONFIDENCE = Confidence.from_level(0.95)
#: They derive the variance from the class sizes, which omits the error of the weights.
_SIZE_BASED_METHODS = ("newcombe", "hanley-mcneil")


def _compute_partial_auc_interval(
    evaluation: Evaluation[ReweightedFit], confidence: Confidence
) -> Interval:
    fit, statistic = evaluation.fit, evaluation.statistic
    variance = fit.weights.compute_variance(fit.compute_influence(statistic))
    limits = intervals.compute_partial_auc_interval(
        fit.sample, fit.operating_points, statistic, confidence.z, variance
    )
    low, high, se = np.reshape(limits, (3, 1))
    return Interval(evaluation.values, low, high, se)


@fit_class
class ReweightedFit(EmpiricalFit):
    """`sample` has the estimated class totals, made monotone, and no rows."""

    interval_methods: ClassVar[MethodTable] = {
        **EmpiricalFit.interval_methods,
        Auc: {
            name: method
            for name, method in EmpiricalFit.interval_methods[Auc].items()
            if name not in _SIZE_BASED_METHODS
        },
        PartialAuc: {
            **EmpiricalFit.interval_methods[PartialAuc],
            "adjusted-profile": _compute_partial_auc_interval,
        },
    }

    weights: ClassWeights
    #: Each row's index into the sample's scores; 0 for a row without weight.
    score_indices: IndexArray
    #: The class totals of the AUC, which may be negative.
    totals: tuple[FloatArray, FloatArray]

    @classmethod
    def create(cls, ranked: RankedSample, weights: ClassWeights, context: SampleSummary) -> Self:
        """Reweight a sample that kept its rows, without sorting them again."""
        assert ranked.score_indices is not None
        counts = count_reweighted(weights, ranked.score_indices, len(ranked.values))
        sample = copy.replace(
            ranked,
            values=ranked.values.take(counts.kept_indices),
            integers=None if ranked.integers is None else ranked.integers[counts.kept_indices],
            negative=counts.monotone_totals[0],
            positive=counts.monotone_totals[1],
            design=None,
            score_indices=None,
            context=context,
        )
        totals = counts.totals[0], counts.totals[1]
        return cls(
            sample=sample, weights=weights, score_indices=counts.score_indices, totals=totals
        )

    def _get_sample(self, statistic: Statistic) -> RankedSample:
        if not isinstance(statistic, Auc):
            return self.sample
        return copy.replace(self.sample, negative=self.totals[0], positive=self.totals[1])

    def evaluate(self, statistic: Statistic) -> FloatArray:
        values = empirical.evaluate(self._get_sample(statistic), statistic)
        return np.clip(values, 0, 1) if isinstance(statistic, Auc) else values

    def compute_influence(self, statistic: Statistic) -> FloatArray:
        influence = self.weights.model.compute_area_influence(
            self.design, self.score_indices, self._get_sample(statistic), statistic
        )
        return self.weights.rescale(influence)

    def estimate_unobserved_variance(self, statistic: Statistic) -> float:
        sample = self._get_sample(statistic)
        return self.weights.estimate_unobserved_variance(self.score_indices, sample, statistic)

    @property
    def design(self) -> Design:
        return self.weights.design

    def get_strata(self, statistic: Statistic) -> IndexArray:
        return self.weights.strata

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        values = self.sample.to_numeric().values
        return self.weights.model.bootstrap(
            self.weights.design, self.score_indices, values, statistic, resampling
        )

    @cached_property
    def auc_variance(self) -> AucVariance:
        auc = float(self.evaluate(AUC)[0])
        return self.weights.estimate_auc_variance(auc, self.compute_influence(AUC))

    def sum_between(self, points: Array) -> FloatArray:
        """The class totals in the ranges of scores that ascending `points` separate."""
        classes = self.sample.negative, self.sample.positive
        return np.array([[part.sum() for part in np.split(totals, points)] for totals in classes]).T

    def _find_knots(self) -> Array:
        """Ascending points strictly inside the curve; all of them for a rating scale."""
        score_count = len(self.sample.values)
        if score_count <= 2 * len(_KNOT_RATES):
            return np.arange(1, score_count)
        indices = [np.searchsorted(rates, _KNOT_RATES) for rates in (self.fpr, self.tpr)]
        return np.unique(np.clip(score_count - np.concatenate(indices), 1, score_count - 1))

    @cached_property
    @np.errstate(divide="ignore", invalid="ignore")
    def operating_points(self) -> OperatingPoints:
        knots, score_count = self._find_knots(), len(self.sample.values)
        bin_by_score = np.searchsorted(knots, np.arange(score_count), "right").astype(np.uint32)
        bins = self.weights.bin_rows(bin_by_score[self.score_indices], self.sum_between(knots))
        by_knot = np.reshape([self._measure_knot(bins, i) for i in range(len(knots))], (-1, 3))
        observed_totals = bins.observed_totals.sum(axis=0)
        kish_sizes = observed_totals**2 / bins.observed_squares.sum(axis=0)
        points = np.arange(score_count, -1, -1)
        n_negative, n_positive, correlations = (
            np.interp(points, knots[is_known], values[is_known])
            if (is_known := ~np.isnan(values)).any()
            else np.full(len(points), default)
            for values, default in zip(by_knot.T, [*kish_sizes, 0.0], strict=True)
        )
        unsampled = self.weights.find_unsampled_weights(bins)
        shares = np.minimum([unsampled.negative, unsampled.positive] / observed_totals, 1)
        return OperatingPoints(
            self.fpr,
            self.tpr,
            allow_for_unsampled(n_negative, self.fpr * (1 - self.fpr), shares[0]),
            allow_for_unsampled(n_positive, self.tpr * (1 - self.tpr), shares[1]),
            np.clip(correlations, -MAX_CORRELATION, MAX_CORRELATION),
        )

    def _measure_knot(self, bins: BinnedRows, index: int) -> FloatArray:
        """The effective size of each rate and their correlation; NaN with too few subjects."""
        is_above = np.arange(len(bins.totals))[:, None] > index
        classes = [np.broadcast_to(row, bins.totals.shape) for row in np.eye(2, dtype=np.bool_)]
        rates, correlation = self.weights.estimate_proportions(
            bins, [(is_class & is_above, is_class) for is_class in classes]
        )
        side_sizes = [
            (bins.observed_totals * side).sum(axis=0) ** 2
            / (bins.observed_squares * side).sum(axis=0)
            for side in (is_above, ~is_above)
        ]
        is_known = np.minimum(*side_sizes) >= _MIN_SIDE_SIZE
        sizes = [rate.mean.compute_effective_size(_SIZE_CONFIDENCE) for rate in rates]
        return np.where([*is_known, is_known.all()], [*sizes, correlation], np.nan)
