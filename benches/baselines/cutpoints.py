"""The default cut-point intervals, which may cost at most 50 times their reference call."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import rocwise as rw
from benches.baselines import Workload
from rocwise._core import likelihood

_GOAL = 1 / 50


def compute_interval(fit: Callable[[], rw.Curve]) -> dict[str, Any]:
    return fit().cutpoint_ci(rng=0).to_dict()


def create_workload(name: str, run: Callable[[], Any], reference: Callable[[], Any]) -> Workload:
    return Workload(name, run, {"own": (_GOAL, {"reference call": reference})}, None)


def generate_workloads() -> Iterator[Workload]:
    rng, size = np.random.default_rng(0), 10**6
    y = rng.random(size) < 0.3
    x = rng.normal(1.2 * y)
    for name, fit in {
        "plain": partial(rw.roc, y, x),
        "weights": partial(rw.roc, y, x, sample_weight=rng.lognormal(0, 0.6, size)),
        "clusters": partial(rw.roc, y, x, cluster=rng.integers(0, size // 5, size)),
    }.items():
        run = partial(compute_interval, fit)
        yield create_workload(f"cutpoint_ci, 1e6, {name}", run, lambda fit=fit: fit().auc_ci())
    for name, fit in {
        "1e6, kernel": partial(rw.kernel_roc, y, x),
        "1e6, ordinal": partial(rw.ordinal_roc, y, x),
        "1e3, proper ordinal": partial(rw.ordinal_roc, y[:1000], x[:1000], proper=True),
    }.items():
        yield create_workload(f"cutpoint_ci, {name}", partial(compute_interval, fit), fit)
    yield create_workload(
        "el_youden, 1e6",
        lambda: rw.el_youden(y, x, rng=0).to_dict(),
        lambda: likelihood.estimate_el_youden(rw.roc(y, x)._fit.sample),
    )
