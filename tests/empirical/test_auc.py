"""The AUC and the curve against a pair count and scikit-learn, on every ranking path."""

import numpy as np
import pytest
from empirical import oracles
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import roc_auc_score, roc_curve

import rocwise as rw
from rocwise._core import runtime

DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 g >f8 >i4".split()  # noqa: SIM905
#: Sizes that are ranked directly, partitioned, and partitioned by several threads.
SIZES = [300, 9_000, 150_000]
DISTRIBUTIONS = {
    "normal": lambda x: x,
    "log-normal": lambda x: np.exp(4 * x),
    "saturated": lambda x: 1 / (1 + np.exp(-25 * x)),
    "outlier": lambda x: np.append(x[1:], 1e300),
    "zeros": lambda x: np.maximum(x, 0),
    "clipped": lambda x: np.clip(x, -0.7, 0.4),
    "few values": lambda x: np.round(x),
    "many ties": lambda x: np.round(x, 4),
    "offset": lambda x: 1e9 + x,
    "subnormal": lambda x: x * 1e-318,
    "sorted": np.sort,
}


def generate_sample(size, prevalence=0.4):
    rng = np.random.default_rng(size)
    y = (rng.random(size) < prevalence).astype(int)
    y[:2] = 0, 1
    return y, rng.normal(size=size) + y, rng.random(size) + 0.01


@given(oracles.samples(scores=st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0, 1.0])))
def test_auc_matches_pair_count_for_any_floats(sample):
    y, x, weights = sample
    assert rw.auc(y, x) == rw.roc(y, x).auc == approx(oracles.compute_auc(y, x), abs=1e-15)
    for option in ("counts", "sample_weight"):
        assert rw.auc(y, x, **{option: weights}) == approx(
            oracles.compute_auc(y, x, weights), abs=1e-15
        )


@given(oracles.samples(), st.randoms())
def test_auc_invariances(sample, random):
    y, x, weights = sample
    auc, order = rw.auc(y, x), random.sample(range(len(y)), len(y))
    assert rw.auc(y[order], np.exp(x[order])) == auc
    assert rw.auc(y, -x, direction="lower") == auc
    assert rw.auc(1 - y, x) == approx(1 - auc)
    assert rw.auc(y, x, counts=weights) == rw.auc(y.repeat(weights), x.repeat(weights))
    for scale in (1e-300, 0.1, 1e300):
        assert rw.auc(y, x, sample_weight=weights * scale) == approx(
            oracles.compute_auc(y, x, weights)
        )
    both = rw.auc(y, x, counts=weights, sample_weight=weights / 3)
    assert both == approx(oracles.compute_auc(y, x, weights**2))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_auc_matches_scikit_learn_for_each_dtype(dtype, size):
    y, normal, weights = generate_sample(size)
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        normal = (limits.min + limits.max) / 2 + np.clip(normal, -4, 4) * (limits.max / 9)
    x = (normal > 0.5 if dtype.kind == "b" else normal).astype(dtype)
    ranks = np.unique(x, return_inverse=True)[1]
    expected = roc_auc_score(y, ranks)
    assert rw.auc(y, x) == rw.roc(y, x).auc == approx(expected, abs=1e-13)
    assert rw.auc(y.astype(dtype), x, direction="lower") == approx(1 - expected, abs=1e-13)
    weighted = roc_auc_score(y, ranks, sample_weight=weights)
    assert rw.auc(y, x, sample_weight=weights) == approx(weighted, abs=1e-12)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_roc_matches_scikit_learn_for_each_distribution(distribution, size):
    y, normal, weights = generate_sample(
        size, prevalence=0.01 if distribution == "log-normal" else 0.6
    )
    x = DISTRIBUTIONS[distribution](normal)
    for weight in (None, weights):
        fpr, tpr, scores = roc_curve(y, x, sample_weight=weight, drop_intermediate=False)
        curve = rw.roc(y, x, sample_weight=weight)
        np.testing.assert_allclose([curve.fpr, curve.tpr], [fpr, tpr], atol=1e-12, rtol=0)
        assert (curve.fpr[-1], curve.tpr[-1]) == (1, 1)
        assert (np.diff([curve.fpr, curve.tpr]) >= 0).all()
        assert (curve.thresholds[1:] < scores[1:]).all()
        assert (curve.thresholds[:-1] >= scores[1:]).all()
        auc = np.sum(np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2)
        assert rw.auc(y, x, sample_weight=weight) == approx(auc, abs=1e-12)


def compute_all_results(y, x, weights):
    unweighted, weighted = rw.roc(y, x), rw.roc(y, x, sample_weight=weights)
    aucs = rw.auc(y, x), rw.auc(y, x, sample_weight=weights)
    arrays = unweighted.thresholds.tobytes(), weighted.tpr.tobytes()
    return aucs, arrays, unweighted.auc_ci(), weighted.auc_ci(), weighted.cutpoint()


@pytest.mark.parametrize("distribution", ["normal", "saturated", "few values", "clipped"])
def test_roc_is_independent_of_threads_and_instruction_set(distribution, at_each_thread_count):
    y, normal, weights = generate_sample(400_000)
    results = at_each_thread_count(
        lambda: compute_all_results(y, DISTRIBUTIONS[distribution](normal), weights)
    )
    default_instruction_set = rw.simd_level()
    try:
        for instruction_set in ("avx2", "portable"):
            runtime.limit_simd(instruction_set)
            results.append(compute_all_results(y, DISTRIBUTIONS[distribution](normal), weights))
        assert rw.simd_level() == "portable"
    finally:
        runtime.limit_simd(default_instruction_set)
    assert all(result == results[0] for result in results)
