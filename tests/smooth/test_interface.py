"""Invariants of every fitted smooth curve."""

import json
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import rocwise as rw

SHIFT_EQUIVARIANT_FITS = {
    "binormal": rw.binormal_roc,
    "equal-variance": partial(rw.binormal_roc, equal_variance=True),
    "kernel": rw.kernel_roc,
    "altman-leger": partial(rw.kernel_roc, bandwidth="altman-leger"),
    "epanechnikov": partial(rw.kernel_roc, kernel="epanechnikov"),
}
POSITIVE_SUPPORT_FITS = {
    "log": partial(rw.binormal_roc, transform="log"),
    "boxcox": partial(rw.binormal_roc, transform="boxcox"),
    "bigamma": rw.bigamma_roc,
    "common-shape": partial(rw.bigamma_roc, common="shape"),
    "common-scale": partial(rw.bigamma_roc, common="scale"),
}


def parametrize_fits(fits):
    return pytest.mark.parametrize("fit", fits.values(), ids=fits)


parametrize_all_fits = parametrize_fits(SHIFT_EQUIVARIANT_FITS | POSITIVE_SUPPORT_FITS)


def compute_intervals(curve):
    """Return (value, low, high) of the threshold, and a row of the same for each rate and AUC."""
    options = {"n_resamples": 40, "rng": 1}
    cutpoint = curve.cutpoint_ci(**options)
    estimates = [
        cutpoint.threshold,
        cutpoint.youden,
        cutpoint.sensitivity,
        curve.auc_ci(**options),
        curve.partial_auc_ci(tpr=(0.7, 1), **options),
        curve.sensitivity_at_ci(0.9, **options),
    ]
    table = np.array([(e.value, e.low, e.high) for e in estimates])
    return table[0], table[1:]


@parametrize_all_fits
@pytest.mark.parametrize("scale", [1e-200, 1e-6, 1e6, 1e200])
def test_smooth_fit_scale_equivariance(skewed_sample, fit, scale):
    y, x = skewed_sample
    before, after = compute_intervals(fit(y, x)), compute_intervals(fit(y, x * scale))
    assert after[0] / scale == pytest.approx(before[0], rel=1e-8)
    assert after[1] == pytest.approx(before[1], abs=1e-8)


@parametrize_fits(SHIFT_EQUIVARIANT_FITS)
def test_smooth_fit_shift_equivariance(skewed_sample, fit):
    y, x = skewed_sample
    before, after = compute_intervals(fit(y, x)), compute_intervals(fit(y, x + 1e6))
    assert after[0] - 1e6 == pytest.approx(before[0], abs=1e-7)
    assert after[1] == pytest.approx(before[1], abs=1e-7)


@parametrize_all_fits
def test_smooth_fit_class_swap_symmetry(skewed_sample, fit):
    y, x = skewed_sample
    curve, swapped = fit(y, x), fit(1 - y, x, direction="lower")
    assert swapped.auc == pytest.approx(curve.auc)
    assert swapped.partial_auc(tpr=(0.8, 1)) == pytest.approx(curve.partial_auc(fpr=(0, 0.2)))
    assert swapped.specificity_at(0.9) == pytest.approx(curve.sensitivity_at(0.9))
    for criterion in ("youden", "closest", "symmetry", "product"):
        cutpoint, swapped_cutpoint = curve.cutpoint(criterion), swapped.cutpoint(criterion)
        assert (swapped_cutpoint.threshold, swapped_cutpoint.specificity) == pytest.approx(
            (cutpoint.threshold, cutpoint.sensitivity)
        )


