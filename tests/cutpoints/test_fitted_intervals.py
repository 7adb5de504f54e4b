import numpy as np
import pytest
from scipy import special, stats

import rocwise as rw


def fit_table(negative, positive):
    categories = np.arange(len(negative))
    y = np.repeat([0, 1], len(categories))
    return rw.ordinal_roc(y, np.tile(categories, 2), counts=[*negative, *positive])


@pytest.mark.parametrize("seed", range(40))
def test_cutpoint_ci_fitted_intervals_have_width(seed):
    rng = np.random.default_rng(seed)
    y = np.repeat([0, 1], rng.choice([8, 30, 300]))
    x = rng.gamma(np.where(y, rng.choice([0.5, 5, 900]), 1.5), np.where(y, rng.choice([0.5, 2]), 1))
    costs = {"cost_fn": rng.choice([0.05, 1, 20]), "prevalence": 0.5}
    common = rng.choice([None, "shape", "scale"])
    scale = 1 + seed % 7 * 50
    for curve in (
        rw.bigamma_roc(y, x, common=common),
        fit_table(*scale * (1 + rng.multinomial(20, [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]))),
    ):
        cutpoint = curve.cutpoint_ci(n_resamples=30, rng=0, **costs)
        for name in ("threshold", "sensitivity", "specificity", "youden"):
            estimate = getattr(cutpoint, name)
            assert estimate.low <= estimate.value <= estimate.high
            assert estimate.low < estimate.high


def test_sensitivity_at_ci_ordinal_adjustment_matches_formula():
    curve = fit_table([12, 7, 4, 1, 1], [5, 10, 20, 25, 40])
    actual, gradient = curve.sensitivity_at_ci(0.9), np.array([1, special.ndtri(0.1)])
    deviate, se = gradient @ [curve.a, curve.b], np.sqrt(gradient @ curve.covariance @ gradient)
    df = 1 / ((4 / 25 - 4 / 50) * np.array([curve.auc, 1 - curve.auc]))
    expected = special.ndtr(deviate + se * stats.t.ppf([0.025, 0.975], df))
    assert [actual.low, actual.high] == pytest.approx(expected, abs=1e-6)
    assert actual.method == "delta-adjusted"


def test_sensitivity_at_ci_ordinal_unadjusted_from_50_subjects():
    curve = fit_table([24, 14, 8, 2, 2], [5, 10, 20, 25, 40])
    assert curve.sensitivity_at_ci(0.9) == curve.sensitivity_at_ci(0.9, method="delta-probit")
