"""Kernel curves against KDEpy, direct sums and the empirical curve."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from KDEpy import FFTKDE
from numpy.typing import NDArray
from scipy import integrate, special

import rocwise as rw
from benches.baselines import Workload
from benches.suite.data import generate_sample

BANDWIDTH = 0.1


def compute_rocwise_cdfs(y: NDArray, x: NDArray, points: NDArray) -> NDArray:
    sensitivity, specificity = rw.kernel_roc(y, x, bandwidth=BANDWIDTH).rates(points)
    return np.array([specificity, 1 - sensitivity])


def compute_kdepy_cdfs(classes: list[NDArray], points: NDArray) -> list[NDArray]:
    cdfs = []
    for values in classes:
        grid, density = FFTKDE(bw=BANDWIDTH).fit(values).evaluate()
        cdfs.append(
            np.interp(points, grid, integrate.cumulative_trapezoid(density, grid, initial=0))
        )
    return cdfs


def compute_direct_cdfs(classes: list[NDArray], points: NDArray) -> list[NDArray]:
    return [special.ndtr((points[:, None] - x) / BANDWIDTH).mean(axis=1) for x in classes]


def compute_direct_bandwidth(values: NDArray) -> float:
    """Polansky and Baker's rule, summed over all pairs in blocks that fit the cache."""
    n, (lower, upper) = len(values), np.quantile(values, [0.25, 0.75])
    psi = -15 / (16 * np.sqrt(np.pi) * min(values.std(ddof=1), (upper - lower) / 1.349) ** 7)
    for r, hermite in ((4, [1, -6, 3]), (2, [1, -1])):
        g = (2 * hermite[-1] / np.sqrt(2 * np.pi) / (-n * psi)) ** (1 / (r + 3))
        squares = (((block[:, None] - values) / g) ** 2 for block in np.array_split(values, n // 4))
        total = sum(np.vdot(np.polyval(hermite, s), np.exp(-s / 2)) for s in squares)
        psi = total / (np.sqrt(2 * np.pi) * n**2 * g ** (r + 1))
    return (-np.sqrt(np.pi) * n * psi) ** (-1 / 3)


def compute_auc_and_cutpoint(y: NDArray, x: NDArray) -> tuple[float, float]:
    curve = rw.kernel_roc(y, x)
    return curve.auc, curve.cutpoint().threshold


def generate_workloads() -> Iterator[Workload]:
    y, x = generate_sample(20_000)
    classes, points = [x[y == 0], x[y == 1]], np.linspace(-3, 4, 100)
    run_rocwise, name = (
        partial(compute_rocwise_cdfs, y, x, points),
        "Kernel CDFs, 1e4 values a class at 100 points",
    )
    # KDEpy bins its input, so it needs a larger tolerance.
    yield Workload(
        name,
        run_rocwise,
        {"peer": (2, {"KDEpy": partial(compute_kdepy_cdfs, classes, points)})},
        1e-4,
    )
    yield Workload(
        name,
        run_rocwise,
        {"tuned": (None, {"direct sum": partial(compute_direct_cdfs, classes, points)})},
    )
    yield Workload(
        "Polansky-Baker bandwidths, 1e4 values a class",
        lambda: rw.kernel_roc(y, x).bandwidths,
        {"tuned": (1000, {"direct sum": lambda: [compute_direct_bandwidth(c) for c in classes]})},
    )
    for shape in ("normal", "log-normal"):
        large = generate_sample(10**6, shape)
        yield Workload(
            f"Kernel fit, AUC and cut-point, 1e6, {shape}",
            partial(compute_auc_and_cutpoint, *large),
            {"reference": (0.1, {"rw.roc": partial(rw.roc, *large)})},
            None,
        )
