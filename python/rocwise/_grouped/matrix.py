"""Markers, design and groups, validated jointly."""

from typing import NamedTuple

import numpy as np

from rocwise._data import (
    Column,
    Design,
    InputOptions,
    check_direction,
    find_complete_rows,
    read_column,
    read_design,
    read_directions,
)
from rocwise._errors import InputError, Parameter
from rocwise._grouped.groups import Groups, encode_keys
from rocwise._grouped.markers import MarkerBlock, Markers
from rocwise._types import Array, BoolArray, ColumnLike, IndexArray

MAX_TABLE_ROWS = 50_000_000
#: Why a row has no AUC, indexed by 2 * (it has positives) + (it has negatives).
UNDEFINED_NOTES = np.array(
    ["no subjects", "only one class: no positives", "only one class: no negatives", None], object
)


class MarkerMatrix(NamedTuple):
    """Markers on the same rows, as the core takes them. The arrays may be the user's own."""

    design: Design
    blocks: list[MarkerBlock]
    #: For each marker, whether its direction is "lower".
    is_lower: BoolArray
    group_codes: IndexArray | None
    groups: Groups
    #: In each group, the rows left out for a missing label, count, weight or cluster.
    dropped_counts: Array

    @property
    def group_count(self) -> int:
        return self.groups.size

    def count_censored(self) -> dict[str, Array]:
        """Return the table's columns of censored and of tied subjects, if any marker has them."""
        if not any(block.censored_masks for block in self.blocks):
            return {}
        codes, counts = self.group_codes, self.design.counts
        codes = np.zeros(len(self.design.positive), np.uint32) if codes is None else codes
        totals = np.zeros((2, len(self.blocks), self.group_count), np.int64)
        for index, block in enumerate(self.blocks):
            for kind, mask in enumerate(block.censored_masks or ()):
                weights = None if counts is None else counts[mask]
                totals[kind, index] = np.bincount(codes[mask], weights, self.group_count)
        return {"n_censored": totals[0].ravel(), "n_tied": totals[1].ravel()}


def read_marker_matrix(
    y_true: ColumnLike, markers: Markers, keys: list[Column], options: InputOptions
) -> MarkerMatrix:
    """Validate all but the presence of the scores, which the core finds while it ranks them."""
    marker_count = len(markers.names)
    if isinstance(options.direction, str):
        is_lower = np.full(marker_count, check_direction(options.direction) == "lower")
    else:
        directions = read_directions(options.direction, marker_count, markers.names.tolist())
        is_lower = np.array(directions) == "lower"
    # A missing score drops its row for that marker alone.
    columns = [column._replace(missing=None) for column in markers.columns] + keys
    design, kept_rows = read_design(
        y_true,
        columns,
        data=options.data,
        pos_label=options.pos_label,
        neg_label=options.neg_label,
        nan_policy=options.nan_policy,
        counts=options.counts,
        sample_weight=options.sample_weight,
        cluster=options.cluster,
        require_both_classes=not keys,
    )
    if kept_rows is not None and options.nan_policy == "raise":
        markers.check_complete()

    codes, groups, dropped_counts = None, Groups([], []), np.array([design.n_dropped])
    if keys:
        keyed_rows = find_complete_rows(keys, options.nan_policy)
        codes, groups = encode_keys(keys, keyed_rows)
        dropped_counts = np.zeros(groups.size, np.int64)
        if kept_rows is not None:
            selection = slice(None) if keyed_rows is None else keyed_rows
            if design.n_dropped:
                dropped_codes = codes[_find_incomplete_rows(y_true, options)[selection]]
                dropped_counts = np.bincount(dropped_codes, minlength=groups.size)
            codes = codes[kept_rows[selection]]
    check_table_size(markers.parameter, marker_count, groups.size)
    blocks = markers.build_blocks(kept_rows, codes, groups.size)
    return MarkerMatrix(design, blocks, is_lower, codes, groups, dropped_counts)


def check_table_size(parameter: str, marker_count: int, group_count: int) -> None:
    if marker_count * group_count > MAX_TABLE_ROWS:
        raise InputError(
            f"{marker_count:,} markers in {group_count:,} groups exceed the limit of "
            f"{MAX_TABLE_ROWS:,} rows in a table",
            parameter=parameter,
            hint=t"pass fewer markers in {Parameter(parameter)} at a time",
        )


def _find_incomplete_rows(y_true: ColumnLike, options: InputOptions) -> BoolArray:
    """Return the rows that lack a label, count, weight or cluster."""
    columns = [read_column("y_true", y_true, options.data)]
    columns += [
        read_column(name, getattr(options, name), options.data) for name in options.features
    ]
    complete_rows = find_complete_rows(columns, "omit")
    return np.zeros(len(columns[0].values), np.bool_) if complete_rows is None else ~complete_rows
