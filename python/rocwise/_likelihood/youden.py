"""The Youden cut-point by adjusted empirical likelihood."""

import copy
import math
from typing import Literal, NamedTuple

import numpy as np

from rocwise._core import empirical, likelihood
from rocwise._curves.cutpoints import build_cutpoint_estimate
from rocwise._curves.empirical_fit import MAX_UNBINNED_SIZE, EmpiricalFit, compute_cutpoint_profile
from rocwise._curves.smooth import rank_numeric_scores
from rocwise._data import (
    InputOptions,
    RankedSample,
    Resampling,
    Support,
    check_choice,
    read_column,
    read_dataset,
)
from rocwise._inference.bootstrap import Replicates
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import THRESHOLD, YOUDEN, YOUDEN_INDEX, append_youden
from rocwise._likelihood.checks import check_magnitude
from rocwise._results import (
    Cutpoint,
    CutpointEstimate,
)
from rocwise._types import (
    ColumnLike,
    DataSource,
    Direction,
    FloatArray,
    Labels,
    NanPolicy,
    Progress,
    RandomState,
)

_SUPPORT = Support.of_function("el_youden", "counts")
_BOOTSTRAPS = {
    "centroid-bootstrap": likelihood.centroid_bootstrap,
    "smoothed-bootstrap": likelihood.smoothed_bootstrap,
}


class _PointEstimate(NamedTuple):
    """Thresholds are oriented."""

    threshold: float
    sensitivity: float
    specificity: float
    #: The range of the thresholds that give the same classification.
    equivalent_range: tuple[float, float]
    note: str | None = None


