"""Extreme but valid samples: each fit returns a valid result or raises `FitError`.

Warnings are errors here, as in all tests, so a stray NumPy warning fails too.
"""

import signal
from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats

import rocwise as rw
from rocwise._inference.statistics import CRITERIA, Auc, OptimalCutpoint, PartialAuc, RatesAt

SEEDS = range(40)
FITS = {
    "binormal": rw.binormal_roc,
    "equal variances": partial(rw.binormal_roc, equal_variance=True),
    "log": partial(rw.binormal_roc, transform="log"),
    "Box-Cox": partial(rw.binormal_roc, transform="boxcox"),
    "pooled Box-Cox": partial(rw.binormal_roc, transform="boxcox", equal_variance=True),
    "bigamma": rw.bigamma_roc,
    "common shape": partial(rw.bigamma_roc, common="shape"),
    "common scale": partial(rw.bigamma_roc, common="scale"),
    "Gaussian": rw.kernel_roc,
    "Epanechnikov": partial(rw.kernel_roc, kernel="epanechnikov", bandwidth="altman-leger"),
    "triweight": partial(rw.kernel_roc, kernel="triweight", bandwidth="normal-reference"),
    "ordinal": rw.ordinal_roc,
    "proper": partial(rw.ordinal_roc, proper=True, information="observed"),
}
RATES = [0, 1e-12, 0.1, 0.5, 0.95, 1 - 1e-12, 1]
TOLERANCE = 1e-9


def choose(rng, *choices):
    return choices[rng.integers(len(choices))]


def generate_extreme_sample(rng):
    """Return labels, scores above zero and keyword options."""
    y = np.repeat([0, 1], [choose(rng, 2, 3, 5, 12, 40) for _ in range(2)])
    noise = choose(rng, rng.standard_normal, rng.standard_exponential, rng.standard_cauchy)(len(y))
    x = noise * np.where(y, choose(rng, 1, 1, 1, 0.01, 8), 1) + y * choose(
        rng, 0, 1, 1, 3, 50, -2, -50
    )
    x = choose(rng, x, x, np.round(x), np.round(x, 1), np.maximum(x, 0))
    x = choose(rng, x - x.min() + 0.1, np.exp(np.clip(x, -30, 30)), x - x.min() + 1e6)
    x[rng.integers(len(x))] *= choose(rng, 1, 1, 1, 1e3, 1e9, 1e-9)
    large_counts = rng.integers(1, 10 ** choose(rng, 1, 4, 12), len(y))
    options = {
        "direction": choose(rng, "higher", "lower"),
        "counts": choose(rng, None, None, large_counts),
    }
    return y, x * choose(rng, 1, 1, 1e-200, 1e200), options


def check_interval(actual, minimum=0.0, maximum=1.0):
    value, low, high = (np.asarray(part, float) for part in (actual.value, actual.low, actual.high))
    assert (minimum - TOLERANCE <= low).all(), actual
    assert (low <= high).all(), actual
    assert (high <= maximum + TOLERANCE).all(), actual
    assert not np.isnan(value).any(), actual
    # A percentile interval need not contain its estimate.
    if actual.method not in ("bootstrap", "bca"):
        tolerance = 1e-12 if maximum == 1 else 0
        assert np.isclose(np.clip(value, low, high), value, 1e-12, tolerance).all(), actual


def check_cutpoint(actual):
    check_interval(actual.threshold, -np.inf, np.inf)
    check_interval(actual.sensitivity)
    check_interval(actual.specificity)
    check_interval(actual.youden, -1)


def generate_criteria(rng):
    for name in CRITERIA:
        constraint = {"at_least": choose(rng, 0, 0.5, 0.9, 1)} if name.startswith("min-") else {}
        yield {"criterion": name, **constraint}
    yield {"cost_fn": choose(rng, 1e-6, 0.3, 5, 1e6), "prevalence": choose(rng, 0.01, 0.5)}


def check_point_estimates(curve, rng):
    for rates in (curve.fpr, curve.tpr):
        assert (rates[0], rates[-1]) == (0, 1)
        assert (np.diff(rates) >= 0).all()
    assert not np.isnan(curve.thresholds).any()
    assert curve.auc == pytest.approx(integrate.trapezoid(curve.tpr, curve.fpr), abs=1e-3)
    for axis in ("fpr", "tpr"):
        parts = [curve.partial_auc(**{axis: bounds}) for bounds in [(0, 0.3), (0.3, 1)]]
        assert sum(parts) == pytest.approx(curve.auc, abs=1e-6)
    for rates in (curve.sensitivity_at(RATES), curve.specificity_at(RATES)):
        assert (np.diff(np.r_[1, rates, 0]) <= TOLERANCE).all()
    for criterion in generate_criteria(rng):
        cutpoint = curve.cutpoint(**criterion)
        assert not np.isnan([cutpoint.threshold, cutpoint.youden]).any()
    if not isinstance(curve, rw.OrdinalCurve):
        assert curve.cutpoint().youden >= (curve.tpr - curve.fpr).max() - TOLERANCE
    assert "AUC" in str(curve)


