"""`roc`: the choice of the nonparametric estimator that a dataset needs."""

from typing import overload

from rocwise._curves.adjusted import AdjustedCurve, check_adjustment
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.reweighted import fit_reweighted_curve
from rocwise._data import Dataset, InputOptions, Support, read_column, read_dataset
from rocwise._data.outcome import Outcome
from rocwise._data.support import DESIGN_FEATURES, OUTCOME_FEATURES
from rocwise._types import (
    Adjustment,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Direction,
    Labels,
    NanPolicy,
)

#: What `fit_curve` has an estimator for.
CURVE_SUPPORT = Support(
    "a ROC curve", DESIGN_FEATURES | OUTCOME_FEATURES | {"censored", "covariates"}
)


def fit_curve(
    dataset: Dataset,
    index: int = 0,
    *,
    keep_rows: bool = False,
    adjustment: Adjustment = "empirical",
) -> EmpiricalCurve | AdjustedCurve:
    """The curve of one complete marker. With `keep_rows`, its fit has influence values."""
    if dataset.covariates is not None:
        return AdjustedCurve._from_dataset(dataset, index, adjustment)
    if dataset.outcome is not None:
        return fit_reweighted_curve(dataset, index, keep_rows=keep_rows)
    return EmpiricalCurve._from_sample(dataset.rank(index, keep_rows=keep_rows))


@overload
def roc(
    y_true: ColumnLike | Outcome,
    y_score: ColumnLike,
    *,
    covariates: None = ...,
    pos_label: Labels | None = ...,
    neg_label: Labels | None = ...,
    direction: Direction = ...,
    counts: ColumnLike | None = ...,
    sample_weight: ColumnLike | None = ...,
    cluster: ColumnLike | None = ...,
    nan_policy: NanPolicy = ...,
    data: DataSource | None = ...,
) -> EmpiricalCurve: ...
@overload
def roc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    covariates: ColumnsLike,
    adjustment: Adjustment = ...,
    pos_label: Labels | None = ...,
    neg_label: Labels | None = ...,
    direction: Direction = ...,
    counts: ColumnLike | None = ...,
    sample_weight: ColumnLike | None = ...,
    cluster: ColumnLike | None = ...,
    nan_policy: NanPolicy = ...,
    data: DataSource | None = ...,
) -> AdjustedCurve: ...
def roc(
    y_true: ColumnLike | Outcome,
    y_score: ColumnLike,
    *,
    covariates: ColumnsLike | None = None,
    adjustment: Adjustment = "empirical",
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> EmpiricalCurve | AdjustedCurve:
    """Return the empirical ROC curve.

    Parameters
    ----------
    y_true : column
        The true class. A column is a list, a NumPy array, a pandas, Polars or Arrow column, a CPU
        tensor, or the name of a column of `data`. Or a `SurvivalOutcome` or
        `PartlyVerifiedOutcome`, which gives a `TimeDependentCurve` or `VerificationCurve`.
    y_score : column
        Real numbers, ordered categories or `CensoredScores`, ranked exactly.
    covariates : data frame, dict of columns, 2-D array, or list of column names, optional
        Return the `AdjustedCurve`: that of the marker minus its linear regression on these among
        the negative subjects. Text and categorical columns become indicators.
    adjustment : {"empirical", "normal"}
        The distribution of the negatives' residuals: as observed, or normal.
    pos_label : label or list of labels, optional
        Which labels mean the condition. It is inferred only for bool, 0/1 and -1/1.
    neg_label : label or list of labels, optional
        Which labels mean its absence, if there are several. A label in neither list is an error.
    direction : {"higher", "lower"}
        Which scores point to the condition. It is never chosen from the data.
    counts : column, optional
        The number of subjects that each row represents.
    sample_weight : column, optional
        Sampling weights, whose scale changes nothing.
    cluster : column, optional
        An id shared by correlated rows, such as those of one patient.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is an error or is dropped.
    data : data frame or dict of columns, optional
        Where column names are looked up.

    Returns
    -------
    EmpiricalCurve or AdjustedCurve
        The second with `covariates`.

    Examples
    --------
    >>> import rocwise as rw
    >>> curve = rw.roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> curve.auc
    0.725
    >>> curve.cutpoint().threshold
    66.5
    """
    check_adjustment(adjustment, covariates)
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
    dataset = read_dataset(y_true, [read_column("y_score", y_score, data)], options, CURVE_SUPPORT)
    return fit_curve(dataset, adjustment=adjustment)
