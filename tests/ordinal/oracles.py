"""Naive implementations of the rating likelihoods, maximized with SciPy.

A table is an array of counts with a row for the negatives and one for the positives.
"""

import numpy as np
from scipy import optimize, special

import rocwise as rw


def compute_interval_probabilities(a, b, bounds):
    """Each class's probability between adjacent bounds, from the tail without cancellation."""
    z = np.stack([bounds, b * bounds - a], axis=-2)
    upper = np.minimum(z[..., 1:], z[..., :-1]) > 0
    return np.abs(np.where(upper, np.diff(special.ndtr(-z)), np.diff(special.ndtr(z))))


def compute_binormal_probabilities(a, b, boundaries):
    endpoints = np.full_like(boundaries[..., :1], np.inf)
    return compute_interval_probabilities(
        a, b, np.concatenate([-endpoints, boundaries, endpoints], axis=-1)
    )


def compute_proper_probabilities(a, b, boundaries):
    """The folded normals of Metz & Pan (1999), with the boundaries on the negatives' scale."""
    vertex = np.broadcast_to(-a * b / (1 - b * b), boundaries[..., :1].shape)
    endpoints = np.where(b < 1, vertex, -np.inf), np.where(b < 1, np.inf, vertex)
    bounds = np.concatenate([endpoints[0], boundaries, endpoints[1]], axis=-1)
    return compute_interval_probabilities(a, b, bounds) + compute_interval_probabilities(
        a, b, 2 * vertex - bounds
    )


def compute_log_likelihood(table, probabilities):
    return special.xlogy(table, np.maximum(probabilities, 1e-300)).sum(axis=(-2, -1))


def to_boundaries(unconstrained):
    """Boundaries from the first one and the logarithms of the increments."""
    return np.cumsum(
        np.concatenate([unconstrained[..., :1], np.exp(unconstrained[..., 1:])], axis=-1), axis=-1
    )


def to_unconstrained(boundaries):
    return np.r_[boundaries[0], np.log(np.diff(boundaries))]


def compute_pooled_deviates(table):
    return special.ndtri(table.sum(axis=0).cumsum()[:-1] / table.sum())


def maximize(function, start):
    """The maximum that L-BFGS-B finds; `function` takes a batch of points."""
    shifts = 1e-6 * np.r_[np.zeros((1, len(start))), np.eye(len(start)), -np.eye(len(start))]

    def objective_and_gradient(point):
        values = function(point + shifts)
        forward, backward = values[1:].reshape(2, -1)
        return -values[0], (backward - forward) / 2e-6

    options = {"ftol": 1e-13, "gtol": 1e-6, "maxfun": 120, "maxcor": 20}
    with np.errstate(all="ignore"):
        return -optimize.minimize(
            objective_and_gradient, start, jac=True, method="L-BFGS-B", options=options
        ).fun


def maximize_binormal_likelihood(table):
    def function(x):
        probabilities = compute_binormal_probabilities(
            x[:, :1], np.exp(x[:, 1:2]), to_boundaries(x[:, 2:])
        )
        return compute_log_likelihood(table, probabilities) / table.sum()

    return table.sum() * maximize(
        function, np.r_[0.5, 0.0, to_unconstrained(compute_pooled_deviates(table))]
    )


def maximize_proper_likelihood(table, a, b):
    """From one start, on one side of b = 1; boundaries are distances from the fold."""
    side = 1 if b < 1 else -1

    def function(x):
        a, b = np.abs(x[:, :1]), np.exp(-side * np.exp(x[:, 1:2]))
        distances = np.cumsum(np.exp(x[:, 2:]), axis=1)[:, ::side]
        probabilities = compute_proper_probabilities(a, b, -a * b / (1 - b * b) + side * distances)
        return compute_log_likelihood(table, probabilities) / table.sum()

    inside = table.sum(axis=0)[::side].cumsum()[:-1] / table.sum()
    distances = np.sqrt(special.chndtrix(inside, 1, (a * b / (1 - b * b)) ** 2))
    start = np.r_[a, np.log(abs(np.log(b))), np.log(np.diff(distances, prepend=0.0))]
    return table.sum() * maximize(function, start)


def is_degenerate(table, proper):
    """Whether the operating points lie on a curve that the model reaches only in the limit.

    Such a curve gives the saturated likelihood, which no finite fit does if a cell is empty.
    """
    rates = (table.cumsum(axis=1) / table.sum(axis=1, keepdims=True))[:, :-1]
    if proper:
        return bool(np.all((rates[0] == 1) | (rates[1] == 0)))
    return any(
        len(set(other_rates[(class_rates > 0) & (class_rates < 1)])) <= 1
        for class_rates, other_rates in (rates, rates[::-1])
    )


