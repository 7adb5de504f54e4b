"""The flow diagram of the rows, from the file to each marker's 2x2 table."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rocwise._curves.plot_options import Axes
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._report.document import CaptionedFigure
from rocwise._report.formatting import format_total
from rocwise._report.images import create_figure
from rocwise._report.results import Analysis, MarkerReport, RowSelection, count_subjects

if TYPE_CHECKING:
    from matplotlib.text import Text

#: Lengths are in inches.
_WIDTH, _LINE_HEIGHT, _GAP = 6.8, 0.16, 0.42
_FONT_SIZE, _PADDING_POINTS = 9, 5.5
_MAX_LINE_LENGTH = 42
_MAX_LISTED_ITEMS = 8
_ARROW = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}


def _format_box(lines: Sequence[str]) -> str:
    return "\n".join(escape_text(line, _MAX_LINE_LENGTH, 3) for line in lines)


def _get_height(*texts: str) -> float:
    return _LINE_HEIGHT * max(text.count("\n") + 1 for text in texts)


def _list_exclusions(selection: RowSelection) -> Iterator[str]:
    rows = selection.rows
    if selection.where:
        yield f"Not eligible (n = {rows.excluded:,})"
        yield f"by the rule {'; '.join(selection.where)}"
    if rows.dropped:
        yield f"Missing values (n = {rows.dropped:,})"
        if not selection.uses_available_cases and len(rows.missing) <= _MAX_LISTED_ITEMS:
            yield from (f"{count:,} in {name}" for name, count in rows.missing.items())


def _describe_marker(marker: MarkerReport, analysis: Analysis) -> Iterator[str]:
    table, size = marker.table, count_subjects(marker)
    yield f"{marker.name} {marker.call} (n = {size:,})"
    cells = ("tp", "fp", "fn", "tn")
    yield ", ".join(f"{name.upper()} {format_total(getattr(table, name))}" for name in cells)
    unclear = marker.indeterminate
    counts = {"indeterminate": unclear.n_positive + unclear.n_negative if unclear else 0}
    counts["missing"] = count_subjects(analysis) - size - counts["indeterminate"]
    if any(counts.values()):
        yield ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)


def _describe_results(analysis: Analysis) -> str:
    if len(analysis.markers) > _MAX_LISTED_ITEMS:
        return f"{len(analysis.markers)} markers"
    return "\n\n".join(_format_box([*_describe_marker(x, analysis)]) for x in analysis.markers)


def _draw_box(ax: Axes, x: float, y: float, text: str, parent: Text | None = None) -> Text:
    padding = _PADDING_POINTS / _FONT_SIZE
    box = {"boxstyle": f"square,pad={padding}", "facecolor": "white", "linewidth": 0.8}
    artist = ax.text(x, y, text, ha="center", va="top", fontsize=_FONT_SIZE, bbox=box)
    if parent is not None:
        arrow = _ARROW | {"patchA": parent.get_bbox_patch(), "patchB": artist.get_bbox_patch()}
        ax.annotate("", (0.5, 1), (0.5, 0), artist, parent, arrowprops=arrow)
    return artist


def draw_flow_diagram(selection: RowSelection, cohorts: Sequence[Analysis]) -> CaptionedFigure:
    """`cohorts` are the analysis of all rows, or those of the training and validation rows."""
    exclusions = _format_box([*_list_exclusions(selection)])
    classes = [
        _format_box(
            [
                *[f"{cohort._title} (n = {count_subjects(cohort):,})"] * (len(cohorts) > 1),
                f"With the condition (n = {cohort.n_positive:,})",
                f"Without the condition (n = {cohort.n_negative:,})",
            ]
        )
        for cohort in cohorts
    ]
    results = list(map(_describe_results, cohorts))
    exclusion_y = _LINE_HEIGHT + _GAP / 2
    used_y = exclusion_y + _GAP / 2 + (_get_height(exclusions) + 0.1 if exclusions else 0)
    class_y = used_y + _LINE_HEIGHT + _GAP + 0.1
    result_y = class_y + _get_height(*classes) + _GAP
    height = result_y + _get_height(*results) + 0.3

    figure = create_figure(_WIDTH, height)
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height - 0.15, -0.15))
    ax.set_axis_off()
    center = _WIDTH / 2
    first = _draw_box(ax, center, 0, f"Rows read (n = {selection.rows.read:,})")
    used = _draw_box(ax, center, used_y, f"Rows analysed (n = {selection.rows.used:,})", first)
    if exclusions:
        side = _draw_box(ax, center + 0.4, exclusion_y + 0.05, exclusions)
        side.set_horizontalalignment("left")
        arrow = _ARROW | {"shrinkB": _PADDING_POINTS}
        ax.annotate("", (0, 0.5), (center, 0.5), side, ("data", side), arrowprops=arrow)
    for index, (sizes, cells) in enumerate(zip(classes, results, strict=True)):
        x = _WIDTH * (index + 0.5) / len(cohorts)
        _draw_box(ax, x, result_y, cells, _draw_box(ax, x, class_y, sizes, used))
    add_fallback_fonts(ax)
    caption = (
        "Flow of the rows from the data to the analysis. TP, FP, FN and TN are the true positives, "
        "false positives, false negatives and true negatives"
    )
    is_weighted = "sample_weight" in selection.design
    return CaptionedFigure(figure, caption + ", as sums of weights" * is_weighted + ".")
