"""Edge cases on which other ROC tools have returned incorrect results."""

import numpy as np
import pandas as pd
import pytest
from empirical.oracles import METHODS
from pytest import approx

import rocwise as rw


@pytest.fixture(params=["lists", "arrays", "curve"])
def auc(request):
    """Each code path that computes an AUC."""
    return {
        "lists": rw.auc,
        "arrays": lambda y, x, **options: rw.auc(np.asanyarray(y), np.asanyarray(x), **options),
        "curve": lambda y, x, **options: rw.roc(y, x, **options).auc,
    }[request.param]


@pytest.mark.parametrize(
    ("y", "x", "expected"),
    [
        ([0, 0, 0, 1, 1, 1], [3, 5, 6, 1, 2, 4], 1 / 9),
        ([0, 0, 1, 1], [1e-12, 3e-12, 2e-12, 4e-12], 0.75),
        ([0, 1], [2**53, 2**53 + 1], 1),
        ([0, 1], [2**80, 2**80 + 1], 1),
        ([0, 0, 0, 1, 1, 1], [1, 0, 0, 1, 1, 0], 2 / 3),
        ([0, 0, 1], [7.0, 7.0, 7.0], 0.5),
        ([0, 1], [-0.0, 0.0], 0.5),
        ([0, 0, 1, 1], [1, 3, 2, np.inf], 0.75),
        ([-1, 1, -1, 1], [-np.inf, -np.inf, 1, np.inf], 0.625),
    ],
)
def test_auc_exact_values(auc, y, x, expected):
    assert auc(y, x) == expected


def test_auc_mixed_list_keeps_large_integers_exact():
    assert rw.auc([0, 0, 1], [0.5, 2**53, 2**53 + 1]) == 1


@pytest.mark.parametrize(
    ("y", "listed"),
    [(["Case", "Control"], "'Case', 'Control'"), ([1, 2], "1, 2"), ([-1, 0], "-1, 0")],
)
def test_auc_ambiguous_pos_label_raises(auc, y, listed):
    with pytest.raises(ValueError, match=f"labels {listed}.*pos_label"):
        auc(y, [1, 2])


def test_auc_one_class_raises(auc):
    with pytest.raises(ValueError, match="only one class"):
        auc([1, 1, 1], [1, 2, 3])


@pytest.mark.parametrize(
    "incomplete", [[0, 1, np.nan], [0, 1, None], np.ma.array([0, 1, 1], mask=[0, 0, 1])]
)
def test_auc_missing_values(auc, incomplete):
    for y, x in [(incomplete, [1, 2, 0]), ([0, 1, 0], incomplete)]:
        with pytest.raises(ValueError, match="1 missing"):
            auc(y, x)
        assert auc(y, x, nan_policy="omit") == 1


def test_auc_ci_large_sample_does_not_overflow():
    curve = rw.roc([0, 0, 1, 1] * 30_000, [1, 3, 2, 4] * 30_000)
    interval = curve.auc_ci(method="delong")
    assert curve.auc == 0.75
    assert (interval.low, interval.high) == approx((0.747171, 0.752829), abs=5e-7)


def test_auc_sums_float32_weights_in_float64(auc):
    weights = np.array([2**24, 1, 1, 1], np.float32)
    assert auc([0, 0, 1, 1], [4, 1, 2, 3], sample_weight=weights) == 1 / (2**24 + 1)


@pytest.mark.parametrize("option", ["counts", "sample_weight"])
@pytest.mark.parametrize("weight", [-1, -1e-300, np.inf])
def test_auc_invalid_weights_raise(auc, option, weight):
    with pytest.raises(ValueError, match=f"{option} must be finite and not negative"):
        auc([0, 1, 1], [1, 2, 3], **{option: [1, 1, weight]})


def test_cutpoint_separates_adjacent_doubles():
    x = np.array([0.5, np.nextafter(0.5, 1)])
    assert (x > rw.roc([0, 1], x).cutpoint().threshold).tolist() == [False, True]


def test_cutpoint_ties_are_not_averaged():
    cutpoint = rw.roc([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6]).cutpoint()
    assert (cutpoint.threshold, cutpoint.ties, cutpoint.youden) == (2.5, (2.5, 4.5), approx(2 / 3))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [(1, 1), (1, 9), (12, 7), (300, 500)])
def test_auc_ci_perfect_separation_has_positive_width(sizes, method):
    y = np.repeat([0, 1], sizes)
    weights = np.random.default_rng(0).random(len(y))
    for weight in (None, weights):
        interval = rw.roc(y, np.arange(len(y)), sample_weight=weight).auc_ci(method=method, rng=0)
        assert 0 < interval.low < interval.high == interval.value == 1
    assert rw.auc(y, np.arange(len(y)), sample_weight=weights) == 1


def test_auc_misaligned_series_raise():
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "x": [1, 4, 2, 3]})
    with pytest.raises(ValueError, match="different pandas indexes"):
        rw.auc(frame.y, frame.x.sort_values())
