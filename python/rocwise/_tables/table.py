"""One 2x2 table, from its counts or from rows."""

import math
import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise._data import InputOptions, check_count
from rocwise._data.design import MAX_SUBJECTS
from rocwise._data.outcome import Outcome
from rocwise._display import Summary, format_number, format_threshold
from rocwise._errors import InputError
from rocwise._results import (
    Estimate,
    Result,
    SampleSummary,
    Table,
    build_interval_header,
    collect_notes,
    result,
)
from rocwise._tables.cell_sums import CellSums
from rocwise._tables.effective_counts import EffectiveCounts
from rocwise._tables.measures import MEASURES, ConfusionMatrix, compute_measures, explain_undefined
from rocwise._tables.medcalc import MEDCALC_SUPPORT
from rocwise._tables.options import DEFAULT_METHOD, TableMethod, TableOptions
from rocwise._tables.outcomes import estimate_begg_greenes_cells, read_outcome_cells
from rocwise._tables.predictions import read_predictions
from rocwise._tables.reweighted import EstimatedCells
from rocwise._types import ColumnLike, DataSource, Labels, NanPolicy

if TYPE_CHECKING:
    from pandas import DataFrame as PandasFrame
    from polars import DataFrame as PolarsFrame
else:
    from rocwise._results.tables import PandasFrame, PolarsFrame


