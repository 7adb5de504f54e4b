"""Weights and clusters, in one AUC's interval and in comparisons."""

import numpy as np
import pytest
from compare.oracles import compute_obuchowski_covariance, generate_sample
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw


@st.composite
def studies(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, unique_score_count = draw(st.integers(8, 70)), draw(st.sampled_from([3, 10, 10**6]))
    y = (rng.random(size) < 0.4).astype(int)
    y[:4] = 0, 0, 1, 1
    options = {}
    if draw(st.booleans()):
        options["cluster"] = np.append([0, 1, 0, 1], rng.integers(0, size // 3, size - 4)) * 7
    if draw(st.booleans()):
        options["sample_weight"] = rng.lognormal(size=size)
    return y, rng.integers(0, unique_score_count, (3, size)) + y, options


@given(studies())
def test_compare_markers_covariance_matches_obuchowski(study):
    y, markers, options = study
    aucs, covariance = compute_obuchowski_covariance(
        y, markers, options.get("cluster"), options.get("sample_weight")
    )
    comparison = rw.compare_markers(y, markers.T, **options)
    assert [estimate.value for estimate in comparison.auc] == pytest.approx(aucs)
    np.testing.assert_allclose(comparison.covariance, covariance, atol=1e-14)

    variance = covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]
    assume(min(variance, covariance[0, 0]) > 1e-12)
    single = rw.roc(y, markers[0], **options).auc_ci()
    assert single.se**2 == pytest.approx(covariance[0, 0])
    assert (comparison.auc[0].low, comparison.auc[0].high) == pytest.approx(
        (single.low, single.high)
    )
    delong = rw.compare_paired(y, *markers[:2], method="delong", **options)
    assert delong.statistic == pytest.approx((aucs[0] - aucs[1]) / variance**0.5, abs=1e-9)
    paired = rw.compare_paired(y, *markers[:2], **options)
    assert paired.pvalue == pytest.approx(comparison.pairs["pvalue"][0])


@given(studies())
def test_compare_paired_counts_equal_repeated_rows_with_design(study):
    y, (a, b, third), options = study
    counts = third % 3 + 1
    repeated = {name: column.repeat(counts) for name, column in options.items()}
    expected = rw.compare_paired(*(column.repeat(counts) for column in (y, a, b)), **repeated)
    comparison = rw.compare_paired(y, a, b, counts=counts, **options)
    assert get_test_values(comparison) == pytest.approx(get_test_values(expected), abs=1e-9)


def get_test_values(comparison):
    limits = (
        comparison.difference.low,
        comparison.difference.high,
        comparison.auc[0].low,
        comparison.auc[1].high,
    )
    return [comparison.statistic, comparison.pvalue, *limits]


def test_compare_paired_trivial_designs_equal_unweighted():
    y, a, b = generate_sample(4, 40, 30, 1)
    unweighted, rows = rw.compare_paired(y, a, b), np.arange(70)
    copies = [column.repeat(20) for column in (y, a, b)]
    for comparison in (
        rw.compare_paired(y, a, b, cluster=[f"patient {row}" for row in rows]),
        rw.compare_paired(y, a, b, sample_weight=np.full(70, 0.37)),
    ):
        assert comparison.df is None
        assert get_test_values(comparison) == pytest.approx(get_test_values(unweighted))
    # With clusters the default refers the same statistic to t; DeLong's test does not.
    assert rw.compare_paired(*copies, cluster=rows.repeat(20)).statistic == pytest.approx(
        unweighted.statistic
    )
    delong = rw.compare_paired(*copies, method="delong", cluster=rows.repeat(20))
    assert delong.pvalue == pytest.approx(unweighted.pvalue)


def test_compare_paired_unequal_weights_reduce_df():
    y, a, b = generate_sample(4, 40, 30)
    weights = np.where(np.arange(70) < 65, 1.0, 3.0)
    df = 1 / ((25 + 5 * 3**4) / (25 + 5 * 3**2) ** 2 - 1 / 30)
    comparison = rw.compare_paired(y, a, b, sample_weight=weights)
    assert (comparison.df, comparison.pvalue) == pytest.approx(
        (df, 2 * stats.t.sf(abs(comparison.statistic), df))
    )


def generate_clustered_sample(rng, clusters=60, rows=20):
    """Two equally good markers whose rows correlate at 0.5 within a subject."""
    cluster = np.arange(clusters).repeat(rows)
    y = cluster % 2
    a, b = y + rng.normal(size=(2, clusters))[:, cluster] + rng.normal(size=(2, len(y)))
    return y, a, b, cluster


def test_compare_paired_type_one_error_with_large_clusters():
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(2000):
        y, a, b, cluster = generate_clustered_sample(rng)
        pvalues.append(rw.compare_paired(y, a, b, cluster=cluster).pvalue)
    assert 0.04 <= np.mean(np.less(pvalues, 0.05)) <= 0.07


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("mixed", [False, True])
def test_bootstrap_se_with_clusters_matches_obuchowski(weighted, mixed):
    rng = np.random.default_rng(1)
    y, a, b, cluster = generate_clustered_sample(rng, rows=10)
    cluster = cluster // 2 if mixed else cluster
    weights = rng.lognormal(0, 0.5, len(y)) if weighted else None
    covariance = compute_obuchowski_covariance(y, [a, b], cluster, weights)[1]
    options = {"cluster": cluster, "sample_weight": weights}
    single = rw.roc(y, a, **options).auc_ci(method="bootstrap", rng=0)
    assert single.se == pytest.approx(covariance[0, 0] ** 0.5, rel=0.07)
    comparison = rw.compare_paired(y, a, b, method="bootstrap", rng=0, **options)
    assert comparison.difference.se**2 == pytest.approx([1, -1] @ covariance @ [1, -1], rel=0.14)


def test_compare_paired_is_independent_of_thread_count(at_each_thread_count):
    rng = np.random.default_rng(2)
    y, a, b, cluster = generate_clustered_sample(rng, clusters=6000)
    weights = rng.random(len(y))
    results = at_each_thread_count(
        lambda: [
            rw.compare_paired(y, a, b.round(2), sample_weight=weights, cluster=ids).to_dict()
            for ids in (None, cluster)
        ]
    )
    assert results[0] == results[1] == results[2]
