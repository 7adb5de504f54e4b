"""The tables of quartiles, zones, indeterminate results, paired rules and thresholds."""

from collections.abc import Iterator

import numpy as np

from rocwise._display import Summary, format_number
from rocwise._plot.cutpoints import format_rule
from rocwise._prediction.combine import CombinedMarkers
from rocwise._report.details import Quartiles, Zones, format_zone_rules
from rocwise._report.document import MAX_SHEET_ROWS, build_table
from rocwise._report.formatting import (
    NumericText,
    format_decimal,
    format_estimate,
    format_interval,
    format_limits,
    format_proportion,
    format_pvalue,
    format_total,
    join_items,
)
from rocwise._report.results import AdjustedAnalysis, Analysis, MarkerReport, count_subjects
from rocwise._results import Table, build_interval_header
from rocwise._tables.measures import ConfusionMatrix
from rocwise._tables.table import DiagnosticTable

_HETEROGENEITY_TESTS = {
    "cochran": "Cochran's Q of the logits",
    "pearson": "Pearson's chi-square",
    "holm": "pairs of groups, Holm-adjusted",
}
_THRESHOLD_MEASURES = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "youden": "Youden's J",
    "ppv": "PPV",
    "npv": "NPV",
    "lr_positive": "LR+",
    "lr_negative": "LR-",
}


def format_interval_title(analysis: Analysis) -> str:
    return build_interval_header(analysis.markers[0].auc.confidence_level)[2]


def build_detail_tables(analysis: Analysis) -> Iterator[Summary]:
    """Build those of the tables of zones, indeterminate results and paired rules that apply."""
    for marker in analysis.markers:
        if marker.zones is not None:
            yield from _build_zone_tables(marker, marker.zones, format_interval_title(analysis))
    if any(marker.indeterminate for marker in analysis.markers):
        yield _build_indeterminate_table(analysis)
    if analysis.rule_comparisons:
        yield _build_rule_comparison_table(analysis)


def build_quartile_tables(analysis: Analysis) -> list[Summary]:
    rows = [
        (marker.name, *map(_format_quartiles, marker.quartiles))
        for marker in analysis.markers
        if marker.quartiles is not None
    ]
    header = ("marker", "with the condition", "without the condition")
    return [build_table("Medians (lower to upper quartile)", rows, header)] if rows else []


def _format_quartiles(quartiles: Quartiles) -> NumericText:
    lower, median, upper = map(format_number, quartiles)
    parts = {"median": quartiles.median, "Q1": quartiles.lower, "Q3": quartiles.upper}
    return NumericText(f"{median} ({lower} to {upper})", **parts)


def _format_rates(table: DiagnosticTable) -> tuple[str, str]:
    return (
        format_proportion(table.sensitivity, table.tp, table.fn),
        format_proportion(table.specificity, table.tn, table.fp),
    )


def _build_zone_tables(marker: MarkerReport, zones: Zones, interval_title: str) -> list[Summary]:
    table, step = zones.intervals, 1 if marker.direction == "higher" else -1
    totals = table["n_positive"] + table["n_negative"]
    rows = [
        (
            zone,
            table["interval"][index],
            *(format_total(table[name][index]) for name in ("n_positive", "n_negative")),
            format_decimal(totals[index] / totals.sum()),
            format_limits(*(table[name][index] for name in ("likelihood_ratio", "low", "high"))),
        )
        for zone, index in zip(("rule-out", "grey zone", "rule-in"), range(3)[::step], strict=True)
    ]
    header = ("zone", "result", "with the condition", "without", "proportion of all")
    rule_out, rule_in = format_zone_rules(zones)
    rule_rows = [
        (f"rule out if {rule_out}", "sensitivity", _format_rates(zones.rule_out)[0]),
        (f"rule out if {rule_out}", "NPV", format_estimate(zones.rule_out.npv)),
        (f"rule in if {rule_in}", "specificity", _format_rates(zones.rule_in)[1]),
        (f"rule in if {rule_in}", "PPV", format_estimate(zones.rule_in.ppv)),
    ]
    return [
        build_table(
            f"Zones of {marker.name}",
            rows,
            (*header, f"likelihood ratio ({interval_title})"),
            table.notes[1:],
        ),
        build_table(
            f"Ruling out and ruling in by {marker.name}",
            rule_rows,
            ("rule", "measure", f"value ({interval_title}) [n/N]"),
        ),
    ]


def _build_indeterminate_table(analysis: Analysis) -> Summary:
    rows = [
        (
            marker.name,
            *map(format_total, (item.n_positive, item.n_negative)),
            case,
            *_format_rates(table),
        )
        for marker in analysis.markers
        if (item := marker.indeterminate)
        for case, table in (("best", item.best_case), ("worst", item.worst_case))
    ]
    header = ("marker", "with the condition", "without", "case", "sensitivity", "specificity")
    notes = [
        "the other tables leave these results out; the best case counts each as correct, and the "
        "worst case as incorrect",
        f"in parentheses: {format_interval_title(analysis)}s that treat the threshold as fixed",
    ]
    return build_table("Indeterminate results", rows, header, notes)


