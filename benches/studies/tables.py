"""Exact error rates of the 2x2 table's intervals and of `compare_tests`, for `topics.tables`.

Every table of non-negligible probability is weighted by that probability. Only the eight cells
behind paired predictive values are too many, and are sampled on a lattice. An undefined measure
has no interval, so each rate is over the tables in which the measure is defined.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from benches.studies.harness import COVERAGE_GOAL, NO_GOAL, SIZE_GOAL, Goal, Measurement
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._tables.cell_sums import CellSums
from rocwise._tables.differences import Differences, run_score_tests
from rocwise._tables.effective_counts import EffectiveCounts
from rocwise._tables.mcnemar import run_textbook_tests
from rocwise._tables.measures import ConfusionMatrix, compute_measures
from rocwise._tables.options import TableOptions

#: Outcomes of lower probability are omitted.
_MIN_PROBABILITY = 1e-7
_LATTICE_SIZE = 2500
_CONFIDENCE = Confidence.from_level(0.95)
RATIOS = ("lr_positive", "lr_negative", "odds_ratio")
#: A true value may miss a limit of 0 by this rounding error.
_TOLERANCE = 1e-12


def compute_truth(se: float, sp: float, prevalence: float) -> dict[str, float]:
    """The population's value of each measure."""
    tp, tn = prevalence * se, (1 - prevalence) * sp
    return {
        "sensitivity": se,
        "specificity": sp,
        "auc": (se + sp) / 2,
        "youden": se + sp - 1,
        "lr_positive": se / (1 - sp),
        "lr_negative": (1 - se) / sp,
        "odds_ratio": se * sp / ((1 - se) * (1 - sp)),
        "ppv": tp / (tp + 1 - prevalence - tn),
        "npv": tn / (tn + prevalence - tp),
        "accuracy": tp + tn,
        "prevalence": prevalence,
    }


def _compute_limits(
    cells: Sequence[NDArray], prevalence: float | None, method: str | None
) -> dict[str, NDArray]:
    """Each measure's limits and width. That of a ratio is in log units, and NaN if a cell is 0."""
    matrix, options = ConfusionMatrix(*cells), TableOptions.create(prevalence, method, 0.95)
    effective = EffectiveCounts.from_sums(CellSums(matrix), _CONFIDENCE)
    intervals = options.compute_intervals(compute_measures(matrix, prevalence), effective)
    is_complete = math.prod(cells) > 0
    limits = {}
    for name, (_, low, high, *_) in intervals.items():
        with np.errstate(divide="ignore", invalid="ignore"):
            width = np.where(is_complete, np.log(high / low), np.nan) if name in RATIOS else None
        width = high - low if width is None else width
        limits[name] = np.array(np.broadcast_arrays(low, high, width, is_complete)[:3])
    return limits


def _compute_mean(values: NDArray, probabilities: NDArray, is_defined: NDArray) -> float:
    total = probabilities[is_defined].sum()
    return float(values[is_defined] @ probabilities[is_defined] / total) if total else math.nan


def _measure_coverage(
    quantity: str, name: str, limits: NDArray, probabilities: NDArray, truth: float, goal: Goal
) -> Measurement:
    low, high, width = limits
    covers = (low - _TOLERANCE <= truth) & (truth <= high + _TOLERANCE)
    percent = 100 * _compute_mean(covers, probabilities, ~np.isnan(low))
    mean_width = _compute_mean(width, probabilities, np.isfinite(width))
    return Measurement(quantity, name, percent, goal, width=mean_width)


def _enumerate_binomial(size: int, rate: float) -> tuple[slice, NDArray]:
    """The counts of non-negligible probability, and their probabilities."""
    pmf = binom.pmf(np.arange(size + 1), size, rate)
    counts = np.flatnonzero(pmf > _MIN_PROBABILITY)
    return slice(counts[0], counts[-1] + 1), pmf[counts]


