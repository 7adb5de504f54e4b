"""What a result says of the scores beyond a detection limit."""

from typing import Literal, NamedTuple

from rocwise._display import format_threshold
from rocwise._types import Label


class Censoring(NamedTuple):
    """The censored scores of one marker. With ``counts=``, the numbers are subjects, not rows."""

    #: The marker's name, if it has one.
    marker: Label
    n_below: int
    n_above: int
    #: Measured scores beyond another row's limit, which were tied with the censored ones.
    n_tied: int
    #: The highest lower limit and the lowest upper limit; None where there is none.
    lower_limit: float | None
    upper_limit: float | None
    #: Whether the scores were tied at either end of the ranking, or entered a censored likelihood.
    treatment: Literal["tied", "likelihood"] = "tied"

    def describe(self) -> str:
        """Return a sentence with the counts and their treatment."""
        sides = (
            (self.n_below, "below", "highest", self.lower_limit),
            (self.n_above, "above", "lowest", self.upper_limit),
        )
        counts = " and ".join(
            f"{count} {side} a limit (the {extreme} is {format_threshold(limit)})"
            for count, side, extreme, limit in sides
            if count
        )
        if self.treatment == "likelihood":
            treatment = "fitted by censored maximum likelihood"
        else:
            ends = " and ".join(["lowest"] * bool(self.n_below) + ["highest"] * bool(self.n_above))
            measured = f"{self.n_tied} measured score{'s' * (self.n_tied != 1)}"
            treatment = f"tied as the {ends} scores, together with {measured}"
        name = "" if self.marker is None else f" of {self.marker!r}"
        return f"censored scores{name}: {counts}; {treatment}"
