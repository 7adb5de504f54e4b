import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from outcomes import oracles
from scipy import optimize, special

import rocwise as rw
from rocwise.cli import main

METHODS = ["fi", "msi", "ipw", "spe"]
SPECT = {
    "tp": 195,
    "fp": 232,
    "fn": 5,
    "tn": 39,
    "unverified_positive": 996,
    "unverified_negative": 1221,
}


def generate_rows(size=80, seed=0):
    """The class with NaN where unverified, two markers with ties, and a covariate."""
    rng = np.random.default_rng(seed)
    y = rng.random(size) < 0.4
    a, b, age = (rng.normal(size=(3, size)) + np.outer([1, 0.6, 0.3], y)).round(1)
    is_verified = rng.random(size) < special.expit(0.4 + 0.7 * a + 0.3 * age)
    return np.where(is_verified, y, np.nan), a, b, age


def get_values(estimates):
    return np.transpose([(estimate.value, estimate.se) for estimate in estimates])


def test_diagnostic_table_matches_pvbcorrect():
    table = rw.diagnostic_table(**SPECT)
    actual = get_values([table.sensitivity, table.specificity])
    assert_allclose(actual, [[0.8188629, 0.5918754], [0.0632003, 0.0192876]], atol=5e-8)
    assert table.context.outcome.min_verification_probability == pytest.approx(44 / 1265)
    assert table.tp + table.fp == pytest.approx(195 + 232 + 996)


def test_table_command_reads_unverified_counts(capsys):
    main(["table", "--json", *(f"--{key.replace('_', '-')}={n}" for key, n in SPECT.items())])
    actual = json.loads(capsys.readouterr().out)
    assert actual["sensitivity"]["value"] == pytest.approx(0.8188629, abs=5e-8)


@pytest.mark.parametrize(
    ("method", "covariates", "expected"),
    [
        (None, None, [0.8188629, 0.5918754]),
        ("fi", ["X1", "X2", "X3"], [0.828957, 0.590692]),
        ("ipw", ["X1", "X2", "X3"], [0.833980, 0.588158]),
    ],
)
def test_diagnostic_test_matches_pvbcorrect(reference, method, covariates, expected):
    outcome = rw.PartlyVerifiedOutcome("D", covariates, method)
    options = {"counts": "count", "data": reference("spect_verified")}
    for table in rw.diagnostic_test(outcome, "T", **options), rw.roc(outcome, "T", **options).at(0):
        assert_allclose([table.sensitivity.value, table.specificity.value], expected, atol=5e-7)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("fi", [0.857920, 0.026608]),
        ("msi", [0.859757, 0.026760]),
        ("ipw", [0.853030, 0.029529]),
        ("spe", [0.867913, 0.026112]),
        (None, [0.867913, 0.026112]),
    ],
)
def test_roc_matches_independent_implementation(reference, method, expected):
    outcome = rw.PartlyVerifiedOutcome("cancer", ["ca153", "age"], method)
    auc = rw.roc(outcome, "ca125", data=reference("ovarian_verified")).auc_ci()
    assert_allclose([auc.value, auc.se], expected, atol=5e-7)


def test_compare_paired_ratings_matches_independent_implementation(reference):
    data = (
        reference("vandyke")
        .query("reader == 1")
        .pivot(index=["case", "truth"], columns="treatment", values="rating")
        .reset_index()
    )
    is_hidden = (data[1] <= 2) & (data[2] <= 2) & (data["case"] % 3 == 0)
    outcome = rw.PartlyVerifiedOutcome(data["truth"].mask(is_hidden))
    test = rw.compare_paired(outcome, data[1], data[2], method="delong")
    actual = [test.auc[0].value, test.auc[1].value, test.difference.se]
    assert_allclose(actual, [0.933279, 0.966071, 0.024958], atol=5e-7)


