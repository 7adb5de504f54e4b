"""Many markers, many groups, streams and the scikit-learn drop-in."""

import numpy as np

import rocwise as rw

from .data import generate_sample


def generate_marker_matrix(order):
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 2
    return y, np.asarray(rng.normal(size=(1000, 20_000)) + y[:, None], order=order)


def generate_grouped_sample():
    return *generate_sample(10**7), np.random.default_rng(1).integers(10**4, size=10**7)


class Markers:
    params = ("C", "F")
    param_names = ("order",)

    def setup(self, order):
        self.data = generate_marker_matrix(order)

    def time_auc(self, order):
        rw.auc(*self.data)

    def time_table(self, order):
        rw.auc_table(*self.data)


class Groups:
    def setup(self):
        self.data = generate_grouped_sample()

    def time_table(self):
        rw.auc_table(*self.data)


class OneMarker:
    params = (100, 10**4, 10**7)
    param_names = ("n",)

    def setup(self, n):
        self.data = generate_sample(n)

    def time_roc_auc_score(self, n):
        rw.metrics.roc_auc_score(*self.data)

    def time_roc_curve(self, n):
        rw.metrics.roc_curve(*self.data)

    def time_accumulator(self, n):
        return rw.RocAccumulator().update(*self.data).auc


class Stream:
    def setup(self):
        y, x = generate_sample(10**6)
        self.parts = [rw.RocAccumulator().update(y, x + shift) for shift in (0, 1)]

    def time_merge_and_curve(self):
        rw.RocAccumulator().merge(self.parts[0]).merge(self.parts[1]).roc()


class Dask:
    def setup(self):
        import dask.array as da

        self.data = [da.from_array(column, chunks=250_000) for column in generate_sample(10**6)]

    def time_auc_ci(self):
        rw.dask.auc_ci(*self.data)
