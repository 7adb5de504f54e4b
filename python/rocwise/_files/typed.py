"""Parquet, SPSS and Stata files, whose columns have types."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._data import Column, encode_groups, read_column
from rocwise._errors import InputError, Parameter
from rocwise._extras import import_optional
from rocwise._files.header import Header
from rocwise._files.labels import try_parse_number
from rocwise._files.numbers import split_qualifiers
from rocwise._files.table import RawTable, drop_missing_rows, get_present_mask

#: The format's name and pyreadstat's function, by suffix.
STATISTICAL_READERS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".dta": ("Stata", "read_dta"),
}
_SUFFIX_HINT = "correct its suffix, or export it again"


def read_parquet(file_name: str, content: bytes, names: Sequence[str]) -> RawTable:
    arrow = import_optional("pyarrow", "reading a Parquet file", "report")
    parquet = import_optional("pyarrow.parquet", "reading a Parquet file", "report")
    try:
        file = parquet.ParquetFile(arrow.BufferReader(content))
        stored_names = _match_names(file_name, file.schema_arrow.names, names)
        frame = file.read(sorted(set(stored_names.values())))
    except (arrow.ArrowException, OSError) as error:
        reason = f"{file_name} cannot be read as Parquet: {error}"
        raise InputError(reason, parameter="data", hint=_SUFFIX_HINT) from None
    columns = {name: _read_values(name, frame[stored]) for name, stored in stored_names.items()}
    # Parquet keeps a dictionary only for strings, so other categoricals lose their order.
    ordered_names = {
        entry.get("field_name")
        for entry in (file.schema_arrow.pandas_metadata or {}).get("columns", ())
        if (entry.get("metadata") or {}).get("ordered")
    }
    return RawTable(
        columns,
        np.arange(1, frame.num_rows + 1),
        lost_order_names=[
            name
            for name, stored in stored_names.items()
            if stored in ordered_names and not arrow.types.is_dictionary(frame[stored].type)
        ],
    )


def read_statistical_file(
    file_name: str, content: bytes, names: Sequence[str], suffix: str, encoding: str | None
) -> RawTable:
    """Read an SPSS or Stata file. Its user-defined missing values become missing."""
    format_name, function_name = STATISTICAL_READERS[suffix]
    pyreadstat = import_optional("pyreadstat", f"reading {format_name} files", "report")
    read, options = (
        getattr(pyreadstat, function_name),
        {"output_format": "dict", "encoding": encoding},
    )
    try:
        metadata = read(io.BytesIO(content), metadataonly=True, **options)[1]
        stored_names = _match_names(file_name, metadata.column_names, names)
        usecols = sorted(set(stored_names.values()))
        data, metadata = read(io.BytesIO(content), usecols=usecols, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{file_name} cannot be read as {format_name} data: {error}",
            parameter="data",
            hint=t"{_SUFFIX_HINT}; if its text is the cause, name the encoding with "
            t"{Parameter('encoding')}",
        ) from None
    columns, value_labels, stored_numbers, notes = {}, {}, {}, []
    for name, stored in stored_names.items():
        labels = metadata.variable_value_labels.get(stored, {})
        column = _read_values(name, data[stored])
        if isinstance(column, TextColumn):
            column = TextColumn([labels.get(cell, cell) or "" for cell in data[stored]])
        elif column.categories is None:
            column = _narrow_numbers(column, metadata.readstat_variable_types[stored])
            values = encode_groups(drop_missing_rows(column))[1] if labels else []
            used_labels = [labels[value] for value in values if value in labels]
            is_fully_labeled = len(used_labels) == len(values)
            if not used_labels:
                pass
            elif is_fully_labeled and _are_numeric_labels(used_labels):
                # Stata's `encode` numbers strings such as "2.5" in alphabetical order.
                column = TextColumn([labels.get(value, "") for value in data[stored]])
            elif not is_fully_labeled and split_qualifiers(used_labels)[1].all():
                # A code such as -1, labeled "<0.5", among measured values.
                codes = [value for value in values if value in labels]
                is_number = get_present_mask(column) & ~np.isin(column.values, codes)
                stored_numbers[name] = np.where(is_number, column.values, np.nan)
                cells = zip(data[stored], column.values, is_number, strict=True)
                column = TextColumn(
                    [str(x) if flag else labels.get(code, "") for code, x, flag in cells]
                )
            else:
                value_labels[name] = _disambiguate_labels(labels)
                if not is_fully_labeled:
                    notes.append(
                        f"the codes labeled {', '.join(map(repr, used_labels))} in {name!r} are "
                        "not declared missing, so they were read as values"
                    )
        columns[name] = column
    row_numbers = np.arange(1, len(data[usecols[0]]) + 1)
    return RawTable(
        columns, row_numbers, stored_numbers=stored_numbers, value_labels=value_labels, notes=notes
    )


def _are_numeric_labels(labels: list[str]) -> bool:
    """Return whether the labels are numbers, apart from any limits such as <0.5."""
    texts = [label.strip() for label in labels if isinstance(try_parse_number(label), str)]
    return len(texts) < len(labels) and bool(split_qualifiers(texts)[1].all())


def _match_names(file_name: str, stored: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    indices = Header(0, stored).get_column_indices(file_name, names)
    return {name: stored[index] for name, index in indices.items()}


def _read_values(name: str, values: Any) -> TextColumn | Column:
    """Unordered strings are parsed as the cells of a text file are."""
    column = read_column(f"column {name!r}", values)._replace(name=name)
    categories = column.categories
    if categories is None or column.ordered or not any(isinstance(x, str) for x in categories):
        return column
    cells = TextColumn([*(x if isinstance(x, str) else "" for x in categories), ""])
    codes = np.where(get_present_mask(column), column.values.astype(np.intp), len(categories))
    return cells.take(codes)


def _narrow_numbers(column: Column, stored_type: str) -> Column:
    """Undo the widening to float64, so that codes print as integers and 0.1 equals 0.1."""
    values = np.where(get_present_mask(column), column.values, 0)
    if (np.abs(values) <= 2**53).all() and (values % 1 == 0).all():
        return column._replace(values=values.astype(np.int64))
    return column._replace(values=values.astype(np.float32)) if stored_type == "float" else column


def _disambiguate_labels(labels: Mapping[float, str]) -> dict[float, str]:
    """Append the code to each label that several codes share."""
    counts = Counter(labels.values())
    return {
        code: label if counts[label] == 1 else f"{label} ({code:g})"
        for code, label in labels.items()
        if not isinstance(code, str)
    }
