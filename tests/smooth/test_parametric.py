"""Binormal and bigamma fits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats
from smooth import oracles

import rocwise as rw


def test_binormal_roc_prostate_matches_scipy(prostate):
    # Recomputed with SciPy from the data of Le (2006).
    curve = rw.binormal_roc(*prostate)
    cutpoint = curve.cutpoint()
    actual = (curve.a, curve.b, curve.auc, cutpoint.youden)
    assert actual == pytest.approx((0.57212232, 1.20192444, 0.64278663, 0.21649959), abs=1e-8)
    assert cutpoint.threshold == pytest.approx(63.718879, abs=1e-6)
    assert cutpoint.between == (63, 65)


@pytest.mark.parametrize(("gender", "cutpoint"), [("female", 2.47775), ("male", 3.17226)])
def test_binormal_cutpoint_suicide_matches_cutpointr(reference, gender, cutpoint):
    rows = reference("suicide").query("gender == @gender")
    curve = rw.binormal_roc("suicide", "dsi", data=rows, pos_label="yes")
    assert curve.cutpoint().threshold == pytest.approx(cutpoint, abs=5e-6)


def test_binormal_normality_heart_matches_castro_capelo(heart):
    curve = rw.binormal_roc("disease", "trestbps", data=heart)
    assert curve.normality.negative == pytest.approx((0.97842, 0.01156), abs=5e-6)
    assert curve.normality.positive.statistic == pytest.approx(0.95322, abs=5e-6)
    assert curve.normality.positive.pvalue == pytest.approx(0.0001173, abs=5e-8)
    assert "W = 0.9784, p = 0.01156" in repr(curve)


def test_binormal_normality_on_transformed_scale_and_extreme_sizes(skewed_sample):
    y, x = skewed_sample
    log_normality = rw.binormal_roc(y, x, transform="log", direction="lower").normality
    assert log_normality.positive == pytest.approx(tuple(stats.shapiro(np.log(x[y == 1]))))
    huge = rw.binormal_roc(y, x, counts=np.full(len(y), 10**9))
    assert huge.normality.negative.pvalue < 1e-6
    assert "at most 5000" in repr(huge)
    assert np.isnan(rw.binormal_roc([0, 0, 1, 1], [1, 3, 2, 5]).normality.negative.pvalue)


def test_binormal_roc_rejects_extreme_variance_ratio():
    with pytest.raises(rw.FitError, match="negligible on the scale of the other"):
        rw.binormal_roc([0, 0, 0, 1, 1, 1], [1, 2, 1e30, 3, 4, 5])


def test_binormal_roc_equal_variance_pools_variances(skewed_sample):
    y, x = skewed_sample
    curve = rw.binormal_roc(y, x, equal_variance=True)
    t = stats.ttest_ind(x[y == 1], x[y == 0]).statistic
    assert (curve.a, curve.b) == pytest.approx((t * np.sqrt(1 / 60 + 1 / 45), 1))
    assert curve.cutpoint().threshold == pytest.approx((x[y == 0].mean() + x[y == 1].mean()) / 2)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("equal_variance", [False, True])
def test_binormal_roc_boxcox_maximizes_joint_likelihood(skewed_sample, direction, equal_variance):
    y, x = skewed_sample
    y = y if direction == "higher" else 1 - y
    options = {"direction": direction, "equal_variance": equal_variance}

    def objective(exponent):
        variances = np.array([special.boxcox(x[y == c], exponent).var() for c in (0, 1)])[y]
        variances = np.full(len(y), variances.mean()) if equal_variance else variances
        return np.log(variances).sum() / 2 - exponent * np.log(x).sum()

    curve = rw.binormal_roc(y, x, transform="boxcox", **options)
    assert curve.boxcox_lambda == pytest.approx(optimize.minimize_scalar(objective).x, abs=1e-6)
    for fit in (curve, rw.binormal_roc(y, x, transform="log", **options)):
        pretransformed = rw.binormal_roc(y, special.boxcox(x, fit.boxcox_lambda), **options)
        assert (fit.a, fit.b) == pytest.approx((pretransformed.a, pretransformed.b))
        cutpoint = special.inv_boxcox(pretransformed.cutpoint().threshold, fit.boxcox_lambda)
        assert fit.cutpoint().threshold == pytest.approx(cutpoint)


@pytest.mark.parametrize("common", [None, "shape", "scale"])
def test_bigamma_roc_maximizes_likelihood(skewed_sample, common):
    y, x = skewed_sample
    curve = rw.bigamma_roc(y, x, common=common)
    expected = oracles.fit_bigamma(x[y == 0], x[y == 1], common)
    assert (*curve.shapes, *curve.scales) == pytest.approx(expected, rel=1e-5)


@given(st.floats(-1.7, 8), st.floats(-0.3, 0.3), st.floats(0, 3), st.booleans())
def test_bigamma_roc_matches_scipy_for_any_shape(log_shape, log_ratio, distance, lower):
    rng, shape = np.random.default_rng(1), 10**log_shape
    scale_ratio = np.exp(distance / np.sqrt(shape))
    x = np.r_[rng.gamma(shape, 1 / shape, 40), rng.gamma(shape * 10**log_ratio, size=40)]
    x[40:] *= scale_ratio / (shape * 10**log_ratio)
    y = np.repeat([1, 0] if lower else [0, 1], 40)
    curve = rw.bigamma_roc(y, x, direction="lower" if lower else "higher")
    (k0, k1), (s0, s1) = curve.shapes, curve.scales
    expected_auc = (
        special.betainc(k1, k0, s0 / (s0 + s1))
        if lower
        else special.betainc(k0, k1, s1 / (s0 + s1))
    )
    assert curve.auc == pytest.approx(expected_auc, abs=1e-9)

    # At such shapes SciPy's lower tail is inaccurate beyond 4.5 SD; the next test covers it.
    rates = np.array([0.01, 0.3, 0.9, 0.99] if shape < 5e5 else [0.3, 0.9, 0.99])
    negative, positive = stats.gamma(k0, scale=s0), stats.gamma(k1, scale=s1)
    expected = positive.cdf(negative.isf(rates)) if lower else positive.sf(negative.ppf(rates))
    assert curve.sensitivity_at(rates) == pytest.approx(expected, abs=1e-9)


def test_bigamma_roc_far_tail_matches_quadrature_for_large_shape():
    y = np.arange(40) % 2
    curve = rw.bigamma_roc(y, np.random.default_rng(1).gamma(1e7, size=40))
    k, mean = curve.shapes.negative, curve.means.negative

    def integrate_density(low, high):
        def density(z):
            return np.exp((k - 1) * np.log1p(z / np.sqrt(k)) - z * np.sqrt(k))

        return integrate.fixed_quad(density, low, high, n=100)[0]

    actual = curve.rates(mean * (1 - 5 / np.sqrt(k))).specificity
    assert actual == pytest.approx(
        integrate_density(-12, -5) / integrate_density(-12, 12), rel=1e-9, abs=0
    )


@pytest.mark.parametrize(
    ("negative", "positive", "mean_auc"),
    [
        (stats.norm(0, 1.72), stats.norm(3, 1.72), 0.888),
        (stats.t(2), stats.norm(3, 1.72), 0.847),
        (stats.t(2), stats.chi2(5), 0.896),
    ],
)
def test_binormal_roc_mean_auc_matches_castro_capelo(negative, positive, mean_auc):
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 50)
    samples = np.hstack(
        [distribution.rvs((1000, 50), random_state=rng) for distribution in (negative, positive)]
    )
    aucs = [rw.binormal_roc(y, x).auc for x in samples]
    assert np.mean(aucs) == pytest.approx(mean_auc, abs=0.01)
