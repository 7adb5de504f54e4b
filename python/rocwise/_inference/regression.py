"""Weighted least squares and logistic regression on a design matrix."""

from typing import NamedTuple

import numpy as np

from rocwise._core import regression
from rocwise._data.covariates import Covariates, Encoder
from rocwise._errors import FitError
from rocwise._types import BoolArray, FloatArray

#: The fields of a fit, or the name of a failure and its column.
type CoreResult = tuple[list[float], list[float], list[float], list[float], float] | tuple[str, int]


class Regression(NamedTuple):
    """A fit in terms of the standardized rows ``z = (1, (x - centers) / scales)``.

    Each ``columns`` argument has the layout of `Covariates.columns`.
    """

    centers: FloatArray
    scales: FloatArray
    #: The intercept comes first, here and in every vector and matrix of coefficients.
    standardized_coefficients: FloatArray
    #: The inverse of ``sum w z z'``, or of ``sum w p (1 - p) z z'`` for a logistic model.
    inverse_information: FloatArray
    #: The weighted sum of squared residuals, or -2 times the logistic log likelihood.
    deviance: float

    @property
    def jacobian(self) -> FloatArray:
        """The matrix that maps standardized coefficients to those in the user's units."""
        jacobian = np.diag(np.r_[1.0, 1 / self.scales])
        jacobian[0, 1:] = -self.centers / self.scales
        return jacobian

    @property
    def coefficients(self) -> FloatArray:
        """The coefficients in the user's units."""
        coefficients: FloatArray = self.jacobian @ self.standardized_coefficients
        return coefficients

    def standardize(self, columns: FloatArray) -> FloatArray:
        """Return z, of shape (1 + columns, rows). It is a copy, so avoid it for many rows."""
        standardized = (columns - self.centers[:, None]) / self.scales[:, None]
        return np.vstack([np.ones(columns.shape[1]), standardized])

    def predict(self, columns: FloatArray) -> FloatArray:
        """Return the linear predictor of each row."""
        return regression.predict(columns, self)

    def multiply(self, columns: FloatArray, vector: FloatArray) -> FloatArray:
        """Return ``z @ vector`` for each row."""
        return self._replace(standardized_coefficients=vector).predict(columns)

    def sum_rows(self, columns: FloatArray, factors: FloatArray) -> FloatArray:
        """Return the sum over rows of ``factors * z``."""
        return np.array(regression.sum_rows(columns, self, factors))

    def propagate_gradient(self, columns: FloatArray, gradient: FloatArray) -> FloatArray:
        """Return ``z @ inverse_information @ sum(gradient * z)`` for each row.

        If `gradient` is an estimate's derivative by each row's linear predictor, this times a
        row's weight and residual is that row's influence on the estimate through the fit.
        """
        return self.multiply(columns, self.inverse_information @ self.sum_rows(columns, gradient))


def fit_least_squares(
    covariates: Covariates,
    response: FloatArray,
    weights: FloatArray | None = None,
    *,
    rows: str | None = None,
) -> Regression:
    """Fit a finite `response`. In errors, `rows` describes the rows of positive weight."""
    result = regression.fit_least_squares(covariates.columns, response, weights)
    return read_fit(result, covariates.encoder, rows)


def fit_logistic(
    covariates: Covariates,
    positive: BoolArray,
    weights: FloatArray | None = None,
    *,
    start: Regression | None = None,
    ridge: float = 0.0,
    rows: str | None = None,
    classes: str = "the classes",
) -> Regression:
    """Fit the log odds of `positive`. In errors, `classes` describes its two values."""
    result = regression.fit_logistic(covariates.columns, positive, weights, start, ridge)
    return read_fit(result, covariates.encoder, rows, classes)


def read_fit(
    result: CoreResult, encoder: Encoder, rows: str | None = None, classes: str = "the classes"
) -> Regression:
    """Return the core's fit, or raise an error that names the column."""
    if len(result) == 2:
        raise _build_fit_error(*result, encoder, f" among {rows}" if rows else "", classes)
    centers, scales, coefficients, inverse = map(np.array, result[:4])
    return Regression(
        centers, scales, coefficients, inverse.reshape(-1, len(coefficients)), result[4]
    )


def _build_fit_error(
    failure: str, column_index: int, encoder: Encoder, scope: str, classes: str
) -> FitError:
    if failure == "NoRows":
        return FitError(f"the regression has no rows, or rows of one class only{scope}")
    variable, level = encoder.get_source(column_index)
    subject, hint = variable.argument, "remove that column"
    if variable.levels is not None:
        subject = f"the indicator of level {level!r} of {subject}"
        hint = "merge rare levels with others, or remove that column"
    match failure:
        case "Constant":
            reason = f"{subject} is constant{scope}"
        case "Collinear":
            reason = f"{subject} is a linear combination of the columns before it{scope}"
        case "Separation":
            reason = f"{subject} separates {classes}{scope}, so its coefficient is infinite"
        case _:
            reason = (
                f"{subject}, together with other columns, separates {classes}{scope}, so the "
                "coefficients are infinite"
            )
    if failure.endswith("Separation") and variable.levels is not None:
        reason += ", as when a level occurs in one class only"
    return FitError(reason, parameter=variable.parameter, value=variable.name, hint=hint)
