"""Two markers measured on the same subjects."""

import copy
import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from rocwise._compare.binormal import BINORMAL_SUPPORT, fit_binormal_pair
from rocwise._compare.cross_validated import check_fold_options, compare_cross_validated
from rocwise._compare.estimand import Estimand
from rocwise._compare.joint_fit import COMPARISON_SUPPORT, JointFit
from rocwise._compare.measures import MEASURES, MeasureName
from rocwise._compare.ordinal import ORDINAL_SUPPORT, fit_ordinal_pair
from rocwise._compare.results import build_comparison
from rocwise._core import compare
from rocwise._curves.adjusted import check_adjustment
from rocwise._curves.ordinal_fit import Information
from rocwise._data import (
    Dataset,
    InputOptions,
    Resampling,
    Support,
    check_choice,
    read_column,
    read_dataset,
)
from rocwise._data.outcome import Outcome
from rocwise._errors import InputError, Parameter
from rocwise._inference.covariance import (
    ROUNDING_TOLERANCE,
)
from rocwise._inference.differences import (
    IDENTICAL_NOTE,
    run_bootstrap_test,
    run_correlated_test,
    run_influence_test,
    run_paired_test,
)
from rocwise._inference.hypothesis import (
    Hypothesis,
    IntervalFamily,
    TestResult,
)
from rocwise._inference.interval import Interval
from rocwise._inference.statistics import PartialAuc
from rocwise._results import (
    Comparison,
)
from rocwise._types import (
    Adjustment,
    Alternative,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Directions,
    JointNanPolicy,
    Labels,
    Progress,
    RandomState,
)

type PairedMethod = Literal[
    "adjusted-delong", "delong", "mover", "bootstrap", "venkatraman", "binormal", "ordinal",
    "cv-adjusted", "cv-conservative", "ledell",
]  # fmt: skip

#: The methods that are not listed have `COMPARISON_SUPPORT`.
_SUPPORT = {
    "bootstrap": Support(
        t"{Parameter('method', 'bootstrap')}",
        COMPARISON_SUPPORT.features - {"available"},
        t"leave out {Parameter('method')} for the analytic test",
    ),
    "binormal": BINORMAL_SUPPORT,
    "ordinal": ORDINAL_SUPPORT,
    "venkatraman": Support(
        t"{Parameter('method', 'venkatraman')}",
        frozenset({"censored", "counts", "cluster"}),
        t"leave out {Parameter('method')} to compare the AUCs",
    ),
}


