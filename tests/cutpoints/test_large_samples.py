"""The approximate bootstraps of the default methods, against the exact ones."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import Resampling
from rocwise._inference.statistics import YOUDEN

SIZE = 5400
RNG = np.random.default_rng(0)
Y = RNG.random(SIZE) < 0.3
X = RNG.normal(1.2 * Y)
WEIGHTS, COUNTS = RNG.lognormal(0, 0.6, SIZE), RNG.integers(0, 4, SIZE)
CLUSTERS = RNG.integers(0, 2000, SIZE)
CLUSTER_EFFECTS = RNG.normal(size=2000)
IS_RARE = np.arange(SIZE) < 25
CRITERIA = [
    {"criterion": "closest"},
    {"criterion": "symmetry"},
    {"criterion": "min-sensitivity", "at_least": 0.9},
    {"criterion": "min-specificity", "at_least": 0.95},
    {"cost_fn": 5, "prevalence": 0.1},
]
CURVES = {
    "plain": partial(rw.roc, Y, X),
    "lower": partial(rw.roc, Y, -X, direction="lower"),
    "rare class": partial(rw.roc, IS_RARE, X - 1.2 * Y + 2 * IS_RARE),
    "useless": partial(rw.roc, Y, X - 1.2 * Y),
    "separated": partial(rw.roc, Y, X + 20 * Y),
    "weights": partial(rw.roc, Y, X, sample_weight=WEIGHTS),
    "weights and counts": partial(rw.roc, Y, X, sample_weight=WEIGHTS, counts=COUNTS),
    "large count": partial(rw.roc, Y, X, sample_weight=WEIGHTS, counts=np.r_[2000, COUNTS[1:]]),
    "clusters": partial(rw.roc, Y, X + CLUSTER_EFFECTS[CLUSTERS], cluster=CLUSTERS),
    "sites": partial(rw.roc, Y, X + CLUSTER_EFFECTS[CLUSTERS % 12] / 3, cluster=CLUSTERS % 12),
    "kernel": partial(rw.kernel_roc, Y, X),
    "biweight": partial(rw.kernel_roc, Y, X, kernel="biweight", bandwidth=0.5),
    "ordinal": partial(rw.ordinal_roc, Y[:400], X[:400]),
    "ordinal with ties": partial(rw.ordinal_roc, Y[:600], np.maximum(X[:600], 0.3)),
}


def get_estimates(cutpoint):
    return cutpoint.threshold, cutpoint.sensitivity, cutpoint.specificity, cutpoint.youden


def get_standard_errors(cutpoint):
    return np.array([estimate.se for estimate in get_estimates(cutpoint)], float)


def assert_matches_exact_bootstrap(curve, **options):
    actual, expected = (
        curve.cutpoint_ci(method=method, n_resamples=600, rng=0, **options)
        for method in (None, "bootstrap")
    )
    errors = get_standard_errors(expected)
    # A constrained rate varies only by a fraction of one subject, which no approximation resolves.
    resolution = max(1e-3, 0.25 / curve.n_positive)
    assert get_standard_errors(actual) == pytest.approx(errors, rel=0.2, abs=resolution)
    for name in ("expected_accuracy", "out_of_bag"):
        differences = np.subtract(getattr(actual, name), getattr(expected, name))
        # Within a small part of the standard error, or for a constrained rate one subject.
        assert (abs(differences) <= np.maximum(0.3 * errors[1:], 1 / curve.n_positive)).all()


@pytest.mark.parametrize("name", CURVES)
def test_cutpoint_ci_approximation_matches_exact_bootstrap(name):
    assert_matches_exact_bootstrap(CURVES[name]())


@pytest.mark.parametrize("options", CRITERIA)
@pytest.mark.parametrize("name", ["plain", "ordinal"])
def test_cutpoint_ci_approximation_matches_for_each_criterion(name, options):
    assert_matches_exact_bootstrap(CURVES[name](), **options)


def test_cutpoint_ci_proper_approximation_matches_delta_standard_error():
    curve = rw.ordinal_roc(Y[:2000], X[:2000], proper=True)
    actual = curve.cutpoint_ci("min-specificity", at_least=0.8, rng=0).sensitivity.se
    assert actual == pytest.approx(curve.sensitivity_at_ci(0.8, method="delta").se, rel=0.12)


def test_cutpoint_ci_approximation_resolves_second_peak():
    # The negatives between 1 and 2 cancel the positives between 0 and 1, so J has two equal peaks.
    negative = np.r_[RNG.uniform(-1, 0, 2000), RNG.uniform(1, 2, 1000)]
    positive = np.r_[RNG.uniform(0, 1, 1000), RNG.uniform(2, 3, 2000)]
    curve = rw.roc(np.repeat([0, 1], 3000), np.r_[negative, positive])
    assert curve.cutpoint_ci(rng=0).threshold.se == pytest.approx(1, abs=0.05)


def test_el_youden_approximation_matches_smoothed_bootstrap():
    actual, expected = (
        rw.el_youden(Y, X, method=method, n_resamples=600, rng=0)
        for method in (None, "smoothed-bootstrap")
    )
    assert get_standard_errors(actual) == pytest.approx(get_standard_errors(expected), rel=0.15)
    assert (actual.threshold.low, actual.threshold.high) == pytest.approx(
        (expected.threshold.low, expected.threshold.high), abs=0.5 * expected.threshold.se
    )


@pytest.mark.parametrize("name", ["plain", "weights", "clusters", "kernel", "ordinal"])
def test_cutpoint_ci_approximation_independent_of_thread_count(name, at_each_thread_count):
    first, *others = at_each_thread_count(lambda: CURVES[name]().cutpoint_ci(n_resamples=99, rng=1))
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    "scores",
    [
        X,
        -X,
        X + 50 * Y,
        np.round(X, 2),
        np.where(Y, X, 0),
        np.where(X > 2, 1e12 * X, X),
        np.zeros(SIZE),
    ],
)
def test_cutpoint_ci_approximation_has_ordered_limits(scores):
    fits = [rw.roc, rw.kernel_roc, rw.ordinal_roc, partial(rw.ordinal_roc, proper=True)]
    cutpoints = [rw.el_youden(Y, scores, n_resamples=40, rng=0)]
    for fit in fits:
        try:
            curve = fit(Y, scores)
        except rw.FitError:
            continue
        cutpoints.append(curve.cutpoint_ci(n_resamples=40, rng=0))
    for cutpoint in cutpoints:
        assert all(item.low <= item.value <= item.high for item in get_estimates(cutpoint))


@pytest.mark.parametrize("fit", [rw.roc, rw.ordinal_roc])
def test_cutpoint_ci_approximation_invariant_to_score_type(fit):
    ranks = X.argsort().argsort()
    categories = pd.Categorical.from_codes(ranks, np.arange(SIZE).astype(str), ordered=True)
    infinite = np.select([ranks == 0, ranks == SIZE - 1], [-np.inf, np.inf], ranks)
    expected, *others = (
        fit(Y, scores).cutpoint_ci(n_resamples=99, rng=0).expected_accuracy
        for scores in (ranks, categories, 2**60 + ranks, infinite)
    )
    assert others == [expected] * 3


def test_el_youden_default_has_no_size_limit():
    cutpoint = rw.el_youden(Y, X, counts=np.full(SIZE, 10**6), n_resamples=99, rng=0)
    assert 0 < cutpoint.youden.high - cutpoint.youden.low < 1e-3


def test_bootstrap_approximately_defers_to_overridden_bootstrap():
    class RefittedFit(EmpiricalFit):
        def bootstrap(self, statistic, resampling):
            raise NotImplementedError

    fit = RefittedFit(sample=CURVES["plain"]()._fit.sample)
    assert fit.bootstrap_approximately(YOUDEN, Resampling(10, 0, False)) is None
