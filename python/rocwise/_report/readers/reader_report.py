"""The report on a reader study."""

from functools import partial
from typing import Any

from rocwise._curves.plot_options import Figure
from rocwise._display import Summary
from rocwise._readers import ReaderComparison
from rocwise._readers.estimates import ReaderThreshold
from rocwise._report.base import BaseReport
from rocwise._report.document import Methods, Section
from rocwise._report.readers import figures, tables
from rocwise._report.readers.methods import write_methods
from rocwise._report.readers.source import ReadingSelection
from rocwise._results import result


@result
class ReaderReport(BaseReport):
    """A finished analysis of a reader study; made by `report_readers`.

    Attributes
    ----------
    comparison : ReaderComparison
        The primary endpoint.
    secondary : tuple of ReaderComparison
        With a threshold, the other two of AUC, sensitivity and specificity, tested two-sided.
    statistic, pvalue : float
        Those of `comparison`.
    methods : str
        A paragraph for a paper, whose numbered citations are in `references`.
    references : tuple of str
        The literature that `methods` cites.
    source : str or None
        The file's name.
    """

    comparison: ReaderComparison
    secondary: tuple[ReaderComparison, ...]
    _selection: ReadingSelection

    @property
    def statistic(self) -> float:
        """The test statistic of the primary endpoint."""
        return self.comparison.statistic

    @property
    def pvalue(self) -> float:
        """The p-value of the primary endpoint."""
        return self.comparison.pvalue

    @property
    def _threshold(self) -> ReaderThreshold:
        thresholds = (item.thresholds for item in (self.comparison, *self.secondary))
        values = next(filter(None, thresholds), None)
        return values and dict(zip(self.comparison.modalities, values, strict=True))

    def _get_public_values(self) -> dict[str, Any]:
        selection = self._selection
        return {
            **{name: getattr(self.comparison, name) for name in ("statistic", "df", "pvalue")},
            **super()._get_public_values(),
            "columns": selection.layout,
            "where": selection.where,
            "rows": {"read": selection.read_row_count, "excluded": selection.excluded_row_count},
            "notes": selection.notes,
        }

    def _build_summary(self) -> Summary:
        return tables.build_header(self.source, self._selection, self.comparison)

    def _build_sections(self) -> list[Section]:
        comparisons = (self.comparison, *self.secondary)
        summaries = [
            table
            for item in comparisons
            for table in tables.build_summary_tables(item, is_primary=item is self.comparison)
        ]
        draw_curves = partial(figures.draw_curve_figures, self.comparison, self._threshold)
        return [
            Section("Summary", summaries, draw_curves),
            *(
                Section(
                    f"{tables.capitalize_measure(item)} by reader",
                    tables.build_reader_tables(item),
                    partial(figures.draw_forest_figures, item),
                )
                for item in comparisons
            ),
            Section(
                "Variance components",
                [tables.build_component_table(comparisons)],
                is_supplement=True,
            ),
        ]

    def _write_methods(self) -> Methods:
        return write_methods(self.comparison, self.secondary)

    def _draw_main_figure(self) -> Figure:
        return figures.draw_curves(self.comparison, self._threshold)
