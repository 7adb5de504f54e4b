"""Matching of names and labels whose spellings differ."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rocwise._display import format_values
from rocwise._errors import InputError

#: Normalized genotypes such as "aa", "a/a" and "aabb". "ii" is more often a Roman numeral.
_GENOTYPE_PATTERN = re.compile(r"(?!ii$)(?:([a-z])[/|]?\1 ?)+")
#: NumPy cannot compare its integers with a longer one.
_MAX_INTEGER_LENGTH = 20


def normalize_text(text: object) -> str:
    """Remove differences of letter case, whitespace and Unicode form, and a word's final period."""
    key = " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())
    return key[:-1] if key[-1:] == "." and key[-2:-1].isalpha() else key


def try_parse_number(value: Any) -> Any:
    """Return the number that a string spells; return anything else unchanged."""
    if isinstance(value, str) and "_" not in value:
        for number_type in (int, float) if len(value) <= _MAX_INTEGER_LENGTH else (float,):
            with suppress(ValueError):
                return number_type(value)
    return value


def find_label(value: Any, labels: Sequence[Any]) -> int | None:
    """Return the index of the label equal to `value`, or else of its one other spelling."""
    if value in labels:
        return labels.index(value)
    key, number = normalize_text(value), try_parse_number(value)
    indices = [
        index
        for index, label in enumerate(labels)
        if normalize_text(label) == key or label == number
    ]
    if len(indices) > 1:
        raise InputError(
            f"{value!r} matches the labels {format_values(labels[index] for index in indices)}",
            value=value,
            hint="spell it exactly as one of them",
        )
    return indices[0] if indices else None


def group_spellings(spellings: Sequence[str]) -> list[list[int]]:
    """Partition the indices of unique `spellings` into those of one label each.

    Letter case is ignored except in genotypes: AA, Aa and aa, or a column of only A and a.
    """
    indices_by_key = defaultdict(list)
    for index, spelling in enumerate(spellings):
        indices_by_key[normalize_text(spelling)].append(index)
    has_only_genotypes = all(map(_GENOTYPE_PATTERN.fullmatch, indices_by_key)) or (
        [len(key) for key in indices_by_key] == [1]
    )
    groups = []
    for key, indices in indices_by_key.items():
        is_case_sensitive = len(indices) > 1 and (
            has_only_genotypes
            or (
                _GENOTYPE_PATTERN.fullmatch(key) is not None
                and not all(spellings[i].isupper() or spellings[i].islower() for i in indices)
            )
        )
        groups += [[index] for index in indices] if is_case_sensitive else [indices]
    return groups
