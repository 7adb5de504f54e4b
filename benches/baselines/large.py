"""Many markers, many groups, and the scikit-learn drop-in."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
import polars as pl
from sklearn import metrics as sklearn_metrics

import rocwise as rw
from benches.baselines import Workload
from benches.suite.data import generate_sample
from benches.suite.large import generate_grouped_sample, generate_marker_matrix


@numba.njit(parallel=True)
def _merge_rows(negatives, positives):
    aucs = np.empty(len(negatives))
    for marker in numba.prange(len(negatives)):
        negative, below, not_above, twice_concordant = negatives[marker], 0, 0, 0
        for score in positives[marker]:
            while below < len(negative) and negative[below] < score:
                below += 1
            not_above = max(not_above, below)
            while not_above < len(negative) and negative[not_above] == score:
                not_above += 1
            twice_concordant += below + not_above
        aucs[marker] = twice_concordant / (2 * negatives.shape[1] * positives.shape[1])
    return aucs


def compute_tuned_aucs(y, x):
    """NumPy's sort of each class, and a numba merge."""
    classes = [np.ascontiguousarray(x[y == label].T) for label in (0, 1)]
    for scores in classes:
        scores.sort()
    return _merge_rows(*classes)


def compute_polars_group_aucs(frame):
    """The rank-sum formula in each group, without an interval."""
    m, size = pl.col("y").sum(), pl.len()
    auc = ((pl.col("x").rank() * pl.col("y")).sum() - m * (m + 1) / 2) / (m * (size - m))
    return frame.group_by("group").agg(auc=auc).sort("group")["auc"].to_numpy()


def generate_workloads() -> Iterator[Workload]:
    for order in "CF":
        y, x = generate_marker_matrix(order)
        tuned = {"tuned": (3, {"tuned": partial(compute_tuned_aucs, y, x)})}
        yield Workload(f"1,000 rows x 20,000 markers, {order} order", partial(rw.auc, y, x), tuned)

    y, x, by = generate_grouped_sample()
    peer = {
        "Polars rank": partial(
            compute_polars_group_aucs, pl.DataFrame({"y": y, "x": x, "group": by})
        )
    }
    name = "1e7 rows in 1e4 groups (rocwise with intervals)"
    yield Workload(name, lambda: rw.auc_table(y, x, by).auc, {"peer": (10, peer)})

    for label, size in (("100", 100), ("1e4", 10**4), ("1e7", 10**7)):
        data = generate_sample(size)
        for function in rw.metrics.__all__:
            run_rocwise, run_sklearn = (
                partial(getattr(m, function), *data) for m in (rw.metrics, sklearn_metrics)
            )
            yield Workload(
                f"Drop-in {function}, n = {label}",
                run_rocwise,
                {"peer": (20, {"scikit-learn": run_sklearn})},
                # Its three arrays differ in length.
                tolerance=None if function == "precision_recall_curve" else 1e-9,
            )
