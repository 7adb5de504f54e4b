"""The figures of a report on markers."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from rocwise import _plot
from rocwise._curves.band import Band
from rocwise._curves.plot_options import Axes, Figure
from rocwise._errors import FitError
from rocwise._plot import forest, style
from rocwise._plot.cutpoints import OperatingPoint, find_operating_point
from rocwise._report.config import ReportConfig
from rocwise._report.document import CaptionedFigure
from rocwise._report.formatting import format_class, format_estimate
from rocwise._report.images import create_figure
from rocwise._report.results import Analysis, MarkerReport
from rocwise._results import build_interval_header

#: Each curve of an overlay needs its own color.
_MAX_CURVES = len(style.COLORS)


def _get_operating_point(marker: MarkerReport) -> OperatingPoint | None:
    """Return the point of the marker's rule, labeled as in the tables."""
    threshold, sample = marker.threshold, marker._empirical._fit.sample
    if marker.inclusive:
        threshold = sample.compute_threshold(sample.find_point(threshold, inclusive=True))
    point = find_operating_point(marker.curve, False, threshold)
    return point and point._replace(rule=marker.call)


def _plot_marker(
    ax: Axes, marker: MarkerReport, label: Hashable, band: Band | None = None, *, annotate: bool
) -> None:
    """Draw a curve whose legend has the AUC and the interval that the tables give."""
    auc = marker.auc
    if marker._is_in_sample:
        text = f"{label}, {marker.curve.auc:.3f} (apparent)"
    else:
        text = f"{label}, {format_estimate(auc)}"
    point = _get_operating_point(marker)
    _plot.plot_roc(
        marker.curve, ax, band=band or False, threshold=point, annotate=annotate, label=text
    )
    if legend := ax.get_legend():
        title = f"AUC ({build_interval_header(auc.confidence_level)[2]})"
        legend.set_title(title)
        legend.get_title().set_fontsize("small")
        legend.set_alignment("right")


def _draw_roc(ax: Axes, marker: MarkerReport, config: ReportConfig) -> str:
    """Draw one marker's curve with its band and cut-point, and return the caption."""
    caption = f"ROC curve of {marker.name}; the point marks {marker.name} {marker.call}"
    band: Band | None = None
    if marker.kind != "binary":
        try:
            band = marker.curve.band(
                method=config.resampling_method,
                confidence_level=config.confidence_level,
                n_resamples=config.n_resamples,
                rng=config.seed,
            )
            percent = 100 * config.confidence_level
            caption += f", and the shading is a pointwise {percent:g}% band ({band.method})"
        except FitError:
            caption += "; too many resamples had no fit for a band"
    _plot_marker(ax, marker, marker.name, band, annotate=True)
    return caption + "."


def _draw_distributions(ax: Axes, marker: MarkerReport, config: ReportConfig, truth: str) -> None:
    names = _get_class_names(config, truth)
    point = _get_operating_point(marker)
    _plot.plot_distributions(marker.curve, ax, threshold=point, class_names=names)


def _get_class_names(config: ReportConfig, truth: str) -> tuple[str, str]:
    """A word such as "Cancer" stands alone; a code or an answer needs its column's name."""
    labels = (config.pos_label, config.neg_label)
    stand_alone = all(isinstance(label, str) and len(label) > len("yes") for label in labels)
    positive, negative = (str(x) if stand_alone else format_class(truth, x) for x in labels)
    return positive, negative


def _draw_overlay(markers: Mapping[Hashable, MarkerReport], ax: Axes) -> None:
    for label, marker in markers.items():
        _plot_marker(ax, marker, label, annotate=False)


def _create_overlay(markers: Mapping[Hashable, MarkerReport], size: float) -> Figure:
    figure = create_figure(size, size)
    _draw_overlay(markers, figure.subplots())
    return figure


def draw_main_figure(cohorts: Sequence[Analysis], config: ReportConfig, truth: str) -> Figure:
    """`cohorts` are the analysis of all rows, or those of the training and validation rows."""
    markers = cohorts[0].markers
    if len(cohorts) > 1:
        figure = create_figure(8.8, 4.6)
        for ax, cohort in zip(figure.subplots(1, 2), cohorts, strict=True):
            _draw_overlay({marker.name: marker for marker in cohort.markers}, ax)
            ax.set_title(cohort._title, fontsize="medium")
        return figure
    if len(markers) > 1:
        return _create_overlay({marker.name: marker for marker in markers}, 4.6)
    figure = create_figure(8.6, 3.8)
    left, right = figure.subplots(1, 2, width_ratios=(1, 1.3))
    _draw_roc(left, markers[0], config)
    _draw_distributions(right, markers[0], config, truth)
    return figure


