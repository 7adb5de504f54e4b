"""Values printed by pROC, SAS, OR-DBM MRMC and in papers."""

import math

import pytest

import rocwise as rw


def test_compare_paired_asah_against_proc(reference):
    comparison = rw.compare_paired(
        "outcome", "wfns", "s100b", pos_label="Poor", data=reference("asah")
    )
    assert comparison.statistic == pytest.approx(2.20898359144091, rel=1e-12)
    assert comparison.pvalue == pytest.approx(0.0271757822291882, rel=1e-11)
    assert comparison.difference.low == pytest.approx(0.0104061769564846, rel=1e-11)
    assert comparison.difference.high == pytest.approx(0.174214419249478, rel=1e-11)
    assert [estimate.se**2 for estimate in comparison.auc] == pytest.approx(
        [0.00146991470882363, 0.00266868245717244], rel=1e-12
    )
    assert (comparison.n_positive, comparison.n_negative, comparison.df) == (41, 72, None)


def test_compare_markers_ovarian_against_sas(reference):
    data = reference("delong_ovarian")
    comparison = rw.compare_markers(
        "popind",
        ["alb", "totscore", "tp"],
        pos_label=0,
        direction="lower",
        data=data,
        method="delong",
    )
    assert [estimate.value for estimate in comparison.auc] == pytest.approx(
        [0.7366, 0.7258, 0.6478], abs=5e-5
    )
    assert [estimate.se for estimate in comparison.auc] == pytest.approx(
        [0.0927, 0.1028, 0.1000], abs=5e-5
    )
    first = [comparison.pairs[name][0] for name in ("difference", "low", "high")]
    assert first == pytest.approx([0.0108, -0.1761, 0.1976], abs=5e-5)
    assert (comparison.statistic, comparison.df, comparison.pvalue) == pytest.approx(
        (2.53398, 2, 0.28168), abs=5e-6
    )


@pytest.mark.parametrize(("sign", "direction"), [(1, "higher"), (-1, "lower")])
def test_compare_paired_sign_of_statistic(sign, direction):
    y, a, b = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8], [1, 4, 6, 7, 2, 3, 5, 8]
    a, b = ([sign * score for score in marker] for marker in (a, b))
    comparison = rw.compare_paired(
        y, a, b, method="delong", direction=direction, alternative="greater"
    )
    assert (comparison.statistic, comparison.pvalue) == pytest.approx(
        (1.966830, 0.024601), abs=5e-7
    )


def test_compare_from_stats_against_zou_2003():
    comparison = rw.compare_from_stats(0.9934, 0.0083, 0.9698, 0.0247, correlation=0.1305)
    assert comparison.statistic == pytest.approx(0.9436, abs=5e-5)
    limits = [limit for estimate in comparison.auc for limit in (estimate.low, estimate.high)]
    assert limits == pytest.approx([0.9447, 0.9996, 0.8788, 0.9952], abs=5e-4)


@pytest.fixture
def compare_van_dyke_readers(reference):
    columns = {"reader": "reader", "modality": "treatment", "case": "case"}
    data = reference("vandyke")
    return lambda **options: rw.compare_readers("truth", "rating", **columns, data=data, **options)


def test_compare_readers_random_against_or_dbm_mrmc(compare_van_dyke_readers):
    comparison = compare_van_dyke_readers()
    expected = [0.00080229, 0.00034661, 0.00034407, 0.00023903]
    assert comparison.components[2:] == pytest.approx(expected, abs=5e-9)
    assert (comparison.statistic, *comparison.df) == pytest.approx((4.46, 1, 15.26), abs=5e-3)
    assert comparison.pvalue == pytest.approx(0.0517, abs=5e-5)
    pair = [comparison.pairs[name][0] for name in ("difference", "low", "high")]
    assert pair == pytest.approx([-0.04380, -0.08796, 0.00036], abs=5e-6)
    assert comparison.pairs["pvalue"][0] == pytest.approx(comparison.pvalue)
    assert (comparison.n_positive, comparison.n_negative) == (45, 69)


def test_compare_readers_fixed_against_or_dbm_mrmc(compare_van_dyke_readers):
    comparison = compare_van_dyke_readers(readers="fixed")
    assert comparison.statistic == pytest.approx(5.47595, abs=5e-6)
    assert comparison.pvalue == pytest.approx(0.0193, abs=5e-5)
    assert comparison.df == (1, math.inf)
