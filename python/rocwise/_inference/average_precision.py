"""The average precision and its intervals; docs/precision-recall.md has the formulas."""

import math
from typing import Literal, get_args

import numpy as np

from rocwise._core import precision
from rocwise._data import RankedSample
from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.covariance import Covariance
from rocwise._inference.interval import Interval, compute_link_interval
from rocwise._inference.linear import LinearEstimate
from rocwise._inference.proportions import BinomialCounts, compute_wilson_interval
from rocwise._inference.quantiles import Confidence

type PrecisionMethod = Literal["jackknife-score", "jackknife-logit", "logit"]
#: The default is first.
PRECISION_METHODS: tuple[PrecisionMethod, ...] = get_args(PrecisionMethod.__value__)

#: At this value of ``n_positive * (1 - AP)``, the binomial variance has half of the weight.
_HALF_WEIGHT_ERROR_COUNT = 5.0


def compute_prevalence(sample: RankedSample) -> float:
    positive = float(sample.positive.sum())
    return positive / (positive + float(sample.negative.sum()))


def describe_prevalence(sample: RankedSample) -> str:
    return f"at the sample's prevalence, {compute_prevalence(sample):.4g}"


def estimate_average_precision(sample: RankedSample) -> AucVariance:
    """The average precision in place of the AUC, with its jackknife variance."""
    if sample.design is not None:
        estimate = linearize_average_precision(sample).auc_variance
        assert estimate is not None
        return estimate
    sizes = sample.context.n_negative, sample.context.n_positive
    value = precision.compute_average_precision(sample)
    return AucVariance(value, precision.compute_variance(sample, sizes), *sizes)


def linearize_average_precision(sample: RankedSample) -> LinearEstimate:
    """For a sample that kept its rows. They form one stratum, since the prevalence is random."""
    design = sample.design
    assert design is not None
    value = precision.compute_average_precision(sample)
    influence = precision.compute_influence(sample, (design.n_negative, design.n_positive))
    strata = np.zeros(len(influence), np.uint32)
    (estimate,) = Covariance.from_influence(design, [value], [influence], strata).estimates
    note = describe_prevalence(sample)

    def compute_interval(confidence: Confidence) -> Interval:
        return compute_precision_interval(estimate, confidence).add_note(note)

    # The positives dominate the variance of a difference.
    df = max(estimate.n_positive - 1, 1.0)
    return LinearEstimate(value, influence, compute_interval, strata, estimate, df)


def compute_precision_interval(
    estimate: AucVariance, confidence: Confidence, method: PrecisionMethod = PRECISION_METHODS[0]
) -> Interval:
    """The interval by `method`; Wilson's for the positives where a logit interval has no width."""
    value, variance = min(estimate.auc, 1.0), estimate.variance
    if method == "jackknife-score":
        return _compute_score_interval(estimate, confidence)._replace(method=method)
    if method == "logit":
        variance = value * (1 - value) / estimate.n_positive
    if value < 1 and variance > 0:
        interval = compute_link_interval(value, math.sqrt(variance), "logit", confidence)
        return interval._replace(method=method)
    counts = BinomialCounts.from_proportion(value, estimate.n_positive)
    note = f"there is no variance estimate, so {method!r} falls back to Wilson's interval"
    return compute_wilson_interval(counts, confidence).add_note(note)


def _compute_score_interval(estimate: AucVariance, confidence: Confidence) -> Interval:
    """Wilson's interval. The jackknife misses errors that the sample happens not to contain, so
    with few errors its variance is raised toward that of a proportion of the positives."""
    value, variance = min(estimate.auc, 1.0), estimate.variance
    size = estimate.compute_adjusted_sizes()[1]
    if value < 1 and not math.isnan(variance):
        ratio = size * variance / (value * (1 - value))
        weight = 1 / (1 + size * (1 - value) / _HALF_WEIGHT_ERROR_COUNT)
        size /= ratio + weight * max(1 - ratio, 0)
    size *= (confidence.z / confidence.compute_t(estimate.df)) ** 2
    interval = compute_wilson_interval(BinomialCounts.from_proportion(value, size), confidence)
    return interval._replace(se=math.sqrt(variance))
