"""The default comparisons: their documented formulas, their continuity and their error rates."""

import numpy as np
import pytest
from compare.oracles import compute_obuchowski_covariance, generate_sample
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import rocwise as rw
from benches.studies.designs import Design
from benches.studies.topics import auc as auc_topic
from benches.studies.topics import comparisons


def compute_adjusted_variance(aucs, covariance, n0, n1):
    n, difference = min(n0, n1), np.array([1, -1])
    m = n * np.minimum(np.minimum(aucs, 1 - aucs), 16 * n * covariance.diagonal())
    unobserved = np.maximum(0, 1 - m / 4) / (2 * n**2)
    return max(difference @ covariance @ difference + unobserved.sum(), (5 / (n0 * n1)) ** 2)


def get_numbers(test):
    return test.difference.low, test.difference.high, test.statistic, test.pvalue


@pytest.mark.parametrize("shift", [-3, 0, 1, 3, 50])
@pytest.mark.parametrize("sizes", [(4, 4), (30, 30), (25, 300), (200, 40)])
def test_compare_paired_default_matches_documented_formula(sizes, shift):
    y, a, b = generate_sample(1, *sizes, digits=1)
    a, b = a + shift * y, b + shift * y
    aucs, covariance = compute_obuchowski_covariance(y, [a, b])
    difference, se = aucs[0] - aucs[1], compute_adjusted_variance(aucs, covariance, *sizes) ** 0.5
    limits = np.clip(stats.norm.interval(0.95, difference, se), -1, 1)
    expected = (*limits, difference / se, 2 * stats.norm.sf(abs(difference) / se))
    assert get_numbers(rw.compare_paired(y, a, b)) == approx(expected, abs=1e-12)
    assert rw.compare_markers(y, np.column_stack([a, b])).pvalue == approx(expected[-1])


def test_default_comparisons_equal_delong_in_ordinary_sample():
    y, a, b = generate_sample(2, 120, 80)
    curves = rw.roc(y, a), rw.roc(*generate_sample(3, 90, 70)[::2])
    for compare, arguments in [(rw.compare_paired, (y, a, b)), (rw.compare_independent, curves)]:
        default, delong = compare(*arguments), compare(*arguments, method="delong")
        assert get_numbers(default) == get_numbers(delong)
        assert (default.method, default.note) == ("adjusted-delong", None)


def test_compare_paired_identical_markers_have_narrow_interval():
    y, a, _ = generate_sample(2, 2000, 2000)
    test = rw.compare_paired(y, a, np.exp(a))
    assert test.pvalue == 1
    assert -1e-5 < test.difference.low < 0 < test.difference.high < 1e-5


@pytest.mark.parametrize("axis", ["fpr", "tpr"])
def test_compare_paired_partial_auc_counts_subjects_in_range(axis):
    # Both markers are perfect, so the variance is two allowances of 1 / (2 n²) with n = 0.2 * 100.
    y = np.repeat([0, 1], 100)
    test = rw.compare_paired(y, y, 2 * y, **{axis: (0, 0.2) if axis == "fpr" else (0.8, 1)})
    assert test.difference.se == approx(0.2 / 20)


@pytest.mark.parametrize(("cluster_count", "is_mixed"), [(5, True), (10, True), (10, False)])
def test_default_clustered_intervals_use_cluster_df(cluster_count, is_mixed):
    y, a, b = generate_sample(4, 250, 250)
    rows = np.arange(500)
    cluster = rows % cluster_count if is_mixed else rows // (500 // cluster_count)
    test = rw.compare_paired(y, a, b, cluster=cluster)
    assert test.df == approx(cluster_count - (1 if is_mixed else 2))
    assert test.pvalue == approx(2 * stats.t.sf(abs(test.statistic), test.df))
    curve, table = (
        rw.roc(y, a, cluster=cluster).auc_ci(),
        rw.auc_table(y, {"a": a}, cluster=cluster),
    )
    assert (table["low"][0], table["high"][0]) == approx((curve.low, curve.high))
    assert (test.auc[0].low, test.auc[0].high) == approx((curve.low, curve.high))


def test_compare_independent_default_is_weighted_mean_of_intervals():
    y, a, _ = generate_sample(5, 30, 30)
    curves = rw.roc(y, a), rw.roc(*generate_sample(6, 200, 200)[:2])
    weight = 2 - 30 * (1 - curves[0].auc) / 4
    assert 0 < weight < 1
    default, mover, welch = (
        np.array(get_numbers(rw.compare_independent(*curves, method=method))[:2])
        for method in (None, "mover", "delong")
    )
    assert default == approx(weight * mover + (1 - weight) * welch)


