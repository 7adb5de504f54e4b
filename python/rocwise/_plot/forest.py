"""A table of AUCs as a forest plot."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocwise._curves.plot_options import Axes
from rocwise._data import read_column
from rocwise._data.arrays import Column
from rocwise._errors import InputError, Parameter
from rocwise._plot import style
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._results import Table
from rocwise._types import DataSource, FloatArray

MAX_ROWS = 200


def get_column_values(column: Column) -> list[Any]:
    """A column's values, with None where they are missing."""
    missing = np.zeros(len(column.values), np.bool_) if column.missing is None else column.missing
    return [
        None if is_missing else value if column.categories is None else column.categories[value]
        for value, is_missing in zip(column.values.tolist(), missing, strict=True)
    ]


def format_row_labels(markers: Sequence[object], groups: Sequence[object]) -> list[str]:
    return [
        ", ".join(escape_text(part, 48, 1) for part in row if part is not None)
        for row in zip(markers, groups, strict=True)
    ]


def compute_figure_size(labels: Sequence[str]) -> tuple[float, float]:
    """Return the size in inches that fits the longest label."""
    return 4.2 + 0.09 * max(map(len, labels)), 0.9 + 0.3 * len(labels)


def plot_forest(table: Table | DataSource, ax: Axes | None = None) -> Axes:
    """Draw each AUC of a table with its interval, in the table's order.

    Parameters
    ----------
    table : table, data frame or dict of columns
        What `auc_table` returns, or a selection from it: the columns ``marker``, ``group``,
        ``auc``, ``low`` and ``high``, in at most 200 rows.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> table = rw.auc_table([0, 0, 1, 1], {"a": [1, 3, 2, 4], "b": [1, 2, 3, 4]})
    >>> [text.get_text() for text in rw.plot_forest(table, Figure().subplots()).get_yticklabels()]
    ['a', 'b']
    """
    data = table._get_columns() if isinstance(table, Table) else table
    markers, groups, *numbers = (
        get_column_values(read_column("table", name, data))
        for name in ("marker", "group", "auc", "low", "high")
    )
    row_count = len(markers)
    if not 0 < row_count <= MAX_ROWS:
        raise InputError(
            t"a forest plot shows 1 to {MAX_ROWS} rows, but {Parameter('table')} has {row_count}",
            parameter="table",
            hint="select rows from table.to_pandas()" if row_count else None,
        )
    auc, low, high = np.array(numbers, dtype=np.float64)
    labels = format_row_labels(markers, groups)
    ax = style.prepare_axes(ax, compute_figure_size(labels))
    distinct_groups = list(dict.fromkeys(groups))
    colors = [style.COLORS[distinct_groups.index(group) % len(style.COLORS)] for group in groups]
    ax.axvline(0.5, **style.REFERENCE_LINE)
    draw_rows(ax, labels, np.array([auc, low, high]), colors)
    x_min = max(np.nanmin([*low, 0.5]) - 0.05, 0)
    ax.set(xlim=(x_min, 1), xlabel="Area under the ROC curve")
    add_fallback_fonts(ax)
    return ax


def draw_rows(ax: Axes, labels: Sequence[str], numbers: FloatArray, colors: Sequence[str]) -> None:
    """Draw labeled intervals from the top down. `numbers` has the values, then each limit."""
    (values, low, high), rows = numbers, np.arange(len(labels))
    ax.hlines(rows, low, high, colors=colors, linewidth=1.4)
    ax.scatter(values, rows, s=28, c=colors, marker="s", zorder=3, clip_on=False)
    ax.set_yticks(rows, labels)
    interval_labels = [
        "undefined" if np.isnan(row[0]) else "{:.3f} ({:.3f} to {:.3f})".format(*row)
        for row in zip(values, low, high, strict=True)
    ]
    right = ax.secondary_yaxis("right")
    right.set_yticks(rows, interval_labels, fontsize="small")
    for target_axes, spine in ((ax, "left"), (right, "right")):
        target_axes.tick_params(axis="y", length=0)
        target_axes.spines[spine].set_visible(False)
    ax.set_ylim(len(labels) - 0.4, -0.6)
