"""Step curves of scores that depend on fitted regressions; docs/covariates.md has the formulas."""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from rocwise._core import adjusted
from rocwise._curves.covariate_rows import ClassRegression, CovariateRows, compute_leverage_factor
from rocwise._curves.empirical_fit import (
    EmpiricalFit,
    compute_closed_form_auc_interval,
    compute_cutpoint_profile,
)
from rocwise._data import Design, RankedSample, Resampling
from rocwise._frozen import set_read_only
from rocwise._inference.auc_intervals import AUC_METHODS, AucVariance
from rocwise._inference.covariance import Covariance, count_sampling_units
from rocwise._inference.fit import (
    CutpointLocation,
    Evaluation,
    Fit,
    MethodTable,
    compute_percentile_interval,
    fit_class,
)
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence, compute_normal_cdf, compute_normal_pdf
from rocwise._inference.statistics import (
    AUC,
    YOUDEN_INDEX,
    Auc,
    OptimalCutpoint,
    PartialAuc,
    RatesAt,
    Statistic,
)
from rocwise._types import Array, FloatArray

#: In standard errors of the coefficients; it includes a true 0 in 99% of samples.
_SECANT_RADIUS = 2.5
#: A jump is at most the probability of a tie, and negligible below this many standard errors.
_MIN_RELATIVE_JUMP = 0.5
#: The others use a variance formula that ignores the regression.
_AUC_METHODS = [name for name in AUC_METHODS if name not in ("newcombe", "hanley-mcneil")]


def _compute_bootstrap_profile_interval(
    evaluation: Evaluation[ResidualFit], confidence: Confidence
) -> Interval:
    """The percentile interval, extended to the profile interval of the fixed scores.

    The bootstrap refits the regression, but fails at extreme rates and for a selected threshold.
    The profile interval holds there, but takes the regression as known.
    """
    fit, statistic = evaluation.fit, evaluation.statistic
    if evaluation.is_cutpoint:
        profile = compute_cutpoint_profile(fit.steps, statistic, confidence)
        # The resampled J is biased upward, so its lower limit must allow for the regression too.
        inflated = Confidence.from_z(confidence.z * math.sqrt(fit.variance_inflation))
        inflated_low = compute_cutpoint_profile(fit.steps, statistic, inflated).low
        profile.low[YOUDEN_INDEX] = inflated_low[YOUDEN_INDEX]
    else:
        profile = Evaluation(fit.steps, statistic, evaluation.resampling).build_family()(confidence)
    interval = compute_percentile_interval(evaluation, confidence)
    return interval.extend(profile.low, profile.high).extend_to_value().add_note(profile.note)


_BOOTSTRAP_METHODS = {
    "bootstrap-profile": _compute_bootstrap_profile_interval,
    "bootstrap": compute_percentile_interval,
}


