"""The concordance index against a sum over all pairs, and against R's survival package."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw


def compute_pairwise(time, status, x, weights, method, horizon, controls):
    """The index and its standard error."""

    def compute_uncensored_probability(t):
        later = [weights[time > c].sum() for c in range(t)]
        censored = [weights[(time == c) & (status == 0)].sum() for c in range(t)]
        return np.prod([r / (r + m) for r, m in zip(later, censored, strict=True)])

    inverse = np.ones(len(time))
    if method == "uno":
        inverse = np.array([(t <= horizon) / compute_uncensored_probability(t) for t in time])
    is_later = (time > time[:, None]) | ((time == time[:, None]) & (status != 1))
    pairs = is_later * inverse[:, None] ** 2
    if controls == "event-free":
        pairs = pairs + (~is_later & (status == 2)) * np.outer(inverse, inverse)
    pairs = pairs * (status == 1)[:, None] * np.outer(weights, weights)
    wins = (np.sign(x[:, None] - x) + 1) / 2
    value = (pairs * wins).sum() / pairs.sum()
    residuals = pairs * (wins - value) / pairs.sum()
    return value, np.linalg.norm(residuals.sum(axis=0) + residuals.sum(axis=1))


def generate_follow_up(seed, size=40):
    rng = np.random.default_rng(seed)
    time, status = rng.integers(1, 12, size), rng.choice(3, size, p=[0.3, 0.5, 0.2])
    time[:2], status[:2] = (1, 12), (1, 0)
    return time, status, rng.integers(0, 8, size) - time // 3, rng


@given(
    st.integers(0, 1000),
    st.sampled_from(["harrell", "uno"]),
    st.sampled_from(["event-free", "survivors"]),
    st.booleans(),
)
def test_estimate_concordance_matches_pairwise_sum(seed, method, controls, is_weighted):
    time, status, x, rng = generate_follow_up(seed)
    weights = rng.uniform(0.5, 3, len(x)) if is_weighted else np.ones(len(x))
    options = {"method": method, "sample_weight": weights if is_weighted else None}
    outcome = rw.SurvivalOutcome(time, status, horizon=8, controls=controls)
    expected = compute_pairwise(time, status, x, weights, method, 8, controls)
    for actual in (
        rw.estimate_concordance(outcome, x, **options),
        rw.estimate_concordance(outcome, -x, direction="lower", **options),
    ):
        assert (actual.value, actual.se) == pytest.approx(expected)
        assert 0 <= actual.low < actual.value < actual.high <= 1


@pytest.mark.parametrize(
    ("method", "measure", "expected"),
    [
        ("harrell", "concordance", (0.793955, 0.019651, 0.025962)),
        ("uno", "uno-concordance", (0.815616, 0.021031, 0.029327)),
    ],
)
def test_concordance_pbc(reference, method, measure, expected):
    """From R's survival 3.8-12, with transplants censored."""
    data = reference("pbc_survival")
    outcome = rw.SurvivalOutcome("time", data["status"] == 1, horizon=1825)
    actual = rw.estimate_concordance(outcome, "bili", method=method, data=data)
    test = rw.compare_paired(
        outcome,
        "bili",
        "albumin",
        measure=measure,
        method="delong",
        direction=["higher", "lower"],
        data=data,
    )
    assert (actual.value, actual.se, test.difference.se) == pytest.approx(expected, abs=1e-6)
    assert test.estimates[0].value == actual.value


def test_estimate_concordance_counts_equal_repeated_rows():
    time, status, x, rng = generate_follow_up(0)
    counts = rng.integers(1, 4, len(x))
    actual = rw.estimate_concordance(
        rw.SurvivalOutcome(time, status), x, method="uno", counts=counts
    )
    repeated = rw.SurvivalOutcome(time.repeat(counts), status.repeat(counts))
    expected = rw.estimate_concordance(repeated, x.repeat(counts), method="uno")
    assert (actual.value, actual.low, actual.high) == pytest.approx(
        (expected.value, expected.low, expected.high)
    )


def test_estimate_concordance_duplicated_clusters_add_no_information():
    time, status, x, _ = generate_follow_up(1, 200)
    expected = rw.estimate_concordance(rw.SurvivalOutcome(time, status), x)
    outcome = rw.SurvivalOutcome(time.repeat(3), status.repeat(3))
    actual = rw.estimate_concordance(outcome, x.repeat(3), cluster=np.arange(600) // 3)
    assert actual.value == pytest.approx(expected.value)
    assert actual.se == pytest.approx(expected.se, rel=0.01)


def test_estimate_concordance_without_censoring_is_kendall():
    outcome = rw.SurvivalOutcome([1, 2, 3, 4], [1, 1, 1, 1])
    assert rw.estimate_concordance(outcome, [4, 2, 3, 1]).value == pytest.approx(5 / 6)
    perfect = rw.estimate_concordance(outcome, [4, 3, 2, 1])
    assert 0 < perfect.low < perfect.value == 1


def test_concordance_invalid_input():
    with pytest.raises(rw.InputError, match="no pair is comparable"):
        rw.estimate_concordance(rw.SurvivalOutcome([1, 2], [0, 1]), [1, 2])
    with pytest.raises(rw.InputTypeError, match="SurvivalOutcome"):
        rw.estimate_concordance([0, 1], [1, 2])
    with pytest.raises(rw.InputTypeError, match="SurvivalOutcome"):
        rw.compare_paired([0, 1], [1, 2], [2, 1], measure="concordance")
    outcome = rw.SurvivalOutcome([1, 2], [1, 1])
    with pytest.raises(rw.InputError, match="cannot compare"):
        rw.compare_paired(outcome, [1, 2], [2, 1], measure="concordance", method="bootstrap")
