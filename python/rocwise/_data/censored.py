"""Scores beyond detection limits: their public container, and their ranks."""

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rocwise._data.arrays import (
    Column,
    CompositeColumn,
    get_parameter,
    is_censored,
    pack_censored,
    union_masks,
)
from rocwise._data.columns import read_column
from rocwise._data.design import Design, find_complete_rows
from rocwise._data.frames import get_column
from rocwise._data.scores import read_numbers, read_scores
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._results.censoring import Censoring
from rocwise._types import Array, BoolArray, ColumnLike, FloatArray, IndexArray, Label


@dataclass(frozen=True, eq=False)
class CensoredScores(CompositeColumn):
    """Scores of which some are known only to lie below or above a limit. Pass it as any score.

    Rank-based methods tie every score below the highest lower limit, measured or not, and likewise
    above the lowest upper limit. `binormal_roc` and `bigamma_roc` use each row's own limit.

    Parameters
    ----------
    values : column
        The measured score or, in a censored row, its limit. Rows may have different limits.
    below, above : column of bool or 0/1, optional
        The rows whose score is less than, or greater than, their value. Like `values`, each may
        name a column in the ``data`` of the call that receives the scores.
    inclusive : bool or column of bool
        Whether a censored score may also equal its limit, as with ``<=``. A measured score that
        equals the limit is then tied too.

    Examples
    --------
    >>> import rocwise as rw
    >>> scores = rw.CensoredScores([3, 3, 4.1, 3, 6.2, 48], below=[1, 1, 0, 1, 0, 0])
    >>> round(rw.auc([0, 0, 0, 1, 1, 1], scores), 4)
    0.7778
    """

    values: ColumnLike
    below: ColumnLike | None = None
    above: ColumnLike | None = None
    _: KW_ONLY
    inclusive: bool | ColumnLike = False
    #: The pandas index of the text that `values` were parsed from.
    _row_labels: object = field(default=None, repr=False)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("censored scores are not supported here, since a limit is not a score")

    def _read(self, argument: str, data: Any) -> Column:
        name = self.values if isinstance(self.values, str) else None
        if name is not None and argument == get_parameter(argument):
            argument = f"{argument} (column {name!r})"
        scores = _read_part(argument, self.values, data)._replace(name=name)
        if self._row_labels is not None:
            scores = scores._replace(row_labels=self._row_labels)
        parts = {"below": self.below, "above": self.above}
        is_inclusive: Any = self.inclusive
        if not isinstance(self.inclusive, bool | np.bool_):
            parts["inclusive"] = self.inclusive
        flags = {
            key: _read_part(key, part, data) for key, part in parts.items() if part is not None
        }
        is_complete = find_complete_rows([scores, *flags.values()], "omit")
        masks = {key: _read_mask(column) for key, column in flags.items()}
        no_rows = np.zeros(len(scores.values), np.bool_)
        below, above = masks.get("below", no_rows), masks.get("above", no_rows)
        if (below & above).any():
            raise InputError(
                t"{Parameter('below')} and {Parameter('above')} are both true at position "
                t"{(below & above).argmax()}",
                parameter="above",
                hint="set at most one of them in each row",
            )
        is_flagged = below | above
        missing = None if is_complete is None else ~is_complete
        for key in ("below", "above"):
            if missing is not None and key in masks:
                # One true flag settles the other, so the row is complete.
                missing &= ~masks[key]
        row_labels = next(
            (c.row_labels for c in (scores, *flags.values()) if c.row_labels is not None), None
        )
        missing = union_masks(scores.missing, missing)
        if "inclusive" in flags:
            missing = union_masks(missing, flags["inclusive"].missing)
        missing = missing if missing is not None and missing.any() else None
        scores = scores._replace(row_labels=row_labels)
        if not is_flagged.any():
            return scores._replace(missing=missing)
        numbers = _read_limit_scale(scores)
        if (is_invalid := is_flagged & ~np.isfinite(numbers)).any():
            raise InputError(
                f"{argument} is censored at position {is_invalid.argmax()}, but its limit is "
                f"{numbers[is_invalid][0]}",
                parameter=scores.parameter,
                hint="the value of a censored row is its detection limit; do not drop the row",
            )
        sides = above.view(np.int8) - below.view(np.int8)
        values = pack_censored(numbers, sides, masks.get("inclusive", is_inclusive))
        return Column(argument, values, missing, name=name, row_labels=row_labels)


def _read_part(argument: str, value: Any, data: Any) -> Column:
    """Read one argument of `CensoredScores`, which may not itself be censored."""
    is_name = isinstance(value, str) or (data is not None and isinstance(value, int))
    part = get_column(get_parameter(argument), value, data) if is_name else value
    if isinstance(part, CompositeColumn):
        raise InputTypeError(
            t"the arguments of {Function('CensoredScores')} must be plain columns",
            parameter=get_parameter(argument),
        )
    return read_column(argument, part)


def _read_mask(column: Column) -> BoolArray:
    """Return a column of booleans or of 0 and 1 as a mask, which is false where it is missing."""
    present = slice(None) if column.missing is None else ~column.missing
    if column.values.dtype.kind == "b" and column.missing is None:
        return column.values != 0
    hint = "pass a comparison, such as flags == '<'"
    reason = f"{column.argument} must hold only True and False, or 0 and 1"
    try:
        numbers = read_numbers(column._replace(values=column.values[present], missing=None))
    except InputTypeError as error:
        raise InputTypeError(reason, parameter=column.parameter, hint=hint) from error
    if not ((numbers == 0) | (numbers == 1)).all():
        raise InputError(reason, parameter=column.parameter, hint=hint)
    mask = np.zeros(len(column.values), np.bool_)
    mask[present] = numbers == 1
    return mask


