# Each function returns the estimate and the influence of one subject of each row.
from collections.abc import Sequence

from rocwise._data import Design
from rocwise._data.survival import SurvivalData
from rocwise._types import Array, Direction, FloatArray, IndexArray

def estimate_multiclass_auc(
    design: Design, codes: IndexArray, columns: Sequence[tuple[Array, Direction]], is_pairwise: bool
) -> tuple[float, FloatArray]: ...
def estimate_vus(design: Design, codes: IndexArray, scores: Array) -> tuple[float, FloatArray]: ...
def estimate_concordance(
    design: Design,
    outcome: SurvivalData,
    is_uno: bool,
    scores: Array,
    direction: Direction,
) -> tuple[float, FloatArray]: ...
