"""Validation of scalar options."""

import math
import operator
import sys
from collections.abc import Callable, Collection
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rocwise._errors import InputError, InputTypeError, Message, Parameter
from rocwise._types import Direction, FloatArray, Progress, RandomState

DIRECTIONS: tuple[Direction, ...] = ("higher", "lower")
MAX_RESAMPLES = 10_000_000


def _build_error[E: InputError | InputTypeError](
    error_type: type[E], name: str, value: object, requirement: str, hint: Message | None = None
) -> E:
    shown = value.item() if isinstance(value, np.generic) else value
    return error_type(
        t"{Parameter(name)} must {requirement}, not {shown!r}",
        parameter=name,
        value=value,
        hint=hint,
    )


def check_choice[T](name: str, value: T, choices: Collection[Any]) -> T:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str | None) or value not in choices:
        raise _build_error(InputError, name, value, f"be one of {', '.join(map(repr, choices))}")
    return value


def check_direction(direction: Any) -> Direction:
    """Return `direction` if it is "higher" or "lower"."""
    checked: Direction = check_choice("direction", direction, DIRECTIONS)
    return checked


def check_flag(name: str, value: object) -> bool:
    """Return `value` if it is a bool."""
    if not isinstance(value, bool | np.bool_):
        raise _build_error(InputTypeError, name, value, "be True or False")
    return bool(value)


def check_number(
    name: str,
    value: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    closed: bool = False,
) -> float:
    """Return a real number between `low` and `high`, which it may equal only if `closed`."""
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, Real)):
        raise _build_error(InputTypeError, name, value, "be a number")
    number = float(value)
    if not (low < number < high or (closed and number in (low, high) and math.isfinite(number))):
        start = "[" if closed and math.isfinite(low) else "("
        end = "]" if closed and math.isfinite(high) else ")"
        hint = "pass a fraction, not a percentage" if high == 1 < number <= 100 else None
        raise _build_error(InputError, name, value, f"lie in {start}{low:g}, {high:g}{end}", hint)
    return number


def check_confidence_level(confidence_level: object) -> float:
    """Return `confidence_level` if it is in (0, 1)."""
    return check_number("confidence_level", confidence_level, 0, 1)


def check_count(name: str, value: Any, low: int, high: int) -> int:
    """Return an integer from `low` to `high`."""
    if type(value) is int and low <= value <= high:
        return value
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise _build_error(InputTypeError, name, value, "be a whole number")
    if not hasattr(value, "__index__") or not low <= operator.index(value) <= high:
        raise _build_error(InputError, name, value, f"be a whole number from {low} to {high:,}")
    return operator.index(value)


def check_rates(name: str, values: object) -> FloatArray:
    """Return a new array of any shape with values in [0, 1]."""
    rates = np.asanyarray(values)
    if rates.dtype.kind not in "iuf":
        raise _build_error(InputTypeError, name, values, "be a number or an array of numbers")
    if type(rates) is not np.ndarray:
        # A masked value becomes NaN, which is out of range.
        rates = np.asarray(np.ma.filled(rates.astype(np.float64), np.nan))
    for invalid in rates[~((rates >= 0) & (rates <= 1))][:1]:
        check_number(name, invalid.item(), 0, 1, closed=True)
    return rates.astype(np.float64)


class Resampling(NamedTuple):
    """The validated options of a bootstrap or permutation test."""

    n_resamples: int
    rng: RandomState
    progress: Progress

    @classmethod
    def create(cls, n_resamples: object, rng: RandomState, progress: Progress) -> Resampling:
        """Validate the options."""
        if not callable(progress):
            check_flag("progress", progress)
        return cls(check_count("n_resamples", n_resamples, 2, MAX_RESAMPLES), rng, progress)

    @property
    def seed(self) -> int:
        """Drawn on each access, so that a method that does not resample advances no generator."""
        generator = self.rng
        if not isinstance(generator, np.random.RandomState):
            requirement = "be a non-negative integer, a numpy.random.Generator or None"
            try:
                generator = np.random.default_rng(generator)
            except TypeError:
                raise _build_error(InputTypeError, "rng", self.rng, requirement) from None
            except ValueError:
                raise _build_error(InputError, "rng", self.rng, requirement) from None
        return int.from_bytes(generator.bytes(8), "little")

    @property
    def on_progress(self) -> Callable[[int], object] | None:
        """The callback for the core, which passes the number of completed resamples."""
        callback = self.progress if callable(self.progress) else _print_progress
        return None if not self.progress else lambda count: callback(count, self.n_resamples)


def _print_progress(completed: int, total: int) -> None:
    line = f"\rResampling: {completed:,} of {total:,} ({100 * completed // total}%)"
    print(line, end="\n" if completed == total else "", file=sys.stderr, flush=True)
