import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rocwise as rw

POINT, ROW = {"age": 60, "sex": "M"}, np.array([1, 60, 1])
each_model = pytest.mark.parametrize("model", ["normal", "empirical", "ordinal"])


def fit_model(data, model="normal", **options):
    marker = "rating" if model == "ordinal" else "x"
    return rw.fit_roc_regression(
        "y", marker, covariates=["age", "sex"], model=model, data=data, **options
    )


def fit_classes(study, matrix):
    """The coefficients, residuals, residual variance and inverse cross-products of each class."""
    for label in (0, 1):
        rows, x = matrix[study.y == label], study.x[study.y == label].values
        beta = np.linalg.lstsq(rows, x)[0]
        residuals = x - rows @ beta
        yield beta, residuals, residuals @ residuals / (len(x) - 3), np.linalg.inv(rows.T @ rows)


def compute_rating_log_likelihoods(parameters, study, matrix):
    """Of each row, with the parameters in the order of the coefficient table."""
    y = study.y.values
    means = matrix[:, 1:] @ parameters[:2] + y * (matrix @ parameters[2:5])
    boundaries = np.r_[-np.inf, parameters[6:], np.inf]
    lower, upper = (
        stats.norm.cdf(boundaries[study.rating - shift], means, np.exp(parameters[5] * y))
        for shift in (1, 0)
    )
    return np.log(upper - lower)


def differentiate(function, point, steps):
    offsets = np.diag(steps)
    differences = [function(point + offset) - function(point - offset) for offset in offsets]
    return np.array(differences) / (2 * steps.reshape(-1, *[1] * np.ndim(differences[0])))


def test_normal_model_matches_least_squares(study, matrix):
    (b0, r0, v0, h0), (b1, r1, v1, h1) = fit_classes(study, matrix)
    model = fit_model(study)
    table, errors = model.coefficients, np.sqrt(np.diag(v0 * h0))
    assert table.estimate == pytest.approx([*b0, *(b1 - b0), np.log(v1 / v0) / 2])
    assert table.se[:6] == pytest.approx([*errors, *np.sqrt(np.diag(v0 * h0 + v1 * h1))])
    assert table.pvalue[:3] == pytest.approx(2 * stats.t.sf(abs(b0 / errors), len(r0) - 3))
    expected = sum(stats.norm.logpdf(r, 0, r.std()).sum() for r in (r0, r1))
    assert model.log_likelihood == pytest.approx(expected)

    variance = v0 + v1
    deviate = ROW @ (b1 - b0) / np.sqrt(variance)
    by_sds = deviate**2 * (v0**2 / (len(r0) - 3) + v1**2 / (len(r1) - 3)) / (2 * variance**2)
    se = np.sqrt(ROW @ (v0 * h0 + v1 * h1) @ ROW / variance + by_sds)
    estimate = model.predict_curve(POINT).auc_ci()
    expected = stats.norm.cdf(deviate + se * stats.norm.ppf([0.5, 0.025, 0.975]))
    assert [estimate.value, estimate.low, estimate.high] == pytest.approx(expected)


def test_empirical_model_equals_curve_of_shifted_residuals(study, matrix):
    scores = [ROW @ beta + residuals for beta, residuals, *_ in fit_classes(study, matrix)]
    expected = rw.roc(np.repeat([0, 1], [*map(len, scores)]), np.concatenate(scores))
    model = fit_model(study, "empirical")
    curve = model.predict_curve(POINT)
    assert (curve.auc, model.log_likelihood) == (expected.auc, None)
    assert curve.cutpoint().threshold == pytest.approx(expected.cutpoint().threshold)


@pytest.mark.parametrize(
    ("age", "auc", "se", "threshold"),
    [(30, 0.898770, 0.089862, 27.6334), (60, 0.637750, 0.059117, 30.6508)],
)
def test_normal_model_matches_rocnreg(endosyn, age, auc, se, threshold):
    covariates = ["gender", "age", "product"]
    model = rw.fit_roc_regression("cvd_idf", "bmi", covariates=covariates, data=endosyn)
    curve = model.predict_curve({"gender": "Women", "age": age, "product": age})
    assert curve.auc == pytest.approx(auc, abs=5e-7)
    assert curve.auc_ci().se / stats.norm.pdf(stats.norm.ppf(auc)) == pytest.approx(se, abs=1e-6)
    assert curve.cutpoint().threshold == pytest.approx(threshold, abs=5e-5)


def test_ordinal_model_matches_r_ordinal(reference):
    data = reference("ultrasound")
    model = rw.fit_roc_regression("d", "y", covariates="type", model="ordinal", data=data)
    table = model.coefficients
    assert table.term[:4].tolist() == ["type", "positive", "positive:type", "log SD ratio"]
    assert table.estimate[:4] == pytest.approx([0.52539, 2.53938, -0.75954, 0.73388], abs=5e-6)
    assert (table.se[1], model.log_likelihood) == pytest.approx((0.70368, -111.99812), abs=5e-6)


