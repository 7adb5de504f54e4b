"""The readings of a file or a data frame, in the long or the wide layout."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocwise._data import Column, InputOptions, encode_groups
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._files.footer import check_summary_rows
from rocwise._files.labels import find_label
from rocwise._files.table import RawTable, drop_missing_rows, get_present_mask, take_rows
from rocwise._readers.study import ReaderStudy, read_reader_study
from rocwise._report.formatting import format_count
from rocwise._report.source import read_source
from rocwise._report.study import evaluate_filters
from rocwise._report.study_labels import read_marker, resolve_class_labels
from rocwise._report.where import parse_filter
from rocwise._types import Array


class Layout(NamedTuple):
    """The names of the columns. Without `reader`, each of `ratings` is one reader's column."""

    truth: str
    ratings: tuple[str, ...]
    reader: str | None
    modality: str | None
    case: str | None

    @property
    def names(self) -> list[str]:
        factors = (self.reader, self.modality, self.case)
        return [self.truth, *self.ratings, *(name for name in factors if name is not None)]

    def check(self) -> None:
        if not self.ratings or (self.reader is None) == (len(self.ratings) == 1):
            raise InputError(
                t"{Parameter('rating')} names {format_count(len(self.ratings), 'column')}, "
                t"{'without' if self.reader is None else 'with'} {Parameter('reader')}",
                parameter="rating",
                hint=t"name one column of ratings and {Parameter('reader')}, or a column of "
                t"ratings for each reader",
            )
        if self.case is None and (self.reader is not None or self.modality is not None):
            raise InputError(
                t"{Parameter('case')} is required, since a case has several rows", parameter="case"
            )
        for name in self.names:
            if self.names.count(name) > 1:
                raise InputError(
                    f"column {name!r} is named twice", value=name, hint="give each column one role"
                )


class ReadingSelection(NamedTuple):
    """Which rows were analyzed, and how their classes were labeled."""

    layout: Layout
    where: tuple[str, ...]
    read_row_count: int
    excluded_row_count: int
    pos_label: Any
    neg_label: Any
    notes: tuple[str, ...]


def read_readings(
    data: Any,
    layout: Layout,
    standalone: Hashable,
    levels: Sequence[Hashable] | None,
    where: tuple[str, ...],
    options: InputOptions,
    file_options: Mapping[str, str | None],
) -> tuple[ReaderStudy, ReadingSelection]:
    layout.check()
    filters = list(map(parse_filter, where))
    filter_names = [name for row_filter in filters for name in row_filter.column_names]
    # A standalone model's rows need no reader.
    optional_names = [name for name in filter_names if name not in layout.names]
    optional_names += [layout.reader] if layout.reader and standalone is not None else []
    names = [*layout.names, *filter_names]
    source = read_source(data, names, optional_names=optional_names, **file_options)
    is_true, is_selected = evaluate_filters(source, filters)
    group_names = [name for name in (layout.truth, layout.reader, layout.modality) if name]
    is_used = is_true & ~source.find_missing(layout.truth)
    check_summary_rows(source, is_used, layout.ratings, group_names)
    table = source.select_rows(is_selected)

    truth = table.read_labels(layout.truth)
    row_numbers = table.row_numbers[get_present_mask(truth)]
    labels = resolve_class_labels(
        source, drop_missing_rows(truth), row_numbers, options.pos_label, options.neg_label
    )
    # A row that a filter can neither keep nor exclude is a reading with a missing value.
    if (is_undecided := ~is_true[is_selected]).any():
        truth = truth._replace(missing=is_undecided | ~get_present_mask(truth))
    columns = {"y_true": truth, "case": Column("the row", table.row_numbers)}
    if layout.case is not None:
        columns["case"] = table.read_identifiers(layout.case)
    if layout.modality is not None:
        columns["modality"] = table.read_labels(layout.modality)
    if layout.reader is None:
        columns, rows, standalone = _stack_readers(table, layout, columns, standalone, levels)
    else:
        columns["reader"], rows = table.read_labels(layout.reader), np.arange(table.row_count)
        columns["ratings"] = read_marker(table, layout.ratings[0], levels)
        standalone = _match_standalone(table, columns, standalone)

    def describe_missing(reading: int) -> str:
        row = int(rows[reading])
        missing_names = [name for name in dict.fromkeys(names) if table.find_missing(name)[row]]
        return f"{table.format_row(row)} has a missing cell in {format_values(missing_names)}"

    study = read_reader_study(
        columns["y_true"],
        columns["ratings"],
        reader=columns["reader"],
        modality=columns.get("modality"),
        case=columns["case"],
        standalone=standalone,
        options=options._replace(pos_label=labels[0], neg_label=labels[1]),
        describe_missing=describe_missing,
    )
    excluded_count, notes = source.row_count - table.row_count, tuple(source.notes)
    return study, ReadingSelection(layout, where, source.row_count, excluded_count, *labels, notes)