def compare_paired(
    y_true: ColumnLike | Outcome,
    a: ColumnLike,
    b: ColumnLike,
    *,
    measure: MeasureName = "auc",
    folds: ColumnLike | None = None,
    method: PairedMethod = "adjusted-delong",
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    confidence_level: float = 0.95,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    standardize: bool = False,
    specificity: float | None = None,
    sensitivity: float | None = None,
    information: Information | None = None,
    n_resamples: int = 2000,
    rng: RandomState = None,
    progress: Progress = False,
    covariates: ColumnsLike | None = None,
    adjustment: Adjustment = "empirical",
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Directions = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: JointNanPolicy = "raise",
    data: DataSource | None = None,
) -> Comparison:
    """Test whether two markers measured on the same subjects differ in accuracy.

    The statistic is ``(AUC_a - AUC_b) / SE``, where the SE allows for the pairing.

    Parameters
    ----------
    y_true, pos_label, neg_label, counts, sample_weight, cluster, data
        As for `roc`.
    covariates, adjustment
        Compare the covariate-adjusted curves; see `roc`.
    nan_policy : {"raise", "omit", "available"}
        ``"omit"`` drops a row with a missing value for both markers. With ``"available"``, each
        marker uses every row that it has; the scores must be missing completely at random.
    a, b : column
        The two markers.
    measure : {"auc", "average-precision", "concordance", "uno-concordance"}
        What is compared. The concordance indices, Harrell's and Uno's, need a `SurvivalOutcome`.
        For the average precision, the jackknife's variance takes the place of DeLong's.
    folds : column, optional
        The test fold of each row, if `a` and `b` are out-of-fold scores. The default `method` is
        then ``"cv-adjusted"``; for it, ``"cv-conservative"``, ``"delong"`` and ``"ledell"``, see
        `estimate_cv_auc`.
    method : str
        ``"adjusted-delong"``: DeLong's test, with a larger SE if few subjects are misranked, and
        Student's t for clusters. ``"delong"``: as published, in Obuchowski's form for clusters.
        ``"mover"``: combines the two AUCs' score intervals. ``"bootstrap"``: the SE from
        resampling. ``"venkatraman"``: a permutation test that the whole curves are the same.
        ``"binormal"``: for scores that are normal in each class. ``"ordinal"``: the joint
        maximum-likelihood fit of two ratings, which the result holds as ``model``.
    alternative : {"two-sided", "greater", "less", "equivalence"}
        ``"greater"`` means that `a` is better. The interval is two-sided in every case.
    margin : float
        With ``"greater"``, the null hypothesis is ``AUC_a - AUC_b <= -margin``
        (non-inferiority); with ``"less"``, ``>= margin``; with ``"equivalence"``, either.
    confidence_level : float
    fpr, tpr, standardize
        Compare this partial AUC, by the default, ``"delong"``, ``"mover"`` or ``"bootstrap"``;
        see `Curve.partial_auc`.
    specificity, sensitivity : float
        With the bootstrap, compare the other rate where this one is fixed.
    information : {"expected", "observed"}
        For ``"ordinal"``; the default is expected.
    n_resamples, rng, progress
        For ``"bootstrap"`` and ``"venkatraman"``; see `Curve.auc_ci`.
    direction : {"higher", "lower"}, or one for each marker

    Returns
    -------
    Comparison

    References
    ----------
    DeLong, DeLong & Clarke-Pearson (1988), Biometrics 44, 837-845.
    Obuchowski (1997), Biometrics 53, 567-578.
    Venkatraman & Begg (1996), Biometrika 83, 835-848.

    Examples
    --------
    >>> import rocwise as rw
    >>> y, a, b = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8], [1, 4, 6, 7, 2, 3, 5, 8]
    >>> test = rw.compare_paired(y, a, b, method="delong", alternative="greater")
    >>> test.difference.value, round(test.statistic, 4), round(test.pvalue, 4)
    (0.4375, 1.9668, 0.0246)
    """
    check_choice("method", method, get_args(PairedMethod.__value__))
    hypothesis = Hypothesis.create(alternative, margin, confidence_level)
    estimand = Estimand.create(
        fpr=fpr, tpr=tpr, standardize=standardize, specificity=specificity, sensitivity=sensitivity
    )
    check_fold_options(folds, method, is_auc=estimand.is_auc and measure == "auc")
    if isinstance(estimand.statistic, PartialAuc):
        estimand.check_method(method, ("adjusted-delong", "delong", "mover", "bootstrap"))
    elif not estimand.is_auc:
        estimand.check_method(method, ("bootstrap",))
    resampling = Resampling.create(n_resamples, rng, progress)
    if information is not None and method != "ordinal":
        raise InputError(
            t"{Parameter('information')} applies only to {Parameter('method', 'ordinal')}, not to "
            t"{method!r}",
            parameter="information",
            value=information,
        )
    check_adjustment(adjustment, covariates)
    options = InputOptions(
        pos_label,
        neg_label,
        direction,
        counts,
        sample_weight,
        cluster,
        nan_policy,
        data,
        covariates,
    )
    columns = [read_column("a", a, data), read_column("b", b, data)]
    if folds is not None:
        return compare_cross_validated(y_true, columns, folds, options, method, hypothesis)
    if check_choice("measure", measure, ("auc", *MEASURES)) != "auc":
        MEASURES[measure].check_options(method, estimand)
        dataset = read_dataset(y_true, columns, options, MEASURES[measure].support)
        return MEASURES[measure].compare(JointFit(dataset, resampling), method, hypothesis)
    dataset = read_dataset(y_true, columns, options, _SUPPORT.get(method, COMPARISON_SUPPORT))
    match method:
        case "binormal" | "ordinal":
            return _compare_models(dataset, method, hypothesis, information)
        case "venkatraman":
            return _compare_whole_curves(dataset, hypothesis, resampling)
        case _:
            joint = JointFit(dataset, resampling, adjustment)
            return compare_curves(joint, estimand, method, hypothesis)


