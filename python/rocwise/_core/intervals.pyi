from rocwise._curves.empirical_fit import OperatingPoints
from rocwise._data import RankedSample
from rocwise._inference.statistics import Statistic
from rocwise._types import FloatArray

def compute_simultaneous_z(
    n_negative: float, n_positive: float, confidence_level: float
) -> float: ...
def compute_effective_sizes(ranked: RankedSample) -> list[FloatArray]: ...
def compute_rate_intervals(
    points: OperatingPoints, statistic: Statistic, z: float
) -> tuple[FloatArray, FloatArray]: ...
def compute_partial_auc_interval(
    ranked: RankedSample,
    points: OperatingPoints,
    statistic: Statistic,
    z: float,
    variance: float | None = None,
) -> list[float]: ...
def compute_cutpoint_intervals(
    points: OperatingPoints, statistic: Statistic, chosen: int, z: float
) -> tuple[list[int], list[list[float]]]: ...
