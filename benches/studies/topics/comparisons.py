"""Size, coverage and power of the comparisons of markers, beside DeLong's test."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy import optimize, stats

import rocwise as rw
from benches.studies.designs import (
    SAMPLINGS,
    Design,
    build_grid,
    build_shape_grid,
    build_site_designs,
    build_two_phase_designs,
)
from benches.studies.harness import (
    COVERAGE_GOAL,
    NO_GOAL,
    SIZE_GOAL,
    Outcome,
    SimulatedCell,
    check_coverage,
    check_rejection,
)
from benches.studies.populations import HELD_OUT_FAMILIES, Population

#: Two populations whose AUCs are this close satisfy the null hypothesis.
_NULL_TOLERANCE = 1e-4
_SMALL_SIZES = [(30, 30), (150, 30), (30, 150)]
_RARE_SIZES = [(20, 20), (200, 40), (2000, 25)]


def check_comparisons(tests: dict[str, rw.Comparison], difference: float) -> dict[str, Outcome]:
    """Check each of `tests`, by method name. Only the first has goals."""
    outcomes = {}
    for index, (method, test) in enumerate(tests.items()):
        size_goal, coverage_goal = (NO_GOAL, NO_GOAL) if index else (SIZE_GOAL, COVERAGE_GOAL)
        if abs(difference) < _NULL_TOLERANCE:
            outcomes[f"size, {method}"] = check_rejection(test, size_goal)
        else:
            coverage = check_coverage(test.difference, difference, coverage_goal)
            outcomes[f"coverage, {method}"] = coverage
            outcomes[f"power, {method}"] = check_rejection(test, NO_GOAL)
    return outcomes


def create_normal_design(design: Design, auc: float | None = None, slope: float = 1.0) -> Design:
    """Return `design` with binormal scores of this AUC, by default its own."""
    return replace(design, family="normal", auc=auc or round(design.truth.auc, 6), slope=slope)


def create_paired_cell(
    group: str,
    design: Design,
    other: Design | None = None,
    correlation: float = 0.5,
    **options: Any,
) -> SimulatedCell:
    """Compare with a marker from the population of `other`, by default binormal with equal AUC."""
    other = other or create_normal_design(design)
    variants = [options] if "method" in options else [options, options | {"method": "delong"}]

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, a, sampling, (b,) = design.draw_sample(rng, [other.truth], correlation)
        tests = {
            variant.get("method", "default"): rw.compare_paired(
                y, a, b, rng=rng, **sampling, **variant
            )
            for variant in variants
        }
        return check_comparisons(tests, design.truth.auc - other.truth.auc)

    name = f"{design} against {other.family}, AUC {other.truth.auc:.3g}, r {correlation:g}"
    return SimulatedCell(f"paired, {group}", name, simulate)


def create_partial_cell(group: str, design: Design, **limits: tuple[float, float]) -> SimulatedCell:
    """Compare with a binormal marker of equal partial AUC over `limits`, its `fpr` or `tpr`."""

    @cache
    def get_other_population() -> Population:
        def create_population(shift: float) -> Population:
            return Population(stats.norm(), stats.norm(shift))

        area = design.truth.partial_auc(**limits)
        return create_population(
            optimize.brentq(
                lambda shift: create_population(shift).partial_auc(**limits) - area, -3, 9
            )
        )

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, a, sampling, (b,) = design.draw_sample(rng, [get_other_population()])
        tests = {
            "default": rw.compare_paired(y, a, b, **limits, **sampling),
            "delong": rw.compare_paired(y, a, b, method="delong", **limits, **sampling),
        }
        return check_comparisons(tests, 0.0)

    return SimulatedCell(f"partial AUC, {group}", f"{design}, {limits}", simulate)


def create_independent_cell(
    group: str, design: Design, auc: float | None = None, size_factor: int = 1
) -> SimulatedCell:
    """Compare with a binormal study that is `size_factor` times as large."""
    other = replace(
        create_normal_design(design, auc),
        n_negative=size_factor * design.n_negative,
        n_positive=size_factor * design.n_positive,
    )

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        samples = (design.draw_sample(rng), other.draw_sample(rng))
        curves = [rw.roc(sample.y, sample.x, **sample.options) for sample in samples]
        tests = {
            method or "default": rw.compare_independent(*curves, method=method)
            for method in (None, "delong")
        }
        return check_comparisons(tests, design.truth.auc - other.truth.auc)

    return SimulatedCell(f"independent, {group}", f"{design} against {other}", simulate)


def create_omnibus_cell(group: str, design: Design, marker_count: int) -> SimulatedCell:
    """Compare with binormal markers of equal AUC."""
    other = create_normal_design(design)

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, x, sampling, others = design.draw_sample(rng, [other.truth] * (marker_count - 1))
        scores = np.column_stack([x, *others])
        textbook = rw.compare_markers(y, scores, method="delong", **sampling)
        return {
            "size, default": check_rejection(rw.compare_markers(y, scores, **sampling)),
            "size, delong": check_rejection(textbook, NO_GOAL),
        }

    return SimulatedCell(f"omnibus, {group}", f"{design}, {marker_count} markers", simulate)


def _build_normal_grid(aucs: Any, sizes: Any, samplings: Any = ("simple",)) -> list[Design]:
    return list(build_grid(["normal"], aucs, sizes, [0.5], samplings))


def _build_null_designs() -> dict[str, list[Design]]:
    return {
        "simple": [
            *_build_normal_grid((0.5, 0.8, 0.97), _SMALL_SIZES),
            *build_grid(["gamma", "heavy", "ratings"], [0.8], _SMALL_SIZES[:2], [0.5]),
            *_build_normal_grid([0.97], [(1000, 1000)]),
        ],
        "shapes": list(build_shape_grid(_RARE_SIZES)),
        "weights and clusters": _build_normal_grid([0.8, 0.97], _SMALL_SIZES[:2], SAMPLINGS[1:]),
        "sites": list(build_site_designs(0.8)),
        "two-phase": list(build_two_phase_designs([0.8, 0.9])),
        "held out": [
            *build_grid(HELD_OUT_FAMILIES, (0.78, 0.93), [(35, 35), (700, 35), (400, 70)], [1.5]),
            *build_grid(["bounded"], [0.985], [(45, 45), (700, 35)], [0.7]),
            Design("mixture", 0.86, 320, 120, 1.5, "sites", 8),
            Design("bounded", 0.82, 900, 200, 0.7, "unequal sites", 12),
        ],
    }


def _build_paired_cells() -> Iterator[SimulatedCell]:
    for (auc, other_auc), size in product(((0.8, 0.97), (0.97, 0.9)), _SMALL_SIZES):
        design = Design("normal", auc, *size, 0.5)
        yield create_paired_cell("simple", design, create_normal_design(design, other_auc))
    for design in _build_normal_grid([0.8], [(150, 30)], SAMPLINGS[1:]):
        yield create_paired_cell("weights and clusters", design, create_normal_design(design, 0.97))
    for size, correlation in product([(20, 20), (200, 40), (1000, 25)], (0.5, 0.8)):
        design = Design("ML-errors", None, *size)
        yield create_paired_cell("shapes", design, replace(design, family="hook"), correlation)
    for size, (auc, other_auc, correlation) in product(
        [(50, 50), (250, 50)], [(0.85, 0.75, 0.5), (0.85, 0.81, 0.95), (0.7, 0.6, 0.7)]
    ):
        design = Design("normal", auc, *size)
        yield create_paired_cell("ordinary", design, replace(design, auc=other_auc), correlation)
    for auc, other_auc, *size in [
        (0.95, 0.85, 30, 30),
        (0.95, 0.9, 100, 100),
        (0.99, 0.98, 300, 300),
        (0.9, 0.8, 500, 25),
        (0.97, 0.93, 200, 40),
        (0.99, 0.95, 1000, 50),
    ]:
        design = Design("normal", auc, *size)
        yield create_paired_cell("accurate", design, replace(design, auc=other_auc), 0.6)
    for design in _build_normal_grid([0.5, 0.8, 0.97], _SMALL_SIZES[:2]):
        yield create_paired_cell("named methods", design, method="mover")
    for design in _build_normal_grid([0.8], _SMALL_SIZES[:2]):
        yield create_paired_cell("named methods", design, method="binormal")
        yield create_paired_cell("named methods", design, method="bootstrap", n_resamples=199)
        # The null hypothesis of Venkatraman's test is equal curves, not only equal AUCs.
        yield create_paired_cell(
            "named methods", design, design, method="venkatraman", n_resamples=199
        )


def build_cells() -> Iterator[SimulatedCell]:
    null_designs = _build_null_designs()
    for group, designs in null_designs.items():
        yield from (create_paired_cell(group, design) for design in designs)
    yield from _build_paired_cells()
    for size, fpr in product([(30, 30), (40, 200), (100, 100)], [(0, 0.1), (0.1, 0.2)]):
        for design in (Design("normal", 0.8, *size, 0.5), Design("hook", None, *size)):
            yield create_partial_cell("development", design, fpr=fpr)
    for design in build_grid(HELD_OUT_FAMILIES, [0.88], [(60, 60), (300, 35)], [1.5]):
        yield create_partial_cell("held out", design, tpr=(0.8, 1))

    for group, designs in null_designs.items():
        yield from (create_independent_cell(group, design) for design in designs)
    for (auc, other_auc), size in product(((0.8, 0.97), (0.97, 0.9), (0.85, 0.7)), _SMALL_SIZES):
        yield create_independent_cell("simple", Design("normal", auc, *size, 0.5), other_auc)
    unequal = [
        *_build_normal_grid((0.5, 0.8, 0.97), _SMALL_SIZES[:2]),
        *build_shape_grid([(200, 40)]),
    ]
    for design in unequal:
        yield create_independent_cell("unequal sizes", design, size_factor=5)

    for design, count in product(_build_normal_grid((0.5, 0.8, 0.97), _SMALL_SIZES[:2]), (3, 6)):
        yield create_omnibus_cell("simple", design, count)
    for group, designs in {
        "shapes": build_shape_grid([(200, 40)]),
        "weights and clusters": _build_normal_grid([0.8], [(150, 30)], SAMPLINGS[1:]),
        "sites": null_designs["sites"],
        "held out": build_grid(HELD_OUT_FAMILIES, (0.78, 0.93), [(35, 35), (400, 70)], [1.5]),
    }.items():
        yield from (create_omnibus_cell(group, design, 4) for design in designs)
