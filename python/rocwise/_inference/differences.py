"""Tests of the difference between two estimates."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from rocwise._inference.adjusted_delong import ADJUSTED_DELONG, AdjustedCovariance
from rocwise._inference.auc_intervals import AucVariance, compute_auc_interval
from rocwise._inference.covariance import ROUNDING_TOLERANCE, Covariance
from rocwise._inference.hypothesis import (
    Hypothesis,
    IntervalFamily,
    TestResult,
    invert_interval,
    run_wald_test,
)
from rocwise._inference.interval import Interval, add_margins, subtract_intervals
from rocwise._inference.quantiles import Confidence
from rocwise._types import FloatArray, Numeric

IDENTICAL_NOTE = "the markers give every subject the same placement value, so they do not differ"
ADJUSTED_NOTE = (
    "few subjects are discordant, so the standard error exceeds DeLong's; "
    'method="delong" gives the published test'
)


def run_influence_test(
    covariance: Covariance,
    first: Numeric,
    second: Numeric,
    hypothesis: Hypothesis,
    limit: float = 1.0,
) -> TestResult:
    """DeLong's test, for any estimates; each is multiplied by `limit`."""
    difference, variance = covariance.compute_difference(first, second), covariance.variances
    se = np.sqrt(variance[first, second])
    return run_wald_test(limit * difference, limit * se, hypothesis, covariance.df, limit)


def run_mover_test(
    families: Sequence[IntervalFamily],
    correlation: float,
    hypothesis: Hypothesis,
    limit: float = 1.0,
) -> TestResult:
    """Combine the two estimates' intervals (Zou and Donner 2008), and invert the result."""

    def compute_interval(confidence: Confidence) -> Interval:
        first, second = (family(confidence) for family in families)
        interval = subtract_intervals(first, second, correlation).clip(-limit, limit)
        if abs(interval.value) < ROUNDING_TOLERANCE:
            return interval._replace(value=0.0).extend_to_value()
        return interval

    return invert_interval(compute_interval, hypothesis)


def run_fallback_test(
    families: Sequence[IntervalFamily], hypothesis: Hypothesis, reason: str, limit: float = 1.0
) -> TestResult:
    """The test of a difference for which the data give no usable variance."""
    return run_mover_test(families, 0.0, hypothesis, limit).add_note(
        f"{reason}, so the test and interval combine the two estimates' intervals as if independent"
    )


def build_auc_families(estimates: Sequence[AucVariance]) -> list[IntervalFamily]:
    """The default interval of each empirical AUC."""
    return [partial(compute_auc_interval, estimate) for estimate in estimates]


def explain_missing_variance(estimates: Sequence[AucVariance]) -> str:
    if any(math.isnan(estimate.variance) for estimate in estimates):
        return "a class has one subject or cluster"
    if any(estimate.auc in (0, 1) for estimate in estimates):
        return "perfect separation gives no variance estimate"
    return "the estimated variance is zero"


def run_paired_test(
    covariance: Covariance,
    families: Sequence[IntervalFamily],
    method: str,
    hypothesis: Hypothesis,
    limit: float = 1.0,
    class_fractions: tuple[float, float] = (1.0, 1.0),
) -> tuple[TestResult, float]:
    """The analytic test of the first two estimates, and their correlation.

    The default `method` is `ADJUSTED_DELONG`; see `AdjustedCovariance` for `class_fractions`.
    """
    correlation, variance = float(covariance.compute_correlation(0, 1)), covariance.variances[0, 1]
    if method == ADJUSTED_DELONG and not math.isnan(variance):
        adjusted = AdjustedCovariance.create(covariance, class_fractions)
        test = adjusted.run_test(0, 1, hypothesis, limit)
        if test.interval.se > limit * math.sqrt(variance):
            is_identical = covariance.has_identical_influence(0, 1)
            test = test.add_note(IDENTICAL_NOTE if is_identical else ADJUSTED_NOTE)
        return test, correlation
    test = run_influence_test(covariance, 0, 1, hypothesis, limit)
    if covariance.is_degenerate(0, 1):
        reason = explain_missing_variance(covariance.estimates)
        test = run_fallback_test(families, hypothesis, reason, limit)
    elif covariance.has_identical_influence(0, 1):
        test = test.add_note(IDENTICAL_NOTE)
    elif method == "mover":
        mover = run_mover_test(families, float(np.nan_to_num(correlation)), hypothesis, limit)
        test = mover._replace(interval=mover.interval._replace(se=test.interval.se))
    return test, correlation


def run_bootstrap_test(
    families: Sequence[IntervalFamily],
    differences: FloatArray,
    hypothesis: Hypothesis,
    df: float,
    limit: float = 1.0,
) -> TestResult:
    """The observed difference over the standard deviation of the resampled `differences`."""
    if np.ptp(differences) < ROUNDING_TOLERANCE * limit:
        return run_fallback_test(families, hypothesis, "every resample gives one difference", limit)
    first, second = (family(hypothesis.confidence).value for family in families)
    return run_wald_test(first - second, float(differences.std(ddof=1)), hypothesis, df, limit)


def run_correlated_test(
    first: Interval, second: Interval, correlation: float, hypothesis: Hypothesis
) -> TestResult:
    """The normal test from two standard errors and the correlation of the estimates."""
    difference = first.value - second.value
    first_se, second_se = (0.0 if math.isnan(se) else se for se in (first.se, second.se))
    se = add_margins(first_se, second_se, -correlation)
    # Two fits of the same data may differ by rounding.
    if correlation > 1 - 1e-12 and max(abs(difference), se) < 1e-9:
        difference = se = 0.0
    note = None if se else "the estimates are perfectly correlated, so their difference is constant"
    return run_wald_test(difference, se, hypothesis).add_note(note)
