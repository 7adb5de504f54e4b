"""What the binormal and bigamma models share: censoring, pools and a probability mass at zero."""

from abc import abstractmethod
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np

from rocwise._core import smooth
from rocwise._curves.observations import Observations
from rocwise._curves.smooth import ByClass, ContinuousFit, SmoothCurve
from rocwise._data import RankedSample, Resampling
from rocwise._frozen import set_read_only
from rocwise._inference.delta import PARAMETRIC_METHODS
from rocwise._inference.fit import (
    CutpointLocation,
    Evaluation,
    IntervalMethod,
    MethodTable,
    fit_class,
)
from rocwise._inference.interval import Interval
from rocwise._inference.parameters import ParameterEstimate
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import THRESHOLD, YOUDEN_INDEX, OptimalCutpoint, Statistic
from rocwise._results import result
from rocwise._types import FloatArray

#: For its variance, a class without zeros gets this many, falling to none at the second count.
_MAX_ADDED_ZEROS, _MIN_SUFFICIENT_ZEROS = 2, 6


def _compute_cutpoint_interval(
    evaluation: Evaluation[ParametricFit], confidence: Confidence, *, compute: IntervalMethod
) -> Interval:
    """Extend the delta interval to the cut-points of all parameters within sampling error.

    No gradient shows that the optimum stays at or jumps to a mass at zero. Censored and pooled
    scores determine the dispersions poorly, and the optimum is far from linear in those.
    """
    interval, observations = compute(evaluation, confidence), evaluation.fit.observations
    if observations.sides is None and observations.zero_counts is None:
        return interval
    # J is the maximum itself, so it is smooth.
    mask = np.arange(len(interval.value)) < YOUDEN_INDEX
    low, high = np.array(interval.low), np.array(interval.high)
    low[mask], high[mask] = evaluation.parameters.compute_range(
        evaluation.statistic, confidence.z, mask
    )
    return interval.extend(low, high)


