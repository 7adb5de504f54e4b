import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from grouped.oracles import compute_pairwise_auc
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import rocwise as rw
from rocwise._inference.auc_intervals import AUC_METHODS as METHODS


def generate_markers(rows=120, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3 == 0
    return y, np.round(rng.normal(size=(rows, columns)) + y[:, None], 1)


def compute_expected_aucs(y, x):
    return [compute_pairwise_auc(y, column) for column in x.T]


def misalign(x):
    buffer = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    buffer[...] = x
    return buffer


LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "misaligned": misalign,
    "big-endian": lambda x: x.astype(">f8"),
    "float16": lambda x: x.astype(np.float16),
    "long double": lambda x: x.astype(np.longdouble),
    "int8": lambda x: np.rint(10 * x).astype(np.int8),
    "huge integers": lambda x: np.rint(10 * x).astype(np.int64) + 2**60,
    "lists": lambda x: x.tolist(),
    "pandas": pd.DataFrame,
    "mixed pandas": lambda x: pd.DataFrame(x).astype({0: "float32", 1: "Float64"}),
    "polars": pl.DataFrame,
    "arrow": lambda x: pa.table({str(i): column for i, column in enumerate(x.T)}),
    "dict": lambda x: dict(enumerate(x.T)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_auc_of_each_column_in_any_layout(layout):
    y, x = generate_markers(columns=37)
    assert_allclose(rw.auc(y, LAYOUTS[layout](x)), compute_expected_aucs(y, x), rtol=1e-14)


def test_auc_of_a_one_column_matrix_is_an_array():
    assert rw.auc([0, 0, 1, 1], np.array([[1], [3], [2], [4]])).tolist() == [0.75]


def test_auc_by_names_with_directions_and_weights():
    y, x = generate_markers(columns=2)
    weights = np.arange(len(y)) % 4
    data = pl.DataFrame({"y": y, "a": x[:, 0], "b": x[:, 1], "w": weights})
    expected = [
        compute_pairwise_auc(y, x[:, 1], weights),
        compute_pairwise_auc(y, -x[:, 0], weights),
    ]
    for option in ("counts", "sample_weight"):
        aucs = rw.auc("y", ["b", "a"], direction=["higher", "lower"], data=data, **{option: "w"})
        assert_allclose(aucs, expected, rtol=1e-14)


@pytest.mark.parametrize(
    "set_missing",
    [
        lambda x, missing: np.where(missing, np.nan, x),
        lambda x, missing: np.asfortranarray(np.where(missing, np.nan, x)),
        lambda x, missing: np.ma.array(np.rint(10 * x).astype(int), mask=missing),
        lambda x, missing: pd.DataFrame(np.rint(10 * x)).astype("Int64").mask(missing),
        lambda x, missing: np.where(missing, None, x),
    ],
)
def test_auc_missing_score_affects_one_column(set_missing):
    y, x = generate_markers()
    missing = np.random.default_rng(1).random(x.shape) < 0.2
    missing[:, 0] = False
    for call in (rw.auc, rw.auc_table):
        with pytest.raises(ValueError, match=rf"column 1\) has {missing[:, 1].sum()} missing"):
            call(y, set_missing(x, missing))
    expected = [
        compute_pairwise_auc(y[~mask], column[~mask])
        for column, mask in zip(x.T, missing.T, strict=True)
    ]
    assert_allclose(rw.auc(y, set_missing(x, missing), nan_policy="omit"), expected, rtol=1e-14)
    table = rw.auc_table(y, set_missing(x, missing), nan_policy="omit")
    assert_allclose(table.auc, expected, rtol=1e-14)
    assert_array_equal(table["n_dropped"], missing.sum(axis=0))


def test_auc_table_invalid_input():
    y, x = generate_markers()
    with pytest.raises(ValueError, match="only one class"):
        rw.auc(np.ones(len(y)), x)
    with pytest.raises(ValueError, match="120 rows but y_score has 5"):
        rw.auc(y, x.T)
    with pytest.raises(ValueError, match="no columns"):
        rw.auc(y, x[:, :0])
    with pytest.raises(ValueError, match="2 entries for 5 markers"):
        rw.auc(y, x, direction=["higher", "lower"])
    with pytest.raises(ValueError, match="different pandas indexes"):
        rw.auc(pd.Series(y), pd.DataFrame(x).sort_values(0))
    with pytest.raises(ValueError, match="method must be one of"):
        rw.auc_table(y, x, method="bca")
    with pytest.raises(ValueError, match="by has 1 missing"):
        rw.auc_table(y, x, by=[None] + ["a"] * 119)
    with pytest.raises(ValueError, match="limit of 50,000,000"):
        rw.auc_table(np.arange(8000) % 2, np.zeros((8000, 7000), np.uint8), by=np.arange(8000))
    x[y, 3] = np.nan
    with pytest.raises(ValueError, match=r"column 3\) has only one class"):
        rw.auc(y, x, nan_policy="omit")


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(1, 400),
    groups=st.integers(1, 6),
    method=st.sampled_from([None, *METHODS]),
    extras=st.sets(st.sampled_from(["counts", "sample_weight", "cluster"])),
)
def test_auc_table_row_equals_auc_ci(seed, rows, groups, method, extras):
    rng = np.random.default_rng(seed)
    y, x = generate_markers(rows, 2, seed)
    x[rng.random(x.shape) < 0.1] = np.nan
    by, directions = rng.integers(groups, size=rows), ["higher", "lower"]
    design = {
        "counts": rng.integers(1, 4, rows),
        "sample_weight": rng.random(rows) + 0.1,
        "cluster": rng.integers(40, size=rows),
    }
    interval = {"method": method, "confidence_level": 0.9}
    table = rw.auc_table(
        y, x, by, direction=directions, nan_policy="omit", **interval,
        **{name: design[name] for name in extras},
    )  # fmt: skip
    assert len(table) == 2 * len(set(by))
    for row in table.to_pandas().itertuples():
        selected = (by == row.group) & ~np.isnan(x[:, row.marker])
        if len(set(y[selected])) < 2:
            assert np.isnan([row.auc, row.low, row.high]).all()
            assert "no " in row.note
            continue
        options = {name: design[name][selected] for name in extras}
        curve = rw.roc(
            y[selected], x[selected, row.marker], direction=directions[row.marker], **options
        )
        expected = curve.auc_ci(**interval)
        se = np.nan if expected.se is None else expected.se
        assert_allclose(
            [row.auc, row.low, row.high, row.se],
            [expected.value, expected.low, expected.high, se],
            atol=1e-12,
        )
        assert (row.n_positive, row.n_negative) == (curve.n_positive, curve.n_negative)
        assert table.note[row.Index] == expected.note


def test_auc_table_several_keys_with_dropped_rows():
    data = {
        "y": [0, 1, None, 1, 0, None, 1, 0],
        "x": [1, 2, 3, 4, 5, 6, 7, 8],
        "site": ["b", "b", "b", "a", "a", "a", None, "b"],
        "sex": ["f", "f", "f", "f", "f", "m", "f", "m"],
    }
    table = rw.auc_table("y", "x", by=["site", "sex"], data=data, nan_policy="omit")
    assert table.group.tolist() == [("a", "f"), ("a", "m"), ("b", "f"), ("b", "m")]
    assert_array_equal(table.auc, [0, np.nan, 1, np.nan])
    assert table.note[[1, 3]].tolist() == ["no subjects", "only one class: no positives"]
    assert table["n_dropped"].tolist() == [0, 1, 1, 0]
    assert table.n_dropped == 3
    assert pickle.loads(pickle.dumps(table)) == table
    assert json.loads(json.dumps(table.to_dict(), allow_nan=False))["marker"] == ["x"] * 4
    assert table.to_polars().height == 4


@pytest.mark.parametrize(("rows", "columns", "groups"), [(1_100_000, 2, 300), (3000, 400, 3)])
def test_auc_table_is_independent_of_thread_count(rows, columns, groups, at_each_thread_count):
    rng = np.random.default_rng(0)
    y, x = rng.random(rows) < 0.3, rng.normal(size=(rows, columns))
    by = rng.integers(groups, size=rows)
    first, *others = at_each_thread_count(lambda: rw.auc_table(y, x, by))
    assert all(other == first for other in others)
    last = by == groups - 1
    assert first.auc[-1] == pytest.approx(compute_pairwise_auc(y[last], x[last, -1]), abs=1e-14)
    assert rw.auc(y, x)[-1] == rw.auc(y, x[:, -1])


def test_auc_table_by_list_of_labels_names_or_columns():
    data = pd.DataFrame({"y": [0, 1] * 4, "x": [1, 2, 4, 3] * 2, "g": list("xxxxyyyy")})
    data["h"] = [0, 0, 1, 1] * 2

    def build_table(by):
        return rw.auc_table("y", X="x", by=by, data=data)

    assert build_table(list(data.g)) == build_table("g")
    assert build_table([data.g, data.h]) == build_table(["g", "h"])


def test_auc_table_more_groups_than_one_batch():
    """Each group is one pair, which is concordant unless its number is a multiple of 3."""
    rw.set_threads(1)
    group, y = np.divmod(np.arange(280_000), 2)
    table = rw.auc_table(y, np.where(group % 3, y, -y), group)
    rw.set_threads(None)
    assert np.array_equal(table.auc, np.arange(140_000) % 3 > 0)
    assert np.array_equal(table.low[3:], table.low[:-3])


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_auc_direction_by_name(container):
    data = container({"y": [0, 0, 1, 1], "a": [1.0, 3, 2, 4], "b": [4.0, 3, 2, 1]})
    options = {"direction": {"b": "lower"}, "data": data}
    assert rw.auc("y", ["b", "a"], **options).tolist() == [1, 0.75]
    assert rw.auc("y", "b", **options) == 1
    table = rw.auc_table("y", ["a", "b"], **options)
    assert (table.auc.tolist(), table.direction) == ([0.75, 1], ("higher", "lower"))
    with pytest.raises(ValueError, match="direction names 'c'"):
        rw.auc("y", ["a", "b"], direction={"c": "lower"}, data=data)


def test_auc_neg_label():
    y, x = ["healthy", "benign", "cancer", "cancer"], np.array([1, 3, 2, 4])
    options = {"pos_label": "cancer", "neg_label": ["healthy", "benign"]}
    assert rw.auc(y, x, **options) == 0.75
    assert rw.auc(y, x[:, None], **options).tolist() == [0.75]
    assert rw.auc_table(y, x, **options).auc.tolist() == [0.75]
    assert rw.auc(np.array([0, 0, 1, 1]), x, neg_label=1) == 0.25


def test_auc_keeps_the_mask_behind_an_array_method():
    class MaskedMatrix:
        shape, ndim = (5, 1), 2

        def __array__(self, dtype=None, copy=None):
            return np.ma.masked_equal([[1], [3], [-999], [2], [4]], -999)

    assert rw.auc([0, 0, 1, 1, 1], MaskedMatrix(), nan_policy="omit").tolist() == [0.75]


def test_auc_table_schema_is_independent_of_notes():
    y, x = [0, 0, 1, 1], [1, 3, 2, 4]
    tables = [rw.auc_table(y, x, by) for by in (list("abab"), list("aabb"), None)]
    actual = pl.concat([table.to_polars() for table in tables])
    assert actual["note"].is_null().to_list() == [True, True, False, False, True]
    assert len({pa.table(table.to_pandas()).schema.remove_metadata() for table in tables}) == 1


def test_auc_table_several_keys_to_parquet(tmp_path):
    data = {"y": [0, 1, 0, 1], "x": [1, 2, 4, 3], "site": list("aabb"), "marker": [7, 7, 8, 8]}
    table = rw.auc_table("y", "x", by=["site", "marker"], data=data)
    table.to_pandas().to_parquet(tmp_path / "pandas.parquet")
    table.to_polars().write_parquet(tmp_path / "polars.parquet")
    for path in tmp_path.iterdir():
        actual = pl.read_parquet(path).select("marker", "site", "by_marker", "auc")
        assert actual.rows() == [("x", "a", 7, 1), ("x", "b", 8, 0)]
