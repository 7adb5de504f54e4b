"""Closed-form and score intervals for an empirical AUC."""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np

from rocwise._core import elementwise
from rocwise._inference.interval import Interval, compute_link_interval
from rocwise._inference.quantiles import Confidence
from rocwise._types import Numeric

type ClosedFormAucMethod = Literal[
    "adjusted-score", "newcombe", "delong", "delong-logit", "hanley-mcneil"
]
#: The default is first.
AUC_METHODS: tuple[ClosedFormAucMethod, ...] = get_args(ClosedFormAucMethod.__value__)
#: An extreme t quantile on few degrees of freedom would overflow in the score equation.
_MAX_CRITICAL_VALUE = 1e50


class AucVariance(NamedTuple):
    """An empirical AUC with what its intervals need: floats, or arrays for several AUCs."""

    auc: Numeric
    #: DeLong's, or Obuchowski's for clusters. NaN if a class has one independent unit.
    variance: Numeric
    #: The effective numbers of independent, equally weighted subjects.
    n_negative: Numeric
    n_positive: Numeric
    #: The skewness correction of a BCa interval.
    acceleration: Numeric = 0.0
    #: Below 1 where the weights show that a class may lack subjects of large weight.
    negative_factor: Numeric = 1.0
    positive_factor: Numeric = 1.0
    #: Of the default interval; finite only for clusters.
    df: Numeric = math.inf

    def compute_adjusted_sizes(self) -> tuple[Numeric, Numeric]:
        """The effective numbers of negatives and positives for the default methods."""
        return self.n_negative * self.negative_factor, self.n_positive * self.positive_factor


def compute_auc_interval(
    estimate: AucVariance, confidence: Confidence, method: str = AUC_METHODS[0]
) -> Interval:
    """The interval by one of `AUC_METHODS`; Newcombe's where a Wald interval would be empty.

    For arrays, ``method`` and ``note`` do not report that fallback; see `needs_fallback`.
    """
    auc, variance, n0, n1, *_ = estimate
    if method == "adjusted-score":
        limits = elementwise.compute_adjusted_score_interval(
            auc,
            variance,
            *estimate.compute_adjusted_sizes(),
            _compute_critical_value(confidence, estimate.df),
        )
        return Interval(auc, *limits, variance**0.5, method)
    if method == "newcombe":
        low, high, variance = elementwise.compute_newcombe_interval(auc, n0, n1, confidence.z)
        return Interval(auc, low, high, variance**0.5, method)

    is_degenerate = needs_fallback(estimate, method)
    if np.ndim(auc) == 0 and is_degenerate:
        return compute_fallback_interval(estimate, confidence, method)
    link: Literal["logit", "identity"] = "logit" if method == "delong-logit" else "identity"
    with np.errstate(divide="ignore", invalid="ignore"):
        se = np.sqrt(_get_wald_variance(estimate, method))
        wald = compute_link_interval(auc, se, link, confidence)._replace(method=method)
    if not np.any(is_degenerate):
        return wald
    newcombe = compute_auc_interval(estimate, confidence, "newcombe")
    low, high, se = np.where(is_degenerate, newcombe[1:4], wald[1:4])
    return wald._replace(low=low, high=high, se=se)


def _compute_critical_value(confidence: Confidence, df: Numeric) -> Numeric:
    if isinstance(df, float):
        return min(confidence.compute_t(df), _MAX_CRITICAL_VALUE)
    values, indices = np.unique(df, return_inverse=True)
    return np.array([_compute_critical_value(confidence, value) for value in values])[indices]


def needs_fallback(estimate: AucVariance, method: str) -> Numeric:
    """Where the interval by `method` would have no width."""
    if method in ("adjusted-score", "newcombe"):
        return np.zeros_like(estimate.auc, np.bool_)
    has_variance = np.greater(_get_wald_variance(estimate, method), 0)
    return ~has_variance | (estimate.auc == 0) | (estimate.auc == 1)


def compute_fallback_interval(
    estimate: AucVariance, confidence: Confidence, method: str
) -> Interval:
    """Newcombe's interval, for one AUC on which `method` finds no variance."""
    reason = (
        "a class has one subject or cluster"
        if math.isnan(estimate.variance)
        else "the estimated variance is zero"
    )
    interval = compute_auc_interval(estimate, confidence, "newcombe")
    return interval.add_note(f"{reason}, so {method!r} falls back to Newcombe's interval")


def _get_wald_variance(estimate: AucVariance, method: str) -> Numeric:
    if method != "hanley-mcneil":
        return estimate.variance
    auc, _, n0, n1, *_ = estimate
    excess = (n1 - 1) * (1 - auc) / (2 - auc) + (n0 - 1) * auc / (1 + auc)
    return auc * (1 - auc) * (1 + excess) / (n0 * n1)
