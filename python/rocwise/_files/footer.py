"""Rows that are not observations: empty rows, notes below the table and summary statistics."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._data import Column
from rocwise._errors import InputError
from rocwise._files.numbers import CENSORED_CELL_PATTERN, ERROR_CELL_PATTERN, CellKind
from rocwise._files.table import RawTable
from rocwise._types import Array, BoolArray, FloatArray

#: The number of last rows that may be notes.
_MAX_NOTE_ROWS = 100
#: The number of last rows that count as the end of the table.
_FOOTER_ROW_COUNT = 20
#: A first cell without a digit is an outlier among identifiers if at most this many lack one.
_MAX_OUTLIER_ROWS = 50
#: The start of a footnote: a reference symbol, a rule, or a caption such as "Source:".
_NOTE_PREFIX_PATTERN = re.compile(r"[*†‡`]|[-=_]{3}|#\s|[^\W\d][\w .]{0,30}[:：]\s*\S")  # noqa: RUF001
_MIN_SENTENCE_WORDS = 3
#: Words that mark a summary row even if its values match no statistic.
_SUMMARY_PATTERN = re.compile(
    r"(?i)(grand |sub)?(totals?|sum|mean|average|median|sd|min|max|count)\s*:?"
)
#: Such words in other spellings and languages, which mark one if its values do match.
_STATISTIC_PATTERN = re.compile(
    r"(?i)(grand |sub)?(totaa?l[es]?|sum(me|a)?|som(me|m?a)|mean|average|avg|m[eé]dia(n[ae]?)?"
    r"|moyenne|mittelwert|durchschnitt|gesamt|promedio|gemiddelde|średnia|ortalama|toplam|count"
    r"|m[ií]n(imum|im[oa])?|m[aá](x|ks|ss)(imum|im[oa])?|s\.?d|std|итого|всего|сумма|среднее"
    r"|медиана|минимум|максимум|合[计計]|总计|(平均|最小|最大)[值値]?|均值|中位数|합계|평균)\b"
)


def remove_empty_rows_and_notes(table: RawTable) -> RawTable:
    """Return the observations of a table whose columns are all text."""
    assert table.first_cells is not None
    indices = np.flatnonzero(~table.first_cells.find_equal(""))
    columns = [cells for cells in table.columns.values() if isinstance(cells, TextColumn)]
    data_count, awaits_empty_row = len(indices), False
    for rank in range(len(indices) - 1, max(len(indices) - 1 - _MAX_NOTE_ROWS, 0), -1):
        index = int(indices[rank])
        is_possible, is_certain = _classify_note(table.first_cells[index], columns, index)
        if not is_possible:
            break
        awaits_empty_row = (awaits_empty_row or not is_certain) and indices[rank - 1] == index - 1
        if not awaits_empty_row:
            data_count = rank
    if data_count < len(indices):
        first, last = table.row_numbers[indices[[data_count, -1]]]
        rows = f"row {first} was" if first == last else f"rows {first} to {last} were"
        table.add_note(f"{rows} read as a note below the table, not as data")
    mask = np.zeros(table.row_count, np.bool_)
    mask[indices[:data_count]] = True
    return table.select_rows(mask)


def _classify_note(first_cell: str, columns: Sequence[TextColumn], index: int) -> tuple[bool, bool]:
    """Return whether a row is a note if an empty row precedes it, and whether even without one."""
    filled_columns = [cells for cells in columns if cells[index]]
    has_note_prefix = _NOTE_PREFIX_PATTERN.match(first_cell) is not None
    if len(filled_columns) > 1:
        # The commas of a typed sentence split it across the columns.
        starts = (cells for cells in filled_columns if cells[index] == first_cell)
        return has_note_prefix and any(not _is_value(cells, index) for cells in starts), False
    is_sentence = has_note_prefix or len(first_cell.split()) >= _MIN_SENTENCE_WORDS
    if not any(_is_value(cells, index) for cells in filled_columns):
        return True, is_sentence
    is_captioned = is_sentence or _SUMMARY_PATTERN.fullmatch(first_cell) is not None
    return is_captioned and filled_columns[0][index] != first_cell, False


def _is_value(cells: TextColumn, index: int) -> bool:
    """Whether a cell is a number, a missing or failed value, or a label of an earlier row."""
    cell = cells[index]
    return bool(
        TextColumn([cell]).parse_numbers(".")[0][0] != CellKind.TEXT
        or CENSORED_CELL_PATTERN.fullmatch(cell)
        or ERROR_CELL_PATTERN.fullmatch(cell)
        or cells.find_equal(cell)[:index].any()
    )


def check_summary_rows(
    table: RawTable, is_used: BoolArray, markers: Sequence[str], group_names: Sequence[str]
) -> None:
    """Raise if a row in `is_used` seems to hold statistics of other rows.

    Its first cell must be a word, and its markers must equal a statistic of all rows or of those
    that share its label in `group_names`. The less the word stands out, the more is required.
    """
    first_cells = table.first_cells
    if first_cells is None:
        return
    has_digit = first_cells.find_digits()
    candidates = list(_find_candidate_rows(first_cells, has_digit))
    if not candidates:
        return
    scores = [_read_scores_leniently(table, name) for name in markers]
    groups = [table.columns[name] for name in group_names]
    is_observation = np.ones(table.row_count, np.bool_)
    for word, indices, is_outlier in candidates:
        is_observation[indices] = not (is_outlier or _STATISTIC_PATTERN.match(word))
    for word, indices, is_outlier in candidates:
        if not is_used[indices].any():
            continue
        is_last = indices[-1] >= table.row_count - _FOOTER_ROW_COUNT
        is_summary = is_last and len(indices) == 1 and bool(_SUMMARY_PATTERN.fullmatch(word))
        is_label = any(_get_text(cells, indices[0]) == word for cells in groups)
        if not (is_summary or is_label):
            others = is_observation.copy()
            others[indices] = False
            # A category such as "Total" (hip replacement) repeats within a class.
            labels = {tuple(_get_text(cells, index) for cells in groups) for index in indices}
            is_keyword = is_last and _STATISTIC_PATTERN.match(word) is not None
            # Summary rows form a final block, and an identifier such as "unknown" does not.
            is_trailing = is_outlier and not has_digit[min(indices[0], table.row_count - 2) :].any()
            is_conspicuous = len(labels) == len(indices) and (is_keyword or is_trailing)
            is_summary = (is_outlier or is_last) and all(
                _matches_statistics(scores, groups, others, index, is_conspicuous)
                for index in indices.tolist()
            )
        if is_summary:
            numbers = table.row_numbers[indices].tolist()
            also = f" (also {', '.join(map(str, numbers[1:]))})" if len(numbers) > 1 else ""
            raise InputError(
                f"row {numbers[0]}{also} begins with {word!r} and seems to summarize other rows",
                value=word,
                hint="delete every summary row; if this row is a subject, change that cell to an "
                "identifier with a digit",
            )


def _find_candidate_rows(
    first_cells: TextColumn, has_digit: BoolArray
) -> Iterator[tuple[str, Array, bool]]:
    """Yield infrequent first cells without a digit, their rows, and whether they are outliers."""
    word_indices = np.flatnonzero(~has_digit)
    identifier_count = len(first_cells) - len(word_indices)
    are_outliers = len(word_indices) <= min(_MAX_OUTLIER_ROWS, 2 * identifier_count)
    # Identifiers vary, unlike a remark with a digit.
    sample = first_cells.take(np.flatnonzero(has_digit)[:_MAX_OUTLIER_ROWS])
    are_outliers &= len(sample.encode()[1]) > 2
    if not are_outliers:
        word_indices = word_indices[word_indices >= len(first_cells) - _FOOTER_ROW_COUNT]
    for word in first_cells.take(word_indices).encode()[1]:
        indices = np.flatnonzero(first_cells.find_equal(word))
        if len(indices) <= _FOOTER_ROW_COUNT and not TextColumn([word]).find_missing()[0]:
            yield word, indices, are_outliers


def _get_text(cells: TextColumn | Column, index: int) -> str | None:
    return cells[index] if isinstance(cells, TextColumn) else None


def _read_scores_leniently(table: RawTable, name: str) -> FloatArray:
    """Return a column's numbers, with NaN for other cells, which excluded rows may contain."""
    cells, number_format = table.columns[name], table.number_format
    assert isinstance(cells, TextColumn)
    uses_comma = number_format.observed_marks == "," and name not in table.stored_numbers
    return cells.parse_numbers(number_format.decimal_mark or ("," if uses_comma else "."))[1]


