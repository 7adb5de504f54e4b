"""What a result records of an outcome whose class is unknown for some subjects."""

from typing import Literal, NamedTuple

from rocwise._display import format_number


class OutcomeSummary(NamedTuple):
    """The sample's class sizes count only the subjects whose class is observed."""

    kind: Literal["survival", "unverified"]
    #: The other subjects: unverified, or neither a case nor a control at the horizon.
    n_unclassified: int
    horizon: float | None = None
    #: The definition of the controls, or the estimator that corrects verification bias.
    method: str | None = None
    min_verification_probability: float | None = None

    def describe(self) -> str:
        """Return what follows the class sizes in a printed result."""
        if self.kind == "survival":
            if self.horizon is None:
                return " (positive: the event occurred)"
            return (
                f", {self.n_unclassified} neither at horizon {self.horizon:g} "
                f"({self.method} controls)"
            )
        if self.min_verification_probability is None:
            return f", {self.n_unclassified} unverified"
        return (
            f", {self.n_unclassified} unverified ({self.method}; smallest verification "
            f"probability {format_number(self.min_verification_probability)})"
        )
