"""The maximum-likelihood fit to ratings, and its interval methods."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, get_args

import numpy as np

from rocwise._core import ordinal, smooth
from rocwise._curves.empirical_fit import EmpiricalFit, get_threshold_limits
from rocwise._curves.smooth import (
    SmoothFit,
)
from rocwise._data import (
    RankedSample,
    Resampling,
)
from rocwise._frozen import set_read_only
from rocwise._inference.delta import PARAMETRIC_METHODS, compute_delta_interval
from rocwise._inference.fit import (
    CutpointLocation,
    Evaluation,
    MethodTable,
    compute_percentile_interval,
    fit_class,
)
from rocwise._inference.interval import (
    Interval,
    add_intervals,
    compute_link_interval,
    compute_wald_interval,
)
from rocwise._inference.parameters import ParameterEstimate
from rocwise._inference.proportions import BinomialCounts, compute_wilson_interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import (
    AUC,
    SENSITIVITY,
    SPECIFICITY,
    THRESHOLD,
    Auc,
    OptimalCutpoint,
    PartialAuc,
    RatesAt,
    Statistic,
)
from rocwise._types import Array, FloatArray

type Information = Literal["expected", "observed"]
INFORMATION: tuple[Information, ...] = get_args(Information.__value__)

#: Keeps b = exp(log b) within the range that the core evaluates.
_MAX_LOG_SLOPE = 30
#: From this class size on, the delta method covers rates and partial areas without adjustment.
_MIN_UNADJUSTED_SIZE = 50
#: Set by simulation: 1 / df is this multiple of 1 / size - 1 / _MIN_UNADJUSTED_SIZE.
_ADJUSTMENT_FACTOR = 4
_MIN_ADJUSTED_DF = 3
#: With more scores, the default cut-point interval refits pooled resamples.
_MAX_UNPOOLED_SCORES = 200


def _compute_adjusted_interval(
    evaluation: Evaluation[OrdinalFit], confidence: Confidence
) -> Interval:
    """The probit interval with Student's t, mostly on the side of the chance line.

    With a small class, the fit overestimates the distance from that line.
    """
    fit = evaluation.fit
    inverse_df = _ADJUSTMENT_FACTOR * (1 / fit.min_class_size - 1 / _MIN_UNADJUSTED_SIZE)
    inverse_df, auc = min(inverse_df, 1 / _MIN_ADJUSTED_DF), fit.evaluate(AUC)[0]
    lower, upper = (
        compute_delta_interval(
            evaluation,
            Confidence.from_z(confidence.compute_t(1 / weight if weight > 0 else math.inf)),
            link="probit",
        )
        for weight in (auc * inverse_df, (1 - auc) * inverse_df)
    )
    return lower._replace(high=upper.high)


def _compute_profile_interval(
    evaluation: Evaluation[OrdinalFit], confidence: Confidence
) -> Interval:
    low, high = evaluation.fit.core.compute_profile_interval(evaluation.statistic, confidence.z)
    return Interval(evaluation.values, low, high, evaluation.delta_se)


def _extend_to_wald_limits(
    evaluation: Evaluation[OrdinalFit], interval: Interval, selected: int, confidence: Confidence
) -> tuple[Interval, list[int]]:
    """Extend the rates' limits to Wald's, and return Wald's limits for the point `selected`.

    Resamples repeat the bias of the fit, so percentile limits alone have it twice.
    """
    fit, replicates = evaluation.fit, evaluation.approximate_replicates
    values, df = fit.sample.to_numeric().values, max(fit.min_class_size - 1, 1)
    point_se = np.searchsorted(values, replicates.rows[:, THRESHOLD], "right").std()
    points = np.rint(compute_wald_interval(selected, point_se, confidence, df)[1:3])
    rates = fit.expected.tpr[::-1][selected], 1 - fit.expected.fpr[::-1][selected]
    low, high = interval.low.copy(), interval.high.copy()
    for index, rate in zip((SENSITIVITY, SPECIFICITY), rates, strict=True):
        if 0 < rate < 1:
            wald = compute_link_interval(rate, replicates.se[index], "logit", confidence, df)
            low[index], high[index] = wald.low, wald.high
    return interval.extend(low, high), points.clip(1, len(values) - 1).astype(int).tolist()


def _compute_cutpoint_interval(
    evaluation: Evaluation[OrdinalFit], confidence: Confidence
) -> Interval:
    """The percentile interval, with the rates' limits extended to their score intervals.

    A threshold is selected in the resamples that overestimate its accuracy, so the percentile
    limits are biased upward. J needs only the selected point, since the candidates at the ends of
    the threshold's interval have about the same J.
    """
    fit, statistic = evaluation.fit, evaluation.statistic
    assert isinstance(statistic, OptimalCutpoint)
    sample, expected = fit.sample, fit.expected
    replicates = evaluation.approximate_replicates
    interval = replicates.compute_percentile_interval(evaluation.values, confidence)
    selected = sample.find_point(fit.find_cutpoint(statistic).threshold)
    percentiles = interval.select(THRESHOLD)[1:3]
    ends = np.searchsorted(sample.to_numeric().values, percentiles, "right").tolist()
    if fit.is_continuous:
        interval, wald_points = _extend_to_wald_limits(evaluation, interval, selected, confidence)
        ends += wald_points
    candidates = min(selected, *ends), max(selected, *ends)
    limits = get_threshold_limits(sample, *candidates)
    points = np.array([selected] if fit.is_continuous else [selected, *candidates])
    sensitivity, specificity = (
        compute_wilson_interval(
            BinomialCounts.from_proportion(rates[::-1][points], size), confidence
        )
        for rates, size in (
            (expected.tpr, sample.context.n_positive),
            (1 - expected.fpr, sample.context.n_negative),
        )
    )
    youden = add_intervals(sensitivity, specificity).select(0).scale(1.0, -1.0)
    return interval.extend(
        [limits[0], sensitivity.low.min(), specificity.low.min(), youden.low],
        [limits[1], sensitivity.high.max(), specificity.high.max(), youden.high],
    )


@fit_class
class LatentFit(SmoothFit):
    """A smooth curve of latent values, whose thresholds lie between categories."""

    @property
    @abstractmethod
    def expected(self) -> EmpiricalFit: ...

    @cached_property
    def thresholds(self) -> Array:
        """For each of `fpr`, the threshold of the nearest operating point."""
        positions = self.expected.fpr + self.expected.tpr
        nearest = np.interp(self.fpr + self.tpr, positions, np.arange(len(positions)))
        nearest[[0, -1]] = 0, len(positions) - 1
        return set_read_only(self.expected.thresholds[np.rint(nearest).astype(np.intp)])

    def compute_rates(self, threshold: object) -> Sequence[FloatArray]:
        find_points = np.vectorize(self.expected.sample.find_point, [np.intp])
        points = find_points(np.asarray(threshold, dtype=object))
        return self.expected.tpr[::-1][points], 1 - self.expected.fpr[::-1][points]

    def find_cutpoint(self, statistic: OptimalCutpoint) -> CutpointLocation:
        return self.expected.find_cutpoint(statistic)

    def to_marker_units(self, threshold: float) -> Any:
        return self.expected.to_marker_units(threshold)


@fit_class
class OrdinalFit(LatentFit):
    """The latent value is N(0, 1) in the negative class and N(a/b, 1/b²) in the positive."""

    interval_methods: ClassVar[MethodTable] = {
        **{
            kind: {**methods, "profile-likelihood": _compute_profile_interval}
            | ({} if kind is Auc else {"delta-adjusted": _compute_adjusted_interval})
            for kind, methods in PARAMETRIC_METHODS.items()
        },
        OptimalCutpoint: {
            "bootstrap-score": _compute_cutpoint_interval,
            "bootstrap": compute_percentile_interval,
        },
    }

    sample: RankedSample
    proper: bool
    information: Information
    a: float
    b: float
    boundaries: FloatArray
    log_likelihood: float
    covariance: FloatArray
    #: The (a, b) at which `covariance` is evaluated.
    expansion_point: tuple[float, float]

    @classmethod
    def from_sample(
        cls, sample: RankedSample, information: Information, *, proper: bool
    ) -> OrdinalFit:
        core = ordinal.Fit(sample, proper)
        a, b, boundaries, log_likelihood = core.get_estimates()
        covariance, expansion_point = core.compute_covariance(information)
        fit = cls(
            sample=sample,
            proper=proper,
            information=information,
            a=a,
            b=b,
            boundaries=boundaries,
            log_likelihood=log_likelihood,
            covariance=covariance,
            expansion_point=expansion_point,
        )
        vars(fit)["core"] = core
        return fit

    @cached_property
    def core(self) -> ordinal.Fit:
        return ordinal.Fit(self.sample, self.proper)

    @property
    def is_continuous(self) -> bool:
        return len(self.sample.values) > ordinal.MAX_CATEGORIES

    @property
    def min_class_size(self) -> int:
        return min(self.sample.context.n_negative, self.sample.context.n_positive)

    @cached_property
    def expected(self) -> EmpiricalFit:
        """The empirical curve of the fitted counts, whose vertices are the operating points."""
        negative, positive = self.core.compute_expected_counts(self.sample)
        return EmpiricalFit(sample=replace(self.sample, negative=negative, positive=positive))

    def build_model(self) -> smooth.Model:
        return ordinal.build_model(self.a, self.b, self.proper)

    def estimate_parameters(self) -> ParameterEstimate:
        """The parameters are a and log b."""
        a, b = self.expansion_point
        jacobian = np.array([1, 1 / b])

        def build_model(parameters: FloatArray) -> smooth.Model:
            log_slope = min(max(parameters[1], -_MAX_LOG_SLOPE), _MAX_LOG_SLOPE)
            return ordinal.build_model(parameters[0], math.exp(log_slope), self.proper)

        # Near a = 0 a proper fit's standard error of a is huge, so the step is limited by a itself.
        return ParameterEstimate(
            np.array([a, math.log(b)]),
            self.covariance * np.outer(jacobian, jacobian),
            build_model,
            step_scale=min(1.0, a / math.sqrt(self.covariance[0, 0])) if self.proper else 1.0,
        )

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        return ordinal.bootstrap(self.sample.to_numeric(), self.proper, statistic, resampling)

    def bootstrap_approximately(
        self, statistic: OptimalCutpoint, resampling: Resampling
    ) -> FloatArray | None:
        if len(self.sample.values) <= _MAX_UNPOOLED_SCORES:
            return None
        return self.core.bootstrap_pooled_cutpoint(
            self.sample.to_numeric(), self.expected.sample, statistic, resampling
        )

    @cached_property
    def acceleration(self) -> float:
        return ordinal.compute_acceleration(self.sample, self.proper)

    def choose_method(self, statistic: Statistic, method: str | None) -> str:
        if method is None and isinstance(statistic, PartialAuc | RatesAt):
            if self.core.has_profile():
                return "profile-likelihood"
            if self.min_class_size < _MIN_UNADJUSTED_SIZE:
                return "delta-adjusted"
        return super().choose_method(statistic, method)
