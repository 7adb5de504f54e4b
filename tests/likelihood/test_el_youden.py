import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from likelihood import oracles
from scipy import stats

import rocwise as rw

METHODS = ["centroid-bootstrap", "smoothed-bootstrap", None]
parametrize_methods = pytest.mark.parametrize("method", METHODS)


def fit_classes(negative, positive, **options):
    y = np.repeat([0, 1], [len(negative), len(positive)])
    return rw.el_youden(y, np.r_[negative, positive], **{"rng": 1, "n_resamples": 199} | options)


def to_array(cutpoint):
    """Rows of threshold, sensitivity, specificity and J; columns of value, low and high."""
    estimates = cutpoint.threshold, cutpoint.sensitivity, cutpoint.specificity, cutpoint.youden
    return np.array([[estimate.value, estimate.low, estimate.high] for estimate in estimates])


def draw_gamma_classes(seed, n_negative=50, n_positive=50, scale=3):
    rng = np.random.default_rng(seed)
    return rng.gamma(1.5, 1, n_negative), rng.gamma(1.5, scale, n_positive)


@given(st.integers(0, 2**32), st.integers(40, 150), st.integers(40, 150), st.floats(1.8, 3))
def test_el_youden_estimate_matches_oracle(seed, n_negative, n_positive, scale):
    classes = draw_gamma_classes(seed, n_negative, n_positive, scale)
    actual = to_array(fit_classes(*classes, n_resamples=2))[:, 0]
    assert actual[:3] == pytest.approx(oracles.estimate_el_youden(*classes), abs=1e-5)
    assert actual[3] == pytest.approx(actual[1] + actual[2] - 1)


@parametrize_methods
def test_el_youden_prostate_matches_oracle(method, prostate):
    y, x = prostate
    classes = x[y == 0], x[y == 1]
    actual = to_array(fit_classes(*classes, method=method))[:3, 0]
    assert actual == pytest.approx(oracles.estimate_el_youden(*classes), abs=1e-5)


def test_el_youden_smoothed_bootstrap_matches_oracle():
    rng, classes = np.random.default_rng(0), draw_gamma_classes(3, 40, 30, scale=2.5)
    resamples = ([oracles.draw_smoothed_resample(x, rng) for x in classes] for _ in range(300))
    expected = np.array([oracles.estimate_el_youden(*resample) for resample in resamples])
    actual = to_array(
        fit_classes(*classes, method="smoothed-bootstrap", n_resamples=4000, confidence_level=0.8)
    )
    # Four standard errors of a proportion of 0.1 in 300 resamples.
    assert (expected < actual[:3, 1]).mean(axis=0) == pytest.approx([0.1] * 3, abs=0.07)
    assert (expected > actual[:3, 2]).mean(axis=0) == pytest.approx([0.1] * 3, abs=0.07)


def test_el_youden_centroid_bootstrap_matches_oracle():
    # Unequal variances skew the peak of J, so the skew correction has an effect.
    rng = np.random.default_rng(0)
    classes = rng.normal(0, 1, 60), rng.normal(2, 4, 60)
    shifts = [0, oracles.compute_skew_correction(*classes)] * 1500
    expected = [
        oracles.compute_centroid(*(rng.choice(x, 60) for x in classes), shift) for shift in shifts
    ]
    threshold = fit_classes(*classes, method="centroid-bootstrap", n_resamples=20_000).threshold
    assert threshold.se == pytest.approx(np.std(expected), rel=0.05)
    low, high = np.quantile(expected, [0.025, 0.975])
    assert [threshold.low, threshold.high] == pytest.approx([low, high], abs=0.06 * (high - low))


def test_el_youden_mid_p_limits_for_binary_marker():
    # With a binary marker every resample has its threshold between the same two scores.
    cutpoint = rw.el_youden(
        [0, 0, 1, 1],
        [0, 1, 0, 1],
        counts=[90, 10, 4, 36],
        method="centroid-bootstrap",
        rng=1,
        n_resamples=10**5,
    )
    for estimate, successes, trials in [
        (cutpoint.sensitivity, 36, 40),
        (cutpoint.specificity, 90, 100),
    ]:
        binomial = stats.binom(trials, [estimate.low, estimate.high])
        mid_p = binomial.sf(successes) + binomial.pmf(successes) / 2
        assert mid_p == pytest.approx([0.025, 0.975], abs=0.002)


