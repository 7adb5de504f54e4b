"""Row filters such as ``age > 21 and sex = female``. The text is parsed, never executed."""

import operator
import re
from typing import Any, NamedTuple

import numpy as np

from rocwise._core.text import TextColumn
from rocwise._data import Column, encode_groups
from rocwise._display import format_values
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._files.labels import find_label, try_parse_number
from rocwise._files.numbers import NonNumericColumnError
from rocwise._files.table import RawTable, drop_missing_rows
from rocwise._types import BoolArray

MAX_FILTER_LENGTH = 10_000
_ORDER_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATOR_ALIASES = {"=": "in", "==": "in", "!=": "not in", "<>": "not in", "≥": ">=", "≤": "<="}
_KEYWORDS = ("and", "or", "in", "not")
_TOKEN_PATTERN = re.compile(
    r"""(?P<quoted>"[^"]*"|'[^']*'|`[^`]*`)|(?P<symbol>[<>=!]+|[≥≤(),&|])|[^\s<>=!≥≤(),&|]+"""
)
#: A comparison whose operands have been replaced by X.
_COMPARISON_PATTERN = re.compile(r"X (?:(==?|!=|<>|[<>]=?|≥|≤) X|(in|not in) \( X(?: , X)* \))")


class Comparison(NamedTuple):
    column_name: str
    #: "in", "not in", or a key of `_ORDER_OPERATORS`.
    operator: str
    values: tuple[str, ...]

    def evaluate(self, table: RawTable, is_candidate: BoolArray) -> tuple[BoolArray, BoolArray]:
        """Return the masks of the rows in which it is true, and in which its cell is missing.

        An order comparison reads only the rows in `is_candidate`, so only they need numbers.
        """
        if self.operator in _ORDER_OPERATORS:
            indices, compare = np.flatnonzero(is_candidate), self._compare_order
            column = self._read_numbers(table.select_rows(is_candidate, [self.column_name]))
        else:
            indices, compare = np.arange(table.row_count), self._compare_membership
            column = table.read_labels(self.column_name, self.values)
        is_true, is_unknown = np.zeros((2, table.row_count), np.bool_)
        if column.missing is not None:
            is_unknown[indices], indices = column.missing, indices[~column.missing]
        is_true[indices] = compare(table, drop_missing_rows(column))
        return is_true, is_unknown

    def _read_numbers(self, table: RawTable) -> Column:
        try:
            return table.read_numbers(self.column_name)
        except NonNumericColumnError as error:
            hint = "a filter compares labels and dates with =, != or in"
            raise InputError(error.reason, parameter="where", hint=hint) from None

    def _compare_order(self, table: RawTable, column: Column) -> BoolArray:
        bound = try_parse_number(table.label_to_code(self.column_name, self.values[0]))
        if column.categories is not None:
            bound = self._get_label_index(table, self.values[0], list(column.categories))
        elif not _is_number(bound) or column.values.dtype.kind not in "biuf":
            raise InputError(
                t"{Parameter('where')} compares {self.column_name!r} {self.operator} {bound!r}, "
                t"but {self.operator} needs numbers on both sides",
                parameter="where",
                value=self.values[0],
                hint="write a number such as 21.5, or compare labels with =, != or in",
            )
        with np.errstate(over="ignore"):
            return np.asarray(_ORDER_OPERATORS[self.operator](column.values, bound))

    def _compare_membership(self, table: RawTable, column: Column) -> BoolArray:
        numbers = list(map(try_parse_number, self.values))
        is_numeric = column.categories is None and column.values.dtype.kind in "iuf"
        if is_numeric and all(map(_is_number, numbers)):
            with np.errstate(over="ignore"):
                is_member = np.logical_or.reduce([column.values == number for number in numbers])
        else:
            codes, labels = encode_groups(column)
            is_member = np.isin(
                codes, [self._get_label_index(table, x, labels) for x in self.values]
            )
        return np.asarray(is_member if self.operator == "in" else ~is_member)

    def _get_label_index(self, table: RawTable, value: str, labels: list[Any]) -> int:
        """A label that occurs nowhere is more likely a typing error than an empty selection."""
        index = find_label(table.code_to_label(self.column_name, value), labels)
        if index is not None:
            return index
        if TextColumn([value]).find_missing()[0]:
            raise InputError(
                t"{Parameter('where')} compares {self.column_name!r} with {value!r}, which denotes "
                t"a missing value",
                parameter="where",
                value=value,
                hint=t"rename it in the data if it is a label; {Parameter('nan_policy', 'omit')} "
                t"excludes rows with missing values",
            )
        hint = "use one of those"
        raise table.build_label_error(self.column_name, value, format_values(labels), "where", hint)


