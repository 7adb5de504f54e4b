"""What all curves of two continuous distributions share."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from rocwise._core import smooth
from rocwise._curves.base import Curve
from rocwise._data import Dataset, RankedSample, Resampling, Support
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._frozen import set_read_only
from rocwise._inference.fit import Fit, fit_class
from rocwise._inference.statistics import Statistic
from rocwise._results import result
from rocwise._types import Array, FloatArray


class ByClass(NamedTuple):
    """One number for each class."""

    negative: float
    positive: float


class Rates[T: (float, FloatArray)](NamedTuple):
    """A model's accuracy at one threshold (floats) or several (arrays)."""

    sensitivity: T
    specificity: T


def orient_thresholds(threshold: object, sign: float) -> FloatArray:
    """Validate the user's number or array of numbers, and multiply it by `sign`."""
    thresholds = np.asarray(threshold)
    if thresholds.dtype.kind not in "iuf":
        raise InputTypeError(
            t"{Parameter('threshold')} must be a number or an array of numbers, not {threshold!r}",
            parameter="threshold",
            value=threshold,
        )
    oriented = sign * thresholds.astype(np.float64)
    if np.isnan(oriented).any():
        raise InputError(
            t"{Parameter('threshold')} must be a number, not NaN", parameter="threshold"
        )
    return oriented


@fit_class
class SmoothFit(Fit):
    """The curve of two continuous distributions, which the core evaluates."""

    @abstractmethod
    def build_model(self) -> smooth.Model:
        """The core's model, from the fields; a pickle holds only those."""

    @cached_property
    def model(self) -> smooth.Model:
        return self.build_model()

    def _trace_model(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Descending oriented thresholds, with the sensitivity and the specificity at each."""
        return self.model.trace()

    @cached_property
    def _trace(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        oriented, sensitivity, specificity = self._trace_model()
        thresholds = self.sign * oriented + 0.0
        return set_read_only(1 - specificity), set_read_only(sensitivity), set_read_only(thresholds)

    @property
    def fpr(self) -> FloatArray:
        return self._trace[0]

    @property
    def tpr(self) -> FloatArray:
        return self._trace[1]

    @property
    def thresholds(self) -> Array:
        return self._trace[2]

    def evaluate(self, statistic: Statistic) -> FloatArray:
        return self.model.evaluate(statistic)

    def compute_rates(self, threshold: object) -> Sequence[FloatArray]:
        """The sensitivity and the specificity, in the shape of the user's `threshold`."""
        oriented = orient_thresholds(threshold, self.sign)
        return [
            rates.reshape(oriented.shape) for rates in self.model.compute_rates(oriented.ravel())
        ]


@fit_class
class ContinuousFit(SmoothFit):
    """A model of numeric scores, which the core refits to each resample."""

    sample: RankedSample

    @property
    @abstractmethod
    def config(self) -> smooth._EstimatorConfig:
        """The estimator in the form that the core reads."""

    @property
    def threshold_df(self) -> int:
        context = self.sample.context
        return max(min(context.n_negative, context.n_positive) - 1, 1)

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        return smooth.bootstrap(self.sample, self.config, statistic, resampling)

    @cached_property
    def acceleration(self) -> float:
        return smooth.compute_acceleration(self.sample, self.config)


@result
class SmoothCurve(Curve):
    """The curve of two continuous distributions.

    `fpr`, `tpr` and `thresholds` are a few hundred points for drawing. Areas, operating points and
    cut-points come from the distributions themselves, not from those points.
    """

    _fit: SmoothFit

    @overload
    def rates(self, threshold: float | str) -> Rates[float]: ...  # type: ignore[overload-overlap]
    @overload
    def rates(self, threshold: Sequence[object] | Array) -> Rates[FloatArray]: ...
    def rates(self, threshold: object) -> Rates[float] | Rates[FloatArray]:
        """Return the model's sensitivity and specificity at one threshold, or at an array of them.

        Parameters
        ----------
        threshold : number, category or array
            In the marker's units.

        Examples
        --------
        >>> import rocwise as rw
        >>> curve = rw.binormal_roc([0, 0, 0, 1, 1, 1], [1, 2, 3, 3, 4, 5])
        >>> round(curve.rates(3).sensitivity, 4)
        0.8413
        """
        sensitivity, specificity = self._fit.compute_rates(threshold)
        if sensitivity.ndim:
            return Rates(sensitivity, specificity)
        return Rates(float(sensitivity), float(specificity))


def rank_numeric_scores(
    dataset: Dataset, support: Support, index: int = 0, parameter: str = "y_score"
) -> RankedSample:
    """Rank one marker for an estimator that does arithmetic on the scores."""
    return check_numeric_scores(dataset.rank(index), support, parameter)


def check_numeric_scores(
    sample: RankedSample, support: Support, parameter: str = "y_score"
) -> RankedSample:
    """Return `sample` if arithmetic on its scores is valid."""
    if sample.censored is not None:
        support.check(["censored"])
    if sample.categories is not None:
        raise InputError(
            t"{Parameter(parameter)} has ordered categories, or numbers that float64 cannot "
            t"distinguish, but {support.subject} needs distances between scores",
            parameter=parameter,
            hint=t"use {Function('ordinal_roc')} or {Function('roc')}, which need only their order",
        )
    if sample.integers is not None:
        raise InputError(
            t"{Parameter(parameter)} has integers too large for the floating-point arithmetic of "
            t"{support.subject}",
            parameter=parameter,
            hint=t"use {Function('ordinal_roc')} or {Function('roc')}, or convert them to float if "
            t"rounding to 15 digits is acceptable",
        )
    return sample