def check_intervals(curve, rng):
    def draw_options(kind):
        method = choose(rng, None, None, *curve._fit.interval_methods[kind])
        confidence_level = choose(rng, 0.95, 0.95, 0.01, 1 - 1e-9)
        return {
            "method": method,
            "confidence_level": confidence_level,
            "n_resamples": 6,
            "rng": rng,
        }

    def check_if_supported(check, compute_interval, kind, *arguments, **keywords):
        try:
            actual = compute_interval(*arguments, **keywords, **draw_options(kind))
        except ValueError as error:
            if not any(reason in str(error) for reason in ("have no fit", "profile-likelihood")):
                raise
        else:
            check(actual)

    check_if_supported(check_interval, curve.auc_ci, Auc)
    check_if_supported(check_interval, curve.partial_auc_ci, PartialAuc, fpr=(0, 0.2))
    check_if_supported(check_interval, curve.partial_auc_ci, PartialAuc, tpr=(0.9, 1))
    check_if_supported(check_interval, curve.sensitivity_at_ci, RatesAt, RATES)
    check_if_supported(check_interval, curve.specificity_at_ci, RatesAt, RATES)
    for criterion in generate_criteria(rng):
        check_if_supported(check_cutpoint, curve.cutpoint_ci, OptimalCutpoint, **criterion)


def fit_and_check(name, seed):
    """Return whether the fit succeeded."""
    rng = np.random.default_rng([seed, list(FITS).index(name)])
    y, x, options = generate_extreme_sample(rng)
    try:
        curve = FITS[name](y, x, **options)
    except rw.FitError:
        return False
    check_point_estimates(curve, rng)
    check_intervals(curve, rng)
    return True


@pytest.mark.parametrize("name", FITS)
def test_smooth_fit_valid_on_extreme_samples(name):
    assert sum(fit_and_check(name, seed) for seed in SEEDS) >= len(SEEDS) / 8


@pytest.mark.parametrize("seed", SEEDS)
def test_empirical_likelihood_valid_on_extreme_samples(seed):
    rng = np.random.default_rng(seed)
    y, x, options = generate_extreme_sample(rng)
    check_cutpoint(rw.el_youden(y, x, n_resamples=20, rng=rng, **options))
    published = {"method": "smoothed-bootstrap", "direction": options["direction"]}
    check_cutpoint(rw.el_youden(y, x, n_resamples=20, rng=rng, **published))

    quantiles = rw.el_quantile(x, RATES[1:-1], counts=options["counts"])
    check_interval(quantiles, -np.inf, np.inf)
    assert (np.diff(np.r_[x.min(), quantiles.value, x.max()]) >= 0).all()

    relative = rw.relative_distribution(x[y == 0], x[y == 1])
    assert (np.diff(np.r_[0, relative(RATES), 1]) >= -TOLERANCE).all()
    assert np.isfinite(relative.density(RATES)).all()


def test_boxcox_interval_without_fit_at_extreme_exponents():
    assert fit_and_check("Box-Cox", 72)


def test_el_youden_huge_counts_with_nested_classes():
    actual = rw.el_youden([0, 0, 1, 1], [1, 4, 2, 3], counts=[3e12, 1e12, 2e12, 2e12], rng=0)
    assert 1 <= actual.threshold.value <= 2
    assert actual.youden.value == pytest.approx(0.75)


@pytest.mark.parametrize("bandwidth", [1e-14, 1e-20])
def test_kernel_partial_auc_equals_empirical_for_tiny_bandwidth(skewed_sample, bandwidth):
    kernel, empirical = rw.kernel_roc(*skewed_sample, bandwidth=bandwidth), rw.roc(*skewed_sample)
    for bounds in ({"fpr": (0.11, 0.23)}, {"tpr": (0.71, 0.93)}):
        assert kernel.partial_auc(**bounds) == pytest.approx(
            empirical.partial_auc(**bounds), abs=1e-9
        )


def test_kernel_cutpoint_ci_resamples_once(skewed_sample):
    reported = []
    rw.kernel_roc(*skewed_sample).cutpoint_ci(
        n_resamples=50, progress=lambda done, _: reported.append(done)
    )
    assert reported == sorted(set(reported))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
def test_bootstrap_interrupt_within_one_fit():
    rng = np.random.default_rng(0)
    y = rng.random(5_000_000) < 0.5
    curve, signal_checks, finished = (
        rw.binormal_roc(y, rng.gamma(2 + y), transform="boxcox"),
        [],
        [],
    )

    def interrupt_at_second_check(*_):
        signal_checks.append(1)
        if len(signal_checks) == 2:
            raise KeyboardInterrupt

    rw.set_threads(1)
    previous = signal.signal(signal.SIGVTALRM, interrupt_at_second_check)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.03, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            curve.auc_ci(method="bootstrap", progress=lambda done, _: finished.append(done))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
        rw.set_threads(None)
    assert not finished


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        (stats.uniform(), stats.uniform(2)),
        (stats.cauchy(), stats.norm(1, 1e-6)),
        (stats.gamma(0.05), stats.pareto(0.2)),
        (stats.weibull_min(0.3), stats.uniform()),
        (stats.norm(0, 1e200), stats.norm(-1e200, 1e200)),
    ],
)
def test_roc_from_distributions_valid_on_extreme_distributions(negative, positive):
    rng = np.random.default_rng(0)
    check_point_estimates(rw.roc_from_distributions(negative, positive, direction="lower"), rng)