def _build_rule_comparison_table(analysis: Analysis) -> Summary:
    rows = [
        (
            f"{pair.first} - {pair.second}",
            measure,
            format_decimal(test.difference.value),
            format_interval(test.difference.low, test.difference.high),
            NumericText(format_number(test.statistic), test.statistic),
            format_pvalue(test.pvalue),
        )
        for pair in analysis.rule_comparisons
        for measure, test in (("sensitivity", pair.sensitivity), ("specificity", pair.specificity))
    ]
    header = (
        "",
        "measure",
        "difference",
        format_interval_title(analysis),
        "chi-square (1 df)",
        "p",
    )
    notes = [
        "McNemar's test, on the rows that have both results; p is not adjusted for multiplicity"
    ]
    return build_table("Differences in sensitivity and specificity", rows, header, notes)


def build_adjusted_table(adjusted: AdjustedAnalysis) -> Summary:
    rows, notes = [], []
    for name, auc, pvalue, cutpoint, table in adjusted.markers:
        rates = ("", "")
        if cutpoint is not None:
            apparent = format_decimal(cutpoint.sensitivity), format_decimal(cutpoint.specificity)
            rates = apparent if table is None else _format_rates(table)
            operator = ">" if cutpoint.direction == "higher" else "<"
            source = "these rows, so its rates are optimistic" if table is None else "training rows"
            notes.append(f"positive if {name} {operator} {cutpoint.formula} (fitted to {source})")
        size = format_total(count_subjects(auc))
        rows.append((name, size, format_estimate(auc), format_pvalue(pvalue), *rates))
    interval_title = build_interval_header(adjusted.markers[0].auc.confidence_level)[2]
    header = ("marker", "n", f"AUC ({interval_title})", "p", "sensitivity", "specificity")
    title = f"Accuracy adjusted for {join_items(adjusted.covariates)}"
    columns = slice(None if any(marker.cutpoint for marker in adjusted.markers) else -2)
    cells = (row[columns] for row in rows)
    return build_table(title, cells, header[columns], [*notes, *adjusted.notes])


def build_heterogeneity_table(table: Table) -> Summary:
    rows = [
        (
            marker,
            "AUC" if measure == "auc" else measure,
            _HETEROGENEITY_TESTS[method],
            "" if method == "holm" else NumericText(format_number(statistic), statistic),
            "" if method == "holm" else format_total(group_count - 1),
            format_pvalue(pvalue),
        )
        for marker, measure, group_count, method, statistic, pvalue in zip(
            *(table[name] for name in table.columns), strict=True
        )
    ]
    header = ("marker", "measure", "test", "chi-square", "df", "p") if rows else ()
    return build_table(table.title, rows, header, table.notes)


def build_coefficient_table(combination: CombinedMarkers) -> Summary:
    table, level = combination.coefficients, combination.auc.confidence_level
    ratio_names = ("odds_ratio", "odds_ratio_low", "odds_ratio_high")
    rows = [
        (
            term,
            *(NumericText(format_number(table[x][i]), table[x][i]) for x in ("coefficient", "se")),
            format_limits(*(table[name][i] for name in ratio_names)) if i else "",
            format_pvalue(table["pvalue"][i]),
        )
        for i, term in enumerate(table["term"])
    ]
    header = ("term", "coefficient", "SE", f"odds ratio ({build_interval_header(level)[2]})", "p")
    notes = [
        combination.formula,
        f"AUC {format_decimal(combination.auc.value)} by {combination.n_folds}-fold "
        f"cross-validation; apparent AUC {format_decimal(combination.apparent_auc)} (optimistic)",
        *table.notes,
    ]
    return build_table("Logistic regression of the combined score", rows, header, notes)


def build_threshold_table(marker: MarkerReport, max_row_count: int) -> Summary:
    """Build the table of every threshold, or of `max_row_count` evenly spaced ones."""
    curve, prevalence = marker._empirical, marker.table.prevalence
    table = curve.table(prevalence=prevalence.value if prevalence.method == "given" else None)
    count = len(table)
    indices = np.unique(np.linspace(0, count - 1, min(count, max_row_count)).round().astype(int))
    columns = {name: table[name][indices].tolist() for name in table.columns}
    rows = [
        (
            NumericText(rule := format_rule(curve, threshold), rule, threshold=threshold),
            *(format_total(columns[name][index]) for name in ConfusionMatrix._fields),
            *(format_decimal(columns[name][index]) for name in _THRESHOLD_MEASURES),
        )
        for index, threshold in enumerate(columns["threshold"])
    ]
    header = ("positive if", "TP", "FP", "FN", "TN", *_THRESHOLD_MEASURES.values())
    notes = ["a measure is undefined where it is 0 / 0"]
    if len(indices) < count:
        notes.append(
            f"{len(indices):,} evenly spaced of {count:,} thresholds; the Excel workbook holds up "
            f"to {MAX_SHEET_ROWS:,}, and Python's curve.table() has all"
        )
    return build_table(f"Accuracy of {marker.name} by threshold", rows, header, notes)
