import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from grouped.oracles import compute_pairwise_auc
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import rocwise as rw
from rocwise._core import streaming

SCORES = st.one_of(
    st.lists(st.floats(allow_nan=False) | st.floats(0, 1), min_size=2, max_size=60),
    st.lists(st.integers(-5, 5), min_size=2, max_size=60),
    st.lists(st.integers(2**60, 2**60 + 40), min_size=2, max_size=60),
    st.lists(st.integers(2**64 - 40, 2**64 - 1), min_size=2, max_size=60),
)


@given(SCORES, st.integers(2, 70), st.sampled_from(["higher", "lower"]), st.integers(0, 999))
def test_accumulator_is_independent_of_batching(scores, max_bins, direction, seed):
    rng, x = np.random.default_rng(seed), np.array(scores)
    y, counts = np.append([False, True], rng.random(len(x) - 2) < 0.5), rng.integers(1, 4, len(x))
    settings = {"direction": direction, "max_bins": max_bins}
    unsplit = rw.RocAccumulator(**settings).update(y.repeat(counts), x.repeat(counts))
    parts = [rw.RocAccumulator(**settings) for _ in range(3)]
    for rows in np.array_split(rng.permutation(len(x)), 7):
        parts[rng.integers(3)].update(y[rows], x[rows], counts=counts[rows])
    merged = parts[0].merge(pickle.loads(pickle.dumps(parts[1].merge(parts[2]))))
    assert merged.__getstate__() == unsplit.__getstate__()

    exact = compute_pairwise_auc(y if direction == "higher" else ~y, x, counts)
    low, high = unsplit.auc_bounds
    assert low <= exact <= high
    assert unsplit.is_exact == (len(set(scores)) <= max_bins)
    assert not unsplit.is_exact or low == high
    curve = unsplit.roc()
    assert curve.auc == unsplit.auc
    for threshold, tpr in zip(curve.thresholds.tolist()[:-1], curve.tpr, strict=False):
        predicted_positive = np.array(
            [s > threshold if direction == "higher" else s < threshold for s in scores]
        )
        assert counts[y & predicted_positive].sum() / counts[y].sum() == pytest.approx(tpr)


def test_roc_of_exact_accumulator_equals_roc_of_rows(prostate):
    curve, unsplit = rw.RocAccumulator().update(*prostate).roc(), rw.roc(*prostate)
    assert_array_equal(curve.thresholds, unsplit.thresholds)
    assert curve.auc_ci() == unsplit.auc_ci()
    assert curve.cutpoint_ci(rng=1, n_resamples=50) == unsplit.cutpoint_ci(rng=1, n_resamples=50)


@pytest.mark.parametrize(
    "transform",
    [
        lambda x: x,
        lambda x: 1e9 + x,
        lambda x: 1 / (1 + np.exp(-5 * x - 12)),
        lambda x: np.maximum(x - 1, 0),
    ],
)
def test_auc_bounds_are_narrow_beyond_max_bins(transform):
    rng = np.random.default_rng(0)
    y = rng.random(2_200_000) < 0.5
    x = transform(rng.normal(size=len(y)) + y)
    unsplit, batched = rw.RocAccumulator().update(y, x), rw.RocAccumulator()
    for start in range(0, len(y), 100_000):
        batched.update(y[start : start + 100_000], x[start : start + 100_000])
    low, high = unsplit.auc_bounds
    assert not unsplit.is_exact
    assert low <= rw.auc(y, x) <= high < low + 1e-4
    assert batched.auc_bounds == (low, high)


def test_update_keeps_the_scale_of_weights():
    stream = rw.RocAccumulator()
    stream.update([0, 1], [4, 2], sample_weight=[3e200, 1e200])
    stream.update([0, 1], [1, 3], sample_weight=[1e199, 1e199])
    assert stream.auc == pytest.approx(1 / 31)
    assert stream.roc().auc == stream.auc
    with pytest.raises(ValueError, match="need the rows"):
        stream.roc().auc_ci()
    with pytest.raises(ValueError, match="every batch or for none"):
        stream.update([0], [1])


def test_update_with_different_dtypes_and_reused_buffers():
    y, x = np.array([False]), np.array([2.0**53])
    stream = rw.RocAccumulator().update(y, x)
    y[0], x[0] = True, np.inf
    assert stream.update([1], [2**53 + 1]).auc == 1
    with pytest.raises(ValueError, match="one integer dtype"):
        stream.update([1], [0.5])
    assert rw.RocAccumulator().update([0, 1], [1, 1]).update([1], np.float32([1.5])).auc == 0.75


