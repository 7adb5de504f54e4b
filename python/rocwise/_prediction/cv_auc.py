"""The cross-validated AUC of any model, from its out-of-fold scores."""

from rocwise._data import InputOptions, check_choice, read_column
from rocwise._data.folds import read_dataset_with_folds
from rocwise._inference.cross_validation import (
    CV_METHODS,
    CrossValidatedAucs,
    CvMethod,
    get_support,
)
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate
from rocwise._types import ColumnLike, DataSource, Direction, Labels, NanPolicy


def estimate_cv_auc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    folds: ColumnLike,
    method: CvMethod = "cv-adjusted",
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Estimate:
    """Estimate the mean AUC over the folds of one cross-validation, with its interval.

    The target is the mean true AUC of the fitted models. Scores of different folds are never
    compared with each other.

    Parameters
    ----------
    y_true, pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
        As for `roc`.
    y_score : column
        Each row's score from the model that was fitted without its fold.
    folds : column
        The test fold of each row. Every fold needs both classes.
    method : {"cv-adjusted", "cv-conservative", "delong", "ledell", "cvauc"}
        ``"delong"`` is the logit interval from DeLong's variance within each fold, which is too
        narrow if the model has little signal. ``"cv-adjusted"`` increases that variance as the
        signal falls. ``"cv-conservative"`` always increases it as for no signal, which suits models
        with hundreds of parameters. ``"ledell"`` is LeDell's Wald interval, and ``"cvauc"`` the
        same with the tie rule of the R package cvAUC; these two support neither weights nor
        clusters.
    confidence_level : float

    Returns
    -------
    Estimate

    References
    ----------
    LeDell, Petersen & van der Laan (2015), Electronic Journal of Statistics 9, 1583-1607.

    Examples
    --------
    >>> import rocwise as rw
    >>> y, score = [0, 0, 1, 1, 0, 0, 1, 1], [1, 3, 2, 4, 5, 6, 7, 8]
    >>> rw.estimate_cv_auc(y, score, folds=[0, 0, 0, 0, 1, 1, 1, 1]).value
    0.875
    """
    check_choice("method", method, CV_METHODS)
    confidence = Confidence.from_level(confidence_level)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    columns = [read_column("y_score", y_score, data)]
    support = get_support("a cross-validated AUC", method)
    dataset, validated_folds = read_dataset_with_folds(y_true, columns, folds, options, support)
    return CrossValidatedAucs.compute(dataset, validated_folds, method).to_estimate(0, confidence)
