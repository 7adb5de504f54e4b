"""Binormal, bigamma and kernel curves."""

from functools import partial

from scipy import stats

import rocwise as rw

from .data import generate_sample

FITS = {
    "binormal": rw.binormal_roc,
    "Box-Cox": partial(rw.binormal_roc, transform="boxcox"),
    "bigamma": rw.bigamma_roc,
    "Gaussian kernel": rw.kernel_roc,
    "Epanechnikov kernel": partial(rw.kernel_roc, kernel="epanechnikov"),
    "Altman-Leger": partial(rw.kernel_roc, bandwidth="altman-leger"),
    "biweight Altman-Leger": partial(rw.kernel_roc, kernel="biweight", bandwidth="altman-leger"),
}


class Fit:
    params = (list(FITS), [100, 10_000, 1_000_000])
    param_names = ("model", "n")

    def setup(self, model: str, n: int) -> None:
        self.fit = partial(FITS[model], *generate_sample(n, "log-normal"))

    def time_auc_and_cutpoint(self, model: str, n: int) -> tuple[float, float]:
        curve = self.fit()
        return curve.auc, curve.cutpoint().threshold

    def time_partial_auc_interval(self, model: str, n: int) -> None:
        self.fit().partial_auc_ci(fpr=(0, 0.2))

    def time_band_and_points(self, model: str, n: int) -> tuple[object, object]:
        curve = self.fit()
        return curve.band(), curve.tpr


class KnownDistributions:
    def time_auc_and_cutpoint(self) -> tuple[float, float]:
        curve = rw.roc_from_distributions(stats.gamma(1.5), stats.gamma(2, scale=3))
        return curve.auc, curve.cutpoint().threshold


class Intervals:
    params = (list(FITS),)
    param_names = ("model",)

    def setup(self, model: str) -> None:
        self.curve = FITS[model](*generate_sample(200, "log-normal"))

    def time_default_cutpoint_interval(self, model: str) -> None:
        self.curve.cutpoint_ci(n_resamples=500, rng=0)

    def time_bca_interval(self, model: str) -> None:
        self.curve.auc_ci(method="bca", n_resamples=500, rng=0)