def _read_limit_scale(column: Column) -> Array:
    """Return the scores and limits as floats, with NaN where they are missing."""
    is_present = None if column.missing is None else ~column.missing
    scores, categories = read_scores(column.select_rows(is_present))
    is_inexact = scores.dtype.kind in "iu" and (np.abs(scores.astype(np.float64)) >= 2**53).any()
    if categories is not None or is_inexact:
        raise InputTypeError(
            f"{column.argument} is censored, so it must hold numbers that float64 represents",
            parameter=column.parameter,
            hint="give the results beyond a limit their own lowest or highest category instead",
        )
    scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
    if is_present is None:
        return scores
    numbers = np.full(len(is_present), np.nan, scores.dtype)
    numbers[is_present] = scores
    return numbers


class TiedScores(NamedTuple):
    """Censored scores as numbers that have every order relation known to hold for all rows."""

    scores: Array
    #: The greatest float of the lower block and the least of the upper, for each group. A block
    #: holds the censored scores of one side and every score that they might equal or pass.
    lower_bounds: Array
    upper_bounds: Array
    #: The rows in either block.
    is_tied: BoolArray


def tie_censored(
    argument: str, records: Array, groups: IndexArray | None = None, group_count: int = 1
) -> TiedScores:
    """Move the scores of each block to its bound. Each of the `groups` has its own blocks."""
    scores, sides = records["value"].copy(), records["side"].copy()
    censored_rows, bounds = [np.flatnonzero(sides < 0), np.flatnonzero(sides > 0)], []
    for rows, sign, extremum in zip(censored_rows, (-1, 1), (np.maximum, np.minimum), strict=True):
        infinity, subset = scores.dtype.type(sign * math.inf), records.take(rows)
        # The extreme strict limit of each group, and the extreme inclusive one.
        limits = np.full(2 * group_count, infinity)
        indices = subset["inclusive"].astype(np.intp)
        extremum.at(limits, indices if groups is None else indices + 2 * groups[rows], scores[rows])
        bounds.append(extremum(np.nextafter(limits[::2], infinity), limits[1::2]))
    if (is_overlapping := bounds[0] >= bounds[1]).any():
        lower, upper = (bound[is_overlapping][0] for bound in bounds)
        raise InputError(
            f"{argument} has a lower limit of {lower:g} that is not below its upper limit of "
            f"{upper:g}, so all scores are tied",
            parameter=get_parameter(argument),
            hint="check those limits, or analyze each assay's rows separately",
        )
    lower, upper = (bound[0] if groups is None else bound[groups] for bound in bounds)
    is_tied = np.zeros(len(scores), np.bool_)
    np.clip(scores, lower, upper, out=scores)
    for rows, bound in zip(censored_rows, (lower, upper), strict=True):
        if len(rows):
            # A strict limit is itself outside its block.
            scores[rows] = bound if groups is None else bound[rows]
            is_tied |= (scores == bound) & np.isfinite(bound)
    return TiedScores(scores, bounds[0], bounds[1], is_tied)


class CensoredRows(NamedTuple):
    """What the tied scores of one marker omit."""

    argument: str
    #: A record of `pack_censored` for each row.
    records: Array
    tied_rows: Array
    lower_bound: float
    upper_bound: float

    def summarize(self, name: Label, counts: FloatArray | None) -> Censoring:
        records = self.records.take(self.tied_rows)
        sides, values = records["side"].copy(), records["value"].copy()
        below, tied, above = (np.flatnonzero(sides == side) for side in (-1, 0, 1))
        n_below, n_tied, n_above = (
            len(rows) if counts is None else int(counts[self.tied_rows[rows]].sum())
            for rows in (below, tied, above)
        )
        # `str` gives the shortest decimal of a float32 limit.
        lower = float(str(values[below].max())) if n_below else None
        upper = float(str(values[above].min())) if n_above else None
        return Censoring(name, n_below, n_above, n_tied, lower, upper)

    def extract_blocks(self, design: Design) -> CensoredBlocks:
        rows = self.tied_rows
        records, counts = (
            self.records.take(rows),
            None if design.counts is None else design.counts[rows],
        )
        return CensoredBlocks(
            self.lower_bound, self.upper_bound, records, design.positive[rows], counts
        )


class CensoredBlocks(NamedTuple):
    """The rows that a ranked sample ties at either end, in the user's units."""

    #: As in `TiedScores`; infinite where there is no block.
    lower_bound: float
    upper_bound: float
    records: Array
    positive: BoolArray
    counts: FloatArray | None


def resolve_censored(argument: str, records: Array) -> tuple[Array, CensoredRows | None]:
    """Return the scores to rank, and the censoring if any of these rows has it."""
    if not records["side"].any():
        return np.ascontiguousarray(records["value"]), None
    tied = tie_censored(argument, records)
    bounds = float(tied.lower_bounds[0]), float(tied.upper_bounds[0])
    return tied.scores, CensoredRows(argument, records, np.flatnonzero(tied.is_tied), *bounds)


def read_rank_scores(column: Column) -> tuple[Array, tuple[Any, ...] | None, CensoredRows | None]:
    """`read_scores` for a complete column that may be censored."""
    if not is_censored(column.values):
        return *read_scores(column), None
    scores, censored = resolve_censored(column.argument, column.values)
    return scores, None, censored
