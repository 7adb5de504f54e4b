"""The AUC, the full curve, its interval and its bootstrap."""

import subprocess
import sys
import warnings
from collections.abc import Iterator

import numba
import numpy as np
import pauc
import polars as pl
import polars_ds
import rocci
import scors
from rapidstats import metrics as rapidstats
from sklearn import metrics as sklearn

import rocwise as rw
from benches.baselines import Workload
from benches.suite.data import SHAPES, generate_sample


@numba.njit
def _merge_auc(negative, positive):
    below = not_above = twice_concordant = 0
    for score in positive:
        while below < len(negative) and negative[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(negative) and negative[not_above] <= score:
            not_above += 1
        twice_concordant += below + not_above
    return twice_concordant / (2 * len(negative) * len(positive))


@numba.njit
def _split_classes(y, x):
    """Both classes' scores, without a branch."""
    both = np.empty(len(x) + 1, x.dtype)
    front, back = 0, len(x)
    for row in range(len(x)):
        both[front] = both[back] = x[row]
        front += 1 - y[row]
        back -= y[row]
    return both[:front], both[back + 1 :]


def _sort_classes(y, x):
    negative, positive = _split_classes(y, x)
    negative.sort()
    positive.sort()
    return negative, positive


def compute_tuned_auc(y, x):
    """The tuned baseline: NumPy's vectorised sort of each class, and a numba merge."""
    return _merge_auc(*_sort_classes(y, x))


@numba.njit
def _merge_curve(negative, positive, fpr, tpr, thresholds):
    i, j, point = len(negative) - 1, len(positive) - 1, 0
    while i >= 0 or j >= 0:
        top = negative[i] if j < 0 or (i >= 0 and negative[i] > positive[j]) else positive[j]
        while i >= 0 and negative[i] == top:
            i -= 1
        while j >= 0 and positive[j] == top:
            j -= 1
        point += 1
        fpr[point], tpr[point] = 1 - (i + 1) / len(negative), 1 - (j + 1) / len(positive)
        thresholds[point] = top
    return point + 1


def _compute_tuned_curve(y, x):
    columns = np.zeros((3, len(x) + 1))
    return columns[:, : _merge_curve(*_sort_classes(y, x), *columns)]


@numba.njit
def _compute_placement_variance(scores, others):
    below = not_above = 0
    total = squares = 0.0
    for score in scores:
        while below < len(others) and others[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(others) and others[not_above] <= score:
            not_above += 1
        placement = (below + not_above) / (2 * len(others))
        total += placement
        squares += placement * placement
    n = len(scores)
    return total / n, (squares - total * total / n) / (n - 1) / n


def _compute_tuned_interval(y, x):
    negative, positive = _sort_classes(y, x)
    auc, variance = _compute_placement_variance(positive, negative)
    half_width = 1.959963984540054 * np.sqrt(
        variance + _compute_placement_variance(negative, positive)[1]
    )
    return auc - half_width, auc + half_width


def _bootstrap_youden_with_numpy(y, x, resamples):
    """Rank once, then count each resample and take the best prefix sum."""
    rng, order = np.random.default_rng(0), np.argsort(x)
    negative, positive = np.flatnonzero(y[order] == 0), np.flatnonzero(y[order] == 1)
    step = np.where(y[order] == 0, 1 / len(negative), -1 / len(positive))
    cutpoints = np.empty(resamples)
    for resample in range(resamples):
        drawn = [rows[rng.integers(len(rows), size=len(rows))] for rows in (negative, positive)]
        counts = np.bincount(np.concatenate(drawn), minlength=len(x))
        cutpoints[resample] = x[order[np.cumsum(counts * step).argmax()]]
    return np.quantile(cutpoints, [0.025, 0.975])


def _build_auc_workload(name, n, peer_goal, tuned_goal, shape="normal"):
    y, x = generate_sample(n, shape)
    frame = pl.DataFrame({"y": y, "x": x})
    peers = {
        "scors": lambda: scors.roc_auc(y, x),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("y", "x")).item(),
        "rapidstats": lambda: rapidstats.roc_auc(y, x),
    }
    if n <= 10**6:
        peers["scikit-learn"] = lambda: sklearn.roc_auc_score(y, x)
    baselines = {"tuned": (tuned_goal, {"tuned": lambda: compute_tuned_auc(y, x)})}
    if peer_goal:
        baselines = {"peer": (peer_goal, peers), **baselines}
    return Workload(name, lambda: rw.auc(y, x), baselines, tolerance=1e-7)


def _build_weighted_workload(name):
    y, x = generate_sample(10**7)
    weights = np.random.default_rng(1).random(len(x))
    peers = {
        "scors": lambda: scors.roc_auc(y, x, weights=weights),
        "rapidstats": lambda: rapidstats.roc_auc(y, x, weights),
    }
    return Workload(name, lambda: rw.auc(y, x, sample_weight=weights), {"peer": (10, peers)})


def _build_curve_workload(name):
    y, x = generate_sample(10**7)
    frame = pl.DataFrame({"y": y, "x": x})

    def run_rocwise():
        curve = rw.roc(y, x)
        return curve.fpr, curve.tpr, curve.thresholds

    peers = {
        "polars-ds": lambda: frame.select(polars_ds.query_tpr_fpr("y", "x")),
        "scikit-learn": lambda: sklearn.roc_curve(y, x, drop_intermediate=False),
    }
    tuned = {"tuned": lambda: _compute_tuned_curve(y, x)}
    return Workload(
        name, run_rocwise, {"peer": (20, peers), "tuned": (None, tuned)}, tolerance=None
    )


def _get_bounds(estimate):
    return estimate.low, estimate.high


def _build_interval_workload(name):
    y, x = generate_sample(10**6)
    baselines = {
        "peer": (15, {"pauc": lambda: pauc.ci_auc(pauc.ROC(y, x, direction="<"))}),
        "tuned": (None, {"tuned": lambda: _compute_tuned_interval(y, x)}),
    }
    return Workload(name, lambda: _get_bounds(rw.roc(y, x).auc_ci()), baselines, tolerance=1e-5)


def _build_bootstrap_workload(name, n, goal):
    y, x = generate_sample(n)

    def run_peer():
        with warnings.catch_warnings(action="ignore"):
            return rocci.roc_band(y, x, random_state=0).auc_ci

    def run_rocwise():
        return _get_bounds(rw.roc(y, x).auc_ci(method="bootstrap", rng=0))

    return Workload(
        name, run_rocwise, {"peer": (goal, {"rocci": run_peer})}, tolerance=0.3 / n**0.5
    )


def _build_youden_workload(name, method):
    y, x = generate_sample(10**4)

    def run_rocwise():
        return _get_bounds(
            rw.roc(y, x).cutpoint_ci(method=method, n_resamples=1000, rng=0).threshold
        )

    tuned = {"NumPy counts": lambda: _bootstrap_youden_with_numpy(y, x, 1000)}
    return Workload(name, run_rocwise, {"tuned": (5, tuned)}, tolerance=0.2)


def _build_import_workload(name):
    def build_launcher(code):
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    # The goal is at most 1.5 times NumPy's time. Accessing a name imports its modules.
    baselines = {"numpy": (0.67, {"import numpy": build_launcher("import numpy")})}
    return Workload(name, build_launcher("import rocwise; rocwise.roc"), baselines, tolerance=None)


def generate_workloads() -> Iterator[Workload]:
    workloads = [
        (_build_auc_workload, "AUC, n = 100", 100, 2, 1),
        (_build_auc_workload, "AUC, 1e3", 10**3, 5, 1),
        (_build_auc_workload, "AUC, 1e4", 10**4, 5, 1),
        (_build_auc_workload, "AUC, 1e6", 10**6, 10, 2),
        (_build_auc_workload, "AUC, 1e7", 10**7, 20, 2),
        (_build_auc_workload, "AUC, 1e7, heavy ties", 10**7, 10, 1, "heavy ties"),
        (_build_weighted_workload, "AUC, 1e7, weighted"),
        (_build_curve_workload, "Whole curve, 1e7"),
        (_build_interval_workload, "AUC interval, 1e6"),
        (_build_bootstrap_workload, "Bootstrap AUC, 2,000 resamples, n = 200", 200, 20),
        (_build_bootstrap_workload, "Bootstrap AUC, 2,000 resamples, 1e4", 10**4, 5),
        (_build_bootstrap_workload, "Bootstrap AUC, 2,000 resamples, 1e5", 10**5, 3),
        (_build_youden_workload, "Bootstrap Youden cut, 1,000 resamples, 1e4", "bootstrap"),
        (_build_youden_workload, "Default Youden interval, 1,000 resamples, 1e4", None),
        (_build_import_workload, "Import, ready for roc"),
    ]
    for power in (4, 7):
        for shape in list(SHAPES)[1 : -1 if power == 7 else None]:
            workloads.append(
                (_build_auc_workload, f"AUC, 1e{power}, {shape}", 10**power, None, 1, shape)
            )
    for build_workload, name, *arguments in workloads:
        yield build_workload(name, *arguments)
