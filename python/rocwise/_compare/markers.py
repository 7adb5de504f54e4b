"""Any number of markers measured on the same subjects."""

import math
from collections.abc import Hashable
from functools import cache
from typing import Literal

import numpy as np

from rocwise._compare.estimand import Estimand
from rocwise._compare.joint_fit import COMPARISON_SUPPORT, JointFit
from rocwise._compare.omnibus import run_adjusted_omnibus_test, run_omnibus_test
from rocwise._compare.pairs import MAX_MARKERS, OmnibusComparison, build_pair_table, replace_test
from rocwise._curves.adjusted import check_adjustment
from rocwise._data import (
    Dataset,
    InputOptions,
    Resampling,
    check_choice,
    read_columns,
    read_dataset,
)
from rocwise._data.outcome import Outcome
from rocwise._display import Summary, format_number
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.adjusted_delong import ADJUSTED_DELONG, AdjustedCovariance
from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.covariance import (
    Covariance,
)
from rocwise._inference.differences import (
    ADJUSTED_NOTE,
    build_auc_families,
    explain_missing_variance,
    run_fallback_test,
    run_influence_test,
)
from rocwise._inference.hypothesis import (
    Hypothesis,
    TestResult,
)
from rocwise._results import (
    Table,
    result,
)
from rocwise._types import (
    Adjustment,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Directions,
    FloatArray,
    JointNanPolicy,
    Labels,
)


@result
class MarkerComparison(OmnibusComparison):
    """The test that several markers have one AUC; made by `compare_markers`.

    Attributes
    ----------
    statistic, pvalue : float
        DeLong's Wald statistic and its p-value.
    df : int or float
        The number of independent contrasts: one less than the number of distinct markers. In the
        default test, markers that differ in only a few ranks count fractionally.
    df_denominator : float or None
        Set if the p-value comes from Hotelling's F, not from the chi-square.
    method : str
    markers : tuple
        The column names, or positions.
    auc : tuple of Estimates
    covariance : array
        Of the AUCs.
    pairs : Table
        ``first``, ``second``, ``difference``, ``low``, ``high``, ``se``, ``statistic``,
        ``pvalue``, ``pvalue_holm`` and ``correlation``.
    note : str or None
        What was special about these data.
    """

    df: float
    df_denominator: float | None
    markers: tuple[Hashable, ...]
    covariance: FloatArray

    def _build_summary(self) -> Summary:
        if self.df_denominator is None:
            name, df_text = "chi-square", f"{self.df:.4g}"
        else:
            name, df_text = (
                "Hotelling's T-squared",
                f"{self.df:.4g} and {format_number(self.df_denominator)}",
            )
        return self._build_table("Comparison of markers", self.markers, name, df_text)


def compare_markers(
    y_true: ColumnLike | Outcome,
    X: ColumnsLike,
    *,
    method: Literal["adjusted-delong", "delong", "hotelling"] | None = None,
    confidence_level: float = 0.95,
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
) -> MarkerComparison:
    """Test whether markers measured on the same subjects all have one AUC, and compare each pair.

    The statistic is ``d' S^- d``, with d the differences between the AUCs and S their covariance
    by DeLong's method. Each pair gets the test of `compare_paired` and a Holm-adjusted p-value.

    Parameters
    ----------
    y_true, pos_label, neg_label, counts, sample_weight, cluster, data
        As for `roc`.
    covariates, adjustment
        Compare the covariate-adjusted curves; see `roc`.
    nan_policy : {"raise", "omit", "available"}
        As for `compare_paired`.
    X : data frame, dict of columns, 2-D array, or list of column names
        The markers: from 2 to 1,000 columns.
    method : {"adjusted-delong", "delong", "hotelling"}, optional
        The default, ``"adjusted-delong"``, uses the variances of `compare_paired`'s default, and
        moves from the chi-square toward Hotelling's F as the subjects per marker become few.
        ``"delong"`` is the published chi-square test; ``"hotelling"`` refers its statistic to F.
    confidence_level : float
    direction : {"higher", "lower"}, or one for each marker

    Returns
    -------
    MarkerComparison

    References
    ----------
    DeLong, DeLong & Clarke-Pearson (1988), Biometrics 44, 837-845.
    Holm (1979), Scandinavian Journal of Statistics 6.

    Examples
    --------
    >>> import rocwise as rw
    >>> markers = {"a": [1, 2, 3, 5, 4, 6, 7, 8], "b": [1, 4, 6, 7, 2, 3, 5, 8]}
    >>> test = rw.compare_markers([0, 0, 0, 0, 1, 1, 1, 1], markers, method="delong")
    >>> test.df, round(test.pvalue, 4), test.pairs["difference"].tolist()
    (1, 0.0492, [0.4375])
    """
    if method is not None:
        check_choice("method", method, (ADJUSTED_DELONG, "delong", "hotelling"))
    hypothesis = Hypothesis.create(confidence_level=confidence_level)
    # Reading may copy each column, so a table that is too wide is rejected first.
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2:
        _check_marker_count(shape[1])
    columns = read_columns("X", X, data)
    _check_marker_count(len(columns))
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
    return compare_dataset_markers(
        read_dataset(y_true, columns, options, COMPARISON_SUPPORT), method, hypothesis, adjustment
    )


