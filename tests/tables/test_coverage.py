"""A small version of the coverage study of tables."""

import numpy as np
import pytest
from scipy import stats

import rocwise as rw
from benches.studies import tables as study
from benches.studies.designs import Design
from benches.studies.topics.tables import create_paired_cell, create_table_cell
from rocwise._tables import intervals


def get_percentages(measurements, text=""):
    return [item.percent for item in measurements if text in item.quantity]


def test_diagnostic_table_default_coverage():
    rates = (0.1, 0.5, 0.8, 0.94, 0.98, 0.995)
    for sizes in [(30, 30), (30, 150), (150, 30)]:
        measurements = study.enumerate_fixed_classes(*sizes, rates, (0.04, 0.5))
        assert not [item for item in measurements if item.misses_goal]
    assert min(get_percentages(study.enumerate_cohorts(60, 0.5, (0.7, 0.98)))) >= 95


def test_likelihood_ratio_covers_where_log_interval_does_not():
    measurements = list(study.enumerate_small_class(100))
    assert not [item for item in measurements if item.misses_goal]
    cell = [item for item in measurements if item.cell_name.endswith("Sp 0.092")]
    assert get_percentages(cell, "log") == pytest.approx([89.7], abs=0.05)


def test_study_detects_halved_variance(monkeypatch):
    add_margins = intervals.add_margins
    monkeypatch.setattr(intervals, "add_margins", lambda *terms: add_margins(*terms) / 2**0.5)
    assert min(get_percentages(study.enumerate_fixed_classes(50, 50, (0.7,), (0.5,)))) < 86


@pytest.mark.parametrize(
    ("measure", "sizes", "se", "sp", "medcalc_coverage"),
    [
        ("auc", (11, 270), 6 / 11, 263 / 270, 0.58),
        ("accuracy", (100, 100), 0.9, 0.8, 0.86),
        ("ppv", (50, 50), 0.9, 0.98, 0.59),
    ],
)
def test_diagnostic_table_coverage_exceeds_medcalc(measure, sizes, se, sp, medcalc_coverage):
    (n1, n0), truth = sizes, study.compute_truth(se, sp, 0.04)[measure]
    probabilities = np.outer(
        *(stats.binom.pmf(range(n + 1), n, p) for n, p in ((n1, se), (n0, sp)))
    )

    def compute_coverage(method):
        """Tables of negligible probability count as not covered."""
        covered = 0
        for tp, tn in np.argwhere(probabilities > 1e-5):
            cells = {"tp": tp, "fp": n0 - tn, "fn": n1 - tp, "tn": tn}
            actual = getattr(rw.diagnostic_table(**cells, prevalence=0.04, method=method), measure)
            covered += probabilities[tp, tn] * (actual.low <= truth <= actual.high)
        return covered

    assert compute_coverage(None) >= 0.92
    assert compute_coverage("medcalc") == pytest.approx(medcalc_coverage, abs=0.01)


def test_compare_tests_error_rates():
    measurements = list(study.enumerate_paired_tests(30, 30, [(0.95, 0.98), (0.7, 0.7)], (0, 0.9)))
    assert min(get_percentages(measurements, "coverage, default")) >= 92
    assert 3.5 <= max(get_percentages(measurements, "size, default")) <= 6.5


@pytest.mark.parametrize(
    "design",
    [
        Design("normal", 0.8, 30, 30, sampling="informative weights"),
        Design("normal", 0.8, 30, 30, sampling="mixed clusters"),
        Design("normal", 0.9, 900, 100, sampling="two-phase", sampling_fraction=0.03),
    ],
    ids=str,
)
def test_diagnostic_test_coverage_with_weights_and_clusters(design):
    # With 600 runs, 92% is three standard errors below 95%.
    assert min(get_percentages(create_table_cell("", design).measure(0.3, rerun=False))) >= 92


@pytest.mark.parametrize(
    "design",
    [
        Design("normal", 0.8, 350, 150, sampling="sites", site_count=5),
        Design("normal", 0.8, 900, 100, sampling="two-phase", sampling_fraction=0.03),
    ],
    ids=str,
)
def test_compare_tests_size_with_weights_and_clusters(design):
    measurements = create_paired_cell("", design, (0.85, 0.85)).measure(0.3, rerun=False)
    # With 300 runs, 8.8% is three standard errors above 5%.
    assert max(get_percentages(measurements, "size")) <= 8.8
