import itertools
import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw
from rocwise._inference import proportions
from rocwise._inference.interval import subtract_intervals
from rocwise._inference.quantiles import Confidence

PUBLISHED = {"tp": 6, "fp": 7, "fn": 5, "tn": 263}


def get_value_and_limits(estimate):
    return estimate.value, estimate.low, estimate.high


def build_table(cells, **options):
    return rw.diagnostic_table(**dict(zip(PUBLISHED, cells, strict=True)), **options)


# MedCalc's worked example at a prevalence of 4%. It prints 52.196 for 52.195, from z = 1.96.
@pytest.mark.parametrize(
    ("name", "published", "tolerance", "is_textbook"),
    [
        ("sensitivity", (0.54545, 0.23379, 0.83251), 1e-5, True),
        ("specificity", (0.97407, 0.94731, 0.98951), 1e-5, True),
        ("lr_positive", (21.039, 8.480, 52.195), 1e-3, True),
        ("lr_negative", (0.467, 0.244, 0.892), 1e-3, True),
        ("ppv", (0.46713, 0.26109, 0.68502), 1e-5, True),
        ("npv", (0.98093, 0.96417, 0.98993), 1e-5, True),
        ("auc", (0.760, 0.705, 0.809), 1e-3, False),
        ("accuracy", (0.95693, 0.92614, 0.97748), 1e-5, False),
        ("youden", (0.520, 0.239, 0.800), 1e-3, False),
    ],
)
def test_diagnostic_table_matches_medcalc_example(name, published, tolerance, is_textbook):
    for method in ["medcalc", "log"][: 1 + is_textbook]:
        table = rw.diagnostic_table(**PUBLISHED, prevalence=0.04, method=method)
        assert get_value_and_limits(getattr(table, name)) == pytest.approx(published, abs=tolerance)


def test_diagnostic_table_class_ratio_changes_only_predictive_values():
    # Letón and Molanes (2009).
    for scale, predictive in ((1, (0.750, 0.959)), (10, (0.231, 0.996))):
        table = rw.diagnostic_table(tp=36, fn=4, fp=12 * scale, tn=93 * scale)
        ratios = (table.lr_positive.value, table.lr_negative.value, table.odds_ratio.value)
        assert ratios == pytest.approx((7.875, 0.113, 69.75), abs=1e-3)
        assert (table.ppv.value, table.npv.value) == pytest.approx(predictive, abs=1e-3)


@given(st.tuples(*[st.integers(1, 40)] * 4))
def test_medcalc_youden_equals_exact_bootstrap_quantiles(cells):
    tp, fp, fn, tn = cells
    n1, n0 = tp + fn, fp + tn
    youden = np.add.outer(np.arange(n1 + 1) / n1, np.arange(n0 + 1) / n0).ravel() - 1
    probabilities = np.outer(
        *(stats.binom.pmf(range(n + 1), n, x / n) for x, n in ((tp, n1), (tn, n0)))
    )
    order = np.argsort(youden)
    expected = youden[order][
        np.searchsorted(np.cumsum(probabilities.ravel()[order]), [0.025, 0.975])
    ]
    assert get_value_and_limits(build_table(cells, method="medcalc").youden)[1:] == pytest.approx(
        expected
    )


def test_medcalc_predictive_value_of_one_uses_clopper_pearson():
    cells = {"tp": 12, "fp": 0, "fn": 3, "tn": 40, "prevalence": 0.04}
    assert get_value_and_limits(
        rw.diagnostic_table(**cells, method="medcalc").ppv
    ) == pytest.approx((1, 0.735352, 1), abs=1e-6)
    table = rw.diagnostic_table(**cells)
    assert table.ppv.low == pytest.approx(rw.post_test_probability(0.04, table.lr_positive.low))


@settings(max_examples=15)
@given(st.tuples(*[st.integers(1, 500)] * 4), st.floats(0.5, 0.999))
def test_diagnostic_table_proportions_match_scipy(cells, confidence_level):
    tp, fp, fn, tn = cells
    counts = {
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
        "accuracy": (tp + tn, sum(cells)),
        "prevalence": (tp + fn, sum(cells)),
    }
    for method, scipy_method in (
        ("clopper-pearson", "exact"),
        ("log", "exact"),
        ("wilson", "wilson"),
    ):
        table = build_table(cells, method=method, confidence_level=confidence_level)
        for name, (successes, size) in counts.items():
            limits = stats.binomtest(successes, size).proportion_ci(confidence_level, scipy_method)
            assert get_value_and_limits(getattr(table, name)) == pytest.approx(
                (successes / size, *limits)
            )


