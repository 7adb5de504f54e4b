"""Empirical likelihood, from a small study to a million subjects."""

import rocwise as rw

from .data import generate_sample


class Youden:
    params = ([100, 10_000, 1_000_000], [None, "centroid-bootstrap", "smoothed-bootstrap"])
    param_names = ("n", "method")

    def setup(self, n, method):
        self.y, self.x = generate_sample(n)

    def time_interval(self, n, method):
        resamples = 299 if n < 1_000_000 else 19
        rw.el_youden(self.y, self.x, method=method, n_resamples=resamples, rng=0)


class OneSample:
    params = ([100, 10_000, 1_000_000], ["normal", "log-normal", "heavy ties"])
    param_names = ("n", "shape")

    def setup(self, n, shape):
        y, self.x = generate_sample(n, shape)
        self.classes = self.x[y == 0], self.x[y == 1]

    def time_quantile(self, n, shape):
        rw.el_quantile(self.x, 0.25)

    def time_relative_distribution(self, n, shape):
        rw.relative_distribution(*self.classes)(0.5)
