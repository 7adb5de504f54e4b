"""The average precision, the net benefit and the mean AUC over groups."""

from functools import cache
from itertools import product

import numpy as np
from scipy import special

import rocwise as rw
from benches.studies.harness import NO_GOAL, SimulatedCell, check_coverage, check_rejection

_GRID = np.linspace(-12, 12, 48_001)
_DESIGNS = ("plain", "weights", "clusters")


def draw_cohort(rng, size, prevalence, shift, design, sd=1.0):
    """Labels with at least two of each class, two exchangeable markers, and design options."""
    y, noise, options = rng.random(size) < prevalence, rng.normal(size=(3, size)), {}
    if design == "weights":
        options["sample_weight"] = rng.choice([1.0, 3.0], size)
    elif design == "clusters":
        options["cluster"] = np.arange(size) % 25
        noise[0] = rng.normal(size=25)[options["cluster"]]
    if not 2 <= y.sum() <= size - 2:
        return draw_cohort(rng, size, prevalence, shift, design, sd)
    markers = (0.5 * noise[0] + 0.75**0.5 * noise[1:]) * np.where(y, sd, 1) + shift * y
    return y, markers, options


def create_precision_cell(size, positive_count, shift, sd, design):
    prevalence = positive_count / size

    @cache
    def compute_true_value():
        tpr, fpr = special.ndtr((shift - _GRID) / sd), special.ndtr(-_GRID)
        return -np.trapezoid(tpr / (tpr + fpr * (1 - prevalence) / prevalence), tpr)

    def simulate(rng):
        y, markers, options = draw_cohort(rng, size, prevalence, shift, design, sd)
        curve, truth = rw.roc(y, markers[0], **options), compute_true_value()
        test = rw.compare_paired(y, *markers, measure="average-precision", **options)
        return {
            "default": check_coverage(curve.average_precision_ci(), truth),
            "logit": check_coverage(curve.average_precision_ci(method="logit"), truth, NO_GOAL),
            "paired test": check_rejection(test),
        }

    name = f"{positive_count} of {size}, shift {shift}, SD {sd}, {design}"
    return SimulatedCell("average precision", name, simulate, run_count=1000)


def create_net_benefit_cell(size, prevalence, threshold, design):
    shift, odds = 1.5, threshold / (1 - threshold)
    intercept = special.logit(prevalence) - shift**2 / 2
    cut = (np.log(odds) - intercept) / shift
    truth = prevalence * special.ndtr(shift - cut) - odds * (1 - prevalence) * special.ndtr(-cut)

    def simulate(rng):
        y, markers, options = draw_cohort(rng, size, prevalence, shift, design)
        risk = special.expit(intercept + shift * markers[0])
        table = rw.estimate_net_benefit(y, risk, thresholds=[threshold], **options)
        return {"default": check_coverage(table, truth)}

    name = f"n = {size}, prevalence {prevalence}, threshold {threshold}, {design}"
    return SimulatedCell("net benefit", name, simulate, run_count=1000)


def create_mean_cell(group_count, mean_size, shift, groups):
    def simulate(rng):
        shifts = rng.normal(shift, 0.5, group_count)
        sizes = 1 + rng.geometric(1 / (mean_size - 1), group_count)
        group = np.arange(group_count).repeat(sizes)
        y, starts = rng.random(len(group)) < 0.3, np.cumsum(sizes) - sizes
        y[starts], y[starts + 1] = False, True
        x, outcomes = rng.normal(size=len(y)) + y * shifts[group], {}
        for weighting, weights in (("equal", None), ("size", sizes)):
            truth = special.ndtr(shift / 1.5)
            if groups == "fixed":
                truth = np.average(special.ndtr(shifts / 2**0.5), weights=weights)
            estimate = rw.estimate_mean_auc(y, x, group, weighting=weighting, groups=groups)
            outcomes[weighting] = check_coverage(estimate, truth)
        return outcomes

    name = f"{group_count} {groups} groups of about {mean_size}, shift {shift}"
    return SimulatedCell(f"mean AUC, {groups} groups", name, simulate, run_count=1000)


def build_cells():
    sizes = [(60, 20), (3000, 20), (1000, 100), (400, 300)]
    for size, (shift, sd) in product(sizes, [(0, 1), (1, 1), (2, 2), (2.5, 1), (4.5, 1)]):
        yield create_precision_cell(*size, shift, sd, "plain")
    for shift, design in product((1, 3.5), _DESIGNS[1:]):
        yield create_precision_cell(500, 40, shift, 1, design)
    for cohort, threshold, design in product([(100, 0.3), (1000, 0.02)], (0.05, 0.6), _DESIGNS):
        yield create_net_benefit_cell(*cohort, threshold, design)
    for sizes, shift, groups in product(
        [(5, 200), (15, 20), (200, 4)], (1, 3), ("random", "fixed")
    ):
        yield create_mean_cell(*sizes, shift, groups)
