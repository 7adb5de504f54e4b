import json
import math
import pickle

import numpy as np
import pytest
from compare import oracles
from scipy import stats

import rocwise as rw

Y, A, B = oracles.generate_sample(5, 45, 35)
METHODS = ["delong", "mover", "bootstrap", "venkatraman", "binormal", "ordinal"]


@pytest.mark.parametrize("method", METHODS)
def test_compare_paired_swapped_markers_negate_difference(method):
    a, b = A.round(), B.round()
    comparison = rw.compare_paired(Y, a, b, method=method, rng=1)
    swapped = rw.compare_paired(Y, -b, a, direction=["lower", "higher"], method=method, rng=1)
    assert swapped.difference.low == pytest.approx(-comparison.difference.high, abs=1e-6)
    assert swapped.pvalue == pytest.approx(
        comparison.pvalue, abs=0.04 if "venk" in method else 1e-6
    )
    assert comparison.method == method
    assert pickle.loads(pickle.dumps(comparison)) == comparison
    assert (
        json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["pvalue"] == comparison.pvalue
    )
    assert method in repr(comparison)


@pytest.mark.parametrize("method", METHODS)
def test_compare_paired_identical_markers(method):
    comparison = rw.compare_paired(Y, A.round(), 2 * A.round() + 1, method=method, rng=0)
    assert (comparison.statistic, comparison.pvalue, comparison.difference.value) == (0, 1, 0)
    assert comparison.correlation > 0.9999
    assert comparison.note


def test_compare_paired_identical_ranks_with_weights():
    rng = np.random.default_rng(0)
    y, a = rng.integers(0, 2, 50_000), rng.integers(0, 500, 50_000)
    # The same ranking with the same ties, but other values.
    comparison = rw.compare_paired(y, a, np.exp(a / 9), sample_weight=rng.random(50_000))
    assert (comparison.statistic, comparison.pvalue) == (0, 1)


def test_compare_paired_precision_with_one_swapped_pair():
    size = 400_000
    y, a = np.arange(size) % 2, np.arange(size, dtype=float)
    b = a.copy()
    b[[1000, 1001]] = b[[1001, 1000]]
    # One subject of each class moves by one rank: the SE is sqrt(2) times the difference.
    assert rw.compare_paired(y, a, b, method="delong").statistic == pytest.approx(
        0.5**0.5, rel=1e-4
    )


@pytest.mark.parametrize("method", ["delong", "mover", "bootstrap"])
def test_compare_paired_perfect_markers_have_positive_width(method):
    comparison = rw.compare_paired(Y, A + 20 * Y, B + 20 * Y, method=method)
    assert (comparison.pvalue, comparison.correlation) == (1, None)
    assert comparison.difference.low == pytest.approx(comparison.auc[0].low - 1)
    assert comparison.difference.high == pytest.approx(1 - comparison.auc[1].low)
    assert "perfect separation" in comparison.note


def test_compare_paired_zero_variance_pvalue_depends_on_size():
    small, large = (rw.compare_paired([0, 1] * n, [0, 1] * n, [5, 5] * n) for n in (2, 200))
    assert small.difference.value == large.difference.value == 0.5
    assert small.pvalue > 0.05 > 1e-10 > large.pvalue
    assert math.isfinite(large.statistic)


def test_compare_paired_note_for_single_subject_class():
    comparison = rw.compare_paired([0, 0, 0, 1], [1, 2, 4, 3], [3, 1, 4, 2])
    assert 0.05 < comparison.pvalue < 1
    assert "one subject" in comparison.note


def test_compare_paired_margin_shifts_null():
    without_margin = rw.compare_paired(Y, A, B)
    difference, se = without_margin.difference.value, without_margin.difference.se
    above, below = stats.norm.sf((difference + 0.2) / se), stats.norm.cdf((difference - 0.2) / se)
    for alternative, pvalue in {"greater": above, "less": below, "equivalence": below}.items():
        comparison = rw.compare_paired(Y, A, B, alternative=alternative, margin=0.2)
        assert comparison.pvalue == pytest.approx(pvalue)
        assert comparison.difference == without_margin.difference
    assert below > above


@pytest.mark.parametrize("method", ["delong", "mover", "bootstrap", "binormal"])
def test_compare_paired_interval_inverts_test(method):
    low = rw.compare_paired(Y, B, A, method=method, confidence_level=0.9, rng=0).difference.low
    comparison = rw.compare_paired(
        Y, B, A, method=method, alternative="greater", margin=-low, rng=0
    )
    assert comparison.pvalue == pytest.approx(0.05)


def test_compare_paired_mover_matches_zou_donner():
    comparison = rw.compare_paired(Y, A, B, method="mover")
    first, second = (rw.roc(Y, x).auc_ci() for x in (A, B))
    p, q = first.value - first.low, second.high - second.value
    half_width = math.sqrt(p * p + q * q - 2 * comparison.correlation * p * q)
    assert comparison.difference.low == pytest.approx(first.value - second.value - half_width)


def test_compare_paired_binormal_matches_numerical_delta_method():
    comparison = rw.compare_paired(Y, A, B, method="binormal")
    expected = oracles.compute_binormal_difference(Y, A, B)
    assert (comparison.difference.value, comparison.difference.se) == pytest.approx(
        expected, rel=1e-6
    )


@pytest.mark.parametrize("method", ["binormal", "venkatraman"])
def test_compare_paired_counts_equal_repeated_rows(method):
    counts = np.arange(len(Y)) % 3 + 1
    comparison = rw.compare_paired(Y, A, B, counts=counts, method=method, rng=0)
    expected = rw.compare_paired(*(x.repeat(counts) for x in (Y, A, B)), method=method, rng=0)
    assert (comparison.statistic, comparison.pvalue) == pytest.approx(
        (expected.statistic, expected.pvalue)
    )


