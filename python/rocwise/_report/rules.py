"""Thresholds and clinical rules, such as ">= 11", as a user writes them."""

import math
import re
from collections.abc import Hashable
from typing import NamedTuple, SupportsFloat

from rocwise._data import Column
from rocwise._display import format_threshold, format_values
from rocwise._errors import InputError
from rocwise._files.labels import find_label, try_parse_number
from rocwise._tables.score_intervals import Threshold
from rocwise._types import Direction

OPERATOR_PATTERN = "[<>]=?|[≤≥]"
_ALIASES = {"<=": "≤", ">=": "≥"}
_COMPLEMENTS = {"<": "≥", "≤": ">", ">": "≤", "≥": "<"}


class Rule(NamedTuple):
    """A comparison of a marker with a value."""

    #: A key of `_COMPLEMENTS`, or None for a value alone.
    operator: str | None
    value: Hashable

    @classmethod
    def from_threshold(cls, threshold: Threshold, direction: Direction) -> Rule:
        operators = ">≥" if direction == "higher" else "<≤"
        return cls(operators[threshold.inclusive], threshold.value)

    @property
    def direction(self) -> Direction | None:
        """The direction in which this is the rule for a positive result."""
        return None if self.operator is None else "higher" if self.operator in ">≥" else "lower"

    @property
    def threshold(self) -> Threshold:
        return Threshold(self.value, self.operator in ("≤", "≥"))

    def negate(self) -> Rule:
        return Rule(self.operator and _COMPLEMENTS[self.operator], self.value)

    def format(self) -> str:
        return f"{self.operator} {format_threshold(self.value)}"


def read_rule(parameter: str, column: Column, argument: Hashable) -> Rule:
    """Validate a value or a rule for `column`. Text that is one of its categories is no rule."""
    categories: list[Hashable] = list(column.categories or ())
    operator, raw_value = argument if isinstance(argument, Rule) else (None, argument)
    if operator is None and isinstance(raw_value, str):
        match = re.fullmatch(rf"\s*({OPERATOR_PATTERN})\s*(.*?)\s*", raw_value)
        if match and find_label(raw_value, categories) is None:
            operator, raw_value = match.groups()
    operator = operator and _ALIASES.get(operator, operator)
    if column.categories is not None:
        if (index := find_label(raw_value, categories)) is not None:
            return Rule(operator, categories[index])
        expected = f"one of {format_values(categories)}"
    else:
        number: Hashable = try_parse_number(raw_value)
        if isinstance(number, SupportsFloat) and math.isfinite(number):
            return Rule(operator, number)
        expected = "a finite number such as 4.5"
    raise InputError(
        f"the threshold of {column.name!r} must be {expected}, not {raw_value!r}",
        parameter=parameter,
        value=raw_value,
    )