@pytest.mark.parametrize("method", [*METHODS, "begg-greenes"])
@pytest.mark.parametrize("design", [oracles.DESIGNS[0], oracles.DESIGNS[-1]])
def test_roc_standard_errors_match_numerical_derivatives(method, design):
    y, a, b, age = generate_rows()
    if method == "begg-greenes":
        a, b, age = np.digitize(a, [0.25, 1]), b > 0, np.arange(80) % 2
    options = oracles.generate_design(np.random.default_rng(1), 80, design)

    def compute_statistics(weights):
        single = weights * oracles.compute_verification_weights(weights, y, [a, age], method)
        joint = weights * oracles.compute_verification_weights(weights, y, [a, b, age], method)
        binary = weights * oracles.compute_verification_weights(weights, y, [a > 0.25, age], method)
        return np.r_[
            oracles.compute_auc(a, *single),
            oracles.compute_auc(a, *joint) - oracles.compute_auc(b, *joint),
            oracles.compute_rates(a > 0.25, *binary),
            oracles.compute_partial_auc(a, *single, 0.37),
            oracles.compute_rates(a > 0.25, *single),
        ]

    expected = oracles.estimate_with_se(compute_statistics, 80, options, uses_bessel_factor=False)
    outcome = rw.PartlyVerifiedOutcome(y, age, method)
    curve = rw.roc(outcome, a, **options)
    binary, table = rw.diagnostic_test(outcome, a > 0.25, **options), curve.at(0.25)
    estimates = [
        curve.auc_ci(),
        rw.compare_paired(outcome, a, b, method="delong", **options).difference,
        *(binary.sensitivity, binary.specificity, binary.ppv, binary.youden),
        curve.partial_auc_ci(fpr=(0, 0.37)),
        *(table.sensitivity, table.specificity, table.ppv, table.youden),
    ]
    # The rest of the SPE curve is an isotonic fit.
    count = 6 if method == "spe" else len(estimates)
    assert_allclose(get_values(estimates)[:, :count], np.array(expected)[:, :count], 1e-6)


def test_compare_paired_default_allows_for_unobserved_class_in_cell():
    """Only the cell (0, 0) has unverified subjects, and its 4 verified ones have the weight 26."""
    y, a, b = (
        [1, 0, 1, 0, 1, 0, 1, 0, None],
        [1, 1, 1, 1, 0, 0, 0, 0, 0],
        [1, 1, 0, 0, 1, 1, 0, 0, 0],
    )
    options = {"counts": [60, 20, 30, 30, 20, 40, 1, 3, 100]}
    default, published = (
        rw.compare_paired(rw.PartlyVerifiedOutcome(y), a, b, method=method, **options).difference
        for method in ("adjusted-delong", "delong")
    )
    # AUC = (Se + Sp) / 2, for 136 estimated positives and 168 negatives.
    changes = [
        25 * (tp / 136**2 + tn / 168**2) / 2 for tp, tn in ((90, 168 - 118), (80, 168 - 108))
    ]
    assert default.se**2 - published.se**2 == pytest.approx(np.square(changes).sum())


def test_roc_spe_curve_is_isotonic_fit():
    y, scores, *_ = generate_rows(200)
    curve = rw.roc(rw.PartlyVerifiedOutcome(y), scores)
    classes = oracles.compute_verification_weights(np.ones(200), y, [scores], "spe")
    for actual, weights in zip((curve.fpr, curve.tpr), classes, strict=True):
        rates = (scores > curve.thresholds[1:-1, None]) @ weights / weights.sum()
        assert (np.diff(rates) < 0).any()
        assert_allclose(actual[1:-1], optimize.isotonic_regression(rates).x.clip(0, 1), atol=1e-9)
    cutpoint = curve.cutpoint()
    assert curve.at(cutpoint.threshold).youden.value == pytest.approx(cutpoint.youden)


@given(st.integers(0, 1000), st.integers(8, 30), st.sampled_from(METHODS))
def test_roc_small_sample_is_valid_or_rejected(seed, size, method):
    y, scores, *_ = generate_rows(size, seed)
    y[:2] = 0, 1
    try:
        curve = rw.roc(rw.PartlyVerifiedOutcome(y, method=method), scores)
    except rw.FitError:
        # Only a threshold below which nobody is verified leaves the classes unidentified.
        verified, unverified = scores[~np.isnan(y)], scores[np.isnan(y)]
        assert unverified.max() <= verified.min() or verified.max() <= unverified.min()
        return
    assert (np.diff([curve.fpr, curve.tpr]) >= 0).all()
    for estimate in curve.auc_ci(), curve.sensitivity_at_ci(0.5), curve.at(0.5).sensitivity:
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1


