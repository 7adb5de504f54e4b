"""The empirical-likelihood Youden interval. No package has it, so the baseline is tuned numba code.

The baseline takes shortcuts that rocwise does not: a tabulated normal distribution function, a
fixed grid in step 1, and any one crossing in step 2.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numba import njit
from scipy.special import ndtr

import rocwise as rw
from benches.baselines import Workload

RESAMPLES = 299
GRID = 100
NORMAL_TABLE = ndtr(np.linspace(-5, 5, 4001))
CUBIC, LINEAR = (21 - 9 * math.sqrt(21)) / 24, (3 * math.sqrt(21) - 3) / 8
compile_fast = njit(fastmath=True)


@compile_fast
def estimate_scale(ascending, divisor):
    n = len(ascending)
    quartile_range = 0.0
    for quantile_level, sign in ((0.25, -1.0), (0.75, 1.0)):
        i, fraction = int(quantile_level * (n - 1)), quantile_level * (n - 1) % 1
        quartile_range += sign * (ascending[i] + fraction * (ascending[i + 1] - ascending[i]))
    sd = ascending.std() * math.sqrt(n / (n - 1))
    return min(sd, quartile_range / divisor) if quartile_range > 0 else sd


@compile_fast
def find_best_quantile_level(reference, comparison, sign):
    ranks = np.searchsorted(reference, comparison, side="right") / len(reference)
    h = max(0.9 / 1.34 * estimate_scale(ranks, 1.0) * len(ranks) ** (-1 / 3), 1e-4)
    youden_indices, below_count = np.empty(GRID + 1), 0
    for node in range(GRID + 1):
        t = node / GRID
        while below_count < len(ranks) and ranks[below_count] < t - 5 * h:
            below_count += 1
        total = float(below_count)
        for rank in ranks[below_count:]:
            if rank > t + 5 * h:
                break
            total += NORMAL_TABLE[int((t - rank) * (400 / h) + 2000.5)]
        youden_indices[node] = sign * (t - total / len(ranks))
    best = youden_indices.argmax()
    if best in (0, GRID):
        return best / GRID
    left, top, right = youden_indices[best - 1], youden_indices[best], youden_indices[best + 1]
    return (best + 0.5 * (left - right) / (left - 2 * top + right)) / GRID


@compile_fast
def evaluate_cdf(values, g, point):
    total = 0.0
    for i in range(len(values)):
        u = min(1.0, max(-1.0, (point - values[i]) * (1 / g)))
        total += 0.5 + u * (LINEAR + CUBIC * u * u)
    return total / len(values)


@compile_fast
def find_quantile(values, g, quantile_level):
    low, high = values[0] - g, values[-1] + g
    for _ in range(24):
        middle = 0.5 * (low + high)
        low, high = (
            (middle, high) if evaluate_cdf(values, g, middle) < quantile_level else (low, middle)
        )
    return low


@compile_fast
def estimate_youden(negative, positive):
    g0 = estimate_scale(negative, 1.349) / math.sqrt(len(negative))
    g1 = estimate_scale(positive, 1.349) / math.sqrt(len(positive))
    c0 = find_quantile(negative, g0, find_best_quantile_level(negative, positive, 1.0))
    c1 = find_quantile(positive, g1, find_best_quantile_level(positive, negative, -1.0))
    j0 = evaluate_cdf(negative, g0, c0) - evaluate_cdf(positive, g1, c0)
    j1 = evaluate_cdf(negative, g0, c1) - evaluate_cdf(positive, g1, c1)
    return (c0, j0) if j0 > j1 else (c1, j1)


@compile_fast
def resample(values, noise_sd):
    drawn = np.empty_like(values)
    for i in range(len(values)):
        drawn[i] = values[int(np.random.random() * len(values))] + noise_sd * np.random.randn()  # noqa: NPY002
    drawn.sort()
    return drawn


@compile_fast
def compute_replicates(negative, positive):
    h0 = 0.9 / 1.34 * estimate_scale(negative, 1.0) * len(negative) ** -0.2
    h1 = 0.9 / 1.34 * estimate_scale(positive, 1.0) * len(positive) ** -0.2
    rows = np.empty((RESAMPLES, 2))
    for row in rows:
        row[0], row[1] = estimate_youden(resample(negative, h0), resample(positive, h1))
    return rows


def run_numba(y, x):
    classes = np.sort(x[y == 0]), np.sort(x[y == 1])
    limits = np.quantile(compute_replicates(*classes), [0.025, 0.975], axis=0)
    return estimate_youden(*classes)[1], *limits[:, 1]


def run_rocwise(y, x, method):
    youden = rw.el_youden(y, x, method=method, n_resamples=RESAMPLES, rng=0).youden
    return youden.value, youden.low, youden.high


def generate_workloads() -> Iterator[Workload]:
    y = np.repeat([0, 1], 50)
    x = np.random.default_rng(0).gamma(1.5, np.where(y, 2.4828, 1))
    baselines = {"tuned": (5, {"numba": partial(run_numba, y, x)})}
    # The published limits agree up to Monte Carlo error; the default's J has other limits.
    for label, method, tolerance in [
        ("published", "smoothed-bootstrap", 0.06),
        ("default", None, None),
    ]:
        name = f"EL Youden interval ({label}), {RESAMPLES} resamples, 50 + 50"
        yield Workload(name, partial(run_rocwise, y, x, method), baselines, tolerance)
