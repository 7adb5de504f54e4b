"""ROC curves."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Literal, Unpack

import numpy as np

from rocwise._curves.band import Band
from rocwise._curves.base import Curve
from rocwise._curves.plot_options import Axes, Color, LineProperties, Scale
from rocwise._data import check_choice, check_flag
from rocwise._errors import InputError, Parameter
from rocwise._inference.statistics import Criterion
from rocwise._plot import style
from rocwise._plot.cutpoints import OperatingPoint, find_operating_point
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._types import FloatArray, RandomState

_NORMAL_TICKS = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
#: The lower limit of a normal-deviate axis.
_NORMAL_AXIS_LIMIT = 0.002
#: Rates of 0 and 1 are clipped by this much, which is far outside a normal-deviate axis.
_NORMAL_CLIP = 1e-15
_MAX_OBSERVED_POINTS = 100


def plot_roc[Label: Hashable](
    curves: Curve | Iterable[Curve] | Mapping[Label, Curve],
    ax: Axes | None = None,
    *,
    band: bool | Literal["simultaneous"] | Band = False,
    cutpoint: bool | Criterion = False,
    threshold: Hashable = None,
    annotate: bool | None = None,
    interval: bool = False,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    scale: Scale = "linear",
    label: str | None = None,
    rng: RandomState = 0,
    **line: Unpack[LineProperties],
) -> Axes:
    """Draw one or several ROC curves.

    A rating fit also shows its observed operating points. Another call on the same axes adds
    curves in the next colors.

    Parameters
    ----------
    curves : Curve, list of Curve, or dict of them by label
        The curves to draw.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    band : bool, "simultaneous" or Band
        Shade each curve's 95% band, or one that `Curve.band` returned.
    cutpoint : bool or str
        Mark the optimal cut-point by Youden's index, or by another criterion of `Curve.cutpoint`.
    threshold : number or category, optional
        Mark this threshold instead.
    annotate : bool, optional
        Write the threshold beside its point; by default only for a single curve.
    interval : bool
        Give the AUC's default 95% interval in the legend.
    fpr, tpr : (low, high), optional
        Shade the partial AUC over one of these ranges, and give it in the legend.
    scale : {"linear", "normal"}
        On normal-deviate axes a binormal curve is a line of intercept a and slope b.
    label : str, optional
        The legend's text for a single curve, instead of its name and AUC.
    rng : int or numpy.random.Generator
        The seed of a band or an interval that resamples.
    **line
        Properties of ``matplotlib.lines.Line2D``, such as ``color``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> curve = rw.roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> ax = rw.plot_roc(curve, Figure().subplots(), band=True, cutpoint=True)
    >>> ax.get_legend().get_texts()[0].get_text()
    'acid_phosphatase, AUC 0.725'
    """
    named_curves = name_curves(curves)
    is_single = len(named_curves) == 1
    check_choice("scale", scale, ("linear", "normal"))
    if not is_single and label is not None:
        raise InputError(
            t"{Parameter('label')} applies to one curve, but there are {len(named_curves)}",
            parameter="label",
            value=label,
            hint="omit it, and pass the curves as a dict by label",
        )
    if not is_single and isinstance(band, Band):
        raise InputError(
            f"a Band applies to one curve, but there are {len(named_curves)}",
            parameter="band",
            hint=t"pass {Parameter('band', True)}, or draw each curve with its own Band",
        )
    if isinstance(band, str):
        check_choice("band", band, ("simultaneous",))
    elif not isinstance(band, Band):
        check_flag("band", band)
    interval = check_flag("interval", interval)
    ax = style.prepare_axes(ax, (4.2, 4.2))
    existing_count = sum(artist.get_gid() == "roc" for artist in ax.lines)
    if not existing_count:
        configure_roc_axes(ax, scale)
    grid = _build_grid(scale)

    for index, (name, curve) in enumerate(named_curves, existing_count):
        text = f"AUC {curve.auc:.3f}" if name is None else f"{name}, AUC {curve.auc:.3f}"
        if interval:
            auc = curve.auc_ci(rng=rng)
            text += f" ({auc.low:.3f} to {auc.high:.3f})"
        if fpr is not None or tpr is not None:
            text += f", partial {curve.partial_auc(fpr=fpr, tpr=tpr):.3f}"
        indices = style.downsample_line([(curve.fpr, grid), (curve.tpr, grid)])
        x, y = curve.fpr[indices], curve.tpr[indices]
        (artist,) = ax.plot(
            x,
            y,
            label=escape_text(text if label is None else label, 42),
            gid="roc",
            **style.get_line_style(index),
        )
        artist.update(dict(line))
        color = artist.get_color()
        if band is not False:
            limits = band
            if not isinstance(limits, Band):
                rates = None if scale == "linear" else grid[::32]
                limits = curve.band(simultaneous=band == "simultaneous", fpr=rates, rng=rng)
            alpha = 0.18 if is_single else 0.1
            ax.fill_between(limits.fpr, limits.low, limits.high, color=color, lw=0, alpha=alpha)
        if fpr is not None:
            ax.fill_between(*_clip_line(x, y, fpr), 0, color=color, lw=0, alpha=0.3)
        if tpr is not None:
            ax.fill_betweenx(*_clip_line(y, x, tpr), 1, color=color, lw=0, alpha=0.3)
        points = getattr(curve, "operating_points", None)
        if points is not None and len(points) <= _MAX_OBSERVED_POINTS:
            ax.plot(points.observed_fpr, points.observed_tpr, "s", color=color, ms=4.5, mfc="white")
        if point := find_operating_point(curve, cutpoint, threshold):
            _draw_point(ax, point, color, annotate=is_single if annotate is None else annotate)
    style.add_legend_inside(ax, "lower right")
    add_fallback_fonts(ax)
    return ax


def _draw_point(ax: Axes, point: OperatingPoint, color: Color, *, annotate: bool) -> None:
    x, y = 1 - point.specificity, point.sensitivity
    ax.plot(x, y, "o", color=color, ms=7, mec="white", zorder=4)
    if annotate:
        offset, alignment = (-6, "right") if x > 0.75 else (6, "left")
        ax.annotate(
            escape_text(point.rule),
            (x, y),
            (offset, -12 if y > 0.1 else 6),
            textcoords="offset points",
            ha=alignment,
            fontsize="small",
        )


def name_curves(curves: object) -> list[tuple[str | None, Curve]]:
    """Pair each curve with a name that distinguishes it in the legend."""
    items: Iterable[object]
    if isinstance(curves, Mapping):
        items = curves.values()
    else:
        items = curves if isinstance(curves, Iterable) else [curves]
    checked = [style.check_curve(item, "curves") for item in items]
    if not checked:
        raise InputError(
            t"{Parameter('curves')} is empty", parameter="curves", hint="pass at least one curve"
        )
    if isinstance(curves, Mapping):
        return list(zip(map(str, curves), checked, strict=True))
    names = list(map(style.get_marker_name, checked))
    if len(set(names)) < len(names):
        tags = [curve.method for curve in checked]
        if len(set(zip(names, tags, strict=True))) < len(checked):
            tags = [f"curve {index + 1}" for index in range(len(checked))]
        names = [f"{name} ({tag})" if name else tag for name, tag in zip(names, tags, strict=True)]
    return list(zip(names, checked, strict=True))


def _build_grid(scale: Scale) -> FloatArray:
    if scale == "linear":
        return style.UNIT_GRID
    from scipy.special import ndtr

    return np.asarray(ndtr(6 * style.UNIT_GRID - 3))


def configure_roc_axes(ax: Axes, scale: Scale) -> None:
    limits = (-0.015, 1.015)
    if scale == "normal":
        from scipy.special import ndtr, ndtri

        functions = (lambda rate: ndtri(np.clip(rate, _NORMAL_CLIP, 1 - _NORMAL_CLIP)), ndtr)
        ax.set_xscale("function", functions=functions)
        ax.set_yscale("function", functions=functions)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(_NORMAL_TICKS, [f"{tick:g}" for tick in _NORMAL_TICKS])
        limits = (_NORMAL_AXIS_LIMIT, 1 - _NORMAL_AXIS_LIMIT)
    ax.set(xlim=limits, ylim=limits, xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
    ax.set_box_aspect(1)
    ax.plot([0, 1], [0, 1], **style.REFERENCE_LINE)


def _clip_line(
    x: FloatArray, y: FloatArray, bounds: tuple[float, float]
) -> tuple[FloatArray, FloatArray]:
    """Return the part of a line where `x` lies within `bounds`."""
    is_inside = (x >= bounds[0]) & (x <= bounds[1])
    first, last = np.interp(bounds, x, y)
    return np.r_[bounds[0], x[is_inside], bounds[1]], np.r_[first, y[is_inside], last]
