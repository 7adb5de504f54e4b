"""The paired DeLong test against its baselines, and against itself with weights and clusters."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
import pauc

import rocwise as rw
from benches.baselines import Workload
from benches.suite.compare import generate_design_options, generate_paired_sample


@numba.njit
def _compute_placements(class_values, other, order):
    """The proportion of sorted `other` below each of sorted `class_values`, in row order."""
    placements, below, not_above = np.empty(len(class_values)), 0, 0
    for index, score in enumerate(class_values):
        while below < len(other) and other[below] < score:
            below += 1
        while not_above < len(other) and other[not_above] <= score:
            not_above += 1
        placements[order[index]] = (below + not_above) / (2 * len(other))
    return placements


def compute_tuned_statistic(y, a, b):
    """NumPy's vectorised argsort of each class, and a numba merge."""
    rows, parts = (np.flatnonzero(y == 0), np.flatnonzero(y)), []
    for scores in (a, b):
        classes = [scores[class_values] for class_values in rows]
        orders = [np.argsort(class_values) for class_values in classes]
        low, high = (
            class_values[order] for class_values, order in zip(classes, orders, strict=True)
        )
        parts.append(
            (_compute_placements(low, high, orders[0]), _compute_placements(high, low, orders[1]))
        )
    negative, positive = (first - second for first, second in zip(*parts, strict=True))
    variance = negative.var(ddof=1) / len(negative) + positive.var(ddof=1) / len(positive)
    return positive.mean() / np.sqrt(variance)


def compute_pauc_statistic(y, a, b):
    return pauc.compare(pauc.ROC(y, a, direction="<"), pauc.ROC(y, b, direction="<")).stat


def run_rocwise(*columns, **options):
    return rw.compare_paired(*columns, **options).statistic


def generate_workloads() -> Iterator[Workload]:
    cases = [("1e3", "normal"), ("1e6", "normal")]
    cases += [("1e6", shape) for shape in ("log-normal", "1% positives", "sorted", "heavy ties")]
    for size, shape in cases:
        columns, is_headline = (
            generate_paired_sample(int(float(size)), shape),
            (size, shape) == ("1e6", "normal"),
        )
        baselines = {"tuned": (1, {"NumPy + numba": partial(compute_tuned_statistic, *columns)})}
        if shape == "normal":
            baselines["peer"] = (
                20 if is_headline else None,
                {"pauc": partial(compute_pauc_statistic, *columns)},
            )
        name = f"Paired DeLong, {size}" + ("" if shape == "normal" else f", {shape}")
        yield Workload(name, partial(run_rocwise, *columns), baselines, tolerance=1e-6)

    columns = generate_paired_sample(10_000_000)
    for name in ("weights", "clusters", "weights and clusters"):
        call = partial(run_rocwise, *columns, **generate_design_options(name, 10_000_000))
        unweighted = {"plain": (1 / 3, {"rocwise, plain": partial(run_rocwise, *columns)})}
        yield Workload(f"Paired DeLong, 1e7, {name}", call, unweighted, tolerance=None)
