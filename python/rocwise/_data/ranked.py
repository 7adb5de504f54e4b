"""A ranked sample, and the conversion of its ranks to thresholds in the user's units."""

import math
import operator
from bisect import bisect_left
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from rocwise._core import empirical
from rocwise._data.arrays import BFLOAT16
from rocwise._data.censored import CensoredBlocks
from rocwise._data.design import Design
from rocwise._display import format_values
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._frozen import Frozen
from rocwise._results import SampleSummary
from rocwise._types import Array, Direction, FloatArray, IndexArray


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RankedSample(Frozen):
    """The unique scores with the total weight of each class at each. It owns its arrays.

    *Oriented* values are the scores times `sign`, so that higher always indicates the condition.
    *Point* k of the empirical curve classifies the k lowest unique scores as negative.
    """

    #: Oriented and ascending.
    values: FloatArray
    negative: FloatArray
    positive: FloatArray
    #: The rows and each row's index into `values`, if the class totals are not sufficient.
    design: Design | None
    score_indices: IndexArray | None
    #: The exact scores, for integers too large for `values`.
    integers: Array | None
    #: What the scores index, for ordered categories.
    categories: tuple[Any, ...] | None
    dtype: np.dtype[Any]
    direction: Direction
    context: SampleSummary
    name: Any
    #: Set if any score is censored. Each block is then one unique score, equal to its bound.
    censored: CensoredBlocks | None = None
    #: Whether the scores are means of specimens, so that no table of them describes subjects.
    is_pooled: bool = False

    @property
    def sign(self) -> float:
        return 1.0 if self.direction == "higher" else -1.0

    @property
    def is_numeric(self) -> bool:
        """Whether `values` are the scores themselves, so that arithmetic on them is valid."""
        return self.categories is None and self.integers is None

    def to_numeric(self) -> RankedSample:
        """Return this sample for resampling, with score indices replacing non-numeric values."""
        if self.is_numeric:
            return self
        return replace(self, values=np.arange(len(self.values), dtype=np.float64))

    def score(self, index: int) -> Any:
        """Return the user's score at a score index; an infinity if the index is out of range."""
        if not 0 <= index < len(self.values):
            return self.sign * math.copysign(math.inf, index)
        if self.integers is not None:
            return int(self.integers[index])
        value = self.sign * float(self.values[index]) + 0.0
        if self.categories is not None:
            return self.categories[int(value)]
        return value if self.dtype.kind == "f" else int(value)

    def get_neighbours(self, point: int) -> tuple[Any, Any]:
        """Return the observed scores on either side of a point, in the user's ascending order."""
        negative, positive = self.score(point - 1), self.score(point)
        return (negative, positive) if self.direction == "higher" else (positive, negative)

    def compute_thresholds(self, start: int = 0, stop: int | None = None) -> Array:
        """Return the thresholds at the points from `stop` (default: the last) down to `start`."""
        size = len(self.values)
        stop = size if stop is None else stop
        first, last = max(start - 1, 0), min(stop + 1, size)
        thresholds = self._compute_thresholds_between(slice(first, last))
        return thresholds[last - stop : last - start + 1]

    def compute_threshold(self, point: int) -> Any:
        """Return the user's threshold at one point, or raise if no threshold gives that point."""
        if point == 0 and self.values[0] == -math.inf:
            raise InputError(
                f"no threshold classifies a score of {self.score(0)} as positive, which the "
                "criterion requires",
                parameter="y_score",
                value=self.score(0),
                hint=t"lower {Parameter('at_least')}, or replace that score with a finite value "
                t"beyond all others",
            )
        return self.compute_thresholds(point, point).tolist()[0]

    @property
    def _is_narrow_float(self) -> bool:
        return self.dtype.kind == "f" and self.dtype.itemsize < 8

    def _round_to_dtype(self, values: Array) -> Array:
        """Round as a comparison with the user's array of narrow floats does."""
        with np.errstate(over="ignore"):
            rounded = values.astype(self.dtype)
        if self.dtype.metadata != BFLOAT16.metadata:
            return rounded
        # bfloat16 is the upper half of float32, rounded to nearest with ties to even.
        bits = rounded.view(np.uint32)
        return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)

    def _compute_thresholds_between(self, indices: slice) -> Array:
        values = self.values[indices]
        thresholds = empirical.compute_thresholds(values, self.sign)
        if self.is_numeric and not self._is_narrow_float:
            return thresholds
        # In descending order, each score is the highest negative one at the preceding point.
        scores = self.sign * values[::-1] + 0.0
        if self.categories is not None:
            labels = np.fromiter(self.categories, object, len(self.categories))
            return np.append(labels[scores.astype(np.intp)], thresholds[-1])
        midpoints, above, below = thresholds[1:-1], scores[:-1], scores[1:]
        # A comparison may round the threshold to the array's dtype, or the array to float64.
        rounded = self._round_to_dtype(midpoints) if self.integers is None else midpoints
        equals_score = (rounded == above) | (rounded == below)
        if self.integers is None:
            np.copyto(midpoints, below, where=equals_score)
        elif equals_score.any():
            exact_below = self.integers[indices][-2::-1]
            thresholds = thresholds.astype(object)
            thresholds[1:-1][equals_score] = exact_below[equals_score].astype(object)
        return thresholds

    def find_point(self, threshold: Any, *, inclusive: bool = False) -> int:
        """Return the point of a threshold: the number of unique scores classified as negative."""
        if self.is_pooled:
            raise InputError(
                t"with {Parameter('pool_size')}, no subject's own score is observed",
                parameter="pool_size",
                hint="use rates(threshold) for the model's sensitivity and specificity",
            )
        if isinstance(threshold, np.generic):
            threshold = threshold.item()
        if self.categories is not None and threshold in self.categories:
            code = self.categories.index(threshold)
            return int(self.values.searchsorted(self.sign * code, "left" if inclusive else "right"))
        if isinstance(threshold, float) and math.isinf(threshold):
            if self.sign * threshold > 0:
                return len(self.values) - int(inclusive and self.values[-1] == math.inf)
            # By a strict rule, a score equal to this infinity is negative.
            return int(not inclusive and self.values[0] == -math.inf)
        self._check_numeric_threshold(threshold)
        if self.dtype.kind == "f" and self.categories is None:
            # As NumPy compares an array with a Python number: 0.1 ties with float32(0.1).
            if self._is_narrow_float:
                threshold = self._round_to_dtype(np.array([float(threshold)])).item()
            elif not isinstance(threshold, int):
                threshold = float(threshold)
        if self.is_inside_censored_block(threshold, inclusive=inclusive):
            raise self._build_censored_error(threshold)
        # Python compares integers with floats exactly.
        above, below = (operator.ge, operator.le) if inclusive else (operator.gt, operator.lt)
        is_positive = above if self.direction == "higher" else below
        return bisect_left(
            range(len(self.values)), True, key=lambda i: is_positive(self.score(i), threshold)
        )

    def is_inside_censored_block(self, threshold: float, *, inclusive: bool = False) -> bool:
        """Return whether a censored score might lie on either side of a finite threshold."""
        if self.censored is None or threshold in (-math.inf, math.inf):
            return False
        if self._is_narrow_float:
            threshold = self._round_to_dtype(np.array([float(threshold)])).item()
        lower, upper = self.censored.lower_bound, self.censored.upper_bound
        if (self.direction == "higher") != inclusive:
            return not lower <= threshold < upper
        return not lower < threshold <= upper

    def clip_threshold(self, threshold: float) -> float:
        """Return the nearest threshold that is not inside a censored block."""
        if self.censored is None or not self.is_inside_censored_block(threshold):
            return threshold
        bounds = np.array([self.censored.lower_bound, self.censored.upper_bound], self.dtype)
        # One bound is a threshold itself, and the other only by one float more.
        index = int(self.sign > 0)
        bounds[index] = np.nextafter(bounds[index], bounds[1 - index])
        return float(np.clip(threshold, *bounds.tolist()))

    def is_adjacent_to_limit(self, threshold: object) -> bool:
        """Return whether a threshold separates scores censored at a limit from scores equal to it.

        It is then the float next to that limit, and prints as the limit.
        """
        if self.censored is None or not isinstance(threshold, float):
            return False
        bound = self.censored.lower_bound if self.sign > 0 else self.censored.upper_bound
        return (
            threshold == bound
            and math.isfinite(bound)
            and bound not in self.censored.records["value"]
        )

    def describe_threshold(self, threshold: Any) -> str | None:
        """Return what a user must know of a threshold at or beyond a detection limit."""
        if self.is_adjacent_to_limit(threshold):
            side = "below" if self.sign > 0 else "above"
            return (
                f"the threshold is just {side} the limit {threshold:.7g}, so a measured score "
                "equal to that limit is positive"
            )
        if self.is_inside_censored_block(threshold):
            return (
                "the threshold lies beyond a detection limit, so it is extrapolated by the model "
                "and cannot classify the scores censored at that limit"
            )
        return None

    def _build_censored_error(self, threshold: float) -> InputError:
        assert self.censored is not None
        is_low = threshold <= self.censored.lower_bound
        limit = self.censored.lower_bound if is_low else self.censored.upper_bound
        return InputError(
            t"{Parameter('threshold', threshold)} is among the scores censored "
            t"{'below' if is_low else 'above'} {limit:.7g}, so their classification is unknown",
            parameter="threshold",
            value=threshold,
            hint=f"use a threshold {'above' if is_low else 'below'} that limit",
        )

    def _check_numeric_threshold(self, threshold: object) -> None:
        is_number = isinstance(threshold, float | Real | Decimal)
        if self.categories is not None and not (is_number and _is_ascending(self.categories)):
            raise InputError(
                t"{Parameter('threshold')} must be a category ({format_values(self.categories)}), "
                t"not {threshold!r}",
                parameter="threshold",
                value=threshold,
                hint="pass the last category that is classified as negative",
            )
        if not is_number:
            raise InputTypeError(
                t"{Parameter('threshold')} must be a number, not {type(threshold).__name__}",
                parameter="threshold",
                value=threshold,
            )
        if threshold != threshold:
            raise InputError(
                t"{Parameter('threshold')} must be a number, not NaN",
                parameter="threshold",
                value=threshold,
            )


def _is_ascending(categories: tuple[Any, ...]) -> bool:
    """Return whether the categories are numbers in ascending order."""
    return all(isinstance(category, Real | Decimal) for category in categories) and all(
        lower < higher for lower, higher in pairwise(categories)
    )
