"""The net benefit of treating by predicted risk (Vickers and Elkin 2006)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rocwise._data import InputOptions, Marker, Support, check_rates, read_columns, read_dataset
from rocwise._data.support import DESIGN_FEATURES
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.interval import Interval, subtract_intervals
from rocwise._inference.proportions import BinomialCounts, compute_modified_wilson_interval
from rocwise._inference.quantiles import Confidence
from rocwise._results import Table
from rocwise._tables.cell_sums import CellSums
from rocwise._tables.effective_counts import MAX_CORRELATION
from rocwise._types import ColumnLike, ColumnsLike, DataSource, FloatArray, Labels, NanPolicy

MAX_THRESHOLDS = 10_000
_SUPPORT = Support(
    t"{Function('estimate_net_benefit')}",
    DESIGN_FEATURES,
    "it needs an observed binary outcome and predicted probabilities",
)


def estimate_net_benefit(
    y_true: ColumnLike,
    probabilities: ColumnLike | ColumnsLike,
    *,
    thresholds: ArrayLike | None = None,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Table:
    """Return the net benefit of treating the subjects whose predicted risk reaches a threshold.

    At the threshold t it is ``(TP - FP * t / (1 - t)) / n``, so it needs a cohort, or sampling
    weights that restore the population's prevalence.

    Parameters
    ----------
    y_true, pos_label, neg_label, counts, sample_weight, cluster, nan_policy, data
        As for `roc`.
    probabilities : column or columns
        Each model's predicted probability of the condition.
    thresholds : array, optional
        At least 0 and below 1; by default 0.01, 0.02, ..., 0.99.
    confidence_level : float
        The coverage of each pointwise interval.

    Returns
    -------
    Table
        Columns ``model``, ``threshold`` (ascending), ``net_benefit``, ``low``, ``high``, and
        ``treat_all``, the net benefit of treating everyone.

    References
    ----------
    Vickers & Elkin (2006), Medical Decision Making 26, 565-574.

    Examples
    --------
    >>> import rocwise as rw
    >>> table = rw.estimate_net_benefit([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], thresholds=[0.2])
    >>> table.net_benefit, table.treat_all
    (array([0.4375]), array([0.375]))
    """
    confidence, grid = Confidence.from_level(confidence_level), _read_thresholds(thresholds)
    options = InputOptions(
        pos_label, neg_label, "higher", counts, sample_weight, cluster, nan_policy, data
    )
    columns = read_columns("probabilities", probabilities, data)
    dataset = read_dataset(y_true, columns, options, _SUPPORT)
    rows = []
    for column, marker in zip(columns, dataset.markers, strict=True):
        _check_probabilities(column.argument, marker)
        for threshold in grid.tolist():
            sums = CellSums.from_predictions(dataset.design, marker.scores >= threshold)
            odds = threshold / (1 - threshold)
            tp, fp, fn, tn = sums.totals
            treat_all = (tp + fn - odds * (fp + tn)) / (tp + fp + fn + tn)
            rows.append([*_compute_interval(sums, odds, confidence)[:3], treat_all])
    names = (index if column.name is None else column.name for index, column in enumerate(columns))
    labels = {
        "model": np.fromiter(names, object, len(columns)).repeat(len(grid)),
        "threshold": np.tile(grid, len(columns)),
    }
    results = zip(("net_benefit", "low", "high", "treat_all"), np.array(rows).T, strict=True)
    return Table(
        title=f"Net benefit with pointwise {100 * confidence.level:g}% intervals (mover)",
        _data=labels | dict(results),
        notes=("a subject is treated when probability >= threshold",),
        _method="mover",
        _confidence_level=confidence.level,
        context=dataset.design.summarize(None),
    )


def _read_thresholds(thresholds: ArrayLike | None) -> FloatArray:
    if thresholds is None:
        return np.arange(1, 100) / 100
    grid = np.unique(check_rates("thresholds", thresholds))
    if not 0 < len(grid) <= MAX_THRESHOLDS or grid[-1] == 1:
        raise InputError(
            t"{Parameter('thresholds')} must hold 1 to {MAX_THRESHOLDS:,} probabilities below 1",
            parameter="thresholds",
        )
    return grid


def _check_probabilities(argument: str, marker: Marker) -> None:
    if marker.categories is not None or not 0 <= marker.scores.min() <= marker.scores.max() <= 1:
        raise InputError(
            f"{argument} must hold probabilities from 0 to 1",
            parameter="probabilities",
            hint="pass the predicted risks, not percentages, log odds or marker values",
        )


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def _compute_interval(sums: CellSums, odds: float, confidence: Confidence) -> Interval:
    """MOVER for the proportions of true and of false positives among all subjects."""
    totals = np.array(sums.totals)
    proportions = totals[:2] / totals.sum()
    deviations = np.eye(4)[:2] - proportions[:, None]
    intervals = []
    for proportion, row in zip(proportions, deviations, strict=True):
        size = totals.sum()
        if sums.squared_weights is not None:
            mean = sums.summarize_mean(dict(enumerate(row)), sums.unsampled_weights.predictive)
            size = mean.compute_effective_size(confidence)
        counts = BinomialCounts.from_proportion(proportion, size)
        intervals.append(compute_modified_wilson_interval(counts, confidence))
    products = sums.cluster_products
    if products is None:
        products = np.diag(sums.squared_weights or sums.totals)
    covariance = deviations @ products @ deviations.T
    scale = math.sqrt(max(covariance[0, 0] * covariance[1, 1], 0))
    correlation = float(np.clip(covariance[0, 1] / scale, -1, MAX_CORRELATION)) if scale else 0.0
    return subtract_intervals(intervals[0], intervals[1].scale(odds), correlation)
