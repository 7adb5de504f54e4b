"""Properties of the empirical curve's default intervals, and checks against naive oracles."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw
from rocwise._inference.auc_intervals import AucVariance, compute_auc_interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import CRITERIA

MINIMAL_BOOTSTRAP = {"n_resamples": 2, "rng": 0}
CUTPOINT_OPTIONS = [
    {"criterion": item, "at_least": 0.8 if "min-" in item else None} for item in CRITERIA
]
CUTPOINT_OPTIONS += [{"cost_fn": 3, "prevalence": 0.5}, {"cost_fp": 3, "prevalence": 0.5}]


@st.composite
def samples(draw):
    scores = st.lists(st.integers(0, draw(st.sampled_from([0, 3, 40]))), min_size=1, max_size=25)
    negative, positive = draw(scores), np.add(draw(scores), draw(st.sampled_from([-50, 0, 2, 50])))
    y = np.repeat([False, True], [len(negative), len(positive)])
    return y, np.concatenate([negative, positive]).astype(float)


def generate_binormal_sample(size, seed=0):
    y = np.arange(size) % 2 == 1
    return y, np.random.default_rng(seed).normal(1.2 * y)


def compute_accuracy_intervals(curve, **options):
    """Every default interval but the thresholds."""
    actual = [curve.auc_ci(**options)]
    actual += [curve.partial_auc_ci(**{axis: (0.13, 0.57)}, **options) for axis in ("fpr", "tpr")]
    actual += [curve.partial_auc_ci(fpr=(0, 0.1), **options)]
    actual += [*curve.sensitivity_at_ci([0, 0.53, 0.9, 1], **options)]
    actual += [*curve.specificity_at_ci([0, 0.53, 0.9, 1], **options)]
    for cutpoint in (
        curve.cutpoint_ci(**item, **MINIMAL_BOOTSTRAP, **options) for item in CUTPOINT_OPTIONS
    ):
        actual += [cutpoint.sensitivity, cutpoint.specificity, cutpoint.youden]
    return stack_limits(actual)


def compute_threshold_intervals(curve):
    return stack_limits(
        curve.cutpoint_ci(**item, **MINIMAL_BOOTSTRAP).threshold for item in CUTPOINT_OPTIONS
    )


def stack_limits(estimates):
    return np.array([(item.low, item.value, item.high) for item in estimates])


@given(samples(), st.sampled_from([None, "sample_weight", "cluster", "counts"]), st.integers(0, 99))
def test_default_intervals_contain_estimate_and_have_positive_width(sample, design_option, seed):
    column = np.random.default_rng(seed).integers(1, 9, len(sample[0]))
    curve = rw.roc(*sample, **({design_option: column} if design_option else {}))
    rates = compute_accuracy_intervals(curve)
    assert (abs(rates) <= 1).all()
    for low, value, high in (rates.T, compute_threshold_intervals(curve).T):
        assert ((low <= value) & (value <= high) & (low < high)).all()


@given(samples())
def test_default_intervals_are_rank_invariant(sample):
    y, x = sample
    curve, transformed = rw.roc(y, x), rw.roc(y, -np.exp(x / 9), direction="lower")
    np.testing.assert_array_equal(
        compute_accuracy_intervals(curve), compute_accuracy_intervals(transformed)
    )
    untransformed = compute_threshold_intervals(curve)[:, [0, 2]]
    expected = np.where(np.isinf(untransformed), -untransformed, -np.exp(untransformed / 9))
    np.testing.assert_allclose(compute_threshold_intervals(transformed)[:, [2, 0]], expected)


@given(samples(), st.integers(0, 99))
def test_default_intervals_counts_and_equal_weights_match_repeated_rows(sample, seed):
    y, x = sample
    counts = np.random.default_rng(seed).integers(1, 5, len(y))
    expected = compute_accuracy_intervals(rw.roc(y.repeat(counts), x.repeat(counts)))
    np.testing.assert_allclose(
        compute_accuracy_intervals(rw.roc(y, x, counts=counts)), expected, atol=1e-9
    )
    weighted = rw.roc(y, x, counts=counts, sample_weight=np.full(len(y), 8.0))
    np.testing.assert_allclose(compute_accuracy_intervals(weighted), expected, atol=1e-7)


@given(samples())
def test_sensitivity_at_ci_equals_specificity_at_ci_with_swapped_classes(sample):
    y, x = sample
    first = rw.roc(y, x).sensitivity_at_ci([0.23, 0.91])
    second = rw.roc(~y, x, direction="lower").specificity_at_ci([0.23, 0.91])
    np.testing.assert_allclose(stack_limits(first), stack_limits(second), atol=1e-7)


def test_default_intervals_ignore_duplicates_within_cluster():
    y, x = generate_binormal_sample(400)
    copied = rw.roc(y.repeat(10), x.repeat(10), cluster=np.arange(400).repeat(10))
    np.testing.assert_allclose(
        compute_accuracy_intervals(copied), compute_accuracy_intervals(rw.roc(y, x)), atol=0.01
    )


def test_sensitivity_at_ci_keeps_width_in_fully_sampled_tail():
    y, x = generate_binormal_sample(40_000)
    is_subsampled = ~y & (x < 1)
    keep, weights = (
        ~is_subsampled | (np.arange(len(y)) % 20 == 0),
        np.where(is_subsampled, 10.0, 1.0),
    )
    full = rw.roc(y, x).sensitivity_at_ci(0.99)
    subsampled = rw.roc(y[keep], x[keep], sample_weight=weights[keep]).sensitivity_at_ci(0.99)
    assert subsampled.high - subsampled.low == pytest.approx(full.high - full.low, rel=0.15)


def test_sensitivity_at_ci_matches_asymptotic_width():
    # Hsieh and Turnbull (1996): the variance is q(1 - q)/n1 + slope² p(1 - p)/n0.
    size, deviate = 500_000, stats.norm.ppf(0.1)
    rate, slope = stats.norm.cdf(1.2 + deviate), np.exp(-1.2 * deviate - 0.72)
    se = np.sqrt((rate * (1 - rate) + slope**2 * 0.09) / size)
    actual = rw.roc(*generate_binormal_sample(2 * size)).sensitivity_at_ci(0.9)
    assert actual.high - actual.low == pytest.approx(2 * 1.96 * se, rel=0.05)


@pytest.mark.parametrize("axis", ["fpr", "tpr"])
def test_partial_auc_ci_se_matches_infinitesimal_jackknife(axis):
    y, x = generate_binormal_sample(46)
    x, rate_range, variance = x.round(1), {axis: (0.15, 0.6)}, 0.0
    curve = rw.roc(y, x)
    for row in np.eye(len(y)):
        perturbed = rw.roc(y, x, sample_weight=1 + 1e-6 * row).partial_auc(**rate_range)
        variance += ((perturbed - curve.partial_auc(**rate_range)) / 1e-6) ** 2 * 23 / 22
    assert curve.partial_auc_ci(**rate_range).se == pytest.approx(variance**0.5, rel=1e-4)


@pytest.mark.parametrize("design_option", ["counts", "sample_weight", "cluster"])
def test_partial_auc_ci_full_range_has_delong_se(design_option):
    y, x = generate_binormal_sample(60)
    curve = rw.roc(y, x.round(1), **{design_option: 1 + np.arange(60) % 11})
    for axis in ("fpr", "tpr"):
        assert curve.partial_auc_ci(**{axis: (0, 1)}).se == pytest.approx(curve.auc_ci().se)


def test_cutpoint_ci_min_specificity_approximates_exact_quantile_interval():
    y, x = generate_binormal_sample(1000)
    exact = stats.quantile_test(x[~y], p=0.9).confidence_interval()
    actual = (
        rw.roc(y, x).cutpoint_ci("min-specificity", at_least=0.9, **MINIMAL_BOOTSTRAP).threshold
    )
    ranks = np.searchsorted(np.sort(x[~y]), [[actual.low, actual.high], [exact.low, exact.high]])
    assert abs(ranks[0] - ranks[1]).max() <= 1


def test_sensitivity_at_ci_note_for_too_few_negatives():
    curve = rw.roc(*generate_binormal_sample(60))
    actual = curve.sensitivity_at_ci(0.99)
    assert actual.low == 0
    assert "0.99 or more: there are too few negatives" in actual.note
    assert curve.sensitivity_at_ci([0.8, 0.9]).to_dict()["se"] == [None, None]
    assert curve.sensitivity_at_ci(0.7).note is None
    cutpoint = curve.cutpoint_ci("min-specificity", at_least=0.99, **MINIMAL_BOOTSTRAP).threshold
    assert cutpoint.high == np.inf
    assert "beyond all observed scores" in cutpoint.note


def test_cutpoint_ci_default_limits_do_not_depend_on_bootstrap(prostate):
    curve = rw.roc(*prostate)
    default, bootstrap = curve.cutpoint_ci(rng=1), curve.cutpoint_ci(method="bootstrap", rng=1)
    assert default.out_of_bag == bootstrap.out_of_bag
    assert default.youden.se == bootstrap.youden.se
    assert default.youden.low < bootstrap.youden.low
    assert (
        stack_limits([default.youden]).tolist()
        == stack_limits([curve.cutpoint_ci(rng=2).youden]).tolist()
    )


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_cutpoint_ci_thresholds_of_categories_and_huge_integers(ct_ratings, direction):
    y, x = ct_ratings
    x = x if direction == "higher" else 6 - x

    def compute_limits(scores):
        actual = rw.roc(y, scores, direction=direction).cutpoint_ci(**MINIMAL_BOOTSTRAP).threshold
        return actual.low, actual.high

    low, high = compute_limits(x)
    # A categorical threshold is the last negative category, so one limit moves inward.
    expected = (low, high - 1) if direction == "higher" else (low + 1, high)
    assert compute_limits(pd.Categorical(x, ordered=True)) == expected
    huge = compute_limits(x.astype(np.int64) + 2**60)
    assert huge[0] - 2**60 <= low < high <= huge[1] - 2**60


def test_cutpoint_repr_has_costs_and_trivial_rule_note(prostate):
    curve = rw.roc(*prostate)
    for cutpoint in (
        curve.cutpoint(prevalence=0.05),
        curve.cutpoint_ci(prevalence=0.05, **MINIMAL_BOOTSTRAP),
    ):
        assert "cost_fp=1, prevalence=0.05" in repr(cutpoint)
        assert "calling no one positive" in repr(cutpoint)
    assert "cost" not in repr(curve.cutpoint())


def test_compute_auc_interval_arrays_match_scalars():
    rng = np.random.default_rng(0)
    aucs = np.append(rng.random(3000), [0, 1, np.nan])
    variances = rng.random(3003) * aucs * (1 - aucs) / 20
    confidence = Confidence.from_level(0.9)
    intervals = compute_auc_interval(AucVariance(aucs, variances, 20, 45), confidence)
    actual = np.transpose(intervals[1:3])
    scalar_variances = (AucVariance(*pair, 20, 45) for pair in zip(aucs, variances, strict=True))
    np.testing.assert_array_equal(
        actual, [compute_auc_interval(s, confidence)[1:3] for s in scalar_variances]
    )


@pytest.mark.parametrize(
    ("fit", "options"),
    [
        (rw.roc, {}),
        (rw.roc, {"method": "bootstrap", "rng": 0}),
        (rw.binormal_roc, {}),
        (rw.kernel_roc, {}),
    ],
)
def test_band_contains_pointwise_intervals(fit, options):
    curve = fit(*generate_binormal_sample(200))
    pointwise, simultaneous = curve.band(**options), curve.band(simultaneous=True, **options)
    expected = curve.sensitivity_at_ci(1 - pointwise.fpr, **options)
    np.testing.assert_array_equal([pointwise.low, pointwise.high], [expected.low, expected.high])
    assert (
        np.diff(
            [simultaneous.low, pointwise.low, pointwise.tpr, pointwise.high, simultaneous.high],
            axis=0,
        )
        >= 0
    ).all()
    assert (np.diff([simultaneous.low, simultaneous.high]) >= -1e-12).all()
    assert (
        1.15
        < (simultaneous.high - simultaneous.low).sum() / (pointwise.high - pointwise.low).sum()
        < 1.7
    )


def test_band_invalid_options_raise(prostate):
    curve = rw.roc(*prostate)
    for options, message in [
        ({"fpr": []}, "empty"),
        ({"fpr": 5}, "fpr"),
        ({"method": "x"}, "method"),
    ]:
        with pytest.raises(ValueError, match=message):
            curve.band(simultaneous=True, **options)
