import datetime
import pathlib

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

import rocwise as rw
from rocwise._files import read_file

LABELS, DOSES = ["guéri", "décès", "guéri", "décès"], [0.5, 12.25, -3, 1500.5]


def read_doses(path):
    table = read_file(path, ["état", "dose µg"])
    labels = table.read_labels("état")
    doses = table.read_numbers("dose µg").values.tolist()
    return [labels.categories[code] for code in labels.values], doses


def read_values(path, **options):
    return read_file(path, ["x"], **options).read_numbers("x").values.tolist()


def test_read_workbook_titles_notes_and_text_numbers(write_workbook):
    rows = [["Trial 7"], [], [None, " État", "Dose µg"], [None, "guéri", "0,5"], []]
    rows += [[None, label, dose] for label, dose in zip(LABELS[1:], DOSES[1:], strict=True)]
    rows += [[], [None, "measured in duplicate"]]
    path = write_workbook(merged=["A1:C1", "B10:C10"], notes=[["état: the outcome"]], data=rows)
    assert read_doses(path) == (LABELS, DOSES)


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_read_workbook_xls_and_ods(suffix):
    """Written by xlwt and odfpy, with a title, an empty row and a date among numbers."""
    path = pathlib.Path(__file__).with_name(f"doses.{suffix}")
    assert read_doses(path) == (LABELS, DOSES)
    with pytest.raises(ValueError, match="row 5, column 'seen': '2020-01-02"):
        read_file(path, ["seen"]).read_numbers("seen")


@pytest.mark.parametrize("decimal", [None, ","])
def test_read_workbook_stored_numbers_ignore_decimal_mark(write_workbook, decimal):
    path = write_workbook(data=[["x"], [1.234], ["2,5"]])
    assert read_values(path, decimal=decimal) == [1.234, 2.5]


def test_read_workbook_several_matching_sheets(write_workbook):
    path = write_workbook(first=[["x"], [1]], second=[["x"], [2]])
    with pytest.raises(ValueError, match=r"'first', 'second'.*select one with sheet"):
        read_values(path)
    assert read_values(path, sheet="Second") == [2]
    with pytest.raises(ValueError, match="no sheet 'third'"):
        read_values(path, sheet="third")


@pytest.mark.parametrize("cell", ["<0.01", "#DIV/0!", datetime.date(2020, 1, 2), True])
def test_read_workbook_names_late_invalid_cell(write_workbook, cell):
    with pytest.raises(ValueError, match=r"row 303, column 'x'.* is (not a number|a spreadsheet)"):
        read_values(write_workbook(data=[["title"], ["x"], *[[1.5]] * 300, [cell]]))


@pytest.mark.parametrize("columns", ["A", "AB"])
def test_report_fills_merged_cells(write_workbook, run_report, columns):
    scores = [1, 3.5, 1.2, 2.8, 1.4, 4.1, 4.4, 2, 5, 3, 4.8, 1.1]
    rows = [[f"S{index // 2}", index // 6, score] for index, score in enumerate(scores)]
    merged = [f"{column}{row}:{column}{row + 1}" for column in columns for row in range(2, 14, 2)]
    result = run_report(write_workbook(merged, data=[["id", "y", "x"], *rows]), cluster="id")
    assert (result.rows.used, result.markers[0].auc.value) == (12, pytest.approx(0.722222))
    ids, y, x = zip(*rows, strict=True)
    assert result.markers[0].auc.se == rw.roc(y, x, cluster=ids).auc_ci().se


def test_report_reads_merged_header(write_workbook, compute_auc):
    rows = [["y", "Markers"], [None, "x", "z"], [0, 1, 0], [0, 3, 0], [1, 2, 0], [1, 4, 0]]
    assert compute_auc(write_workbook(["A1:A2", "B1:C1"], data=rows)) == 0.75


def test_report_fills_merged_cells_in_ods(tmp_path, compute_auc):
    index = pd.MultiIndex.from_tuples([(0, 1), (0, 3), (1, 2), (1, 4)], names=["y", "x"])
    pd.DataFrame({"z": 0}, index).to_excel(path := tmp_path / "data.ods")
    assert compute_auc(path) == 0.75


@pytest.mark.parametrize("last_row", [[1, "=B4*2"], ["=A4", "=B4*2"]])
def test_report_rejects_openpyxl_formula(write_workbook, run_report, last_row):
    path = write_workbook(data=[["y", "x"], [0, 1], [0, 3], [1, 2], last_row])
    with pytest.raises(ValueError, match=r"row 5, column '.': the formula has not been calculated"):
        run_report(path, nan_policy="omit")


def test_report_xlsxwriter_formulas(tmp_path, compute_auc):
    with xlsxwriter.Workbook(path := tmp_path / "data.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["y", "x", "z"], [0, 1], [0, 3], [1, 2], [1, "=B4*2"]]):
            sheet.write_row(index, 0, row)
        for index, result in enumerate([0, 2, 1, 3], 1):
            sheet.write_formula(index, 2, f"=B{index + 1}-1", value=result)
    with pytest.raises(ValueError, match="row 5, column 'x': the formula has not been calculated"):
        compute_auc(path)
    assert compute_auc(path, markers="z") == 0.75


def test_read_workbook_rejects_ods_formula(tmp_path):
    book, table = OpenDocumentSpreadsheet(), Table(name="data")
    header = TableCell(valuetype="string", stringvalue="x")
    for cell in (header, TableCell(valuetype="float", value=1), TableCell(formula="of:=[.B2]*2")):
        table.addElement(row := TableRow())
        row.addElement(CoveredTableCell())
        row.addElement(cell)
    book.spreadsheet.addElement(table)
    book.save(path := tmp_path / "data.ods")
    with pytest.raises(ValueError, match="row 3, column 'x': the formula has not been calculated"):
        read_values(path)


def test_read_workbook_stray_cell(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    book.active["A1"], book.active["A2"] = "x", 7
    book.active["Z1048576"].number_format = "0.0"
    book.save(path)
    assert read_values(path) == [7]
    book.active["Z1048576"] = "stray"
    book.save(path)
    with pytest.raises(ValueError, match="3 values but extends to row 1048576 and column 26"):
        read_values(path)
