"""The covariance of logistic coefficients with sampling weights or clusters."""

import math
from typing import NamedTuple

import numpy as np

from rocwise._data import Design
from rocwise._inference.covariance import Covariance, count_sampling_units
from rocwise._inference.regression import Regression
from rocwise._types import FloatArray


class CoefficientCovariance(NamedTuple):
    """Of the standardized coefficients."""

    matrix: FloatArray
    df: float


def compute_residuals(design: Design, log_odds: FloatArray) -> FloatArray:
    """The outcome minus its fitted probability, times the sampling weight."""
    from scipy.special import expit

    residuals: FloatArray = (design.positive != 0) - expit(log_odds)
    return residuals if design.weights is None else residuals * design.weights


def compute_coefficient_covariance(
    fit: Regression, columns: FloatArray, design: Design
) -> CoefficientCovariance:
    """The inverse information, or with weights or clusters the sandwich estimate."""
    inverse = fit.inverse_information
    if design.is_exchangeable:
        return CoefficientCovariance(inverse, math.inf)
    residuals = compute_residuals(design, fit.predict(columns))
    influences = [fit.multiply(columns, row) * residuals for row in inverse]
    # Covariances are recovered from variances of differences, which needs equal scales.
    scales = np.array([math.sqrt(values @ values) for values in influences])
    for values, scale in zip(influences, scales, strict=True):
        values /= scale
    covariance = Covariance.from_influence(design, [0.5] * len(influences), influences)
    unit_count = sum(units.size for units in count_sampling_units(design))
    if design.clusters is not None:
        unit_count = int(design.clusters.max()) + 1
    df = 1 / (1 / max(unit_count - len(inverse), 1) + 1 / covariance.df)
    return CoefficientCovariance(covariance.to_matrix() * np.outer(scales, scales), df)
