"""Coverage of the default intervals of `el_youden` and `el_quantile`."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from scipy import stats

import rocwise as rw
from benches.studies.harness import Outcome, SimulatedCell, check_coverage
from benches.studies.populations import FAMILIES, Population, TrueCutpoint, get_population

_SIZES = [(30, 30), (30, 150), (150, 30), (200, 200)]
_BINNED_SIZES = [(3000, 3000), (6000, 30)]
#: (negative, positive).
_OTHER_SHAPES = {
    "Gumbel": (stats.gumbel_r(), stats.gumbel_r(1.5, 1.3)),
    "log-logistic": (stats.fisk(2), stats.fisk(1.5, scale=4)),
    "Cauchy": (stats.cauchy(), stats.cauchy(3)),
    "normal against skew-normal": (stats.norm(), stats.skewnorm(6, 0, 3)),
    "normal against two modes": (stats.norm(), stats.dweibull(2, 2, 1.5)),
    "shifted exponential": (stats.expon(), stats.expon(0.7)),
}


def check_cutpoint_coverage(result: rw.CutpointEstimate, true: TrueCutpoint) -> dict[str, Outcome]:
    # For ratings, any threshold between two categories is true.
    threshold = np.clip(result.threshold.value, true.min_threshold, true.max_threshold)
    return {"threshold": check_coverage(result.threshold, threshold)} | {
        rate: check_coverage(getattr(result, rate), getattr(true, rate))
        for rate in ("sensitivity", "specificity", "youden")
    }


def create_youden_cell(
    group: str, name: str, get_truth: Callable[[], Population], sizes: tuple[int, int]
) -> SimulatedCell:
    y = np.repeat([False, True], sizes)

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        scores = get_truth().compute_scores(y, rng.standard_normal(len(y)))
        result = rw.el_youden(y, scores, n_resamples=399, rng=rng)
        return check_cutpoint_coverage(result, get_truth().cutpoint())

    return SimulatedCell(group, f"{name}, {sizes[0]} + {sizes[1]}", simulate, 1000)


def create_quantile_cell(name: str, distribution: Any, probability: float) -> SimulatedCell:
    true_quantile = distribution.ppf(probability)

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        estimate = rw.el_quantile(distribution.rvs(50, random_state=rng), probability)
        return {"quantile": check_coverage(estimate, true_quantile)}

    return SimulatedCell(
        "el_quantile", f"{name}, quantile {probability}, 50 values", simulate, 5000
    )


def build_cells() -> Iterator[SimulatedCell]:
    for family, auc, slope, sizes in product(FAMILIES, (0.6, 0.8, 0.95), (1.0, 0.5), _SIZES):
        get_truth = partial(get_population, family, auc, slope)
        yield create_youden_cell(family, f"{family}, AUC {auc}, b {slope:g}", get_truth, sizes)
    for name, distributions in _OTHER_SHAPES.items():
        get_truth = cache(partial(Population, *distributions))
        yield from (create_youden_cell(name, name, get_truth, sizes) for sizes in _SIZES)
    for shape, sizes in product(("detection limit", "near-1"), [(30, 30), (200, 200), (2000, 25)]):
        yield create_youden_cell(shape, shape, partial(get_population, shape), sizes)
    for shape, sizes in product(("detection limit", "near-1", "bimodal"), _BINNED_SIZES):
        yield create_youden_cell("binned", shape, partial(get_population, shape), sizes)
    for name, distribution in [("normal", stats.norm()), ("exponential", stats.expon())]:
        for probability in (0.25, 0.5, 0.75):
            yield create_quantile_cell(name, distribution, probability)
