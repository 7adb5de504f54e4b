import os
import pathlib
import re
import signal
import subprocess
import sys
import time
import warnings

import numpy as np
import pytest

import rocwise as rw
from rocwise._errors import Function, Parameter
from rocwise.cli import status
from rocwise.cli.app import build_parser
from rocwise.cli.terms import OPTIONS, format_term

PSA = "--truth status --positive ILL --marker psa --resamples 50"


def test_report_command_matches_proc_on_heart(run, reference_path):
    """The values of pROC 1.18."""
    result = run(
        "report",
        reference_path("heart_cleveland"),
        "--truth num --positive 1,2 --positive 3 --positive 4 --marker trestbps --marker thalach",
        "--lower thalach --json",
    ).json
    expected = [
        (0.5740480786, 0.03291611239, 143, 38, 139),
        (0.7452842604, 0.02817478131, 147.5, 89, 126),
    ]
    for marker, values in zip(result["markers"], expected, strict=True):
        auc, table = marker["auc"], marker["table"]
        actual = (auc["value"], auc["se"], marker["threshold"], table["tp"], table["tn"])
        assert actual == pytest.approx(values, abs=1e-9)
    assert result["rows"] == {"read": 303, "excluded": 0, "dropped": 0, "used": 303, "missing": {}}


def test_report_command_rejects_question_marks_in_heart(run, reference_path):
    command = ("report", reference_path("heart_cleveland"), "--truth num --positive 1,2,3,4")
    error = run(*command, "--marker ca").error
    assert "4 rows have missing cells" in error
    assert "--drop-missing" in error
    assert run(*command, "--marker ca --drop-missing --json").json["rows"]["used"] == 299


def test_report_command_matches_proc_on_asah(run, reference_path):
    """The values of pROC 1.18."""
    options = "--truth outcome --positive Poor --marker wfns --marker s100b --json"
    result = run("report", reference_path("asah"), options).json
    wfns, s100b = result["markers"]
    assert wfns["auc"]["value"] == pytest.approx(0.823678861788618)
    assert (s100b["auc"]["value"], s100b["threshold"]) == pytest.approx((0.7313685637, 0.205))
    pair = [result["comparison"]["pairs"][name][0] for name in ("pvalue", "low", "high")]
    assert pair == pytest.approx([0.0271757822291882, 0.0104061769564846, 0.174214419249478])


def test_report_command_groups_match_cutpointr(run, reference_path):
    options = "--truth suicide --positive yes --marker dsi --by gender --json"
    groups = run("report", reference_path("suicide"), options).json["groups"]
    actual = {group["name"]: group["markers"][0]["auc"]["value"] for group in groups}
    assert actual == pytest.approx({"female": 0.944647, "male": 0.861747}, abs=1e-6)


def test_report_command_forwards_every_option(run, patients_csv):
    result = run(
        "report",
        patients_csv,
        PSA,
        "--marker hb --lower hb --marker grade --marker site --levels site=south,north --by scan",
        "--threshold PSA=4 --curve hb=binormal --criterion min-sensitivity --at-least 0.8",
        "--prevalence 0.1 --confidence-level 0.9 --seed 3 --counts age --where age>21 --json",
    ).json
    expected = rw.report(
        patients_csv,
        truth="status",
        pos_label="ill",
        markers=["psa", "hb", "grade", "site"],
        direction={"hb": "lower"},
        levels={"site": ["south", "north"]},
        by="scan",
        thresholds={"psa": 4},
        curve={"hb": "binormal"},
        criterion="min-sensitivity",
        at_least=0.8,
        prevalence=0.1,
        confidence_level=0.9,
        rng=3,
        n_resamples=50,
        counts="age",
        where="age>21",
    )
    assert result == expected.to_dict()


