from rocwise._grouped.matrix import MarkerMatrix
from rocwise._types import FloatArray

def compute_aucs(matrix: MarkerMatrix) -> tuple[FloatArray, FloatArray]: ...
def compute_auc_variances(
    matrix: MarkerMatrix,
) -> tuple[list[tuple[str, FloatArray]], list[FloatArray]]: ...
