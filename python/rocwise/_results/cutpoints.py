"""An optimal threshold, without and with intervals."""

from collections.abc import Sequence
from typing import NamedTuple

from rocwise._display import Summary, format_number, format_threshold
from rocwise._results.base import Result, result
from rocwise._results.estimates import Estimate, build_interval_header, collect_notes

_MAX_PRINTED_TIES = 8


@result
class Cutpoint(Result):
    """The optimal threshold under a criterion.

    Attributes
    ----------
    threshold : float
        In the marker's units; an int or a category where no float separates the scores.
    sensitivity, specificity, youden : float
    between : tuple or None
        The observed scores on either side, ascending, with an infinity where there is none.
    ties : tuple
        Every equally good threshold, this one included, ascending.
    criterion, method : str
        What was optimised, and on which kind of curve.
    note : str or None
        States a guarantee, and says if the threshold lies at or beyond a detection limit.
    """

    threshold: float
    sensitivity: float
    specificity: float
    youden: float
    between: tuple[float, float] | None
    ties: tuple[float, ...]
    criterion: str
    method: str
    note: str | None = None
    _costs: str = ""

    def _build_summary(self) -> Summary:
        threshold = format_threshold(self.threshold, self.between)
        # If 12 digits do not separate the adjacent scores, every score is printed in full.
        format_score = format_threshold if threshold == format_threshold(self.threshold) else str
        rows = [("threshold", threshold)]
        rows += [(name, format_number(getattr(self, name))) for name in OutOfBag._fields]
        if self.between:
            rows.append(("between", " and ".join(map(format_score, self.between))))
        if len(self.ties) > 1:
            rows.append(("equally good", _format_ties([format_score(tie) for tie in self.ties])))
        title = f"Cut-point ({self.criterion}{self._costs}, {self.method} curve)"
        notes = _describe_trivial_rule(self.sensitivity, self.specificity)
        return Summary(title, rows, notes=[*notes, self.note] if self.note else notes)


def _describe_trivial_rule(sensitivity: float, specificity: float) -> list[str]:
    """Return a note if the threshold classifies all subjects alike."""
    subjects = {(0.0, 1.0): "no one", (1.0, 0.0): "everyone"}.get((sensitivity, specificity))
    return (
        [f"by this criterion, no threshold beats calling {subjects} positive"] if subjects else []
    )


def _format_ties(texts: Sequence[str]) -> str:
    omitted_count = len(texts) - _MAX_PRINTED_TIES
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(texts[:_MAX_PRINTED_TIES]) + suffix


class ExpectedAccuracy(NamedTuple):
    """The accuracy to expect of the reported threshold in new subjects.

    Each rate is the apparent one minus the bootstrap estimate of its optimism (Efron 1983). A
    kernel curve whose bandwidths come from a rule keeps its smoothed rates.
    """

    sensitivity: float
    specificity: float
    youden: float


class OutOfBag(NamedTuple):
    """The accuracy of resampled cut-points on the subjects that each resample left out."""

    sensitivity: float
    specificity: float
    youden: float


def _format_rates(rates: ExpectedAccuracy | OutOfBag) -> str:
    return ", ".join(f"{name} {format_number(rate)}" for name, rate in rates._asdict().items())


@result
class CutpointEstimate(Result):
    """A cut-point with intervals.

    Attributes
    ----------
    threshold, sensitivity, specificity, youden : Estimate
    expected_accuracy : ExpectedAccuracy or None
        From a bootstrap: the rates to expect at `threshold` in new subjects, corrected for
        selecting it on the same data.
    out_of_bag : OutOfBag or None
        From a bootstrap: the mean accuracy of the thresholds that other samples would select.
    criterion : str
    """

    threshold: Estimate
    sensitivity: Estimate
    specificity: Estimate
    youden: Estimate
    expected_accuracy: ExpectedAccuracy | None = None
    out_of_bag: OutOfBag | None = None
    criterion: str = "youden"
    _costs: str = ""

    @property
    def method(self) -> str:
        """The method of the threshold's interval."""
        return self.threshold.method

    def _build_summary(self) -> Summary:
        estimates = {name: getattr(self, name) for name in ("threshold", *OutOfBag._fields)}
        accuracies = {
            "expected at this threshold in new subjects": self.expected_accuracy,
            "out of bag, over resampled thresholds": self.out_of_bag,
        }
        notes = [f"{label}: {_format_rates(rates)}" for label, rates in accuracies.items() if rates]
        notes += collect_notes(estimates)
        rows = [estimate.cells(name) for name, estimate in estimates.items()]
        header = build_interval_header(self.threshold.confidence_level)
        notes += _describe_trivial_rule(self.sensitivity.value, self.specificity.value)
        return Summary(f"Cut-point ({self.criterion}{self._costs})", rows, header, notes)