def test_report_command_prints_summary_in_subprocess():
    path = pathlib.Path(rw.datasets.__file__).with_name("prostate.csv")
    command = [sys.executable, "-m", "rocwise", "report", path, "--truth", "nodes", "--marker"]
    process = subprocess.run([*command, "acid_phosphatase"], capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
    for text in ("0.725 (", "> 66.5", "out of bag", "Methods", "Youden WJ"):
        assert text in process.stdout
    assert max(map(len, process.stdout.splitlines())) <= 100


def test_table_command_matches_medcalc(run):
    """MedCalc's published example."""
    command = "table --tp 6 --fp 7 --fn 5 --tn 263 --prevalence 0.04 --method medcalc"
    ppv = run(command, "--json").json["ppv"]
    expected = (0.46713, 0.26109, 0.68502)
    assert (ppv["value"], ppv["low"], ppv["high"]) == pytest.approx(expected, abs=1e-5)
    assert "0.4671" in run(command).out
    empty = run("table --tp 5 --fp 0 --fn 0 --tn 5 --json").json
    assert empty["lr_positive"]["value"] == "Infinity"
    assert "tp must be a whole number from 0" in run("table --tp -1 --fp 0 --fn 0 --tn 5").error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--truth status --marker psa", "--positive"),
        ("--truth status", "required: --marker"),
        ("--truth statsu --marker psa", "did you mean 'status'"),
        (f"{PSA} --marker site", "--levels"),
        (f"{PSA} --lower hb", "--lower"),
        (f"{PSA} --threshold 4", "COL=VALUE"),
        (f"{PSA} --threshold psa=4 --threshold psa=5", "twice"),
        (f"{PSA} --threshold psa=4,5", "such as 4.5"),
        (f"{PSA} --encoding klingon", "unknown encoding"),
        (f"{PSA} --seed -1", "--seed"),
        (f"{PSA} --figure out.doc", "must end in"),
        (f"{PSA} --figure out.svg --html out.svg", "same file"),
        (f"{PSA} --html nowhere/out.html", "does not exist"),
        (f"{PSA} --html .", "not an ordinary file"),
        (f"{PSA} --html out.docx", "must end in one of .html, .htm"),
        (f"{PSA} --html out.pdf", "must end in one of .html, .htm"),
        (f"{PSA} --figure out.html", "must end in one of .png"),
        (f"{PSA} --curve kernel --curve binormal", "--curve is given twice"),
        (f"{PSA} --curve psa=kernel --curve PSA=binormal", "'psa' is given twice"),
        (f"{PSA} --marker status", "name it only as --truth"),
    ],
)
def test_report_command_error_is_one_line(run, patients_csv, monkeypatch, options, message):
    monkeypatch.chdir(patients_csv.parent)
    assert message in run("report", patients_csv, options).error


def test_report_command_missing_file(run, tmp_path):
    assert "absent.csv: " in run("report", tmp_path / "absent.csv", PSA).error


def test_report_command_never_overwrites_input(run, patients_csv):
    original_content = patients_csv.read_bytes()
    (alias := patients_csv.with_name("alias.html")).hardlink_to(patients_csv)
    for target in (patients_csv, alias):
        assert "is the input file" in run("report", patients_csv, PSA, "--html", target).error
    result = rw.report(patients_csv, truth="status", markers="psa", pos_label="ill")
    with pytest.raises(ValueError, match="is the input file"):
        result.to_html(patients_csv)
    assert patients_csv.read_bytes() == original_content


def test_report_command_failed_write_keeps_old_file(run, patients_csv, monkeypatch):
    def raise_disk_full(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (target := patients_csv.with_name("out.svg")).write_text("old")
    monkeypatch.setattr(pathlib.Path, "write_bytes", raise_disk_full)
    assert "out.svg: No space" in run("report", patients_csv, PSA, "--figure", target).error
    assert target.read_text() == "old"
    assert set(target.parent.iterdir()) == {target, patients_csv}


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF")])
def test_report_command_figure_format_follows_suffix(run, patients_csv, suffix, start):
    target = patients_csv.with_suffix(f".{suffix}")
    assert run("report", patients_csv, PSA, "--marker grade --figure", target).status == 0
    assert target.read_bytes().startswith(start)


def test_report_command_missing_extra_names_package(run, patients_csv, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    error = run("report", patients_csv, PSA, "--html", patients_csv.with_suffix(".html")).error
    assert "rocwise[report]" in error


def test_report_command_progress_only_on_terminal(run, patients_csv, monkeypatch):
    monkeypatch.setattr(status, "_PROGRESS_DELAY_SECONDS", 0)
    assert run("report", patients_csv, PSA).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Resampling: 100%" in run("report", patients_csv, PSA).err


def test_report_command_interrupt_leaves_no_output(run, patients_csv, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pathlib.Path, "write_bytes", raise_interrupt)
    result = run("report", patients_csv, PSA, "--figure", patients_csv.with_suffix(".svg"))
    assert result == (130, "", "")
    assert list(patients_csv.parent.iterdir()) == [patients_csv]


def test_report_command_strips_control_characters(run, patients, patients_csv):
    patients.replace({"north": "\x1b[2Jnorth\nend"}).to_csv(patients_csv)
    assert "site =  [2Jnorth end" in run("report", patients_csv, PSA, "--by site").out


def get_subparsers():
    return build_parser()._subparsers._group_actions[0].choices


@pytest.mark.parametrize("command", ["report", "table"])
def test_parser_rejects_every_repeated_single_valued_option(run, command):
    repeatable = {"--marker", "--positive", "--negative", "--lower", "--where"}
    repeatable |= {"--levels", "--threshold", "--curve", "--rule-out", "--rule-in"}
    repeatable |= {"--indeterminate", "--covariate"}
    actions = [action for action in get_subparsers()[command]._actions if action.nargs != 0]
    options = {option for action in actions for option in action.option_strings} - repeatable
    assert len(options) >= 7
    for option in options:
        value = {"--decimal": ".", "--intervals": "default"}.get(option, "1")
        result = run(command, [option, value, option, value])
        assert (result.status, f"{option} is given twice" in result.error) == (2, True)


def test_format_term_names_only_existing_options():
    parsers = get_subparsers().values()
    existing = {option for parser in parsers for option in parser._option_string_actions}
    assert set(OPTIONS.values()) - existing == {"FILE"}


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (Parameter("nan_policy", "omit"), "--drop-missing"),
        (Parameter("at_least", 0.9), "--at-least 0.9"),
        (Parameter("neg_label", ["no tumour", "cyst"]), "--negative 'no tumour,cyst'"),
        (Function("auc_table"), "Python's rocwise.auc_table"),
    ],
)
def test_format_term_spelling(term, expected):
    assert format_term(term) == expected


