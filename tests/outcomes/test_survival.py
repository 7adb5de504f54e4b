import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from outcomes import oracles

import rocwise as rw


def generate_rows(size=70, seed=0, decimals=1):
    """Times, statuses and two markers, all with ties."""
    rng = np.random.default_rng(seed)
    markers = (rng.normal(size=size) + 0.6 * rng.normal(size=(2, size))).round(decimals)
    time, censoring = rng.exponential([np.exp(-markers[0]), np.full(size, 1.5)]).round(decimals)
    status = rng.choice([1, 2], size, p=[0.75, 0.25]) * (time <= censoring)
    return np.minimum(time, censoring), status, *markers


@pytest.mark.parametrize(
    ("name", "horizon", "recoding", "expected"),
    [
        # riskRegression 2026.3.11: the first AUC and the difference, each with its SE.
        ("pbc_survival", 1825, {2: 0}, [0.875764, 0.022920, 0.098497, 0.034146]),
        ("pbc_survival", 1825, {}, [0.862461, 0.023704, 0.094127, 0.034107]),
        ("paquid", 5, {}, [0.777976, 0.019618, 0.057876, 0.022143]),
    ],
)
def test_compare_paired_matches_risk_regression(reference, name, horizon, recoding, expected):
    data = reference(name)
    outcome = rw.SurvivalOutcome("time", data["status"].replace(recoding), horizon)
    direction = ["lower" if name == "paquid" else "higher", "lower"]
    test = rw.compare_paired(outcome, *data.columns[2:], direction=direction, data=data)
    actual = [test.auc[0].value, test.auc[0].se, test.difference.value, test.difference.se]
    assert_allclose(actual, expected, atol=5e-7)


def test_roc_survivors_matches_time_roc(reference):
    outcome = rw.SurvivalOutcome("time", "status", 1825, "survivors")
    auc = rw.roc(outcome, "bili", data=reference("pbc_survival")).auc_ci()
    assert_allclose([auc.value, auc.se], [0.876110, 0.022873], atol=5e-7)
    outcome = rw.SurvivalOutcome("time", "status", 5, "survivors")
    actual = rw.auc(outcome, "DSST", direction="lower", data=reference("paquid"))
    assert actual == pytest.approx(0.797170, abs=5e-7)


@pytest.mark.parametrize("controls", ["event-free", "survivors"])
@pytest.mark.parametrize("design", oracles.DESIGNS)
def test_roc_standard_errors_match_numerical_derivatives(controls, design):
    time, status, a, b = generate_rows()
    options = oracles.generate_design(np.random.default_rng(1), len(time), design)

    def compute_statistics(weights):
        classes = weights * oracles.compute_censoring_weights(weights, time, status, 0.8, controls)
        first, second = (oracles.compute_auc(scores, *classes) for scores in (a, b))
        partial_auc = oracles.compute_partial_auc(a, *classes, 0.37)
        return np.r_[first, first - second, partial_auc, oracles.compute_rates(a > 0.25, *classes)]

    expected = oracles.estimate_with_se(compute_statistics, 70, options, uses_bessel_factor=True)
    outcome = rw.SurvivalOutcome(time, status, 0.8, controls)
    curve = rw.roc(outcome, a, **options)
    table = curve.at(0.25)
    estimates = [
        curve.auc_ci(),
        rw.compare_paired(outcome, a, b, method="delong", **options).difference,
        curve.partial_auc_ci(fpr=(0, 0.37)),
        *(table.sensitivity, table.specificity, table.ppv, table.youden),
    ]
    assert_allclose(np.transpose([(item.value, item.se) for item in estimates]), expected, 1e-6)


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2), st.integers(0, 4)), min_size=2),
    st.integers(0, 4),
    st.sampled_from(["event-free", "survivors"]),
)
def test_roc_equals_curve_with_known_weights(rows, horizon, controls):
    time, status, scores = np.array([*rows, (0, 1, 2), (5, 0, 2)]).T
    control, case = oracles.compute_censoring_weights(
        np.ones(len(time)), time, status, horizon, controls
    )
    expected = rw.roc(case > 0, scores, sample_weight=control + case, direction="lower")
    curve = rw.roc(rw.SurvivalOutcome(time, status, horizon, controls), scores, direction="lower")
    assert_allclose([curve.fpr, curve.tpr], [expected.fpr, expected.tpr], atol=1e-14)
    assert_array_equal(curve.thresholds, expected.thresholds)
    assert (curve.n_positive, curve.n_negative) == (expected.n_positive, expected.n_negative)
    for estimate in curve.auc_ci(), curve.sensitivity_at_ci(0.5), curve.at(1).sensitivity:
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1