def compare_curves(
    joint: JointFit, estimand: Estimand, method: str, hypothesis: Hypothesis
) -> Comparison:
    confidence, aucs = hypothesis.confidence, joint.estimate(Estimand())
    estimates = aucs if estimand.is_auc else joint.estimate(estimand)
    has_variance = joint.auc_covariance.variances[0, 1] > 0
    if method == "bootstrap" and (has_variance or not estimand.is_auc):
        test, correlation = _test_by_bootstrap(joint, estimand, estimates.families, hypothesis)
    else:
        covariance, limit = joint.get_covariance(estimand), estimand.max_difference
        test, correlation = run_paired_test(
            covariance, estimates.families, method, hypothesis, limit, estimand.class_fractions
        )
    comparison = build_comparison(
        method,
        test,
        hypothesis,
        aucs.to_estimates(confidence),
        correlation,
        joint.dataset.summarize(),
    )
    if estimand.is_auc:
        return comparison
    return estimand.add_estimates(comparison, estimates.to_estimates(confidence))


def _test_by_bootstrap(
    joint: JointFit, estimand: Estimand, families: Sequence[IntervalFamily], hypothesis: Hypothesis
) -> tuple[TestResult, float]:
    """The test, and the correlation of the two estimates."""
    auc_covariance = joint.auc_covariance
    if math.isnan(auc_covariance.variances[0, 1]):
        raise InputError(
            t"{Parameter('y_true')} has one subject or cluster in a class, too few to resample",
            parameter="y_true",
        )
    replicates = joint.bootstrap(estimand)
    is_constant = np.ptp(replicates, axis=0).min() < ROUNDING_TOLERANCE
    correlation = math.nan if is_constant else float(np.asarray(np.corrcoef(replicates.T))[0, 1])
    if auc_covariance.has_identical_influence(0, 1):
        test = run_influence_test(auc_covariance, 0, 1, hypothesis)
        return test.add_note(IDENTICAL_NOTE), correlation
    differences = estimand.scale * (replicates[:, 0] - replicates[:, 1])
    df, limit = auc_covariance.df, estimand.max_difference
    return run_bootstrap_test(families, differences, hypothesis, df, limit), correlation


def _compare_whole_curves(
    dataset: Dataset, hypothesis: Hypothesis, resampling: Resampling
) -> Comparison:
    if hypothesis.alternative != "two-sided":
        raise InputError(
            t"{Parameter('method', 'venkatraman')} tests whether the curves differ anywhere, so it "
            t"needs {Parameter('alternative', 'two-sided')}",
            parameter="alternative",
            value=hypothesis.alternative,
            hint=t"leave out {Parameter('method')} to test the AUCs with a direction or a margin",
        )
    samples = [dataset.rank(index, keep_rows=True) for index in (0, 1)]
    statistic, exceedance_count = compare.run_venkatraman_test(samples, resampling)
    return copy.replace(
        compare_curves(JointFit(dataset, resampling), Estimand(), "delong", hypothesis),
        method="venkatraman",
        statistic=statistic,
        pvalue=(exceedance_count + 1) / (resampling.n_resamples + 1),
        df=None,
    )


def _compare_models(
    dataset: Dataset, method: str, hypothesis: Hypothesis, information: Information | None
) -> Comparison:
    model = note = None
    if method == "ordinal":
        information = "expected" if information is None else information
        model = fit_ordinal_pair(dataset, information, hypothesis.confidence)
        aucs, correlation, note = list(model.auc), model.correlation, model.note
    else:
        curves, correlation = fit_binormal_pair(dataset)
        aucs = [curve.auc_ci(confidence_level=hypothesis.confidence.level) for curve in curves]
    first, second = map(Interval.from_estimate, aucs)
    test = run_correlated_test(first, second, correlation, hypothesis).add_note(note)
    comparison = build_comparison(method, test, hypothesis, aucs, correlation, dataset.summarize())
    return copy.replace(comparison, model=model)
