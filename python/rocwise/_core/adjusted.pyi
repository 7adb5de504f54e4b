from rocwise._curves.covariate_rows import CovariateRows
from rocwise._data import RankedSample, Resampling
from rocwise._inference.statistics import Statistic
from rocwise._regression.ordinal import Ratings
from rocwise._types import FloatArray

MAX_ORDINAL_SIZE: int

def compute_residuals(scores: FloatArray, fitted: FloatArray, resolution: float) -> FloatArray: ...
def compute_shift_gradient(
    ranked: RankedSample, sd: float, size: float, placement_range: tuple[float, float]
) -> FloatArray: ...
def build_normal_steps(ranked: RankedSample, sd: float, resolution: float) -> list[FloatArray]: ...
def evaluate_normal_reference(
    ranked: RankedSample, sd: float, resolution: float, statistic: Statistic
) -> FloatArray: ...
def bootstrap(
    rows: CovariateRows,
    point: FloatArray | None,
    is_normal: bool,
    statistic: Statistic,
    resampling: Resampling,
) -> FloatArray: ...
def fit_ratings(ratings: Ratings) -> tuple[list[float], float, list[float]] | int | None: ...
def predict_ratings(
    ratings: Ratings, parameters: FloatArray, point: FloatArray
) -> list[list[float]]: ...
def compute_rating_scores(ratings: Ratings, parameters: FloatArray) -> list[FloatArray]: ...
def bootstrap_ratings(
    ratings: Ratings,
    parameters: FloatArray,
    point: FloatArray,
    statistic: Statistic,
    resampling: Resampling,
) -> FloatArray: ...
