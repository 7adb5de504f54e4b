import itertools
import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw

MEASURES = ("sensitivity", "specificity", "ppv", "npv")
Y, A, B = np.array([*itertools.product([1, 0], repeat=3)]).T
COUNTS = st.tuples(*[st.integers(3, 40)] * 8).map(np.array)


def test_compare_tests_matches_published_cass(reference):
    # Weiner et al. (1979), as analysed by testCompareR.
    result = rw.compare_tests(
        "angio", "exercise", "cp", counts="count", data=reference("cass_paired"), method="mcnemar"
    )
    statistics = [getattr(result, name).statistic for name in MEASURES]
    assert statistics == pytest.approx([23.64545, 0.01111111, 0.8070579, 22.50225], rel=3e-7)
    assert result.ppv.pvalue == pytest.approx(stats.chi2.sf(0.8070579, 1))


@pytest.mark.parametrize(
    ("discordant", "pvalue", "method"),
    # R's binom.test and mcnemar.test.
    [((9, 1), 0.021484375, "mcnemar-exact"), ((10, 22), 0.05182992721791, "mcnemar")],
)
def test_compare_tests_mcnemar_matches_r(discordant, pvalue, method):
    result = rw.compare_tests(Y, A, B, counts=[5, *discordant, 7] * 2, method=method)
    for comparison in (result.sensitivity, result.specificity):
        assert (comparison.pvalue, comparison.method) == (pytest.approx(pvalue), method)


@given(COUNTS)
def test_compare_tests_predictive_statistic_equals_kosinski_formula(counts):
    sizes = [counts[test == 1].sum() for test in (A, B)]
    tp = [counts[(test == 1) & (Y == 1)].sum() for test in (A, B)]
    pooled = sum(tp) / sum(sizes)
    shared = (counts[0] * (1 - pooled) ** 2 + counts[4] * pooled**2) / sum(sizes)
    variance = (pooled * (1 - pooled) - 2 * shared) * (1 / sizes[0] + 1 / sizes[1])
    expected = (tp[0] / sizes[0] - tp[1] / sizes[1]) ** 2 / variance
    assert rw.compare_tests(
        Y, A, B, counts=counts, method="mcnemar"
    ).ppv.statistic == pytest.approx(expected)


@given(COUNTS)
def test_compare_tests_se_equals_delta_method(counts):
    def compute_differences(cells):
        def compute_fraction(event, condition):
            return cells[event & condition].sum() / cells[condition].sum()

        def compute_measures(t, y=Y == 1):
            return np.array(
                [
                    compute_fraction(t, y),
                    compute_fraction(~t, ~y),
                    compute_fraction(y, t),
                    compute_fraction(~y, ~t),
                ]
            )

        return compute_measures(A == 1) - compute_measures(B == 1)

    gradient = (
        np.array([compute_differences(counts + step).imag for step in 1e-20j * np.eye(8)]) * 1e20
    )
    result = rw.compare_tests(Y.repeat(counts), A.repeat(counts), B.repeat(counts))
    actual = [getattr(result, name).difference for name in MEASURES]
    assert [item.value for item in actual] == pytest.approx(compute_differences(counts))
    assert [item.se for item in actual] == pytest.approx(np.sqrt(counts @ gradient**2))


def test_compare_tests_matches_published_bonett_price():
    # Fagerland, Lydersen and Laake (2014): airway hyper-responsiveness around a transplant.
    difference = rw.compare_tests(
        Y, A, B, counts=[1, 1, 7, 12] * 2, method="mcnemar"
    ).sensitivity.difference
    assert (difference.low, difference.high) == pytest.approx((-0.508, -0.013), abs=5e-4)


@given(st.tuples(*[st.integers(0, 2)] * 8).filter(lambda c: sum(c[:4]) and sum(c[4:])))
def test_compare_tests_sparse_counts_valid_or_explained(counts):
    result, swapped = (rw.compare_tests(Y, *tests, counts=counts) for tests in ((A, B), (B, A)))
    for name in MEASURES:
        comparison, other = getattr(result, name), getattr(swapped, name)
        difference = comparison.difference
        if math.isnan(difference.value):
            assert "no subject tested" in difference.note
            assert math.isnan(comparison.pvalue)
            continue
        assert 0 < comparison.pvalue <= 1
        assert -1 <= difference.low <= difference.value <= difference.high <= 1
        assert (other.pvalue, -other.difference.high) == pytest.approx(
            (comparison.pvalue, difference.low)
        )


