"""The empirical curve and its statistics."""

import numpy as np
import pandas as pd
import polars as pl

import rocwise as rw

from .data import SHAPES, generate_sample


class Auc:
    params = ([100, 10**4, 10**6], list(SHAPES))
    param_names = ("n", "shape")

    def setup(self, n: int, shape: str) -> None:
        self.y, self.x = generate_sample(n, shape)

    def time_auc(self, n: int, shape: str) -> None:
        rw.auc(self.y, self.x)

    def time_full_curve(self, n: int, shape: str) -> object:
        curve = rw.roc(self.y, self.x)
        return curve.fpr, curve.tpr, curve.thresholds


class Memory:
    def setup(self) -> None:
        self.y, self.x = generate_sample(10**7)

    def peakmem_auc(self) -> None:
        rw.auc(self.y, self.x)


class TextLabels:
    params = ([100, 10**6], ["list", "numpy", "pandas", "polars"])
    param_names = ("n", "container")

    def setup(self, n: int, container: str) -> None:
        y, x = generate_sample(n)
        convert = {"list": list, "numpy": np.array, "pandas": pd.Series, "polars": pl.Series}[
            container
        ]
        self.y, self.x = convert(np.where(y, "ill", "well").tolist()), convert(x.tolist())

    def time_auc(self, n: int, container: str) -> None:
        rw.auc(self.y, self.x, pos_label="ill")


class Statistics:
    params = ([200, 10**4], ["plain", "counts", "sample_weight", "cluster"])
    param_names = ("n", "design")

    def setup(self, n: int, design: str) -> None:
        self.y, self.x = generate_sample(n)
        self.options = {} if design == "plain" else {design: np.arange(n) % 40 + 1}
        self.curve = rw.roc(self.y, self.x, **self.options)

    def time_auc_interval(self, n: int, design: str) -> None:
        rw.roc(self.y, self.x, **self.options).auc_ci()

    def time_bootstrap_auc(self, n: int, design: str) -> None:
        self.curve.auc_ci(method="bca", rng=0)

    def time_partial_auc_interval(self, n: int, design: str) -> None:
        self.curve.partial_auc_ci(fpr=(0, 0.1), rng=0)

    def time_sensitivity_interval(self, n: int, design: str) -> None:
        self.curve.sensitivity_at_ci(0.9, rng=0)

    def time_cutpoint(self, n: int, design: str) -> None:
        self.curve.cutpoint()

    def time_cutpoint_interval(self, n: int, design: str) -> None:
        self.curve.cutpoint_ci(rng=0)

    def time_simultaneous_band(self, n: int, design: str) -> None:
        self.curve.band(simultaneous=True, rng=0)


def timeraw_import() -> str:
    return "import rocwise; rocwise.auc"
