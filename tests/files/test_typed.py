"""Parquet, SPSS and Stata."""

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from rocwise._report.study import read_study


def test_report_parquet_keeps_types(tmp_path, run_report):
    grades = pl.Series(["low", "high"], dtype=pl.Enum(["low", "high"]))
    frame = pl.DataFrame({"Y": [False, True], "big": [2**53, 2**53 + 1], "grade": grades})
    frame.write_parquet(path := tmp_path / "data.parquet")
    result = run_report(path, markers=["big", "grade"])
    assert [marker.auc.value for marker in result.markers] == [1, 1]


@pytest.mark.parametrize("row_group_size", [2, 100])
def test_report_parquet_ordered_strings(tmp_path, compute_auc, run_report, row_group_size):
    x = pd.Categorical(list("332211"), list("321"), ordered=True)
    path = tmp_path / "data.parquet"
    pd.DataFrame({"y": [0, 0, 0, 1, 1, 1], "x": x}).to_parquet(path, row_group_size=row_group_size)
    assert compute_auc(path) == pytest.approx(17 / 18)
    assert run_report(path, where="x <= 2").rows.used == 4


def test_report_parquet_ordered_integers_need_levels(tmp_path, compute_auc):
    x = pd.Categorical([3, 3, 2, 2, 1, 1], [3, 2, 1], ordered=True)
    pd.DataFrame({"y": [0, 0, 0, 1, 1, 1], "x": x}).to_parquet(path := tmp_path / "data.parquet")
    with pytest.raises(ValueError, match=r"order the file does not store.*levels"):
        compute_auc(path)
    assert compute_auc(path, levels={"x": [3, 2, 1]}) == pytest.approx(17 / 18)


@pytest.fixture(params=["sav", "dta"])
def labeled_path(request, tmp_path):
    frame = pd.DataFrame(
        {
            "y": [0, 0, 1, 1, 1],
            "outcome": [2, 2, 1, 1, 1],
            "x": [1.0, 3.0, 2.0, 4.0, -99.0],
            "scan": [2, 2, 1, 1, 2],
            "stage": [1, 2, 2, 3, 3],
            "encoded": [2, 2, 1, 1, 1],
            "age": [30, 40, 50, 999, 60],
        }
    )
    labels = {
        "y": {0: "well", 1: "ill"},
        "outcome": {1: "Case", 2: "Control"},
        "scan": {1: "Yes", 2: "No"},
        "stage": {1: "mild", 2: "moderate", 3: "advanced"},
        "encoded": {1: "10", 2: "9"},
        "age": {999: "refused"},
    }
    path = tmp_path / f"data.{request.param}"
    if request.param == "sav":
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"x": [-99]})
    else:
        frame["x"] = np.array([1.0, 3.0, 2.0, 4.0, "a"], object)
        missing = {"x": ["a"]}
        pyreadstat.write_dta(frame, path, variable_value_labels=labels, missing_user_values=missing)
    return path


def test_report_user_defined_missing_values(labeled_path, run_report):
    with pytest.raises(ValueError, match=r"1 in 'x'; the first is row 5"):
        run_report(labeled_path)
    result = run_report(labeled_path, nan_policy="omit")
    assert (result.pos_label, result.markers[0].auc.value) == ("ill", 0.75)


@pytest.mark.parametrize("pos_label", ["case", 1, "1"])
def test_report_truth_by_label_or_code(labeled_path, run_report, pos_label):
    result = run_report(labeled_path, truth="outcome", pos_label=pos_label, nan_policy="omit")
    assert (result.pos_label, result.markers[0].auc.value) == ("Case", 0.75)


@pytest.mark.parametrize(
    ("marker", "levels", "expected"),
    [
        ("stage", None, 11 / 12),
        ("stage", ["advanced", "moderate", "mild"], 1 / 12),
        ("stage", ["3", "2", "1"], 1 / 12),
        ("scan", None, 5 / 6),
        ("encoded", None, 1),
    ],
)
def test_report_labeled_marker(labeled_path, compute_auc, marker, levels, expected):
    actual = compute_auc(labeled_path, markers=marker, levels=levels and {marker: levels})
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize(
    "where", ["stage != advanced", "stage in (1, 2)", "stage <= moderate", "stage < 3"]
)
def test_report_filter_by_label_or_code(labeled_path, run_report, where):
    assert run_report(labeled_path, where=where).rows.used == 3


def test_read_study_labeled_groups_and_undeclared_code(labeled_path):
    study, _ = read_study(labeled_path, truth="y", markers=["age"], by="stage")
    assert [label for label, _ in study.iter_groups()] == ["mild", "moderate", "advanced"]
    assert "'refused' in 'age' are not declared missing" in study.notes[0]


def test_report_stata_float32_filter(tmp_path, run_report):
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "x": np.float32([0.1, 0.1, 0.05, 0.2])})
    frame.to_stata(path := tmp_path / "data.dta", write_index=False)
    assert run_report(path, where="x <= 0.1").rows.used == 3
