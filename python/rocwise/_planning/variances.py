"""Large-sample variances of AUCs under the binormal model.

Each but `compute_finite_covariance` is for one positive and `ratio` negatives, so n positives
divide it by n. `b` is the binormal slope: the standard deviation of the negatives' scores over
that of the positives'.
"""

import math
from functools import cache

import numpy as np

from rocwise._inference.binormal import compute_auc_gradient
from rocwise._inference.quantiles import compute_normal_quantile
from rocwise._types import FloatArray

#: Between two markers' scores, in the negative and in the positive class.
type Correlations = tuple[float, float]
SAME_MARKER = (1.0, 1.0)
_NODE_COUNT = 48


def compute_obuchowski_variance(auc: float, ratio: float) -> float:
    """Obuchowski (1994), with its printed constants, for b = 1."""
    a_squared = (1.414 * float(compute_normal_quantile(auc))) ** 2
    return 0.0099 * math.exp(-a_squared / 2) * (5 * a_squared + 8 + (a_squared + 8) / ratio)


def _linearize_auc(auc: float, b: float) -> tuple[float, float, float]:
    """The binormal intercept a, and the AUC's derivatives in a and in b."""
    a = compute_normal_quantile(auc) * math.hypot(1, b)
    return a, *compute_auc_gradient(a, b)


def compute_binormal_covariance(
    first: float, second: float, correlations: Correlations, b: float, ratio: float
) -> float:
    """Of two binormal AUCs fitted to normal scores, by the delta method."""
    (a1, f1, g1), (a2, f2, g2) = _linearize_auc(first, b), _linearize_auc(second, b)
    negative, positive = correlations
    a_covariance = positive + negative * b * b / ratio + positive**2 * a1 * a2 / 2
    b_covariance = b * b * (negative**2 / ratio + positive**2) / 2
    return (
        f1 * f2 * a_covariance
        + g1 * g2 * b_covariance
        + positive**2 * b * (f1 * g2 * a1 + f2 * g1 * a2) / 2
    )


def compute_obuchowski_mcclish_variance(auc: float, b: float, ratio: float) -> float:
    """The delta method's without its negative term in cov(a, b), as in their paper of 1997."""
    a, f, g = _linearize_auc(auc, b)
    return compute_binormal_covariance(auc, auc, SAME_MARKER, b, ratio) - f * g * a * b


def compute_delong_covariance(
    first: float, second: float, correlations: Correlations, b: float, ratio: float
) -> float:
    """Of two empirical AUCs: the covariance of the placements, the limit of DeLong's estimate."""
    deviates, (negative, positive) = (
        (compute_normal_quantile(first), compute_normal_quantile(second)),
        correlations,
    )
    # Two comparisons that share a subject are correlated by that subject's part of the variance.
    positive_term = _compute_orthant_covariance(*deviates, positive / (1 + b * b))
    negative_term = _compute_orthant_covariance(*deviates, negative * b * b / (1 + b * b))
    return positive_term + negative_term / ratio


def compute_finite_covariance(
    first: float,
    second: float,
    correlations: Correlations,
    b: float,
    sizes: tuple[float, float],
    *,
    is_estimated: bool = False,
) -> float:
    """The exact covariance of two empirical AUCs for these (negative, positive) `sizes`.

    If `is_estimated`, the mean of DeLong's estimate, which counts the second-order term twice.
    """
    (n0, n1), (negative, positive) = sizes, correlations
    positive_term = compute_delong_covariance(first, second, (0.0, positive), b, 1.0)
    negative_term = compute_delong_covariance(first, second, (negative, 0.0), b, 1.0)
    pair_term = min(first, second) * (1 - max(first, second))
    if correlations != SAME_MARKER:
        deviates = compute_normal_quantile(first), compute_normal_quantile(second)
        pair_term = _compute_orthant_covariance(
            *deviates, (positive + negative * b * b) / (1 + b * b)
        )
    second_order = (1 + is_estimated) * (pair_term - positive_term - negative_term) / (n0 * n1)
    return positive_term / n1 + negative_term / n0 + second_order


@cache
def _get_legendre_rule() -> tuple[FloatArray, FloatArray]:
    return np.polynomial.legendre.leggauss(_NODE_COUNT)


def _compute_orthant_covariance(h: float, k: float, correlation: float) -> float:
    """P(X < h, Y < k) - P(X < h) P(Y < k) for standard normals, by Sheppard's integral."""
    if not correlation:
        return 0.0
    nodes, weights = _get_legendre_rule()
    half_range = math.asin(correlation) / 2
    angles = half_range * (nodes + 1)
    exponents = (h * h + k * k - 2 * h * k * np.sin(angles)) / (2 * np.cos(angles) ** 2)
    return float(half_range * weights @ np.exp(-exponents) / (2 * math.pi))
