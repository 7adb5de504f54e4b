"""Properties of all results: immutability, pickling, printing and export."""

import copy
import json
import pickle
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

import rocwise as rw
from rocwise._results import SampleSummary, Table

LABEL = "<b>$ill$</b>"
ANALYSES = {
    "curve": lambda curve: curve,
    "auc": lambda curve: curve.auc_ci(),
    "cutpoint": lambda curve: curve.cutpoint(),
    "cutpoint interval": lambda curve: curve.cutpoint_ci(rng=0),
    "rates": lambda curve: curve.sensitivity_at_ci([0.5, 0.9], rng=0),
}


@pytest.fixture(params=ANALYSES)
def result(request, prostate):
    y, x = prostate
    labels = np.where(y == 1, LABEL, "well")
    curve = rw.roc(labels, -x, pos_label=LABEL, direction="lower", sample_weight=np.sqrt(x))
    return ANALYSES[request.param](curve)


def test_result_pickle_round_trip_is_immutable(result):
    for instance in (result, pickle.loads(pickle.dumps(result))):
        assert instance == result
        with pytest.raises(AttributeError):
            instance.context = None
        assert not any(
            v.flags.writeable for v in vars(instance).values() if isinstance(v, np.ndarray)
        )


def test_result_repr_has_escaped_sample_summary(result):
    assert LABEL in repr(result)
    assert "score < threshold" in repr(result)
    assert result.method in repr(result).lower()
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert (result.n_positive, result.n_negative, result.n_dropped) == (20, 33, 0)


def test_to_dict_is_strict_json(result):
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()


def test_to_dict_writes_infinities_as_text():
    assert rw.roc([0, 1], [1, 2]).to_dict()["thresholds"] == ["Infinity", 1.5, "-Infinity"]


def test_table_exports_match_to_dict(prostate):
    table = rw.roc(*prostate).sensitivity_at_ci([0.5, 0.9], method="bootstrap", rng=0)
    values = table.to_dict()
    expected = {name: values[name] for name in values["columns"]}
    assert table.to_pandas().to_dict("list") == expected
    assert table.to_polars().to_dict(as_series=False) == expected


def test_roc_shares_no_memory_with_input():
    y, x, weights = np.array([False, True] * 10), np.arange(20.0), np.linspace(1, 2, 20)
    curve = rw.roc(y, x, sample_weight=weights)
    expected = rw.roc(y.copy(), x.copy(), sample_weight=weights.copy()).auc_ci(method="bca", rng=0)
    y[:], x[:], weights[:] = True, 0, 9
    assert curve.auc_ci(method="bca", rng=0) == expected
    with pytest.raises(ValueError, match="read-only"):
        curve.fpr[0] = 1


def test_result_repr_names_weights_and_clusters(prostate):
    y, x = prostate
    assert "with sampling weights" in repr(rw.roc(y, x, sample_weight=x).auc_ci())
    assert "in clusters" in repr(rw.roc(y, x, cluster=np.arange(53) // 2).at(66.5))


def test_estimate_is_usable_as_its_value(prostate):
    curve = rw.roc(*prostate)
    assert f"{curve.auc_ci():.3f}" == "0.725"
    assert curve.at(curve.cutpoint_ci(rng=0).threshold).tp == 16


def test_band_to_dict_has_columns_and_metadata(prostate):
    band = rw.roc(*prostate).band(fpr=[0.001, 0.5], confidence_level=0.8, simultaneous=True)
    actual = band.to_dict()
    assert actual["columns"] == ["fpr", "tpr", "low", "high"]
    assert actual["low"] == band.low.tolist()
    assert (actual["method"], actual["confidence_level"]) == ("profile", 0.8)
    assert (actual["simultaneous"], actual["notes"]) == (True, [band.note])
    assert (actual["n_positive"], actual["rule"]) == (20, "score > threshold")


def test_estimates_to_dict_has_metadata(prostate):
    actual = rw.roc(*prostate).sensitivity_at_ci([0.5, 0.7], confidence_level=0.8).to_dict()
    assert (actual["method"], actual["confidence_level"], actual["notes"]) == ("profile", 0.8, [])


def build_table(**columns):
    arrays = {name: np.fromiter(values, object) for name, values in columns.items()}
    context = SampleSummary(1, "higher", 2, 3, 0)
    return Table(title="Test", _data=arrays, _method="delong", notes=("a note",), context=context)


def test_table_to_dict_prefixes_metadata_that_clash_with_columns():
    actual = build_table(method=["a"], table_method=["b"], n_positive=[7]).to_dict()
    assert [actual[name] for name in actual["columns"]] == [["a"], ["b"], [7]]
    assert (actual["table_table_method"], actual["table_n_positive"]) == ("delong", 2)
    assert (actual["notes"], actual["n_negative"]) == (["a note"], 3)


def test_result_hash_is_equal_for_equal_results(result):
    assert hash(pickle.loads(pickle.dumps(result))) == hash(result)


def test_result_hash_ignores_differences_in_printing():
    by_integer, by_bool = rw.roc([0, 1], [1, 2]).table(), rw.roc([False, True], [1, 2]).table()
    assert repr(by_integer) != repr(by_bool)
    assert len({by_integer, by_bool}) == 1


def test_table_equality_includes_metadata():
    table = build_table(value=[1.0])
    assert table == build_table(value=[1.0])
    assert table != copy.replace(table, _confidence_level=0.8)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None, None], [None, None]),
        (["a", 1], ["a", "1"]),
        (["1", 1], ["'1'", "1"]),
        ([("north", 3), ("south", 4)], ["('north', 3)", "('south', 4)"]),
        ([2**60 + 1, -np.inf], ["1152921504606846977", "-inf"]),
        ([2**70, 1], [str(2**70), "1"]),
        ([3, -np.inf], [3.0, -np.inf]),
        ([date(2020, 1, 2), None], [date(2020, 1, 2), None]),
        (np.array([60], "M8[s]"), [datetime(1970, 1, 1, 0, 1)]),
    ],
)
def test_table_export_can_be_written_to_parquet(values, expected, tmp_path):
    table, path = build_table(key=values), tmp_path / "table.parquet"
    for write in (table.to_pandas().to_parquet, table.to_polars().write_parquet):
        write(path)
        assert pl.read_parquet(path)["key"].to_list() == expected


def test_auc_table_export_schema_does_not_depend_on_notes():
    y, x = [0, 0, 1, 1], [1, 3, 2, 4]
    without_note, with_note = (
        rw.auc_table(y, x, by=list("abab")),
        rw.auc_table(y, x, by=list("aabb")),
    )
    assert pl.concat([without_note.to_polars(), with_note.to_polars()]).schema["note"] == pl.String
    assert without_note.to_pandas().dtypes.equals(with_note.to_pandas().dtypes)


def test_estimates_export_schema_does_not_depend_on_method(prostate):
    curve = rw.roc(*prostate)
    profile, bootstrap = (
        curve.sensitivity_at_ci([0.5, 0.7], method=method, rng=0)
        for method in ("profile", "bootstrap")
    )
    assert profile.to_polars().schema == bootstrap.to_polars().schema


def test_table_to_dict_writes_nanosecond_times_as_text():
    times = np.array(["2020-01-02"], "M8[ns]")
    assert build_table(day=times).to_dict()["day"] == ["2020-01-02T00:00:00.000000000"]
