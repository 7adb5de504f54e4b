import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.oracles import (
    Y,
    average_covariances,
    build_long_frame,
    compute_f_test,
    compute_jackknife,
    generate_ratings,
)
from scipy import special, stats

import rocwise as rw

SMALL_Y = [0, 0, 0, 1, 1, 1]
SMALL_RATINGS = [1, 2, 4, 3, 4, 5, 1, 3, 2, 2, 5, 4]


def remove_readings(ratings, design):
    modality, reader, case = np.indices(ratings.shape)
    is_absent = {
        "missing": np.random.default_rng(1).random(ratings.shape) < 0.15,
        "split-plot": reader % 2 != case % 2,
        "cases within modality": modality % 2 != case % 2,
        "readers within modality": modality != reader % 2,
        "partly nested": (modality == 0) & (reader == 0),
    }[design]
    return np.where(is_absent, np.nan, ratings)


def build_standalone_frame(ratings):
    """The last modality becomes a model, with the first reader's scores."""
    names = [*("CT", "MR")[: len(ratings) - 1], "AI"]
    frame = build_long_frame(ratings, names)
    frame = frame[(frame.modality != "AI") | (frame.reader == 0)]
    return frame.assign(reader=frame.reader.where(frame.modality != "AI").astype("Int64"))


@pytest.mark.parametrize("modalities", [2, 3])
@pytest.mark.parametrize("design", ["missing", "split-plot", "cases within modality"])
def test_compare_readers_incomplete_matches_naive_jackknife(compare, design, modalities):
    ratings = remove_readings(generate_ratings(0, modalities), design)
    frame = build_long_frame(ratings)
    actual = compare(frame, nan_policy="available")
    values, covariances = compute_jackknife(ratings)
    assert actual.by_reader["auc"] == pytest.approx(values.ravel())
    assert actual.components[2:] == pytest.approx(average_covariances(covariances), abs=1e-15)
    assert (actual.statistic, actual.df[1]) == pytest.approx(compute_f_test(ratings))
    assert compare(frame.dropna(), nan_policy="available").pvalue == actual.pvalue
    counts = actual.n_readings, actual.n_dropped_readings, actual.n_dropped
    assert counts == (np.isfinite(ratings).sum(), np.isnan(ratings).sum(), 0)
    assert actual.design == "incomplete"


def test_compare_readers_nested_readers_match_naive_jackknife(compare):
    ratings = generate_ratings(5, readers=6)
    frame = build_long_frame(remove_readings(ratings, "readers within modality"))
    actual = compare(frame, nan_policy="available")
    values, covariances = compute_jackknife(np.array([ratings[0, ::2], ratings[1, 1::2]]))
    cov2 = average_covariances(covariances)[2]
    terms, shared = values.var(axis=1, ddof=1) / 3, 2 * (cov2 - covariances[0, :, 1].mean())
    assert shared > 0
    variance = terms.sum() + shared
    assert actual.pairs["se"][0] ** 2 == pytest.approx(variance)
    assert actual.df[1] == pytest.approx(variance**2 / (terms**2 / 2).sum())
    assert (actual.design, len(actual.reader_differences)) == ("nested", 0)