def el_youden(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    method: Literal["centroid-bootstrap", "smoothed-bootstrap"] | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: RandomState = None,
    progress: Progress = False,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: None = None,
    cluster: None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> CutpointEstimate:
    """Return the Youden threshold, J and the rates there, with no model for the scores.

    Each class gives a candidate: its empirical-likelihood quantile at the level that maximises J
    on the smoothed relative distribution. The candidate with the greater smoothed
    ``J = F0(c) - F1(c)`` is the estimate. For separated classes, on a block of tied scores, or if
    that J is not positive, it falls back to the empirical cut-point, with a note.

    Parameters
    ----------
    y_true, y_score : column
        The true class, and finite numbers.
    method : {"smoothed-bootstrap", "centroid-bootstrap"}, optional
        How the intervals are made; the estimate is the same. ``"smoothed-bootstrap"`` is the
        published method, which repeats the estimate on resamples with Gaussian noise. The default
        takes the threshold's interval from it, on binned scores above 5,000 subjects, and those of
        the rates and J from the empirical curve's ``"profile"``. ``"centroid-bootstrap"``, this
        library's own, is narrower, but covers too rarely if a density jumps near the threshold.
    confidence_level, n_resamples, rng, progress
        As for `Curve.cutpoint_ci`.
    pos_label, neg_label, direction, counts, nan_policy, data
        As for `roc`.
    sample_weight, cluster
        Not supported: the method takes subjects to be independent and of equal weight.

    Returns
    -------
    CutpointEstimate

    References
    ----------
    Letón and Molanes (2009), "Verosimilitud empírica aplicada a las curvas ROC".

    Examples
    --------
    >>> import rocwise as rw
    >>> cut = rw.el_youden("nodes", "acid_phosphatase", data=rw.datasets.prostate(), rng=1)
    >>> round(cut.threshold.value, 1), round(cut.youden.value, 2)
    (64.4, 0.48)
    """
    if method is not None:
        check_choice("method", method, _BOOTSTRAPS)
    confidence = Confidence.from_level(confidence_level)
    resampling = Resampling.create(n_resamples, rng, progress)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    dataset = read_dataset(y_true, [read_column("y_score", y_score, data)], options, _SUPPORT)
    sample = rank_numeric_scores(dataset, _SUPPORT)
    check_magnitude("y_score", sample)

    fit = EmpiricalFit(sample=sample)
    estimate = _estimate_cutpoint(fit)
    values = _append_nonnegative_youden(np.array(estimate[:YOUDEN_INDEX]))
    rows = (_draw_default_replicates if method is None else _BOOTSTRAPS[method])(sample, resampling)
    replicates = Replicates(_append_nonnegative_youden(rows))
    interval = replicates.compute_percentile_interval(values, confidence)
    low, high = interval.select(THRESHOLD)[1:3]
    if method is None:
        # The noise blurs the classes, so the resampled rates are biased downward.
        profile = compute_cutpoint_profile(fit, YOUDEN, confidence)
        interval = interval._replace(low=profile.low, high=profile.high)
    interval = interval.extend_to_value()
    if method == "centroid-bootstrap":
        low, high = likelihood.widen_threshold_interval(sample, low, high)
    interval.low[THRESHOLD] = min(low, estimate.equivalent_range[0])
    interval.high[THRESHOLD] = max(high, estimate.equivalent_range[1])
    threshold = fit.to_marker_units(estimate.threshold)
    cutpoint = Cutpoint(
        threshold=threshold,
        sensitivity=estimate.sensitivity,
        specificity=estimate.specificity,
        youden=float(values[YOUDEN_INDEX]),
        between=None,
        ties=(threshold,),
        criterion="youden",
        method="empirical likelihood",
        context=sample.context,
    )
    interval = interval._replace(method=method or "profile", note=estimate.note)
    result = build_cutpoint_estimate(fit, cutpoint, interval, confidence, None)
    threshold_estimate = copy.replace(result.threshold, method=method or "smoothed-bootstrap")
    return copy.replace(result, threshold=threshold_estimate)


def _draw_default_replicates(sample: RankedSample, resampling: Resampling) -> FloatArray:
    """The smoothed bootstrap, at a cost that is bounded for large samples."""
    if sample.context.n_negative + sample.context.n_positive <= MAX_UNBINNED_SIZE:
        return likelihood.smoothed_bootstrap(sample, resampling)
    if min(map(np.count_nonzero, (sample.negative, sample.positive))) > 1:
        return likelihood.binned_smoothed_bootstrap(sample, resampling)
    # A constant class has no kernel estimate.
    rows = empirical.bootstrap_binned_cutpoint(sample, YOUDEN, resampling)[:, :YOUDEN_INDEX]
    rows[:, THRESHOLD] = rows[:, THRESHOLD].clip(*sample.values[[0, -1]])
    return rows


def _append_nonnegative_youden(cutpoints: FloatArray) -> FloatArray:
    """Calling no one positive already gives J = 0."""
    values = append_youden(cutpoints)
    values[..., YOUDEN_INDEX] = np.maximum(values[..., YOUDEN_INDEX], 0)
    return values


def _estimate_cutpoint(fit: EmpiricalFit) -> _PointEstimate:
    sample = fit.sample
    outcome = likelihood.estimate_el_youden(sample)
    if not isinstance(outcome, str):
        return _PointEstimate(*outcome, equivalent_range=(outcome[0], outcome[0]))
    threshold, sensitivity, specificity, *_ = fit.find_cutpoint(YOUDEN)
    if sensitivity + specificity - 1 <= 0 or math.isinf(threshold):
        minimum, maximum = sample.values[[0, -1]].tolist()
        note = "no threshold beats chance; this one calls nobody positive"
        return _PointEstimate(maximum, 0.0, 1.0, (minimum, maximum), note)
    threshold *= sample.sign
    index = int(np.searchsorted(sample.values, threshold, "right"))
    neighbours = float(sample.values[index - 1]), float(sample.values[index])
    note = f"{outcome}, so the estimate is the empirical cut-point"
    return _PointEstimate(threshold, sensitivity, specificity, neighbours, note)
