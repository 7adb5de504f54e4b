"""The names of the interval methods, for type checkers. Each `Fit` lists those that it has."""

from typing import Literal, TypedDict

from rocwise._inference.auc_intervals import ClosedFormAucMethod
from rocwise._types import Progress, RandomState

type _ParametricMethod = Literal["delta-probit", "delta-logit", "delta", "bootstrap"]
type _FittedMethod = _ParametricMethod | Literal["profile-likelihood", "unsmoothed"]
type AucMethod = ClosedFormAucMethod | _FittedMethod | Literal["bca"]
type PartialAucMethod = (
    _FittedMethod | Literal["bootstrap-profile", "adjusted-profile", "delta-adjusted"]
)
type RateMethod = _FittedMethod | Literal["bootstrap-profile", "profile", "delta-adjusted"]
type CutpointMethod = (
    _ParametricMethod
    | Literal[
        "profile", "bootstrap-unsmoothed", "bootstrap-score", "bootstrap-profile", "bootstrap-delta"
    ]
)


class RateOptions(TypedDict, total=False):
    """The keywords that the overloads of `Curve.sensitivity_at_ci` share."""

    method: RateMethod | None
    confidence_level: float
    n_resamples: int
    rng: RandomState
    progress: Progress
