import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score

import rocwise as rw


def draw_groups(seed, group_count=4, size=120):
    rng = np.random.default_rng(seed)
    y, group = np.arange(size) // group_count % 3 == 0, np.arange(size) % group_count
    return y, *(rng.normal(size=(2, size)) + y * (1 + group % 2)).round(1), group


@given(
    st.integers(0, 10**6),
    st.sampled_from(["auc", "average-precision"]),
    st.sampled_from(["counts", "sample_weight", "cluster"]),
)
def test_each_row_equals_compare_paired(seed, measure, parameter):
    y, a, b, group = draw_groups(seed)
    column = np.random.default_rng(seed).integers(1, 15, len(y))
    a[5] = np.nan
    options = {"measure": measure, "nan_policy": "omit", "direction": ["higher", "lower"]}
    table = rw.compare_by_group(y, a, -b, by=group, **options, **{parameter: column})
    for index, rows in enumerate(group == np.arange(4)[:, None]):
        test = rw.compare_paired(y[rows], a[rows], -b[rows], **options, **{parameter: column[rows]})
        difference = test.difference
        assert_allclose(
            [table[name][index] for name in ("difference", "low", "high", "pvalue", "n_dropped")],
            [difference.value, difference.low, difference.high, test.pvalue, index == 1],
        )
    assert_allclose(table.first - table.second, table.difference, atol=1e-14)


def test_group_with_one_class_has_a_note_and_keys_have_columns():
    y, a, b, group = draw_groups(0)
    y[group == 3] = False
    table = rw.compare_by_group(y, a, b, by={"site": group // 2, "sex": group % 2})
    assert (table.site.tolist(), table.sex.tolist()) == ([0, 0, 1, 1], [0, 1, 0, 1])
    assert table.note[3] == "only one class: no positives"
    assert np.isnan(table.pvalue_holm[3])
    assert_allclose(np.nanmin(table.pvalue_holm), min(3 * np.nanmin(table.pvalue), 1))


@pytest.mark.parametrize("weighting", ["equal", "size", "pairs"])
def test_mean_auc_is_the_weighted_mean(weighting):
    y, x, _, _ = draw_groups(1, size=300)
    group = np.random.default_rng(0).integers(60, size=300)
    subsets = [rows for rows in group == np.unique(group)[:, None] if 0 < y[rows].mean() < 1]
    sizes = np.array([[(~y[rows]).sum(), y[rows].sum()] for rows in subsets])
    weights = {"equal": None, "size": sizes.sum(axis=1), "pairs": sizes.prod(axis=1)}[weighting]
    expected = np.average([roc_auc_score(y[rows], x[rows]) for rows in subsets], weights=weights)
    estimate = rw.estimate_mean_auc(y, x, group, weighting=weighting)
    assert_allclose(estimate.value, expected)
    assert f"lacking a class: {len(np.unique(group)) - len(subsets)}" in estimate.note
    assert estimate.n_positive == sizes[:, 1].sum()


def test_mean_auc_intervals_approach_the_textbook_ones():
    y, x, _, group = draw_groups(2, 200, 60_000)
    table = rw.auc_table(y, x, group)
    random, fixed = (rw.estimate_mean_auc(y, x, group, groups=kind) for kind in ("random", "fixed"))
    assert_allclose(random.se, stats.sem(table.auc))
    assert_allclose(fixed.se, np.sqrt((table.se**2).sum()) / 200)
    for estimate in (random, fixed):
        assert_allclose(estimate.high - estimate.low, 2 * 1.96 * estimate.se, rtol=0.02)


def test_mean_auc_needs_two_random_groups():
    with pytest.raises(rw.InputError, match="too few"):
        rw.estimate_mean_auc([0, 1, 1], [1, 2, 3], by=[0, 0, 1])
