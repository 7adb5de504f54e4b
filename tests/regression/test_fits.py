"""Least squares and logistic regression, against NumPy and scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from rocwise._data.covariates import encode_covariates, read_covariate_columns
from rocwise._errors import FitError
from rocwise._inference.regression import fit_least_squares, fit_logistic


def encode(value):
    return encode_covariates(read_covariate_columns("covariates", value), None)


def generate_sample(seed, row_count=300, column_count=3):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(row_count, column_count))
    response = matrix @ rng.normal(size=column_count) + rng.logistic(size=row_count)
    return matrix, response, rng.integers(0, 4, row_count) * rng.uniform(0.5, 2, row_count)


SHAPES = [(40, 1), (513, 3), (40_000, 6)]


@pytest.mark.parametrize("shape", SHAPES)
def test_fit_least_squares_matches_numpy(shape):
    matrix, response, weights = generate_sample(0, *shape)
    covariates = encode(matrix)
    fit = fit_least_squares(covariates, response, weights)
    full = np.c_[np.ones(len(matrix)), matrix]
    weighted = full * np.sqrt(weights)[:, None]
    expected, [squares], *_ = np.linalg.lstsq(weighted, response * np.sqrt(weights))
    inverse = np.linalg.inv(weighted.T @ weighted)
    assert fit.coefficients == pytest.approx(expected, rel=1e-10)
    assert fit.deviance == pytest.approx(squares, rel=1e-10)
    assert fit.predict(covariates.columns) == pytest.approx(full @ expected, abs=1e-10)
    assert fit.jacobian @ fit.inverse_information @ fit.jacobian.T == pytest.approx(inverse)
    actual = fit.propagate_gradient(covariates.columns, response)
    assert actual == pytest.approx(full @ inverse @ (full.T @ response), abs=1e-10)


@pytest.mark.parametrize("shape", SHAPES)
def test_fit_logistic_matches_scikit_learn(shape):
    matrix, response, weights = generate_sample(1, *shape)
    covariates, positive = encode(matrix), response > 0
    model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-13)
    probabilities = model.fit(matrix, positive, weights).predict_proba(matrix)[:, 1]
    full = np.c_[np.ones(len(matrix)), matrix]
    inverse = np.linalg.inv(full.T * weights * probabilities * (1 - probabilities) @ full)
    deviance = 2 * log_loss(positive, probabilities, sample_weight=weights, normalize=False)
    for start in (None, fit_logistic(covariates, ~positive)):
        fit = fit_logistic(covariates, positive, weights, start=start)
        assert fit.coefficients == pytest.approx(np.r_[model.intercept_, model.coef_[0]], rel=1e-8)
        assert fit.deviance == pytest.approx(deviance, rel=1e-11)
        assert fit.jacobian @ fit.inverse_information @ fit.jacobian.T == pytest.approx(
            inverse, abs=1e-6 * inverse.max()
        )


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (-3, 0), (1, 1e8)])
def test_fits_invariant_to_rescaling(scale, offset):
    matrix, response, weights = generate_sample(2)
    first, second = encode(matrix), encode(matrix * [1, scale, 1] + [0, offset, 0])
    for fit, outcome in ((fit_least_squares, response), (fit_logistic, response > 0)):
        expected, actual = fit(first, outcome, weights), fit(second, outcome, weights)
        assert actual.coefficients[1:] * [1, scale, 1] == pytest.approx(expected.coefficients[1:])
        assert actual.deviance == pytest.approx(expected.deviance)


@pytest.mark.parametrize("outlier", [1e4, 1e9, 1e14])
def test_fit_logistic_ignores_concordant_outlier(outlier):
    rng = np.random.default_rng(3)
    positive = np.arange(200) < 80
    marker = rng.normal(positive)
    expected = fit_logistic(encode(marker[1:]), positive[1:])
    marker[0] = outlier
    assert fit_logistic(encode(marker), positive).coefficients == pytest.approx(
        expected.coefficients
    )


def test_fits_name_constant_and_collinear_columns():
    matrix, response, _ = generate_sample(4)
    a, b, c = matrix.T
    for fit, outcome in ((fit_least_squares, response), (fit_logistic, response > 0)):
        with pytest.raises(FitError, match=r"'sum'\) is a linear combination"):
            fit(encode({"a": a, "b": b, "sum": 0.1 * a - 7 * b + 3, "c": c}), outcome)
        with pytest.raises(FitError, match=r"'b'\) is constant among the controls"):
            fit(
                encode({"a": a, "b": np.maximum(b, 0)}), outcome, 1.0 * (b < 0), rows="the controls"
            )


def test_fit_logistic_names_separating_column():
    matrix, response, _ = generate_sample(5)
    a, b, c = matrix.T
    positive = response > 0
    with pytest.raises(FitError, match=r"'b'\) separates"):
        fit_logistic(encode({"a": a, "b": b}), b > 0)
    with pytest.raises(FitError, match=r"'[bc]'\), together with other columns, separates"):
        fit_logistic(encode({"a": a, "b": b, "c": c}), b + c > 0)
    # The reference level has no indicator of its own.
    for level in "AZ":
        site = np.where(positive & (c > 1), level, np.where(b > 0, "B", "C"))
        covariates = encode({"a": a, "site": site})
        with pytest.raises(FitError, match=r"'site'.*one class only"):
            fit_logistic(covariates, positive)
        ridge_fit = fit_logistic(covariates, positive, ridge=1e-6)
        others = site != level
        expected = fit_logistic(encode({"a": a[others], "site": site[others]}), positive[others])
        assert ridge_fit.coefficients[1] == pytest.approx(expected.coefficients[1], rel=1e-3)
