"""`rw.report` must give what the library's own calls give."""

import inspect
import pickle
import re
import typing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import rocwise as rw

ILL = {"truth": "status", "pos_label": "ill"}


def test_report_equals_direct_calls(patients):
    result = rw.report(
        patients, markers=["psa", "hb"], direction={"HB": "lower"}, prevalence=0.1, rng=7, **ILL
    )
    shared = {"pos_label": "ill", "data": patients}
    for marker, direction in zip(result.markers, ("higher", "lower"), strict=True):
        curve = rw.roc("status", marker.name, direction=direction, **shared)
        assert marker.auc == curve.auc_ci()
        assert marker.cutpoint == curve.cutpoint_ci(rng=7)
        assert marker.table == curve.at(curve.cutpoint().threshold, prevalence=0.1)
    expected = rw.compare_markers("status", ["psa", "hb"], direction=["higher", "lower"], **shared)
    assert result.comparison == expected


def test_report_agrees_across_frames_files_and_pickles(patients, patients_csv):
    first, *others = (
        rw.report(data, markers=["psa", "scan"], by="site", **ILL)
        for data in (patients, pl.from_pandas(patients), patients.to_dict("list"), patients_csv)
    )
    for other in others:
        assert other.to_dict() | {"source": None} == first.to_dict()
    restored = pickle.loads(pickle.dumps(first))
    assert (restored, str(restored)) == (first, str(first))


def test_report_fixed_threshold_replaces_cutpoint(patients):
    (marker,) = rw.report(patients, markers="psa", thresholds={"psa": 1.2345678912}, **ILL).markers
    predicted_positive = patients.psa > 1.2345678912
    assert (marker.cutpoint, marker.fixed, marker.call) == (None, True, "> 1.2345678912")
    assert marker.table.tp == (predicted_positive & (patients.status == "ill")).sum()


def test_report_rounded_threshold_classifies_as_exact():
    x = 1000 + np.random.default_rng(0).random(500)
    y = x + np.random.default_rng(1).random(500) > 1001
    (marker,) = rw.report({"y": y, "x": x}, truth="y", markers="x", n_resamples=9).markers
    np.testing.assert_array_equal(x > float(marker.call[2:]), x > marker.threshold)


@pytest.mark.parametrize(
    ("words", "options", "call"),
    [
        (("No", "Yes"), {}, "= yes"),
        (("-", "+"), {}, "= +"),
        ((0, 1), {}, "= 1"),
        ((False, True), {}, "= True"),
        ((2, 1), {"direction": "lower"}, "= 1"),
        (("normal", "abnormal"), {"levels": {"scan": ["normal", "abnormal"]}}, "= abnormal"),
        (("b", "a"), {"levels": {"scan": ["a", "b"]}, "direction": "lower"}, "= a"),
    ],
)
def test_report_binary_marker_table(patients, words, options, call):
    yes = patients.scan == "Yes"
    patients["scan"] = [words[is_yes] for is_yes in yes]
    (marker,) = rw.report(patients, markers="scan", **options, **ILL).markers
    (tn, fp), (fn, tp) = pd.crosstab(patients.status == "ill", yes).to_numpy()
    table = marker.table
    assert (table.tp, table.fp, table.fn, table.tn) == (tp, fp, fn, tn)
    assert (marker.kind, marker.cutpoint, marker.call) == ("binary", None, call)


def test_report_text_ratings_with_counts():
    words = np.array(["no", "unlikely", "unsure", "likely", "yes"])
    data = rw.datasets.ct_ratings()
    data["rating"] = words[data["rating"] - 1]
    options = {"truth": "abnormal", "markers": "rating", "counts": "count", "curve": "ordinal"}
    (marker,) = rw.report(data, levels={"rating": list(words)}, n_resamples=50, **options).markers
    assert marker.auc.value == pytest.approx(0.911331, abs=1e-6)
    assert (marker.call, marker.table.tp, marker.table.tn) == ("> unsure", 44, 45)
    with pytest.raises(ValueError, match=r"position 2, column 'rating': 'unsure' is not one of"):
        rw.report(data, levels={"rating": ["no", "unlikely", "likely", "yes"]}, **options)


def test_report_model_has_delta_intervals_and_out_of_bag(prostate):
    y, x = prostate
    (marker,) = rw.report({"y": y, "x": x}, truth="y", markers="x", curve="binormal").markers
    curve = rw.binormal_roc(y, x)
    assert marker.threshold == pytest.approx(63.718879)
    assert marker.cutpoint.threshold == curve.cutpoint_ci().threshold
    assert marker.cutpoint.out_of_bag == curve.cutpoint_ci(method="bootstrap", rng=0).out_of_bag


@pytest.mark.parametrize("keyword", ["counts", "sample_weight", "cluster"])
def test_report_applies_design(patients, keyword):
    result = rw.report(patients, markers=["psa", "grade"], **{keyword: "age"}, **ILL)
    shared = {"pos_label": "ill", "data": patients, keyword: "age"}
    assert result.markers[0].auc == rw.roc("status", "psa", **shared).auc_ci()
    assert result.comparison == rw.compare_markers("status", ["psa", "grade"], **shared)


