"""Labels in every role: truth, levels, groups, clusters and filters."""

import pytest

from rocwise._files import read_file
from rocwise._report.study import read_study

THREE_CLASSES = "y,x/healthy,1/healthy,4/benign,2/benign,3/cancer,5/cancer,7"
GENOTYPES = "y,x,g/0,1,aa/1,2,aa/0,9,Aa/1,3,Aa/0,8,AA/1,4,AA"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("GUÉRI/guéri/gue\u0301ri/ guéri /décès", "guéri/guéri/guéri/guéri/décès"),
        ("Male/male/Male", "Male/Male/Male"),
        ("neg/neg./neg/pos", "neg/neg/neg/pos"),
        ("M/m/M/F", "M/M/M/F"),
        ("II/ii/II/I", "II/II/II/I"),
        ("AA/aa/AA/AG", "AA/AA/AA/AG"),
        ("AA/Aa/aa/unknown", "AA/Aa/aa/unknown"),
        ("BB/bb", "BB/bb"),
        ("A/a", "A/a"),
        ("1.1/1.10/other", "1.1/1.10/other"),
    ],
)
def test_read_labels_merges_spellings(write_text, cells, expected):
    column = read_file(write_text(f"x/{cells}"), ["x"]).read_labels("x")
    assert [column.categories[code] for code in column.values] == expected.split("/")


def test_read_labels_merges_integer_spellings(write_text):
    column = read_file(write_text("x/1/1.0/01/2.00"), ["x"]).read_labels("x")
    assert column.values.tolist() == [1, 1, 1, 2]


def test_report_keeps_genotypes_apart(write_text, run_report):
    path = write_text(GENOTYPES)
    assert run_report(path, where="g = aa").rows.used == 2
    assert [group.name for group in run_report(path, by="g").groups] == ["AA", "Aa", "aa"]
    study, _ = read_study(path, truth="y", markers=["g"], levels={"g": ["aa", "Aa", "AA"]})
    assert study.markers["g"].values.tolist() == [0, 0, 1, 1, 2, 2]
    study, _ = read_study(path, truth="g", markers=["x"], pos_label="aa", neg_label="Aa,AA")
    assert (study.pos_label, study.neg_label) == ("aa", ("AA", "Aa"))
    with pytest.raises(ValueError, match="'AA' is not one of"):
        run_report(path, markers="g", levels={"g": ["aa", "bb"]})


@pytest.mark.parametrize(
    "options",
    [
        {"where": "g = 1.1"},
        {"by": "g"},
        {"truth": "g", "pos_label": "1.1"},
        {"markers": "g", "levels": {"g": ["1.1", "1.10", "2"]}},
    ],
)
def test_report_rejects_codes_equal_as_numbers(write_text, run_report, options):
    with pytest.raises(ValueError, match=r"row 3, column 'g': '1\.10' and '1\.1' are equal as"):
        run_report(write_text("y,x,g/0,1,1.1/1,2,1.10/0,3,2/1,4,2"), **options)


def test_report_accepts_equal_numbers_that_do_not_matter(write_text, run_report):
    path = write_text("y,x,g/0,1,1.1/1,2,1.10/0,3,2/1,4,2")
    assert run_report(path, where="g = 2").rows.used == 2
    assert run_report(path, where="g < 3").rows.used == 4


def test_read_study_keeps_cluster_spellings(write_text):
    path = write_text("y,x,g/0,1,1.1/1,2,1.10/0,3,p1/1,4,P1")
    study, _ = read_study(path, truth="y", markers=["x"], design={"cluster": "g"})
    assert len(set(study.design["cluster"].values)) == 4
    assert study.notes == ("row 5, column 'g': 'P1' and 'p1' are different identifiers",)


@pytest.mark.parametrize("cell", ["#REF!", "#WERT!", "#NAME?", "Err:502"])
@pytest.mark.parametrize(
    "options",
    [
        {"truth": "g"},
        {"markers": "g"},
        {"markers": "g", "levels": {"g": [1, 2]}},
        {"cluster": "g"},
        {"sample_weight": "g"},
        {"by": "g"},
        {"where": "g = 1"},
        {"where": "g > 0"},
    ],
)
def test_report_rejects_error_cell(write_text, run_report, cell, options):
    path = write_text(f"y,x,g/0,1,1/1,2,{cell}/0,3,2/1,4,2")
    with pytest.raises(ValueError, match=r"row 3, column 'g'.*spreadsheet error"):
        run_report(path, nan_policy="omit", **options)


@pytest.mark.parametrize("neg_label", ["healthy,benign", ["Healthy", "benign"], "healthy, benign"])
def test_report_several_negative_labels(write_text, compute_auc, neg_label):
    assert compute_auc(write_text(THREE_CLASSES), pos_label="cancer", neg_label=neg_label) == 1


def test_report_neg_label_alone(write_text, run_report):
    assert run_report(write_text(THREE_CLASSES), neg_label="healthy,benign").pos_label == "cancer"


def test_report_pos_label_excluded_by_filter(write_text, run_report):
    path = write_text("y,x/well,1/mild,2/severe,9/mild,3")
    assert run_report(path, pos_label="mild,severe", where="x < 9").pos_label == "mild"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos_label": "cancer"}, r"neg_label=\['benign', 'healthy'\]"),
        ({"pos_label": "cancer", "neg_label": "healthy"}, "row 4 has 'benign'.*in neither"),
        ({"pos_label": "cancer,benign", "neg_label": "healthy,benign"}, "both contain 'benign'"),
        ({"pos_label": "cancer", "neg_label": "helthy,benign"}, "neg_label names 'helthy'"),
        ({"pos_label": "cancer,bening"}, "pos_label names 'bening'"),
        ({"pos_label": "cancer,benign,healthy"}, "names every label"),
        ({}, "has the labels 'benign', 'cancer', 'healthy'"),
    ],
)
def test_report_rejects_incomplete_class_labels(write_text, run_report, options, message):
    with pytest.raises(ValueError, match=message):
        run_report(write_text(THREE_CLASSES), **options)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y,x/0,NA/0,a/1,b", {"levels": {"x": ["NA", "a", "b"]}}, "'NA' .* a missing cell"),
        ("y,x/0,a/1,b", {"levels": {"x": ["a", "b", "B"]}}, "two or more different labels"),
        ("y,x/0,no/1,yes/1,yse", {}, "row 4, column 'x': 'yse'"),
        ("y,x,g/0,1,a/1,2,b", {"where": "g > a"}, "compares labels and dates with ="),
        ("y,x,g/0,1,1/1,2,", {"where": "g > 5"}, "none of the 2 rows passes"),
    ],
)
def test_report_rejects_invalid_labels(write_text, run_report, text, options, message):
    with pytest.raises(ValueError, match=message):
        run_report(write_text(text), nan_policy="omit", **options)


def test_read_study_missing_group_and_dropped_group(write_text):
    path = write_text("y,x,g/0,1,a/1,2,a/0,3,/1,,b/0,,b")
    study, row_counts = read_study(path, truth="y", markers=["x"], by="g", drop_missing=True)
    assert row_counts == (5, 0, 2, 3, {"x": 2})
    groups = {label: group.markers["x"].values.tolist() for label, group in study.iter_groups()}
    assert (groups, study.dropped_groups) == ({"a": [1, 2]}, {"b": {"x": 2}})
