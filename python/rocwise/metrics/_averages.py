"""The averages of a binary metric over classes, labels or samples."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np

from rocwise._errors import InputError
from rocwise._types import Array, BoolArray, FloatArray
from rocwise.metrics._checks import Target

type Average = Literal["macro", "micro", "samples", "weighted"]
AVERAGES = (*get_args(Average.__value__), None)


def get_indicators(target: Target, scores: Array) -> BoolArray:
    """The positives of each label of a multilabel `target`."""
    if scores.shape != target.codes.shape:
        raise InputError(
            f"y_score must have the shape of a multilabel y_true, {target.codes.shape}, "
            f"not {scores.shape}"
        )
    is_positive = np.array([False, True] if len(target.classes) == 2 else [target.classes[0] == 1])
    positive: BoolArray = is_positive[target.codes]
    return positive


def compute_average(
    compute_metric: Callable[[BoolArray, Array, FloatArray | None], float],
    positive: BoolArray,
    scores: Array,
    weights: FloatArray | None,
    average: str | None,
) -> float | FloatArray:
    """Return the metric of each column, or its average over the columns, rows or cells."""
    if average == "micro":
        repeated = None if weights is None else weights.repeat(positive.shape[1])
        return compute_metric(positive.ravel(), scores.ravel(), repeated)
    if average == "samples":
        values = np.array(
            [compute_metric(y, x, None) for y, x in zip(positive, scores, strict=True)]
        )
        return compute_weighted_mean(values, weights)
    supports = None
    if average == "weighted":
        supports = positive.sum(axis=0) if weights is None else weights @ positive
        if not supports.any():
            return 0.0
    columns = zip(positive.T, scores.T, strict=True)
    values = np.array([compute_metric(y, x, weights) for y, x in columns])
    return values if average is None else compute_weighted_mean(values, supports)


def compute_weighted_mean(values: FloatArray, weights: Array | None) -> float:
    """An undefined value of zero weight does not make the mean NaN."""
    values = values if weights is None else np.where(weights, values, 0)
    return float(np.average(values, weights=weights))
