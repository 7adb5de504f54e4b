import json
import pickle

import numpy as np
import pandas as pd
import pytest
from compare.oracles import compute_obuchowski_covariance
from scipy import stats

import rocwise as rw


def generate_markers(size, count, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    shared = rng.normal(size=(size, 1))
    return y, np.outer(y, np.linspace(0.5, 1.5, count)) + shared + rng.normal(size=(size, count))


def compute_wald_statistic(y, scores):
    aucs, covariance = compute_obuchowski_covariance(y, scores.T)
    contrasts = np.diff(np.eye(len(aucs)), axis=0)
    differences = contrasts @ aucs
    return differences @ np.linalg.solve(contrasts @ covariance @ contrasts.T, differences)


def test_compare_markers_omnibus_and_holm_pvalues():
    y, scores = generate_markers(400, 4)
    comparison = rw.compare_markers(y, pd.DataFrame(scores, columns=list("wxyz")))
    statistic = compute_wald_statistic(y, scores)
    assert (comparison.statistic, comparison.pvalue) == pytest.approx(
        (statistic, stats.chi2.sf(statistic, 3))
    )
    assert (comparison.method, comparison.df, comparison.markers) == (
        "adjusted-delong",
        3,
        tuple("wxyz"),
    )
    pairs = comparison.pairs.to_pandas().set_index(["first", "second"])
    assert pairs.pvalue["x", "z"] == pytest.approx(rw.compare_paired(y, *scores.T[1::2]).pvalue)
    ordered = pairs.sort_values("pvalue")
    holm = [min(1, max((6 - j) * ordered.pvalue.iloc[j] for j in range(i + 1))) for i in range(6)]
    assert ordered.pvalue_holm.tolist() == pytest.approx(holm)

    assert pickle.loads(pickle.dumps(comparison)) == comparison
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["pairs"]["first"][0] == "w"
    assert "x - z" in repr(comparison)


def test_compare_markers_hotelling_against_f_distribution():
    y, scores = generate_markers(60, 8)
    comparison = rw.compare_markers(y, scores, method="hotelling")
    statistic = compute_wald_statistic(y, scores)
    assert (comparison.method, comparison.df_denominator) == (
        "hotelling",
        pytest.approx(58 - 7 + 1),
    )
    assert comparison.pvalue == pytest.approx(stats.f.sf(statistic * 52 / (58 * 7), 7, 52))
    delong = rw.compare_markers(y, scores, method="delong")
    assert delong.pvalue == pytest.approx(stats.chi2.sf(statistic, 7))


def test_compare_markers_default_df_matches_documented_formula():
    y, scores = generate_markers(120, 8)
    error_df = 1 / (1 / 118 - 1 / (12 * 7 * 8))
    f_statistic = compute_wald_statistic(y, scores) * (error_df - 6) / (error_df * 7)
    assert rw.compare_markers(y, scores).pvalue == pytest.approx(
        stats.f.sf(f_statistic, 7, error_df - 6)
    )


def test_compare_markers_redundant_marker_only_adds_note():
    y, scores = generate_markers(100, 3)
    comparison = rw.compare_markers(y, np.column_stack([scores, np.exp(scores[:, 0])]))
    assert (comparison.statistic, comparison.df) == (
        pytest.approx(compute_wald_statistic(y, scores)),
        2,
    )
    assert "redundant" in comparison.note
    assert comparison.pairs["pvalue"][2] == 1


def test_compare_markers_identical_markers():
    y, scores = generate_markers(100, 1)
    comparison = rw.compare_markers(y, scores.repeat(3, axis=1), method="delong")
    assert (comparison.statistic, comparison.df, comparison.pvalue) == (0, 0, 1)
    assert rw.compare_markers(y, scores.repeat(3, axis=1)).pvalue == 1


@pytest.mark.parametrize("case", ["perfect", "more markers than subjects", "one positive"])
def test_compare_markers_singular_covariance_falls_back_to_holm(case):
    y, scores = generate_markers(12, 20 if "more" in case else 3)
    if case == "perfect":
        scores[:, :2] += 50 * y[:, None]
    if case == "one positive":
        y = np.arange(12) == 1
    comparison = rw.compare_markers(y, scores, method="delong" if case == "perfect" else None)
    assert (comparison.method, comparison.pvalue) == ("holm", comparison.pairs["pvalue_holm"].min())
    assert np.isfinite(
        [comparison.pairs[name] for name in ("low", "high", "statistic", "pvalue")]
    ).all()
    assert "falls back" in comparison.note


@pytest.mark.parametrize("count", [1, 1001])
def test_compare_markers_invalid_marker_count_raises(count):
    with pytest.raises(ValueError, match="from 2 to 1000 columns"):
        rw.compare_markers(*generate_markers(10, count))


def test_compare_markers_rejects_too_many_columns_without_copying():
    with pytest.raises(ValueError, match="from 2 to 1000 columns, not 1000000"):
        rw.compare_markers(np.arange(10**6) % 2, np.broadcast_to(0.0, (10**6, 10**6)))
