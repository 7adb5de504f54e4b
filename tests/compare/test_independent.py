import math

import numpy as np
import pytest
from compare.oracles import generate_sample
from scipy import stats

import rocwise as rw

FIRST, SECOND = generate_sample(6, 60, 40)[:2], generate_sample(7, 50, 70)[::2]


@pytest.mark.parametrize("fit", [rw.roc, rw.binormal_roc, rw.ordinal_roc])
def test_compare_independent_fitted_curve_uses_wald_test(fit):
    curves = fit(*FIRST), rw.binormal_roc(*SECOND)
    z = (curves[0].auc - curves[1].auc) / math.hypot(*(curve.auc_ci().se for curve in curves))
    comparison = rw.compare_independent(*curves)
    assert (comparison.statistic, comparison.pvalue) == pytest.approx(
        (z, 2 * stats.norm.sf(abs(z)))
    )
    assert (comparison.method, comparison.df) == ("wald", None)


def test_compare_independent_known_curve_has_zero_variance():
    curve, truth = rw.roc(*FIRST), rw.roc_from_distributions(stats.norm(), stats.norm())
    z = (curve.auc - 0.5) / curve.auc_ci().se
    assert rw.compare_independent(curve, truth).statistic == pytest.approx(z)
    partial = rw.compare_independent(curve, truth, method="bootstrap", fpr=(0, 0.2), rng=0)
    assert partial.difference.value == pytest.approx(curve.partial_auc(fpr=(0, 0.2)) - 0.02)


def test_compare_independent_bootstraps_are_independent():
    curve = rw.roc(*FIRST)
    comparison = rw.compare_independent(curve, curve, method="bootstrap", rng=0)
    assert comparison.difference.se == pytest.approx(2**0.5 * curve.auc_ci().se, rel=0.06)
    assert comparison == rw.compare_independent(curve, curve, method="bootstrap", rng=0)


def test_compare_independent_df_counts_clusters():
    copies = rw.roc(*(column.repeat(5) for column in FIRST), cluster=np.arange(100).repeat(5))
    comparison, unclustered = (
        rw.compare_independent(c, rw.roc(*SECOND)) for c in (copies, rw.roc(*FIRST))
    )
    assert (comparison.statistic, comparison.df) == pytest.approx(
        (unclustered.statistic, unclustered.df)
    )


@pytest.mark.parametrize("fit", [rw.roc, rw.binormal_roc])
def test_compare_independent_perfect_separation_has_uncertainty(fit):
    comparison = rw.compare_independent(
        rw.roc([0, 0, 1, 1], [1, 2, 3, 4]), fit(*generate_sample(0, 900, 900)[:2])
    )
    assert comparison.pvalue > 0.2
    assert comparison.difference.low < 0 < comparison.difference.value
    assert "MOVER" in comparison.note


def test_compare_independent_unbalanced_studies_default_to_mover():
    y, x = generate_sample(0, 30, 30)[:2]
    small, large = rw.roc(y, x + 2.5 * y), rw.roc(*generate_sample(0, 900, 900)[:2])
    assert 0.9 < small.auc < 1
    default, mover = (rw.compare_independent(large, small, method=name) for name in (None, "mover"))
    assert (default.pvalue, default.difference.low) == pytest.approx(
        (mover.pvalue, mover.difference.low)
    )
    assert rw.compare_independent(large, small, method="delong").df is not None


def test_compare_independent_invalid_arguments_raise():
    with pytest.raises(TypeError, match="curve_b must be a curve"):
        rw.compare_independent(rw.roc(*FIRST), 0.8)
    with pytest.raises(ValueError, match="method must be one of 'wald', 'bootstrap'"):
        rw.compare_independent(rw.roc(*FIRST), rw.binormal_roc(*SECOND), method="delong")


def test_compare_from_stats_reproduces_paired_test():
    paired = rw.compare_paired(*generate_sample(6, 60, 40), alternative="greater", margin=0.03)
    summaries = [number for estimate in paired.auc for number in (estimate.value, estimate.se)]
    comparison = rw.compare_from_stats(
        *summaries, correlation=paired.correlation, alternative="greater", margin=0.03
    )
    assert (comparison.pvalue, comparison.difference.low) == pytest.approx(
        (paired.pvalue, paired.difference.low)
    )


def test_compare_from_stats_boundary_values():
    assert rw.compare_from_stats(0.8, 0.1, 0.8, 0.1, correlation=1).pvalue == 1
    assert rw.compare_from_stats(1, 0, 0.9, 0.05).statistic == pytest.approx(2)
    with pytest.raises(ValueError, match="both 0"):
        rw.compare_from_stats(1, 0, 0.9, 0)
    with pytest.raises(ValueError, match=r"auc_a must lie in .* not a percentage"):
        rw.compare_from_stats(85, 0.03, 0.8, 0.03)


def test_compare_independent_sample_sizes_and_notes():
    y = np.arange(400) % 2
    small, large = rw.roc(y[:20], y[:20] * 15 + np.arange(20)), rw.roc(y, y * 300 + np.arange(400))
    comparison = rw.compare_independent(small, large)
    assert (comparison.n_positive, comparison.n_negative, comparison.method) == (
        210,
        210,
        "adjusted-delong",
    )
    assert "MOVER" in comparison.note
    assert rw.compare_independent(small, large, method="mover").note is None
    assert "compare_paired" in rw.compare_independent(large, large).note