def compare_dataset_markers(
    dataset: Dataset,
    method: str | None,
    hypothesis: Hypothesis,
    adjustment: Adjustment = "empirical",
) -> MarkerComparison:
    """`compare_markers` on validated data."""
    joint = JointFit(dataset, Resampling.create(2000, 0, False), adjustment)
    covariance = joint.auc_covariance
    if method is None or method == ADJUSTED_DELONG:
        adjusted = AdjustedCovariance.create(covariance)
        pairs = _compare_pairs(dataset, covariance, adjusted, hypothesis)
        omnibus = run_adjusted_omnibus_test(adjusted, pairs)
    else:
        pairs = _compare_pairs(dataset, covariance, None, hypothesis)
        omnibus = run_omnibus_test(covariance, method, pairs)
    return MarkerComparison(
        **omnibus._asdict(),
        markers=tuple(marker.name for marker in dataset.markers),
        auc=tuple(joint.estimate(Estimand()).to_estimates(hypothesis.confidence)),
        covariance=covariance.to_matrix(),
        pairs=pairs,
        context=pairs.context,
    )


def _check_marker_count(count: int) -> None:
    if not 2 <= count <= MAX_MARKERS:
        raise InputError(
            t"{Parameter('X')} must have from 2 to {MAX_MARKERS} columns, not {count}",
            parameter="X",
            value=count,
            hint=t"use {Function('roc')} for one marker, or {Function('auc_table')} for many",
        )


def _compare_pairs(
    dataset: Dataset,
    covariance: Covariance,
    adjusted: AdjustedCovariance | None,
    hypothesis: Hypothesis,
) -> Table:
    """The default test of each pair, or DeLong's if `adjusted` is None."""
    first, second = np.triu_indices(len(dataset.markers), 1)
    notes = set()
    if adjusted is None:
        tests = run_influence_test(covariance, first, second, hypothesis)
        needs_fallback = covariance.is_degenerate(first, second)
    else:
        tests = adjusted.run_test(first, second, hypothesis)
        needs_fallback = np.isnan(tests.interval.se)
        if (tests.interval.se > np.sqrt(covariance.variances[first, second])).any():
            notes.add(ADJUSTED_NOTE)

    @cache
    def run_cached_fallback(*pair: AucVariance) -> TestResult:
        return run_fallback_test(
            build_auc_families(pair), hypothesis, explain_missing_variance(pair)
        )

    # A cache key that holds NaN matches only if it is the same object.
    estimates = [
        estimate if estimate.variance >= 0 else estimate._replace(variance=math.nan)
        for estimate in covariance.estimates
    ]
    for index in np.flatnonzero(needs_fallback).tolist():
        test = run_cached_fallback(estimates[first[index]], estimates[second[index]])
        replace_test(tests, index, test)
        notes.add(f"where se is undefined, {test.interval.note}")
    correlation = covariance.compute_correlation(first, second)
    if np.isnan(correlation).any():
        notes.add("an AUC that shows no variance has no correlation")
    names, context = [marker.name for marker in dataset.markers], dataset.summarize()
    return build_pair_table(
        names,
        tests,
        "delong" if adjusted is None else ADJUSTED_DELONG,
        hypothesis.confidence,
        context,
        sorted(notes),
        correlation=correlation,
    )
