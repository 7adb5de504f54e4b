"""Tables from rows and from curves, with labels, counts, weights and clusters."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw
from rocwise._errors import InputError

#: Truth, score, count and weight.
ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(0, 6), st.integers(1, 9), st.floats(0.1, 10)), max_size=25
).map(lambda rows: [*map(np.array, zip((True, 3, 2, 1.0), (False, 2, 3, 2.0), *rows, strict=True))])


def get_cells(table):
    return table.tp, table.fp, table.fn, table.tn


def assert_tables_equal(table, other):
    first, second = table.to_table(), other.to_table()
    for column in ("value", "low", "high", "se"):
        np.testing.assert_allclose(first[column], second[column], rtol=1e-7, atol=1e-12)


@given(ROWS)
def test_diagnostic_test_equal_from_rows_counts_and_curve(rows):
    y, x, counts, _ = rows
    test = x > 2
    tp, fp, fn, tn = (counts[(test == t) & (y == d)].sum() for t in (1, 0) for d in (1, 0))
    expected = rw.diagnostic_table(tp=tp, fp=fp, fn=fn, tn=tn)
    for table in (
        rw.diagnostic_test(y, test, counts=counts),
        rw.diagnostic_test(y.repeat(counts), test.repeat(counts)),
        rw.roc(y, x, counts=counts).at(2),
        rw.roc(y, -x, counts=counts, direction="lower").at(-2.5),
    ):
        assert get_cells(table) == get_cells(expected)
        assert_tables_equal(table, expected)


@given(ROWS, st.sampled_from([None, 0.1]))
def test_diagnostic_test_unchanged_by_equal_weights_and_singleton_clusters(rows, prevalence):
    y, x, _, _ = rows
    expected = rw.diagnostic_test(y, x > 2, prevalence=prevalence)
    for design in ({"sample_weight": np.full(len(y), 0.3)}, {"cluster": np.arange(len(y))}):
        assert_tables_equal(rw.diagnostic_test(y, x > 2, prevalence=prevalence, **design), expected)


@given(ROWS, st.booleans())
def test_diagnostic_test_counts_equal_repeated_rows_at_any_weight_scale(rows, clustered):
    y, x, counts, weights = rows
    ids = np.arange(len(y)) // 2
    table = rw.roc(y, x, counts=counts, sample_weight=weights, cluster=ids if clustered else None)
    y, x, weights, ids = (column.repeat(counts) for column in (y, x, 1e6 * weights, ids))
    repeated = rw.diagnostic_test(
        y, x > 2, sample_weight=weights, cluster=ids if clustered else None
    )
    assert_tables_equal(table.at(2), repeated)


def test_diagnostic_test_unchanged_by_duplicates_within_cluster():
    y, test = np.repeat([1, 1, 0, 0], [30, 8, 0, 40]), np.repeat([1, 0, 1, 0], [30, 8, 0, 40])
    copies = rw.diagnostic_test(y.repeat(5), test.repeat(5), cluster=np.arange(78).repeat(5))
    assert_tables_equal(copies, rw.diagnostic_test(y, test))
    assert get_cells(copies) == (150, 0, 40, 200)


def test_diagnostic_test_se_matches_cluster_jackknife():
    rng = np.random.default_rng(3)
    ids = np.arange(150).repeat(8)
    y, weights = rng.random(1200) < 0.4, rng.uniform(1, 4, 1200)
    test = rng.normal(size=1200) + 1.5 * (rng.normal(size=150)[ids] + y) > 0.7
    table = rw.diagnostic_test(y, test, sample_weight=weights, cluster=ids).to_table()
    deleted_values = [
        rw.diagnostic_test(y, test, sample_weight=weights * (ids != cluster)).to_table().value
        for cluster in range(150)
    ]
    jackknife = np.std(deleted_values, axis=0) * np.sqrt(149)
    # The accuracy and prevalence show no design effect here, so Kish's size bounds theirs.
    assert table.se[:9] == pytest.approx(jackknife[:9], rel=0.08)
    assert (table.se[9:] > 0.97 * jackknife[9:]).all()


@settings(max_examples=25)
@given(ROWS, st.booleans(), st.sampled_from([None, 0.1]), st.sampled_from(["higher", "lower"]))
def test_table_rows_equal_at_threshold(rows, weighted, prevalence, direction):
    y, x, counts, weights = rows
    design = {"sample_weight": weights} if weighted else {}
    curve = rw.roc(y, x, counts=counts, direction=direction, **design)
    table = curve.table(prevalence=prevalence, intervals=True)
    assert table.threshold.tolist() == curve.thresholds.tolist()
    assert table.sensitivity == pytest.approx(curve.tpr)
    for row, threshold in enumerate(table.threshold):
        single = curve.at(threshold, prevalence=prevalence).to_dict()
        for name in table.columns[1:]:
            measure, _, suffix = name.rpartition("_")
            expected = single[measure][suffix] if suffix in ("low", "high") else single[name]
            expected = expected["value"] if isinstance(expected, dict) else expected
            expected = np.nan if expected is None else float(expected)
            assert table[name][row] == pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True)


def test_table_correct_across_chunks():
    rng = np.random.default_rng(0)
    y, x = rng.random(20_000) < 0.3, rng.normal(size=20_000)
    table = rw.roc(y, x).table(intervals=True)
    for row in (1, 8191, 8192, 19_999):
        tp = np.count_nonzero(y[x > table.threshold[row]])
        limits = stats.binomtest(tp, row).proportion_ci()
        actual = (table.tp[row], table.ppv[row], table.ppv_low[row], table.ppv_high[row])
        assert actual == pytest.approx((tp, tp / row, *limits))


def test_at_matches_published_cutpoint(reference):
    # cutpointr's suicide example.
    curve = rw.roc("suicide", "dsi", pos_label="yes", data=reference("suicide"))
    assert get_cells(curve.at(curve.cutpoint().threshold)) == (32, 68, 4, 428)


def test_at_ordered_category_threshold():
    grade = pd.Categorical(["low", "mid", "high", "mid"], ["low", "mid", "high"], ordered=True)
    assert get_cells(rw.roc([0, 0, 1, 1], grade).at("low")) == (2, 1, 0, 1)


@pytest.mark.parametrize(
    ("y", "test", "options"),
    [
        ("sshh", "shhh", {"pos_label": "s"}),
        ("sshh", "+---", {"pos_label": "s", "test_label": "+"}),
        ("sshh", [1, 0, 0, 0], {"pos_label": "s"}),
        ([2, 2, 1, 1], [1, 0, 0, 0], {"pos_label": 2}),
        ([0, 0, 1, 1], [0, 1, 1, 1], {"pos_label": 0, "test_label": 0}),
        ([0, 0, 1, 1], [1, 0, 0, 0], {"pos_label": 0, "test_label": 1}),
        ([1, 1, 2, 2], [1, 2, 2, 2], {"pos_label": 1}),
        ([2, 2, 1, 1], [2, 1, 1, 1], {"pos_label": 2}),
        ([2, 1, 0, 0], [1, 0, 0, 0], {"pos_label": [1, 2]}),
        ("sshh", "shhh", {"neg_label": "h"}),
        ("ssbh", "sbhb", {"pos_label": "s", "neg_label": ["b", "h"]}),
        ("ssbh", [1, 0, 0, 0], {"neg_label": ["b", "h"]}),
        ([0, 0, 1, 1], [True, False, False, False], {"pos_label": 0}),
        ([1, 1, 0, 0], [3, 1, 1, 1], {"test_label": [2, 3]}),
        ([1, 1, 0, 0, None, 1], [1, -1, -1, -1, 1, np.nan], {"nan_policy": "omit"}),
    ],
)
def test_diagnostic_test_reads_labels(y, test, options):
    assert get_cells(rw.diagnostic_test(list(y), list(test), **options)) == (1, 0, 1, 2)


@pytest.mark.parametrize(
    ("y", "test", "options", "message"),
    [
        ("sshh", "+---", {"pos_label": "s"}, "test_label"),
        ("sshh", "++++", {"pos_label": "s"}, "test_label"),
        ([1, 1, 0, 0], [0.9, 0.2, 0.4, 0.1], {}, "y_test has the labels"),
        ([1, 1, 0, 0], [1, 0, 0, None], {}, "y_test has 1 missing"),
        ([1, 1, 0, 0], [1, 0, 0], {}, "same length"),
        ([1, 1, 1], [1, 0, 0], {}, "only one class"),
        ([1, 0], [1, 0], {"sample_weight": [1, 2], "method": "medcalc"}, "does not support"),
    ],
)
def test_diagnostic_test_rejects_invalid_rows(y, test, options, message):
    with pytest.raises(ValueError, match=message):
        rw.diagnostic_test(list(y), list(test), **options)


def test_table_intervals_reject_cluster_and_medcalc():
    y, x = [0, 0, 1, 1], [1, 3, 2, 4]
    clustered = rw.roc(y, x, cluster=[1, 2, 1, 2])
    assert clustered.table().tp.tolist() == [0, 1, 1, 2, 2]
    with pytest.raises(ValueError, match="does not support cluster"):
        clustered.table(intervals=True)
    with pytest.raises(ValueError, match="medcalc"):
        rw.roc(y, x).table(intervals=True, method="medcalc")


@pytest.mark.parametrize(
    ("y", "test", "options"),
    [
        ([0, 0, 0, 0, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0, 0, 1], {"pos_label": 0}),
        ([0, 0, 1, 1], [1, 0, 0, 0], {"neg_label": 1}),
        ([0, 0, 1, 1], [0.0, 0.0, 0.0, 0.0], {"pos_label": [0]}),
        ([False, False, True, True], [True, False, False, False], {"pos_label": False}),
        ([False, False, True, True], [1, 0, 0, 0], {"pos_label": False}),
        ([-1, -1, 1, 1], [1, -1, -1, -1], {"pos_label": -1}),
        ([2, 2, 1, 1], [1, 1, 1, 1], {"pos_label": 2}),
        ([2, 2, 1, 0], [1, 0, 0, 0], {"pos_label": 2, "neg_label": [0, 1]}),
        (list("0011"), list("1000"), {"pos_label": "0"}),
    ],
)
def test_diagnostic_test_and_compare_tests_reject_ambiguous_coding(y, test, options):
    with pytest.raises(InputError, match="y_test is ambiguous") as error:
        rw.diagnostic_test(y, test, **options)
    assert error.value.parameter == "test_label"
    with pytest.raises(InputError, match="test_a is ambiguous"):
        rw.compare_tests(y, test, test, **options)


@pytest.mark.parametrize(("test_label", "sensitivity"), [(1, 0.75), (0, 0.25)])
def test_diagnostic_test_ambiguous_coding_resolved_by_test_label(test_label, sensitivity):
    y, test = [0, 0, 0, 0, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0, 0, 1]
    options = {"pos_label": 0, "test_label": test_label}
    assert rw.diagnostic_test(y, test, **options).sensitivity.value == sensitivity
    assert rw.compare_tests(y, test, test, **options).sensitivity.second.value == sensitivity


def test_diagnostic_test_allows_for_unsampled_heavy_positive():
    # All 40 positives and 20 negatives of weight 1 test positive; 30 negatives weigh 10 each.
    columns = {"counts": [40, 20, 30], "sample_weight": [1, 1, 10]}
    table = rw.diagnostic_test([1, 0, 0], [1, 1, 0], **columns)
    effective_size = 40 / ((20 + 30 * 100) / (20 + 30 * 10))
    assert table.sensitivity.low == pytest.approx(0.025 ** (1 / effective_size))


def test_diagnostic_test_rates_unchanged_by_class_weights():
    y, test, counts = [1, 1, 0, 0], [1, 0, 1, 0], [30, 2, 5, 40]
    weighted = rw.diagnostic_test(
        y, test, counts=counts, sample_weight=[1, 1, 50, 50], prevalence=0.1
    )
    assert_tables_equal(weighted, rw.diagnostic_test(y, test, counts=counts, prevalence=0.1))


def test_diagnostic_test_positive_width_with_correlated_clusters_at_extreme_level():
    counts, clusters = [2, 7, 2, 1, 7, 1], [2, 2, 0, 1, 2, 0]
    y, test = [1, 1, 1, 1, 0, 0], [1, 1, 0, 0, 1, 0]
    table = rw.diagnostic_test(y, test, counts=counts, cluster=clusters, confidence_level=1 - 1e-9)
    assert all(estimate.low < estimate.high for estimate in table.estimates.values())


def test_diagnostic_test_ppv_allows_for_unobserved_heavy_false_positive():
    # One negative weighs as much as half of the 40 true positives.
    table = rw.diagnostic_test([1, 0], [1, 0], counts=[40, 30], sample_weight=[1, 20])
    assert table.ppv.low == pytest.approx(0.025 ** (1 / 2))