def test_compare_readers_partly_nested_uses_every_reader(compare):
    ratings = generate_ratings(2)
    frame = build_long_frame(remove_readings(ratings, "partly nested"))
    actual = compare(frame, nan_policy="available", cases="fixed")
    first, second = compute_jackknife(ratings)[0]
    assert actual.pairs["difference"][0] == pytest.approx(first[1:].mean() - second.mean())
    variance = 3 * (first[1:] / 3 - second[1:] / 4).var(ddof=1) + second.var(ddof=1) / 16
    assert actual.pairs["se"][0] ** 2 == pytest.approx(variance)
    assert actual.reader_differences["reader"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("options", [{}, {"readers": "fixed"}, {"cases": "fixed"}])
@pytest.mark.parametrize("seed", range(3))
def test_compare_readers_standalone_equals_copied_model(compare, seed, options):
    ratings = generate_ratings(seed)
    ratings[1] = ratings[1, 0]
    actual = compare(build_standalone_frame(ratings), standalone="AI", **options)
    expected = compare(build_long_frame(ratings), **options)
    assert actual.modalities == ("CT", "AI")
    for name in ("difference", "low", "high", "pvalue"):
        assert actual.pairs[name] == pytest.approx(expected.pairs[name])
    assert (actual.statistic, *actual.df) == pytest.approx((expected.statistic, *expected.df))
    assert actual.components == pytest.approx(expected.components)
    model = rw.roc(Y, ratings[1, 0]).auc_ci()
    assert (actual.auc[1].low, actual.auc[1].high) == pytest.approx((model.low, model.high))
    assert compare(build_long_frame(ratings), standalone="MR", **options).pvalue == actual.pvalue


def test_compare_readers_standalone_with_two_modalities_tests_each_pair(compare):
    frame = build_standalone_frame(generate_ratings(3, modalities=3))
    actual = compare(frame, standalone="AI")
    expected = [
        compare(frame[frame.modality != "AI"]).pvalue,
        *(compare(frame[frame.modality != x], standalone="AI").pvalue for x in ("MR", "CT")),
    ]
    assert actual.pairs["pvalue"] == pytest.approx(expected)
    assert actual.pvalue == pytest.approx(min(3 * min(expected), 1))


def test_compare_readers_standalone_small_study():
    ratings = [*SMALL_RATINGS, 0.1, 0.2, 0.6, 0.5, 0.8, 0.9]
    factors = {"reader": np.repeat(["R1", "R2", "model"], 6), "case": [*range(6)] * 3}
    modality = ["A"] * 12 + ["AI"] * 6
    actual = rw.compare_readers(SMALL_Y * 3, ratings, modality=modality, standalone="AI", **factors)
    assert [item.value for item in actual.auc] == pytest.approx([5 / 6, 8 / 9])
    assert actual.pairs["low"][0] < -1 / 18 < actual.pairs["high"][0]
    by_reader = rw.compare_readers(SMALL_Y * 3, ratings, standalone="model", **factors)
    assert 0 < by_reader.pvalue == actual.pvalue < 1
    with pytest.raises(rw.InputError, match='pass standalone="AI"'):
        rw.compare_readers(SMALL_Y * 3, ratings, modality=modality, **factors)


@pytest.mark.parametrize("options", [{}, {"readers": "fixed"}, {"cases": "fixed"}])
def test_compare_readers_identical_modalities_have_zero_error(options):
    modality, reader, case = np.indices((2, 2, 6)).reshape(3, -1)
    factors = {"modality": modality, "reader": reader, "case": case}
    actual = rw.compare_readers(SMALL_Y * 4, SMALL_RATINGS * 2, **factors, **options)
    assert [actual.pairs[name][0] for name in ("difference", "low", "high", "se")] == [0] * 4
    assert actual.pvalue == 1


def test_compare_readers_one_modality_matches_naive_jackknife(compare):
    ratings = generate_ratings(4, modalities=1)
    actual = compare(
        build_long_frame(ratings), modality=None, null_value=0.7, alternative="greater"
    )
    values, covariances = compute_jackknife(ratings)
    error = values.var(ddof=1) + 4 * max(average_covariances(covariances)[2], 0)
    se, df = math.sqrt(error / 4), 3 * error**2 / values.var(ddof=1) ** 2
    assert (actual.auc[0].se, actual.df[1]) == pytest.approx((se, df))
    assert actual.pvalue == pytest.approx(stats.t.sf((values.mean() - 0.7) / se, df))
    assert len(actual.pairs) == 0


def test_compare_readers_logit_interval_agrees_with_test(compare):
    frame = build_long_frame(generate_ratings(4, modalities=1))
    wald, actual = (compare(frame, mean_interval=name) for name in ("wald", "logit"))
    mean = wald.auc[0].value
    margin = stats.t.isf(0.025, wald.df[1]) * wald.auc[0].se / (mean * (1 - mean))
    assert actual.auc[0].low == pytest.approx(special.expit(special.logit(mean) - margin))
    at_limit = compare(frame, mean_interval="logit", null_value=actual.auc[0].low)
    assert at_limit.pvalue == pytest.approx(0.05)


@pytest.mark.parametrize(("shift", "weight_range"), [(2, (0, 0)), (2.4, (0.01, 0.99)), (3, (1, 1))])
def test_default_mean_interval_moves_to_the_logit_scale(shift, weight_range):
    reader, case = np.indices((5, 400)).reshape(2, -1)
    y = case % 2
    study = {"y_true": y, "reader": reader, "case": case}
    study["ratings"] = np.random.default_rng(0).normal(size=len(y)) + shift * y
    actual, wald, logit = (
        rw.compare_readers(**study, mean_interval=name).auc[0]
        for name in ("adjusted", "wald", "logit")
    )
    weight = np.clip((actual.value - 0.95) / 0.01, 0, 1)
    assert weight_range[0] <= weight <= weight_range[1]
    assert actual.low == pytest.approx(wald.low + weight * (logit.low - wald.low))
    assert rw.compare_readers(**study, null_value=actual.low).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("measure", "compute_measure"),
    [
        ("sensitivity", lambda y, x: np.mean(x[y] > 1)),
        ("specificity", lambda y, x: np.mean(x[~y] <= 1)),
    ],
)
def test_compare_readers_rates_match_naive_jackknife(compare, measure, compute_measure, sign):
    ratings = remove_readings(generate_ratings(6), "missing")
    options = {"nan_policy": "available", "direction": "higher" if sign > 0 else "lower"}
    frame = build_long_frame(sign * ratings)
    actual = compare(frame, measure=measure, threshold=sign, **options)
    assert (actual.statistic, actual.df[1]) == pytest.approx(
        compute_f_test(ratings, compute_measure)
    )
    values = compute_jackknife(ratings, compute_measure)[0]
    assert [item.value for item in actual.estimates] == pytest.approx(values.mean(axis=1))
    assert actual.auc == compare(frame, **options).auc


