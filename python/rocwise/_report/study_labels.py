"""Matching the labels that a user typed to those of the truth and of ordinal markers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._data import Column, encode_groups, find_positive_rows
from rocwise._data.labels import pack_labels, read_labels
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._files.labels import find_label, group_spellings, normalize_text, try_parse_number
from rocwise._files.table import RawTable, drop_missing_rows, get_present_mask
from rocwise._types import Array, Labels

#: The negative and positive results of binary markers that need no `levels`.
_BINARY_LEVELS = (
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("-", "+"),
    ("absent", "present"),
    ("false", "true"),
)


def read_marker(table: RawTable, name: str, levels: Sequence[Any] | None) -> Column:
    """Return a marker as numbers or as ordered categories."""
    if levels is not None:
        return _order_labels(table, table.read_labels(name), list(levels))
    if name in table.value_labels:
        # The codes 1 = yes and 2 = no are not in the order of the results.
        return _try_read_binary_marker(table, name, allow_others=False) or table.read_numbers(name)
    try:
        return table.read_scores(name)
    except TypeError, ValueError:
        if (column := _try_read_binary_marker(table, name, allow_others=True)) is None:
            raise
        return column


def _try_read_binary_marker(table: RawTable, name: str, *, allow_others: bool) -> Column | None:
    """With `allow_others`, a third label beside a yes and a no is named in an error."""
    column = table.read_labels(name, compared_values=())
    if column.categories is None and column.values.dtype.kind != "b":
        return None
    labels = set(map(normalize_text, encode_groups(drop_missing_rows(column))[1]))
    for levels in _BINARY_LEVELS:
        if labels <= set(levels) or (allow_others and labels > set(levels)):
            return _order_labels(table, column, list(levels))
    return None


def _order_labels(table: RawTable, column: Column, levels: list[Any]) -> Column:
    """Replace each label by its index in `levels`."""
    name = column.name
    levels = [table.code_to_label(name, level) for level in levels]
    spellings = list(dict.fromkeys(map(str, levels)))
    if len(group_spellings(spellings)) < max(len(levels), 2):
        raise InputError(
            t"the {Parameter('levels')} of {name!r} must be two or more different labels",
            parameter="levels",
            value=levels,
        )
    codes, labels = encode_groups(drop_missing_rows(column))
    if column.missing is not None:
        for level, is_missing in zip(levels, TextColumn(spellings).find_missing(), strict=True):
            if is_missing and find_label(level, labels) is None:
                raise InputError(
                    f"the level {level!r} of {name!r} is read as a missing cell",
                    parameter="levels",
                    value=level,
                    hint=t"rename it in the data if it is a result; otherwise omit it from "
                    t"{Parameter('levels')}",
                )
    # A label that differs from another only in letter case must match its level exactly.
    is_case_sensitive = len(group_spellings(list(map(str, labels)))) > len(
        set(map(normalize_text, labels))
    )
    numeric_levels, level_indices = list(map(try_parse_number, levels)), []
    is_present = get_present_mask(column)
    for code, label in enumerate(labels):
        index = find_label(label, levels if isinstance(label, str) else numeric_levels)
        if index is None or (is_case_sensitive and levels[index] != label):
            row = table.format_row(int(np.flatnonzero(is_present)[(codes == code).argmax()]))
            hint = t"correct it, or list all labels in ascending order with {Parameter('levels')}"
            if table.is_encoding_assumed and not str(label).isascii():
                hint += t", or name the file's encoding with {Parameter('encoding')}"
            raise InputError(
                f"{row}, {column.argument}: {label!r} is not one of {format_values(levels)}",
                parameter="levels",
                value=label,
                hint=hint,
            )
        level_indices.append(index)
    values = np.zeros(len(is_present), np.int64)
    values[is_present] = np.array(level_indices, np.int64)[codes]
    return column._replace(values=values, categories=tuple(levels), ordered=True)


def resolve_class_labels(
    table: RawTable,
    truth: Column,
    row_numbers: Array,
    pos_label: Labels | None,
    neg_label: Labels | None,
) -> tuple[Any, Any]:
    """Return the positive and the negative labels of `truth`, spelled as in the data.

    `truth` holds the analyzed rows, which have `row_numbers`; `table` also has the excluded ones.
    """
    codes, labels = encode_groups(truth)
    if len(labels) == 1:
        raise InputError(
            f"{truth.argument} has only the label {labels[0]!r}; both classes are needed",
            parameter="truth",
        )
    positive = _match_labels(table, truth.name, labels, "pos_label", pos_label)
    negative = _match_labels(table, truth.name, labels, "neg_label", neg_label)
    if truth.name in table.value_labels and not (positive or negative):
        stored_codes = [table.label_to_code(truth.name, label) for label in labels]
        positive = labels[1:] if stored_codes in ([0, 1], [-1, 1]) else []
    unique_column = truth._replace(values=np.arange(len(labels)), categories=tuple(labels))
    try:
        is_positive, _ = find_positive_rows(
            unique_column, positive or None, neg_label=negative or None
        )
    except InputError as error:
        unlisted = [i for i, label in enumerate(labels) if label not in positive + negative]
        if len(labels) > 2 and unlisted:
            # The least frequent label is the most likely to be a typing error or a note.
            code = unlisted[np.bincount(codes)[unlisted].argmin()]
            row_number = row_numbers[(codes == code).argmax()]
            error.add_prefix(f"{table.row_unit} {row_number} has {labels[code]!r}")
        raise
    if is_positive.all() or not is_positive.any():
        parameter = "pos_label" if is_positive.all() else "neg_label"
        raise InputError(
            t"{Parameter(parameter)} names every label of {truth.argument}",
            parameter=parameter,
            hint="both classes are needed, so list only the labels of that class",
        )
    positive = [label for label, flag in zip(labels, is_positive, strict=True) if flag]
    return pack_labels(positive), pack_labels([x for x in labels if x not in positive])


def _match_labels(
    table: RawTable, name: str, labels: list[Any], parameter: str, argument: Labels | None
) -> list[Any]:
    """Return those of `labels` that `argument` names. A string may list several with commas."""

    def find_index(value: Any, candidates: list[Any]) -> int | None:
        return find_label(table.code_to_label(name, value), candidates)

    values: list[Any] = []
    for value in read_labels(parameter, argument):
        is_list = isinstance(value, str) and find_index(value, labels) is None
        values += map(str.strip, value.split(",")) if is_list else [value]
    indices = [find_index(value, labels) for value in values]
    matches = [label for index, label in enumerate(labels) if index in indices]
    absent = [value for value, index in zip(values, indices, strict=True) if index is None]
    # A grade from 0 to 4 may be absent, but a misspelled word would silently change class.
    if matches and (absent := [x for x in absent if isinstance(try_parse_number(x), str)]):
        all_labels = encode_groups(drop_missing_rows(table.read_labels(name)))[1]
        absent = [value for value in absent if find_index(value, all_labels) is None]
    if absent:
        hint = "choose among those"
        raise table.build_label_error(name, absent[0], format_values(labels), parameter, hint)
    return matches