def test_compare_tests_no_discordant_false_positive_not_significant():
    # PPV 47/48 against 33/34, which Kosinski's test calls significant.
    ppv = rw.compare_tests(Y, A, B, counts=[33, 14, 0, 3, 1, 0, 0, 49]).ppv
    assert ppv.method == "score"
    assert ppv.pvalue > 0.5


def test_compare_tests_identical_tests():
    result = rw.compare_tests(Y, A, A, counts=[20] * 8)
    for name in MEASURES:
        comparison = getattr(result, name)
        assert (comparison.statistic, comparison.pvalue) == (0, 1)
        assert comparison.difference.low < 0 < comparison.difference.high


def test_compare_tests_repr_pickle_and_export():
    result = rw.compare_tests(Y, A, B, counts=[30, 9, 1, 10, 4, 5, 6, 85])
    assert "mcnemar-uncorrected" in repr(result)
    assert "Comparison of sensitivity" in repr(result.sensitivity)
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["tables"][1]["tp"] == 31


@pytest.mark.parametrize("argument", ["sample_weight", "cluster"])
@pytest.mark.parametrize("method", ["mcnemar", "mcnemar-exact"])
def test_compare_tests_textbook_rejects_weights_and_clusters(argument, method):
    with pytest.raises(ValueError, match=f"does not support {argument}"):
        rw.compare_tests(Y, A, B, method=method, **{argument: np.arange(1, 9)})


def get_numbers(result):
    comparisons = [getattr(result, name) for name in MEASURES]
    return np.array(
        [(c.statistic, c.pvalue, c.difference.low, c.difference.high) for c in comparisons]
    )


def test_compare_tests_matches_published_tango():
    # contingencytables' Tango_asymptotic_score_CI_paired_2x2 and McNemar's test, on cavo_2012.
    _, *actual = get_numbers(rw.compare_tests(Y, A, B, counts=[59, 6, 16, 80] * 2))[0]
    assert actual == pytest.approx([0.033006, -0.1240, -0.0054], abs=5e-5)


@given(st.tuples(*[st.sampled_from([0, 1, 2, 9, 40, 10**6])] * 4).filter(sum))
def test_compare_tests_rates_equal_mcnemar_and_tango_formulas(counts):
    _, b, c, _ = counts
    size = sum(counts)

    def compute_tango_statistic(difference):
        linear = (2 * size - b + c) * difference - b - c
        discriminant = linear**2 + 8 * size * c * difference * (1 - difference)
        rate = (math.sqrt(discriminant) - linear) / (4 * size)
        variance = size * (2 * rate + difference * (1 - difference))
        return (b - c - size * difference) / math.sqrt(variance)

    statistic, _, low, high = get_numbers(rw.compare_tests(Y, A, B, counts=counts * 2))[0]
    assert statistic == pytest.approx((b - c) ** 2 / max(b + c, 1), rel=1e-8)
    for limit, quantile_level in ((low, 0.975), (high, 0.025)):
        if abs(limit) < 1:
            expected = stats.norm.ppf(quantile_level)
            assert compute_tango_statistic(limit) == pytest.approx(expected, rel=1e-4)


def test_compare_tests_predictive_values_approach_kosinski(reference):
    data = reference("cass_paired")
    default, textbook = (
        get_numbers(
            rw.compare_tests("angio", "exercise", "cp", counts="count", data=data, method=m)
        )
        for m in ("score", "mcnemar")
    )
    assert np.sqrt(default[2:, 0]) == pytest.approx(np.sqrt(textbook[2:, 0]), abs=0.1)
    assert default[2:, 2:] == pytest.approx(textbook[2:, 2:], abs=0.002)


