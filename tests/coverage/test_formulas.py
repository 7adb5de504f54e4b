"""The default intervals against plain NumPy versions of the formulas in docs/intervals.md."""

import math

import numpy as np
import pytest
from empirical import oracles
from pytest import approx
from scipy import optimize, special, stats

import rocwise as rw

CONFIDENCE_LEVELS = [0.8, 0.95]
Z_95 = stats.norm.ppf(0.975)
#: The limits do not depend on the resamples.
BOOTSTRAP = {"n_resamples": 2, "rng": 0}


def generate_sample(n_negative, n_positive, shift, digits=9):
    y = np.repeat([0, 1], [n_negative, n_positive])
    rng = np.random.default_rng([n_negative, n_positive])
    return y, rng.normal(shift * y, 1 + 0.5 * y).round(digits)


def compute_newcombe_variance(t, n0, n1):
    mean_size = (n0 + n1) / 2
    return t * (1 - t) / (n0 * n1) * (1 + (mean_size - 1) * ((1 - t) / (2 - t) + t / (1 + t)))


def compute_variance_factors(y, x):
    """Return k for the lower and for the upper limit."""
    (n0, n1), auc = np.bincount(y), oracles.compute_auc(y, x)
    n, e = min(n0, n1), min(auc, 1 - auc)
    if n == 1:
        return 1, 1
    if e == 0:
        return 0.8, 0.8
    r = oracles.compute_delong_variance(y, x) / compute_newcombe_variance(auc, n0, n1)
    m = 2 * n * e
    prior = 0.8 + 0.75 * max(1 - n / max(n0, n1), 1 - m / 3) * (1 - 2 * e) * m / (m + 0.15)
    k_in = (m * r + 12 * prior) / (m + 12)
    k_out = r * (m + 27.5 * r) / (m + 25)
    return [a * k_in + (1 - a) * k_out + 2 * e / n for a in (auc, 1 - auc)]


def compute_adjusted_score_interval(y, x, z):
    """Return the roots t of (A - t)² = z² k V(t) on either side of the AUC A."""
    auc, limits = oracles.compute_auc(y, x), []
    for bound, k in zip((0, 1), compute_variance_factors(y, x), strict=True):

        def compute_excess(t, k=k):
            return (auc - t) ** 2 - z**2 * k * compute_newcombe_variance(t, *np.bincount(y))

        # At A = 0 or 1, t = A is a trivial root.
        start = np.clip(auc, 1e-12, 1 - 1e-12)
        limits.append(bound if auc == bound else optimize.brentq(compute_excess, start, bound))
    if 0 < auc < 1 and min(np.bincount(y)) > 1:
        outer = int(auc > 0.5)
        margin = z * math.sqrt(oracles.compute_delong_variance(y, x)) / (auc * (1 - auc))
        logit_limit = special.expit(special.logit(auc) + (margin if outer else -margin))
        if abs(logit_limit - auc) > abs(limits[outer] - auc):
            limits[outer] += abs(2 * auc - 1) * (logit_limit - limits[outer])
    return limits


@pytest.mark.parametrize("confidence_level", CONFIDENCE_LEVELS)
@pytest.mark.parametrize("shift", [-50, -2, 0, 1, 3, 50])
@pytest.mark.parametrize("sizes", [(1, 9), (6, 6), (12, 90), (70, 15), (400, 300)])
def test_auc_ci_default_matches_documented_formula(sizes, shift, confidence_level):
    y, x = generate_sample(*sizes, shift, digits=1)
    expected = compute_adjusted_score_interval(y, x, stats.norm.ppf((1 + confidence_level) / 2))
    actual = rw.roc(y, x).auc_ci(confidence_level=confidence_level)
    assert actual.method == "adjusted-score"
    assert [actual.low, actual.high] == approx(expected, abs=1e-9)


