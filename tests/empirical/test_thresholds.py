"""A reported threshold gives the reported rates, by the printed rule and by `curve.at`."""

import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from empirical import oracles
from hypothesis import assume, given
from hypothesis import strategies as st

import rocwise as rw

DIRECTIONS = [("higher", 1, operator.gt), ("lower", -1, operator.lt)]
CRITERIA = [
    {"criterion": "youden"},
    {"criterion": "youden", "cost_fn": 9, "prevalence": 0.5},
    {"criterion": "closest"},
    {"criterion": "maximin"},
    {"criterion": "min-specificity", "at_least": 0.5},
    {"criterion": "min-sensitivity", "at_least": 0.5},
]


def compute_rates(y, is_positive):
    return is_positive[y == 1].mean(), (~is_positive)[y == 0].mean()


def get_rates_at(curve, threshold):
    table = curve.at(threshold)
    return table.sensitivity.value, table.specificity.value


@pytest.mark.parametrize(("direction", "sign", "compare"), DIRECTIONS)
@given(
    sample=oracles.samples(8, st.sampled_from([-np.inf, 1.0, 2.0, np.inf])),
    options=st.sampled_from(CRITERIA),
)
def test_cutpoint_rates_follow_rule_with_infinite_scores(sample, options, direction, sign, compare):
    y, x, _ = sample
    assume(options["criterion"] != "min-sensitivity" or (x[y == 1] > -np.inf).mean() >= 0.5)
    curve = rw.roc(y, sign * x, direction=direction)
    cutpoint = curve.cutpoint(**options)
    expected = compute_rates(y, compare(sign * x, cutpoint.threshold))
    assert (cutpoint.sensitivity, cutpoint.specificity) == expected
    assert get_rates_at(curve, cutpoint.threshold) == expected
    assert len(set(cutpoint.ties)) == len(cutpoint.ties)


@pytest.mark.parametrize(("direction", "sign", "compare"), DIRECTIONS)
def test_cutpoint_excludes_point_without_threshold(direction, sign, compare):
    y, x = np.array([1, 1, 0, 0]), sign * np.array([-np.inf, 1, 2, 3])
    curve = rw.roc(y, x, direction=direction)
    cutpoint = curve.cutpoint()
    assert (cutpoint.threshold, cutpoint.ties) == (sign * np.inf, (sign * np.inf,))
    assert (cutpoint.sensitivity, cutpoint.specificity) == (0, 1)
    assert compute_rates(y, compare(x, cutpoint.threshold)) == (0, 1)
    assert get_rates_at(curve, curve.cutpoint_ci(rng=0).threshold) == (0, 1)
    with pytest.raises(rw.InputError, match="no threshold"):
        curve.cutpoint("min-sensitivity", at_least=0.9)


@pytest.mark.parametrize(("direction", "sign", "compare"), DIRECTIONS)
@pytest.mark.parametrize("threshold", [-np.inf, 1, 1.5, np.inf])
def test_at_follows_rule_with_infinite_scores(threshold, direction, sign, compare):
    y, x = np.array([1, 0, 1, 0, 1, 0]), np.array([-np.inf, -np.inf, 1, 2, np.inf, np.inf])
    curve = rw.roc(y, x, direction=direction)
    assert get_rates_at(curve, threshold) == compute_rates(y, compare(x, threshold))


@pytest.mark.parametrize("base", [1.0, 1e15, -3e-7])
def test_cutpoint_printed_threshold_separates_close_scores(base):
    x = np.sort(base * (1 + np.array([1e-14, 3e-14])))
    _, threshold_row, *_ = repr(rw.roc([0, 1], x).cutpoint()).splitlines()
    assert (x > float(threshold_row.split()[1])).tolist() == [False, True]


@pytest.mark.parametrize(
    ("x", "threshold"),
    [
        ([Decimal("0.1"), Decimal("0.2")], Decimal("0.1")),
        ([Fraction(1, 10), Fraction(1, 5)], Fraction(1, 10)),
        ([Decimal(1), 1 + Decimal("2e-25")], 1 + Decimal("1e-25")),
        ([2**80, 2**80 + 2], 2**80 + 1),
        (pd.Categorical([1, 2], ordered=True), 1.5),
    ],
)
def test_at_accepts_exact_number_types(x, threshold):
    assert get_rates_at(rw.roc([0, 1], x), threshold) == (1, 1)


def test_at_rejects_number_between_descending_categories():
    curve = rw.roc([0, 1], pd.Categorical([2, 1], [2, 1], ordered=True))
    with pytest.raises(rw.InputError, match=r"must be a category \(2, 1\)"):
        curve.at(1.5)
