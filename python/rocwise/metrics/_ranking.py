"""`roc_auc_score` and `roc_curve`, with the averages over classes, labels and samples."""

import math
from functools import partial
from itertools import combinations
from numbers import Real
from typing import Literal, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from rocwise._core import sklearn_compat
from rocwise._data.arrays import as_contiguous_scores
from rocwise._errors import InputError
from rocwise._grouped import auc_table
from rocwise._types import Array, BoolArray, FloatArray
from rocwise.metrics._averages import (
    AVERAGES,
    Average,
    compute_average,
    compute_weighted_mean,
    get_indicators,
)
from rocwise.metrics._checks import (
    Target,
    check_lengths,
    check_option,
    check_row_limits,
    flatten_column,
    read_curve_rows,
    read_scores,
    read_target,
    read_weights,
    warn_undefined,
)

type MultiClass = Literal["raise", "ovr", "ovo"]

_SCHEMES = get_args(MultiClass.__value__)
_ONE_CLASS = "Only one class is present in y_true. ROC AUC score is not defined in that case."


@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = ...,
    sample_weight: ArrayLike | None = ...,
    max_fpr: float | None = ...,
    multi_class: MultiClass = ...,
    labels: ArrayLike | None = ...,
) -> float: ...
@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    sample_weight: ArrayLike | None = ...,
    max_fpr: float | None = ...,
    multi_class: MultiClass = ...,
    labels: ArrayLike | None = ...,
) -> float | FloatArray: ...
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: MultiClass = "raise",
    labels: ArrayLike | None = None,
) -> float | FloatArray:
    """Return the area under the ROC curve, as ``sklearn.metrics.roc_auc_score`` does.

    Unlike the rest of rocwise, this follows scikit-learn's rule that **the greater of two labels
    is the positive one**: of "Case" and "Control", that is "Control". `rocwise.auc` never guesses.

    Parameters
    ----------
    y_true : array of shape (n,) or (n, labels)
        Binary or multiclass labels, or multilabel indicators.
    y_score : array of shape (n,) or (n, classes)
        Scores; for several classes, probabilities in the order of the sorted labels.
    average : {"macro", "micro", "weighted", "samples"} or None
        How the AUCs of several classes or labels are combined; None returns them all.
    sample_weight : array of shape (n,), optional
        Non-negative weights of the rows.
    max_fpr : float in (0, 1], optional
        Return the partial area up to this false-positive rate, standardised as by McClish (1989).
    multi_class : {"raise", "ovr", "ovo"}
        Each class against the rest, or each pair of classes (Hand and Till 2001).
    labels : array, optional
        The sorted classes behind the columns of `y_score`.

    Returns
    -------
    float or ndarray
        An array for several classes or labels with ``average=None``. NaN, with a warning, where
        only one class is present.

    Examples
    --------
    >>> from rocwise.metrics import roc_auc_score
    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    for name, value, choices in (
        ("average", average, AVERAGES),
        ("multi_class", multi_class, _SCHEMES),
    ):
        if not (isinstance(value, str | None) and value in choices):
            check_option("roc_auc_score", name, value, False, f"among {choices}")
    in_range = max_fpr is None or (isinstance(max_fpr, Real) and 0 < max_fpr <= 1)
    check_option(
        "roc_auc_score", "max_fpr", max_fpr, in_range, "a float in the range (0.0, 1] or None"
    )
    fpr_limit = None if max_fpr is None or max_fpr == 1 else float(max_fpr)
    check_row_limits(y_true=y_true, y_score=y_score, sample_weight=sample_weight)
    target, (probabilities, scores, _) = read_target(y_true), read_scores(y_score)
    if scores.ndim > 2:
        raise InputError(
            f"Found array with dim {scores.ndim} in y_score, while dim <= 2 is required."
        )

    is_binary = target.kind == "binary" and scores.size <= 2 * len(scores)
    is_multiclass = not is_binary and target.kind != "multilabel-indicator"
    if is_multiclass and multi_class == "ovo" and average and sample_weight is not None:
        raise InputError(
            "sample_weight is not supported for multiclass one-vs-one ROC AUC, 'sample_weight' "
            "must be None in this case."
        )
    weights = read_weights(sample_weight)
    check_lengths(target.codes, scores, weights)
    if target.kind == "multilabel-indicator":
        return _compute_average_auc(
            get_indicators(target, scores), scores, weights, average, fpr_limit
        )
    if is_binary:
        return _compute_auc(
            _to_mask(target.codes), flatten_column("y_score", scores), weights, fpr_limit
        )
    if fpr_limit is not None:
        raise InputError(
            "Partial AUC computation not available in multiclass setting, 'max_fpr' must be set to "
            f"`None`, received `max_fpr={max_fpr}` instead"
        )
    codes = _find_class_columns(target, probabilities, labels, multi_class, average)
    if multi_class == "ovr":
        return _compute_average_auc(
            codes[:, None] == np.arange(scores.shape[1]), scores, weights, average, None
        )
    return _compute_one_vs_one_auc(codes, scores, weighted=average == "weighted")


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | np.generic | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ``fpr, tpr, thresholds``, as ``sklearn.metrics.roc_curve`` does.

    Unlike the rest of rocwise, a row is positive when ``score >= threshold``, and the thresholds
    are infinity followed by the observed scores in descending order.

    Parameters
    ----------
    y_true, y_score : arrays of shape (n,)
        The label and the score of each row.
    pos_label : label, optional
        Needed unless the labels are 0/1 or -1/1. Every other label is negative.
    sample_weight : array of shape (n,), optional
        Non-negative weights of the rows.
    drop_intermediate : bool
        Whether to leave out points that lie midway between their neighbours.

    Returns
    -------
    fpr, tpr : ndarray
        The false-positive and the true-positive rate at each threshold.
    thresholds : ndarray
        Of dtype float64, unless the scores are floats or Python numbers that it would round.

    Examples
    --------
    >>> from rocwise.metrics import roc_curve
    >>> roc_curve([1, 1, 2, 2], [0.1, 0.4, 0.35, 0.8], pos_label=2)[2]
    array([ inf, 0.8 , 0.4 , 0.35, 0.1 ])
    """
    rows, unique_scores = read_curve_rows(
        "roc_curve", y_true, y_score, pos_label, sample_weight, drop_intermediate
    )
    fpr, tpr, thresholds = sklearn_compat.compute_roc_curve(rows, bool(drop_intermediate))
    if unique_scores is not None:
        thresholds = np.append(np.inf, unique_scores[thresholds[1:].astype(np.intp)])
    if math.isnan(fpr[0]):
        warn_undefined("No negative samples in y_true, false positive value should be meaningless")
    if math.isnan(tpr[0]):
        warn_undefined("No positive samples in y_true, true positive value should be meaningless")
    return fpr, tpr, thresholds


