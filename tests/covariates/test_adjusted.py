import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw

COVARIATES = ["age", "sex"]
each_adjustment = pytest.mark.parametrize("adjustment", ["empirical", "normal"])


def fit_adjusted(data, marker="x", **options):
    return rw.roc("y", marker, covariates=COVARIATES, data=data, **options)


def compute_residuals(y, x, matrix, weights=1.0):
    roots = np.sqrt((y == 0) * weights)
    return x - matrix @ np.linalg.lstsq(matrix * roots[:, None], x * roots)[0]


def compute_oracle(y, x, matrix, adjustment):
    """The adjusted AUC and each row's influence value, from all pairs."""
    residuals = compute_residuals(y, x, matrix)
    (r0, r1), (x0, x1) = ((values[y == 0], values[y == 1]) for values in (residuals, matrix))
    n0, n1, df = len(r0), len(r1), len(r0) - matrix.shape[1]
    sd, inverse = np.sqrt(r0 @ r0 / df), np.linalg.inv(x0.T @ x0)
    if adjustment == "normal":
        placements, densities = stats.norm.cdf(r1 / sd), stats.norm.pdf(r1 / sd)
        gradient = -densities @ x1 / n1 / sd
        direct = -np.mean(densities * r1 / sd) * (r0**2 - np.mean(r0**2)) / (2 * sd**2 * n0)
    else:
        pairs = r1[:, None] > r0
        placements, direct = pairs.mean(axis=1), (pairs.mean(axis=0) - pairs.mean()) / n0
        bandwidth = 1.84 * min(sd, stats.iqr(r0) / 1.34) * n0**-0.2
        densities = (abs(r1[:, None] - r0) <= bandwidth).mean(axis=1) / (2 * bandwidth)
        gradient = -densities @ (x1 - x0.mean(axis=0)) / n1
    negative = direct + x0 @ inverse @ gradient * r0 * (n0 - 1) / df
    positive = (placements - placements.mean()) / n1
    scaled = [negative * np.sqrt(n0 / (n0 - 1)), positive * np.sqrt(n1 / (n1 - 1))]
    return placements.mean(), np.concatenate(scaled)


@each_adjustment
def test_roc_auc_and_se_match_oracle(study, matrix, adjustment):
    auc, influence = compute_oracle(study.y.values, study.x.values, matrix, adjustment)
    estimate = fit_adjusted(study, adjustment=adjustment).auc_ci()
    assert (estimate.value, estimate.se) == pytest.approx((auc, np.linalg.norm(influence)))
    assert rw.auc("y", "x", covariates=COVARIATES, adjustment=adjustment, data=study) == (
        estimate.value
    )


@each_adjustment
def test_compare_paired_matches_oracle(study, matrix, adjustment):
    (first, a), (second, b) = (
        compute_oracle(study.y.values, study[name].values, matrix, adjustment)
        for name in ("x", "other")
    )
    options = {"covariates": COVARIATES, "adjustment": adjustment, "data": study}
    test = rw.compare_paired("y", "x", "other", method="delong", **options)
    assert test.statistic == pytest.approx((first - second) / np.linalg.norm(a - b))
    markers = rw.compare_markers("y", ["x", "other"], **options)
    assert markers.pairs.difference == pytest.approx([first - second])
    assert rw.auc("y", ["x", "other"], **options) == pytest.approx([first, second])


@each_adjustment
@pytest.mark.parametrize("measure", [{}, {"fpr": (0, 0.3)}, {"tpr": (0.6, 1)}])
def test_compare_paired_analytic_se_near_bootstrap(study, adjustment, measure):
    options = {"covariates": COVARIATES, "adjustment": adjustment, "data": study, **measure}
    analytic, bootstrap = (
        rw.compare_paired("y", "x", "other", method=method, n_resamples=400, rng=0, **options)
        for method in ("delong", "bootstrap")
    )
    assert analytic.difference.se == pytest.approx(bootstrap.difference.se, rel=0.15)


