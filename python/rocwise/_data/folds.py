"""The folds of a cross-validation: the user's, or random ones."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rocwise._data.arrays import Column
from rocwise._data.columns import read_column
from rocwise._data.dataset import Dataset, InputOptions, read_dataset, read_directions
from rocwise._data.design import Design
from rocwise._data.labels import encode_groups
from rocwise._data.outcome import Outcome
from rocwise._data.support import Support
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._types import Array, ColumnLike, DataSource, IndexArray

MAX_FOLDS = 10_000


class Folds(NamedTuple):
    """At least two folds, each with both classes."""

    #: Each row's index into `labels`.
    codes: IndexArray
    labels: Sequence[Hashable]

    @classmethod
    def from_column(cls, column: Column, design: Design) -> Folds:
        """Validate a column that has the rows of `design`."""
        codes, labels = encode_groups(column)
        if not 2 <= len(labels) <= MAX_FOLDS:
            raise InputError(
                f"{column.argument} must have from 2 to {MAX_FOLDS:,} different values, but has "
                f"{len(labels):,}",
                parameter="folds",
                hint="pass the test fold of each row",
            )
        for name, rows in (("positive", design.positive != 0), ("negative", design.positive == 0)):
            is_absent = np.bincount(codes[rows], minlength=len(labels)) == 0
            if absent := [labels[index] for index in np.flatnonzero(is_absent)]:
                raise InputError(
                    t"{Parameter('folds')}: fold {format_values(absent)} has no {name} subject, "
                    t"so its AUC is undefined",
                    parameter="folds",
                    value=absent[0],
                    hint="cross-validate with stratified folds, and no more of them than the "
                    "smaller class has subjects",
                )
            if design.clusters is not None and np.ptp(design.clusters[rows]) == 0:
                raise InputError(
                    t"all {name} subjects are in one {Parameter('cluster')}",
                    parameter="cluster",
                    hint="an interval needs each class in at least two clusters",
                )
        return cls(codes, labels)

    def split_rows(self) -> list[Array]:
        """Return the row indices of each fold."""
        # NumPy sorts 16-bit keys in linear time.
        order = np.argsort(self.codes.astype(np.uint16), kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.codes))[:-1])

    def divides_clusters(self, design: Design) -> bool:
        """Whether a cluster has rows in several folds."""
        if design.clusters is None:
            return False
        by_cluster = np.empty(int(design.clusters.max()) + 1, np.uint32)
        by_cluster[design.clusters] = self.codes
        return bool((by_cluster[design.clusters] != self.codes).any())


def _encode_fold_column(folds: ColumnLike, data: DataSource | None) -> Column:
    """The folds as ordered categories, which `read_dataset` accepts as it does a marker."""
    column = read_column("folds", folds, data)
    is_present = None if column.missing is None else ~column.missing
    codes, labels = encode_groups(column.select_rows(is_present))
    values = np.zeros(len(column.values), np.int32)
    values[... if is_present is None else is_present] = codes
    return column._replace(values=values, categories=tuple(labels), ordered=True)


def read_dataset_with_folds(
    y_true: ColumnLike | Outcome,
    columns: Sequence[Column],
    folds: ColumnLike,
    options: InputOptions,
    support: Support,
) -> tuple[Dataset, Folds]:
    """`read_dataset` for out-of-fold scores."""
    names = [column.name for column in columns]
    directions = read_directions(options.direction, len(columns), names)
    fold_column = _encode_fold_column(folds, options.data)
    options = options._replace(direction=[*directions, "higher"])
    dataset = read_dataset(y_true, [*columns, fold_column], options, support)
    kept_column = fold_column._replace(values=dataset.markers[-1].scores, missing=None)
    validated = Folds.from_column(kept_column, dataset.design)
    return dataset._replace(markers=dataset.markers[:-1]), validated
