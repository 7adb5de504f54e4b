"""`Curve.test_auc` against its interval, the Wald formula and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw


def fit_proper_ratings(y, x):
    return rw.ordinal_roc(y, np.digitize(x, np.quantile(x, [0.2, 0.4, 0.6, 0.8])), proper=True)


PARAMETRIC_METHODS = [None, "delta", "delta-logit"]
FITS = [
    *((rw.roc, {}, method) for method in (None, "newcombe", "delong", "delong-logit")),
    *((rw.roc, {}, method) for method in ("hanley-mcneil", "bootstrap", "bca")),
    *((rw.binormal_roc, {}, method) for method in PARAMETRIC_METHODS),
    (rw.binormal_roc, {"transform": "boxcox"}, None),
    *((rw.bigamma_roc, {}, method) for method in (None, "bootstrap")),
    *((rw.kernel_roc, {}, method) for method in (None, "bootstrap")),
    (rw.ordinal_roc, {}, None),
    *((fit_proper_ratings, {}, method) for method in (None, "profile-likelihood")),
]


def generate_sample(shift, seed=0, sizes=(30, 24)):
    y = np.repeat([0, 1], sizes)
    return y, np.exp((np.random.default_rng(seed).normal(size=len(y)) + shift * y) / 4)


@pytest.mark.parametrize(("fit", "options", "method"), FITS)
def test_test_auc_agrees_with_auc_ci(fit, options, method):
    curve = fit(*generate_sample(1.2), **options)
    resampling = {"method": method, "rng": 3, "n_resamples": 199}
    for confidence_level in (0.8, 0.95):
        interval = curve.auc_ci(confidence_level=confidence_level, **resampling)
        for limit, outwards in ((interval.low, -1), (interval.high, 1)):
            inside, outside = (
                curve.test_auc(limit + step * outwards, **resampling) for step in (-1e-5, 1e-5)
            )
            assert outside.pvalue <= 1 - confidence_level + 1e-9
            assert inside.pvalue >= 1 - confidence_level - 1e-9
            assert np.sign(outside.statistic) == -outwards


@pytest.mark.parametrize(("fit", "options", "method"), FITS)
@pytest.mark.parametrize("shift", [-4, 0, 3, 40])
def test_test_auc_extreme_samples(fit, options, method, shift):
    y, x = generate_sample(shift, sizes=(300, 200))
    try:
        curve = fit(y, x, **options)
    except rw.FitError:
        assert fit in (rw.ordinal_roc, fit_proper_ratings)
        return
    resampling = {"method": method, "rng": 3, "n_resamples": 99}
    test, interval = curve.test_auc(**resampling), curve.auc_ci(**resampling)
    assert test.auc == interval
    assert 0 <= test.pvalue <= 1
    assert (test.pvalue < 0.05) == (not interval.low <= 0.5 <= interval.high)


def test_test_auc_delong_equals_wald_formula(prostate):
    z = (0.725 - 0.6) / 0.07301837394
    curve = rw.roc(*prostate)
    expected = {"two-sided": 2 * stats.norm.sf(z), "greater": stats.norm.sf(z)}
    for alternative, pvalue in (expected | {"less": stats.norm.cdf(z)}).items():
        test = curve.test_auc(0.6, alternative, "delong")
        assert (test.statistic, test.pvalue) == pytest.approx((z, pvalue), rel=1e-8)


def test_test_auc_bootstrap_pvalue_has_a_floor():
    test = rw.roc(*generate_sample(2.5)).test_auc(method="bootstrap", n_resamples=199, rng=0)
    assert test.pvalue == pytest.approx(2 / 200)


@given(
    st.lists(st.integers(0, 400), min_size=1, max_size=14),
    st.lists(st.integers(0, 400), min_size=1, max_size=14),
    st.sampled_from([1, 60]),
    st.sampled_from(["two-sided", "greater", "less"]),
)
def test_mann_whitney_matches_scipy(negatives, positives, bin_width, alternative):
    x = np.array(negatives + positives) // bin_width
    y = np.arange(len(x)) >= len(negatives)
    actual = rw.roc(y, x).test_auc(alternative=alternative, method="mann-whitney")
    if np.ptp(x) == 0:
        assert actual.pvalue == 1
        return
    expected = stats.mannwhitneyu(x[y], x[~y], alternative=alternative)
    assert (actual.statistic, actual.pvalue) == pytest.approx(tuple(expected), rel=1e-9)


def test_mann_whitney_counts_equal_repeated_rows(ct_ratings):
    data = rw.datasets.ct_ratings()
    curve = rw.roc("abnormal", "rating", counts="count", data=data)
    y, x = ct_ratings
    expected = stats.mannwhitneyu(x[y == 1], x[y == 0]).pvalue
    assert curve.test_auc(method="mann-whitney").pvalue == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ({"cluster": np.arange(54) // 2}, {"method": "mann-whitney"}, "does not support cluster"),
        ({"sample_weight": np.arange(1, 55)}, {"method": "mann-whitney"}, "support sample_weight"),
        ({}, {"method": "mann-whitney", "null_value": 0.7}, "only null_value=0.5"),
        ({}, {"null_value": 1}, "null_value"),
        ({}, {"alternative": "equivalence"}, "alternative"),
        ({}, {"method": "delta"}, "method"),
    ],
)
def test_test_auc_invalid_options(design, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.roc(*generate_sample(1), **design).test_auc(**options)


def test_test_auc_true_curve_has_no_sampling_error():
    with pytest.raises(rw.InputError, match="no sampling error"):
        rw.roc_from_distributions(stats.norm(), stats.norm(1)).test_auc()
