import inspect
import os
import subprocess
import sys
import tracemalloc
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics as sklearn_metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from rocwise import metrics


def assert_same_outcome(name, *arguments, **options):
    outcomes = []
    for library in (metrics, sklearn_metrics):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                value = getattr(library, name)(*arguments, **options)
            except (ValueError, NotImplementedError) as error:
                outcomes.append((isinstance(error, ValueError), 0))
            else:
                outcomes.append(({warning.category for warning in caught}, value))
    assert outcomes[0][0] == outcomes[1][0]
    actual, expected = (np.hstack(v) if isinstance(v, tuple) else v for _, v in outcomes)
    assert_allclose(actual, expected, atol=1e-12)


@given(
    st.integers(0, 10**6),
    st.integers(1, 40),
    st.sampled_from([(0, 1), (-1, 1), (False, True), ("Case", "Control"), (2.0, 7.0)]),
    st.booleans(),
    st.sampled_from([None, 0.01, 0.3, 1]),
)
def test_metrics_binary_equals_sklearn(seed, size, labels, weighted, max_fpr):
    rng = np.random.default_rng(seed)
    y, x = rng.choice(labels, size), rng.normal(size=size).round(1)
    weights = rng.integers(0, 3, size) + (np.arange(size) == 0) if weighted else None
    # If weights of zero empty a class, scikit-learn's partial area fails inside NumPy.
    if max_fpr is None or not weighted or len(set(y[weights > 0])) == len(set(y)):
        assert_same_outcome("roc_auc_score", y, x, sample_weight=weights, max_fpr=max_fpr)
    for options in ({}, {"pos_label": labels[0]}, {"drop_intermediate": False}):
        assert_same_outcome("roc_curve", y, x, sample_weight=weights, **options)
    for options in ({}, {"pos_label": labels[0]}):
        assert_same_outcome("average_precision_score", y, x, sample_weight=weights, **options)
        for drop in (False, True):
            options |= {"sample_weight": weights, "drop_intermediate": drop}
            assert_same_outcome("precision_recall_curve", y, x, **options)


@pytest.mark.parametrize("average", ["macro", "micro", "weighted", "samples", None])
@pytest.mark.parametrize("weights", [None, np.arange(30) % 4])
def test_roc_auc_score_multiclass_and_multilabel(average, weights):
    rng = np.random.default_rng(0)
    y, x = np.arange(30) ** 2 % 7 % 3, rng.dirichlet(np.ones(3), 30)
    options = {"average": average, "sample_weight": weights}
    for scheme in ("ovr", "ovo", "raise"):
        assert_same_outcome("roc_auc_score", y, x, multi_class=scheme, **options)
        assert_same_outcome(
            "roc_auc_score", y % 2 * 2, x, multi_class=scheme, labels=[0, 1, 2], **options
        )
    for max_fpr in (None, 0.4):
        assert_same_outcome("roc_auc_score", np.eye(3)[y], x.round(1), max_fpr=max_fpr, **options)
    for labels in (y, np.eye(3)[y], np.eye(3)[y % 2]):
        assert_same_outcome("average_precision_score", labels, x.round(1), **options)


