"""Obuchowski and Rockette's analysis of variance; docs/reader-studies.md has the formulas."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from rocwise._data import check_choice
from rocwise._errors import InputError, Parameter
from rocwise._readers.estimates import ReaderEstimates
from rocwise._readers.study import ReaderStudy
from rocwise._types import FloatArray

type Effect = Literal["random", "fixed"]
type CovarianceMethod = Literal["jackknife", "delong"]
type MeanInterval = Literal["adjusted", "wald", "logit"]

#: A variance of values in [0, 1] below this is a rounding error.
_VARIANCE_TOLERANCE = 1e-26
#: So is a difference of covariances below this proportion of the variances.
_CANCELLATION_TOLERANCE = 1e-13
#: The means between which the default limits move from symmetric to logit.
_LOGIT_TRANSITION = (0.95, 0.96)


class AnalysisOptions(NamedTuple):
    readers: Effect = "random"
    cases: Effect = "random"
    covariance: CovarianceMethod = "jackknife"
    mean_interval: MeanInterval = "adjusted"

    def check(self) -> AnalysisOptions:
        """Return these options if they are valid."""
        check_choice("readers", self.readers, ("random", "fixed"))
        check_choice("cases", self.cases, ("random", "fixed"))
        check_choice("covariance", self.covariance, ("jackknife", "delong"))
        check_choice("mean_interval", self.mean_interval, ("adjusted", "wald", "logit"))
        if self.readers == self.cases == "fixed":
            raise InputError(
                t"{Parameter('readers', 'fixed')} and {Parameter('cases', 'fixed')} together leave "
                t"no sampling error",
                parameter="cases",
                value=self.cases,
                hint="omit one of them",
            )
        return self

    def compute_logit_weight(self, mean: float) -> float:
        """The weight of the logit limits, against the symmetric ones, in the interval of `mean`."""
        if self.mean_interval != "adjusted":
            return float(self.mean_interval == "logit")
        return float(np.interp(max(mean, 1 - mean), _LOGIT_TRANSITION, (0, 1)))


class Components(NamedTuple):
    """The mean squares of the readers' estimates, and the mean covariances of their errors."""

    ms_modality: float
    ms_interaction: float
    var: float
    #: Same reader, different modalities.
    cov1: float
    #: Different readers, same modality.
    cov2: float
    #: Different readers and modalities.
    cov3: float


class Variance(NamedTuple):
    """An estimated variance with its degrees of freedom."""

    value: float
    df: float = math.inf


def add_variances(terms: Iterable[Variance]) -> Variance:
    """The sum, with Satterthwaite's degrees of freedom; Hillis' if one term is taken as known."""
    nonzero = [term for term in terms if term.value > _VARIANCE_TOLERANCE]
    total = math.fsum(term.value for term in nonzero)
    inverse_df = math.fsum((term.value / total) ** 2 / term.df for term in nonzero)
    return Variance(total, 1 / inverse_df if inverse_df else math.inf)


def compute_components(estimates: ReaderEstimates) -> Components:
    """NaN for each component that the design does not define."""
    values = estimates.values
    t, r = values.shape
    means = values.mean(axis=1)
    residuals = values - means[:, None] - values.mean(axis=0) + values.mean()
    is_diagonal = np.eye(t, dtype=np.bool_)
    var, cov1, cov2, cov3 = (
        float(covariances[mask].mean()) if mask.any() else math.nan
        for covariances in (estimates.same_reader, estimates.different_readers)
        for mask in (is_diagonal, ~is_diagonal)
    )
    ms_modality = r * float(means.var(ddof=1)) if t > 1 else math.nan
    df = (t - 1) * (r - 1)
    ms_interaction = float((residuals**2).sum()) / df if df else math.nan
    return Components(ms_modality, ms_interaction, var, cov1, cov2, cov3)


class ErrorModel(NamedTuple):
    """The variances of the modalities' means and of their differences."""

    study: ReaderStudy
    estimates: ReaderEstimates
    options: AnalysisOptions

    def compute_mean_variance(self, modality: int) -> Variance:
        """From that modality's readings alone."""
        values = self._get_values(modality)
        case_variance = self.estimates.means.variances[modality, modality]
        if self.study.is_standalone(modality):
            return Variance(case_variance if self.options.cases == "random" else 0.0)
        shared = self.estimates.different_readers[modality, modality]
        terms = [_estimate_sum_variance(values / len(values), len(values))]
        return self._combine(terms, shared, case_variance, len(values))

    def compute_pair_variance(self, first: int, second: int) -> Variance:
        """From the readings of those two modalities alone."""
        rows = self.estimates.values[[first, second]]
        is_paired = ~np.isnan(rows).any(axis=0)
        if self.study.is_standalone(second):
            rows = rows[:, is_paired]
            is_paired = is_paired[is_paired]
        counts = (~np.isnan(rows)).sum(axis=1)
        # The difference of the means is a sum of independent contributions, one for each reader.
        contributions = rows / counts[:, None]
        paired_count = int(is_paired.sum()) if is_paired.sum() > 1 else 0
        differences = (contributions[0] - contributions[1])[is_paired]
        terms = [_estimate_sum_variance(differences, paired_count)]
        for row, count in zip(contributions, counts, strict=True):
            terms.append(_estimate_sum_variance(row[~np.isnan(row)], count - paired_count))
        covariances = self.estimates.different_readers
        shared = (
            covariances[first, first] + covariances[second, second] - 2 * covariances[first, second]
        )
        case_variance = self.estimates.means.variances[first, second]
        return self._combine(terms, shared, case_variance, int(counts.min()))

    def compute_pooled_variance(self, components: Components) -> Variance:
        """Of the difference between any two modalities of a crossed design: 2 E / r."""
        t, r = self.estimates.values.shape
        term = Variance(2 * components.ms_interaction / r, (t - 1) * (r - 1))
        case_variance = self.estimates.means.variances[np.triu_indices(t, 1)].mean()
        return self._combine([term], 2 * (components.cov2 - components.cov3), case_variance, r)

    def _get_values(self, modality: int) -> FloatArray:
        values: FloatArray = self.estimates.values[modality]
        return values[~np.isnan(values)]

    def _combine(
        self, reader_terms: list[Variance], shared: float, case_variance: float, reader_count: int
    ) -> Variance:
        """`shared` is the covariance between readers, which their sample variance omits.

        `case_variance` is the whole variance over cases. A negative `shared` counts as zero.
        """
        tolerance = _CANCELLATION_TOLERANCE * self.estimates.same_reader.diagonal().max()
        shared = float(shared) if abs(shared) > tolerance else 0.0
        if self.options.readers == "fixed":
            return Variance(float(case_variance) + (1 - 1 / reader_count) * max(-shared, 0.0))
        if self.options.cases == "fixed":
            return add_variances(reader_terms)
        return add_variances([*reader_terms, Variance(max(shared, 0.0))])


def _estimate_sum_variance(sample: FloatArray, count: int) -> Variance:
    """The variance of a sum of `count` independent values like those of `sample`."""
    if len(sample) < 2:
        return Variance(0.0)
    return Variance(float(count * sample.var(ddof=1)), len(sample) - 1)
