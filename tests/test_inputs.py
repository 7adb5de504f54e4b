"""Every kind of column gives the result of a clean array, or an error that names the cause."""

import tracemalloc
from decimal import Decimal
from fractions import Fraction
from functools import partial

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw
from rocwise._data import encode_groups, read_column

Y, X, AUC = [0, 0, 1, 1, 0], [1, 3, 2, 4, 0], 5 / 6


class Tensor:
    """Like a PyTorch tensor, which must be detached before NumPy can read it."""

    def __init__(self, values, requires_grad=True):
        self.values, self.requires_grad = values, requires_grad

    def detach(self):
        return Tensor(self.values, requires_grad=False)

    def __array__(self, dtype=None, copy=None):
        assert not self.requires_grad
        return np.array(self.values)


def build_packed_field(values):
    records = np.zeros(len(values), [("pad", "u1"), ("value", "f8")])
    records["value"] = values
    return records["value"]


def build_misaligned_array(values):
    return np.frombuffer(b"\0" + np.array(values, float).tobytes(), float, offset=1)


COMPLETE = {
    "tuple": tuple,
    "reversed view": lambda v: np.array(v[::-1], float)[::-1],
    "one-column matrix": lambda v: np.array(v)[:, None],
    "packed field": build_packed_field,
    "misaligned": build_misaligned_array,
    "objects": lambda v: np.array(v, object),
    "decimals": lambda v: [Decimal(n) for n in v],
    "fractions": lambda v: [Fraction(n) for n in v],
    "tensor": Tensor,
    "pandas index": pd.Index,
    "pandas categorical": lambda v: pd.Series(pd.Categorical(v, [4, 3, 2, 1, 0])),
    "pandas sparse": lambda v: pd.Series(v, dtype="Sparse[int]"),
    "polars decimal": lambda v: pl.Series(v).cast(pl.Decimal(5, 2)),
}
NULLABLE = {
    "list": list,
    "pandas": pd.Series,
    "pandas objects": lambda v: pd.Series([pd.NA if n is None else n for n in v], dtype=object),
    "pandas nullable": lambda v: pd.Series(v, dtype="Int64"),
    "pandas nullable float": lambda v: pd.array(v, dtype="Float32"),
    "pandas arrow": lambda v: pd.Series(v, dtype="int64[pyarrow]"),
    "polars": pl.Series,
    "polars float": lambda v: pl.Series(v, dtype=pl.Float32),
    "arrow": pa.array,
    "arrow chunks": lambda v: pa.chunked_array([v[:2], v[2:]], pa.float64()),
    "arrow dictionary": lambda v: pa.array(v).dictionary_encode(null_encoding="encode"),
}
TEXT = {
    "list": list,
    "numpy objects": lambda v: np.array(v, object),
    "pandas": pd.Series,
    "pandas categorical": pd.Categorical,
    "polars": pl.Series,
    "polars categorical": lambda v: pl.Series(v, dtype=pl.Categorical),
    "arrow": pa.array,
}


@pytest.mark.parametrize("kind", COMPLETE | NULLABLE)
def test_roc_numeric_containers(kind):
    convert = (COMPLETE | NULLABLE)[kind]
    curve = rw.roc(convert(Y), convert(X), counts=convert([1] * 5))
    assert (curve.auc, curve.cutpoint().threshold) == (AUC, 1.5)
    assert rw.auc(convert(Y), convert(X)) == pytest.approx(AUC)


@pytest.mark.parametrize("kind", NULLABLE)
@pytest.mark.parametrize("argument", ["y_true", "y_score", "sample_weight", "cluster"])
def test_roc_null_in_each_argument(kind, argument):
    columns = {"y_true": Y, "y_score": X, "sample_weight": [1] * 5, "cluster": [1, 2, 3, 4, 5]}
    columns = {name: [*values, None if name == argument else 1] for name, values in columns.items()}
    columns[argument] = NULLABLE[kind](columns[argument])
    with pytest.raises(ValueError, match=f"{argument} has 1 missing.*position 5"):
        rw.roc(**columns)
    curve = rw.roc(**columns, nan_policy="omit")
    assert (curve.auc, curve.n_positive, curve.n_negative, curve.n_dropped) == (AUC, 2, 3, 1)


