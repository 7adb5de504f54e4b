"""Figures along a marker's own scale."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from rocwise._curves.base import Curve
from rocwise._curves.plot_options import Axes
from rocwise._data import check_count, check_flag
from rocwise._display import format_number
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.statistics import Criterion
from rocwise._plot import style
from rocwise._plot.cutpoints import OperatingPoint, find_operating_point
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._types import FloatArray

#: Up to this many distinct scores, each has its own bar.
_MAX_BARS = 12
#: The axis ends at most this many times the middle 90% of the scores beyond that range.
_OUTLIER_FENCE = 5
_MAX_QQ_POINTS = 1000
_CLASS_NAMES = ("Positive", "Negative")


class _ScoreCounts(NamedTuple):
    """The distinct scores behind a curve, ascending in the user's units."""

    values: FloatArray
    negative: FloatArray
    positive: FloatArray
    #: If there are any, `values` are their indices.
    categories: tuple[Any, ...] | None

    @classmethod
    def from_curve(cls, curve: Curve) -> _ScoreCounts:
        sample = style.check_curve(curve)._ranked
        if sample is None:
            raise InputError(
                "this figure shows observed scores, but the curve was not estimated from data",
                parameter="curve",
                hint=t"draw it with {Function('plot_roc')}",
            )
        order = slice(None, None, int(sample.sign))
        values = sample.values if sample.sign > 0 else -sample.values[order]
        return cls(values, sample.negative[order], sample.positive[order], sample.categories)

    def compute_limits(self, log: bool | None) -> tuple[float, float, bool]:
        """Return axis limits that exclude extreme outliers, and whether the axis is logarithmic."""
        first, last = np.searchsorted(self.values, [-1e300, 1e300])
        values = self.values[first:last]
        if not len(values):
            raise InputError(
                "every score is infinite or beyond 1e300, so no axis can show them",
                parameter="curve",
                hint=t"draw the curve with {Function('plot_roc')}",
            )
        cumulative = np.cumsum(self.negative[first:last] + self.positive[first:last])
        low, median, high = values[
            np.searchsorted(cumulative, np.array([0.05, 0.5, 0.95]) * cumulative[-1])
        ]
        if log is None:
            is_skewed = high - median > 4 * (median - low) and high > 10 * low
            log = bool(
                values[0] > 0 and len(values) > _MAX_BARS and is_skewed and not self.categories
            )
        elif check_flag("log", log) and (values[0] <= 0 or self.categories):
            actual = "are categories" if self.categories else f"include {values[0]:g}"
            raise InputError(
                t"{Parameter('log', True)} needs positive numbers, but the scores {actual}",
                parameter="log",
                value=log,
                hint=t"pass {Parameter('log', False)}",
            )
        if log or low == high:
            return values[0], values[-1], log
        margin = _OUTLIER_FENCE * (high - low)
        inside = values[
            np.searchsorted(values, low - margin) : np.searchsorted(values, high + margin)
        ]
        return inside[0], inside[-1], log

    def locate_threshold(self, point: OperatingPoint, curve: Curve) -> float:
        """Return the threshold's coordinate; for a category, that of its positive-side edge."""
        if self.categories is None or point.threshold not in self.categories:
            return float(point.threshold)
        return self.categories.index(point.threshold) + (
            -0.5 if curve.direction == "lower" else 0.5
        )


def _format_class_label(curve: Curve, names: tuple[str, str], is_positive: bool) -> str:
    if not isinstance(names, tuple | list) or len(names) != 2:
        raise InputError(
            t"{Parameter('class_names')} must be two names, that of the positive class first",
            parameter="class_names",
            value=names,
        )
    size = curve.n_positive if is_positive else curve.n_negative
    return f"{escape_text(names[not is_positive], 30, 2)} (n = {size:,})"


