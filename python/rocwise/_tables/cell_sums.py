"""The sums over rows from which a contingency table's estimates and their variances follow."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rocwise._data import Design
from rocwise._inference.effective_size import UnsampledWeights, WeightedMean
from rocwise._types import Array, BoolArray, FloatArray, Numeric


class CellSums(NamedTuple):
    """The cells of one table, or of an array of tables, are indexed first."""

    #: The number of subjects, or their total weight.
    totals: Sequence[Numeric]
    #: The sums of the subjects' squared weights; None for a simple random sample.
    squared_weights: Sequence[Numeric] | None = None
    #: For one clustered table: the sum over clusters of the outer products of their totals.
    cluster_products: FloatArray | None = None
    unsampled_weights: UnsampledWeights = UnsampledWeights()

    @classmethod
    def from_indices(
        cls, design: Design, cell_indices: Array, is_positive_cell: BoolArray
    ) -> CellSums:
        """Sum the rows of `design`, each in the cell at its index."""
        weights, squared_weights = compute_row_weights(design)
        indices, cell_count = cell_indices.astype(np.intp), len(is_positive_cell)
        totals = np.bincount(indices, weights, cell_count).astype(np.float64)
        if design.is_exchangeable:
            return cls([*totals])
        squares = totals
        if squared_weights is not weights:
            squares = np.bincount(indices, squared_weights, cell_count).astype(np.float64)
        classes = np.array([is_positive_cell, ~is_positive_cell])
        unsampled = UnsampledWeights.from_design(design, classes @ totals, classes @ squares)
        sums = cls([*totals], [*squares], None, unsampled)
        if design.clusters is None:
            return sums
        indices += cell_count * design.clusters.astype(np.intp)
        length = cell_count * (int(design.clusters.max()) + 1)
        by_cluster = np.bincount(indices, weights, length).reshape(-1, cell_count).astype(float)
        return sums._replace(cluster_products=np.einsum("ki,kj->ij", by_cluster, by_cluster))

    @classmethod
    def from_predictions(cls, design: Design, predicted_positive: BoolArray) -> CellSums:
        """The 2x2 table of one test, in the order of `ConfusionMatrix`."""
        if design.is_exchangeable and design.counts is None:
            tp = np.count_nonzero(design.positive & predicted_positive)
            fp = np.count_nonzero(predicted_positive) - tp
            counts = (tp, fp, design.n_positive - tp, design.n_negative - fp)
            return cls([*np.array(counts, np.float64)])
        cell_indices = encode_cells(predicted_positive, design.positive)
        return cls.from_indices(design, cell_indices, np.array([True, False, True, False]))

    def merge_cells(self, cell_indices: Array) -> CellSums:
        """The coarser table in which each cell of this one is added to the cell at its index."""
        totals, squares, products, _ = self
        if squares is not None:
            squares = [*np.bincount(cell_indices, squares)]
        if products is not None:
            membership = np.eye(cell_indices.max() + 1)[cell_indices]
            products = membership.T @ products @ membership
        totals = [*np.bincount(cell_indices, totals)]
        return CellSums(totals, squares, products, self.unsampled_weights)

    def summarize_mean(
        self, deviations: Mapping[int, Numeric], unsampled_weight: float
    ) -> WeightedMean:
        """Describe a mean over some cells of a weighted or clustered table.

        `deviations` has, by the index of each of those cells, its value minus the mean.
        """
        assert self.squared_weights is not None
        total = sum(self.totals[cell] for cell in deviations)
        squares = {cell: deviation**2 for cell, deviation in deviations.items()}
        if self.cluster_products is None:
            residuals = sum(self.squared_weights[cell] * squares[cell] for cell in squares)
            cluster_weights = None
        else:
            products = self.cluster_products[np.ix_([*deviations], [*deviations])]
            vector = np.array([*deviations.values()])
            residuals, cluster_weights = vector @ products @ vector, products.sum()
        return WeightedMean(
            total_weight=total,
            squared_weights=sum(self.squared_weights[cell] for cell in deviations),
            unit_variance=sum(self.totals[cell] * squares[cell] for cell in squares) / total,
            squared_residuals=residuals,
            squared_cluster_weights=cluster_weights,
            unsampled_weight=unsampled_weight,
        )


def encode_cells(first: BoolArray, *others: BoolArray) -> Array:
    """Each row's cell index: one bit per mask, the highest first, and 0 where the mask is true."""
    indices = (~first).view(np.uint8)
    for mask in others:
        indices = 2 * indices + (~mask).view(np.uint8)
    return indices


def compute_row_weights(design: Design) -> tuple[FloatArray | None, FloatArray | None]:
    """Each row's total weight and total squared weight; None if they are all 1."""
    totals = design.compute_row_weights()
    if totals is None or design.weights is None:
        return totals, totals
    return totals, totals * design.weights
