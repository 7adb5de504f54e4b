"""Censored and partly verified outcomes."""

import numpy as np

import rocwise as rw


def generate_survival_rows(n):
    """Time, status and a normal marker x, for the hazard exp(x) and exponential censoring."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    event, censoring = rng.exponential(np.exp(-x)), rng.exponential(1.5, n)
    return np.minimum(event, censoring), (event <= censoring).astype(np.int64), x


def generate_verification_rows(n):
    """The class with NaN where unverified, a marker and a covariate."""
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.3
    x, age = rng.normal(1.2 * y), rng.normal(0.3 * y)
    return np.where(rng.random(n) < 1 / (1 + np.exp(0.5 - x)), y, np.nan), x, age


class Survival:
    params = (100, 10_000, 1_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.time, self.status, self.x = generate_survival_rows(n)
        self.outcome = rw.SurvivalOutcome(self.time, self.status, 1)

    def time_auc_interval(self, n):
        rw.roc(self.outcome, self.x).auc_ci()

    def peakmem_auc_interval(self, n):
        rw.roc(self.outcome, self.x).auc_ci()

    def time_band(self, n):
        rw.roc(self.outcome, self.x).band()

    def time_ten_horizons(self, n):
        rw.auc_table(rw.SurvivalOutcome(self.time, self.status, np.linspace(0.1, 1, 10)), self.x)


class Verification:
    params = ([100, 10_000, 1_000_000], ["spe", "begg-greenes"])
    param_names = ("n", "method")

    def setup(self, n, method):
        y, self.x, age = generate_verification_rows(n)
        if method == "begg-greenes":
            self.x, age = np.digitize(self.x, [0, 0.5, 1]), None
        self.outcome = rw.PartlyVerifiedOutcome(y, age, method)

    def time_auc_interval(self, n, method):
        rw.roc(self.outcome, self.x).auc_ci()

    def peakmem_auc_interval(self, n, method):
        rw.roc(self.outcome, self.x).auc_ci()
