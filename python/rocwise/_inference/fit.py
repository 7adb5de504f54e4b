"""The interface between estimators and interval methods.

An estimator turns a `Dataset` into a `Fit`. An `Evaluation` is one statistic of a fit with its
sources of uncertainty, and an `IntervalMethod` turns one of those into an `Interval`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from rocwise._core import empirical
from rocwise._data import Design, RankedSample, Resampling, check_choice
from rocwise._frozen import Frozen
from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.bootstrap import Replicates
from rocwise._inference.hypothesis import IntervalFamily
from rocwise._inference.interval import Interval
from rocwise._inference.parameters import ParameterEstimate
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import (
    SENSITIVITY,
    THRESHOLD,
    YOUDEN_INDEX,
    OptimalCutpoint,
    Statistic,
    append_youden,
)
from rocwise._results import OutOfBag
from rocwise._types import Array, FloatArray, IndexArray

#: It returns arrays with one entry for each value of the statistic.
type IntervalMethod = Callable[[Evaluation[Any], Confidence], Interval]
#: The methods by name for each class of statistic, with the default first.
type MethodTable = Mapping[type[Statistic], Mapping[str, IntervalMethod]]


class CutpointLocation(NamedTuple):
    """The best threshold in the marker's units, with its rates."""

    threshold: Any
    sensitivity: float
    specificity: float
    between: tuple[Any, Any] | None
    ties: tuple[Any, ...]


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def fit_class[T](cls: type[T]) -> type[T]:
    """Make a subclass of `Fit` a frozen, keyword-only dataclass."""
    return dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


@fit_class
class Fit(Frozen, ABC):
    """An estimated ROC curve. Thresholds are oriented unless a method says otherwise.

    A subclass implements the sources of uncertainty that its `interval_methods` use.
    """

    interval_methods: ClassVar[MethodTable]
    #: Whether the curve is known without sampling error.
    is_exact: ClassVar[bool] = False

    #: The observed scores, if the curve has any.
    sample: RankedSample | None = None

    @property
    @abstractmethod
    def fpr(self) -> FloatArray: ...

    @property
    @abstractmethod
    def tpr(self) -> FloatArray: ...

    @property
    @abstractmethod
    def thresholds(self) -> Array:
        """The threshold at each of `fpr`, in the marker's units."""

    @abstractmethod
    def evaluate(self, statistic: Statistic) -> FloatArray: ...

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        """A row for each resample, all NaN if it has no fit.

        A cut-point's row ends with the out-of-bag weights of the true positives, all positives,
        the true negatives and all negatives.
        """
        raise NotImplementedError

    def bootstrap_approximately(
        self, statistic: OptimalCutpoint, resampling: Resampling
    ) -> FloatArray | None:
        """The rows of `bootstrap` by a faster approximation; None if none applies to this fit."""
        return None

    def compute_observed_rates(self, thresholds: FloatArray) -> FloatArray | None:
        """The sample's sensitivity and specificity at each threshold of `bootstrap`, as rows."""
        if self.sample is None:
            return None
        points = np.searchsorted(self.sample.to_numeric().values, thresholds, "right")
        tpr, fpr = (
            empirical.compute_rates(weights)[::-1][points]
            for weights in (self.sample.positive, self.sample.negative)
        )
        return np.column_stack([tpr, 1 - fpr])

    def estimate_optimism(self, replicates: FloatArray) -> FloatArray | None:
        """The bias of a cut-point's sensitivity and specificity, from its bootstrap replicates."""
        observed = self.compute_observed_rates(replicates[:, THRESHOLD])
        if observed is None:
            return None
        return np.asarray((replicates[:, SENSITIVITY:YOUDEN_INDEX] - observed).mean(axis=0))

    def compute_influence(self, statistic: Statistic) -> FloatArray:
        """The influence on a scalar statistic of one subject of each row."""
        raise NotImplementedError

    def estimate_unobserved_variance(self, statistic: Statistic) -> float:
        """The least that the default paired test adds for subjects that the sample may lack."""
        return 0.0

    @property
    def design(self) -> Design | None:
        """The rows, unless the class totals at each score are sufficient."""
        return None if self.sample is None else self.sample.design

    @property
    def shared_model(self) -> object:
        """The fitted model whose other curves are correlated with this one, if any."""
        return None

    def get_strata(self, statistic: Statistic) -> IndexArray | None:
        """The strata of the rows for the variance of `compute_influence`; None for the classes."""
        return None

    @cached_property
    def auc_variance(self) -> AucVariance | None:
        """The AUC with its variance and effective sizes, if it is estimated from ranks."""
        return None

    def estimate_parameters(self) -> ParameterEstimate:
        raise NotImplementedError

    @cached_property
    def acceleration(self) -> float:
        """The skewness correction of the AUC's BCa interval."""
        raise NotImplementedError

    @property
    def sign(self) -> float:
        """The factor between oriented scores and the marker's."""
        return 1.0 if self.sample is None else self.sample.sign

    def to_marker_units(self, threshold: float) -> Any:
        """Convert an oriented threshold of `evaluate` or `bootstrap`."""
        return self.sign * threshold + 0.0

    def find_cutpoint(self, statistic: OptimalCutpoint) -> CutpointLocation:
        oriented, sensitivity, specificity = self.evaluate(statistic).tolist()
        threshold, between = self.to_marker_units(oriented), None
        if self.sample is not None:
            point = int(np.searchsorted(self.sample.values, oriented, "right"))
            between = self.sample.get_neighbours(point)
        return CutpointLocation(threshold, sensitivity, specificity, between, (threshold,))

    def choose_method(self, statistic: Statistic, method: str | None) -> str:
        """Validate the name of an interval method, or return that of the default."""
        methods = self.interval_methods[type(statistic)]
        return next(iter(methods)) if method is None else check_choice("method", method, methods)


