"""Censored and partly verified outcomes."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special

import rocwise as rw
from benches.studies.harness import (
    COVERAGE_GOAL,
    NO_GOAL,
    SimulatedCell,
    check_coverage,
    check_rejection,
)

GRID = np.linspace(-7, 9, 8001)
#: The correlation of each survival marker with the log hazard.
MARKER_CORRELATION = 0.9


def build_true_curve(negative, positive, scores=GRID):
    """The curve of the class densities on a grid."""
    labels, weights = np.repeat([0, 1], len(scores)), np.r_[negative, positive]
    return rw.roc(labels, np.tile(scores, 2), sample_weight=weights)


class Truth(NamedTuple):
    auc: float
    partial_auc: float
    sensitivity: float
    threshold: float
    table: rw.DiagnosticTable

    @classmethod
    def from_curve(cls, curve):
        threshold = curve.cutpoint().threshold
        areas = curve.auc, curve.partial_auc(fpr=(0, 0.2))
        return cls(*areas, curve.sensitivity_at(0.8), threshold, curve.at(threshold))


def check_table(table, true_table):
    names = ("sensitivity", "specificity", "youden", "lr_positive", "npv")
    return {
        name: check_coverage(getattr(table, name), getattr(true_table, name).value)
        for name in names
    }


def check_curve(curve, truth):
    cutpoint = curve.cutpoint_ci(n_resamples=2, rng=0)
    return {
        "partial AUC": check_coverage(curve.partial_auc_ci(fpr=(0, 0.2)), truth.partial_auc),
        "sensitivity at 0.8": check_coverage(curve.sensitivity_at_ci(0.8), truth.sensitivity),
        "cut-point": check_coverage(cutpoint.threshold, truth.threshold),
        "cut-point J": check_coverage(cutpoint.youden, truth.table.youden.value),
        **check_table(curve.at(truth.threshold), truth.table),
    }


class SurvivalDesign(NamedTuple):
    """The hazard is ``rate * exp(effect * z)`` for a normal z, and the horizon is 1."""

    size: int
    effect: float
    rate: float = 0.6
    censoring_rate: float = 0.7
    competing_rate: float = 0.0
    #: Times are rounded up to its multiples.
    step: float = 0.0
    cluster_size: int = 1

    @cache  # noqa: B019
    def compute_truth(self):
        nodes, weights = np.polynomial.hermite_e.hermegauss(60)
        z = MARKER_CORRELATION * GRID[:, None] + np.sqrt(1 - MARKER_CORRELATION**2) * nodes
        hazard = self.rate * np.exp(self.effect * z)
        total = hazard + self.competing_rate
        risk = (-np.expm1(-total) * hazard / total) @ weights / weights.sum()
        density = np.exp(-(GRID**2) / 2)
        return Truth.from_curve(build_true_curve(density * np.maximum(1 - risk, 0), density * risk))

    def draw_sample(self, rng):
        """The outcome, two equally good markers, and the design's keywords."""
        cluster = np.arange(self.size) // self.cluster_size
        z, *errors = (
            rng.normal(size=(3, self.size)) + rng.normal(size=(3, self.size))[:, cluster]
        ) / np.sqrt(2)
        markers = MARKER_CORRELATION * z + np.sqrt(1 - MARKER_CORRELATION**2) * np.array(errors)
        hazard = self.rate * np.exp(self.effect * z)
        total = hazard + self.competing_rate
        times = rng.exponential(size=(2, self.size)) / [
            total,
            np.full(self.size, self.censoring_rate),
        ]
        time, censoring = np.ceil(times / self.step) * self.step if self.step else times
        status = np.where(rng.random(self.size) * total < hazard, 1, 2) * (time <= censoring)
        outcome = rw.SurvivalOutcome(np.minimum(time, censoring), status, horizon=1)
        return outcome, markers, {"cluster": cluster} if self.cluster_size > 1 else {}


class VerificationDesign(NamedTuple):
    """Negatives are N(0, 1) and positives N(shift, sd). Verification follows the first marker."""

    size: int
    shift: float
    prevalence: float = 0.3
    #: If not 1, the logistic model of the class is wrong.
    sd: float = 1.0
    #: The verification probability is expit(intercept + slope * score).
    intercept: float = -0.5
    slope: float = 1.0
    #: If set, the score in that formula is cut at this value, and the logistic model is wrong.
    step: float | None = None
    #: If any, the scores are ratings with these boundaries.
    boundaries: tuple[float, ...] = ()

    def discretize(self, scores):
        return np.digitize(scores, self.boundaries) if self.boundaries else scores

    @cache  # noqa: B019
    def compute_truth(self):
        grid = GRID + 0.001
        negative = (1 - self.prevalence) * np.exp(-(grid**2) / 2)
        positive = self.prevalence * np.exp(-(((grid - self.shift) / self.sd) ** 2) / 2) / self.sd
        return Truth.from_curve(build_true_curve(negative, positive, self.discretize(grid)))

    def draw_sample(self, rng, method=None):
        y = rng.random(self.size) < self.prevalence
        errors = (rng.normal(size=(2, self.size)) + rng.normal(size=self.size)) / np.sqrt(2)
        markers = self.discretize(np.where(y, self.shift + self.sd * errors, errors))
        score = markers[0] if self.step is None else markers[0] > self.step
        is_verified = rng.random(self.size) < special.expit(self.intercept + self.slope * score)
        return (
            rw.PartlyVerifiedOutcome(np.where(is_verified, y, np.nan), method=method),
            markers,
            {},
        )


