"""Multiclass AUC, average precision and concordance against rivals that lack an interval."""

from collections.abc import Iterator

import numpy as np
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

import rocwise as rw
from benches.baselines import Workload
from benches.suite.measures import generate_classes, generate_follow_up, generate_rare_positives


def generate_workloads() -> Iterator[Workload]:
    y, scores = generate_classes(100_000, 10)
    yield Workload(
        "Multiclass AUC with its interval, 100,000 rows x 10",
        lambda: rw.estimate_multiclass_auc(y, scores).value,
        {"peer": (10, {"scikit-learn": lambda: roc_auc_score(y, scores, multi_class="ovo")})},
    )
    labels, risk = generate_rare_positives(1_000_000)
    rivals = {"scikit-learn": lambda: average_precision_score(labels, risk)}
    yield Workload(
        "Average precision, 1,000,000 rows",
        lambda: rw.roc(labels, risk).average_precision,
        {"peer": (10, rivals)},
    )
    yield Workload(
        "Average precision with its interval, 1,000,000 rows",
        lambda: rw.roc(labels, risk).average_precision_ci().value,
        {"peer": (5, rivals)},
    )
    # Without censoring or ties, the index is a linear function of Kendall's tau.
    time, _, x = generate_follow_up(1_000_000)
    outcome = rw.SurvivalOutcome(time, np.ones(len(time), bool))
    yield Workload(
        "Concordance with its interval, 1,000,000 rows without censoring",
        lambda: rw.estimate_concordance(outcome, x).value,
        {"peer": (None, {"SciPy": lambda: (1 - stats.kendalltau(time, x).statistic) / 2})},
    )
