"""The figures of a report on a reader study."""

from collections.abc import Iterator

from rocwise._curves.plot_options import Figure
from rocwise._plot import forest
from rocwise._plot.readers import (
    compute_forest_size,
    has_rating_scale,
    list_forest_rows,
    plot_reader_forest,
    plot_readers,
)
from rocwise._readers import ReaderComparison
from rocwise._readers.estimates import ReaderThreshold
from rocwise._report.document import CaptionedFigure
from rocwise._report.images import create_figure


def draw_curves(comparison: ReaderComparison, threshold: ReaderThreshold) -> Figure:
    figure = create_figure(4.8, 4.8)
    plot_readers(comparison, figure.subplots(), threshold=threshold)
    return figure


def draw_curve_figures(
    comparison: ReaderComparison, threshold: ReaderThreshold
) -> Iterator[CaptionedFigure]:
    caption = "Empirical ROC curves, with the readers' sensitivities averaged at each specificity. "
    curves = comparison.get_curves()
    reader_curves = [curve for (_, reader), curve in curves.items() if reader is not None]
    if threshold is not None:
        caption += "Each open symbol is one reader at the threshold."
    elif has_rating_scale(reader_curves):
        caption += "Open symbols are the individual readers' operating points at each rating."
    else:
        caption += "Thin lines are the individual readers' curves."
    yield CaptionedFigure(draw_curves(comparison, threshold), caption)


def draw_forest_figures(comparison: ReaderComparison) -> Iterator[CaptionedFigure]:
    for differences in (False, True):
        labels = [row.label for row in list_forest_rows(comparison, differences=differences)]
        if not 1 < len(labels) <= forest.MAX_ROWS:
            continue
        figure = create_figure(*compute_forest_size(labels))
        plot_reader_forest(comparison, figure.subplots(), differences=differences)
        name = comparison.estimates[0]._name
        caption = f"Each reader's {'difference in ' * differences}{name} (squares) and the mean "
        caption += "over readers (diamonds), with confidence intervals."
        if not differences and comparison._study.has_standalone:
            caption += " The black diamond is the standalone model."
        if differences and comparison.margin:
            caption += " A dashed line marks the margin."
        yield CaptionedFigure(figure, caption)
