"""The methods of Zhou & Jing (2003) and Letón & Molanes (2009) in plain NumPy, on dense grids."""

import numpy as np
from scipy import optimize, special, stats


def estimate_scale(x, divisor):
    return min(np.std(x, ddof=1), stats.iqr(x) / divisor)


def select_bandwidth(x):
    return estimate_scale(x, 1.349) / np.sqrt(len(x))


def compute_adjusted_cdf(x, points):
    u = np.clip((np.asarray(points)[..., None] - x) / select_bandwidth(x), -1, 1)
    integral = ((21 - 9 * np.sqrt(21)) * (u * u * u + 1) / 3 + (3 * np.sqrt(21) - 3) * (u + 1)) / 8
    return integral.mean(axis=-1)


def find_outermost_roots(x, function):
    """The first and the last change of sign of `function` over the support of the estimate."""
    breakpoints = np.sort(np.r_[x - select_bandwidth(x), x + select_bandwidth(x)])
    grid = np.linspace(breakpoints[:-1], breakpoints[1:], 16).T.ravel()
    changes = np.flatnonzero(np.diff(function(grid) > 0))
    return [optimize.brentq(function, grid[i], grid[i + 1], xtol=1e-14) for i in changes[[0, -1]]]


def estimate_quantile(x, quantile_level):
    return np.mean(
        find_outermost_roots(x, lambda points: compute_adjusted_cdf(x, points) - quantile_level)
    )


def compute_quantile_interval(x, quantile_level, confidence_level=0.95):
    def excess(points):
        proportion = np.clip(compute_adjusted_cdf(x, points), 0, 1)
        divergence = special.rel_entr(proportion, quantile_level) + special.rel_entr(
            1 - proportion, 1 - quantile_level
        )
        return 2 * len(x) * divergence - stats.chi2.ppf(confidence_level, 1)

    return find_outermost_roots(x, excess)


def compute_relative_ranks(reference, comparison):
    ranks = (reference <= comparison[:, None]).mean(axis=1)
    return ranks, 0.9 / 1.34 * estimate_scale(ranks, 1) * len(ranks) ** (-1 / 3)


def compute_relative_cdf(reference, comparison, points):
    ranks, h = compute_relative_ranks(reference, comparison)
    return special.ndtr((np.asarray(points)[..., None] - ranks) / h).mean(axis=-1)


def find_maximizer(function):
    grid = np.linspace(0, 1, 1001)
    best_index = np.argmax(function(grid))
    bounds = grid[max(best_index - 1, 0)], grid[min(best_index + 1, 1000)]
    options = {"xatol": 1e-12}
    return optimize.minimize_scalar(lambda t: -function(t), bounds=bounds, options=options).x


def estimate_el_youden(negative, positive):
    """Threshold, sensitivity and specificity."""
    t0 = find_maximizer(lambda t: t - compute_relative_cdf(negative, positive, t))
    t1 = find_maximizer(lambda t: compute_relative_cdf(positive, negative, t) - t)
    cutpoints = np.array([estimate_quantile(negative, t0), estimate_quantile(positive, t1)])
    specificity = np.clip(compute_adjusted_cdf(negative, cutpoints), 0, 1)
    sensitivity = 1 - np.clip(compute_adjusted_cdf(positive, cutpoints), 0, 1)
    youden = sensitivity + specificity - 1
    best_index = 0 if youden[0] > youden[1] else 1
    return cutpoints[best_index], sensitivity[best_index], specificity[best_index]


def draw_smoothed_resample(x, rng):
    bandwidth = 0.9 / 1.34 * estimate_scale(x, 1) * len(x) ** -0.2
    return rng.choice(x, len(x)) + bandwidth * rng.normal(size=len(x))


def compute_peak_region(negative, positive):
    """The values, their pooled mid-ranks, and each interval's midpoint and area above the level."""
    values = np.unique(np.r_[negative, positive])
    cdfs = [(x <= values[:, None]).mean(axis=1) for x in (negative, positive)]
    left_limits = [(x < values[:, None]).mean(axis=1) for x in (negative, positive)]
    ranks = np.mean(cdfs + left_limits, axis=0)
    youden = (cdfs[0] - cdfs[1])[:-1]
    max_youden = youden.max()
    standard_error = np.sqrt((1 / len(negative) + 1 / len(positive)) * (1.05 - max_youden**2))
    heights = np.maximum(youden - max_youden + 1.4 * standard_error * min(1, 2 * max_youden), 0)
    logits = special.logit(ranks)
    return values, ranks, (logits[1:] + logits[:-1]) / 2, heights * np.diff(logits)


def compute_skew_correction(negative, positive):
    values, _, midpoints, areas = compute_peak_region(negative, positive)
    false_negative = np.average((positive <= values[:-1, None]).mean(axis=1), weights=areas)
    false_positive = np.average((negative > values[:-1, None]).mean(axis=1), weights=areas)
    errors = false_negative + false_positive + 1 / len(negative) + 1 / len(positive)
    deviation = np.sqrt(np.cov(midpoints, aweights=areas, ddof=0))
    return 0.55 * deviation * (false_negative - false_positive) / errors


def compute_centroid(negative, positive, shift):
    values, ranks, midpoints, areas = compute_peak_region(negative, positive)
    return np.interp(np.average(midpoints, weights=areas) + shift, special.logit(ranks), values)
