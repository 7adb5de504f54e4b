"""What a marker's report has beside its accuracy: quartiles, zones and indeterminate results."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.roc import CURVE_SUPPORT
from rocwise._data import InputOptions, RankedSample, read_column, read_dataset
from rocwise._files.table import get_present_mask
from rocwise._report.config import MarkerConfig, ReportConfig
from rocwise._report.rules import Rule
from rocwise._report.study import Study
from rocwise._results import Table
from rocwise._tables.cell_sums import CellSums
from rocwise._tables.score_intervals import Threshold
from rocwise._tables.table import DiagnosticTable, build_table_from_sums
from rocwise._types import BoolArray, FloatArray


class Quartiles(NamedTuple):
    """Numbers or categories; text such as "<0.5" for a quartile beyond a detection limit."""

    lower: Hashable
    median: Hashable
    upper: Hashable


class ClassQuartiles(NamedTuple):
    positive: Quartiles
    negative: Quartiles


class Zones(NamedTuple):
    """A rule-out zone, a grey zone and a rule-in zone."""

    #: The result of `Curve.tabulate_intervals`, from the lowest scores to the highest.
    intervals: Table
    #: The test that is positive unless the condition is ruled out.
    rule_out: DiagnosticTable
    #: The test that is positive if it is ruled in.
    rule_in: DiagnosticTable


class IndeterminateResults(NamedTuple):
    n_positive: int
    n_negative: int
    #: With every indeterminate result counted as correct, and as incorrect.
    best_case: DiagnosticTable
    worst_case: DiagnosticTable


def compute_class_quartiles(sample: RankedSample) -> ClassQuartiles:
    return ClassQuartiles(
        *(_compute_quartiles(sample, totals) for totals in (sample.positive, sample.negative))
    )


def _compute_quartiles(sample: RankedSample, totals: FloatArray) -> Quartiles:
    """NumPy's "linear" quantiles, or its "inverted_cdf" for categories and weights."""
    step = int(sample.sign)
    cumulative, indices = np.cumsum(totals[::step]), range(len(totals))[::step]

    def compute_quantile(level: float) -> Hashable:
        if sample.context.weighted or not sample.is_numeric:
            score = sample.score(indices[cumulative.searchsorted(level * cumulative[-1])])
            return _mark_censored(sample, score, score, score)
        rank, fraction = divmod(level * float(cumulative[-1] - 1), 1)
        ranks = [rank, rank + (fraction > 0)]
        low, high = (sample.score(indices[i]) for i in cumulative.searchsorted(ranks, "right"))
        value = low if low == high else (1 - fraction) * low + fraction * high
        return _mark_censored(sample, value, low, high)

    return Quartiles(*map(compute_quantile, (0.25, 0.5, 0.75)))


def _mark_censored(sample: RankedSample, value: Hashable, low: object, high: object) -> Hashable:
    """A quantile between the scores `low` and `high` is only a bound if either is censored."""
    if (blocks := sample.censored) is None:
        return value
    is_below, is_above = low == blocks.lower_bound, high == blocks.upper_bound
    if is_below == is_above:
        return "unknown" if is_below else value
    bound = blocks.lower_bound if is_below else blocks.upper_bound
    operator = ("<>", "≤≥")[bool(bound in blocks.records["value"])][is_above]
    return f"{operator}{value:.7g}"


def analyze_zones(
    curve: EmpiricalCurve, thresholds: tuple[Threshold, Threshold], config: ReportConfig
) -> Zones:
    """`thresholds` are those of `Zones.rule_out` and `Zones.rule_in`."""
    values, flags = zip(*thresholds[:: int(curve._fit.sign)], strict=True)
    intervals = curve.tabulate_intervals(
        values, flags, method=config.table_method, confidence_level=config.confidence_level
    )
    return Zones(intervals, *(config.tabulate(curve, threshold) for threshold in thresholds))


def format_zone_rules(zones: Zones) -> tuple[str, str]:
    """Return the rules that rule the condition out and in, such as "< 3" and "≥ 8"."""
    rule_out, rule_in = (
        Rule.from_threshold(
            Threshold(table.threshold, table.inclusive),
            "lower" if table.direction == "lower" else "higher",
        )
        for table in (zones.rule_out, zones.rule_in)
    )
    return rule_out.negate().format(), rule_in.format()


def classify_rows(study: Study, marker: MarkerConfig, threshold: Threshold) -> BoolArray:
    """Return the rows with a positive result; False where the marker is missing."""
    column = study.markers[marker.name]
    options = InputOptions(study.pos_label, study.neg_label, marker.direction, nan_policy="omit")
    sample = read_dataset(study.truth, [column], options, CURVE_SUPPORT).rank(keep_rows=True)
    assert sample.score_indices is not None
    point = sample.find_point(threshold.value, inclusive=threshold.inclusive)
    is_positive = np.zeros(len(column.values), np.bool_)
    is_positive[get_present_mask(column)] = sample.score_indices >= point
    return is_positive


def analyze_indeterminate(
    study: Study, marker: MarkerConfig, threshold: Threshold, config: ReportConfig
) -> IndeterminateResults | None:
    is_indeterminate = study.indeterminate.get(marker.name)
    if is_indeterminate is None or not is_indeterminate.any():
        return None
    has_result = is_indeterminate | get_present_mask(study.markers[marker.name])
    flags = {"positive": classify_rows(study, marker, threshold), "indeterminate": is_indeterminate}
    columns = [read_column(name, mask[has_result]) for name, mask in flags.items()]
    rows = study.select_rows(has_result)
    design, markers, *_ = read_dataset(rows.truth, columns, rows.get_input_options("higher"))
    is_positive, is_indeterminate = (item.scores != 0 for item in markers)
    has_condition, context = design.positive != 0, design.summarize(None)
    best_case, worst_case = (
        build_table_from_sums(
            CellSums.from_predictions(design, np.where(is_indeterminate, result, is_positive)),
            config.table_options,
            context,
        )
        for result in (has_condition, ~has_condition)
    )
    n_positive, n_negative = (
        int(np.count_nonzero(mask) if design.counts is None else design.counts[mask].sum())
        for mask in (is_indeterminate & has_condition, is_indeterminate & ~has_condition)
    )
    return IndeterminateResults(n_positive, n_negative, best_case, worst_case)
