"""The differences between two binary tests on the same subjects, and their score tests.

The eight cells are those of ``encode_cells(condition, test_a, test_b)``. They are on the first axis
of each array, and further axes hold measures or tables. Statistics are chi-squared on 1 degree of
freedom.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise._inference.effective_size import WeightedMean
from rocwise._inference.hypothesis import Hypothesis, TestResult, invert_interval
from rocwise._inference.interval import Interval, compute_wald_interval
from rocwise._inference.quantiles import Confidence, compute_normal_cdf
from rocwise._tables.cell_sums import CellSums, encode_cells
from rocwise._tables.score import compute_lower_margin, compute_score_statistic
from rocwise._types import BoolArray, FloatArray, Numeric

COMPARED_MEASURES = ("sensitivity", "specificity", "ppv", "npv")

HAS_CONDITION, _TEST_A, _TEST_B = np.indices((2, 2, 2)).reshape(3, 8) == 0
#: For each test, the cell of its own 2x2 table that holds each of the eight cells.
TABLE_CELLS = [encode_cells(test, HAS_CONDITION) for test in (_TEST_A, _TEST_B)]


def _find_denominator_cells(test: BoolArray) -> BoolArray:
    return np.stack([HAS_CONDITION, ~HAS_CONDITION, test, ~test], axis=1)


# Each measure is the proportion of correct results among the cells of its denominator.
_DENOMINATORS = [_find_denominator_cells(test)[..., None] for test in (_TEST_A, _TEST_B)]
_IS_CORRECT = [(test == HAS_CONDITION)[:, None, None] for test in (_TEST_A, _TEST_B)]
_IS_USED = _DENOMINATORS[0] | _DENOMINATORS[1]


class Differences(NamedTuple):
    """The first test's measures minus the second's, each linearized as a mean over subjects."""

    #: Indexed by measure and table, as `COMPARED_MEASURES` orders them.
    value: Numeric
    #: Indexed by cell first. Cells in neither test's denominator are 0.
    totals: FloatArray
    #: The influence value of a subject in each cell.
    influence: FloatArray

    @classmethod
    @np.errstate(divide="ignore", invalid="ignore")
    def from_totals(cls, cell_totals: Sequence[Numeric] | FloatArray) -> Differences:
        """`cell_totals` has a number, or an array of tables, for each of the eight cells."""
        totals = np.reshape(cell_totals, (8, 1, -1)) * _IS_USED
        fractions, gradients = [], []
        for denominator, is_correct in zip(_DENOMINATORS, _IS_CORRECT, strict=True):
            correct = (totals * (denominator & is_correct)).sum(axis=0)
            incorrect = (totals * (denominator & ~is_correct)).sum(axis=0)
            size = correct + incorrect
            fractions.append((correct, size))
            gradients.append(denominator * np.where(is_correct, incorrect, -correct) / size**2)
        influence = (gradients[0] - gradients[1]) * totals.sum(axis=0)
        (correct_a, size_a), (correct_b, size_b) = fractions
        return cls((correct_a * size_b - correct_b * size_a) / (size_a * size_b), totals, influence)

    @property
    def unit_variance(self) -> Numeric:
        """The variance of one subject's influence value."""
        return (self.totals * self.influence**2).sum(axis=0) / self.totals.sum(axis=0)

    def resize(self, size: Numeric) -> Differences:
        """The same differences, as if from `size` independent subjects of equal weight."""
        return self._replace(totals=self.totals * (size / self.totals.sum(axis=0)))


def compute_chi_square_pvalue(statistic: Numeric) -> Numeric:
    return 2 * compute_normal_cdf(-np.sqrt(statistic))


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def compute_score_interval(differences: Differences, confidence: Confidence) -> Interval:
    value, counts, influence = differences
    deviations = np.stack([influence, -influence], axis=1)
    below, above = compute_lower_margin(counts[:, None], deviations, confidence.z)
    se = np.sqrt(differences.unit_variance / counts.sum(axis=0))
    return Interval(value, value - below, value + above, se).clip(-1.0, 1.0)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def run_score_tests(differences: Differences, confidence: Confidence) -> TestResult:
    """The tests of independent, equally weighted subjects, with the intervals that invert them."""
    value, counts, influence = differences
    statistic = compute_score_statistic(counts, influence, value)
    interval = compute_score_interval(differences, confidence)
    return TestResult(interval, statistic, compute_chi_square_pvalue(statistic))


def split_measures(tests: TestResult) -> list[TestResult]:
    """The scalar result for each measure of one table."""
    return [
        TestResult(tests.interval.select((index, 0)), tests.statistic[index, 0], pvalue)
        for index, pvalue in enumerate(tests.pvalue[:, 0])
    ]


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def compare_by_score(sums: CellSums, confidence: Confidence) -> list[TestResult]:
    """The score test of each measure of one table, on effective counts if the design needs them."""
    differences = Differences.from_totals(sums.totals)
    if sums.squared_weights is None:
        return split_measures(run_score_tests(differences, confidence))
    positive, negative, _, predictive = sums.unsampled_weights
    means = []
    for index, unsampled_weight in enumerate((positive, negative, predictive, predictive)):
        cells = np.flatnonzero(_IS_USED[:, index]).tolist()
        deviations = {cell: differences.influence[cell, index, 0] for cell in cells}
        means.append(sums.summarize_mean(deviations, unsampled_weight))
    sizes = np.array([[mean.compute_effective_size(confidence)] for mean in means])
    tests = split_measures(run_score_tests(differences.resize(sizes), confidence))
    if sums.cluster_products is None:
        return tests
    return [_remove_level_dependence(*pair, confidence) for pair in zip(tests, means, strict=True)]


def _remove_level_dependence(
    test: TestResult, mean: WeightedMean, confidence: Confidence
) -> TestResult:
    """With clusters the effective size depends on the level, and the p-value must not.

    The statistic is proportional to the size, so find the level at which it is just significant.
    """
    if not test.statistic > 0:
        return test
    effect_size = np.sqrt(test.statistic / mean.compute_effective_size(confidence))

    def compute_interval(level: Confidence) -> Interval:
        return compute_wald_interval(effect_size, mean.compute_effective_size(level) ** -0.5, level)

    _, z, pvalue, _ = invert_interval(compute_interval, Hypothesis("two-sided", 0.0, confidence))
    return TestResult(test.interval, z * z, pvalue)
