"""The AUC from its definition."""

import numpy as np


def compute_pairwise_auc(y, x, weights=None):
    """NaN if a class is absent."""
    y, x = np.asarray(y, bool), np.asarray(x)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    pairs = np.outer(weights[y], weights[~y])
    concordance = (x[y, None] > x[~y]) + 0.5 * (x[y, None] == x[~y])
    return (pairs * concordance).sum() / pairs.sum() if pairs.sum() else np.nan
