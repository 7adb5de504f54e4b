"""The rows and columns that a report analyzes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import and_, or_
from types import MappingProxyType
from typing import Any, NamedTuple, TypedDict

import numpy as np

from rocwise._data import Column, InputOptions, encode_groups
from rocwise._errors import Function, InputError, Parameter
from rocwise._files.footer import check_summary_rows
from rocwise._files.table import RawTable, drop_missing_rows, get_present_mask, take_rows
from rocwise._report.source import read_source
from rocwise._report.study_columns import (
    find_indeterminate_rows,
    read_covariate,
    read_determinate_marker,
)
from rocwise._report.study_labels import resolve_class_labels
from rocwise._report.where import RowFilter, parse_filter
from rocwise._types import Array, BoolArray, Directions, JointNanPolicy, Labels

MAX_GROUPS = 100


class RowCounts(NamedTuple):
    """What became of the rows: ``read = excluded + dropped + used``."""

    read: int
    #: By a filter.
    excluded: int
    #: For a missing value.
    dropped: int
    used: int
    #: The number of missing cells in each column that has any.
    missing: Mapping[str, int]


class DesignKeywords(TypedDict):
    pos_label: Labels | None
    neg_label: Labels | None
    counts: Column | None
    sample_weight: Column | None
    cluster: Column | None


class Study(NamedTuple):
    """Columns of equal length, of which `truth` and `design` have no missing values."""

    truth: Column
    markers: Mapping[str, Column]
    #: Any of counts, sample_weight and cluster, by that keyword.
    design: Mapping[str, Column]
    by: Column | None
    #: One label or a tuple of several, spelled as in `truth`.
    pos_label: Any = None
    neg_label: Any = None
    #: For each group whose rows were all dropped, the number of missing cells by column.
    dropped_groups: Mapping[Any, Mapping[str, int]] = MappingProxyType({})
    #: What the user should know of how the input was read.
    notes: tuple[str, ...] = ()
    covariates: Mapping[str, Column] = MappingProxyType({})
    #: By marker, the rows whose result is indeterminate. Its column is missing there.
    indeterminate: Mapping[str, BoolArray] = MappingProxyType({})
    #: None if the rows are not split for validation.
    is_training: BoolArray | None = None

    @property
    def ungrouped_count(self) -> int:
        return 0 if self.by is None or self.by.missing is None else int(self.by.missing.sum())

    def get_design_keywords(self) -> DesignKeywords:
        return DesignKeywords(
            pos_label=self.pos_label,
            neg_label=self.neg_label,
            counts=self.design.get("counts"),
            sample_weight=self.design.get("sample_weight"),
            cluster=self.design.get("cluster"),
        )

    def get_input_options(
        self, direction: Directions, nan_policy: JointNanPolicy = "raise"
    ) -> InputOptions:
        return InputOptions(
            direction=direction, nan_policy=nan_policy, **self.get_design_keywords()
        )

    def count_shared_clusters(self, groups: Column) -> int:
        """Count the clusters that have rows in more than one of `groups`."""
        if "cluster" not in self.design:
            return 0
        clusters = encode_groups(take_rows(self.design["cluster"], get_present_mask(groups)))[0]
        codes, labels = encode_groups(drop_missing_rows(groups))
        pairs = np.unique(clusters.astype(np.int64) * len(labels) + codes.astype(np.int64))
        return int(np.count_nonzero(np.bincount(pairs // max(len(labels), 1)) > 1))

    def select_rows(self, rows: Array) -> Study:
        """Select rows by mask or by index."""
        return self._replace(
            truth=take_rows(self.truth, rows),
            markers={name: take_rows(column, rows) for name, column in self.markers.items()},
            design={name: take_rows(column, rows) for name, column in self.design.items()},
            by=self.by and take_rows(self.by, rows),
            covariates={name: take_rows(column, rows) for name, column in self.covariates.items()},
            indeterminate={name: mask[rows] for name, mask in self.indeterminate.items()},
            is_training=None if self.is_training is None else self.is_training[rows],
        )

    def iter_groups(self) -> Iterator[tuple[Any, Study]]:
        """Yield the label and the rows of each group. A row with a missing `by` is in none."""
        if self.by is None:
            return
        codes, labels = _encode_report_groups(self.by)
        indices = np.flatnonzero(get_present_mask(self.by))
        for code, label in enumerate(labels):
            yield label, self.select_rows(indices[codes == code])


def read_study(
    data: Any,
    *,
    truth: str,
    markers: Sequence[str],
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    levels: Mapping[str, Sequence[Any]] = MappingProxyType({}),
    design: Mapping[str, str] = MappingProxyType({}),
    by: str | None = None,
    where: Sequence[str] = (),
    train: str | None = None,
    covariates: Sequence[str] = (),
    indeterminate: Sequence[Hashable] = (),
    drop_missing: bool = False,
    available_cases: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> tuple[Study, RowCounts]:
    """Read a path or a frame, filter its rows, convert its columns and drop incomplete rows."""
    filters = list(map(parse_filter, where))
    with _rename_filter_errors():
        splits = [] if train is None else [parse_filter(train)]
    filter_names = [name for row_filter in filters + splits for name in row_filter.column_names]
    group_names = [] if by is None else [by]
    required_names = [truth, *markers, *design.values()]
    optional_names = [*group_names, *filter_names, *covariates]
    source = read_source(
        data,
        [*required_names, *optional_names],
        optional_names=[x for x in optional_names if x not in required_names],
        encoding=encoding,
        sheet=sheet,
        decimal=decimal,
    )
    is_true, is_selected = evaluate_filters(source, filters)
    is_training = None
    for split in splits:
        with _rename_filter_errors():
            is_training, may_be_training = split.evaluate(source, is_selected)
        is_true &= is_training | ~may_be_training
    is_used = is_true.copy()
    for name in [truth, *design.values()] if available_cases else required_names * drop_missing:
        is_used &= ~source.find_missing(name)
    check_summary_rows(source, is_used, markers, [truth, *group_names])

    table, is_undecided = source.select_rows(is_selected), ~is_true[is_selected]
    indeterminate_masks = find_indeterminate_rows(table, markers, indeterminate)
    study = Study(
        table.read_labels(truth),
        {
            name: read_determinate_marker(table, name, levels, indeterminate_masks.get(name))
            for name in markers
        },
        {
            keyword: (table.read_identifiers if keyword == "cluster" else table.read_numbers)(name)
            for keyword, name in design.items()
        },
        None if by is None else table.read_labels(by),
        covariates={name: read_covariate(table, name) for name in covariates},
        indeterminate=indeterminate_masks,
        is_training=None if is_training is None else is_training[is_selected],
    )
    missing_masks = {name: table.find_missing(name) & is_undecided for name in filter_names}
    missing_masks |= _find_missing_cells(study)
    if available_cases:
        lacks_markers = reduce(and_, (missing_masks.get(name, False) for name in markers))
        required_masks = [missing_masks.get(name, False) for name in (truth, *design.values())]
        is_dropped = reduce(or_, required_masks, is_undecided | lacks_markers)
    else:
        is_dropped = np.logical_or.reduce([is_undecided, *missing_masks.values()])
    dropped_count = int(np.count_nonzero(is_dropped))
    row_counts = RowCounts(
        read=source.row_count,
        excluded=source.row_count - table.row_count,
        dropped=dropped_count,
        used=table.row_count - dropped_count,
        missing=_count_missing(missing_masks, slice(None)),
    )
    _check_dropped_rows(table, is_dropped, row_counts, drop_missing or available_cases)
    row_numbers = table.row_numbers
    if dropped_count:
        dropped_groups = _find_dropped_groups(study.by, is_dropped, missing_masks)
        study = study.select_rows(~is_dropped)._replace(dropped_groups=dropped_groups)
        row_numbers = row_numbers[~is_dropped]
    positive, negative = resolve_class_labels(
        source, study.truth, row_numbers, pos_label, neg_label
    )
    notes = tuple(source.notes)
    return study._replace(pos_label=positive, neg_label=negative, notes=notes), row_counts


def evaluate_filters(table: RawTable, filters: Sequence[RowFilter]) -> tuple[BoolArray, BoolArray]:
    """Return the rows for which every filter is true, and those for which none is false."""
    all_true, none_false = np.ones((2, table.row_count), np.bool_)
    for row_filter in filters:
        is_true, none_false = row_filter.evaluate(table, none_false)
        all_true &= is_true
    if filters and not all_true.any():
        raise InputError(
            t"none of the {table.row_count:,} rows passes {Parameter('where')}", parameter="where"
        )
    return all_true, none_false


@contextmanager
def _rename_filter_errors() -> Iterator[None]:
    """Make the errors of a filter name `train`."""
    try:
        yield
    except InputError as error:
        error.replace_terms(lambda term: Parameter("train") if term == Parameter("where") else term)
        if error.parameter == "where":
            error.parameter = "train"
        raise


def _find_missing_cells(study: Study) -> dict[str, BoolArray]:
    """The mask of each column that has missing values. An indeterminate result is not missing."""
    columns = [study.truth, *study.markers.values(), *study.design.values()]
    return {
        column.name: column.missing & ~study.indeterminate.get(column.name, np.False_)
        for column in [*columns, *study.covariates.values()]
        if column.missing is not None
    }


def _count_missing(masks: Mapping[str, BoolArray], rows: Array | slice) -> dict[str, int]:
    counts = {name: int(np.count_nonzero(mask[rows])) for name, mask in masks.items()}
    return {name: count for name, count in counts.items() if count}


def _check_dropped_rows(
    table: RawTable, is_dropped: BoolArray, row_counts: RowCounts, drop_missing: bool
) -> None:
    counts = ", ".join(f"{count:,} in {name!r}" for name, count in row_counts.missing.items())
    if not row_counts.used:
        reason = f"no row is complete (missing cells: {counts})" if counts else "data is empty"
        raise InputError(reason, parameter="data")
    if row_counts.dropped and not drop_missing:
        subject = "1 row has" if row_counts.dropped == 1 else f"{row_counts.dropped:,} rows have"
        first_row = table.format_row(int(is_dropped.argmax()))
        raise InputError(
            f"{subject} missing cells ({counts}; the first is {first_row})",
            parameter="nan_policy",
            hint=t"fill in a cell that means 'as above', and rename a label such as NA; if the "
            t"values are unknown, exclude those rows with {Parameter('nan_policy', 'omit')}",
        )


def _encode_report_groups(by: Column) -> tuple[Array, list[Any]]:
    """Encode the rows of `by` that are not missing."""
    codes, labels = encode_groups(drop_missing_rows(by))
    if len(labels) > MAX_GROUPS:
        raise InputError(
            f"{by.argument} has {len(labels):,} distinct values, but a report takes at most "
            f"{MAX_GROUPS} groups",
            parameter="by",
            hint=t"use broader groups, or {Function('auc_table')}",
        )
    return codes, labels


def _find_dropped_groups(
    by: Column | None, is_dropped: BoolArray, missing_masks: Mapping[str, BoolArray]
) -> dict[Any, dict[str, int]]:
    if by is None:
        return {}
    codes, labels = _encode_report_groups(by)
    indices = np.flatnonzero(get_present_mask(by))
    used_counts = np.bincount(codes[~is_dropped[indices]], minlength=len(labels))
    return {
        labels[code]: _count_missing(missing_masks, indices[codes == code])
        for code in np.flatnonzero(used_counts == 0)
    }