@pytest.mark.parametrize("design", oracles.DESIGNS)
def test_roc_without_censoring_equals_plain_curve(design):
    time, status, a, b = generate_rows()
    status = np.where((status == 0) & (time <= 0.8), 2, status)
    options = oracles.generate_design(np.random.default_rng(2), len(time), design)

    def analyze(y):
        curve = rw.roc(y, a, **options)
        estimates = [
            curve.auc_ci(),
            curve.auc_ci(method="bootstrap", n_resamples=50, rng=0),
            curve.at(0.25).sensitivity,
            rw.compare_paired(y, a, b, **options).difference,
        ]
        return [(item.value, item.low, item.high, item.se) for item in estimates]

    expected = analyze((time <= 0.8) & (status == 1))
    assert_allclose(analyze(rw.SurvivalOutcome(time, status, 0.8)), expected, 1e-12)


def test_roc_counts_equal_repeated_rows():
    rows, counts = generate_rows()[:3], np.arange(70) % 4

    def analyze(time, status, scores, **options):
        curve = rw.roc(rw.SurvivalOutcome(time, status, 0.8), scores, **options)
        estimates = curve.auc_ci(), curve.sensitivity_at_ci(0.8), curve.at(0).lr_positive
        return [(item.value, item.low, item.high) for item in estimates]

    assert_allclose(analyze(*rows, counts=counts), analyze(*np.repeat(rows, counts, axis=1)))


def test_auc_ci_bootstrap_agrees_with_influence_values(at_each_thread_count):
    time, status, a, b = generate_rows(600)
    outcome = rw.SurvivalOutcome(time, status, 0.8)
    curve = rw.roc(outcome, a)
    first, *others = at_each_thread_count(lambda: curve.auc_ci(method="bca", rng=0))
    assert others == [first, first]
    assert first.se == pytest.approx(curve.auc_ci().se, rel=0.05)
    resampled = rw.compare_paired(outcome, a, b, method="bootstrap", rng=0).difference
    assert resampled.se == pytest.approx(rw.compare_paired(outcome, a, b).difference.se, rel=0.05)


def test_roc_pickle_round_trip_owns_its_rows():
    time, status, scores, _ = generate_rows()
    weights = np.linspace(1, 2, 70)
    curve = rw.roc(rw.SurvivalOutcome(time, status, 0.8), scores, sample_weight=weights)
    expected = pickle.loads(pickle.dumps(curve)).cutpoint_ci(n_resamples=20, rng=0)
    for column in time, status, scores, weights:
        column[:] = column[::-1].copy()
    assert curve.cutpoint_ci(n_resamples=20, rng=0) == expected
    assert curve.to_dict()["outcome"]["horizon"] == 0.8


def test_compare_markers_pairs_equal_compare_paired():
    time, status, a, b = generate_rows()
    outcome = rw.SurvivalOutcome(time, status, 0.8)
    expected = rw.compare_paired(outcome, a, b)
    assert rw.compare_markers(outcome, {"a": a, "b": b}).pairs.pvalue[0] == pytest.approx(
        expected.pvalue
    )


