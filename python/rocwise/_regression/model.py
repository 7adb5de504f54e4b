"""What the regression models share: contrasts of their parameters, and the errors of those."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocwise._curves.covariate_rows import compute_leverage_factor
from rocwise._data import Design
from rocwise._data.covariates import Covariates
from rocwise._errors import FitError, Parameter
from rocwise._frozen import Frozen
from rocwise._inference.covariance import Covariance, compute_imbalance_df, count_sampling_units
from rocwise._inference.fit import Evaluation, Fit, IntervalMethod, MethodTable, fit_class
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._regression.curves import ConditionalCurve
from rocwise._types import FloatArray

#: The term of the class indicator.
POSITIVE = "positive"


class Term(NamedTuple):
    """A row of the coefficient table."""

    name: str
    estimate: float
    #: Its derivative by the model's parameters.
    gradient: FloatArray


def build_terms(
    names: Sequence[str], parameters: FloatArray, negative: FloatArray, positive: FloatArray
) -> list[Term]:
    """The intercept and slopes of the negatives, then their changes in the positives.

    The last two arguments map the `parameters` to the coefficients of each class.
    """
    labels = ["intercept", *names, POSITIVE, *(f"{POSITIVE}:{name}" for name in names)]
    gradients = np.vstack([negative, positive - negative])
    return [
        Term(label, float(gradient @ parameters), gradient)
        for label, gradient in zip(labels, gradients, strict=True)
    ]


@fit_class
class Model(Frozen, ABC):
    """Fitted parameters. With weights or clusters, their errors come from influence values."""

    design: Design
    covariates: Covariates
    #: The inverse information, which is the covariance for independent, equally weighted subjects.
    model_covariance: FloatArray
    log_likelihood: float | None

    @abstractmethod
    def compute_influence(self, gradient: FloatArray) -> FloatArray:
        """The influence on ``gradient @ parameters`` of one subject of each row."""

    @abstractmethod
    def build_terms(self) -> list[Term]: ...

    @abstractmethod
    def predict_curve(self, point: FloatArray, values: dict[str, object]) -> ConditionalCurve:
        """The curve at one column of the design matrix, which encodes the user's `values`."""

    def compute_model_df(self, gradient: FloatArray) -> float:
        """The degrees of freedom of a contrast's variance under `model_covariance`."""
        return math.inf

    @cached_property
    def _unit_count(self) -> float:
        """The effective number of independent units in the smaller class."""
        units = count_sampling_units(self.design)
        if min(class_units.size for class_units in units) < 2:
            raise FitError(
                t"a class has one subject or {Parameter('cluster')}, too few for a variance",
                parameter="cluster",
            )
        return min(class_units.effective_size for class_units in units)

    @cached_property
    def robust_df(self) -> float:
        """The degrees of freedom of a variance from influence values; infinite if none is used."""
        if self.design.is_exchangeable:
            return math.inf
        imbalance_df = compute_imbalance_df(count_sampling_units(self.design))
        return max(min(self._unit_count - 1, imbalance_df), 1.0)

    def compute_df(self, gradient: FloatArray) -> float:
        return self.compute_model_df(gradient) if self.design.is_exchangeable else self.robust_df

    def compute_covariance(self, gradients: FloatArray) -> FloatArray:
        """The covariance of the contrasts ``gradients @ parameters``."""
        covariance: FloatArray = gradients @ self.model_covariance @ gradients.T
        if self.design.is_exchangeable:
            return covariance
        # `Covariance` subtracts influence values, so all need a similar scale.
        scales = np.sqrt(covariance.diagonal())
        scales[scales == 0] = 1
        influences = [self.compute_influence(gradient) for gradient in gradients / scales[:, None]]
        robust = Covariance.from_influence(self.design, [0.5] * len(scales), influences)
        scales *= compute_leverage_factor(self._unit_count, len(self.covariates.columns))
        return np.asarray(robust.to_matrix() * np.outer(scales, scales))

    def compute_se(self, gradient: FloatArray) -> float:
        # A coefficient's variance may overflow in the user's units.
        scale = float(np.abs(gradient).max())
        return scale * math.sqrt(self.compute_covariance(gradient[None] / scale)[0, 0])


def use_robust_df(methods: MethodTable) -> MethodTable:
    """Make the delta methods take their critical value from t with the fit's ``df``.

    The table has no ``"bca"``, whose acceleration would need a refit for each row.
    """

    def wrap(compute: IntervalMethod) -> IntervalMethod:
        def compute_interval(evaluation: Evaluation[ModelFit], confidence: Confidence) -> Interval:
            z = confidence.compute_t(evaluation.fit.df)
            return compute(evaluation, confidence._replace(z=z))

        return compute_interval

    return {
        kind: {
            name: wrap(compute) if name.startswith("delta") else compute
            for name, compute in by_name.items()
            if name != "bca"
        }
        for kind, by_name in methods.items()
    }


@fit_class
class ModelFit(Fit):
    """The curve of a model at one value of the covariates."""

    source: Model
    #: Of shape (columns, 1).
    point: FloatArray

    @property
    def design(self) -> Design:
        return self.source.design

    @property
    def shared_model(self) -> Model:
        return self.source

    @property
    def df(self) -> float:
        """The degrees of freedom of the delta method's intervals."""
        return self.source.robust_df