def compute_rate_limit(rate, size, z):
    angle = np.arcsin(np.sqrt((rate * size + z**2 / 8) / (size + z**2 / 4)))
    return np.sin(np.clip(angle + np.arctan(z / (2 * np.sqrt(size))), 0, np.pi / 2)) ** 2


# Below, `rates` has a row (false-positive rate, sensitivity) for each point, from "everyone" to
# "no one". Each function returns T for the threshold, the rates and J, and the points' rates.


def compute_deviance_statistics(rates, sizes, chosen, compute_slopes, weight=0.5):
    d = abs(rates - rates[chosen])
    m = sizes * d
    q = (sizes * (rates + rates[chosen]) / 2 + 0.5) / (sizes + 1)
    u = compute_slopes(q) / sizes
    e = m.sum(axis=1, keepdims=True) * u[:, ::-1] / u.sum(axis=1, keepdims=True)
    slope_change = compute_slopes(rates) - compute_slopes(rates)[chosen]
    f = (u**2 * e).sum(axis=1)
    g = (u**2 * e * (1 - d) + slope_change**2 * q * (1 - q) / sizes).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        statistic = f / g * 2 * special.rel_entr(m, e).sum(axis=1)
        c = np.array([[1.25], [1.8], [1.0]])
        multipliers = c + (1 - c) / abs(np.arange(len(rates)) - chosen)
    if weight != 0.5:
        multipliers[:, 0 if weight > 0.5 else -1] = 0.55
    return multipliers * statistic, rates


def compute_crossing_statistics(rates, sizes):
    excess = np.pad(rates.sum(axis=1) - 1, 1, "edge")
    distance, h = np.clip(0, excess[2:], excess[:-2]), 1 / sizes
    q = (sizes[0] * (1 - rates[:, 0]) + sizes[1] * rates[:, 1] + 0.5) / (sizes.sum() + 1)
    statistic = distance**2 / (q * (1 - q) * h.sum())
    return np.tile(statistic, (3, 1)), np.clip(rates - np.outer(distance, h / h.sum()), 0, 1)


def compute_constraint_statistics(rates, sizes, at_least):
    """For a minimum sensitivity."""
    sensitivity, size = rates[:, 1], sizes[1]
    r = np.clip(at_least, np.r_[sensitivity[1:], 0], sensitivity)
    correction = np.where((r == 0) | (r == 1), 0, 0.25 / size)

    def solve_z(rate):
        return optimize.brentq(lambda z: compute_rate_limit(rate, size, z) - at_least, -1e3, 1e3)

    statistic = [solve_z(rate) ** 2 for rate in np.clip(at_least, r - correction, r + correction)]
    null_rates = rates.copy()
    null_rates[1:-1, 1] = np.clip(sensitivity + at_least - r, 0, 1)[1:-1]
    return np.tile(statistic, (3, 1)), null_rates


