"""What the figures share: colors, axes, legends and downsampling."""

from collections.abc import Iterable
from typing import Literal, cast

import numpy as np

from rocwise._curves.base import Curve
from rocwise._curves.plot_options import Axes, LineProperties, LineStyle
from rocwise._errors import Function, InputTypeError, Parameter
from rocwise._extras import import_optional
from rocwise._types import Array, FloatArray

#: Okabe and Ito's colorblind-safe palette, without its yellow, which has low contrast on white.
COLORS: tuple[str, ...] = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
)
NEGATIVE_COLOR, POSITIVE_COLOR = COLORS[:2]
REFERENCE_LINE: LineProperties = {"color": "0.6", "linewidth": 0.8, "linestyle": ":", "zorder": 1}
#: Dash patterns distinguish lines in grayscale.
LINE_STYLES: tuple[LineStyle, ...] = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)), (0, (1.2, 1.2)))
#: Grid steps along an axis: finer than the pixels of a 6-inch figure at 600 dpi.
RESOLUTION = 4096
UNIT_GRID = np.linspace(0, 1, RESOLUTION + 1)


def get_line_style(index: int) -> LineProperties:
    """The properties of a figure's curve at `index`."""
    color, dashes = COLORS[index % len(COLORS)], LINE_STYLES[index % len(LINE_STYLES)]
    return {"color": color, "linestyle": dashes, "linewidth": 1.6, "zorder": 3}


def prepare_axes(ax: Axes | None, figure_size: tuple[float, float]) -> Axes:
    """Return `ax`, or the axes of a new figure, without the top and right spines."""
    if ax is None:
        pyplot = import_optional("matplotlib.pyplot", "plotting", "plot")
        ax = cast(Axes, pyplot.subplots(figsize=figure_size, layout="constrained")[1])
    elif not hasattr(ax, "spines"):
        raise InputTypeError(
            t"{Parameter('ax')} must be one matplotlib Axes or None, not {type(ax).__name__}",
            parameter="ax",
            value=ax,
        )
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def add_legend_inside(ax: Axes, location: Literal["best", "lower right", "upper left"]) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc=location, frameon=False, fontsize="small").set_in_layout(False)


def add_legend_above(ax: Axes) -> None:
    """Add a legend above the axes, where it covers no data, with the cut-point last."""
    entries = zip(*ax.get_legend_handles_labels(), strict=True)
    handles, labels = zip(*sorted(entries, key=lambda item: item[1].startswith("Cut")), strict=True)
    ax.legend(
        handles,
        labels,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        frameon=False,
        fontsize="small",
        ncols=3 if len("".join(labels)) <= 53 else 2,
        columnspacing=1,
        handlelength=1.5,
        borderaxespad=0,
    )


def downsample_line(coordinates: Iterable[tuple[Array, FloatArray]]) -> Array:
    """Return the indices that draw a monotone line, given each ascending coordinate and its grid.

    The points on both sides of every grid line are kept, so each other point shares a grid cell
    with its kept neighbors. The cost is a binary search for each grid line.
    """
    indices = []
    for values, grid in coordinates:
        size = len(values)
        if size <= RESOLUTION:
            return np.arange(size)
        after = np.r_[np.searchsorted(values, grid), np.searchsorted(values, grid, "right")]
        indices += [after - 1, after, np.array([0, size - 1])]
    return np.unique(np.concatenate(indices).clip(0, size - 1))


def check_curve(curve: object, parameter: str = "curve") -> Curve:
    if not isinstance(curve, Curve):
        raise InputTypeError(
            f"expected a curve, not {type(curve).__name__}",
            parameter=parameter,
            value=curve,
            hint=t"pass the result of a function such as {Function('roc')}",
        )
    return curve


def get_marker_name(curve: Curve) -> str | None:
    name = curve._marker_name
    return None if name is None else str(name)
