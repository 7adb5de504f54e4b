"""Reading the named columns of a text, workbook, Parquet, SPSS or Stata file."""

from collections.abc import Collection, Sequence
from copy import replace
from pathlib import Path

from rocwise._data import check_choice
from rocwise._errors import Function, InputError, Parameter
from rocwise._files.delimited import read_delimited
from rocwise._files.table import RawTable
from rocwise._files.typed import STATISTICAL_READERS, read_parquet, read_statistical_file
from rocwise._files.workbook import read_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
MAX_FILE_BYTES = 2**30
#: A workbook decompresses to many times its size.
MAX_WORKBOOK_BYTES = 2**27


def read_file(
    path: Path,
    names: Sequence[str],
    *,
    optional_names: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> RawTable:
    """Read the columns `names`. The suffix selects the format, and an unknown one means text.

    A row is analyzed even if its cell in one of `optional_names` is missing.
    """
    check_choice("decimal", decimal, (None, ".", ","))
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in WORKBOOK_SUFFIXES:
        raise InputError(
            f"{path.name} is not a workbook", parameter="sheet", hint=t"omit {Parameter('sheet')}"
        )
    max_bytes = MAX_WORKBOOK_BYTES if suffix in WORKBOOK_SUFFIXES else MAX_FILE_BYTES
    if path.stat().st_size > max_bytes:
        raise InputError(
            f"{path.name} is larger than the limit of {max_bytes // 2**20} MiB",
            parameter="data",
            hint=t"save only the required columns, or pass a data frame to {Function('report')}",
        )
    content = path.read_bytes()
    if not content:
        raise InputError(f"{path.name} is empty", parameter="data")
    if suffix in WORKBOOK_SUFFIXES:
        table = read_workbook(path.name, content, names, sheet)
    elif suffix in PARQUET_SUFFIXES:
        table = read_parquet(path.name, content, names)
    elif suffix in STATISTICAL_READERS:
        table = read_statistical_file(path.name, content, names, suffix, encoding)
    else:
        table = read_delimited(path.name, content, names, optional_names, encoding)
    if not table.row_count:
        raise InputError(f"{path.name} has no rows below its header", parameter="data")
    return replace(table, number_format=table.number_format._replace(decimal_mark=decimal))