class Evaluation[F: Fit]:
    """One statistic of one fit. Each source of uncertainty is computed once, on first use.

    The values of a cut-point have Youden's J appended.
    """

    def __init__(self, fit: F, statistic: Statistic, resampling: Resampling) -> None:
        self.fit, self.statistic, self.resampling = fit, statistic, resampling
        self.is_cutpoint = isinstance(statistic, OptimalCutpoint)
        #: Set by the bootstrap of a cut-point, unless a class never had a subject left out.
        self.out_of_bag: OutOfBag | None = None
        #: Set by the bootstrap of a cut-point: the bias of its sensitivity and specificity.
        self.optimism: FloatArray | None = None

    @cached_property
    def values(self) -> FloatArray:
        values = self.fit.evaluate(self.statistic)
        return append_youden(values) if self.is_cutpoint else values

    @cached_property
    def replicates(self) -> Replicates:
        rows = self.fit.bootstrap(self.statistic, self.resampling)
        return self._read_cutpoint_rows(rows) if self.is_cutpoint else Replicates(rows)

    @cached_property
    def approximate_replicates(self) -> Replicates:
        """For the default methods of a cut-point, which need no exact resampling distribution."""
        assert isinstance(self.statistic, OptimalCutpoint)
        rows = self.fit.bootstrap_approximately(self.statistic, self.resampling)
        return self.replicates if rows is None else self._read_cutpoint_rows(rows)

    def _read_cutpoint_rows(self, rows: FloatArray) -> Replicates:
        replicates = Replicates(append_youden(rows))
        self.out_of_bag = _pool_out_of_bag(rows[:, YOUDEN_INDEX:])
        if self.out_of_bag is not None:
            self.optimism = self.fit.estimate_optimism(replicates.rows)
        return replicates

    @property
    def has_replicates(self) -> bool:
        return "replicates" in vars(self)

    @cached_property
    def parameters(self) -> ParameterEstimate:
        return self.fit.estimate_parameters()

    @cached_property
    def delta_se(self) -> FloatArray:
        return self.parameters.compute_se(self.statistic)

    def build_family(self, method: str | None = None) -> IntervalFamily:
        """The interval by the named method, or the default, as a function of its level."""
        name = self.fit.choose_method(self.statistic, method)
        compute = self.fit.interval_methods[type(self.statistic)][name]

        def compute_named_interval(confidence: Confidence) -> Interval:
            interval = compute(self, confidence)
            # A method sets a name only if it fell back to another.
            return interval if interval.method else interval._replace(method=name)

        return compute_named_interval

    def build_scalar_family(self, method: str | None = None) -> IntervalFamily:
        """`build_family` for a statistic with one value."""
        family = self.build_family(method)
        return lambda confidence: family(confidence).select(0)


def _pool_out_of_bag(weights: FloatArray) -> OutOfBag | None:
    true_positive, positive, true_negative, negative = np.nansum(weights, axis=0).tolist()
    if positive == 0 or negative == 0:
        return None
    sensitivity, specificity = true_positive / positive, true_negative / negative
    return OutOfBag(sensitivity, specificity, sensitivity + specificity - 1)


def compute_percentile_interval(evaluation: Evaluation[Any], confidence: Confidence) -> Interval:
    """The interval method ``"bootstrap"``."""
    return evaluation.replicates.compute_percentile_interval(evaluation.values, confidence)


def compute_bca_interval(evaluation: Evaluation[Any], confidence: Confidence) -> Interval:
    """The interval method ``"bca"``, for the AUC."""
    replicates, acceleration = evaluation.replicates, evaluation.fit.acceleration
    return replicates.compute_bca_interval(evaluation.values, acceleration, confidence)
