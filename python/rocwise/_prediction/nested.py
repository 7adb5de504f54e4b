"""Whether markers add information to a logistic model."""

import math

import numpy as np

from rocwise._data import InputOptions
from rocwise._data.covariates import read_covariate_columns
from rocwise._display import Summary, format_number
from rocwise._inference.cross_validation import CrossValidatedAucs, get_support
from rocwise._inference.hypothesis import Hypothesis
from rocwise._inference.regression import Regression, fit_logistic
from rocwise._prediction.sandwich import compute_coefficient_covariance
from rocwise._prediction.training import (
    DEFAULT_FOLD_COUNT,
    FoldOptions,
    TrainingData,
    predict_out_of_fold,
    read_training_data,
)
from rocwise._results import Estimate, Result, build_interval_header, collect_notes, result
from rocwise._types import ColumnLike, ColumnsLike, DataSource, Labels, NanPolicy, RandomState


@result
class NestedComparison(Result):
    """A logistic model with and without added markers.

    Attributes
    ----------
    statistic, pvalue : float
        The likelihood-ratio test that all added coefficients are zero.
    df : float
        The number of added coefficients; for ``"rao-scott"``, the numerator's df.
    denominator_df : float or None
        For ``"rao-scott"``, where ``statistic / df`` has an F distribution.
    method : {"likelihood-ratio", "rao-scott"}
        The second is used with sampling weights or clusters.
    difference : Estimate
        The gain in cross-validated AUC. Its interval may contain 0 although the test rejects.
    auc : tuple of two Estimates
        The cross-validated AUCs of the full model and of the base model.
    n_folds : int
    note : str or None
        Why the p-value may be too small.
    """

    statistic: float
    pvalue: float
    df: float
    denominator_df: float | None
    method: str
    difference: Estimate
    auc: tuple[Estimate, Estimate]
    n_folds: int
    note: str | None

    def _build_summary(self) -> Summary:
        estimates = {"full model": self.auc[0], "base model": self.auc[1], "gain": self.difference}
        df = " and ".join(format_number(df) for df in (self.df, self.denominator_df) if df)
        test = (
            f"{self.method} test that the added coefficients are zero: statistic "
            f"{format_number(self.statistic)} on {df} df, p = {format_number(self.pvalue)}"
        )
        return Summary(
            f"Nested logistic models (cross-validated AUC, {self.n_folds} folds)",
            [estimate.cells(name) for name, estimate in estimates.items()],
            build_interval_header(self.difference.confidence_level),
            [test, *filter(None, [self.note]), *collect_notes(estimates)],
        )


def compare_nested_models(
    y_true: ColumnLike,
    base: ColumnsLike,
    added: ColumnsLike,
    *,
    n_folds: int = DEFAULT_FOLD_COUNT,
    rng: RandomState = None,
    folds: ColumnLike | None = None,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> NestedComparison:
    """Test whether markers add to a logistic model, and estimate the gain in AUC.

    Both models use the same rows and folds. DeLong's test on their fitted scores is not valid.

    Parameters
    ----------
    y_true, pos_label, neg_label, counts, sample_weight, cluster, nan_policy, data
        As for `roc`.
    base, added : data frame, dict, 2-D array or list of names
        The columns of the base model, and those that the full model adds to them.
    n_folds, rng, folds
        As for `combine_markers`. They do not affect the test.
    confidence_level : float

    Returns
    -------
    NestedComparison

    Raises
    ------
    FitError
        If a column is constant, is collinear with others, or separates the classes.

    References
    ----------
    Demler, Pencina & D'Agostino (2012), Statistics in Medicine 31, 2577-2587.
    Rao & Scott (1984), Annals of Statistics 12, 46-60.

    Examples
    --------
    >>> import numpy as np, rocwise as rw
    >>> y = np.repeat([0, 1], 100)
    >>> age, marker = np.random.default_rng(0).normal(y, size=(2, 200))
    >>> test = rw.compare_nested_models(y, base=age, added=marker, rng=0)
    >>> test.df, test.pvalue < 0.001
    (1.0, True)
    """
    hypothesis = Hypothesis.create(confidence_level=confidence_level)
    options = InputOptions(
        pos_label, neg_label, "higher", counts, sample_weight, cluster, nan_policy, data
    )
    base_columns = read_covariate_columns("base", base, data)
    training = read_training_data(
        y_true,
        [*base_columns, *read_covariate_columns("added", added, data)],
        FoldOptions(n_folds, folds, rng),
        options,
        get_support("a comparison of logistic models", "cv-adjusted"),
    )
    design, weights = training.design, training.design.compute_row_weights()
    models = training.covariates, training.covariates.select_first(len(base_columns))
    fits = [fit_logistic(covariates, design.positive, weights) for covariates in models]
    statistic, pvalue, df, denominator_df = _test_added_columns(training, *fits)
    predictions = [predict_out_of_fold(training, *pair) for pair in zip(models, fits, strict=True)]
    scores, notes = zip(*predictions, strict=True)
    aucs = CrossValidatedAucs.compute(
        training.to_dataset(*scores),
        training.folds,
        "cv-adjusted",
        [len(covariates.columns) for covariates in models],
    )
    confidence, context = hypothesis.confidence, design.summarize("higher")
    full, reduced = (aucs.add_note(notes[i]).to_estimate(i, confidence) for i in (0, 1))
    gain = aucs.test_difference(hypothesis)[0].interval
    return NestedComparison(
        statistic=statistic,
        pvalue=pvalue,
        df=df,
        denominator_df=None if design.is_exchangeable else denominator_df,
        method="likelihood-ratio" if design.is_exchangeable else "rao-scott",
        difference=gain.to_estimate("gain in cross-validated AUC", confidence, context),
        auc=(full, reduced),
        n_folds=len(training.folds.labels),
        note=_check_event_count(training),
        context=context,
    )


def _test_added_columns(
    training: TrainingData, full: Regression, base: Regression
) -> tuple[float, float, float, float]:
    """The statistic, its p-value, and the degrees of freedom of numerator and denominator."""
    from scipy import special

    statistic, start = max(base.deviance - full.deviance, 0.0), len(base.centers) + 1
    df = float(len(full.centers) - len(base.centers))
    if training.design.is_exchangeable:
        return statistic, float(special.chdtrc(df, statistic)), df, math.inf
    matrix, denominator_df = compute_coefficient_covariance(
        full, training.covariates.columns, training.design
    )
    # The statistic is a sum of chi-squares, weighted by the eigenvalues of these design effects.
    effects = np.linalg.solve(full.inverse_information[start:, start:], matrix[start:, start:])
    total, squares = float(np.trace(effects)), float((effects * effects.T).sum())
    statistic, df = statistic * total / squares, total * total / squares
    return statistic, float(special.fdtrc(df, denominator_df, statistic / df)), df, denominator_df


def _check_event_count(training: TrainingData) -> str | None:
    design, slope_count = training.design, len(training.covariates.columns)
    if min(design.n_positive, design.n_negative) >= 10 * slope_count:
        return None
    return (
        "the smaller class has fewer than 10 subjects for each coefficient, so the p-value may be "
        "too small"
    )
