"""A linear regression of the marker in each class (Faraggi 2003)."""

import math
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from rocwise._core import smooth
from rocwise._curves.covariate_rows import ClassRegression, CovariateRows
from rocwise._curves.residual_fit import ResidualFit, compute_residual_weights
from rocwise._curves.smooth import SmoothFit
from rocwise._data import Dataset, RankedSample, Resampling
from rocwise._inference.delta import PARAMETRIC_METHODS
from rocwise._inference.fit import MethodTable, fit_class
from rocwise._inference.parameters import ParameterEstimate
from rocwise._inference.statistics import THRESHOLD, OptimalCutpoint, Statistic
from rocwise._regression.curves import (
    ConditionalCurve,
    ConditionalEmpiricalCurve,
    ConditionalNormalCurve,
)
from rocwise._regression.model import Model, ModelFit, Term, build_terms, use_robust_df
from rocwise._types import FloatArray

#: Keeps a standard deviation finite however far an interval moves its logarithm.
_MAX_LOG_FACTOR = 30


def _compute_log_likelihood(fit: ClassRegression, size: float) -> float:
    """The maximum for normal errors, as if the class had `size` subjects."""
    return -size / 2 * (math.log(2 * math.pi * fit.regression.deviance / fit.total_weight) + 1)


@fit_class
class LinearModel(Model):
    """The parameters of each class are its standardized coefficients, then its log SD."""

    rows: CovariateRows
    classes: tuple[ClassRegression, ClassRegression]
    is_normal: bool

    @classmethod
    def from_dataset(cls, dataset: Dataset, *, is_normal: bool) -> LinearModel:
        rows = CovariateRows.from_dataset(dataset, 0, fits_positives=True)
        classes = rows.fit_class(0, is_normal=is_normal), rows.fit_class(1, is_normal=is_normal)
        width = len(rows.columns) + 2
        blocks = np.zeros((2, width, 2, width))
        for index, fit in enumerate(classes):
            blocks[index, :-1, index, :-1] = fit.sd**2 * fit.regression.inverse_information
            blocks[index, -1, index, -1] = 0.5 / fit.df
        log_likelihood = None
        if is_normal:
            design, total_weight = rows.design, classes[0].total_weight + classes[1].total_weight
            subjects_per_weight = (design.n_negative + design.n_positive) / total_weight
            log_likelihood = sum(
                _compute_log_likelihood(fit, subjects_per_weight * fit.total_weight)
                for fit in classes
            )
        return cls(
            design=rows.design,
            covariates=rows.covariates,
            model_covariance=blocks.reshape(2 * width, 2 * width),
            log_likelihood=log_likelihood,
            rows=rows,
            classes=classes,
            is_normal=is_normal,
        )

    @cached_property
    def fitted(self) -> FloatArray:
        """Each row's mean under the regression of its own class."""
        negative, positive = (fit.regression.predict(self.rows.columns) for fit in self.classes)
        return np.where(self.design.positive, positive, negative)

    def _embed(self, class_index: int, block: FloatArray) -> FloatArray:
        """Extend gradients by one class's coefficients, which are rows, to all parameters."""
        gradients = np.zeros((len(block), 2, block.shape[1] + 1))
        gradients[:, class_index, :-1] = block
        return gradients.reshape(len(block), -1)

    def _get_log_sd_gradients(self) -> FloatArray:
        return np.kron(np.eye(2), np.eye(len(self.rows.columns) + 2)[-1]).astype(np.float64)

    def compute_influence(self, gradient: FloatArray) -> FloatArray:
        residuals = self.rows.scores - self.fitted
        influence = np.zeros(len(residuals))
        for index, (fit, part) in enumerate(
            zip(self.classes, gradient.reshape(2, -1), strict=True)
        ):
            regression, weights = fit.regression, self.rows.compute_weights(index, per_subject=True)
            if part[:-1].any():
                vector = regression.inverse_information @ part[:-1]
                influence += regression.multiply(self.rows.columns, vector) * weights * residuals
            if part[-1]:
                deviations = residuals**2 / regression.deviance - 1 / fit.total_weight
                influence += part[-1] / 2 * weights * deviations
        return influence

    def compute_model_df(self, gradient: FloatArray) -> float:
        """Welch and Satterthwaite's rule."""
        scaled = gradient / np.abs(gradient).max()
        variances = (scaled * (self.model_covariance @ scaled)).reshape(2, -1).sum(axis=1)
        if not variances.any():
            return math.inf
        proportions = variances / variances.sum()
        return float(1 / (proportions**2 / [fit.df for fit in self.classes]).sum())

    def build_terms(self) -> list[Term]:
        rows, regressions = self.rows, [fit.regression for fit in self.classes]
        parameters = np.concatenate([(*fit.standardized_coefficients, 0) for fit in regressions])
        negative, positive = (
            self._embed(index, rows.sign * fit.jacobian) for index, fit in enumerate(regressions)
        )
        intercept, *terms = build_terms(rows.covariates.names, parameters, negative, positive)
        terms.insert(0, intercept._replace(estimate=intercept.estimate + rows.sign * rows.offset))
        if self.is_normal:
            low, high = self._get_log_sd_gradients()
            log_ratio = math.log(self.classes[1].sd / self.classes[0].sd)
            terms.append(Term("log SD ratio", log_ratio, high - low))
        return terms

    def standardize(self, point: FloatArray) -> list[FloatArray]:
        """The standardized row of `point` in each class."""
        return [fit.regression.standardize(point)[:, 0] for fit in self.classes]

    def predict_means(self, point: FloatArray) -> FloatArray:
        """Each class's oriented mean, minus the offset of the rows."""
        return np.concatenate([fit.regression.predict(point) for fit in self.classes])

    def estimate_covariance(self, point: FloatArray) -> FloatArray:
        """Of the two means at `point`, then the two log SDs."""
        means = [self._embed(index, row[None]) for index, row in enumerate(self.standardize(point))]
        return self.compute_covariance(np.vstack([*means, self._get_log_sd_gradients()]))

    def bootstrap(
        self, point: FloatArray, statistic: Statistic, resampling: Resampling
    ) -> FloatArray:
        replicates = self.rows.bootstrap(point, statistic, resampling, is_normal=self.is_normal)
        if isinstance(statistic, OptimalCutpoint):
            replicates[:, THRESHOLD] += self.rows.offset
        return replicates

    def predict_curve(self, point: FloatArray, values: dict[str, object]) -> ConditionalCurve:
        rows = self.rows
        if self.is_normal:
            normal = ConditionalNormalFit(source=self, point=point)
            return ConditionalNormalCurve(
                _fit=normal, _name=rows.name, _values=values, context=rows.context
            )
        fit = ConditionalEmpiricalFit(source=self, point=point, rows=rows, negative=self.classes[0])
        return ConditionalEmpiricalCurve(
            _fit=fit, _name=rows.name, _values=values, context=rows.context
        )


