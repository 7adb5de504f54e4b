import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from readers.oracles import Y, build_long_frame, generate_ratings

import rocwise as rw
from rocwise.cli import main

LONG = "--truth y --rating rating --reader reader --modality modality --case case"
COLUMNS = {"truth": "y", **{name: name for name in ("rating", "reader", "modality", "case")}}


@pytest.fixture
def run(tmp_path, capsys):
    def run_command(frame, options, status=0):
        frame.to_csv(tmp_path / "study.csv", index=False)
        assert main(["readers", str(tmp_path / "study.csv"), *options.split()]) == status
        return capsys.readouterr()[status]

    return run_command


def to_wide(frame):
    wide = frame.pivot(index=["case", "modality", "y"], columns="reader", values="rating")
    return wide.add_prefix("R").reset_index()


def test_readers_command_long_and_wide_equal_compare_readers(run, compare):
    frame = build_long_frame(generate_ratings(0))
    expected = compare(frame)
    wide_options = "--truth y --rating R0 R1 --rating R2 R3 --modality modality --case case"
    for data, options in ((frame, LONG), (to_wide(frame), wide_options)):
        actual = json.loads(run(data, f"{options} --json"))
        assert (actual["statistic"], actual["pvalue"]) == pytest.approx(
            (expected.statistic, expected.pvalue)
        )


def test_readers_command_wide_standalone_in_one_row_of_each_case(run, compare):
    ratings = generate_ratings(0, modalities=3)
    ratings[2] = ratings[2, 0]
    expected = compare(build_long_frame(ratings), standalone="US")
    wide = to_wide(build_long_frame(ratings[:2]))
    wide["AI"] = np.where(wide.modality == "CT", ratings[2, 0][wide.case], np.nan)
    options = "--truth y --rating R0 R1 R2 R3 AI --modality modality --case case --standalone ai"
    actual = json.loads(run(wide, f"{options} --json"))["comparison"]
    assert actual["pairs"]["pvalue"] == pytest.approx(expected.pairs["pvalue"])
    assert (actual["standalone"], actual["n_dropped_readings"]) == ("AI", 0)


def test_readers_command_missing_rating_names_row_and_options(run):
    ratings = generate_ratings(0)
    ratings[0, 0, 3] = np.nan
    frame = build_long_frame(ratings).sort_index()
    error = run(frame, LONG, 1)
    assert all(x in error for x in ("row 5", "'rating'", "--available-cases", "--drop-missing"))
    for option, counts in (("--available-cases", [0, 1]), ("--drop-missing", [1, 8])):
        actual = json.loads(run(frame, f"{LONG} {option} --json"))["comparison"]
        assert [actual["n_dropped"], actual["n_dropped_readings"]] == counts


def test_readers_command_threshold_by_modality_and_margin(run, compare):
    frame = build_long_frame(generate_ratings(1))
    options = "--measure sensitivity --threshold 1 --threshold mr=0 --alternative less --margin 0.1"
    actual = json.loads(run(frame, f"{LONG} {options} --fixed-readers --json"))
    keywords = {"measure": "sensitivity", "threshold": {"CT": 1, "MR": 0}, "readers": "fixed"}
    expected = compare(frame, alternative="less", margin=0.1, **keywords)
    assert actual["pvalue"] == pytest.approx(expected.pvalue)
    assert [item["measure"] for item in actual["secondary"]] == ["auc", "specificity"]
    assert "non-inferiority for a difference below 0.1 (CT minus MR)" in actual["methods"]
    assert "> 1 for CT and > 0 for MR" in actual["methods"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--truth y --rating rating --case case", "without --reader"),
        ("--truth y --rating rating --reader reader", "--case is required"),
        ("--truth y --rating rating --reader case --case case", "named twice"),
        (f"{LONG} --standalone AI", "--standalone AI does not occur"),
        (f"{LONG} --fixed-readers --fixed-cases", "--fixed-readers and --fixed-cases"),
        (f"{LONG} --threshold 1 --threshold 2", "given twice"),
        (f"{LONG} --measure sensitivity", "needs a --threshold"),
    ],
)
def test_readers_command_invalid_option_fails(run, options, message):
    assert message in run(build_long_frame(generate_ratings(0)), options, 1)


def test_readers_command_html_escapes_labels(run, tmp_path):
    frame = build_long_frame(generate_ratings(0), ("<b>$x", "{MR}"))
    run(frame, f"{LONG} --html {tmp_path / 'report.html'}")
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<img"), page.count("<b>")) == (3, 0)
    assert "&lt;b&gt;$x and {MR}" in page


def test_report_readers_filter_and_text_ratings(compare):
    frame = build_long_frame(generate_ratings(0).clip(0, 2))
    levels = ["low", "equivocal", "high"]
    text = frame.assign(rating=np.array(levels)[frame.rating.astype(int)])
    options = {"levels": levels, "where": "reader > 0", "threshold": "Low"}
    report = rw.report_readers(text, **COLUMNS, **options)
    subset = frame[frame.reader > 0]
    assert report.pvalue == compare(subset).pvalue
    assert report.secondary[0].pvalue == compare(subset, measure="sensitivity", threshold=0).pvalue


def test_plot_readers_marks_points_at_threshold(compare):
    ratings = generate_ratings(0)
    ax = rw.plot_readers(compare(build_long_frame(ratings)), Figure().subplots(), threshold=1)
    [points] = [line for line in ax.lines if line.get_label() == "MR, each reader"]
    expected = [[np.mean(x[~Y] > 1), np.mean(x[Y] > 1)] for x in ratings[1]]
    assert points.get_xydata() == pytest.approx(np.array(expected))


def test_plot_reader_forest_draws_differences(compare):
    comparison = compare(build_long_frame(generate_ratings(0)))
    ax = rw.plot_reader_forest(comparison, Figure().subplots(), differences=True)
    limits = [segment[:, 0].tolist() for segment in ax.collections[0].get_segments()]
    tables = (comparison.reader_differences, comparison.pairs)
    assert limits == [[*row] for x in tables for row in zip(x["low"], x["high"], strict=True)]
    assert [text.get_text() for text in ax.get_yticklabels()][-2:] == ["Reader 3", "Mean"]