@pytest.mark.parametrize(
    ("adjustment", "auc", "se"), [("empirical", 0.657212, 0.014631), ("normal", 0.638109, 0.014726)]
)
def test_roc_matches_rocnreg(endosyn, adjustment, auc, se):
    """The AUCs are ROCnReg's; the standard errors lack the correction for degrees of freedom."""
    covariates = ["gender", "age", "product"]
    curve = rw.roc("cvd_idf", "bmi", covariates=covariates, adjustment=adjustment, data=endosyn)
    assert curve.auc == pytest.approx(auc, abs=5e-7)
    assert curve.auc_ci().se == pytest.approx(se, rel=3 / 2145)
    if adjustment == "empirical":
        assert curve.sensitivity_at(0.9) == pytest.approx(0.243126, abs=5e-7)


def test_roc_clustered_matches_psa_reference(reference):
    data = reference("caret_psa")
    unclustered, clustered = (
        rw.roc("status", np.log(data.total), covariates="age", cluster=cluster, data=data).auc_ci()
        for cluster in (None, "id")
    )
    assert clustered.value == pytest.approx(0.840467, abs=5e-7)
    assert unclustered.se == pytest.approx(0.017019, rel=1e-4)
    # The reference omits K / (K - 1) and the leverage factor, for about 70 clusters in each class.
    assert clustered.se == pytest.approx(0.033851, rel=1 / 70 / 2)


@each_adjustment
def test_roc_counts_equal_repeated_rows(study, adjustment):
    repeated = fit_adjusted(study.loc[study.index.repeat(study["count"])], adjustment=adjustment)
    counted = fit_adjusted(study, counts="count", adjustment=adjustment)
    for name in ("value", "se", "low", "high"):
        assert getattr(counted.auc_ci(), name) == pytest.approx(getattr(repeated.auc_ci(), name))
    assert counted.cutpoint().coefficients == pytest.approx(repeated.cutpoint().coefficients)


def test_roc_weighted_equals_curve_of_weighted_residuals(study, matrix):
    residuals = compute_residuals(study.y.values, study.x.values, matrix, study.weight.values)
    expected = rw.roc(study.y, residuals, sample_weight=study.weight)
    curve = fit_adjusted(study, sample_weight="weight")
    assert curve.tpr == pytest.approx(expected.tpr)
    assert curve.thresholds == pytest.approx(expected.thresholds, abs=1e-9)


@each_adjustment
def test_roc_weighted_clustered_se_near_bootstrap(study, adjustment):
    options = {"cluster": "site", "adjustment": adjustment}
    curve = fit_adjusted(study, sample_weight="weight", **options)
    bootstrap = curve.auc_ci(method="bootstrap", n_resamples=600, rng=0)
    assert curve.auc_ci().se == pytest.approx(bootstrap.se, rel=0.12)
    rescaled = fit_adjusted(study, sample_weight=1e4 * study.weight, **options)
    assert rescaled.auc_ci().low == pytest.approx(curve.auc_ci().low)


@given(st.integers(0, 2**32), st.floats(-12, 12), st.floats(-1e3, 1e3))
def test_roc_invariant_to_rescaled_covariate_with_ties(seed, exponent, shift):
    rng = np.random.default_rng(seed)
    y, stratum, x = np.repeat([0, 1], 8), np.tile([0.0, 1.0], 8), rng.integers(0, 4, 16)
    means = np.array([x[:8:2].mean(), x[1:8:2].mean()])
    expected = rw.auc(y, x - np.tile(means, 8))
    assert rw.auc(y, x, covariates=(stratum + shift) * 10**exponent) == expected


@each_adjustment
def test_roc_rescaled_covariate_changes_only_its_coefficient(study, adjustment):
    curve = fit_adjusted(study, adjustment=adjustment)
    rescaled = fit_adjusted(study.assign(age=1e9 * study.age), adjustment=adjustment)
    assert rescaled.coefficients == pytest.approx(
        curve.coefficients | {"age": curve.coefficients["age"] / 1e9}, rel=1e-9, abs=0
    )
    assert rescaled.auc_ci().low == pytest.approx(curve.auc_ci().low)
    first, second = (item.cutpoint_ci(n_resamples=100, rng=0) for item in (curve, rescaled))
    assert first.youden.low == pytest.approx(second.youden.low)