@pytest.mark.parametrize(
    "kind",
    [
        k
        for k in NULLABLE
        if k not in ("pandas", "pandas nullable float", "polars float", "arrow chunks")
    ],
)
def test_auc_nulls_keep_large_integers_exact(kind):
    assert rw.auc([0, 1, 0], NULLABLE[kind]([2**60, 2**60 + 1, None]), nan_policy="omit") == 1


@pytest.mark.parametrize("kind", TEXT)
def test_roc_text_labels(kind):
    labels = TEXT[kind](["well", "well", "mild", "grave", "well", None])
    curve = rw.roc(labels, [*X, 9], pos_label=["mild", "grave"], nan_policy="omit")
    assert (curve.auc, curve.pos_label) == (AUC, ("mild", "grave"))
    with pytest.raises(ValueError, match=r"besides pos_label=.mild., .*'grave'"):
        rw.auc(labels, [*X, 9], pos_label="mild", nan_policy="omit")
    with pytest.raises(TypeError, match="y_score must hold real numbers or ordered categories"):
        rw.auc([*Y, 0], labels, nan_policy="omit")


@pytest.mark.parametrize("convert", [np.array, *TEXT.values()])
def test_auc_two_or_three_labels_in_many_rows(convert):
    labels, x = ["a", "b"] * 4000, [0, 1] * 4000
    assert rw.auc(convert(labels), x, pos_label="b") == 1
    with pytest.raises(ValueError, match="'a', 'c'"):
        rw.auc(convert([*labels[:-1], "c"]), x, pos_label="b")


@pytest.mark.parametrize(
    "ratings",
    [
        pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True),
        pd.Categorical([3, 1, 2], [3, 2, 1], ordered=True),
        pl.Series(["low", "high", "mid"], dtype=pl.Enum(["low", "mid", "high"])),
        pa.DictionaryArray.from_arrays([0, 2, 1], ["low", "mid", "high"], ordered=True),
    ],
)
def test_auc_uses_declared_category_order(ratings):
    assert rw.auc([0, 1, 0], ratings) == 1


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_auc_column_names_in_data(frame):
    data = frame({"ill": Y, "Marker": X, "n": [1] * 5})
    assert rw.auc("ill", "Marker", counts="n", data=data) == rw.auc(Y, "Marker", data=data) == AUC
    with pytest.raises(ValueError, match="no column 'markr'; did you mean 'Marker'"):
        rw.roc("ill", "markr", data=data)


def test_roc_list_of_bools():
    curve = rw.roc([bool(label) for label in Y], X)
    assert curve.auc == AUC
    assert curve.pos_label is True


def test_roc_excludes_zero_count_rows():
    curve = rw.roc([*Y, 1, 1], [*X, 1.2, None], counts=[1, 1, 1, 1, 1, 0, 1], nan_policy="omit")
    assert curve.thresholds.tolist() == rw.roc(Y, X).thresholds.tolist()
    assert (curve.n_positive, curve.n_dropped) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"y_score": X[:-1]}, ValueError, "5 rows but y_score has 4"),
        ({"y_true": [], "y_score": []}, ValueError, "empty"),
        ({"y_true": ["a", "b", "a", "b", np.nan], "pos_label": "a"}, ValueError, "1 missing"),
        ({"y_true": [0, 1, -1, 1, 0]}, ValueError, "labels -1, 0, 1"),
        ({"y_true": [0, 1, 0.5, 1, 0]}, ValueError, "pos_label"),
        ({"pos_label": "1"}, ValueError, "does not occur"),
        ({"y_score": np.ones((5, 2))}, ValueError, "one column"),
        ({"y_score": np.array(X) * 1j}, TypeError, "real numbers"),
        ({"y_score": ["1", "3", "2", "4", "0"]}, TypeError, "real numbers"),
        ({"y_score": set(X)}, TypeError, "in order"),
        ({"y_score": range(10**12)}, ValueError, "limit of 4,000,000,000 rows"),
        ({"y_score": 3.0}, TypeError, "list, array or series"),
        ({"y_score": "x"}, TypeError, "data="),
        ({"y_score": "x", "data": pl.LazyFrame({"x": X})}, TypeError, "collect"),
        ({"direction": "auto"}, ValueError, "'higher', 'lower'"),
        ({"nan_policy": "propagate"}, ValueError, "'raise', 'omit'"),
        ({"counts": [1, 1, 1, 1, 0.5]}, ValueError, "as sample_weight"),
        ({"sample_weight": [1, 1, 1e-200, 1e-200, 1]}, ValueError, "negligible"),
        ({"counts": [1e300] * 5}, ValueError, "limit"),
        ({"sample_weight": [1, 1, 0, 0, 1]}, ValueError, "only one class once 2 rows"),
    ],
)
def test_roc_invalid_input_raises(arguments, error, message):
    with pytest.raises(error, match=message) as caught:
        rw.roc(**{"y_true": Y, "y_score": X} | arguments)
    assert isinstance(caught.value, rw.InputError | rw.InputTypeError)
    assert caught.value.parameter


