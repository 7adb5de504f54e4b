"""Delta-method and bootstrap intervals of the parametric curves."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from smooth import oracles

import rocwise as rw

Z = stats.norm.ppf(0.975)
CUTPOINT_FIELDS = ("threshold", "sensitivity", "specificity", "youden")


def get_standard_errors(curve):
    cutpoint = curve.cutpoint_ci()
    return {name: getattr(cutpoint, name).se for name in CUTPOINT_FIELDS} | {
        "auc": curve.auc_ci().se,
        "partial_auc": curve.partial_auc_ci(fpr=(0.05, 0.3)).se,
        "sensitivity_at": curve.sensitivity_at_ci(0.9).se,
    }


@pytest.mark.parametrize("equal_variance", [False, True])
def test_binormal_roc_standard_errors_match_analytic_gradients(skewed_sample, equal_variance):
    y, x = skewed_sample
    variances = np.array([x[y == c].var(ddof=1) for c in (0, 1)])
    if equal_variance:
        variances[:] = np.average(variances, weights=[59, 44])
    distributions = [oracles.Normal(x[y == c].mean(), np.sqrt(variances[c])) for c in (0, 1)]
    curve = rw.binormal_roc(y, x, equal_variance=equal_variance)
    shared_index, cutpoint = 1 if equal_variance else None, curve.cutpoint().threshold
    expected = oracles.compute_standard_errors(*distributions, (60, 45), shared_index, cutpoint)
    assert get_standard_errors(curve) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(("common", "shared_index"), [(None, None), ("shape", 0), ("scale", 1)])
def test_bigamma_roc_standard_errors_match_analytic_gradients(skewed_sample, common, shared_index):
    curve = rw.bigamma_roc(*skewed_sample, common=common)
    distributions = map(oracles.Gamma, curve.shapes, curve.scales, strict=False)
    expected = oracles.compute_standard_errors(
        *distributions, (60, 45), shared_index, curve.cutpoint().threshold
    )
    assert get_standard_errors(curve) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_binormal_roc_boxcox_standard_errors_match_observed_information(skewed_sample, direction):
    y, x = skewed_sample
    y, sign = (y, 1) if direction == "higher" else (1 - y, -1)
    # With these counts the variance denominators n and n - 1 are equivalent.
    curve = rw.binormal_roc(
        y, x, transform="boxcox", direction=direction, counts=np.full(105, 10**4)
    )
    z = special.boxcox(x, curve.boxcox_lambda)
    estimates = np.array(
        [*(f(z[y == c]) for f in (np.mean, np.std) for c in (0, 1)), curve.boxcox_lambda]
    )

    def log_likelihood(p):
        return (stats.norm.logpdf(special.boxcox(x, p[4]), p[y], p[2 + y]) + p[4] * np.log(x)).sum()

    def find_threshold(p):
        def density_difference(t):
            return stats.norm.pdf(t, p[0], p[2]) - stats.norm.pdf(t, p[1], p[3])

        return special.inv_boxcox(optimize.brentq(density_difference, p[0], p[1], xtol=1e-14), p[4])

    def gradient(f, p):
        return np.array([(f(p + step) - f(p - step)) / 2e-4 for step in 1e-4 * np.eye(5)])

    covariance = np.linalg.inv(
        -(10**4) * gradient(lambda p: gradient(log_likelihood, p), estimates)
    )
    for estimate, f in [
        (curve.cutpoint_ci().threshold, find_threshold),
        (curve.auc_ci(), lambda p: stats.norm.cdf(sign * (p[1] - p[0]) / np.hypot(p[2], p[3]))),
    ]:
        g = gradient(f, estimates)
        assert estimate.se == pytest.approx(np.sqrt(g @ covariance @ g), rel=1e-3)


def test_delta_interval_symmetric_on_link_scale(skewed_sample):
    curve = rw.binormal_roc(*skewed_sample)
    for estimate, method, link in [
        (curve.auc_ci(method="delta"), "delta", stats.uniform),
        (curve.auc_ci(), "delta-probit", stats.norm),
        (curve.cutpoint_ci().youden, "delta-logit", stats.logistic),
    ]:
        center = link.ppf(estimate.value)
        margin = Z * estimate.se / link.pdf(center)
        assert estimate.method == method
        assert (estimate.low, estimate.high) == pytest.approx(
            link.cdf([center - margin, center + margin])
        )


def test_cutpoint_ci_youden_includes_zero_for_uninformative_marker():
    y = np.arange(80) % 2
    x = stats.norm.ppf((np.arange(80) + 0.5) / 80) + 0.2 * y
    youden = rw.binormal_roc(y, x).cutpoint_ci().youden
    assert youden.low == 0 < youden.value < youden.high < 1


@pytest.mark.parametrize("shift", [0.3, 1.5])
def test_cutpoint_ci_binormal_coverage(shift):
    rng, y, rate = np.random.default_rng(0), np.arange(60) % 2, stats.norm.cdf(shift / 2)
    truth, covered = np.array([shift / 2, rate, rate, 2 * rate - 1]), np.zeros(4)
    for _ in range(400):
        cutpoint = rw.binormal_roc(y, rng.normal(size=60) + shift * y).cutpoint_ci()
        low, high = np.transpose(
            [(getattr(cutpoint, n).low, getattr(cutpoint, n).high) for n in CUTPOINT_FIELDS]
        )
        covered += (low <= truth) & (truth <= high)
    assert covered.min() >= 0.92 * 400


def test_binormal_roc_boxcox_unidentified_exponent_with_separated_classes():
    y = np.arange(60) % 2
    x = np.random.default_rng(1).normal(100, 1, 60) + 100 * y
    curve = rw.binormal_roc(y, x, transform="boxcox")
    assert curve.auc_ci().low > 0.999
    assert 103 < curve.cutpoint().threshold < 197


def test_auc_ci_positive_width_when_auc_rounds_to_one():
    estimate = rw.binormal_roc([0, 0, 0, 1, 1, 1], [0, 1, 2, 14, 15, 16]).auc_ci()
    assert estimate.low < estimate.value == estimate.high == 1
    assert "end of its range" in estimate.note


def test_cutpoint_ci_infinite_threshold_for_reversed_marker(skewed_sample):
    cutpoint = rw.binormal_roc(*skewed_sample, equal_variance=True, direction="lower").cutpoint_ci()
    assert (cutpoint.threshold.value, cutpoint.threshold.se) == (-np.inf, None)
    assert 0 == cutpoint.youden.low < cutpoint.youden.high < 0.1


def test_delta_interval_zero_width_for_fixed_rates(skewed_sample):
    curve = rw.bigamma_roc(*skewed_sample)
    endpoints = curve.sensitivity_at_ci([0, 1])
    assert endpoints.low.tolist() == endpoints.high.tolist() == [1, 0]
    fixed = curve.cutpoint_ci("min-sensitivity", at_least=0.9).sensitivity
    assert (fixed.low, fixed.high, fixed.se) == pytest.approx((0.9, 0.9, 0))


@pytest.mark.parametrize("fit", [rw.binormal_roc, rw.bigamma_roc])
def test_bootstrap_matches_delta_under_correct_model(fit):
    y = np.repeat([0, 1], 400)
    x = stats.gamma(200).ppf((np.arange(800) % 400 + 0.5) / 400) * (1 + 0.1 * y)
    curve = fit(y, x)
    delta = curve.auc_ci()
    for method in ("bootstrap", "bca"):
        actual = curve.auc_ci(method=method, n_resamples=6000, rng=1)
        assert (actual.low, actual.high) == pytest.approx(
            (delta.low, delta.high), abs=0.2 * delta.se
        )
    resampled = curve.cutpoint_ci(method="bootstrap", n_resamples=500, rng=1)
    assert resampled.threshold.se == pytest.approx(curve.cutpoint_ci().threshold.se, rel=0.15)
