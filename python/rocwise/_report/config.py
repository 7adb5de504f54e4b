"""The validated options of a report, for all markers and for each."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from rocwise._curves.base import Curve
from rocwise._data import Column
from rocwise._data.arrays import is_censored
from rocwise._display import format_values
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._files.labels import normalize_text
from rocwise._files.table import drop_missing_rows
from rocwise._inference.statistics import Criterion
from rocwise._report.curve_kinds import CurveKind, MarkerKind
from rocwise._report.rules import Rule, read_rule
from rocwise._tables.options import TableMethod, TableOptions
from rocwise._tables.score_intervals import Threshold, are_ascending
from rocwise._tables.table import DiagnosticTable
from rocwise._types import Direction

MAX_MARKERS = 50

type IntervalSet = Literal["default", "published"]
#: Set in advance; or estimated on these rows, on the training rows, or on all groups together.
type ThresholdSource = Literal["given", "estimated", "training", "overall"]


class ReportConfig(NamedTuple):
    """What all analyses of a report share. The field names are JSON keys."""

    #: One label or a tuple of them, as the data spell them.
    pos_label: Hashable
    neg_label: Hashable
    prevalence: float | None
    criterion: Criterion
    at_least: float | None
    guarantee: float | None
    intervals: IntervalSet
    refit_groups: bool
    confidence_level: float
    n_resamples: int
    seed: int

    @property
    def table_method(self) -> TableMethod | None:
        return "log" if self.intervals == "published" else None

    @property
    def table_options(self) -> TableOptions:
        return TableOptions.create(self.prevalence, self.table_method, self.confidence_level)

    @property
    def comparison_method(self) -> Literal["delong"] | None:
        return "delong" if self.intervals == "published" else None

    @property
    def resampling_method(self) -> Literal["bootstrap"] | None:
        """The method of a cut-point's intervals and of a band."""
        return "bootstrap" if self.intervals == "published" else None

    def get_auc_method(self, kind: MarkerKind) -> Literal["delong", "delta", "bootstrap"] | None:
        if self.intervals == "default" or kind in ("empirical", "binary"):
            return self.comparison_method
        return "bootstrap" if kind == "kernel" else "delta"

    def tabulate(self, curve: Curve, threshold: Threshold) -> DiagnosticTable:
        return curve.at(
            *threshold,
            prevalence=self.prevalence,
            method=self.table_method,
            confidence_level=self.confidence_level,
        )


class MarkerConfig(NamedTuple):
    """How one marker is analyzed on any set of rows."""

    name: str
    direction: Direction
    kind: MarkerKind
    #: None if the cut-point is to be estimated.
    threshold: Threshold | None = None
    threshold_source: ThresholdSource = "estimated"
    #: The printed rule of a threshold that another analysis estimated.
    call: str | None = None
    #: For a marker with two values, the one that is a positive result.
    positive_result: Hashable = None
    #: The thresholds beyond which the condition is not ruled out, and is ruled in.
    zones: tuple[Threshold, Threshold] | None = None
    #: Whether the marker is a score that was fitted to the analyzed rows.
    is_in_sample: bool = False
    #: Why an option does not apply to this marker.
    notes: tuple[str, ...] = ()

    @classmethod
    def from_column(
        cls,
        column: Column,
        direction: Direction | None,
        kind: CurveKind,
        rule_arguments: Mapping[str, Hashable],
    ) -> MarkerConfig:
        """`rule_arguments` has any of ``thresholds``, ``rule_out`` and ``rule_in``."""
        name = column.name
        rules = {key: read_rule(key, column, value) for key, value in rule_arguments.items()}
        if "rule_out" in rules:
            rules["rule_out"] = rules["rule_out"].negate()
        direction = _resolve_direction(name, direction, rules)
        marker = cls(name, direction, kind, zones=_read_zones(column, direction, rules))
        if "thresholds" in rules:
            threshold = rules["thresholds"].threshold
            marker = marker._replace(threshold=threshold, threshold_source="given")
        if (values := _find_binary_values(column)) is None:
            return marker
        negative, positive = values if direction == "higher" else values[::-1]
        if marker.threshold == Threshold(positive):
            raise InputError(
                f"{name!r} has two values, and no result lies beyond the threshold {positive!r}",
                parameter="thresholds",
                value=positive,
                hint=t"to call that value positive, remove {name!r} from {Parameter('thresholds')}",
            )
        if kind != "empirical":
            marker = marker._replace(notes=(f"it has two values, so no {kind} curve was fitted",))
        if marker.threshold is not None:
            return marker._replace(kind="empirical")
        return marker._replace(
            kind="binary",
            threshold=Threshold(negative),
            threshold_source="given",
            positive_result=positive,
        )


