"""The joint sampling variation of estimates on the same rows, from their influence values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise._core import compare, inference
from rocwise._data import Dataset, Design
from rocwise._inference.auc_intervals import AucVariance
from rocwise._types import FloatArray, IndexArray, Numeric

#: With weights, rounding alone makes equal areas or rates differ by up to this much.
ROUNDING_TOLERANCE = 1e-13


class SamplingUnits(NamedTuple):
    """The independent units of one class: its clusters if there are any, else its subjects."""

    size: float
    #: Kish's number of units of equal weight that give the same precision.
    effective_size: float
    #: What unequal weights add to the inverse degrees of freedom of a variance.
    imbalance: float


def count_sampling_units(design: Design) -> list[SamplingUnits]:
    return [SamplingUnits(*units) for units in compare.count_sampling_units(design)]


def compute_imbalance_df(units: Sequence[SamplingUnits]) -> float:
    """The degrees of freedom that unequal weights or cluster sizes leave; infinite if equal."""
    imbalance = max(class_units.imbalance for class_units in units)
    return 1 / imbalance if imbalance else math.inf


def compute_satterthwaite_df(units: Sequence[SamplingUnits]) -> float:
    """The degrees of freedom of a variance, if the units of all strata have equal variance."""
    sizes = [max(stratum.size, 2) for stratum in units]
    return sum(1 / n for n in sizes) ** 2 / sum(1 / (n * n * (n - 1)) for n in sizes)


class Covariance(NamedTuple):
    """Indices of estimates may be arrays, which broadcast."""

    design: Design
    estimates: list[AucVariance]
    #: Of each estimate on the diagonal, and of each difference off it. Subtracting influence values
    #: keeps the digits that ``var + var - 2 cov`` loses for similar markers.
    variances: FloatArray
    units: list[SamplingUnits]
    #: For each estimate, the least that the default test adds for unobserved subjects.
    unobserved_variances: Numeric = 0.0

    @classmethod
    def from_influence(
        cls,
        design: Design,
        values: Sequence[float],
        influences: Sequence[FloatArray],
        strata: IndexArray | None = None,
    ) -> Covariance:
        """For any estimates in [0, 1]. The `strata` default to the two classes."""
        return cls._create(
            design, *inference.compute_covariance(design, influences, values, strata)
        )

    @classmethod
    def from_empirical_aucs(cls, dataset: Dataset, *, jackknife: bool = False) -> Covariance:
        """`from_influence` for each marker's AUC, without building its curve."""
        markers = [(marker.scores, marker.direction) for marker in dataset.markers]
        design = dataset.design
        return cls._create(design, *compare.compute_auc_covariance(design, markers, jackknife))

    @classmethod
    def _create(
        cls,
        design: Design,
        estimates: Sequence[Sequence[float]],
        variances: FloatArray,
        units: Sequence[tuple[float, float, float]],
    ) -> Covariance:
        return cls(
            design,
            [AucVariance(*fields) for fields in estimates],
            variances.reshape(len(estimates), -1),
            [SamplingUnits(*fields) for fields in units],
        )

    @property
    def values(self) -> FloatArray:
        return np.array([estimate.auc for estimate in self.estimates])

    @property
    def df(self) -> float:
        return compute_imbalance_df(self.units)

    @property
    def cluster_count(self) -> int | None:
        """None unless a cluster has two or more subjects."""
        design = self.design
        if design.clusters is None:
            return None
        count = int(design.clusters.max()) + 1
        return count if count < design.n_negative + design.n_positive else None

    def compute_unit_df(self) -> float:
        """A cluster in several strata counts once, so K clusters give at most K - 1."""
        df, count = compute_satterthwaite_df(self.units), self.cluster_count
        if count is None:
            return df
        return max(min(df * count / sum(units.size for units in self.units), count - 1.0), 1.0)

    def to_matrix(self) -> FloatArray:
        diagonal = self.variances.diagonal()
        matrix: FloatArray = (diagonal[:, None] + diagonal - self.variances) / 2
        np.fill_diagonal(matrix, diagonal)
        return matrix

    def compute_correlation(self, first: Numeric, second: Numeric) -> Numeric:
        """NaN where an estimate has no variance."""
        diagonal = self.variances.diagonal()
        scale = 2 * np.sqrt(diagonal[first] * diagonal[second])
        shared = diagonal[first] + diagonal[second] - self.variances[first, second]
        return np.clip(shared / np.where(scale > 0, scale, math.nan), -1, 1)

    def compute_difference(self, first: Numeric, second: Numeric) -> Numeric:
        values = self.values
        difference = values[first] - values[second]
        is_rounding = (self.variances[first, second] == 0) & (abs(difference) < ROUNDING_TOLERANCE)
        return np.where(is_rounding, 0.0, difference)

    def has_identical_influence(self, first: Numeric, second: Numeric) -> Numeric:
        """Whether two equal estimates that vary have the same influence value in every row."""
        is_constant = self.variances[first, second] == 0
        is_equal = self.compute_difference(first, second) == 0
        return is_constant & is_equal & (self.variances[first, first] > 0)

    def is_degenerate(self, first: Numeric, second: Numeric) -> Numeric:
        """Whether the data show no variance of a difference that must have one."""
        return ~(self.variances[first, second] > 0) & ~self.has_identical_influence(first, second)
