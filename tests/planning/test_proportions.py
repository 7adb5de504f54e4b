import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw


def compute_naive_power(size, true, null, tail):
    counts = np.arange(size + 1)
    under_null = stats.binom.pmf(counts, size, null)
    pvalues = np.cumsum(under_null[::-1])[::-1] if true > null else np.cumsum(under_null)
    return stats.binom.pmf(counts, size, true)[pvalues <= tail].sum()


@settings(max_examples=15)
@given(
    st.sampled_from([(0.9, 0.75), (0.99, 0.9), (0.6, 0.8), (0.999, 0.7), (0.02, 0.15), (0.7, 0.5)]),
    st.floats(0.3, 0.99),
    st.floats(0.005, 0.2),
)
def test_sample_size_proportion_exact_size_follows_last_insufficient_size(rates, power, alpha):
    plan = rw.sample_size_proportion(rates[0], null=rates[1], power=power, alpha=alpha)
    sizes = range(plan.n_positive - 1, 2 * plan.n_positive + 20)
    powers = [compute_naive_power(size, *rates, alpha / 2) for size in sizes]
    assert powers[0] < power <= min(powers[1:])
    assert plan.power == pytest.approx(powers[1])


def test_sample_size_proportion_exact_power_matches_reported_interval():
    plan = rw.sample_size_proportion(0.9, null=0.75, n_total=40)
    tables = [rw.diagnostic_table(tp=tp, fn=40 - tp, fp=0, tn=0) for tp in range(41)]
    excludes_null = [table.sensitivity.low > 0.75 for table in tables]
    assert plan.power == pytest.approx(stats.binom.pmf(range(41), 40, 0.9)[excludes_null].sum())


def test_sample_size_proportion_normal_formulas():
    # Buderer (1996): 1.96^2 * 0.9 * 0.1 / 0.05^2 = 138.3 cases, at a prevalence of 10%.
    plan = rw.sample_size_proportion(0.9, half_width=0.05, prevalence=0.1, method="normal")
    assert plan.n_positive_unrounded == pytest.approx(138.3, abs=0.01)
    assert (plan.n_positive, plan.n_negative, plan.n_total) == (139, 1251, 1390)
    plan = rw.sample_size_proportion(0.9, null=0.8, alternative="greater", method="normal")
    expected = (1.644854 * 0.4 + 0.841621 * 0.3) ** 2 / 0.1**2
    assert plan.n_positive_unrounded == pytest.approx(expected, rel=1e-6)


def test_sample_size_proportion_exact_half_width_matches_reported_interval():
    def compute_half_width(size):
        limits = stats.binomtest(round(0.8 * size), size).proportion_ci()
        return (limits.high - limits.low) / 2

    assert rw.sample_size_proportion(0.8, n_total=200).half_width == pytest.approx(
        compute_half_width(200)
    )
    plan = rw.sample_size_proportion(0.8, half_width=compute_half_width(200))
    assert plan.n_positive_unrounded == pytest.approx(200)
    assert plan.power is None


def test_sample_size_proportion_specificity_counts_negatives():
    positive_plan = rw.sample_size_proportion(0.9, null=0.75, prevalence=0.75)
    negative_plan = rw.sample_size_proportion(
        0.9, null=0.75, prevalence=0.25, measure="specificity"
    )
    assert (negative_plan.n_negative, negative_plan.n_positive) == (
        positive_plan.n_positive,
        positive_plan.n_negative,
    )
    repeated_plan = rw.sample_size_proportion(
        0.9, null=0.75, prevalence=0.75, n_total=positive_plan.n_total
    )
    assert repeated_plan.power == positive_plan.power


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "pass null"),
        ({"power": 0.8}, "need null"),
        ({"null": 0.8, "half_width": 0.1}, "not both"),
        ({"null": 0.8, "power": 0.9, "n_total": 50}, "not both"),
        ({"null": 0.9}, "no effect"),
        ({"null": 0.89999}, 'use method="normal"'),
        ({"half_width": 0.1, "prevalence": 1}, "prevalence"),
        ({"n_total": 10, "prevalence": 0.01}, "recruit more"),
    ],
)
def test_sample_size_proportion_rejects_invalid_input(options, message):
    with pytest.raises(ValueError, match=message):
        rw.sample_size_proportion(0.9, **options)
