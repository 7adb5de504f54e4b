"""The tables of a report on a reader study, which every output format shows."""

import math
from collections.abc import Sequence

from rocwise._display import Summary, format_number
from rocwise._readers import ReaderComparison
from rocwise._report.document import build_table
from rocwise._report.formatting import (
    NumericText,
    format_class,
    format_count,
    format_decimal,
    format_interval,
    format_pvalue,
    format_total,
)
from rocwise._report.readers.source import ReadingSelection
from rocwise._results import Table, build_interval_header

DESIGN_DESCRIPTIONS = {
    "crossed": "every reader rated every case in every modality",
    "incomplete": "every reader used every modality, but not on every case",
    "nested": "each reader used one modality",
    "partly nested": "some readers did not use every modality",
}
_COMPONENT_NAMES = (
    "mean square, modality",
    "mean square, modality by reader",
    "error variance",
    "Cov1: same reader",
    "Cov2: same modality",
    "Cov3: neither",
)


def capitalize_measure(comparison: ReaderComparison) -> str:
    return "AUC" if comparison.measure == "auc" else comparison.measure.capitalize()


def describe_design(comparison: ReaderComparison) -> str:
    if len(comparison.modalities) - comparison._study.has_standalone > 1:
        return DESIGN_DESCRIPTIONS[comparison.design]
    if comparison.design == "crossed":
        return "every reader rated every case"
    return "not every case had every rating"


def build_header(
    source: str | None, selection: ReadingSelection, comparison: ReaderComparison
) -> Summary:
    """Build the table of the classes, the design, and the counts of rows, readings and cases."""
    truth, design = selection.layout.truth, comparison._study.dataset.design
    rows = [
        ("condition", format_class(truth, selection.pos_label)),
        ("no condition", format_class(truth, selection.neg_label)),
        ("rows read", format_total(selection.read_row_count)),
    ]
    if selection.where:
        filters = "; ".join(selection.where)
        rows.append(("rows excluded", f"{selection.excluded_row_count:,}, keeping {filters}"))
    classes = f"{design.n_positive:,} with the condition, {design.n_negative:,} without"
    rows += [
        ("readings used", format_total(comparison.n_readings)),
        ("readings dropped", format_total(comparison.n_dropped_readings)),
        ("cases used", f"{len(design.positive):,} ({classes})"),
        ("cases dropped", format_total(comparison.n_dropped)),
        ("readers", f"{len(comparison.readers)}"),
        ("design", describe_design(comparison)),
    ]
    if comparison._study.has_standalone:
        rows.append(("standalone model", str(comparison.standalone)))
    title = "Reader study" + (f": {source}" if source else "")
    return build_table(title, rows, notes=selection.notes)


def build_summary_tables(comparison: ReaderComparison, *, is_primary: bool) -> list[Summary]:
    """Build the table of the modalities' means and, if there are several, of their differences."""
    name, study = comparison.estimates[0]._name, comparison._study
    interval_title = build_interval_header(comparison.auc[0].confidence_level)[2]
    rules = comparison._list_rules()
    rows = [
        (
            str(label),
            "model" if study.is_standalone(index) else str(len(study.get_markers(index))),
            *(f"rating {rule}" for rule in rules[index : index + 1]),
            format_decimal(estimate.value),
            format_interval(estimate.low, estimate.high),
        )
        for index, (label, estimate) in enumerate(
            zip(comparison.modalities, comparison.estimates, strict=True)
        )
    ]
    header = ("modality", "readers", *["positive if"] * bool(rules), name, interval_title)
    title = f"{capitalize_measure(comparison)}, averaged over readers"
    pvalue = format_pvalue(comparison.pvalue)
    test = f"{comparison._describe_test()} p {pvalue if pvalue[0] == '<' else f'= {pvalue}'}"
    notes = comparison._collect_notes()
    if len(pairs := comparison.pairs) == 0:
        # A secondary endpoint has no null value of its own.
        return [build_table(title, rows, header, [test] * is_primary + notes)]
    pvalue_title = {"two-sided": "p", "equivalence": "equivalence p"}
    pvalue_columns = {pvalue_title.get(comparison.alternative, "one-sided p"): "pvalue"}
    if len(pairs) > 1:
        pvalue_columns["Holm-adjusted p"] = "pvalue_holm"
    pair_rows = [
        (
            _format_pair(pairs, index),
            *_format_estimate(pairs, "difference", index),
            *(format_pvalue(pairs[column][index]) for column in pvalue_columns.values()),
        )
        for index in range(len(pairs))
    ]
    pair_header = ("", "difference", interval_title, *pvalue_columns)
    return [
        build_table(title, rows, header),
        build_table(f"Difference in mean {name}", pair_rows, pair_header, [test, *notes]),
    ]


def build_reader_tables(comparison: ReaderComparison) -> list[Summary]:
    table, name = comparison.by_reader, comparison.estimates[0]._name
    interval_title = build_interval_header(comparison.auc[0].confidence_level)[2]
    rows = [
        (
            str(table["modality"][index]),
            "model" if table["reader"][index] is None else str(table["reader"][index]),
            *(format_total(table[column][index]) for column in ("n_positive", "n_negative")),
            *_format_estimate(table, comparison.measure, index),
        )
        for index in range(len(table))
    ]
    header = ("modality", "reader", "positive cases", "negative cases", name, interval_title)
    tables = [build_table(f"Each reader's {name}", rows, header)]
    if len(table := comparison.reader_differences):
        rows = [
            (
                _format_pair(table, index),
                str(table["reader"][index]),
                *_format_estimate(table, "difference", index),
            )
            for index in range(len(table))
        ]
        pair_header = ("", "reader", "difference", interval_title)
        tables.append(
            build_table(f"Each reader's difference in {name}", rows, pair_header, table.notes)
        )
    return tables


def build_component_table(comparisons: Sequence[ReaderComparison]) -> Summary:
    """Build the table that the planner of a later study needs."""
    components = zip(*(comparison.components for comparison in comparisons), strict=True)
    rows = [
        (name, *(NumericText(format_number(value), value) for value in values))
        for name, values in zip(_COMPONENT_NAMES, components, strict=True)
        if not math.isnan(values[0])
    ]
    header = ("", *(comparison.estimates[0]._name for comparison in comparisons))
    case_count = format_count(len(comparisons[0]._study.dataset.design.positive), "case")
    notes = ["the model's scores count as those of every reader"] * comparisons[
        0
    ]._study.has_standalone
    return build_table(f"Components for {case_count}", rows, header, notes)


def _format_pair(table: Table, index: int) -> str:
    return f"{table['first'][index]} - {table['second'][index]}"


def _format_estimate(table: Table, column: str, index: int) -> tuple[str, str]:
    limits = table["low"][index], table["high"][index]
    return format_decimal(table[column][index]), format_interval(*limits)
