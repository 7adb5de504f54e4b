"""Partial AUCs, operating points, cut-points and thresholds against exact oracles."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from empirical import oracles
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import rocwise as rw

tenths = st.integers(0, 10).map(lambda n: Fraction(n, 10))
ranges = st.lists(tenths, min_size=2, max_size=2, unique=True).map(sorted)
AT_LEAST = Fraction(7, 10)
CRITERIA = [
    ("youden", {}, lambda se, sp: se + sp),
    ("youden", {"cost_fn": 3, "cost_fp": 2, "prevalence": 0.2}, lambda se, sp: 3 * se + 8 * sp),
    ("closest", {}, lambda se, sp: -((1 - se) ** 2) - (1 - sp) ** 2),
    ("symmetry", {}, lambda se, sp: -abs(se - sp)),
    ("maximin", {}, min),
    ("product", {}, lambda se, sp: se * sp),
    ("min-sensitivity", {"at_least": 0.7}, lambda se, sp: sp if se >= AT_LEAST else -1),
    ("min-specificity", {"at_least": 0.7}, lambda se, sp: se if sp >= AT_LEAST else -1),
]


def build_equivalent_curves(y, x, weights):
    yield rw.roc(y, x, counts=weights)
    yield rw.roc(y, x, sample_weight=weights * 0.1)
    yield rw.roc(y.repeat(weights), -x.repeat(weights), direction="lower")


@given(oracles.samples(), ranges)
def test_partial_auc_matches_exact_integral(sample, bounds):
    low, high = bounds
    by_fpr = oracles.integrate_polygon(
        oracles.compute_vertices(*sample, "specificity"), 1 - high, 1 - low
    )
    by_tpr = oracles.integrate_polygon(oracles.compute_vertices(*sample, "sensitivity"), low, high)
    diagonal = (high**2 - low**2) / 2
    mcclish = (1 + (by_fpr - diagonal) / (high - low - diagonal)) / 2
    rate_range = float(low), float(high)
    for curve in build_equivalent_curves(*sample):
        assert curve.partial_auc(fpr=rate_range) == approx(by_fpr, abs=1e-14)
        assert curve.partial_auc(tpr=rate_range) == approx(by_tpr, abs=1e-14)
        assert curve.partial_auc(fpr=rate_range, standardize=True) == approx(mcclish, abs=1e-12)


@given(oracles.samples(), st.lists(tenths, min_size=1, max_size=6))
def test_sensitivity_at_and_specificity_at_match_exact_interpolation(sample, targets):
    rates = [float(target) for target in targets]
    for curve in build_equivalent_curves(*sample):
        for fixed, evaluate in [
            ("specificity", curve.sensitivity_at),
            ("sensitivity", curve.specificity_at),
        ]:
            vertices = oracles.compute_vertices(*sample, fixed)
            expected = [float(oracles.interpolate_height(vertices, target)) for target in targets]
            assert evaluate(rates).tolist() == approx(expected, abs=1e-13)
            assert isinstance(evaluate(rates[0]), float)


@pytest.mark.parametrize(("criterion", "options", "objective"), CRITERIA)
@given(sample=oracles.samples())
def test_cutpoint_and_ties_match_exhaustive_search(sample, criterion, options, objective):
    points = oracles.compute_operating_points(*sample)[::-1]
    max_objective = max(objective(se, sp) for _, se, sp in points)
    ties = [point for point in points if objective(*point[1:]) == max_objective]
    max_youden_ties = [
        point for point in ties if sum(point[1:]) == max(sum(tie[1:]) for tie in ties)
    ]
    threshold, sensitivity, specificity = max_youden_ties[(len(max_youden_ties) - 1) // 2]
    for curve, sign in zip(build_equivalent_curves(*sample), (1, 1, -1), strict=True):
        cutpoint = curve.cutpoint(criterion, **options)
        assert list(cutpoint.ties) == sorted(sign * tie[0] for tie in ties)
        assert cutpoint.threshold == sign * threshold
        assert (cutpoint.sensitivity, cutpoint.specificity) == approx(
            (sensitivity, specificity), abs=1e-14
        )
        assert cutpoint.between[0] <= cutpoint.threshold <= cutpoint.between[1]


def test_cutpoint_maximizes_youden_index_on_long_curve():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 5000)
    curve = rw.roc(y, rng.normal(size=5000) + y)
    assert curve.cutpoint().threshold == curve.thresholds[np.argmax(curve.tpr - curve.fpr)]


def generate_adjacent_values(dtype):
    """Runs of adjacent values, between which the dtype has no midpoint."""
    if np.dtype(dtype).kind == "f":
        anchors = np.array([-np.inf, -1, 0, 0.5, 1, np.finfo(dtype).max, np.inf], dtype)
        below = np.nextafter(anchors, -np.inf, dtype=dtype)
        with np.errstate(over="ignore"):
            return np.concatenate([anchors, below, np.nextafter(below, -np.inf, dtype=dtype)])
    limits = np.iinfo(dtype)
    starts = [limits.min, 0, limits.max - 3, *([2**52, 2**53, 2**60] if limits.bits == 64 else [])]
    return np.array([start + step for start in starts for step in (0, 1, 3)], dtype)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "i8", "u8"])
@pytest.mark.filterwarnings("ignore:overflow encountered in nextafter")
def test_thresholds_reproduce_rates_for_adjacent_values(dtype, direction):
    x = generate_adjacent_values(dtype)
    y = np.arange(len(x)) % 2
    curve = rw.roc(y, x, direction=direction)
    for point in range(len(curve.fpr) - 1):
        for threshold in (curve.thresholds[point], curve.thresholds.tolist()[point]):
            is_positive = x > threshold if direction == "higher" else x < threshold
            assert (is_positive[y == 0].mean(), is_positive[y == 1].mean()) == (
                curve.fpr[point],
                curve.tpr[point],
            )
    assert curve.thresholds[-1] == (-np.inf if direction == "higher" else np.inf)


@pytest.mark.parametrize(
    ("direction", "y", "last_negative"),
    [("higher", [0, 0, 1, 1], "mild"), ("lower", [1, 1, 0, 0], "bad")],
)
def test_cutpoint_of_ordered_categories_is_last_negative_category(direction, y, last_negative):
    order = ["none", "mild", "unused", "bad", "awful"]
    x = pd.Series(pd.Categorical(["none", "mild", "bad", "awful"] * 5, order, ordered=True))
    curve = rw.roc(y * 5, x, direction=direction)
    assert curve.auc == 1
    assert (curve.cutpoint().threshold, curve.cutpoint().between) == (
        last_negative,
        ("mild", "bad"),
    )
    interval = curve.cutpoint_ci(method="bootstrap", rng=0).threshold
    assert interval.value == last_negative
    assert order.index(interval.low) <= order.index(last_negative) <= order.index(interval.high)


@pytest.mark.parametrize(
    ("evaluate", "message"),
    [
        (lambda c: c.partial_auc(), "exactly one range"),
        (lambda c: c.partial_auc(fpr=(0.2, 0.1)), "low < high"),
        (lambda c: c.partial_auc(tpr=(90, 100)), "not a percentage"),
        (lambda c: c.sensitivity_at(np.nan), "specificity must lie"),
        (lambda c: c.cutpoint("best"), "criterion must be one of"),
        (lambda c: c.cutpoint("closest", cost_fn=2), "apply only to"),
        (lambda c: c.cutpoint(cost_fp=0), "cost_fp"),
        (lambda c: c.cutpoint("min-sensitivity"), "at_least"),
        (lambda c: c.cutpoint(at_least=0.9), "at_least applies"),
        (lambda c: c.auc_ci(method="delta"), "method must be one of"),
        (lambda c: c.auc_ci(confidence_level=95), "not a percentage"),
        (lambda c: c.auc_ci(method="bca", n_resamples=10**12), "n_resamples"),
        (lambda c: c.auc_ci(method="bca", rng=-1), "rng must be"),
    ],
)
def test_curve_invalid_options_raise(prostate, evaluate, message):
    with pytest.raises(ValueError, match=message):
        evaluate(rw.roc(*prostate))
