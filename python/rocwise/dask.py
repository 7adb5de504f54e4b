"""The exact AUC of Dask data frames, series and arrays that no single machine could hold."""

from typing import Protocol

from rocwise._data import InputOptions, check_choice, check_direction
from rocwise._data.labels import pack_labels, read_labels
from rocwise._extras import import_optional
from rocwise._inference.auc_intervals import (
    AUC_METHODS,
    AucVariance,
    ClosedFormAucMethod,
    compute_auc_interval,
)
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate, SampleSummary
from rocwise._types import Direction, FrameLike, Labels, NanPolicy

__all__ = ["auc", "auc_ci"]


class _DaskCollection(Protocol):
    def __dask_keys__(self) -> object: ...


#: A one-dimensional Dask array, a Dask series, or the name of a column of ``data``.
type DaskColumn = str | int | _DaskCollection


def auc(
    y_true: DaskColumn,
    y_score: DaskColumn,
    *,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: DaskColumn | None = None,
    sample_weight: DaskColumn | None = None,
    nan_policy: NanPolicy = "raise",
    data: FrameLike | None = None,
) -> float:
    """Return the exact AUC of Dask columns, computed by the current scheduler.

    The input is computed twice, so persist it first if it is costly and fits in memory.

    Parameters
    ----------
    y_true, y_score : str, Dask series or one-dimensional Dask array
        The true class and the score of each row. Columns of one data frame stay paired through
        any merge, shuffle or sort; columns that were reordered separately raise `InputError`.
    pos_label, neg_label : label or list of labels, optional
        The labels of each class, as for `rocwise.roc`.
    direction : {"higher", "lower"}
        Which scores indicate the condition.
    counts : str, Dask series or Dask array, optional
        The number of subjects that each row represents.
    sample_weight : str, Dask series or Dask array, optional
        Each row's sampling weight.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is an error or is dropped.
    data : Dask data frame, optional
        Where column names are looked up.

    Returns
    -------
    float
        The value of `rocwise.auc` on the same rows.

    Examples
    --------
    >>> import dask.array as da
    >>> import rocwise.dask
    >>> y, x = da.from_array([0, 0, 1, 1], chunks=2), da.from_array([1, 3, 2, 4], chunks=2)
    >>> rocwise.dask.auc(y, x)
    0.75
    """
    columns = {"y_true": y_true, "y_score": y_score}
    columns |= _drop_absent(counts=counts, sample_weight=sample_weight)
    estimate, _ = _estimate_auc(columns, data, pos_label, neg_label, direction, nan_policy)
    return float(estimate.auc)


def auc_ci(
    y_true: DaskColumn,
    y_score: DaskColumn,
    *,
    method: ClosedFormAucMethod | None = None,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: DaskColumn | None = None,
    nan_policy: NanPolicy = "raise",
    data: FrameLike | None = None,
) -> Estimate:
    """Return the exact AUC of Dask columns with its confidence interval.

    Subjects must be independent and equally weighted.

    Parameters
    ----------
    y_true, y_score : str, Dask series or one-dimensional Dask array
        The true class and the score of each row, as for `auc`.
    method : {"adjusted-score", "newcombe", "delong", "delong-logit", "hanley-mcneil"}, optional
        As for `EmpiricalCurve.auc_ci`, with the same default.
    confidence_level : float
        The coverage of the interval.
    pos_label, neg_label : label or list of labels, optional
        The labels of each class, as for `rocwise.roc`.
    direction : {"higher", "lower"}
        Which scores indicate the condition.
    counts : str, Dask series or Dask array, optional
        The number of subjects that each row represents.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is an error or is dropped.
    data : Dask data frame, optional
        Where column names are looked up.

    Returns
    -------
    Estimate
        The result of ``rocwise.roc(...).auc_ci(...)`` on the same rows.

    Examples
    --------
    >>> import dask.array as da
    >>> import rocwise.dask
    >>> y, x = da.from_array([0, 0, 1, 1], chunks=2), da.from_array([1, 3, 2, 4], chunks=2)
    >>> round(rocwise.dask.auc_ci(y, x, method="delong").se, 4)
    0.3536
    """
    confidence = Confidence.from_level(confidence_level)
    method = check_choice("method", AUC_METHODS[0] if method is None else method, AUC_METHODS)
    columns = {"y_true": y_true, "y_score": y_score} | _drop_absent(counts=counts)
    estimate, summary = _estimate_auc(columns, data, pos_label, neg_label, direction, nan_policy)
    return compute_auc_interval(estimate, confidence, method).to_estimate(
        "AUC", confidence, summary
    )


def _drop_absent(**columns: DaskColumn | None) -> dict[str, DaskColumn]:
    return {parameter: column for parameter, column in columns.items() if column is not None}


def _estimate_auc(
    columns: dict[str, DaskColumn],
    data: FrameLike | None,
    pos_label: Labels | None,
    neg_label: Labels | None,
    direction: Direction,
    nan_policy: NanPolicy,
) -> tuple[AucVariance, SampleSummary]:
    check_direction(direction)
    check_choice("nan_policy", nan_policy, ("raise", "omit"))
    positive = pack_labels(read_labels("pos_label", pos_label))
    negative = pack_labels(read_labels("neg_label", neg_label))
    import_optional("dask.dataframe", "rocwise.dask", "dask")
    from rocwise._distributed.partitions import read_partitions
    from rocwise._distributed.ranges import compute_auc_variance

    options = InputOptions(pos_label=positive, neg_label=negative, nan_policy=nan_policy)
    estimate, metadata = compute_auc_variance(read_partitions(columns, data, options), direction)
    return estimate, metadata.summarize(positive, negative, direction)
