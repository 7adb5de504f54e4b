import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocwise as rw
from rocwise._report.source import read_source
from rocwise._report.where import parse_filter

DATA = pd.DataFrame(
    {
        "age": [20, 21, 22, 70],
        "body mass": [1.5, np.nan, -2, 4],
        "sex": ["Male", "Female", "Male", "not known"],
        "stage": pd.Categorical(["I", "III", "II", "I"], ["I", "II", "III"], ordered=True),
        "smoker": [True, False, False, True],
    }
)


def evaluate_filter(text, data=DATA):
    row_filter = parse_filter(text)
    table = read_source(data, row_filter.column_names)
    return row_filter.evaluate(table, np.ones(len(data), bool))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age > 21", [2, 3]),
        ("age>=21", [1, 2, 3]),
        ("age == 21.0", [1]),
        ("body mass < -1e0", [2]),
        ("`body mass` != 4", [0, 2]),
        ("sex = male AND age ≤ 21", [0]),
        ("sex == 'not known'", [3]),
        ("age < 21 or age > 21 and sex = Male", [0, 2]),
        ("age in (20, 70)", [0, 3]),
        ('sex not in ("Male", female)', [3]),
        ("stage >= II", [1, 2]),
        ("smoker = true", [0, 3]),
    ],
)
def test_filter_selects_rows(text, rows):
    assert np.flatnonzero(evaluate_filter(text)[0]).tolist() == rows


comparisons = st.builds(
    "{} {} {}".format,
    st.sampled_from("ab"),
    st.sampled_from(["<", "<=", ">", ">=", "==", "!="]),
    st.integers(-1, 3),
)


@settings(derandomize=True)
@given(
    comparisons, st.lists(st.tuples(st.sampled_from([" and ", " or "]), comparisons), max_size=4)
)
def test_filter_equals_pandas_eval(first, rest):
    text = first + "".join(map("".join, rest))
    grid = pd.DataFrame({"a": np.arange(9) % 3, "b": np.arange(9) // 3})
    np.testing.assert_array_equal(evaluate_filter(text, grid)[0], grid.eval(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age", "cannot parse"),
        ("20 < age < 30", "cannot parse"),
        ("age > 21,5", "cannot parse"),
        ("age > 1 and", "cannot parse"),
        ("(age > 1)", "cannot parse"),
        ("age > old", "needs numbers"),
        ("age > 20 + 1", "needs numbers"),
        ("sex = mael", "has only 'Female', 'Male'"),
        ("age != NA", "denotes a missing value"),
        ("age != nan", "denotes a missing value"),
        ("agee > 1", "did you mean 'age'"),
        ("a" * 10_001, "limit"),
    ],
)
def test_filter_rejects_invalid_text(text, message):
    with pytest.raises(ValueError, match=message):
        evaluate_filter(text)


def test_filter_is_not_executed(tmp_path):
    with pytest.raises(ValueError, match="cannot parse"):
        evaluate_filter(f"age > open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


def test_filter_missing_cell_counts_only_if_undecided():
    data = {
        "y": [0, 0, 1, 1, 1],
        "x": [1, 2, 3, 4, 5],
        "age": [None, 30, 40, 50, None],
        "site": ["north", "north", "north", "south", "south"],
    }
    options = {"truth": "y", "markers": "x", "where": ["age > 0", "site = north"]}
    with pytest.raises(ValueError, match=r"1 row has missing cells \(1 in 'age'"):
        rw.report(data, **options)
    assert rw.report(data, nan_policy="omit", **options).rows == (5, 2, 1, 2, {"age": 1})


def test_filter_excluded_rows_are_not_parsed(write_text, compute_auc):
    path = write_text("id,y,x/a,0,1/b,1,3/b,0,2/c,9,failed/Sum,1,6")
    assert compute_auc(path, where=["id != c", "x > 0", "id != Sum"]) == 1
    assert compute_auc(path, where="x != failed and id != Sum") == 1


def test_filter_frame_rejects_ambiguous_spelling():
    data = pd.DataFrame({"g": ["AA", "Aa", "aa"]})
    assert evaluate_filter("g = aa", data)[0].tolist() == [False, False, True]
    with pytest.raises(ValueError, match="'aA' matches the labels"):
        evaluate_filter("g = aA", data)
