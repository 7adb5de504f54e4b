"""Logistic scores and nested models."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import rocwise as rw


def generate_sample(seed=0, row_count=200):
    rng = np.random.default_rng(seed)
    y = rng.permutation(row_count) < 0.4 * row_count
    frame = pd.DataFrame({"a": rng.normal(y), "b": rng.normal(50 - 4 * y, 10)})
    return y, frame.assign(site=rng.choice(["north", "east", "west"], row_count))


def encode(frame):
    return pd.get_dummies(frame, drop_first=True).to_numpy(float)


def create_model():
    return LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-13)


def fit_oracle(y, frame, weights=None):
    """Return the coefficients, deviance, inverse information and each row's influence."""
    weights = np.ones(len(y)) if weights is None else weights
    model = create_model().fit(encode(frame), y, weights)
    matrix, p = np.c_[np.ones(len(y)), encode(frame)], model.predict_proba(encode(frame))[:, 1]
    inverse = np.linalg.inv(matrix.T * weights * p * (1 - p) @ matrix)
    deviance = 2 * log_loss(y, p, sample_weight=weights, normalize=False)
    influence = (matrix.T * weights * (y - p)).T @ inverse
    return np.r_[model.intercept_, model.coef_[0]], deviance, inverse, influence


def test_combine_markers_matches_cvauc_manual(reference):
    data = reference("admissions")
    names = ["quant", "verbal", "gpa", "toptier", "research"]
    for method, se in {"cvauc": 0.01620238, "ledell": 0.0161926, "delong": 0.018122}.items():
        combined = rw.combine_markers("Y", names, folds="fold", method=method, data=data)
        assert combined.auc.value == pytest.approx(0.9046473, abs=5e-8)
        assert combined.auc.se == pytest.approx(se, abs=5 * 10.0 ** (1 - len(str(se))))
    assert combined.apparent_auc == pytest.approx(0.908071, abs=5e-7)


def test_combine_markers_matches_scikit_learn():
    y, frame = generate_sample()
    combined = rw.combine_markers(y, frame, rng=0)
    coefficients, deviance, inverse, _ = fit_oracle(y, frame)
    table, se = combined.coefficients, np.sqrt(inverse.diagonal())
    assert table.term.tolist() == ["intercept", "a", "b", "site=north", "site=west"]
    assert table.coefficient == pytest.approx(coefficients)
    assert table.se == pytest.approx(se)
    assert table.odds_ratio_low[1:] == pytest.approx(np.exp(coefficients - 1.959964 * se)[1:])
    assert table.pvalue == pytest.approx(2 * stats.norm.sf(abs(coefficients / se)), rel=1e-5)
    assert combined.log_likelihood == pytest.approx(-deviance / 2)
    scores = coefficients[0] + encode(frame) @ coefficients[1:]
    assert combined.predict(frame) == pytest.approx(scores, abs=1e-8)
    assert combined.apparent_auc == pytest.approx(roc_auc_score(y, scores))
    folds = combined.out_of_fold.fold
    expected = cross_val_predict(
        create_model(), encode(frame), y, cv=PredefinedSplit(folds), method="decision_function"
    )
    assert combined.out_of_fold.score == pytest.approx(expected, abs=1e-8)
    fold_aucs = [roc_auc_score(y[folds == k], expected[folds == k]) for k in range(10)]
    assert combined.auc.value == pytest.approx(np.mean(fold_aucs))


def test_combine_markers_formula_reproduces_score():
    y, frame = generate_sample()
    frame = frame.assign(b=frame.b + 1e7)
    combined = rw.combine_markers(y, frame, rng=0)
    formula = combined.formula.replace("[site=", "(site=='").replace("]", "')")
    assert frame.eval(formula).score.to_numpy() == pytest.approx(combined.predict(frame), abs=1e-3)


@pytest.mark.parametrize("scale", [1e-200, -3, 1e200])
def test_combine_markers_invariant_to_rescaling(scale):
    y, frame = generate_sample()
    expected = rw.combine_markers(y, frame, rng=0)
    actual = rw.combine_markers(y, frame.assign(b=frame.b * scale), rng=0)
    assert actual.auc.to_dict() == pytest.approx(expected.auc.to_dict())
    assert actual.coefficients.se * [1, 1, abs(scale), 1, 1] == pytest.approx(
        expected.coefficients.se
    )


