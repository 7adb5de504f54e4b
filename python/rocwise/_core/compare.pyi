from collections.abc import Sequence

from rocwise._data import Design, RankedSample, Resampling
from rocwise._inference.statistics import Statistic
from rocwise._types import Array, Direction, FloatArray

type _Balance = list[tuple[float, float, float]]

def count_sampling_units(design: Design) -> _Balance: ...
def compute_auc_covariance(
    design: Design, markers: Sequence[tuple[Array, Direction]], jackknife: bool
) -> tuple[list[list[float]], FloatArray, _Balance]: ...
def bootstrap(
    pair: Sequence[RankedSample], statistic: Statistic, resampling: Resampling
) -> FloatArray: ...
def run_venkatraman_test(
    pair: Sequence[RankedSample], resampling: Resampling
) -> tuple[float, int]: ...
