"""The AUC without a curve."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, cast, overload

import numpy as np

from rocwise._core import rank
from rocwise._data import InputOptions, Support, read_column, read_dataset
from rocwise._data.options import DIRECTIONS
from rocwise._data.outcome import Outcome
from rocwise._data.support import DESIGN_FEATURES
from rocwise._types import (
    Adjustment,
    Array,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Directions,
    FloatArray,
    FrameLike,
    Labels,
    NanPolicy,
)

_SUPPORT = Support.of_function("auc", *DESIGN_FEATURES, "censored")


class _DataFrame(FrameLike, Protocol):
    """`shape` excludes a pandas series, whose ``__getattr__`` satisfies `FrameLike`."""

    @property
    def shape(self) -> tuple[int, int]: ...


type _SeveralMarkers = (
    _DataFrame | Mapping[Any, ColumnLike] | Sequence[str] | Sequence[Sequence[float] | Array]
)


@overload
def auc(  # type: ignore[overload-overlap]
    y_true: ColumnLike | Outcome,
    y_score: str,
    *,
    covariates: ColumnsLike | None = ...,
    adjustment: Adjustment = ...,
    pos_label: Labels | None = ...,
    neg_label: Labels | None = ...,
    direction: Directions = ...,
    counts: ColumnLike | None = ...,
    sample_weight: ColumnLike | None = ...,
    cluster: ColumnLike | None = ...,
    nan_policy: NanPolicy = ...,
    data: DataSource | None = ...,
) -> float: ...
@overload
def auc(  # type: ignore[overload-overlap]
    y_true: ColumnLike | Outcome,
    y_score: _SeveralMarkers,
    *,
    covariates: ColumnsLike | None = ...,
    adjustment: Adjustment = ...,
    pos_label: Labels | None = ...,
    neg_label: Labels | None = ...,
    direction: Directions = ...,
    counts: ColumnLike | None = ...,
    sample_weight: ColumnLike | None = ...,
    cluster: ColumnLike | None = ...,
    nan_policy: NanPolicy = ...,
    data: DataSource | None = ...,
) -> FloatArray: ...
@overload
def auc(
    y_true: ColumnLike | Outcome,
    y_score: ColumnLike,
    *,
    covariates: ColumnsLike | None = ...,
    adjustment: Adjustment = ...,
    pos_label: Labels | None = ...,
    neg_label: Labels | None = ...,
    direction: Directions = ...,
    counts: ColumnLike | None = ...,
    sample_weight: ColumnLike | None = ...,
    cluster: ColumnLike | None = ...,
    nan_policy: NanPolicy = ...,
    data: DataSource | None = ...,
) -> float: ...
def auc(
    y_true: ColumnLike | Outcome,
    y_score: ColumnLike | ColumnsLike,
    *,
    covariates: ColumnsLike | None = None,
    adjustment: Adjustment = "empirical",
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Directions = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> float | FloatArray:
    """Return the exact area under the empirical ROC curve.

    It is P(X1 > X0) + P(X1 = X0) / 2 for a random positive's score X1 and a random negative's X0.

    Parameters
    ----------
    y_true : column
        The true class of each row, or a `SurvivalOutcome` or `PartlyVerifiedOutcome`.
    y_score : column or columns
        One marker, or several: a 2-D array with a column for each, a data frame, a dict of
        columns or a list of names in `data`.
    covariates, adjustment
        Return the covariate-adjusted AUC; see `roc`.
    pos_label, neg_label : label or list of labels, optional
        The labels of each class, as for `roc`.
    direction : {"higher", "lower"}, or a list or dict of them
        Which scores indicate the condition: for all markers, for each in order, or by name.
    counts : column, optional
        The number of subjects that each row represents.
    sample_weight : column, optional
        Each row's sampling weight.
    cluster : column, optional
        It is validated as for `roc`, although only intervals depend on it.
    nan_policy : {"raise", "omit"}
        With ``"omit"``, a missing score drops its row for that marker alone.
    data : data frame or dict, optional
        Where column names are looked up.

    Returns
    -------
    float or ndarray
        A float for one marker, and an array for several. Type checkers do not know the number of
        dimensions of a NumPy array, so they infer a float for any. A sequence of horizons adds a
        last axis.

    Examples
    --------
    >>> import rocwise as rw
    >>> rw.auc([0, 0, 1, 1], [1, 3, 2, 4])
    0.75
    >>> rw.auc([0, 0, 1, 1], [[1, 4], [3, 3], [2, 2], [4, 1]], direction=["higher", "lower"])
    array([0.75, 1.  ])
    """
    if (
        pos_label is neg_label is counts is sample_weight is cluster is covariates is None
        and adjustment == "empirical"
        and isinstance(direction, str)
        and direction in DIRECTIONS
        and nan_policy in ("raise", "omit")
        and (value := rank.try_auc_fast_path(y_true, y_score, direction)) is not None
    ):
        return value
    options = InputOptions(
        pos_label,
        neg_label,
        direction,
        counts,
        sample_weight,
        cluster,
        nan_policy,
        data,
        covariates,
    )
    if covariates is not None or adjustment != "empirical":
        from rocwise._curves.adjusted import compute_adjusted_aucs

        aucs = compute_adjusted_aucs(y_true, y_score, options, adjustment)
        return aucs if _has_several_markers(y_score, data) else float(aucs[0])
    if isinstance(y_true, Outcome):
        from rocwise._grouped.fitted import CurveGrid

        aucs = CurveGrid(y_true, "y_score", y_score, [], options).compute_aucs()
        if _has_several_markers(y_score, data):
            return aucs
        return aucs[0] if aucs.ndim == 2 else float(aucs[0])
    if _has_several_markers(y_score, data):
        # One marker does not pay for importing the tables.
        from rocwise._grouped import compute_marker_aucs

        return compute_marker_aucs(y_true, y_score, options)
    column = read_column("y_score", cast("ColumnLike", y_score), data)
    design, (marker,), *_ = read_dataset(y_true, [column], options, _SUPPORT)
    return rank.compute_auc(design, marker.scores, marker.direction)


def _has_several_markers(y_score: object, data: DataSource | None) -> bool:
    if isinstance(y_score, list | tuple):
        if not y_score:
            return False
        return (data is not None and isinstance(y_score[0], str)) or np.ndim(y_score[0]) > 0
    return isinstance(y_score, Mapping) or len(getattr(y_score, "shape", ())) == 2
