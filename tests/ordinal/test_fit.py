import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from ordinal import oracles
from ordinal.oracles import fit_table
from scipy import integrate, special, stats

import rocwise as rw

CT = np.array([[33, 6, 6, 11, 2], [3, 2, 2, 11, 33]])
#: The lowest and the highest two categories are runs of one class.
WITH_RUNS = np.array([[9, 14, 20, 6, 3, 0, 0], [0, 0, 4, 7, 9, 12, 20]])


def get_parameters(curve):
    return np.r_[curve.a, curve.b, curve.boundaries]


@pytest.mark.parametrize(
    ("information", "standard_errors"),
    [("expected", [0.312121, 0.216213, 0.029600]), ("observed", [0.310456, 0.215882, 0.029506])],
)
def test_ordinal_roc_hanley_mcneil_matches_independent_fit(
    ct_ratings, information, standard_errors
):
    curve = rw.ordinal_roc(*ct_ratings, information=information)
    expected = [1.656782, 0.713002, 0.169768, 0.463215, 0.766860, 1.797938]
    assert_allclose(get_parameters(curve), expected, atol=1e-6)
    assert_allclose([curve.log_likelihood, curve.auc], [-123.648553, 0.911331], atol=1e-6)
    assert_allclose(
        [*np.sqrt(np.diag(curve.covariance)), curve.auc_ci().se], standard_errors, atol=1e-6
    )
    test = curve.goodness_of_fit
    assert (round(test.statistic, 4), test.df) == (0.2093, 2)
    assert test.pvalue == pytest.approx(np.exp(-0.2093 / 2), abs=1e-4)


def test_ordinal_auc_ci_symmetric_on_probit_scale():
    auc = fit_table(CT).auc_ci(confidence_level=0.9)
    deviate = special.ndtri(0.911331)
    margin = stats.norm.ppf(0.95) * 0.029600 / stats.norm.pdf(deviate)
    assert_allclose([auc.low, auc.high], special.ndtr([deviate - margin, deviate + margin]), 1e-5)


def test_ordinal_roc_matches_rocfit_estimates_and_band(reference):
    curve = rw.ordinal_roc("disease", "rating", data=reference("rocfit_example"))
    assert_allclose(
        get_parameters(curve), [1.3204, 0.6075, 0.0077, 0.8963, 1.5157, 2.3967], atol=1e-4
    )
    assert_allclose(curve.covariance, [[0.0656, 0.0259], [0.0259, 0.0254]], atol=1e-4)
    actual = [curve.log_likelihood, curve.auc, curve.auc_ci().se]
    assert_allclose(actual, [-141.4354, 0.8705, 0.0378], atol=1e-4)
    published = reference("rocfit_example_published_band")
    band = curve.band(fpr=published.fpf)
    assert_allclose(np.c_[band.tpr, band.low, band.high], published.iloc[:, 1:], atol=2e-4)


def test_ordinal_roc_van_dyke_matches_smith_hillis(reference):
    published = [0.933, 0.890, 0.929, 0.970, 0.833, 0.951, 0.935, 0.928, None, 0.945]
    groups = reference("vandyke").groupby(["treatment", "reader"])
    for auc, (_, rows) in zip(published, groups, strict=True):
        if auc is None:
            with pytest.raises(rw.FitError, match=r"degenerate.*rocwise\.roc"):
                rw.ordinal_roc(rows.truth, rows.rating)
        else:
            assert rw.ordinal_roc(rows.truth, rows.rating).auc == pytest.approx(auc, abs=5e-4)


@pytest.mark.parametrize(("proper", "table_count"), [(False, 300), (True, 50)])
def test_ordinal_roc_matches_scipy_likelihood_unless_degenerate(proper, table_count):
    rng = np.random.default_rng(6)
    outcomes = [
        oracles.classify_fit(oracles.generate_table(rng), proper) for _ in range(table_count)
    ]
    assert {name for name, _ in outcomes} - {"too few categories"} == {"fitted", "degenerate"}
    assert max(deficit for _, deficit in outcomes) < 1e-6


@pytest.mark.parametrize("proper", [False, True])
@pytest.mark.parametrize("kind", ["expected", "observed"])
@pytest.mark.parametrize("table", [CT, CT[::-1, ::-1], WITH_RUNS])
def test_full_covariance_inverts_numerical_information(table, kind, proper):
    curve = fit_table(table, information=kind, proper=proper)
    probabilities = (
        oracles.compute_proper_probabilities if proper else oracles.compute_binormal_probabilities
    )
    expected = oracles.compute_information(
        lambda x: probabilities(*x[:2], x[2:]), table, get_parameters(curve), kind
    )
    assert_allclose(curve.full_covariance, np.linalg.inv(expected), atol=2e-5)
    assert_allclose(curve.covariance, curve.full_covariance[:2, :2], rtol=1e-9)


