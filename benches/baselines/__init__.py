"""rocwise against its baselines. Each module here has a generator `rows()` of `Workload`s."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Workload(NamedTuple):
    """One workload. Every callable computes the same result, and returns numbers to compare."""

    name: str
    run_rocwise: Callable[[], Any]
    #: For each group of baselines, such as "peer" or "tuned": the goal for the ratio against its
    #: fastest member (None for no goal), and its members by name.
    baselines: Mapping[str, tuple[float | None, Mapping[str, Callable[[], Any]]]]
    #: How far a baseline's numbers may differ from rocwise's; None if they are not comparable.
    tolerance: float | None = 1e-9
