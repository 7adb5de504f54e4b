"""Reading covariates, and encoding new rows."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rocwise._data import InputOptions, Support, read_column, read_dataset

COLUMNS = {
    "age": [50, 60, 70, 80],
    "site": ["b", "c", "a", "b"],
    "smoker": [True, False, False, True],
}
EXPECTED = [[50, 60, 70, 80], [1, 0, 0, 1], [0, 1, 0, 0], [1, 0, 0, 1]]


def read(covariates, **options):
    options = InputOptions(covariates=covariates, **options)
    marker = read_column("y_score", [1, 2, 3, 4])
    support = Support.of_function("roc", "covariates")
    return read_dataset([0, 1, 0, 1], [marker], options, support).covariates


@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_read_dataset_encodes_levels(container):
    frame = container(COLUMNS)
    for covariates in (read(frame), read(list(COLUMNS), data=frame)):
        assert covariates.names == ["age", "site=b", "site=c", "smoker=True"]
        assert covariates.columns.tolist() == EXPECTED
    reordered = container({"other": [None] * 4, **dict(reversed(COLUMNS.items()))})
    assert covariates.encoder.encode("new", reordered).tolist() == EXPECTED
    new = covariates.encoder.encode("new", list(reversed(COLUMNS)), reordered)
    assert new.tolist() == EXPECTED


def test_read_dataset_distinguishes_numbers_from_numbered_levels():
    frame = pd.DataFrame({"stage": pd.Categorical([3, 1, 2, 1]), "dose": map(Decimal, "3121")})
    assert read(frame).names == ["stage=2", "stage=3", "dose"]


def test_read_dataset_omits_rows_with_missing_covariates():
    matrix = np.array([[1, 5], [2, np.nan], [3, 6], [4, 8]])
    with pytest.raises(ValueError, match=r"covariates \(column 1\) has 1 missing"):
        read(matrix)
    assert read(matrix, nan_policy="omit").columns.tolist() == [[1, 3, 4], [5, 6, 8]]
    assert read({"site": ["b", None, "a", "b"]}, nan_policy="omit").names == ["site=b"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 2, np.inf, 3], "must be finite"),
        (["a"] * 4, "is constant"),
        ([1.5, "n/a", 2.5, 3], "mixes numbers with 'n/a'"),
        (np.arange(4).astype("M8[D]"), "holds dates"),
    ],
)
def test_read_dataset_names_invalid_covariate(values, message):
    with pytest.raises((ValueError, TypeError), match=rf"'bad'\) {message}"):
        read({"age": COLUMNS["age"], "bad": values})


def test_encode_broadcasts_scalars():
    encoder = read(COLUMNS).encoder
    row = {"age": 55, "site": "c", "smoker": False}
    assert encoder.encode("new", row).T.tolist() == [[55, 0, 1, 0]]
    assert encoder.encode("new", row | {"age": [1, 2]}).T.tolist() == [[1, 0, 1, 0], [2, 0, 1, 0]]
    assert read(COLUMNS["age"]).encoder.encode("new", 55).tolist() == [[55]]


def test_encode_matches_integer_column_labels():
    frame = pd.DataFrame({1: [1, 2, 3, 4], 0: [5, 6, 7, 9]})
    covariates = read(frame)
    for new_rows in (frame[[0, 1]], frame.to_numpy()):
        assert covariates.encoder.encode("new", new_rows).tolist() == covariates.columns.tolist()


def test_encode_names_invalid_column():
    encoder = read(COLUMNS).encoder
    with pytest.raises(ValueError, match=r"'site'\) has 'z'"):
        encoder.encode("new", COLUMNS | {"site": "z"})
    with pytest.raises(ValueError, match="no column 'site'"):
        encoder.encode("new", {"age": 1, "smoker": True})
    with pytest.raises(ValueError, match=r"'age'\) has a missing"):
        encoder.encode("new", COLUMNS | {"age": None})
    with pytest.raises(ValueError, match="has 2 columns, but the model has 3"):
        encoder.encode("new", np.ones((4, 2)))
