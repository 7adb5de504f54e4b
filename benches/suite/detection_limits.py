"""Censored, zero-inflated and pooled scores."""

import numpy as np

import rocwise as rw


def generate_censored(size):
    """Log-normal scores with two lower limits, which censor about 30% of them."""
    rng = np.random.default_rng(0)
    y = rng.random(size) < 0.4
    x, limits = np.exp(rng.normal(y, 1 + 0.3 * y)), rng.choice([0.5, 1.2], size)
    return y, np.maximum(x, limits), x < limits


class DetectionLimits:
    params = (100, 10_000, 1_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.y, self.values, below = generate_censored(n)
        self.scores = rw.CensoredScores(self.values, below)
        self.zero_inflated = self.values * ~below

    def time_empirical(self, n):
        rw.roc(self.y, self.scores).auc_ci()

    def time_log_normal(self, n):
        rw.binormal_roc(self.y, self.scores, transform="log").auc_ci()

    def time_gamma(self, n):
        rw.bigamma_roc(self.y, self.scores).auc_ci()

    def time_zero_inflated(self, n):
        rw.bigamma_roc(self.y, self.zero_inflated, zero_inflated=True).auc_ci()

    def time_pooled(self, n):
        rw.bigamma_roc(self.y, self.values, pool_size=4).auc_ci()
