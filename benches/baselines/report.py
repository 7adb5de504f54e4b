"""A report against the separate calls, and a long curve against plain matplotlib."""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import rocwise as rw
from benches.baselines import Workload
from benches.suite.data import generate_sample
from benches.suite.report import plot_curve, write_study_csv

MARKERS = ["a", "b"]
SCRIPT = """
import sys
import pandas as pd
from sklearn.metrics import roc_auc_score, roc_curve
frame = pd.read_csv(sys.argv[1])
is_positive = frame["status"] == "ill"
for name in ("a", "b"):
    roc_curve(is_positive, frame[name])
    print(roc_auc_score(is_positive, frame[name]))
"""


def run_report(path: Path) -> list[float]:
    result = rw.report(path, truth="status", markers=MARKERS, pos_label="ill")
    str(result)
    values = [
        (marker.auc.low, marker.cutpoint.threshold.low, marker.table.tp)
        for marker in result.markers
    ]
    return [*values[0], *values[1], result.comparison.statistic]


def run_separate_calls(path: Path) -> list[float]:
    frame, values = pd.read_csv(path), []
    is_positive = frame["status"] == "ill"
    for name in MARKERS:
        curve = rw.roc(is_positive, frame[name])
        threshold = curve.cutpoint_ci(rng=0).threshold
        values += [curve.auc_ci().low, threshold.low, curve.at(threshold.value).tp]
    return [*values, rw.compare_markers(is_positive, frame[MARKERS]).statistic]


def run_command(path: Path) -> list[float]:
    options = ["--truth", "status", "--positive", "ill", "--marker", "a", "--marker", "b", "--json"]
    output = subprocess.check_output([sys.executable, "-m", "rocwise", "report", path, *options])
    return [marker["auc"]["value"] for marker in json.loads(output)["markers"]]


def run_script(path: Path) -> list[float]:
    return list(map(float, subprocess.check_output([sys.executable, "-c", SCRIPT, path]).split()))


def plot_all_points(curve: rw.Curve) -> None:
    figure = Figure()
    figure.subplots().plot(curve.fpr, curve.tpr)
    figure.savefig(io.BytesIO(), format="png", dpi=300)


def generate_workloads() -> Iterator[Workload]:
    with tempfile.TemporaryDirectory() as directory:
        for decimals in (1, 3):
            path = Path(directory, f"{decimals}.csv")
            write_study_csv(path, 1_000_000, decimals)
            yield Workload(
                f"report of a CSV file, 1e6 rows, {decimals} dp",
                partial(run_report, path),
                {
                    "parts": (
                        1 / 3,
                        {"pandas and rocwise's calls": partial(run_separate_calls, path)},
                    )
                },
            )
            yield Workload(
                f"rocwise report as a process, 1e6 rows, {decimals} dp",
                partial(run_command, path),
                {"peer": (1, {"pandas and scikit-learn": partial(run_script, path)})},
            )
    curve = rw.roc(*generate_sample(10_000_000))
    yield Workload(
        "plot a curve of 1e7 points",
        partial(plot_curve, curve),
        {"peer": (None, {"matplotlib": partial(plot_all_points, curve)})},
        tolerance=None,
    )
