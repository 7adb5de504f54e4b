"""Naive estimators as functions of the rows' weights, and their variances by differentiation."""

import numpy as np
from scipy import special


def compute_censoring_weights(weights, time, status, horizon, controls="event-free"):
    """Return each row's weight as a control and as a case."""
    censoring_times = np.unique(time[(status == 0) & (time <= horizon)])
    later = (time > censoring_times[:, None]) @ weights
    censored = ((time == censoring_times[:, None]) & (status == 0)) @ weights
    inverse = np.where(censoring_times < time[:, None], 1 + censored / later, 1).prod(axis=1)
    is_control = (time > horizon) | ((status == 2) & (controls == "event-free"))
    return inverse * is_control, inverse * ((time <= horizon) & (status == 1))


def fit_probabilities(weights, predictors, response):
    matrix = np.column_stack([np.ones(len(response)), *predictors])
    coefficients = np.zeros(matrix.shape[1])
    for _ in range(12):
        p = special.expit(matrix @ coefficients)
        information = matrix.T * (weights * p * (1 - p)) @ matrix
        coefficients += np.linalg.solve(information, matrix.T @ (weights * (response - p)))
    return special.expit(matrix @ coefficients)


def compute_verification_weights(weights, y, predictors, method):
    """Return each row's weight as a control and as a case; `y` is NaN where unverified."""
    r, d = ~np.isnan(y), np.nan_to_num(y)
    if method == "begg-greenes":
        cells = np.column_stack(predictors)
        is_same_cell = (cells[:, None] == cells).all(axis=2)
        risk = is_same_cell @ (weights * d) / (is_same_cell @ (weights * r))
        return 1 - risk, risk
    inverse = r / fit_probabilities(weights, predictors, r)
    if method == "ipw":
        return inverse * (1 - d), inverse * d
    risk = fit_probabilities(weights * r, predictors, d)
    case = risk + {"fi": 0, "msi": r, "spe": inverse}[method] * (d - risk)
    return 1 - case, case


def compute_auc(scores, control, case):
    wins = (scores[:, None] > scores) + (scores[:, None] == scores) / 2
    return case @ wins @ control / (case.sum() * control.sum())


def compute_partial_auc(scores, control, case, max_fpr):
    is_positive = scores >= np.r_[np.inf, np.unique(scores)[::-1]][:, None]
    fpr, tpr = is_positive @ control / control.sum(), is_positive @ case / case.sum()
    is_inside = fpr < max_fpr
    heights = np.r_[tpr[is_inside], np.interp(max_fpr, fpr, tpr)]
    return np.trapezoid(heights, np.r_[fpr[is_inside], max_fpr])


def compute_rates(is_positive, control, case):
    """Return the sensitivity, specificity, PPV and Youden's J."""
    sensitivity, fpr = case @ is_positive / case.sum(), control @ is_positive / control.sum()
    ppv = case @ is_positive / ((case + control) @ is_positive)
    return np.array([sensitivity, 1 - fpr, ppv, sensitivity - fpr])


def estimate_with_se(statistic, row_count, options, *, uses_bessel_factor):
    """Return `statistic` of the rows' total weights, and its infinitesimal-jackknife SE."""
    counts, sample_weight = (
        options.get(name, np.ones(row_count)) for name in ("counts", "sample_weight")
    )
    weights, step = counts * sample_weight, 1e-5
    slopes = [statistic(weights + h) - statistic(weights - h) for h in step * np.eye(row_count)]
    influences = np.transpose(slopes) / (2 * step) * sample_weight
    if "cluster" in options:
        membership = options["cluster"][:, None] == np.unique(options["cluster"])
        unit_count, squares = membership.shape[1], ((influences * counts) @ membership) ** 2
        uses_bessel_factor = True
    else:
        unit_count, squares = counts.sum(), counts * influences**2
    factor = unit_count / (unit_count - 1) if uses_bessel_factor else 1
    return statistic(weights), np.sqrt(factor * squares.sum(axis=-1))


def generate_design(rng, row_count, names):
    columns = {
        "counts": rng.integers(1, 4, row_count),
        "sample_weight": rng.uniform(0.5, 3, row_count),
        "cluster": rng.integers(0, 20, row_count),
    }
    return {name: columns[name] for name in names}


DESIGNS = [(), ("counts",), ("sample_weight",), ("counts", "sample_weight", "cluster")]
