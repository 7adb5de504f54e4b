"""The censored log-normal fit against Newton's method in NumPy, and against SciPy's fit."""

from collections.abc import Iterator

import numpy as np
from scipy import special, stats

import rocwise as rw
from benches.baselines import Workload
from benches.suite.detection_limits import generate_censored


def fit_with_numpy(values, below):
    """The mean and the SD of the logarithms, from the score and the information of all rows."""
    logs = np.log(values)
    measured, limits = logs[~below], logs[below]
    parameters, step = np.array([logs.mean(), np.log(logs.std())]), np.ones(2)
    while np.abs(step).max() > 1e-7:
        mean, sd = parameters[0], np.exp(parameters[1])
        residuals, z = (measured - mean) / sd, (limits - mean) / sd
        ratio = np.exp(-0.5 * z * z - special.log_ndtr(z)) / np.sqrt(2 * np.pi)
        curvature, total, squares = ratio * (z + ratio), residuals.sum(), residuals @ residuals
        mixed = curvature * z - ratio
        score = [total - ratio.sum(), squares - len(measured) - ratio @ z]
        cross = 2 * total + mixed.sum()
        information = [[len(measured) + curvature.sum(), cross], [cross, 2 * squares + mixed @ z]]
        step = np.linalg.solve(information, score)
        parameters += step * [sd, 1]
    return parameters[0], np.exp(parameters[1])


def fit_with_scipy(values, below):
    return stats.norm.fit(stats.CensoredData.left_censored(np.log(values), below))


def generate_workloads() -> Iterator[Workload]:
    y, values, below = generate_censored(1_000_000)

    def compute_auc(fit):
        (mean0, sd0), (mean1, sd1) = (fit(values[rows], below[rows]) for rows in (~y, y))
        return special.ndtr((mean1 - mean0) / np.hypot(sd0, sd1))

    yield Workload(
        "Censored log-normal fit, 1,000,000 rows",
        lambda: rw.binormal_roc(y, rw.CensoredScores(values, below), transform="log").auc,
        {
            "tuned": (5, {"NumPy": lambda: compute_auc(fit_with_numpy)}),
            "peer": (None, {"SciPy": lambda: compute_auc(fit_with_scipy)}),
        },
        tolerance=1e-4,
    )
