"""The tables of a report on markers, which every output format shows."""

from collections.abc import Iterable

from rocwise._compare import MarkerComparison
from rocwise._display import Summary, format_number
from rocwise._plot.cutpoints import format_rounded_threshold
from rocwise._plot.text import to_single_line
from rocwise._report.config import ReportConfig
from rocwise._report.detail_tables import build_adjusted_table, build_detail_tables
from rocwise._report.document import build_table
from rocwise._report.formatting import (
    NumericText,
    format_class,
    format_decimal,
    format_interval,
    format_pvalue,
    format_total,
)
from rocwise._report.results import Analysis, MarkerReport, RowSelection
from rocwise._results import CutpointEstimate, OutOfBag, build_interval_header, collect_notes
from rocwise._tables.measures import MEASURES

ALL_ROWS = "All rows"
_ACCURACY_NOTES = {
    "expected": "expected: at this cut-point in new subjects, corrected for optimism",
    "out of bag": "out of bag: each resample's cut-point, evaluated on the subjects left out",
}


def build_header(source: str | None, selection: RowSelection, config: ReportConfig) -> Summary:
    """Build the table of the classes and the row counts."""
    counts = selection.rows
    rows = [
        ("condition", format_class(selection.truth, config.pos_label)),
        ("no condition", format_class(selection.truth, config.neg_label)),
        ("rows read", format_total(counts.read)),
    ]
    if selection.where:
        filters = "; ".join(selection.where)
        text = f"{counts.excluded:,}, keeping {filters}"
        rows.append(("excluded", NumericText(text, counts.excluded, note=f"keeping {filters}")))
    missing = ", ".join(f"{count:,} in {name}" for name, count in counts.missing.items())
    if missing and not selection.uses_available_cases:
        text = f"{counts.dropped:,} (missing: {missing})"
        rows.append(("dropped", NumericText(text, counts.dropped, note=f"missing: {missing}")))
    else:
        rows += [
            *[("missing cells", missing)] * bool(missing),
            ("dropped", format_total(counts.dropped)),
        ]
    rows.append(("rows used", format_total(counts.used)))
    if selection.train is not None:
        rows.append(("training rows", selection.train))
    return build_table("Diagnostic accuracy" + (f": {source}" if source else ""), rows)


def build_analysis_tables(analysis: Analysis) -> list[Summary]:
    """Build the main table of the markers, their differences, and the tables of their rules."""
    tables = []
    if analysis.comparison is not None:
        tables.append(build_comparison_table(analysis.comparison, "empirical"))
    tables += build_detail_tables(analysis)
    if (adjusted := analysis.adjusted) is not None:
        tables.append(build_adjusted_table(adjusted))
        if adjusted.comparison is not None:
            tables.append(build_comparison_table(adjusted.comparison, "adjusted"))
    return [analysis._build_summary(), *qualify_titles(tables, analysis)]


def qualify_titles(tables: Iterable[Summary], analysis: Analysis) -> list[Summary]:
    """Name the rows of `analysis` in each title, unless they are all rows."""
    suffix = "" if analysis._title == ALL_ROWS else f": {to_single_line(analysis._title)}"
    return [table._replace(title=table.title + suffix) for table in tables]


def build_marker_tables(marker: MarkerReport) -> list[Summary]:
    """Build the tables of a marker's model, cut-point, counts and accuracy."""
    tables = []
    if marker.is_model:
        tables.append(build_table(*marker.curve._build_summary()))
    if marker.cutpoint is not None:
        tables.append(_build_cutpoint_table(marker, marker.cutpoint))
    return [*tables, _build_count_table(marker), marker._build_summary()]