def _to_mask(codes: Array) -> BoolArray:
    return codes.view(np.bool_) if codes.dtype == np.uint8 else codes.astype(np.bool_)


def _compute_auc(
    positive: BoolArray, scores: Array, weights: FloatArray | None, fpr_limit: float | None
) -> float:
    rows = (np.ascontiguousarray(positive), as_contiguous_scores(scores), weights)
    if fpr_limit is None:
        auc = sklearn_compat.compute_auc(rows)
    else:
        fpr, tpr, _ = sklearn_compat.compute_roc_curve(rows, True)
        stop = int(fpr.searchsorted(fpr_limit, "right"))
        auc = math.nan
        if not math.isnan(fpr[0] + tpr[0]):
            last = np.interp(fpr_limit, fpr[stop - 1 : stop + 1], tpr[stop - 1 : stop + 1])
            fpr, tpr = np.append(fpr[:stop], fpr_limit), np.append(tpr[:stop], last)
            area, chance = float(np.diff(fpr) @ (tpr[1:] + tpr[:-1])) / 2, fpr_limit**2 / 2
            auc = (1 + (area - chance) / (fpr_limit - chance)) / 2
    if math.isnan(auc):
        warn_undefined(_ONE_CLASS)
    return auc


def _compute_average_auc(
    positive: BoolArray,
    scores: Array,
    weights: FloatArray | None,
    average: str | None,
    fpr_limit: float | None,
) -> float | FloatArray:
    if average != "samples" or fpr_limit is not None:
        compute = partial(_compute_auc, fpr_limit=fpr_limit)
        return compute_average(compute, positive, scores, weights, average)
    sample = np.arange(len(positive)).repeat(positive.shape[1])
    aucs = auc_table(positive.ravel(), scores.ravel(), sample)["auc"]
    if np.isnan(aucs).any():
        warn_undefined(_ONE_CLASS)
    return compute_weighted_mean(aucs, weights)


