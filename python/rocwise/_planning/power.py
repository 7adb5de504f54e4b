"""The planned test, and the normal approximation to its power."""

import math
from typing import Literal, NamedTuple, get_args

from rocwise._data import check_choice, check_number
from rocwise._data.design import MAX_SUBJECTS
from rocwise._errors import InputError, Parameter
from rocwise._inference.quantiles import compute_normal_cdf, compute_normal_quantile

type PlannedAlternative = Literal["two-sided", "greater", "less"]

_DEFAULT_POWER = 0.8
#: A variance needs two subjects in each class.
MIN_CLASS_SIZE = 2
#: Below this, 1 - alpha is within a few rounding errors of 1.
MIN_ALPHA = 1e-15
#: A smaller effect is the rounding error of an expression such as 0.75 - 0.8 + 0.05.
_MIN_EFFECT = 1e-12


class UnitVariances(NamedTuple):
    """The sample size times the variance of the estimate, under each hypothesis."""

    null: float
    alternative: float


class PlannedTest(NamedTuple):
    """A validated test and the effect that it must detect."""

    #: The distance from the assumed value to the null hypothesis; positive.
    effect: float
    alpha: float
    alternative: PlannedAlternative

    @classmethod
    def create(
        cls, effect: float, description: str, alpha: object, alternative: PlannedAlternative
    ) -> PlannedTest:
        """`effect` is the assumed value minus the null value; `description` is its expression."""
        check_choice("alternative", alternative, get_args(PlannedAlternative.__value__))
        if abs(effect) < _MIN_EFFECT:
            raise InputError(
                t"{description} is 0, so there is no effect to detect",
                value=effect,
                hint="assume values that differ from the null hypothesis",
            )
        if alternative == ("less" if effect > 0 else "greater"):
            raise InputError(
                t"{description} is {effect:g}, which {Parameter('alternative', alternative)} can "
                t"never detect",
                parameter="alternative",
                value=alternative,
                hint=t"change the assumed values or {Parameter('alternative')}",
            )
        max_alpha = 1 if alternative == "two-sided" else 0.5
        return cls(abs(effect), check_number("alpha", alpha, MIN_ALPHA, max_alpha), alternative)

    @property
    def tail(self) -> float:
        """The type I error rate on the side of the assumed value."""
        return self.alpha / 2 if self.alternative == "two-sided" else self.alpha

    @property
    def z(self) -> float:
        """The critical value of the normal distribution."""
        return -float(compute_normal_quantile(self.tail))

    def check_power(self, power: object) -> float:
        """Validate the power to plan for."""
        target = check_number("power", _DEFAULT_POWER if power is None else power, 0, 1)
        if target <= self.alpha:
            raise InputError(
                t"{Parameter('power')} must exceed {Parameter('alpha')} ({self.alpha:g}), but is "
                t"{target:g}",
                parameter="power",
                value=target,
            )
        return target

    def compute_size(self, variances: UnitVariances, power: float) -> float:
        """The unrounded sample size that has this `power`."""
        null_sd, true_sd = map(math.sqrt, variances)
        margin = float(compute_normal_quantile(power)) * true_sd + self.z * null_sd
        return (max(margin, 0) / self.effect) ** 2

    def compute_power(self, variances: UnitVariances, size: float) -> float:
        """The inverse of `compute_size`. Rejections on the opposite side do not count."""
        null_sd, true_sd = map(math.sqrt, variances)
        margin = self.effect * math.sqrt(size) - self.z * null_sd
        # The variance of an AUC near 0 underflows.
        return float(compute_normal_cdf(margin / true_sd) if true_sd else margin > 0)


def round_size_up(size: float) -> int:
    """The ceiling of `size`, ignoring the rounding error of a product such as 1.1 * 50."""
    if not size <= MAX_SUBJECTS:
        raise InputError(
            t"the study would need {size:.3g} subjects, more than the limit of 2**53",
            value=size,
            hint="plan for a larger effect, or for classes that are closer in size",
        )
    return math.ceil(size * (1 - 1e-14))