def _matches_statistics(
    scores: Sequence[FloatArray],
    groups: Sequence[TextColumn | Column],
    others: BoolArray,
    index: int,
    is_conspicuous: bool,
) -> bool:
    """Whether every numeric marker of the row at `index` is a statistic of one subset of `others`.

    Unless the row `is_conspicuous`, a value that an observation could have is no evidence.
    """
    scores = [values for values in scores if np.isfinite(values[index])]
    subsets = [others]
    for cells in groups:
        assert isinstance(cells, TextColumn)
        shares_label = cells.find_equal(cells[index])
        subsets += [subset & shares_label for subset in subsets]
    return bool(scores) and any(
        all(
            _is_statistic(float(values[index]), values[subset], values[others], is_conspicuous)
            for values in scores
        )
        for subset in subsets
    )


def _is_statistic(
    value: float, sample: FloatArray, all_values: FloatArray, is_conspicuous: bool
) -> bool:
    sample, all_values = sample[np.isfinite(sample)], all_values[np.isfinite(all_values)]
    if len(sample) < 2:
        return False
    decimal_count = max(-int(Decimal(repr(value)).normalize().as_tuple().exponent), 0)
    tolerance = max(0.5 * 10.0**-decimal_count, 1e-12 * abs(value))
    with np.errstate(all="ignore"):
        if not is_conspicuous:
            # An observation has no more decimals than the others, and is not far above them.
            rounded = np.round(all_values, decimal_count - 1)
            has_more_decimals = decimal_count > 0 and (rounded == all_values).all()
            is_far_above = len(sample) > 3 and value > 1.5 * all_values.max()
            if not (has_more_decimals or is_far_above) or len(all_values) < 4:
                return False
        statistics = [sample.sum(), sample.mean()]
        if is_conspicuous:
            statistics += [np.median(sample), sample.std(ddof=1), sample.std()]
            if value in (sample.min(), sample.max(), len(sample)):
                return True
        return bool((np.abs(np.array(statistics) - value) <= tolerance).any())