@result
class DiagnosticTable(Result):
    """The accuracy of a binary test; made by `diagnostic_table`, `diagnostic_test` or `at`.

    Attributes
    ----------
    tp, fp, fn, tn : int
        The cells. With sampling weights they are total weights, as floats.
    sensitivity, specificity, auc, youden : Estimate
        The two rates, their mean, and their sum minus 1.
    lr_positive, lr_negative, odds_ratio : Estimate
        The likelihood ratios of a positive and of a negative result, and their ratio.
    ppv, npv, accuracy, prevalence : Estimate
        At the prevalence that was passed, or else at that of the sample.
    method : str
        The requested set of intervals. Each estimate names its own method.
    confidence_level : float
        The level of every interval.
    threshold : float or None
        The threshold of the curve that defines the test; a category for ordered categories.
    inclusive : bool
        Whether a score equal to `threshold` is a positive result.
    test_label : label or None
        The test result that was taken as positive.
    """

    tp: float
    fp: float
    fn: float
    tn: float
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate
    youden: Estimate
    lr_positive: Estimate
    lr_negative: Estimate
    odds_ratio: Estimate
    ppv: Estimate
    npv: Estimate
    accuracy: Estimate
    prevalence: Estimate
    method: TableMethod
    confidence_level: float
    threshold: Hashable = None
    inclusive: bool = False
    test_label: Labels | None = None

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Every estimate, by its display name."""
        return {title: getattr(self, name) for name, title in MEASURES.items()}

    def to_table(self) -> Table:
        """Return a row for each measure, with its value, limits, standard error and method."""
        estimates = self.estimates.values()
        columns = {"measure": np.array(list(MEASURES), object)}
        for name in ("value", "low", "high", "se", "method"):
            dtype = object if name == "method" else np.float64
            columns[name] = np.array([getattr(estimate, name) for estimate in estimates], dtype)
        return Table(
            title="Diagnostic accuracy",
            _data=columns,
            _method=self.method,
            _confidence_level=self.confidence_level,
            context=self.context,
        )

    def to_pandas(self) -> PandasFrame:
        """Return `to_table` as a pandas data frame."""
        return self.to_table().to_pandas()

    def to_polars(self) -> PolarsFrame:
        """Return `to_table` as a Polars data frame."""
        return self.to_table().to_polars()

    def _get_context_values(self) -> dict[str, Any]:
        values = super()._get_context_values()
        return values | {"rule": _include_equality(values["rule"])} if self.inclusive else values

    def _build_full_summary(self) -> Summary:
        summary = super()._build_full_summary()
        notes = list(map(_include_equality, summary.notes)) if self.inclusive else summary.notes
        return summary._replace(notes=notes)

    def _build_summary(self) -> Summary:
        cells = ", ".join(
            f"{name.upper()} {format_number(getattr(self, name))}"
            for name in ConfusionMatrix._fields
        )
        suffix = (
            "" if self.threshold is None else f" at threshold {format_threshold(self.threshold)}"
        )
        notes = collect_notes(self.estimates)
        if self.test_label is not None:
            notes.append(f"the test is positive when it is {self.test_label!r}")
        rows = [estimate.cells(title) for title, estimate in self.estimates.items()]
        header = build_interval_header(self.confidence_level)
        return Summary(f"Diagnostic table{suffix} ({cells})", rows, header, notes)


def _include_equality(text: str) -> str:
    return re.sub("(?<=score [<>])(?= threshold)", "=", text)


def build_table(
    matrix: ConfusionMatrix,
    effective: EffectiveCounts,
    options: TableOptions,
    context: SampleSummary,
    *,
    threshold: Hashable = None,
    test_label: Labels | None = None,
    unadjusted: EffectiveCounts | None = None,
) -> DiagnosticTable:
    """The measures of `matrix`, with the limits of `effective` and any errors of `unadjusted`."""
    if options.method == "medcalc":
        MEDCALC_SUPPORT.check(["sample_weight"] if context.weighted else [])
        MEDCALC_SUPPORT.check(["cluster"] if context.clustered else [])
        MEDCALC_SUPPORT.check([context.outcome.kind] if unadjusted and context.outcome else [])
    values = compute_measures(ConfusionMatrix(*np.array(matrix, np.float64)), options.prevalence)
    fields: dict[str, Any] = matrix._asdict()
    intervals = options.compute_intervals(values, effective)
    if unadjusted is not None:
        errors = options.compute_intervals(values, unadjusted)
        intervals = {name: item._replace(se=errors[name].se) for name, item in intervals.items()}
    for name, interval in intervals.items():
        if not math.isfinite(interval.value):
            note = explain_undefined(name, matrix) if math.isnan(interval.value) else None
            interval = interval._replace(se=math.nan, note=note)
        fields[name] = interval.to_estimate(MEASURES[name], options.confidence, context)
    return DiagnosticTable(
        **fields,
        method=options.method,
        confidence_level=options.confidence.level,
        threshold=threshold,
        test_label=test_label,
        context=context,
    )


def build_table_from_sums(
    sums: CellSums | EstimatedCells,
    options: TableOptions,
    context: SampleSummary,
    *,
    threshold: Hashable = None,
    test_label: Labels | None = None,
) -> DiagnosticTable:
    """The table of observed rows. Its cells are integers unless some weight differs from 1."""
    if isinstance(sums, EstimatedCells):
        return build_table(
            sums.matrix, sums.adjusted, options, context,
            threshold=threshold, test_label=test_label, unadjusted=sums.unadjusted,
        )  # fmt: skip
    is_weighted = sums.squared_weights is not None and sums.squared_weights != sums.totals
    matrix = ConfusionMatrix(*map(float if is_weighted else int, sums.totals))
    effective = EffectiveCounts.from_sums(sums, options.confidence)
    return build_table(
        matrix, effective, options, context, threshold=threshold, test_label=test_label
    )


def diagnostic_table(
    *,
    tp: int,
    fp: int,
    fn: int,
    tn: int,
    unverified_positive: int = 0,
    unverified_negative: int = 0,
    prevalence: float | None = None,
    method: TableMethod | None = DEFAULT_METHOD,
    confidence_level: float = 0.95,
) -> DiagnosticTable:
    """Return the accuracy of a binary test, with intervals, from the four counts.

    Parameters
    ----------
    tp, fp, fn, tn : int
        The true positives, false positives, false negatives and true negatives.
    unverified_positive, unverified_negative : int
        The subjects with each test result whose true class is unknown. The estimates are then
        Begg and Greenes's, as for a `PartlyVerifiedOutcome`, and the cells are estimated totals.
    prevalence : float, optional
        The prevalence where the test will be used, for the predictive values and the accuracy.
        Pass it whenever the study chose its numbers of cases and controls.
    method : {"clopper-pearson", "wilson", "log", "medcalc"}
        The set of intervals. ``"wilson"`` replaces Clopper-Pearson's for single proportions.
        ``"log"`` gives the textbook intervals: the log interval for ratios, and its logit form for
        predictive values [3]_. ``"medcalc"`` gives all of that program's intervals, of which those
        for the AUC, J and accuracy can have far less than nominal coverage.
    confidence_level : float
        The level of every interval.

    Returns
    -------
    DiagnosticTable
        A zero cell gives a ratio of 0 or infinity with one finite limit. A measure that is 0 / 0
        is NaN, and its ``note`` says why.

    Notes
    -----
    With sensitivity Se, specificity Sp and prevalence p: AUC = (Se + Sp) / 2, J = Se + Sp - 1,
    LR+ = Se / (1 - Sp), LR- = (1 - Se) / Sp, the odds ratio is LR+ / LR-,
    PPV = p Se / (p Se + (1 - p)(1 - Sp)), and the accuracy is p Se + (1 - p) Sp.

    Sums of Se and Sp get the MOVER interval [1]_, and likelihood ratios its form for ratios [2]_,
    so J, LR+ and LR- agree on whether the test is informative. Predictive values at a given
    prevalence follow from those limits by Bayes' rule. The odds ratio gets the log interval, or
    MOVER when a cell is below 4.

    References
    ----------
    .. [1] Newcombe (1998), Statistics in Medicine 17, 873-890.
    .. [2] Donner and Zou (2012), Statistical Methods in Medical Research 21, 347-359.
    .. [3] Mercaldo, Lau and Zhou (2007), Statistics in Medicine 26, 2170-2183.

    Examples
    --------
    >>> import rocwise as rw
    >>> table = rw.diagnostic_table(tp=6, fp=7, fn=5, tn=263, prevalence=0.04, method="log")
    >>> [round(x, 3) for x in (table.ppv.value, table.ppv.low, table.ppv.high)]
    [0.467, 0.261, 0.685]
    """
    options = TableOptions.create(prevalence, method, confidence_level)
    arguments = ConfusionMatrix(tp, fp, fn, tn)._asdict().items()
    tp, fp, fn, tn = (check_count(name, count, 0, MAX_SUBJECTS) for name, count in arguments)
    if tp + fp + fn + tn > MAX_SUBJECTS:
        raise InputError("tp, fp, fn and tn add up to more than the limit of 2**53 subjects")
    unverified = [
        check_count("unverified_positive", unverified_positive, 0, MAX_SUBJECTS),
        check_count("unverified_negative", unverified_negative, 0, MAX_SUBJECTS),
    ]
    if any(unverified):
        verified = ConfusionMatrix(tp, fp, fn, tn)
        cells, context = estimate_begg_greenes_cells(verified, unverified, options.confidence)
        return build_table_from_sums(cells, options, context)
    sums = CellSums([*np.array([tp, fp, fn, tn], np.float64)])
    return build_table_from_sums(sums, options, SampleSummary(None, None, tp + fn, fp + tn, 0))


def diagnostic_test(
    y_true: ColumnLike | Outcome,
    y_test: ColumnLike,
    *,
    prevalence: float | None = None,
    method: TableMethod | None = DEFAULT_METHOD,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    test_label: Labels | None = None,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> DiagnosticTable:
    """Return the accuracy of a binary test, with intervals, from a row for each subject.

    Parameters
    ----------
    y_true, y_test : column
        The true class and the test's result. `y_true` may also be a `PartlyVerifiedOutcome` or a
        `SurvivalOutcome`; the cells are then estimated totals.
    prevalence : float, optional
        The prevalence where the test will be used; by default that of the sample.
    method : {"clopper-pearson", "wilson", "log", "medcalc"}
        The set of intervals, as in `diagnostic_table`, which has the formulas.
    confidence_level : float
        The level of every interval.
    pos_label, neg_label : label or list of labels, optional
        The labels of `y_true` that mean the condition is present, and absent, as in `roc`.
    test_label : label or list of labels, optional
        Which results are positive. By default `pos_label` if a test uses the labels of `y_true`,
        as a classifier's predictions do, and otherwise True or 1. It is required where the two
        rules disagree, as for a 0/1 test with ``pos_label=0``.
    counts : column, optional
        The number of subjects that each row represents.
    sample_weight, cluster : column, optional
        Sampling weights, and the independent unit of each row. With either, the intervals use
        effective sample sizes [1]_.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is an error or is dropped.
    data : data frame or dict, optional
        The table in which column names are looked up.

    Returns
    -------
    DiagnosticTable
        The cells, and each measure with its interval.

    References
    ----------
    .. [1] Korn and Graubard (1998), Survey Methodology 24, 193-201.

    Examples
    --------
    >>> import rocwise as rw
    >>> table = rw.diagnostic_test([1, 1, 0, 0], [1, 0, 1, 0], counts=[36, 4, 12, 93])
    >>> table.sensitivity.value, table.ppv.value, table.odds_ratio.value
    (0.9, 0.75, 69.75)
    """
    options = TableOptions.create(prevalence, method, confidence_level)
    inputs = InputOptions(
        pos_label=pos_label,
        neg_label=neg_label,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        nan_policy=nan_policy,
        data=data,
    )
    if isinstance(y_true, Outcome):
        cells, context, label = read_outcome_cells(
            y_true, y_test, test_label, inputs, options.confidence
        )
        return build_table_from_sums(cells, options, context, test_label=label)
    design, (predictions,) = read_predictions(y_true, {"y_test": y_test}, test_label, inputs)
    sums = CellSums.from_predictions(design, predictions.positive)
    return build_table_from_sums(
        sums, options, design.summarize(None), test_label=predictions.label
    )