def test_errors_have_fields():
    with pytest.raises(rw.InputError) as caught:
        rw.roc("y", "x", counts="n", data={"y": Y, "x": X, "n": [1, 1, -9, 1, 1]})
    assert (caught.value.parameter, caught.value.value) == ("counts", -9)
    assert "missing value" in caught.value.hint


def test_roc_error_for_detection_limit_does_not_advise_dropping():
    with pytest.raises(rw.InputTypeError, match=r"has '<0\.5'; .* is not missing"):
        rw.roc(Y, ["1", "3", "2", "4", "<0.5"])


DIAGNOSES = ["healthy", "benign", "cancer", "cancer", "healthy"]


@pytest.mark.parametrize("kind", TEXT)
@pytest.mark.parametrize("pos_label", ["cancer", None])
def test_roc_neg_label_lists_several_negatives(kind, pos_label):
    curve = rw.roc(TEXT[kind](DIAGNOSES), X, pos_label=pos_label, neg_label=["healthy", "benign"])
    assert (curve.auc, curve.pos_label, curve.neg_label) == (AUC, "cancer", ("healthy", "benign"))
    estimate = curve.auc_ci()
    assert "3 negative (label ('healthy', 'benign'))" in repr(estimate)
    assert estimate.to_dict()["neg_label"] == ["healthy", "benign"]


@pytest.mark.parametrize("y", [Y, np.array(Y), np.array(Y, bool)])
def test_roc_neg_label_overrides_binary_default(y):
    assert rw.roc(y, np.array(X), neg_label=1).auc == pytest.approx(1 - AUC)


def test_roc_label_lists_with_several_labels_each():
    curve = rw.roc([1, 2, 3, 4, 1], X, pos_label={3, 4}, neg_label=np.array([1, 2]))
    assert (curve.auc, curve.n_positive, curve.neg_label) == (AUC, 2, (1, 2))
    assert rw.roc(Y, X).neg_label is None


