"""A small seeded coverage study, which a variance that is wrong by a factor of two fails.

It runs at the 70% level, where such an error shows most: coverage would be 54% or 86%.
"""

import math
from collections import defaultdict
from statistics import NormalDist

import numpy as np
import pytest

import rocwise as rw
from benches.studies.designs import Design

CONFIDENCE_LEVEL, RUN_COUNT = 0.7, 300
COVERAGE_RANGE = (0.63, 0.80)


def covers(estimate, true_value):
    return estimate.low <= true_value <= estimate.high


def build_curve_trial(fit):
    def run_trial(study, truth, confidence_level):
        curve, options = (
            fit(study.y, study.x, **study.options),
            {"confidence_level": confidence_level},
        )
        return {
            "AUC": covers(curve.auc_ci(**options), truth["auc"]),
            "partial AUC": covers(curve.partial_auc_ci(fpr=(0, 0.3), **options), truth["partial"]),
            "sensitivity": covers(curve.sensitivity_at_ci(0.7, **options), truth["sensitivity"]),
        }

    return run_trial


def run_cutpoint_trial(study, truth, confidence_level):
    curve = rw.roc(study.y, study.x)
    options = {"confidence_level": confidence_level, "n_resamples": 2, "rng": 0}
    youden, symmetry = (
        curve.cutpoint_ci(criterion, **options) for criterion in ("youden", "symmetry")
    )
    return {
        "Youden threshold": covers(youden.threshold, truth["youden"].min_threshold),
        "symmetry threshold": covers(symmetry.threshold, truth["symmetry"].min_threshold),
        "J at symmetry": covers(symmetry.youden, truth["symmetry"].youden),
    }


def run_comparison_trial(study, truth, confidence_level):
    comparison = rw.compare_paired(study.y, study.x, *study.others, **study.options)
    return {"paired test": comparison.pvalue > 1 - confidence_level}


def estimate_coverage(run_trial, design, variance_factor=1.0):
    """Scaling the variance is the same as scaling the critical value by its root."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE_LEVEL) / 2) * math.sqrt(variance_factor)
    confidence_level, rng, outcomes = (
        2 * NormalDist().cdf(z) - 1,
        design.create_rng(),
        defaultdict(list),
    )
    truth = {
        "auc": design.truth.auc,
        "partial": design.truth.partial_auc(fpr=(0, 0.3)),
        "sensitivity": design.truth.sensitivity_at(0.7),
        **{criterion: design.truth.cutpoint(criterion) for criterion in ("youden", "symmetry")},
    }
    for _ in range(RUN_COUNT):
        for name, is_covered in run_trial(
            design.draw_sample(rng, [design.truth]), truth, confidence_level
        ).items():
            outcomes[name].append(is_covered)
    return {name: float(np.mean(values)) for name, values in outcomes.items()}


def build_design(sampling="simple", size=600):
    return Design("normal", 0.75, size, size, 1.0, sampling)


STUDIES = {
    "empirical": (build_curve_trial(rw.roc), build_design()),
    "weights": (build_curve_trial(rw.roc), build_design("informative weights")),
    "clusters": (build_curve_trial(rw.roc), build_design("mixed clusters", 200)),
    "cut-points": (run_cutpoint_trial, build_design(size=1500)),
    "binormal": (build_curve_trial(rw.binormal_roc), build_design(size=100)),
    "comparison": (run_comparison_trial, build_design(size=100)),
    "clustered comparison": (run_comparison_trial, build_design("clusters", 60)),
}


@pytest.mark.parametrize("name", STUDIES)
def test_default_intervals_have_nominal_coverage(name):
    actual = estimate_coverage(*STUDIES[name])
    assert all(
        COVERAGE_RANGE[0] <= coverage <= COVERAGE_RANGE[1] for coverage in actual.values()
    ), actual


@pytest.mark.parametrize("name", ["empirical", "cut-points", "comparison"])
@pytest.mark.parametrize("factor", [0.5, 2])
def test_coverage_check_detects_scaled_variance(name, factor):
    actual = estimate_coverage(*STUDIES[name], factor)
    assert not any(
        COVERAGE_RANGE[0] <= coverage <= COVERAGE_RANGE[1] for coverage in actual.values()
    ), actual
