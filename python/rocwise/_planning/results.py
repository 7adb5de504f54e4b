"""The result of a sample size or power calculation."""

from collections.abc import Mapping

from rocwise._display import Summary, format_number
from rocwise._planning.power import PlannedAlternative
from rocwise._results import Result, result

#: A number, a flag, or a correlation for each class.
type Assumption = float | tuple[float, float]


@result
class SampleSize(Result):
    """The size and power of a planned study.

    Attributes
    ----------
    n_positive, n_negative, n_total : int
        The numbers of subjects with the condition, without it, and in total.
    n_positive_unrounded, n_negative_unrounded : float
        The result of the formula, before rounding up.
    power : float or None
        At the rounded sizes, so at least the requested power. None in a plan for precision.
    half_width : float or None
        In a plan for precision, half the interval's width at the rounded sizes.
    alpha : float
        The significance level, or 1 minus the confidence level.
    alternative, method : str
        As passed.
    assumptions : dict
        The assumed values, by name.
    note : str or None
        A caveat on these sizes.
    """

    n_total: int
    n_positive_unrounded: float
    n_negative_unrounded: float
    power: float | None
    half_width: float | None = None
    alpha: float
    alternative: PlannedAlternative
    method: str
    note: str | None = None
    _assumptions: tuple[tuple[str, Assumption], ...]

    @property
    def assumptions(self) -> Mapping[str, Assumption]:
        """The assumed values, by name."""
        return dict(self._assumptions)

    def _get_public_values(self) -> dict[str, object]:
        return super()._get_public_values() | {"assumptions": self.assumptions}

    def _build_full_summary(self) -> Summary:
        # The class sizes are rows here, so the note that repeats them is omitted.
        def format_size(rounded: int | None, unrounded: float) -> str:
            return (
                f"{rounded}" if rounded == unrounded else f"{rounded} ({unrounded:.2f} unrounded)"
            )

        rows = [
            ("positive", format_size(self.n_positive, self.n_positive_unrounded)),
            ("negative", format_size(self.n_negative, self.n_negative_unrounded)),
            ("total", str(self.n_total)),
            ("half-width", format_number(self.half_width))
            if self.power is None
            else ("power", format_number(self.power)),
            ("alpha", f"{format_number(self.alpha)} ({self.alternative})"),
        ]
        assumed = ", ".join(f"{name} {format_number(value)}" for name, value in self._assumptions)
        notes = [f"assuming {assumed}", *filter(None, [self.note])]
        return Summary(f"Sample size ({self.method})", rows, notes=notes)
