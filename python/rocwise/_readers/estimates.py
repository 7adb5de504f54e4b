"""Each reader's accuracy, and the covariances of its errors over cases."""

import math
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import Dataset, RankedSample, check_choice
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._inference.auc_intervals import compute_auc_interval
from rocwise._inference.covariance import Covariance
from rocwise._inference.hypothesis import IntervalFamily
from rocwise._inference.linear import LinearEstimate, compute_joint_covariance
from rocwise._inference.proportions import BinomialCounts, compute_modified_wilson_interval
from rocwise._inference.statistics import Auc
from rocwise._readers.study import ReaderStudy
from rocwise._types import FloatArray

type ReaderMeasure = Literal["auc", "sensitivity", "specificity"]
#: One threshold for all modalities, or one for each by its label.
type ReaderThreshold = Hashable | Mapping[Hashable, Hashable]

MEASURES: tuple[ReaderMeasure, ...] = get_args(ReaderMeasure.__value__)


class Endpoint(NamedTuple):
    """The measure of accuracy."""

    measure: ReaderMeasure = "auc"
    #: One for each modality; None for the AUC.
    thresholds: tuple[Hashable, ...] | None = None

    @classmethod
    def create(
        cls, measure: ReaderMeasure, threshold: ReaderThreshold, study: ReaderStudy
    ) -> Endpoint:
        """Validate the user's arguments."""
        option = Parameter("measure", check_choice("measure", measure, MEASURES))
        if measure != "auc" and threshold is None:
            raise InputError(
                t"{option} needs a {Parameter('threshold')}",
                parameter="threshold",
                hint="pass the last rating that is classified as negative",
            )
        if measure == "auc" and threshold is not None:
            raise InputError(
                t"{option} has no {Parameter('threshold')}",
                parameter="threshold",
                value=threshold,
                hint=t'omit it, or pass {Parameter("measure", "sensitivity")} or "specificity"',
            )
        return cls(measure, None if measure == "auc" else read_thresholds(threshold, study))

    @property
    def name(self) -> str:
        return "AUC" if self.measure == "auc" else self.measure


def read_thresholds(threshold: ReaderThreshold, study: ReaderStudy) -> tuple[Hashable, ...]:
    """Return the threshold of each modality."""
    modalities = study.modalities
    if isinstance(threshold, Mapping):
        if set(threshold) != set(modalities):
            raise InputError(
                t"{Parameter('threshold')} names {format_values(threshold)}, but the modalities "
                t"are {format_values(modalities)}",
                parameter="threshold",
                hint="give one threshold for each modality",
            )
        return tuple(threshold[modality] for modality in modalities)
    if study.has_standalone:
        # A model and its readers rarely share a scale.
        for modality, label in enumerate(modalities):
            samples = (study.dataset.select_marker(i).rank() for i in study.get_markers(modality))
            if not any(0 < item.find_point(threshold) < len(item.values) for item in samples):
                raise InputError(
                    t"all ratings of {label!r} lie on one side of "
                    t"{Parameter('threshold', threshold)}",
                    parameter="threshold",
                    value=threshold,
                    hint=f"give a threshold for each of {format_values(modalities)} by name",
                )
    return (threshold,) * len(modalities)


class ReaderEstimates(NamedTuple):
    """Arrays by (modality, reader) have NaN where a reader lacks a modality.

    The analysis needs the covariances within each reader and those of the modalities' means, so
    its cost is linear in the number of readers.
    """

    values: FloatArray
    #: The default interval of each marker, by its index.
    families: dict[int, IntervalFamily]
    #: For each reader, of the modalities that the reader has; a standalone model is among them.
    within_reader: list[Covariance]
    #: Of the modalities' means over readers.
    means: Covariance
    #: The mean covariance by pair of modalities, for one reader and for two different readers.
    #: NaN where there are no such readers. A standalone model counts as every reader.
    same_reader: FloatArray
    different_readers: FloatArray