def test_ordinal_roc_invariant_to_merging_runs():
    curve = fit_table(WITH_RUNS)
    assert curve.log_likelihood == pytest.approx(
        oracles.maximize_binormal_likelihood(WITH_RUNS), abs=1e-6
    )
    assert (len(curve.boundaries), curve.goodness_of_fit.df) == (6, 4)
    merged = fit_table(np.add.reduceat(WITH_RUNS, [0, 2, 3, 4, 5], axis=1))
    assert_allclose([curve.a, curve.b], [merged.a, merged.b], rtol=1e-12)


@given(st.lists(st.integers(1, 40), min_size=10, max_size=10), st.integers(0, 5))
def test_ordinal_roc_invariant_to_monotone_transform(cell_counts, empty_index):
    table = np.reshape(cell_counts, (2, 5))
    expected = get_parameters(fit_table(table))
    (y, x), counts = oracles.to_rows(table)
    order = np.random.default_rng(empty_index).permutation(counts.sum())
    y, x = y.repeat(counts)[order], x.repeat(counts)[order]
    for curve in (
        rw.ordinal_roc(y, np.exp(x)),
        rw.ordinal_roc(y, -x, direction="lower"),
        rw.ordinal_roc(y, np.where(x == 4, np.inf, x)),
        rw.ordinal_roc(y, x + 2**60),
        fit_table(np.insert(table, empty_index, 0, axis=1)),
    ):
        assert_allclose(get_parameters(curve), expected, rtol=1e-12)


def test_ordinal_roc_saturated_with_three_categories():
    curve = fit_table([[20, 7, 3], [4, 6, 20]])
    points = curve.operating_points
    assert_allclose([points.fpr, points.tpr], [[3 / 30, 10 / 30], [20 / 30, 26 / 30]], atol=1e-9)
    assert (curve.goodness_of_fit.df, curve.goodness_of_fit.pvalue) == (0, None)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ([[5, 5], [2, 8]], "too few categories.*use 2"),
        ([[5, 0, 0], [3, 0, 0]], "too few categories.*use 1"),
        ([[5, 5, 0, 0], [0, 0, 4, 4]], "no negative is rated above any positive"),
        ([[9, 4, 1, 0], [2, 0, 3, 9]], "no positive is rated strictly between.*proper=True"),
        ([[3, 9, 0, 1], [0, 1, 3, 9]], "no negative is rated strictly between.*proper=True"),
    ],
)
def test_ordinal_roc_reports_reason_for_degenerate_table(table, reason):
    with pytest.raises(rw.FitError, match=reason):
        fit_table(table)


