"""A model as a function of its estimated parameters, and the errors that they propagate."""

import math
from collections.abc import Callable
from itertools import compress, product
from typing import NamedTuple, Protocol

import numpy as np

from rocwise._inference.statistics import OptimalCutpoint, RatesAt, Statistic, append_youden
from rocwise._types import BoolArray, FloatArray

#: The step of the finite differences, in standard errors.
_STEP = 0.01


class Model(Protocol):
    """A curve with fixed parameters."""

    def evaluate(self, statistic: Statistic, /) -> FloatArray: ...


class ParameterEstimate(NamedTuple):
    """Choose parameters that may take any real value, such as the logarithm of a scale."""

    values: FloatArray
    covariance: FloatArray
    build_model: Callable[[FloatArray], Model]
    #: The number of parameters that are zero for a marker with no discrimination.
    contrast_count: int = 2
    #: The degrees of freedom of a threshold's standard error.
    threshold_df: float = math.inf
    #: The sign of every oriented threshold, for a model of positive scores; otherwise 0.
    threshold_sign: float = 0.0
    #: Shortens the finite differences where the standard errors exceed the model's linear range.
    step_scale: float = 1.0

    def _evaluate_at(self, statistic: Statistic, steps: FloatArray) -> FloatArray:
        """A row of values for each row of `steps`, which are in independent standard errors."""
        errors = np.sqrt(np.diag(self.covariance))
        errors[errors == 0] = 1
        eigenvalues, eigenvectors = np.linalg.eigh(self.covariance / np.outer(errors, errors))
        offsets = (steps * np.sqrt(np.maximum(eigenvalues, 0))) @ eigenvectors.T * errors
        rows = np.array(
            [self.build_model(self.values + offset).evaluate(statistic) for offset in offsets]
        )
        return append_youden(rows) if isinstance(statistic, OptimalCutpoint) else rows

    def compute_se(self, statistic: Statistic) -> FloatArray:
        """``sqrt(g' S g)``, with five-point central differences for the gradient g."""
        size, step = len(self.values), _STEP * self.step_scale
        steps = np.kron(step * np.array([[1.0], [-1.0], [2.0], [-2.0]]), np.eye(size))
        up, down, far_up, far_down = self._evaluate_at(statistic, steps).reshape(4, size, -1)
        with np.errstate(invalid="ignore", over="ignore"):
            gradient = (8 * (up - down) - (far_up - far_down)) / (12 * step)
            return np.asarray(np.hypot.reduce(np.abs(gradient), axis=0))

    def compute_range(
        self, statistic: Statistic, radius: float, mask: BoolArray
    ) -> tuple[FloatArray, FloatArray]:
        """The range of the values in `mask` over a sphere of `radius` standard errors.

        It approximates the Wald interval of a value that is linear in the parameters, but needs
        no gradient.
        """
        directions = np.array(list(product((-1.0, 0.0, 1.0), repeat=len(self.values))))
        lengths = np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1)
        steps = radius * directions / lengths
        if isinstance(statistic, RatesAt):
            selected = RatesAt(statistic.axis, tuple(compress(statistic.targets, mask)))
            rows = self._evaluate_at(selected, steps)
        else:
            rows = self._evaluate_at(statistic, steps)[:, mask]
        return rows.min(axis=0), rows.max(axis=0)