def test_auc_table_rows_equal_separate_curves():
    time, status, a, b = generate_rows(200)
    b[:9], group, horizons = np.nan, np.arange(200) % 2, [0.3, 0.8]
    counts = (np.arange(200) < 190).astype(int)
    table = rw.auc_table(
        rw.SurvivalOutcome(time, status, horizons),
        {"a": a, "b": b, "both": np.column_stack([a, -a])},
        by=group,
        direction={"b": "lower"},
        counts=counts,
        nan_policy="omit",
    )
    assert table.horizon.tolist() == horizons * 6
    for row, (name, key, horizon) in enumerate(
        zip(table.marker, table.group, table.horizon, strict=True)
    ):
        scores = {"a": a, "b": -b, "both": a if horizon == 0.3 else -a}[name]
        rows = (group == key) & (counts > 0)
        outcome = rw.SurvivalOutcome(time[rows], status[rows], horizon)
        expected = rw.roc(outcome, scores[rows], nan_policy="omit").auc_ci()
        for column in "low", "high", "se", "n_positive", "n_negative", "n_dropped":
            assert table[column][row] == pytest.approx(getattr(expected, column))


def test_auc_has_an_axis_for_markers_and_for_horizons():
    time, status, a, b = generate_rows()
    horizons = [0.3, 0.5, 0.8]
    expected = [[rw.auc(rw.SurvivalOutcome(time, status, t), x) for t in horizons] for x in (a, b)]
    outcome = rw.SurvivalOutcome(time, status, horizons)
    assert_array_equal(rw.auc(outcome, np.column_stack([a, b])), expected, strict=True)
    assert_array_equal(rw.auc(outcome, a), expected[0], strict=True)


def test_auc_table_group_without_cases_has_note():
    outcome = rw.SurvivalOutcome([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 0], 3)
    table = rw.auc_table(outcome, [9, 5, 4, 6, 2, np.nan], by=[0, 0, 0, 0, 1, 2], nan_policy="omit")
    assert np.isnan(table.auc).tolist() == [False, True, True]
    assert "no cases" in table.note[1]
    assert table["n_dropped"].tolist() == [0, 0, 1]


def test_plot_auc_by_horizon_draws_a_line_for_each_marker():
    time, status, a, b = generate_rows()
    table = rw.auc_table(rw.SurvivalOutcome(time, status, [0.3, 0.8]), {"a": a, "b": b})
    ax = rw.plot_auc_by_horizon(table.to_pandas()[::-1], Figure().subplots())
    lines, labels = ax.get_legend_handles_labels()
    assert labels == ["b", "a"]
    assert_array_equal(lines[1].get_data(), [[0.3, 0.8], table.auc[:2]])


def test_roc_float32_time_at_horizon_is_a_case():
    outcome = rw.SurvivalOutcome(np.float32([0.1, 0.2, 0.3]), [1, 1, 0], 0.1)
    assert rw.roc(outcome, [3, 2, 1]).n_positive == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"horizon": 0.5}, "no cases"),
        ({"horizon": 4}, "no subject is followed beyond"),
        ({"horizon": 4, "status": [1, 0, 2, 0]}, "no subject is followed beyond"),
        ({"horizon": None}, "needs one horizon"),
        ({"horizon": [1, 2]}, "needs one horizon"),
        ({"horizon": [2, 1]}, "ascending"),
        ({"horizon": -1}, "horizon must lie"),
        ({"controls": "all"}, "controls must be one of"),
        ({"status": [1, 0, 3, 0]}, "status must be 0, 1 or 2, but has 3"),
        ({"status": [1, 0, 257, 0]}, "has 257"),
        ({"status": [1, 0, 0.5, 0]}, "has 0.5"),
        ({"time": [1, -2, 3, 4]}, "not negative"),
        ({"time": [1, 2, 3, np.inf]}, "finite"),
        ({"time": [1, 2, 3, np.nan]}, "time has 1 missing"),
        ({"time": [1, 2, 3]}, "time has 3 rows"),
    ],
)
def test_roc_rejects_invalid_survival_outcome(changes, message):
    arguments = {"time": [1, 2, 3, 4], "status": [1, 0, 1, 0], "horizon": 3} | changes
    with pytest.raises(rw.InputError, match=message):
        rw.roc(rw.SurvivalOutcome(**arguments), [4, 3, 2, 1])
