"""The delta-method test of two binormal AUCs of continuous scores on the same subjects."""

import math
from collections.abc import Sequence

import numpy as np

from rocwise._curves.binormal import BinormalCurve, BinormalFit
from rocwise._curves.smooth import rank_numeric_scores
from rocwise._data import (
    Dataset,
    Support,
)
from rocwise._errors import InputError, Parameter, RocwiseError
from rocwise._inference.binormal import compute_deviate_gradient
from rocwise._types import FloatArray

BINORMAL_SUPPORT = Support(
    t"{Parameter('method', 'binormal')}",
    frozenset({"counts"}),
    t"leave out {Parameter('method')} to compare the empirical curves",
)


def fit_binormal_pair(dataset: Dataset) -> tuple[list[BinormalCurve], float]:
    """Each marker's curve, and the correlation of their AUCs under bivariate normal classes."""
    fits = [_fit_marker(dataset, index, name) for index, name in enumerate("ab")]
    within = np.array([_compute_score_correlation(dataset, fits, label) for label in (0, 1)])
    # Within a class, the markers' means correlate as their scores do, and their SDs as its square.
    first, second = map(_compute_error_direction, fits)
    correlation = float(np.clip(first * second @ np.append(within, within**2), -1, 1))
    return [BinormalCurve(_fit=fit, context=fit.sample.context) for fit in fits], correlation


def _fit_marker(dataset: Dataset, index: int, name: str) -> BinormalFit:
    if dataset.markers[index].categories is not None:
        raise InputError(
            t"{Parameter(name)} holds categories, but {BINORMAL_SUPPORT.subject} needs numbers",
            parameter=name,
            hint=t"pass {Parameter('method', 'ordinal')}, or leave out {Parameter('method')}",
        )
    sample = rank_numeric_scores(dataset, BINORMAL_SUPPORT, index, name)
    try:
        return BinormalFit.from_sample(sample)
    except RocwiseError as error:
        error.add_prefix(name)
        raise


def _compute_score_correlation(dataset: Dataset, fits: Sequence[BinormalFit], label: int) -> float:
    """Pearson's correlation between the oriented scores of the class `label`."""
    design = dataset.design
    rows = (design.positive != 0) == bool(label)
    first, second = [
        (fit.sign * marker.scores[rows].astype(np.float64) - fit.means[label]) / fit.sds[label]
        for marker, fit in zip(dataset.markers, fits, strict=True)
    ]
    counts = None if design.counts is None else design.counts[rows]
    cross, first_square, second_square = (
        np.average(product, weights=counts) for product in (first * second, first**2, second**2)
    )
    return float(cross / math.sqrt(first_square * second_square))


def _compute_error_direction(fit: BinormalFit) -> FloatArray:
    """The unit vector of the AUC's error from each class's mean, and from each class's log SD."""
    a, b = fit.a, fit.b
    jacobian = np.array([[-b, 1, 0, -a], [0, 0, b, -b]])
    gradient = np.array(compute_deviate_gradient(a, b)) @ jacobian
    errors: FloatArray = gradient * np.sqrt(fit.estimate_parameters().covariance.diagonal())
    return errors / math.hypot(*errors)