@pytest.mark.parametrize("method", [None, *METHODS])
def test_roc_all_verified_equals_plain_curve(method):
    y, a, b, age = generate_rows()
    y = np.nan_to_num(y)
    outcome = rw.PartlyVerifiedOutcome(y, age, method)
    assert rw.roc(outcome, a).auc_ci() == rw.roc(y, a).auc_ci()
    assert rw.diagnostic_test(outcome, a > 0) == rw.diagnostic_test(y, a > 0)
    expected = rw.compare_paired(y, a, b).pvalue
    assert rw.compare_paired(outcome, a, b).pvalue == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_diagnostic_test_all_positives_verified_equals_begg_greenes(method):
    """The verification model is separated, and each saturated estimator has the same limit."""
    expected = rw.diagnostic_table(tp=40, fp=30, fn=3, tn=37, unverified_negative=160)
    outcome = rw.PartlyVerifiedOutcome(["ill", "well", "ill", "well", None], method=method)
    results, counts = ["ill", "ill", "well", "well", "well"], [40, 30, 3, 37, 160]
    table = rw.diagnostic_test(outcome, results, counts=counts, pos_label="ill")
    assert_allclose(*(get_values(item.estimates.values()) for item in (table, expected)), 1e-5)


def test_roc_score_among_covariates_changes_nothing():
    y, scores, _, age = generate_rows()
    actual, expected = (
        rw.roc(rw.PartlyVerifiedOutcome(y, covariates), scores).auc_ci()
        for covariates in ({"age": age, "score": scores}, {"age": age})
    )
    assert_allclose(get_values([actual]), get_values([expected]), 1e-6)


@pytest.mark.parametrize("method", [*METHODS, "begg-greenes"])
def test_auc_ci_bootstrap_refits_models(method, at_each_thread_count):
    y, scores, *_ = generate_rows(500)
    scores = np.digitize(scores, [-0.5, 0.25, 1])
    curve = rw.roc(rw.PartlyVerifiedOutcome(y, method=method), scores)
    restored = pickle.loads(pickle.dumps(curve))
    first, *others = at_each_thread_count(
        lambda: restored.auc_ci(method="bootstrap", n_resamples=600, rng=0)
    )
    assert others == [first, first]
    assert first.se == pytest.approx(curve.auc_ci().se, rel=0.08)


def test_auc_table_fits_each_marker_and_group():
    y, a, b, age = generate_rows(200)
    group, markers = np.arange(200) % 2, {"a": a, "b": b}
    table = rw.auc_table(rw.PartlyVerifiedOutcome(y, age), markers, by=group)
    for row, (name, key) in enumerate(zip(table.marker, table.group, strict=True)):
        rows = group == key
        curve = rw.roc(rw.PartlyVerifiedOutcome(y[rows], age[rows]), markers[name][rows])
        probabilities = oracles.fit_probabilities(rows, [markers[name], age], ~np.isnan(y))
        assert table.low[row] == curve.auc_ci().low
        assert table.min_verification_probability[row] == pytest.approx(probabilities[rows].min())


@pytest.mark.parametrize(
    ("y", "scores", "method", "message"),
    [
        ([0, 1, None, 0, 1], [1, 1, 2, 3, 3], None, "no subject with score 2 is verified"),
        ([None, None, 0, 1, 0], [1, 2, 3, 4, 5], "spe", "group in which no subject is verified"),
        ([1, 1, None], [1, 2, 1], None, "2 positive and 0 negative verified"),
        ([np.nan] * 3, [1, 2, 1], None, "no verified subject"),
        ([0, 1, None, 1], [1, 2, 3, np.inf], "ipw", "infinite scores"),
        ([0, 1, None], [1, 2, np.nan], None, "y_score has 1 missing"),
        ([0, 1, None], [1, 2, 1], "best", "method must be one of"),
    ],
)
def test_roc_rejects_unidentified_outcome(y, scores, method, message):
    with pytest.raises(rw.InputError, match=message):
        rw.roc(rw.PartlyVerifiedOutcome(y, method=method), scores)


def test_diagnostic_table_rejects_result_without_verified_subjects():
    with pytest.raises(rw.FitError, match="no subject with a negative test is verified"):
        rw.diagnostic_table(tp=5, fp=3, fn=0, tn=0, unverified_negative=90)