@fit_class
class ParametricFit(ContinuousFit):
    """A subclass is the continuous part, to which this class adds any mass at zero."""

    interval_methods: ClassVar[MethodTable] = {
        **PARAMETRIC_METHODS,
        OptimalCutpoint: {
            name: compute
            if name in ("delta", "bootstrap")
            else partial(_compute_cutpoint_interval, compute=compute)
            for name, compute in PARAMETRIC_METHODS[OptimalCutpoint].items()
        },
    }

    observations: Observations
    #: For censored or pooled scores, the covariance that `smooth.fit_likelihood` returns.
    likelihood_covariance: FloatArray | None = None

    @property
    @abstractmethod
    def family(self) -> smooth._FamilyConfig:
        """The estimator of the continuous part from plain scores."""

    @abstractmethod
    def build_continuous_model(self) -> smooth.Model: ...

    @abstractmethod
    def estimate_continuous_parameters(self) -> ParameterEstimate: ...

    @property
    def config(self) -> smooth._EstimatorConfig:
        _, sides, pool_sizes, zero_counts = self.observations
        config: smooth._ContinuousConfig = self.family
        if sides is not None:
            config = (self.family, self.observations.sample.values, sides, pool_sizes)
        return config if zero_counts is None else (config, self.sign)

    @property
    def threshold_df(self) -> int:
        return max(int(min(self.observations.count_measured())) - 1, 1)

    @property
    def _class_sizes(self) -> FloatArray:
        return np.array([self.sample.context.n_negative, self.sample.context.n_positive], float)

    @property
    def zero_proportions(self) -> ByClass | None:
        counts = self.observations.zero_counts
        return None if counts is None else ByClass(*(counts / self._class_sizes).tolist())

    def build_model(self) -> smooth.Model:
        model, proportions = self.build_continuous_model(), self.zero_proportions
        return model if proportions is None else model.add_zeros(proportions, self.sign)

    def estimate_parameters(self) -> ParameterEstimate:
        """The last two are ``asin(sqrt(p))`` of any zeros, whose variance is 1 / (4 n) at any p.

        The binomial variance is too small for few zeros, so it is evaluated with some more.
        """
        continuous = self.estimate_continuous_parameters()
        if self.observations.zero_counts is None:
            return continuous
        counts = np.array(self.observations.zero_counts)
        added = _MAX_ADDED_ZEROS * np.maximum(0, 1 - counts / _MIN_SUFFICIENT_ZEROS)
        proportions = (counts + added) / (self._class_sizes + added)
        covariance = np.pad(continuous.covariance, (0, 2))
        covariance[-2:, -2:] = np.diag(0.25 / self._class_sizes)

        def build_model(parameters: FloatArray) -> smooth.Model:
            model = continuous.build_model(parameters[:-2])
            assert isinstance(model, smooth.Model)
            return model.add_zeros((np.sin(parameters[-2:]) ** 2).tolist(), self.sign)

        return continuous._replace(
            values=np.append(continuous.values, np.arcsin(np.sqrt(proportions))),
            covariance=covariance,
            build_model=build_model,
            contrast_count=continuous.contrast_count + 1,
            threshold_sign=self.sign,
        )

    def _trace_model(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The zeros are one straight segment, which ends at the threshold that separates them."""
        points = super()._trace_model()
        if self.zero_proportions is None:
            return points
        edge = np.array([0.0 if self.sign > 0 else -smooth.MIN_THRESHOLD])
        is_kept = ~np.isnan(points[0]) & (points[0] != edge)
        index = np.count_nonzero(points[0][is_kept] > edge)
        thresholds, sensitivity, specificity = (
            np.insert(values[is_kept], index, inserted)
            for values, inserted in zip(
                points, (edge, *self.model.compute_rates(edge)), strict=True
            )
        )
        return thresholds, sensitivity, specificity

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        sample = self.observations.build_full_sample()
        rows = smooth.bootstrap(sample, self.config, statistic, resampling)
        if isinstance(statistic, OptimalCutpoint) and not self._can_classify(rows[:, THRESHOLD]):
            rows[:, YOUDEN_INDEX:] *= 0
        return rows

    def _can_classify(self, thresholds: FloatArray) -> bool:
        """Whether each subject's result is known at these oriented thresholds."""
        finite = self.sign * thresholds[np.isfinite(thresholds)]
        extremes = (finite.min(), finite.max()) if len(finite) else ()
        return not (
            self.sample.is_pooled or any(map(self.sample.is_inside_censored_block, extremes))
        )

    @cached_property
    def acceleration(self) -> float:
        return smooth.compute_acceleration(self.observations.build_full_sample(), self.config)

    def find_cutpoint(self, statistic: OptimalCutpoint) -> CutpointLocation:
        location = super().find_cutpoint(statistic)
        oriented = np.array([self.sign * location.threshold])
        return location if self._can_classify(oriented) else location._replace(between=None)


def fit_likelihood(
    observations: Observations, family: smooth._FamilyConfig
) -> tuple[FloatArray, FloatArray, FloatArray, list[float] | None]:
    """Return the classes' locations and log dispersions, their covariance, and any transform."""
    sample, sides, pool_sizes, _ = observations
    assert sides is not None
    config = (family, sample.values, sides, pool_sizes)
    parameters, covariance, power = smooth.fit_likelihood(sample, config)
    locations, log_dispersions = np.reshape(parameters, (2, 2)).T
    return locations, log_dispersions, set_read_only(np.array(covariance)), power


@result
class ParametricCurve(SmoothCurve):
    """The curve of a family of distributions that is fitted to each class's scores."""

    _fit: ParametricFit

    @classmethod
    def _from_fit(cls, fit: ParametricFit) -> Self:
        context = fit.sample.context
        if context.censoring:
            censoring = context.censoring[0]._replace(n_tied=0, treatment="likelihood")
            context = context._replace(censoring=(censoring,))
        return cls(_fit=fit, context=context)

    @property
    def _ranked(self) -> RankedSample | None:
        return None if self._fit.sample.is_pooled else self._fit.sample

    @property
    def zero_proportions(self) -> ByClass | None:
        """With ``zero_inflated=True``, each class's proportion of zeros; None without zeros."""
        return self._fit.zero_proportions

    @property
    def n_specimens(self) -> ByClass | None:
        """With `pool_size`, the specimens of each class. `n_positive` then counts pools."""
        sample, _, sizes, _ = self._fit.observations
        if sizes is None:
            return None
        return ByClass(int(sample.negative @ sizes), int(sample.positive @ sizes))

    def _get_parameters(self) -> dict[str, object]:
        values = {"zero_proportions": self.zero_proportions, "n_specimens": self.n_specimens}
        return {name: value for name, value in values.items() if value is not None}
