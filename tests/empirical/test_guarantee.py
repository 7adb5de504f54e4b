"""Thresholds that guarantee a rate in the population."""

import numpy as np
import pytest
from scipy import stats

import rocwise as rw


@pytest.mark.parametrize(("size", "rank"), [(177, 11), (355, 26), (29, 1)])
def test_cutpoint_guarantee_rank_matches_nproc(size, rank):
    """nproc 2.1.5 gives the first two ranks; the last is from 0.9 ** 29 < 0.05."""
    y, x = np.arange(2 * size) % 2, np.arange(2 * size)
    options = {"at_least": 0.9, "confidence_level": 0.95}
    assert (
        rw.roc(y, x).cutpoint("min-sensitivity", **options).threshold == x[y == 1][rank - 1] - 0.5
    )
    assert rw.roc(y, x).cutpoint("min-specificity", **options).threshold == x[y == 0][-rank] + 0.5
    mirrored = rw.roc(y, -x, direction="lower").cutpoint("min-sensitivity", **options)
    assert mirrored.threshold == 0.5 - x[y == 1][rank - 1]
    assert "95% confidence, the population's sensitivity is at least 0.9" in str(mirrored)


@pytest.mark.parametrize("decimals", [1, 9])
def test_cutpoint_guarantee_failure_rate(decimals):
    rng, y, run_count = np.random.default_rng(0), np.arange(400) % 2, 1000
    failure_count = 0
    for _ in range(run_count):
        x = np.round(rng.normal(size=400) + 2 * y, decimals)
        cutpoint = rw.roc(y, x).cutpoint("min-sensitivity", at_least=0.95, confidence_level=0.95)
        step = 10.0**-decimals
        boundary = (np.floor(cutpoint.threshold / step) + 0.5) * step
        failure_count += stats.norm.sf(boundary - 2) < 0.95
    assert failure_count / run_count <= 0.05


@pytest.mark.parametrize(("target", "size"), [(0.9, 29), (0.95, 59), (0.99, 299)])
def test_cutpoint_guarantee_names_the_required_size(target, size):
    options = {"at_least": target, "confidence_level": 0.95}
    with pytest.raises(
        rw.InputError, match=f"takes {size} positive subjects, but there are {size - 1}"
    ):
        rw.roc([0, 1], [0, 1], counts=[5, size - 1]).cutpoint("min-sensitivity", **options)
    assert (
        rw.roc([0, 1], [0, 1], counts=[5, size]).cutpoint("min-sensitivity", **options).threshold
        == 0.5
    )


def test_cutpoint_guarantee_unsupported_curves(prostate):
    size = len(prostate[0])
    for curve in (
        rw.binormal_roc(*prostate),
        rw.roc(*prostate, sample_weight=np.arange(1, size + 1)),
        rw.roc(*prostate, cluster=np.arange(size) // 2),
    ):
        with pytest.raises(rw.InputError, match="independent subjects of equal weight"):
            curve.cutpoint("min-sensitivity", at_least=0.5, confidence_level=0.9)
    with pytest.raises(rw.InputError, match="does not apply to 'youden'"):
        rw.roc(*prostate).cutpoint(confidence_level=0.9)