@pytest.mark.parametrize("rows", [1, 2])
def test_compare_paired_venkatraman_matches_exhaustive_permutation(rows):
    y, a, b = oracles.generate_sample(8, 4 * rows, 4 * rows)
    cluster = np.arange(len(y)) % 8
    comparison = rw.compare_paired(
        y, a, b, cluster=cluster, method="venkatraman", n_resamples=1e5, rng=0
    )
    assert comparison.statistic == oracles.compute_venkatraman_statistic(
        y, *stats.rankdata([a, b], axis=1)
    )
    expected = oracles.compute_venkatraman_pvalue(y, a, b, cluster, np.random.default_rng(0))
    assert comparison.pvalue == pytest.approx(expected, abs=0.025)


def test_compare_paired_venkatraman_crossing_curves_and_row_order():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 150)
    a, b = (rng.normal(size=(2, 300)) * np.where(y, [[3], [1 / 3]], 1)).round()
    order = rng.permutation(300)
    comparison = rw.compare_paired(y, a, b, method="venkatraman", rng=0)
    shuffled = rw.compare_paired(y[order], a[order], b[order], method="venkatraman", rng=0)
    assert comparison.pvalue < 0.01 < rw.compare_paired(y, a, b).pvalue
    assert shuffled.statistic == comparison.statistic


@pytest.mark.parametrize("method", ["bootstrap", "venkatraman"])
def test_compare_paired_seeded_result_is_independent_of_thread_count(method, at_each_thread_count):
    results = at_each_thread_count(lambda: rw.compare_paired(Y, A.round(), B, method=method, rng=3))
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    ("options", "evaluate"),
    [
        ({"tpr": (0.8, 1)}, lambda curve: curve.partial_auc(tpr=(0.8, 1))),
        ({"specificity": 0.8}, lambda curve: curve.sensitivity_at(0.8)),
        ({"sensitivity": 0.7}, lambda curve: curve.specificity_at(0.7)),
    ],
)
def test_compare_paired_bootstrap_uses_requested_statistic(options, evaluate):
    comparison = rw.compare_paired(Y, A, B, method="bootstrap", rng=0, **options)
    values = [evaluate(rw.roc(Y, x)) for x in (A, B)]
    assert [estimate.value for estimate in comparison.estimates] == pytest.approx(values)
    assert comparison.difference.value == pytest.approx(values[0] - values[1])
    assert comparison.measure in repr(comparison)


def test_compare_paired_standardize_rescales_only_difference():
    raw, scaled = (
        rw.compare_paired(Y, A, B, method="bootstrap", fpr=(0, 0.2), standardize=flag, rng=0)
        for flag in (False, True)
    )
    assert scaled.statistic == pytest.approx(raw.statistic)
    assert scaled.difference.value == pytest.approx(raw.difference.value / (2 * (0.2 - 0.02)))


def test_compare_paired_note_for_constant_replicates():
    comparison = rw.compare_paired(
        Y, A + 20 * Y, B + 20 * Y, method="bootstrap", specificity=0.5, rng=0
    )
    assert (comparison.pvalue, comparison.difference.se) == (1, None)
    assert "every resample" in comparison.note


def test_compare_paired_ordinal_against_corroc2(reference):
    data = reference("vandyke").query("reader == 1").sort_values("case")
    first, second = (data[data.treatment == k] for k in (1, 2))
    columns = first.truth.to_numpy(), first.rating.to_numpy(), second.rating.to_numpy()
    comparison = rw.compare_paired(*columns, method="ordinal")
    actual = (
        comparison.statistic,
        comparison.pvalue,
        comparison.correlation,
        comparison.model.a[0],
    )
    assert actual == pytest.approx((-0.7025, 0.4824, 0.5490, 1.7155), abs=5e-4)
    observed = rw.compare_paired(*columns, method="ordinal", information="observed")
    assert observed.statistic == pytest.approx(-0.6793, abs=5e-4)


def test_compare_paired_drops_missing_rows_jointly():
    a, b = A.copy(), B.copy()
    a[0] = b[-1] = np.nan
    comparison = rw.compare_paired(Y, a, b, nan_policy="omit")
    assert comparison.n_dropped == 2
    assert comparison.statistic == rw.compare_paired(Y[1:-1], A[1:-1], B[1:-1]).statistic


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "t-test"}, "method must be one of"),
        ({"margin": 0.1}, "margin needs a direction"),
        ({"margin": -0.1, "alternative": "greater"}, "margin must lie in"),
        ({"alternative": "equivalence"}, "needs a margin"),
        ({"specificity": 0.9}, 'method="bootstrap"'),
        ({"fpr": (0, 0.1), "specificity": 0.9, "method": "bootstrap"}, "at most one"),
        ({"standardize": True}, "applies to a partial AUC"),
        ({"information": "observed"}, "information applies"),
        ({"method": "venkatraman", "alternative": "less"}, "two-sided"),
        ({"method": "venkatraman", "sample_weight": Y + 1}, "does not support sample_weight"),
        ({"method": "venkatraman", "counts": Y * 1e9 + 1}, "at most 2000000 subjects"),
        ({"method": "binormal", "cluster": Y}, "does not support cluster"),
    ],
)
def test_compare_paired_invalid_options_raise(options, message):
    with pytest.raises(ValueError, match=message):
        rw.compare_paired(Y, A, B, **options)
