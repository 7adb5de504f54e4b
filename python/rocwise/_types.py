"""Type aliases and protocols that the whole package shares."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type BoolArray = NDArray[np.bool_]
type IndexArray = NDArray[np.uint32]
type Array = NDArray[Any]
#: A float or an array of floats, in code that broadcasts. It is not for public signatures.
type Numeric = Any


class SupportsArray(Protocol):
    """A NumPy array, a pandas, Polars or Arrow column, or a tensor."""

    def __array__(self) -> Array: ...


class FrameLike(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> object: ...


#: One value for each row, or the name of a column of ``data``.
type ColumnLike = str | int | Sequence[object] | SupportsArray
#: Several columns: a data frame, a dict, a 2-D array, or a list of names in ``data``.
type ColumnsLike = FrameLike | Mapping[Any, ColumnLike] | Sequence[object] | SupportsArray
type DataSource = FrameLike | Mapping[Any, object] | NDArray[np.void]
#: A class label, a category or a marker name, as it occurs in the user's data.
type Label = Hashable
#: One class label or several.
type Labels = Hashable | Collection[Hashable]
type Direction = Literal["higher", "lower"]
#: One direction for all markers, one for each in order, or those of some markers by name.
type Directions = Direction | Sequence[Direction] | Mapping[Any, Direction]
type NanPolicy = Literal["raise", "omit"]
#: For several markers on the same rows; with "available", each uses the rows that it has.
type JointNanPolicy = Literal["raise", "omit", "available"]
type Adjustment = Literal["empirical", "normal"]
type Alternative = Literal["two-sided", "greater", "less", "equivalence"]
#: Anything that ``numpy.random.default_rng`` accepts.
type RandomState = (
    int
    | np.integer
    | Sequence[int]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | None
)
#: ``True`` for a line on standard error, or a function of (completed resamples, total resamples).
type Progress = bool | Callable[[int, int], object]