@pytest.mark.parametrize(
    "design", [(), ("sample_weight",), ("cluster",), ("sample_weight", "cluster")]
)
@pytest.mark.parametrize("seed", range(8))
def test_compare_tests_pvalue_agrees_with_interval(design, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(20 * (seed + 1)) % 3 == 0
    a, b = (rng.normal(size=len(y)) + shift * y > 0.7 for shift in (2.5, 1.2))
    columns = {
        "sample_weight": rng.lognormal(size=len(y)),
        "cluster": rng.integers(0, 3 + seed, len(y)),
    }
    options = {name: columns[name] for name in design}
    expected = get_numbers(rw.compare_tests(y, a, b, **options))
    for index, (_, pvalue, low, high) in enumerate(expected):
        assert (pvalue < 0.05) == (low > 0 or high < 0)
        if 1e-9 < pvalue < 0.99:
            result = rw.compare_tests(y, a, b, confidence_level=1 - pvalue, **options)
            _, actual_pvalue, *limits = get_numbers(result)[index]
            assert actual_pvalue == pytest.approx(pvalue, rel=1e-6)
            assert min(map(abs, limits)) == pytest.approx(0, abs=1e-7)


@settings(max_examples=25)
@given(st.tuples(*[st.integers(0, 9)] * 8).map(lambda counts: np.add(counts, Y == A)))
def test_compare_tests_unchanged_by_equal_weights_and_duplicated_clusters(counts):
    columns = [column.repeat(counts) for column in (Y, A, B)]
    expected, clusters = get_numbers(rw.compare_tests(*columns)), np.arange(counts.sum())
    for result in (
        rw.compare_tests(*columns, sample_weight=np.full(len(clusters), 0.3)),
        rw.compare_tests(*columns, cluster=clusters),
        rw.compare_tests(*columns, cluster=clusters, counts=np.full(len(clusters), 5)),
    ):
        assert get_numbers(result) == pytest.approx(expected, abs=1e-7)


def test_compare_tests_se_matches_cluster_jackknife():
    rng = np.random.default_rng(3)
    clusters = np.arange(150).repeat(8)
    y, weights = rng.random(1200) < 0.4, rng.uniform(1, 4, 1200)
    a, b = rng.normal(size=(2, 1200)) + 1.5 * (rng.normal(size=(2, 150))[:, clusters] + y) > 0.7

    def compute_differences(w):
        first, second = (
            [np.average(t == y, weights=w * rows) for rows in (y, ~y, t, ~t)] for t in (a, b)
        )
        return np.subtract(first, second)

    deleted = [compute_differences(weights * (clusters != index)) for index in range(150)]
    result = rw.compare_tests(y, a, b, sample_weight=weights, cluster=clusters)
    actual = [getattr(result, name).difference for name in MEASURES]
    assert [item.value for item in actual] == pytest.approx(compute_differences(weights))
    assert [item.se for item in actual] == pytest.approx(np.std(deleted, 0) * 149**0.5, rel=0.05)
    expected = rw.diagnostic_test(y, b, sample_weight=weights, cluster=clusters).to_table()
    assert result.tables[1].to_table().low == pytest.approx(expected.low)


def test_compare_tests_continuous_in_discordant_counts():
    results = [
        get_numbers(rw.compare_tests(Y, A, B, counts=[33, 14, 6, 3, 1, count, 6, 49]))[2]
        for count in range(30)
    ]
    _, _, low, high = np.transpose(results)
    # No subject changes the width by more than a fifth.
    assert np.abs(np.diff(np.log(high - low))).max() < math.log(1.2)


def test_compare_tests_clustered_width_continuous_from_no_discordance():
    rows = np.arange(1000)
    y, a, clusters = rows % 2 == 0, rows % 10 < 8, rows // 100
    widths = []
    for count in range(8):
        b = a ^ np.isin(rows, 100 * np.arange(count))
        difference = rw.compare_tests(y, a, b, cluster=clusters).sensitivity.difference
        widths.append(difference.high - difference.low)
    assert np.abs(np.diff(np.log(widths))).max() < math.log(2)
