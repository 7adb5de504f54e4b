"""The interval record, and the constructions that need only an estimate and its error."""

import math
from typing import Literal, NamedTuple

import numpy as np

from rocwise._core import elementwise
from rocwise._inference.quantiles import (
    Confidence,
    compute_normal_cdf,
    compute_normal_pdf,
    compute_normal_quantile,
)
from rocwise._results import Estimate, SampleSummary
from rocwise._types import Numeric

#: The scale on which a Wald interval for a proportion is symmetric.
type Link = Literal["identity", "logit", "probit"]

#: The largest argument of ``exp`` whose result is finite, rounded down.
_MAX_EXPONENT = 700


class Interval(NamedTuple):
    """An estimate with its confidence limits: floats, or arrays of one shape."""

    value: Numeric
    low: Numeric
    high: Numeric
    #: NaN where the method has no standard error.
    se: Numeric = math.nan
    method: str = ""
    note: str | None = None

    @classmethod
    def from_estimate(cls, estimate: Estimate) -> Interval:
        se = math.nan if estimate.se is None else estimate.se
        return cls(estimate.value, estimate.low, estimate.high, se, estimate.method, estimate.note)

    def select(self, index: Numeric) -> Interval:
        """The interval at one index of the arrays, or at several."""
        se = self.se[index] if np.ndim(self.se) else self.se
        return Interval(self.value[index], self.low[index], self.high[index], se, *self[4:])

    def scale(self, factor: float, offset: float = 0.0) -> Interval:
        """The interval of ``factor * value + offset``."""
        low, high = (self.low, self.high) if factor >= 0 else (self.high, self.low)
        value, low, high = (factor * number + offset for number in (self.value, low, high))
        return Interval(value, low, high, abs(factor) * self.se, *self[4:])

    def clip(self, minimum: Numeric, maximum: Numeric) -> Interval:
        """Restrict the limits to the range of the estimand."""
        return self._replace(low=np.maximum(self.low, minimum), high=np.minimum(self.high, maximum))

    def extend(self, low: Numeric, high: Numeric) -> Interval:
        """The smallest interval that contains this one and [`low`, `high`]."""
        return self._replace(low=np.minimum(self.low, low), high=np.maximum(self.high, high))

    def extend_to_value(self) -> Interval:
        """Include the estimate, which rounding or bias can put outside the limits."""
        return self.extend(self.value, self.value)

    def add_note(self, note: str | None) -> Interval:
        return self._replace(note=join_notes(self.note, note))

    def to_estimate(
        self, name: str, confidence: Confidence, context: SampleSummary | None
    ) -> Estimate:
        """The public form of a scalar interval."""
        return Estimate(
            value=float(self.value),
            low=float(self.low),
            high=float(self.high),
            se=float(self.se) if math.isfinite(self.se) else None,
            confidence_level=confidence.level,
            method=self.method,
            note=self.note,
            _name=name,
            context=context,
        )


def join_notes(*notes: str | None) -> str | None:
    return "; ".join(filter(None, notes)) or None


def compute_wald_interval(
    value: Numeric, se: Numeric, confidence: Confidence, df: float = math.inf
) -> Interval:
    """``value ± t se``, with the normal quantile for infinite `df`."""
    margin = confidence.compute_t(df) * se
    return Interval(value, value - margin, value + margin, se)


def compute_link_interval(
    proportion: Numeric, se: Numeric, link: Link, confidence: Confidence, df: float = math.inf
) -> Interval:
    """The Wald interval on the scale of `link`, which needs a `proportion` inside (0, 1)."""
    if link == "identity":
        return compute_wald_interval(proportion, se, confidence, df).clip(0.0, 1.0)
    margin = confidence.compute_t(df) * se
    if link == "logit":
        complement = 1 - proportion
        factor = np.exp(np.minimum(margin / (proportion * complement), _MAX_EXPONENT))
        low = proportion / (proportion + complement * factor)
        high = proportion / (proportion + complement / factor)
    else:
        deviate = compute_normal_quantile(proportion)
        margin = margin / compute_normal_pdf(deviate)
        low, high = compute_normal_cdf(deviate - margin), compute_normal_cdf(deviate + margin)
    return Interval(proportion, low, high, se).extend_to_value()


def add_margins(first: Numeric, second: Numeric, correlation: Numeric = 0.0) -> Numeric:
    """The standard error, or margin, of a sum: ``sqrt(a² + b² + 2 r a b)``."""
    return elementwise.add_margins(first, second, correlation)


def add_intervals(first: Interval, second: Interval, correlation: Numeric = 0.0) -> Interval:
    """The interval of a sum, by the method of variance estimates recovery (MOVER).

    Each side's margins are squared and added (Newcombe 1998; Zou and Donner 2008).
    """
    value = first.value + second.value
    below = add_margins(first.value - first.low, second.value - second.low, correlation)
    above = add_margins(first.high - first.value, second.high - second.value, correlation)
    return Interval(value, value - below, value + above, method="mover")


def subtract_intervals(first: Interval, second: Interval, correlation: Numeric = 0.0) -> Interval:
    """The MOVER interval of a difference; `correlation` is that of the two estimates."""
    return add_intervals(first, second.scale(-1.0), -correlation)
