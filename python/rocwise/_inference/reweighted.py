"""Rows that count in both classes with estimated weights, and the precision of their rates."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from rocwise._core.reweighted import WeightModel
from rocwise._data import Design, RankedSample
from rocwise._frozen import Frozen
from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.covariance import Covariance, count_sampling_units
from rocwise._inference.effective_size import UnsampledWeights, WeightedMean
from rocwise._inference.statistics import Statistic
from rocwise._results import SampleSummary
from rocwise._types import BoolArray, FloatArray, IndexArray


class BinnedRows(NamedTuple):
    """Ranges of scores. Each other array has a row for each, and the columns negative, positive."""

    bin_indices: IndexArray
    #: The estimated totals.
    totals: FloatArray
    #: Over the subjects of observed class, the sums of the inverse probability weights and of
    #: their squares.
    observed_totals: FloatArray
    observed_squares: FloatArray


class Proportion(NamedTuple):
    """A ratio of estimated totals, with what its effective size depends on."""

    value: float
    variance: float
    mean: WeightedMean


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClassWeights(Frozen, ABC):
    """The weight of each row in each class. A subclass fits the model of one kind of outcome."""

    #: Whether the published variance has the factor n / (n - 1).
    uses_bessel_factor: ClassVar[bool]

    #: Owned. A row of unobserved class is negative in it.
    design: Design

    @cached_property
    @abstractmethod
    def model(self) -> WeightModel: ...

    def describe(self, summary: SampleSummary) -> SampleSummary:
        """Add what the fit shows to the description of the sample."""
        return summary

    def estimate_unobserved_variance(
        self, score_indices: IndexArray, sample: RankedSample, statistic: Statistic
    ) -> float:
        """See `Fit.estimate_unobserved_variance`."""
        return 0.0

    @cached_property
    def strata(self) -> IndexArray:
        """One stratum, since the class sizes are estimates."""
        return np.zeros(len(self.design.positive), np.uint32)

    def rescale(self, influence: FloatArray) -> FloatArray:
        """Scale influence values in place, so that `strata` give the published variance."""
        if not self.uses_bessel_factor and self.design.clusters is None:
            influence *= math.sqrt(1 - 1 / (self.design.n_positive + self.design.n_negative))
        return influence

    @cached_property
    def _observed_design(self) -> Design:
        """The design with inverse probability weights, which are 0 where the class is unknown."""
        weights = self.model.compute_inverse_probabilities()
        if self.design.weights is not None:
            weights *= self.design.weights
        return self.design._replace(weights=weights)

    def estimate_auc_variance(self, auc: float, influence: FloatArray) -> AucVariance:
        """The effective sizes are those of the subjects whose class is observed."""
        [sizes] = Covariance.from_influence(self._observed_design, [auc], [influence]).estimates
        return sizes._replace(variance=self.compute_variance(influence))

    def compute_variance(self, influence: FloatArray) -> float:
        covariance = Covariance.from_influence(self.design, [0.5], [influence], self.strata)
        return float(covariance.variances[0, 0])

    def bin_rows(self, bin_indices: IndexArray, totals: FloatArray) -> BinnedRows:
        """Describe bins of the scores, given the estimated `totals` in each."""
        _, counts, weights, *_ = self._observed_design
        assert weights is not None
        row_totals = weights if counts is None else counts * weights
        cells = 2 * bin_indices.astype(np.intp) + self.design.positive
        observed_totals, observed_squares = (
            np.bincount(cells, values, totals.size).astype(np.float64).reshape(-1, 2)
            for values in (row_totals, row_totals * weights)
        )
        return BinnedRows(bin_indices, totals, observed_totals, observed_squares)

    def find_unsampled_weights(self, bins: BinnedRows) -> UnsampledWeights:
        design = self._observed_design
        assert design.weights is not None
        # Only the minimum of each class is read from the rows.
        design = design._replace(weights=np.where(design.weights > 0, design.weights, math.inf))
        sums = bins.observed_totals.sum(axis=0)[::-1], bins.observed_squares.sum(axis=0)[::-1]
        return UnsampledWeights.from_design(design, *sums)

    @cached_property
    def _cluster_counts(self) -> FloatArray | None:
        """The effective number of clusters in each class."""
        if self.design.clusters is None:
            return None
        units = count_sampling_units(self._observed_design)
        return np.array([class_units.effective_size for class_units in units])

    @np.errstate(divide="ignore", invalid="ignore")
    def estimate_proportions(
        self, bins: BinnedRows, masks: Sequence[tuple[BoolArray, BoolArray]]
    ) -> tuple[list[Proportion], float]:
        """Also return the correlation of the first two.

        Each of `masks` selects, from ``bins.totals``, the successes and the whole denominator.
        """
        values, influences = [], []
        for is_success, is_included in masks:
            total = bins.totals[is_included].sum()
            values.append(bins.totals[is_success].sum() / total)
            derivatives = np.where(is_included, np.nan_to_num((is_success - values[-1]) / total), 0)
            influence = self.model.compute_influence(
                self.design, bins.bin_indices, derivatives.tolist()
            )
            influences.append(self.rescale(influence))
        covariance = independent = Covariance.from_influence(
            self.design, values, influences, self.strata
        )
        if self.design.clusters is not None:
            design = self.design._replace(clusters=None)
            independent = Covariance.from_influence(design, values, influences, self.strata)
        proportions = [
            self._describe_proportion(
                bins, is_included, value, covariance.variances[i, i], independent.variances[i, i]
            )
            for i, (value, (_, is_included)) in enumerate(zip(values, masks, strict=True))
        ]
        return proportions, float(np.nan_to_num(covariance.compute_correlation(0, 1)))

    def _describe_proportion(
        self,
        bins: BinnedRows,
        is_included: BoolArray,
        value: float,
        variance: float,
        independent_variance: float,
    ) -> Proportion:
        total, unit_variance = bins.observed_totals[is_included].sum(), value * (1 - value)
        # Estimated weights can be more precise than known ones, so Kish's size is no upper bound.
        squared_weights = bins.observed_squares[is_included].sum()
        if unit_variance > 0 and independent_variance > 0:
            squared_weights = total**2 * independent_variance / unit_variance
        cluster_weights = None
        if self._cluster_counts is not None:
            cluster_weights = total**2 / self._cluster_counts[is_included.any(axis=0)].max()
        mean = WeightedMean(
            total, squared_weights, unit_variance, total**2 * variance, cluster_weights
        )
        return Proportion(value, variance, mean)
