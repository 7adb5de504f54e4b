"""Tests that a marker's accuracy is the same in independent groups."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rocwise._compare import compare_independent
from rocwise._report.config import ReportConfig
from rocwise._report.results import Analysis, MarkerReport
from rocwise._report.study import Study
from rocwise._results import Table
from rocwise._types import FloatArray


class HeterogeneityTest(NamedTuple):
    measure: str
    n_groups: int
    #: "cochran", "pearson" or "holm".
    method: str
    #: Chi-square on ``n_groups - 1`` degrees of freedom; NaN for "holm".
    statistic: float
    pvalue: float


def run_heterogeneity_tests(
    study: Study, overall: Analysis, groups: Sequence[Analysis], config: ReportConfig
) -> Table:
    """Return a row for each marker and measure that can be tested."""
    names, tests, notes = list[str](), list[HeterogeneityTest](), list[str]()
    markers = [marker for marker in overall.markers if not marker._is_in_sample]
    is_simple = not study.design.keys() & {"sample_weight", "cluster"}
    if study.by is not None and study.count_shared_clusters(study.by):
        notes.append("not tested: some clusters span groups, so the groups are not independent")
        markers = []
    elif config.refit_groups:
        notes.append("only the AUCs are tested, since the groups' cut-points differ")
    elif not is_simple:
        notes.append("with weights or clusters, only the AUCs are tested")
    for marker in markers:
        results = [item for group in groups for item in group.markers if item.name == marker.name]
        if len(results) < 2:
            notes.append(f"{marker.name} was analysed in fewer than two groups")
            continue
        marker_tests = [run_auc_test(results, config)]
        marker_tests += run_rate_tests(results) if is_simple and not config.refit_groups else ()
        names += [marker.name] * len(marker_tests)
        tests += marker_tests
    columns = {"marker": np.array(names, object)}
    for name, dtype in HeterogeneityTest.__annotations__.items():
        values = [getattr(test, name) for test in tests]
        columns[name] = np.array(values, object if dtype is str else dtype)
    return Table(title="Heterogeneity between groups", _data=columns, notes=tuple(notes))


def _refer_to_chi_square(
    measure: str, group_count: int, method: str, statistic: float
) -> HeterogeneityTest:
    from scipy.special import chdtrc

    pvalue = float(chdtrc(group_count - 1, statistic))
    return HeterogeneityTest(measure, group_count, method, statistic, pvalue)


def run_auc_test(results: Sequence[MarkerReport], config: ReportConfig) -> HeterogeneityTest:
    """Holm's test of the pairs of empirical AUCs, or as a published test Cochran's Q of the logits.

    Q rejects 8% of true nulls at an AUC of 0.9 with 25 subjects in a class, so it is no default.
    """
    aucs = np.array([item.auc.value for item in results])
    errors = np.array([item.auc.se for item in results], np.float64)
    if config.intervals == "published" and ((errors > 0) & (aucs > 0) & (aucs < 1)).all():
        logits, weights = np.log(aucs / (1 - aucs)), (aucs * (1 - aucs) / errors) ** 2
        statistic = float((weights * (logits - np.average(logits, weights=weights)) ** 2).sum())
        return _refer_to_chi_square("auc", len(results), "cochran", statistic)
    pvalues = [
        compare_independent(
            first._empirical, second._empirical, method=config.comparison_method
        ).pvalue
        for first, second in combinations(results, 2)
    ]
    pvalue = min(len(pvalues) * min(pvalues), 1.0)
    return HeterogeneityTest("auc", len(results), "holm", math.nan, pvalue)


def run_rate_tests(results: Sequence[MarkerReport]) -> Iterator[HeterogeneityTest]:
    """Pearson's test of one sensitivity in all groups, and of one specificity."""
    tables = [item.table for item in results]
    for measure, counts in (
        ("sensitivity", [(table.tp, table.fn) for table in tables]),
        ("specificity", [(table.tn, table.fp) for table in tables]),
    ):
        statistic = _compute_pearson_statistic(np.array(counts, np.float64))
        yield _refer_to_chi_square(measure, len(results), "pearson", statistic)


def _compute_pearson_statistic(counts: FloatArray) -> float:
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(((counts - expected) ** 2 / expected).sum()) if expected.all() else 0.0
