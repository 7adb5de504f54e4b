"""Censored, zero-inflated and pooled parametric curves, where their models hold."""

from functools import cache, partial
from itertools import product

import numpy as np
from scipy import stats

import rocwise as rw
from benches.studies.harness import SimulatedCell, check_coverage

_SPECIFICITY, _FPR_RANGE = 0.9, (0, 0.2)
#: Each model's fit, and its two classes for a weak and for a strong marker.
_MODELS = {
    "normal": (rw.binormal_roc, stats.norm(8), [stats.norm(8.7), stats.norm(10.6, 1.4)]),
    "log-normal": (
        partial(rw.binormal_roc, transform="log"),
        stats.lognorm(1),
        [stats.lognorm(1, scale=2), stats.lognorm(1.3, scale=12)],
    ),
    "gamma": (
        rw.bigamma_roc,
        stats.gamma(1.5),
        [stats.gamma(1.5, scale=1.8), stats.gamma(3, scale=2.2)],
    ),
}


def compute_true_values(classes, zeros):
    """By the trapezoid rule on a fine grid of thresholds, which starts with 0."""
    probabilities = stats.norm.cdf(np.linspace(-6, 6, 20_001))
    grid = np.sort([0, *(x for item in classes for x in item.ppf(probabilities))])
    fpr, tpr = (np.append(1, (1 - p) * c.sf(grid)) for c, p in zip(classes, zeros, strict=True))
    best = (tpr - fpr)[1:].argmax() + 1
    dense = np.linspace(*_FPR_RANGE, 100_001)
    return {
        "AUC": -np.trapezoid(tpr, fpr),
        "partial AUC": np.trapezoid(np.interp(dense, fpr[::-1], tpr[::-1]), dense),
        "sensitivity": np.interp(1 - _SPECIFICITY, fpr[::-1], tpr[::-1]),
        "threshold": grid[best - 1],
        "cut sensitivity": tpr[best],
        "cut specificity": 1 - fpr[best],
        "J": tpr[best] - fpr[best],
    }


def create_cell(group, name, classes, fit_sample, zeros=(0, 0)):
    get_true_values = cache(partial(compute_true_values, classes, zeros))

    def simulate(rng):
        curve = fit_sample(rng)
        cutpoint = curve.cutpoint_ci()
        estimates = (
            curve.auc_ci(),
            curve.partial_auc_ci(fpr=_FPR_RANGE),
            curve.sensitivity_at_ci(_SPECIFICITY),
            cutpoint.threshold,
            cutpoint.sensitivity,
            cutpoint.specificity,
            cutpoint.youden,
        )
        return {
            quantity: check_coverage(estimate, value)
            for (quantity, value), estimate in zip(
                get_true_values().items(), estimates, strict=True
            )
        }

    return SimulatedCell(group, name, simulate, run_count=1000)


def draw_scores(rng, classes, sizes, pool_size=1):
    draws = (item.rvs((n, pool_size), rng) for item, n in zip(classes, sizes, strict=True))
    return np.repeat([0, 1], sizes), np.vstack(list(draws)).mean(axis=1)


def create_censored_cell(name, fit, classes, proportion):
    """Half the rows have a limit that censors `proportion` of negatives; 30 are measured."""
    limits, upper = classes[0].ppf([proportion, proportion / 2]), classes[1].ppf(0.9)

    def fit_sample(rng):
        y, x = draw_scores(rng, classes, (round(30 / (1 - 0.75 * proportion)), 40))
        lower = np.resize(limits, len(x))
        return fit(y, rw.CensoredScores(np.clip(x, lower, upper), x < lower, x > upper))

    return create_cell("censored", f"{name}, {proportion:.0%}", classes, fit_sample)


def create_zero_cell(name, fit, classes, zeros):
    sizes = [round(30 / (1 - proportion)) for proportion in zeros]

    def fit_sample(rng):
        y, x = draw_scores(rng, classes, sizes)
        return fit(y, x * (rng.random(len(x)) >= np.take(zeros, y)), zero_inflated=True)

    return create_cell("zero-inflated", f"{name}, zeros {zeros}", classes, fit_sample, zeros)


def create_pooled_cell(name, fit, classes):
    def fit_sample(rng):
        return fit(*draw_scores(rng, classes, (30, 30), 4), pool_size=4)

    return create_cell("pooled", f"{name}, 30 pools of 4", classes, fit_sample)


def build_cells():
    for model, (index, strength) in product(_MODELS, enumerate(["weak", "strong"])):
        fit, negative, positives = _MODELS[model]
        arguments = f"{model}, {strength}", fit, (negative, positives[index])
        yield create_censored_cell(*arguments, 0.8 if index else 0.4)
        if model != "normal":
            yield create_zero_cell(*arguments, (0.6, 0.2))
            yield create_zero_cell(*arguments, (0.4, 0.04))
        if model != "log-normal":
            yield create_pooled_cell(*arguments)