@pytest.mark.parametrize("name", metrics.__all__)
def test_metrics_signatures_and_errors(name):
    def get_defaults(library):
        parameters = inspect.signature(getattr(library, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    assert get_defaults(metrics) == get_defaults(sklearn_metrics)
    for y, x in [([0, 1], [1, np.inf]), ([0, np.nan], [1, 2]), ([0, 0.5], [1, 2]), ([0, 1], [1])]:
        assert_same_outcome(name, y, x)
    with pytest.raises(ValueError, match="Negative"):
        getattr(metrics, name)([0, 1], [1, 2], sample_weight=[1, -1])


def test_roc_auc_score_as_scorer_in_other_processes():
    x, y = make_classification(random_state=0)
    scorer = sklearn_metrics.make_scorer(metrics.roc_auc_score, response_method="predict_proba")
    actual = cross_val_score(LogisticRegression(), x, y, scoring=scorer, n_jobs=2)
    assert_allclose(actual, cross_val_score(LogisticRegression(), x, y, scoring="roc_auc"))


def test_roc_auc_score_without_sklearn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.exceptions", None)
    with pytest.warns(UserWarning, match="Only one class"):
        assert np.isnan(metrics.roc_auc_score([1, 1], [1, 2]))


def test_metrics_pass_the_sklearn_test_suite(tmp_path):
    modules = [f"sklearn.metrics.tests.test_{name}" for name in ("ranking", "common")]
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    selection = "roc or auc or average_precision or precision_recall_curve"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "scikit_learn_patch", "-k", selection]
    run = subprocess.run(
        [*command, "-p", "no:cacheprovider", "--pyargs", *modules],
        cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True,
    )  # fmt: skip
    print(run.stdout[-4000:], run.stderr[-1000:])
    assert run.returncode == 0


@pytest.mark.parametrize(
    "container",
    [
        list,
        pd.Series,
        pl.Series,
        lambda y: pd.Series(pd.Categorical(y, ["z", "b", "a"], ordered=True)),
        lambda y: pl.Series(y, dtype=pl.Enum(["z", "b", "a"])),
    ],
)
def test_roc_auc_score_greater_text_is_positive(container):
    assert metrics.roc_auc_score(container(["b", "b", "a", "a"]), [4, 2, 3, 1]) == 0.75


STEPS = np.array([0, 2, 1, 3])
CLOSE_SCORES = {
    "longdouble": 1 + STEPS * np.finfo(np.longdouble).eps,
    "Decimal": [1 + step * Decimal("1e-20") for step in STEPS.tolist()],
    "Fraction": [1 + Fraction(step, 10**20) for step in STEPS.tolist()],
    "integers beyond 64 bits": [2**70 + step for step in STEPS.tolist()],
    "integers among floats": [0.5, 2**53 + 1, 2**53, 2**53 + 2],
}


@pytest.mark.parametrize("name", CLOSE_SCORES)
def test_metrics_do_not_merge_close_scores(name):
    y, scores = [0, 0, 1, 1], CLOSE_SCORES[name]
    assert metrics.roc_auc_score(y, scores) == 0.75
    fpr, tpr, thresholds = metrics.roc_curve(y, scores, drop_intermediate=False)
    assert (fpr.tolist(), tpr.tolist()) == ([0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1])
    assert list(thresholds[1:]) == sorted(scores, reverse=True)


def test_roc_auc_score_does_not_merge_close_probabilities_or_times():
    close = CLOSE_SCORES["longdouble"] / 2
    probabilities = np.stack([1 - close, close], axis=1)
    assert metrics.roc_auc_score(np.eye(2)[[0, 0, 1, 1]], probabilities) == 0.75
    assert (
        metrics.roc_auc_score([0, 0, 1, 1], np.datetime64("2020", "ns") + STEPS.astype("m8[ns]"))
        == 0.75
    )


@pytest.mark.parametrize("name", metrics.__all__)
def test_metrics_reject_masked_values(name):
    masked = np.ma.masked_equal([[1], [-999]], -999)
    for scores in (masked, list(masked)):
        with pytest.raises(ValueError, match=r"masked|NaN"):
            getattr(metrics, name)([0, 1], scores)


@pytest.mark.parametrize("name", metrics.__all__)
@pytest.mark.parametrize("parameter", ["y_true", "y_score", "sample_weight"])
def test_metrics_reject_too_many_rows_without_copying(name, parameter):
    arguments = {"y_true": [0, 1], "y_score": [1, 2], parameter: np.broadcast_to(1.0, 5 * 10**9)}
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{parameter} has more than the limit"):
            getattr(metrics, name)(**arguments)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()
