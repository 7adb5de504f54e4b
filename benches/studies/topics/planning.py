"""The simulated power of the default tests at the sample sizes planned for 80%."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

import rocwise as rw
from benches.studies.designs import Design
from benches.studies.harness import Goal, Outcome, SimulatedCell, check_rejection

_POWER_GOAL = Goal(78, 85)


def create_auc_cell(
    group: str, auc: float, null: float, ratio: float, slope: float
) -> SimulatedCell:
    plan = rw.sample_size_auc(auc, null=null, ratio=ratio, b=slope)
    design = Design("normal", auc, plan.n_negative, plan.n_positive, slope)

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        test = rw.roc(*design.draw_sample(rng)[:2]).test_auc(null_value=null)
        return {"power, one AUC": check_rejection(test, _POWER_GOAL)}

    return SimulatedCell(group, f"{design} against {null:g}", simulate)


def create_comparison_cell(
    group: str,
    aucs: tuple[float, float],
    correlation: float | None,
    ratio: float,
    slope: float,
    margin: float = 0.0,
) -> SimulatedCell:
    """The studies are independent if `correlation` is None."""
    hypothesis = {"alternative": "greater" if margin else "two-sided", "margin": margin}
    is_paired = correlation is not None
    plan = rw.sample_size_comparison(
        *aucs, paired=is_paired, correlation=correlation, ratio=ratio, b=slope, **hypothesis
    )
    design = Design("normal", aucs[0], plan.n_negative, plan.n_positive, slope)
    other = replace(design, auc=aucs[1])

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        if is_paired:
            y, a, _, (b,) = design.draw_sample(rng, [other.truth], correlation)
            test = rw.compare_paired(y, a, b, **hypothesis)
            return {"power, paired": check_rejection(test, _POWER_GOAL)}
        curves = [rw.roc(*study.draw_sample(rng)[:2]) for study in (design, other)]
        test = rw.compare_independent(*curves, **hypothesis)
        return {"power, independent": check_rejection(test, _POWER_GOAL)}

    name = f"{design} against {aucs[1]:g}, margin {margin:g}, r {correlation}"
    return SimulatedCell(group, name, simulate)


def build_cells() -> Iterator[SimulatedCell]:
    shapes = [(1, 1.0), (4, 0.5)]
    tests = [(0.55, 0.5), (0.7, 0.5), (0.8, 0.5), (0.9, 0.8), (0.99, 0.95), (0.8, 0.9)]
    for test, shape in product(tests, shapes):
        yield create_auc_cell("development", *test, *shape)
    pairs = [(0.85, 0.75), (0.9, 0.7), (0.98, 0.9)]
    for aucs, correlation, shape in product(pairs, (None, 0.3, 0.8), shapes):
        yield create_comparison_cell("development", aucs, correlation, *shape)
    for correlation in (None, 0.8):
        yield create_comparison_cell("development", (0.95, 0.95), correlation, 1, 1.0, 0.05)

    shapes = [(2, 1.5), (9, 0.8)]
    for test, shape in product([(0.68, 0.5), (0.84, 0.7), (0.96, 0.88)], shapes):
        yield create_auc_cell("held out", *test, *shape)
    for aucs, correlation, shape in product([(0.72, 0.83), (0.96, 0.91)], (None, 0.6), shapes):
        yield create_comparison_cell("held out", aucs, correlation, *shape)
    yield create_comparison_cell("held out", (0.88, 0.87), 0.5, 2, 1.5, 0.05)
