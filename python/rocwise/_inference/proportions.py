"""Intervals for binomial proportions.

Counts broadcast and may be fractional, as effective counts are. With no trials, the value and
both limits are NaN.
"""

from typing import NamedTuple

import numpy as np

from rocwise._inference.beta import compute_beta_limit
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._types import Numeric

#: A count below this is too skewed for a normal approximation. It lies between two integers so
#: that rounding in an effective count cannot change the method.
SPARSE_COUNT = 3.5


class BinomialCounts(NamedTuple):
    """Independent, equally weighted trials: NumPy floats or arrays."""

    successes: Numeric
    failures: Numeric

    @classmethod
    def from_proportion(cls, proportion: Numeric, size: Numeric) -> BinomialCounts:
        return cls(proportion * size, (1 - proportion) * size)

    @property
    def size(self) -> Numeric:
        return self.successes + self.failures

    @property
    def se(self) -> Numeric:
        """The standard error of the proportion."""
        size = self.size
        return np.sqrt(self.successes * self.failures / (size * size * size))

    def complement(self) -> BinomialCounts:
        """The counts of 1 minus the proportion."""
        return BinomialCounts(self.failures, self.successes)


@np.errstate(invalid="ignore")
def compute_wilson_interval(counts: BinomialCounts, confidence: Confidence) -> Interval:
    """The score interval of Wilson (1927)."""
    successes, size, z = counts.successes, counts.size, confidence.z
    value = np.divide(successes, size)
    root = np.sqrt(value * counts.failures + z * z / 4)
    high = (successes + z * z / 2 + z * root) / (size + z * z)
    # The product of the two roots gives the lower one without cancellation.
    low = np.fmin(successes * value / ((size + z * z) * high), value)
    return Interval(value, low, np.minimum(np.maximum(high, value), 1.0), method="wilson")


def compute_modified_wilson_interval(counts: BinomialCounts, confidence: Confidence) -> Interval:
    """Wilson's interval, with a one-sided Poisson limit for a count of 1 to 3.

    After Brown, Cai and DasGupta (2001). Wilson's own coverage falls to 84% there.
    """
    from scipy.special import gammaincinv

    def compute_poisson_limit(count: Numeric) -> Numeric:
        """The lower limit of the proportion; NaN, which SciPy skips, unless `count` is sparse."""
        shape = np.where((count > 0) & (count < SPARSE_COUNT), count, np.nan)
        return gammaincinv(shape, 2 * confidence.tail) / counts.size

    value, low, high, *_ = compute_wilson_interval(counts, confidence)
    low = np.fmin(low, compute_poisson_limit(counts.successes))
    high = np.fmax(high, 1 - compute_poisson_limit(counts.failures))
    return Interval(value, low, high, method="modified-wilson")


@np.errstate(invalid="ignore")
def compute_clopper_pearson_interval(counts: BinomialCounts, confidence: Confidence) -> Interval:
    """The exact interval of Clopper and Pearson (1934), from quantiles of the beta distribution."""
    successes, failures = counts
    value = np.divide(successes, counts.size)
    # At a proportion of 0 or 1 the quantile is NaN, and the limit is the value.
    low = compute_beta_limit(successes, failures + 1, confidence, upper=False)
    high = compute_beta_limit(successes + 1, failures, confidence, upper=True)
    return Interval(value, np.fmin(low, value), np.fmax(high, value), method="clopper-pearson")


@np.errstate(divide="ignore", invalid="ignore")
def divide_proportions(
    numerator: Interval, denominator: Interval, correlation: float = 0.0
) -> Interval:
    """The MOVER interval of a ratio (Donner and Zou 2012), with the estimates' `correlation`.

    It holds each r for which MOVER's interval of ``numerator - r * denominator`` holds 0. So it
    excludes 1 exactly where the interval of the difference excludes 0.
    """

    def compute_lower_limit(first: Interval, second: Interval) -> Numeric:
        """The smaller root in r of ``(p - r q)² = a² + (r b)² - 2 correlation r a b``."""
        p, q = first.value, second.value
        a, b = p - first.low, second.high - q
        constant = first.low * (p + a)
        # A sum of squares, which rounding cannot make negative.
        discriminant = (q * a - correlation * p * b) ** 2 + (1 - correlation**2) * b * b * constant
        linear, root = p * q - correlation * a * b, np.sqrt(discriminant)
        limit = constant / (linear + root)
        if correlation > 0:
            # The other form of the root avoids cancellation where `linear` is negative.
            limit = np.where(linear < 0, (root - linear) / (b * b - q * q), limit)
        return np.fmax(limit, 0)

    low = compute_lower_limit(numerator, denominator)
    high = 1 / compute_lower_limit(denominator, numerator)
    value = np.divide(numerator.value, denominator.value)
    return Interval(value, low, high, method="mover").extend_to_value()