@given(st.tuples(*[st.integers(1, 500)] * 4))
def test_diagnostic_table_log_ratios_match_scipy(cells):
    tp, fp, fn, tn = cells
    table = build_table(cells, method="log")
    if min(cells) >= 4:
        assert build_table(cells).odds_ratio == table.odds_ratio
    for actual, (numerator, denominator) in (
        (table.lr_positive, (tp, fp)),
        (table.lr_negative, (fn, tn)),
    ):
        risk = stats.contingency.relative_risk(numerator, tp + fn, denominator, fp + tn)
        assert get_value_and_limits(actual) == pytest.approx(
            (risk.relative_risk, *risk.confidence_interval())
        )
    odds = stats.contingency.odds_ratio([[tp, fp], [fn, tn]], kind="sample")
    assert get_value_and_limits(table.odds_ratio) == pytest.approx(
        (odds.statistic, *odds.confidence_interval())
    )


def test_diagnostic_table_ratio_matches_published_mover():
    # contingencytables' MOVER_R_Wilson_CI_ratio_2x2(perondi_2004).
    ratio = rw.diagnostic_table(tp=7, fn=27, fp=1, tn=33, method="wilson").lr_positive
    assert get_value_and_limits(ratio) == pytest.approx((7, 1.1537, 41.9763), abs=5e-5)


@given(st.tuples(*[st.integers(1, 60)] * 4), st.floats(-1, 1))
def test_divide_proportions_inverts_mover_difference(cells, correlation):
    first, second = (
        proportions.compute_wilson_interval(
            proportions.BinomialCounts(*np.array(counts, float)), Confidence.from_level(0.95)
        )
        for counts in (cells[:2], cells[2:])
    )
    ratio = proportions.divide_proportions(first, second, correlation)
    low = subtract_intervals(first, second.scale(ratio.low), correlation).low
    high = subtract_intervals(first, second.scale(ratio.high), correlation).high
    assert (low, high) == pytest.approx((0, 0), abs=1e-7)


@example((4, 4, 16, 96), 0.95)
@given(st.tuples(*[st.integers(0, 30)] * 4), st.floats(0.5, 0.999))
def test_diagnostic_table_ratios_and_youden_agree_on_significance(cells, confidence_level):
    table = build_table(cells, prevalence=0.2, confidence_level=confidence_level)
    is_informative = table.youden.low > 0
    assert (table.lr_positive.low > 1) == (table.lr_negative.high < 1) == is_informative
    assert (table.ppv.low > 0.2) == (table.npv.low > 0.8) == is_informative


def test_diagnostic_table_ratios_approach_log_interval():
    cells = (8000, 1000, 2000, 9000)
    default, textbook = build_table(cells), build_table(cells, method="log")
    for name in ("lr_positive", "lr_negative"):
        expected = pytest.approx(get_value_and_limits(getattr(textbook, name)), rel=2e-4)
        assert get_value_and_limits(getattr(default, name)) == expected


# Newcombe (1998), table II, method 10: J is a difference of two proportions.
@pytest.mark.parametrize(
    ("cells", "published"),
    [
        ((56, 48, 14, 32), (0.0524, 0.3339)),
        ((9, 3, 1, 7), (0.1705, 0.8090)),
        ((5, 0, 51, 29), (-0.0381, 0.1926)),
        ((10, 0, 0, 20), (0.6791, 1.0)),
    ],
)
def test_diagnostic_table_youden_matches_newcombe(cells, published):
    assert get_value_and_limits(build_table(cells, method="wilson").youden)[1:] == pytest.approx(
        published, abs=1e-4
    )


def test_modified_wilson_uses_poisson_limit_for_small_counts():
    # Brown, Cai and DasGupta (2001): the expected counts 0.051, 0.355 and 0.818.
    counts = proportions.BinomialCounts(np.arange(6.0), 100 - np.arange(6.0))
    confidence = Confidence.from_level(0.95)
    unmodified = proportions.compute_wilson_interval(counts, confidence)
    modified = proportions.compute_modified_wilson_interval(counts, confidence)
    assert modified.low[1:4] * 100 == pytest.approx([0.051, 0.355, 0.818], abs=1e-3)
    assert modified.low[[0, 4, 5]] == pytest.approx(unmodified.low[[0, 4, 5]])
    complement = proportions.compute_modified_wilson_interval(counts.complement(), confidence)
    assert complement.high == pytest.approx(1 - modified.low)


