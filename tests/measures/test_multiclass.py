"""The multiclass AUC and the VUS against scikit-learn, enumeration and the jackknife."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import rocwise as rw

SKLEARN_NAMES = {"hand-till": "ovo", "one-vs-rest": "ovr"}


def generate_probabilities(seed, class_count=4, size=40):
    rng = np.random.default_rng(seed)
    y = np.append(np.arange(2 * class_count) % class_count, rng.integers(class_count, size=size))
    votes = rng.integers(1, 5, (len(y), class_count)) + np.eye(class_count)[y]
    return y, votes / votes.sum(axis=1, keepdims=True)


def enumerate_vus(y, x):
    def score_triple(a, b, c):
        return (a <= b <= c) / (1, 2, 6)[int(a == b) + int(b == c)]

    return np.mean([score_triple(*triple) for triple in product(*(x[y == k] for k in range(3)))])


def compute_stratified_jackknife_se(statistic, y, x):
    left_out = np.array([statistic(np.delete(y, i), np.delete(x, i, 0)) for i in range(len(y))])
    return np.sqrt(sum(((y == k).sum() - 1) * left_out[y == k].var() for k in np.unique(y)))


@given(st.integers(0, 1000), st.integers(3, 5), st.sampled_from(list(SKLEARN_NAMES)))
def test_estimate_multiclass_auc_matches_sklearn(seed, class_count, method):
    y, scores = generate_probabilities(seed, class_count)
    expected = roc_auc_score(y, scores, multi_class=SKLEARN_NAMES[method])
    assert rw.estimate_multiclass_auc(y, scores, method=method).value == pytest.approx(expected)


def test_estimate_multiclass_auc_se_matches_jackknife():
    y, scores = generate_probabilities(0, size=12)
    expected = compute_stratified_jackknife_se(
        lambda y, x: roc_auc_score(y, x, multi_class="ovo"), y, scores
    )
    assert rw.estimate_multiclass_auc(y, scores).se == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("hand-till", (0.874855, 0.018725)), ("one-vs-rest", (0.868052, 0.018561))],
)
def test_estimate_multiclass_auc_glass(reference, method, expected):
    """The values are pROC's and scikit-learn's."""
    data = reference("glass_lda")
    actual = rw.estimate_multiclass_auc(data["type"], data.drop(columns="type"), method=method)
    assert (actual.value, actual.se) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", SKLEARN_NAMES)
@pytest.mark.parametrize("option", [None, "counts", "sample_weight", "cluster"])
def test_estimate_multiclass_auc_two_classes_equal_auc(prostate, method, option):
    y, x = prostate
    options = {option: 1 + np.arange(len(y)) % (20 if option == "cluster" else 3)} if option else {}
    actual = rw.estimate_multiclass_auc(y, np.c_[-x, x], method=method, **options)
    expected = rw.roc(y, x, **options).auc_ci()
    assert (actual.value, actual.se) == pytest.approx((expected.value, expected.se))
    if option in (None, "counts"):
        assert (actual.low, actual.high) == pytest.approx((expected.low, expected.high))


def test_estimate_multiclass_auc_matches_columns_to_classes():
    y, scores = generate_probabilities(1, 3)
    expected, names = roc_auc_score(y, scores, multi_class="ovo"), np.array(["a", "b", "c"])
    frame = pd.DataFrame(scores, columns=names)[["c", "a", "b"]]
    assert rw.estimate_multiclass_auc(names[y], frame).value == pytest.approx(expected)
    actual = rw.estimate_multiclass_auc(names[y], frame.to_numpy(), labels=["c", "a", "b"])
    assert actual.value == pytest.approx(expected)
    assert "46 subjects in the classes 'c', 'a', 'b'" in str(actual)
    with pytest.raises(rw.InputError, match="do not say which of the classes"):
        rw.estimate_multiclass_auc(names[y], frame.add_prefix("p_"))
    with pytest.raises(rw.InputError, match="must list each class"):
        rw.estimate_multiclass_auc(y, scores, labels=[0, 1, 1])
    with pytest.raises(rw.InputError, match="has 2 columns"):
        rw.estimate_multiclass_auc(y, scores[:, :2])


def test_estimate_multiclass_auc_perfect_classifier():
    y = np.arange(33) % 3
    actual = rw.estimate_multiclass_auc(y, np.eye(3)[y])
    assert 0.8 < actual.low < actual.value == actual.high == 1


def test_estimate_multiclass_auc_is_independent_of_threads(at_each_thread_count):
    y, scores = generate_probabilities(2, 5, 20_000)
    first, *others = at_each_thread_count(lambda: rw.estimate_multiclass_auc(y, scores))
    assert others == [first, first]


@given(st.lists(st.integers(0, 5), min_size=6, max_size=12))
def test_estimate_vus_matches_enumeration(scores):
    y, x = np.arange(len(scores)) % 3, np.array(scores)
    actual = rw.estimate_vus(y, x)
    assert actual.value == pytest.approx(enumerate_vus(y, x))
    assert actual.se == pytest.approx(
        compute_stratified_jackknife_se(enumerate_vus, y, x), abs=1e-9
    )
    assert 0 <= actual.low <= actual.value <= actual.high <= 1
    assert rw.estimate_vus(y, -x, direction="lower").value == pytest.approx(actual.value)


def test_estimate_vus_eoc(reference):
    """The bcROCsurface vignette prints 0.5663 (0.0377)."""
    actual = rw.estimate_vus("stage", "CA125", data=reference("eoc"))
    assert (actual.value, actual.se) == pytest.approx((0.566254, 0.037706), abs=1e-6)


def test_estimate_vus_counts_equal_repeated_rows():
    y, x, counts = np.arange(12) % 3, np.arange(12) % 5, 1 + np.arange(12) % 4
    actual, expected = (
        rw.estimate_vus(y, x, counts=counts),
        rw.estimate_vus(y.repeat(counts), x.repeat(counts)),
    )
    assert (actual.value, actual.low, actual.high) == pytest.approx(
        (expected.value, expected.low, expected.high)
    )
    assert rw.estimate_vus(y, x, sample_weight=counts / 7).value == pytest.approx(expected.value)


def test_estimate_vus_text_classes_need_an_order():
    y, x = ["low", "mid", "high"] * 2, [1, 2, 3, 1, 2, 3]
    with pytest.raises(rw.InputError, match="have no order"):
        rw.estimate_vus(y, x)
    assert rw.estimate_vus(y, x, order=["low", "mid", "high"]).value == 1
    assert rw.estimate_vus(pd.Categorical(y, ["low", "mid", "high"], ordered=True), x).value == 1
    with pytest.raises(rw.InputError, match="three classes"):
        rw.estimate_vus([0, 1] * 3, x)
