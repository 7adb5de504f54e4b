"""Curves of different subjects."""

import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np

from rocwise._compare.estimand import Estimand
from rocwise._compare.results import build_comparison
from rocwise._curves.base import Curve
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import (
    Resampling,
    check_choice,
)
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._inference.adjusted_delong import (
    ADJUSTED_DELONG,
    compute_mover_weight,
    run_blended_test,
)
from rocwise._inference.covariance import (
    compute_imbalance_df,
    count_sampling_units,
)
from rocwise._inference.differences import (
    explain_missing_variance,
    run_bootstrap_test,
    run_fallback_test,
    run_mover_test,
)
from rocwise._inference.fit import Evaluation, Fit
from rocwise._inference.hypothesis import Hypothesis, IntervalFamily, run_wald_test
from rocwise._results import (
    Comparison,
    Estimate,
    SampleSummary,
)
from rocwise._types import Alternative, FloatArray, Progress, RandomState

type IndependentMethod = Literal["adjusted-delong", "delong", "mover", "wald", "bootstrap"]

_MOVER_NOTE = (
    "a study has few discordant subjects, so the interval moves toward the combination of the two "
    "AUCs' own intervals (MOVER)"
)
_MAYBE_PAIRED_NOTE = "the class sizes agree: if these are the same subjects, use compare_paired"


def compare_independent(
    curve_a: Curve,
    curve_b: Curve,
    *,
    method: IndependentMethod | None = None,
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    confidence_level: float = 0.95,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    standardize: bool = False,
    specificity: float | None = None,
    sensitivity: float | None = None,
    n_resamples: int = 2000,
    rng: RandomState = None,
    progress: Progress = False,
) -> Comparison:
    """Test whether two curves from different subjects differ in accuracy.

    The statistic is ``(AUC_a - AUC_b) / sqrt(SE_a^2 + SE_b^2)``. For markers measured on the same
    subjects use `compare_paired`.

    Parameters
    ----------
    curve_a, curve_b : Curve
        Of any kinds. A curve of known distributions has no sampling error.
    method : str, optional
        ``"adjusted-delong"`` (the default for two empirical curves): equal to ``"delong"``, but
        moves continuously to ``"mover"`` as a study's discordant subjects become few.
        ``"delong"``: DeLong's variances and Welch's t. ``"mover"``: combines two empirical AUCs'
        score intervals. ``"wald"`` (the default for other curves): the normal test with the SE of
        each curve's ``auc_ci()``; it also moves to MOVER if just one curve is empirical.
        ``"bootstrap"``: the SE from resampling each study.
    alternative, margin, confidence_level, fpr, tpr, standardize, specificity, sensitivity
        As for `compare_paired`.
    n_resamples, rng, progress
        As for `Curve.auc_ci`.

    Returns
    -------
    Comparison
        Its class sizes are those of both studies together.

    References
    ----------
    Robin et al. (2011), BMC Bioinformatics 12, 77.
    Zou & Donner (2008), Statistics in Medicine 27, 1693-1702.

    Examples
    --------
    >>> import rocwise as rw
    >>> first = rw.roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
    >>> second = rw.roc([0, 0, 0, 1, 1, 1], [1, 3, 5, 2, 4, 6])
    >>> round(rw.compare_independent(first, second).difference.value, 4)
    0.2708
    """
    for name, curve in (("curve_a", curve_a), ("curve_b", curve_b)):
        if not isinstance(curve, Curve):
            raise InputTypeError(
                t"{Parameter(name)} must be a curve, such as that of {Function('roc')}, not "
                t"{type(curve).__name__}",
                parameter=name,
                hint=t"for published AUCs use {Function('compare_from_stats')}",
            )
    curves, fits = (curve_a, curve_b), (curve_a._fit, curve_b._fit)
    if all(fit.is_exact for fit in fits):
        raise InputError("neither curve comes from data, so there is nothing to test")
    if fits[0].shared_model is not None and fits[0].shared_model is fits[1].shared_model:
        raise InputError(
            "the curves are predicted from one regression, so they are not independent",
            parameter="curve_b",
            hint="test the 'positive:' terms of its coefficients, or fit each group by itself",
        )
    empirical = [fit.auc_variance for fit in fits if isinstance(fit, EmpiricalFit)]
    are_empirical = len(empirical) == 2
    methods: tuple[IndependentMethod, ...] = get_args(IndependentMethod.__value__)
    methods = methods if are_empirical else ("wald", "bootstrap")
    method = check_choice("method", methods[0] if method is None else method, methods)
    hypothesis = Hypothesis.create(alternative, margin, confidence_level)
    estimand = Estimand.create(
        fpr=fpr, tpr=tpr, standardize=standardize, specificity=specificity, sensitivity=sensitivity
    )
    if not estimand.is_auc:
        estimand.check_method(method, ("bootstrap",))
    resampling = Resampling.create(n_resamples, rng, progress)
    if method == "bootstrap":
        # One generator serves both curves, whose resamples must not share a seed.
        resampling = resampling._replace(rng=np.random.default_rng(resampling.seed))

    def estimate(estimand: Estimand) -> tuple[list[IntervalFamily], list[Estimate]]:
        families = [estimand.build_family(fit, resampling) for fit in fits]
        confidence = hypothesis.confidence
        return families, [
            family(confidence).to_estimate(estimand.name, confidence, curve.context)
            for family, curve in zip(families, curves, strict=True)
        ]

    families, aucs = estimate(Estimand())
    families, estimates = (families, aucs) if estimand.is_auc else estimate(estimand)
    variances = [math.nan if auc.se is None else auc.se**2 for auc in aucs]
    se = math.sqrt(sum(variances))
    is_adjusted = method == (ADJUSTED_DELONG if are_empirical else "wald") and bool(empirical)
    mover_weight = compute_mover_weight(empirical) if is_adjusted else 0.0
    if mover_weight > 0 and not math.isnan(se):
        df = _compute_welch_df(fits, variances, only_imbalance=not are_empirical)
        test = run_blended_test(families, mover_weight, df, hypothesis).add_note(_MOVER_NOTE)
    # A study without a variance estimate, however small it is, would count as known exactly.
    elif estimand.is_auc and any(map(_lacks_variance, fits, aucs, strict=True)):
        reason = (
            explain_missing_variance(empirical)
            if are_empirical
            else "an AUC has no usable standard error"
        )
        test = run_fallback_test(families, hypothesis, reason)
    elif method == "mover":
        test = run_mover_test(families, 0.0, hypothesis)
        test = test._replace(interval=test.interval._replace(se=se))
    elif method == "bootstrap":
        first, second = (_bootstrap(fit, estimand, resampling) for fit in fits)
        size = min(len(first), len(second))
        df = _compute_welch_df(fits, [float(first.var()), float(second.var())], only_imbalance=True)
        differences = estimand.scale * (first[:size] - second[:size])
        test = run_bootstrap_test(families, differences, hypothesis, df, estimand.max_difference)
    else:
        df = _compute_welch_df(fits, variances, only_imbalance=method == "wald")
        test = run_wald_test(aucs[0].value - aucs[1].value, se, hypothesis, df)
    studies = [curve.context for curve in curves if curve.context is not None]
    if len(studies) == 2 and len({(study.n_negative, study.n_positive) for study in studies}) == 1:
        test = test.add_note(_MAYBE_PAIRED_NOTE)
    comparison = build_comparison(method, test, hypothesis, aucs, 0.0, _pool_summaries(studies))
    return estimand.add_estimates(comparison, estimates)


