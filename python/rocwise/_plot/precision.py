"""Precision-recall curves and decision curves."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from rocwise._curves.base import Curve
from rocwise._curves.plot_options import Axes, LineProperties
from rocwise._curves.precision import PrecisionCurve
from rocwise._data import check_flag
from rocwise._plot import style
from rocwise._plot.roc import name_curves
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._tables.net_benefit import estimate_net_benefit
from rocwise._types import ColumnLike, ColumnsLike, DataSource, FloatArray, Labels, NanPolicy


def plot_precision_recall[Label: Hashable](
    curves: Curve | Iterable[Curve] | Mapping[Label, Curve],
    ax: Axes | None = None,
    *,
    prevalence: float | None = None,
    **line: Unpack[LineProperties],
) -> Axes:
    """Draw the precision against the recall, with a dotted line at the prevalence.

    An empirical curve is drawn as the steps whose area is its average precision.

    Parameters
    ----------
    curves : Curve, list of Curve, or dict of them by label
        The curves to draw.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    prevalence : float, optional
        By default that of each curve's sample.
    **line
        Properties of ``matplotlib.lines.Line2D``, such as ``color``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> ax = rw.plot_precision_recall(rw.roc([0, 0, 1, 1], [1, 3, 2, 4]), Figure().subplots())
    >>> ax.get_legend().get_texts()[0].get_text()
    'AP 0.833'
    """
    named_curves = name_curves(curves)
    precision_curves = [PrecisionCurve.create(curve._fit, prevalence) for _, curve in named_curves]
    ax = style.prepare_axes(ax, (4.2, 4.2))
    existing_count = sum(artist.get_gid() == "precision-recall" for artist in ax.lines)
    for index, ((name, curve), model) in enumerate(
        zip(named_curves, precision_curves, strict=True), existing_count
    ):
        is_empirical = hasattr(type(curve), "average_precision")
        recall, precision = _compute_line(curve, model)
        text = name
        if is_empirical:
            area = np.diff(curve.tpr) @ np.nan_to_num(
                model.compute_precision(curve.fpr[1:], curve.tpr[1:])
            )
            text = ", ".join(filter(None, [name, f"AP {area:.3f}"]))
        (artist,) = ax.plot(
            recall,
            precision,
            drawstyle="steps-pre" if is_empirical else "default",
            label=text and escape_text(text, 42),
            gid="precision-recall",
            **style.get_line_style(index),
        )
        artist.update(dict(line))
    for value in sorted({round(model.prevalence, 4) for model in precision_curves}):
        ax.axhline(value, **style.REFERENCE_LINE)
    limits = (-0.015, 1.015)
    ax.set(xlim=limits, ylim=limits, xlabel="Recall (sensitivity)", ylabel="Precision (PPV)")
    ax.set_box_aspect(1)
    style.add_legend_inside(ax, "best")
    add_fallback_fonts(ax)
    return ax


def _compute_line(curve: Curve, model: PrecisionCurve) -> tuple[FloatArray, FloatArray]:
    """The recall and the precision, extended to a recall of 0."""
    indices = style.downsample_line([(curve.tpr, style.UNIT_GRID)])
    indices = indices[curve.tpr[indices] > 0]
    precision = model.compute_precision(curve.fpr[indices], curve.tpr[indices])
    return np.r_[0.0, curve.tpr[indices]], np.r_[precision[0], precision]


def plot_net_benefit(
    y_true: ColumnLike,
    probabilities: ColumnLike | ColumnsLike,
    ax: Axes | None = None,
    *,
    thresholds: ArrayLike | None = None,
    intervals: bool = False,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Axes:
    """Draw the decision curve of each model, with those of treating everyone and no one.

    Parameters
    ----------
    y_true, probabilities, thresholds, confidence_level
        As for `estimate_net_benefit`.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    intervals : bool
        Shade the pointwise intervals.
    pos_label, neg_label, counts, sample_weight, cluster, nan_policy, data
        As for `roc`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> ax = rw.plot_net_benefit([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Model', 'Treat all', 'Treat none']
    """
    check_flag("intervals", intervals)
    table = estimate_net_benefit(
        y_true,
        probabilities,
        thresholds=thresholds,
        confidence_level=confidence_level,
        pos_label=pos_label,
        neg_label=neg_label,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        nan_policy=nan_policy,
        data=data,
    )
    ax, x = style.prepare_axes(ax, (5.6, 3.8)), np.unique(table["threshold"])
    names = table["model"][:: len(x)].tolist()
    values, low, high, treat_all = (
        table[name].reshape(-1, len(x)) for name in ("net_benefit", "low", "high", "treat_all")
    )
    for index, name in enumerate(names):
        label = "Model" if names == [0] else escape_text(str(name), 42)
        (artist,) = ax.plot(x, values[index], label=label, **style.get_line_style(index))
        if intervals:
            ax.fill_between(x, low[index], high[index], color=artist.get_color(), alpha=0.15, lw=0)
    ax.plot(x, treat_all[0], color="0.5", linewidth=1, label="Treat all")
    ax.axhline(0, color="black", linewidth=1, label="Treat none")
    # Treating everyone falls without bound, which would flatten the other lines.
    top = max((high if intervals else values).max(), treat_all.max(), 1e-3)
    ax.set(ylim=(-0.15 * top, 1.1 * top), xlabel="Threshold probability", ylabel="Net benefit")
    style.add_legend_inside(ax, "best")
    add_fallback_fonts(ax)
    return ax
