"""The named columns of a file or a data frame, as one kind of table."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rocwise._data import find_complete_rows, read_column
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._files import read_file
from rocwise._files.table import RawTable


def read_source(
    data: Any,
    names: Sequence[str],
    *,
    optional_names: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> RawTable:
    """Read the columns `names` of a path or a data frame. See `read_file` for the options."""
    for name in names:
        if not isinstance(name, str):
            raise InputTypeError(f"report takes the names of columns, not a {type(name).__name__}")
    names = list(dict.fromkeys(names))
    options = {"encoding": encoding, "sheet": sheet, "decimal": decimal}
    if isinstance(data, str | os.PathLike):
        return read_file(Path(data), names, optional_names=optional_names, **options)
    for parameter, value in options.items():
        if value is not None:
            raise InputError(
                t"{Parameter(parameter)} is for a file, but {Parameter('data')} is not a path",
                parameter=parameter,
                value=value,
                hint="omit it",
            )
    columns = {
        name: read_column("report", name, data)._replace(argument=f"column {name!r}")
        for name in names
    }
    # This checks that the columns have equal lengths and indexes.
    find_complete_rows(list(columns.values()), "omit")
    return RawTable(columns, np.arange(len(columns[names[0]].values)), row_unit="position")
