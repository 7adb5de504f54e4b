"""Comparing two binary tests made on the same subjects."""

from typing import Literal

from rocwise._data import InputOptions, Support, check_choice
from rocwise._display import Summary, format_number
from rocwise._errors import Parameter
from rocwise._inference.hypothesis import TestResult
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate, Result, build_interval_header, collect_notes, result
from rocwise._tables.cell_sums import CellSums, encode_cells
from rocwise._tables.differences import (
    COMPARED_MEASURES,
    HAS_CONDITION,
    TABLE_CELLS,
    compare_by_score,
    split_measures,
)
from rocwise._tables.mcnemar import run_textbook_tests
from rocwise._tables.measures import MEASURES
from rocwise._tables.options import DEFAULT_METHOD, TableOptions
from rocwise._tables.predictions import read_predictions
from rocwise._tables.table import DiagnosticTable, build_table_from_sums
from rocwise._types import ColumnLike, DataSource, Labels, NanPolicy

type PairedTestMethod = Literal["score", "mcnemar", "mcnemar-exact"]

#: By method, the names of the test and of the interval: for the rates, then the predictive values.
_METHOD_NAMES: dict[PairedTestMethod, tuple[tuple[str, str], tuple[str, str]]] = {
    "score": (("mcnemar-uncorrected", "tango"), ("score", "score")),
    "mcnemar": (("mcnemar", "bonett-price"), ("weighted-generalised-score", "wald")),
    "mcnemar-exact": (("mcnemar-exact", "bonett-price"), ("weighted-generalised-score", "wald")),
}


@result
class MeasureComparison(Result):
    """A two-sided test that two binary tests are equal in one measure.

    Attributes
    ----------
    statistic, pvalue : float
        The statistic is chi-squared on 1 degree of freedom.
    method : str
        The name of the test.
    difference : Estimate
        The first minus the second. If it is undefined, so is the test, and its ``note`` says why.
    first, second : Estimate
        The measure of each binary test.
    """

    statistic: float
    pvalue: float
    method: str
    difference: Estimate
    first: Estimate
    second: Estimate

    def _build_summary(self) -> Summary:
        estimates = {name: getattr(self, name) for name in ("first", "second", "difference")}
        statistic, pvalue = format_number(self.statistic), format_number(self.pvalue)
        return Summary(
            f"Comparison of {self.first._name} ({self.method})",
            [estimate.cells(name) for name, estimate in estimates.items()],
            build_interval_header(self.difference.confidence_level),
            [f"statistic {statistic}, p = {pvalue} (two-sided)", *collect_notes(estimates)],
        )


@result
class BinaryComparison(Result):
    """Two binary tests on the same subjects; made by `compare_tests`.

    Attributes
    ----------
    sensitivity, specificity, ppv, npv : MeasureComparison
        The test and the difference for each measure.
    tables : tuple of two DiagnosticTables
        The 2x2 table of each binary test.
    """

    sensitivity: MeasureComparison
    specificity: MeasureComparison
    ppv: MeasureComparison
    npv: MeasureComparison
    tables: tuple[DiagnosticTable, DiagnosticTable]

    def _build_summary(self) -> Summary:
        comparisons = {MEASURES[name]: getattr(self, name) for name in COMPARED_MEASURES}
        rows = [
            (
                title,
                format_number(comparison.first.value),
                format_number(comparison.second.value),
                *comparison.difference.cells(title)[1:3],
                format_number(comparison.pvalue),
                comparison.method,
            )
            for title, comparison in comparisons.items()
        ]
        interval = build_interval_header(self.tables[0].confidence_level)[2]
        notes = collect_notes({title: item.difference for title, item in comparisons.items()})
        first, second = (repr(table.test_label) for table in self.tables)
        rule = f"the first test is positive when it is {first}, the second when it is {second}"
        return Summary(
            "Comparison of two binary tests",
            rows,
            ("", "first", "second", "difference", interval, "p", "test"),
            [*notes, f"a test is positive when it is {first}" if first == second else rule],
        )


