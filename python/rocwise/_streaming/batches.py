"""Batches of one data set that are read separately, and what they must agree on."""

import math
from typing import Any, NamedTuple

from rocwise._data import (
    Column,
    Design,
    InputOptions,
    get_unique_labels,
    read_column,
    read_design,
    read_scores,
)
from rocwise._data.arrays import is_native_number
from rocwise._data.design import MAX_SUBJECTS
from rocwise._data.scores import read_numbers
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._results import SampleSummary
from rocwise._streaming.encoding import ScoreEncoding, find_encoding
from rocwise._types import Array, BoolArray, ColumnLike, Direction, FloatArray, Label

#: Sums of sampling weights stay finite below this.
_MAX_WEIGHT = 1e280
#: Below this total, products of scaled weights lose digits to underflow.
_MIN_PAIR_WEIGHT = 1e-290


class Batch(NamedTuple):
    """Complete rows. The arrays may be the user's own."""

    positive: BoolArray
    scores: Array
    #: The product of count and sampling weight; None if it is 1 in every row.
    weights: FloatArray | None


class BatchMetadata(NamedTuple):
    """What is known of some batches besides their scores."""

    n_positive: int = 0
    n_negative: int = 0
    n_dropped: int = 0
    #: The label of the class that the user did not list, once seen, as a tuple of one.
    unlisted_labels: tuple[Any, ...] = ()
    encoding: ScoreEncoding = ScoreEncoding()
    #: The item size of the narrowest float dtype among the scores, in which thresholds must work.
    float_bytes: int = 8
    #: 0 without sampling weights.
    max_weight: float = 0.0

    @property
    def subject_count(self) -> int:
        return self.n_positive + self.n_negative

    @property
    def weight_scale(self) -> float:
        """A power of two that keeps products of weights in range, and changes no digit."""
        return math.ldexp(1.0, -max(math.frexp(self.max_weight)[1], -1000))

    def summarize(self, pos_label: Label, neg_label: Label, direction: Direction) -> SampleSummary:
        if pos_label is None:
            pos_label = 1 if neg_label is None else next(iter(self.unlisted_labels), None)
        counts = (self.n_positive, self.n_negative, self.n_dropped)
        return SampleSummary(
            pos_label, direction, *counts, weighted=self.max_weight > 0, neg_label=neg_label
        )

    def check_both_classes(self) -> None:
        if not (self.n_positive and self.n_negative):
            raise InputError(
                t"{Parameter('y_true')} has {'only one class' if self.subject_count else 'no rows'}"
                t": {self.n_positive} positive and {self.n_negative} negative",
                parameter="y_true",
                hint="both classes are needed",
            )

    def merge(self, other: BatchMetadata) -> BatchMetadata:
        """Return the metadata of both together, if they can be parts of one data set."""
        n_dropped = self.n_dropped + other.n_dropped
        if not self.subject_count or not other.subject_count:
            return (self if self.subject_count else other)._replace(n_dropped=n_dropped)
        labels = tuple(dict.fromkeys(self.unlisted_labels + other.unlisted_labels))
        if len(labels) > 1:
            raise InputError(
                t"across the batches, {Parameter('y_true')} has the labels "
                t"{format_values(labels)}, and it is not known which class each belongs to",
                parameter="y_true",
                value=labels,
                hint=t"list every label in {Parameter('pos_label')} or {Parameter('neg_label')}",
            )
        if bool(self.max_weight) != bool(other.max_weight):
            raise InputError(
                t"{Parameter('sample_weight')} must be given for every batch or for none",
                parameter="sample_weight",
            )
        if self.subject_count + other.subject_count > MAX_SUBJECTS:
            raise InputError(
                t"{Parameter('counts')} add up to more than the limit of 2**53 subjects",
                parameter="counts",
            )
        return BatchMetadata(
            self.n_positive + other.n_positive,
            self.n_negative + other.n_negative,
            n_dropped,
            labels,
            self.encoding.merge(other.encoding),
            min(self.float_bytes, other.float_bytes),
            max(self.max_weight, other.max_weight),
        )


def read_batch(
    y_true: ColumnLike, y_score: ColumnLike, options: InputOptions
) -> tuple[Batch, BatchMetadata]:
    """Validate a batch without clusters, which may be empty or of one class."""
    truth = read_column("y_true", y_true, options.data)
    marker = read_column("y_score", y_score, options.data)
    design, kept_rows = read_design(
        truth,
        [marker],
        data=options.data,
        pos_label=options.pos_label,
        neg_label=options.neg_label,
        nan_policy=options.nan_policy,
        counts=options.counts,
        sample_weight=options.sample_weight,
        require_both_classes=False,
    )
    marker = marker.select_rows(kept_rows)
    scores, categories = read_scores(marker)
    weights, max_weight = design.counts, 0.0
    if options.sample_weight is not None:
        # `design.weights` may be rescaled, by a factor that would differ between batches.
        column = read_column("sample_weight", options.sample_weight, options.data)
        sample_weights = read_numbers(column.select_rows(kept_rows))
        max_weight = float(sample_weights.max(initial=0))
        if max_weight > _MAX_WEIGHT:
            raise InputError(
                t"{Parameter('sample_weight')} must not exceed {_MAX_WEIGHT:g}",
                parameter="sample_weight",
                value=max_weight,
                hint="divide the weights of all batches by one constant",
            )
        weights = sample_weights if weights is None else weights * sample_weights
    is_float = marker.categories is None and marker.values.dtype.kind == "f"
    metadata = BatchMetadata(
        design.n_positive,
        design.n_negative,
        design.n_dropped,
        _get_unlisted_labels(truth.select_rows(kept_rows), design, options),
        find_encoding(marker, scores, categories),
        min(marker.values.itemsize, 8) if is_float else 8,
        max_weight,
    )
    return Batch(design.positive, scores, weights), metadata


def _get_unlisted_labels(truth: Column, design: Design, options: InputOptions) -> tuple[Any, ...]:
    """Return the one label, if it occurs, of the class whose labels `options` does not list."""
    if options.neg_label is None and design.n_negative:
        row = int(design.positive.argmin())
    elif options.neg_label is not None and options.pos_label is None and design.n_positive:
        row = int(design.positive.argmax())
    else:
        return ()
    if truth.categories is None and is_native_number(truth.values):
        return (truth.values.item(row),)
    return tuple(get_unique_labels(truth._replace(values=truth.values[row : row + 1])))


def compute_auc_from_pairs(concordant: float, discordant: float, direction: Direction) -> float:
    """Return the AUC from the weights of the pairs, in data that have both classes."""
    if concordant + discordant < _MIN_PAIR_WEIGHT:
        raise InputError(
            t"{Parameter('sample_weight')} of one class is negligible relative to the other's",
            parameter="sample_weight",
            hint="multiply the weights of that class by a constant, which changes no ROC curve",
        )
    return (concordant if direction == "higher" else discordant) / (concordant + discordant)
