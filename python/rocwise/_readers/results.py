"""The result of `compare_readers`."""

from collections.abc import Hashable, Mapping
from typing import Literal

import numpy as np

from rocwise._compare.pairs import OmnibusComparison
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._display import Summary, format_number, format_threshold
from rocwise._readers.anova import AnalysisOptions, Components
from rocwise._readers.estimates import ReaderMeasure
from rocwise._readers.study import ReaderStudy
from rocwise._results import Estimate, Table, build_interval_header, collect_notes, result
from rocwise._types import Alternative, FloatArray

type ReaderDesign = Literal["crossed", "incomplete", "nested", "partly nested"]


@result
class ReaderComparison(OmnibusComparison):
    """The analysis of a reader study; made by `compare_readers`.

    ``n_positive``, ``n_negative`` and ``n_dropped`` count cases.

    Attributes
    ----------
    statistic, pvalue : float
        F and its p-value; for fixed readers, ``df[0] * statistic`` is the usual chi-square. The
        statistic is t unless `alternative` is two-sided. If `method` ends in ``"holm"``, they are
        those of the pair with the smallest Holm-adjusted p-value.
    df : (numerator, denominator)
        The denominator is Hillis', and infinite for fixed readers.
    method : str
    modalities, readers : tuple
        A standalone model is the last modality, and is not a reader.
    estimates : tuple of Estimates
        Each modality's `measure`, averaged over its readers.
    auc : tuple of Estimates
        Each modality's mean AUC, whatever the `measure`.
    pairs : Table
        ``first``, ``second``, ``difference``, ``low``, ``high``, ``se``, ``statistic``,
        ``pvalue``, ``pvalue_holm`` and ``df``. It is empty for one modality.
    by_reader : Table
        ``modality``, ``reader``, a column named after `measure`, ``se``, ``low``, ``high``,
        ``n_positive`` and ``n_negative``. The reader of a standalone model is None.
    reader_differences : Table
        ``first``, ``second``, ``reader``, ``difference``, ``low``, ``high``, ``se`` and
        ``pvalue``, for each reader who has both modalities.
    components : named tuple
        ``ms_modality``, ``ms_interaction``, ``var``, ``cov1``, ``cov2`` and ``cov3``; NaN where
        the design has none.
    design : {"crossed", "incomplete", "nested", "partly nested"}
        In an incomplete design, such as a split-plot, every reader uses every modality but not on
        every case. In a nested one, each reader uses one modality.
    n_readings, n_dropped_readings : int
        The ratings used, and the rows dropped by `nan_policy`.
    thresholds : tuple or None
        That of each modality.
    measure, standalone, alternative, margin, null_value
        As passed; `null_value` is None for several modalities.
    note : str or None
    """

    df: tuple[int, float]
    modalities: tuple[Hashable, ...]
    readers: tuple[Hashable, ...]
    estimates: tuple[Estimate, ...]
    by_reader: Table
    reader_differences: Table
    components: Components
    design: ReaderDesign
    n_readings: int
    n_dropped_readings: int
    measure: ReaderMeasure
    thresholds: tuple[Hashable, ...] | None
    standalone: Hashable
    alternative: Alternative
    margin: float
    null_value: float | None
    _study: ReaderStudy
    _options: AnalysisOptions

    def get_curves(self) -> Mapping[tuple[Hashable, Hashable], EmpiricalCurve]:
        """Return each reader's empirical ROC curve.

        Returns
        -------
        dict of EmpiricalCurve
            By (modality, reader). The reader of a standalone model is None.
        """
        return {
            labels: EmpiricalCurve._from_sample(self._study.dataset.select_marker(index).rank())
            for index, labels in enumerate(self._study.list_marker_labels())
        }

    def average_curves(self) -> Mapping[Hashable, tuple[FloatArray, FloatArray]]:
        """Average the readers' sensitivities at each false positive rate.

        Returns
        -------
        dict of (fpr, tpr)
            The vertices of each modality's curve, whose area is its mean AUC.
        """
        curves = list(self.get_curves().values())
        return {
            label: _average_vertically([curves[index] for index in self._study.get_markers(row)])
            for row, label in enumerate(self.modalities)
        }

    def _describe_test(self) -> str:
        """The hypothesis and the statistic, without the p-value."""
        if self.method.endswith("holm"):
            return f"{self._describe_hypothesis()}, any pair: smallest Holm-adjusted"
        statistic, df = format_number(self.statistic), format_number(self.df[1])
        if self.alternative != "two-sided":
            test = f"z = {statistic}" if np.isinf(self.df[1]) else f"t = {statistic} on {df} df"
        elif np.isinf(self.df[1]):
            test = f"chi-square = {format_number(self.df[0] * self.statistic)} on {self.df[0]} df"
        else:
            test = f"F = {statistic} on {self.df[0]} and {df} df"
        return f"{self._describe_hypothesis()}: {test},"

    def _describe_hypothesis(self) -> str:
        """The alternative hypothesis."""
        subject = "difference" if self.null_value is None else "mean"
        null_value = self.null_value or 0.0
        match self.alternative:
            case "two-sided" if len(self.pairs) > 1:
                return "test for any difference"
            case "two-sided":
                relation = f"other than {null_value:g}"
            case "greater":
                relation = f"above {null_value - self.margin:g}"
            case "less":
                relation = f"below {null_value + self.margin:g}"
            case "equivalence":
                relation = f"between {-self.margin:g} and {self.margin:g}"
        return f"test for a {subject} {relation}"

    def _list_rules(self) -> list[str]:
        """For each modality, the comparison that classifies a case as positive."""
        sign = ">" if self.direction == "higher" else "<"
        return [f"{sign} {format_threshold(threshold)}" for threshold in self.thresholds or ()]

    def _collect_notes(self) -> list[str]:
        named = dict(zip(map(str, self.modalities), self.estimates, strict=True))
        notes = [*collect_notes(named), *filter(None, [self.note])]
        if len(self.pairs) > 1:
            notes.insert(0, "the pairs' p-values are Holm-adjusted; their intervals are not")
        return notes

    def _build_full_summary(self) -> Summary:
        # The usual last line would not say whether it counts cases or readings.
        name = "AUC" if self.measure == "auc" else self.measure
        summary = self._build_table("", self.modalities, "", "")
        rules = self._list_rules() or [""] * len(self.modalities)
        rows = [
            estimate.cells(f"{label} {rule}".rstrip())
            for label, rule, estimate in zip(self.modalities, rules, self.estimates, strict=True)
        ]
        assert self.context is not None
        cases = self.context._replace(n_dropped=0, direction=None).describe()
        notes = [
            f"{self._describe_test()} p = {format_number(self.pvalue)}",
            *self._collect_notes(),
            f"cases: {cases}" + f", {self.n_dropped} dropped" * bool(self.n_dropped),
            f"readings: {self.n_readings} used"
            + f", {self.n_dropped_readings} dropped" * bool(self.n_dropped_readings)
            + f"; {self.design} design; positive when {self.context.rule}",
        ]
        return Summary(
            f"Mean {name} of {len(self.readers)} readers ({self.method})",
            [*rows, *summary.rows[len(rows) :]],
            (*build_interval_header(self.auc[0].confidence_level)[:3], "method or test"),
            notes,
        )


def _average_vertically(curves: list[EmpiricalCurve]) -> tuple[FloatArray, FloatArray]:
    """Each false positive rate occurs twice, with the bottom and the top of any vertical step."""
    fpr = np.unique(np.concatenate([curve.fpr for curve in curves]))
    tpr = np.zeros((len(fpr), 2))
    for curve in curves:
        # At a repeated abscissa `interp` returns the last ordinate, so the mirror gives the first.
        tpr[:, 0] += np.interp(-fpr, -curve.fpr[::-1], curve.tpr[::-1])
        tpr[:, 1] += np.interp(fpr, curve.fpr, curve.tpr)
    return fpr.repeat(2), tpr.ravel() / len(curves)