def _configure_score_axis(
    ax: Axes, curve: Curve, scores: _ScoreCounts, log: bool, label_suffix: str = ""
) -> None:
    ax.set_xlabel(escape_text(style.get_marker_name(curve) or "Score") + label_suffix)
    if log:
        ax.set_xscale("log")
        if scores.values[-1] < 1000 * scores.values[0]:
            from matplotlib.ticker import LogLocator

            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")
    if scores.categories is not None:
        ticks = np.unique(np.linspace(0, len(scores.categories) - 1, 2 * _MAX_BARS).round())
        labels = [escape_text(scores.categories[int(tick)], 20, 2) for tick in ticks]
        is_crowded = len(labels) * max(map(len, labels)) > 45
        rotation, alignment = (35, "right") if is_crowded else (0, "center")
        ax.set_xticks(ticks, labels, rotation=rotation, ha=alignment)


def _draw_threshold(ax: Axes, point: OperatingPoint | None, x: float) -> None:
    if point is not None and math.isfinite(x):
        label = escape_text(f"Cut-point: {point.rule}", 30)
        ax.axvline(x, color="black", linestyle="--", linewidth=1, label=label)


def plot_distributions(
    curve: Curve,
    ax: Axes | None = None,
    *,
    cutpoint: bool | Criterion = True,
    threshold: Hashable = None,
    bins: int | None = None,
    log: bool | None = None,
    class_names: tuple[str, str] = _CLASS_NAMES,
) -> Axes:
    """Draw the scores of the positive class above those of the negative.

    Heights are proportions of each class. No bin straddles the cut-point. The axis omits infinite
    scores and extreme outliers, and its label gives their percentage.

    Parameters
    ----------
    curve : Curve
        Any curve that was estimated from data.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    cutpoint : bool or str
        Mark the optimal cut-point by Youden's index, or by another criterion of `Curve.cutpoint`.
    threshold : number or category, optional
        Mark this threshold instead.
    bins : int, optional
        The approximate number of bins. By default a marker with few distinct scores has a bar for
        each.
    log : bool, optional
        Use a logarithmic axis; by default for positive scores with a long upper tail.
    class_names : (str, str)
        The legend's names of the positive and the negative class.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> curve = rw.roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> rw.plot_distributions(curve, Figure().subplots()).get_xlabel()
    'acid_phosphatase'
    """
    scores, point = _ScoreCounts.from_curve(curve), find_operating_point(curve, cutpoint, threshold)
    low, high, log = scores.compute_limits(log)
    position = scores.locate_threshold(point, curve) if point else math.nan
    inside = slice(
        np.searchsorted(scores.values, low), np.searchsorted(scores.values, high, "right")
    )
    values = scores.values[inside]
    has_bar_per_score = len(values) == 1 or (
        bins is None and not log and _fits_bar_per_score(values, scores)
    )
    if not has_bar_per_score:
        row_count = (curve.n_positive or 0) + (curve.n_negative or 0)
        bin_count = min(round(3.5 * row_count ** (1 / 3)), 80) if bins is None else bins
        edges = _compute_bin_edges(values, check_count("bins", bin_count, 1, 10_000), position, log)
        # A score that equals the threshold is negative, so it joins the bin on that side.
        starts = np.searchsorted(values, edges, "left" if curve.direction == "lower" else "right")
        starts[[0, -1]] = 0, len(values)

    ax = style.prepare_axes(ax, (5.2, 3.6))
    for positive, weights in ((True, scores.positive), (False, scores.negative)):
        proportions = weights[inside] * ((1 if positive else -1) / weights.sum())
        properties: dict[str, Any] = {
            "color": style.POSITIVE_COLOR if positive else style.NEGATIVE_COLOR,
            "label": _format_class_label(curve, class_names, positive),
        }
        if has_bar_per_score:
            ax.bar(
                values,
                proportions,
                0.8 * (np.diff(values).min() if len(values) > 1 else 1),
                **properties,
            )
        else:
            heights = np.diff(np.r_[0, np.cumsum(proportions)][starts])
            ax.bar(
                edges[:-1], heights, np.diff(edges), align="edge", ec="white", lw=0.4, **properties
            )
    ax.axhline(0, color="black", linewidth=0.8)
    _draw_threshold(ax, point, position)
    total = scores.negative.sum() + scores.positive.sum()
    omitted = 1 - (scores.negative[inside].sum() + scores.positive[inside].sum()) / total
    has_omitted = len(values) < len(scores.values)
    label_suffix = (
        f" ({format_number(100 * omitted, 2)}% lie beyond the axis)" if has_omitted else ""
    )
    _configure_score_axis(ax, curve, scores, log, label_suffix)
    if has_bar_per_score and scores.categories is None:
        ax.set_xticks(values)
    ax.yaxis.set_major_formatter(lambda proportion, _: f"{round(100 * abs(proportion), 6):g}%")
    ax.set_ylabel("Share of the class")
    style.add_legend_above(ax)
    add_fallback_fonts(ax)
    return ax


