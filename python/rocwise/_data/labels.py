"""Conversion of class labels to a mask of positive rows, and of group labels to codes."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from rocwise._core import dictionary, rank
from rocwise._data.arrays import Column, as_contiguous_scores, is_native_number
from rocwise._display import format_values
from rocwise._errors import InputError, Message, Parameter
from rocwise._types import Array, BoolArray, IndexArray, Labels

#: A message lists at most this many labels.
_MAX_LISTED_LABELS = 10


def _to_python_label(label: object) -> Any:
    # `item` would turn a time in nanoseconds into an integer.
    return label.item() if isinstance(label, np.generic) and label.dtype.kind not in "mM" else label


def _decode_labels(column: Column, values: Array) -> list[Any]:
    """Return the labels that some of `column.values` represent, as Python objects."""
    if column.categories is None:
        return list(values) if values.dtype.kind in "mM" else values.tolist()
    return [_to_python_label(column.categories[code]) for code in values.tolist()]


def _find_unique_values(values: Array) -> Array:
    """Return the sorted unique values. Two of them, the usual case, are found without sorting."""
    if len(values) > 1000:
        differs = values != values[0]
        second = values[differs.argmax()]
        if not differs.any() or np.count_nonzero(values == second) == np.count_nonzero(differs):
            return np.unique(np.array([values[0], second], values.dtype))
        return encode_dense(values)[1]
    return np.unique(values)


def get_unique_labels(column: Column) -> list[Any]:
    """Return the labels that occur in a column without missing values."""
    return _decode_labels(column, _find_unique_values(column.values))


def read_labels(parameter: str, labels: Labels | None) -> list[Any]:
    """Return the argument of `pos_label` or `neg_label` as a list, which is empty for None."""
    if labels is None:
        return []
    if isinstance(labels, np.ndarray) and labels.ndim == 0:
        labels = labels[()]
    if isinstance(labels, str | bytes) or not isinstance(labels, Collection):
        return [_to_python_label(labels)]
    if len(labels) == 0:
        raise InputError(
            t"{Parameter(parameter)} is empty",
            parameter=parameter,
            value=labels,
            hint="pass at least one label",
        )
    return [_to_python_label(label) for label in labels]


def pack_labels(labels: list[Any]) -> Any:
    """Return labels as a result stores them: None, one label, or a tuple of several."""
    return labels[0] if len(labels) == 1 else tuple(labels) or None


def find_positive_rows(
    column: Column,
    pos_label: Labels | None,
    option: str = "pos_label",
    *,
    neg_label: Labels | None = None,
) -> tuple[BoolArray, Any]:
    """Return the mask of positive rows of a complete column, and the positive label or labels.

    A column with one class is accepted. The label is None if only `neg_label` is given and no
    other label occurs. `option` is the name of the parameter that received `pos_label`.
    """
    values = column.values
    if pos_label is neg_label is column.categories is None and is_native_number(values):
        if values.dtype.kind == "b":
            return np.require(values, requirements="C"), True
        if (positive := rank.parse_binary_labels(as_contiguous_scores(values))) is not None:
            return positive.view(np.bool_), 1

    unique_values = _find_unique_values(values)
    labels = _decode_labels(column, unique_values)
    positive_labels = read_labels(option, pos_label)
    negative_labels = read_labels("neg_label", neg_label)
    if positive_labels and negative_labels:
        _check_label_partition(column, labels, positive_labels, negative_labels)
    elif negative_labels:
        positive_labels = _find_remaining_label(column, labels, negative_labels, "neg_label")
    elif positive_labels:
        _find_remaining_label(column, labels, positive_labels, option)
    else:
        positive_labels = [_infer_positive_label(column, labels, option)]

    is_positive = np.array([label in positive_labels for label in labels], np.bool_)
    negative_values = unique_values[~is_positive]
    if len(negative_values) == 1:
        return values != negative_values[0], pack_labels(positive_labels)
    return np.isin(values, unique_values[is_positive]), pack_labels(positive_labels)


def _infer_positive_label(column: Column, labels: list[Any], option: str) -> int:
    if all(label in (0, 1) for label in labels) or all(label in (-1, 1) for label in labels):
        return True if labels and isinstance(labels[0], bool) else 1
    hint = t"name the positive ones with {Parameter(option)}"
    if len(labels) > 2 and option == "pos_label":
        hint += t" and the negative ones with {Parameter('neg_label')}"
    hint += t" (they are inferred only for bool, 0/1 and -1/1)"
    if len(labels) > _MAX_LISTED_LABELS:
        hint += t"; if these values are scores, pass the true class in their place"
    raise InputError(
        t"{column.argument} has the labels {format_values(labels)}", parameter=option, hint=hint
    )


def _check_label_partition(
    column: Column, labels: list[Any], positive_labels: list[Any], negative_labels: list[Any]
) -> None:
    """Raise unless each of `labels` is in exactly one of the two lists."""
    positive, negative = Parameter("pos_label"), Parameter("neg_label")
    if shared := [label for label in negative_labels if label in positive_labels]:
        raise InputError(
            t"{positive} and {negative} both contain {format_values(shared)}",
            parameter="neg_label",
            value=pack_labels(shared),
            hint="list each label in only one of them",
        )
    listed = positive_labels + negative_labels
    if unlisted := [label for label in labels if label not in listed]:
        raise InputError(
            t"{column.argument} has labels that are in neither {positive} nor {negative}: "
            t"{format_values(unlisted)}",
            parameter="neg_label",
            value=pack_labels(unlisted),
            hint="add each to the list of its class, or exclude its rows if it is in neither class",
        )


def _find_remaining_label(
    column: Column, labels: list[Any], listed: list[Any], option: str
) -> list[Any]:
    """Return the label, if any, that is not `listed` in the parameter `option`; raise for more."""
    remaining = [label for label in labels if label not in listed]
    if len(remaining) <= 1:
        return remaining
    argument = Parameter(option, listed[0] if len(listed) == 1 else listed)
    if len(remaining) == len(labels):
        raise InputError(
            t"{argument} does not occur in {column.argument}, whose labels are "
            t"{format_values(labels)}",
            parameter=option,
            value=argument.value,
            hint="use the same spelling and type as the data",
        )
    hint: Message
    if option in ("pos_label", "neg_label"):
        complement, class_name = (
            ("neg_label", "negative") if option == "pos_label" else ("pos_label", "positive")
        )
        suggestion = Parameter(
            complement, remaining if len(remaining) <= _MAX_LISTED_LABELS else ...
        )
        hint = (
            t"if all of them are {class_name}, pass {suggestion}; otherwise list each label in "
            t"{Parameter('pos_label')} or {Parameter('neg_label')}"
        )
    else:
        hint = (
            t"list every positive label in {Parameter(option)}, and recode the negative labels "
            t"to one value"
        )
    raise InputError(
        t"besides {argument}, {column.argument} has the labels {format_values(remaining)}",
        parameter=option,
        value=argument.value,
        hint=hint,
    )


def encode_groups(column: Column) -> tuple[IndexArray, list[Any]]:
    """Number the unique values of a complete column from 0, and return them in that order.

    The order is that of the values, or of the categories if these are ordered or not comparable.
    """
    codes, unique_values = encode_dense(column.values)
    labels = _decode_labels(column, unique_values)
    if column.categories is not None and not column.ordered:
        with suppress(TypeError):
            order = sorted(range(len(labels)), key=labels.__getitem__)
            return np.argsort(order).astype(np.uint32)[codes], [labels[index] for index in order]
    return codes, labels


def encode_clusters(values: Array) -> IndexArray:
    """Number the unique values from 0. Text is numbered by first appearance, without a sort."""
    encode = _encode_fixed_width_text if _is_fixed_width_text(values) else encode_dense
    return encode(values)[0]


def _is_fixed_width_text(values: Array) -> bool:
    return values.dtype.kind in "US" and values.itemsize > 0


def _encode_fixed_width_text(values: Array) -> tuple[IndexArray, IndexArray]:
    data = np.ascontiguousarray(values).view(np.uint8)
    return dictionary.encode_bytes(data, np.arange(0, len(data) + 1, values.itemsize))


def encode_dense(values: Array) -> tuple[IndexArray, Array]:
    """Return each value's index among the sorted unique values, and those values."""
    keys = values.view(np.int64) if values.dtype.kind in "mM" and values.dtype.isnative else values
    if is_native_number(keys) and len(keys):
        codes, first_indices = rank.encode_dense(as_contiguous_scores(keys))
        return codes, values[first_indices]
    if _is_fixed_width_text(values):
        codes, first_indices = _encode_fixed_width_text(values)
        unique_values, inverse = np.unique(values[first_indices], return_inverse=True)
        return inverse.astype(np.uint32)[codes], unique_values
    unique_values, inverse = np.unique(values, return_inverse=True)
    return inverse.astype(np.uint32), unique_values
