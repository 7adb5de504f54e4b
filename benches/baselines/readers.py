"""A reader study against the separate intervals of its readers' AUCs."""

from collections.abc import Iterator

import rocwise as rw
from benches.baselines import Workload
from benches.suite.readers import generate_study


def generate_workloads() -> Iterator[Workload]:
    study = generate_study(20, 100_000)
    y, rows = study["y_true"][:100_000], study["ratings"].reshape(40, -1)
    separate = {"40 calls of auc_ci": lambda: [rw.roc(y, row).auc_ci().value for row in rows]}
    yield Workload(
        "Reader study, 20 readers, 2 modalities, 1e5 cases",
        lambda: rw.compare_readers(**study).by_reader["auc"],
        {"plain": (1 / 3, separate)},
    )