def bivariate_cdf(x, y, r):
    """Owen's (1956) formula, for arguments that are finite and not zero."""
    root = np.sqrt(1 - r * r)
    owens_terms = special.owens_t(x, (y / x - r) / root) + special.owens_t(y, (x / y - r) / root)
    return (special.ndtr(x) + special.ndtr(y) - (x * y < 0)) / 2 - owens_terms


def compute_paired_probabilities(parameters, rows):
    """Both classes' cell probabilities from a, b, a, b, r, r and the two sets of boundaries."""
    a1, b1, a2, b2, *correlations = parameters[:6]
    first, second = parameters[6 : 5 + rows], parameters[5 + rows :]
    tables = []
    deviates = [(first, second), (b1 * first - a1, b2 * second - a2)]
    for (x, y), r in zip(deviates, correlations, strict=True):
        cdf = bivariate_cdf(np.r_[-40, x, 40][:, None], np.r_[-40, y, 40], r)
        tables.append(np.diff(np.diff(cdf, axis=0), axis=1))
    return np.array(tables)


def maximize_paired_likelihood(tables):
    """SciPy's BFGS on the joint likelihood of two I x J tables."""
    rows = tables.shape[1]

    def objective(x):
        boundaries = to_boundaries(x[6 : 5 + rows]), to_boundaries(x[5 + rows :])
        parameters = np.r_[x[0], np.exp(x[1]), x[2], np.exp(x[3]), np.tanh(x[4:6]), *boundaries]
        return -compute_log_likelihood(tables, compute_paired_probabilities(parameters, rows)).sum()

    boundaries = [
        to_unconstrained(compute_pooled_deviates(tables.sum(axis=axis)) + 0.51) for axis in (2, 1)
    ]
    with np.errstate(all="ignore"):
        return -optimize.minimize(objective, np.r_[1.0, 0, 1.0, 0, 0.3, 0.3, *boundaries]).fun


def generate_table(rng):
    """Model tables of any size or of 8 negatives and 52 positives, and arbitrary sparse ones."""
    categories, kind = rng.integers(3, 11), rng.integers(4)
    if kind == 0:
        table = rng.poisson(np.exp(rng.normal(0, 2, (2, categories))))
    else:
        a, b = rng.uniform(-0.5, 3.5), np.exp(rng.normal(0, 0.6))
        probabilities = compute_binormal_probabilities(
            a, b, np.sort(rng.normal(a / (1 + b), 1, categories - 1))
        )
        sizes = [8, 52] if kind == 1 else np.exp(rng.uniform(1.5, 3 * kind, 2)).astype(int)
        table = rng.multinomial(sizes, probabilities)
    return table if table.sum(axis=1).all() else generate_table(rng)


def to_rows(table):
    """The labels, each test's category and the counts of a table of one test or two."""
    return np.indices(np.shape(table)).reshape(np.ndim(table), -1), np.ravel(table)


def fit_table(table, **options):
    columns, counts = to_rows(table)
    return rw.ordinal_roc(*columns, counts=counts, **options)


def classify_fit(table, proper):
    """Return the outcome of fitting `table`, and SciPy's log likelihood minus rocwise's."""
    occupied = table[:, table.sum(axis=0) > 0]
    too_few = occupied.shape[1] < 3
    degenerate = too_few or is_degenerate(occupied, proper)
    try:
        curve = fit_table(table, proper=proper)
    except rw.FitError as error:
        reason = "too few categories" if too_few else "degenerate"
        return reason if degenerate and reason in str(error) else "wrongly rejected", 0.0
    folded = proper and abs(curve.b - 1) > 1e-9
    probabilities = (compute_proper_probabilities if folded else compute_binormal_probabilities)(
        curve.a, curve.b, curve.boundaries
    )
    if (
        degenerate
        or abs(compute_log_likelihood(occupied, probabilities) - curve.log_likelihood) > 1e-5
    ):
        return "wrongly fitted", 0.0
    if proper:
        best = max(
            maximize_proper_likelihood(occupied, 1.0, 0.5),
            maximize_proper_likelihood(occupied, 2.0, 2.0),
        )
    else:
        best = maximize_binormal_likelihood(occupied)
    return "fitted", best - curve.log_likelihood


def differentiate(function, point, step=1e-5):
    """Central differences of `function`, with the parameters along the first axis."""
    shifts = step * np.eye(len(point))
    return np.array([function(point + s) - function(point - s) for s in shifts]) / (2 * step)


def compute_information(probability_function, table, parameters, kind):
    """The information matrix by numerical differentiation."""
    if kind == "observed":

        def score(point):
            return differentiate(
                lambda x: compute_log_likelihood(table, probability_function(x)).sum(), point, 1e-4
            )

        return -differentiate(score, parameters, 1e-4)
    sizes = table.sum(axis=tuple(range(1, table.ndim)), keepdims=True)
    jacobian = differentiate(probability_function, parameters).reshape(len(parameters), -1)
    return jacobian * (sizes / probability_function(parameters)).ravel() @ jacobian.T
