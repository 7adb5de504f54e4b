"""Notes below a table, and rows of summary statistics."""

import numpy as np
import pytest

from rocwise._report.study import read_study

TABLE = "id,y,x/1,0,1/2,0,4/3,0,5/4,1,2/5,1,3/6,1,6"
NAMED_TABLE = "id,y,x/Ana,0,1/Ben,0,4/Cy,0,5/Di,1,2/Ed,1,3/Flo,1,6"


@pytest.mark.parametrize(
    "footer",
    [
        ",,/,,measured in duplicate",
        "/,,duplicate",
        "/Abbreviations/CRP = C-reactive protein",
        "* measured in duplicate",
        "/Source: laboratory,,2020",
        "/Mean,,3.5",
        "-----",
    ],
)
def test_report_skips_notes_below_table(write_text, run_report, footer):
    result = run_report(write_text(f"{TABLE}/{footer}"))
    assert (result.rows.read, result.markers[0].auc.value) == (6, pytest.approx(5 / 9))


def test_read_study_lists_skipped_notes(write_text):
    path = write_text("y,x/0,1/0,3/1,2/1,4//Source: laboratory, Lyon, 2020/,duplicate")
    study, row_counts = read_study(path, truth="y", markers=["x"])
    assert row_counts.used == 4
    assert study.notes == ("rows 7 to 8 were read as a note below the table, not as data",)


@pytest.mark.parametrize(
    ("footer", "message"),
    [
        ("7,,", "missing cells.*row 8"),
        ("/7,1,", "missing cells.*row 9"),
        ("/7,,2.5", "missing cells.*row 9"),
        ("/7,,<0.5", "missing cells.*row 9"),
        ("/7,1,below the detection limit", "row 9.*is not a number"),
    ],
)
def test_report_keeps_incomplete_last_row_as_data(write_text, run_report, footer, message):
    with pytest.raises(ValueError, match=message):
        run_report(write_text(f"{TABLE}/{footer}"))


@pytest.mark.parametrize("table", [TABLE, NAMED_TABLE])
@pytest.mark.parametrize(
    "footer",
    [
        "Mean,0,3.33/Mean,1,3.67",
        "Keskiarvo,0,3.33/Keskiarvo,1,3.67",
        "Minimum,0,1/Maximum,1,6",
        "Mínimo,0,1/Mínimo,1,2/Máximo,0,5/Máximo,1,6",
        "最大值,1,6",
        "Yhteensä,1,21",
        "Total:,1,99",
        "Total,,21",
    ],
)
def test_report_rejects_summary_rows(write_text, run_report, table, footer):
    with pytest.raises(ValueError, match=r"row 8.* begins with .* seems to summarize"):
        run_report(write_text(f"{table}/{footer}"))


def test_report_rejects_extremes_in_any_language_among_identifiers(write_text, run_report):
    with pytest.raises(ValueError, match="row 8 begins with 'Pienin'"):
        run_report(write_text(f"{TABLE}/Pienin,0,1/Suurin,1,6"))


def test_report_rejects_subtotal_inside_table(write_text, run_report):
    rest = "".join(f"/{index},1,{index}" for index in range(4, 40))
    with pytest.raises(ValueError, match="row 5 begins with 'Keskiarvo'"):
        run_report(write_text(f"id,y,x/1,0,1/2,0,4/3,0,5/Keskiarvo,0,3.33{rest}"))


def test_report_rejects_summary_row_in_workbook(write_workbook, run_report):
    rows = [["id", "y", "x"], [1, 0, 1], [2, 0, 1], [3, 1, 2], [], ["Moyenne", 0, 4 / 3]]
    with pytest.raises(ValueError, match="row 6 begins with 'Moyenne'"):
        run_report(write_workbook(data=rows))


@pytest.mark.parametrize(
    "text",
    [
        "hip,y,x/Partial,0,1/Partial,0,3/Total,1,2/Total,1,4",
        "name,y,x/Ana,0,1/Ben,0,3/Minna,1,2/Di,1,4",
        "id,y,x/1,0,1/2,0,3/3,1,2/unknown,1,4",
        "id,y,x/1,0,1/2,0,3/unknown,1,3/4,1,3",
    ],
)
def test_report_accepts_words_in_first_column(write_text, compute_auc, text):
    assert compute_auc(write_text(text)) == 0.75


@pytest.mark.parametrize("decimal_count", [0, 1, 2])
def test_read_study_accepts_named_subjects(write_text, decimal_count):
    rng = np.random.default_rng(decimal_count)
    for row_count in rng.integers(8, 40, 100):
        names = ["".join(rng.choice(list("bdfgk"), 6)) for _ in range(row_count)]
        scores = rng.lognormal(1, 1, row_count).round(decimal_count)
        rows = (f"/{name},{index % 2},{scores[index]:g}" for index, name in enumerate(names))
        path = write_text("name,y,x" + "".join(rows))
        assert read_study(path, truth="y", markers=["x"])[1].used == row_count
