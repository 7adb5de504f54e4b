"""The AUC and its standard error for censored and partly verified outcomes, against NumPy."""

import numpy as np
from scipy import special

import rocwise as rw
from benches.baselines import Workload
from benches.suite.outcomes import generate_survival_rows, generate_verification_rows


def differentiate_auc(scores, control, case):
    """The AUC, and its derivatives by each row's weight as a control and as a case."""
    indices = np.unique(scores, return_inverse=True)[1]
    negative, positive = (np.bincount(indices, w) / w.sum() for w in (control, case))
    below, above = np.cumsum(negative) - negative / 2, 1 - np.cumsum(positive) + positive / 2
    auc = positive @ below
    return auc, (above[indices] - auc) / control.sum(), (below[indices] - auc) / case.sum()


def estimate_survival_auc(time, status, scores, horizon):
    _, indices, sizes = np.unique(
        np.minimum(time, np.nextafter(horizon, np.inf)), return_inverse=True, return_counts=True
    )
    is_censored = (status == 0) & (time <= horizon)
    censored = np.bincount(indices, is_censored)
    later = np.maximum(len(time) - np.cumsum(sizes), 1)
    inverse = np.r_[1, np.cumprod(1 + censored / later)][indices]
    control, case = inverse * (time > horizon), inverse * ((time <= horizon) & (status == 1))
    auc, u0, u1 = differentiate_auc(scores, control, case)
    influence = control * u0 + case * u1
    gains = -np.cumsum(np.bincount(indices, influence)) / (censored + later)
    influence += (
        is_censored * gains[indices] - np.r_[0, np.cumsum(gains * censored / later)][indices]
    )
    return auc, np.sqrt(influence @ influence * len(time) / (len(time) - 1))


def fit_logistic(matrix, response):
    """The coefficients and the information matrix."""
    coefficients, step = np.zeros(matrix.shape[1]), np.inf
    while np.abs(step).max() > 1e-8:
        p = special.expit(matrix @ coefficients)
        information = matrix.T * (p * (1 - p)) @ matrix
        coefficients += (step := np.linalg.solve(information, matrix.T @ (response - p)))
    return coefficients, information


def estimate_spe_auc(y, scores, covariate):
    matrix = np.column_stack([np.ones(len(y)), scores, covariate])
    r, d = ~np.isnan(y), np.nan_to_num(y)
    fits = fit_logistic(matrix[r], d[r]), fit_logistic(matrix, r)
    rho, pi = (special.expit(matrix @ coefficients) for coefficients, _ in fits)
    case = rho + r / pi * (d - rho)
    auc, u0, u1 = differentiate_auc(scores, 1 - case, case)
    influence = u0 + case * (u1 - u0)
    slopes = (1 - r / pi) * rho * (1 - rho), (pi - 1) * (case - rho)
    for residual, slope, fit in zip((r * (d - rho), r - pi), slopes, fits, strict=True):
        influence += residual * (matrix @ np.linalg.solve(fit[1], matrix.T @ (slope * (u1 - u0))))
    return auc, np.sqrt(influence @ influence)


def estimate_auc(outcome, scores):
    auc = rw.roc(outcome, scores).auc_ci()
    return auc.value, auc.se


def generate_workloads():
    time, status, scores = generate_survival_rows(1_000_000)
    yield Workload(
        "Time-dependent AUC with SE, 1e6",
        lambda: estimate_auc(rw.SurvivalOutcome(time, status, 1), scores),
        {"tuned": (5, {"NumPy": lambda: estimate_survival_auc(time, status, scores, 1)})},
    )

    y, marker, age = generate_verification_rows(1_000_000)
    yield Workload(
        "Verification-corrected AUC with SE, 1e6",
        lambda: estimate_auc(rw.PartlyVerifiedOutcome(y, age), marker),
        {"tuned": (None, {"NumPy": lambda: estimate_spe_auc(y, marker, age)})},
    )