def assert_valid_table(table):
    for estimate in table.estimates.values():
        if math.isnan(estimate.value):
            assert "undefined because" in estimate.note
            assert np.isnan([estimate.low, estimate.high]).all()
            continue
        assert estimate.low <= estimate.value <= estimate.high
        if estimate.method not in ("given", "percentile"):
            assert estimate.low < estimate.high
            assert estimate.low > 0 or estimate.high < math.inf


@pytest.mark.parametrize("method", ["clopper-pearson", "wilson", "log", "medcalc"])
@pytest.mark.parametrize("prevalence", [None, 0.04])
def test_diagnostic_table_valid_for_all_small_counts(method, prevalence):
    for cells in itertools.product(range(5), repeat=4):
        assert_valid_table(build_table(cells, method=method, prevalence=prevalence))


@given(st.tuples(*[st.sampled_from([0, 1, 5, 10**4, 10**9, 10**12])] * 4), st.floats(0.5, 1 - 1e-9))
def test_diagnostic_table_valid_for_huge_and_unbalanced_counts(cells, confidence_level):
    assert_valid_table(build_table(cells, confidence_level=confidence_level))


@given(st.tuples(*[st.integers(0, 12)] * 4))
def test_diagnostic_table_symmetric_under_class_exchange(cells):
    table, exchanged = build_table(cells, prevalence=0.2), build_table(cells[::-1], prevalence=0.8)
    pairs = [("sensitivity", "specificity"), ("ppv", "npv")]
    for name, other_name in [
        *pairs,
        *((name, name) for name in ("youden", "odds_ratio", "accuracy")),
    ]:
        expected = pytest.approx(get_value_and_limits(getattr(exchanged, other_name)), nan_ok=True)
        assert get_value_and_limits(getattr(table, name)) == expected


def test_diagnostic_table_zero_cells_and_empty_margins():
    table = rw.diagnostic_table(tp=20, fp=0, fn=0, tn=30)
    assert (table.lr_positive.value, table.lr_negative.value) == (math.inf, 0)
    assert 1 < table.lr_positive.low < table.odds_ratio.low < math.inf
    assert table.lr_positive.method == "mover"
    assert "no subject tested positive" in rw.diagnostic_table(tp=0, fp=0, fn=4, tn=9).ppv.note
    negatives_only = rw.diagnostic_table(tp=0, fp=0, fn=0, tn=9)
    assert "no subject has the condition" in negatives_only.sensitivity.note
    assert negatives_only.specificity.value == 1


def test_diagnostic_table_repr_pickle_and_export():
    table = rw.diagnostic_table(tp=0, fp=0, fn=4, tn=9, prevalence=0.1)
    assert "no subject tested positive" in repr(table)
    assert "<table>" in table._repr_html_()
    assert pickle.loads(pickle.dumps(table)) == table
    exported = json.loads(json.dumps(table.to_dict(), allow_nan=False))
    assert (exported["tn"], exported["n_positive"], exported["ppv"]["value"]) == (9, 4, None)
    assert table.to_pandas().set_index("measure").low["specificity"] == table.specificity.low
    assert table.to_polars().shape == (11, 6)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"tp": -1}, ValueError, "tp must be a whole number"),
        ({"fn": 2.5}, ValueError, "fn must be a whole number"),
        ({"fp": math.nan}, ValueError, "fp must be a whole number"),
        ({"tn": "3"}, TypeError, "tn must be a whole number"),
        ({"tn": 2**53}, ValueError, "limit"),
        ({"tn": 10**10, "method": "medcalc"}, ValueError, "at most"),
        ({"prevalence": 0}, ValueError, "prevalence"),
        ({"prevalence": 4}, ValueError, "not a percentage"),
        ({"method": "wald"}, ValueError, "method"),
        ({"confidence_level": 95}, ValueError, "confidence_level"),
    ],
)
def test_diagnostic_table_rejects_invalid_input(change, error, message):
    with pytest.raises(error, match=message):
        rw.diagnostic_table(**PUBLISHED | change)