def test_update_rejects_inconsistent_batches():
    stream = rw.RocAccumulator(pos_label="ill").update(["well"], [1])
    with pytest.raises(ValueError, match="only one class"):
        stream.roc()
    with pytest.raises(ValueError, match="'well', 'Ill'"):
        stream.update(["Ill"], [2])
    with pytest.raises(ValueError, match="missing"):
        stream.update(["ill"], [np.nan])
    with pytest.raises(ValueError, match="same categories"):
        stream.update(["ill"], pd.Categorical(["high"], ordered=True))
    with pytest.raises(ValueError, match="same pos_label"):
        stream.merge(rw.RocAccumulator())
    assert (stream.n_positive, stream.n_negative) == (0, 1)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_binned_curve_at_is_exact_at_the_reported_threshold(direction):
    y, x = np.arange(200) % 2, np.random.default_rng(0).normal(size=200)
    curve = rw.RocAccumulator(max_bins=8, direction=direction).update(y, x).roc()
    exact = rw.roc(y, x, direction=direction)
    for threshold in [*x[:20], *curve.thresholds, -9, 9]:
        table = curve.at(threshold)
        expected = exact.at(table.threshold)
        assert (table.tp, table.fp) == (expected.tp, expected.fp)
    assert curve.at(9).threshold == 9


def test_update_rejects_cluster():
    with pytest.raises(ValueError, match="does not support cluster"):
        rw.RocAccumulator().update([0, 1], [1, 2], cluster=[0, 0])


@pytest.mark.parametrize("max_bins", [2**19, 20_500, 5000])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_auc_read_after_each_batch_equals_one_read(max_bins, is_weighted):
    rng = np.random.default_rng(0)
    y = rng.random(24_000) < 0.5
    x = (rng.normal(size=len(y)) + y).round(5)
    # The weights grow, so that their common scale changes.
    weights = np.exp(np.linspace(0, 20, len(y))) if is_weighted else None

    def add_rows(accumulator, rows):
        return accumulator.update(
            y[rows], x[rows], sample_weight=weights[rows] if is_weighted else None
        )

    actual = add_rows(rw.RocAccumulator(max_bins=max_bins), slice(20_000))
    for stop in range(20_020, len(y), 20):
        bounds = add_rows(actual, slice(stop - 20, stop)).auc_bounds
        if stop % 400 == 0:
            expected = add_rows(rw.RocAccumulator(max_bins=max_bins), slice(stop))
            assert bounds == pytest.approx(expected.auc_bounds, rel=0, abs=1e-13 * is_weighted)
            assert actual.is_exact == expected.is_exact


def test_auc_read_after_each_batch_does_not_merge_the_bins_each_time(monkeypatch):
    y = np.arange(60_000) % 2
    accumulator = rw.RocAccumulator().update(y, np.arange(len(y)))
    assert accumulator.is_exact
    monkeypatch.setattr(streaming, "merge_bins", None)
    monkeypatch.setattr(streaming, "count_pairs", None)
    aucs = [accumulator.update([0, 1], [-1 - index, 1e6 + index]).auc for index in range(100)]
    assert aucs[-1] == (30_000 * 30_001 / 2 + 100 * 60_100) / 30_100**2


def test_update_neg_label():
    accumulator = rw.RocAccumulator(neg_label=["healthy", "benign"])
    accumulator.update(["healthy"], [1]).update(["benign", "cancer"], [3, 2])
    other = rw.RocAccumulator(neg_label=["benign", "healthy"]).update(["cancer"], [4])
    curve = accumulator.merge(other).roc()
    assert (curve.auc, curve.pos_label) == (0.75, "cancer")
    with pytest.raises(ValueError, match="'cancer', 'unknown'"):
        accumulator.update(["unknown"], [5])
    with pytest.raises(ValueError, match="same neg_label"):
        accumulator.merge(rw.RocAccumulator())
    with pytest.raises(ValueError, match="neither"):
        rw.RocAccumulator(pos_label=1, neg_label=0).update([2], [1])


@pytest.mark.parametrize("step", [1, -1])
def test_update_keeps_the_category_order(step):
    batches = [
        pd.Categorical(["low", "high"], ["low", "high"], ordered=True),
        pd.Categorical(["mid", "high"], ["low", "mid", "high"], ordered=True),
    ]
    accumulator = rw.RocAccumulator()
    for scores in batches[::step]:
        accumulator.update([0, 1], scores)
    assert (accumulator.auc, accumulator.roc().cutpoint().threshold) == (1, "mid")
    with pytest.raises(ValueError, match="same order"):
        accumulator.update([0], pd.Categorical(["low"], ["high", "low"], ordered=True))


def test_update_keeps_masks():
    y, x = [0, 0, 1, 1, 1], np.ma.masked_equal([1, 3, -999, 2, 4], -999)
    accumulator = rw.RocAccumulator(nan_policy="omit").update(y, x)
    assert (accumulator.auc, accumulator.n_dropped) == (0.75, 1)


def test_update_rejects_scores_that_float64_could_merge_across_batches():
    accumulator = rw.RocAccumulator().update([0], [Decimal("0.1")]).update([1], [Decimal("0.2")])
    assert accumulator.auc == 1
    scores = [[Decimal("0.10000000000000000001")]]
    if np.finfo(np.longdouble).nmant > 52:
        scores.append(1 + np.longdouble([2**-60]))
    for score in scores:
        with pytest.raises(TypeError, match="could compare equal"):
            accumulator.update([1], score)


def test_auc_rejects_a_class_of_negligible_weight():
    accumulator = rw.RocAccumulator().update([0], [1], sample_weight=[1e200])
    with pytest.raises(ValueError, match="negligible"):
        accumulator.update([1], [2], sample_weight=[1e-200]).roc()
