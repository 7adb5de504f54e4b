"""What `mypy --strict` accepts and rejects in a user's script."""

import re

from mypy import api

#: A line that ends in an error code must give that error, and no other line may give any.
SCRIPT = """
from typing import assert_type

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

import rocwise as rw


def from_lists(y: list[int], x: list[float]) -> float:
    return rw.auc(y, x)


def from_arrays(y: NDArray[np.int64], x: NDArray[np.float64]) -> float:
    return rw.auc(y, x)


def from_pandas(frame: pd.DataFrame) -> float:
    return rw.auc(frame["y"], frame["x"]) + rw.auc("y", "x", data=frame)


def from_polars(frame: pl.DataFrame) -> float:
    return rw.auc(frame["y"], frame["x"], pos_label="ill")


y, x = [0, 0, 1, 1], [0.1, 0.3, 0.2, 0.4]
curve = rw.roc(y, x)
assert_type(curve.auc_ci(method="delong"), rw.Estimate)
assert_type(curve.sensitivity_at(0.9), float)
assert_type(curve.sensitivity_at_ci(0.9), rw.Estimate)
assert_type(curve.sensitivity_at_ci([0.8, 0.9]), rw.Estimates)
assert_type(curve.test_auc().pvalue, float)
assert_type(rw.compare_paired(y, x, x).pvalue, float)
curve.auc_ci(method="delng")  # arg-type
curve.cutpoint("yoden")  # arg-type
curve.at(0.2, method="wilsn")  # arg-type
curve.band(confidence_levl=0.9)  # call-arg
curve.at(0.2, prevalance=0.1)  # call-arg
curve.sensitivity_at_ci(0.9, rgn=1)  # call-overload
rw.compare_paired(y, x, x, method="delng")  # arg-type
rw.roc(y, x, direction="up")  # call-overload
rw.auc(y, x, pos_lable=1)  # call-overload
rw.rock(y, x)  # attr-defined
"""


def test_mypy_strict_on_user_script(tmp_path):
    path = tmp_path / "analysis.py"
    path.write_text(SCRIPT, encoding="utf-8")
    report, _, _ = api.run(["--strict", "--config-file=", "--follow-imports=silent", str(path)])
    errors = re.findall(r":(\d+): error: .*\[([a-z-]+)\]$", report, re.MULTILINE)
    expected = [
        (str(number), line.partition("  # ")[2])
        for number, line in enumerate(SCRIPT.splitlines(), 1)
        if "  # " in line
    ]
    # An overloaded function gives one mistake several errors.
    assert {number for number, _ in errors} == {number for number, _ in expected}, report
    assert set(expected) <= set(errors), report