def test_roc_third_label_hint_gives_the_requested_comparison():
    with pytest.raises(rw.InputError) as caught:
        rw.roc(DIAGNOSES, X, pos_label="cancer")
    assert "pass neg_label=['healthy', 'benign']" in caught.value.hint


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos_label": "cancer", "neg_label": "healthy"}, "neither .*: 'benign'"),
        ({"pos_label": ["cancer", "benign"], "neg_label": DIAGNOSES[:2]}, "both contain 'benign'"),
        ({"neg_label": "healthy"}, r"pass pos_label=\['benign', 'cancer'\]"),
        ({"neg_label": "Healthy"}, "does not occur"),
        ({"pos_label": "cancer", "neg_label": []}, "neg_label is empty"),
        ({"neg_label": DIAGNOSES}, "only one class"),
    ],
)
def test_roc_invalid_label_lists_raise(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.roc(DIAGNOSES, X, **options)


def test_roc_pos_label_of_nanosecond_times():
    times = np.array(Y).astype("M8[ns]")
    assert rw.roc(times, X, pos_label=times[2]).auc == AUC


def test_compare_paired_direction_by_name():
    data = {"y": Y, "a": X, "b": [-value for value in X]}
    comparison = rw.compare_paired("y", "a", "b", data=data, direction={"b": "lower"})
    assert comparison.direction == ("higher", "lower")
    assert comparison.difference.value == 0
    with pytest.raises(rw.InputError, match=r"names 'B'.*the markers are 'a', 'b'"):
        rw.compare_paired("y", "a", "b", data=data, direction={"B": "lower"})
    with pytest.raises(rw.InputError, match="no names"):
        rw.compare_paired(Y, X, X, direction={"b": "lower"})


def test_compare_paired_direction_series_is_matched_by_name():
    data = {"y": Y, "a": X, "b": X}
    direction = pd.Series({"b": "lower", "a": "higher"})
    comparison = rw.compare_paired("y", "a", "b", data=data, direction=direction)
    assert comparison.direction == ("higher", "lower")


def build_ordered_chunks(*chunks):
    """Each chunk is a pair of its values and its dictionary."""
    return pa.chunked_array(
        pa.DictionaryArray.from_arrays([*map(order.index, values)], order, ordered=True)
        for values, order in chunks
    )


@pytest.mark.parametrize(
    "wrap", [lambda v: v, lambda v: pa.table({"x": v}), pd.arrays.ArrowExtensionArray]
)
@pytest.mark.parametrize("order", [["low", "mid", "high"], [3, 2, 1]])
def test_auc_merges_category_orders_of_chunks(order, wrap):
    low, mid, high = order
    chunks = build_ordered_chunks(([low, high], [low, high]), ([mid, high], order))
    assert rw.roc([0, 1, 0, 1], wrap(chunks)).auc == 1
    table = rw.auc_table([0, 1, 0, 1], X[:4], by=wrap(chunks))
    assert table["group"].tolist() == order


@pytest.mark.parametrize("second_order", [[2, 1], [1, 3]], ids=["conflicting", "incomplete"])
def test_auc_rejects_ambiguous_category_order_for_scores_only(second_order):
    chunks = build_ordered_chunks(([1, 2], [1, 2]), (second_order, second_order))
    with pytest.raises(rw.InputError, match="do not determine one order"):
        rw.auc([0, 1, 0, 1], chunks)
    assert rw.auc([0, 1, 0, 1], [1, 2, 1, 2], cluster=chunks, counts=chunks) == 1


def test_roc_merges_repeated_dictionary_entries():
    labels = pa.DictionaryArray.from_arrays([0, 2, 1, 1, 0], ["well", "ill", "well"])
    assert rw.roc(labels, X, pos_label="ill").auc == AUC


@pytest.mark.parametrize(
    "native",
    [
        pd.DataFrame({"x": pd.Categorical([3, 1, 2], [3, 2, 1], ordered=True)}),
        pl.DataFrame({"x": pl.Series(["3", "1", "2"], dtype=pl.Enum(["3", "2", "1"]))}),
        pa.table({"x": pa.DictionaryArray.from_arrays([0, 2, 1], [3, 2, 1], ordered=True)}),
    ],
    ids=["pandas", "polars", "arrow"],
)
def test_roc_keeps_category_order_through_narwhals(native):
    frame = nw.from_native(native)
    assert rw.roc([0, 1, 0], frame["x"]).auc == rw.roc([0, 1, 0], frame).auc == 1
    assert rw.roc([0, 1, 0], "x", data=frame).auc == 1


def test_roc_checks_pandas_index_through_narwhals():
    frame = pd.DataFrame({"y": Y, "x": X})
    with pytest.raises(rw.InputError, match="different pandas indexes"):
        rw.roc(frame.y, nw.from_native(frame.x.sort_values(), series_only=True))


def test_roc_rejects_dask_series():
    frame = pytest.importorskip("dask.dataframe").from_pandas(pd.DataFrame({"y": Y, "x": X}), 2)
    with pytest.raises(rw.InputTypeError, match="compute the whole frame"):
        rw.roc(frame.y, frame.x)


class ArrayWrapper:
    """An object that exposes its values only through `__array__`, as a netCDF variable does."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


MASKED = {
    "array": lambda v: v,
    "wrapper": ArrayWrapper,
    "list of scalars": list,
    "list of rows": lambda v: list(v[:, None]),
    "list of wrapped rows": lambda v: [*map(ArrayWrapper, v[:, None])],
    "object array": lambda v: np.fromiter(v, object),
}


@pytest.mark.parametrize("kind", MASKED)
@pytest.mark.parametrize("argument", ["y_true", "y_score", "counts", "sample_weight", "cluster"])
def test_roc_treats_masked_values_as_missing(kind, argument):
    columns = {"y_true": Y, "y_score": X, "counts": [1] * 5, "sample_weight": [1] * 5, "cluster": X}
    columns = {name: [*values, -999 if name == argument else 1] for name, values in columns.items()}
    columns[argument] = MASKED[kind](np.ma.masked_equal(columns[argument], -999))
    with pytest.raises(rw.InputError, match=f"{argument} has 1 missing.*position 5"):
        rw.roc(**columns)
    curve = rw.roc(**columns, nan_policy="omit")
    assert (curve.auc, curve.n_dropped) == (AUC, 1)


def test_auc_list_of_masked_rows_with_several_markers():
    rows = list(np.ma.masked_equal([[1, 1], [3, 3], [2, 2], [4, 4], [0, 0], [-999, -1]], -999))
    assert rw.auc([*Y, 1], rows, nan_policy="omit") == pytest.approx([AUC, 5 / 9])


def test_roc_masked_constant_among_text():
    labels = np.ma.masked_equal([*DIAGNOSES, "?"], "?")
    curve = rw.roc(list(labels), [*X, 9], neg_label=DIAGNOSES[:2], nan_policy="omit")
    assert (curve.auc, curve.n_dropped) == (AUC, 1)


def test_sensitivity_at_rejects_masked_rate():
    with pytest.raises(rw.InputError, match="specificity must lie"):
        rw.roc(Y, X).sensitivity_at(np.ma.array([0.5, 0.9], mask=[0, 1]))


class Bfloat16Tensor:
    """Like a PyTorch bfloat16 tensor, which NumPy can read only after `float()`."""

    dtype = "torch.bfloat16"

    def __init__(self, values):
        self.values = np.array(values, np.float32)
        self.shape, self.ndim = self.values.shape, self.values.ndim

    def detach(self):
        return self

    def float(self):
        return self.values

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Got unsupported ScalarType BFloat16")


def test_roc_bfloat16_tensor_in_every_role():
    y, x, ones = map(Bfloat16Tensor, (Y, X, [1] * 5))
    curve = rw.roc(y, x, counts=ones, sample_weight=ones, cluster=x)
    assert (curve.auc, curve.cutpoint().threshold) == (AUC, 1.5)


def test_cutpoint_threshold_separates_adjacent_bfloat16_scores():
    # In bfloat16, the midpoint of these two rounds to the upper one.
    low, high = 1 + 2**-7, 1 + 2**-6
    curve = rw.roc([0, 1], Bfloat16Tensor([low, high]))
    assert curve.cutpoint().threshold == low
    assert curve.at((low + high) / 2).tp == 0


DUPLICATE_FRAMES = {
    "pandas": lambda names, columns: pd.DataFrame(np.transpose(columns), columns=names),
    "arrow": lambda names, columns: pa.table(columns, names),
    "record batch": lambda names, columns: pa.record_batch(columns, names),
}


@pytest.mark.parametrize("kind", DUPLICATE_FRAMES)
def test_roc_rejects_duplicate_column_only_if_used(kind):
    data = DUPLICATE_FRAMES[kind](["y", "x", "note", "note"], [Y, X, X, Y])
    assert rw.roc("y", "x", data=data).auc == AUC
    assert rw.auc("y", ["x", "y"], data=data).tolist() == [AUC, 1]
    with pytest.raises(rw.InputError, match="more than one column named 'note'"):
        rw.roc("y", "note", data=data)


def test_auc_record_batch_of_markers():
    assert rw.auc(Y, pa.record_batch({"a": X, "b": Y})).tolist() == [AUC, 1]


HUGE = np.broadcast_to(np.uint8(0), 5 * 10**9)


@pytest.mark.parametrize(
    "column",
    [HUGE, HUGE[:, None], ArrayWrapper(HUGE), [HUGE], range(10**12), range(10**30)],
    ids=["array", "matrix", "wrapper", "nested", "range", "range beyond ssize_t"],
)
@pytest.mark.parametrize("argument", ["y_true", "y_score", "counts", "cluster"])
def test_roc_rejects_too_many_rows_without_copying(column, argument):
    tracemalloc.start()
    try:
        with pytest.raises(rw.InputError, match=f"{argument} has more than the limit"):
            rw.roc(**{"y_true": Y, "y_score": X, argument: column})
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@given(st.lists(st.integers(-(10**15), 10**15), min_size=2, max_size=6), st.integers(0, 25))
def test_roc_polars_decimals_match_python_decimals(integers, scale):
    decimals = [Decimal(integer).scaleb(-scale) for integer in integers]
    y = np.arange(len(decimals) + 1) % 2
    column = pl.Series([*decimals, None], dtype=pl.Decimal(38, scale))
    assert rw.roc(y, column, nan_policy="omit") == rw.roc(y, [*decimals, None], nan_policy="omit")


def test_auc_polars_decimals_beyond_float64_stay_distinct():
    assert rw.auc([0, 1], pl.Series([Decimal(1), 1 + Decimal("1e-20")])) == 1


IDS = np.random.default_rng(0).integers(0, 700, 6000)
ID_TEXT, ID_DATES = [f"patient {number:03}" for number in IDS], IDS.astype("M8[D]")
ID_COLUMNS = {
    **{name: partial(convert, ID_TEXT) for name, convert in TEXT.items()},
    "numpy text": lambda: np.array(ID_TEXT),
    "numpy bytes": lambda: np.array(ID_TEXT, "S"),
    "numpy variable-width text": lambda: np.array(ID_TEXT, "T"),
    "arrow text chunks": lambda: pa.chunked_array([ID_TEXT[:9], ID_TEXT[9:]]),
    "arrow text view": lambda: pa.array(ID_TEXT, pa.string_view()),
    "numpy dates": lambda: ID_DATES,
    "list of dates": ID_DATES.tolist,
    "pandas zoned times": lambda: pd.Series(ID_DATES).dt.tz_localize("UTC"),
    "polars dates": lambda: pl.Series(ID_DATES),
    "arrow dates": lambda: pa.array(ID_DATES),
}


@pytest.mark.parametrize("kind", ID_COLUMNS)
def test_text_and_date_ids_match_integer_ids(kind):
    ids, y = ID_COLUMNS[kind](), np.arange(6000) % 2
    x = np.random.default_rng(1).normal(y + IDS % 3)
    expected = rw.roc(y, x, cluster=IDS).auc_ci().se
    assert rw.roc(y, x, cluster=ids).auc_ci().se == pytest.approx(expected, rel=1e-12)
    np.testing.assert_array_equal(rw.auc_table(y, x, by=ids).auc, rw.auc_table(y, x, by=IDS).auc)


@pytest.mark.parametrize("kind", TEXT)
@given(labels=st.lists(st.none() | st.text("aé😀", max_size=9), min_size=1, max_size=300))
def test_read_column_round_trips_text(kind, labels):
    # The repetition reaches the code for long Polars columns, and the slice gives an offset.
    labels = ["", "a", *labels] * (5002 // len(labels) + 1 if kind == "polars" else 1)
    column = read_column("by", TEXT[kind](["first", *labels])[1:])
    is_missing = np.zeros(len(labels), bool) if column.missing is None else column.missing
    codes, groups = encode_groups(column.select_rows(~is_missing))
    assert is_missing.tolist() == [label is None for label in labels]
    assert groups == sorted(set(labels) - {None})
    assert [groups[code] for code in codes] == [label for label in labels if label is not None]
