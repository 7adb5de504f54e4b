"""The effective size of a weighted or clustered sample (Korn and Graubard 1998).

It is the number of independent, equally weighted subjects that gives an estimate the same
variance. Callers suppress NumPy's warnings, since variances can be 0.
"""

from typing import NamedTuple

import numpy as np

from rocwise._core import elementwise
from rocwise._data import Design
from rocwise._inference.quantiles import Confidence
from rocwise._types import FloatArray, Numeric

#: The estimated design effect of clusters gets its full weight from this value of n p (1 - p),
#: which is about the count of the rarer outcome.
_MIN_EVENT_COUNT = 6


class WeightedMean(NamedTuple):
    """The sums that determine the effective size of a mean, or of an array of means."""

    total_weight: Numeric
    squared_weights: Numeric
    #: The variance of one subject's value: p (1 - p) for a proportion p.
    unit_variance: Numeric
    #: The sum over independent units of the squared weighted sum of their deviations.
    squared_residuals: Numeric
    #: The sum of the clusters' squared total weights; None without clusters.
    squared_cluster_weights: float | None = None
    #: One of `UnsampledWeights`; 0 makes no allowance.
    unsampled_weight: float = 0.0

    def compute_effective_size(self, confidence: Confidence) -> Numeric:
        """At most Kish's size. With clusters it includes Student's t at this `confidence`."""
        total = self.total_weight
        kish_size = _compute_kish_size(total, self.squared_weights)
        size = elementwise.compute_effective_size(
            total * self.unit_variance, total, self.squared_residuals
        )
        if self.squared_cluster_weights is None:
            size = np.fmin(size, kish_size)
        else:
            cluster_count = _compute_kish_size(total, self.squared_cluster_weights)
            size = _correct_for_clusters(size, kish_size, cluster_count, confidence)
            # With few events the design effect is unknown, and each cluster counts as one unit.
            weight = np.minimum(kish_size * self.unit_variance / _MIN_EVENT_COUNT, 1)
            size *= np.minimum(cluster_count / size, 1) ** (1 - weight)
        if not self.unsampled_weight:
            return size
        share = np.minimum(self.unsampled_weight / total, 1)
        return allow_for_unsampled(size, self.unit_variance, share)


def _compute_kish_size(total_weight: Numeric, squared_weights: Numeric) -> Numeric:
    """Kish's size, but at least 1."""
    return np.fmax(elementwise.compute_kish_size(total_weight, squared_weights), 1)


def _correct_for_clusters(
    size: float, kish_size: float, cluster_count: float, confidence: Confidence
) -> Numeric:
    """Allow for the bias and the degrees of freedom of a variance from `cluster_count` units."""

    def compute_inflation(unit_count: float) -> Numeric:
        t = confidence.compute_t(unit_count - 1)
        return unit_count / (unit_count - 1) * np.square(t / confidence.z)

    corrected = cluster_count
    if cluster_count >= 2:
        corrected = size * compute_inflation(kish_size) / compute_inflation(cluster_count)
    # The clusters are the units if their rows agree, and also if `size` is 0 / 0.
    return np.fmin(np.fmax(corrected, np.fmin(cluster_count, size)), kish_size)


class UnsampledWeights(NamedTuple):
    """The weight of a subject from a heavily weighted stratum that a mean has no row of."""

    positive: float = 0.0
    negative: float = 0.0
    #: For a predictive value, whose rows can lack a class: the larger of the minimum weights.
    predictive: float = 0.0
    #: For a difference of predictive values: the larger of the size-biased mean weights.
    predictive_difference: float = 0.0

    @classmethod
    @np.errstate(divide="ignore", invalid="ignore")
    def from_design(
        cls, design: Design, totals: FloatArray, squared_weights: FloatArray
    ) -> UnsampledWeights:
        """`totals` and `squared_weights` are the sums for (positive, negative).

        A class gets the other's size-biased mean weight. That is scaled down if the other's
        minimum weight is larger, as when the weights only rescale the classes.
        """
        if design.weights is None:
            return cls()
        # Dividing by a mask makes the other class infinite, which is faster than indexing by it.
        masks = (design.positive, ~design.positive)
        minima = np.array([(design.weights / mask).min() for mask in masks])
        means = squared_weights / totals
        positive, negative = means[::-1] * np.minimum(minima / minima[::-1], 1)
        return cls(positive, negative, minima.max(), means.max())


def allow_for_unsampled(size: Numeric, unit_variance: Numeric, share: Numeric) -> Numeric:
    """Lower an effective `size` for one unsampled subject with this `share` of the weight.

    It adds about ``share²`` to the variance, after Fay and Feuer (1997).
    """
    return size / (1 + np.maximum(share * size - 1, 0) * share / (share + unit_variance))
