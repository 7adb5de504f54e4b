"""A logistic score of several markers, with its cross-validated AUC."""

from typing import Literal

import numpy as np

from rocwise._core import rank
from rocwise._data import InputOptions, check_choice
from rocwise._data.covariates import Encoder, read_covariate_columns
from rocwise._display import Summary, format_number
from rocwise._inference.cross_validation import (
    CV_METHODS,
    CrossValidatedAucs,
    CvMethod,
    get_support,
)
from rocwise._inference.hypothesis import Hypothesis, run_wald_test
from rocwise._inference.regression import Regression, fit_logistic
from rocwise._prediction.sandwich import compute_coefficient_covariance
from rocwise._prediction.training import (
    DEFAULT_FOLD_COUNT,
    FoldOptions,
    TrainingData,
    predict_out_of_fold,
    read_training_data,
    round_scores,
)
from rocwise._results import Estimate, Result, Table, result
from rocwise._types import (
    Array,
    ColumnLike,
    ColumnsLike,
    DataSource,
    FloatArray,
    Labels,
    NanPolicy,
    RandomState,
)

#: The formula has at least this many significant digits.
_MIN_FORMULA_DIGITS = 6


@result
class CombinedMarkers(Result):
    """A logistic score of several markers.

    Attributes
    ----------
    auc : Estimate
        The cross-validated AUC, which estimates the accuracy on new subjects.
    apparent_auc : float
        The AUC on the fitted rows. It is biased upward, so report it only beside `auc`.
    formula : str
        The score, which is the log odds of the condition at the prevalence of the fitted rows.
    coefficients : Table
        ``term``, ``coefficient``, ``se``, ``low``, ``high``, ``pvalue``, ``odds_ratio``,
        ``odds_ratio_low`` and ``odds_ratio_high``. The first row is the intercept.
    log_likelihood : float
        Weighted, if there are sampling weights.
    n_folds : int
    """

    auc: Estimate
    apparent_auc: float
    formula: str
    coefficients: Table
    log_likelihood: float
    n_folds: int
    _out_of_fold: Table
    _fit: Regression
    _encoder: Encoder

    @property
    def out_of_fold(self) -> Table:
        """Each fitted row's ``score`` from the model without its ``fold``.

        ``row`` is its position in the input. With ``counts``, a row occurs once for each fold that
        has some of its subjects, and ``count`` is their number.
        """
        return self._out_of_fold

    def predict(
        self,
        markers: ColumnsLike,
        *,
        nan_policy: Literal["raise", "propagate"] = "raise",
        data: DataSource | None = None,
    ) -> FloatArray:
        """Compute the score, on the log-odds scale, of new rows.

        Parameters
        ----------
        markers : data frame, dict, 2-D array or list of names
            Named columns are matched by name, and others by position. A scalar in a dict applies
            to every row.
        nan_policy : {"raise", "propagate"}
            With ``"propagate"``, a row with a missing value has the score NaN.
        data : data frame or dict, optional
            Where to look up a list of names.

        Returns
        -------
        ndarray
        """
        allow_missing = check_choice("nan_policy", nan_policy, ("raise", "propagate")) != "raise"
        columns = self._encoder.encode("markers", markers, data, allow_missing=allow_missing)
        return round_scores(self._fit.predict(columns))

    def _build_summary(self) -> Summary:
        table, percentage = self.coefficients, f"{100 * self.auc.confidence_level:g}%"
        names = "coefficient", "se", "odds_ratio", "odds_ratio_low", "odds_ratio_high", "pvalue"
        rows = []
        for index, term in enumerate(table["term"]):
            value, se, ratio, low, high, pvalue = (format_number(table[n][index]) for n in names)
            odds = (ratio, f"{low} to {high}") if index else ("", "")
            rows.append((term, value, se, *odds, pvalue))
        _, auc, interval, method = self.auc.cells("AUC")
        notes = [
            self.formula,
            f"cross-validated AUC {auc} ({percentage} interval {interval}, {method}, "
            f"{self.n_folds} folds); apparent AUC {format_number(self.apparent_auc)} (optimistic)",
            *table.notes,
            *filter(None, [self.auc.note]),
        ]
        header = "term", "coefficient", "SE", "odds ratio", f"{percentage} interval", "p"
        return Summary("Combined markers (logistic regression)", rows, header, notes)


