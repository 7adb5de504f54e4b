"""Decoding, tokenizing and the shape of rows."""
# ruff: noqa: RUF001

import csv
import io
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocwise import _files
from rocwise._core.text import RecordReader
from rocwise._files import read_file

CLEAN = "id,état,dose µg\n1,guéri,0.5\n2,décès,12.25\n3,guéri,-3\n4,décès,1500.5\n"
LABELS, DOSES = ["guéri", "décès", "guéri", "décès"], [0.5, 12.25, -3, 1500.5]
NAMES = ["état", "dose µg"]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "carriage returns": CLEAN.replace("\n", "\r").encode(),
    "no final line break": CLEAN.strip().encode(),
    "titles": ('sep=;\n"Trial 7; all\nsites"\n\n' + SEMICOLONS).encode(),
    "empty rows": (CLEAN.replace("\n2", "\n\n  \n,,\n2") + ",,\n\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "letter case": CLEAN.replace("état", "ÉTAT").replace("dose", "Dose").encode(),
    "combining accent": CLEAN.replace("état", "e\u0301tat").encode(),
    "trailing delimiters": CLEAN.replace("5\n", "5,\n").encode(),
    "quotes": CLEAN.replace("\n1,", '\n"a, ""b""\nc",').encode(),
    "thousands": CLEAN.replace("1500.5", '"1,500.5"').encode(),
    "German thousands": SEMICOLONS.replace("1500", "1.500").encode(),
    "minus sign": CLEAN.replace("-", "\u2212").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_read_file_text_variants(write_file, variant):
    table = read_file(write_file(VARIANTS[variant]), NAMES)
    labels = table.read_labels("état")
    assert [labels.categories[code] for code in labels.values] == LABELS
    assert table.read_numbers("dose µg").values.tolist() == DOSES


@settings(derandomize=True, max_examples=300)
@given(st.text('ab,"\n\ré', max_size=30))
def test_record_reader_equals_csv_module(text):
    rows = csv.reader(io.StringIO(text, newline=""))
    assert list(RecordReader(text, ord(","))) == [list(map(str.strip, row)) for row in rows]


@pytest.mark.parametrize("length", range(250, 260))
def test_record_reader_grows_field_buffer(length):
    field = "a" * length
    for text in (f"{field},{field}\nb", f'"{field}",{field}\r\nb'):
        assert list(RecordReader(text, ord(","))) == [[field, field], ["b"]]
    assert list(RecordReader(field, ord(","))) == [[field]]


@pytest.mark.parametrize(
    "text",
    [
        'note,y,x/lesion 2" wide,0,1/ok,0,3/ok,1,2/ok,1,4',
        'note,y,x/2" wide,0,1/ok,0,3/3" wide,1,2/ok,1,4',
        'y,x/0, "1" /0,3/1, "2"/1,4',
        'y,x, "Doe, J"/0,1, "Doe, J"/0,3, "a"/1,2, "b"/1,4, "c"',
        "y,x,note/0,1/0,3,late/1,2/1,4",
        'y,x,note/0,1/0,3,"late,/and twice"/1,2/1,4',
        "y,x,note/0,1/0,3,,/1,2/1,4",
        "y,x,note/0,1,/0,3,late,/1,2,/1,4,",
        "y,x,note/0,1,/0,3,late/1,2,/1,4",
        "y,x,age/0,1,50,/0,3,,/1,2,60,/1,4,70,",
    ],
)
def test_report_reads_irregular_rows(write_text, compute_auc, text):
    assert compute_auc(write_text(text)) == 0.75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,x,note/0,850,/0,987,redo/0,400,/1,1,250,/1,2500,/1,990,", "row 5 .* more fields"),
        ("y,x,a,b/0,850,,/0,987,1,2/1,1,250,,/1,2500,,", "row 4 .* more fields"),
        ("y,x,z/0,850,/0,987,7/1,1,250,/1,2500,", "row 4 .* more fields"),
        ("y,x/0,850,/0,987,/1,1,250,/1,2500,", "row 4 .* more fields"),
        ("y,x/0,1/1,2,,5/0,3", "row 3 .* more fields"),
        ("y,x,note/0,3,/1,2,5,/0,1,5,", "row 3 .* more fields"),
        ("y,x/1,0,1/2,1,2", "row 2 .* more fields.*give every column a name"),
        ("y,x,age/0,1,50/0,2,/0,3,44/1,4,70/1,5,66/0,58", "row 7 .* fewer fields"),
        ("y,z,x,w/0,9,1,50/1,9,2,60/0,3,70/1,9,4,80", "row 4 .* fewer fields"),
        ('ward,y,x/A,0,1/",1,2/B,0,7/",0,3/C,1,4', "row 3 .* quotation mark"),
        ('id,y,x/a,0,1/"b,1,2/c,1,3', "row 3 .* quotation mark"),
        ('id,y,x/a,0,1/c,1,3/b,1,"2', "row 4 .* quotation mark"),
        ("Title/id;y;xx", "no column 'x'; did you mean 'xx'"),
        ("Title/y;age", "no column 'x'; it has 'y', 'age'"),
        ("y,x,x/0,1,2", "2 columns named 'x'"),
        ("y,x/,", "no rows below its header"),
    ],
)
def test_report_rejects_malformed_rows(write_text, run_report, text, message):
    with pytest.raises(ValueError, match=message):
        run_report(write_text(text), nan_policy="omit")


