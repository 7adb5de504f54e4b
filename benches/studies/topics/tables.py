"""The 2x2 table's intervals and `compare_tests`, beside the textbook methods.

Simple random samples are enumerated. Weights and clusters are simulated. The width of a ratio
is that of its logarithm.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np

import rocwise as rw
from benches.studies import tables
from benches.studies.designs import (
    SAMPLINGS,
    Design,
    build_grid,
    build_site_designs,
    build_two_phase_designs,
)
from benches.studies.harness import (
    NO_GOAL,
    Cell,
    Measurement,
    Outcome,
    SimulatedCell,
    check_coverage,
    check_rejection,
)

_SIZES = [(n, n) for n in (30, 40, 50, 100, 300, 1000)]
_SIZES += [pair for m, n in ((30, 150), (50, 250), (30, 1000)) for pair in ((m, n), (n, m))]
_RATES = [0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65]
_RATES += [*np.arange(70, 90, 2) / 100, *np.arange(180, 200) / 200, 0.998, 0.999]
_PREVALENCE = 0.1


@dataclass(frozen=True)
class EnumeratedCell:
    """Exact rates on a grid of designs."""

    group: str
    name: str
    enumerate_rates: Callable[[], Iterable[Measurement]]

    def measure(self, scale: float = 1.0) -> list[Measurement]:
        return list(self.enumerate_rates())


def _get_rates(design: Design, threshold: float) -> tuple[float, float]:
    negative, positive = design.truth.distributions
    return positive.sf(threshold), negative.cdf(threshold)


def create_table_cell(
    group: str, design: Design, specificity: float | None = None
) -> SimulatedCell:
    """Every measure at the threshold of this `specificity`, by default the one that maximizes J."""

    @cache
    def get_truth() -> tuple[float, dict[str, float]]:
        threshold = design.truth.cutpoint().min_threshold
        if specificity is not None:
            threshold = design.truth.distributions[0].ppf(specificity)
        truth = tables.compute_truth(*_get_rates(design, threshold), _PREVALENCE)
        # The other measures are monotone functions of these.
        return threshold, {
            n: truth[n] for n in truth if n not in ("auc", "ppv", "npv", "prevalence")
        }

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        threshold, truth = get_truth()
        y, x, options, _ = design.draw_sample(rng)
        table = rw.diagnostic_test(y, x > threshold, prevalence=_PREVALENCE, **options)
        outcomes = {name: check_coverage(getattr(table, name), truth[name]) for name in truth}
        for name in tables.RATIOS:
            ratio = getattr(table, name)
            log_width = math.log(ratio.high / ratio.low) if ratio.low > 0 else math.nan
            outcomes[name] = outcomes[name]._replace(width=log_width)
        if design.sampling == "two-phase":
            table = rw.diagnostic_test(y, x > threshold, **options)
            prevalence = design.n_positive / (design.n_positive + design.n_negative)
            cohort = tables.compute_truth(truth["sensitivity"], truth["specificity"], prevalence)
            for name in ("ppv", "npv"):
                if not math.isnan(getattr(table, name).value):
                    outcomes[f"cohort {name}"] = check_coverage(getattr(table, name), cohort[name])
        return outcomes

    suffix = "" if specificity is None else f", Sp {specificity:g}"
    return SimulatedCell(group, f"{design}{suffix}", simulate)


def create_paired_cell(
    group: str, design: Design, specificities: tuple[float, float], other_auc: float | None = None
) -> SimulatedCell:
    """Two tests with these `specificities`; the second marker's AUC is by default the first's."""
    designs = (design, replace(design, auc=other_auc or design.auc))

    @cache
    def get_truth() -> tuple[list[float], dict[str, float]]:
        thresholds = [design.truth.distributions[0].ppf(rate) for rate in specificities]
        prevalence = design.n_positive / (design.n_positive + design.n_negative)
        first, second = (
            tables.compute_truth(*_get_rates(*pair), prevalence)
            for pair in zip(designs, thresholds, strict=True)
        )
        names = ("sensitivity", "specificity", "ppv", "npv")
        return thresholds, {name: first[name] - second[name] for name in names}

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        thresholds, differences = get_truth()
        y, x, options, (other,) = design.draw_sample(rng, [designs[1].truth])
        result = rw.compare_tests(y, x > thresholds[0], other > thresholds[1], **options)
        outcomes = {}
        for name, difference in differences.items():
            test = getattr(result, name)
            if np.isnan(test.pvalue):
                continue
            if difference == 0:
                outcomes[f"{name} size"] = check_rejection(test)
            else:
                outcomes[f"{name} coverage"] = check_coverage(test.difference, difference)
                outcomes[f"{name} power"] = check_rejection(test, NO_GOAL)
        return outcomes

    name = f"{design}, against AUC {designs[1].auc:g}, Sp {specificities[0]:g}/{specificities[1]:g}"
    return SimulatedCell(group, name, simulate, run_count=1000)


def _build_enumerated_cells() -> Iterator[Cell]:
    for size, prevalence in ((60, 0.5), (150, 0.2)):
        rates = partial(tables.enumerate_cohorts, size, prevalence, (0.6, 0.8, 0.95, 0.99))
        yield EnumeratedCell("cohorts", f"cohort of {size}", rates)
    for sizes in [*_SIZES, (20, 20), (5000, 25)]:
        rates = partial(tables.enumerate_fixed_classes, *sizes, _RATES, (0.04, 0.5, 0.8))
        yield EnumeratedCell("fixed classes", "fixed classes, {} + {}".format(*sizes), rates)
    for size in (30, 40, 60, 100, 300):
        rates = partial(tables.enumerate_small_class, size)
        yield EnumeratedCell("one class exact", f"one class exact, {size}", rates)
    grids = {
        "paired": (
            [(30, 30), (50, 50), (30, 150), (150, 30)],
            list(product((0.3, 0.6, 0.8, 0.95), (0.3, 0.6, 0.9, 0.98))),
            (0.0, 0.5, 0.9),
        ),
        "paired, held out": (
            [(20, 20), (100, 100), (200, 40), (400, 25)],
            list(product((0.45, 0.88, 0.99), (0.75, 0.95, 0.995))),
            (0.25, 0.75),
        ),
    }
    for group, (all_sizes, accuracies, dependences) in grids.items():
        for sizes in all_sizes:
            rates = partial(tables.enumerate_paired_tests, *sizes, accuracies, dependences)
            yield EnumeratedCell(group, "{}, {} + {}".format(group, *sizes), rates)


def build_cells() -> Iterator[Cell]:
    yield from _build_enumerated_cells()
    groups = {
        "weights": build_grid(["normal"], (0.75, 0.97), [(30, 30)], [0.5], SAMPLINGS[1:3]),
        "clusters": build_grid(["normal"], (0.75, 0.97), [(30, 30)], [0.5], SAMPLINGS[3:]),
        "sites": [*build_site_designs(0.8), *build_site_designs(0.97)],
        "two-phase": build_two_phase_designs((0.8, 0.9, 0.97)),
    }
    for group, designs in groups.items():
        for design in designs:
            yield create_table_cell(group, design)
            if group == "two-phase":
                yield from (create_table_cell(group, design, rate) for rate in (0.6, 0.95))
            yield create_paired_cell(f"paired, {group}", design, (0.85, 0.85))
            yield create_paired_cell(f"paired, {group}", design, (0.9, 0.75), design.auc - 0.05)
