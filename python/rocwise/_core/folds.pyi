from rocwise._data import Design
from rocwise._types import FloatArray, IndexArray

def assign_folds(
    design: Design, fold_count: int, seed: int
) -> tuple[IndexArray, tuple[IndexArray, FloatArray] | None]:
    """Return each row's fold. If rows are divided, return each part's fold, row and count."""
