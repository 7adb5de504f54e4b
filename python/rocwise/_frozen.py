"""The base of every immutable object."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from rocwise._types import Array


def set_read_only[ArrayT: Array](array: ArrayT) -> ArrayT:
    """Make an array that the package owns read-only, and return it."""
    array.setflags(write=False)
    return array


@dataclass(frozen=True, eq=False, repr=False)
class Frozen:
    """A dataclass whose arrays are read-only, and whose pickle holds its fields but no caches.

    Pass it only arrays that the package owns.
    """

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                set_read_only(value)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Frozen.__post_init__(self)
