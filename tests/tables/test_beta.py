from decimal import Decimal

import numpy as np
import pytest
from scipy import stats

from rocwise._inference.proportions import BinomialCounts, compute_clopper_pearson_interval
from rocwise._inference.quantiles import Confidence


@pytest.mark.parametrize("confidence_level", [0.1, 0.95, 0.999, 1 - 1e-9])
def test_clopper_pearson_arrays_match_scipy(confidence_level):
    """With repeated shapes, as along a curve. SciPy's own relative error here reaches 2e-10."""
    rng = np.random.default_rng(0)
    successes, failures = np.round(10 ** rng.uniform(0, 6, (2, 1000))).repeat(2, axis=1)
    failures[::4] += 1
    counts = BinomialCounts(1.0 * successes, 1.0 * failures)
    _, low, high, *_ = compute_clopper_pearson_interval(
        counts, Confidence.from_level(confidence_level)
    )
    tail = (1 - confidence_level) / 2
    assert low == pytest.approx(stats.beta.ppf(tail, successes, failures + 1), rel=1e-9, abs=0)
    assert high == pytest.approx(stats.beta.isf(tail, successes + 1, failures), rel=1e-9, abs=0)


def compute_binomial_cdf(successes, size, probability):
    """The binomial distribution function, to 28 digits."""
    probability = Decimal(probability)
    term = total = (1 - probability) ** size
    for count in range(successes):
        term *= probability / (1 - probability) * (size - count) / (count + 1)
        total += term
    return total


@pytest.mark.parametrize("confidence_level", [0.95, 0.999])
def test_clopper_pearson_precision_at_expansion_boundaries(confidence_level):
    successes = np.array([1, 1, 30, 999, 1002, 1002, 2710, 2710, 2710, 1800])
    failures = np.array([910, 2000, 6300, 158184, 1002, 10**6, 2710, 9000, 10**6, 1])
    counts = BinomialCounts(1.0 * successes, 1.0 * failures)
    _, low, high, *_ = compute_clopper_pearson_interval(
        counts, Confidence.from_level(confidence_level)
    )
    tail = Decimal((1 - confidence_level) / 2)
    for x, n, *limits in zip(
        successes.tolist(), (successes + failures).tolist(), low, high, strict=True
    ):
        for count, limit, target in zip((x - 1, x), limits, (1 - tail, tail), strict=True):
            above, below = (
                compute_binomial_cdf(count, n, limit * (1 + step)) for step in (-1e-10, 1e-10)
            )
            assert below < target < above
