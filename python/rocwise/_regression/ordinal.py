"""The location-scale regression of ratings (Tosteson and Begg 1988)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from rocwise._core import adjusted, ordinal, smooth
from rocwise._curves.covariate_rows import CLASS_NAMES, check_replicates
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._curves.ordinal_fit import LatentFit
from rocwise._data import Dataset, Design, RankedSample, Resampling
from rocwise._data.covariates import Encoder
from rocwise._errors import FitError, Function, Parameter
from rocwise._inference.delta import PARAMETRIC_METHODS
from rocwise._inference.fit import Evaluation, MethodTable, compute_percentile_interval, fit_class
from rocwise._inference.interval import (
    Interval,
    add_intervals,
    compute_wald_interval,
)
from rocwise._inference.parameters import ParameterEstimate
from rocwise._inference.quantiles import Confidence, compute_normal_cdf
from rocwise._inference.regression import Regression, fit_least_squares
from rocwise._inference.statistics import THRESHOLD, OptimalCutpoint, Statistic
from rocwise._regression.curves import ConditionalOrdinalCurve
from rocwise._regression.model import Model, ModelFit, Term, build_terms, use_robust_df
from rocwise._types import FloatArray, IndexArray

#: Keeps b = exp(-log SD ratio) within the range that the core evaluates.
_MAX_LOG_SD_RATIO = 30
_MIN_CATEGORY_COUNT = 3
_ORDINAL = Parameter("model", "ordinal")


class Ratings(NamedTuple):
    """The rows in the form that the core reads."""

    #: Its sampling weights have mean 1.
    design: Design
    columns: FloatArray
    #: Each row's index into `values`.
    categories: IndexArray
    values: FloatArray
    #: The standardization of `columns`.
    centers: FloatArray
    scales: FloatArray


def _check_size(category_count: int, column_count: int) -> None:
    limit = adjusted.MAX_ORDINAL_SIZE
    if not _MIN_CATEGORY_COUNT <= category_count <= limit:
        raise FitError(
            t"{_ORDINAL} needs from {_MIN_CATEGORY_COUNT} to {limit} distinct values of "
            t"{Parameter('y_score')}, not {category_count}",
            parameter="y_score",
            hint=t"pass {Parameter('model', 'empirical')} for a continuous marker"
            if category_count > limit
            else t"use {Function('diagnostic_test')} in each stratum for a binary test",
        )
    if column_count > limit:
        raise FitError(
            t"{_ORDINAL} supports {limit} columns and indicators, not {column_count}",
            parameter="covariates",
            hint="use fewer covariates, or merge their levels",
        )


def _build_fit_error(column_index: int | None, encoder: Encoder) -> FitError:
    if column_index is None:
        return FitError(
            t"{_ORDINAL} has no finite fit: the ratings of the two classes overlap too little",
            parameter="y_score",
            hint=t"use {Function('roc')} in each stratum of the covariates",
        )
    variable, level = encoder.get_source(column_index)
    subject, hint = variable.argument, "remove that column"
    if variable.levels is not None:
        subject = f"the indicator of level {level!r} of {subject}"
        hint = "merge rare levels with others, or remove that column"
    return FitError(
        t"{_ORDINAL} has no finite coefficient for {subject}: it separates the ratings of a class, "
        t"as when all subjects of one level have the highest or the lowest rating",
        parameter=variable.parameter,
        value=variable.name,
        hint=hint,
    )


@fit_class
class OrdinalModel(Model):
    """The parameters are each class's standardized coefficients, the log SD ratio, the boundaries.

    They are oriented, and the negatives' intercept is fixed at 0.
    """

    ratings: Ratings
    #: The ratings of all rows, for their categories and thresholds.
    sample: RankedSample
    #: A least-squares fit, for its standardization alone.
    basis: Regression
    parameters: FloatArray

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> OrdinalModel:
        covariates, sample = dataset.covariates, dataset.rank(keep_rows=True)
        design, categories = sample.design, sample.score_indices
        assert covariates is not None
        assert design is not None
        assert categories is not None
        _check_size(len(sample.values), len(covariates.columns))
        if (weights := design.compute_row_weights()) is not None and design.weights is not None:
            factor = (design.n_negative + design.n_positive) / weights.sum()
            design = design._replace(weights=factor * design.weights)
        # Each class has its own coefficients, so the columns must have full rank in each.
        response = np.zeros(len(categories))
        *_, basis = (
            fit_least_squares(
                covariates, response, is_member.astype(np.float64), rows=f"the {name} subjects"
            )
            for name, is_member in zip(
                CLASS_NAMES, (~design.positive, design.positive), strict=True
            )
        )
        values = sample.to_numeric().values
        ratings = Ratings(design, covariates.columns, categories, values, *basis[:2])
        fit = adjusted.fit_ratings(ratings)
        if not isinstance(fit, tuple):
            raise _build_fit_error(fit, covariates.encoder)
        parameters, log_likelihood, covariance = fit
        return cls(
            design=design,
            covariates=covariates,
            model_covariance=np.reshape(covariance, (len(parameters), -1)),
            log_likelihood=log_likelihood,
            ratings=ratings,
            sample=replace(sample, design=None, score_indices=None),
            basis=basis,
            parameters=np.array(parameters),
        )

    def select_parameters(self) -> list[FloatArray]:
        """The gradients of the negatives' and positives' coefficients, log SD ratio, boundaries."""
        width = len(self.ratings.columns) + 1
        return np.split(np.eye(len(self.parameters)), [width, 2 * width, 2 * width + 1])

    @cached_property
    def _row_scores(self) -> list[FloatArray]:
        return adjusted.compute_rating_scores(self.ratings, self.parameters)

    def compute_influence(self, gradient: FloatArray) -> FloatArray:
        vector, ratings = self.model_covariance @ gradient, self.ratings
        negative, positive, scale, boundaries = (part @ vector for part in self.select_parameters())
        means = np.where(
            self.design.positive,
            self.basis.multiply(ratings.columns, positive),
            self.basis.multiply(ratings.columns, negative),
        )
        by_lower, by_upper, by_scale = self._row_scores
        influence: FloatArray = by_scale * scale
        influence += by_lower * (np.r_[0.0, boundaries][ratings.categories] - means)
        influence += by_upper * (np.r_[boundaries, 0.0][ratings.categories] - means)
        return influence if self.design.weights is None else influence * self.design.weights

    def build_terms(self) -> list[Term]:
        negative, positive, (scale,), boundaries = self.select_parameters()
        sign, jacobian = self.sample.sign, self.sample.sign * self.basis.jacobian
        intercept, *terms = build_terms(
            self.covariates.names, self.parameters, jacobian @ negative, jacobian @ positive
        )
        terms.append(Term("log SD ratio", float(scale @ self.parameters), scale))
        # In the user's units the intercept is 0 as well, so the boundaries absorb it.
        gradients, boundary_terms = sign * boundaries - intercept.gradient, []
        for point, gradient in enumerate(gradients, 1):
            name = "boundary {}|{}".format(*self.sample.get_neighbours(point))
            boundary_terms.append(Term(name, float(gradient @ self.parameters), gradient))
        return terms + boundary_terms[:: int(sign)]

    def predict_curve(
        self, point: FloatArray, values: dict[str, object]
    ) -> ConditionalOrdinalCurve:
        return ConditionalOrdinalCurve(
            _fit=ConditionalOrdinalFit(source=self, point=point),
            _name=self.sample.name,
            _values=values,
            context=self.sample.context,
        )


def _compute_cutpoint_interval(
    evaluation: Evaluation[ConditionalOrdinalFit], confidence: Confidence
) -> Interval:
    """The percentile interval, extended to the delta intervals of the rates at its thresholds.

    The selected threshold is one of few, so the percentile limits of its rates are biased.
    """
    fit, interval = evaluation.fit, compute_percentile_interval(evaluation, confidence)
    interval = interval.extend_to_value()
    thresholds = [array[THRESHOLD] for array in interval[:3]]
    points = np.searchsorted(fit.source.ratings.values, thresholds, "right").tolist()
    sensitivity, specificity = (fit.estimate_rates(index, points, confidence) for index in (1, 0))
    youden = add_intervals(sensitivity, specificity).select(0).scale(1.0, -1.0)
    return interval.extend(
        [thresholds[1], sensitivity.low.min(), specificity.low.min(), youden.low],
        [thresholds[2], sensitivity.high.max(), specificity.high.max(), youden.high],
    )


@fit_class
class ConditionalOrdinalFit(ModelFit, LatentFit):
    interval_methods: ClassVar[MethodTable] = {
        **use_robust_df(PARAMETRIC_METHODS),
        OptimalCutpoint: {
            "bootstrap-delta": _compute_cutpoint_interval,
            "bootstrap": compute_percentile_interval,
        },
    }

    source: OrdinalModel

    @property
    def sign(self) -> float:
        return self.source.sample.sign

    @property
    def df(self) -> float:
        """Maximum likelihood underestimates the errors in a class with few subjects per column."""
        size = min(self.design.n_negative, self.design.n_positive)
        return min(super().df, max(size - len(self.point) - 1, 1))

    @cached_property
    def expected(self) -> EmpiricalFit:
        model = self.source
        probabilities = adjusted.predict_ratings(model.ratings, model.parameters, self.point)
        negative, positive = map(np.array, probabilities)
        return EmpiricalFit(sample=replace(model.sample, negative=negative, positive=positive))

    @cached_property
    def _gradients(self) -> Sequence[FloatArray]:
        """Of the latent means of the negatives and positives, the log SD ratio, the boundaries."""
        negative, positive, (scale,), boundaries = self.source.select_parameters()
        row = self.source.basis.standardize(self.point)[:, 0]
        return row @ negative, row @ positive, scale, boundaries

    @cached_property
    def _contrasts(self) -> FloatArray:
        """The gradients of the difference in means and of the log SD ratio."""
        negative, positive, scale, _ = self._gradients
        return np.array([positive - negative, scale])

    @staticmethod
    def _build_binormal(contrasts: FloatArray) -> smooth.Model:
        slope = math.exp(-min(max(contrasts[1], -_MAX_LOG_SD_RATIO), _MAX_LOG_SD_RATIO))
        return ordinal.build_model(contrasts[0] * slope, slope, False)

    def build_model(self) -> smooth.Model:
        return self._build_binormal(self._contrasts @ self.source.parameters)

    def evaluate(self, statistic: Statistic) -> FloatArray:
        if isinstance(statistic, OptimalCutpoint):
            return EmpiricalFit(sample=self.expected.sample.to_numeric()).evaluate(statistic)
        return super().evaluate(statistic)

    @cached_property
    def _parameters(self) -> ParameterEstimate:
        model, contrasts = self.source, self._contrasts
        covariance = model.compute_covariance(contrasts)
        return ParameterEstimate(contrasts @ model.parameters, covariance, self._build_binormal)

    def estimate_parameters(self) -> ParameterEstimate:
        return self._parameters

    def estimate_rates(
        self, class_index: int, points: list[int], confidence: Confidence
    ) -> Interval:
        """The specificity (class 0) or sensitivity at each point, with its probit interval."""
        model, (*means, scale, boundaries) = self.source, self._gradients
        log_sd = class_index * scale
        precision, deviates, errors = math.exp(-log_sd @ model.parameters), [], []
        for point in points:
            if 0 < point <= len(boundaries):
                gradient = precision * (boundaries[point - 1] - means[class_index])
                deviates.append(gradient @ model.parameters)
                errors.append(model.compute_se(gradient - deviates[-1] * log_sd))
            else:
                deviates.append(math.inf if point else -math.inf)
                errors.append(0.0)
        sign = -1 if class_index else 1
        wald = compute_wald_interval(
            sign * np.array(deviates), np.array(errors), confidence, self.df
        )
        value, low, high = map(compute_normal_cdf, wald[:3])
        return Interval(value, low, high)

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        model = self.source
        return check_replicates(
            adjusted.bootstrap_ratings(
                model.ratings, model.parameters, self.point, statistic, resampling
            )
        )
