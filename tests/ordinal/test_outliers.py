"""Fits in which a subject's probability underflows, against log-space likelihoods."""

import numpy as np
import pytest
from ordinal.oracles import (
    compute_binormal_probabilities,
    compute_paired_probabilities,
    compute_proper_probabilities,
    differentiate,
    fit_table,
    to_rows,
)
from scipy import special

import rocwise as rw

MIN_LOG_PROBABILITY = np.log(1e-308)


def compute_log_probability(first_bound, second_bound):
    low, high = np.minimum(first_bound, second_bound), np.maximum(first_bound, second_bound)
    near = special.log_ndtr(np.where(low > 0, -low, high))
    far = special.log_ndtr(np.where(low > 0, -high, low))
    return near + np.log(-np.expm1(far - near))


def compute_log_probabilities(parameters, proper):
    a, b, *boundaries = parameters

    def compute_log_intervals(bounds):
        z = np.array([bounds, b * bounds - a])
        return compute_log_probability(z[:, :-1], z[:, 1:])

    if not proper:
        return compute_log_intervals(np.r_[-np.inf, boundaries, np.inf])
    vertex = -a * b / (1 - b * b)
    bounds = np.r_[vertex, boundaries, np.inf] if b < 1 else np.r_[-np.inf, boundaries, vertex]
    return np.logaddexp(compute_log_intervals(bounds), compute_log_intervals(2 * vertex - bounds))


def build_table_with_outliers(proper):
    """Narrow negatives among wide positives, with two negatives alone at the top."""
    probabilities = compute_proper_probabilities if proper else compute_binormal_probabilities
    table = np.round(
        (1e8 if proper else 1e6) * probabilities(0.5, 0.02, np.array([0.3, 1, 2, 20, 50, 90]))
    )
    return np.c_[table, [1, 0], [2, 0]].astype(int)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("proper", [False, True])
def test_ordinal_roc_maximizes_likelihood_despite_underflow(proper, mirrored):
    order = -1 if mirrored else 1
    table = build_table_with_outliers(proper)[::order, ::order]
    curve = fit_table(table, proper=proper, information="observed")
    point = np.r_[curve.a, curve.b, curve.boundaries]

    def compute_log_likelihood(x):
        return (table * compute_log_probabilities(x, proper))[table > 0].sum()

    assert compute_log_probabilities(point, proper)[table > 0].min() < MIN_LOG_PROBABILITY
    assert curve.log_likelihood == pytest.approx(compute_log_likelihood(point), abs=1e-5)
    for shift in np.diag(1e-5 * np.maximum(np.abs(point), 0.01)):
        assert (
            max(compute_log_likelihood(point + shift), compute_log_likelihood(point - shift))
            < compute_log_likelihood(point) + 1e-6
        )
    if not proper:
        # After whitening by the covariance, the negative Hessian is the identity.
        cholesky_factor = np.linalg.cholesky(curve.full_covariance)

        def score(z):
            return differentiate(
                lambda w: compute_log_likelihood(point + cholesky_factor @ w), z, 0.01
            )

        curvature = -differentiate(score, np.zeros_like(point), 0.01)
        np.testing.assert_allclose(curvature, np.eye(len(point)), atol=0.01)


def test_ordinal_roc_gross_outlier_in_continuous_scores():
    y = np.arange(200_000) % 2
    score = np.random.default_rng(0).normal(30 * y, 1 + 59 * y)
    score[0] = 1e4
    curve, mirrored_curve = rw.ordinal_roc(y, score), rw.ordinal_roc(1 - y, -score)
    assert special.log_ndtr(-curve.boundaries[-1]) < MIN_LOG_PROBABILITY
    assert curve.log_likelihood == pytest.approx(mirrored_curve.log_likelihood, abs=1e-4)
    assert curve.auc == pytest.approx(mirrored_curve.auc, abs=1e-5)


def test_compare_paired_ordinal_discordant_outlier():
    boundaries = [-1.5, -0.5, 0.5, 1.5]
    true_parameters = np.r_[1, 1, 1, 1, 0.999, 0.6, boundaries, boundaries]
    tables = np.round(1e7 * compute_paired_probabilities(true_parameters, 5)).astype(int)
    tables[0, 0, 4] = 1
    columns, counts = to_rows(tables)
    model = rw.compare_paired(*columns, counts=counts, method="ordinal").model
    r, (first, second) = model.latent_correlation[0], model.boundaries
    x = first[0] - np.arange(0.5, 100_000) * 1e-6
    log_integrand = special.log_ndtr((r * x - second[-1]) / np.sqrt(1 - r * r)) - x * x / 2
    outlier_log_likelihood = special.logsumexp(log_integrand) + np.log(1e-6 / np.sqrt(2 * np.pi))
    a, b = model.a, model.b
    fitted = np.r_[a[0], b[0], a[1], b[1], model.latent_correlation, first, second]
    tables[0, 0, 4] = 0
    inlier_log_likelihood = tables[tables > 0] @ np.log(
        compute_paired_probabilities(fitted, 5)[tables > 0]
    )
    assert outlier_log_likelihood < MIN_LOG_PROBABILITY
    assert model.log_likelihood == pytest.approx(
        inlier_log_likelihood + outlier_log_likelihood, abs=1e-3
    )
