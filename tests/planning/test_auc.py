import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw


# pROC 1.18.0: power.roc.test(auc=, power=, sig.level=, kappa=, alternative=)$ncases
@pytest.mark.parametrize(
    ("auc", "power", "alpha", "ratio", "alternative", "n_positive"),
    [
        (0.75, 0.9, 0.05, 2, "two-sided", 19.16321223387),
        (0.6, 0.8, 0.05, 1, "two-sided", 123.688784319),
        (0.9, 0.95, 0.01, 0.25, "greater", 26.63910996046),
        (0.55, 0.8, 0.1, 9, "greater", 158.8155731171),
    ],
)
def test_sample_size_auc_size_matches_proc(auc, power, alpha, ratio, alternative, n_positive):
    plan = rw.sample_size_auc(
        auc, power=power, alpha=alpha, ratio=ratio, alternative=alternative, method="obuchowski"
    )
    assert plan.n_positive_unrounded == pytest.approx(n_positive, rel=1e-10)
    assert plan.n_negative_unrounded == pytest.approx(n_positive * ratio, rel=1e-10)
    assert plan.n_positive == math.ceil(n_positive)
    assert plan.n_negative == math.ceil(plan.n_positive * ratio)
    assert plan.n_total == plan.n_positive + plan.n_negative


@pytest.mark.parametrize(
    ("auc", "n_positive", "n_negative", "power"),
    [(0.73, 41, 72, 0.9897453435514), (0.6, 100, 30, 0.3984728904953)],
)
def test_sample_size_auc_power_matches_proc(auc, n_positive, n_negative, power):
    for sizes in (
        {"n_positive": n_positive, "n_negative": n_negative},
        {"n_positive": n_positive, "ratio": n_negative / n_positive},
        {"n_negative": n_negative, "ratio": n_negative / n_positive},
    ):
        plan = rw.sample_size_auc(auc, method="obuchowski", **sizes)
        assert plan.power == pytest.approx(power, rel=1e-10)


# pROC 1.18.0: power.roc.test(list(A1=, B1=, A2=, B2=, rn=, ra=, delta=), ...)
@pytest.mark.parametrize(
    ("aucs", "correlation", "b", "ratio", "n_positive", "power_at_60"),
    [
        ((0.75, 0.85), 0.5, 1, 1, 140.2459668418, 0.4185574484834),
        ((0.9, 0.8), (0.3, 0.6), 0.7, 2, 53.80745592956, 0.8344046456575),
        ((0.7, 0.8), 0, 1.5, 0.5, 374.0229383692, 0.1852517430329),
    ],
)
def test_sample_size_comparison_matches_proc(aucs, correlation, b, ratio, n_positive, power_at_60):
    options = {"correlation": correlation, "b": b, "ratio": ratio, "method": "obuchowski"}
    plan = rw.sample_size_comparison(*aucs, **options)
    assert plan.n_positive_unrounded == pytest.approx(n_positive, rel=1e-10)
    power = rw.sample_size_comparison(*aucs, n_positive=60, **options).power
    assert power == pytest.approx(power_at_60, rel=1e-10)


def test_sample_size_auc_delong_null_variance_equals_rank_sum():
    # The variance of the Mann-Whitney AUC is (1 / n0 + 1 / n1) / 12, to first order.
    plan = rw.sample_size_auc(0.5001, power=0.5, ratio=3, method="delong")
    expected = stats.norm.isf(0.025) ** 2 * (1 + 1 / 3) / 12 / 0.0001**2
    assert plan.n_positive_unrounded == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("paired", [True, False])
def test_sample_size_comparison_default_approaches_delong(paired):
    default, delong = (
        rw.sample_size_comparison(0.8, 0.79, paired=paired, ratio=3, b=0.7, method=method)
        for method in ("adjusted-delong", "delong")
    )
    assert default.n_positive == pytest.approx(delong.n_positive, rel=0.01)


def draw_markers(rng, plan, aucs, correlation=(0, 0), b=1.0):
    """The truth and two binormal markers, at a plan's sizes."""
    y = np.repeat([False, True], [plan.n_negative, plan.n_positive])
    row_correlation = np.where(y, correlation[1], correlation[0])
    first, noise = rng.normal(size=(2, len(y)))
    errors = (first, row_correlation * first + np.sqrt(1 - row_correlation**2) * noise)
    shifts = stats.norm.ppf(aucs) * math.hypot(1, b)
    return y, *(np.where(y, e + shift, b * e) for e, shift in zip(errors, shifts, strict=True))


def assert_power(plan, is_rejected, runs=800):
    rng = np.random.default_rng(5)
    # Three standard errors.
    assert np.mean([is_rejected(rng) for _ in range(runs)]) == pytest.approx(plan.power, abs=0.042)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"auc": 0.9, "null": 0.8},
        {"auc": 0.8, "null": 0.9, "b": 0.6},
        {"method": "delong", "null": 0.7, "b": 0.6, "auc": 0.8},
    ],
)
def test_sample_size_auc_simulated_power(options):
    options = {"auc": 0.65, "null": 0.5, "b": 1.0} | options
    plan = rw.sample_size_auc(ratio=2, **options)

    def is_rejected(rng):
        y, x, _ = draw_markers(rng, plan, [options["auc"]] * 2, b=options["b"])
        return rw.roc(y, x).test_auc(options["null"]).pvalue < 0.05

    assert_power(plan, is_rejected)