def test_report_drops_incomplete_rows_from_every_marker(patients):
    patients.loc[[3, 4], "psa"], patients.loc[[4, 9], "status"] = np.nan, None
    with pytest.raises(ValueError, match=r"3 rows.*2 in 'status', 2 in 'psa'.*nan_policy"):
        rw.report(patients, markers=["psa", "grade"], **ILL)
    result = rw.report(patients, markers=["psa", "grade"], nan_policy="omit", **ILL)
    complete_rows = patients.dropna()
    assert (result.n_dropped, result.rows.used) == (3, 77)
    assert result.markers[1].auc.value == pytest.approx(
        roc_auc_score(complete_rows.status == "ill", complete_rows.grade)
    )


def test_report_continues_after_failed_group(patients):
    patients.loc[[2, 3], "site"] = "only well"
    patients.loc[[0, 4], "site"] = "a pair"
    result = rw.report(patients, markers=["psa", "hb"], curve={"hb": "binormal"}, by="site", **ILL)
    pair, north, only_well, south = result.groups
    assert [marker.name for marker in pair.markers] == ["psa"]
    assert "no binormal analysis of 'hb'" in pair.notes[0]
    assert only_well.markers == ()
    assert "only one class" in only_well.notes[0]
    for group in (north, south):
        rows = patients[patients.site == group.name]
        expected = roc_auc_score(rows.status == "ill", rows.psa)
        assert group.markers[0].auc.value == pytest.approx(expected)
    for form in (str(result), result.to_json(), result._repr_html_()):
        assert "only one class" in form


def test_report_notes_auc_below_half(patients):
    (marker,) = rw.report(patients, markers="hb", **ILL).markers
    assert marker.auc.value < 0.5
    assert "check the direction" in marker.notes[0]


