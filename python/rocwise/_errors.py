"""Errors with fields, whose messages each interface renders in its own terms.

Write a message as a template string and interpolate a `Parameter` or `Function` for each name of
the Python API. The command line then shows its own option in that position::

    raise InputError(
        t"{column.argument} has {count} missing values",
        parameter="y_score",
        hint=t"pass {Parameter('nan_policy', 'omit')} to drop those rows",
    )
"""

from collections.abc import Callable
from string.templatelib import Interpolation, Template, convert
from typing import NamedTuple


class Parameter(NamedTuple):
    """A keyword that a message names, with the value that it refers to, if any."""

    name: str
    value: object = ...

    def __str__(self) -> str:
        if self.value is ...:
            return self.name
        value = f'"{self.value}"' if isinstance(self.value, str) else repr(self.value)
        return f"{self.name}={value}"


class Function(NamedTuple):
    """A public function that a message names."""

    name: str

    def __str__(self) -> str:
        return f"rocwise.{self.name}"


type Term = Parameter | Function
type Message = str | Template
type _Parts = tuple[str | Term, ...]


def _split_message(message: Message) -> _Parts:
    """Format every interpolation except the terms. Nested templates are flattened."""
    if isinstance(message, str):
        return (message,)
    parts: list[str | Term] = []
    for part in message:
        match part:
            case Interpolation(Parameter() | Function() as term):
                parts.append(term)
            case Interpolation(Template() as nested):
                parts += _split_message(nested)
            case Interpolation():
                parts.append(format(convert(part.value, part.conversion), part.format_spec))
            case _:
                parts.append(part)
    return tuple(parts)


def _join_parts(parts: _Parts, format_term: Callable[[Term], str] = str) -> str:
    return "".join(part if isinstance(part, str) else format_term(part) for part in parts)


class RocwiseError(Exception):
    """The base of the errors that rocwise raises for input that it cannot analyze.

    Attributes
    ----------
    parameter : str or None
        The keyword whose argument caused the error.
    value : object
        The offending value, if there is a single one.
    reason : str
        What is wrong.
    hint : str or None
        How to correct it.
    """

    def __init__(
        self,
        reason: Message,
        *,
        parameter: str | None = None,
        value: object = None,
        hint: Message | None = None,
    ) -> None:
        self.parameter, self.value = parameter, value
        self._reason = _split_message(reason)
        self._hint = None if hint is None else _split_message(hint)
        super().__init__(self.render())

    @property
    def reason(self) -> str:
        """What is wrong: the message without its hint."""
        return _join_parts(self._reason)

    @property
    def hint(self) -> str | None:
        """How to correct the call, if that is known."""
        return None if self._hint is None else _join_parts(self._hint)

    def render(self, format_term: Callable[[Term], str] = str) -> str:
        """Return the message, with each name of the Python API spelled by `format_term`."""
        parts = self._reason if self._hint is None else (*self._reason, "; ", *self._hint)
        return _join_parts(parts, format_term)

    def replace_terms(self, replace: Callable[[Term], str | Term]) -> None:
        """Restate the error in the terms of the function that the user called."""

        def apply(parts: _Parts) -> _Parts:
            return tuple(part if isinstance(part, str) else replace(part) for part in parts)

        self._reason, self._hint = apply(self._reason), self._hint and apply(self._hint)
        self.args = (self.render(),)

    def render_reason(self, format_term: Callable[[Term], str]) -> str:
        """`render` without the hint."""
        return _join_parts(self._reason, format_term)

    def add_prefix(self, prefix: str) -> None:
        """Name the column or group in which the error occurred."""
        self._reason = (f"{prefix}: ", *self._reason)
        self.args = (self.render(),)


class InputError(RocwiseError, ValueError):
    """An argument has an invalid value."""


class InputTypeError(RocwiseError, TypeError):
    """An argument has an invalid type."""


class FitError(InputError):
    """A model has no finite fit to the data."""
