"""The score test and interval for the mean of a variable that is constant within each cell.

Arrays have the cells on their first axis. Restricted to another mean, the maximum likelihood
counts are proportional to ``counts / (1 + multiplier * deviations)``, and the score statistic is
Pearson's chi-square against them. An empty cell gains mass once the multiplier reaches its pole,
so the interval allows for outcomes that were not observed. For the values 0 and 1 this is Wilson's
interval; for -1, 0 and 1 it is Tango's (1998).

Callers suppress NumPy's warnings.
"""

from collections.abc import Callable

import numpy as np

from rocwise._types import FloatArray, Numeric

#: The relative distance from a pole at which the iteration starts, and so the largest error.
_POLE_OFFSET = 1e-13
_TOLERANCE = _POLE_OFFSET / 16
#: Near a pole, an iteration only doubles the distance from it.
_MAX_ITERATIONS = 128


def compute_lower_margin(counts: FloatArray, deviations: FloatArray, z: float) -> Numeric:
    """The mean minus its lower limit. `deviations` are the cells' values minus the mean."""
    z_squared, moments = z * z, counts * deviations**2

    def evaluate(multiplier: Numeric) -> tuple[Numeric, Numeric]:
        """The statistic minus z², and its derivative."""
        factors = 1 / (1 + multiplier * deviations)
        terms = multiplier * moments * factors
        first, second = terms.sum(axis=0), (terms * factors).sum(axis=0)
        return multiplier * first - z_squared, first + second

    # Upper bounds: where one cell alone contributes z², and where all would with equal factors.
    roots = 2 * z / (z + np.sqrt(z_squared + 4 * counts))
    bound = np.where(deviations < 0, -roots / deviations, np.inf).min(axis=0)
    slope, moment = z * deviations.max(axis=0), moments.sum(axis=0)
    bound = np.fmin(bound, z * (slope + np.sqrt(slope * slope + 4 * moment)) / (2 * moment))
    multiplier = _find_root_from_above(evaluate, bound)
    return z_squared / (multiplier * (counts.sum(axis=0) + z_squared))


def compute_score_statistic(counts: FloatArray, deviations: FloatArray, mean: Numeric) -> Numeric:
    """The chi-square statistic for a mean of 0."""
    size, values = counts.sum(axis=0), np.sign(mean) * (deviations + mean)
    total, moments = size * abs(mean), counts * values**2

    def evaluate(multiplier: Numeric) -> tuple[Numeric, Numeric]:
        """The sum of the restricted counts minus `size`, and its derivative."""
        factors = 1 / (1 + multiplier * values)
        terms = multiplier * moments * factors
        excess = terms.sum(axis=0) - total
        return multiplier * excess, excess + (terms * factors).sum(axis=0)

    # Upper bounds: where one restricted count reaches `size`, and the root with equal factors.
    bound = np.where(values < 0, (counts / size - 1) / values, np.inf).min(axis=0)
    curvature = np.maximum(moments.sum(axis=0) - total * values.max(axis=0), 0)
    multiplier = _find_root_from_above(evaluate, np.fmin(bound, total / curvature))
    return np.where(mean == 0, 0.0, multiplier * total)


def _find_root_from_above(
    evaluate: Callable[[Numeric], tuple[Numeric, Numeric]], bound: Numeric
) -> Numeric:
    """The largest root of a convex function by Newton's method, or `bound` if that is smaller."""
    root = bound * (1 - _POLE_OFFSET)
    for _ in range(_MAX_ITERATIONS):
        value, derivative = evaluate(root)
        step = np.fmax(value / abs(derivative), 0)
        root = root - step
        if not (step > _TOLERANCE * root).any():
            break
    return root