@each_adjustment
@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(
    ("criterion", "at_least"),
    [("youden", None), ("symmetry", None), ("min-specificity", 0.9), ("min-sensitivity", 0.9)],
)
def test_cutpoint_predict_reproduces_rates(
    study, matrix, adjustment, direction, criterion, at_least
):
    sign = 1 if direction == "higher" else -1
    data = study.assign(x=sign * study.x)
    curve = fit_adjusted(data, adjustment=adjustment, direction=direction)
    cutpoint = curve.cutpoint(criterion, at_least=at_least)
    thresholds = cutpoint.predict(data)
    assert thresholds == pytest.approx(matrix @ list(cutpoint.coefficients.values()))
    is_called = sign * data.x > sign * thresholds
    assert cutpoint.sensitivity == pytest.approx(is_called[data.y == 1].mean())
    specificity = 1 - is_called[data.y == 0].mean()
    if adjustment == "normal":
        specificity = stats.norm.cdf(sign * cutpoint.threshold / curve.residual_sd)
    assert cutpoint.specificity == pytest.approx(specificity)
    assert curve.rates(cutpoint.threshold) == pytest.approx((cutpoint.sensitivity, specificity))
    estimate = curve.cutpoint_ci(criterion, at_least=at_least, n_resamples=50, rng=0)
    assert estimate.threshold.low <= cutpoint.threshold <= estimate.threshold.high
    assert f"threshold = {cutpoint.formula}" in repr(estimate)


def test_cutpoint_normal_adjustment_maximizes_youden(study, matrix):
    curve = fit_adjusted(study, adjustment="normal")
    positive = compute_residuals(study.y.values, study.x.values, matrix)[study.y == 1]
    sensitivities = (positive >= positive[:, None]).mean(axis=1)
    youden = sensitivities + stats.norm.cdf(positive / curve.residual_sd) - 1
    assert curve.cutpoint().youden == pytest.approx(youden.max())
    assert np.trapezoid(curve.tpr, curve.fpr) == pytest.approx(curve.auc)


def test_cutpoint_formula_and_unseen_level():
    data = {"y": [0] * 4 + [1] * 2, "x": [1, 3, 11, 13, 5, 15], "sex": list("FFMMFM")}
    cutpoint = rw.roc("y", "x", covariates="sex", data=data).cutpoint()
    assert cutpoint.formula == "4 + 10 * [sex=M]"
    assert cutpoint.predict({"sex": ["M", "F"]}).tolist() == [14, 4]
    with pytest.raises(rw.InputError, match=r"'sex'.*'X'"):
        cutpoint.predict({"sex": "X"})


def test_roc_missing_covariate(study):
    incomplete = study.assign(age=study.age.mask(study.index < 5))
    with pytest.raises(rw.InputError, match=r"'age'.*5 missing"):
        fit_adjusted(incomplete)
    curve = fit_adjusted(incomplete, nan_policy="omit")
    assert (curve.auc, curve.n_dropped) == (fit_adjusted(study[5:]).auc, 5)


def test_compare_paired_available_rows(study):
    data = study.assign(other=study.other.mask(study.index < 30))
    options = {"covariates": COVARIATES, "nan_policy": "available", "data": data}
    test = rw.compare_paired("y", "x", "other", **options)
    expected = [fit_adjusted(study).auc, fit_adjusted(study[30:], "other").auc]
    assert [estimate.value for estimate in test.auc] == expected


def test_roc_level_in_one_class(study):
    def add_level(label):
        return study.assign(sex=study.sex.mask((study.y == label) & (study.index < 40), "X"))

    data = add_level(0)
    matrix = np.column_stack([np.ones(len(data)), data.age, data.sex == "M", data.sex == "X"])
    expected = rw.auc(data.y, compute_residuals(data.y.values, data.x.values, matrix))
    assert fit_adjusted(data).auc == expected
    with pytest.raises(rw.FitError, match=r"'X'.*'sex'.*negative subjects"):
        fit_adjusted(add_level(1))


