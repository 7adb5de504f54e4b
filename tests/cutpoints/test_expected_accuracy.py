import numpy as np
import pandas as pd
import pytest
from scipy import special

import rocwise as rw


def compute_rates(negative, positive, thresholds):
    thresholds = np.reshape(thresholds, (-1, 1))
    return np.c_[(positive > thresholds).mean(axis=1), (negative <= thresholds).mean(axis=1)]


def test_expected_accuracy_matches_naive_optimism_correction():
    rng = np.random.default_rng(0)
    classes = rng.normal(0, 1, 41), rng.normal(1, 1, 29)
    optimism = []
    for _ in range(1500):
        resample = [rng.choice(x, len(x)) for x in classes]
        scores = np.unique(np.concatenate(resample))
        thresholds = (scores[1:] + scores[:-1]) / 2
        rates = compute_rates(*resample, thresholds)
        best = rates.sum(axis=1).argmax()
        optimism.append(rates[best] - compute_rates(*classes, thresholds[best])[0])
    y = np.repeat([0, 1], [41, 29])
    actual = rw.roc(y, np.concatenate(classes)).cutpoint_ci(n_resamples=10_000, rng=0)
    expected = compute_rates(*classes, actual.threshold.value)[0] - np.mean(optimism, axis=0)
    assert actual.expected_accuracy == pytest.approx([*expected, expected.sum() - 1], abs=0.008)
    assert "expected at this threshold" in repr(actual)
    assert actual.to_dict()["expected_accuracy"] == actual.expected_accuracy._asdict()


def test_expected_accuracy_has_less_error_than_apparent_and_out_of_bag_rates():
    rng, y, errors = np.random.default_rng(1), np.repeat([0, 1], 40), []
    for _ in range(300):
        cutpoint = rw.roc(y, rng.normal(y)).cutpoint_ci(n_resamples=60, rng=rng)
        true = special.ndtr([1 - cutpoint.threshold.value, cutpoint.threshold.value])
        apparent = cutpoint.sensitivity.value, cutpoint.specificity.value
        errors.append([cutpoint.expected_accuracy[:2], apparent, cutpoint.out_of_bag[:2]] - true)
    corrected, *others = np.square(errors).mean(axis=(0, 2))
    assert corrected < 0.9 * min(others)


@pytest.mark.parametrize("fit", [rw.roc, rw.ordinal_roc])
def test_expected_accuracy_invariant_to_direction_and_score_type(fit):
    rng, y = np.random.default_rng(2), np.repeat([0, 1], 40)
    codes = np.digitize(rng.normal(y), [-0.5, 0.2, 0.8, 1.5])
    categories = pd.Categorical.from_codes(codes, list("abcde"), ordered=True)
    expected, *others = (
        curve.cutpoint_ci(n_resamples=100, rng=0).expected_accuracy
        for curve in (fit(y, 10 * codes), fit(y, -codes, direction="lower"), fit(y, categories))
    )
    assert others == [expected] * 2


def test_expected_accuracy_exact_for_trivial_rule():
    rng, y = np.random.default_rng(3), np.repeat([0, 1], 40)
    x = np.r_[9, rng.normal(0.3 * y[1:])]
    cutpoint = rw.roc(y, x).cutpoint_ci(cost_fp=2, prevalence=0.1, rng=0)
    assert (cutpoint.threshold.value, cutpoint.expected_accuracy) == (np.inf, (0, 1, 0))


def test_expected_accuracy_of_kernel_corrected_only_for_given_bandwidth():
    rng, y = np.random.default_rng(4), np.repeat([0, 1], 200)
    x = rng.normal(2 * y)
    default, oversmoothed = (
        rw.kernel_roc(y, x, **options).cutpoint_ci(n_resamples=100, rng=0)
        for options in ({}, {"bandwidth": 3})
    )
    assert default.expected_accuracy.youden == default.youden.value
    assert oversmoothed.youden.value < 0.3
    assert oversmoothed.expected_accuracy.youden == pytest.approx(2 * special.ndtr(1) - 1, abs=0.08)
