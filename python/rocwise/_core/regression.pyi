from rocwise._inference.regression import CoreResult, Regression
from rocwise._types import BoolArray, FloatArray

MAX_COLUMNS: int

def fit_least_squares(
    columns: FloatArray, response: FloatArray, weights: FloatArray | None
) -> CoreResult: ...
def fit_logistic(
    columns: FloatArray,
    positive: BoolArray,
    weights: FloatArray | None,
    start: Regression | None,
    ridge: float,
) -> CoreResult: ...
def predict(columns: FloatArray, model: Regression) -> FloatArray:
    """Return the linear predictor of each row."""

def sum_rows(columns: FloatArray, model: Regression, factors: FloatArray) -> list[float]:
    """Return the sum of the standardized rows, each times its factor."""
