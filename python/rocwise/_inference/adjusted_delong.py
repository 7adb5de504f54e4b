"""DeLong's tests, adjusted for samples with few discordant subjects or few clusters.

DeLong's variance omits the discordant subjects that a sample happens not to contain. The
adjustments are continuous in the ranks, and zero in ordinary samples. Their constants were chosen
by simulation; docs/comparing.md has the formulas.
"""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.covariance import Covariance
from rocwise._inference.hypothesis import (
    Hypothesis,
    IntervalFamily,
    TestResult,
    invert_interval,
    run_wald_test,
)
from rocwise._inference.interval import Interval, compute_wald_interval, subtract_intervals
from rocwise._inference.quantiles import Confidence
from rocwise._types import FloatArray, Numeric

ADJUSTED_DELONG: Final = "adjusted-delong"

#: An estimate without discordant subjects gets the variance of this many unobserved ones.
_UNOBSERVED_COUNT = 0.5
#: That allowance falls linearly to zero at this number of discordant subjects. Independent studies
#: get MOVER up to this number, and Welch's t from twice it.
_MIN_DISCORDANT_COUNT = 4.0
#: A nearly constant marker has at most this many discordant subjects per unit of n² variance.
_DISCORDANT_COUNT_PER_VARIANCE = 16.0
#: The smallest standard error, in pairs of subjects. Reordering one pair then moves z by about 0.2.
_MIN_SE_PAIR_COUNT = 5.0


def count_discordant_subjects(estimate: AucVariance, size: Numeric) -> Numeric:
    """The number of completely misranked subjects, of `size`, that would give this estimate."""
    error_rate = np.minimum(estimate.auc, 1 - estimate.auc)
    return size * np.minimum(error_rate, _DISCORDANT_COUNT_PER_VARIANCE * size * estimate.variance)


def compute_unobserved_variance(estimate: AucVariance, size: Numeric) -> Numeric:
    """The variance due to unobserved subjects, each of which moves the estimate by 1 / `size`."""
    deficit = 1 - count_discordant_subjects(estimate, size) / _MIN_DISCORDANT_COUNT
    return _UNOBSERVED_COUNT * np.maximum(deficit, 0) / size**2


def compute_min_variance(n_negative: Numeric, n_positive: Numeric) -> Numeric:
    return (_MIN_SE_PAIR_COUNT / (n_negative * n_positive)) ** 2


class AdjustedCovariance(NamedTuple):
    """A `Covariance` with the adjustments of each of its estimates."""

    covariance: Covariance
    unobserved_variances: FloatArray
    min_variances: FloatArray
    df: float

    @classmethod
    def create(
        cls, covariance: Covariance, class_fractions: tuple[float, float] = (1.0, 1.0)
    ) -> AdjustedCovariance:
        """`class_fractions` are the parts of the negatives and positives that the estimates use."""
        estimates, design = AucVariance(*np.array(covariance.estimates).T), covariance.design
        n0, n1 = estimates.compute_adjusted_sizes()
        inverse_df = 1 / covariance.df
        if (cluster_count := covariance.cluster_count) is not None:
            # An unobserved unit lies between one subject and one cluster: use the geometric mean.
            factor = math.sqrt((design.n_negative + design.n_positive) / cluster_count)
            n0 = np.maximum(np.minimum(factor * n0, design.n_negative), n0)
            n1 = np.maximum(np.minimum(factor * n1, design.n_positive), n1)
            inverse_df += 1 / covariance.compute_unit_df()
        n0, n1 = n0 * class_fractions[0], n1 * class_fractions[1]
        unobserved_variances = compute_unobserved_variance(estimates, np.minimum(n0, n1))
        return cls(
            covariance,
            np.maximum(unobserved_variances, covariance.unobserved_variances),
            compute_min_variance(n0, n1),
            1 / inverse_df if inverse_df else math.inf,
        )

    def run_test(
        self, first: Numeric, second: Numeric, hypothesis: Hypothesis, limit: float = 1.0
    ) -> TestResult:
        """Test the differences of estimates, each multiplied by `limit`. NaN without a variance."""
        unobserved = self.unobserved_variances[first] + self.unobserved_variances[second]
        min_variance = np.maximum(self.min_variances[first], self.min_variances[second])
        se = np.sqrt(
            np.maximum(self.covariance.variances[first, second] + unobserved, min_variance)
        )
        difference = self.covariance.compute_difference(first, second)
        return run_wald_test(limit * difference, limit * se, hypothesis, self.df, limit)


def compute_mover_weight(estimates: Sequence[AucVariance]) -> float:
    """The weight of MOVER in a comparison of independent studies; 1 if a variance is undefined."""
    counts = [
        count_discordant_subjects(estimate, min(estimate.compute_adjusted_sizes()))
        for estimate in estimates
    ]
    weight = 2 - float(np.min(counts)) / _MIN_DISCORDANT_COUNT
    return max(weight, 0.0) if weight < 1 else 1.0


def compute_blended_interval(
    first: Interval, second: Interval, mover_weight: float, df: float, confidence: Confidence
) -> Interval:
    """The weighted mean of the MOVER and t intervals of a difference of independent estimates."""
    mover, se = subtract_intervals(first, second), math.hypot(first.se, second.se)
    low, high = mover.low, mover.high
    if mover_weight < 1:
        wald = compute_wald_interval(mover.value, se, confidence, df)
        low += (1 - mover_weight) * (wald.low - low)
        high += (1 - mover_weight) * (wald.high - high)
    return Interval(mover.value, low, high, se).clip(-1.0, 1.0)


def run_blended_test(
    families: Sequence[IntervalFamily], mover_weight: float, df: float, hypothesis: Hypothesis
) -> TestResult:
    """Invert `compute_blended_interval`."""

    def compute_interval(confidence: Confidence) -> Interval:
        first, second = (family(confidence) for family in families)
        return compute_blended_interval(first, second, mover_weight, df, confidence)

    test = invert_interval(compute_interval, hypothesis)
    # Express the statistic on the t scale, so that it tends to Welch's with `mover_weight`.
    statistic_df = df / (1 - mover_weight) if mover_weight < 1 else math.inf
    z = abs(test.statistic)
    t = Confidence.from_z(z).compute_t(statistic_df)
    t = t if math.isfinite(t) else z
    return test._replace(statistic=math.copysign(t, test.statistic), df=statistic_df)
