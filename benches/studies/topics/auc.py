"""Coverage and width of the default interval of the empirical AUC, beside two published ones."""

from collections.abc import Iterator

import numpy as np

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
    AUC_COVERAGE_GOAL,
    NO_GOAL,
    Outcome,
    SimulatedCell,
    check_coverage,
)
from benches.studies.populations import FAMILIES, HELD_OUT_FAMILIES

#: Up to an AUC of 0.9, the default must not cover more than 98% in these groups.
_GROUPS_WITH_MAXIMUM = ("small samples", "large samples", "weights", "clusters")


def create_cell(group: str, design: Design) -> SimulatedCell:
    goal = AUC_COVERAGE_GOAL
    if group in _GROUPS_WITH_MAXIMUM and design.auc <= 0.9:
        goal = goal._replace(high=98)

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        y, x, options, _ = design.draw_sample(rng)
        curve, true_auc = rw.roc(y, x, **options), design.truth.auc
        return {"default": check_coverage(curve.auc_ci(), true_auc, goal)} | {
            method: check_coverage(curve.auc_ci(method=method), true_auc, NO_GOAL)
            for method in ("delong", "delong-logit")
        }

    return SimulatedCell(group, str(design), simulate)


def build_cells() -> Iterator[SimulatedCell]:
    aucs = (0.5, 0.65, 0.8, 0.9, 0.97)
    small = [(15, 15), (15, 75), (75, 15), (30, 30), (150, 30), (100, 100)]
    large = [(200, 1000), (1000, 200), (1000, 1000)]
    rare = [(20, 20), (30, 30), (300, 300), (200, 40), (2000, 200), (5000, 25)]
    groups = {
        "small samples": build_grid(FAMILIES, aucs, small),
        "large samples": build_grid(FAMILIES, aucs, large, [0.5]),
        "AUC 0.99 and 0.999": build_grid(["normal"], (0.99, 0.999), rare, (1.0, 2.0)),
        "shapes": build_shape_grid(rare),
        "weights": build_grid(
            ["normal"], aucs, [(15, 15), (75, 15), (50, 50)], [0.5], SAMPLINGS[1:3]
        ),
        "clusters": build_grid(
            ["normal"], aucs, [(15, 15), (75, 15), (50, 50)], [0.5], SAMPLINGS[3:]
        ),
        "sites": [*build_site_designs(0.75), *build_site_designs(0.93)],
        "two-phase": build_two_phase_designs((0.75, 0.9, 0.97)),
        "held out": [
            *build_grid(
                HELD_OUT_FAMILIES, (0.6, 0.75, 0.88), [(20, 20), (20, 100), (250, 50)], (0.7, 1.5)
            ),
            *build_grid(["bounded"], (0.985, 0.998), [(45, 45), (700, 35), (400, 400)], [1.5]),
            *(Design("mixture", 0.86, 320, 120, 1.5, "sites", count) for count in (4, 8)),
            Design("bounded", 0.82, 900, 200, 0.7, "unequal sites", 12),
            Design("bounded", 0.86, 1500, 120, 0.7, "two-phase", sampling_fraction=0.06),
            Design("mixture", 0.9, 600, 200, 1.5, "two-phase", sampling_fraction=0.15),
        ],
    }
    for group, designs in groups.items():
        for design in designs:
            yield create_cell(group, design)
