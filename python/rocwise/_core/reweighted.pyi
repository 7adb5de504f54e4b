from collections.abc import Sequence
from typing import final

from rocwise._data import Design, RankedSample, Resampling
from rocwise._inference.statistics import Statistic
from rocwise._types import Array, BoolArray, FloatArray, IndexArray

@final
class WeightModel:
    """Each row's estimated weight in each class. Pairs are (negative, positive)."""

    def count_by_score(
        self, design: Design, score_indices: IndexArray, score_count: int
    ) -> tuple[list[FloatArray], list[IndexArray]]:
        """Return the class totals at the scores that have any weight.

        Also return the former indices of those scores, and each row's index among them.
        """
    def compute_area_influence(
        self, design: Design, score_indices: IndexArray, ranked: RankedSample, statistic: Statistic
    ) -> FloatArray: ...
    def measure_large_weights(
        self, design: Design, score_indices: IndexArray, ranked: RankedSample, statistic: Statistic
    ) -> list[float]:
        """Return the squared change of an area by one heavily weighted subject's class.

        Also return the proportion of such subjects whose class lowers the area.
        """
    def compute_influence(
        self, design: Design, score_indices: IndexArray, derivatives: Sequence[Sequence[float]]
    ) -> FloatArray:
        """For a statistic with these derivatives by the two class totals at each score."""
    def compute_inverse_probabilities(self) -> FloatArray:
        """Of observing each row's class; 0 where it is not observed."""
    def bootstrap(
        self,
        design: Design,
        score_indices: IndexArray,
        values: FloatArray,
        statistic: Statistic,
        resampling: Resampling,
    ) -> FloatArray: ...

def fit_censoring_weights(
    design: Design,
    time_indices: IndexArray,
    status: Array,
    horizon_index: int,
    includes_competing: bool,
) -> WeightModel: ...
def fit_cell_weights(
    design: Design, is_verified: BoolArray, cells: IndexArray, cell_count: int
) -> tuple[WeightModel, float]:
    """Also return the smallest verification probability."""

def fit_logistic_weights(
    design: Design, is_verified: BoolArray, predictors: Sequence[FloatArray], method: str
) -> tuple[WeightModel, float] | None:
    """As `fit_cell_weights`; None if a model does not converge."""

def remove_negative_weights(weights: FloatArray) -> FloatArray: ...
