"""The properties of the rows other than their scores: class, counts, weights and clusters."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocwise._core import rank
from rocwise._data.arrays import Column, union_masks
from rocwise._data.columns import read_column
from rocwise._data.labels import encode_clusters, find_positive_rows, pack_labels, read_labels
from rocwise._data.options import check_choice
from rocwise._data.scores import read_numbers
from rocwise._errors import InputError, Parameter
from rocwise._results import SampleSummary
from rocwise._types import (
    Array,
    BoolArray,
    ColumnLike,
    DataSource,
    Direction,
    FloatArray,
    IndexArray,
    JointNanPolicy,
    Labels,
)

#: Above this, float64 cannot represent every integer.
MAX_SUBJECTS = 2**53
#: Variances take fourth powers of weights, which underflow for a class below this ratio.
_MIN_CLASS_WEIGHT_RATIO = 1e-50
#: Sampling weights are rescaled unless their maximum is within this factor of 1.
_MAX_WEIGHT_SCALE = 1e15


class Design(NamedTuple):
    """Validated rows, all complete and of positive weight. The arrays may be the user's own."""

    positive: BoolArray
    counts: FloatArray | None
    weights: FloatArray | None
    #: Consecutive integers from 0.
    clusters: IndexArray | None
    pos_label: Any
    n_positive: int
    n_negative: int
    n_dropped: int
    #: None unless the user listed the negative labels.
    neg_label: Any = None

    def summarize(self, direction: Direction | tuple[Direction, ...] | None) -> SampleSummary:
        """Return the description of these rows that a result carries."""
        sizes = self.n_positive, self.n_negative, self.n_dropped
        features = self.weights is not None, self.clusters is not None
        return SampleSummary(self.pos_label, direction, *sizes, *features, self.neg_label)

    @property
    def is_exchangeable(self) -> bool:
        """Whether subjects of one class differ only in their scores."""
        return self.weights is None and self.clusters is None

    def compute_row_weights(self) -> FloatArray | None:
        """Return count times sampling weight, or None if every row has weight 1."""
        if self.counts is None or self.weights is None:
            return self.weights if self.counts is None else self.counts
        return self.counts * self.weights

    def select_rows(self, rows: Array) -> Design:
        """Keep the rows of a mask or of an array of indices; the others count as dropped."""
        positive, counts = self.positive[rows], None if self.counts is None else self.counts[rows]
        n_positive, n_negative = _count_subjects(positive, counts)
        return self._replace(
            positive=positive,
            counts=counts,
            weights=None if self.weights is None else self.weights[rows],
            clusters=None if self.clusters is None else encode_clusters(self.clusters[rows]),
            n_positive=n_positive,
            n_negative=n_negative,
            n_dropped=self.n_dropped + len(self.positive) - len(positive),
        )

    def relabel(self, positive: BoolArray) -> Design:
        """Return the same rows with other classes."""
        n_positive, n_negative = _count_subjects(positive, self.counts)
        return self._replace(positive=positive, n_positive=n_positive, n_negative=n_negative)

    def copy(self) -> Design:
        """Return a design that shares no memory with the user's arrays."""
        return Design._make(item.copy() if isinstance(item, np.ndarray) else item for item in self)


def _count_subjects(positive: BoolArray, counts: FloatArray | None) -> tuple[int, int]:
    """The numbers of positive and of negative subjects."""
    if counts is None:
        total, n_positive = len(positive), int(np.count_nonzero(positive))
    else:
        total, n_positive = int(counts.sum()), int((counts * positive).sum())
    return n_positive, total - n_positive


def find_complete_rows(columns: Sequence[Column], nan_policy: JointNanPolicy) -> BoolArray | None:
    """Check that the columns are aligned, and return the mask of complete rows; None for all."""
    check_choice("nan_policy", nan_policy, ("raise", "omit"))
    first, first_indexed, missing = columns[0], None, None
    for column in columns:
        if len(column.values) != len(first.values):
            raise InputError(
                f"{first.argument} has {len(first.values)} rows but {column.argument} has "
                f"{len(column.values)}",
                parameter=column.parameter,
                hint="they must have the same length, with each subject in the same row of both",
            )
        if column.row_labels is not None:
            first_indexed = first_indexed or column
            if not column.row_labels.equals(first_indexed.row_labels):
                raise InputError(
                    f"{first_indexed.argument} and {column.argument} have different pandas "
                    "indexes, so their rows may not match",
                    parameter=column.parameter,
                    hint="align them by index or by a subject id; pass .to_numpy() only if the "
                    "rows are already in the same order",
                )
        if column.missing is not None and nan_policy == "raise":
            count = int(np.count_nonzero(column.missing))
            raise InputError(
                f"{column.argument} has {count} missing (NaN or null) value{'s' * (count > 1)}, "
                f"the first at position {column.missing.argmax()}",
                parameter=column.parameter,
                hint=t"supply the true values, or pass {Parameter('nan_policy', 'omit')} to drop "
                t"those rows if they are missing at random",
            )
        missing = union_masks(missing, column.missing)
    return None if missing is None else ~missing


