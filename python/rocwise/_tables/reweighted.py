"""2x2 tables whose cells are estimated from rows that count in both classes."""

import math
from typing import NamedTuple

import numpy as np

from rocwise._inference.proportions import BinomialCounts
from rocwise._inference.quantiles import Confidence
from rocwise._inference.reweighted import ClassWeights
from rocwise._tables.effective_counts import MAX_CORRELATION, PROPORTION_CELLS, EffectiveCounts
from rocwise._tables.measures import ConfusionMatrix
from rocwise._types import BoolArray, FloatArray

#: The index in `ConfusionMatrix` of each (negative, positive) test result and class.
_CELL_INDICES = np.array([[3, 2], [1, 0]])


class EstimatedCells(NamedTuple):
    matrix: ConfusionMatrix
    #: For the limits, which allow for few clusters and for unsampled subjects.
    adjusted: EffectiveCounts
    #: For the standard errors, which are those of the delta method.
    unadjusted: EffectiveCounts


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def estimate_cells(
    weights: ClassWeights, predicted_positive: BoolArray, totals: FloatArray, confidence: Confidence
) -> EstimatedCells:
    """`totals` has a row for each test result and a column for each class, negative first."""
    bins = weights.bin_rows(predicted_positive.astype(np.uint32), totals)
    masks = [
        (np.isin(_CELL_INDICES, successes), np.isin(_CELL_INDICES, successes + failures))
        for successes, failures in PROPORTION_CELLS.values()
    ]
    proportions, correlation = weights.estimate_proportions(bins, masks)
    unsampled = weights.find_unsampled_weights(bins)
    unsampled_weights = {"sensitivity": unsampled.positive, "specificity": unsampled.negative}
    adjusted, unadjusted = {}, {}
    for name, (value, variance, mean) in zip(PROPORTION_CELLS, proportions, strict=True):
        mean = mean._replace(unsampled_weight=unsampled_weights.get(name, 0.0))
        size = mean.compute_effective_size(confidence)
        adjusted[name] = _to_counts(value, size)
        has_variance = variance > 0 and mean.unit_variance > 0
        unadjusted[name] = _to_counts(
            value, mean.unit_variance / variance if has_variance else size
        )
    return EstimatedCells(
        ConfusionMatrix(*totals.ravel()[::-1].tolist()),
        EffectiveCounts(adjusted, float(np.clip(correlation, -MAX_CORRELATION, MAX_CORRELATION))),
        EffectiveCounts(unadjusted, correlation),
    )


def _to_counts(value: float, size: float) -> BinomialCounts:
    """An empty denominator has counts of 0."""
    value, size = (np.float64(0), 0.0) if math.isnan(value * size) else (value, size)
    return BinomialCounts(size * value, size * (1 - value))