def compute_cutpoint_intervals(y, x, threshold, z, criterion, at_least=None, weight=0.5):
    """Return the limits of the threshold, the sensitivity, the specificity and J."""
    sizes, scores = np.bincount(y), np.r_[-np.inf, np.unique(x), np.inf]
    rates = np.transpose([(x[y == label] > scores[:-1, None]).mean(axis=1) for label in (0, 1)])
    chosen, last = np.searchsorted(scores[1:-1], threshold), len(rates) - 1
    slope_functions = {
        "youden": lambda p: np.tile([1 - weight, weight], (len(p), 1)),
        "closest": lambda p: np.c_[p[:, 0], 1 - p[:, 1]],
        "product": lambda p: np.c_[p[:, 1], 1 - p[:, 0]],
    }
    if criterion in slope_functions:
        statistics, null_rates = compute_deviance_statistics(
            rates, sizes, chosen, slope_functions[criterion], weight
        )
    elif criterion == "min-sensitivity":
        statistics, null_rates = compute_constraint_statistics(rates, sizes, at_least)
    else:
        statistics, null_rates = compute_crossing_statistics(rates, sizes)
    statistics[:, chosen], null_rates[chosen] = 0, rates[chosen]

    def compute_limits(statistic):
        is_accepted = statistic <= z**2
        p, remaining_z = null_rates[is_accepted], np.sqrt(z**2 - statistic[is_accepted, None])
        return p, *(compute_rate_limit(p, sizes, sign * remaining_z) for sign in (-1, 1))

    points = np.flatnonzero(statistics[0] <= z**2)
    if weight == 0.5 and at_least is None and 0 < chosen < last:
        points = np.clip(points, 1, last - 1)
    _, low, high = compute_limits(statistics[1])
    rate_limits = [low[:, 1].min(), high[:, 1].max(), 1 - high[:, 0].max(), 1 - low[:, 0].min()]
    p, low, high = compute_limits(statistics[2])
    youden = p[:, 1] - p[:, 0]
    youden_low = (youden - np.hypot(p[:, 1] - low[:, 1], high[:, 0] - p[:, 0])).min()
    youden_high = (youden + np.hypot(high[:, 1] - p[:, 1], p[:, 0] - low[:, 0])).max()
    if criterion == "youden" and weight == 0.5:
        youden_low = max(youden_low, 0)
    return [scores[points[0]], scores[points[-1] + 1], *rate_limits, youden_low, youden_high]


def get_limits(cutpoint):
    estimates = cutpoint.threshold, cutpoint.sensitivity, cutpoint.specificity, cutpoint.youden
    return [limit for estimate in estimates for limit in (estimate.low, estimate.high)]


@pytest.fixture(
    params=[
        (40, 30, 1.2, 9),
        (25, 60, 0.4, 9),
        (15, 12, 0.8, 9),
        (150, 110, 1.5, 1),
        (900, 700, 1, 9),
    ],
    ids=str,
)
def sample(request):
    return generate_sample(*request.param)


@pytest.mark.parametrize("confidence_level", CONFIDENCE_LEVELS)
@pytest.mark.parametrize("criterion", ["youden", "closest", "product", "symmetry", "maximin"])
def test_cutpoint_ci_default_matches_documented_formula(sample, criterion, confidence_level):
    actual = rw.roc(*sample).cutpoint_ci(criterion, confidence_level=confidence_level, **BOOTSTRAP)
    z = stats.norm.ppf((1 + confidence_level) / 2)
    expected = compute_cutpoint_intervals(*sample, actual.threshold.value, z, criterion)
    assert actual.method == "profile"
    assert get_limits(actual) == approx(expected, abs=1e-7)


@pytest.mark.parametrize("weight", [0.2, 0.35, 0.65, 0.8])
def test_cutpoint_ci_with_costs_matches_documented_formula(sample, weight):
    actual = rw.roc(*sample).cutpoint_ci(prevalence=weight, **BOOTSTRAP)
    threshold = actual.threshold.value
    expected = compute_cutpoint_intervals(*sample, threshold, Z_95, "youden", weight=weight)
    assert get_limits(actual) == approx(expected, abs=1e-7)


@pytest.mark.parametrize("at_least", [0.617, 0.931])
def test_cutpoint_ci_constrained_matches_documented_formula(sample, at_least):
    y, x = sample
    actual = rw.roc(y, x).cutpoint_ci("min-sensitivity", at_least=at_least, **BOOTSTRAP)
    threshold = actual.threshold.value
    expected = compute_cutpoint_intervals(y, x, threshold, Z_95, "min-sensitivity", at_least)
    assert get_limits(actual) == approx(expected, abs=1e-7)

    # Swapping the classes and the direction exchanges the two rates.
    swapped = rw.roc(1 - y, x, direction="lower")
    actual = swapped.cutpoint_ci("min-specificity", at_least=at_least, **BOOTSTRAP)
    assert get_limits(actual) == approx(np.take(expected, [0, 1, 4, 5, 2, 3, 6, 7]), abs=1e-7)
