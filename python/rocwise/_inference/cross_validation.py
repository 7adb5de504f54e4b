"""The mean AUC over the folds of a cross-validation, and its variance.

DeLong's variance within the folds treats each fold's model as fixed. But each subject also trains
the other folds' models, so the part of the variance that is due to the noise in a model occurs
twice. That part is about p / z² of the whole, for p parameters and an AUC that is z standard errors
from 1/2; without signal it is the whole.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from rocwise._core import empirical
from rocwise._data import Dataset, RankedSample, Support
from rocwise._data.folds import Folds
from rocwise._data.support import DESIGN_FEATURES
from rocwise._errors import Parameter
from rocwise._inference.adjusted_delong import ADJUSTED_DELONG
from rocwise._inference.auc_intervals import AUC_METHODS, compute_auc_interval
from rocwise._inference.covariance import Covariance, count_sampling_units
from rocwise._inference.differences import build_auc_families, run_paired_test
from rocwise._inference.hypothesis import Hypothesis, TestResult
from rocwise._inference.interval import join_notes
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import AUC
from rocwise._results import Estimate
from rocwise._types import Array, FloatArray

type CvMethod = Literal["cv-adjusted", "cv-conservative", "delong", "ledell", "cvauc"]
#: The default is first.
CV_METHODS: tuple[CvMethod, ...] = get_args(CvMethod.__value__)

#: For a model of unknown size.
DEFAULT_PARAMETER_COUNT = 17
#: Added to p, so that the variance is doubled at least up to z = 3.
_PARAMETER_OFFSET = 8
#: Without signal, the AUC has a lower tail down to z = -0.8 sqrt(K), where each of the K models
#: has the opposite sign to its fold. The maximum variance therefore grows with K.
_FOLDS_PER_VARIANCE = 7
#: The published methods, with their names in `compute_auc_interval`.
_INTERVAL_METHODS = {"delong": "delong-logit", "ledell": "delong", "cvauc": "delong"}
_DIVIDED_CLUSTER_NOTE = (
    "a cluster has rows in several folds, so the AUC may be optimistic for new clusters"
)


def get_support(subject: str, method: str) -> Support:
    """The data that `method` supports; `subject` names the function in errors."""
    if method not in ("ledell", "cvauc"):
        hint = "it needs a binary outcome and complete, uncensored scores"
        return Support(subject, DESIGN_FEATURES, hint)
    method_term = Parameter("method", method)
    return Support(t"{method_term}", frozenset({"counts"}), t"leave out {Parameter('method')}")


class CrossValidatedAucs(NamedTuple):
    """The cross-validated AUCs of the markers of a dataset, whose scores are out of fold."""

    dataset: Dataset
    covariance: Covariance
    method: str
    note: str | None

    @classmethod
    def compute(
        cls,
        dataset: Dataset,
        folds: Folds,
        method: str,
        parameter_counts: Sequence[float] | None = None,
    ) -> CrossValidatedAucs:
        """`parameter_counts` are the numbers of slopes of the models, if known."""
        design = dataset.design
        covariance = Covariance.from_influence(design, *_compute_influences(dataset, folds, method))
        if method not in _INTERVAL_METHODS:
            counts = parameter_counts or [DEFAULT_PARAMETER_COUNT] * len(dataset.markers)
            complexities = np.add(counts, _PARAMETER_OFFSET) if method == "cv-adjusted" else None
            covariance = _add_training_variance(covariance, complexities, len(folds.labels))
            covariance = _reduce_df(covariance, len(folds.labels))
        note = _DIVIDED_CLUSTER_NOTE if folds.divides_clusters(design) else None
        return cls(dataset, covariance, method, note)

    def add_note(self, note: str | None) -> CrossValidatedAucs:
        return self._replace(note=join_notes(self.note, note))

    def to_estimate(self, index: int, confidence: Confidence) -> Estimate:
        """The AUC of one marker."""
        method = _INTERVAL_METHODS.get(self.method, AUC_METHODS[0])
        interval = compute_auc_interval(self.covariance.estimates[index], confidence, method)
        if interval.method == method:
            interval = interval._replace(method=self.method)
        context = self.dataset.summarize(index)
        return interval.add_note(self.note).to_estimate("cross-validated AUC", confidence, context)

    def test_difference(self, hypothesis: Hypothesis) -> tuple[TestResult, float]:
        """The test of the first AUC minus the second, and their correlation."""
        method = "delong" if self.method in _INTERVAL_METHODS else ADJUSTED_DELONG
        families = build_auc_families(self.covariance.estimates)
        test, correlation = run_paired_test(self.covariance, families, method, hypothesis)
        interval = test.interval._replace(method=test.interval.method or self.method)
        return test._replace(interval=interval), correlation


def _compute_influences(
    dataset: Dataset, folds: Folds, method: str
) -> tuple[list[float], list[FloatArray]]:
    """Each marker's mean AUC, and influence values whose variance by class is that of `method`."""
    design, fold_count = dataset.design, len(folds.labels)
    aucs = np.empty((len(dataset.markers), fold_count))
    influences = [np.empty(len(folds.codes)) for _ in dataset.markers]
    totals = np.array([units.size for units in count_sampling_units(design)])
    # This cancels the factor n / (n - 1) that the variance applies to each class.
    class_factors = np.sqrt((totals - 1) / totals)
    single_unit_folds = []
    for fold, rows in enumerate(folds.split_rows()):
        subset = dataset.select_rows(rows)
        classes = (subset.design.positive != 0).astype(np.intp)
        sizes = np.array([units.size for units in count_sampling_units(subset.design)])
        if method in ("ledell", "cvauc"):
            factors = sizes / totals * math.sqrt(totals.sum() / (fold_count * sizes.sum()))
        elif sizes.min() > 1:
            factors = np.sqrt(sizes / (sizes - 1)) / fold_count
        else:
            factors = np.zeros(2)
            smaller = int(sizes.argmin())
            single_unit_folds.append((fold, rows[(classes == smaller).argmax()], smaller))
        for index, influence in enumerate(influences):
            sample = subset.rank(index, keep_rows=True)
            [aucs[index, fold]] = empirical.evaluate(sample, AUC)
            values = empirical.compute_influence(sample, AUC)
            if method == "cvauc":
                values -= _count_ties(sample, classes) / (2 * sizes.prod())
            influence[rows] = values * (factors * class_factors)[classes]
    means = aucs.mean(axis=1)
    # A class with one unit in a fold shows no variance there, so that unit takes the deviation of
    # the whole fold from the mean.
    for fold, row, smaller in single_unit_folds:
        count = 1 if design.counts is None else design.counts[row]
        factor = class_factors[smaller] / (count * math.sqrt(fold_count * (fold_count - 1)))
        for influence, deviation in zip(influences, aucs[:, fold] - means, strict=True):
            influence[row] = factor * deviation
    return means.tolist(), influences


