"""The power of the default tests of empirical AUCs, for binormal scores.

A test has power Phi(d) if its confidence limit just reaches the null hypothesis in the sample whose
estimate lies d standard deviations from the truth, toward that hypothesis. So the functions here
build that sample's AUCs and variances, and pass them to the test's own interval.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rocwise._data.design import MAX_SUBJECTS
from rocwise._inference.adjusted_delong import (
    compute_blended_interval,
    compute_min_variance,
    compute_mover_weight,
    compute_unobserved_variance,
)
from rocwise._inference.auc_intervals import AucVariance, compute_auc_interval
from rocwise._inference.quantiles import Confidence, compute_normal_cdf, compute_normal_quantile
from rocwise._planning.power import MIN_CLASS_SIZE
from rocwise._planning.variances import SAME_MARKER, Correlations, compute_finite_covariance

#: The degrees of freedom of a variance estimate per discordant subject; chosen by simulation.
_DF_PER_DISCORDANT_SUBJECT = 4.0
#: The normal probability beyond this deviate is below the resolution of a power near 1.
_MAX_DEVIATE = 9.0
#: AUCs are kept this far from 0 and 1, where their normal deviates are infinite.
_MIN_ERROR_RATE = 1e-15
#: Above this sum of its parameters, a beta distribution is normal for practical purposes.
_MAX_BETA_CONCENTRATION = 1e7


class DefaultTest(NamedTuple):
    """The test of one AUC, or of the difference of two, against `null_value`."""

    aucs: Sequence[float]
    null_value: float
    #: The critical value of the normal distribution.
    z: float
    slope: float
    #: None for one AUC, and for independent studies.
    correlations: Correlations | None = None

    def compute_size(self, ratio: float, power: float) -> float:
        """The unrounded number of positives."""
        deviate = compute_normal_quantile(power)

        def compute_deficit(log_size: float) -> float:
            size = math.exp(log_size)
            return -self._compute_excess(size * ratio, size, deviate)

        bracket = math.log(MIN_CLASS_SIZE * max(1, 1 / ratio)), math.log(MAX_SUBJECTS) + 1
        return math.exp(_find_crossing(compute_deficit, *bracket))

    def compute_power(self, n_negative: float, n_positive: float) -> float:
        """Rejections on the opposite side do not count."""
        deviate = _find_crossing(
            lambda deviate: self._compute_excess(n_negative, n_positive, deviate),
            -_MAX_DEVIATE,
            _MAX_DEVIATE,
        )
        return float(compute_normal_cdf(deviate))

    def _compute_excess(self, n0: float, n1: float, deviate: float) -> float:
        """How far the confidence limit lies beyond `null_value`, in the sample at `deviate`."""

        def compute_covariances(aucs: Sequence[float], is_estimated: bool) -> list[float]:
            """The variance of each AUC, followed by their covariance."""
            terms = [(auc, auc, SAME_MARKER) for auc in aucs]
            terms.append((aucs[0], aucs[-1], self.correlations or (0.0, 0.0)))
            return [
                compute_finite_covariance(*term, self.slope, (n0, n1), is_estimated=is_estimated)
                for term in terms
            ]

        # The estimated variance varies too: the normal approximation of the noncentral t.
        error_rate = sum(min(auc, 1 - auc) for auc in self.aucs) / len(self.aucs)
        df = max(_DF_PER_DISCORDANT_SUBJECT * min(n0, n1) * error_rate, 1)
        side = math.copysign(1, self.aucs[0] - sum(self.aucs[1:]) - self.null_value)
        shift = -side * deviate * math.sqrt(1 + self.z**2 / (2 * df))

        true_aucs = [_clip_auc(auc) for auc in self.aucs]
        *variances, covariance = compute_covariances(true_aucs, is_estimated=False)
        total_variance = max(sum(variances) - 2 * covariance, math.ulp(max(variances)))
        aucs = []
        for auc, variance, sign in zip(true_aucs, variances, (1, -1), strict=False):
            correlation = sign * (variance - covariance) / math.sqrt(variance * total_variance)
            aucs.append(_compute_auc_quantile(auc, variance, shift * correlation))

        *variances, covariance = compute_covariances(aucs, is_estimated=True)
        estimates = [AucVariance(*fields, n0, n1) for fields in zip(aucs, variances, strict=True)]
        low, high = self._compute_limits(estimates, covariance)
        return low - self.null_value if side > 0 else self.null_value - high

    def _compute_limits(
        self, estimates: Sequence[AucVariance], covariance: float
    ) -> tuple[float, float]:
        confidence, (_, _, n0, n1, *_) = Confidence.from_z(self.z), estimates[0]
        variances = [estimate.variance for estimate in estimates]
        if self.correlations is not None:
            variance = sum(variances) - 2 * covariance
            variance += sum(compute_unobserved_variance(item, min(n0, n1)) for item in estimates)
            margin = self.z * math.sqrt(max(variance, compute_min_variance(n0, n1)))
            difference = estimates[0].auc - estimates[1].auc
            return difference - margin, difference + margin
        interval, *others = (compute_auc_interval(estimate, confidence) for estimate in estimates)
        if others:
            df = (n0 + n1 - 1) * sum(variances) ** 2 / sum(variance**2 for variance in variances)
            weight = compute_mover_weight(estimates)
            interval = compute_blended_interval(interval, others[0], weight, df, confidence)
        return float(interval.low), float(interval.high)


def _clip_auc(auc: float) -> float:
    return min(max(auc, _MIN_ERROR_RATE), 1 - _MIN_ERROR_RATE)


def _compute_auc_quantile(auc: float, variance: float, deviate: float) -> float:
    """The quantile at a normal `deviate` of the beta distribution with this mean and variance."""
    from scipy import special

    if deviate > 0:
        return 1 - _compute_auc_quantile(1 - auc, variance, -deviate)
    concentration = auc * (1 - auc) / variance - 1
    shapes = auc * concentration, (1 - auc) * concentration
    if min(shapes) > _MAX_BETA_CONCENTRATION:
        return _clip_auc(auc + deviate * math.sqrt(variance))
    return _clip_auc(
        float(special.betaincinv(*shapes, compute_normal_cdf(max(deviate, -_MAX_DEVIATE))))
    )


def _find_crossing(function: Callable[[float], float], lower: float, upper: float) -> float:
    """The root of a decreasing `function`, or the bound beyond which it lies."""
    from scipy.optimize import brentq

    if function(lower) <= 0:
        return lower
    return upper if function(upper) >= 0 else float(brentq(function, lower, upper))