def test_el_youden_default_combines_smoothed_bootstrap_and_profile():
    classes = draw_gamma_classes(4)
    actual, published = fit_classes(*classes), fit_classes(*classes, method="smoothed-bootstrap")
    profile = rw.roc(np.repeat([0, 1], 50), np.concatenate(classes)).cutpoint_ci()
    assert actual.threshold == published.threshold
    assert to_array(actual)[1:, 1:].tolist() == to_array(profile)[1:, 1:].tolist()
    assert (actual.method, actual.youden.method) == ("smoothed-bootstrap", "profile")


@pytest.mark.parametrize(("sizes", "method"), [((20, 20), None), ((30, 150), "centroid-bootstrap")])
def test_el_youden_interval_coverage(sizes, method):
    # The log-normal densities cross midway between their means on the log scale.
    rng, rate = np.random.default_rng(7), stats.norm.cdf(0.75)
    truth = np.array([np.exp(0.75), rate, rate, 2 * rate - 1])
    samples = ((rng.lognormal(0, 1, sizes[0]), rng.lognormal(1.5, 1, sizes[1])) for _ in range(600))
    actual = np.array(
        [to_array(fit_classes(*classes, method=method, rng=rng)) for classes in samples]
    )
    assert ((actual[..., 1] <= truth) & (truth <= actual[..., 2])).mean(axis=0).min() >= 0.92


@parametrize_methods
@pytest.mark.parametrize(("shift", "scale"), [(0, 1e-200), (0, 1e200), (-1e4, 0.37)])
def test_el_youden_affine_equivariance(method, shift, scale):
    classes = draw_gamma_classes(1)
    transformed = to_array(fit_classes(*(shift + scale * x for x in classes), method=method))
    transformed[0] = (transformed[0] - shift) / scale
    assert transformed == pytest.approx(to_array(fit_classes(*classes, method=method)), abs=1e-7)


@parametrize_methods
@pytest.mark.parametrize(
    "classes", [draw_gamma_classes(2), ([1, 2, 3], [5, 6]), ([5, 6], [1, 2, 3])]
)
def test_el_youden_direction_symmetry(method, classes):
    lower = to_array(
        fit_classes(*(-np.array(x) for x in classes), direction="lower", method=method)
    )
    lower[0] = -lower[0, [0, 2, 1]]
    assert lower.tolist() == to_array(fit_classes(*classes, method=method)).tolist()


@parametrize_methods
def test_el_youden_independent_of_counts_row_order_and_threads(method, at_each_thread_count):
    rng = np.random.default_rng(3)
    y, counts = np.repeat([0, 1], 150), rng.integers(0, 3, 300)
    x, rows = rng.normal(y), rng.permutation(np.repeat(np.arange(300), counts))
    counted = rw.el_youden(y, x, counts=counts, method=method, rng=5)
    repeated = at_each_thread_count(lambda: rw.el_youden(y[rows], x[rows], method=method, rng=5))
    assert repeated == [counted] * 3
    assert rw.el_youden(y, x, counts=counts, method=method, rng=6) != counted
    assert pickle.loads(pickle.dumps(counted)) == counted


@parametrize_methods
def test_el_youden_threshold_between_ratings(method):
    data = rw.datasets.ct_ratings()
    cutpoint = rw.el_youden("abnormal", "rating", counts="count", data=data, method=method, rng=1)
    assert to_array(cutpoint)[:3, 0] == pytest.approx([3.5, 44 / 51, 45 / 58])
    assert cutpoint.threshold.low <= 3 < 4 <= cutpoint.threshold.high
    assert "tied scores" in repr(cutpoint)


