"""The curves of several markers on the same rows, whatever estimator the data need."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocwise._compare.estimand import Estimand
from rocwise._core import compare
from rocwise._curves.base import Curve
from rocwise._curves.roc import CURVE_SUPPORT, fit_curve
from rocwise._data import Dataset, Resampling, Support
from rocwise._data.outcome import ReweightedRows
from rocwise._inference.bootstrap import Replicates
from rocwise._inference.covariance import Covariance
from rocwise._inference.differences import build_auc_families
from rocwise._inference.hypothesis import IntervalFamily
from rocwise._inference.linear import LinearEstimate, compute_joint_covariance
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate, SampleSummary
from rocwise._types import Adjustment, FloatArray

COMPARISON_SUPPORT = Support("a comparison of markers", CURVE_SUPPORT.features | {"available"})


class JointEstimates(NamedTuple):
    """One estimand for each marker."""

    name: str
    families: list[IntervalFamily]
    contexts: list[SampleSummary | None]

    def to_estimates(self, confidence: Confidence) -> list[Estimate]:
        return [
            family(confidence).to_estimate(self.name, confidence, context)
            for family, context in zip(self.families, self.contexts, strict=True)
        ]


class JointFit:
    """The AUCs of plain data take a faster path, which builds no curve."""

    def __init__(
        self, dataset: Dataset, resampling: Resampling, adjustment: Adjustment = "empirical"
    ) -> None:
        self.dataset, self.resampling, self.adjustment = dataset, resampling, adjustment
        self._indices = range(len(dataset.markers))

    @cached_property
    def subsets(self) -> list[Dataset]:
        """Each marker on the rows that have it."""
        dataset = self.dataset
        if isinstance(dataset.outcome, ReweightedRows):
            dataset = dataset._replace(outcome=dataset.outcome.condition_on(dataset.markers))
        return [dataset.select_marker(index) for index in self._indices]

    @cached_property
    def _curves(self) -> list[Curve]:
        return [
            fit_curve(subset, keep_rows=True, adjustment=self.adjustment) for subset in self.subsets
        ]

    @cached_property
    def auc_covariance(self) -> Covariance:
        if self.dataset.is_plain:
            return Covariance.from_empirical_aucs(self.dataset)
        return self._compute_covariance(Estimand())

    def get_covariance(self, estimand: Estimand) -> Covariance:
        """Of the estimand over its width, so on a scale from 0 to 1."""
        return self.auc_covariance if estimand.is_auc else self._compute_covariance(estimand)

    def _compute_covariance(self, estimand: Estimand) -> Covariance:
        statistic = estimand.statistic
        estimates = [
            LinearEstimate(
                float(fit.evaluate(statistic)[0]) / estimand.width,
                fit.compute_influence(statistic) / estimand.width,
                estimand.build_family(fit, self.resampling),
                fit.get_strata(statistic),
                fit.auc_variance if estimand.is_auc else None,
                unobserved_variance=fit.estimate_unobserved_variance(statistic) / estimand.width**2,
            )
            for fit in (curve._fit for curve in self._curves)
        ]
        return self.combine(estimates)

    def combine(self, estimates: Sequence[LinearEstimate]) -> Covariance:
        """The covariance of one estimate on each of the `subsets`."""
        design = self.dataset.design
        expanded = [
            estimate
            if marker.is_observed is None
            else estimate.expand(subset.design, design, marker.is_observed)
            for estimate, subset, marker in zip(
                estimates, self.subsets, self.dataset.markers, strict=True
            )
        ]
        return compute_joint_covariance(design, expanded)

    def estimate(self, estimand: Estimand) -> JointEstimates:
        contexts: list[SampleSummary | None]
        if estimand.is_auc and self.dataset.is_plain:
            families = build_auc_families(self.auc_covariance.estimates)
            contexts = [self.dataset.summarize(index) for index in self._indices]
        else:
            families = [
                estimand.build_family(curve._fit, self.resampling) for curve in self._curves
            ]
            contexts = [curve.context for curve in self._curves]
        return JointEstimates(estimand.name, families, contexts)

    def bootstrap(self, estimand: Estimand) -> FloatArray:
        """A column for each marker and a row for each resample of their common rows."""
        fits = [curve._fit for curve in self._curves]
        if self.dataset.is_plain:
            samples = [fit.sample for fit in fits if fit.sample is not None]
            return compare.bootstrap(samples, estimand.statistic, self.resampling)
        # One seed draws the same rows for each fit.
        resampling = self.resampling._replace(rng=self.resampling.seed)
        columns = [fit.bootstrap(estimand.statistic, resampling) for fit in fits]
        return Replicates(np.hstack(columns)).rows