def _resolve_direction(
    name: str, direction: Direction | None, rules: Mapping[str, Rule]
) -> Direction:
    """The operator of a rule for a positive result states the direction too."""
    source = "direction"
    for parameter, rule in rules.items():
        if rule.direction is not None and direction is None:
            direction, source = rule.direction, parameter
        elif rule.direction not in (None, direction):
            raise InputError(
                t"by {Parameter(parameter)}, {rule.direction} values of {name!r} indicate the "
                t"condition, but by {Parameter(source)}, {direction} values do",
                parameter=parameter,
                hint="correct one of them",
            )
    return direction or "higher"


def _read_zones(
    column: Column, direction: Direction, rules: Mapping[str, Rule]
) -> tuple[Threshold, Threshold] | None:
    if not rules.keys() & {"rule_out", "rule_in"}:
        return None
    for parameter in ("rule_out", "rule_in"):
        if parameter not in rules or rules[parameter].operator is None:
            raise InputError(
                t"the zones of {column.name!r} need a comparison such as <3 or >=8 in both "
                t"{Parameter('rule_out')} and {Parameter('rule_in')}",
                parameter=parameter,
                hint=t"for a single rule, use {Parameter('thresholds')}",
            )
    zones, is_higher = (
        (rules["rule_out"].threshold, rules["rule_in"].threshold),
        direction == "higher",
    )
    if not are_ascending(zones if is_higher else zones[::-1], column.categories, is_higher):
        raise InputError(
            t"{Parameter('rule_out')} and {Parameter('rule_in')} leave no grey zone between them "
            t"for {column.name!r}",
            parameter="rule_in",
            hint=t"correct them, or for a single rule use {Parameter('thresholds')}",
        )
    return zones


def _find_binary_values(column: Column) -> tuple[Hashable, ...] | None:
    """Return the column's values in ascending order if there are exactly two."""
    values, categories = drop_missing_rows(column).values, column.categories
    if is_censored(values) or not len(values):
        return None
    if categories is not None and len(categories) == 2:
        return tuple(categories)
    low, high = values.min().item(), values.max().item()
    if low == high or not ((values == low) | (values == high)).all():
        return None
    return (low, high) if categories is None else (categories[low], categories[high])


def check_column_name(parameter: str, name: object) -> str:
    if not isinstance(name, str):
        raise InputTypeError(
            t"{Parameter(parameter)} takes the names of columns, not a {type(name).__name__}",
            parameter=parameter,
            value=name,
            hint=t"put the values in {Parameter('data')} and pass their name",
        )
    return name


def read_marker_names(truth: str, markers: str | Sequence[str]) -> list[str]:
    names = [markers] if isinstance(markers, str) else list(markers)
    if not 0 < len(names) <= MAX_MARKERS:
        raise InputError(
            f"a report takes 1 to {MAX_MARKERS} markers, not {len(names)}",
            parameter="markers",
            hint=t"to screen more, use {Function('auc_table')}" if names else None,
        )
    for index, name in enumerate(names):
        if check_column_name("markers", name) in (truth, *names[:index]):
            raise InputError(
                f"column {name!r} is named twice",
                parameter="markers",
                value=name,
                hint=t"name it only as {Parameter('truth')}"
                if name == truth
                else t"name it once in {Parameter('markers')}",
            )
    return names


def read_covariate_names(
    covariates: str | Sequence[str] | None, truth: str, markers: Sequence[str]
) -> list[str]:
    names = (
        [covariates] if isinstance(covariates, str) else [] if covariates is None else [*covariates]
    )
    for index, name in enumerate(names):
        if check_column_name("covariates", name) in (truth, *markers, *names[:index]):
            raise InputError(
                f"column {name!r} is named twice",
                parameter="covariates",
                value=name,
                hint="name it once, as the truth, a marker or a covariate",
            )
    return names


def match_marker_keys[T](
    parameter: str, items: Iterable[tuple[str, T]], names: Sequence[str]
) -> dict[str, T]:
    """Key an option's `items` by the spellings in `names`, ignoring case where that is unique."""
    entries: dict[str, T] = {}
    for key, value in items:
        matches = (
            [key]
            if key in names
            else [name for name in names if normalize_text(name) == normalize_text(key)]
        )
        if len(matches) != 1:
            raise InputError(
                f"{key!r} is not among the markers ({format_values(names)})",
                parameter=parameter,
                value=key,
                hint=t"name one of them in {Parameter(parameter)}",
            )
        if matches[0] in entries:
            raise InputError(
                f"{matches[0]!r} is given twice",
                parameter=parameter,
                value=key,
                hint=t"name it once in {Parameter(parameter)}",
            )
        entries[matches[0]] = value
    return entries


def read_marker_option[T](
    parameter: str, option: Mapping[str, T] | None, names: Sequence[str]
) -> dict[str, T]:
    """Validate an option that is a dict by marker."""
    if not isinstance(option, Mapping | None):
        raise InputTypeError(
            t"{Parameter(parameter)} must be a dict by marker, such as {{{names[0]!r}: ...}}",
            parameter=parameter,
            value=option,
        )
    return match_marker_keys(parameter, (option or {}).items(), names)
