"""The public results for a comparison of two curves."""

import math
from collections.abc import Sequence

from rocwise._display import Summary
from rocwise._inference.hypothesis import Hypothesis, TestResult
from rocwise._results import Comparison, Estimate, SampleSummary, result


@result
class PartialComparison(Comparison):
    """A `Comparison` of anything but whole AUCs.

    Attributes
    ----------
    measure : str
        What `difference`, `correlation` and the test are about.
    estimates : tuple of two Estimates
        Each curve's value of it; `auc` still holds the whole areas, or the concordance indices.
    """

    measure: str
    estimates: tuple[Estimate, Estimate]

    def _build_summary(self) -> Summary:
        summary = super()._build_summary()
        *auc_rows, difference_row = summary.rows
        measure_rows = [self.estimates[0].cells("first"), self.estimates[1].cells("second")]
        auc_rows = [] if self.auc == self.estimates else auc_rows
        title = f"Comparison of {self.measure} ({self.method})"
        return summary._replace(title=title, rows=[*measure_rows, difference_row, *auc_rows])


def build_comparison(
    method: str,
    test: TestResult,
    hypothesis: Hypothesis,
    aucs: Sequence[Estimate],
    correlation: float,
    context: SampleSummary | None,
) -> Comparison:
    """`correlation` is NaN if it is undefined."""
    interval = test.interval._replace(method=test.interval.method or method, note=None)
    return Comparison(
        statistic=float(test.statistic),
        pvalue=float(test.pvalue),
        method=method,
        alternative=hypothesis.alternative,
        difference=interval.to_estimate("difference", hypothesis.confidence, context),
        auc=(aucs[0], aucs[1]),
        correlation=None if math.isnan(correlation) else float(correlation),
        margin=hypothesis.margin,
        df=None if math.isinf(test.df) else test.df,
        note=test.interval.note,
        context=context,
    )
