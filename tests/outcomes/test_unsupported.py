"""Every analysis without an estimator for these outcomes raises."""

import numpy as np
import pytest

import rocwise as rw

SCORES = np.arange(40.0) % 13 + 1
OTHER = np.arange(40.0) % 11 + 1
OUTCOMES = [
    rw.SurvivalOutcome(np.arange(40), np.arange(40) % 3, 20),
    rw.PartlyVerifiedOutcome(np.tile([0, 1, 0, np.nan], 10)),
]
CALLS = {
    "binormal_roc": lambda y: rw.binormal_roc(y, SCORES),
    "bigamma_roc": lambda y: rw.bigamma_roc(y, SCORES),
    "kernel_roc": lambda y: rw.kernel_roc(y, SCORES),
    "ordinal_roc": lambda y: rw.ordinal_roc(y, SCORES),
    "el_youden": lambda y: rw.el_youden(y, SCORES),
    "compare_tests": lambda y: rw.compare_tests(y, SCORES > 5, OTHER > 5),
    "venkatraman": lambda y: rw.compare_paired(y, SCORES, OTHER, method="venkatraman"),
    "binormal": lambda y: rw.compare_paired(y, SCORES, OTHER, method="binormal"),
    "ordinal": lambda y: rw.compare_paired(y, SCORES, OTHER, method="ordinal"),
    "folds": lambda y: rw.compare_paired(y, SCORES, OTHER, folds=np.arange(40) // 20),
    "combine_markers": lambda y: rw.combine_markers(y, {"a": SCORES, "b": OTHER}),
    "accumulator": lambda y: rw.RocAccumulator().update(y, SCORES),
    "roc_auc_score": lambda y: rw.metrics.roc_auc_score(y, SCORES),
    "mann-whitney": lambda y: rw.roc(y, SCORES).test_auc(method="mann-whitney"),
    "medcalc": lambda y: rw.roc(y, SCORES).at(5, method="medcalc"),
    "table": lambda y: rw.roc(y, SCORES).table(intervals=True),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("outcome", OUTCOMES, ids=["survival", "unverified"])
def test_analysis_rejects_unsupported_outcome(name, outcome):
    with pytest.raises((ValueError, TypeError), match="not support"):
        CALLS[name](outcome)


@pytest.mark.parametrize("outcome", OUTCOMES, ids=["survival", "unverified"])
def test_curve_rejects_methods_for_known_classes(outcome):
    curve = rw.roc(outcome, SCORES)
    with pytest.raises(rw.InputError, match="method must be one of"):
        curve.auc_ci(method="hanley-mcneil")
    with pytest.raises(rw.InputError, match="guarantee"):
        curve.cutpoint("min-sensitivity", at_least=0.5, confidence_level=0.8)
