"""The coverage study's command, harness and populations."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from benches.studies import coverage
from benches.studies.designs import Design, build_shape_grid
from benches.studies.harness import SIZE_GOAL, Outcome, SimulatedCell


@pytest.mark.parametrize(("probability", "expected"), [(0.02, False), (0.12, True)])
def test_measure_reports_missed_goal(probability, expected):
    cell = SimulatedCell(
        "", "", lambda rng: {"size": Outcome(rng.random() < probability, SIZE_GOAL)}
    )
    (measurement,) = cell.measure()
    assert measurement.percent == pytest.approx(100 * probability, abs=4 * measurement.se)
    assert measurement.misses_goal is expected


@pytest.mark.parametrize("topic", coverage.find_topics())
def test_topic_cell_runs(topic):
    measurements = coverage.get_cells(topic)[0].measure(0.001)
    assert measurements
    assert all(0 <= measurement.percent <= 100 for measurement in measurements)


def test_coverage_command_selects_cells():
    arguments = ["auc", "--match", "hook, 30 + 30", "--scale", "0.01", "--jobs", "1"]
    process = subprocess.run(
        [sys.executable, "-m", "benches.studies.coverage", *arguments],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert "| shapes | default | 1 |" in process.stdout
    assert process.returncode == ("1 cells, 0 missed goals" not in process.stdout)


@pytest.mark.parametrize(
    "design",
    [
        *build_shape_grid([(20_000, 20_000)]),
        Design("normal", 0.8, 20_000, 20_000, 1, "sites", 2000),
    ],
    ids=str,
)
def test_draw_sample_has_true_auc(design):
    y, x, _, _ = design.draw_sample(design.create_rng())
    auc = stats.mannwhitneyu(x[y], x[~y]).statistic / (np.sum(y) * np.sum(~y))
    assert auc == pytest.approx(design.truth.auc, abs=0.008)
