"""The public results for a fit's best threshold."""

import copy

import numpy as np

from rocwise._inference.fit import Fit
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import THRESHOLD, OptimalCutpoint
from rocwise._results import Cutpoint, CutpointEstimate, ExpectedAccuracy, OutOfBag, SampleSummary
from rocwise._types import FloatArray


def describe_costs(cost_fn: float, cost_fp: float, prevalence: float | None) -> str:
    """What a printed title adds to the criterion; nothing for the defaults."""
    if prevalence is None or (cost_fn, cost_fp, prevalence) == (1, 1, 0.5):
        return ""
    values = {"cost_fn": cost_fn, "cost_fp": cost_fp, "prevalence": prevalence}
    return " with " + ", ".join(f"{name}={float(value):g}" for name, value in values.items())


def build_cutpoint(
    fit: Fit, statistic: OptimalCutpoint, method: str, costs: str, context: SampleSummary | None
) -> Cutpoint:
    location = fit.find_cutpoint(statistic)
    return Cutpoint(
        **location._asdict(),
        youden=location.sensitivity + location.specificity - 1,
        criterion=statistic.criterion,
        method=method,
        note=fit.sample.describe_threshold(location.threshold) if fit.sample else None,
        _costs=costs,
        context=context,
    )


def _subtract_optimism(cutpoint: Cutpoint, optimism: FloatArray) -> ExpectedAccuracy:
    rates = cutpoint.sensitivity, cutpoint.specificity
    # The rates of a threshold that classifies all subjects alike have no error.
    is_exact = rates in ((0, 1), (1, 0))
    sensitivity, specificity = rates if is_exact else np.clip(rates - optimism, 0, 1).tolist()
    return ExpectedAccuracy(sensitivity, specificity, sensitivity + specificity - 1)


def build_cutpoint_estimate(
    fit: Fit,
    cutpoint: Cutpoint,
    interval: Interval,
    confidence: Confidence,
    out_of_bag: OutOfBag | None,
    optimism: FloatArray | None = None,
) -> CutpointEstimate:
    """Give each value of `cutpoint` its limits from `interval`, whose threshold is oriented."""
    threshold, sensitivity, specificity, youden = (
        copy.replace(
            interval.select(index).to_estimate(name, confidence, cutpoint.context),
            value=getattr(cutpoint, name),
        )
        for index, name in enumerate(("threshold", *OutOfBag._fields))
    )
    limits = [float(interval.low[THRESHOLD]), float(interval.high[THRESHOLD])]
    low, high = map(fit.to_marker_units, limits[:: int(fit.sign)])
    # A threshold between categories, or between integers beyond float64, has no arithmetic.
    se = threshold.se if fit.sample is None or fit.sample.is_numeric else None
    note = "; ".join(filter(None, (cutpoint.note, threshold.note))) or None
    return CutpointEstimate(
        threshold=copy.replace(threshold, low=low, high=high, se=se, note=note),
        sensitivity=sensitivity,
        specificity=specificity,
        youden=youden,
        expected_accuracy=None if optimism is None else _subtract_optimism(cutpoint, optimism),
        out_of_bag=out_of_bag,
        criterion=cutpoint.criterion,
        _costs=cutpoint._costs,
        context=cutpoint.context,
    )
