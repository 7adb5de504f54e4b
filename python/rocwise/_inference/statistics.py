"""The statistics of a ROC curve, validated and in the form that the core reads."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from rocwise._data import check_choice, check_number, check_rates
from rocwise._errors import InputError, Parameter
from rocwise._inference.interval import Interval
from rocwise._types import FloatArray

#: The rate that a statistic holds fixed or integrates over.
type Axis = Literal["specificity", "sensitivity"]
type Criterion = Literal[
    "youden", "closest", "symmetry", "maximin", "product", "min-sensitivity", "min-specificity"
]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion.__value__)


@dataclass(frozen=True, slots=True)
class Auc:
    """The area under the curve."""


@dataclass(frozen=True, slots=True)
class PartialAuc:
    """The integral of the other rate while the rate `axis` runs from `low` to `high`."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def create(cls, fpr: ArrayLike | None, tpr: ArrayLike | None) -> PartialAuc:
        """Validate the user's range."""
        if (fpr is None) == (tpr is None):
            raise InputError(
                "a partial AUC needs exactly one range",
                parameter="fpr",
                hint=t"pass one such as {Parameter('fpr', (0, 0.1))} or "
                t"{Parameter('tpr', (0.9, 1))}",
            )
        name, value = ("fpr", fpr) if tpr is None else ("tpr", tpr)
        endpoints = check_rates(name, value)
        if endpoints.shape != (2,) or endpoints[0] >= endpoints[1]:
            raise InputError(
                t"{Parameter(name)} must be a range (low, high) with low < high, not {value!r}",
                parameter=name,
                value=value,
            )
        low, high = endpoints.tolist()
        if name == "tpr":
            return cls("sensitivity", low, high)
        if 1 - high == 1 - low:
            raise InputError(
                t"{Parameter(name, value)} is too narrow a range to integrate over",
                parameter=name,
                value=value,
            )
        return cls("specificity", 1 - high, 1 - low)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def mcclish_factor(self) -> float:
        # The area under the diagonal is less than the width by (high² - low²) / 2.
        return 1 / (self.width * (self.high + self.low))

    def standardize(self, area: float) -> float:
        """Rescale to 0.5 on the diagonal and 1 for a perfect marker (McClish 1989)."""
        return 1 - (self.width - area) * self.mcclish_factor

    def standardize_interval(self, interval: Interval) -> Interval:
        value, low, high = map(self.standardize, interval[:3])
        return Interval(value, low, high, interval.se * self.mcclish_factor, *interval[4:])


@dataclass(frozen=True, slots=True)
class RatesAt:
    """The other rate at each of the `targets` of the rate `axis`."""

    axis: Axis
    targets: tuple[float, ...]

    @classmethod
    def from_array(cls, axis: Axis, targets: FloatArray) -> RatesAt:
        return cls(axis, tuple(np.ravel(targets).tolist()))

    @property
    def other_axis(self) -> Axis:
        return "sensitivity" if self.axis == "specificity" else "specificity"


@dataclass(frozen=True, slots=True)
class OptimalCutpoint:
    """The oriented threshold that is best by `criterion`, its sensitivity and its specificity."""

    criterion: Criterion = "youden"
    #: The weight of the sensitivity for ``"youden"``; the required rate for ``"min-..."``.
    parameter: float = 0.5

    @classmethod
    def create(
        cls,
        criterion: Criterion,
        cost_fn: float = 1,
        cost_fp: float = 1,
        prevalence: float | None = None,
        at_least: float | None = None,
    ) -> OptimalCutpoint:
        """Validate the arguments of `Curve.cutpoint`."""
        check_choice("criterion", criterion, CRITERIA)
        proportion = 0.5 if prevalence is None else check_number("prevalence", prevalence, 0, 1)
        fn_loss = check_number("cost_fn", cost_fn, 0) * proportion
        fp_loss = check_number("cost_fp", cost_fp, 0) * (1 - proportion)
        if criterion != "youden" and (cost_fn, cost_fp, proportion) != (1, 1, 0.5):
            raise InputError(
                t"costs and prevalence apply only to {Parameter('criterion', 'youden')}, not to "
                t"{criterion!r}",
                parameter="criterion",
                value=criterion,
            )
        if prevalence is None and cost_fn != cost_fp:
            raise InputError(
                t"with {Parameter('cost_fn', cost_fn)} and {Parameter('cost_fp', cost_fp)}, the "
                t"threshold of least expected cost depends on {Parameter('prevalence')}",
                parameter="prevalence",
                hint=t"pass the proportion with the condition in the population that will be "
                t"tested, such as {Parameter('prevalence', 0.1)}",
            )
        if criterion.startswith("min-"):
            if at_least is None:
                raise InputError(
                    t"{Parameter('criterion', criterion)} needs the lowest acceptable rate",
                    parameter="at_least",
                    hint=t"pass one, such as {Parameter('at_least', 0.9)}",
                )
            return cls(criterion, check_number("at_least", at_least, 0, 1, closed=True))
        if at_least is not None:
            raise InputError(
                t'{Parameter("at_least")} applies to "min-sensitivity" and "min-specificity", not '
                t"to {criterion!r}",
                parameter="at_least",
                value=at_least,
            )
        return cls(criterion, fn_loss / (fn_loss + fp_loss))


type Statistic = Auc | PartialAuc | RatesAt | OptimalCutpoint

AUC = Auc()
YOUDEN = OptimalCutpoint()
#: The indices of the values of an `OptimalCutpoint`, after `append_youden`.
THRESHOLD, SENSITIVITY, SPECIFICITY, YOUDEN_INDEX = range(4)


def append_youden(cutpoints: FloatArray) -> FloatArray:
    """Append J to (threshold, sensitivity, specificity) along the last axis."""
    youden = cutpoints[..., SENSITIVITY] + cutpoints[..., SPECIFICITY] - 1
    return np.concatenate([cutpoints[..., :YOUDEN_INDEX], youden[..., None]], axis=-1)