def simulate_auc(design, rng):
    outcome, markers, options = design.draw_sample(rng)
    curve, auc = rw.roc(outcome, markers[0], **options), design.compute_truth().auc
    results = {
        "AUC": check_coverage(curve.auc_ci(), auc),
        "AUC, delong-logit": check_coverage(curve.auc_ci(method="delong-logit"), auc, NO_GOAL),
    }
    try:
        return results | {
            "paired test": check_rejection(rw.compare_paired(outcome, *markers, **options))
        }
    except rw.FitError:
        # A combination of two ratings has no verified subject.
        return results


def simulate_curve(design, rng):
    outcome, markers, options = design.draw_sample(rng)
    return check_curve(rw.roc(outcome, markers[0], **options), design.compute_truth())


def simulate_table(design, rng):
    outcome, markers, _ = design.draw_sample(rng)
    return check_table(rw.diagnostic_test(outcome, markers[0]), design.compute_truth().table)


def simulate_estimators(design, rng):
    outcome, markers, _ = design.draw_sample(rng)
    return {
        method: check_coverage(
            rw.roc(rw.PartlyVerifiedOutcome(outcome.y, method=method), markers[0]).auc_ci(),
            design.compute_truth().auc,
            COVERAGE_GOAL if method == "spe" else NO_GOAL,
        )
        for method in ("spe", "msi", "fi", "ipw")
    }


def simulate_if_identified(simulate: Callable, design, rng):
    try:
        return simulate(design, rng)
    except rw.FitError:
        return {}


SURVIVAL_DESIGNS = [
    SurvivalDesign(120, 1.0),
    SurvivalDesign(130, 4.0),
    SurvivalDesign(120, 0.0),
    SurvivalDesign(430, 1.0, censoring_rate=2.0),
    SurvivalDesign(430, 3.0, censoring_rate=2.0, step=0.25),
    SurvivalDesign(1000, 1.5, rate=0.015),
    SurvivalDesign(160, 1.5, competing_rate=0.6, censoring_rate=1.2, step=0.1),
    SurvivalDesign(240, 1.5, cluster_size=8),
]
CONTINUOUS_DESIGNS = [
    VerificationDesign(180, 1.2),
    VerificationDesign(160, 2.3),
    VerificationDesign(240, 0.3),
    VerificationDesign(1000, 1.2, prevalence=0.1, intercept=-1.5),
    VerificationDesign(500, 1.5, sd=2.0),
    VerificationDesign(500, 1.5, sd=2.0, intercept=0.0, slope=0.5),
    VerificationDesign(500, 1.0, sd=0.5),
    VerificationDesign(500, 1.2, intercept=-1.5, slope=3.5, step=0.8),
]
RATING_DESIGNS = [
    VerificationDesign(300, 1.5, prevalence=0.25, slope=1.5, intercept=-1.2, boundaries=(0.7,)),
    VerificationDesign(400, 0.8, prevalence=0.2, intercept=-1.0, boundaries=(0.2, 1.0)),
    VerificationDesign(250, 1.2, intercept=-1.0, slope=0.6, boundaries=(0, 0.6, 1.2)),
    VerificationDesign(600, 2.0, sd=1.4, prevalence=0.15, intercept=-1.5, boundaries=(0.3, 1, 2)),
]
BINARY_DESIGNS = [
    VerificationDesign(size, shift, prevalence, intercept=intercept, slope=4.0, boundaries=(cut,))
    for size, shift, prevalence, cut in [
        (200, 1.5, 0.3, 0.8),
        (600, 2.5, 0.1, 1.2),
        (2000, 1.2, 0.3, 0.2),
    ]
    for intercept in (-1.0, -2.5)
]


def build_cells():
    plans = [
        ("survival AUC", simulate_auc, SURVIVAL_DESIGNS, 2000),
        ("survival curve", simulate_curve, SURVIVAL_DESIGNS, 500),
        ("verification AUC", simulate_auc, CONTINUOUS_DESIGNS + RATING_DESIGNS, 2000),
        ("verification estimators", simulate_estimators, CONTINUOUS_DESIGNS, 1000),
        ("verification curve", simulate_curve, CONTINUOUS_DESIGNS + RATING_DESIGNS, 500),
        ("verification table", simulate_table, BINARY_DESIGNS, 1000),
    ]
    for group, simulate, designs, run_count in plans:
        for design in designs:
            run = partial(simulate_if_identified, simulate, design)
            yield SimulatedCell(group, f"{group}: {design}", run, run_count)