def test_report_command_curve_of_one_marker_overrides_default(run, patients_csv):
    options = "--marker hb --curve binormal --curve HB=empirical --json"
    markers = run("report", patients_csv, PSA, options).json["markers"]
    assert [marker["kind"] for marker in markers] == ["binormal", "empirical"]


@pytest.fixture
def diagnoses_csv(tmp_path):
    path = tmp_path / "diagnoses.csv"
    path.write_text("dx,antigen\nhealthy,1\nhealthy,4\nbenign,2\nbenign,3\ncancer,5\ncancer,7\n")
    return path


@pytest.mark.parametrize("labels", ["healthy,benign", "healthy --negative Benign"])
def test_report_command_with_several_negative_labels(run, diagnoses_csv, labels):
    command = ("report", diagnoses_csv, "--truth dx --marker antigen --positive cancer")
    assert "--negative" in run(*command).error
    result = run(*command, f"--negative {labels} --json").json
    assert result["markers"][0]["auc"]["value"] == 1.0
    assert (result["neg_label"], result["n_negative"]) == (["benign", "healthy"], 4)
    assert "4 without (dx = benign or healthy)" in result["methods"]
    summary = run(*command, f"--negative {labels}").out
    assert re.search("no condition +dx = benign or healthy", summary)


def test_report_command_rejects_label_in_neither_class(run, diagnoses_csv):
    options = "--truth dx --marker antigen --positive cancer --negative healthy"
    assert "'benign'" in run("report", diagnoses_csv, options).error


def test_report_command_with_comma_in_labels(run, diagnoses_csv):
    content = diagnoses_csv.read_text().replace("benign", '"cyst, benign"')
    diagnoses_csv.write_text(content.replace("cancer", '"cancer, any"'))
    labels = ["--positive", "cancer, any", "--negative", "cyst, benign", "--negative", "healthy"]
    result = run("report", diagnoses_csv, "--truth dx --marker antigen --json", labels).json
    assert result["markers"][0]["auc"]["value"] == 1.0
    assert result["neg_label"] == ["cyst, benign", "healthy"]


def test_report_command_warns_once_for_missing_glyphs(run, tmp_path):
    """No font has the letters of Egyptian Hieroglyphs Extended-A."""
    first, second = "\U00013460\U00013461", "\U00013462"
    path = tmp_path / "names.csv"
    path.write_text(f"y,{first},{second}\n0,1,2\n0,3,1\n1,2,3\n1,4,4\n", encoding="utf-8")
    command = ("report", path, f"--truth y --marker {first} --marker {second} --resamples 20")
    with warnings.catch_warnings(action="always"):
        result = run(*command, "--figure", tmp_path / "roc.png")
        assert (result.status, result.err.count("\n")) == (0, 1)
        assert re.search(f"{first[0]} {first[1]} {second}.*install a font", result.err)
        # The viewer's fonts draw the text of an SVG.
        result = run(*command, "--figure", tmp_path / "roc.svg", "--html", tmp_path / "roc.html")
        assert (result.status, result.err) == (0, "")


def test_status_line_refreshes_without_updates(capsys, monkeypatch):
    monkeypatch.setattr(status, "_PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    output, deadline = "", time.monotonic() + 30
    with status.StatusLine("Reading"):
        while not output and time.monotonic() < deadline:
            time.sleep(0.05)
            output = capsys.readouterr().err
    assert output.startswith("\rReading (")
    assert capsys.readouterr().err.endswith(" \r")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_report_command_stops_on_sigint_while_resampling(tmp_path):
    import pty

    rows = np.c_[np.arange(20_000) % 2, np.random.default_rng(0).normal(size=20_000)]
    np.savetxt(path := tmp_path / "large.csv", rows, "%g", ",", header="y,x", comments="")
    options = ["--truth", "y", "--marker", "x", "--resamples", "2000000"]
    command = [sys.executable, "-m", "rocwise", "report", path, *options]
    controller, terminal = pty.openpty()
    with (
        open(controller, "rb", buffering=0) as screen,
        subprocess.Popen(
            command,
            stderr=terminal,
            # A background job inherits SIG_IGN.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        os.close(terminal)
        try:
            output = b""
            while b"Resampling" not in output:
                output += (chunk := screen.read(1024))
                assert chunk
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) == 130
        finally:
            process.kill()