def _build_cutpoint_table(marker: MarkerReport, cutpoint: CutpointEstimate) -> Summary:
    threshold = cutpoint.threshold
    value, low, high = (
        format_rounded_threshold(marker.curve, number)
        for number in (threshold.value, threshold.low, threshold.high)
    )
    accuracies = {"expected": cutpoint.expected_accuracy, "out of bag": cutpoint.out_of_bag}
    columns = {title: rates for title, rates in accuracies.items() if rates}
    limits = NumericText(f"{low} to {high}", low=threshold.low, high=threshold.high)
    rows = [("threshold", NumericText(value, threshold.value), limits, *[""] * len(columns))]
    estimates = {name: getattr(cutpoint, name) for name in OutOfBag._fields}
    rows += [
        (
            MEASURES[name],
            format_decimal(estimate.value),
            # The observed rates have their own intervals.
            ""
            if marker.is_model and name != "youden"
            else format_interval(estimate.low, estimate.high),
            *(format_decimal(getattr(rates, name)) for rates in columns.values()),
        )
        for name, estimate in estimates.items()
    ]
    header = (*build_interval_header(threshold.confidence_level)[:3], *columns)
    notes = [_ACCURACY_NOTES[title] for title in columns]
    notes += collect_notes({"threshold": threshold, **estimates})
    if marker.is_model:
        notes.insert(0, "the values are the model's rates; the 2x2 table has the observed ones")
    return build_table(f"Cut-point of {marker.name} ({cutpoint.criterion})", rows, header, notes)


def _build_count_table(marker: MarkerReport) -> Summary:
    table = marker.table
    rows = [
        ("test positive", format_total(table.tp), format_total(table.fp)),
        ("test negative", format_total(table.fn), format_total(table.tn)),
    ]
    is_weighted = marker.context is not None and marker.context.weighted
    notes = ["the cells are sums of weights, not numbers of subjects"] if is_weighted else []
    header = ("", "with the condition", "without")
    return build_table(f"2x2 table of {marker.name} {marker.call}", rows, header, notes)


def build_comparison_table(comparison: MarkerComparison, kind: str) -> Summary:
    pairs = comparison.pairs
    has_several_pairs = len(pairs) > 1
    pvalue_columns = {"p": "pvalue"}
    if has_several_pairs:
        pvalue_columns["Holm-adjusted p"] = "pvalue_holm"
    rows = [
        (
            f"{pairs['first'][index]} - {pairs['second'][index]}",
            format_decimal(pairs["difference"][index]),
            format_interval(pairs["low"][index], pairs["high"][index]),
            *(format_pvalue(pairs[name][index]) for name in pvalue_columns.values()),
        )
        for index in range(len(pairs))
    ]
    interval_title = build_interval_header(comparison.auc[0].confidence_level)[2]
    notes = [*pairs.notes, *filter(None, [comparison.note])]
    if has_several_pairs:
        notes.insert(0, f"all AUCs equal: {_format_omnibus_test(comparison)}")
    header = ("", "difference", interval_title, *pvalue_columns)
    return build_table(f"Differences between the {kind} AUCs", rows, header, notes)


def _format_omnibus_test(comparison: MarkerComparison) -> str:
    """Name the statistic, and give the degrees of freedom of its reference distribution."""
    pvalue: str = format_pvalue(comparison.pvalue)
    pvalue = f"p {pvalue}" if pvalue.startswith("<") else f"p = {pvalue}"
    if comparison.method == "holm":
        return f"smallest Holm-adjusted {pvalue}"
    statistic, df, df_denominator = comparison.statistic, comparison.df, comparison.df_denominator
    if df_denominator is None:
        return f"chi-square = {format_number(statistic)} on {df:.4g} df, {pvalue}"
    # `statistic` is T². With v = df_denominator + df - 1, F = T² (v - df + 1) / (v df).
    f_statistic = statistic * df_denominator / ((df_denominator + df - 1) * df)
    return (
        f"F = {format_number(f_statistic)} on {df:.4g} and {format_number(df_denominator)} df "
        f"(Hotelling's T-squared = {format_number(statistic)}), {pvalue}"
    )