def test_report_progress_is_monotone_and_complete(patients):
    steps = []
    options = {"markers": ["psa", "hb", "scan"], "curve": {"psa": "kernel"}, "by": "site"}
    options["refit_groups"] = True
    rw.report(patients, n_resamples=40, progress=lambda *step: steps.append(step), **options, **ILL)
    assert steps == sorted(steps)
    assert steps[-1] == (240, 240)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos_label": None}, "labels 'ill', 'well'; name the positive ones with pos_label"),
        ({"pos_label": "sick"}, "names 'sick', but .* has only 'ill', 'well'"),
        ({"pos_label": ["ill", "well"]}, "names every label"),
        ({"markers": ["psa", "psa"]}, "named twice"),
        ({"markers": []}, "1 to 50 markers"),
        ({"markers": [np.arange(80)]}, "names of columns"),
        ({"markers": ["site"]}, "real numbers or ordered categories"),
        ({"thresholds": {"hb": 1}}, "'hb' is not among the markers"),
        ({"thresholds": {"psa": "high"}}, "finite number"),
        ({"thresholds": 4}, "dict by marker"),
        ({"curve": "spline"}, "curve must be one of"),
        ({"curve": "binormal", "cluster": "age"}, "does not support cluster"),
        ({"where": "age > 200"}, "none of the 80 rows"),
        ({"where": "status = ill"}, "only the label 'ill'"),
        ({"prevalence": 4}, "not a percentage"),
        ({"sheet": "one"}, "is for a file"),
    ],
)
def test_report_rejects_invalid_options(patients, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rw.report(patients, **{"markers": ["psa"], **ILL, **options})


def test_report_rejects_too_many_groups():
    data = {"y": np.arange(202) % 2, "x": np.arange(202), "g": np.arange(202) // 2}
    with pytest.raises(ValueError, match="at most 100 groups"):
        rw.report(data, truth="y", markers="x", by="g")


def test_report_with_several_negative_labels_in_groups(patients):
    patients.loc[(patients.status == "well") & (patients.index > 60), "status"] = "benign"
    result = rw.report(
        patients, markers=["psa", "hb"], neg_label=["well", "benign"], by="site", **ILL
    )
    for analysis, rows in zip(
        (result, *result.groups), (patients, patients[:45], patients[45:]), strict=True
    ):
        expected = roc_auc_score(rows.status == "ill", rows.psa)
        assert analysis.markers[0].auc.value == pytest.approx(expected)


@pytest.mark.parametrize("sign", [1, -1])
def test_report_shows_tied_cutpoints(sign):
    """J is 1/2 at 2.5 and at 6.5."""
    data = {"y": [0, 0, 1, 1, 0, 0, 1, 1], "x": sign * np.arange(1, 9), "site": ["a"] * 8}
    direction = "higher" if sign > 0 else "lower"
    result = rw.report(data, truth="y", markers="x", direction=direction, by="site")
    (marker,) = result.markers
    assert (marker.threshold, set(marker.ties)) == (sign * 2.5, {sign * 2.5, sign * 6.5})
    note = f"x: the cut-point {'> ' if sign > 0 else '< -'}6.5 is equally good"
    assert str(result).count(note) == 1
    assert "Of equally good cut-points" in result.methods
    assert marker.curve.test_auc(method="mann-whitney").pvalue == pytest.approx(24 / 70)


def test_report_abbreviates_many_tied_cutpoints():
    result = rw.report({"y": [0, 1] * 10, "x": np.arange(20)}, truth="y", markers="x")
    assert len(result.markers[0].ties) == 10
    assert "and 4 more are equally good" in result.markers[0].notes[0]


def test_report_lists_group_whose_rows_were_all_dropped(patients):
    patients.loc[patients.site == "south", "hb"] = np.nan
    result = rw.report(patients, markers=["psa", "hb"], by="site", nan_policy="omit", **ILL)
    assert [(group.name, len(group.markers)) for group in result.groups] == [
        ("north", 2),
        ("south", 0),
    ]
    assert re.search(r"site = south\n.*not analysed: .*missing values \(35 in hb\)", str(result))
    assert "as far as its observations allowed" in result.methods


@pytest.mark.parametrize("nan_policy", ["raise", "omit"])
def test_report_keeps_row_with_missing_group_in_overall_analysis(patients, nan_policy):
    patients.loc[[0, 1, 50], "site"] = None
    options = {"markers": ["psa", "hb"], "nan_policy": nan_policy, **ILL}
    grouped, ungrouped = rw.report(patients, by="site", **options), rw.report(patients, **options)
    assert (grouped.markers, grouped.comparison) == (ungrouped.markers, ungrouped.comparison)
    assert [group.n_positive + group.n_negative for group in grouped.groups] == [43, 34]
    assert "site is missing in 3 rows" in str(grouped)
    assert "3 rows with no value of site" in grouped.methods


@pytest.mark.parametrize(
    ("markers", "row_count", "pattern", "distribution"),
    [
        (["psa", "hb", "grade", "age"], 30, r"F = (\S+) on (3) and (\S+) df", stats.f),
        (["psa", "grade", "age"], 160, r"chi-square = (\S+) on (2) df", stats.chi2),
    ],
)
def test_report_omnibus_statistic_reproduces_pvalue(
    patients, markers, row_count, pattern, distribution
):
    rows = patients.iloc[np.arange(row_count) % len(patients)]
    result = rw.report(rows, markers=markers, n_resamples=20, **ILL)
    printed = map(float, re.search(pattern, str(result)).groups())
    assert distribution.sf(*printed) == pytest.approx(result.comparison.pvalue, rel=0.01)


def test_report_notes_unused_options(patients):
    result = rw.report(patients, markers="scan", curve="binormal", criterion="closest", **ILL)
    assert "no binormal curve was fitted" in str(result)
    assert "criterion closest was not used" in str(result)


def test_report_validates_and_ranks_each_marker_once(patients, monkeypatch):
    from rocwise._data import dataset

    calls = []

    def record_calls(owner, name):
        function = getattr(owner, name)

        def wrapper(*args, **kwargs):
            calls.append(name)
            return function(*args, **kwargs)

        monkeypatch.setattr(owner, name, wrapper)

    record_calls(dataset, "read_rank_scores")
    record_calls(dataset.Dataset, "rank")
    rw.report(patients, markers=["psa", "hb"], curve="binormal", n_resamples=20, **ILL)
    assert sorted(calls) == ["rank", "rank", "read_rank_scores", "read_rank_scores"]


def test_report_progress_completes_despite_failed_groups(patients):
    patients.loc[[2, 3], "site"], steps = "only well", []
    options = {"markers": ["psa", "hb"], "curve": {"hb": "binormal"}, "by": "site"}
    options["refit_groups"] = True
    rw.report(patients, n_resamples=20, progress=lambda *step: steps.append(step), **options, **ILL)
    assert steps == sorted(set(steps))
    assert steps[-1] == (160, 160)


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, ValueError])
def test_report_propagates_progress_exception_from_group(patients, error_type):
    raised = []

    def raise_once_in_group(done, total):
        if done > 20 and not raised:
            raised.append(done)
            raise error_type("stop")

    with pytest.raises(error_type, match=r"^stop$"):
        rw.report(
            patients,
            markers="psa",
            by="site",
            refit_groups=True,
            n_resamples=20,
            progress=raise_once_in_group,
            **ILL,
        )


def test_report_fit_error_advises_working_curve(patients):
    with pytest.raises(rw.InputError, match='curve="empirical"') as caught:
        rw.report(patients, markers="psa", curve="kernel", cluster="age", **ILL)
    assert caught.value.parameter == "cluster"


@pytest.mark.parametrize("function", [rw.report, rw.Report.figure, rw.Report.to_html])
def test_report_annotations_resolve(function):
    assert "Any" not in str(inspect.signature(function))
    assert "return" in typing.get_type_hints(function)
