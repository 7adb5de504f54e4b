"""The errors and notes of a report name the cause in the terms of its interface."""

import re

import pytest

import rocwise as rw

BASE_OPTIONS = "--truth y --marker x --resamples 20"
VALID_CSV = "y,x\n0,1\n0,2\n1,3\n1,4\n0,5\n1,6\n"


@pytest.fixture
def run_on_csv(run, tmp_path):
    def run_command(content, options=""):
        (path := tmp_path / "data.csv").write_text(content, encoding="utf-8")
        return run("report", path, BASE_OPTIONS, options, "--json")

    return run_command


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("y,x\n0,0\n1,1\n1,0\n", "--threshold x=1", "remove 'x' from --threshold"),
        ("y\0,\0x\0", "", "byte-order mark.*--encoding"),
        (VALID_CSV, "--threshold x=" + "9" * 400, "a finite number"),
        (VALID_CSV, "--threshold x=2 --threshold X=3", "twice"),
        (VALID_CSV, "--criterion min-sensitivity", "such as --at-least 0.9"),
        (VALID_CSV, "--confidence-level 95", "--confidence-level must"),
        (VALID_CSV, "--curve kernel --weights x", "--curve kernel does not support --weights"),
        (VALID_CSV, "--criterion at_least", "--criterion must .* not 'at_least'"),
    ],
)
def test_report_command_error_names_option(run_on_csv, content, options, message):
    assert re.search(message, run_on_csv(content, options).error)


@pytest.mark.parametrize("kind", ["binormal-log", "bigamma", "kernel", "ordinal", "proper"])
@pytest.mark.parametrize("scores", ["1 1 2 3", "-1 0 2 3", "1 2 3 inf"])
def test_report_command_fit_error_uses_report_terms(run_on_csv, kind, scores):
    rows = "".join(f"{index // 2},{score}\n" for index, score in enumerate(scores.split()))
    result = run_on_csv("y,x\n" + rows, f"--curve {kind}")
    assert not re.search(r"y_score|rw\.|rocwise\.|_roc|=True", result.err + result.out)


def test_report_notes_threshold_outside_data(run_on_csv):
    assert (
        "no one positive"
        in run_on_csv(VALID_CSV, "--threshold x=300").json["markers"][0]["notes"][0]
    )


def test_report_notes_weighted_counts(patients):
    options = {"truth": "status", "pos_label": "ill", "markers": "scan"}
    assert "sums of weights" in str(rw.report(patients, sample_weight="psa", **options))
    assert "sums of weights" not in str(rw.report(patients, counts="age", **options))


def test_to_html_strips_control_characters():
    data = {"y": [0, 1, 0, 1], "a\x1b[2J": [0, 1, 1, 1]}
    assert "\x1b" not in rw.report(data, truth="y", markers="a\x1b[2J").to_html()


def test_report_notes_rejected_model(patients):
    """The scores are log-normal."""
    options = {"truth": "status", "pos_label": "ill", "markers": "psa", "n_resamples": 20}
    assert "reject" in rw.report(patients, curve="binormal", **options).markers[0].notes[0]
    assert not rw.report(patients, curve="binormal-log", **options).markers[0].notes


def test_report_has_no_fit_note_for_three_ratings(patients):
    data = patients.assign(grade=patients.grade.clip(2, 4))
    options = {"truth": "status", "pos_label": "ill", "markers": "grade", "n_resamples": 20}
    assert not rw.report(data, curve="ordinal", **options).markers[0].notes


def test_report_command_lower_threshold_counts_scores_below(run_on_csv):
    marker = run_on_csv(VALID_CSV, "--lower x --threshold x=4").json["markers"][0]
    assert [marker["table"][cell] for cell in ("tp", "fp", "fn", "tn")] == [1, 2, 2, 1]
    curve = rw.roc([0, 0, 1, 1, 0, 1], [1, 2, 3, 4, 5, 6], direction="lower")
    assert marker["auc"] == curve.auc_ci().to_dict()


def test_report_command_advised_curve_succeeds(run_on_csv):
    content = "y,x\n0,-1\n0,2\n0,4\n1,3\n1,1\n1,inf\n"
    advised = re.findall(r"--curve \S+?(?=[ ,])", run_on_csv(content, "--curve bigamma").error)
    assert "--curve empirical" in advised
    for option in advised:
        assert run_on_csv(content, option).status == 0


def test_report_group_note_names_no_function_or_option():
    data = {"y": [0, 1] * 6, "x": [1, 3, 2, 7, 5, 4, 6, 9, 1, 2, 1, 4], "g": [0] * 8 + [1] * 4}
    result = rw.report(data, truth="y", markers="x", by="g", curve="binormal", n_resamples=20)
    (note,) = result.groups[1].notes
    assert note.startswith("no binormal analysis of 'x': the marker ")
    assert not re.search(r"y_score|rocwise|=|--", note)
