"""Naive versions of the empirical curve, in exact arithmetic where it matters."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

METHODS = [
    "adjusted-score",
    "newcombe",
    "delong",
    "delong-logit",
    "hanley-mcneil",
    "bootstrap",
    "bca",
]


@st.composite
def samples(draw, max_size=25, scores=st.integers(-6, 6)):  # noqa: B008
    """Labels with both classes, scores with many ties, and integer weights."""
    size = draw(st.integers(0, max_size))
    y = [0, 1, *draw(st.lists(st.integers(0, 1), min_size=size, max_size=size))]
    x = draw(st.lists(scores, min_size=len(y), max_size=len(y)))
    weights = draw(st.lists(st.integers(1, 4), min_size=len(y), max_size=len(y)))
    return np.array(y), np.array(x), np.array(weights)


def compute_concordance_matrix(y, x):
    """A row per positive and a column per negative: 1, 1/2 or 0."""
    positive, negative = x[y == 1][:, None], x[y == 0][None, :]
    return (positive > negative) + 0.5 * (positive == negative)


def compute_auc(y, x, weights=None):
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    return np.average(
        compute_concordance_matrix(y, x), weights=np.outer(weights[y == 1], weights[y == 0])
    )


def compute_delong_variance(y, x, weights=None):
    """The linearisation variance of a weighted mean of placements, in each class."""
    weights = np.ones(len(y)) if weights is None else weights
    w1, w0 = weights[y == 1] / weights[y == 1].sum(), weights[y == 0] / weights[y == 0].sum()
    concordance, auc = compute_concordance_matrix(y, x), compute_auc(y, x, weights)
    influences = w1 * (concordance @ w0 - auc), w0 * (w1 @ concordance - auc)
    return sum(len(influence) * np.var(influence, ddof=1) for influence in influences)


def compute_operating_points(y, x, weights):
    """(threshold, sensitivity, specificity) by descending threshold, the rates as fractions."""
    unique_scores = np.unique(x)[::-1]
    thresholds = [np.inf, *((a + b) / 2 for a, b in pairwise(unique_scores)), -np.inf]

    def compute_proportion(is_selected, label):
        return Fraction(
            int(weights[is_selected & (y == label)].sum()), int(weights[y == label].sum())
        )

    return [(t, compute_proportion(x > t, 1), compute_proportion(x <= t, 0)) for t in thresholds]


def compute_vertices(y, x, weights, along):
    """The curve's vertices as (rate along, other rate), the first ascending."""
    vertices = [(se, sp) for _, se, sp in compute_operating_points(y, x, weights)]
    return vertices if along == "sensitivity" else [(sp, se) for se, sp in reversed(vertices)]


def interpolate_height(vertices, rate):
    """The greatest height of the polygon at a fraction."""
    heights = [v for u, v in vertices if u == rate]
    for (u0, v0), (u1, v1) in pairwise(vertices):
        if u0 < rate < u1:
            heights.append(v0 + (v1 - v0) * (rate - u0) / (u1 - u0))
    return max(heights)


def integrate_polygon(vertices, low, high):
    total = Fraction(0)
    for (u0, _), (u1, _) in pairwise(vertices):
        start, stop = max(u0, low), min(u1, high)
        if start < stop:
            total += (stop - start) * interpolate_height(vertices, (start + stop) / 2)
    return total


def generate_resamples(y, resample_count, seed):
    """Row indices of stratified bootstrap resamples."""
    rng = np.random.default_rng(seed)
    classes = [np.flatnonzero(y == label) for label in (0, 1)]
    for _ in range(resample_count):
        yield np.concatenate([rng.choice(rows, len(rows)) for rows in classes])