@pytest.mark.parametrize(
    "options",
    [{"sample_weight": np.ones(10)}, {"cluster": np.arange(10)}, {"information": "robust"}],
)
def test_ordinal_roc_rejects_unsupported_option(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fit_table(CT, **options)


def test_ordinal_roc_covariance_scales_with_counts():
    small, huge = fit_table(CT), fit_table(CT * 10**12)
    assert_allclose(get_parameters(huge), get_parameters(small), rtol=1e-8)
    assert_allclose(huge.covariance * 1e12, small.covariance, rtol=1e-7)
    assert huge.auc_ci().se * 1e6 == pytest.approx(0.029600, rel=1e-3)


def test_ordinal_roc_points_match_binormal_formula():
    curve = fit_table(CT)

    def compute_tpr(fpr):
        return special.ndtr(1.656782 + 0.713002 * special.ndtri(fpr))

    assert_allclose(curve.tpr, compute_tpr(curve.fpr), atol=1e-6)
    assert curve.sensitivity_at(0.9) == pytest.approx(compute_tpr(0.1), abs=1e-6)
    assert curve.partial_auc(fpr=(0, 0.2)) == pytest.approx(
        integrate.quad(compute_tpr, 0, 0.2)[0], 1e-6
    )
    assert list(dict.fromkeys(curve.thresholds)) == [np.inf, 3.5, 2.5, 1.5, 0.5, -np.inf]


@pytest.mark.parametrize(
    ("criterion", "options", "boundary"),
    [
        ("youden", {}, 2),
        ("min-specificity", {"at_least": 0.9}, 3),
        ("youden", {"cost_fn": 9, "prevalence": 0.5}, 0),
    ],
)
def test_ordinal_cutpoint_is_boundary_with_fitted_rates(ct_ratings, criterion, options, boundary):
    curve = rw.ordinal_roc(*ct_ratings)
    cutpoint, t = curve.cutpoint(criterion, **options), curve.boundaries[boundary]
    assert (cutpoint.threshold, cutpoint.between) == (boundary + 1.5, (boundary + 1, boundary + 2))
    rates = special.ndtr([curve.a - curve.b * t, t])
    assert_allclose([cutpoint.sensitivity, cutpoint.specificity], rates, rtol=1e-12)
    assert_allclose(curve.rates(cutpoint.threshold), rates, rtol=1e-12)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_ordinal_cutpoint_threshold_is_category_for_ordered_categorical(ct_ratings, direction):
    y, x = ct_ratings
    codes = x - 1 if direction == "higher" else 5 - x
    ratings = pd.Categorical.from_codes(codes, list("abcde"), ordered=True)
    curve = rw.ordinal_roc(y, ratings, direction=direction)
    cutpoint = curve.cutpoint_ci(n_resamples=200, rng=1)
    assert cutpoint.threshold.low <= cutpoint.threshold.value == "c" <= cutpoint.threshold.high
    assert cutpoint.threshold.se is None
    assert curve.rates(["c"]).sensitivity[0] == pytest.approx(cutpoint.sensitivity.value)


@pytest.mark.parametrize("method", ["bootstrap", "bca"])
def test_ordinal_auc_ci_bootstrap_matches_delta(method, at_each_thread_count):
    curve = fit_table(CT * 10)
    first, *others = at_each_thread_count(lambda: curve.auc_ci(method=method, rng=3))
    assert all(other == first for other in others)
    delta = curve.auc_ci()
    assert_allclose([first.low, first.high, first.se], [delta.low, delta.high, delta.se], atol=2e-3)


def test_ordinal_cutpoint_ci_contains_percentile_and_wilson_intervals():
    curve = fit_table([[14, 10, 5, 1, 0], [0, 2, 6, 10, 12]])
    cutpoint, percentile = (
        curve.cutpoint_ci(method=method, rng=0) for method in (None, "bootstrap")
    )
    assert (cutpoint.threshold.low, cutpoint.threshold.high) == (
        percentile.threshold.low - 0.5,
        percentile.threshold.high + 0.5,
    )
    # Wilson's limit is where the score statistic of the fitted rate reaches z.
    fitted, low = curve.rates(cutpoint.threshold.low).specificity, cutpoint.specificity.low
    assert (fitted - low) / np.sqrt(low * (1 - low) / 30) == pytest.approx(1.959964)
    assert low < percentile.specificity.low
    assert (
        cutpoint.youden.low < percentile.youden.low < percentile.youden.high <= cutpoint.youden.high
    )


def test_ordinal_cutpoint_ci_with_degenerate_resamples():
    cutpoint = fit_table([[5, 2, 1, 0, 0], [0, 1, 3, 10, 38]]).cutpoint_ci(n_resamples=300, rng=0)
    assert cutpoint.threshold.note is None
    assert cutpoint.youden.low < cutpoint.youden.value < cutpoint.youden.high


@pytest.mark.parametrize("proper", [False, True])
def test_ordinal_curve_pickle_repr_and_immutability(proper):
    curve = fit_table(CT, proper=proper)
    copy = pickle.loads(pickle.dumps(curve))
    assert (copy, copy.cutpoint()) == (curve, curve.cutpoint())
    assert json.loads(json.dumps(curve.to_dict(), allow_nan=False))["a"] == curve.a
    assert repr(curve).startswith("Proper binormal" if proper else "Ordinal binormal")
    assert "chi-square" in repr(curve.goodness_of_fit)
    with pytest.raises(ValueError, match="read-only"):
        curve.boundaries[0] = 0


@pytest.mark.parametrize("proper", [False, True])
def test_ordinal_roc_fits_continuous_scores_by_runs(proper):
    y = np.arange(40) % 2
    x = np.random.default_rng(2).normal(1.5 * y, 1 + 0.5 * y)
    labels = y[np.argsort(x)]
    table = np.zeros((2, 1 + np.count_nonzero(np.diff(labels))))
    np.add.at(table, (labels, np.r_[0, np.cumsum(np.diff(labels) != 0)]), 1)
    expected = (
        oracles.maximize_proper_likelihood(table, 1.0, 0.5)
        if proper
        else oracles.maximize_binormal_likelihood(table)
    )
    curve = rw.ordinal_roc(y, x, proper=proper)
    assert curve.log_likelihood == pytest.approx(expected, abs=1e-5)
    assert len(curve.boundaries) == table.shape[1] - 1
    assert len(curve.operating_points) == 39
    low, high = curve.cutpoint().between
    assert not np.any((low < x) & (x < high))


@pytest.mark.parametrize(("a", "b"), [(1.0, 0.7), (6.0, 1.0), (300.0, 300.0), (0.0, 0.02)])
def test_ordinal_roc_recovers_parameters_at_any_thread_count(a, b, at_each_thread_count):
    y = np.arange(100_000) % 2
    x = np.exp(np.random.default_rng(4).normal(y * a / b, np.where(y, 1 / b, 1)))
    curve, *others = at_each_thread_count(lambda: rw.ordinal_roc(y, x))
    assert all(np.array_equal(get_parameters(other), get_parameters(curve)) for other in others)
    assert np.all(np.abs([curve.a - a, curve.b - b]) < 4 * np.sqrt(np.diag(curve.covariance)))
    assert curve.goodness_of_fit.pvalue > 0.001


def test_ordinal_goodness_of_fit_rejects_cauchy_scores():
    y = np.arange(20_000) % 2
    curve = rw.ordinal_roc(y, np.random.default_rng(5).standard_cauchy(len(y)) + 3 * y)
    assert curve.goodness_of_fit.pvalue < 1e-20
    with pytest.raises(ValueError, match="limited to 1000 boundaries"):
        _ = curve.full_covariance
