"""The operating point that a figure marks."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from rocwise._curves.adjusted import AdjustedCurve
from rocwise._curves.base import Curve
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._display import format_number, format_threshold
from rocwise._inference.statistics import Criterion

#: A longer estimated threshold is rounded for display.
_MAX_THRESHOLD_LENGTH = 10


class OperatingPoint(NamedTuple):
    threshold: Any
    sensitivity: float
    specificity: float
    #: Such as "> 66.5".
    rule: str


def find_operating_point(
    curve: Curve, cutpoint: bool | Criterion, threshold: Hashable
) -> OperatingPoint | None:
    """Return the point at `threshold` if given, or else the optimum by the criterion `cutpoint`."""
    rates: Any
    if isinstance(threshold, OperatingPoint):
        return threshold
    if threshold is not None:
        fitted: Any = curve
        is_empirical = isinstance(curve, EmpiricalCurve)
        rates = fitted.at(threshold) if is_empirical else fitted.rates(threshold)
    elif cutpoint is False:
        return None
    else:
        rates = curve.cutpoint("youden" if cutpoint is True else cutpoint)
        threshold = rates.threshold
    rule = format_rule(curve, threshold)
    return OperatingPoint(threshold, float(rates.sensitivity), float(rates.specificity), rule)


def format_rule(curve: Curve, threshold: object, *, exact: bool = False) -> str:
    """Format the rule for a positive result, such as "> 66.5"."""
    if curve._ranked is not None and curve._ranked.is_adjacent_to_limit(threshold):
        return f"{'≤' if curve.direction == 'lower' else '≥'} {threshold:.7g}"
    text = format_threshold(threshold) if exact else format_rounded_threshold(curve, threshold)
    if isinstance(curve, AdjustedCurve):
        text = f"expected - {text[1:]}" if text.startswith("-") else f"expected + {text}"
    return f"{'<' if curve.direction == 'lower' else '>'} {text}"


def format_rounded_threshold(curve: Curve, threshold: object) -> str:
    """Round a long threshold to the fewest digits that classify every observed score equally."""
    text, sample = format_threshold(threshold), curve._ranked
    if len(text) <= _MAX_THRESHOLD_LENGTH or not isinstance(threshold, float):
        return text
    if sample is not None and sample.is_inside_censored_block(threshold):
        sample = None
    for digits in range(4, 18):
        text = format_number(threshold, digits)
        if sample is not None and sample.is_inside_censored_block(float(text)):
            continue
        if (
            sample is None
            or float(text) == threshold
            or (
                sample.is_numeric and sample.find_point(float(text)) == sample.find_point(threshold)
            )
        ):
            break
    return text
