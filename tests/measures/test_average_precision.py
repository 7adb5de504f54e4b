import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from sklearn.metrics import average_precision_score

import rocwise as rw

Z = stats.norm.ppf(0.975)
seeds = st.integers(0, 10**6)


def draw_sample(seed, size=30, decimals=0):
    rng = np.random.default_rng(seed)
    y = np.r_[0, 0, 1, 1, rng.random(size - 4) < 0.3]
    return y, *(rng.normal(size=(2, size)) + y).round(decimals)


def compute_deletions(y, x):
    def compute_value(y, x):
        return np.mean([y[x >= score].mean() for score in x[y == 1]])

    return np.array([compute_value(np.delete(y, i), np.delete(x, i)) for i in range(len(y))])


def compute_jackknife_se(deletions):
    return np.sqrt((len(deletions) - 1) * deletions.var())


@given(seeds, st.integers(4, 40), st.integers(0, 2))
def test_average_precision_equals_sklearn_and_brute_force_jackknife(seed, size, decimals):
    y, a, b = draw_sample(seed, size, decimals)
    deletions = compute_deletions(y, a)
    for options in ({}, {"sample_weight": np.full(size, 0.37)}):
        estimate = rw.roc(y, -a, direction="lower", **options).average_precision_ci()
        assert_allclose(estimate.value, average_precision_score(y, a))
        assert_allclose(estimate.se, compute_jackknife_se(deletions), atol=1e-9)
    se = compute_jackknife_se(deletions - compute_deletions(y, b))
    assume(se > 1e-9)
    test = rw.compare_paired(y, a, b, measure="average-precision", method="delong")
    assert_allclose(test.difference.se, se)
    assert_allclose(test.estimates[1].value, average_precision_score(y, b))


@given(seeds)
def test_average_precision_with_counts_weights_and_clusters(seed):
    y, x, _ = draw_sample(seed)
    counts = np.random.default_rng(seed).integers(1, 4, len(y))
    actual = rw.roc(y, x, counts=counts).average_precision_ci()
    expected = rw.roc(y.repeat(counts), x.repeat(counts)).average_precision_ci()
    assert_allclose([actual.low, actual.high], [expected.low, expected.high])
    weighted, scaled = (rw.roc(y, x, sample_weight=k * counts) for k in (1, 1e-3))
    assert_allclose(weighted.average_precision, average_precision_score(y, x, sample_weight=counts))
    assert_allclose(weighted.average_precision_ci().low, scaled.average_precision_ci().low)
    singletons = rw.roc(y, x, cluster=np.arange(len(y))).average_precision_ci()
    assert_allclose(singletons.se, compute_jackknife_se(compute_deletions(y, x)), atol=1e-9)


