"""Coverage and size for the covariate-adjusted curve and for ROC regression."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import rocwise as rw
from benches.studies.harness import (
    NO_GOAL,
    SIZE_GOAL,
    Outcome,
    SimulatedCell,
    check_coverage,
    check_rejection,
)

_CLUSTER_SIZE = 4
_RESAMPLE_COUNT = 200
_BOUNDARIES = np.array([0.0, 0.7, 1.4, 2.1])


@cache
def _build_population(auc: float, is_skewed: bool) -> tuple[Any, Any, rw.Curve]:
    """The residuals of each class, and their curve."""
    sd = 1.0 if auc == 0.5 else 1.3
    mean = stats.norm.ppf(auc) * math.hypot(1, sd)
    if is_skewed:
        pair = [
            stats.lognorm(0.6 * s, -math.exp(0.18), math.exp(0.6 * m))
            for m, s in [(0, 1), (mean, sd)]
        ]
    else:
        pair = [stats.norm(), stats.norm(mean, sd)]
    return mean, sd, rw.roc_from_distributions(*pair)


class Design(NamedTuple):
    """The marker is half the first of three covariates plus a residual."""

    auc: float
    sizes: tuple[int, int]
    #: Of the first covariate between the classes, in standard deviations.
    shift: float
    #: "normal", "skewed", "weights"; "clusters", in which the first covariate is constant; or
    #: "ties", a marker of whole numbers that the covariates do not affect.
    kind: str = "normal"

    def __str__(self) -> str:
        return f"{self.kind}, AUC {self.auc}, {self.sizes[0]} + {self.sizes[1]}, shift {self.shift}"

    @property
    def truth(self) -> rw.Curve:
        return _build_population(self.auc, self.kind == "skewed")[2]

    def draw_sample(self, rng: np.random.Generator) -> tuple[Any, Any, dict[str, Any]]:
        """The classes, two correlated markers of equal accuracy, and the keywords."""
        mean, sd, _ = _build_population(self.auc, self.kind == "skewed")
        y = np.repeat([0, 1], self.sizes)
        covariates, noise = rng.normal(size=(len(y), 3)), rng.normal(size=(3, len(y)))
        options: dict[str, Any] = {"covariates": covariates}
        if self.kind == "clusters":
            cluster = options["cluster"] = np.arange(len(y)) // _CLUSTER_SIZE
            covariates[:, 0] = covariates[cluster, 0]
            noise = (noise + rng.normal(size=noise.shape)[:, cluster]) / math.sqrt(2)
        elif self.kind == "weights":
            options["sample_weight"] = rng.lognormal(0, 0.6, len(y))
        covariates[:, 0] += self.shift * y
        residuals = mean * y + sd**y * (noise[:2] + noise[2]) / math.sqrt(2)
        if self.kind == "skewed":
            residuals = np.exp(0.6 * residuals) - math.exp(0.18)
        if self.kind == "ties":
            return y, np.rint(residuals), options
        return y, residuals + 0.5 * covariates[:, 0], options


type Simulation = Callable[[Design, np.random.Generator], dict[str, Outcome]]


def _get_adjustments(design: Design) -> list[Any]:
    return ["empirical"] if design.kind in ("skewed", "ties") else ["empirical", "normal"]


def simulate_adjusted_auc(design: Design, rng: np.random.Generator) -> dict[str, Outcome]:
    (y, (a, b), options), outcomes = design.draw_sample(rng), {}
    for name in _get_adjustments(design):
        curve = rw.roc(y, a, adjustment=name, **options)
        outcomes[f"{name}: AUC"] = check_coverage(curve.auc_ci(), design.auc)
        test = rw.compare_paired(y, a, b, adjustment=name, **options)
        outcomes[f"{name}: paired size"] = check_rejection(test)
        if design.auc == 0.5:
            # The test inverts the interval.
            outcomes[f"{name}: size"] = Outcome(not outcomes[f"{name}: AUC"].event, SIZE_GOAL)
        logit = curve.auc_ci(method="delong-logit")
        outcomes[f"{name}: AUC, delong-logit"] = check_coverage(logit, design.auc, NO_GOAL)
    return outcomes


@cache
def _compute_truths(design: Design) -> tuple[float, float, rw.Cutpoint]:
    truth = design.truth
    return truth.partial_auc(fpr=(0, 0.2)), truth.sensitivity_at(0.9), truth.cutpoint()


def _check_summaries(
    name: str, curve: rw.Curve, design: Design, offset: float, rng: np.random.Generator
) -> dict[str, Outcome]:
    """`offset` is the true mean of the negatives on the scale of the curve's thresholds."""
    area, sensitivity, best = _compute_truths(design)
    options: dict[str, Any] = {"n_resamples": _RESAMPLE_COUNT, "rng": rng}
    outcomes = {
        "partial AUC": check_coverage(curve.partial_auc_ci(fpr=(0, 0.2), **options), area),
        "sensitivity": check_coverage(curve.sensitivity_at_ci(0.9, **options), sensitivity),
    }
    if design.auc > 0.5:
        cutpoint = curve.cutpoint_ci(**options)
        outcomes["threshold"] = check_coverage(cutpoint.threshold, best.threshold + offset)
        outcomes["J"] = check_coverage(cutpoint.youden, best.youden)
        outcomes["cut-point's Se"] = check_coverage(cutpoint.sensitivity, best.sensitivity)
    return {f"{name}: {key}": outcome for key, outcome in outcomes.items()}