def match_label(value: Hashable, labels: Sequence[Any]) -> Any:
    """Return the label that the user's `value` spells, or else `value`."""
    index = find_label(value, labels)
    return value if index is None else labels[index]


def _match_standalone(table: RawTable, columns: Mapping[str, Column], label: Hashable) -> Any:
    if label is None:
        return None
    column = columns.get("modality", columns["reader"])
    labels = encode_groups(drop_missing_rows(column))[1]
    return match_label(table.code_to_label(column.name, label), labels)


def _stack_readers(
    table: RawTable,
    layout: Layout,
    columns: Mapping[str, Column],
    standalone: Hashable,
    levels: Sequence[Hashable] | None,
) -> tuple[dict[str, Column], Array, Hashable]:
    """Convert the wide layout to the long one; also return each reading's row, and `standalone`."""
    names, row_count = layout.ratings, table.row_count
    standalone = standalone if standalone is None else match_label(standalone, names)
    if standalone is not None and standalone not in names:
        raise InputError(
            t"{Parameter('standalone', standalone)} is not among the columns of "
            t"{Parameter('rating')}: {format_values(names)}",
            parameter="standalone",
            value=standalone,
            hint=t"in the wide layout, name the model's column in {Parameter('rating')} too",
        )
    ratings = [read_marker(table, name, levels) for name in names]
    rows = np.tile(np.arange(row_count), len(names))
    stacked = {name: take_rows(column, rows) for name, column in columns.items()}
    codes = np.arange(len(names)).repeat(row_count)
    stacked["reader"] = Column("the columns of ratings", codes, None, names, ordered=True)
    stacked["ratings"] = _concatenate_ratings(ratings)
    if standalone is None or "modality" not in stacked:
        return stacked, rows, standalone

    # The model has no modality, and its score may be in only one of a case's rows.
    modality, is_model = stacked["modality"], codes == names.index(standalone)
    is_present = get_present_mask(modality)
    values = np.zeros(len(rows), np.int64)
    values[is_present], labels = encode_groups(drop_missing_rows(modality))
    if standalone in labels:
        raise InputError(
            t"{Parameter('standalone', standalone)} is both a column and a label of "
            t"{modality.argument}",
            parameter="standalone",
            hint="rename one of them",
        )
    values[is_model] = len(labels)
    stacked["modality"] = Column(
        modality.argument, values, ~is_present & ~is_model, (*labels, standalone), ordered=True
    )
    cases, has_score = stacked["case"].values, get_present_mask(stacked["ratings"])
    keep = ~is_model | has_score | ~np.isin(cases, cases[is_model & has_score])
    stacked = {name: take_rows(column, keep) for name, column in stacked.items()}
    return stacked, rows[keep], standalone


def _concatenate_ratings(columns: Sequence[Column]) -> Column:
    """The readers' columns must all be numbers, all censored, or share their categories."""
    first = columns[0]
    scale = first.categories, first.values.dtype.names
    for column in columns:
        if (column.categories, column.values.dtype.names) != scale:
            raise InputError(
                f"{first.argument} and {column.argument} are not on one scale of ratings",
                parameter="rating",
                hint="code all ratings as numbers, or use the long layout",
            )
    values = np.concatenate([column.values for column in columns])
    for column, part in zip(columns, np.split(values, len(columns)), strict=True):
        is_present = get_present_mask(column)
        if (part[is_present].astype(column.values.dtype) != column.values[is_present]).any():
            raise InputError(
                f"{column.argument} has integers that the other columns' type would round",
                parameter="rating",
                hint="replace them by their ranks",
            )
    missing = ~np.concatenate(list(map(get_present_mask, columns)))
    return Column(
        "the ratings", values, missing if missing.any() else None, first.categories, first.ordered
    )
