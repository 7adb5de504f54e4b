"""The keywords that `RocRegression.plot` passes on."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from rocwise._curves.plot_options import Axes
from rocwise._inference.statistics import Criterion
from rocwise._types import RandomState


class CovariatePlotOptions(TypedDict, total=False):
    """The keywords of `plot_covariate`."""

    at: Mapping[str, object] | None
    axes: Sequence[Axes] | None
    criterion: Criterion
    at_least: float | None
    confidence_level: float
    n_resamples: int
    rng: RandomState
