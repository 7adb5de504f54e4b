"""Comparisons of markers and of modalities."""

import numpy as np

import rocwise as rw

from .data import generate_sample


def generate_paired_sample(n, shape="normal"):
    """Labels and two correlated markers."""
    y, a = generate_sample(n, shape)
    # The second takes the same values, in the order of the first one's ranks plus noise.
    order = np.argsort(a)
    noisy = np.arange(n) + np.random.default_rng(1).normal(0, n / 4, n)
    b = np.empty_like(a)
    b[order[np.argsort(noisy)]] = a[order]
    return y, a, b


def generate_design_options(name, n):
    """The options for one way of sampling; a cluster has 20 rows on average, in any order."""
    rng = np.random.default_rng(2)
    options = {}
    if "weights" in name:
        options["sample_weight"] = rng.lognormal(0, 0.6, n)
    if "clusters" in name:
        options["cluster"] = rng.integers(0, n // 20, n)
    return options


class PairedDeLong:
    params = ([1_000, 1_000_000], ["plain", "weights", "clusters", "weights and clusters"])
    param_names = ("n", "design")

    def setup(self, n, name):
        self.columns, self.options = generate_paired_sample(n), generate_design_options(name, n)

    def time_compare_paired(self, n, name):
        rw.compare_paired(*self.columns, **self.options)

    def peakmem_compare_paired(self, n, name):
        rw.compare_paired(*self.columns, **self.options)


class OtherPairedTests:
    params = ([200, 10_000], ["mover", "bootstrap", "venkatraman", "binormal"])
    param_names = ("n", "method")

    def setup(self, n, method):
        self.columns = generate_paired_sample(n)

    def time_compare_paired(self, n, method):
        rw.compare_paired(*self.columns, method=method, rng=0)


class Independent:
    params = ([200, 1_000_000], ["delong", "mover"])
    param_names = ("n", "method")

    def setup(self, n, method):
        self.y, *self.markers = generate_paired_sample(n)

    def time_compare_independent(self, n, method):
        rw.compare_independent(*(rw.roc(self.y, x) for x in self.markers), method=method)


class FromStats:
    def time_compare_from_stats(self):
        rw.compare_from_stats(0.86, 0.03, 0.78, 0.04, correlation=0.4)


class Markers:
    params = ([3, 30],)
    param_names = ("markers",)

    def setup(self, markers):
        self.y = generate_sample(100_000)[0]
        self.scores = np.random.default_rng(1).normal(size=(100_000, markers)) + self.y[:, None]

    def time_compare_markers(self, markers):
        rw.compare_markers(self.y, self.scores)


class Readers:
    def setup(self):
        modality, reader, case = np.indices((2, 10, 1000)).reshape(3, -1)
        self.factors = {"modality": modality, "reader": reader, "case": case}
        self.y = case % 2
        self.ratings = np.round(self.y + np.random.default_rng(0).normal(size=len(case)))

    def time_compare_readers(self):
        rw.compare_readers(self.y, self.ratings, **self.factors)