def test_ordinal_model_matches_numeric_derivatives(study, matrix):
    model = fit_model(study, "ordinal")
    estimates, steps = model.coefficients.estimate, 1e-4 * model.coefficients.se

    def compute_rows(parameters):
        return compute_rating_log_likelihoods(parameters, study, matrix)

    def compute_score(parameters):
        return differentiate(compute_rows, parameters, steps).sum(axis=1)

    assert compute_rows(estimates).sum() == pytest.approx(model.log_likelihood)
    covariance = np.linalg.inv(-differentiate(compute_score, estimates, steps))
    errors = np.sqrt(np.diag(covariance))
    assert abs(covariance @ compute_score(estimates) / errors).max() < 1e-5
    assert model.coefficients.se == pytest.approx(errors, rel=1e-3)

    # With a cluster for each row, the sandwich has the factors n / (n - 1) and 89 / 87.
    sizes = np.where(study.y == 1, 90, 130)
    influence = covariance @ differentiate(compute_rows, estimates, steps)
    robust = np.sqrt(influence**2 @ (sizes / (sizes - 1))) * 89 / 87
    clustered = fit_model(study, "ordinal", cluster=study.index.values)
    assert clustered.coefficients.se == pytest.approx(robust, rel=1e-3)

    negative, sd = ROW[1:] @ estimates[:2], np.exp(estimates[5])
    difference, curve = ROW @ estimates[2:5], model.predict_curve(POINT)
    assert curve.auc == pytest.approx(stats.norm.cdf(difference / np.hypot(1, sd)))
    sensitivities = stats.norm.sf(estimates[6:], negative + difference, sd)
    youden = sensitivities + stats.norm.cdf(estimates[6:], negative) - 1
    cutpoint = curve.cutpoint()
    assert (cutpoint.threshold, cutpoint.youden) == pytest.approx(
        (youden.argmax() + 1.5, youden.max())
    )


def test_ordinal_model_many_rows_equal_counts(study, at_each_thread_count):
    """Enough rows for the pilot fit and for several chunks."""
    counts = 80 * study["count"]
    repeated = study.loc[study.index.repeat(counts)]
    first, *others = at_each_thread_count(lambda: fit_model(repeated, "ordinal"))
    assert others == [first, first]
    expected = fit_model(study, "ordinal", counts=counts)
    assert first.coefficients.estimate == pytest.approx(expected.coefficients.estimate)


def test_ordinal_model_weighted_maximizes_weighted_likelihood(study, matrix):
    estimates = fit_model(study, "ordinal", sample_weight="weight").coefficients.estimate
    score = differentiate(
        lambda values: study.weight @ compute_rating_log_likelihoods(values, study, matrix),
        estimates,
        np.full(len(estimates), 1e-6),
    )
    assert abs(score).max() < 1e-3


@each_model
@pytest.mark.parametrize("design", [{}, {"sample_weight": "weight", "cluster": "site"}])
def test_predict_curve_se_near_bootstrap(study, model, design):
    curve = fit_model(study, model, **design).predict_curve({"age": 63, "sex": "F"})
    bootstrap = curve.auc_ci(method="bootstrap", n_resamples=500, rng=0)
    assert curve.auc_ci().se == pytest.approx(bootstrap.se, rel=0.13)
    cutpoint = curve.cutpoint_ci(method="bootstrap", n_resamples=100, rng=0)
    assert cutpoint.threshold.low <= cutpoint.threshold.value <= cutpoint.threshold.high
    low = curve.auc_ci().low
    assert curve.test_auc(null_value=low).pvalue == pytest.approx(0.05)


@each_model
def test_fit_counts_equal_repeated_rows(study, model):
    counted = fit_model(study, model, counts="count")
    repeated = fit_model(study.loc[study.index.repeat(study["count"])], model)
    assert counted.coefficients.low == pytest.approx(repeated.coefficients.low)
    assert counted.log_likelihood == pytest.approx(repeated.log_likelihood)
    first, second = (item.predict_curve(POINT).auc_ci().low for item in (counted, repeated))
    assert first == pytest.approx(second)


@each_model
def test_fit_invariant_to_scales(study, model):
    expected = fit_model(study, model, sample_weight="weight")
    rescaled = study.assign(age=1e-9 * study.age, weight=1e-8 * study.weight)
    actual = fit_model(rescaled, model, sample_weight="weight")
    factors = [1e9 if "age" in term else 1 for term in actual.coefficients.term]
    assert actual.coefficients.estimate == pytest.approx(factors * expected.coefficients.estimate)
    assert actual.coefficients.pvalue == pytest.approx(expected.coefficients.pvalue)
    assert actual.log_likelihood == pytest.approx(expected.log_likelihood)
    low = actual.predict_curve(POINT | {"age": 60e-9}).auc_ci().low
    assert low == pytest.approx(expected.predict_curve(POINT).auc_ci().low)