@fit_class
class ResidualFit(Fit):
    """It has no `sample`, because an analysis of its scores as data would ignore the regression."""

    interval_methods: ClassVar[MethodTable] = {
        Auc: {
            **{
                name: partial(compute_closed_form_auc_interval, method=name)
                for name in _AUC_METHODS
            },
            "bootstrap": compute_percentile_interval,
        },
        PartialAuc: _BOOTSTRAP_METHODS,
        RatesAt: _BOOTSTRAP_METHODS,
        OptimalCutpoint: _BOOTSTRAP_METHODS,
    }

    rows: CovariateRows
    negative: ClassRegression

    @abstractmethod
    def compute_scores(self) -> FloatArray:
        """The oriented score of each row."""

    @abstractmethod
    def compute_distances(self) -> tuple[float, float]:
        """For each class, `ClassRegression.compute_distance` of where its regression predicts."""

    @abstractmethod
    def _propagate_shifts(self, gradient: FloatArray) -> FloatArray:
        """The influence through the regressions, given an estimate's derivative by each score."""

    @abstractmethod
    def _compute_score_covariances(self, gradient: FloatArray) -> FloatArray:
        """Up to a factor, each score's covariance with that estimate through the regressions."""

    @cached_property
    def _ranked_scores(self) -> RankedSample:
        return self.rows.rank(self.compute_scores())

    @cached_property
    def steps(self) -> EmpiricalFit:
        """The same curve with the regression taken as known, and oriented thresholds."""
        return EmpiricalFit(sample=self._ranked_scores)

    @property
    def design(self) -> Design:
        return self.rows.design

    @property
    def sign(self) -> float:
        return self.rows.sign

    @property
    def fpr(self) -> FloatArray:
        return self.steps.fpr

    @property
    def tpr(self) -> FloatArray:
        return self.steps.tpr

    @cached_property
    def thresholds(self) -> Array:
        return set_read_only(np.asarray(self.sign * self.steps.thresholds + 0.0))

    def evaluate(self, statistic: Statistic) -> FloatArray:
        return self.steps.evaluate(statistic)

    def find_cutpoint(self, statistic: OptimalCutpoint) -> CutpointLocation:
        location = self.steps.find_cutpoint(statistic)
        assert location.between is not None
        low, high = sorted(map(self.to_marker_units, location.between))
        return location._replace(
            threshold=self.to_marker_units(location.threshold),
            between=(low, high),
            ties=tuple(sorted(map(self.to_marker_units, location.ties))),
        )

    def compute_rates(self, thresholds: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The sensitivity and the specificity at oriented thresholds."""
        points = np.searchsorted(self.steps.sample.values, thresholds, "right")
        return self.tpr[::-1][points], 1 - self.fpr[::-1][points]

    def _get_placement_range(self, statistic: Statistic) -> tuple[float, float]:
        """The specificities between which a positive's score changes the area."""
        if not isinstance(statistic, PartialAuc):
            return 0.0, math.inf
        if statistic.axis == "specificity":
            return statistic.low, statistic.high
        low, high = self.evaluate(RatesAt("sensitivity", (statistic.high, statistic.low))).tolist()
        return low, high

    def compute_influence(self, statistic: Statistic) -> FloatArray:
        gradient = adjusted.compute_shift_gradient(
            self._ranked_scores,
            self.negative.sd,
            self.rows.design.n_negative,
            self._get_placement_range(statistic),
        )
        influence = self._propagate_shifts(gradient)
        if self.rows.tie_probability > 0:
            influence *= self._compute_tie_factor(statistic, gradient, influence)
        influence += self.steps.compute_influence(statistic)
        return influence

    def _compute_tie_factor(
        self, statistic: Statistic, gradient: FloatArray, influence: FloatArray
    ) -> float:
        """The ratio of an area's secant to its derivative as the coefficients move, at least 1.

        The sign of a coefficient decides the order of all tied scores, so the area jumps where
        that coefficient is 0, and no density shows the jump.
        """
        covariances = self._compute_score_covariances(gradient)
        slope = float((covariances * gradient).sum())
        variance = Covariance.from_influence(self.design, [0.5], [influence]).variances[0, 0]
        change = _SECANT_RADIUS * math.sqrt(variance)
        se = math.sqrt(variance + self.steps.auc_variance.variance)
        if not (slope > 0 and change > 0 and self.rows.tie_probability > _MIN_RELATIVE_JUMP * se):
            return 1.0
        scores, shifts = self.compute_scores(), covariances * (change / slope)
        areas = [
            EmpiricalFit(sample=self.rows.rank(moved)).evaluate(statistic)[0]
            for moved in (scores - shifts, scores + shifts)
        ]
        return max(float(np.abs(areas - self.evaluate(statistic)).max()) / change, 1.0)

    @cached_property
    def variance_inflation(self) -> float:
        """The factor by which the regressions multiply the variance of a difference in means."""
        design = self.rows.design
        weights = [design.n_positive, design.n_negative]
        return 1 + float(np.average(self.compute_distances(), weights=weights))

    @cached_property
    def auc_variance(self) -> AucVariance:
        auc, influence = float(self.evaluate(AUC)[0]), self.compute_influence(AUC)
        estimate = Covariance.from_influence(self.rows.design, [auc], [influence]).estimates[0]
        return estimate._replace(
            n_negative=max(estimate.n_negative / self.variance_inflation, 1.0),
            n_positive=max(estimate.n_positive / self.variance_inflation, 1.0),
        )


def compute_residual_weights(
    rows: CovariateRows, class_index: int, residuals: FloatArray
) -> FloatArray:
    """Sampling weight times residual in one class, corrected for the fitted coefficients."""
    unit_count = count_sampling_units(rows.design)[class_index].effective_size
    weights = rows.compute_weights(class_index, per_subject=True)
    weights *= residuals
    weights *= compute_leverage_factor(unit_count, len(rows.columns))
    return weights


@fit_class
class AdjustedFit(ResidualFit):
    """The empirical curve of the residuals from the regression of the negatives."""

    is_normal: ClassVar[bool] = False

    @cached_property
    def residuals(self) -> FloatArray:
        return self.rows.compute_residuals(self.negative.regression.predict(self.rows.columns))

    def compute_scores(self) -> FloatArray:
        return self.residuals

    def compute_distances(self) -> tuple[float, float]:
        total = self.negative.regression.sum_rows(self.rows.columns, self.rows.compute_weights(1))
        return self.negative.compute_distance(total / total[0]), 0.0

    def _propagate_shifts(self, gradient: FloatArray) -> FloatArray:
        influence = self.negative.regression.propagate_gradient(self.rows.columns, gradient)
        influence *= compute_residual_weights(self.rows, 0, self.residuals)
        return np.negative(influence, out=influence)

    def _compute_score_covariances(self, gradient: FloatArray) -> FloatArray:
        return self.negative.regression.propagate_gradient(self.rows.columns, gradient)

    def bootstrap(self, statistic: Statistic, resampling: Resampling) -> FloatArray:
        return self.rows.bootstrap(None, statistic, resampling, is_normal=self.is_normal)


@fit_class
class NormalAdjustedFit(AdjustedFit):
    """The residuals of the positives against a normal distribution for those of the negatives."""

    is_normal: ClassVar[bool] = True

    @cached_property
    def steps(self) -> EmpiricalFit:
        """Its class totals are the effective sizes, which the profile intervals use."""
        sample = self._ranked_scores
        values, negative, positive = adjusted.build_normal_steps(
            sample, self.negative.sd, self.rows.resolution
        )
        sizes = EmpiricalFit(sample=sample).auc_variance
        steps = replace(
            sample,
            values=values,
            negative=sizes.n_negative * negative,
            positive=sizes.n_positive * positive,
            design=None,
            score_indices=None,
        )
        return EmpiricalFit(sample=steps)

    @cached_property
    def thresholds(self) -> Array:
        oriented = np.append(self.steps.sample.values[::-1], -math.inf)
        return set_read_only(np.asarray(self.sign * oriented + 0.0))

    def evaluate(self, statistic: Statistic) -> FloatArray:
        return adjusted.evaluate_normal_reference(
            self._ranked_scores, self.negative.sd, self.rows.resolution, statistic
        )

    def find_cutpoint(self, statistic: OptimalCutpoint) -> CutpointLocation:
        return Fit.find_cutpoint(self, statistic)

    def compute_rates(self, thresholds: FloatArray) -> tuple[FloatArray, FloatArray]:
        specificity = compute_normal_cdf(thresholds / self.negative.sd)
        return super().compute_rates(thresholds)[0], specificity

    def compute_influence(self, statistic: Statistic) -> FloatArray:
        rows, (_, sd, total_weight, _) = self.rows, self.negative
        deviates, (low, high) = self.residuals / sd, self._get_placement_range(statistic)
        placements, proportions = compute_normal_cdf(deviates), rows.compute_weights(1)
        positive_weight = proportions.sum()
        proportions /= positive_weight
        gradient = compute_normal_pdf(deviates) * proportions / sd
        gradient *= (placements >= low) & (placements <= high)
        np.clip(placements, low, high, out=placements)
        placements -= (placements * proportions).sum()

        influence = self._propagate_shifts(gradient)
        influence += rows.compute_weights(1, per_subject=True) * placements / positive_weight
        mean_square = self.negative.regression.deviance / total_weight / sd**2
        by_log_sd = -(gradient * self.residuals).sum()
        log_sd_influence = rows.compute_weights(0, per_subject=True) * (deviates**2 - mean_square)
        influence += by_log_sd / (2 * total_weight) * log_sd_influence
        return influence
