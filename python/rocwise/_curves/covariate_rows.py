"""A numeric marker with its covariates, and its regression in each class."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rocwise._core import adjusted
from rocwise._data import Dataset, Design, RankedSample, Resampling, Support
from rocwise._data.covariates import Covariates
from rocwise._data.dataset import Marker
from rocwise._data.support import DESIGN_FEATURES
from rocwise._errors import FitError, Function, InputError, Parameter
from rocwise._frozen import Frozen
from rocwise._inference.bootstrap import Replicates
from rocwise._inference.regression import Regression, fit_least_squares
from rocwise._inference.statistics import Statistic
from rocwise._results import SampleSummary
from rocwise._types import FloatArray

CLASS_NAMES = ("negative", "positive")

#: Residuals are rounded to this power of two times the range of the scores.
_RESOLUTION_EXPONENT = -38
#: Sums of squares stay within float64 for a range of the scores within this factor of 1.
_MAX_SCALE = 1e100
_TIE_SAMPLE_SIZE = 2048
_USE_ORDINAL = (
    t"use {Function('fit_roc_regression')} with {Parameter('model', 'ordinal')} for ordered "
    t"categories"
)
_OUTCOME_SUPPORT = Support(
    "an outcome other than a column of labels",
    DESIGN_FEATURES,
    t"call {Function('roc')} separately in each stratum of the covariates",
)


class ClassRegression(NamedTuple):
    """The least-squares fit to one class."""

    regression: Regression
    #: The residual standard deviation.
    sd: float
    total_weight: float
    #: The number of subjects minus that of coefficients.
    df: int

    def compute_distance(self, point: FloatArray) -> float:
        """The squared Mahalanobis distance of a standardized row from the class's mean."""
        leverage = point @ self.regression.inverse_information @ point
        return max(float(self.total_weight * leverage) - 1, 0.0)


def read_numeric_scores(marker: Marker) -> FloatArray:
    """The oriented scores as a new array, if a linear model can describe them."""
    subject = "the marker" if marker.name is None else f"the marker {marker.name!r}"
    if marker.categories is not None:
        raise InputError(
            f"{subject} has ordered categories, or numbers that float64 cannot distinguish, "
            "but a linear regression on covariates needs distances between scores",
            parameter="y_score",
            hint=_USE_ORDINAL,
        )
    scores: FloatArray = np.multiply(
        marker.scores, 1.0 if marker.direction == "higher" else -1.0, dtype=np.float64
    )
    low, high = float(scores.min()), float(scores.max())
    is_inexact = marker.scores.dtype.kind in "iu" and max(-low, high) > 2**53
    if is_inexact or not (high - low == 0 or 1 / _MAX_SCALE < high - low < _MAX_SCALE):
        raise InputError(
            f"{subject} has infinite values, or a scale at which float64 cannot fit a regression",
            parameter="y_score",
            hint="correct any infinite value, or express the marker as floats in other units",
        )
    return scores


def compute_leverage_factor(unit_count: float, slope_count: int) -> float:
    """The factor that restores residuals shrunk by fitted slopes: 1 / (1 - h), at most 2.

    Here h is the mean leverage of the independent units, as in the HC3 sandwich estimate.
    """
    return 1 / max(1 - slope_count / max(unit_count - 1, 1), 0.5)


