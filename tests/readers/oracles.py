"""Reader studies by definition. Ratings are by (modality, reader, case), with NaN where absent."""

import itertools

import numpy as np
import pandas as pd
from compare.oracles import compute_concordance_matrix

Y = np.arange(30) % 3 == 0


def generate_ratings(seed, modalities=2, readers=4):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(modalities, 1, len(Y)))
    return (2 * Y + shared + rng.normal(size=(modalities, readers, len(Y)))).round()


def build_long_frame(ratings, modalities=("CT", "MR", "US")):
    modality, reader, case = np.indices(ratings.shape).reshape(3, -1)
    columns = {"y": Y[case], "rating": ratings.ravel(), "reader": reader, "case": case}
    frame = pd.DataFrame({**columns, "modality": np.array(modalities)[modality]})
    return frame.sample(frac=1, random_state=0)


def compute_auc(y, x):
    return compute_concordance_matrix(y, x).mean()


def compute_jackknife(ratings, compute_measure=compute_auc):
    """The estimates by (modality, reader), and their covariances from leaving out each case."""

    def estimate(keep):
        rows = ratings.reshape(-1, len(Y))
        masks = keep & ~np.isnan(rows)
        return [compute_measure(Y[mask], x[mask]) for x, mask in zip(rows, masks, strict=True)]

    cases = np.arange(len(Y))
    replicates = np.array([estimate(cases != case) for case in cases])
    covariances = np.cov(replicates.T) * (len(Y) - 1) ** 2 / len(Y)
    shape = ratings.shape[:2]
    return np.reshape(estimate(cases >= 0), shape), covariances.reshape(shape + shape)


def average_covariances(covariances):
    """Var, Cov1, Cov2 and Cov3."""
    groups = {key: [] for key in itertools.product((True, False), repeat=2)}
    for (i, j, k, m), value in np.ndenumerate(covariances):
        groups[j == m, i == k].append(value)
    return [np.mean(values) if values else np.nan for values in groups.values()]


def compute_f_test(ratings, compute_measure=compute_auc):
    """F and its denominator df for random readers and cases (Hillis 2007)."""
    values, covariances = compute_jackknife(ratings, compute_measure)
    (t, r), (_, _, cov2, cov3) = values.shape, average_covariances(covariances)
    ms_t, ms_r = r * values.mean(axis=1).var(ddof=1), t * values.mean(axis=0).var(ddof=1)
    residual_sum = values.size * values.var() - (t - 1) * ms_t - (r - 1) * ms_r
    ms_tr = residual_sum / ((t - 1) * (r - 1))
    error = ms_tr + r * max(cov2 - cov3, 0)
    return ms_t / error, (t - 1) * (r - 1) * (error / ms_tr) ** 2
