import numpy as np
import pytest
from numpy.testing import assert_allclose
from ordinal import oracles
from ordinal.oracles import fit_table
from scipy import integrate, optimize, stats

import rocwise as rw

#: Van Dyke's third reader, whose conventional binormal curve has a hook.
HOOKED = np.array([[21, 35, 5, 6, 2], [0, 8, 1, 2, 34]])


@pytest.mark.parametrize(
    ("name", "reader", "auc"),
    [
        ("franken", 1, 0.8699226),
        ("franken", 2, 0.8948537),
        ("franken", 3, 0.8782921),
        ("franken", 4, 0.8378662),
        ("vandyke", 3, 0.9078321),
    ],
)
def test_proper_fit_auc_matches_proproc(reference, name, reader, auc):
    rows = reference(name).query(f"treatment == 1 and reader == {reader}")
    assert rw.ordinal_roc(rows.truth, rows.rating, proper=True).auc == pytest.approx(auc, abs=1e-5)


def test_proper_fit_matches_hillis_bi_chi_squared_curve():
    curve = fit_table([[6, 17, 4, 5, 1], [4, 5, 5, 15, 38]], proper=True)
    ratio, noncentrality = curve.b**-2, (curve.a * curve.b / (1 - curve.b**2)) ** 2

    def compute_tpr(fpr):
        return stats.ncx2.sf(
            stats.ncx2.isf(fpr, 1, noncentrality) / ratio, 1, ratio * noncentrality
        )

    rates = np.array([0.001, 0.1, 0.5, 0.99])
    assert_allclose(curve.sensitivity_at(1 - rates), compute_tpr(rates), rtol=1e-9)
    assert curve.partial_auc(fpr=(0.1, 0.6)) == pytest.approx(
        integrate.quad(compute_tpr, 0.1, 0.6)[0]
    )


@pytest.mark.parametrize("table", [HOOKED, HOOKED[::-1, ::-1]])
def test_proper_fit_on_boundary_is_concave_with_valid_interval(table):
    curve = fit_table(table, proper=True)
    assert curve.a == 0
    assert curve.auc == pytest.approx(2 / np.pi * np.arctan(max(curve.b, 1 / curve.b)))
    assert np.all(np.diff(curve.sensitivity_at(np.linspace(0, 1, 50)), 2) < 1e-12)
    assert "boundary a = 0" in repr(curve)
    assert curve.goodness_of_fit.df == 3
    probabilities = oracles.compute_proper_probabilities(0.0, curve.b, curve.boundaries)
    tables = np.random.default_rng(1).multinomial(table.sum(axis=1), probabilities, (200, 2))
    aucs = [fit_table(resample, proper=True).auc_ci() for resample in tables]
    assert np.mean([auc.low < curve.auc < auc.high for auc in aucs]) > 0.92
    assert curve.auc_ci().se == pytest.approx(np.std([auc.value for auc in aucs]), rel=0.25)
    band = curve.band()
    assert np.all((band.low <= band.tpr) & (band.tpr <= band.high))


def test_proper_fit_finds_global_maximum():
    table = np.array([[62, 1, 8, 3, 5], [3, 1, 4, 3, 358]])
    wide, narrow = (
        oracles.maximize_proper_likelihood(table, 1.0, 0.5),
        oracles.maximize_proper_likelihood(table, 2.0, 2.0),
    )
    assert abs(wide - narrow) > 0.1
    for variant in (table, table[::-1, ::-1]):
        actual = fit_table(variant, proper=True).log_likelihood
        assert actual == pytest.approx(max(wide, narrow), abs=1e-5)


def test_proper_fit_gives_chance_line_for_reversed_ratings():
    curve = fit_table([[3, 5, 9, 20], [20, 9, 5, 3]], proper=True)
    assert (curve.a, curve.b, curve.auc) == (0, 1, 0.5)
    assert "check direction" in repr(curve)
    auc = curve.auc_ci()
    assert auc.low < 0.5 < auc.high < 0.7
    rate = curve.sensitivity_at_ci(0.8)
    assert rate.low == pytest.approx(0.2)
    # At the chance line the profile likelihood is one-sided and approximately normal.
    assert rate.high == pytest.approx(0.2 + 1.96 * rate.se, abs=0.03)


def test_proper_fit_of_table_degenerate_for_conventional_model():
    table = np.array([[9, 4, 1, 0], [2, 0, 3, 9]])
    actual = fit_table(table, proper=True).log_likelihood
    assert actual == pytest.approx(oracles.maximize_proper_likelihood(table, 1.0, 0.5), abs=1e-5)
    with pytest.raises(rw.FitError, match="perfect curve"):
        fit_table([[9, 4, 0], [0, 3, 9]], proper=True)


@pytest.mark.parametrize(("a", "b"), [(0.0, 0.4), (1.2, 0.5), (2.0, 2.5)])
def test_proper_fit_recovers_curve_from_likelihood_ratios(a, b):
    y = np.arange(10_000) % 2
    latent = np.random.default_rng(7).normal(y * a / b, np.where(y, 1 / b, 1))
    scores = latent**2 - (b * latent - a) ** 2
    curve, empirical = rw.ordinal_roc(y, scores, proper=True), rw.roc(y, scores)
    rates = [0.3, 0.6, 0.9]
    assert_allclose(curve.sensitivity_at(rates), empirical.sensitivity_at(rates), atol=0.015)
    assert curve.auc_ci().se == pytest.approx(empirical.auc_ci().se, rel=0.15)


def compute_constrained_deviance(table, curve, sensitivity, fpr=0.1):
    """The deviance of the best curve with b < 1 through the point (`fpr`, `sensitivity`)."""

    def compute_tpr(a, b):
        noncentrality = (a * b / (1 - b * b)) ** 2
        return stats.ncx2.sf(
            stats.ncx2.isf(fpr, 1, noncentrality) * b * b, 1, noncentrality / b / b
        )

    def objective(x):
        probabilities = oracles.compute_proper_probabilities(
            x[0], x[1], oracles.to_boundaries(x[2:])
        )
        return -oracles.compute_log_likelihood(table, probabilities)

    start = np.r_[curve.a, curve.b, oracles.to_unconstrained(curve.boundaries)]
    constraint = {"type": "eq", "fun": lambda x: compute_tpr(*x[:2]) - sensitivity}
    bounds = [(0.1, 5), (0.1, 0.95), *[(-3, 3)] * len(curve.boundaries)]
    result = optimize.minimize(
        objective, start, method="SLSQP", bounds=bounds, constraints=constraint
    )
    return 2 * (curve.log_likelihood + result.fun)


@pytest.mark.parametrize("scale", [2, 100])
def test_profile_limits_match_deviance_quantile(scale):
    table = scale * np.array([[30, 19, 8, 2, 1], [5, 6, 5, 12, 22]])
    curve = fit_table(table, proper=True)
    rate = curve.sensitivity_at_ci(0.9)
    assert rate.method == "profile-likelihood"
    for limit in (rate.low, rate.high):
        assert compute_constrained_deviance(table, curve, limit) ** 0.5 == pytest.approx(
            1.96, abs=0.12
        )


def test_proper_band_matches_pointwise_interval():
    curve = fit_table(HOOKED, proper=True)
    band, rate = curve.band(fpr=[0.25]), curve.sensitivity_at_ci(0.75)
    assert (band.method, band.low[0], band.high[0]) == (rate.method, rate.low, rate.high)


def test_profile_likelihood_requires_proper_fit():
    with pytest.raises(ValueError, match="needs proper=True"):
        fit_table(HOOKED).auc_ci(method="profile-likelihood")