def draw_marker_figures(
    marker: MarkerReport, config: ReportConfig, truth: str, *, is_brief: bool = False
) -> Iterator[CaptionedFigure]:
    """With `is_brief`, draw only the curve and the distributions."""
    curve, name = marker.curve, marker.name
    figure = create_figure(4.4, 3.9)
    yield CaptionedFigure(figure, _draw_roc(figure.subplots(), marker, config))
    if marker.kind != "binary":
        figure = create_figure(4.9, 3.9)
        _draw_distributions(figure.subplots(), marker, config, truth)
        caption = f"{name} in those with the condition (above) and without (below)."
        yield CaptionedFigure(figure, caption)
    if is_brief:
        return
    if marker.kind != "binary":
        figure = create_figure(4.9, 3.9)
        _plot.plot_thresholds(curve, figure.subplots(), threshold=_get_operating_point(marker))
        yield CaptionedFigure(figure, f"Sensitivity and specificity at each threshold of {name}.")
    if marker.kind.startswith("binormal") and not curve.censoring:
        figure = create_figure(4.9, 3.9)
        _plot.plot_qq(curve, figure.subplots(), class_names=_get_class_names(config, truth))
        caption = "Normal Q-Q plot: the model fits if the points follow their lines."
        yield CaptionedFigure(figure, caption)
    if marker.kind in ("ordinal", "proper"):
        figure = create_figure(4.4, 3.9)
        _plot.plot_roc(curve, figure.subplots(), scale="normal")
        yield CaptionedFigure(figure, "The fit on normal-deviate axes; squares are observed rates.")
    table = marker.table
    ratios = (table.lr_positive.value, table.lr_negative.value)
    # An undefined ratio is NaN.
    if all(ratio >= 0 for ratio in ratios):
        figure = create_figure(4.4, 4.6)
        _plot.plot_fagan(table.prevalence.value, *ratios, figure.subplots())
        yield CaptionedFigure(figure, f"Fagan's nomogram for {name} {marker.call}.")


def draw_overview_figures(overall: Analysis) -> Iterator[CaptionedFigure]:
    """Draw the overlay of the markers' curves, and the forest plot of all AUCs."""
    groups, subject = overall.groups, overall._title.lower()
    if 1 < len(overall.markers) <= _MAX_CURVES:
        figure = _create_overlay({marker.name: marker for marker in overall.markers}, 4.6)
        yield CaptionedFigure(figure, f"ROC curves on {subject}; the points mark the thresholds.")
    rows = [
        (name, group, marker.auc.value, marker.auc.low, marker.auc.high)
        for name in (marker.name for marker in overall.markers)
        for group, marker in _select_marker(name, [overall, *groups]).items()
    ]
    if 1 < len(rows) <= forest.MAX_ROWS:
        column_names = ("marker", "group", "auc", "low", "high")
        table = dict(zip(column_names, map(list, zip(*rows, strict=True)), strict=True))
        labels = forest.format_row_labels(table["marker"], table["group"])
        figure = create_figure(*forest.compute_figure_size(labels))
        _plot.plot_forest(table, figure.subplots())
        yield CaptionedFigure(figure, f"Areas under the curve on {subject}, with their intervals.")


def draw_group_figures(overall: Analysis) -> Iterator[CaptionedFigure]:
    """Draw for each marker the overlay of the groups' curves."""
    for marker in overall.markers:
        by_group = _select_marker(marker.name, overall.groups)
        if 0 < len(by_group) <= _MAX_CURVES:
            figure = _create_overlay(by_group, 4.2)
            yield CaptionedFigure(figure, f"ROC curves of {marker.name} by group.")


def _select_marker(name: str, analyses: Sequence[Analysis]) -> dict[Hashable, MarkerReport]:
    """Map the name of each analysis that has the marker `name` to that marker's result."""
    return {
        analysis.name: marker
        for analysis in analyses
        for marker in analysis.markers
        if marker.name == name
    }
