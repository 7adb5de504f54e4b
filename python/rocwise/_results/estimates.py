"""Values with their intervals."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from rocwise._display import Summary, format_number, format_threshold
from rocwise._results.base import Result, result
from rocwise._results.tables import Tabular
from rocwise._types import Array, FloatArray


def build_interval_header(confidence_level: float) -> tuple[str, ...]:
    """Return the header for rows made by `Estimate.cells`."""
    return ("", "value", f"{100 * confidence_level:g}% interval", "method")


def collect_notes(estimates: Mapping[str, Estimate]) -> list[str]:
    """Return each unique note of the named estimates, prefixed with their names."""
    names_by_note: dict[str, list[str]] = {}
    for name, estimate in estimates.items():
        if estimate.note:
            names_by_note.setdefault(estimate.note, []).append(name)
    return [f"{', '.join(names)}: {note}" for note, names in names_by_note.items()]


@result
class Estimate(Result):
    """A value with its confidence interval; ``float(estimate)`` is the value.

    Attributes
    ----------
    value, low, high : float
        For a threshold on ordered categories, these are categories.
    se : float or None
        The standard error on the value's own scale, whatever scale the interval uses.
    confidence_level : float
    method : str
    note : str or None
        Why the value is undefined, or why a fallback method was used.
    """

    value: float
    low: float
    high: float
    se: float | None
    confidence_level: float
    method: str
    note: str | None = None
    _name: str = "estimate"

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else repr(self)

    def cells(self, name: str) -> tuple[str, ...]:
        """Return the row that shows this estimate in a summary."""
        digits = 4
        # A narrow interval far from zero needs more digits to show its width.
        while (
            digits < 15
            and self.low != self.high
            and format_number(self.low, digits - 1) == format_number(self.high, digits - 1)
        ):
            digits += 1
        value = format_number(self.value, digits)
        # An observed threshold is short, and must be printed in full to give the reported rates.
        if name == "threshold" and len(format_threshold(self.value)) < 11:
            value = format_threshold(self.value)
        low, high = format_number(self.low, digits), format_number(self.high, digits)
        interval = "" if low == high == "undefined" else f"{low} to {high}"
        return (name, value, interval, self.method)

    def _build_summary(self) -> Summary:
        _, value, interval, method = self.cells(self._name)
        rows = [("value", value), (build_interval_header(self.confidence_level)[2], interval)]
        if self.se is not None:
            rows.append(("standard error", format_number(self.se)))
        title = self._name[0].upper() + self._name[1:]
        return Summary(title, [*rows, ("method", method)], notes=[self.note] if self.note else [])


@result
class Estimates(Tabular):
    """An `Estimate` at each of several points: the fields are arrays, and items are estimates."""

    at: FloatArray
    value: FloatArray
    low: FloatArray
    high: FloatArray
    se: FloatArray | None
    confidence_level: float
    method: str
    note: str | None = None
    _name: str = "estimate"
    _at_name: str = "at"

    def __getitem__(self, index: int) -> Estimate:
        se = math.nan if self.se is None else float(self.se.flat[index])
        return Estimate(
            value=float(self.value.flat[index]),
            low=float(self.low.flat[index]),
            high=float(self.high.flat[index]),
            se=se if math.isfinite(se) else None,
            confidence_level=self.confidence_level,
            method=self.method,
            note=self.note,
            _name=f"{self._name} at {self._at_name} {self.at.flat[index]:g}",
            context=self.context,
        )

    def __iter__(self) -> Iterator[Estimate]:
        return map(self.__getitem__, range(len(self)))

    def _get_columns(self) -> Mapping[str, Array]:
        columns = {self._at_name: self.at, "value": self.value, "low": self.low, "high": self.high}
        columns["se"] = np.full(self.at.shape, np.nan) if self.se is None else self.se
        return {name: np.ravel(column) for name, column in columns.items()}

    def _get_printed_columns(self) -> Mapping[str, Array]:
        columns = dict(self._get_columns())
        if np.isnan(columns["se"]).all():
            del columns["se"]
        return columns

    def _get_title(self) -> str:
        percentage = f"{100 * self.confidence_level:g}%"
        return f"{self._name.capitalize()} with pointwise {percentage} intervals ({self.method})"

    def _build_summary(self) -> Summary:
        return super()._build_summary()._replace(notes=[self.note] if self.note else [])
