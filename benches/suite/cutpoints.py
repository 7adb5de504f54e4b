"""The default cut-point intervals, on both sides of the size at which they bin the scores."""

import numpy as np

import rocwise as rw

from .data import generate_sample


class DefaultInterval:
    params = ([100, 10_000, 1_000_000], ["plain", "weights", "clusters", "kernel", "ordinal"])
    param_names = ("n", "kind")

    def setup(self, n, kind):
        rng = np.random.default_rng(0)
        fit = {"kernel": rw.kernel_roc, "ordinal": rw.ordinal_roc}.get(kind, rw.roc)
        options = {
            "weights": {"sample_weight": rng.lognormal(0, 0.6, n)},
            "clusters": {"cluster": rng.integers(0, n // 5, n)},
        }
        self.curve = fit(*generate_sample(n), **options.get(kind, {}))

    def time_cutpoint_ci(self, n, kind):
        self.curve.cutpoint_ci(rng=0)

    def peakmem_cutpoint_ci(self, n, kind):
        self.curve.cutpoint_ci(rng=0)
