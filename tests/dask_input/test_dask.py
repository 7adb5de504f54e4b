import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import rocwise as rw
import rocwise.dask
from rocwise._distributed.ranges import count_partition
from rocwise._streaming.batches import Batch, BatchMetadata

pytestmark = pytest.mark.usefixtures("scheduler")

#: Skewed, empty and (as the labels are sorted) one-class partitions.
CHUNKS = ((0, 3, 15_000, 0, 4_000, 997),)


def generate_rows():
    y = np.arange(20_000) >= 16_000
    return y, np.random.default_rng(0).normal(size=len(y)) + y


@pytest.mark.parametrize(
    "transform",
    [lambda x: x, np.round, np.zeros_like, lambda x: (100 * x).astype(np.int64) + 2**60],
)
def test_auc_ci_equals_auc_ci_in_memory(transform):
    y, x = generate_rows()
    actual = rocwise.dask.auc_ci(da.from_array(y, 7000), da.from_array(transform(x), CHUNKS))
    expected = rw.roc(y, transform(x)).auc_ci()
    assert actual.to_dict() == pytest.approx(expected.to_dict() | {"pos_label": 1}, abs=1e-12)


def test_auc_ci_of_a_frame_with_text_labels_missing_scores_and_weights():
    y, x = generate_rows()
    x[::50] = np.nan
    frame = pd.DataFrame({"y": np.where(y, "ill", "well"), "x": x, "n": np.arange(len(y)) % 3})
    frame["w"] = 1e30 * np.arange(len(y)) ** 4.0
    lazy = dd.from_pandas(frame, npartitions=5)
    options = {"pos_label": "ill", "direction": "lower", "nan_policy": "omit", "counts": "n"}
    actual = rocwise.dask.auc_ci("y", "x", data=lazy, method="delong", **options)
    expected = rw.roc("y", "x", data=frame, **options).auc_ci(method="delong")
    assert actual.to_dict() == pytest.approx(expected.to_dict(), abs=1e-12)
    weighted = rocwise.dask.auc(lazy.y, lazy.x, sample_weight=lazy.w, data=lazy, **options)
    assert weighted == pytest.approx(
        rw.auc("y", "x", sample_weight="w", data=frame, **options), abs=1e-12
    )


@pytest.mark.parametrize(
    ("y", "x", "message"),
    [
        ([1, 1, 1, 1], [1, 2, 3, 4], "only one class"),
        ([0, 1, -1, 1], [1, 2, 3, 4], "labels 0, -1"),
        ([0, 1, 0, 1], [1, 2, np.nan, 4], "missing"),
        ([0, 1, 0, 1], [1, 2, 3], "same length"),
    ],
)
def test_auc_invalid_input(y, x, message):
    with pytest.raises(ValueError, match=message):
        rocwise.dask.auc(da.from_array(y, 2), da.from_array(x, 2))


def test_count_partition_misaligned_arrays():
    scores = np.zeros(17, np.uint8)[1:].view(np.float64)
    scores[:] = 1, 2
    batch = Batch(np.array([False, True]), scores, scores), BatchMetadata()
    assert count_partition(batch, BatchMetadata(), np.array([0]))["weight"].tolist() == [-1, 2]


def test_auc_ci_neg_label():
    frame = pd.DataFrame({"y": ["healthy", "benign", "cancer", "cancer"], "x": [1, 3, 2, 4]})
    lazy = dd.from_pandas(frame, npartitions=4)
    actual = rocwise.dask.auc_ci("y", "x", neg_label=["healthy", "benign"], data=lazy)
    assert (actual.value, actual.pos_label) == (0.75, "cancer")
    with pytest.raises(ValueError, match="'benign', 'cancer'"):
        rocwise.dask.auc("y", "x", neg_label="healthy", data=lazy)


def test_auc_keeps_masks_through_rechunking():
    x = da.from_array(np.ma.masked_equal([1, 3, -999, 2, 4], -999), 3)
    y = da.from_array([0, 0, 1, 1, 1], 2)
    assert rocwise.dask.auc(y, x, nan_policy="omit") == 0.75
    with pytest.raises(ValueError, match="missing"):
        rocwise.dask.auc(y, x)
    y = da.from_array(np.ma.masked_equal([0, 0, 9, 1, 1], 9), 2)
    assert rocwise.dask.auc(y, da.from_array([1, 3, 0, 2, 4], 3), nan_policy="omit") == 0.75


def test_auc_keeps_the_category_order_across_partitions():
    def build_frame(y, grades, categories):
        return pd.DataFrame({"y": y, "x": pd.Categorical(grades, categories, ordered=True)})

    first = build_frame([0, 1], ["low", "high"], ["low", "high"])
    second = build_frame([0, 1], ["mid", "high"], ["low", "mid", "high"])
    frame = dd.from_delayed(
        [dask.delayed(first), dask.delayed(second)], meta=second[:0], verify_meta=False
    )
    assert rocwise.dask.auc("y", "x", data=frame) == 1
