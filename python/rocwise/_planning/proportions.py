"""Sample size, power and precision for a sensitivity or a specificity."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocwise._data import check_choice, check_count, check_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.proportions import BinomialCounts, compute_clopper_pearson_interval
from rocwise._inference.quantiles import Confidence, compute_normal_quantile
from rocwise._planning.power import (
    MIN_ALPHA,
    PlannedAlternative,
    PlannedTest,
    UnitVariances,
    round_size_up,
)
from rocwise._planning.results import SampleSize
from rocwise._results import SampleSummary
from rocwise._types import FloatArray

#: The exact search takes time inversely proportional to the effect.
_MIN_EXACT_EFFECT = 4e-4
_MAX_TOTAL = 10**12
#: Sample sizes per iteration of the exact search; signals are handled in between.
_CHUNK_SIZE = 1000


class _PowerGoal(NamedTuple):
    """The test of a proportion against a null value."""

    proportion: float
    null: float
    test: PlannedTest
    is_exact: bool

    @property
    def variances(self) -> UnitVariances:
        return UnitVariances(self.null * (1 - self.null), self.proportion * (1 - self.proportion))

    def evaluate(self, size: int) -> float:
        """The power at `size`."""
        if self.is_exact:
            return float(self._compute_exact_power(size))
        return self.test.compute_power(self.variances, size)

    def _compute_exact_power(self, sizes: ArrayLike) -> FloatArray:
        from scipy.stats import binom

        # Count the outcome that is more frequent than under the null hypothesis.
        rates = (self.proportion, self.null)
        true, null = rates if self.proportion > self.null else (1 - rate for rate in rates)
        trials = np.asarray(sizes, np.int64)
        max_accepted_count = binom.isf(self.test.tail, trials, null)
        return np.asarray(binom.sf(max_accepted_count, trials, true))

    def find_size(self, power: object) -> float:
        target = self.test.check_power(power)
        size = self.test.compute_size(self.variances, target)
        if not self.is_exact:
            return size
        if round(self.test.effect, 12) < _MIN_EXACT_EFFECT:
            raise InputError(
                t"{Parameter('method', 'exact')} needs {Parameter('proportion')} and "
                t"{Parameter('null')} at least {_MIN_EXACT_EFFECT:g} apart",
                parameter="method",
                value="exact",
                hint=t"use {Parameter('method', 'normal')}",
            )
        # Exact power is not monotone in n, so find the largest n at which it is below `target`.
        # Discreteness and skewness shift the critical count by less than `max_shift`.
        max_shift = 4 + self.test.z**2 + compute_normal_quantile(target) ** 2
        radius = max_shift / self.test.effect
        sizes = np.arange(max(math.floor(size - radius), 1), math.ceil(size + radius) + 1)
        for chunk in np.array_split(sizes[::-1], len(sizes) // _CHUNK_SIZE + 1):
            for insufficient_size in chunk[self._compute_exact_power(chunk) < target][:1]:
                return float(insufficient_size + 1)
        return float(sizes[0])


class _PrecisionGoal(NamedTuple):
    """The interval of a study that observes the expected proportion."""

    proportion: float
    confidence: Confidence
    is_exact: bool

    def evaluate(self, size: float) -> float:
        """The half-width at `size`."""
        counts = BinomialCounts.from_proportion(self.proportion, size)
        if not self.is_exact:
            return self.confidence.z * float(counts.se)
        interval = compute_clopper_pearson_interval(counts, self.confidence)
        return float(interval.high - interval.low) / 2

    def find_size(self, half_width: object) -> float:
        from scipy.optimize import brentq

        target = check_number("half_width", half_width, 1e-6, 0.5)
        if not self.is_exact:
            return (self.evaluate(1) / target) ** 2
        if self.evaluate(1) <= target:
            return 1.0
        # By Hoeffding's inequality, the exact half-width at this size is below `target`.
        max_size = -math.log(self.confidence.tail) / target**2 + 1
        return float(brentq(lambda size: self.evaluate(size) - target, 1, max_size))


def sample_size_proportion(
    proportion: float,
    *,
    null: float | None = None,
    power: float | None = None,
    half_width: float | None = None,
    n_total: int | None = None,
    measure: Literal["sensitivity", "specificity"] = "sensitivity",
    prevalence: float | None = None,
    alpha: float = 0.05,
    alternative: PlannedAlternative = "two-sided",
    method: Literal["exact", "normal"] = "exact",
) -> SampleSize:
    """Return the size of a study of a sensitivity or specificity, or what a given size achieves.

    Parameters
    ----------
    proportion : float
        The sensitivity or specificity that you expect.
    null : float, optional
        The value to test against. Without it, the plan is for the precision of an interval.
    power : float, optional
        With `null`, the power to plan for: 0.8 unless it, or `n_total`, is given.
    half_width : float, optional
        Without `null`, half the width that the 1 - `alpha` interval may have.
    n_total : int, optional
        The number recruited; pass it to get the power or the half-width.
    measure : {"sensitivity", "specificity"}
        Which rate `proportion` is.
    prevalence : float, optional
        Among those recruited. Without it, only the class that `measure` needs is recruited.
    alpha : float
        The significance level, or 1 minus the confidence level.
    alternative : {"two-sided", "greater", "less"}
        The side of `null` on which the alternative hypothesis lies.
    method : {"exact", "normal"}
        ``"exact"`` plans for the binomial test and the Clopper-Pearson interval, which
        `diagnostic_table` reports; no larger study has less than the planned power [1]_.
        ``"normal"`` gives the textbook formulas, which give smaller sizes.

    Returns
    -------
    SampleSize
        The sizes, with the power or the half-width at those sizes.

    Notes
    -----
    By the normal approximation the class needs z^2 p (1 - p) / half_width^2 subjects [2]_, or
    (z_alpha sqrt(null (1 - null)) + z_power sqrt(p (1 - p)))^2 / (p - null)^2. The total is the
    number in which that many are expected at the prevalence.

    References
    ----------
    .. [1] Chu and Cole (2007), Journal of Clinical Epidemiology 60, 1201-1202.
    .. [2] Buderer (1996), Academic Emergency Medicine 3, 895-900.

    Examples
    --------
    >>> import rocwise as rw
    >>> plan = rw.sample_size_proportion(0.9, null=0.75, power=0.9, prevalence=0.2)
    >>> plan.n_positive, plan.n_total
    (75, 375)
    >>> rw.sample_size_proportion(0.9, half_width=0.05, method="normal").n_positive
    139
    """
    proportion = check_number("proportion", proportion, 0, 1)
    is_sensitivity = (
        check_choice("measure", measure, ("sensitivity", "specificity")) == "sensitivity"
    )
    is_exact = check_choice("method", method, ("exact", "normal")) == "exact"
    assumptions: dict[str, float] = {measure: proportion}
    class_fraction = 1.0
    if prevalence is not None:
        prevalence = assumptions["prevalence"] = check_number("prevalence", prevalence, 0, 1)
        class_fraction = prevalence if is_sensitivity else 1 - prevalence

    _check_goal(null, power, half_width, n_total, alternative)
    goal: _PowerGoal | _PrecisionGoal
    if null is None:
        confidence = Confidence.from_level(1 - check_number("alpha", alpha, MIN_ALPHA, 1))
        goal = _PrecisionGoal(proportion, confidence, is_exact)
    else:
        null = assumptions["null"] = check_number("null", null, 0, 1)
        test = PlannedTest.create(proportion - null, "proportion - null", alpha, alternative)
        goal = _PowerGoal(proportion, null, test, is_exact)

    if n_total is None:
        class_size = goal.find_size(half_width if null is None else power)
        size = max(round_size_up(class_size), 1)
        total, other_size = (
            round_size_up(size / class_fraction),
            class_size / class_fraction - class_size,
        )
    else:
        total = check_count("n_total", n_total, 1, _MAX_TOTAL)
        class_size, other_size = total * class_fraction, total - total * class_fraction
        if (size := round(class_size)) < 1:
            raise InputError(
                t"{Parameter('n_total', total)} is expected to include {class_size:.2g} subjects "
                t"for the {measure}",
                parameter="n_total",
                value=total,
                hint="recruit more subjects",
            )
    n_positive = size if is_sensitivity else total - size
    return SampleSize(
        n_total=total,
        n_positive_unrounded=class_size if is_sensitivity else other_size,
        n_negative_unrounded=other_size if is_sensitivity else class_size,
        power=None if null is None else goal.evaluate(size),
        half_width=goal.evaluate(size) if null is None else None,
        alpha=float(alpha),
        alternative=alternative,
        method=method,
        _assumptions=tuple(assumptions.items()),
        context=SampleSummary(None, None, n_positive, total - n_positive, 0),
    )


def _check_goal(
    null: object, power: object, half_width: object, n_total: object, alternative: str
) -> None:
    """Raise unless the arguments leave exactly one quantity to solve for."""
    goals = (
        t"pass {Parameter('null')} to plan a test, or {Parameter('half_width')} to plan an interval"
    )
    if n_total is not None and (power is not None or half_width is not None):
        target = Parameter("power" if half_width is None else "half_width")
        raise InputError(
            t"pass {target} or {Parameter('n_total')}, not both",
            parameter=target.name,
            hint="omit the one to solve for",
        )
    if null is not None and half_width is not None:
        raise InputError(t"{goals}, not both", parameter="half_width", value=half_width)
    if null is None and (power is not None or alternative != "two-sided"):
        raise InputError(
            t"{Parameter('power')} and {Parameter('alternative')} need {Parameter('null')}, the "
            t"value to test against",
            parameter="null",
            hint=t"pass it to plan a test, or omit both to plan an interval",
        )
    if null is None and half_width is None and n_total is None:
        raise InputError("the plan has no goal", parameter="null", hint=goals)