@fit_class
class ConditionalNormalFit(ModelFit, SmoothFit):
    interval_methods: ClassVar[MethodTable] = use_robust_df(PARAMETRIC_METHODS)

    source: LinearModel

    @property
    def sign(self) -> float:
        return self.source.rows.sign

    @cached_property
    def _means(self) -> FloatArray:
        return self.source.predict_means(self.point) + self.source.rows.offset

    def _build_binormal(self, offsets: FloatArray) -> smooth.Model:
        factors = np.exp(offsets[2:].clip(-_MAX_LOG_FACTOR, _MAX_LOG_FACTOR))
        sds = factors * [fit.sd for fit in self.source.classes]
        return smooth.build_binormal((self._means + offsets[:2]).tolist(), sds.tolist())

    def build_model(self) -> smooth.Model:
        return self._build_binormal(np.zeros(4))

    @cached_property
    def _parameters(self) -> ParameterEstimate:
        model = self.source
        df = min(model.robust_df, *(fit.df for fit in model.classes))
        covariance = model.estimate_covariance(self.point)
        return ParameterEstimate(np.zeros(4), covariance, self._build_binormal, threshold_df=df)

    def estimate_parameters(self) -> ParameterEstimate:
        """Offsets of the two means and of the two log SDs."""
        return self._parameters

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        return self.source.bootstrap(self.point, statistic, resampling)


@fit_class
class ConditionalEmpiricalFit(ModelFit, ResidualFit):
    source: LinearModel

    def compute_scores(self) -> FloatArray:
        negative, positive = self.source.predict_means(self.point)
        means = np.where(self.rows.design.positive, positive, negative)
        return self.rows.compute_residuals(self.source.fitted - means)

    @cached_property
    def _ranked_scores(self) -> RankedSample:
        sample = self.rows.rank(self.compute_scores())
        return replace(sample, values=sample.values + self.rows.offset)

    def compute_distances(self) -> tuple[float, float]:
        pairs = zip(self.source.classes, self.source.standardize(self.point), strict=True)
        negative, positive = (fit.compute_distance(row) for fit, row in pairs)
        return negative, positive

    def _propagate_shifts(self, gradient: FloatArray) -> FloatArray:
        """Each class is shifted by its predicted mean, less its sample mean."""
        rows, influence = self.rows, np.zeros(len(gradient))
        residuals, slope = (
            rows.scores - self.source.fitted,
            gradient.sum(where=rows.design.positive),
        )
        points = self.source.standardize(self.point)
        for index, (fit, point) in enumerate(zip(self.source.classes, points, strict=True)):
            vector = fit.regression.inverse_information @ point
            shifts = fit.regression.multiply(rows.columns, vector) - 1 / fit.total_weight
            shifts *= compute_residual_weights(rows, index, residuals)
            influence += (slope if index else -slope) * shifts
        return influence

    def _compute_score_covariances(self, gradient: FloatArray) -> FloatArray:
        columns, covariances = self.rows.columns, np.zeros(len(gradient))
        points = self.source.standardize(self.point)
        for index, (fit, point) in enumerate(zip(self.source.classes, points, strict=True)):
            is_member = self.design.positive == bool(index)
            total = fit.regression.sum_rows(columns, gradient * is_member)
            vector = fit.sd**2 * fit.regression.inverse_information @ (total[0] * point - total)
            covariances += is_member * (point @ vector - fit.regression.multiply(columns, vector))
        return covariances

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        return self.source.bootstrap(self.point, statistic, resampling)
