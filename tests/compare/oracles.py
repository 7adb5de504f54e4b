"""Slow, literal versions of the published formulas."""

import itertools

import numpy as np
from scipy import stats


def generate_sample(seed, n_negative, n_positive, digits=9):
    """Labels and two correlated markers, from a generator whose stream NumPy keeps fixed."""
    rng, y = np.random.RandomState(seed), np.repeat([0, 1], [n_negative, n_positive])
    a = y + rng.normal(size=len(y))
    b = 0.6 * a + 0.2 * y + rng.normal(size=len(y))
    return y, a.round(digits), b.round(digits)


def compute_concordance_matrix(y, x):
    """A row for each positive and a column for each negative."""
    return (np.sign(x[y == 1][:, None] - x[y == 0]) + 1) / 2


def compute_obuchowski_covariance(y, markers, cluster=None, weight=None):
    """AUCs and their covariance by Obuchowski (1997); one row a cluster gives DeLong's."""
    cluster = np.arange(len(y)) if cluster is None else cluster
    weight = np.ones(len(y)) if weight is None else weight
    w1, w0, ids = weight[y == 1], weight[y == 0], np.unique(cluster)
    member1, member0 = (cluster[y == label] == ids[:, None] for label in (1, 0))
    aucs, d10, d01 = [], [], []
    for x in markers:
        psi = compute_concordance_matrix(y, x)
        aucs.append(w1 @ psi @ w0 / (w1.sum() * w0.sum()))
        d10.append(member1 @ (w1 * (psi @ w0 / w0.sum() - aucs[-1])))
        d01.append(member0 @ (w0 * (w1 @ psi / w1.sum() - aucs[-1])))
    d10, d01 = np.array(d10), np.array(d01)
    i10, i01, i = member1.any(axis=1).sum(), member0.any(axis=1).sum(), len(ids)
    s10 = i10 / ((i10 - 1) * w1.sum()) * d10 @ d10.T
    s01 = i01 / ((i01 - 1) * w0.sum()) * d01 @ d01.T
    s11 = i / (i - 1) * d10 @ d01.T
    return np.array(aucs), s10 / w1.sum() + s01 / w0.sum() + (s11 + s11.T) / (w1.sum() * w0.sum())


def compute_venkatraman_statistic(y, first_ranks, second_ranks):
    """The summed differences in the number of errors at each threshold of untied ranks."""
    errors = [
        [np.sum((ranks > k) != (y == 1)) for k in range(1, len(y))]
        for ranks in (first_ranks, second_ranks)
    ]
    return np.abs(np.subtract(*errors)).sum()


def compute_venkatraman_pvalue(y, a, b, cluster, rng):
    """Over every exchange of clusters, each with a few random orders of the ties that it makes."""
    ranks = stats.rankdata([a, b], axis=1)
    observed, is_as_extreme = compute_venkatraman_statistic(y, *ranks), []
    for swap in itertools.product([False, True], repeat=cluster.max() + 1):
        exchanged = np.where(np.array(swap)[cluster], ranks[::-1], ranks)
        for _ in range(2**11 >> (cluster.max() + 1)):
            jittered = exchanged + rng.random(exchanged.shape) / 2
            is_as_extreme.append(
                compute_venkatraman_statistic(y, *jittered.argsort().argsort() + 1) >= observed
            )
    return np.mean(is_as_extreme)


def compute_binormal_difference(y, a, b):
    """The difference of two binormal AUCs and its SE, by a numerical delta method."""
    classes = [np.array([a[y == label], b[y == label]]) for label in (0, 1)]
    parameters = np.concatenate(
        [
            [*class_scores.mean(axis=1), *class_scores.var(axis=1, ddof=1)]
            for class_scores in classes
        ]
    )
    covariance = np.zeros((8, 8))
    for start, class_scores in zip((0, 4), classes, strict=True):
        sigma, n = np.cov(class_scores), class_scores.shape[1]
        covariance[start : start + 2, start : start + 2] = sigma / n
        covariance[start + 2 : start + 4, start + 2 : start + 4] = 2 * sigma**2 / (n - 1)

    def compute_difference(p):
        return np.subtract(*stats.norm.cdf((p[4:6] - p[:2]) / np.sqrt(p[2:4] + p[6:])))

    steps = 1e-6 * np.eye(8)
    gradient = np.array(
        [compute_difference(parameters + h) - compute_difference(parameters - h) for h in steps]
    )
    return compute_difference(parameters), np.sqrt(gradient @ covariance @ gradient) / 2e-6


def compute_obuchowski_rockette_test(y, ratings):
    """F and its denominator df for ratings by (modality, reader, case), leaving out each case."""
    t, r, cases = ratings.shape
    flat = ratings.reshape(t * r, cases)
    aucs = np.array([compute_concordance_matrix(y, x).mean() for x in flat]).reshape(t, r)
    jackknife_aucs = [
        [compute_concordance_matrix(np.delete(y, k), np.delete(x, k)).mean() for k in range(cases)]
        for x in flat
    ]
    covariance = np.cov(jackknife_aucs) * (cases - 1) ** 2 / cases
    cov2, cov3 = [], []
    for row, column in itertools.product(range(t * r), repeat=2):
        if row % r != column % r:
            (cov2 if row // r == column // r else cov3).append(covariance[row, column])
    ms_t = r * np.sum((aucs.mean(axis=1) - aucs.mean()) ** 2) / (t - 1)
    ms_r = t * np.sum((aucs.mean(axis=0) - aucs.mean()) ** 2) / (r - 1)
    residual_sum = np.sum((aucs - aucs.mean()) ** 2) - (t - 1) * ms_t - (r - 1) * ms_r
    ms_tr = residual_sum / ((t - 1) * (r - 1))
    error = ms_tr + r * max(np.mean(cov2) - np.mean(cov3), 0)
    return ms_t / error, (t - 1) * (r - 1) * (error / ms_tr) ** 2
