"""Cross-validated AUCs from out-of-fold scores."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw

METHODS = ["cv-adjusted", "cv-conservative", "delong", "ledell", "cvauc"]


def generate_sample(seed, row_count=60, fold_count=3, shift=1.0):
    rng = np.random.default_rng(seed)
    index = rng.permutation(row_count)
    y = index < 0.4 * row_count
    a, b = np.round(2 * rng.normal(shift * y, size=(2, row_count)))
    return y, a, b, index % fold_count


def compute_naive_placements(y, score, folds, weights=None, tie_credit=0.5):
    """Return each row's placement value within its fold."""
    weights = np.ones(len(y)) if weights is None else weights
    is_pair = (folds[:, None] == folds) & (y[:, None] != y)
    difference = (score[:, None] - score) * np.where(y, 1, -1)[:, None]
    credit = (difference > 0) + tie_credit * (difference == 0)
    return (credit * is_pair) @ weights / (is_pair @ weights)


def compute_naive_variance(y, placements, folds):
    groups = pd.Series(placements).groupby([folds, y])
    return (groups.var() / groups.size()).sum() / len(set(folds)) ** 2


def test_estimate_cv_auc_matches_cvauc_manual(reference):
    data = reference("admissions_cv")
    for method, se in {"cvauc": 0.01620238, "ledell": 0.0161926, "delong": 0.018122}.items():
        estimate = rw.estimate_cv_auc("y", "full", folds="fold", method=method, data=data)
        assert estimate.value == pytest.approx(0.9046473, abs=5e-8)
        assert estimate.se == pytest.approx(se, abs=5 * 10.0 ** (1 - len(str(se))))
    test = rw.compare_paired("y", "full", "small", folds="fold", method="delong", data=data)
    assert (test.auc[1].value, test.difference.se) == pytest.approx((0.789123, 0.023795), abs=5e-7)


@given(
    st.integers(0, 10**6), st.integers(25, 80), st.integers(2, 5), st.sampled_from([0, 0.5, 1.5])
)
def test_estimate_cv_auc_matches_oracle(seed, row_count, fold_count, shift):
    y, a, b, folds = generate_sample(seed, row_count, fold_count, shift)
    first, second = (compute_naive_placements(y, score, folds) for score in (a, b))
    fold_aucs = pd.Series(first[y]).groupby(folds[y]).mean().to_numpy()
    auc, variance = fold_aucs.mean(), compute_naive_variance(y, first, folds)
    expected = {"delong": variance, "cv-conservative": 2 * variance}
    expected["cv-adjusted"] = variance * (1 + min(1, 25 * variance / max(auc - 0.5, 1e-15) ** 2))
    for method, tie_credit in (("ledell", 0.5), ("cvauc", 0)):
        deviations = compute_naive_placements(y, a, folds, None, tie_credit) - fold_aucs[folds]
        squares = (deviations / np.where(y, y.mean(), 1 - y.mean())) ** 2
        expected[method] = pd.Series(squares).groupby(folds).mean().mean() / len(y)
    for method in METHODS if variance else []:
        estimate = rw.estimate_cv_auc(y, a, folds=folds, method=method)
        assert (estimate.value, estimate.se**2) == pytest.approx((auc, expected[method]))
        assert estimate.low <= estimate.value <= estimate.high
        assert estimate.method == method
    test = rw.compare_paired(y, a, b, folds=folds, method="delong")
    assert test.difference.se**2 == pytest.approx(compute_naive_variance(y, first - second, folds))


def test_estimate_cv_auc_with_weights_matches_oracle():
    y, a, _, folds = generate_sample(0)
    weights = np.random.default_rng(0).uniform(1, 5, len(y))
    placements = compute_naive_placements(y, a, folds, weights)
    aucs, variance = [], 0
    for fold in range(3):
        for rows in (y & (folds == fold), ~y & (folds == fold)):
            aucs.append(np.average(placements[rows], weights=weights[rows]))
            influence = weights[rows] * (placements[rows] - aucs[-1]) / weights[rows].sum() / 3
            variance += rows.sum() * influence.var(ddof=1)
    estimate = rw.estimate_cv_auc(y, a, folds=folds, sample_weight=weights, method="delong")
    assert (estimate.value, estimate.se**2) == pytest.approx((np.mean(aucs), variance))


def test_estimate_cv_auc_with_one_positive_per_fold_uses_variance_between_folds():
    y, folds = np.arange(40) < 5, np.arange(40) % 5
    score = np.random.default_rng(0).normal(y)
    aucs = compute_naive_placements(y, score, folds)[y]
    estimate = rw.estimate_cv_auc(y, score, folds=folds, method="delong")
    assert estimate.se**2 == pytest.approx(aucs.var(ddof=1) / 5)


@pytest.mark.parametrize("method", METHODS)
def test_estimate_cv_auc_counts_equal_repeated_rows(method):
    y, a, _, folds = generate_sample(1)
    counts = np.arange(len(y)) % 4
    actual = rw.estimate_cv_auc(y, a, folds=folds, counts=counts, method=method)
    y, a, folds = (column.repeat(counts) for column in (y, a, folds))
    expected = rw.estimate_cv_auc(y, a, folds=folds, method=method)
    assert actual.to_dict() == pytest.approx(expected.to_dict())