def _count_ties(sample: RankedSample, classes: Array) -> FloatArray:
    """For each row, the subjects of the other class that have the same score."""
    ties: FloatArray = np.stack([sample.positive, sample.negative])[classes, sample.score_indices]
    return ties


def _add_training_variance(
    covariance: Covariance, complexities: FloatArray | None, fold_count: int
) -> Covariance:
    """Add ``complexity / z²`` of each variance, up to a maximum; the maximum for None."""
    max_ratio = max(1.0, fold_count / _FOLDS_PER_VARIANCE)
    variances = covariance.variances.diagonal()
    ratios, added = np.full(len(variances), max_ratio), max_ratio * covariance.variances
    if complexities is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            signals = np.maximum(covariance.values - 0.5, 0)
            ratios = np.fmin(complexities * variances / signals**2, max_ratio)
        # The noise of both models can be all that their difference varies by.
        training_variances = ratios * variances
        added = np.minimum(training_variances[:, None] + training_variances, added)
        np.fill_diagonal(added, training_variances)
    estimates = [
        estimate._replace(
            variance=estimate.variance * factor,
            n_negative=estimate.n_negative / factor,
            n_positive=estimate.n_positive / factor,
        )
        for estimate, factor in zip(covariance.estimates, (1 + ratios).tolist(), strict=True)
    ]
    return covariance._replace(estimates=estimates, variances=covariance.variances + added)


def _reduce_df(covariance: Covariance, fold_count: int) -> Covariance:
    """Centering within each fold leaves a class of n units with n - K degrees of freedom."""
    size = min(units.size for units in covariance.units)
    df = max(size - fold_count, fold_count - 1)
    # The tests already allow for the n - 1 degrees of freedom of clusters.
    excess = max(1 / df - (0 if covariance.cluster_count is None else 1 / (size - 1)), 0)
    return covariance._replace(
        estimates=[item._replace(df=float(min(item.df, df))) for item in covariance.estimates],
        units=[units._replace(imbalance=units.imbalance + excess) for units in covariance.units],
    )
