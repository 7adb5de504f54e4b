"""Reading the results of binary tests together with the true classes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from rocwise._data import (
    Column,
    Design,
    InputOptions,
    find_positive_rows,
    get_unique_labels,
    read_column,
    read_design,
)
from rocwise._data.labels import read_labels
from rocwise._errors import InputError, Parameter
from rocwise._types import BoolArray, ColumnLike, Labels

#: The codings in which 1, or True, is conventionally the positive result.
_CONVENTIONAL_CODINGS = ((0, 1), (-1, 1), ("0", "1"), ("-1", "1"))


class Predictions(NamedTuple):
    """The rows on which a test is positive, and the label or labels of a positive result."""

    positive: BoolArray
    label: Labels


def read_predictions(
    y_true: ColumnLike,
    tests: Mapping[str, ColumnLike],
    test_label: Labels | None,
    options: InputOptions,
) -> tuple[Design, list[Predictions]]:
    """Validate `tests`, which are keyed by parameter name, jointly with the design."""
    truth = read_column("y_true", y_true, options.data)
    columns = [read_column(name, value, options.data) for name, value in tests.items()]
    design, keep = read_design(
        truth,
        columns,
        data=options.data,
        pos_label=options.pos_label,
        neg_label=options.neg_label,
        nan_policy=options.nan_policy,
        counts=options.counts,
        sample_weight=options.sample_weight,
        cluster=options.cluster,
    )
    columns = [column.select_rows(keep) for column in columns]
    if test_label is not None or options.pos_label is options.neg_label is None:
        return design, [
            Predictions(*find_positive_rows(column, test_label, "test_label")) for column in columns
        ]
    class_labels = get_unique_labels(truth.select_rows(keep))
    return design, [
        _infer_predictions(column, class_labels, design.pos_label, options, len(columns))
        for column in columns
    ]


def _infer_predictions(
    column: Column, class_labels: list[object], pos_label: Labels, options: InputOptions, count: int
) -> Predictions:
    """Read one of `count` tests by the coding of the classes if it uses their labels."""
    labels = get_unique_labels(column)
    # False equals 0, but a comparison such as `x > threshold` does not share a numeric coding.
    is_comparison = _is_boolean(labels) and not _is_boolean(class_labels)
    if is_comparison or not all(label in class_labels for label in labels):
        return Predictions(*find_positive_rows(column, None, "test_label"))
    positive_labels = read_labels("pos_label", pos_label)
    for coding in _CONVENTIONAL_CODINGS:
        if all(label in coding for label in labels) and any(
            (label in positive_labels) != (label == coding[1]) for label in labels
        ):
            conventional = True if _is_boolean(labels) else coding[1]
            raise _build_coding_error(column, pos_label, conventional, count)
    return Predictions(*find_positive_rows(column, pos_label, neg_label=options.neg_label))


def _is_boolean(labels: Collection[object]) -> bool:
    return all(isinstance(label, bool | np.bool_) for label in labels)


def _build_coding_error(
    column: Column, pos_label: Labels, conventional: object, test_count: int
) -> InputError:
    hint = (
        t"pass {Parameter('test_label', conventional)} if {conventional!r} is a positive result, "
        t"or {Parameter('test_label', pos_label)} if the test predicts the label of the class"
    )
    if test_count > 1:
        hint += (
            t"; if the two tests are coded differently, convert each to bool and pass "
            t"{Parameter('test_label', True)}"
        )
    return InputError(
        t"the coding of {column.argument} is ambiguous, because the label of the positive class "
        t"is {pos_label!r}",
        parameter="test_label",
        hint=hint,
    )