def test_compare_readers_threshold_by_modality(compare):
    ratings = generate_ratings(0)
    ratings[1] = stats.norm.cdf(ratings[1, 0] - 1)
    frame, options = build_standalone_frame(ratings), {"standalone": "AI", "measure": "sensitivity"}
    actual = compare(frame, threshold={"CT": 2, "AI": 0.5}, **options)
    assert actual.estimates[1].value == np.mean(ratings[1, 0, Y] > 0.5)
    with pytest.raises(rw.InputError, match="all ratings of 'AI' lie on one side"):
        compare(frame, threshold=2, **options)


def test_compare_readers_fixed_cases_equals_paired_t_test(compare):
    ratings = generate_ratings(7)
    expected = stats.ttest_rel(*compute_jackknife(ratings)[0])
    actual = compare(build_long_frame(ratings), cases="fixed")
    assert (actual.pvalue, actual.df[1]) == pytest.approx((expected.pvalue, 3))


@pytest.mark.parametrize(("alternative", "limit"), [("greater", "low"), ("less", "high")])
def test_compare_readers_margin_at_limit_gives_tail_probability(compare, alternative, limit):
    frame = build_long_frame(generate_ratings(0))
    pairs = compare(frame).pairs
    assert pairs["low"][0] < 0 < pairs["high"][0]
    actual = compare(frame, alternative=alternative, margin=abs(pairs[limit][0]))
    assert actual.pvalue == pytest.approx(0.025)


