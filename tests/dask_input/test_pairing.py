"""A row's label and score stay together, or the call raises."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocwise as rw

pytestmark = pytest.mark.usefixtures("scheduler")

ROW_COUNT = 600
_RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"id": _RNG.permutation(ROW_COUNT), "y": _RNG.integers(2, size=ROW_COUNT)})
FRAME["x"] = _RNG.normal(size=ROW_COUNT) + 2 * FRAME.y
FRAME["site"] = _RNG.integers(5, size=ROW_COUNT)
FRAME["n"] = _RNG.integers(1, 4, ROW_COUNT)
EXPECTED = rw.auc(FRAME.y, FRAME.x)
PAIRING_ERROR = "cannot be paired; pass the names of columns of one Dask data frame"


def merge_frames(frame=None, **options):
    """Join the scores, which are in another order, to the other columns."""
    frame = dd.from_pandas(FRAME, 4) if frame is None else frame
    scores = dd.from_pandas(FRAME[["id", "x"]].sort_values("x", ignore_index=True), 3)
    return frame.drop(columns="x").merge(scores, on="id", **options)


REORDERINGS = {
    "merge": lambda frame: merge_frames(frame, broadcast=False),
    "merge by tasks": lambda frame: merge_frames(frame, broadcast=False, shuffle_method="tasks"),
    "broadcast merge": lambda frame: merge_frames(frame, broadcast=True),
    "shuffle": lambda frame: frame.shuffle("site", ignore_index=True),
    "sort": lambda frame: frame.sort_values("site").reset_index(drop=True),
    "set_index": lambda frame: frame.assign(key=frame.site).set_index("key"),
    "repartition": lambda frame: frame.repartition(npartitions=6),
    "drop_duplicates": lambda frame: frame.drop_duplicates("id", split_out=2),
    "persist": lambda frame: frame.persist(),
}


def compute_from_one_array(frame):
    array = frame[["y", "x", "n"]].to_dask_array(lengths=True)
    return rw.dask.auc(array[:, 0], array[:, 1], counts=array[:, 2])


CALLS = {
    "names": lambda frame: rw.dask.auc("y", "x", counts="n", data=frame),
    "series": lambda frame: rw.dask.auc(frame.y, frame.x, counts=frame.n),
    "derived series": lambda frame: rw.dask.auc(frame.y > 0, 2 * frame.x, counts="n", data=frame),
    "one array": compute_from_one_array,
}


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from(list(REORDERINGS)), min_size=1, max_size=3),
    st.sampled_from(list(CALLS)),
)
def test_auc_after_any_reorderings_equals_auc_in_memory(reorderings, call):
    frame = dd.from_pandas(FRAME, 4)
    for name in reorderings:
        frame = REORDERINGS[name](frame)
    assert CALLS[call](frame) == rw.auc(FRAME.y, FRAME.x, counts=FRAME.n)


@pytest.mark.parametrize("call", CALLS)
def test_auc_after_a_merge(call):
    assert CALLS[call](merge_frames()) == rw.auc(FRAME.y, FRAME.x, counts=FRAME.n)


def test_auc_ci_of_filtered_series_after_a_merge():
    merged, rows = merge_frames(), FRAME[FRAME.site > 0]
    actual = rw.dask.auc_ci(merged.y[merged.site > 0], merged[merged.site > 0].x)
    assert actual.to_dict() == pytest.approx(rw.roc(rows.y, rows.x).auc_ci().to_dict(), abs=1e-12)


@pytest.mark.parametrize("reordering", ["merge", "merge by tasks", "shuffle", "sort", "set_index"])
@pytest.mark.parametrize(
    "select",
    [
        lambda frame: (frame.y.values, frame.x.values),
        lambda frame: (frame.y, frame.x.values),
        lambda frame: (dd.from_dask_array(frame.y.values), dd.from_dask_array(frame.x.values)),
        lambda frame: (frame.y.persist(), frame.x.persist()),
    ],
    ids=["arrays", "series and array", "series of arrays", "persisted series"],
)
def test_auc_rejects_columns_reordered_separately(reordering, select):
    with pytest.raises(ValueError, match=PAIRING_ERROR):
        rw.dask.auc(*select(REORDERINGS[reordering](dd.from_pandas(FRAME, 4))))


def test_auc_rejects_rechunking_after_a_partitionwise_merge():
    labels = dd.from_pandas(FRAME[["id", "y"]], 1)
    scores = FRAME[["id", "x"]].sort_values("x", ignore_index=True)
    first, second = (labels.merge(dd.from_pandas(scores, count), on="id") for count in (2, 3))
    y = first.y.to_dask_array(lengths=True)
    assert rw.dask.auc(y, first.x.to_dask_array(lengths=True)) == EXPECTED
    with pytest.raises(ValueError, match=PAIRING_ERROR):
        rw.dask.auc(y, second.x.to_dask_array(lengths=True))


def test_auc_pairs_separate_series_by_a_unique_index():
    y = dd.from_pandas(FRAME[["id", "y"]], 4).set_index("id", divisions=[0, 300, ROW_COUNT]).y
    scores = dd.from_pandas(FRAME.sort_values("x", ignore_index=True), 3)
    assert rw.dask.auc(y, scores.set_index("id", divisions=[0, 300, ROW_COUNT]).x) == EXPECTED
    assert rw.dask.auc(dd.from_pandas(FRAME.y, 3), dd.from_pandas(FRAME.x, 3)) == EXPECTED


@pytest.mark.parametrize(
    "x",
    [
        dd.from_pandas(FRAME.x, 2),
        dd.from_pandas(FRAME.x, 3).map_partitions(pd.Series.sort_values),
        dd.from_pandas(FRAME.x[1:], 3),
    ],
    ids=["partition count", "index", "length"],
)
def test_auc_rejects_misaligned_series(x):
    with pytest.raises(ValueError, match=PAIRING_ERROR):
        rw.dask.auc(dd.from_pandas(FRAME.y, 3), x)


def read_in_random_order(start):
    return FRAME[start : start + 200].sample(frac=1, ignore_index=True)


def test_auc_reads_an_unordered_source_once_for_all_columns():
    parts = [dask.delayed(read_in_random_order)(start) for start in (0, 200, 400)]
    frame = dd.from_delayed(parts, meta=FRAME[:0])
    assert rw.dask.auc(frame.y, frame.x) == EXPECTED
    array = da.concatenate([da.from_delayed(part.to_numpy(), (200, 5), float) for part in parts])
    assert rw.dask.auc(array[:, 1], array[:, 2]) == EXPECTED


def test_auc_of_arrays_indexed_by_one_permutation():
    y, x = (da.from_array(FRAME[name].to_numpy(), 250)[FRAME.id.to_numpy()] for name in "yx")
    assert rw.dask.auc(y, x) == EXPECTED


def test_auc_rejects_input_that_changes_between_passes(tmp_path):
    def read_fewer_rows_each_time():
        marker = tmp_path / "was_read"
        row_count = 400 if marker.exists() else 500
        marker.touch()
        return FRAME[:row_count]

    frame = dd.from_delayed([dask.delayed(read_fewer_rows_each_time)()], meta=FRAME[:0])
    with pytest.raises(ValueError, match="different rows"):
        rw.dask.auc("y", "x", data=frame)


def test_auc_of_series_from_parquet_files_of_different_widths(tmp_path):
    dd.from_pandas(FRAME[["y"]], 4).to_parquet(tmp_path / "labels")
    wide = FRAME.assign(comment=[str(index) * 50 for index in range(ROW_COUNT)])
    dd.from_pandas(wide, 4).to_parquet(tmp_path / "scores")
    y, x = dd.read_parquet(tmp_path / "labels").y, dd.read_parquet(tmp_path / "scores").x
    assert rw.dask.auc(y, x) == EXPECTED
