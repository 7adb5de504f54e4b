import openpyxl
import pytest

import rocwise as rw


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def write_text(write_file):
    """Writes a text file in which each "/" is a line break."""
    return lambda text, encoding="utf-8": write_file(f"{text}/".replace("/", "\n").encode(encoding))


@pytest.fixture
def write_workbook(tmp_path):
    """Writes a sheet for each keyword, with the ranges in `merged` merged in each."""

    def write(merged=(), **sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cell_range in merged:
                sheet.merge_cells(cell_range)
        book.save(tmp_path / "data.XLSX")
        return tmp_path / "data.XLSX"

    return write


@pytest.fixture
def run_report():
    """`rw.report` with the truth "y" and the marker "x" by default."""
    defaults = {"truth": "y", "markers": "x", "n_resamples": 2}
    return lambda data, **options: rw.report(data, **defaults | options)


@pytest.fixture
def compute_auc(run_report):
    return lambda data, **options: run_report(data, **options).markers[0].auc.value