@given(st.integers(0, 2**32), st.integers(2, 7))
def test_el_youden_maximizes_empirical_index_for_ratings(seed, category_count):
    counts = np.random.default_rng(seed).integers(50, 1000, 2 * category_count)
    y, x = np.repeat([0, 1], category_count), np.tile(np.arange(category_count), 2)
    proportions = counts.reshape(2, -1).cumsum(axis=1) / counts.reshape(2, -1).sum(
        axis=1, keepdims=True
    )
    cutpoint = rw.el_youden(y, x, counts=counts, n_resamples=2)
    assert cutpoint.youden.value == pytest.approx(np.max(proportions[0] - proportions[1]))


def test_el_youden_rate_coverage_with_tied_optima():
    proportions, rng = np.array([0.4, 0.365, 0.2, 0.035]), np.random.default_rng(8)
    negative = np.r_[proportions, 0]
    y, x, covered = np.repeat([0, 1], 5), np.tile(np.arange(5), 2), []
    for _ in range(600):
        counts = rng.multinomial(200, [negative, negative[::-1]]).ravel()
        actual = rw.el_youden(y, x, counts=counts, n_resamples=2, rng=rng).specificity
        covered.append([actual.low <= truth <= actual.high for truth in (0.765, 0.965)])
    assert np.mean(covered, axis=0).min() >= 0.92


def test_el_youden_keeps_ties_at_detection_limit():
    rng = np.random.default_rng(4)
    negative = np.r_[np.zeros(90), rng.exponential(size=10)]
    positive = np.r_[np.zeros(20), rng.exponential(size=80)]
    cutpoint = fit_classes(negative, positive)
    assert cutpoint.threshold.value > 0
    assert cutpoint.youden.value == pytest.approx(0.7, abs=0.02)


def test_el_youden_separated_classes():
    cutpoint = fit_classes(np.arange(20), 100 + np.arange(20))
    assert to_array(cutpoint)[:, 0].tolist() == [59.5, 1, 1, 1]
    assert cutpoint.threshold.low <= 19 < 100 <= cutpoint.threshold.high
    assert 0.7 < cutpoint.youden.low < cutpoint.youden.high == 1


@parametrize_methods
@pytest.mark.parametrize(
    "classes", [([3] * 9, [3] * 7), (range(10, 20), range(10)), (range(9),) * 2]
)
def test_el_youden_zero_index_for_uninformative_marker(method, classes):
    youden = fit_classes(*classes, method=method).youden
    assert youden.low == 0
    assert youden.value == pytest.approx(0, abs=1e-9)


score_lists = st.lists(st.integers(0, 6) | st.floats(-1e9, 1e9), min_size=1, max_size=9)


@settings(max_examples=400)
@given(score_lists, score_lists, st.sampled_from(METHODS))
def test_el_youden_finite_ordered_limits_for_tiny_samples(negative, positive, method):
    value, low, high = to_array(fit_classes(negative, positive, method=method, n_resamples=30)).T
    assert np.isfinite([low, high]).all()
    assert np.all((low <= value) & (value <= high))
    assert 0 <= low[1:].min() <= high[1:].max() <= 1


@parametrize_methods
def test_el_youden_progress_callback_interrupts(method):
    def interrupt(done, total):
        assert 0 < done <= total == 199
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_classes(*draw_gamma_classes(1), method=method, progress=interrupt)


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        ([1, 3, 2, np.inf], {}, ValueError, "y_score has infinite"),
        (pd.Categorical(list("abab"), ordered=True), {}, ValueError, "ordered categories"),
        ([1, 3, 2, 4], {"method": "bca"}, ValueError, "method must be"),
        ([1, 3, 2, 4], {"sample_weight": [1, 2, 1, 2]}, ValueError, "sample_weight"),
        ([1, 3, 2, 4], {"cluster": [1, 1, 2, 3]}, ValueError, "cluster"),
        ([1, 3, 2, 4], {"counts": [10**9] * 4, "method": METHODS[1]}, ValueError, "at most"),
    ],
)
def test_el_youden_rejects_invalid_input(x, options, error, message):
    with pytest.raises(error, match=message):
        rw.el_youden([0, 0, 1, 1], x, **options)