def test_report_rejects_long_row_before_group_column(write_text, run_report):
    with pytest.raises(ValueError, match=r"row 4 .* more fields"):
        run_report(write_text("y,x,site/0,850,/0,987,7/1,1,250,/1,2500,7"), by="site")


def test_report_rejects_short_row_before_group_column(write_text, run_report):
    with pytest.raises(ValueError, match=r"row 6 .* fewer fields"):
        run_report(write_text("y,x,site/0,1,7/0,3,7/1,2,8/1,4,8/0,8"), by="site")


@pytest.mark.parametrize(
    ("text", "encoding", "options"),
    [
        ("tanı;ölçüm/0;1,5/0;3,5/1;2,5/1;4,5", "cp1254", {"truth": "tanı", "markers": "ölçüm"}),
        ("y,乳酸/0,1/0,3/1,2/1,4", "gbk", {"markers": "乳酸"}),
        ("y,x/нет,1/нет,3/да,2/да,4", "cp1251", {"pos_label": "да"}),
        ("y,x,g/0,1,да/0,3,да/1,2,да/1,4,да/0,9,нет", "cp1251", {"where": "g = да"}),
        ("y,x/0,нет/0,да/1,да/1,да", "cp1251", {"levels": {"x": ["нет", "да"]}}),
        ("y,x,Ќ/0,1,a/0,3,a/1,2,a/1,4,a", "cp1251", {}),
        ("y,x/0,1/0,3/1,2/1,4", "utf-16-le", {}),
    ],
)
def test_report_asks_for_encoding(write_text, compute_auc, text, encoding, options):
    path = write_text(text, encoding)
    with pytest.raises(ValueError, match=r"encoding.* with encoding") as error:
        compute_auc(path, **options)
    assert "did you mean" not in str(error.value)
    assert compute_auc(path, encoding=encoding, **options) == 0.75


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", b"", {}, "is empty"),
        ("a.csv", bytes(range(256)) * 9, {}, "suffix of its format"),
        ("a.csv", b"x\n\xe9\n", {"encoding": "utf-8"}, "cannot be decoded"),
        ("a.csv", b"x\n1\n", {"encoding": "klingon"}, "unknown encoding"),
        ("a.csv", b"x\n1\n", {"sheet": "one"}, "is not a workbook"),
        ("a.xlsx", b"x\n1\n", {}, "cannot be read as a workbook"),
        ("a.parquet", b"x\n1\n", {}, "cannot be read as Parquet"),
        ("a.sav", b"x\n1\n", {}, "cannot be read as SPSS"),
        ("a.dta", b"x\n1\n", {}, "cannot be read as Stata"),
    ],
)
def test_read_file_rejects_unreadable_content(write_file, caplog, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        read_file(write_file(content, name), ["x"], **options)
    assert not caplog.records


def test_read_file_rejects_size_above_limit(write_file, monkeypatch):
    monkeypatch.setattr(_files, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_file(write_file(CLEAN), NAMES)


def test_read_file_names_missing_extra(write_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match=r"rocwise\[report\]"):
        read_file(write_file(CLEAN, "a.xlsx"), NAMES)


def test_read_file_stores_only_requested_columns(write_file):
    header = ",".join(f"c{index}" for index in range(50_000))
    path = write_file(header + ("\n" + ",".join(["10"] * 50_000)) * 100)
    read_file(write_file(CLEAN, "import.csv"), NAMES)
    tracemalloc.start()
    table = read_file(path, ["c7", "c49999"])
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.read_numbers("c49999").values.tolist() == [10] * 100
    assert peak_bytes < 4 * path.stat().st_size


FORK_SCRIPT = """
import os, signal, sys, warnings
import polars as pl, rocwise as rw
frame = pl.DataFrame({"y": ["a", "a", "b", "b"] * 5000, "x": [1, 3, 2, 4] * 5000})
frame.write_csv("a.csv")
frame.write_parquet("a.parquet")
def compute_aucs():
    options = dict(truth="y", markers="x", pos_label="b", where="x > 0", n_resamples=2)
    return {rw.report(path, **options).markers[0].auc.value for path in ("a.csv", "a.parquet")}
compute_aucs()
warnings.simplefilter("ignore")
if not os.fork():
    signal.alarm(60)
    os._exit(compute_aucs() != {0.75})
sys.exit(os.wait()[1] != 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="requires fork")
def test_report_reads_files_after_fork(tmp_path):
    assert subprocess.run([sys.executable, "-c", FORK_SCRIPT], cwd=tmp_path).returncode == 0
