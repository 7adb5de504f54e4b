"""The textbook intervals against their definitions, and the bootstrap against a naive one."""

import numpy as np
import pytest
from empirical import oracles
from hypothesis import assume, given
from pytest import approx
from scipy import special, stats

import rocwise as rw

Z = stats.norm.ppf(0.95)


def get_limits(estimate):
    return estimate.low, estimate.high


@given(oracles.samples())
def test_auc_ci_delong_matches_placement_variance(sample):
    y, x, weights = sample
    assume(min(np.bincount(y)) > 1 and oracles.compute_delong_variance(y, x) > 1e-12)
    cases = [
        ({}, oracles.compute_delong_variance(y, x)),
        (
            {"counts": weights},
            oracles.compute_delong_variance(y.repeat(weights), x.repeat(weights)),
        ),
        ({"sample_weight": weights / 7}, oracles.compute_delong_variance(y, x, weights)),
    ]
    for options, variance in cases:
        assert rw.roc(y, x, **options).auc_ci(method="delong").se ** 2 == approx(variance)


def test_auc_ci_closed_forms_match_definitions(prostate):
    y, x = prostate
    curve, auc, se = rw.roc(y, x), 0.725, oracles.compute_delong_variance(y, x) ** 0.5

    def compute_limits(method):
        return np.array(get_limits(curve.auc_ci(method=method, confidence_level=0.9)))

    def compute_variance(t, n0, n1):
        return (
            t * (1 - t) + (n1 - 1) * (t / (2 - t) - t**2) + (n0 - 1) * (2 * t**2 / (1 + t) - t**2)
        ) / (33 * 20)

    signs = np.array([-1, 1])
    assert compute_limits("delong") == approx(auc + signs * Z * se)
    assert special.logit(compute_limits("delong-logit")) == approx(
        special.logit(auc) + signs * Z * se / (auc * (1 - auc))
    )
    assert compute_limits("hanley-mcneil") == approx(
        auc + signs * Z * compute_variance(auc, 33, 20) ** 0.5
    )
    score = compute_limits("newcombe")
    assert score - auc == approx(signs * Z * compute_variance(score, 26.5, 26.5) ** 0.5)


@pytest.mark.parametrize("method", oracles.METHODS)
def test_auc_ci_counts_equal_repeated_rows_and_weights_are_scale_invariant(method):
    rng = np.random.default_rng(1)
    y, weights = np.arange(60) % 2, rng.integers(1, 5, 60)
    x = np.round(rng.normal(size=60) + y, 1)

    def compute_limits(*columns, **options):
        return get_limits(rw.roc(*columns, **options).auc_ci(method=method, rng=0))

    assert compute_limits(y, x, counts=weights) == compute_limits(
        y.repeat(weights), x.repeat(weights)
    )
    weighted = compute_limits(y, x, sample_weight=weights)
    assert weighted == approx(
        compute_limits(y, x, sample_weight=weights * 1e-9), abs=1e-3 * (method == "bca") + 1e-12
    )
    assert np.ptp(weighted) > 1.3 * np.ptp(compute_limits(y, x, counts=weights))


@pytest.mark.parametrize("weighted", [False, True])
def test_bootstrap_matches_naive_resampling(weighted):
    rng = np.random.default_rng(2)
    y = np.arange(150) % 3 // 2
    x = np.round(rng.normal(size=150) + 1.2 * y, 1)
    weights = rng.uniform(0.3, 3, 150) if weighted else None
    row_weights = np.ones(150) if weights is None else weights
    naive_replicates, out_of_bag_totals = [], np.zeros(4)
    for rows in oracles.generate_resamples(y, 1500, seed=3):
        resampled_curve = rw.roc(y[rows], x[rows], sample_weight=row_weights[rows])
        cutpoint = resampled_curve.cutpoint()
        naive_replicates.append(
            [
                resampled_curve.auc,
                resampled_curve.partial_auc(fpr=(0, 0.3)),
                resampled_curve.specificity_at(0.8),
                cutpoint.threshold,
                cutpoint.youden,
            ]
        )
        out_of_bag_weights = row_weights * ~np.isin(np.arange(150), rows)
        is_positive = x > cutpoint.threshold
        out_of_bag_totals += [
            out_of_bag_weights @ (is_positive * y),
            out_of_bag_weights @ y,
            out_of_bag_weights @ (~is_positive * (1 - y)),
            out_of_bag_weights @ (1 - y),
        ]

    curve = rw.roc(y, x, sample_weight=weights)
    options = {"method": "bootstrap", "confidence_level": 0.8, "n_resamples": 8000, "rng": 4}
    cutpoint = curve.cutpoint_ci(**options)
    estimates = [
        curve.auc_ci(**options),
        curve.partial_auc_ci(fpr=(0, 0.3), **options),
        curve.specificity_at_ci(0.8, **options),
        cutpoint.threshold,
        cutpoint.youden,
    ]
    for estimate, values in zip(estimates, np.transpose(naive_replicates), strict=True):
        assert estimate.se == approx(values.std(), rel=0.08)
        assert np.mean(values < estimate.low) < 0.13 > np.mean(values > estimate.high)
        assert np.mean(values <= estimate.low) > 0.07 < np.mean(values >= estimate.high)
    assert cutpoint.out_of_bag[:2] == approx(
        out_of_bag_totals[::2] / out_of_bag_totals[1::2], abs=0.012
    )
    assert cutpoint.out_of_bag.youden < cutpoint.youden.value


def test_auc_ci_bca_matches_scipy():
    rng = np.random.default_rng(5)
    negative, positive = rng.normal(size=25), rng.normal(2, size=20)

    def compute_auc(negative, positive, axis):
        return (positive[..., :, None] > negative[..., None, :]).mean(axis=(-1, -2))

    expected = stats.bootstrap(
        (negative, positive), compute_auc, n_resamples=20_000, random_state=rng
    )
    curve = rw.roc([0] * 25 + [1] * 20, np.r_[negative, positive])
    bca, percentile = (
        curve.auc_ci(method=m, n_resamples=20_000, rng=0) for m in ("bca", "bootstrap")
    )
    assert get_limits(bca) == approx(tuple(expected.confidence_interval), abs=0.008)
    assert bca.low < percentile.low - 0.016


def test_auc_ci_bootstrap_with_huge_counts():
    curve = rw.roc([0, 0, 1, 1], [1, 3, 2, 4], counts=[10**12] * 4)
    assert curve.auc_ci(method="bootstrap", rng=0).se == approx(
        curve.auc_ci(method="delong").se, rel=0.06
    )


def test_sensitivity_at_ci_keeps_input_shape(prostate):
    curve = rw.roc(*prostate)
    estimates = curve.sensitivity_at_ci([[0.5, 0.7]], rng=0)
    assert estimates.low.shape == (1, 2)
    assert get_limits(estimates[1]) == get_limits(curve.sensitivity_at_ci(0.7, rng=0))