@parametrize_all_fits
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_smooth_fit_points_auc_and_rates_consistent(skewed_sample, fit, direction):
    curve = fit(*skewed_sample, direction=direction)
    assert (curve.fpr[[0, -1]].tolist(), curve.tpr[[0, -1]].tolist()) == ([0, 1], [0, 1])
    assert min(np.diff(curve.fpr).min(), np.diff(curve.tpr).min()) >= 0
    assert curve.thresholds[-1] == (-np.inf if direction == "higher" else np.inf)
    assert integrate.trapezoid(curve.tpr, curve.fpr) == pytest.approx(curve.auc, abs=1e-5)
    is_interior = (curve.fpr > 0.01) & (curve.fpr < 0.99)
    assert curve.rates(curve.thresholds[is_interior]).sensitivity == pytest.approx(
        curve.tpr[is_interior]
    )
    fpr = np.linspace(0.2, 0.5, 2001)
    expected_area = integrate.simpson(curve.sensitivity_at(1 - fpr), x=fpr)
    assert curve.partial_auc(fpr=(0.2, 0.5)) == pytest.approx(expected_area, abs=1e-7)


@parametrize_all_fits
def test_smooth_fit_counts_equal_repeated_rows(skewed_sample, fit):
    y, x = skewed_sample
    counts = np.arange(len(y)) % 4
    repeated = compute_intervals(fit(y.repeat(counts), x.repeat(counts)))
    np.testing.assert_allclose(
        np.vstack(compute_intervals(fit(y, x, counts=counts))), np.vstack(repeated)
    )


@parametrize_all_fits
def test_smooth_fit_pickle_repr_and_json_round_trip(skewed_sample, fit):
    curve = fit(*skewed_sample)
    copy = pickle.loads(pickle.dumps(curve))
    assert copy == curve
    assert copy.cutpoint() == curve.cutpoint()
    assert "ROC curve" in repr(curve)
    assert json.loads(json.dumps(curve.to_dict(), allow_nan=False))["auc"] == curve.auc


@parametrize_fits({"binormal": rw.binormal_roc, "bigamma": rw.bigamma_roc, "kernel": rw.kernel_roc})
def test_smooth_fit_independent_of_thread_count(fit, at_each_thread_count):
    y = np.arange(4000) % 2
    x = np.random.default_rng(0).gamma(2 + y)
    first, *rest = at_each_thread_count(
        lambda: fit(y, x).auc_ci(method="bca", n_resamples=20, rng=1)
    )
    assert rest == [first, first]


@parametrize_all_fits
def test_smooth_fit_rejects_invalid_sample(fit):
    y, x = [0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]
    with pytest.raises(rw.FitError, match="constant in the positive class"):
        fit(y, [1, 2, 3, 4, 4, 4])
    with pytest.raises(rw.FitError, match="too few values in the negative class"):
        fit([0, 1, 1], [1, 2, 3])
    with pytest.raises(ValueError, match="infinite"):
        fit(y, [1, 2, 3, 4, 5, np.inf])
    with pytest.raises(ValueError, match="categories"):
        fit(y, pd.Categorical(list("abcbcd"), ordered=True))
    with pytest.raises(ValueError, match="integers too large"):
        fit(y, np.array(x) + 2**60)
    for argument in ("sample_weight", "cluster"):
        with pytest.raises(ValueError, match=argument):
            fit(y, x, **{argument: x})


@parametrize_fits(POSITIVE_SUPPORT_FITS)
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_smooth_fit_rejects_nonpositive_scores(fit, direction):
    with pytest.raises(ValueError, match="needs positive values, but y_score has 0;"):
        fit([0, 0, 1, 1], [0, 2, 1, 3], direction=direction)


@pytest.mark.parametrize(
    ("fit", "option", "value"),
    [
        (rw.binormal_roc, "transform", "sqrt"),
        (rw.binormal_roc, "equal_variance", "yes"),
        (rw.bigamma_roc, "common", "rate"),
        (rw.kernel_roc, "kernel", "box"),
        *(
            (rw.kernel_roc, "bandwidth", h)
            for h in ("scott", 0, (1, -1), (1, 2, 3), np.nan, 1e308, None)
        ),
    ],
)
def test_smooth_fit_rejects_invalid_option(skewed_sample, fit, option, value):
    with pytest.raises((TypeError, ValueError), match=option):
        fit(*skewed_sample, **{option: value})
