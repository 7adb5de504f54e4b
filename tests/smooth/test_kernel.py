"""Kernel sums, bandwidths, AUCs and cut-points."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from smooth import oracles

import rocwise as rw

RULES = {
    "polansky-baker": oracles.select_polansky_baker_bandwidth,
    "altman-leger": oracles.select_altman_leger_bandwidth,
    "normal-reference": oracles.select_normal_reference_bandwidth,
}
SAMPLERS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "t2": lambda rng, n: rng.standard_t(2, n),
    "log-normal": lambda rng, n: rng.lognormal(0, 2, n),
}


def summarize_fit(curve):
    cutpoint = curve.cutpoint()
    return (*curve.bandwidths, curve.auc, cutpoint.threshold, cutpoint.youden)


def test_kernel_roc_prostate_matches_kerdiest(prostate):
    expected = (5.759800, 8.232974, 0.705970, 63.53725, 0.366360)
    assert summarize_fit(rw.kernel_roc(*prostate)) == pytest.approx(expected, rel=1e-4)
    altman_leger = rw.kernel_roc(*prostate, bandwidth="altman-leger")
    assert altman_leger.bandwidths == pytest.approx((9.040367, 11.007519), rel=1e-4)


@pytest.mark.parametrize(
    ("marker", "direction", "expected"),
    [
        ("trestbps", "higher", (4.657702, 5.367360, 0.570569, 141.451, 0.104141)),
        ("thalach", "lower", (5.021565, 7.313499, 0.735624, 149.36176, 0.363186)),
    ],
)
def test_kernel_roc_heart_matches_kerdiest(heart, marker, direction, expected):
    curve = rw.kernel_roc("disease", marker, data=heart, direction=direction)
    assert summarize_fit(curve) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("kernel", oracles.KERNELS)
@pytest.mark.parametrize("rule", RULES)
def test_kernel_roc_bandwidths_match_direct_sums(skewed_sample, rule, kernel):
    y, x = skewed_sample
    expected = [RULES[rule](x[y == c], kernel) for c in (0, 1)]
    assert rw.kernel_roc(y, x, kernel=kernel, bandwidth=rule).bandwidths == pytest.approx(
        expected, rel=1e-9
    )


@pytest.mark.parametrize("kernel", oracles.KERNELS)
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_kernel_roc_rates_and_auc_match_direct_sums(sampler, kernel):
    y = np.repeat([0, 1], [700, 250])
    x = SAMPLERS[sampler](np.random.default_rng(5), len(y)) + y
    curve = rw.kernel_roc(y, x, kernel=kernel)
    points = np.r_[np.quantile(x, np.linspace(0, 1, 60)), np.linspace(x.min(), x.max(), 40)]
    negative, positive = (
        oracles.compute_kernel_cdf(x[y == c], curve.bandwidths[c], points, kernel) for c in (0, 1)
    )
    assert curve.rates(points).specificity == pytest.approx(negative, abs=1e-11)
    assert curve.rates(points).sensitivity == pytest.approx(1 - positive, abs=1e-11)
    assert curve.bandwidths.positive == pytest.approx(
        oracles.select_polansky_baker_bandwidth(x[y == 1], kernel), rel=1e-9
    )
    expected_auc = oracles.compute_kernel_auc(x[y == 0], x[y == 1], curve.bandwidths, kernel)
    assert curve.auc == pytest.approx(expected_auc, abs=1e-10)


@given(st.integers(0, 10**6), st.sampled_from(oracles.KERNELS), st.floats(0.02, 1))
def test_kernel_cutpoint_global_optimum(seed, kernel, bandwidth):
    y = np.arange(30) % 2
    x = np.random.default_rng(seed).uniform(0, 10, 30) + 0.5 * y
    curve = rw.kernel_roc(y, x, kernel=kernel, bandwidth=(bandwidth, 2 * bandwidth))
    cutpoints = {
        name: curve.cutpoint(name).threshold for name in ("youden", "closest", "product", "maximin")
    }
    points = np.r_[list(cutpoints.values()), np.linspace(-3, 13, 2000)]
    specificity, fnr = (
        oracles.compute_kernel_cdf(x[y == c], curve.bandwidths[c], points, kernel) for c in (0, 1)
    )
    objectives = [
        specificity - fnr,
        -np.hypot(1 - specificity, fnr),
        specificity * (1 - fnr),
        np.minimum(specificity, 1 - fnr),
    ]
    for index, objective in enumerate(objectives):
        assert objective[index] >= objective.max() - 1e-9


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_kernel_cutpoint_midpoint_for_separated_classes(kernel):
    curve = rw.kernel_roc([0, 0, 0, 1, 1, 1], [0, 1, 2, 98, 99, 100], kernel=kernel)
    assert curve.auc == pytest.approx(1, abs=1e-14)
    for criterion in ("youden", "closest", "product"):
        cutpoint = curve.cutpoint(criterion)
        assert (cutpoint.threshold, cutpoint.youden) == pytest.approx((50, 1))
    assert 49 < curve.cutpoint("symmetry").threshold < 51


def test_kernel_rates_use_upper_end_of_vertical_segment():
    curve = rw.kernel_roc([0, 0, 1, 1], [0, 20, 10, 30], kernel="biweight", bandwidth=1)
    assert (curve.sensitivity_at(0.5), curve.specificity_at(0.5)) == pytest.approx((1, 1))


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
@pytest.mark.parametrize("rule", RULES)
def test_kernel_roc_bandwidth_robust_to_ties_and_outliers(rule, kernel):
    def select_bandwidth(values):
        curve = rw.kernel_roc(
            np.repeat([0, 1], len(values)), np.tile(values, 2), kernel=kernel, bandwidth=rule
        )
        assert curve.auc == pytest.approx(0.5, abs=1e-9)
        return curve.bandwidths.negative

    clean = np.random.default_rng(2).normal(size=200)
    mostly_zero = np.r_[np.zeros(170), clean[:30] ** 2]
    assert select_bandwidth(np.r_[clean, 1e12]) == pytest.approx(select_bandwidth(clean), rel=0.5)
    for values in (mostly_zero, np.r_[mostly_zero, 1e12], np.arange(2000) % 2, clean.round()):
        assert 1e-3 < select_bandwidth(values) < 1.5


def test_kernel_auc_ci_coverage_despite_smoothing_bias():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [150, 30])
    estimates = [rw.kernel_roc(y, rng.exponential(1 + 31 * y)).auc_ci() for _ in range(300)]
    assert all(e.low <= e.value <= e.high for e in estimates)
    assert np.mean([e.low <= 32 / 33 <= e.high for e in estimates]) >= 0.92


def test_kernel_cutpoint_ci_is_union_of_bootstrap_and_empirical(skewed_sample):
    curve, options = rw.kernel_roc(*skewed_sample), {"n_resamples": 100, "rng": 1}
    cutpoint, resampled = (
        curve.cutpoint_ci(**options),
        curve.cutpoint_ci(method="bootstrap", **options),
    )
    empirical = rw.roc(*skewed_sample).cutpoint_ci()
    assert cutpoint.threshold.low == min(resampled.threshold.low, empirical.threshold.low)
    assert cutpoint.threshold.high == max(resampled.threshold.high, empirical.threshold.high)
    assert (cutpoint.youden.high, cutpoint.out_of_bag) == (
        empirical.youden.high,
        resampled.out_of_bag,
    )
