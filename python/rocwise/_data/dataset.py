"""The validated input of every analysis: a design, and the markers measured on its rows."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, cast

import numpy as np

from rocwise._core import rank
from rocwise._data.arrays import Column
from rocwise._data.censored import CensoredRows, read_rank_scores, resolve_censored
from rocwise._data.covariates import Covariates, encode_covariates, read_covariate_columns
from rocwise._data.design import Design, read_design
from rocwise._data.options import check_direction
from rocwise._data.outcome import Outcome, ReweightedRows, RowData
from rocwise._data.ranked import RankedSample
from rocwise._data.support import DESIGN_FEATURES, Feature, Support
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._results import SampleSummary
from rocwise._types import (
    Array,
    BoolArray,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Direction,
    Directions,
    JointNanPolicy,
    Labels,
)

_get_name, _get_censored = attrgetter("name"), attrgetter("censored")


class InputOptions(NamedTuple):
    """The keywords that every function on rows accepts, not yet validated."""

    pos_label: Labels | None = None
    neg_label: Labels | None = None
    direction: Directions = "higher"
    counts: ColumnLike | None = None
    sample_weight: ColumnLike | None = None
    cluster: ColumnLike | None = None
    nan_policy: JointNanPolicy = "raise"
    data: DataSource | None = None
    covariates: ColumnsLike | None = None

    @property
    def features(self) -> list[Feature]:
        names: tuple[Feature, ...] = ("counts", "sample_weight", "cluster", "covariates")
        features = [name for name in names if getattr(self, name) is not None]
        is_available = isinstance(self.nan_policy, str) and self.nan_policy == "available"
        return [*features, "available"] if is_available else features


class Marker(NamedTuple):
    """One score for each row of a design."""

    #: In the user's units and direction; indices into `categories` if there are any.
    scores: Array
    direction: Direction
    categories: tuple[Any, ...] | None
    #: The dtype of the user's array, in which thresholds must work.
    dtype: np.dtype[Any]
    name: Any
    #: With ``nan_policy="available"``, the rows that have a score; `scores` has only those.
    is_observed: BoolArray | None = None
    #: Set if any score is censored. `scores` are then tied, and valid only as ranks.
    censored: CensoredRows | None = None

    def select_rows(self, rows: Array) -> Marker:
        """Keep the rows of a mask or of an array of indices."""
        is_observed = None
        if self.is_observed is not None:
            is_observed = self.is_observed[rows]
            rows = (np.cumsum(self.is_observed) - 1)[rows][is_observed]
        if self.censored is None:
            return self._replace(scores=self.scores[rows], is_observed=is_observed)
        # A subset is tied at its own limits.
        scores, censored = resolve_censored(self.censored.argument, self.censored.records[rows])
        return self._replace(scores=scores, is_observed=is_observed, censored=censored)


class Dataset(NamedTuple):
    """It may borrow the user's arrays, so a result keeps a `RankedSample` instead."""

    design: Design
    markers: tuple[Marker, ...]
    #: Set if ``y_true`` is an `Outcome`.
    outcome: RowData | None = None
    covariates: Covariates | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the markers are complete and their empirical curves are the estimates."""
        are_complete = all(marker.is_observed is None for marker in self.markers)
        return are_complete and self.outcome is None and self.covariates is None

    def select_rows(self, rows: Array) -> Dataset:
        """Keep the rows of a mask or of an array of indices."""
        return Dataset(
            self.design.select_rows(rows),
            tuple(marker.select_rows(rows) for marker in self.markers),
            None if self.outcome is None else self.outcome.select_rows(rows),
            None if self.covariates is None else self.covariates.select_rows(rows),
        )

    def select_marker(self, index: int) -> Dataset:
        """One marker on the rows that have it."""
        marker = self.markers[index]
        subset = self
        if marker.is_observed is not None:
            subset = self._replace(markers=()).select_rows(marker.is_observed)
        return subset._replace(markers=(marker._replace(is_observed=None),))

    def summarize(self, index: int | None = None) -> SampleSummary:
        """Describe the data of the marker at `index`, or of all markers."""
        markers = self.markers if index is None else [self.markers[index]]
        directions = tuple(marker.direction for marker in markers)
        summary = self.design.summarize(directions[0] if len(set(directions)) == 1 else directions)
        for marker in markers:
            if marker.censored is not None:
                counts = self.design.counts
                if counts is not None and marker.is_observed is not None:
                    counts = counts[marker.is_observed]
                censoring = marker.censored.summarize(marker.name, counts)
                summary = summary._replace(censoring=(*summary.censoring, censoring))
        if self.outcome is not None and isinstance(self.outcome, ReweightedRows):
            return self.outcome.summarize(self.design, summary)
        return summary

    def rank(self, index: int = 0, *, keep_rows: bool = False) -> RankedSample:
        """Rank one marker. With weights or clusters the rows are always kept, for resampling."""
        marker = self.markers[index]
        keep_rows = keep_rows or not self.design.is_exchangeable
        design = self.design.copy() if keep_rows else self.design
        values, negative, positive, score_indices, keys = rank.count_by_score(
            design, marker.scores, marker.direction, keep_rows
        )
        if keys is not None:
            keys = keys if marker.direction == "higher" else ~keys
            if marker.scores.dtype.kind == "u":
                keys = keys.view(np.uint64) ^ np.uint64(2**63)
        return RankedSample(
            values=values,
            negative=negative,
            positive=positive,
            design=design if keep_rows else None,
            score_indices=score_indices,
            integers=keys,
            categories=marker.categories,
            dtype=marker.dtype,
            direction=marker.direction,
            context=self.summarize(index)
            if marker.censored
            else design.summarize(marker.direction),
            name=marker.name,
            censored=marker.censored and marker.censored.extract_blocks(design),
        )


def read_directions(
    direction: Directions, marker_count: int, names: Iterable[Hashable] | None = None
) -> list[Direction]:
    """Return each marker's direction, from one for all, one for each, or a dict by `names`.

    A marker that the dict does not name has the default direction, "higher".
    """
    if isinstance(direction, str):
        return [check_direction(direction)] * marker_count
    # A pandas series whose index holds names is a mapping, whatever the order of its rows.
    if getattr(getattr(direction, "index", None), "inferred_type", None) == "string":
        direction = dict(cast(Any, direction))
    if isinstance(direction, Mapping):
        return _look_up_directions(direction, [None] * marker_count if names is None else [*names])
    if np.ndim(direction) != 1:
        return [check_direction(direction)] * marker_count
    if len(direction) != marker_count:
        raise InputError(
            t"{Parameter('direction')} has {len(direction)} entries for {marker_count} markers",
            parameter="direction",
            value=direction,
            hint="pass one for all, one for each, or a dict by marker name",
        )
    return [check_direction(item) for item in direction]


def _look_up_directions(
    direction_by_name: Mapping[Hashable, Direction], names: list[Hashable]
) -> list[Direction]:
    known_names = dict.fromkeys(name for name in names if name is not None)
    if unknown_names := [name for name in direction_by_name if name not in known_names]:
        raise InputError(
            t"{Parameter('direction')} names {format_values(unknown_names)}, which is not among "
            t"the markers",
            parameter="direction",
            value=unknown_names[0],
            hint=f"the markers are {format_values(known_names)}"
            if known_names
            else "the markers have no names, so pass a list in their order",
        )
    return [check_direction(direction_by_name.get(name, "higher")) for name in names]


#: Tied scores are valid only as ranks, and these analyses regress on them.
_REGRESSION_SUPPORT = Support(
    "an analysis with covariates or unverified subjects",
    frozenset(),
    "if all rows share one limit, analyze whether the score exceeds it",
)
_DEFAULT_SUPPORT = Support("this function", DESIGN_FEATURES)


def read_dataset(
    y_true: ColumnLike | Outcome,
    columns: Sequence[Column],
    options: InputOptions,
    support: Support = _DEFAULT_SUPPORT,
    *,
    require_both_classes: bool = True,
) -> Dataset:
    """Validate the marker `columns` jointly, and reject the data that `support` does not list."""
    features = options.features
    support.check([*features, y_true.feature] if isinstance(y_true, Outcome) else features)
    directions = read_directions(options.direction, len(columns), map(_get_name, columns))
    labels: ColumnLike | Column
    if isinstance(y_true, Outcome):
        outcome = y_true._read_columns(options.data, options.pos_label, options.neg_label)
        labels, pos_label, neg_label = outcome.positive, None, None
    else:
        labels, pos_label, neg_label, outcome = y_true, options.pos_label, options.neg_label, None
    is_available = "available" in features
    required_columns = _require_any_score(columns) if is_available else columns
    covariate_columns = []
    if options.covariates is not None:
        covariate_columns = read_covariate_columns("covariates", options.covariates, options.data)
        required_columns = [*required_columns, *covariate_columns]
    design, keep = read_design(
        labels,
        required_columns if outcome is None else [*required_columns, *outcome.columns],
        data=options.data,
        pos_label=pos_label,
        neg_label=neg_label,
        nan_policy="omit" if is_available else options.nan_policy,
        counts=options.counts,
        sample_weight=options.sample_weight,
        cluster=options.cluster,
        require_both_classes=require_both_classes and outcome is None,
    )
    outcome_data = None
    if outcome is not None:
        kept_columns = [column.select_rows(keep) for column in outcome.columns]
        design, outcome_data = outcome.bind(design, kept_columns)
    markers = tuple(
        _read_marker(column, keep, direction, design if is_available else None)
        for column, direction in zip(columns, directions, strict=True)
    )
    if any(map(_get_censored, markers)):
        support.check(["censored"])
        if covariate_columns or (isinstance(y_true, Outcome) and y_true.feature == "unverified"):
            _REGRESSION_SUPPORT.check(["censored"])
    covariates = encode_covariates(covariate_columns, keep) if covariate_columns else None
    return Dataset(design, markers, outcome_data, covariates)


def _require_any_score(columns: Sequence[Column]) -> list[Column]:
    """The columns, with a row missing only if it has no score at all."""
    masks = [column.missing for column in columns if column.missing is not None]
    have_same_length = len({len(mask) for mask in masks}) == 1
    has_no_score = (
        np.all(masks, axis=0) if len(masks) == len(columns) and have_same_length else None
    )
    return [column._replace(missing=has_no_score) for column in columns]


def _read_marker(
    column: Column, keep: BoolArray | None, direction: Direction, partial_design: Design | None
) -> Marker:
    """With `partial_design`, the kept rows may lack this marker's score."""
    is_observed = None
    if partial_design is not None and column.missing is not None:
        is_observed = ~(column.missing if keep is None else column.missing[keep])
        keep = ~column.missing if keep is None else keep & ~column.missing
        positive = partial_design.positive[is_observed] != 0
        if positive.all() or not positive.any():
            raise InputError(
                f"{column.argument} has no score for any "
                f"{'negative' if positive.any() else 'positive'} subject",
                parameter=column.parameter,
                hint="both classes are needed",
            )
        is_observed = None if is_observed.all() else is_observed
    scores, categories, censored = read_rank_scores(column.select_rows(keep))
    dtype = column.values.dtype
    if column.categories is not None or dtype.names:
        dtype = scores.dtype
    return Marker(scores, direction, categories, dtype, column.name, is_observed, censored)
