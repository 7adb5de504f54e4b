"""Markers with indeterminate results, and covariates."""

import copy
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from rocwise._data import Column, encode_groups
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._files.labels import normalize_text, try_parse_number
from rocwise._files.table import RawTable, drop_missing_rows, get_present_mask
from rocwise._report.study_labels import read_marker
from rocwise._types import BoolArray


def find_indeterminate_rows(
    table: RawTable, markers: Sequence[str], labels: Sequence[Hashable]
) -> dict[str, BoolArray]:
    """Return, for each marker that has any, the rows whose cell is one of `labels`."""
    masks: dict[str, BoolArray] = {}
    for label in labels:
        matches = {name: _match_cells(table, name, label) for name in markers}
        if not any(mask.any() for mask in matches.values()):
            raise InputError(
                t"{Parameter('indeterminate')} names {label!r}, which no marker has",
                parameter="indeterminate",
                value=label,
                hint="spell it as in the data, or omit it if there is no such result",
            )
        masks |= {
            name: mask | masks.get(name, False) for name, mask in matches.items() if mask.any()
        }
    return masks


def _match_cells(table: RawTable, name: str, label: Hashable) -> BoolArray:
    cells, mask = table.columns[name], np.zeros(table.row_count, np.bool_)
    if isinstance(cells, Column):
        label, is_present = table.label_to_code(name, label), get_present_mask(cells)
        codes, spellings = encode_groups(drop_missing_rows(cells))
    else:
        (codes, spellings), is_present = cells.encode(), ~mask
    key, number = normalize_text(label), try_parse_number(label)
    is_match = [
        normalize_text(item) == key or try_parse_number(item) == number for item in spellings
    ]
    mask[is_present] = np.array(is_match, np.bool_)[codes]
    return mask


def read_determinate_marker(
    table: RawTable,
    name: str,
    levels: Mapping[str, Sequence[Hashable]],
    is_indeterminate: BoolArray | None,
) -> Column:
    """Read a marker, which is missing where its result is indeterminate."""
    if is_indeterminate is None:
        return read_marker(table, name, levels.get(name))
    subset = table.select_rows(~is_indeterminate, [name])
    cells = subset.columns[name]
    if isinstance(cells, Column) and cells.categories is not None and not cells.ordered:
        # Without the indeterminate label, the other categories may all be numbers.
        codes, labels = encode_groups(drop_missing_rows(cells))
        indices = np.zeros(subset.row_count, np.uint32)
        indices[get_present_mask(cells)] = codes
        cells = cells._replace(values=indices, categories=tuple(labels))
        subset = copy.replace(subset, columns={name: cells})
    column = read_marker(subset, name, levels.get(name))
    values, missing = np.zeros(table.row_count, column.values.dtype), is_indeterminate.copy()
    values[~is_indeterminate] = column.values
    missing[~is_indeterminate] = ~get_present_mask(column)
    return column._replace(values=values, missing=missing)


def read_covariate(table: RawTable, name: str) -> Column:
    """Read numbers or labels. Among mostly numbers, a word is an error and not a level."""
    if isinstance(table.columns[name], Column):
        return table.read_labels(name)
    try:
        return table.read_numbers(name)
    except InputError, InputTypeError:
        column = table.read_labels(name)
        labels = column.categories or ()
        if 2 * sum(not isinstance(try_parse_number(label), str) for label in labels) > len(labels):
            raise
        return column