def _pool_summaries(studies: Sequence[SampleSummary]) -> SampleSummary:
    """The subjects of the studies together."""
    first, last = studies[0], studies[-1]
    directions: Any = (first.direction, last.direction)
    return SampleSummary(
        pos_label=first.pos_label if first.pos_label == last.pos_label else None,
        neg_label=first.neg_label if first.neg_label == last.neg_label else None,
        direction=first.direction if first.direction == last.direction else directions,
        n_positive=sum(study.n_positive for study in studies),
        n_negative=sum(study.n_negative for study in studies),
        n_dropped=sum(study.n_dropped for study in studies),
        weighted=first.weighted or last.weighted,
        clustered=first.clustered or last.clustered,
        censoring=tuple(item for study in studies for item in study.censoring),
    )


def _lacks_variance(fit: Fit, auc: Estimate) -> bool:
    return not fit.is_exact and (auc.value in (0, 1) or not auc.se)


def _bootstrap(fit: Fit, estimand: Estimand, resampling: Resampling) -> FloatArray:
    if fit.is_exact:
        return np.zeros(resampling.n_resamples)
    return Evaluation(fit, estimand.statistic, resampling).replicates.rows[:, 0]


def _compute_welch_df(
    fits: Sequence[Fit], variances: Sequence[float], *, only_imbalance: bool
) -> float:
    """Welch and Satterthwaite's rule; if `only_imbalance`, for unequal weights or clusters."""
    total = sum(variances)
    inverse = sum(
        (variance / total) ** 2 * _compute_inverse_df(fit, only_imbalance=only_imbalance)
        for fit, variance in zip(fits, variances, strict=True)
        if variance > 0
    )
    return 1 / inverse if inverse else math.inf


def _compute_inverse_df(fit: Fit, *, only_imbalance: bool) -> float:
    design = fit.design
    sizes = design if fit.sample is None else fit.sample.context
    if sizes is None:
        return 0.0
    unit_count, imbalance = sizes.n_negative + sizes.n_positive, 0.0
    if design is not None:
        imbalance = 1 / compute_imbalance_df(count_sampling_units(design))
        unit_count = unit_count if design.clusters is None else int(design.clusters.max()) + 1
    return imbalance if only_imbalance else imbalance + 1 / (unit_count - 1)
