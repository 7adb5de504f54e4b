"""Rating fits against SciPy's BFGS on the same likelihoods."""

import numpy as np
from scipy import optimize

import rocwise as rw
from benches.baselines import Workload
from benches.suite.ordinal import generate_paired_ratings
from tests.ordinal import oracles


def fit_with_scipy(table):
    """The log likelihood; BFGS also yields an approximate inverse Hessian."""

    def compute_loss(x):
        probabilities = oracles.compute_binormal_probabilities(
            x[0], np.exp(x[1]), oracles.to_boundaries(x[2:])
        )
        return -oracles.compute_log_likelihood(table, probabilities)

    boundaries = oracles.to_unconstrained(oracles.compute_pooled_deviates(table) + 0.5)
    return -optimize.minimize(compute_loss, np.r_[1.0, 0.0, boundaries]).fun


def generate_workloads():
    y, ratings, counts = rw.datasets.ct_ratings().values()
    yield Workload(
        "Ordinal fit with SEs, 2 x 5 table",
        lambda: rw.ordinal_roc(y, ratings, counts=counts).log_likelihood,
        {"peer": (50, {"SciPy BFGS": lambda: fit_with_scipy(counts.reshape(2, 5))})},
        tolerance=1e-6,
    )

    columns, tables = generate_paired_ratings(200), np.zeros((2, 5, 5))
    np.add.at(tables, columns, 1)
    yield Workload(
        "Paired ordinal fit and test, 5 x 5 tables",
        lambda: rw.compare_paired(*columns, method="ordinal").model.log_likelihood,
        {"peer": (50, {"SciPy BFGS": lambda: oracles.maximize_paired_likelihood(tables)})},
        tolerance=1e-6,
    )
