"""A dataset for each group, for analyses that are fitted to one group at a time."""

from collections.abc import Iterator

import numpy as np

from rocwise._data import (
    Column,
    Dataset,
    InputOptions,
    Support,
    find_complete_rows,
    read_column,
    read_dataset,
    read_directions,
)
from rocwise._data.outcome import Outcome
from rocwise._data.scores import read_numbers
from rocwise._grouped.groups import Groups, encode_keys
from rocwise._types import Array, ColumnLike, Directions


class GroupSplitter:
    """Without `keys`, all rows form one group."""

    def __init__(self, y_true: ColumnLike | Outcome, keys: list[Column], options: InputOptions):
        self._y_true, self._options = y_true, options
        self.groups, self._column = Groups([], []), None
        if keys:
            keyed_rows = find_complete_rows(keys, options.nan_policy)
            codes = np.zeros(len(keys[0].values), np.int64)
            rows = slice(None) if keyed_rows is None else keyed_rows
            codes[rows], self.groups = encode_keys(keys, keyed_rows)
            missing = None if keyed_rows is None else ~keyed_rows
            row_labels = next((key.row_labels for key in keys if key.row_labels is not None), None)
            self._column = Column(keys[0].argument, codes, missing, row_labels=row_labels)

    @property
    def has_keys(self) -> bool:
        return self._column is not None

    def read(self, columns: list[Column], direction: Directions, support: Support) -> Dataset:
        """The group codes are read as a last marker, so that they lose the same rows."""
        directions = read_directions(direction, len(columns), (item.name for item in columns))
        extra = [] if self._column is None else [self._column]
        options = self._options._replace(direction=[*directions, "higher"] if extra else directions)
        return read_dataset(
            self._y_true, columns + extra, options, support, require_both_classes=not extra
        )

    def split(self, dataset: Dataset) -> Iterator[Dataset]:
        """Each group's rows of a dataset from `read`."""
        if self._column is None:
            yield dataset
            return
        codes, dataset = dataset.markers[-1].scores, dataset._replace(markers=dataset.markers[:-1])
        sizes = np.bincount(codes, minlength=self.groups.size)
        dropped_counts = np.zeros_like(sizes)
        if dataset.design.n_dropped:
            dropped_counts = self._count_nonzero_rows(self._column) - sizes
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes[:-1]))
        for rows, dropped_count in zip(groups, dropped_counts.tolist(), strict=True):
            subset = dataset.select_rows(rows)
            yield subset._replace(design=subset.design._replace(n_dropped=dropped_count))

    def _count_nonzero_rows(self, group_column: Column) -> Array:
        """The rows of each group, without those of count or weight 0, which are not dropped."""
        options = self._options
        is_counted = np.ones(len(group_column.values), np.bool_)
        if group_column.missing is not None:
            is_counted &= ~group_column.missing
        for name, value in (("counts", options.counts), ("sample_weight", options.sample_weight)):
            if value is not None:
                column = read_column(name, value, options.data)
                is_present = is_counted if column.missing is None else is_counted & ~column.missing
                is_counted[is_present.copy()] = read_numbers(column.select_rows(is_present)) != 0
        return np.bincount(group_column.values[is_counted], minlength=self.groups.size)
