"""The mean of the AUCs within groups."""

import math
from typing import Literal, get_args

import numpy as np

from rocwise._core import grouped
from rocwise._data import InputOptions, check_choice
from rocwise._errors import Function, InputError, Parameter
from rocwise._grouped.groups import read_keys
from rocwise._grouped.markers import read_markers
from rocwise._grouped.matrix import read_marker_matrix
from rocwise._inference.auc_intervals import AucVariance, compute_auc_interval
from rocwise._inference.interval import Interval
from rocwise._inference.proportions import BinomialCounts, compute_wilson_interval
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate
from rocwise._types import (
    ColumnLike,
    ColumnsLike,
    DataSource,
    Direction,
    FloatArray,
    Labels,
    NanPolicy,
)

type Weighting = Literal["equal", "size", "pairs"]


def estimate_mean_auc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    by: ColumnLike | ColumnsLike,
    *,
    weighting: Weighting = "equal",
    groups: Literal["random", "fixed"] = "random",
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Estimate:
    """Return the mean of the AUCs within groups, such as users, queries or hospitals.

    Scores are never compared across groups. A group that lacks a class has no AUC; the result's
    note counts those.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, sample_weight, nan_policy, data
        As for `roc`.
    by : column or columns
        Each row's group. The groups must be independent of each other.
    weighting : {"equal", "size", "pairs"}
        The weight of a group: 1, its number of subjects, or its number of pairs of a positive and
        a negative subject.
    groups : {"random", "fixed"}
        Whether the interval is for a population of groups, or for these groups alone.
    confidence_level : float
        Between 0 and 1.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> import rocwise as rw
    >>> rw.estimate_mean_auc([0, 1, 0, 0, 1], [1, 2, 5, 7, 6], by=["a", "a", "b", "b", "b"]).value
    0.75
    """
    confidence = Confidence.from_level(confidence_level)
    check_choice("weighting", weighting, get_args(Weighting.__value__))
    check_choice("groups", groups, ("random", "fixed"))
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, None, nan_policy, data
    )
    markers = read_markers("y_score", y_score, data)
    if len(markers.names) != 1:
        raise InputError(t"{Parameter('y_score')} must be one column", parameter="y_score")
    matrix = read_marker_matrix(y_true, markers, read_keys(by, data), options)
    fields, (n_negative, n_positive, n_dropped) = grouped.compute_auc_variances(matrix)
    if nan_policy == "raise" and n_dropped.any():
        markers.check_complete()
    is_defined = (n_negative > 0) & (n_positive > 0)
    _check_group_count(int(is_defined.sum()), groups)
    estimates = AucVariance(**{name: values[is_defined] for name, values in dict(fields).items()})
    n0, n1 = (sizes[is_defined].astype(np.float64) for sizes in (n_negative, n_positive))
    weights = {"equal": np.ones_like(n0), "size": n0 + n1, "pairs": n0 * n1}[weighting]
    combine = _combine_random_groups if groups == "random" else _combine_fixed_groups
    interval = combine(estimates, weights / weights.sum(), confidence)
    note = f"over {len(weights)} {groups} groups, with weighting={weighting!r}"
    if omitted_count := len(is_defined) - len(weights):
        note += f"; left out for lacking a class: {omitted_count}"
    context = matrix.design.summarize(direction)
    context = context._replace(
        n_negative=int(n0.sum()),
        n_positive=int(n1.sum()),
        n_dropped=context.n_dropped + int(n_dropped.sum()),
    )
    return interval.add_note(note).to_estimate("mean AUC", confidence, context)


def _check_group_count(count: int, groups: str) -> None:
    if count < 1 + (groups == "random"):
        raise InputError(
            t"{Parameter('by')} has {count} groups with both classes, too few for "
            t"{Parameter('groups', groups)}",
            parameter="by",
            hint=t"{Function('auc_table')} shows each group",
        )


def _pool_estimates(estimates: AucVariance, weights: FloatArray) -> AucVariance:
    """The mean as one AUC. A group with no variance of its own has Newcombe's at that mean."""
    mean, squares = min(float(weights @ estimates.auc), 1.0), weights * weights
    n0, n1 = estimates.compute_adjusted_sizes()
    model = AucVariance(np.full(len(n0), mean), np.full(len(n0), math.nan), n0, n1)
    model_se = compute_auc_interval(model, Confidence.from_z(1.0), "newcombe").se
    variances = np.where(np.isnan(estimates.variance), model_se**2, estimates.variance)
    sizes = (1 / float(squares @ (1 / size)) for size in (n0, n1))
    return AucVariance(mean, float(squares @ variances), *sizes)


def _combine_fixed_groups(
    estimates: AucVariance, weights: FloatArray, confidence: Confidence
) -> Interval:
    return compute_auc_interval(_pool_estimates(estimates, weights), confidence)


def _combine_random_groups(
    estimates: AucVariance, weights: FloatArray, confidence: Confidence
) -> Interval:
    """Wilson's interval with Student's t, extended to hold the interval for fixed groups."""
    fixed = _combine_fixed_groups(estimates, weights, confidence)
    mean, squares = fixed.value, weights * weights
    # A residual has 1 - weight times the variance of its AUC, if the weights are optimal.
    variance = float(squares @ ((estimates.auc - mean) ** 2 / (1 - weights)))
    interval = Interval(mean, mean, mean)
    if variance > 0 and 0 < mean < 1:
        df = max(float(squares.sum() ** 2 / (squares @ squares)) - 1, 1.0)
        size = mean * (1 - mean) / variance * (confidence.z / confidence.compute_t(df)) ** 2
        interval = compute_wilson_interval(BinomialCounts.from_proportion(mean, size), confidence)
    interval = interval.extend(fixed.low, fixed.high)
    return interval._replace(value=mean, se=math.sqrt(variance), method="between-groups")