def test_estimate_cv_auc_with_duplicated_rows_as_clusters_keeps_se():
    y, a, _, folds = generate_sample(2)
    expected = rw.estimate_cv_auc(y, a, folds=folds)
    y, a, folds, cluster = (column.repeat(3) for column in (y, a, folds, np.arange(len(y))))
    actual = rw.estimate_cv_auc(y, a, folds=folds, cluster=cluster)
    assert (actual.value, actual.se, actual.note) == pytest.approx(
        (expected.value, expected.se, None)
    )
    assert (
        "several folds" in rw.estimate_cv_auc(y, a, folds=np.roll(folds, 1), cluster=cluster).note
    )


def test_estimate_cv_auc_invariant_to_each_folds_scale():
    y, a, _, folds = generate_sample(3)
    expected = rw.estimate_cv_auc(y, a, folds=folds)
    names = np.array(["a", "b", "c"])[folds]
    actual = rw.estimate_cv_auc(y, -(a * (1 + folds) + 9 * folds), folds=names, direction="lower")
    assert (actual.value, actual.low) == pytest.approx((expected.value, expected.low))


def test_estimate_cv_auc_omits_rows_without_fold():
    y, a, _, folds = generate_sample(4)
    names = [None, *map(str, folds[1:])]
    with pytest.raises(ValueError, match="folds has 1 missing"):
        rw.estimate_cv_auc(y, a, folds=names)
    actual = rw.estimate_cv_auc(y, a, folds=names, nan_policy="omit")
    expected = rw.estimate_cv_auc(y[1:], a[1:], folds=folds[1:])
    assert (actual.value, actual.se, actual.n_dropped) == (expected.value, expected.se, 1)


@pytest.mark.parametrize("method", METHODS)
def test_estimate_cv_auc_has_width_for_degenerate_scores(method):
    y, _, _, folds = generate_sample(5)
    for score, auc in ((y, 1), (0 * folds, 0.5)):
        estimate = rw.estimate_cv_auc(y, score, folds=folds, method=method)
        assert estimate.low < estimate.value == auc


@pytest.mark.parametrize("seed", range(5))
def test_compare_paired_with_folds_doubles_variance_without_signal(seed):
    y, a, b, folds = generate_sample(seed, 300, shift=0)
    published = rw.compare_paired(y, a, a + b, folds=folds, method="delong")
    test = rw.compare_paired(y, a, a + b, folds=folds)
    assert test.difference.se**2 == pytest.approx(2 * published.difference.se**2)
    assert test.auc[0] == rw.estimate_cv_auc(y, a, folds=folds)
    at_limit = rw.compare_paired(y, a, a + b, folds=folds, confidence_level=1 - test.pvalue)
    assert min(abs(at_limit.difference.low), abs(at_limit.difference.high)) < 1e-12


def test_estimate_cv_auc_covers_when_each_model_opposes_its_fold():
    # The class means are equal in the whole sample, so each training set has the opposite slope.
    y, folds = np.arange(1000) < 500, np.arange(1000) % 25
    marker = np.random.default_rng(0).normal(size=1000)
    marker[y] += marker[~y].mean() - marker[y].mean()
    slopes = [marker[y & (folds != k)].mean() - marker[~y & (folds != k)].mean() for k in folds]
    assert rw.estimate_cv_auc(y, slopes * marker, folds=folds, method="delong").high < 0.5
    assert rw.estimate_cv_auc(y, slopes * marker, folds=folds).high > 0.5


def test_cv_functions_reject_invalid_options():
    y, a, b, folds = generate_sample(6)
    with pytest.raises(ValueError, match="fold 7 has no negative"):
        rw.estimate_cv_auc(y, a, folds=np.where(y & (folds == 0), 7, folds + ~y * (folds == 0)))
    with pytest.raises(ValueError, match="from 2 to"):
        rw.estimate_cv_auc(y, a, folds=0 * folds)
    with pytest.raises(ValueError, match="all positive subjects are in one cluster"):
        rw.estimate_cv_auc(y, a, folds=folds, cluster=~y * folds)
    invalid = [
        ({"method": "ledell", "sample_weight": folds + 1}, "does not support sample_weight"),
        ({"method": "bootstrap"}, "does not support folds"),
        ({"fpr": (0, 0.2)}, "only the whole AUC"),
        ({"nan_policy": "available"}, "does not support nan_policy"),
        ({"method": "ledell", "folds": None}, "compares cross-validated"),
    ]
    for options, message in invalid:
        with pytest.raises(ValueError, match=message):
            rw.compare_paired(y, a, b, **{"folds": folds} | options)
    with pytest.raises(ValueError, match="survival outcome"):
        rw.estimate_cv_auc(rw.SurvivalOutcome(folds + 1, y, horizon=2), a, folds=folds)