def test_compare_readers_reader_differences_equal_compare_paired(compare):
    ratings = remove_readings(generate_ratings(1, modalities=3), "missing")
    frame = build_long_frame(ratings)
    table = compare(frame, nan_policy="available", covariance="delong").reader_differences
    row = table.to_pandas().set_index(["first", "second", "reader"]).loc["MR", "US", 2]
    expected = rw.compare_paired(Y, *ratings[1:, 2], method="mover", nan_policy="available")
    limits = expected.difference.value, expected.difference.low, expected.difference.high
    assert row[["difference", "low", "high"]].tolist() == pytest.approx(limits, abs=1e-3)


def test_compare_readers_van_dyke_means_against_rjafroc(compare_van_dyke):
    limits = [limit for item in compare_van_dyke().auc for limit in (item.low, item.high)]
    assert limits == pytest.approx([0.82522360, 0.96885048, 0.89413783, 0.98753689], abs=1e-7)


def test_compare_readers_omit_counts_cases_and_readings(compare):
    ratings = generate_ratings(0)
    ratings[0, 1, 4] = ratings[1, 2, 4] = ratings[1, 0, 9] = np.nan
    actual = compare(build_long_frame(ratings), nan_policy="omit")
    assert (actual.n_dropped, actual.n_dropped_readings, actual.n_readings) == (2, 16, 224)
    assert "19 negative, 2 dropped\nreadings: 224 used, 16 dropped" in repr(actual)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(0, 1000),
    st.sampled_from(["missing", "split-plot", "readers within modality", "partly nested"]),
    st.sampled_from([{}, {"readers": "fixed"}, {"measure": "specificity", "threshold": 0}]),
)
def test_compare_readers_invariant_to_labels(compare, seed, design, options):
    frame = build_long_frame(remove_readings(generate_ratings(seed), design))
    actual = compare(frame, nan_policy="available", **options)
    swapped = pd.Categorical(frame.modality, ["MR", "CT"], ordered=True)
    renamed = frame.assign(modality=swapped, reader=-frame.reader, case=frame.case.astype(str))
    other = compare(renamed, nan_policy="available", **options)
    assert other.pairs["low"][0] == pytest.approx(-actual.pairs["high"][0])
    assert other.pvalue == pytest.approx(actual.pvalue)
    assert (actual.pvalue < 0.05) == (actual.pairs["low"][0] * actual.pairs["high"][0] > 0)
    assert pickle.loads(pickle.dumps(actual)) == actual
    assert json.loads(json.dumps(actual.to_dict(), allow_nan=False))["pvalue"] == actual.pvalue


def test_average_curves_area_equals_mean_auc(compare):
    frame = build_long_frame(remove_readings(generate_ratings(0), "missing"))
    actual = compare(frame.assign(rating=frame.rating + frame.case % 2 / 2), nan_policy="available")
    areas = [np.trapezoid(tpr, fpr) for fpr, tpr in actual.average_curves().values()]
    assert areas == pytest.approx([item.value for item in actual.auc])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"standalone": "AI"}, "does not occur"),
        ({"standalone": "MR"}, "more than one rating for the standalone model 'MR'"),
        ({"measure": "sensitivity"}, "needs a threshold"),
        ({"threshold": 1}, "has no threshold"),
        ({"measure": "specificity", "threshold": {"CT": 1}}, "one threshold for each modality"),
        ({"readers": "fixed", "cases": "fixed"}, "no sampling error"),
        ({"null_value": 0.7}, "is for one modality"),
        ({"margin": 0.05}, "needs a direction"),
        ({"nan_policy": "keep"}, "must be one of"),
    ],
)
def test_compare_readers_invalid_option_raises(compare, options, message):
    with pytest.raises(rw.InputError, match=message):
        compare(build_long_frame(generate_ratings(0)), **options)


def test_compare_readers_reader_without_positives_raises(compare):
    ratings = generate_ratings(0)
    ratings[1, 2, Y] = np.nan
    with pytest.raises(rw.InputError, match="reader 2, modality 'MR' has 0 positive"):
        compare(build_long_frame(ratings), nan_policy="available")