def _scan_weights(column: Column, *, are_counts: bool) -> tuple[FloatArray, float, float]:
    """Return finite, non-negative weights or counts with their minimum and maximum."""
    weights = read_numbers(column)
    minimum, maximum, are_integers = rank.scan_weights(weights, are_counts)
    if minimum < 0 or maximum == math.inf:
        invalid = minimum if minimum < 0 else maximum
        raise InputError(
            f"{column.argument} must be finite and not negative, but has {invalid:g}",
            parameter=column.parameter,
            value=invalid,
            hint="correct that value; if it is a code for a missing value, replace it with NaN",
        )
    if are_counts and not are_integers:
        fractional = float(weights[weights % 1 != 0][0])
        raise InputError(
            f"{column.argument} must be whole numbers of subjects, but has {fractional}",
            parameter=column.parameter,
            value=fractional,
            hint=t"if these are sampling weights, pass them as {Parameter('sample_weight')}",
        )
    return weights, minimum, maximum


def _read_counts(column: Column) -> tuple[FloatArray, bool]:
    """Return validated counts, and whether any is zero."""
    counts, minimum, maximum = _scan_weights(column, are_counts=True)
    if maximum * len(counts) > MAX_SUBJECTS and (
        maximum > MAX_SUBJECTS or counts.sum() > MAX_SUBJECTS
    ):
        raise InputError(
            f"{column.argument} add up to more than the limit of 2**53 subjects",
            parameter=column.parameter,
            hint=t"if these are sampling weights, pass them as {Parameter('sample_weight')}",
        )
    return counts, minimum == 0


def _read_sample_weights(column: Column, positive: BoolArray) -> tuple[FloatArray, bool]:
    """Return validated sampling weights, and whether any may be zero."""
    weights, minimum, maximum = _scan_weights(column, are_counts=False)
    if minimum < _MIN_CLASS_WEIGHT_RATIO * maximum:
        class_maximum = min(weights.max(where=rows, initial=0) for rows in (positive, ~positive))
        if 0 < class_maximum < _MIN_CLASS_WEIGHT_RATIO * maximum:
            raise InputError(
                f"{column.argument} of one class is at most {class_maximum:g}, which is negligible "
                f"relative to the other class's {maximum:g}",
                parameter=column.parameter,
                value=float(class_maximum),
                hint=t"multiply that class's weights by a constant, which changes no ROC curve, "
                t"and pass {Parameter('prevalence')} for predictive values",
            )
    if maximum > 0 and not 1 / _MAX_WEIGHT_SCALE < maximum < _MAX_WEIGHT_SCALE:
        # Scaling by a power of two is exact, and keeps products finite.
        return np.ldexp(weights, -math.frexp(maximum)[1]), True
    return weights, minimum == 0


def read_design(
    y_true: ColumnLike | Column,
    others: Sequence[Column],
    *,
    data: DataSource | None = None,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    nan_policy: JointNanPolicy = "raise",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    require_both_classes: bool = True,
) -> tuple[Design, BoolArray | None]:
    """Validate the rows jointly with the `others`; also return the mask of kept rows, None for all.

    Rows of zero count or weight are excluded, and do not count as dropped.
    """
    truth = read_column("y_true", y_true, data)
    arguments = ("counts", counts), ("sample_weight", sample_weight), ("cluster", cluster)
    columns = {
        name: read_column(name, value, data) for name, value in arguments if value is not None
    }
    keep = find_complete_rows([truth, *others, *columns.values()], nan_policy)
    n_dropped = 0 if keep is None else len(keep) - int(np.count_nonzero(keep))
    positive, positive_label = find_positive_rows(
        truth.select_rows(keep), pos_label, neg_label=neg_label
    )

    row_counts = weights = is_zero = None
    if "counts" in columns:
        row_counts, has_zero = _read_counts(columns["counts"].select_rows(keep))
        is_zero = row_counts == 0 if has_zero else None
    if "sample_weight" in columns:
        weights, has_zero = _read_sample_weights(
            columns["sample_weight"].select_rows(keep), positive
        )
        is_zero = union_masks(is_zero, weights == 0 if has_zero else None)
    if is_zero is not None:
        has_weight = ~is_zero
        positive = positive[has_weight]
        row_counts = None if row_counts is None else row_counts[has_weight]
        weights = None if weights is None else weights[has_weight]
        if keep is None:
            keep = has_weight
        else:
            keep[keep.copy()] = has_weight

    n_positive, n_negative = _count_subjects(positive, row_counts)
    clusters = None
    if "cluster" in columns:
        clusters = encode_clusters(columns["cluster"].select_rows(keep).values)
    negative_label = None if neg_label is None else pack_labels(read_labels("neg_label", neg_label))
    design = Design(
        positive, row_counts, weights, clusters,
        positive_label, n_positive, n_negative, n_dropped, negative_label,
    )  # fmt: skip
    if require_both_classes and 0 in (n_positive, n_negative):
        raise _build_one_class_error(truth, design)
    return design, keep


def _build_one_class_error(truth: Column, design: Design) -> InputError:
    excluded_count = len(truth.values) - len(design.positive)
    condition = (
        f" once {excluded_count} rows with missing values or zero weight are excluded"
        if excluded_count
        else ""
    )
    hint = "both classes are needed"
    if len(design.positive) == 0:
        return InputError(f"{truth.argument} is empty{condition}", parameter="y_true", hint=hint)
    label = "" if design.pos_label is None else f" (label {design.pos_label!r})"
    return InputError(
        f"{truth.argument} has only one class{condition}: {design.n_positive} positive{label} and "
        f"{design.n_negative} negative",
        parameter="y_true",
        hint=hint,
    )
