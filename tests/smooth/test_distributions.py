"""The population ROC curve of two distributions."""

import numpy as np
import pytest
from scipy import integrate, stats

import rocwise as rw


@pytest.mark.parametrize(
    ("shape", "scale", "youden", "threshold"),
    [
        (1.5, 2.4828, 0.4, 2.284016),
        (1.5, 4.3565, 0.6, 2.865184),
        (1.5, 9.7847, 0.8, 3.810683),
        (1.5, 19.8020, 0.9, 4.716877),
        (2.0, 1.6622, 0.4, 1.990319),
        (2.0, 2.7650, 0.6, 2.621007),
        (2.0, 5.6517, 0.8, 3.580469),
        (2.0, 10.3842, 0.9, 4.482922),
    ],
)
def test_roc_from_distributions_matches_leton_molanes(shape, scale, youden, threshold):
    cutpoint = rw.roc_from_distributions(
        stats.gamma(1.5), stats.gamma(shape, scale=scale)
    ).cutpoint()
    assert cutpoint.threshold == pytest.approx(threshold, abs=1e-6)
    # The published scales are rounded.
    assert cutpoint.youden == pytest.approx(youden, abs=1e-4)


@pytest.mark.parametrize(
    ("negative", "positive", "auc"),
    [
        (stats.norm(0, 1.72), stats.norm(3, 1.72), 0.891273),
        (stats.t(2), stats.norm(3, 1.72), 0.896127),
        (stats.t(2), stats.chi2(5), 0.951227),
    ],
)
def test_roc_from_distributions_matches_castro_capelo(negative, positive, auc):
    assert rw.roc_from_distributions(negative, positive).auc == pytest.approx(auc, abs=1e-6)


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        (stats.uniform(0, 2), stats.uniform(0.5, 1)),
        (stats.beta(0.5, 0.5), stats.beta(2, 0.7)),
        (stats.cauchy(), stats.laplace(1, 1e-3)),
    ],
)
def test_roc_from_distributions_discontinuous_unbounded_and_heavy_tailed_densities(
    negative, positive
):
    auc = integrate.quad(lambda p: negative.cdf(positive.ppf(p)), 0, 1, epsabs=1e-11)[0]
    curve = rw.roc_from_distributions(negative, positive, direction="lower")
    assert curve.auc == pytest.approx(1 - auc, abs=1e-8)
    points = np.concatenate(
        [distribution.ppf(np.linspace(0, 1, 5001)) for distribution in (negative, positive)]
    )
    expected = np.max(positive.cdf(points) - negative.cdf(points))
    assert expected - 1e-9 <= curve.cutpoint().youden <= expected + 1e-3


def test_roc_from_distributions_mixture_global_optimum():
    negative = stats.Mixture([stats.Normal(), stats.Normal(mu=6)], weights=[0.6, 0.4])
    positive = stats.Mixture([stats.Normal(mu=3), stats.Normal(mu=9)], weights=[0.3, 0.7])
    points = np.linspace(-3, 12, 15001)
    expected = points[np.argmax(negative.cdf(points) - positive.cdf(points))]
    assert rw.roc_from_distributions(negative, positive).cutpoint().threshold == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize(
    ("distribution", "error", "message"),
    [
        (stats.poisson(3), TypeError, "positive must be a continuous"),
        ([1, 2], TypeError, "positive must be a continuous"),
        (stats.gamma, TypeError, "positive lacks its parameters"),
        (stats.norm(0, -1), ValueError, "valid parameters"),
        (stats.norm([0, 1]), ValueError, "single number"),
    ],
)
def test_roc_from_distributions_rejects_invalid_distribution(distribution, error, message):
    with pytest.raises(error, match=message):
        rw.roc_from_distributions(stats.norm(), distribution)


def test_roc_from_distributions_rejects_intervals():
    with pytest.raises(ValueError, match="no sampling error"):
        rw.roc_from_distributions(stats.norm(), stats.norm(1)).auc_ci()


def test_roc_from_distributions_propagates_callback_exception():
    distribution = stats.norm(1)
    distribution.pdf = lambda x: 1 / 0
    with pytest.raises(ZeroDivisionError):
        rw.roc_from_distributions(stats.norm(), distribution).cutpoint()
