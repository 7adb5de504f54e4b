"""The delta method, for any statistic of any model with estimated parameters."""

import math
from functools import partial
from typing import Any

import numpy as np

from rocwise._data import RankedSample
from rocwise._inference.fit import (
    Evaluation,
    Fit,
    IntervalMethod,
    MethodTable,
    compute_bca_interval,
    compute_percentile_interval,
)
from rocwise._inference.interval import (
    Interval,
    Link,
    add_intervals,
    compute_link_interval,
    compute_wald_interval,
)
from rocwise._inference.proportions import BinomialCounts, compute_wilson_interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import (
    SENSITIVITY,
    THRESHOLD,
    YOUDEN,
    YOUDEN_INDEX,
    Auc,
    OptimalCutpoint,
    PartialAuc,
    RatesAt,
    Statistic,
)
from rocwise._types import FloatArray

#: Within this distance of the end of its range, rounding hides the gradient of a rate or an area.
_MIN_DISTANCE_TO_BOUNDARY = 1e-9
_BOUNDARY_NOTE = (
    "where an estimate is at the end of its range, its interval spans the values for all "
    "parameters within sampling error"
)
_DEGENERATE_NOTE = "a rate of 0 or 1 has at least its binomial (Wilson) interval"
_WEAK_MARKER_NOTE = (
    "the classes differ only weakly, so the intervals span the cut-points for all parameters "
    "within sampling error"
)


def compute_delta_interval(
    evaluation: Evaluation[Any], confidence: Confidence, *, link: Link
) -> Interval:
    """The Wald interval on the scale of `link`; a range over the parameters where that fails."""
    statistic, values, se = evaluation.statistic, evaluation.values, evaluation.delta_se
    minimum, width = _get_range(statistic, len(values))
    proportions = (values - minimum) / width
    distances = np.minimum(proportions, 1 - proportions)
    is_regular = (distances > _MIN_DISTANCE_TO_BOUNDARY) & np.isfinite(se)
    unit = compute_link_interval(
        np.where(is_regular, proportions, 0.5), se / width, link, confidence
    )
    limits = minimum + width * np.array([unit.low, unit.high])
    if evaluation.is_cutpoint:
        is_regular[THRESHOLD] = np.isfinite(se[THRESHOLD]) and np.isfinite(values[THRESHOLD])
        if is_regular[THRESHOLD]:
            limits[:, THRESHOLD] = _compute_threshold_limits(evaluation, confidence, link)
    low, high = np.where(is_regular, limits, values)

    is_adjusted_cutpoint = evaluation.is_cutpoint and link != "identity"
    if is_adjusted_cutpoint and not np.isfinite(values[THRESHOLD]):
        # J is constant near these parameters, but not over all that are plausible.
        is_regular[YOUDEN_INDEX] = False
    needs_range, note, radius = ~is_regular, _BOUNDARY_NOTE, confidence.z
    if link != "identity" and (null_z := _test_weak_marker(evaluation, confidence)) is not None:
        # With very few subjects, t would move the parameters beyond the range of float64.
        radius = min(confidence.compute_t(evaluation.parameters.threshold_df), confidence.z + 1)
        needs_range[:YOUDEN_INDEX], note = True, _WEAK_MARKER_NOTE
        youden_low = max(values[YOUDEN_INDEX] - null_z * se[YOUDEN_INDEX], minimum[YOUDEN_INDEX])
        low[YOUDEN_INDEX] = min(low[YOUDEN_INDEX], youden_low)
    if needs_range.any():
        smallest, largest = evaluation.parameters.compute_range(statistic, radius, needs_range)
        low[needs_range] = np.minimum(low[needs_range], smallest)
        high[needs_range] = np.maximum(high[needs_range], largest)
    is_widened = (needs_range & (low < high)).any()
    interval = Interval(values, low, high, se, note=note if is_widened else None)
    if is_adjusted_cutpoint and evaluation.fit.sample is not None:
        return _extend_degenerate_cutpoint(interval, statistic, evaluation.fit.sample, confidence)
    return interval