@pytest.mark.parametrize(
    ("aucs", "design", "test"),
    [
        ((0.85, 0.75), {"correlation": (0.3, 0.8), "b": 0.6}, {}),
        ((0.8, 0.8), {"correlation": (0.7, 0.7)}, {"alternative": "greater", "margin": 0.05}),
        ((0.98, 0.92), {"correlation": (0.8, 0.8)}, {}),
        ((0.75, 0.82), {"correlation": (0.8, 0.8)}, {"method": "binormal"}),
    ],
)
def test_sample_size_comparison_paired_simulated_power(aucs, design, test):
    plan = rw.sample_size_comparison(*aucs, ratio=2, **design, **test)
    assert_power(
        plan,
        lambda rng: (
            rw.compare_paired(*draw_markers(rng, plan, aucs, **design), **test).pvalue < 0.05
        ),
    )


def test_sample_size_comparison_independent_simulated_power():
    plan = rw.sample_size_comparison(0.85, 0.7, paired=False)
    assert plan.n_total == 2 * (plan.n_positive + plan.n_negative)

    def is_rejected(rng):
        y, first, second = draw_markers(rng, plan, (0.85, 0.7))
        return rw.compare_independent(rw.roc(y, first), rw.roc(y, second)).pvalue < 0.05

    assert_power(plan, is_rejected)


@settings(max_examples=30)
@given(
    st.sampled_from([1e-300, 1e-9, 0.02, 0.4, 0.97, 1 - 1e-9]),
    st.sampled_from([1e-9, 0.3, 0.999]),
    st.sampled_from([2, 30, 10**12]),
    st.sampled_from([1e-14, 0.05, 0.9]),
    st.sampled_from([-0.999, 0.999999]),
)
def test_sample_size_default_power_is_probability_at_extremes(auc, other, size, alpha, correlation):
    options = {"n_positive": size, "n_negative": 50, "alpha": alpha}
    if abs(auc - other) > 1e-12:
        assert 0 <= rw.sample_size_auc(auc, null=other, **options).power <= 1
        for design in ({"paired": False}, {"correlation": correlation}):
            assert 0 <= rw.sample_size_comparison(auc, other, **design, **options).power <= 1


@settings(max_examples=20)
@given(st.floats(0.51, 0.99), st.floats(0.5, 0.99), st.floats(0.05, 20), st.floats(-0.5, 0.95))
def test_sample_size_reaches_requested_power(auc, power, ratio, correlation):
    for compute_plan in (
        lambda **size: rw.sample_size_auc(auc, **size),
        lambda **size: rw.sample_size_comparison(auc, 0.5, correlation=correlation, **size),
    ):
        plan = compute_plan(power=power, ratio=ratio)
        assert plan.power >= power - 1e-12
        assert (
            compute_plan(n_positive=plan.n_positive, n_negative=plan.n_negative).power == plan.power
        )


def test_sample_size_comparison_symmetric_in_markers():
    first_plan = rw.sample_size_comparison(
        0.8, 0.78, correlation=0.4, margin=0.05, alternative="greater"
    )
    second_plan = rw.sample_size_comparison(
        0.78, 0.8, correlation=0.4, margin=0.05, alternative="less"
    )
    assert first_plan.n_positive_unrounded == pytest.approx(second_plan.n_positive_unrounded)


def test_sample_size_repr_pickle_and_export():
    plan = rw.sample_size_auc(0.75, power=0.9, ratio=2, method="obuchowski")
    assert "20 (19.16 unrounded)" in repr(plan)
    assert pickle.loads(pickle.dumps(plan)) == plan
    exported = json.loads(json.dumps(plan.to_dict(), allow_nan=False))
    assert (exported["n_negative"], exported["assumptions"]["auc"]) == (40, 0.75)
    assert "rough" in rw.sample_size_auc(0.99).note


@pytest.mark.parametrize(
    ("aucs", "options", "message"),
    [
        ((0.5,), {}, "no effect"),
        ((75,), {}, "percentage"),
        ((0.7,), {"power": 0.01}, "exceed alpha"),
        ((0.7,), {"power": 0.8, "n_positive": 30}, "not both"),
        ((0.7,), {"n_positive": 30, "n_negative": 30, "ratio": 2}, "leave out ratio"),
        ((0.7,), {"n_positive": 2.5}, "n_positive"),
        ((0.7,), {"ratio": 0}, "ratio"),
        ((0.7,), {"alternative": "less"}, "never detect"),
        ((0.7,), {"b": 2, "method": "obuchowski"}, "assumes b=1"),
        ((0.5 + 1e-10,), {}, "limit"),
        ((0.8, 0.8), {}, "no effect"),
        ((0.75, 0.8), {"margin": 0.05, "alternative": "greater"}, "no effect"),
        ((0.8, 0.7), {"margin": 0.05}, "one-sided"),
        ((0.8, 0.7), {"correlation": 1}, "correlation"),
        ((0.8, 0.7), {"correlation": 0.5, "paired": False}, "same subjects"),
        ((0.99, 0.7), {"correlation": 0.99, "method": "obuchowski"}, "no variance"),
    ],
)
def test_sample_size_rejects_invalid_input(aucs, options, message):
    compute_plan = rw.sample_size_auc if len(aucs) == 1 else rw.sample_size_comparison
    with pytest.raises(ValueError, match=message):
        compute_plan(*aucs, **options)
