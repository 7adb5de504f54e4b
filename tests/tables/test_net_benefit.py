import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import rocwise as rw

THRESHOLDS = np.array([0, 0.1, 0.3, 0.5, 0.9])


def draw_cohort(seed, size):
    rng = np.random.default_rng(seed)
    risk = rng.random(size).round(1)
    return np.r_[True, False, rng.random(size - 2) < risk[2:]], risk


def compute_benefits(y, risk):
    """A row for each threshold and a column for each subject."""
    odds = THRESHOLDS[:, None] / (1 - THRESHOLDS[:, None])
    return (risk >= THRESHOLDS[:, None]) * np.where(y, 1, -odds)


@given(st.integers(0, 10**6), st.sampled_from(["counts", "sample_weight"]), st.booleans())
def test_net_benefit_is_the_mean_benefit(seed, parameter, is_clustered):
    y, risk = draw_cohort(seed, 25)
    weights = np.random.default_rng(seed).integers(1, 5, len(y))
    options = {parameter: weights, "cluster": np.arange(25) % 6 if is_clustered else None}
    table = rw.estimate_net_benefit(y, risk, thresholds=THRESHOLDS, **options)
    for name, scores in (("net_benefit", risk), ("treat_all", np.ones(len(y)))):
        expected = np.average(compute_benefits(y, scores), 1, weights)
        assert_allclose(table[name], expected, atol=1e-14)
    assert (table.low <= table.net_benefit).all()
    assert (table.net_benefit < table.high).all()


@pytest.mark.parametrize("cluster_size", [1, 4])
def test_large_sample_interval_approaches_walds(cluster_size):
    y, risk = draw_cohort(0, 20_000)
    cluster = np.arange(len(y)).repeat(cluster_size) if cluster_size > 1 else None
    rows = y.repeat(cluster_size), risk.repeat(cluster_size)
    table = rw.estimate_net_benefit(*rows, thresholds=THRESHOLDS, cluster=cluster)
    se = compute_benefits(y, risk).std(axis=1) / np.sqrt(len(y))
    assert_allclose(table.high - table.low, 2 * 1.96 * se, rtol=0.02)


def test_net_benefit_rejects_other_than_probabilities():
    with pytest.raises(rw.InputError, match="probabilities from 0 to 1"):
        rw.estimate_net_benefit([0, 1], [10, 80])
    with pytest.raises(rw.InputError, match="below 1"):
        rw.estimate_net_benefit([0, 1], [0.1, 0.8], thresholds=[0.5, 1])


def test_plot_draws_each_model():
    y, risk = draw_cohort(1, 100)
    models = {"full": risk, "flat": np.full(100, 0.4)}
    ax = rw.plot_net_benefit(y, models, Figure().subplots(), thresholds=THRESHOLDS, intervals=True)
    for line, (name, scores) in zip(ax.lines, models.items(), strict=False):
        assert line.get_label() == name
        assert_allclose(line.get_ydata(), compute_benefits(y, scores).mean(axis=1))