def generate_rank_path(y):
    """Yield scores from perfect separation, each one exchange of adjacent ranks from the last."""
    scores, negative_count = np.arange(len(y), dtype=float), np.count_nonzero(y == 0)
    for positive in range(negative_count, negative_count + 9):
        for negative in reversed(range(negative_count)):
            yield scores.copy()
            scores[[positive, negative]] = scores[[negative, positive]]


@pytest.mark.parametrize("name", ["auc_ci", "paired", "independent", "omnibus"])
def test_default_is_continuous_in_ranks(name):
    y = np.repeat([0, 1], 30)
    path = list(generate_rank_path(y))
    other = rw.roc(*generate_sample(0, 300, 300)[:2])

    def compute_numbers(x):
        # The markers pass through perfect separation, and through being identical.
        if name == "omnibus":
            test = rw.compare_markers(y, np.column_stack([x, path[0], path[200]]))
            return [*test.pairs["low"], *test.pairs["high"], test.pvalue / 10]
        if name == "auc_ci":
            interval = rw.roc(y, x).auc_ci()
            return [interval.low, interval.high]
        if name == "paired":
            tests = [rw.compare_paired(y, x, path[index]) for index in (0, 200)]
        else:
            tests = [rw.compare_independent(rw.roc(y, x), other)]
        return [n for t in tests for n in (t.difference.low, t.difference.high, t.pvalue / 20)]

    # One exchange moves the AUC by 0.0011.
    assert np.abs(np.diff([compute_numbers(x) for x in path], axis=0)).max() < 0.02


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(2, 60), st.floats(0, 4), st.floats(0.5, 0.999))
def test_default_pvalue_agrees_with_interval(seed, size, shift, level):
    y, a, b = generate_sample(seed, 40, size, digits=1)
    a, cluster = a + shift * y, np.arange(len(y)) % 7
    curves = rw.roc(y, a, cluster=cluster), rw.roc(y, b)
    for test in (
        rw.compare_paired(y, a, b, confidence_level=level),
        rw.compare_paired(y, a, b, fpr=(0, 0.3), cluster=cluster, confidence_level=level),
        rw.compare_independent(*curves, confidence_level=level),
    ):
        assert (test.pvalue < 1 - level) == (not test.difference.low <= 0 <= test.difference.high)
    test = curves[0].test_auc(0.8, confidence_level=level)
    assert (test.pvalue < 1 - level) == (not test.auc.low <= 0.8 <= test.auc.high)


def test_auc_ci_class_constant_weights_equal_unweighted():
    y, a, _ = generate_sample(7, 200, 30)
    weighted, unweighted = rw.roc(y, a, sample_weight=np.where(y, 1, 50)), rw.roc(y, a)
    for compute in (lambda curve: curve.auc_ci(), lambda curve: curve.sensitivity_at_ci(0.5)):
        actual, expected = compute(weighted), compute(unweighted)
        assert (actual.low, actual.high) == approx((expected.low, expected.high))


def test_auc_ci_unsampled_weight_reduces_effective_size():
    # The negatives' size-biased mean weight is 8.2, so 82 positives of weight 1 count as 10.
    y, weights = np.repeat([0, 0, 1], [180, 72, 82]), np.repeat([1, 10, 1], [180, 72, 82])
    n0, n1, z = 900**2 / 7380, 10, stats.norm.isf(0.025)
    t = rw.roc(y, y, sample_weight=weights).auc_ci().low
    excess = ((n0 + n1) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
    assert (1 - t) ** 2 == approx(0.8 * z**2 * t * (1 - t) * (1 + excess) / (n0 * n1))


@pytest.mark.parametrize(
    "design",
    [
        Design("near-1+3%", None, 200, 40),
        Design("normal", 0.8, 350, 150, sampling="sites", site_count=5),
    ],
    ids=str,
)
def test_compare_paired_default_holds_level_where_delong_fails(design):
    default, delong = comparisons.create_paired_cell("", design).measure(0.25, rerun=False)
    assert default.percent < 7.5 < delong.percent


@pytest.mark.parametrize(
    "design",
    [
        Design("normal", 0.999, 1000, 25),
        Design("normal", 0.75, 420, 180, sampling="sites", site_count=6),
        Design("normal", 0.9, 900, 100, sampling="two-phase", sampling_fraction=0.1),
    ],
    ids=str,
)
def test_auc_ci_default_covers_in_difficult_designs(design):
    assert auc_topic.create_cell("", design).measure(0.25, rerun=False)[0].percent > 93
