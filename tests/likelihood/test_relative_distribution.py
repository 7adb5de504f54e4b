import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from likelihood import oracles
from scipy import stats

import rocwise as rw


@given(st.integers(0, 2**32), st.integers(15, 90), st.integers(15, 90), st.sampled_from([1, 9]))
def test_relative_distribution_matches_oracle(seed, n_reference, n_comparison, decimals):
    rng = np.random.default_rng(seed)
    samples = [
        rng.normal(m, 1, n).round(decimals) for m, n in [(0, n_reference), (0.5, n_comparison)]
    ]
    points = rng.uniform(size=(3, 5))
    expected = oracles.compute_relative_cdf(*samples, points)
    assert rw.relative_distribution(*samples)(points) == pytest.approx(expected, abs=1e-10)


def test_relative_distribution_converges_to_population_cdf_and_density():
    rng, t = np.random.default_rng(1), np.linspace(0.1, 0.9, 9)
    samples = rng.normal(size=200_000), rng.normal(1, 1, 200_000)
    z = stats.norm.ppf(t)
    assert rw.relative_distribution(*samples)(t) == pytest.approx(stats.norm.cdf(z - 1), abs=0.005)
    # The default bandwidth suits the distribution; a density needs a wider one.
    density = rw.relative_distribution(*samples, bandwidth=0.02).density(t)
    assert density == pytest.approx(np.exp(z - 0.5), rel=0.1)


def test_relative_distribution_zero_bandwidth_matches_empirical_roc():
    rng = np.random.default_rng(2)
    y, x, t = np.repeat([0, 1], [40, 30]), rng.normal(size=70), rng.uniform(size=20)
    relative = rw.relative_distribution(x[:40], x[40:], bandwidth=0)
    assert relative(t) == pytest.approx(1 - rw.roc(y, x).sensitivity_at(specificity=t))
    with pytest.raises(ValueError, match="no density"):
        relative.density(0.5)


def test_relative_distribution_depends_only_on_order():
    expected = rw.relative_distribution([0, 2, 4], [1, 3, 3, 5])
    assert rw.relative_distribution([-np.inf, 20, 21], [1e-9, 20.5, 20.5, np.inf]) == expected
    base = 2**53
    reference, comparison = base + np.array([1, 3, 5]), base + np.array([2.0, 4, 4, 6])
    assert rw.relative_distribution(reference, comparison) == expected
    grades = [
        pd.Categorical(list(codes), list("fedcba"), ordered=True) for codes in ("fdb", "ecca")
    ]
    assert rw.relative_distribution(*grades) == expected
    with pytest.raises(TypeError, match="same ordered categories"):
        rw.relative_distribution(grades[0], [1, 2])


def test_relative_distribution_positive_bandwidth_for_equal_ranks():
    relative = rw.relative_distribution(range(20), range(30, 50))
    assert relative.bandwidth > 0
    assert relative([0.8, 1]) == pytest.approx([0, 0.5])


def test_relative_distribution_omits_missing_values_per_sample():
    relative = rw.relative_distribution([1, None, 3], [np.nan, 2, 4, 5], nan_policy="omit")
    copy = pickle.loads(pickle.dumps(relative))
    assert (copy.n_reference, copy.n_comparison, copy.n_dropped) == (2, 3, 2)
    assert copy(0.4) == rw.relative_distribution([1, 3], [2, 4, 5])(0.4)
    assert "2 dropped" in repr(copy)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rw.relative_distribution([], [1]), "reference has no values"),
        (lambda: rw.relative_distribution([1], [np.nan]), "comparison has 1 missing"),
        (lambda: rw.relative_distribution([1], [2], bandwidth=-1), "bandwidth"),
        (lambda: rw.relative_distribution([1], [2], bandwidth=1e-320), "bandwidth"),
        (lambda: rw.relative_distribution([1], [2])(1.5), "t must lie"),
    ],
)
def test_relative_distribution_rejects_invalid_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