def estimate_readers(study: ReaderStudy, endpoint: Endpoint, *, jackknife: bool) -> ReaderEstimates:
    design, has_marker = study.dataset.design, study.marker_indices >= 0
    modality_count, reader_counts = len(has_marker), has_marker.sum(axis=1)
    values = np.full(has_marker.shape, math.nan)
    influence_sums = np.zeros((modality_count, len(design.positive)))
    same_sums = np.zeros((modality_count, modality_count))
    families, within_reader = {}, []
    estimate = partial(_estimate_marker, study, endpoint, jackknife=jackknife)
    model = estimate(modality_count - 1, 0) if study.has_standalone else None
    for reader in range(len(study.readers)):
        rows = np.flatnonzero(has_marker[:, reader]).tolist()
        estimates = [
            model if model and study.is_standalone(row) else estimate(row, reader) for row in rows
        ]
        for row, item in zip(rows, estimates, strict=True):
            values[row, reader] = item.value
            influence_sums[row] += item.influence
            families[int(study.marker_indices[row, reader])] = item.family
        within_reader.append(compute_joint_covariance(design, estimates))
        same_sums[np.ix_(rows, rows)] += within_reader[-1].to_matrix()

    mean_values = np.nanmean(values, axis=1)
    if model:
        mean_values[-1] = model.value
    influence_sums /= reader_counts[:, None]
    means = Covariance.from_influence(design, mean_values.tolist(), list(influence_sums))
    # The covariance of two means is the mean covariance over all pairs of their readers.
    pair_counts = np.outer(reader_counts, reader_counts)
    same_counts = (has_marker[:, None] & has_marker).sum(axis=2)
    different_sums = pair_counts * means.to_matrix() - same_sums
    return ReaderEstimates(
        values,
        families,
        within_reader,
        means,
        same_sums / np.where(same_counts, same_counts, math.nan),
        different_sums / np.where(pair_counts > same_counts, pair_counts - same_counts, math.nan),
    )


def _estimate_marker(
    study: ReaderStudy, endpoint: Endpoint, modality: int, reader: int, *, jackknife: bool
) -> LinearEstimate:
    """The estimate, with an influence value for every case of the study."""
    index, design = study.marker_indices[modality, reader], study.dataset.design
    subset = study.dataset.select_marker(index)
    sample = subset.rank(keep_rows=True)
    if endpoint.thresholds is None:
        fit = EmpiricalFit(sample=sample)
        auc, influence = float(fit.evaluate(Auc())[0]), fit.compute_influence(Auc())
        [variance] = Covariance.from_influence(subset.design, [auc], [influence]).estimates
        family = partial(compute_auc_interval, variance)
        estimate = LinearEstimate(auc, influence, family, auc_variance=variance)
    else:
        estimate = _estimate_rate(subset, sample, endpoint.measure, endpoint.thresholds[modality])
    if jackknife:
        # Leaving out one of n cases of a class changes the estimate by n / (n - 1) times its
        # influence. `Covariance` supplies one such factor of the square, but not (N - 1) / N.
        sizes = np.array([subset.design.n_negative, subset.design.n_positive])
        factors = np.sqrt(sizes / (sizes - 1) * (1 - 1 / len(design.positive)))
        np.multiply(
            estimate.influence, factors.take(subset.design.positive), out=estimate.influence
        )
    if (is_observed := study.dataset.markers[index].is_observed) is None:
        return estimate
    return estimate.expand(subset.design, design, is_observed)


def _estimate_rate(
    subset: Dataset, sample: RankedSample, measure: ReaderMeasure, threshold: Hashable
) -> LinearEstimate:
    assert sample.score_indices is not None
    positive = subset.design.positive
    is_in_class = positive if measure == "sensitivity" else ~positive
    is_correct = (sample.score_indices >= sample.find_point(threshold)) == positive
    size, successes = np.count_nonzero(is_in_class), np.count_nonzero(is_correct & is_in_class)
    counts = BinomialCounts(np.float64(successes), np.float64(size - successes))
    rate = float(successes / size)
    influence = np.where(is_in_class, (is_correct - rate) / size, 0.0)
    return LinearEstimate(rate, influence, partial(compute_modified_wilson_interval, counts))