def _fits_bar_per_score(values: FloatArray, scores: _ScoreCounts) -> bool:
    """Whether there are few scores, spaced evenly enough for each bar to be seen."""
    if scores.categories is not None:
        return len(values) <= 2 * _MAX_BARS
    if len(values) > _MAX_BARS:
        return False
    return bool(np.ptp(values) <= 3 * _MAX_BARS * np.diff(values).min())


def _compute_bin_edges(
    values: FloatArray, bin_count: int, threshold: float, log: bool
) -> FloatArray:
    """Return about `bin_count` equal bins over `values`, with an edge at `threshold`."""
    low, high = values[0], values[-1]
    anchor, is_threshold_inside = (threshold, True) if low <= threshold <= high else (low, False)
    if log:
        low, high, start = np.log([low, high, anchor])
    else:
        start = anchor
    width = (high - low) / bin_count
    if not log and (values[:1000] % 1 == 0).all():
        # Otherwise some bins would contain one integer more than others.
        width, start = np.ceil(width), start if is_threshold_inside else start - 0.5
    steps = np.arange(math.floor((low - start) / width), math.ceil((high - start) / width) + 1)
    return np.asarray(anchor * np.exp(width * steps) if log else start + width * steps)


def plot_thresholds(
    curve: Curve,
    ax: Axes | None = None,
    *,
    cutpoint: bool | Criterion = True,
    threshold: Hashable = None,
    log: bool | None = None,
) -> Axes:
    """Draw sensitivity and specificity against the threshold.

    A model of continuous scores gives its smooth rates, and any other curve the observed ones.

    Parameters
    ----------
    curve : Curve
        Any curve that was estimated from data.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    cutpoint : bool or str
        Mark the optimal cut-point by Youden's index, or by another criterion of `Curve.cutpoint`.
    threshold : number or category, optional
        Mark this threshold instead.
    log : bool, optional
        Use a logarithmic axis; by default for positive scores with a long upper tail.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> curve = rw.roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> ax = rw.plot_thresholds(curve, Figure().subplots())
    >>> ax.get_legend_handles_labels()[1]
    ['Sensitivity', 'Specificity', 'Cut-point: > 66.5']
    """
    scores, point = _ScoreCounts.from_curve(curve), find_operating_point(curve, cutpoint, threshold)
    low, high, log = scores.compute_limits(log)
    margin = (high - low) / 30 or 0.5
    grid = (
        np.geomspace(low / 1.1, high * 1.1, style.RESOLUTION)
        if log
        else np.linspace(low - margin, high + margin, style.RESOLUTION)
    )
    if hasattr(curve, "rates") and not hasattr(curve, "operating_points"):
        sensitivity, specificity = curve.rates(grid)
    else:
        below = np.searchsorted(scores.values, grid, "right")
        positive, negative = (
            np.r_[0, np.cumsum(weights)][below] / weights.sum()
            for weights in (scores.positive, scores.negative)
        )
        is_higher = curve.direction == "higher"
        sensitivity, specificity = (
            (1 - positive, negative) if is_higher else (positive, 1 - negative)
        )
    ax = style.prepare_axes(ax, (5.2, 3.6))
    ax.plot(grid, sensitivity, color=style.POSITIVE_COLOR, label="Sensitivity")
    ax.plot(
        grid, specificity, color=style.NEGATIVE_COLOR, label="Specificity", ls=style.LINE_STYLES[1]
    )
    _draw_threshold(ax, point, scores.locate_threshold(point, curve) if point else math.nan)
    _configure_score_axis(ax, curve, scores, log, " threshold")
    ax.set(ylim=(-0.015, 1.015), ylabel="Rate")
    style.add_legend_above(ax)
    add_fallback_fonts(ax)
    return ax


