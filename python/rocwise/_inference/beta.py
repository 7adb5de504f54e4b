"""Quantiles of beta distributions, fast enough for one interval per threshold."""

from collections.abc import Callable

import numpy as np

from rocwise._inference.quantiles import Confidence
from rocwise._types import FloatArray, Numeric

# Within these bounds, each expansion has a relative error below 1e-10.
#: The Cornish-Fisher expansion needs both shapes above this multiple of max(z², 4).
_MIN_SHAPE_FACTOR = 250
#: The gamma expansion needs at least this ratio of the shapes.
_MIN_SHAPE_RATIO = 150
#: Above this, SciPy can return NaN, and the Cornish-Fisher expansion is exact to rounding.
_MAX_SCIPY_SHAPE = 1e9


def compute_beta_limit(a: Numeric, b: Numeric, confidence: Confidence, *, upper: bool) -> Numeric:
    """One limit of the central interval of Beta(a, b); NaN where a shape is 0."""
    from scipy.special import betainccinv, betaincinv

    quantile, tail = betainccinv if upper else betaincinv, confidence.tail
    z = confidence.z if upper else -confidence.z
    if isinstance(a, float) and isinstance(b, float):
        is_huge = min(a, b) > _MAX_SCIPY_SHAPE
        return _expand_cornish_fisher(a, b, z) if is_huge else quantile(a, b, tail)
    if np.ndim(a) != 1 or np.shape(a) != np.shape(b):
        return quantile(a, b, tail)
    z_squared, limits = max(z * z, 4), np.empty(len(a))
    is_large = np.minimum(a, b) > _MIN_SHAPE_FACTOR * z_squared
    limits[is_large] = _expand_cornish_fisher(a[is_large], b[is_large], z)
    near_zero = ~is_large & (b > _MIN_SHAPE_RATIO * (a + z_squared))
    limits[near_zero] = -np.expm1(-_expand_gamma(a[near_zero], b[near_zero], tail, upper=upper))
    near_one = ~is_large & (a > _MIN_SHAPE_RATIO * (b + z_squared))
    limits[near_one] = np.exp(-_expand_gamma(b[near_one], a[near_one], tail, upper=not upper))
    remaining = ~(is_large | near_zero | near_one)
    limits[remaining] = _evaluate_runs(quantile, [a[remaining], b[remaining]], tail)
    return limits


def _evaluate_runs(
    quantile: Callable[..., FloatArray], shapes: list[FloatArray], tail: float
) -> FloatArray:
    """Call `quantile` once per run of equal `shapes`, which adjacent thresholds often share."""
    is_start = np.zeros(len(shapes[0]), np.bool_)
    is_start[:1] = True
    for shape in shapes:
        is_start[1:] |= shape[1:] != shape[:-1]
    return quantile(*(shape[is_start] for shape in shapes), tail).take(np.cumsum(is_start) - 1)


def _expand_gamma(a: FloatArray, b: FloatArray, tail: float, *, upper: bool) -> FloatArray:
    """The quantile of -log(1 - X) for b >> a: a gamma quantile, with the next term in 1 / b."""
    from scipy.special import gammainccinv, gammaincinv

    gamma, rate = _evaluate_runs(gammainccinv if upper else gammaincinv, [a], tail), b + (a - 1) / 2
    return gamma / rate * (1 + (a - 1) * (a + 1 + gamma) / (24 * rate * rate))


def _expand_cornish_fisher(a: Numeric, b: Numeric, z: float) -> Numeric:
    """The Cornish-Fisher expansion of the logit (Abramowitz and Stegun 26.2.49), to fourth order.

    Its cumulants are psi^(r)(a) - (-1)^r psi^(r)(b), here expanded in 1 / (shape - 1/2).
    """
    u, v = 1 / (a - 0.5), 1 / (b - 0.5)
    u2, v2 = u * u, v * v
    cubes, fourths = u2 * u + v2 * v, v2 * v2 - u2 * u2
    variance = u + v - cubes / 12
    sd = np.sqrt(variance)
    g1 = (v2 - u2 - fourths / 4) / (variance * sd)
    g2 = 2 * cubes / variance**2
    g3 = 6 * fourths / (variance**2 * sd)
    g4 = 24 * (u2 * u2 * u + v2 * v2 * v) / (variance**2 * variance)

    # The Hermite polynomials at z.
    h1, h2, h3 = z, z**2 - 1, z**3 - 3 * z
    h4, h5 = z * h3 - 3 * h2, z**5 - 10 * z**3 + 15 * z
    square = g1 * g1
    odd = h2 / 6 - (h4 + h2) / 24 * g2 + (12 * h4 + 19 * h2) / 324 * square
    odd -= (2 * h5 + 3 * h3) / 180 * g3
    even = (14 * h5 + 37 * h3 + 8 * h1) / 288 * g2 - (2 * h3 + h1) / 36
    even -= (252 * h5 + 832 * h3 + 227 * h1) / 7776 * square
    kurtosis = h3 / 24 - (3 * h5 + 6 * h3 + 2 * h1) / 384 * g2
    deviate = z + g1 * odd + square * even + g2 * kurtosis + h4 / 120 * g3 + h5 / 720 * g4
    return v / (v + u * np.exp((v2 - u2) / 24 - sd * deviate))
