"""`Curve.at` and `Curve.tabulate_intervals`, against comparisons of the rows."""

import math
import operator
import pickle

import numpy as np
import pandas as pd
import pytest

import rocwise as rw

OPERATORS = {
    ("higher", False): operator.gt,
    ("higher", True): operator.ge,
    ("lower", False): operator.lt,
    ("lower", True): operator.le,
}


def get_cells(table):
    return table.tp, table.fp, table.fn, table.tn


@pytest.fixture
def sample():
    rng = np.random.default_rng(3)
    y = rng.random(120) < 0.4
    return y, rng.integers(1, 9, 120) + 2 * y


@pytest.mark.parametrize(("direction", "inclusive"), OPERATORS)
@pytest.mark.parametrize("dtype", [np.int64, np.float64, np.float32])
def test_at_equals_comparison_of_rows(sample, direction, inclusive, dtype):
    y, x = sample
    scale = 1 if dtype is np.int64 else 0.1
    scores = (x * scale).astype(dtype)
    curve = rw.roc(y, scores, direction=direction)
    for threshold in (-math.inf, 0, 1, 3, 3.5, 10, math.inf):
        expected = rw.diagnostic_test(y, OPERATORS[direction, inclusive](scores, threshold * scale))
        assert get_cells(curve.at(threshold * scale, inclusive)) == get_cells(expected)


@pytest.mark.parametrize("fit", [rw.binormal_roc, rw.bigamma_roc, rw.kernel_roc, rw.ordinal_roc])
def test_at_counts_rows_of_fitted_curve(sample, fit):
    curve, empirical = fit(*sample), rw.roc(*sample)
    assert curve.at(5, inclusive=True) == empirical.at(5, inclusive=True)
    assert curve.tabulate_intervals([3, 8]) == empirical.tabulate_intervals([3, 8])


def test_at_inclusive_states_rule(sample):
    table = rw.roc(*sample).at(5, inclusive=True)
    assert (table.threshold, table.to_dict()["rule"]) == (5, "score >= threshold")
    assert "positive when score >= threshold" in str(table)


def test_at_inclusive_with_categories():
    ratings = pd.Categorical(list("llmmhh"), list("lmh"), ordered=True)
    curve = rw.roc([0, 0, 0, 1, 1, 1], ratings)
    assert get_cells(curve.at("m", inclusive=True)) == (3, 1, 0, 2)
    assert curve.tabulate_intervals(["l", "m"]).n_positive.tolist() == [0, 1, 2]


def test_at_inclusive_at_detection_limits():
    y = [0, 0, 0, 1, 1, 1]
    curve = rw.roc(y, rw.parse_censored(["<1", "1", "2", "3", ">=9", ">=9"]))
    assert get_cells(curve.at(1, inclusive=True)) == (3, 2, 0, 1)
    assert get_cells(curve.at(9, inclusive=True)) == (2, 0, 1, 3)
    with pytest.raises(rw.InputError, match="classification is unknown"):
        rw.roc(y, rw.parse_censored(["<=1", "2", "2", "3", "4", "5"])).at(1, inclusive=True)


@pytest.mark.parametrize(("direction", "inclusive"), OPERATORS)
@pytest.mark.parametrize("keyword", ["counts", "sample_weight", "cluster"])
def test_tabulate_intervals_equals_test_of_membership(sample, direction, inclusive, keyword):
    y, x = sample
    design = {keyword: np.arange(120) % 17 + 1}
    table = rw.roc(y, x, direction=direction, **design).tabulate_intervals([3, 8], inclusive)
    indices = np.digitize(x, [3, 8], right=inclusive != (direction == "higher"))
    for index in range(3):
        expected = rw.diagnostic_test(y, indices == index, **design)
        ratio = expected.lr_positive
        actual = [table[name][index] for name in table.columns[1:6]]
        assert actual == pytest.approx(
            [expected.tp, expected.fp, ratio.value, ratio.low, ratio.high]
        )


def test_tabulate_intervals_log_method_equals_formula():
    counts = [50, 30, 20, 10, 30, 60]
    curve = rw.roc([0, 0, 0, 1, 1, 1], [1, 5, 9] * 2, counts=counts)
    table = curve.tabulate_intervals([3, 8], [False, True], method="log")
    margin = 1.959963984540054 * math.sqrt(1 / 60 - 1 / 100 + 1 / 20 - 1 / 100)
    assert table.interval.tolist() == ["≤ 3", "> 3 to < 8", "≥ 8"]
    assert table.likelihood_ratio == pytest.approx([0.2, 1, 3])
    assert (table.low[2], table.high[2]) == pytest.approx(3 * np.exp([-margin, margin]))
    assert pickle.loads(pickle.dumps(table)) == table


@pytest.mark.parametrize("thresholds", [[], [8, 3], [3, 3], [3.2, 3.1], [math.nan], [[1, 2]]])
def test_tabulate_intervals_rejects_invalid_thresholds(sample, thresholds):
    with pytest.raises(rw.InputError, match="threshold"):
        rw.roc(*sample).tabulate_intervals(thresholds)


def test_tabulate_intervals_with_survival_outcome(sample):
    y, x = sample
    outcome = rw.SurvivalOutcome(np.arange(120) % 23 + 1 + 5 * ~y, np.arange(120) % 4 > 0, 12)
    table = rw.roc(outcome, x).tabulate_intervals([3, 8])
    expected = rw.diagnostic_test(outcome, (x > 3) & (x <= 8)).lr_positive
    actual = table.likelihood_ratio[1], table.low[1], table.high[1]
    assert actual == pytest.approx((expected.value, expected.low, expected.high))
