"""Finding the header: the first row that contains every requested column name."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from rocwise._display import format_values
from rocwise._errors import InputError, Message
from rocwise._files.labels import normalize_text

#: The last row in which a header is accepted.
MAX_HEADER_ROW = 100
#: A longer cell is not a name, such as a whole line split at the wrong delimiter.
_MAX_NAME_LENGTH = 10_000


class Header(NamedTuple):
    """A row that may be the header."""

    #: From 1, as in a spreadsheet.
    row_number: int
    cells: Sequence[str]
    #: The delimiter that split the row, or the sheet that contains it.
    origin: str = ""

    def normalize_cells(self) -> list[str]:
        return [normalize_text(cell[:_MAX_NAME_LENGTH]) for cell in self.cells]

    def find_absent_names(self, names: Iterable[str]) -> list[str]:
        keys = set(self.normalize_cells())
        return [name for name in names if normalize_text(name) not in keys]

    def find_similar_cells(self, name: str) -> list[str]:
        words = (cell[:_MAX_NAME_LENGTH] for cell in self.cells if cell.strip(" +-.,0123456789"))
        word_by_key = {normalize_text(word): word.strip() for word in words}
        return [word_by_key[key] for key in get_close_matches(normalize_text(name), word_by_key)]

    def compute_match_score(self, names: Sequence[str]) -> tuple[int, ...]:
        """Return a sort key that is greatest for the most probable header."""
        absent_names = self.find_absent_names(names)
        if not absent_names:
            return (0,)
        misspelt_count = sum(bool(self.find_similar_cells(name)) for name in absent_names)
        return (-len(absent_names), misspelt_count, sum(map(bool, self.cells)), -self.row_number)

    def get_column_indices(
        self, file_name: str, names: Sequence[str], absent_hint: Message | None = None
    ) -> dict[str, int]:
        """Return each name's column. `absent_hint` replaces the default hint for an absent one."""
        for name in self.find_absent_names(names):
            reason = f"{file_name} has no column {name!r}"
            cells = format_values([cell.strip()[:40] for cell in self.cells if cell.strip()], 20)
            if absent_hint is not None:
                raise InputError(f"{reason}, only {cells}", value=name, hint=absent_hint)
            similar_cells = format_values(self.find_similar_cells(name))
            hint = (
                f"did you mean {similar_cells}?" if similar_cells else f"it has {cells or 'none'}"
            )
            raise InputError(reason, value=name, hint=hint)
        keys, column_indices = self.normalize_cells(), {}
        for name in names:
            name_key = normalize_text(name)
            matches = [index for index, key in enumerate(keys) if key == name_key]
            matches = [index for index in matches if self.cells[index].strip() == name] or matches
            if len(matches) > 1:
                raise InputError(
                    f"{file_name} has {len(matches)} columns named {name!r} (columns "
                    f"{format_values(index + 1 for index in matches)})",
                    value=name,
                    hint="give each a unique name",
                )
            column_indices[name] = matches[0]
        return column_indices


def find_header(candidates: Iterable[Header], names: Sequence[str]) -> Header:
    """Return the first candidate that has all `names`, or else the closest one."""
    rejected = [Header(0, ())]
    for candidate in candidates:
        if not candidate.find_absent_names(names):
            return candidate
        rejected.append(candidate)
    return max(rejected, key=lambda header: header.compute_match_score(names))
