import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocwise._files import read_file


def read_values(path, **options):
    return read_file(path, ["x"], **options).read_numbers("x").values.tolist()


@settings(derandomize=True)
@given(
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
)
def test_read_numbers_round_trips_floats(tmp_path_factory, values, dialect):
    delimiter, mark = dialect
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    rows = (f"a{delimiter}{repr(value).replace('.', mark)}\n" for value in [0.5, *values])
    path.write_text(f"id{delimiter}x\n" + "".join(rows))
    assert read_values(path) == [0.5, *values]


def test_read_numbers_late_fraction_and_large_integer(write_file):
    table = read_file(write_file("x,n\n" + "1,1\n" * 50_000 + f"1.5,{2**53 + 1}\n"), ["x", "n"])
    assert table.read_numbers("x").values[-1] == 1.5
    assert table.read_numbers("n").values[-1].item() == 2**53 + 1


def test_read_numbers_missing_tokens(write_file):
    table = read_file(write_file("id,x\na,\nb,NA\nc,?\nd, n/a \ne,7\nf\n"), ["x"])
    np.testing.assert_array_equal(table.read_numbers("x").missing, [1, 1, 1, 1, 0, 1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y,x/0,1.234/0,987", [1.234, 987]),
        ("y;x/0;1,234/0;2,500", [1.234, 2.5]),
        ("y\tx/0\t1.234/0\t2.500", [1.234, 2.5]),
        ("y;x/0;1,234/0;2,5/0;987", [1.234, 2.5, 987]),
        ("y;x/0,5;1,234/0;987", [1.234, 987]),
        ("y\tx/0.5\t1.234/0\t987", [1.234, 987]),
        ("y;x/0;1.234/0;1.234,5", [1234, 1234.5]),
        ("y;x/0;1 234/0;1'234.5", [1234, 1234.5]),
    ],
)
def test_read_numbers_infers_decimal_mark(write_text, text, expected):
    assert read_values(write_text(text)) == expected


@pytest.mark.parametrize(
    ("delimiter", "separator", "mark"), [(";", ",", "."), ("\t", ".", ","), (";", ".", ",")]
)
def test_report_asks_for_decimal_mark(write_text, compute_auc, delimiter, separator, mark):
    text = "y;x/0;850/0;987/0;400/1;1,234/1;2,500/1;990"
    path = write_text(text.replace(",", separator).replace(";", delimiter))
    with pytest.raises(ValueError, match=r"row 5, column 'x'.*may mean.*decimal="):
        compute_auc(path)
    assert compute_auc(path, decimal=mark) == 1
    assert compute_auc(path, decimal=separator) == pytest.approx(1 / 3)


@pytest.mark.parametrize("options", [{"sample_weight": "w"}, {"by": "w"}, {"where": "w > 5"}])
def test_report_asks_for_decimal_mark_in_any_role(write_text, run_report, options):
    with pytest.raises(ValueError, match="row 3, column 'w': '1,234' may mean"):
        run_report(write_text("y;x;w/0;1;850/1;2;1,234"), **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('y,x/0,"1,234"/1,987', "'1,234' may mean 1234 or 1.234"),
        ("y\tx\tz/0\t1.234\t1,5/1\t987\t2", "'1.234' may mean"),
        ("y;x;z/0;1,234;1.5/1;987;2", "'1,234' may mean"),
        ("y;x/0;2,5/1;1.125/0;3", "row 3, column 'x': '1.125' may mean"),
        ("y;x/0;1,5/0;2,5/1;3.5", "row 4, column 'x': '3.5' is not a number with the decimal"),
        ("Title//y,x/0,1//1,12%", "row 6, column 'x': '12%' is not a number"),
        ("y,x/0,1/1,10²", "'10²' is not a number"),
        ("y,x/0,low/1,high", "row 2, column 'x': 'low' is not a number.*levels"),
        (f"y,x/0,{2**70}/1,{2**70 + 1}", "row 3.*too many digits"),
        (f"y,x/0,{2**53}/1,{2**53 + 1}/0,0.5", "row 3.*too many digits"),
    ],
)
def test_report_rejects_unreadable_numbers(write_text, run_report, text, message):
    with pytest.raises(ValueError, match=message):
        run_report(write_text(text), nan_policy="omit")


def test_report_rejects_cell_with_other_decimal_mark(write_text, run_report):
    with pytest.raises(ValueError, match=r"row 2.*not a number with decimal=\"\.\""):
        run_report(write_text("y;x/0;2,5/1;3"), decimal=".")


def test_report_reads_detection_limits(write_text, compute_auc):
    text = "y,x/0,<3/0,<3/0,<3/0,4.1/0,9.5/1,3.6/1,6.2/1,48/1,310/1,>5000"
    assert compute_auc(write_text(text)) == pytest.approx(0.88)
    with pytest.raises(ValueError, match="row 2, column 'x': '<LOD' is not a number") as error:
        compute_auc(write_text(text.replace("<3", "<LOD")), nan_policy="omit")
    assert "write the limit as a number" in error.value.hint
    assert not any(word in error.value.hint for word in ("empty", "drop", "delete", "NA", "omit"))