def _find_class_columns(
    target: Target, scores: Array, labels: ArrayLike | None, scheme: str, average: str | None
) -> Array:
    """Check a multiclass problem, and return the column of each row's class."""
    if scheme == "raise":
        raise InputError("multi_class must be in ('ovo', 'ovr')")
    if scores.ndim != 2:
        raise InputError(
            "`y_score` needs to be of shape `(n_samples, n_classes)`, since `y_true` contains "
            f"multiple classes. Got `y_score.shape={scores.shape}`."
        )
    if not np.allclose(1, scores.sum(axis=1)):
        raise InputError(
            "Target scores need to be probabilities for multiclass roc_auc, i.e. they should sum "
            "up to 1.0 over classes"
        )
    averages = ("micro", "macro", "weighted", None)[scheme == "ovo" :]
    if average not in averages:
        raise InputError(f"average must be one of {averages} for multiclass problems")
    if average is None and scheme == "ovo":
        raise NotImplementedError("average=None is not implemented for multi_class='ovo'.")
    if labels is None:
        if len(target.classes) != scores.shape[1]:
            raise InputError(
                "Number of classes in y_true not equal to the number of columns in 'y_score'"
            )
        return target.codes
    classes = flatten_column("labels", np.asarray(labels)).tolist()
    if len(set(classes)) != len(classes):
        raise InputError("Parameter 'labels' must be unique")
    if classes != sorted(classes):
        raise InputError("Parameter 'labels' must be ordered")
    if len(classes) != scores.shape[1]:
        raise InputError(
            f"Number of given labels, {len(classes)}, not equal to the number of columns in "
            f"'y_score', {scores.shape[1]}"
        )
    if not set(target.classes) <= set(classes):
        raise InputError("'y_true' contains labels not in parameter 'labels'")
    columns: Array = np.array([classes.index(label) for label in target.classes])[target.codes]
    return columns


def _compute_one_vs_one_auc(codes: Array, scores: Array, *, weighted: bool) -> float:
    # For each class present, its rows' scores with a row for each column.
    present = np.flatnonzero(np.bincount(codes)).tolist()
    scores_by_class = {code: scores[codes == code].T.copy() for code in present}
    if len(scores_by_class) < 2:
        warn_undefined(_ONE_CLASS)
        return math.nan

    def compute_pair_auc(positive_class: int, negative_class: int) -> float:
        pair_scores = np.concatenate(
            [
                scores_by_class[positive_class][positive_class],
                scores_by_class[negative_class][positive_class],
            ]
        )
        return sklearn_compat.compute_auc(
            (
                np.arange(len(pair_scores)) < scores_by_class[positive_class].shape[1],
                pair_scores,
                None,
            )
        )

    pairs = list(combinations(scores_by_class, 2))
    sizes = (
        [scores_by_class[a].shape[1] + scores_by_class[b].shape[1] for a, b in pairs]
        if weighted
        else None
    )
    return float(
        np.average(
            [(compute_pair_auc(a, b) + compute_pair_auc(b, a)) / 2 for a, b in pairs], weights=sizes
        )
    )