@each_model
def test_fit_lower_direction_mirrors_thresholds(study, model):
    higher = fit_model(study, model)
    lower = fit_model(study.assign(x=-study.x, rating=-study.rating), model, direction="lower")
    assert lower.coefficients.estimate[:5] == pytest.approx(-higher.coefficients.estimate[:5])
    first, second = (
        item.predict_curve(POINT).cutpoint_ci(n_resamples=100, rng=0) for item in (higher, lower)
    )
    assert second.threshold.value == pytest.approx(-first.threshold.value)
    assert second.threshold.low == pytest.approx(-first.threshold.high)
    assert second.youden.low == pytest.approx(first.youden.low)


def test_ordinal_model_accepts_ordered_categories(study):
    labels = pd.Categorical.from_codes(study.rating - 1, list("edcba"), ordered=True)
    expected, actual = (
        fit_model(data, "ordinal").predict_curve(POINT).cutpoint_ci(n_resamples=100, rng=0)
        for data in (study, study.assign(rating=labels))
    )
    for name in ("value", "low", "high"):
        index = int(getattr(expected.threshold, name)) - 1
        assert getattr(actual.threshold, name) == "edcba"[index]
    assert actual.sensitivity == expected.sensitivity


@each_model
def test_fit_and_predict_errors_name_the_column(study, model):
    with pytest.raises(rw.FitError, match=r"'sex'.*linear combination"):
        fit_model(study.assign(sex=1 - 3 * study.age), model)
    with pytest.raises(rw.FitError, match=r"'X'.*'sex'.*positive subjects"):
        fit_model(study.assign(sex=study.sex.mask((study.y == 0) & (study.index < 30), "X")), model)
    fitted = fit_model(study, model)
    with pytest.raises(rw.InputError, match=r"'sex'.*'X'"):
        fitted.predict_curve(POINT | {"sex": "X"})
    with pytest.raises(rw.InputError, match="'age'"):
        fitted.predict_curve({"sex": "F"})
    with pytest.raises(rw.InputError, match="one subject"):
        fitted.predict_curve(study)
    assert "age is outside" in repr(fitted.predict_curve(POINT | {"age": 120}))
    assert "outside" not in repr(fitted.predict_curve(POINT))


@pytest.mark.parametrize(
    ("compute_ratings", "message"),
    [
        (lambda data: data.rating.mask((data.y == 1) & (data.sex == "M"), 5), "'sex'"),
        (lambda data: data.rating.mask((data.y == 0) & (data.sex == "F"), 1), "'sex'"),
        (lambda data: np.digitize(data.age, [48, 58]), "'age'"),
        (lambda data: data.rating + 10 * data.y, "no finite"),
        (lambda data: data.rating > 2, "from 3 to 200"),
        (lambda data: data.x, "from 3 to 200"),
    ],
)
def test_ordinal_model_without_maximum_raises(study, compute_ratings, message):
    with pytest.raises(rw.FitError, match=message):
        fit_model(study.assign(rating=compute_ratings(study)), "ordinal")


@each_model
def test_results_pickle_round_trip(study, model):
    fitted = fit_model(study, model)
    for item in (fitted, fitted.predict_curve(POINT)):
        assert pickle.loads(pickle.dumps(item)) == item
        assert "age" in json.dumps(item.to_dict(), allow_nan=False)


@each_model
def test_plot_covariate_draws_predictions(study, model):
    from matplotlib.figure import Figure

    fitted = fit_model(study, model)
    top, bottom = fitted.plot("age", axes=Figure().subplots(2), n_resamples=20, rng=0)
    assert [line.get_label() for line in top.lines[:2]] == ["sex = F", "sex = M"]
    age, auc = top.lines[1].get_xydata()[3]
    curve = fitted.predict_curve({"age": age, "sex": "M"})
    assert auc == curve.auc
    offset = 1 if model == "ordinal" else 0
    assert bottom.lines[1].get_ydata()[3] + offset == curve.cutpoint().threshold

    top, _ = fitted.plot("sex", at={"age": 60}, axes=Figure().subplots(2), n_resamples=20, rng=0)
    assert top.lines[0].get_ydata()[1] == fitted.predict_curve(POINT).auc
    with pytest.raises(rw.InputError, match="'height'"):
        fitted.plot("age", at={"height": 1})


@pytest.mark.parametrize("model", ["normal", "empirical", "ordinal"])
def test_compare_independent_rejects_curves_of_one_model(study, model):
    fit = rw.fit_roc_regression("y", "rating", covariates=["age"], model=model, data=study)
    with pytest.raises(rw.InputError, match="not independent"):
        rw.compare_independent(fit.predict_curve({"age": 50}), fit.predict_curve({"age": 60}))
