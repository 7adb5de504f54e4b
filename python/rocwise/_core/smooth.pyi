from collections.abc import Sequence
from typing import final

from rocwise._curves.distributions import OrientedDistribution
from rocwise._data import RankedSample, Resampling
from rocwise._inference.statistics import OptimalCutpoint, Statistic
from rocwise._types import Array, FloatArray

type _Numbers = Sequence[float]
type _BinormalConfig = tuple[bool, str | None, float]
type _BigammaConfig = tuple[str | None, float]
type _KernelConfig = tuple[str, str | Sequence[float]]
type _FamilyConfig = _BinormalConfig | _BigammaConfig
type _LikelihoodConfig = tuple[_FamilyConfig, FloatArray, Array, FloatArray | None]
type _ContinuousConfig = _FamilyConfig | _LikelihoodConfig
type _EstimatorConfig = _ContinuousConfig | _KernelConfig | tuple[_ContinuousConfig, float]

MIN_THRESHOLD: float

@final
class Model:
    def evaluate(self, statistic: Statistic) -> FloatArray: ...
    def add_zeros(self, proportions: _Numbers, sign: float) -> Model: ...
    def trace(self) -> tuple[FloatArray, FloatArray, FloatArray]: ...
    def compute_rates(self, thresholds: FloatArray) -> list[FloatArray]: ...

def build_binormal(means: _Numbers, sds: _Numbers, power: _Numbers | None = None) -> Model: ...
def build_bigamma(shapes: _Numbers, means: _Numbers, sign: float) -> Model: ...
def build_distributions(
    classes: Sequence[OrientedDistribution], breakpoints: _Numbers
) -> Model: ...
def fit_binormal(
    ranked: RankedSample, config: _BinormalConfig, exponent: float | None = None
) -> tuple[list[float], list[float], list[float] | None]: ...
def compute_exponent_variance(
    ranked: RankedSample, config: _BinormalConfig, exponent: float
) -> float: ...
def fit_bigamma(
    ranked: RankedSample, config: _BigammaConfig
) -> tuple[list[float], list[float]]: ...
def fit_likelihood(
    ranked: RankedSample, config: _LikelihoodConfig
) -> tuple[list[float], list[list[float]], list[float] | None]: ...
def fit_kernel(ranked: RankedSample, config: _KernelConfig) -> tuple[Model, list[float]]: ...
def bootstrap(
    ranked: RankedSample, config: _EstimatorConfig, statistic: Statistic, resampling: Resampling
) -> FloatArray: ...
def bootstrap_binned_cutpoint(
    ranked: RankedSample,
    estimator: _KernelConfig,
    criterion: OptimalCutpoint,
    resampling: Resampling,
) -> FloatArray: ...
def compute_acceleration(ranked: RankedSample, config: _EstimatorConfig) -> float: ...