def _extend_degenerate_cutpoint(
    interval: Interval, statistic: Statistic, sample: RankedSample, confidence: Confidence
) -> Interval:
    """Give a width to an infinite threshold, and to a rate whose limits are both 0 or both 1.

    No sample distinguishes an infinite threshold from a finite one beyond all its scores.
    """
    values, low, high = (np.array(array) for array in interval[:3])
    is_infinite = np.isinf(values[THRESHOLD])
    rates = slice(SENSITIVITY, YOUDEN_INDEX)
    needs_score_limits = is_infinite | (low[rates] == 1) | (high[rates] == 0)
    if not needs_score_limits.any():
        return interval
    if is_infinite:
        extreme = sample.values[-1 if values[THRESHOLD] > 0 else 0]
        low[THRESHOLD], high[THRESHOLD] = (
            min(low[THRESHOLD], extreme),
            max(high[THRESHOLD], extreme),
        )
    sizes = np.array([sample.context.n_positive, sample.context.n_negative])
    score = compute_wilson_interval(
        BinomialCounts.from_proportion(values[rates], sizes), confidence
    )
    low[rates], high[rates] = np.where(
        needs_score_limits, (score.low, score.high), (low[rates], high[rates])
    )
    if needs_score_limits.all():
        youden = add_intervals(score.select(0), score.select(1)).scale(1.0, -1.0)
        low[YOUDEN_INDEX], high[YOUDEN_INDEX] = youden.low, youden.high
    if statistic == YOUDEN:
        low[YOUDEN_INDEX] = max(low[YOUDEN_INDEX], 0)
    return interval.extend(low, high).add_note(_DEGENERATE_NOTE)


def _get_range(statistic: Statistic, size: int) -> tuple[FloatArray, FloatArray]:
    """The minimum and the width of the range of each value."""
    minimum, width = np.zeros(size), np.ones(size)
    if isinstance(statistic, PartialAuc):
        width[0] = statistic.width
    elif isinstance(statistic, OptimalCutpoint) and statistic != YOUDEN:
        minimum[YOUDEN_INDEX], width[YOUDEN_INDEX] = -1, 2
    return minimum, width


def _test_weak_marker(evaluation: Evaluation[Fit], confidence: Confidence) -> float | None:
    """For a Youden cut-point with J near 0, the critical J / SE of a marker with no discrimination.

    Near J = 0 the threshold is a ratio whose denominator may vanish, and a logit or probit interval
    for J stays too far from 0.
    """
    statistic = evaluation.statistic
    if not isinstance(statistic, OptimalCutpoint) or statistic.criterion != "youden":
        return None
    null_z = math.sqrt(confidence.compute_chi_square(evaluation.parameters.contrast_count))
    if statistic != YOUDEN:
        evaluation = Evaluation(evaluation.fit, YOUDEN, evaluation.resampling)
    youden, se = evaluation.values[YOUDEN_INDEX], evaluation.delta_se[YOUDEN_INDEX]
    return null_z if youden <= max(2 * confidence.z, null_z) * se else None


def _compute_threshold_limits(
    evaluation: Evaluation[Fit], confidence: Confidence, link: Link
) -> FloatArray:
    """Only the textbook method ignores that the standard error is itself estimated."""
    threshold, se = evaluation.values[THRESHOLD], evaluation.delta_se[THRESHOLD]
    df = math.inf if link == "identity" else evaluation.parameters.threshold_df
    margins = np.array(compute_wald_interval(0.0, se, confidence, df)[1:3])
    sign = evaluation.parameters.threshold_sign
    if sign == 0:
        return np.asarray(threshold + margins)
    if link == "identity" or threshold == 0:
        return np.asarray(sign * np.maximum(sign * (threshold + margins), 0))
    with np.errstate(over="ignore"):
        return np.asarray(threshold * np.exp(margins / threshold))


_METHODS: dict[str, IntervalMethod] = {
    "delta-probit": partial(compute_delta_interval, link="probit"),
    "delta-logit": partial(compute_delta_interval, link="logit"),
    "delta": partial(compute_delta_interval, link="identity"),
    "bootstrap": compute_percentile_interval,
}
#: The methods of a parametric model that can also be refitted to resamples.
PARAMETRIC_METHODS: MethodTable = {
    Auc: _METHODS | {"bca": compute_bca_interval},
    PartialAuc: _METHODS,
    RatesAt: _METHODS,
    OptimalCutpoint: {"delta-logit": _METHODS["delta-logit"]} | _METHODS,
}