def test_cutpoint_ci_rare_levels_name_the_covariates(study):
    is_rare = study.index == study.index[study.y == 0][0]
    curve = fit_adjusted(study.assign(sex=study.sex.mask(is_rare, "X")))
    with pytest.raises(rw.FitError, match="coefficients of covariates"):
        curve.cutpoint_ci(n_resamples=200, rng=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.assign(sex=2 * data.age), "'sex'.*linear combination"),
        (lambda data: data.assign(age=data.y), "'age'.*constant among the negative"),
        (lambda data: data.assign(x=data.x.mask(data.index == 3, np.inf)), "'x'.*infinite"),
        (lambda data: data.assign(x=pd.cut(data.x, 4)), "'x'.*ordered categories"),
        (lambda data: data.groupby(["y", "sex"]).head(1), "more than the 2 negative"),
    ],
)
def test_roc_invalid_data_raises(study, change, message):
    with pytest.raises(rw.InputError, match=message):
        fit_adjusted(change(study))


def test_roc_unsupported_options_raise(study):
    for function in (rw.roc, rw.auc):
        with pytest.raises(rw.InputError, match="only with covariates"):
            function(study.y.values, study.x.values, adjustment="normal")
    for method in ("binormal", "ordinal", "venkatraman"):
        with pytest.raises(rw.InputError, match="does not support covariates"):
            rw.compare_paired("y", "x", "other", method=method, covariates="age", data=study)
    for method in ("newcombe", "mann-whitney"):
        with pytest.raises(rw.InputError, match="method"):
            fit_adjusted(study).test_auc(method=method)
    with pytest.raises(rw.FitError, match="no residual variance"):
        fit_adjusted(study.assign(x=2 * study.age + study.y), adjustment="normal")


@each_adjustment
def test_roc_results_pickle_and_ignore_threads(study, adjustment, at_each_thread_count):
    curve = fit_adjusted(study, adjustment=adjustment)
    first, *others = at_each_thread_count(lambda: curve.cutpoint_ci(n_resamples=300, rng=1))
    assert others == [first, first]
    for item in (curve, curve.cutpoint(), first):
        assert pickle.loads(pickle.dumps(item)) == item
        assert "age" in json.dumps(item.to_dict(), allow_nan=False)


def test_auc_ci_allows_for_ties_that_an_irrelevant_covariate_breaks():
    """The estimate is about 0.08 from the true 0.5 at any sample size."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 3000)
    x, age = rng.integers(0, 4, len(y)), rng.normal(1.5 * y)
    estimate = rw.roc(y, x, covariates=age).auc_ci()
    assert abs(estimate.value - 0.5) > 0.05
    assert estimate.low < 0.5 < estimate.high


def test_roc_censored_marker_and_survival_outcome_raise(study):
    censored = rw.CensoredScores(study.x.clip(2), below=study.x < 2)
    outcome = rw.SurvivalOutcome(study.weight, study.y, horizon=2)
    for function in (rw.roc, rw.auc):
        with pytest.raises(rw.InputError, match="detection limit"):
            function(study.y, censored, covariates=study.age)
        with pytest.raises(rw.InputError, match="does not support covariates"):
            function(outcome, study.x, covariates=study.age)


def test_compare_paired_other_estimators_reject_covariates(study):
    with pytest.raises(rw.InputError, match="does not support covariates"):
        rw.compare_paired("y", "x", "other", folds="count", covariates="age", data=study)


def test_plot_roc_labels_the_cutpoint_as_an_offset(study):
    from matplotlib.figure import Figure

    ax = fit_adjusted(study).plot(Figure().subplots(), cutpoint=True)
    assert any(
        "> expected +" in text.get_text()
        for text in ax.findobj(lambda item: hasattr(item, "get_text"))
    )
