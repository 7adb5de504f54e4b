"""The time-dependent AUC against the horizon."""

import numpy as np

from rocwise._curves.plot_options import Axes
from rocwise._data import check_flag, read_column
from rocwise._errors import Function, InputError, Parameter
from rocwise._plot import style
from rocwise._plot.forest import format_row_labels, get_column_values
from rocwise._plot.text import add_fallback_fonts
from rocwise._results import Table
from rocwise._types import DataSource

MAX_LINES = len(style.COLORS) * len(style.LINE_STYLES)
#: With more horizons than this, the points are not marked.
_MAX_MARKED_POINTS = 25


def plot_auc_by_horizon(
    table: Table | DataSource, ax: Axes | None = None, *, intervals: bool = True
) -> Axes:
    """Draw the time-dependent AUC against the horizon, with a line for each marker and group.

    Parameters
    ----------
    table : table, data frame or dict of columns
        What `auc_table` returns for a `SurvivalOutcome` with a sequence of horizons, or a selection
        from it with at most 28 lines.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    intervals : bool
        Shade the pointwise intervals.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> outcome = rw.SurvivalOutcome([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 0], horizon=[3, 4])
    >>> table = rw.auc_table(outcome, [9, 5, 4, 6, 2, 1])
    >>> rw.plot_auc_by_horizon(table, Figure().subplots()).get_xlabel()
    'Horizon'
    """
    check_flag("intervals", intervals)
    if isinstance(table, Table) and "horizon" not in table.columns:
        raise InputError(
            t"{Parameter('table')} has no column 'horizon'",
            parameter="table",
            hint=t"pass {Function('auc_table')} a SurvivalOutcome with a sequence of horizons",
        )
    data = table._get_columns() if isinstance(table, Table) else table
    markers, groups, *numbers = (
        get_column_values(read_column("table", name, data))
        for name in ("marker", "group", "horizon", "auc", "low", "high")
    )
    rows_by_line: dict[tuple[object, object], list[int]] = {}
    for row, line in enumerate(zip(markers, groups, strict=True)):
        rows_by_line.setdefault(line, []).append(row)
    if not 0 < len(rows_by_line) <= MAX_LINES:
        raise InputError(
            t"the plot shows 1 to {MAX_LINES} lines, but {Parameter('table')} has "
            t"{len(rows_by_line)} combinations of marker and group",
            parameter="table",
            hint="select rows from table.to_pandas()" if rows_by_line else None,
        )
    values, ax = np.array(numbers, dtype=np.float64), style.prepare_axes(ax, (5.6, 3.8))
    labels = format_row_labels(*zip(*rows_by_line, strict=True))
    ax.axhline(0.5, **style.REFERENCE_LINE)
    for index, (rows, label) in enumerate(zip(rows_by_line.values(), labels, strict=True)):
        horizon, auc, low, high = values[:, sorted(rows, key=values[0].__getitem__)]
        color = style.COLORS[index % len(style.COLORS)]
        ax.plot(
            horizon,
            auc,
            color=color,
            linestyle=style.LINE_STYLES[index % len(style.LINE_STYLES)],
            marker="o" if len(rows) <= _MAX_MARKED_POINTS else "",
            markersize=3.5,
            label=None if list(rows_by_line) == [(0, None)] else label,
        )
        if intervals:
            ax.fill_between(horizon, low, high, color=color, alpha=0.15, linewidth=0)
    y_min = max(np.nanmin([*values[2 if intervals else 1], 0.5]) - 0.1, 0)
    ax.set(ylim=(y_min, 1), xlabel="Horizon", ylabel="Time-dependent AUC")
    style.add_legend_inside(ax, "lower right")
    add_fallback_fonts(ax)
    return ax