def test_weighted_standard_error_approximates_the_jackknife():
    y, x, _ = draw_sample(0, 300, 2)
    weights = np.random.default_rng(1).uniform(1, 4, len(y))
    deletions = [
        average_precision_score(
            np.delete(y, i), np.delete(x, i), sample_weight=np.delete(weights, i)
        )
        for i in range(len(y))
    ]
    actual = rw.roc(y, x, sample_weight=weights).average_precision_ci().se
    assert_allclose(actual, compute_jackknife_se(np.array(deletions)), rtol=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_intervals_follow_their_formulas(seed):
    y, x, _ = draw_sample(seed, 60, 2)
    curve, value = rw.roc(y, x), average_precision_score(y, x)
    jackknife = compute_jackknife_se(compute_deletions(y, x)) ** 2
    binomial = value * (1 - value) / y.sum()
    for method, variance in (("logit", binomial), ("jackknife-logit", jackknife)):
        margin = Z * np.sqrt(variance) / (value * (1 - value))
        actual = curve.average_precision_ci(method=method)
        expected = special.expit(special.logit(value) + np.array([-margin, margin]))
        assert_allclose([actual.low, actual.high], expected)
    variance = jackknife + max(binomial - jackknife, 0) / (1 + y.sum() * (1 - value) / 5)
    actual = curve.average_precision_ci()
    for limit in (actual.low, actual.high):
        scaled = variance * limit * (1 - limit) / (value * (1 - value))
        assert_allclose((limit - value) ** 2, Z**2 * scaled)
    assert f"{y.mean():.4g}" in str(actual)


@pytest.mark.parametrize("method", [None, "logit", "jackknife-logit"])
@pytest.mark.parametrize("positive_count", [1, 20])
def test_perfect_ranking_has_wilsons_lower_limit(method, positive_count):
    y = np.arange(50) < positive_count
    actual = rw.roc(y, -np.arange(50)).average_precision_ci(method=method)
    assert_allclose([actual.low, actual.high], [positive_count / (positive_count + Z**2), 1])


def test_paired_test_with_one_positive_has_a_pvalue():
    test = rw.compare_paired([0, 0, 0, 1], [1, 2, 3, 4], [4, 3, 2, 1], measure="average-precision")
    assert test.difference.value == 0.75
    assert 0.05 < test.pvalue < 1
    assert "prevalence, 0.25" in str(test)


def tabulate_rules(y, x, prevalence):
    flags = x >= np.unique(x)[:, None]
    recall, fpr = flags[:, y == 1].mean(axis=1), flags[:, y == 0].mean(axis=1)
    return prevalence * recall / (prevalence * recall + (1 - prevalence) * fpr), recall


@given(seeds, st.sampled_from([0.5, 1, 3]), st.sampled_from([None, 0.02]), st.floats(0.05, 1))
def test_cutpoints_by_precision_equal_exhaustive_search(seed, beta, prevalence, target):
    y, x, _ = draw_sample(seed, 40, 1)
    curve, (precision, recall) = rw.roc(y, x), tabulate_rules(y, x, prevalence or y.mean())
    table = curve.tabulate_precision_recall(prevalence=prevalence)
    assert_allclose([table.precision[::-1], table.recall[::-1]], [precision, recall])
    scores = (1 + beta**2) * precision * recall / np.maximum(beta**2 * precision + recall, 1e-300)
    cut = curve.cutpoint("f-score", beta=beta, prevalence=prevalence)
    assert_allclose(scores[np.searchsorted(np.unique(x), cut.threshold, "right")], scores.max())
    assert len(cut.ties) == np.isclose(scores, scores.max(), rtol=1e-12, atol=0).sum()
    is_feasible = precision >= target * (1 - 1e-13)
    if not is_feasible.any():
        with pytest.raises(rw.InputError, match="no threshold has a precision"):
            curve.cutpoint("min-precision", at_least=target, prevalence=prevalence)
        return
    cut = curve.cutpoint("min-precision", at_least=target, prevalence=prevalence)
    assert_allclose(cut.sensitivity, recall[is_feasible].max())
    assert is_feasible[np.searchsorted(np.unique(x), cut.threshold, "right")]


def test_cutpoints_by_precision_on_a_smooth_curve():
    curve = rw.roc_from_distributions(negative=stats.norm(), positive=stats.norm(1.5))

    def compute_cells(threshold):
        return 0.1 * stats.norm.sf(threshold - 1.5), 0.9 * stats.norm.sf(threshold)

    best = optimize.minimize_scalar(lambda t: -compute_cells(t)[0] / (0.1 + sum(compute_cells(t))))
    assert_allclose(curve.cutpoint("f-score", prevalence=0.1).threshold, best.x, atol=1e-4)
    tp, fp = compute_cells(curve.cutpoint("min-precision", at_least=0.6, prevalence=0.1).threshold)
    assert_allclose(tp / (tp + fp), 0.6, rtol=1e-6)
    with pytest.raises(rw.InputError, match="prevalence"):
        curve.cutpoint("f-score")


@pytest.mark.parametrize(
    ("criterion", "options", "parameter"),
    [
        ("youden", {"beta": 2}, "beta"),
        ("f-score", {"cost_fn": 2, "prevalence": 0.1}, "cost_fn"),
        ("f-score", {"at_least": 0.5}, "at_least"),
        ("min-precision", {}, "at_least"),
        ("min-precision", {"at_least": 0.5, "confidence_level": 0.9}, "confidence_level"),
    ],
)
def test_cutpoint_rejects_unused_options(criterion, options, parameter):
    with pytest.raises(rw.InputError) as caught:
        rw.roc([0, 1], [1, 2]).cutpoint(criterion, **options)
    assert caught.value.parameter == parameter


def test_interval_rejects_estimated_classes():
    outcome = rw.SurvivalOutcome([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 0], horizon=4)
    with pytest.raises(rw.InputError, match="all observed"):
        rw.roc(outcome, [9, 5, 4, 6, 2, 7]).average_precision_ci()


def test_plot_draws_the_steps_of_the_average_precision():
    y, x, _ = draw_sample(3, 200, 1)
    curves = {"$a$": rw.roc(y, x), "fit": rw.binormal_roc(y, x)}
    ax = rw.plot_precision_recall(curves, Figure().subplots())
    recall, precision = ax.lines[0].get_data()
    assert ax.lines[0].get_drawstyle() == "steps-pre"
    assert_allclose(np.diff(recall) @ precision[1:], average_precision_score(y, x))
    assert_allclose(ax.lines[-1].get_ydata(), y.mean(), atol=1e-4)
