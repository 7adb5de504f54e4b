"""Rank-based methods on censored scores, against scores that are tied by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest

import rocwise as rw

Y = [0] * 5 + [1] * 5
TEXT = ["<3", "<3", "<3", "4.1", "9.5", "3.6", "6.2", "48", "310", ">5000"]


def tie_by_hand(values, below, above):
    lower, upper = max(values[below], default=-np.inf), min(values[above], default=np.inf)
    tied = np.where(below | (~above & (values < lower)), -1e9, values)
    return np.where(above | (~below & (values > upper)), 1e9, tied)


def generate_sample(seed, size=80):
    rng = np.random.default_rng(seed)
    y = np.arange(size) % 2
    x = np.round(rng.normal(y + 3, 1.5) * 2) / 2
    lower, upper = rng.choice([0.5, 1, 2.5], size), rng.choice([5, 5.5, 9], size)
    return y, np.clip(x, lower, upper), x < lower, x > upper


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(4))
def test_roc_equals_scores_tied_by_hand(seed, dtype, direction):
    y, values, below, above = generate_sample(seed)
    scores = rw.CensoredScores(values.astype(dtype), below, above)
    design = [{}, {"counts": y + 1}, {"sample_weight": values + 1}, {"cluster": np.arange(80) // 4}]
    options = {"direction": direction, **design[seed]}
    actual = rw.roc(y, scores, **options)
    expected = rw.roc(y, tie_by_hand(values, below, above), **options)
    np.testing.assert_allclose([actual.fpr, actual.tpr], [expected.fpr, expected.tpr])
    assert actual.auc_ci().low == pytest.approx(expected.auc_ci().low)
    assert rw.auc(y, scores, **options) == pytest.approx(expected.auc)
    # Each threshold is outside the blocks, and reproduces its point.
    for threshold, tpr in zip(actual.thresholds[1:-1], actual.tpr[1:-1], strict=True):
        assert values[below].max() - 1e-6 < threshold < values[above].min() + 1e-6
        assert actual.at(threshold).sensitivity.value == pytest.approx(tpr)


def test_roc_reports_censored_and_tied_counts():
    scores = rw.parse_censored(["<1", "<3", "2", "3", ">9", "12"])
    curve = rw.roc([0, 0, 0, 1, 1, 1], scores, counts=[2, 1, 4, 1, 1, 1])
    assert curve.censoring == ((None, 3, 1, 5, 3.0, 9.0, "tied"),)
    assert curve.auc_ci().to_dict()["censoring"][0]["n_tied"] == 5
    assert "3 below a limit (the highest is 3) and 1 above" in repr(curve)
    assert pickle.loads(pickle.dumps(curve)) == curve


@pytest.mark.parametrize(
    ("direction", "invalid", "valid"),
    [("higher", [2.9, 5000.5], [3, 5000]), ("lower", [2.9, 5000.5], [3, 5000])],
)
def test_at_rejects_threshold_inside_block(direction, invalid, valid):
    curve = rw.roc(Y, rw.parse_censored(TEXT), direction=direction)
    for threshold in invalid:
        with pytest.raises(rw.InputError, match="among the scores censored"):
            curve.at(threshold)
    positives = [curve.at(threshold).tp + curve.at(threshold).fp for threshold in valid]
    assert positives == ([7, 1] if direction == "higher" else [3, 9])


def test_cutpoint_separates_strict_limit_from_equal_score():
    y = [0, 0, 1, 1]
    cutpoint = rw.roc(y, rw.parse_censored(["<10", "<10", "10", "12"])).cutpoint()
    assert (cutpoint.threshold, cutpoint.youden) == (np.nextafter(10, 0), 1)
    assert "equal to that limit is positive" in cutpoint.note
    assert rw.auc(y, rw.parse_censored(["≤10", "<= 10", "10", "12"])) == 0.75


def test_auc_table_ties_each_group_at_its_own_limits():
    y, values, below, above = generate_sample(5, 120)
    group = np.arange(120) // 20
    values[7], below[7], above[7] = np.nan, False, False
    markers = {"plain": y + group, "x": rw.CensoredScores(values, below, above)}
    table = rw.auc_table(y, markers, by=group, nan_policy="omit")
    for code in range(6):
        rows = (group == code) & ~np.isnan(values)
        tied = tie_by_hand(values[rows], below[rows], above[rows])
        assert table.auc[6 + code] == pytest.approx(rw.auc(y[rows], tied))
        assert table.n_censored[6 + code] == (below | above)[rows].sum()
        assert table.n_tied[6 + code] == (abs(tied) == 1e9).sum() - table.n_censored[6 + code]
    with pytest.raises(rw.InputError, match="missing"):
        rw.auc(y, markers)


@pytest.mark.parametrize("method", ["delong", "bootstrap", "venkatraman", "ordinal"])
def test_compare_paired_equals_scores_tied_by_hand(method):
    y, *first = generate_sample(1)
    _, *second = generate_sample(2)
    options = {"method": method, "rng": 1, "n_resamples": 200}
    actual = rw.compare_paired(y, rw.CensoredScores(*first), rw.CensoredScores(*second), **options)
    expected = rw.compare_paired(y, tie_by_hand(*first), tie_by_hand(*second), **options)
    assert actual.pvalue == pytest.approx(expected.pvalue)
    assert len(actual.censoring) == 2


def test_compare_markers_reads_names_with_available_cases():
    y, values, below, above = generate_sample(3)
    tied = tie_by_hand(values, below, above)
    missing = np.flatnonzero(~below & ~above)[:5]
    values[missing] = tied[missing] = np.nan
    data = pd.DataFrame({"y": y, "x": values, "lo": below, "hi": above, "z": np.sin(range(80))})
    actual, expected = (
        rw.compare_markers("y", {"x": x, "z": data.z}, data=data, nan_policy="available")
        for x in (rw.CensoredScores("x", "lo", "hi"), tied)
    )
    assert actual.pvalue == pytest.approx(expected.pvalue)


def test_compare_readers_ties_each_reading_series():
    samples = [generate_sample(seed, 40) for seed in range(6)]
    y, *parts = map(np.concatenate, zip(*samples, strict=True))
    modality, reader, case = np.indices((2, 3, 40)).reshape(3, -1)
    tied = np.concatenate([tie_by_hand(*sample[1:]) for sample in samples])
    actual, expected = (
        rw.compare_readers(y, x, reader=reader, modality=modality, case=case)
        for x in (rw.CensoredScores(*parts), tied)
    )
    assert actual.pvalue == pytest.approx(expected.pvalue)


def test_auc_matches_groundwater_reference(reference):
    data = reference("groundwater")
    scores = rw.CensoredScores("Zn", below="ZnCen")
    actual = rw.auc("Zone", scores, pos_label="BasinTrough", nan_policy="omit", data=data)
    assert actual == pytest.approx(0.625224, abs=1e-6)


def test_roc_without_censored_rows_equals_plain():
    x = [1, 4, 2, 8, 5, 7, 3, 9, 6, 10]
    assert rw.roc(Y, rw.CensoredScores(x, below=[False] * 10)) == rw.roc(Y, x)
    assert rw.roc(Y, rw.parse_censored(list(map(str, x)))) == rw.roc(Y, x)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: rw.kernel_roc(Y, x),
        lambda x: rw.el_youden(Y, x),
        lambda x: rw.el_quantile(x, 0.5),
        lambda x: rw.relative_distribution(x, x),
        lambda x: rw.compare_paired(Y, x, range(10), method="binormal"),
        lambda x: rw.RocAccumulator().update(Y, x),
        lambda x: rw.dask.auc(pytest.importorskip("dask.array").from_array(np.array(Y)), x),
        lambda x: rw.metrics.roc_auc_score(Y, x),
        lambda x: rw.roc(Y, range(10), sample_weight=x),
        lambda x: rw.roc(x, range(10)),
        lambda x: rw.roc(Y, range(10), cluster=x),
        lambda x: rw.auc_table(Y, range(10), by=x),
        lambda x: rw.diagnostic_test(Y, x),
    ],
)
def test_other_functions_reject_censored_scores(call):
    with pytest.raises(rw.RocwiseError, match=r"detection limit|[Cc]ensored"):
        call(rw.parse_censored(TEXT))


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (rw.CensoredScores([1, 2], [1, 0], [1, 0]), "both true at position 0"),
        (rw.CensoredScores([np.nan, 2], [1, 0]), "its limit is nan"),
        (rw.CensoredScores([1, 2], [2, 0]), "only True and False"),
        (rw.CensoredScores([1, 2], ["<", ""]), "only True and False"),
        (rw.CensoredScores([1, 2], [1]), "same length"),
        (rw.CensoredScores([5, 2], [1, 0], [0, 1]), "not below its upper limit"),
        (rw.CensoredScores("x", "lo"), "names a column"),
    ],
)
def test_roc_rejects_invalid_censored_scores(scores, message):
    with pytest.raises(rw.RocwiseError, match=message):
        rw.roc([0, 1], scores, nan_policy="omit")


def test_parse_censored_reads_spellings():
    scores = rw.parse_censored([" < 0,5", "≥1 000", "<=2", 1.25, None, "NA", "3,5", ">-1"])
    np.testing.assert_array_equal(scores.values, [0.5, 1000, 2, 1.25, np.nan, np.nan, 3.5, -1])
    assert np.flatnonzero(scores.below).tolist() == [0, 2]
    assert np.flatnonzero(scores.above).tolist() == [1, 7]
    assert np.flatnonzero(scores.inclusive).tolist() == [1, 2]
    assert rw.auc("y", rw.parse_censored("x"), data={"y": Y, "x": TEXT}) == 0.88
    with pytest.raises(rw.InputError, match=r"may mean 1234 or 1\.234"):
        rw.parse_censored(["<1,234", "7"])
    with pytest.raises(rw.InputError, match="'<LOD' is not a number"):
        rw.parse_censored(["<LOD", "7"])


def test_parse_censored_keeps_pandas_index():
    scores = rw.parse_censored(pd.Series(TEXT, index=range(9, -1, -1)))
    with pytest.raises(rw.InputError, match="different pandas indexes"):
        rw.auc(pd.Series(Y), scores)


@pytest.mark.parametrize(
    "suffix", ["frame", "csv", "xlsx", "parquet", "dta", "encoded.dta", "sav", "coded.sav"]
)
def test_report_reads_censored_cells_in_every_format(suffix, tmp_path):
    frame, path = pd.DataFrame({"y": Y, "x": TEXT}), tmp_path / f"study.{suffix}"
    match suffix:
        case "csv":
            frame.assign(x=frame.x.str.replace(".", ",")).to_csv(path, sep=";", index=False)
        case "xlsx":
            cells = [text if text[0] in "<>" else float(text) for text in TEXT]
            frame.assign(x=cells).to_excel(path, index=False)
        case "parquet":
            frame.to_parquet(path)
        case "dta":
            frame.to_stata(path)
        case "encoded.dta":
            frame.astype({"x": "category"}).to_stata(path)
        case "sav":
            pytest.importorskip("pyreadstat").write_sav(frame, path)
        case "coded.sav":
            codes = [-1, -1, -1, 4.1, 9.5, 3.6, 6.2, 48, 310, -2]
            labels = {"x": {-1: "<3", -2: ">5000"}}
            write = pytest.importorskip("pyreadstat").write_sav
            write(frame.assign(x=codes), path, variable_value_labels=labels)
    report = rw.report(frame if suffix == "frame" else path, truth="y", markers="x", n_resamples=50)
    [marker] = report.markers
    assert marker.auc.value == pytest.approx(0.88)
    assert marker.censoring == (("x", 3, 1, 0, 3.0, 5000.0, "tied"),)
