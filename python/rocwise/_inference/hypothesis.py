"""Hypotheses about one number, and the tests that agree with its intervals."""

import math
from collections.abc import Callable
from typing import NamedTuple, get_args

import numpy as np

from rocwise._data import check_choice, check_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.interval import Interval, compute_wald_interval
from rocwise._inference.quantiles import Confidence, compute_t_cdf
from rocwise._types import Alternative, FloatArray, Numeric

#: One estimate's interval as a function of the confidence level.
type IntervalFamily = Callable[[Confidence], Interval]

#: A test inverts its interval up to this critical value (a tail probability of 6e-300), and
#: extrapolates linearly beyond it.
_MAX_Z = 37.0
_MIN_Z = 1e-9


class Hypothesis(NamedTuple):
    """What to test about an estimate, and the level of its interval."""

    alternative: Alternative
    margin: float
    confidence: Confidence
    null_value: float = 0.0

    @classmethod
    def create(
        cls,
        alternative: Alternative = "two-sided",
        margin: float = 0.0,
        confidence_level: float = 0.95,
    ) -> Hypothesis:
        """Validate the user's arguments about a difference."""
        check_choice("alternative", alternative, get_args(Alternative.__value__))
        margin = check_number("margin", margin, 0, 1, closed=True)
        if margin and alternative == "two-sided":
            raise InputError(
                t"{Parameter('margin')} needs a direction",
                parameter="alternative",
                value=alternative,
                hint=t"pass {Parameter('alternative', 'greater')} to show that the first is not "
                t'worse by the margin, "less" for the second, or "equivalence" for both',
            )
        if not margin and alternative == "equivalence":
            raise InputError(
                t"{Parameter('alternative', alternative)} needs a margin",
                parameter="margin",
                hint=t"pass one, such as {Parameter('margin', 0.05)}",
            )
        return cls(alternative, margin, Confidence.from_level(confidence_level))

    @classmethod
    def create_one_sample(
        cls, alternative: Alternative, null_value: float, confidence_level: float
    ) -> Hypothesis:
        """Validate the user's arguments about a single estimate."""
        check_choice("alternative", alternative, ("two-sided", "greater", "less"))
        return cls(alternative, 0.0, Confidence.from_level(confidence_level), null_value)

    def _get_side(self, value: Numeric) -> Numeric:
        """1 where the alternative lies above the null hypothesis, and -1 where it lies below."""
        if self.alternative == "equivalence":
            # Of the two one-sided tests, the one at the nearer margin has the larger p-value.
            return np.where(value > self.null_value, -1.0, 1.0)
        return -1.0 if self.alternative == "less" else 1.0

    def compute_excess(self, value: Numeric) -> Numeric:
        """The estimate minus its value on the boundary of the null hypothesis."""
        return value - self.null_value + self._get_side(value) * self.margin

    def compute_pvalue(self, value: Numeric, statistic: Numeric, df: float = math.inf) -> Numeric:
        """Refer `statistic` to Student's distribution; to the normal for infinite `df`."""
        if self.alternative == "two-sided":
            return 2 * compute_t_cdf(-abs(statistic), df)
        return compute_t_cdf(-self._get_side(value) * statistic, df)


class TestResult(NamedTuple):
    """A test with the interval of the tested estimate: floats, or arrays for several tests."""

    interval: Interval
    statistic: Numeric
    pvalue: Numeric
    df: float = math.inf

    def add_note(self, note: str | None) -> TestResult:
        return self._replace(interval=self.interval.add_note(note))


def run_wald_test(
    value: Numeric,
    se: Numeric,
    hypothesis: Hypothesis,
    df: float = math.inf,
    limit: float = 1.0,
) -> TestResult:
    """Refer ``value / se`` to t or the normal. The interval is clipped to ± `limit`."""
    excess = hypothesis.compute_excess(value)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = np.where(excess == 0, 0.0, np.divide(excess, se))
    interval = compute_wald_interval(value, se, hypothesis.confidence, df).clip(-limit, limit)
    return TestResult(interval, statistic, hypothesis.compute_pvalue(value, statistic, df), df)


def invert_interval(
    family: IntervalFamily, hypothesis: Hypothesis, max_z: float = math.inf
) -> TestResult:
    """The test that rejects exactly where the scalar interval excludes the null value.

    Its statistic is the signed normal critical value at which a limit equals that value, up to
    `max_z`.
    """
    from scipy.optimize import brentq

    interval = family(hypothesis.confidence)
    null_value = float(interval.value - hypothesis.compute_excess(interval.value))
    narrowest = family(Confidence.from_z(_MIN_Z))
    # A bootstrap interval need not shrink to the estimate.
    start = min(max(null_value, float(narrowest.low)), float(narrowest.high))
    excess = start - null_value

    def compute_margin(z: float) -> float:
        """How far the limit on the side of the null value lies from `start`."""
        _, low, high, *_ = family(Confidence.from_z(z))
        return float(start - low if excess > 0 else high - start)

    # A bracket that ends at the reported level keeps the root on the side that the limit shows.
    lower, upper, distance = _MIN_Z, hypothesis.confidence.z, abs(excess)
    while (margin := compute_margin(upper)) < distance and upper < _MAX_Z:
        lower, upper = upper, min(2 * upper + 1, _MAX_Z)
    if distance == 0:
        z = 0.0
    elif margin < distance:
        z = upper * distance / margin if margin > 0 else math.inf
    else:
        z = brentq(lambda z: compute_margin(z) - distance, lower, upper)
    statistic = math.copysign(min(z, max_z), excess) + 0.0
    return TestResult(interval, statistic, hypothesis.compute_pvalue(interval.value, statistic))


def adjust_holm(pvalues: FloatArray) -> FloatArray:
    """Holm's (1979) step-down adjustment."""
    order, adjusted = np.argsort(pvalues), np.empty_like(pvalues)
    adjusted[order] = np.maximum.accumulate(pvalues[order] * np.arange(len(pvalues), 0, -1))
    return np.minimum(adjusted, 1)