def combine_markers(
    y_true: ColumnLike,
    markers: ColumnsLike,
    *,
    n_folds: int = DEFAULT_FOLD_COUNT,
    rng: RandomState = None,
    folds: ColumnLike | None = None,
    method: CvMethod = "cv-adjusted",
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> CombinedMarkers:
    """Combine markers into one score by logistic regression, and cross-validate its AUC.

    Parameters
    ----------
    y_true, pos_label, neg_label, counts, sample_weight, cluster, nan_policy, data
        As for `roc`.
    markers : data frame, dict, 2-D array or list of names
        Text, boolean and categorical columns become indicators of each level but the first.
    n_folds : int
        The number of random folds. They are stratified by class, and keep clusters whole.
    rng : int, numpy.random.Generator or None
        The seed of the random folds.
    folds : column, optional
        The test fold of each row, in place of random folds.
    method : {"cv-adjusted", "cv-conservative", "delong", "ledell", "cvauc"}
        The interval of the AUC; see `estimate_cv_auc`.
    confidence_level : float

    Returns
    -------
    CombinedMarkers

    Raises
    ------
    FitError
        If a column is constant, is collinear with others, or separates the classes.

    Examples
    --------
    >>> import rocwise as rw
    >>> data = rw.datasets.prostate()
    >>> combined = rw.combine_markers("nodes", ["acid_phosphatase"], data=data, rng=0)
    >>> combined.coefficients.term.tolist(), round(combined.apparent_auc, 3)
    (['intercept', 'acid_phosphatase'], 0.725)
    """
    check_choice("method", method, CV_METHODS)
    hypothesis = Hypothesis.create(confidence_level=confidence_level)
    options = InputOptions(
        pos_label, neg_label, "higher", counts, sample_weight, cluster, nan_policy, data
    )
    training = read_training_data(
        y_true,
        read_covariate_columns("markers", markers, data),
        FoldOptions(n_folds, folds, rng),
        options,
        get_support("a logistic score", method),
    )
    design, covariates = training.design, training.covariates
    fit = fit_logistic(covariates, design.positive, design.compute_row_weights())
    coefficients = _tabulate_coefficients(fit, training, hypothesis)
    apparent_auc = rank.compute_auc(design, round_scores(fit.predict(covariates.columns)), "higher")
    scores, note = predict_out_of_fold(training, covariates, fit)
    aucs = CrossValidatedAucs.compute(
        training.to_dataset(scores), training.folds, method, [len(covariates.columns)]
    )
    return CombinedMarkers(
        auc=aucs.add_note(note).to_estimate(0, hypothesis.confidence),
        apparent_auc=apparent_auc,
        formula=_format_formula(fit, covariates.encoder),
        coefficients=coefficients,
        log_likelihood=-fit.deviance / 2,
        n_folds=len(training.folds.labels),
        _out_of_fold=_tabulate_scores(training, scores),
        _fit=fit,
        _encoder=covariates.encoder,
        context=design.summarize("higher"),
    )


def _tabulate_coefficients(
    fit: Regression, training: TrainingData, hypothesis: Hypothesis
) -> Table:
    design, covariates = training.design, training.covariates
    matrix, df = compute_coefficient_covariance(fit, covariates.columns, design)
    # Taking the roots first keeps the errors finite for columns of any scale.
    intercept_row = fit.jacobian[0]
    se = np.sqrt(np.r_[intercept_row @ matrix @ intercept_row, matrix.diagonal()[1:]])
    se[1:] /= fit.scales
    test = run_wald_test(fit.coefficients, se, hypothesis, df, np.inf)
    value, low, high = test.interval[:3]
    with np.errstate(over="ignore"):
        ratios = np.exp([value, low, high])
    ratios[:, 0] = np.nan
    notes = [
        f"the reference level of {variable.label} is {variable.levels[0]}"
        for variable in covariates.encoder.variables
        if variable.levels
    ]
    if not design.is_exchangeable:
        notes.append(f"sandwich standard errors, with Student's t on {format_number(df)} df")
    columns = {"term": np.array(["intercept", *covariates.names], object), "coefficient": value}
    columns |= {"se": se, "low": low, "high": high, "pvalue": test.pvalue}
    columns |= zip(("odds_ratio", "odds_ratio_low", "odds_ratio_high"), ratios, strict=True)
    return Table(
        title="Logistic coefficients",
        _data=columns,
        notes=tuple(notes),
        _method="wald" if design.is_exchangeable else "sandwich",
        _confidence_level=hypothesis.confidence.level,
        context=design.summarize(None),
    )


def _tabulate_scores(training: TrainingData, scores: FloatArray) -> Table:
    design, folds = training.design, training.folds
    columns: dict[str, Array] = {"row": training.positions, "positive": design.positive != 0}
    columns |= {"fold": np.array(folds.labels)[folds.codes], "score": scores}
    if design.counts is not None:
        columns["count"] = design.counts.astype(np.int64)
    return Table(title="Out-of-fold scores", _data=columns, context=design.summarize("higher"))


def _format_formula(fit: Regression, encoder: Encoder) -> str:
    # The terms of a column that is far from zero cancel with the intercept.
    lost_digits = int(np.log10(np.abs(fit.centers / fit.scales).max(initial=1)))
    intercept, *slopes = fit.coefficients.tolist()
    digits, terms = _MIN_FORMULA_DIGITS + lost_digits, []
    for index, (slope, name) in enumerate(zip(slopes, encoder.column_names, strict=True)):
        factor = f"[{name}]" if encoder.get_source(index)[0].levels else name
        terms.append(f" {'-' if slope < 0 else '+'} {abs(slope):.{digits}g} * {factor}")
    return f"score = {intercept:.{digits}g}{''.join(terms)}"