def plot_qq(
    curve: Curve, ax: Axes | None = None, *, class_names: tuple[str, str] = _CLASS_NAMES
) -> Axes:
    """Draw each class's scores against normal quantiles.

    The i-th of n scores stands at ``Phi^-1((i - 1/2) / n)``, and each line is the normal
    distribution with that class's mean and standard deviation. A binormal curve with a transform
    shows the transformed scores. Of a class above 1,000, quantiles at even steps are drawn.

    Parameters
    ----------
    curve : Curve
        Any curve that was estimated from data.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    class_names : (str, str)
        The legend's names of the positive and the negative class.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> curve = rw.binormal_roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> len(rw.plot_qq(curve, Figure().subplots()).lines[0].get_xdata())
    20
    """
    from scipy import special

    scores, name = _ScoreCounts.from_curve(curve), style.get_marker_name(curve) or "Score"
    values = scores.values
    if scores.categories is not None or not np.isfinite(values[[0, -1]]).all():
        raise InputError(
            "a normal Q-Q plot needs scores that are finite numbers",
            parameter="curve",
            hint=t"use {Function('plot_distributions')}",
        )
    if curve.censoring or getattr(curve, "zero_proportions", None):
        raise InputError(
            "a normal Q-Q plot does not support censored or zero-inflated scores",
            parameter="curve",
            hint=t"use {Function('plot_distributions')}",
        )
    if (exponent := getattr(curve, "boxcox_lambda", None)) is not None:
        values = special.boxcox(values, exponent)
        name = f"log {name}" if exponent == 0 else f"{name}, Box-Cox power {exponent:.2f}"
    ax = style.prepare_axes(ax, (4.6, 3.8))
    for positive, weights in ((True, scores.positive), (False, scores.negative)):
        size = (curve.n_positive if positive else curve.n_negative) or 0
        proportions = (np.arange(min(size, _MAX_QQ_POINTS)) + 0.5) / size
        if size > _MAX_QQ_POINTS:
            end = special.ndtri(0.5 / size)
            proportions = (
                np.floor(special.ndtr(np.linspace(end, -end, len(proportions))) * size) + 0.5
            ) / size
        cumulative, normal = np.cumsum(weights), special.ndtri(proportions)
        observed = values[np.searchsorted(cumulative, proportions * cumulative[-1])]
        color, marker = (style.POSITIVE_COLOR, "o") if positive else (style.NEGATIVE_COLOR, "^")
        ax.plot(
            normal,
            observed,
            marker,
            color=color,
            ms=3.5,
            label=_format_class_label(curve, class_names, positive),
        )
        mean = values @ weights / cumulative[-1]
        variance = (values - mean) ** 2 @ weights / cumulative[-1] * size / max(size - 1, 1)
        ax.plot(normal[[0, -1]], mean + math.sqrt(variance) * normal[[0, -1]], color=color, lw=0.9)
    ax.set(xlabel="Normal quantile", ylabel=escape_text(name))
    style.add_legend_inside(ax, "upper left")
    add_fallback_fonts(ax)
    return ax
