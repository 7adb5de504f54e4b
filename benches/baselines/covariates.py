"""The adjusted AUC and the ordinal regression against vectorised NumPy versions."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

import rocwise as rw
from benches.baselines import Workload
from benches.suite.covariates import generate_covariate_sample


def compute_numpy_adjusted_auc(y, x, covariates):
    """The AUC and its standard error."""
    matrix = np.column_stack([np.ones(len(y)), covariates])
    x0, x1 = matrix[~y], matrix[y]
    inverse = np.linalg.inv(x0.T @ x0)
    beta = inverse @ (x[~y] @ x0)
    r0, r1 = x[~y] - x0 @ beta, x[y] - x1 @ beta
    n0, n1, df = len(r0), len(r1), len(r0) - len(beta)
    sorted0, sorted1 = np.sort(r0), np.sort(r1)

    def count_below(values, scores, margin=0.0):
        return (
            np.searchsorted(values, scores - margin),
            np.searchsorted(values, scores + margin, "right"),
        )

    v1, v0 = sum(count_below(sorted0, r1)) / (2 * n0), 1 - sum(count_below(sorted1, r0)) / (2 * n1)
    iqr = np.diff(np.quantile(sorted0, [0.25, 0.75]))[0]
    bandwidth = 1.84 * min(np.sqrt(r0 @ r0 / df), iqr / 1.34) * n0**-0.2
    start, end = count_below(sorted0, r1, bandwidth)
    gradient = -(end - start) / (2 * bandwidth * n0 * n1) @ (x1 - x0.mean(axis=0))
    e0 = (v0 - v0.mean()) / n0 + x0 @ (inverse @ gradient) * r0 * (n0 - 1) / df
    return v1.mean(), np.sqrt(e0 @ e0 * n0 / (n0 - 1) + v1.var(ddof=1) / n1)


def compute_rocwise_adjusted_auc(y, x, covariates):
    estimate = rw.roc(y, x, covariates=covariates).auc_ci()
    return estimate.value, estimate.se


def fit_numpy_ordinal(y, rating, covariates):
    """The log SD ratio and its standard error, by Newton's method with exact derivatives."""
    counts = np.bincount(rating)
    location = np.column_stack([covariates, y, y[:, None] * covariates])
    indicators, width = np.eye(len(counts) + 1)[:, 1:-1], location.shape[1]
    sides = [np.hstack([-location, indicators[rating + shift]]) for shift in (0, 1)]
    offsets = [-30.0 * (rating == 0), 30.0 * (rating == len(counts) - 1)]
    parameters = np.r_[np.zeros(width), special.ndtri(counts.cumsum()[:-1] / len(y)), 0]
    for iteration in range(50):
        precision = np.exp(-parameters[-1] * y)
        deviates = [
            np.where(offset, offset, side @ parameters[:-1] * precision)
            for side, offset in zip(sides, offsets, strict=True)
        ]
        scale = np.sqrt(2 * np.pi) * (special.ndtr(deviates[1]) - special.ndtr(deviates[0]))
        gradients, information = 0, 0
        for sign, side, deviate in zip((-1, 1), sides, deviates, strict=True):
            jacobian = np.column_stack([side * precision[:, None], -deviate * y])
            weighted = jacobian * (sign * np.exp(-(deviate**2) / 2) / scale)[:, None]
            gradients = gradients + weighted
            information = information + weighted.T @ (jacobian * deviate[:, None])
        by_scale = y @ gradients
        information += gradients.T @ gradients
        information[-1] += by_scale
        information[:-1, -1] += by_scale[:-1]
        if iteration == 0:
            # The observed information is not positive definite at the start.
            information = gradients.T @ gradients
        score = gradients.sum(axis=0)
        step = np.linalg.solve(information, score)
        parameters += step
        if abs(step @ score) < 1e-10:
            return parameters[-1], np.sqrt(np.linalg.inv(information)[-1, -1])
    raise RuntimeError("Newton's method did not converge")


def fit_rocwise_ordinal(y, rating, covariates):
    table = rw.fit_roc_regression(y, rating, covariates=covariates, model="ordinal").coefficients
    index = table.term.tolist().index("log SD ratio")
    return table.estimate[index], table.se[index]


def generate_workloads() -> Iterator[Workload]:
    y, x, rating, covariates = generate_covariate_sample(100_000)
    cases = [
        (
            "Adjusted AUC with its interval",
            x,
            compute_rocwise_adjusted_auc,
            compute_numpy_adjusted_auc,
        ),
        ("Ordinal regression", rating, fit_rocwise_ordinal, fit_numpy_ordinal),
    ]
    for name, marker, run_rocwise, run_numpy in cases:
        baselines = {"tuned": (5, {"NumPy": partial(run_numpy, y, marker, covariates)})}
        run = partial(run_rocwise, y, marker, covariates)
        yield Workload(f"{name}, 1e5 x 3", run, baselines, tolerance=1e-6)
