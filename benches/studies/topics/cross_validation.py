"""Cross-validated AUCs, combined markers and nested logistic models."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

import rocwise as rw
from benches.studies.harness import (
    COVERAGE_GOAL,
    NO_GOAL,
    Outcome,
    SimulatedCell,
    check_coverage,
    check_rejection,
)

_RUN_COUNT = 1000


class Design(NamedTuple):
    """Independent standard normal markers, of which the first is shifted in the positives."""

    n_negative: int
    n_positive: int
    marker_count: int
    auc: float
    fold_count: int = 10
    #: "patients": clusters of one class; "sites": clusters of both; "weights": two-phase sampling.
    sampling: str = "simple"
    cluster_size: int = 1

    def __str__(self) -> str:
        clusters = f" of {self.cluster_size}" * (self.cluster_size > 1)
        return (
            f"{self.n_negative} + {self.n_positive}, p {self.marker_count}, AUC {self.auc}, "
            f"{self.fold_count} folds, {self.sampling}{clusters}"
        )

    @property
    def shift(self) -> float:
        return math.sqrt(2) * float(ndtri(self.auc))

    def draw_sample(self, rng: np.random.Generator) -> tuple[Any, Any, dict[str, Any]]:
        y = np.repeat([False, True], [self.n_negative, self.n_positive])
        markers, options = rng.normal(size=(len(y), self.marker_count)), {}
        if self.cluster_size > 1:
            index, count = np.arange(len(y)), len(y) // self.cluster_size
            cluster = index // self.cluster_size if self.sampling == "patients" else index % count
            # Each class of a cluster has its own effect, so the AUC varies between clusters.
            effects = rng.normal(size=(count, 2, self.marker_count))[cluster, y.astype(int)]
            markers = math.sqrt(0.7) * markers + math.sqrt(0.3) * effects
            options["cluster"] = cluster
        if self.sampling == "weights":
            # Subjects whose last marker is above its class's median are sampled 3 times as often.
            is_high = rng.random(len(y)) < 0.75
            markers[:, -1] = np.where(is_high, 1, -1) * abs(markers[:, -1])
            options["sample_weight"] = np.where(is_high, 1.0, 3.0)
        markers[:, 0] += self.shift * y
        return y, markers, options

    def compute_true_auc(self, slopes: Any) -> float:
        """The mean AUC of the linear scores in the rows of `slopes`."""
        cosines = slopes[..., 0] / np.linalg.norm(slopes, axis=-1)
        return float(np.mean(ndtr(self.shift * cosines / math.sqrt(2))))


def _cross_validate(design: Design, y: Any, markers: Any, folds: Any) -> tuple[Any, float]:
    """The out-of-fold scores and true AUC of the difference of the class means."""
    is_training = folds != np.arange(design.fold_count)[:, None]
    means = [rows @ markers / rows.sum(1)[:, None] for rows in (is_training & y, is_training & ~y)]
    slopes = means[0] - means[1]
    return (markers * slopes[folds]).sum(axis=1), design.compute_true_auc(slopes)


def _create_score_cell(design: Design) -> SimulatedCell:
    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, markers, options = design.draw_sample(rng)
        folds = options.get("cluster", np.arange(len(y))) % design.fold_count
        full, full_auc = _cross_validate(design, y, markers, folds)
        half = markers[:, : (design.marker_count + 1) // 2]
        small, small_auc = _cross_validate(design, y, half, folds)
        outcomes = {}
        for name in ("default",) if options else ("default", "ledell"):
            method = {} if name == "default" else {"method": name}
            goal = NO_GOAL if method else COVERAGE_GOAL
            estimate = rw.estimate_cv_auc(y, full, folds=folds, **method, **options)
            outcomes[f"AUC, {name}"] = check_coverage(estimate, full_auc, goal)
            if design.marker_count > 1:
                test = rw.compare_paired(y, full, small, folds=folds, **method, **options)
                outcomes[f"difference, {name}"] = check_coverage(
                    test.difference, full_auc - small_auc, goal
                )
                if design.auc == 0.5:
                    size = check_rejection(test, NO_GOAL) if method else check_rejection(test)
                    outcomes[f"size, {name}"] = size
        return outcomes

    group = f"out-of-fold scores, {'no ' * (design.auc == 0.5)}signal"
    return SimulatedCell(group, f"scores: {design}", simulate, _RUN_COUNT)


def _create_logistic_cell(design: Design) -> SimulatedCell:
    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, markers, options = design.draw_sample(rng)
        options |= {"n_folds": design.fold_count, "rng": rng}
        try:
            combined = rw.combine_markers(y, markers, **options)
        except rw.FitError:
            return {}
        table = combined.coefficients
        true_auc = design.compute_true_auc(table.coefficient[1:])
        outcomes = {
            "AUC of the fitted score": check_coverage(combined.auc, true_auc),
            "first coefficient": Outcome(
                table.low[1] <= design.shift <= table.high[1], COVERAGE_GOAL
            ),
        }
        if design.marker_count > 1:
            test = rw.compare_nested_models(y, markers[:, 0], markers[:, 1:], **options)
            # The base model's slope has the sign of the difference of the class means.
            weights = options.get("sample_weight", np.ones(len(y)))
            means = [np.average(markers[rows, 0], weights=weights[rows]) for rows in (y, ~y)]
            base_auc = design.compute_true_auc(np.array([means[0] - means[1]]))
            outcomes["gain"] = check_coverage(test.difference, true_auc - base_auc)
            outcomes["size of the nested test"] = check_rejection(test)
        return outcomes

    group = f"logistic, {'no ' * (design.auc == 0.5)}signal"
    return SimulatedCell(group, f"logistic: {design}", simulate, _RUN_COUNT)


def build_cells() -> Iterator[SimulatedCell]:
    for auc in (0.5, 0.65, 0.85):
        designs = [
            Design(50, 50, 1, auc),
            Design(30, 30, 3, auc),
            Design(200, 200, 6, auc, 5),
            Design(1000, 20, 2, auc),
            Design(100, 12, 2, auc),
            Design(150, 150, 3, auc, 10, "weights"),
            Design(150, 100, 3, auc, 10, "patients", 5),
            Design(200, 200, 3, auc, 10, "sites", 20),
            Design(200, 200, 2, auc, 10, "sites", 40),
        ]
        yield from map(_create_logistic_cell, designs)
        designs += [
            Design(150, 150, 2, auc, 30),
            Design(150, 150, 20, auc, 5),
            Design(200, 200, 100, auc),
        ]
        yield from map(_create_score_cell, designs)
