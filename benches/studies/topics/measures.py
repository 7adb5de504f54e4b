"""The multiclass AUC, the VUS and the concordance index.

Each true value is the estimate from one sample of a million subjects.
"""

from functools import cache
from itertools import product

import numpy as np

import rocwise as rw
from benches.studies.harness import NO_GOAL, SimulatedCell, check_coverage, check_rejection

_POPULATION_SIZE = 1_000_000
_CLASS_SIZES = [(20, 20, 20), (100, 100, 100), (1000, 100, 20), (30,) * 6]


def create_cell(group, name, estimate, compare=None):
    """`estimate(rng, scale, **options)` draws a sample of `scale` times the design's size."""

    @cache
    def compute_true_value():
        return estimate(np.random.default_rng(0), None).value

    def simulate(rng):
        seed = rng.integers(2**32)
        default, logit = (
            estimate(np.random.default_rng(seed), 1, interval=interval)
            for interval in ("adjusted-score", "delong-logit")
        )
        outcomes = {
            "default": check_coverage(default, compute_true_value()),
            "delong-logit": check_coverage(logit, compute_true_value(), NO_GOAL),
        }
        return outcomes | ({"paired test": check_rejection(compare(rng))} if compare else {})

    return SimulatedCell(group, name, simulate, run_count=1000)


def draw_classes(sizes, scale):
    return np.repeat(
        np.arange(len(sizes)), np.multiply(sizes, scale or _POPULATION_SIZE // sum(sizes))
    )


def create_multiclass_cell(sizes, shift, method):
    def estimate(rng, scale, **options):
        y = draw_classes(sizes, scale)
        logits = rng.normal(size=(len(y), len(sizes))) + shift * np.eye(len(sizes))[y]
        scores = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return rw.estimate_multiclass_auc(y, scores, method=method, **options)

    return create_cell(method, f"{sizes}, shift {shift}", estimate)


def create_vus_cell(sizes, shift):
    def estimate(rng, scale, **options):
        y = draw_classes(sizes, scale)
        return rw.estimate_vus(y, rng.normal(size=len(y)) * (1 + y / 4) + shift * y, **options)

    return create_cell("VUS", f"{sizes}, shift {shift}", estimate)


def create_concordance_cell(size, censoring_mean, slope, is_tied, method):
    def draw_sample(rng, scale):
        count = size if scale else _POPULATION_SIZE
        risk = rng.normal(size=count)
        event = rng.exponential(np.exp(-slope * risk))
        censoring = rng.exponential(censoring_mean, count)
        if is_tied:
            event, censoring = (np.ceil(4 * t / censoring_mean) for t in (event, censoring))
        horizon = 4 if is_tied else censoring_mean
        if not np.any(event <= np.minimum(censoring, horizon)):  # The index needs an event.
            return draw_sample(rng, scale)
        outcome = rw.SurvivalOutcome(np.minimum(event, censoring), event <= censoring, horizon)
        return outcome, risk + 0.3 * rng.normal(size=(2, count))

    def estimate(rng, scale, **options):
        outcome, markers = draw_sample(rng, scale)
        return rw.estimate_concordance(outcome, markers[0], method=method, **options)

    def compare(rng):
        outcome, markers = draw_sample(rng, 1)
        measure = "concordance" if method == "harrell" else "uno-concordance"
        return rw.compare_paired(outcome, *markers, measure=measure)

    name = f"n = {size}, censoring mean {censoring_mean}, slope {slope}" + ", tied" * is_tied
    return create_cell(method, name, estimate, compare)


def build_cells():
    for sizes, shift, method in product(_CLASS_SIZES, (0, 1.2, 3), ("hand-till", "one-vs-rest")):
        yield create_multiclass_cell(sizes, shift, method)
    for sizes, shift in product(_CLASS_SIZES[:3], (0, 1, 2.5, 4)):
        yield create_vus_cell(sizes, shift)
    # At slope 0, the last three have about 20, 35 and 12 events. The last two are held out.
    designs = [(60, 3), (200, 0.3), (2000, 0.01), (700, 0.05), (80, 0.18)]
    for design, slope, is_tied, method in product(
        designs, (0, 1.5), (False, True), ("harrell", "uno")
    ):
        yield create_concordance_cell(*design, slope, is_tied, method)