def check_replicates(rows: FloatArray) -> FloatArray:
    """Return the replicates of a regression, unless too many resamples had no fit."""
    try:
        Replicates(rows)
    except FitError:
        raise FitError(
            t"{np.count_nonzero(np.isnan(rows[:, 0]))} of {len(rows)} resamples do not determine "
            t"the coefficients of {Parameter('covariates')}, too many for a bootstrap interval",
            parameter="covariates",
            hint="merge the levels that few subjects of a class have, or use fewer covariates",
        ) from None
    return rows


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CovariateRows(Frozen):
    """The rows that a bootstrap refits. It owns its arrays."""

    design: Design
    covariates: Covariates
    #: Oriented, minus `offset`.
    scores: FloatArray
    #: The lowest oriented score of the regressed classes, so that the fit loses no digits.
    offset: float
    #: A power of two, of which every residual is a multiple.
    resolution: float
    context: SampleSummary
    name: Any

    @classmethod
    def from_dataset(cls, dataset: Dataset, index: int, *, fits_positives: bool) -> CovariateRows:
        assert dataset.covariates is not None
        if dataset.outcome is not None:
            _OUTCOME_SUPPORT.check(["covariates"])
        marker, design = dataset.markers[index], dataset.design.copy()
        scores = read_numeric_scores(marker)
        regressed = scores if fits_positives else scores.compress(~design.positive)
        offset, width = float(regressed.min()), float(np.ptp(regressed))
        scores -= offset
        return cls(
            design=design,
            covariates=dataset.covariates,
            scores=scores,
            offset=offset,
            resolution=math.ldexp(width > 0, math.frexp(width)[1] + _RESOLUTION_EXPONENT),
            context=design.summarize(marker.direction),
            name=marker.name,
        )

    @property
    def columns(self) -> FloatArray:
        return self.covariates.columns

    @property
    def sign(self) -> float:
        return 1.0 if self.context.direction == "higher" else -1.0

    @cached_property
    def _row_weights(self) -> FloatArray | None:
        return self.design.compute_row_weights()

    @cached_property
    def tie_probability(self) -> float:
        """That a negative and a positive have equal scores; 0 if a subsample has no ties."""
        subsample = np.sort(self.scores[:: 1 + len(self.scores) // _TIE_SAMPLE_SIZE])
        if (subsample[1:] > subsample[:-1]).all():
            return 0.0
        sample = self.rank(self.scores)
        pair_weight = sample.negative.sum() * sample.positive.sum()
        return float((sample.negative * sample.positive).sum() / pair_weight)

    def compute_weights(self, class_index: int, *, per_subject: bool = False) -> FloatArray:
        """The weight of each row of a class, or of one of its subjects; 0 in the other class."""
        weights = self.design.weights if per_subject else self._row_weights
        is_member = self.design.positive if class_index else ~self.design.positive
        return is_member.astype(np.float64) if weights is None else is_member * weights

    def fit_class(self, class_index: int, *, is_normal: bool) -> ClassRegression:
        """With `is_normal`, the residuals must vary."""
        name, weights = CLASS_NAMES[class_index], self.compute_weights(class_index)
        size = self.design.n_positive if class_index else self.design.n_negative
        df = size - len(self.columns) - 1
        if df < 1:
            raise FitError(
                t"the regression on {Parameter('covariates')} has {size - df} coefficients, so it "
                t"needs more than the {size} {name} subjects",
                parameter="covariates",
                hint="use fewer covariates, or merge their levels",
            )
        regression = fit_least_squares(
            self.covariates, self.scores, weights, rows=f"the {name} subjects"
        )
        total_weight = float(weights.sum())
        sd = math.sqrt(regression.deviance / total_weight * size / df)
        if is_normal and sd <= self.resolution:
            raise FitError(
                t"the marker has no residual variance among the {name} subjects, so no normal "
                t"distribution fits",
                parameter="y_score",
                hint='choose "empirical" instead of "normal"',
            )
        return ClassRegression(regression, sd, total_weight, df)

    def compute_residuals(self, fitted: FloatArray) -> FloatArray:
        return adjusted.compute_residuals(self.scores, fitted, self.resolution)

    def rank(self, scores: FloatArray) -> RankedSample:
        """Rank oriented scores that derive from these rows."""
        marker = Marker(scores, "higher", None, scores.dtype, self.name)
        return Dataset(self.design, (marker,)).rank(keep_rows=True)

    def bootstrap(
        self,
        point: FloatArray | None,
        statistic: Statistic,
        resampling: Resampling,
        *,
        is_normal: bool,
    ) -> FloatArray:
        """The replicates of the adjusted curve, or of the conditional curve at `point`."""
        return check_replicates(adjusted.bootstrap(self, point, is_normal, statistic, resampling))
