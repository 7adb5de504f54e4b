"""The test of two markers or curves."""

from rocwise._display import Summary, format_number
from rocwise._results.base import Result, result
from rocwise._results.estimates import Estimate, build_interval_header, collect_notes


@result
class Comparison(Result):
    """A test of two markers or curves.

    Attributes
    ----------
    statistic, pvalue : float
    method, alternative : str
    difference : Estimate
        The first minus the second.
    auc : tuple of two Estimates
    correlation : float or None
        Between the two compared estimates.
    margin : float
        The non-inferiority margin of the null hypothesis.
    df : float or None
        The degrees of freedom, if the statistic has a t distribution.
    model : result or None
        The joint fit of a model-based comparison.
    note : str or None
        Any fallback or degenerate case that affects the test.
    """

    statistic: float
    pvalue: float
    method: str
    alternative: str
    difference: Estimate
    auc: tuple[Estimate, Estimate]
    correlation: float | None
    margin: float = 0.0
    df: float | None = None
    model: Result | None = None
    note: str | None = None

    def _build_summary(self) -> Summary:
        estimates = {"first AUC": self.auc[0], "second AUC": self.auc[1]}
        estimates[
            self.difference._name if self.difference._name != "estimate" else "difference"
        ] = self.difference
        df_text = "" if self.df is None else f" on {format_number(self.df)} df"
        margin = f", margin {format_number(self.margin)}" if self.margin else ""
        test = (
            f"statistic {format_number(self.statistic)}{df_text}, p = {format_number(self.pvalue)}"
        )
        correlation = (
            "" if self.correlation is None else f"; correlation {format_number(self.correlation)}"
        )
        notes = [f"{test} ({self.alternative}{margin}){correlation}", *collect_notes(estimates)]
        return Summary(
            f"Comparison ({self.method})",
            [estimate.cells(name) for name, estimate in estimates.items()],
            build_interval_header(self.difference.confidence_level),
            [*notes, self.note] if self.note else notes,
        )
