"""The covariate-adjusted curve and ROC regression."""

import numpy as np

import rocwise as rw


def generate_covariate_sample(n, covariate_count=3):
    """Truth, a marker, its rating on five categories, and the covariates."""
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.4
    covariates = rng.normal(size=(n, covariate_count))
    covariates[:, 0] += y
    x = 0.5 * covariates[:, 0] + y + (1 + 0.3 * y) * rng.normal(size=n)
    return y, x, np.digitize(x, [-0.3, 0.4, 1.1, 2]), covariates


class Fits:
    params = ((100, 10_000, 1_000_000), (3, 10))
    param_names = ("rows", "covariates")

    def setup(self, rows, covariates):
        self.y, self.x, self.rating, self.covariates = generate_covariate_sample(rows, covariates)

    def time_adjusted_auc_interval(self, rows, covariates):
        rw.roc(self.y, self.x, covariates=self.covariates).auc_ci()

    def peakmem_adjusted_auc_interval(self, rows, covariates):
        rw.roc(self.y, self.x, covariates=self.covariates).auc_ci()

    def time_normal_regression(self, rows, covariates):
        rw.fit_roc_regression(self.y, self.x, covariates=self.covariates).to_dict()

    def time_ordinal_regression(self, rows, covariates):
        options = {"covariates": self.covariates, "model": "ordinal"}
        rw.fit_roc_regression(self.y, self.rating, **options).to_dict()


class Bootstrap:
    def setup(self):
        y, x, _, covariates = generate_covariate_sample(1000)
        self.curve = rw.roc(y, x, covariates=covariates)

    def time_adjusted_cutpoint_interval(self):
        self.curve.cutpoint_ci(rng=0)
