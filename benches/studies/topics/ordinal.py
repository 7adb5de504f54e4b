"""Coverage of the rating models' default intervals, and the size of their tests.

The rates are over the data sets that have a fit.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from scipy import optimize, stats

import rocwise as rw
from benches.studies.designs import Design, build_grid
from benches.studies.harness import (
    NO_GOAL,
    SIZE_GOAL,
    Outcome,
    SimulatedCell,
    check_coverage,
    check_rejection,
)
from benches.studies.populations import Population, get_population
from benches.studies.topics.likelihood import check_cutpoint_coverage

_SIZES = ((30, 30), (150, 30), (30, 150), (200, 200))
#: These had no part in choosing the constants of "delta-adjusted".
_HELD_OUT_DESIGNS = [
    *build_grid(("ratings", "normal"), (0.85, 0.96), [(20, 60), (120, 22), (200, 45)], [0.7]),
    *build_grid(("ratings", "normal"), [0.88], [(25, 300), (52, 200)], [1.4]),
]
#: Continuous scores are pooled from 201 subjects on.
_CUTPOINT_DESIGNS = [
    *build_grid(["ratings"], [0.8], [(50, 50)], [0.7]),
    *build_grid(["normal"], (0.65, 0.9), [(120, 120), (400, 40)], [0.7]),
]


@cache
def _get_population(auc: float, slope: float, proper: bool, category_count: int) -> Population:
    """Return a curve of this latent AUC. The proper one is Hillis' (2016) pair of chi-squares."""
    if not proper or slope == 1:
        distributions = get_population("normal", auc, slope).distributions
        return Population(*distributions, category_count=category_count)

    def create_distributions(shift: float) -> tuple:
        return stats.ncx2(1, shift), stats.ncx2(1, shift / slope**2, scale=slope**-2)

    shift = optimize.brentq(
        lambda shift: Population(*create_distributions(shift)).auc - auc, 0.01, 20, xtol=1e-4
    )
    return Population(*create_distributions(shift), category_count=category_count)


def create_cell(design: Design, proper: bool) -> SimulatedCell:
    y = np.repeat([False, True], [design.n_negative, design.n_positive])
    category_count = 5 if design.family == "ratings" else 0

    @cache
    def get_true_values() -> tuple[float, ...]:
        latent = _get_population(design.auc, design.slope, proper, 0)
        rates = latent.sensitivity_at(0.9), latent.specificity_at(0.9)
        return latent.auc, latent.partial_auc(fpr=(0, 0.2)), *rates

    def check_fit(rng: np.random.Generator) -> Iterator[tuple[str, Outcome]]:
        population = _get_population(design.auc, design.slope, proper, category_count)
        latent, noise = rng.standard_normal((2, len(y)))
        x = population.compute_scores(y, latent)
        curve = rw.ordinal_roc(y, x, proper=proper)
        intervals = {
            "AUC": curve.auc_ci(),
            "partial AUC": curve.partial_auc_ci(fpr=(0, 0.2)),
            "Se at Sp 0.9": curve.sensitivity_at_ci(0.9),
            "Sp at Se 0.9": curve.specificity_at_ci(0.9),
        }
        for (name, interval), true in zip(intervals.items(), get_true_values(), strict=True):
            yield name, check_coverage(interval, true)
        pvalue = curve.goodness_of_fit.pvalue
        yield "test of fit", Outcome(pvalue is not None and pvalue < 0.05, SIZE_GOAL)
        if not proper:
            other = population.compute_scores(y, 0.6 * latent + 0.8 * noise)
            yield "paired test", check_rejection(rw.compare_paired(y, x, other, method="ordinal"))

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        outcomes = {}
        try:
            for name, outcome in check_fit(rng):
                outcomes[name] = outcome
        except rw.FitError:
            pass
        return outcomes | {"fitted": Outcome("AUC" in outcomes, NO_GOAL)}

    group = f"{'proper' if proper else 'binormal'}, {design.family}"
    return SimulatedCell(group, f"{'proper, ' * proper}{design}", simulate, 500)


def create_cutpoint_cell(design: Design, proper: bool) -> SimulatedCell:
    y = np.repeat([False, True], [design.n_negative, design.n_positive])
    category_count = 5 if design.family == "ratings" else 0

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        population = _get_population(design.auc, design.slope, proper, category_count)
        x = population.compute_scores(y, rng.standard_normal(len(y)))
        try:
            result = rw.ordinal_roc(y, x, proper=proper).cutpoint_ci(n_resamples=199, rng=rng)
        except rw.FitError:
            return {}
        return check_cutpoint_coverage(result, population.cutpoint())

    group = f"cut-point, {'proper' if proper else 'binormal'}, {design.family}"
    return SimulatedCell(group, f"cut-point, {'proper, ' * proper}{design}", simulate, 400)


def build_cells() -> Iterator[SimulatedCell]:
    designs = list(build_grid(("ratings", "normal"), (0.75, 0.92), _SIZES))
    for proper, design in product((False, True), designs):
        yield create_cell(design, proper)
    yield from (create_cell(design, False) for design in _HELD_OUT_DESIGNS)
    for proper, design in product((False, True), _CUTPOINT_DESIGNS):
        yield create_cutpoint_cell(design, proper)
