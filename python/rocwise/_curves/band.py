"""Confidence bands around any curve."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rocwise._core import intervals
from rocwise._data import Resampling, check_rates
from rocwise._display import Summary
from rocwise._errors import InputError, Parameter
from rocwise._inference.fit import Evaluation, Fit
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import RatesAt
from rocwise._results import SampleSummary, Tabular, result
from rocwise._types import Array, FloatArray


@result
class Band(Tabular):
    """Bounds on the sensitivity at each false-positive rate.

    Attributes
    ----------
    fpr, tpr, low, high : array
        The false-positive rates, the curve there, and the band's limits.
    simultaneous : bool
        Whether `confidence_level` holds for all points at once, or for each by itself.
    confidence_level : float
    method : str
    note : str or None
    """

    fpr: FloatArray
    tpr: FloatArray
    low: FloatArray
    high: FloatArray
    simultaneous: bool
    confidence_level: float
    method: str
    note: str | None = None

    def _get_columns(self) -> Mapping[str, Array]:
        return {"fpr": self.fpr, "tpr": self.tpr, "low": self.low, "high": self.high}

    def _get_title(self) -> str:
        kind = "Simultaneous" if self.simultaneous else "Pointwise"
        return f"{kind} {100 * self.confidence_level:g}% band ({self.method})"

    def _build_summary(self) -> Summary:
        return super()._build_summary()._replace(notes=[self.note] if self.note else [])


def compute_band(
    fit: Fit,
    fpr: ArrayLike | None,
    method: str | None,
    confidence: Confidence,
    resampling: Resampling,
    context: SampleSummary | None,
    *,
    simultaneous: bool,
) -> Band:
    """The pointwise intervals, at a higher level if `simultaneous`."""
    rates = np.arange(101) / 100 if fpr is None else np.ravel(check_rates("fpr", fpr))
    if rates.size == 0:
        raise InputError(
            t"{Parameter('fpr')} is empty", parameter="fpr", hint="give at least one rate"
        )
    evaluation = Evaluation(fit, RatesAt.from_array("specificity", 1 - rates), resampling)
    method = fit.choose_method(evaluation.statistic, method)
    if not simultaneous:
        interval = evaluation.build_family(method)(confidence)
    elif method == "bootstrap":
        interval = evaluation.replicates.compute_envelope(evaluation.values, confidence)
    else:
        z = _compute_simultaneous_z(method, confidence, context)
        interval = evaluation.build_family(method)(Confidence.from_z(z))
    return Band(
        fpr=rates,
        tpr=interval.value,
        low=interval.low,
        high=interval.high,
        simultaneous=simultaneous,
        confidence_level=confidence.level,
        method=interval.method or method,
        note=interval.note,
        context=context,
    )


def _compute_simultaneous_z(
    method: str, confidence: Confidence, context: SampleSummary | None
) -> float:
    """The pointwise critical value at which all intervals together have the confidence level."""
    if method.startswith("delta") or context is None:
        # Working and Hotelling's, for a curve with two free parameters (Ma and Hall 1993).
        return math.sqrt(-2 * math.log1p(-confidence.level))
    return intervals.compute_simultaneous_z(
        context.n_negative, context.n_positive, confidence.level
    )
