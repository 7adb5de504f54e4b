"""Combined markers against scikit-learn, which gives the cross-validated AUC and no interval."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score

import rocwise as rw
from benches.baselines import Workload
from benches.suite.cross_validation import generate_markers


def generate_workloads() -> Iterator[Workload]:
    y, markers = generate_markers(100_000, 4)
    folds = np.arange(len(y)) % 10

    def run_scikit_learn() -> float:
        model, split = LogisticRegression(alpha=0), PredefinedSplit(folds)
        return cross_val_score(model, markers, y, cv=split, scoring="roc_auc").mean()

    yield Workload(
        "Combined markers, 100,000 x 4, ten folds",
        lambda: rw.combine_markers(y, markers, folds=folds).auc.value,
        {"peer": (3, {"scikit-learn": run_scikit_learn})},
        # scikit-learn's solver stops at a gradient of 1e-4.
        tolerance=1e-5,
    )
