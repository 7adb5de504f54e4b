"""Values from publications, or recomputed with R's pROC and cutpointr."""

import numpy as np
import pytest
from pytest import approx

import rocwise as rw


def test_roc_prostate_against_published(prostate):
    curve = rw.roc(*prostate)
    cutpoint = curve.cutpoint()
    assert curve.auc == rw.auc(*prostate) == 0.725
    assert curve.auc_ci(method="delong").se == approx(0.07301837394, abs=1e-11)
    assert (cutpoint.threshold, cutpoint.between) == (66.5, (66, 67))
    assert (cutpoint.sensitivity, cutpoint.specificity) == (0.8, 24 / 33)


def test_roc_ct_ratings_against_hanley_mcneil_1982(ct_ratings):
    curve_from_counts = rw.roc("abnormal", "rating", counts="count", data=rw.datasets.ct_ratings())
    for curve in (rw.roc(*ct_ratings), curve_from_counts):
        assert curve.auc == 2642 / 2958
        assert curve.auc_ci(method="delong").se == approx(0.0307, abs=5e-5)
        assert curve.auc_ci(method="hanley-mcneil").se == approx(0.032, abs=5e-4)
        assert (curve.n_negative, curve.n_positive) == (58, 51)


@pytest.mark.parametrize(
    ("marker", "direction", "auc", "se", "cutpoint"),
    [
        ("trestbps", "higher", 0.5740480786, 0.03291611239, (143, 38 / 139, 139 / 164)),
        ("thalach", "lower", 0.7452842604, 0.02817478131, (147.5, 89 / 139, 126 / 164)),
    ],
)
def test_roc_cleveland_heart_against_reference(reference, marker, direction, auc, se, cutpoint):
    data = reference("heart_cleveland")
    curve = rw.roc("num", marker, data=data, pos_label=[1, 2, 3, 4], direction=direction)
    actual = curve.cutpoint()
    assert curve.auc == approx(auc, abs=1e-10)
    assert curve.auc_ci(method="delong").se == approx(se, abs=1e-11)
    assert (actual.threshold, actual.sensitivity, actual.specificity) == cutpoint


@pytest.mark.parametrize(
    ("marker", "auc", "variance", "partial_auc"),
    [
        ("wfns", 0.823678861788618, 0.00146991470882363, 0.0334417344173442),
        ("s100b", 0.7313685637, 0.00266868245717244, 0.03275745257),
    ],
)
def test_auc_asah_against_proc(reference, marker, auc, variance, partial_auc):
    curve = rw.roc("outcome", marker, data=reference("asah"), pos_label="Poor")
    assert curve.auc == approx(auc, abs=1e-10)
    assert curve.auc_ci(method="delong").se ** 2 == approx(variance, rel=1e-12)
    assert curve.partial_auc(fpr=(0, 0.1)) == approx(partial_auc, abs=1e-11)


def test_roc_asah_s100b_against_proc(reference):
    curve = rw.roc("outcome", "s100b", data=reference("asah"), pos_label="Poor")
    assert curve.partial_auc(fpr=(0, 0.1), standardize=True) == approx(0.64609186, abs=1e-8)
    assert curve.partial_auc(tpr=(0.9, 1)) == approx(0.01376355, abs=1e-8)
    assert curve.cutpoint().threshold == approx(0.205)
    assert curve.sensitivity_at(specificity=0.9) == approx(0.39024390, abs=1e-8)


def test_cutpoint_suicide_against_cutpointr(reference):
    data = reference("suicide")
    curve = rw.roc("suicide", "dsi", data=data, pos_label="yes")
    cutpoint = curve.cutpoint()
    assert curve.auc == approx(0.923779, abs=1e-6)
    assert (cutpoint.between, cutpoint.sensitivity, cutpoint.specificity) == (
        (1, 2),
        32 / 36,
        428 / 496,
    )
    by_gender = [
        rw.auc("suicide", "dsi", data=rows, pos_label="yes") for _, rows in data.groupby("gender")
    ]
    np.testing.assert_allclose(by_gender, [0.944647, 0.861747], atol=1e-6)
