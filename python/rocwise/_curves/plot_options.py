"""The types that `Curve.plot` and `plot_roc` share. Lazy aliases keep matplotlib optional."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

from rocwise._curves.band import Band
from rocwise._inference.statistics import Criterion
from rocwise._types import RandomState

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure
    import matplotlib.patheffects
    import matplotlib.typing

type Axes = matplotlib.axes.Axes
type Figure = matplotlib.figure.Figure
type Color = matplotlib.typing.ColorType
type LineStyle = matplotlib.typing.LineStyleType
type MarkerShape = matplotlib.typing.MarkerType
type MarkerSpacing = matplotlib.typing.MarkEveryType
type PathEffect = matplotlib.patheffects.AbstractPathEffect
type Scale = Literal["linear", "normal"]


class LineProperties(TypedDict, total=False):
    """Properties of ``matplotlib.lines.Line2D``, with their aliases."""

    alpha: float | None
    antialiased: bool
    clip_on: bool
    color: Color
    c: Color
    dash_capstyle: str
    dash_joinstyle: str
    dashes: Sequence[float]
    drawstyle: str
    ds: str
    fillstyle: str
    gapcolor: Color | None
    linestyle: LineStyle
    ls: LineStyle
    linewidth: float
    lw: float
    marker: MarkerShape
    markeredgecolor: Color
    mec: Color
    markeredgewidth: float
    mew: float
    markerfacecolor: Color
    mfc: Color
    markersize: float
    ms: float
    markevery: MarkerSpacing
    path_effects: list[PathEffect]
    rasterized: bool
    solid_capstyle: str
    solid_joinstyle: str
    visible: bool
    zorder: float


class RocPlotOptions(LineProperties, total=False):
    """The keywords of `plot_roc`."""

    band: bool | Literal["simultaneous"] | Band
    cutpoint: bool | Criterion
    threshold: Hashable
    annotate: bool | None
    interval: bool
    fpr: tuple[float, float] | None
    tpr: tuple[float, float] | None
    scale: Scale
    label: str | None
    rng: RandomState
