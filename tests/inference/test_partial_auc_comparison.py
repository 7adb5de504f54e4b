"""The analytic paired test of partial AUCs against numerical influence values."""

import numpy as np
import pytest

import rocwise as rw

SIZE = 44


def integrate_partial_auc(y, x, weights, low, high):
    """The area under the weighted polygon, over false-positive rates from `low` to `high`."""
    thresholds = np.append(np.inf, np.unique(x)[::-1])
    fpr, tpr = (
        (x[rows] >= thresholds[:, None]) @ weights[rows] / weights[rows].sum() for rows in (~y, y)
    )
    area = 0.0
    for x0, x1, y0, y1 in zip(fpr, fpr[1:], tpr, tpr[1:], strict=False):
        start, stop = max(x0, low), min(x1, high)
        if stop > start:
            area += (stop - start) * (y0 + (y1 - y0) * ((start + stop) / 2 - x0) / (x1 - x0))
    return area


def compute_numerical_se(y, a, b, weights, clusters, fpr):
    """Obuchowski's variance of the derivatives of the difference by each row's log weight."""

    def compute_difference(weights):
        return integrate_partial_auc(y, a, weights, *fpr) - integrate_partial_auc(
            y, b, weights, *fpr
        )

    influence = (
        np.array(
            [
                compute_difference(weights * (1 + step)) - compute_difference(weights * (1 - step))
                for step in 1e-6 * np.eye(len(y))
            ]
        )
        / 2e-6
    )
    negative, positive = (np.bincount(clusters, influence * rows) for rows in (~y, y))
    n0, n1, n = (len(np.unique(ids)) for ids in (clusters[~y], clusters[y], clusters))
    squares = n0 / (n0 - 1) * negative @ negative + n1 / (n1 - 1) * positive @ positive
    return np.sqrt(squares + 2 * n / (n - 1) * negative @ positive)


def generate_markers(seed, decimals):
    rng = np.random.default_rng(seed)
    y = np.arange(SIZE) % 2 == 1
    a, b = np.round(rng.normal(size=(2, SIZE)) + rng.normal(size=SIZE) + 1.5 * y, decimals)
    return y, a, b, rng


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_compare_paired_partial_auc_se(decimals, is_weighted, is_clustered):
    y, a, b, rng = generate_markers(decimals + is_weighted, decimals)
    weights = rng.uniform(0.5, 3, SIZE) if is_weighted else np.ones(SIZE)
    clusters = np.arange(SIZE) // 3 if is_clustered else np.arange(SIZE)
    design = {"sample_weight": weights} if is_weighted else {}
    design |= {"cluster": clusters} if is_clustered else {}
    fpr = (0.03, 0.37)
    test = rw.compare_paired(y, a, b, fpr=fpr, method="delong", **design)
    difference = integrate_partial_auc(y, a, weights, *fpr) - integrate_partial_auc(
        y, b, weights, *fpr
    )
    se = compute_numerical_se(y, a, b, weights, clusters, fpr)
    assert test.difference.value == pytest.approx(difference, abs=1e-12)
    assert test.difference.se == pytest.approx(se, rel=1e-6)
    assert test.statistic == pytest.approx(difference / se, rel=1e-6)


def test_compare_paired_partial_auc_full_range_equals_delong():
    y, a, b, _ = generate_markers(1, 1)
    expected = rw.compare_paired(y, a, b, method="delong")
    for axis in ("fpr", "tpr"):
        actual = rw.compare_paired(y, a, b, method="delong", **{axis: (0, 1)})
        assert actual.pvalue == pytest.approx(expected.pvalue, rel=1e-10)


def test_compare_paired_partial_auc_standardize_keeps_pvalue():
    y, a, b, _ = generate_markers(2, 9)
    raw, standardized = (
        rw.compare_paired(y, a, b, tpr=(0.62, 1), standardize=flag) for flag in (False, True)
    )
    first, second = (rw.roc(y, x).partial_auc(tpr=(0.62, 1), standardize=True) for x in (a, b))
    assert standardized.difference.value == pytest.approx(first - second)
    assert standardized.pvalue == pytest.approx(raw.pvalue)
