import math

import numpy as np
import pytest

import rocwise as rw


def test_post_test_probability_matches_published_three_tests():
    assert rw.post_test_probability(0.15, 4.5, 0.4, 7.5) == pytest.approx(0.7043, abs=5e-5)


def test_post_test_probability_equals_predictive_values():
    table = rw.diagnostic_table(tp=36, fp=12, fn=4, tn=93)
    assert rw.post_test_probability(table.prevalence, table.lr_positive) == pytest.approx(36 / 48)
    assert rw.post_test_probability(table.prevalence, table.lr_negative) == pytest.approx(4 / 97)


def test_post_test_probability_limits_arrays_and_long_products():
    assert rw.post_test_probability(0.3) == pytest.approx(0.3)
    assert rw.post_test_probability(0.3, [0, math.inf]).tolist() == [0, 1]
    assert rw.post_test_probability(0.3, 1e300, 1e300, 1e-300, 1e-300) == pytest.approx(0.3)
    assert rw.post_test_probability(np.array([0.2, 0.5]), 4) == pytest.approx([0.5, 0.8])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((0, 2), ValueError, "prevalence"),
        ((15, 2), ValueError, "not a percentage"),
        ((0.1, -2), ValueError, "0 or more"),
        ((0.1, math.nan), ValueError, "0 or more"),
        ((0.1, 0, math.inf), ValueError, "both 0 and infinity"),
        ((0.1, "2"), TypeError, "likelihood_ratios"),
    ],
)
def test_post_test_probability_rejects_invalid_input(arguments, error, message):
    with pytest.raises(error, match=message):
        rw.post_test_probability(*arguments)


def test_post_test_probability_rejects_masked_and_mismatched_arrays():
    with pytest.raises(ValueError, match="masked"):
        rw.post_test_probability(0.1, np.ma.array([1, 2], mask=[False, True]))
    with pytest.raises(ValueError, match="likelihood_ratios must broadcast"):
        rw.post_test_probability(0.1, [1, 2], [1, 2, 3])
