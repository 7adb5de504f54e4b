"""Harrell's and Uno's concordance of a marker with a censored time to an event."""

import math
from typing import Literal

import numpy as np

from rocwise._core import discrimination
from rocwise._data import Dataset, InputOptions, Support, check_choice, read_column, read_dataset
from rocwise._data.survival import SurvivalData, SurvivalOutcome
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._inference.linear import LinearEstimate
from rocwise._inference.quantiles import Confidence
from rocwise._measures.intervals import IntervalName, check_interval, compute_interval
from rocwise._results import Estimate
from rocwise._types import ColumnLike, DataSource, Direction, NanPolicy

type ConcordanceMethod = Literal["harrell", "uno"]

NAMES = {"harrell": "Harrell's concordance", "uno": "Uno's concordance"}
SUPPORT = Support(
    "the concordance index",
    frozenset({"counts", "sample_weight", "cluster", "censored", "survival"}),
)
#: Early events have more pairs than late ones, which lowers the degrees of freedom of the variance
#: and biases it downward. This allows for both; it was chosen by simulation.
_EVENTS_PER_DF = 3


def estimate_concordance(
    outcome: SurvivalOutcome,
    y_score: ColumnLike,
    *,
    method: ConcordanceMethod = "harrell",
    interval: IntervalName = "adjusted-score",
    confidence_level: float = 0.95,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Estimate:
    """Return the probability that, of two subjects, the one with the earlier event scores higher.

    A pair is comparable if one subject has the event and the other is observed for longer, or is
    censored at that time. Tied scores count one half.

    Parameters
    ----------
    outcome : SurvivalOutcome
        With ``controls="event-free"``, an event is also compared with earlier competing events.
    y_score : column
        The marker or predicted risk.
    method : {"harrell", "uno"}
        Harrell's index counts all comparable pairs of the whole follow-up, so it depends on the
        censoring. Uno's weights them by the inverse probability of being observed, and counts
        events up to the outcome's horizon, if it has one.
    interval : {"adjusted-score", "delong", "delong-logit"}
        The AUC's default score interval, or the Wald interval on the plain or the logit scale.
    confidence_level : float
        Between 0 and 1.
    direction : {"higher", "lower"}
        Which scores indicate an early event. Pass ``"lower"`` for predicted survival times.
    counts, sample_weight, cluster, nan_policy, data
        As for `roc`.

    Returns
    -------
    Estimate
        Its positives are the subjects whose events count.

    References
    ----------
    Harrell et al. (1982), JAMA 247, 2543-2546.
    Uno et al. (2011), Statistics in Medicine 30, 1105-1117.

    Examples
    --------
    >>> import rocwise as rw
    >>> outcome = rw.SurvivalOutcome([1, 2, 3, 4, 5], [1, 1, 0, 1, 0])
    >>> rw.estimate_concordance(outcome, [9, 4, 5, 3, 1]).value
    0.875
    """
    check_choice("method", method, NAMES)
    check_interval(interval)
    confidence = Confidence.from_level(confidence_level)
    _check_outcome(outcome, SurvivalOutcome)
    options = InputOptions(None, None, direction, counts, sample_weight, cluster, nan_policy, data)
    dataset = read_dataset(outcome, [read_column("y_score", y_score, data)], options, SUPPORT)
    result = compute_interval(compute_concordance(dataset, method), interval, confidence)
    if method == "harrell" and outcome.horizon is not None:
        result = result.add_note(
            "Harrell's index uses the whole follow-up; Uno's ends at the horizon"
        )
    context = _select_events(dataset, method).summarize()
    return result.to_estimate(NAMES[method], confidence, context)


def _check_outcome[T](outcome: object, expected: type[T]) -> T:
    if not isinstance(outcome, expected):
        raise InputTypeError(
            t"the concordance index needs a {Function('SurvivalOutcome')}",
            parameter="outcome",
            hint="for a binary outcome it equals the AUC",
        )
    return outcome


def _select_events(dataset: Dataset, method: ConcordanceMethod) -> Dataset:
    """Make the rows whose events count the positives."""
    outcome = _check_outcome(dataset.outcome, SurvivalData)
    if method == "uno":
        return dataset
    outcome = outcome._replace(horizon=None)
    return dataset._replace(design=outcome.classify(dataset.design), outcome=outcome)


def compute_concordance(dataset: Dataset, method: ConcordanceMethod) -> LinearEstimate:
    """The index of the dataset's one marker. The censoring curve is taken as known."""
    outcome = _check_outcome(dataset.outcome, SurvivalData)
    if method == "uno" and isinstance(outcome.horizon, tuple):
        raise InputError(
            t"Uno's concordance needs at most one {Parameter('horizon')}",
            parameter="horizon",
            value=outcome.horizon,
        )
    design, (marker,), *_ = _select_events(dataset, method)
    value, influence = discrimination.estimate_concordance(
        design, outcome, method == "uno", marker.scores, marker.direction
    )
    if math.isnan(value):
        raise InputError(
            f"no pair is comparable: there are {design.n_positive} events"
            f"{' up to the horizon' * (method == 'uno' and outcome.horizon is not None)}, and no "
            "subject is observed beyond any of them",
            parameter="outcome",
        )
    # The published variance is the plain sum of squares, without the shared factor n / (n - 1).
    size = design.n_positive + design.n_negative
    influence *= math.sqrt((size - 1) / size)
    strata = np.zeros(len(influence), np.uint32)
    # Each subject can be the later one of a pair, and each event the earlier one.
    sizes = (size, design.n_positive)
    estimate = LinearEstimate.with_score_interval(design, value, influence, strata, sizes)
    return estimate._replace(df=max(design.n_positive / _EVENTS_PER_DF, 1.0))
