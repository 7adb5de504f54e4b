"""The multiclass AUC, the VUS, the concordance index and the summaries of predictions."""

import numpy as np

import rocwise as rw


def generate_classes(size, class_count):
    rng = np.random.default_rng(0)
    y = np.arange(size) % class_count
    scores = np.exp(rng.normal(size=(size, class_count)) + np.eye(class_count)[y])
    return y, scores / scores.sum(axis=1, keepdims=True)


def generate_follow_up(size):
    rng = np.random.default_rng(0)
    x = rng.normal(size=size)
    event, censoring = rng.exponential(np.exp(-x)), rng.exponential(1.5, size)
    return np.minimum(event, censoring), event <= censoring, x


class Measures:
    params = (100, 10_000, 1_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.y, self.scores = generate_classes(n, 3)
        time, status, self.x = generate_follow_up(n)
        self.outcome = rw.SurvivalOutcome(time, status, horizon=1)

    def time_multiclass_auc(self, n):
        rw.estimate_multiclass_auc(self.y, self.scores)

    def time_vus(self, n):
        rw.estimate_vus(self.y, self.x)

    def time_harrell(self, n):
        rw.estimate_concordance(self.outcome, self.x)

    def time_uno(self, n):
        rw.estimate_concordance(self.outcome, self.x, method="uno")


def generate_rare_positives(size):
    rng = np.random.default_rng(0)
    y = np.arange(size) % 100 == 0
    return y, rng.normal(size=size) + 2 * y


class Predictions:
    params = (1000, 1_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.y, self.x = generate_rare_positives(n)
        self.risk, self.group = 1 / (1 + np.exp(5 - 2 * self.x)), np.arange(n) % 7

    def time_average_precision_ci(self, n):
        rw.roc(self.y, self.x).average_precision_ci()

    def time_average_precision_score(self, n):
        rw.metrics.average_precision_score(self.y, self.x)

    def time_f_score_cutpoint(self, n):
        rw.roc(self.y, self.x).cutpoint("f-score")

    def time_net_benefit(self, n):
        rw.estimate_net_benefit(self.y, self.risk)

    def time_mean_auc(self, n):
        rw.estimate_mean_auc(self.y, self.x, self.group)

    def time_compare_by_group(self, n):
        rw.compare_by_group(self.y, self.x, self.x.round(), self.group)