@cache
def _enumerate_multinomial(size: int, rates: tuple[float, ...]) -> tuple[NDArray, NDArray]:
    """The counts of non-negligible probability, a row for each cell, and their probabilities."""
    counts, pmf = np.zeros((0, 1)), np.ones(1)
    for cell, rate in enumerate(rates[:-1]):
        sizes, indices = np.unique(size - counts.sum(axis=0), return_inverse=True)
        conditional = binom.pmf(np.arange(size + 1), sizes[:, None], rate / sum(rates[cell:]))
        joint = pmf[:, None] * conditional[indices]
        prefixes, last_counts = np.nonzero(joint > _MIN_PROBABILITY)
        counts, pmf = np.vstack([counts[:, prefixes], last_counts]), joint[prefixes, last_counts]
    return np.vstack([counts, size - counts.sum(axis=0)]), pmf


def enumerate_fixed_classes(
    n_negative: int, n_positive: int, rates: Sequence[float], prevalences: Sequence[float]
) -> Iterator[Measurement]:
    """Coverage when the class sizes are fixed, with each of `rates` as Se and as Sp."""
    tp, tn = np.arange(n_positive + 1.0)[:, None], np.arange(n_negative + 1.0)
    cells = [tp, n_negative - tn, n_positive - tp, tn]
    # Only the coverage of the accuracy depends on the prevalence.
    limits = [
        (name, name, prevalence, values, COVERAGE_GOAL)
        for prevalence in prevalences
        for name, values in _compute_limits(cells, prevalence, None).items()
        if name == "accuracy" or (prevalence == prevalences[0] and name != "prevalence")
    ]
    textbook = _compute_limits(cells, None, "log")["lr_positive"]
    limits.append(("lr_positive, log", "lr_positive", prevalences[0], textbook, NO_GOAL))
    positives, negatives = (
        {rate: _enumerate_binomial(size, rate) for rate in rates}
        for size in (n_positive, n_negative)
    )
    for se, sp in product(rates, rates):
        (rows, tp_pmf), (columns, tn_pmf) = positives[se], negatives[sp]
        pmf = np.outer(tp_pmf, tn_pmf)
        for quantity, measure, prevalence, values, goal in limits:
            name = f"{n_negative} + {n_positive}, Se {se:g}, Sp {sp:g}, prevalence {prevalence:g}"
            truth = compute_truth(se, sp, prevalence)[measure]
            yield _measure_coverage(quantity, name, values[:, rows, columns], pmf, truth, goal)


def enumerate_cohorts(
    size: int, prevalence: float, rates: Sequence[float]
) -> Iterator[Measurement]:
    """Coverage of the measures that depend on the sample's own prevalence."""
    for se, sp in product(rates, rates):
        tp, tn = prevalence * se, (1 - prevalence) * sp
        counts, pmf = _enumerate_multinomial(size, (tp, 1 - prevalence - tn, prevalence - tp, tn))
        limits, truth = _compute_limits(counts, None, None), compute_truth(se, sp, prevalence)
        name = f"{size} subjects, Se {se:g}, Sp {sp:g}, prevalence {prevalence:g}"
        for measure in ("ppv", "npv", "accuracy", "prevalence"):
            yield _measure_coverage(
                measure, name, limits[measure], pmf, truth[measure], COVERAGE_GOAL
            )


def enumerate_small_class(size: int) -> Iterator[Measurement]:
    """The hardest case for the ratios: `size` negatives, and a sensitivity that is known."""
    fp, large = np.arange(size + 1.0), np.full(size + 1, 1e9)
    default, textbook = (
        _compute_limits([large, fp, large, size - fp], None, method) for method in (None, "log")
    )
    rates = np.arange(1, 2000) / 2000
    for sp, pmf in zip(rates, binom.pmf(fp, size, 1 - rates[:, None]), strict=True):
        name, truth = f"{size} negatives, Sp {sp:g}", compute_truth(0.5, sp, 0.5)
        for measure in ("lr_positive", "odds_ratio", "youden"):
            yield _measure_coverage(
                measure, name, default[measure], pmf, truth[measure], COVERAGE_GOAL
            )
        yield _measure_coverage(
            "lr_positive, log", name, textbook["lr_positive"], pmf, truth["lr_positive"], NO_GOAL
        )


def _compute_joint_rates(first: float, second: float, dependence: float) -> tuple[float, ...]:
    """The four cells of two tests: independent at a `dependence` of 0, and nested at 1."""
    both = first * second + dependence * (min(first, second) - first * second)
    return both, first - both, second - both, 1 - first - second + both


