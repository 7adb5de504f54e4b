"""`parse_censored`: censored scores from a laboratory's text."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rocwise._data import Column, check_choice, read_column
from rocwise._data.arrays import is_censored
from rocwise._data.censored import CensoredScores
from rocwise._files.numbers import NumberFormat
from rocwise._files.table import parse_text_scores
from rocwise._types import BoolArray, ColumnLike


@dataclass(frozen=True, eq=False, kw_only=True)
class _NamedText(CensoredScores):
    """The name of a text column, which is parsed once `data` is known."""

    decimal: str | None

    def _read(self, argument: str, data: Any) -> Column:
        return _parse_column(read_column(argument, self.values, data), self.decimal)


def _parse_column(column: Column, decimal: str | None) -> Column:
    # As in a comma-separated file, 1.234 has a decimal point unless another cell contradicts it.
    return parse_text_scores(column, NumberFormat(decimal, delimiter=","))


def parse_censored(
    values: ColumnLike, *, decimal: Literal[".", ","] | None = None
) -> CensoredScores:
    """Return the `CensoredScores` that a column of text such as ``"<0.5"`` spells.

    Parameters
    ----------
    values : column
        Numbers, as text or not, and limits after ``<``, ``>``, ``<=``, ``>=``, ``≤`` or ``≥``.
        Empty cells, ``NA`` and ``None`` are missing. A string names a column in the ``data`` of
        the call that receives the result.
    decimal : {".", ","}, optional
        The decimal mark, if the cells do not show it.

    Returns
    -------
    CensoredScores

    Examples
    --------
    >>> import rocwise as rw
    >>> scores = rw.parse_censored(["<0.5", "1.2", ">90"])
    >>> scores.values, scores.below
    (array([ 0.5,  1.2, 90. ]), array([ True, False, False]))
    """
    check_choice("decimal", decimal, (None, ".", ","))
    if isinstance(values, str | int):
        return _NamedText(values, decimal=decimal)
    column = _parse_column(read_column("values", values), decimal)
    records = column.values
    inclusive: BoolArray | bool
    if is_censored(records):
        numbers, sides, inclusive = records["value"], records["side"], records["inclusive"].copy()
    else:
        numbers, sides, inclusive = records, np.zeros(len(records), np.int8), False
    return CensoredScores(
        numbers.copy() if column.missing is None else np.where(column.missing, np.nan, numbers),
        sides < 0,
        sides > 0,
        inclusive=inclusive,
        _row_labels=column.row_labels,
    )
