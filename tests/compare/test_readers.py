import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from compare.oracles import compute_obuchowski_rockette_test
from scipy import stats

import rocwise as rw

Y = np.arange(30) % 3 == 0


def generate_ratings(seed, modalities=3, readers=4):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(modalities, 1, 30))
    return (2 * Y + shared + rng.normal(size=(modalities, readers, 30))).round()


def build_long_frame(scores):
    modality, reader, case = np.indices(scores.shape).reshape(3, -1)
    columns = {"y": Y[case], "rating": scores.ravel(), "reader": reader, "case": case}
    data = pd.DataFrame({**columns, "modality": np.array(["CT", "MR", "US"])[modality]})
    return data.sample(frac=1, random_state=0)


def compare_readers(data, **options):
    factors = {name: name for name in ("reader", "modality", "case")}
    return rw.compare_readers("y", "rating", **factors, data=data, **options)


@pytest.mark.parametrize("seed", range(4))
def test_compare_readers_matches_naive_jackknife(seed):
    comparison = compare_readers(build_long_frame(generate_ratings(seed)))
    statistic, df = compute_obuchowski_rockette_test(Y, generate_ratings(seed))
    assert (comparison.statistic, *comparison.df) == pytest.approx((statistic, 2, df))
    assert comparison.pvalue == pytest.approx(stats.f.sf(statistic, 2, df))


def test_compare_readers_result_labels_and_export():
    comparison = compare_readers(build_long_frame(generate_ratings(0)))
    assert comparison.pairs["first"].tolist() == ["CT", "CT", "MR"]
    row = comparison.by_reader.to_pandas().set_index(["modality", "reader"]).loc["MR", 2]
    assert row["auc"] == rw.auc(Y, generate_ratings(0)[1, 2])
    assert comparison.auc[1].value == pytest.approx(
        np.mean([rw.auc(Y, x) for x in generate_ratings(0)[1]])
    )
    assert pickle.loads(pickle.dumps(comparison)) == comparison
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["df"][0] == 2
    assert "CT - MR" in repr(comparison)


def test_compare_readers_one_fixed_reader_equals_delong():
    scores = generate_ratings(1, modalities=2, readers=1)
    comparison = compare_readers(build_long_frame(scores), readers="fixed", covariance="delong")
    assert comparison.pvalue == pytest.approx(
        rw.compare_paired(Y, *scores[:, 0], method="delong").pvalue
    )
    assert comparison.df == (1, math.inf)


@pytest.mark.parametrize("readers", ["random", "fixed"])
def test_compare_readers_identical_or_perfect_modalities(readers):
    for scores in (
        generate_ratings(2, modalities=1).repeat(2, axis=0),
        generate_ratings(2) + 50 * Y,
    ):
        comparison = compare_readers(build_long_frame(scores), readers=readers)
        assert (comparison.statistic, comparison.pvalue, comparison.pairs["pvalue"][0]) == (0, 1, 1)
        assert comparison.note
        assert comparison.auc[0].low < comparison.auc[0].high


def test_compare_readers_missing_rating_drops_case():
    scores = generate_ratings(3)
    scores[1, 2, 7] = np.nan
    data = build_long_frame(scores)
    comparison = compare_readers(data, nan_policy="omit")
    assert (comparison.statistic, comparison.n_dropped) == (
        compare_readers(data[data.case != 7]).statistic,
        1,
    )


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda d: d.drop(index=157), "no rating for reader 1, modality 'MR', case 7; if"),
        (lambda d: d[(d.reader != 3) | (d.modality != "US")], "case 2; and 27 more"),
        (lambda d: pd.concat([d, d.loc[[0]]]), "more than one rating for reader 0, modality 'CT'"),
        (lambda d: d.assign(y=d.y ^ (d.index == 35)), "readings of case 5"),
        (lambda d: d[d.reader == 0], "random readers need two"),
        (lambda d: d[d.case < 3], "at least two of each"),
    ],
)
def test_compare_readers_invalid_design_raises(corrupt, message):
    with pytest.raises(ValueError, match=message):
        compare_readers(corrupt(build_long_frame(generate_ratings(0))))


def test_compare_readers_perfect_readers_have_positive_width():
    modality, reader, case = np.indices((2, 3, 30)).reshape(3, -1)
    factors = {"modality": modality, "reader": reader, "case": case}
    pairs = rw.compare_readers(Y[case], 9 * Y[case] + case % 4, **factors).pairs
    one_reader = rw.compare_paired(Y, Y, Y, method="delong").difference
    assert (pairs.low[0], pairs.high[0]) == pytest.approx((one_reader.low, one_reader.high))
    assert pairs.low[0] < 0 < pairs.high[0]
    assert pairs.pvalue[0] == 1
    with pytest.raises(ValueError, match="does not support counts"):
        rw.compare_readers(Y[case], case, counts=case, **factors)
