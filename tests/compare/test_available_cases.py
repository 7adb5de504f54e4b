"""Partly paired designs: `nan_policy="available"`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw


def compute_influence(y, x):
    """The AUC, and (placement - AUC) / sqrt(n (n - 1)) for each row that has a score."""
    positive, negative = y & ~np.isnan(x), ~y & ~np.isnan(x)
    wins = (np.sign(x[positive, None] - x[negative]) + 1) / 2
    influence = np.zeros(len(y))
    for rows, placements in ((positive, wins.mean(axis=1)), (negative, wins.mean(axis=0))):
        influence[rows] = (placements - wins.mean()) / np.sqrt(rows.sum() * (rows.sum() - 1))
    return wins.mean(), influence


def generate_markers(seed, count=2, size=60):
    rng = np.random.default_rng(seed)
    y = np.arange(size) % 2 == 0
    markers = np.round(rng.normal(size=(count, size)) + rng.normal(size=size) + y, 1)
    markers[rng.random(markers.shape) < 0.25] = np.nan
    return y, markers


@given(st.integers(0, 1000))
def test_compare_paired_available_matches_oracle(seed):
    y, (a, b) = generate_markers(seed)
    (auc_a, influence_a), (auc_b, influence_b) = compute_influence(y, a), compute_influence(y, b)
    test = rw.compare_paired(y, a, b, nan_policy="available", method="delong")
    assert test.difference.value == pytest.approx(auc_a - auc_b, abs=1e-14)
    assert test.difference.se == pytest.approx(np.linalg.norm(influence_a - influence_b))
    assert test.n_dropped == (np.isnan(a) & np.isnan(b)).sum()
    for actual, x in zip(test.auc, (a, b), strict=True):
        expected = rw.roc(y, x, nan_policy="omit").auc_ci()
        assert (actual.low, actual.high) == pytest.approx((expected.low, expected.high), abs=1e-12)
        assert actual.context == expected.context


def test_compare_markers_available_covariance():
    y, markers = generate_markers(1, count=3)
    influences = np.array([compute_influence(y, x)[1] for x in markers])
    test = rw.compare_markers(y, markers.T, nan_policy="available")
    np.testing.assert_allclose(test.covariance, influences @ influences.T)


def test_compare_paired_available_pbc(reference):
    """The AUCs are MRMCaov's; the standard error is from a separate NumPy implementation."""
    data = reference("pbc_markers")
    test = rw.compare_paired(data.columns[0], "bili", "copper", data=data, nan_policy="available")
    assert [auc.value for auc in test.auc] == pytest.approx([0.681877, 0.657476], abs=1e-6)
    assert test.difference.se == pytest.approx(0.030946, abs=1e-6)


@pytest.mark.parametrize("options", [{}, {"fpr": (0, 0.3)}, {"cluster": np.arange(60) // 3}])
def test_compare_paired_available_equals_default_for_complete_data(options):
    y, markers = generate_markers(2)
    a, b = np.nan_to_num(markers)
    expected = rw.compare_paired(y, a, b, **options)
    assert rw.compare_paired(y, a, b, nan_policy="available", **options) == expected


def test_compare_paired_available_disjoint_rows_are_independent():
    y, markers = generate_markers(3)
    a, b = np.nan_to_num(markers)
    a[:26], b[26:] = np.nan, np.nan
    options = {"cluster": np.arange(60) // 2, "sample_weight": 1 + np.arange(60) % 3}
    test = rw.compare_paired(y, a, b, nan_policy="available", method="delong", **options)
    errors = [rw.roc(y, x, nan_policy="omit", **options).auc_ci().se for x in (a, b)]
    assert test.difference.se == pytest.approx(np.hypot(*errors))


def test_compare_paired_available_marker_lacks_a_class():
    with pytest.raises(rw.InputError, match="b has no score for any positive subject"):
        rw.compare_paired([0, 0, 1, 1], [1, 2, 3, 4], [1, 2, None, None], nan_policy="available")


@pytest.mark.parametrize("method", ["bootstrap", "binormal", "venkatraman"])
def test_compare_paired_available_unsupported_method(method):
    y, (a, b) = generate_markers(4)
    with pytest.raises(rw.InputError, match='does not support nan_policy="available"'):
        rw.compare_paired(y, a, b, nan_policy="available", method=method)
