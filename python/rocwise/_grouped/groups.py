"""The groups that ``by=`` defines."""

from typing import NamedTuple

import numpy as np

from rocwise._data import Column, encode_groups, read_column, read_columns
from rocwise._data.labels import encode_dense
from rocwise._grouped.markers import build_label_array
from rocwise._types import Array, BoolArray, ColumnLike, ColumnsLike, DataSource, IndexArray


class Groups(NamedTuple):
    """The combinations of key values that occur, in sorted order."""

    #: The name of each key; its position if it has none.
    key_names: list[object]
    #: For each key, its value in each group.
    key_values: list[Array]

    @property
    def size(self) -> int:
        return len(self.key_values[0]) if self.key_values else 1

    def build_labels(self) -> Array:
        """Return each group's label: None without keys, and a tuple for several keys."""
        match self.key_values:
            case []:
                return np.array([None])
            case [values]:
                return values
        labels = zip(*(values.tolist() for values in self.key_values), strict=True)
        return np.fromiter(labels, object, self.size)

    def build_key_columns(self, marker_count: int, reserved: set[str]) -> dict[str, Array]:
        """Return a table's column for each of several keys, under a name not in `reserved`."""
        columns: dict[str, Array] = {}
        if len(self.key_names) > 1:
            for key_name, values in zip(self.key_names, self.key_values, strict=True):
                name = key_name if isinstance(key_name, str) else f"by_{key_name}"
                while name in reserved or name in columns:
                    name = f"by_{name}"
                # Labels of these types have a NumPy dtype that holds them exactly.
                if set(map(type, values)) in ({float}, {bool}):
                    values = np.array(values.tolist())
                columns[name] = np.tile(values, marker_count)
        return columns


def read_keys(by: ColumnLike | ColumnsLike | None, data: DataSource | None) -> list[Column]:
    """Read the columns of `by`. A list may hold labels, column names or whole columns."""
    if by is None:
        return []
    if isinstance(by, list | tuple) and by:
        if len(getattr(by[0], "shape", ())) == 1:
            return [read_column(f"by (column {index})", key) for index, key in enumerate(by)]
        if data is not None and isinstance(by[0], str):
            labels = read_column("by", by)
            # Names do not repeat, and labels that never did would leave one row in each group.
            if len(labels.categories or ()) < len(by):
                return [labels]
    return read_columns("by", by, data)


def encode_keys(keys: list[Column], rows: BoolArray | None) -> tuple[IndexArray, Groups]:
    """Return the group index of each of `rows`, in which no key is missing, and the groups."""
    codes, labels = encode_groups(keys[0].select_rows(rows))
    key_values = [build_label_array(labels)]
    for key in keys[1:]:
        key_codes, labels = encode_groups(key.select_rows(rows))
        label_count = np.uint64(len(labels))
        codes, combinations = encode_dense(codes.astype(np.uint64) * label_count + key_codes)
        outer_indices, label_indices = np.divmod(combinations, label_count)
        key_values = [values[outer_indices] for values in key_values]
        key_values.append(build_label_array(labels)[label_indices])
    names = [index if key.name is None else key.name for index, key in enumerate(keys)]
    return codes, Groups(names, key_values)
