"""Binary tests against scikit-learn, which gives the four counts and no interval."""

from collections.abc import Iterator

from sklearn.metrics import confusion_matrix

import rocwise as rw
from benches.baselines import Workload
from benches.suite.data import generate_sample


def _build_workload(n: int, dtype: type, goal: float | None) -> Workload:
    y, x = generate_sample(n)
    y, test = y.astype(dtype), (x > 0.5).astype(dtype)

    def run_rocwise() -> tuple[float, ...]:
        table = rw.diagnostic_test(y, test)
        return table.tn, table.fp, table.fn, table.tp

    peers = {"scikit-learn": lambda: confusion_matrix(y, test).ravel()}
    return Workload(
        f"2x2 table with intervals, {n:,} rows of {y.dtype}", run_rocwise, {"peer": (goal, peers)}
    )


def generate_workloads() -> Iterator[Workload]:
    yield _build_workload(1_000, int, None)
    yield _build_workload(10_000_000, int, 10)
    yield _build_workload(10_000_000, bool, 10)
