"""Results with a row per item."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise._display import Summary, format_number, format_threshold, to_json_value
from rocwise._frozen import set_read_only
from rocwise._results.base import Result, result
from rocwise._results.export import build_pandas_frame, build_polars_frame
from rocwise._types import Array

# The libraries are optional, and annotations must resolve without them.
if TYPE_CHECKING:
    from pandas import DataFrame as PandasFrame
    from polars import DataFrame as PolarsFrame
else:
    from rocwise._types import FrameLike as PandasFrame
    from rocwise._types import FrameLike as PolarsFrame

#: A longer table prints only `_EDGE_ROW_COUNT` rows from each end.
_MAX_PRINTED_ROWS = 30
_EDGE_ROW_COUNT = 10


@result
class Tabular(Result):
    """A result with a row per item. Subclasses supply `_get_columns` and `_get_title`."""

    def _get_columns(self) -> Mapping[str, Array]:
        raise NotImplementedError

    def _get_title(self) -> str:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(next(iter(self._get_columns().values())))

    def to_dict(self) -> dict[str, Any]:
        """Return each column as a list, followed by the metadata, as values valid in strict JSON.

        The metadata are ``columns`` (their names), ``title``, ``method``, ``confidence_level``,
        ``notes`` and the sample summary. A metadata key that is also the name of a column gets the
        prefix ``table_``.
        """
        values: dict[str, Any] = dict(self._get_columns())
        metadata = {"columns": list(values), "title": self._get_title()}
        for key, value in (metadata | self._get_metadata() | self._get_context_values()).items():
            while key in values:
                key = f"table_{key}"
            values[key] = value
        return {name: to_json_value(value) for name, value in values.items()}

    def _get_metadata(self) -> dict[str, Any]:
        """Return the public fields that are not columns."""
        columns = self._get_columns()
        metadata = {
            name: value
            for name, value in self._get_public_values().items()
            if name not in columns and not isinstance(value, np.ndarray)
        }
        return metadata | {"notes": [note] if (note := metadata.get("note")) else []}

    def to_pandas(self) -> PandasFrame:
        """Return the columns as a pandas data frame. Values of mixed types become text."""
        return build_pandas_frame(self._get_columns())

    def to_polars(self) -> PolarsFrame:
        """Return the columns as a Polars data frame. Values of mixed types become text."""
        return build_polars_frame(self._get_columns())

    def _get_printed_columns(self) -> Mapping[str, Array]:
        return self._get_columns()

    def _build_summary(self) -> Summary:
        columns, row_count = self._get_printed_columns(), len(self)

        def format_row(index: int) -> list[str]:
            return [
                (format_threshold if name == "threshold" else format_number)(column[index])
                for name, column in columns.items()
            ]

        if row_count <= _MAX_PRINTED_ROWS:
            return Summary(self._get_title(), [*map(format_row, range(row_count))], list(columns))
        rows = [
            *map(format_row, range(_EDGE_ROW_COUNT)),
            ["..."] * len(columns),
            *map(format_row, range(row_count - _EDGE_ROW_COUNT, row_count)),
        ]
        return Summary(f"{self._get_title()} ({row_count} rows)", rows, list(columns))


@result
class Table(Tabular):
    """Named columns of equal length; ``table["auc"]`` and ``table.auc`` are read-only arrays."""

    title: str
    _data: Mapping[str, Array]
    notes: tuple[str, ...] = ()
    #: Of the intervals or tests, if there are any. Private, since a column may have these names.
    _method: str | None = None
    _confidence_level: float | None = None

    def __post_init__(self) -> None:
        for column in self._data.values():
            set_read_only(column)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.__post_init__()

    @property
    def columns(self) -> tuple[str, ...]:
        """The column names."""
        return tuple(self._data)

    def __getitem__(self, name: str) -> Array:
        if name not in self._data:
            raise KeyError(f"no column {name!r}; the columns are {', '.join(self._data)}")
        return self._data[name]

    def __getattr__(self, name: str) -> Array:
        columns: Mapping[str, Array] = vars(self).get("_data", {})
        if name not in columns:
            raise AttributeError(f"the table has no column or attribute {name!r}")
        return columns[name]

    def _get_columns(self) -> Mapping[str, Array]:
        return self._data

    def _get_title(self) -> str:
        return self.title

    def _get_metadata(self) -> dict[str, Any]:
        intervals = {"method": self._method, "confidence_level": self._confidence_level}
        return intervals | self._get_public_values()

    def _build_summary(self) -> Summary:
        return super()._build_summary()._replace(notes=self.notes)