def compare_tests(
    y_true: ColumnLike,
    test_a: ColumnLike,
    test_b: ColumnLike,
    *,
    method: PairedTestMethod | None = "score",
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    test_label: Labels | None = None,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> BinaryComparison:
    """Compare the sensitivity, specificity and predictive values of two tests on the same subjects.

    Parameters
    ----------
    y_true, test_a, test_b : column
        The true class and the result of each test.
    method : {"score", "mcnemar", "mcnemar-exact"}
        ``"score"`` gives score tests, whose p-values and intervals always agree. The others give
        McNemar's test with continuity correction, or exact, with the interval of Bonett and Price
        [2]_; and for predictive values Kosinski's test [3]_ with the Wald interval, both of which
        are unreliable when the tests disagree on few subjects of a class.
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
        Sampling weights, and the independent unit of each row; for ``"score"`` only, which then
        uses effective sample sizes.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is an error or is dropped.
    data : data frame or dict, optional
        The table in which column names are looked up.

    Returns
    -------
    BinaryComparison
        A test and an interval for the difference in each measure, and the two tables.

    Notes
    -----
    With b and c subjects of a class on whom only one test is correct, the score statistic for the
    sensitivity or specificity is McNemar's (b - c)^2 / (b + c), and its interval is Tango's [1]_.
    Predictive values, at the sample's prevalence, get the same construction on their linearized
    difference, which approaches Kosinski's test in large samples. The four p-values are not
    adjusted for multiplicity.

    References
    ----------
    .. [1] Tango (1998), Statistics in Medicine 17, 891-908.
    .. [2] Bonett and Price (2012), Journal of Educational and Behavioral Statistics 37, 479-488.
    .. [3] Kosinski (2013), Statistics in Medicine 32, 964-977.

    Examples
    --------
    >>> import rocwise as rw
    >>> truth = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> a, b = [1, 1, 0, 0, 1, 1, 0, 0], [1, 0, 1, 0, 1, 0, 1, 0]
    >>> both = rw.compare_tests(truth, a, b, counts=[30, 9, 1, 10, 4, 5, 6, 85])
    >>> both.sensitivity.difference.value, round(both.sensitivity.pvalue, 4)
    (0.16, 0.0114)
    """
    options = TableOptions.create(None, DEFAULT_METHOD, confidence_level)
    inputs = InputOptions(
        pos_label=pos_label,
        neg_label=neg_label,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        nan_policy=nan_policy,
        data=data,
    )
    method = check_choice("method", "score" if method is None else method, _METHOD_NAMES)
    if method != "score":
        hint = t"pass {Parameter('method', 'score')}, the default"
        support = Support(t"{Parameter('method', method)}", frozenset({"counts"}), hint)
        support.check(inputs.features)
    tests = {"test_a": test_a, "test_b": test_b}
    design, (first, second) = read_predictions(y_true, tests, test_label, inputs)
    context, confidence = design.summarize(None), options.confidence
    cell_indices = encode_cells(design.positive, first.positive, second.positive)
    sums = CellSums.from_indices(design, cell_indices, HAS_CONDITION)
    table_a, table_b = (
        build_table_from_sums(sums.merge_cells(cells), options, context, test_label=test.label)
        for cells, test in zip(TABLE_CELLS, (first, second), strict=True)
    )
    if method == "score":
        results = compare_by_score(sums, confidence)
    else:
        exact = method == "mcnemar-exact"
        results = split_measures(run_textbook_tests(sums.totals, confidence, exact=exact))
    comparisons = {}
    for index, (name, test) in enumerate(zip(COMPARED_MEASURES, results, strict=True)):
        names = _METHOD_NAMES[method][index // 2]
        comparisons[name] = _build_comparison(name, test, names, (table_a, table_b), confidence)
    return BinaryComparison(**comparisons, tables=(table_a, table_b), context=context)


def _build_comparison(
    measure: str,
    test: TestResult,
    method_names: tuple[str, str],
    tables: tuple[DiagnosticTable, DiagnosticTable],
    confidence: Confidence,
) -> MeasureComparison:
    first, second = (getattr(table, measure) for table in tables)
    note = (first.note and f"{first.note} in test_a") or (
        second.note and f"{second.note} in test_b"
    )
    name, context = f"difference in {MEASURES[measure]}", tables[0].context
    interval = test.interval._replace(method=method_names[1], note=note)
    return MeasureComparison(
        statistic=float(test.statistic),
        pvalue=float(test.pvalue),
        method=method_names[0],
        difference=interval.to_estimate(name, confidence, context),
        first=first,
        second=second,
        context=context,
    )
