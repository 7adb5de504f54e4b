"""The curves and forest plots of a reader study."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.plot_options import Axes
from rocwise._data import check_flag
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._plot import forest, style
from rocwise._plot.roc import configure_roc_axes
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._readers import ReaderComparison
from rocwise._readers.estimates import ReaderThreshold, read_thresholds
from rocwise._readers.study import DEFAULT_MODALITY
from rocwise._types import FloatArray

#: Readers with more distinct ratings are drawn as thin curves, since their points would merge.
_MAX_RATING_COUNT = 12
_MARKERS = "os^vDPX"
_STANDALONE_COLOR = "black"


class ForestRow(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    color: str
    is_summary: bool


def plot_readers(
    comparison: ReaderComparison, ax: Axes | None = None, *, threshold: ReaderThreshold = None
) -> Axes:
    """Draw each modality's reader-averaged curve, the readers' points, and any model's curve.

    Parameters
    ----------
    comparison : ReaderComparison
        A result of `compare_readers`.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    threshold : number or category, or a dict of them by modality
        Mark each reader's point at this threshold; by default at that of `comparison`. Without
        one, all points of the readers are marked, or beyond 12 distinct ratings drawn as curves.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import numpy as np, rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> reader, case = np.indices((3, 8)).reshape(2, -1)
    >>> study = rw.compare_readers(case > 3, case + 2 * (case == reader), reader=reader, case=case)
    >>> rw.plot_readers(study, Figure().subplots()).get_legend().get_texts()[0].get_text()
    'Readers, mean AUC 0.990'
    """
    study = _check_comparison(comparison)._study
    thresholds = comparison.thresholds if threshold is None else read_thresholds(threshold, study)
    ax = style.prepare_axes(ax, (4.6, 4.6))
    configure_roc_axes(ax, "linear")
    curves = list(comparison.get_curves().values())
    is_discrete = has_rating_scale(curves[: -1 if study.has_standalone else None])
    for index, (label, (fpr, tpr)) in enumerate(comparison.average_curves().items()):
        is_model, color = study.is_standalone(index), _get_color(comparison, index)
        name = "Readers" if label == DEFAULT_MODALITY else escape_text(label, 24, 2)
        point_name = "each reader" if label != DEFAULT_MODALITY else "individually"
        reader_curves = [curves[marker] for marker in study.get_markers(index)]
        points = None
        if thresholds is not None:
            tables = [curve.at(thresholds[index]) for curve in reader_curves]
            points = np.array([(1 - x.specificity.value, x.sensitivity.value) for x in tables])
        elif not is_model and is_discrete:
            points = np.vstack([np.c_[curve.fpr, curve.tpr][1:-1] for curve in reader_curves])
        elif not is_model:
            for curve in reader_curves:
                ax.plot(*_downsample(curve.fpr, curve.tpr), color=color, lw=0.5, alpha=0.35)
        ax.plot(
            *_downsample(fpr, tpr),
            color=color,
            linestyle=style.LINE_STYLES[index % len(style.LINE_STYLES)],
            linewidth=1.7,
            label=f"{name}, {'' if is_model else 'mean '}AUC {comparison.auc[index].value:.3f}",
            zorder=3,
        )
        if points is not None:
            ax.plot(
                *points.T,
                "*" if is_model else _MARKERS[index % len(_MARKERS)],
                color=color,
                markersize=10 if is_model else 4.5,
                markerfacecolor=color if is_model else "none",
                markeredgewidth=0.9,
                label=f"{name}, {'at its threshold' if is_model else point_name}",
                clip_on=False,
                zorder=4,
            )
    style.add_legend_inside(ax, "lower right")
    add_fallback_fonts(ax)
    return ax


def has_rating_scale(curves: Sequence[EmpiricalCurve]) -> bool:
    return all(len(curve.fpr) <= _MAX_RATING_COUNT + 1 for curve in curves)


def plot_reader_forest(
    comparison: ReaderComparison, ax: Axes | None = None, *, differences: bool = False
) -> Axes:
    """Draw each reader's estimate with its interval, and the mean over readers as a diamond.

    Parameters
    ----------
    comparison : ReaderComparison
        A result of `compare_readers`. The plot has at most 200 rows.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.
    differences : bool
        Draw the differences between modalities instead, with any margin as a dashed line.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import numpy as np, rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> reader, case = np.indices((3, 8)).reshape(2, -1)
    >>> study = rw.compare_readers(case > 3, case + 3 * (case == reader), reader=reader, case=case)
    >>> rw.plot_reader_forest(study, Figure().subplots()).get_yticklabels()[-1].get_text()
    'Mean'
    """
    _check_comparison(comparison)
    rows = list_forest_rows(comparison, differences=check_flag("differences", differences))
    if not 0 < len(rows) <= forest.MAX_ROWS:
        raise InputError(
            f"a forest plot shows at most {forest.MAX_ROWS} rows, but this one has {len(rows)}"
            if rows
            else "a study of one modality has no differences",
            parameter="comparison" if rows else "differences",
        )
    labels, values, low, high, colors, is_summary = zip(*rows, strict=True)
    ax = style.prepare_axes(ax, compute_forest_size(labels))
    forest.draw_rows(ax, labels, np.array([values, low, high]), colors)
    for index in np.flatnonzero(is_summary).tolist():
        ax.plot(values[index], index, "D", color=colors[index], ms=8, zorder=4, clip_on=False)
        ax.get_yticklabels()[index].set_fontweight("bold")
        if index < len(rows) - 1:
            ax.axhline(index + 0.5, color="0.85", linewidth=0.6)
    name, subtitle = comparison.estimates[0]._name, ""
    if differences:
        ax.axvline(0, **style.REFERENCE_LINE)
        signs = {"greater": [-1], "less": [1]}.get(comparison.alternative, [-1, 1])
        for sign in signs if comparison.margin else ():
            ax.axvline(sign * comparison.margin, color="0.3", linewidth=0.9, linestyle="--")
        name = f"Difference in {name}"
        if len(comparison.pairs) == 1:
            subtitle = f"\n{_format_pair(*comparison.modalities)}"
    else:
        # The padding keeps a symbol at 1 clear of the numbers beside it.
        padding = 0.04 * (max(high) - min(low))
        ax.set_xlim(min(low) - padding, max(high) + padding)
    level = 100 * comparison.auc[0].confidence_level
    ax.set_xlabel(f"{name[0].upper()}{name[1:]} ({level:g}% interval){subtitle}")
    ax.locator_params(axis="x", nbins=6)
    add_fallback_fonts(ax)
    return ax


def compute_forest_size(labels: Sequence[str]) -> tuple[float, float]:
    """Return the size in inches, with room for signed numbers and an axis label of two lines."""
    width, height = forest.compute_figure_size(labels)
    return width + 0.8, height + 0.2


def list_forest_rows(comparison: ReaderComparison, *, differences: bool) -> list[ForestRow]:
    """Each block has its readers, and then its mean."""
    if differences:
        table, pairs = comparison.reader_differences, comparison.pairs
        keys = list(zip(table["first"], table["second"], strict=True))
        block_keys = list(zip(pairs["first"], pairs["second"], strict=True))
        summaries = list(zip(pairs["difference"], pairs["low"], pairs["high"], strict=True))
    else:
        table = comparison.by_reader
        keys = [(label,) for label in table["modality"]]
        block_keys = [(label,) for label in comparison.modalities]
        summaries = [(item.value, item.low, item.high) for item in comparison.estimates]
    names = ("reader", "difference" if differences else comparison.measure, "low", "high")
    reader_rows = list(zip(keys, *map(table.__getitem__, names), strict=True))
    rows = []
    for index, (key, summary) in enumerate(zip(block_keys, summaries, strict=True)):
        title = _format_pair(*key)
        color = style.COLORS[index % len(style.COLORS)]
        if not differences and comparison._study.is_standalone(index):
            rows.append(ForestRow(title, *summary, _STANDALONE_COLOR, True))
            continue

        def format_label(text: str, title: str = title) -> str:
            has_title = len(block_keys) > 1 and title != DEFAULT_MODALITY
            return f"{title}, {text}" if has_title else text[0].upper() + text[1:]

        rows += [
            ForestRow(format_label(_format_reader(reader)), value, low, high, color, False)
            for row_key, reader, value, low, high in reader_rows
            if row_key == key
        ]
        rows.append(ForestRow(format_label("mean"), *summary, color, True))
    return rows


def _format_reader(label: Hashable) -> str:
    text = escape_text(label, 24, 1)
    return text if text.lower().startswith("reader") else f"reader {text}"


def _format_pair(*labels: Hashable) -> str:
    return " \N{MINUS SIGN} ".join(escape_text(label, 24, 1) for label in labels)


def _get_color(comparison: ReaderComparison, modality: int) -> str:
    if comparison._study.is_standalone(modality):
        return _STANDALONE_COLOR
    return style.COLORS[modality % len(style.COLORS)]


def _downsample(fpr: FloatArray, tpr: FloatArray) -> tuple[FloatArray, FloatArray]:
    indices = style.downsample_line([(fpr, style.UNIT_GRID), (tpr, style.UNIT_GRID)])
    return fpr[indices], tpr[indices]


def _check_comparison(comparison: object) -> ReaderComparison:
    if not isinstance(comparison, ReaderComparison):
        raise InputTypeError(
            t"{Parameter('comparison')} must be a result of {Function('compare_readers')}, not "
            t"{type(comparison).__name__}",
            parameter="comparison",
            value=comparison,
        )
    return comparison
