"""Results as text, HTML and plain Python values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Summary(NamedTuple):
    """The printed form of a result: a title, rows of cells under an optional header, and notes."""

    title: str
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    notes: Sequence[str] = ()

    def to_text(self) -> str:
        """Return the summary as aligned plain text."""
        table = [self.header, *self.rows] if self.header else self.rows
        column_count = max(map(len, table), default=0)
        widths = [max(len(row[i]) for row in table if i < len(row)) for i in range(column_count)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths, strict=False)) for row in table]
        return "\n".join(line.rstrip() for line in [self.title, *lines, *self.notes])

    def to_html(self) -> str:
        """Return the summary as an HTML fragment, with all text escaped."""
        from html import escape

        def format_row(tag: str, cells: Sequence[str]) -> str:
            inner = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
            return f"<tr>{''.join(inner)}</tr>"

        head = f"<thead>{format_row('th', self.header)}</thead>" if self.header else ""
        body = "".join(format_row("td", row) for row in self.rows)
        notes = "".join(f"<p><small>{escape(note)}</small></p>" for note in self.notes)
        # The classes keep a notebook from typesetting dollar signs in users' labels.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{escape(self.title)}</strong>'
            f"</p><table>{head}<tbody>{body}</tbody></table>{notes}</div>"
        )


def format_number(value: object, digits: int = 4) -> str:
    """Format a float to `digits` significant digits, with more if it would round up to 1."""
    if not isinstance(value, float | np.floating):
        return "" if value is None else str(value)
    if math.isnan(value):
        return "undefined"
    if 10.0**digits <= math.fabs(value) < 1e15:
        return f"{value:.0f}"
    text = f"{value:.{digits}g}"
    return (
        format_number(value, digits + 1)
        if text == "1" and float(value) < 1 and digits < 17
        else text
    )


def format_threshold(value: object, between: tuple[object, object] | None = None) -> str:
    """Format a threshold to 12 digits, or in full if that would not lie `between` two scores."""
    text = format_number(value, 12)
    match value, between:
        case float(), (int() | float() as low, int() | float() as high) if not (
            low < float(text) < high or float(text) == value
        ):
            return repr(value)
    return text


def format_values(items: Iterable[object], max_count: int = 10) -> str:
    """Format up to `max_count` values for an error message."""
    values = list(items)
    suffix = f" and {len(values) - max_count} more" if len(values) > max_count else ""
    return ", ".join(repr(_to_python(item)) for item in values[:max_count]) + suffix


def _to_python(value: object) -> object:
    """Convert a NumPy scalar. A time finer than `datetime` supports becomes text, not an int."""
    if not isinstance(value, np.generic):
        return value
    item = value.item()
    return str(value) if value.dtype.kind in "mM" and isinstance(item, int) else item


def to_json_value(value: Any) -> Any:
    """Convert to Python values valid in strict JSON: NaN is None, and infinities are strings."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        array: NDArray[Any] = np.asarray(value)
        if array.dtype.kind in "biu" or (array.dtype == np.float64 and np.isfinite(array).all()):
            return array.tolist()
        if array.dtype.kind in "mM":
            value = list(array) if array.ndim else _to_python(array[()])
        else:
            value = (array.astype(np.float64) if array.dtype.kind == "f" else array).tolist()
    if isinstance(value, float):
        if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return None if math.isnan(value) else value
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_value(item) for item in value]
    return value if value is None or isinstance(value, int | str) else str(value)
