"""The results that a report consists of."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from rocwise._compare import MarkerComparison
from rocwise._curves.adjusted import AdjustedCutpoint
from rocwise._curves.base import Curve
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._display import Summary
from rocwise._report.config import ThresholdSource
from rocwise._report.curve_kinds import MarkerKind
from rocwise._report.details import ClassQuartiles, IndeterminateResults, Zones
from rocwise._report.document import build_table
from rocwise._report.formatting import (
    NumericText,
    format_decimal,
    format_estimate,
    format_interval,
    format_proportion,
    format_pvalue,
)
from rocwise._report.study import RowCounts
from rocwise._results import (
    CutpointEstimate,
    Estimate,
    Result,
    Table,
    build_interval_header,
    collect_notes,
    result,
)
from rocwise._tables.measures import MEASURES
from rocwise._tables.paired import MeasureComparison
from rocwise._tables.table import DiagnosticTable

#: The measures that have an interval which allows for choosing the cut-point.
_CUTPOINT_MEASURES = ("sensitivity", "specificity", "youden")
_SOURCE_NOTES = {
    "estimated": "the cut-point was chosen on these rows, so the accuracy at it is optimistic",
    "overall": "the cut-point is that of all groups together, and the intervals treat it as fixed",
    "training": "the cut-point was chosen on the training rows",
}
_ABBREVIATIONS = (
    "AUC, area under the ROC curve; p, test of AUC = 0.5; PPV and NPV, positive and negative "
    "predictive value; LR, likelihood ratio"
)


class RuleComparison(NamedTuple):
    """Two markers at fixed rules, on the rows that have both: the first minus the second."""

    first: str
    second: str
    sensitivity: MeasureComparison
    specificity: MeasureComparison


class AdjustedMarker(NamedTuple):
    name: str
    auc: Estimate
    pvalue: float
    #: A formula of the covariates; None if the marker's threshold is given or guaranteed.
    cutpoint: AdjustedCutpoint | None
    #: In validation rows, the accuracy of the training rows' `cutpoint`.
    table: DiagnosticTable | None


class AdjustedAnalysis(NamedTuple):
    covariates: tuple[str, ...]
    #: Without those that cannot be adjusted; `notes` gives the reasons.
    markers: tuple[AdjustedMarker, ...]
    comparison: MarkerComparison | None
    notes: tuple[str, ...]


class RowSelection(NamedTuple):
    """Which rows and columns of the data were analyzed."""

    truth: str
    rows: RowCounts
    where: tuple[str, ...]
    by: str | None
    #: The number of analyzed rows whose value of `by` is missing.
    ungrouped_count: int
    #: The column of each of ``counts``, ``sample_weight`` and ``cluster`` that was given.
    design: Mapping[str, str]
    train: str | None
    uses_available_cases: bool


@result
class MarkerReport(Result):
    """One marker's analysis.

    Attributes
    ----------
    name : str
        The column.
    kind : str
        The curve that was chosen, or ``"binary"`` for a marker with two values.
    curve : Curve
        The empirical or fitted curve.
    auc : Estimate
        The area under `curve`.
    pvalue : float or None
        Of the two-sided test of AUC = 0.5 that agrees with the interval of `auc`. None for a
        combined score on the rows that it was fitted to.
    threshold : number or category
        The threshold of `table`.
    inclusive : bool
        Whether a score equal to `threshold` is a positive result.
    ties : tuple
        Every equally good threshold, `threshold` included, ascending. Empty unless it is estimated.
    threshold_source : {"given", "estimated", "training", "overall"}
        Set in advance; or estimated on these rows, on the training rows, or on all groups together.
    call : str
        The rule for a positive result, such as ``"> 66.5"``.
    cutpoint : CutpointEstimate or None
        The estimated cut-point with its intervals and its accuracy in new subjects.
    table : DiagnosticTable
        The observed counts and accuracy at `threshold`, with intervals that treat it as fixed.
    quartiles : named tuple or None
        The ``lower``, ``median`` and ``upper`` of the ``positive`` and of the ``negative`` class.
    zones : named tuple or None
        ``intervals``, with each zone's likelihood ratio, and the tables ``rule_out``, ``rule_in``.
    indeterminate : named tuple or None
        ``n_positive``, ``n_negative``, and the tables ``best_case`` and ``worst_case``.
    notes : tuple of str
        Warnings about this analysis.
    """

    name: str
    kind: MarkerKind
    curve: Curve
    auc: Estimate
    pvalue: float | None
    threshold: Hashable
    inclusive: bool
    ties: tuple[Hashable, ...]
    threshold_source: ThresholdSource
    call: str
    cutpoint: CutpointEstimate | None
    table: DiagnosticTable
    quartiles: ClassQuartiles | None
    zones: Zones | None
    indeterminate: IndeterminateResults | None
    notes: tuple[str, ...]
    _empirical: EmpiricalCurve
    _is_in_sample: bool

    @property
    def is_model(self) -> bool:
        """Whether `auc` and `cutpoint` are those of a fitted curve."""
        return self.kind not in ("empirical", "binary")

    @property
    def fixed(self) -> bool:
        """Whether `threshold` is independent of these rows."""
        return self.threshold_source in ("given", "training")

    @property
    def sensitivity(self) -> Estimate:
        """The observed sensitivity, with the one interval that the report prints for it."""
        return self._get_estimate("sensitivity")

    @property
    def specificity(self) -> Estimate:
        """As `sensitivity`. At an empirical cut-point, the interval allows for choosing it."""
        return self._get_estimate("specificity")

    @property
    def youden(self) -> Estimate:
        """Youden's J, whose interval allows for choosing any cut-point; then a model's own J."""
        return self._get_estimate("youden")

    def _get_estimate(self, measure: str) -> Estimate:
        measures = ("youden",) if self.is_model else _CUTPOINT_MEASURES
        source = self.cutpoint if measure in measures else None
        estimate: Estimate = getattr(source or self.table, measure)
        return estimate

    def _get_public_values(self) -> dict[str, Any]:
        # Omit the curve's points, of which there can be millions.
        curve = {"method": self.curve.method, **self.curve._get_parameters()}
        derived = {name: getattr(self, name) for name in ("fixed", *_CUTPOINT_MEASURES)}
        return super()._get_public_values() | {"curve": curve} | derived

    def _list_threshold_notes(self) -> list[str]:
        notes = [_SOURCE_NOTES[self.threshold_source]] if self.threshold_source != "given" else []
        if self.cutpoint is not None and not self.is_model:
            notes.append(
                "at such a cut-point, the intervals of sensitivity, specificity and Youden's J "
                "allow for choosing it, and the others treat it as fixed"
            )
        return notes

    def _get_printed_estimates(self) -> dict[str, Estimate]:
        # The AUC of the dichotomized test would be mistaken for the marker's, and a model's J is
        # in the table of its cut-point.
        omitted = ("auc", "youden") if self.is_model and self.cutpoint else ("auc",)
        return {
            title: self._get_estimate(name)
            for name, title in MEASURES.items()
            if name not in omitted
        }

    def _build_summary(self) -> Summary:
        estimates = self._get_printed_estimates()
        rows = [
            (
                name,
                format_decimal(value.value),
                "given" if value.method == "given" else format_interval(value.low, value.high),
            )
            for name, value in estimates.items()
        ]
        notes = [*self._list_threshold_notes(), *collect_notes(estimates)]
        header = build_interval_header(self.table.confidence_level)[:3]
        return build_table(f"Accuracy of {self.name} {self.call}", rows, header, notes)

    def _format_main_row(self) -> list[str]:
        table, size = self.table, count_subjects(self)
        is_given = self.threshold_source == "given" and self.kind != "binary"
        rule = self.call + " (fixed)" * is_given
        classes = {"with the condition": self.n_positive, "without": self.n_negative}
        return [
            f"{self.name} ({self.kind})" if self.is_model else self.name,
            NumericText(f"{size:,} ({self.n_positive:,}/{self.n_negative:,})", size, **classes),
            format_estimate(self.auc),
            "" if self.pvalue is None else format_pvalue(self.pvalue),
            rule if self.kind == "binary" else NumericText(rule, rule, threshold=self.threshold),
            format_proportion(self.sensitivity, table.tp, table.fn),
            format_proportion(self.specificity, table.tn, table.fp),
            *map(format_estimate, (table.ppv, table.npv, table.lr_positive, table.lr_negative)),
        ]


def count_subjects(analysis: Result) -> int:
    return (analysis.n_positive or 0) + (analysis.n_negative or 0)


@result
class Analysis(Result):
    """All markers on one set of rows.

    Attributes
    ----------
    name : label or None
        The group; None for all rows, or all training or validation rows.
    markers : tuple of MarkerReport
        Without those that cannot be analyzed on a group's rows; `notes` gives the reasons.
    comparison : MarkerComparison or None
        The result of `compare_markers`, if there are several markers.
    rule_comparisons : tuple
        For each pair of markers with fixed rules, ``first``, ``second``, and the ``sensitivity``
        and ``specificity`` of `compare_tests`. Empty in a group.
    adjusted : named tuple or None
        The covariate-adjusted ``markers`` and their ``comparison``. None in a group.
    groups : tuple of Analysis
        Each level of ``by`` among these rows.
    heterogeneity : Table or None
        The tests that `groups` have one AUC, sensitivity and specificity.
    notes : tuple of str
        What was not analyzed, and why.
    """

    name: Hashable
    markers: tuple[MarkerReport, ...] = ()
    comparison: MarkerComparison | None = None
    rule_comparisons: tuple[RuleComparison, ...] = ()
    adjusted: AdjustedAnalysis | None = None
    groups: tuple[Analysis, ...] = ()
    heterogeneity: Table | None = None
    notes: tuple[str, ...] = ()
    #: How tables refer to these rows.
    _title: str

    def _build_summary(self) -> Summary:
        if not self.markers:
            notes = [f"not analysed: {note}" for note in self.notes]
            return build_table(self._title, [], notes=notes)
        first = self.markers[0]
        interval_title = build_interval_header(first.auc.confidence_level)[2]
        notes = [
            f"{interval_title}s are in parentheses, and n/N in brackets"
            if isinstance(first.table.tp, int)
            else f"{interval_title}s are in parentheses"
        ]
        if first.table.prevalence.method == "given":
            notes.append(f"PPV and NPV at a prevalence of {100 * first.table.prevalence.value:g}%")
        if any(marker.is_model for marker in self.markers):
            notes.append("a model gives its own AUC; sensitivity and specificity are as observed")
        names_by_note: dict[str, list[str]] = {}
        for marker in self.markers:
            for note in filter(
                None, (*marker._list_threshold_notes(), marker.auc.note, *marker.notes)
            ):
                names_by_note.setdefault(note, []).append(marker.name)
        notes += [f"{', '.join(names)}: {note}" for note, names in names_by_note.items()]
        header = (
            *("marker", "n (with/without)", "AUC", "p", "positive if"),
            *("sensitivity", "specificity", "PPV", "NPV", "LR+", "LR-"),
        )
        sizes = f"{self.n_positive:,} with the condition, {self.n_negative:,} without"
        rows = [marker._format_main_row() for marker in self.markers]
        notes += [*self.notes, *[_ABBREVIATIONS] * (self.name is None)]
        return build_table(f"Diagnostic accuracy: {self._title} ({sizes})", rows, header, notes)