def _is_number(value: object) -> bool:
    return not isinstance(value, str) and value == value


class RowFilter(NamedTuple):
    """A disjunction of conjunctions of comparisons."""

    conjunctions: list[list[Comparison]]

    @property
    def column_names(self) -> list[str]:
        return [item.column_name for conjunction in self.conjunctions for item in conjunction]

    def evaluate(self, table: RawTable, is_candidate: BoolArray) -> tuple[BoolArray, BoolArray]:
        """Return the candidates for which it is true, and those for which it is true or unknown."""
        is_true, is_possible = np.zeros((2, table.row_count), np.bool_)
        for conjunction in self.conjunctions:
            all_true, none_false = is_candidate.copy(), is_candidate.copy()
            for comparison in conjunction:
                comparison_is_true, is_unknown = comparison.evaluate(table, none_false)
                all_true &= comparison_is_true
                none_false &= comparison_is_true | is_unknown
            is_true |= all_true
            is_possible |= none_false
        return is_true, is_possible


class _Token(NamedTuple):
    #: Whether it is a name or a value rather than an operator or a keyword.
    is_operand: bool
    text: str


def parse_filter(text: str) -> RowFilter:
    """Parse comparisons joined by ``and`` and ``or``; ``and`` has the higher precedence."""
    if not isinstance(text, str):
        raise InputTypeError(
            t"{Parameter('where')} must be text such as 'age > 21', not {type(text).__name__}",
            parameter="where",
        )
    if len(text) > MAX_FILTER_LENGTH:
        raise InputError(
            t"{Parameter('where')} is longer than the limit of {MAX_FILTER_LENGTH:,} characters",
            parameter="where",
        )
    return RowFilter(
        [
            [_parse_comparison(tokens, text) for tokens in _split_tokens(conjunction, "and")]
            for conjunction in _split_tokens(_tokenize(text), "or")
        ]
    )


def _tokenize(text: str) -> list[_Token]:
    """Adjacent unquoted words form one operand."""
    tokens: list[_Token] = []
    operand_start = None
    for match in _TOKEN_PATTERN.finditer(text):
        word = match.group()
        if match["quoted"] or match["symbol"] or word.lower() in _KEYWORDS:
            operand_start = None
            tokens.append(
                _Token(True, word[1:-1]) if match["quoted"] else _Token(False, word.lower())
            )
        elif operand_start is None:
            operand_start = match.start()
            tokens.append(_Token(True, word))
        else:
            tokens[-1] = _Token(True, text[operand_start : match.end()])
    return tokens


def _split_tokens(tokens: list[_Token], keyword: str) -> list[list[_Token]]:
    parts: list[list[_Token]] = [[]]
    for token in tokens:
        if token == _Token(False, keyword):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _parse_comparison(tokens: list[_Token], text: str) -> Comparison:
    template = " ".join("X" if token.is_operand else token.text for token in tokens)
    if (match := _COMPARISON_PATTERN.fullmatch(template)) is None:
        raise InputError(
            f"cannot parse the filter {text!r}",
            parameter="where",
            value=text,
            hint="write comparisons such as age > 21.5, sex = female or stage in (1, 2), joined "
            "by 'and' or 'or', and quote names that contain symbols",
        )
    column_name, *values = (token.text for token in tokens if token.is_operand)
    symbol = match[1] or match[2]
    return Comparison(column_name, _OPERATOR_ALIASES.get(symbol, symbol), tuple(values))