def _sample_pairs(first: NDArray, second: NDArray) -> tuple[NDArray, NDArray]:
    """The indices of equally probable pairs of independent outcomes, on a golden-ratio lattice."""
    steps = np.arange(_LATTICE_SIZE) + 0.5
    lattice = (steps / _LATTICE_SIZE, steps * (5**0.5 - 1) / 2 % 1)
    rows, columns = (
        np.searchsorted(np.cumsum(pmf), points * pmf.sum())
        for pmf, points in zip((first, second), lattice, strict=True)
    )
    return rows, columns


def _measure_comparison(
    measure: str, name: str, counts: NDArray, pmf: NDArray, truth: float
) -> Iterator[Measurement]:
    """The error rates of the default, and of the textbook method, for one `measure`."""
    index, textbook_name = {"sensitivity": (0, "mcnemar"), "ppv": (2, "kosinski")}[measure]
    differences = Differences(*(array[..., index, :] for array in Differences.from_totals(counts)))
    default = run_score_tests(differences, _CONFIDENCE)
    textbook = run_textbook_tests(counts, _CONFIDENCE, exact=False)
    tests: list[tuple[str, Interval, NDArray]] = [
        ("default", default.interval, default.pvalue),
        (textbook_name, textbook.interval.select(index), textbook.pvalue[index]),
    ]
    for method, (_, low, high, *_), pvalue in tests:
        goals = (COVERAGE_GOAL, SIZE_GOAL) if method == "default" else (NO_GOAL, NO_GOAL)
        limits = np.array([low, high, high - low])
        yield _measure_coverage(f"{measure} coverage, {method}", name, limits, pmf, truth, goals[0])
        percent = 100 * _compute_mean(pvalue < 0.05, pmf, ~np.isnan(low))
        if abs(truth) < _TOLERANCE:
            yield Measurement(f"{measure} size, {method}", name, percent, goals[1])
        else:
            yield Measurement(f"{measure} power, {method}", name, percent, NO_GOAL)


def enumerate_paired_tests(
    n_negative: int,
    n_positive: int,
    accuracies: Sequence[tuple[float, float]],
    dependences: Sequence[float],
) -> Iterator[Measurement]:
    """Coverage, size and power of `compare_tests`, for each (Se, Sp) of the first test.

    Exchanging the classes and the results turns sensitivity into specificity and PPV into NPV.
    """
    prevalence = n_positive / (n_positive + n_negative)
    for (se, sp), dependence in product(accuracies, dependences):
        # An equal test, two worse ones, and two with fewer positive results but the same PPV.
        second_tests = [(se, sp), (se - 0.1, sp), (se, sp - 0.1)]
        second_tests += [(factor * se, 1 - factor * (1 - sp)) for factor in (0.7, 0.3)]
        for other_se, other_sp in second_tests:
            name = (
                f"{n_negative} + {n_positive}, Se {se:g}/{other_se:g}, Sp {sp:g}/{other_sp:g}, "
                f"dependence {dependence:g}"
            )
            positives, positive_pmf = _enumerate_multinomial(
                n_positive, _compute_joint_rates(se, other_se, dependence)
            )
            negatives, negative_pmf = _enumerate_multinomial(
                n_negative, _compute_joint_rates(1 - sp, 1 - other_sp, dependence)
            )
            if (other_se, other_sp) != (se, sp - 0.1):
                # Only the discordant counts matter, so the concordant cells are merged.
                both, *discordant, neither = _compute_joint_rates(se, other_se, dependence)
                counts, pmf = _enumerate_multinomial(n_positive, (both + neither, *discordant))
                counts = np.pad(counts, [(0, 5), (0, 0)])
                yield from _measure_comparison("sensitivity", name, counts, pmf, se - other_se)
            rows, columns = _sample_pairs(positive_pmf, negative_pmf)
            counts = np.vstack([positives[:, rows], negatives[:, columns]])
            first, second = (
                compute_truth(*rates, prevalence)["ppv"]
                for rates in ((se, sp), (other_se, other_sp))
            )
            yield from _measure_comparison("ppv", name, counts, np.ones(len(rows)), first - second)