def simulate_adjusted_summaries(design: Design, rng: np.random.Generator) -> dict[str, Outcome]:
    (y, (x, _), options), outcomes = design.draw_sample(rng), {}
    for name in _get_adjustments(design):
        curve = rw.roc(y, x, adjustment=name, **options)
        outcomes |= _check_summaries(name, curve, design, 0.0, rng)
    return outcomes


def _fit_models(design: Design, rng: np.random.Generator) -> Iterator[rw.RocRegression]:
    y, (x, _), options = design.draw_sample(rng)
    for name in _get_adjustments(design):
        yield rw.fit_roc_regression(y, x, model=name, **options)
    if design.kind != "skewed":
        try:
            yield rw.fit_roc_regression(y, np.digitize(x, _BOUNDARIES), model="ordinal", **options)
        except rw.FitError:
            return


def _predict_curve(model: rw.RocRegression, design: Design) -> rw.Curve:
    """At the mean covariates of the positives."""
    return model.predict_curve(np.array([[design.shift, 0, 0]]))


def simulate_conditional_auc(design: Design, rng: np.random.Generator) -> dict[str, Outcome]:
    outcomes = {}
    for model in _fit_models(design, rng):
        estimate, table = _predict_curve(model, design).auc_ci(), model.coefficients
        outcomes[f"{model.model}: AUC"] = check_coverage(estimate, design.auc)
        pvalue = table.pvalue[table.term == "positive:x0"].item()
        outcomes[f"{model.model}: coefficient size"] = Outcome(pvalue < 0.05, SIZE_GOAL)
        if design.auc == 0.5:
            is_rejected = not estimate.low <= 0.5 <= estimate.high
            outcomes[f"{model.model}: size"] = Outcome(is_rejected, SIZE_GOAL)
    return outcomes


def simulate_conditional_summaries(design: Design, rng: np.random.Generator) -> dict[str, Outcome]:
    outcomes, offset = {}, 0.5 * design.shift
    for model in _fit_models(design, rng):
        curve = _predict_curve(model, design)
        if model.model != "ordinal":
            outcomes |= _check_summaries(model.model, curve, design, offset, rng)
            continue
        sensitivity = _compute_truths(design)[1]
        outcomes["ordinal: sensitivity"] = check_coverage(curve.sensitivity_at_ci(0.9), sensitivity)
        youden = np.sum(design.truth.rates(_BOUNDARIES - offset), axis=0) - 1  # type: ignore[attr-defined]
        try:
            cutpoint = curve.cutpoint_ci(n_resamples=_RESAMPLE_COUNT, rng=rng)
        except rw.FitError:
            continue
        outcomes["ordinal: threshold"] = check_coverage(cutpoint.threshold, youden.argmax() + 0.5)
        outcomes["ordinal: J"] = check_coverage(cutpoint.youden, youden.max())
    return outcomes


def create_cell(group: str, simulate: Simulation, design: Design, run_count: int) -> SimulatedCell:
    return SimulatedCell(group, f"{group}: {design}", lambda rng: simulate(design, rng), run_count)


def build_cells() -> Iterator[SimulatedCell]:
    sizes = [(30, 30), (200, 40), (40, 200)]
    designs = [Design(*item) for item in product((0.5, 0.8, 0.95), sizes, (1.5,))]
    designs += [Design(auc, (30, 30), 0.0) for auc in (0.5, 0.8)]
    kinds = ("skewed", "weights", "clusters")
    designs += [Design(auc, (100, 100), 1.5, kind) for auc, kind in product((0.5, 0.8), kinds)]
    designs += [Design(0.5, sizes, 1.5, "ties") for sizes in [(50, 50), (1000, 1000)]]
    for design in designs:
        yield create_cell("adjusted AUC", simulate_adjusted_auc, design, 1000)
    for design in designs:
        yield create_cell("conditional AUC", simulate_conditional_auc, design, 1000)
    designs = [Design(0.5, (50, 50), 1.5), Design(0.8, (50, 50), 1.5), Design(0.8, (200, 200), 1.5)]
    designs += [Design(0.9, (50, 50), 0.0, "skewed"), Design(0.8, (100, 100), 1.5, "clusters")]
    for design in designs:
        yield create_cell("adjusted summaries", simulate_adjusted_summaries, design, 300)
    for design in designs:
        yield create_cell("conditional summaries", simulate_conditional_summaries, design, 300)
