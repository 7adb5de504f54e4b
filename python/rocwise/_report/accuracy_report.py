"""The report on the diagnostic accuracy of markers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from rocwise._compare import MarkerComparison
from rocwise._curves.plot_options import Figure
from rocwise._display import Summary
from rocwise._prediction.combine import CombinedMarkers
from rocwise._report import detail_tables, figures, flow, tables
from rocwise._report.base import BaseReport
from rocwise._report.config import ReportConfig
from rocwise._report.document import Methods, Section
from rocwise._report.methods import write_methods
from rocwise._report.results import (
    AdjustedAnalysis,
    Analysis,
    MarkerReport,
    RowSelection,
    RuleComparison,
)
from rocwise._report.study import RowCounts
from rocwise._results import Table, result


@result
class Report(BaseReport):
    """A finished analysis; made by `report`. Printing it gives the terminal summary.

    Attributes
    ----------
    markers : tuple
        Each marker on all rows, or on the training rows, with ``name``, ``auc``, ``pvalue``,
        ``cutpoint`` (None unless it was estimated there), ``threshold``, ``ties``, ``table``,
        ``sensitivity``, ``specificity``, ``youden``, ``quartiles``, ``zones``, ``indeterminate``,
        ``curve`` and ``notes``.
    comparison : MarkerComparison or None
        The result of `compare_markers`, if there are several markers.
    groups : tuple
        Each level of `by`, with ``name``, ``markers``, ``comparison`` and ``notes``.
    rule_comparisons : tuple
        For each pair of markers with fixed rules, ``first``, ``second``, and the ``sensitivity``
        and ``specificity`` of `compare_tests`.
    adjusted : named tuple or None
        With `covariates`, the adjusted ``markers`` and their ``comparison``.
    heterogeneity : Table or None
        The tests that `groups` have one AUC, sensitivity and specificity.
    validation : result or None
        With `train`, the other rows at the training rows' cut-points. It has ``markers``,
        ``comparison``, ``rule_comparisons``, ``groups``, ``heterogeneity`` and ``notes``.
    combination : CombinedMarkers or None
        With `combine`, the model whose score is the last of `markers`.
    rows : named tuple
        The numbers of rows ``read``, ``excluded`` by `where`, ``dropped`` for missing values and
        ``used``, and of ``missing`` values by column.
    methods : str
        A paragraph for a paper, whose numbered citations are in `references`.
    references : tuple of str
        The literature that `methods` cites.
    source : str or None
        The file's name.
    truth, by : str
        The names of these columns; `by` may be None.
    where : tuple of str
        The filters.
    """

    validation: Analysis | None
    combination: CombinedMarkers | None
    _overall: Analysis
    _config: ReportConfig
    _selection: RowSelection

    @property
    def markers(self) -> tuple[MarkerReport, ...]:
        """Each marker's analysis on all rows."""
        return self._overall.markers

    @property
    def comparison(self) -> MarkerComparison | None:
        """The comparison of the markers' empirical AUCs on all rows."""
        return self._overall.comparison

    @property
    def rule_comparisons(self) -> tuple[RuleComparison, ...]:
        """The paired comparisons of the markers that have fixed rules."""
        return self._overall.rule_comparisons

    @property
    def adjusted(self) -> AdjustedAnalysis | None:
        """The covariate-adjusted ``markers`` and their ``comparison``."""
        return self._overall.adjusted

    @property
    def groups(self) -> tuple[Analysis, ...]:
        """The analysis of each level of `by`."""
        return self._overall.groups

    @property
    def heterogeneity(self) -> Table | None:
        """The tests that `groups` have the same accuracy."""
        return self._overall.heterogeneity

    @property
    def _cohorts(self) -> list[Analysis]:
        return [self._overall] if self.validation is None else [self._overall, self.validation]

    @property
    def rows(self) -> RowCounts:
        """The numbers of rows read, excluded, dropped and used."""
        return self._selection.rows

    @property
    def truth(self) -> str:
        """The column with the true class."""
        return self._selection.truth

    @property
    def where(self) -> tuple[str, ...]:
        """The filters."""
        return self._selection.where

    @property
    def by(self) -> str | None:
        """The column that defines `groups`."""
        return self._selection.by

    def _get_public_values(self) -> dict[str, Any]:
        names = ("truth", "rows", "where", "by", "markers", "comparison", "rule_comparisons")
        return {
            **{
                name: getattr(self, name)
                for name in (*names, "adjusted", "groups", "heterogeneity")
            },
            "train": self._selection.train,
            **super()._get_public_values(),
            "notes": self._overall.notes,
            **self._config._asdict(),
        }

    def _build_summary(self) -> Summary:
        return tables.build_header(self.source, self._selection, self._config)

    def _build_sections(self) -> list[Section]:
        quartiles = [
            table
            for cohort in self._cohorts
            for table in tables.qualify_titles(detail_tables.build_quartile_tables(cohort), cohort)
        ]
        sections = [
            Section(
                "Participants",
                quartiles,
                lambda: [flow.draw_flow_diagram(self._selection, self._cohorts)],
            )
        ]
        titles = ["Summary"] if self.validation is None else ["Training", "Validation"]
        for title, cohort in zip(titles, self._cohorts, strict=True):
            draw = partial(figures.draw_overview_figures, cohort)
            sections.append(Section(title, tables.build_analysis_tables(cohort), draw))
        if self.combination is not None:
            table = detail_tables.build_coefficient_table(self.combination)
            sections.append(Section("Combined score", [table]))
        for cohort in self._cohorts:
            sections += self._build_marker_sections(cohort)
        for cohort in self._cohorts:
            sections += self._build_group_sections(cohort) if cohort.groups else ()
        return sections

    def _get_title_suffix(self, cohort: Analysis) -> str:
        return "" if self.validation is None else f", {cohort._title.lower()}"

    def _build_marker_sections(self, cohort: Analysis) -> Iterator[Section]:
        for marker in cohort.markers:
            # The figures of a marker's scale belong to the rows on which its cut-point was chosen.
            draw = partial(
                figures.draw_marker_figures,
                marker,
                self._config,
                self._selection.truth,
                is_brief=cohort is self.validation,
            )
            yield Section(
                marker.name + self._get_title_suffix(cohort),
                tables.qualify_titles(tables.build_marker_tables(marker), cohort),
                draw,
                has_two_columns=True,
            )

    def _build_group_sections(self, cohort: Analysis) -> Iterator[Section]:
        summaries = [x for group in cohort.groups for x in tables.build_analysis_tables(group)]
        if cohort.heterogeneity is not None:
            table = detail_tables.build_heterogeneity_table(cohort.heterogeneity)
            summaries += tables.qualify_titles([table], cohort)
        suffix = self._get_title_suffix(cohort)
        yield Section(
            f"By {self.by}{suffix}", summaries, partial(figures.draw_group_figures, cohort)
        )
        for group in cohort.groups:
            for marker in group.markers:
                yield Section(
                    f"{marker.name} where {self.by} = {group.name}{suffix}",
                    tables.qualify_titles(tables.build_marker_tables(marker), group),
                    has_two_columns=True,
                    is_supplement=True,
                )

    def _build_appendix(self, max_row_count: int) -> list[Section]:
        return [
            Section(
                f"Thresholds of {marker.name}",
                tables.qualify_titles(
                    [detail_tables.build_threshold_table(marker, max_row_count)], self._overall
                ),
            )
            for marker in self.markers
            if marker.kind != "binary"
        ]

    def _write_methods(self) -> Methods:
        return write_methods(self._cohorts, self.combination, self._config, self._selection)

    def _draw_main_figure(self) -> Figure:
        return figures.draw_main_figure(self._cohorts, self._config, self._selection.truth)
