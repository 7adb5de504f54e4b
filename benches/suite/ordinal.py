"""Binormal fits to ratings and to continuous scores."""

import numpy as np

import rocwise as rw

from .data import generate_sample


def generate_paired_ratings(n, categories=5):
    """Truth and two correlated ratings."""
    y, x = generate_sample(n)
    other = 0.6 * x + 0.8 * generate_sample(n, seed=1)[1]
    return y, *(
        np.digitize(s, np.quantile(s, np.arange(1, categories) / categories)) for s in (x, other)
    )


class Table:
    params = (False, True)
    param_names = ("proper",)

    def setup(self, proper):
        self.data = rw.datasets.ct_ratings()
        self.curve = self.fit(proper)

    def fit(self, proper):
        return rw.ordinal_roc("abnormal", "rating", counts="count", data=self.data, proper=proper)

    def time_fit(self, proper):
        self.fit(proper)

    def time_cutpoint_interval(self, proper):
        self.curve.cutpoint_ci(rng=0)

    def time_band(self, proper):
        self.curve.band()


class Continuous:
    params = ([100, 10_000, 1_000_000], [False, True])
    param_names = ("n", "proper")

    def setup(self, n, proper):
        self.y, self.x = generate_sample(n)

    def time_fit(self, n, proper):
        rw.ordinal_roc(self.y, self.x, proper=proper)

    def time_fit_and_cutpoint(self, n, proper):
        rw.ordinal_roc(self.y, self.x, proper=proper).cutpoint()


class Paired:
    params = (5, 20)
    param_names = ("categories",)

    def setup(self, categories):
        self.columns = generate_paired_ratings(1000, categories)

    def time_comparison(self, categories):
        rw.compare_paired(*self.columns, method="ordinal")
