"""Coverage and width of the empirical curve's partial AUCs, rates, band and cut-points."""

from collections.abc import Iterator
from functools import cache
from types import SimpleNamespace

import numpy as np

import rocwise as rw
from benches.studies.designs import (
    SAMPLINGS,
    Design,
    build_grid,
    build_shape_grid,
    build_two_phase_designs,
)
from benches.studies.harness import Outcome, SimulatedCell, check_coverage
from benches.studies.populations import FAMILIES, HELD_OUT_FAMILIES

_RANGES = [("fpr", (0, 0.1)), ("fpr", (0.1, 0.4)), ("tpr", (0.8, 1))]
#: The estimated rate, the fixed rate, and the values of the fixed rate.
_RATES = [
    ("sensitivity", "specificity", [0.5, 0.8, 0.9, 0.95, 0.99]),
    ("specificity", "sensitivity", [0.8, 0.95]),
]
_CRITERIA = {
    "youden": {},
    "youden, cost_fn=3": {"cost_fn": 3},
    **{name: {"criterion": name} for name in ("closest", "symmetry", "maximin", "product")},
    "min-sensitivity 0.9": {"criterion": "min-sensitivity", "at_least": 0.9},
    "min-specificity 0.95": {"criterion": "min-specificity", "at_least": 0.95},
}


def create_curve_cell(group: str, design: Design) -> SimulatedCell:
    @cache
    def get_true_partial_auc(axis: str, limits: tuple[float, float]) -> float:
        return design.truth.partial_auc(**{axis: limits})

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, x, options, _ = design.draw_sample(rng)
        curve, outcomes = rw.roc(y, x, **options), {}
        for axis, limits in _RANGES:
            outcomes[f"partial AUC, {axis} {limits[0]:g}-{limits[1]:g}"] = check_coverage(
                curve.partial_auc_ci(**{axis: limits}), get_true_partial_auc(axis, limits)
            )
        for name, fixed_name, fixed_rates in _RATES:
            estimate = getattr(curve, f"{name}_at_ci")(fixed_rates)
            true_rates = getattr(design.truth, f"{name}_at")(fixed_rates)
            for index, fixed_rate in enumerate(fixed_rates):
                interval = SimpleNamespace(low=estimate.low[index], high=estimate.high[index])
                outcomes[f"{name} at {fixed_name} {fixed_rate:g}"] = check_coverage(
                    interval, true_rates[index]
                )
        band = curve.band(simultaneous=True)
        outcomes["simultaneous band"] = check_coverage(
            band, design.truth.sensitivity_at(1 - band.fpr)
        )
        return outcomes

    return SimulatedCell(group, str(design), simulate)


def create_cutpoint_cell(group: str, design: Design, name: str) -> SimulatedCell:
    criterion = _CRITERIA[name]
    prevalence = {"prevalence": 0.5} if "cost_fn" in criterion else {}

    @cache
    def get_true_values() -> dict[str, float]:
        true = design.truth.cutpoint(**criterion)
        if not criterion and true.youden < 1e-4:
            # Equal distributions have no true Youden threshold.
            return {"youden": 0}
        return {
            "threshold": (true.min_threshold + true.max_threshold) / 2,
            "sensitivity": true.sensitivity,
            "specificity": true.specificity,
            "youden": true.youden,
        }

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, x, options, _ = design.draw_sample(rng)
        # The default intervals do not depend on the resamples.
        result = rw.roc(y, x, **options).cutpoint_ci(
            **criterion, **prevalence, n_resamples=2, rng=0
        )
        return {
            f"{name}: {field}": check_coverage(getattr(result, field), true)
            for field, true in get_true_values().items()
        }

    return SimulatedCell(group, str(design), simulate)


def build_cells() -> Iterator[SimulatedCell]:
    def build_family_designs(families: tuple[str, ...]) -> list[Design]:
        return [
            *build_grid(families, (0.5, 0.75, 0.97), [(30, 30)], [1.0]),
            *build_grid(families, (0.7, 0.9), [(30, 150), (150, 30)], [0.5]),
            *build_grid(families, [0.85], [(1000, 1000)], [0.5]),
        ]

    groups = {
        "continuous": build_family_designs(FAMILIES[:3]),
        "ratings": build_family_designs(FAMILIES[3:]),
        "shapes": build_shape_grid([(30, 30), (2000, 25)]),
        "weights": build_grid(["normal"], (0.7, 0.9), [(30, 30), (150, 30)], [0.5], SAMPLINGS[1:3]),
        "clusters": build_grid(["normal"], (0.7, 0.9), [(30, 30), (150, 30)], [0.5], SAMPLINGS[3:]),
        "two-phase": build_two_phase_designs((0.75, 0.9)),
        "held out": build_grid(
            HELD_OUT_FAMILIES, (0.65, 0.88), [(40, 40), (45, 225), (225, 45)], [1.5]
        ),
    }
    for group, designs in groups.items():
        for design in designs:
            yield create_curve_cell(group, design)
            yield from (create_cutpoint_cell(group, design, name) for name in _CRITERIA)