@pytest.mark.parametrize("option", [None, "sample_weight", "cluster"])
def test_logistic_functions_counts_equal_repeated_rows(option):
    y, frame = generate_sample(1, 90)
    counts = np.arange(len(y)) * 7 % 13
    data = frame.round().assign(y=y, other=np.arange(len(y)) // 3 + 1)
    repeated, options = data.loc[data.index.repeat(counts)], {option: "other"} if option else {}
    results = []
    for source in ({"data": data, "counts": counts}, {"data": repeated}):
        combined = rw.combine_markers("y", list(frame), rng=3, **source, **options)
        test = rw.compare_nested_models("y", "a", ["b", "site"], rng=3, **source, **options)
        auc, gain = combined.auc, test.difference
        results.append([auc.value, auc.low, *combined.coefficients.low, test.pvalue, gain.high])
    assert results[0] == pytest.approx(results[1])


def test_combine_markers_with_weights_gives_sandwich_errors():
    y, frame = generate_sample(2)
    weights = np.random.default_rng(0).uniform(1, 4, len(y))
    coefficients, _, _, influence = fit_oracle(y, frame, weights)
    sizes = np.where(y, y.sum(), (~y).sum())
    se = np.sqrt(sizes / (sizes - 1) @ influence**2)
    for scale in (1, 1e-9):
        table = rw.combine_markers(y, frame, sample_weight=scale * weights, rng=0).coefficients
        assert np.r_[table.coefficient, table.se] == pytest.approx(np.r_[coefficients, se])


@given(st.integers(0, 10**6), st.integers(2, 10), st.sampled_from([None, 1, 3, 8]))
def test_combine_markers_folds_are_stratified_and_keep_clusters(seed, fold_count, cluster_size):
    y, frame = generate_sample(seed, 157)
    cluster = None if cluster_size is None else np.arange(len(y)) // cluster_size
    combined = rw.combine_markers(y, frame.a, n_folds=fold_count, cluster=cluster, rng=seed)
    folds = combined.out_of_fold.fold
    for rows in (y, ~y):
        units = np.arange(len(y)) if cluster is None else cluster
        unit_counts = [len(set(units[rows & (folds == fold)])) for fold in range(fold_count)]
        assert max(unit_counts) - min(unit_counts) <= 1
    assert len(set(zip(units, folds, strict=True))) == len(set(units))


def test_combine_markers_folds_are_uniformly_random():
    y, marker = np.arange(8) < 4, [1, 4, 6, 7, 2, 3, 5, 8]
    draws = [rw.combine_markers(y, marker, n_folds=2, rng=seed) for seed in range(180)]
    frequencies = pd.Series([tuple(draw.out_of_fold.fold[:4]) for draw in draws]).value_counts()
    assert len(frequencies) == 6
    assert stats.chisquare(frequencies).pvalue > 0.001


def test_combine_markers_ties_scores_for_zero_coefficient():
    # Each fold has a log odds ratio of exactly 0, so only rounding errors could order the scores.
    marker, y = np.tile([0.1, 0.1, 0.1, 0.7, 0.7, 0.7], 9), np.tile([1, 0, 0], 18)
    combined = rw.combine_markers(y, marker, folds=np.arange(54) // 18)
    assert combined.auc.value == combined.apparent_auc == 0.5


def test_combine_markers_with_separation_in_training_set_uses_limit():
    y, folds = np.arange(40) >= 20, np.arange(40) % 4
    marker = np.r_[25.5, np.arange(1, 40)]
    combined = rw.combine_markers(y, {"psa": marker}, folds=folds)
    assert combined.auc.value == rw.estimate_cv_auc(y, marker, folds=folds).value
    assert "1 of 4 training sets" in combined.auc.note
    assert "'psa') separates" in combined.auc.note


def test_combine_markers_accepts_level_absent_from_training_set():
    y, frame = generate_sample(3)
    folds = np.arange(len(y)) % 4
    frame.loc[(folds == 0) & (frame.index < 60), "site"] = "rare"
    combined, is_test = rw.combine_markers(y, frame, folds=folds), folds == 0
    rows = is_test & (frame.site != "rare")
    expected = rw.combine_markers(y[~is_test], frame[~is_test], rng=0).predict(frame[rows])
    assert combined.out_of_fold.score[rows] == pytest.approx(expected, abs=1e-4)


def test_logistic_functions_name_invalid_column():
    y, frame = generate_sample(4)
    level = np.where(y & (frame.a > 1.5), "rare", frame.site)
    for values, message in ((y + 0.0, "separates"), (level, "separates"), (2 * frame.a, "is a")):
        with pytest.raises(rw.FitError, match=rf"markers \(column 'bad'\) {message}"):
            rw.combine_markers(y, frame[["a", "b"]].assign(bad=values))
        with pytest.raises(rw.FitError, match=rf"added \(column 'bad'\) {message}"):
            rw.compare_nested_models(y, frame[["a", "b"]], {"bad": values})
    with pytest.raises(ValueError, match="positive subjects, 80; pass n_folds=80"):
        rw.combine_markers(y, frame, n_folds=81)
    with pytest.raises(ValueError, match="rng applies to random folds"):
        rw.combine_markers(y, frame, folds=frame.site, rng=0)
    with pytest.raises(ValueError, match="survival outcome"):
        rw.combine_markers(rw.SurvivalOutcome(frame.b, y, horizon=50), frame)


def test_combine_markers_with_missing_values():
    y, frame = generate_sample(5)
    frame.loc[0, "a"], frame.loc[1, "site"] = np.nan, None
    combined = rw.combine_markers(y, frame, nan_policy="omit", rng=0)
    expected = rw.combine_markers(y[2:], frame[2:], rng=0)
    assert (combined.auc.value, combined.n_dropped) == (expected.auc.value, 2)
    assert combined.out_of_fold.row.tolist() == list(range(2, 200))
    scores = combined.predict(frame, nan_policy="propagate")
    np.testing.assert_array_equal(scores, np.r_[np.nan, np.nan, expected.predict(frame[2:])])
    with pytest.raises(ValueError, match=r"'a'\) has a missing"):
        combined.predict(frame)


def test_compare_nested_models_matches_scikit_learn():
    y, frame = generate_sample(6)
    test = rw.compare_nested_models(y, base=frame[["a"]], added=frame[["b", "site"]], rng=1)
    statistic = fit_oracle(y, frame[["a"]])[1] - fit_oracle(y, frame)[1]
    assert (test.statistic, test.df) == pytest.approx((statistic, 3))
    assert test.pvalue == pytest.approx(stats.chi2.sf(statistic, 3))
    full, base = (rw.combine_markers(y, columns, rng=1).auc for columns in (frame, frame.a))
    assert test.auc == (full, base)
    assert test.difference.value == pytest.approx(full.value - base.value)


def test_compare_nested_models_with_weights_matches_rao_scott():
    y, frame = generate_sample(7)
    weights, sizes = np.linspace(10, 40, len(y)), np.where(y, y.sum(), (~y).sum())
    _, deviance, inverse, influence = fit_oracle(y, frame, weights)
    sandwich = influence.T * sizes / (sizes - 1) @ influence
    effects = np.linalg.eigvals(np.linalg.inv(inverse[2:, 2:]) @ sandwich[2:, 2:]).real
    statistic = (fit_oracle(y, frame[["a"]], weights)[1] - deviance) / effects.sum()
    df = effects.sum() ** 2 / (effects**2).sum()
    test = rw.compare_nested_models(y, frame.a, frame[["b", "site"]], sample_weight=weights, rng=0)
    assert (test.statistic / test.df, test.df) == pytest.approx((statistic, df))
    assert test.pvalue == pytest.approx(stats.f.sf(statistic, df, test.denominator_df))


def test_compare_nested_models_with_duplicated_rows_as_clusters_keeps_statistic():
    y, frame = generate_sample(8)
    data = frame.assign(y=y, id=frame.index)
    expected, actual = (
        rw.compare_nested_models("y", "a", "b", cluster="id", data=rows, rng=0)
        for rows in (data, data.loc[data.index.repeat(4)])
    )
    assert actual.statistic == pytest.approx(expected.statistic)


def test_logistic_results_pickle_and_print():
    y, frame = generate_sample(9)
    combined = rw.combine_markers(y, frame, rng=0)
    for result in (combined, rw.compare_nested_models(y, frame.a, frame.site, rng=0)):
        assert pickle.loads(pickle.dumps(result)) == result
        json.dumps(result.to_dict(), allow_nan=False)
        assert "cross-validated AUC" in repr(result)
    [line] = [line for line in repr(combined).splitlines() if "apparent" in line]
    assert line.startswith("cross-validated AUC")
    assert (pickle.loads(pickle.dumps(combined)).predict(frame) == combined.predict(frame)).all()


def test_combine_markers_independent_of_thread_count(at_each_thread_count):
    y, frame = generate_sample(10, 50_000)
    first, *others = at_each_thread_count(lambda: rw.combine_markers(y, frame, n_folds=2, rng=0))
    assert others == [first, first]
