"""The AUC with its interval for every marker in every group."""

import numpy as np

from rocwise._core import grouped
from rocwise._data import InputOptions, check_choice
from rocwise._data.options import DIRECTIONS
from rocwise._data.outcome import Outcome
from rocwise._grouped.fitted import CurveGrid
from rocwise._grouped.groups import read_keys
from rocwise._grouped.markers import read_markers
from rocwise._grouped.matrix import UNDEFINED_NOTES, read_marker_matrix
from rocwise._inference.auc_intervals import (
    AUC_METHODS,
    AucVariance,
    ClosedFormAucMethod,
    compute_auc_interval,
    compute_fallback_interval,
    needs_fallback,
)
from rocwise._inference.quantiles import Confidence
from rocwise._results import Table
from rocwise._types import (
    Array,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Directions,
    FloatArray,
    Labels,
    NanPolicy,
)

#: Intervals per call of the core, so that Ctrl-C is handled between calls.
_CHUNK_SIZE = 1 << 16


def auc_table(
    y_true: ColumnLike | Outcome,
    X: ColumnLike | ColumnsLike,
    by: ColumnLike | ColumnsLike | None = None,
    *,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Directions = "higher",
    method: ClosedFormAucMethod | None = None,
    confidence_level: float = 0.95,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Table:
    """Return the empirical AUC with its interval for every marker in every group.

    Each row equals ``roc(...).auc_ci(...)`` on that marker and group alone. The intervals are
    pointwise: none is widened for the number of rows.

    Parameters
    ----------
    y_true : column
        The true class of each row, or a `SurvivalOutcome` or `PartlyVerifiedOutcome`. A sequence of
        horizons adds a ``horizon`` column and a row for each; a marker in a dict `X` may then have
        a column for each horizon.
    X : column or columns
        A 2-D array with a column for each marker, a data frame, a dict of columns, a list of
        names in `data`, or one column.
    by : column or columns, optional
        Each row's group. Several keys are a frame, a dict, or a list of names or of series.
    pos_label, neg_label : label or list of labels, optional
        The labels of each class, as for `roc`.
    direction : {"higher", "lower"}, or a list or dict of them
        Which scores indicate the condition: for all markers, for each in order, or by name.
    method : {"adjusted-score", "newcombe", "delong", "delong-logit", "hanley-mcneil"}, optional
        As for `EmpiricalCurve.auc_ci`, with the same default.
    confidence_level : float
        The coverage of each interval.
    counts : column, optional
        The number of subjects that each row represents.
    sample_weight : column, optional
        Each row's sampling weight.
    cluster : column, optional
        The subject or site of each row, where rows are correlated.
    nan_policy : {"raise", "omit"}
        With ``"omit"``, a missing score drops its row for that marker alone.
    data : data frame or dict, optional
        Where column names are looked up.

    Returns
    -------
    Table
        Columns ``marker``, ``group``, ``auc``, ``low``, ``high``, ``se``, ``n_positive``,
        ``n_negative``, ``n_dropped`` and ``note``; markers in the order given, and within each the
        groups in sorted order. A group that lacks a class has NaN, and the reason in ``note``.

        `CensoredScores` add ``n_censored``, and ``n_tied`` for the measured scores tied with them.

        With several keys, ``group`` holds tuples, and each key also has a column under its own
        name. A name that is taken, or is not a string, gets the prefix ``by_``.

    Examples
    --------
    >>> import rocwise as rw
    >>> table = rw.auc_table([0, 0, 1, 1, 1], [1, 3, 2, 4, 5], by=["a", "a", "a", "a", "b"])
    >>> table.auc
    array([0.75,  nan])
    >>> table.note[1]
    'only one class: no negatives'
    """
    confidence = Confidence.from_level(confidence_level)
    check_choice("method", AUC_METHODS[0] if method is None else method, AUC_METHODS)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    if isinstance(y_true, Outcome) or options.covariates is not None:
        grid = CurveGrid(y_true, "X", X, read_keys(by, data), options)
        return _tabulate_fitted_curves(grid, method, confidence)
    method = method or AUC_METHODS[0]
    markers = read_markers("X", X, data)
    matrix = read_marker_matrix(y_true, markers, read_keys(by, data), options)
    variance_fields, row_counts = grouped.compute_auc_variances(matrix)
    n_negative, n_positive, n_dropped = (count.astype(np.int64) for count in row_counts)
    if nan_policy == "raise" and n_dropped.any():
        markers.check_complete()

    estimates = AucVariance(**dict(variance_fields))
    notes = UNDEFINED_NOTES[2 * (n_positive > 0) + (n_negative > 0)]
    intervals = np.full((3, len(notes)), np.nan)
    defined_rows = np.flatnonzero((n_positive > 0) & (n_negative > 0))
    for start in range(0, len(defined_rows), _CHUNK_SIZE):
        rows = defined_rows[start : start + _CHUNK_SIZE]
        chunk = AucVariance._make(field[rows] for field in estimates)
        intervals[:, rows], notes[rows] = _compute_intervals(chunk, confidence, method)

    marker_count = len(markers.names)
    labels = {
        "marker": markers.names.repeat(matrix.group_count),
        "group": np.tile(matrix.groups.build_labels(), marker_count),
    }
    results = {
        "auc": estimates.auc,
        "low": intervals[0],
        "high": intervals[1],
        "se": intervals[2],
        "n_positive": n_positive,
        "n_negative": n_negative,
        "n_dropped": n_dropped + np.tile(matrix.dropped_counts, marker_count),
        **matrix.count_censored(),
        "note": notes,
    }
    keys = matrix.groups.build_key_columns(marker_count, {*labels, *results})
    directions = (
        direction
        if isinstance(direction, str)
        else tuple(DIRECTIONS[is_lower] for is_lower in matrix.is_lower.tolist())
    )
    return Table(
        title=f"AUC with {100 * confidence.level:g}% intervals ({method})",
        _data=labels | keys | results,
        _method=method,
        _confidence_level=confidence.level,
        context=matrix.design.summarize(directions),
    )


def _tabulate_fitted_curves(grid: CurveGrid, method: str | None, confidence: Confidence) -> Table:
    results, method = grid.estimate_aucs(method, confidence.level)
    marker_count, horizon_count = len(grid.names), len(grid.horizons)
    labels = {
        "marker": grid.names.repeat(grid.groups.size),
        "group": np.tile(grid.groups.build_labels(), marker_count),
    }
    labels |= grid.groups.build_key_columns(marker_count, {*labels, *results, "horizon"})
    if horizon_count:
        labels = {name: column.repeat(horizon_count) for name, column in labels.items()}
        labels["horizon"] = np.tile(grid.horizons, marker_count * grid.groups.size)
    return Table(
        title=f"AUC with {100 * confidence.level:g}% intervals ({method})",
        _data=labels | results,
        _method=method,
        _confidence_level=confidence.level,
        context=grid.summarize(),
    )


def _compute_intervals(
    estimates: AucVariance, confidence: Confidence, method: ClosedFormAucMethod
) -> tuple[FloatArray, Array]:
    """Return the rows low, high and se, and the notes."""
    interval = compute_auc_interval(estimates, confidence, method)
    notes = np.full(len(estimates.auc), None)
    if len(fallback_rows := np.flatnonzero(needs_fallback(estimates, method))):
        # The note depends only on whether the variance is undefined or zero.
        is_undefined = np.isnan(estimates.variance[fallback_rows])
        for rows in filter(len, (fallback_rows[is_undefined], fallback_rows[~is_undefined])):
            first = AucVariance._make(field[rows[0]].item() for field in estimates)
            notes[rows] = compute_fallback_interval(first, confidence, method).note
    return np.array([interval.low, interval.high, interval.se]), notes
