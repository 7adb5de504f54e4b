import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from likelihood import oracles
from scipy import stats

import rocwise as rw


def get_value_and_limits(estimate):
    return [estimate.value, estimate.low, estimate.high]


@given(st.integers(0, 2**32), st.integers(25, 120), st.floats(0.15, 0.85), st.sampled_from([1, 30]))
def test_el_quantile_matches_oracle(seed, size, q, df):
    # The offset keeps q off the plateaus of the estimate, where a grid cannot see crossings.
    x, q = np.random.default_rng(seed).standard_t(df, size), q + 1e-3 / np.pi
    expected = [oracles.estimate_quantile(x, q), *oracles.compute_quantile_interval(x, q, 0.9)]
    assert get_value_and_limits(rw.el_quantile(x, q, confidence_level=0.9)) == pytest.approx(
        expected, abs=1e-8
    )


@pytest.mark.parametrize("population", [stats.norm(), stats.expon()], ids=["normal", "exponential"])
def test_el_quantile_quartile_coverage(population):
    quantile_levels = [0.25, 0.5, 0.75]
    truth = population.ppf(quantile_levels)
    actual = [
        rw.el_quantile(x, quantile_levels) for x in population.rvs((5000, 50), random_state=1)
    ]
    coverage = np.mean(
        [(estimate.low <= truth) & (truth <= estimate.high) for estimate in actual], axis=0
    )
    assert np.all((coverage >= 0.93) & (coverage <= 0.97))


@pytest.mark.parametrize(("shift", "scale"), [(0, 1e-200), (0, 1e200), (1e6, 3), (5, -2)])
def test_el_quantile_affine_equivariance(shift, scale):
    x = np.random.default_rng(2).gamma(2, size=60)
    transformed = rw.el_quantile(shift + scale * x, 0.3 if scale > 0 else 0.7)
    restored = sorted((limit - shift) / scale for limit in get_value_and_limits(transformed))
    assert restored == pytest.approx(sorted(get_value_and_limits(rw.el_quantile(x, 0.3))), abs=1e-8)


def test_el_quantile_independent_of_outlier_size():
    x = np.random.default_rng(3).normal(size=80)
    near, far = (rw.el_quantile(np.r_[-size, x, size], 0.4) for size in (1e3, 1e290))
    assert get_value_and_limits(far) == pytest.approx(get_value_and_limits(near), abs=1e-12)


def test_el_quantile_median_at_midpoint_between_clusters():
    half = np.random.default_rng(4).uniform(5, 6, 20)
    assert rw.el_quantile(np.r_[-half, half], 0.5).value == pytest.approx(0, abs=1e-9)


def test_el_quantile_of_ratings_is_observed_rating():
    ratings, counts = [1, 2, 3, 4], [3000, 3000, 3000, 1000]
    for q in (0.32, 0.35, 0.58):
        assert get_value_and_limits(rw.el_quantile(ratings, q, counts=counts)) == [2, 2, 2]
    assert get_value_and_limits(rw.el_quantile(ratings, 0.301, counts=counts))[1:] == [1, 2]
    assert get_value_and_limits(rw.el_quantile([7] * 30, 0.5)) == [7, 7, 7]


def test_el_quantile_counts_equal_repeated_rows():
    rng = np.random.default_rng(5)
    x, counts = rng.normal(size=70), rng.integers(0, 4, 70)
    assert rw.el_quantile(x, 0.6, counts=counts) == rw.el_quantile(np.repeat(x, counts), 0.6)


def test_el_quantile_infinite_limit_for_small_sample():
    # Ten values all lie below the 0.9 quantile with probability 0.35.
    estimate = rw.el_quantile(range(10), 0.9)
    assert estimate.high == np.inf
    assert 0 < estimate.low < estimate.value
    assert "too few values" in repr(estimate)
    assert get_value_and_limits(rw.el_quantile([3.0], 0.5)) == [3, -np.inf, np.inf]


def test_el_quantile_pickle_round_trip():
    data = {"x": [1, 2, None, 4, 5, 7, 9, 10]}
    estimate = rw.el_quantile("x", 0.5, data=data, nan_policy="omit")
    assert "n = 7, 1 dropped" in repr(pickle.loads(pickle.dumps(estimate)))


def test_el_quantile_row_counts():
    estimate = rw.el_quantile([1, 2, None, 4, 5, 7, 9, 10], 0.5, nan_policy="omit")
    assert json.loads(json.dumps(estimate.to_dict(), allow_nan=False))["n_dropped"] == 1


@pytest.mark.parametrize(
    ("x", "q", "options", "message"),
    [
        ([1, 2], 0, {}, "q must"),
        ([1, 2], 50, {}, "not a percentage"),
        ([1, 2], np.nan, {}, "q must"),
        ([1, 2], [], {}, "q must"),
        ([], 0.5, {}, "x has no values"),
        ([np.nan], 0.5, {"nan_policy": "omit"}, "x has no values"),
        ([1, np.nan], 0.5, {}, "x has 1 missing"),
        ([1, np.inf], 0.5, {}, "x has infinite"),
        ([2**60, 2**60 + 1], 0.5, {}, "float64 cannot"),
        ([1, 2], 0.5, {"counts": [1]}, "x has 2 rows but counts has 1"),
        ([1, 2], 0.5, {"confidence_level": 95}, "confidence_level"),
    ],
)
def test_el_quantile_rejects_invalid_input(x, q, options, message):
    with pytest.raises(ValueError, match=message):
        rw.el_quantile(x, q, **options)
