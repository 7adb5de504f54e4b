"""`average_precision_score` and `precision_recall_curve`."""

import math
import warnings
from pathlib import Path
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from rocwise._core import sklearn_compat
from rocwise._data.arrays import as_contiguous_scores
from rocwise._errors import InputError
from rocwise._types import Array, BoolArray, FloatArray
from rocwise.metrics._averages import AVERAGES, Average, compute_average, get_indicators
from rocwise.metrics._checks import (
    check_lengths,
    check_option,
    check_pos_label,
    check_row_limits,
    find_label,
    flatten_column,
    read_curve_rows,
    read_scores,
    read_target,
    read_weights,
)

type _Label = float | str | np.generic


@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = ...,
    pos_label: _Label = ...,
    sample_weight: ArrayLike | None = ...,
) -> float: ...
@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    pos_label: _Label = ...,
    sample_weight: ArrayLike | None = ...,
) -> float | FloatArray: ...
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average | None = "macro",
    pos_label: _Label = 1,
    sample_weight: ArrayLike | None = None,
) -> float | FloatArray:
    """Return the average precision, as ``sklearn.metrics.average_precision_score`` does.

    Parameters
    ----------
    y_true : array of shape (n,) or (n, labels)
        Binary or multiclass labels, or multilabel indicators.
    y_score : array of shape (n,) or (n, classes)
        Scores; for several classes, a column for each in the order of the sorted labels.
    average : {"macro", "micro", "weighted", "samples"} or None
        How the values of several classes or labels are combined; None returns them all.
    pos_label : label
        The positive label of a binary `y_true`.
    sample_weight : array of shape (n,), optional
        Non-negative weights of the rows.

    Returns
    -------
    float or ndarray
        An array for several classes or labels with ``average=None``. Without positives it is 0,
        with a warning.

    Examples
    --------
    >>> from rocwise.metrics import average_precision_score
    >>> average_precision_score([0, 1, 0, 1], [1, 2, 3, 2])
    0.6666666666666666
    """
    function = "average_precision_score"
    is_valid = isinstance(average, str | None) and average in AVERAGES
    check_option(function, "average", average, is_valid, f"among {AVERAGES}")
    check_pos_label(function, pos_label, allow_none=False)
    check_row_limits(y_true=y_true, y_score=y_score, sample_weight=sample_weight)
    target, scores = read_target(y_true), read_scores(y_score).ranks
    weights = read_weights(sample_weight)
    check_lengths(target.codes, scores, weights)
    if target.kind == "binary":
        if len(target.classes) == 2 and pos_label not in target.classes:
            raise InputError(
                f"pos_label={pos_label} is not a valid label. It should be one of "
                f"{np.array(target.classes)}",
                parameter="pos_label",
            )
        return _compute_score(
            find_label(target, pos_label), flatten_column("y_score", scores), weights
        )
    if pos_label != 1:
        raise InputError(
            f"Parameter pos_label is fixed to 1 for {target.kind} y_true. Do not set pos_label or "
            "set pos_label to 1.",
            parameter="pos_label",
        )
    if target.kind != "multiclass":
        positive = get_indicators(target, scores)
    elif (
        positive := target.codes[:, None] == np.arange(len(target.classes))
    ).shape != scores.shape:
        raise InputError(
            "`y_score` needs to be of shape `(n_samples, n_classes)`, since `y_true` contains "
            f"multiple classes. Got `y_score.shape={scores.shape}`.",
            parameter="y_score",
        )
    return compute_average(_compute_score, positive, scores, weights, average)


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: _Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ``precision, recall, thresholds``, as ``sklearn.metrics.precision_recall_curve`` does.

    Unlike the rest of rocwise, a row is positive when ``score >= threshold``.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As for `roc_curve`.
    drop_intermediate : bool
        Whether to leave out points that have the recall of both their neighbours.

    Returns
    -------
    precision, recall : ndarray
        At each threshold, followed by 1 and 0.
    thresholds : ndarray
        The observed scores in ascending order, with the dtype that `roc_curve` gives.

    Examples
    --------
    >>> from rocwise.metrics import precision_recall_curve
    >>> precision_recall_curve([0, 1, 0, 1], [1, 2, 3, 4])[1]
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    rows, unique_scores = read_curve_rows(
        "precision_recall_curve", y_true, y_score, pos_label, sample_weight, drop_intermediate
    )
    precision, recall, thresholds = sklearn_compat.compute_precision_recall_curve(
        rows, bool(drop_intermediate)
    )
    if unique_scores is not None:
        thresholds = unique_scores[thresholds.astype(np.intp)]
    if math.isnan(recall[0]):
        _warn_no_positives()
        recall[:-1] = 1
    return precision, recall, thresholds


def _compute_score(positive: BoolArray, scores: Array, weights: FloatArray | None) -> float:
    rows = np.ascontiguousarray(positive), as_contiguous_scores(scores), weights
    if math.isnan(score := sklearn_compat.compute_average_precision(rows)):
        _warn_no_positives()
        return 0.0
    return score


def _warn_no_positives() -> None:
    warnings.warn(
        "No positive class found in y_true, recall is set to one for all thresholds.",
        skip_file_prefixes=(str(Path(__file__).parent),),
    )
