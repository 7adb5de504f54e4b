"""The size of the report's tests that groups have equal accuracy."""

from itertools import product

import numpy as np
from scipy import special

import rocwise as rw
from benches.studies.harness import NO_GOAL, SIZE_GOAL, Outcome, SimulatedCell


def create_cell(group_count, class_size, auc):
    group, y = np.indices((group_count, 2, class_size))[:2].reshape(2, -1)
    shift = 2**0.5 * special.ndtri(auc)

    def simulate(rng):
        data, outcomes = {"y": y, "x": rng.normal(size=len(y)) + shift * y, "group": group}, {}
        for intervals, goal in (("default", SIZE_GOAL), ("published", NO_GOAL)):
            table = rw.report(
                data,
                truth="y",
                markers="x",
                by="group",
                thresholds={"x": shift / 2},
                intervals=intervals,
            ).heterogeneity
            for measure, pvalue in zip(table["measure"], table["pvalue"], strict=True):
                outcomes[f"{measure}, {intervals}"] = Outcome(pvalue < 0.05, goal)
        return outcomes

    name = f"{group_count} groups of {class_size} + {class_size}, AUC {auc}"
    return SimulatedCell("heterogeneity", name, simulate, run_count=1000)


def build_cells():
    for sizes, auc in product([(2, 100), (5, 25)], (0.7, 0.9)):
        yield create_cell(*sizes, auc)
