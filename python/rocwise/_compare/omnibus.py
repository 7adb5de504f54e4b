"""The test that several correlated AUCs are all equal."""

import math
from typing import NamedTuple

import numpy as np

from rocwise._inference.adjusted_delong import ADJUSTED_DELONG, AdjustedCovariance
from rocwise._inference.covariance import Covariance, compute_satterthwaite_df
from rocwise._results import Table
from rocwise._types import FloatArray

#: Eigenvalues below this proportion of the largest are rounding errors.
_RANK_TOLERANCE = 1e-11
#: By Hotelling's F, a 5% chi-square test of q contrasts has a size near 6% if its covariance has
#: this times q (q + 1) degrees of freedom. The default corrects for the shortfall from that.
_ERROR_DF_FACTOR = 12
_NO_VARIANCE_REASON = "some differences have no estimable variance"
_TOO_FEW_REASON = "there are too few subjects or clusters for so many markers"


class OmnibusTest(NamedTuple):
    """The fields that a `MarkerComparison` takes from its test."""

    statistic: float
    df: float
    df_denominator: float | None
    pvalue: float
    method: str
    note: str | None


def run_adjusted_omnibus_test(adjusted: AdjustedCovariance, pairs: Table) -> OmnibusTest:
    """The default test. Which formula applies depends on the design, never on the ranks."""
    covariance, contrast_count = adjusted.covariance, len(adjusted.min_variances) - 1
    if np.isnan(pairs["se"]).any():
        return _run_holm_test(pairs, _NO_VARIANCE_REASON)

    def compute_error_df(df: float) -> float:
        inverse_df = 1 / adjusted.df
        # With clusters, `adjusted.df` already counts the units.
        if covariance.cluster_count is None:
            tolerated = 1 / (_ERROR_DF_FACTOR * df * (df + 1))
            inverse_df += max(min(df - 1, 1) / covariance.compute_unit_df() - tolerated, 0)
        return 1 / inverse_df if inverse_df else math.inf

    if compute_error_df(contrast_count) < contrast_count:
        return _run_holm_test(pairs, _TOO_FEW_REASON)
    unobserved = adjusted.unobserved_variances
    variances = covariance.variances + unobserved + unobserved[:, None]
    eigenvalues, squares = _decompose_contrasts(covariance, variances)
    # The variance of the difference of two markers is twice their eigenvalue.
    bounded = np.maximum(eigenvalues, adjusted.min_variances.max() / 2)
    statistic = float((squares / bounded).sum())
    # A contrast below the bound counts in proportion, so a repeated marker adds nothing.
    df = max(round(float((eigenvalues / bounded).sum()), 6), 1)
    df = int(df) if df.is_integer() else df
    return _build_test(statistic, df, contrast_count, compute_error_df(df), ADJUSTED_DELONG)


def run_omnibus_test(covariance: Covariance, method: str, pairs: Table) -> OmnibusTest:
    """DeLong's chi-square test, or Hotelling's F."""
    if np.isnan(pairs["se"]).any():
        return _run_holm_test(pairs, _NO_VARIANCE_REASON)
    eigenvalues, squares = _decompose_contrasts(covariance, covariance.variances)
    tolerance = _RANK_TOLERANCE * eigenvalues[-1]
    is_nonzero = eigenvalues > tolerance
    df = int(is_nonzero.sum())
    statistic = float((squares[is_nonzero] / eigenvalues[is_nonzero]).sum())
    if df == 0:
        note = "all markers give every subject the same placement value"
        return OmnibusTest(0.0, 0, None, 1.0, method, note)
    if squares[~is_nonzero].sum() > 100 * tolerance:
        return _run_holm_test(pairs, "the covariance is singular, as with too few subjects")
    error_df = math.inf
    if method == "hotelling":
        error_df = 1 / (1 / _compute_covariance_df(covariance) + 1 / covariance.df)
    if error_df < df:
        return _run_holm_test(pairs, _TOO_FEW_REASON)
    return _build_test(statistic, df, len(eigenvalues), error_df, method)


def _decompose_contrasts(
    covariance: Covariance, variances: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The variance and the squared value of each principal contrast of the estimates.

    `variances` has the variance of each difference off its diagonal.
    """
    count = len(variances)
    # The covariance of the AUCs about their mean follows from the variances of the differences.
    centering = np.eye(count) - 1 / count
    off_diagonal = variances - np.diag(variances.diagonal())
    eigenvalues, eigenvectors = np.linalg.eigh(centering @ off_diagonal @ centering / -2)
    squares = (eigenvectors.T @ centering @ covariance.compute_difference(np.arange(count), 0)) ** 2
    # The smallest eigenvalue is the zero of the mean, which may mix with other zeros.
    squares[1] += squares[0]
    return np.maximum(eigenvalues[1:], 0), squares[1:]


def _build_test(
    statistic: float, df: float, contrast_count: int, error_df: float, method: str
) -> OmnibusTest:
    from scipy import special

    note = None
    if df < contrast_count:
        note = f"some markers are redundant, so the test has {df:.4g} df, not {contrast_count}"
    if math.isinf(error_df):
        return OmnibusTest(statistic, df, None, float(special.chdtrc(df, statistic)), method, note)
    pvalue = _compute_hotelling_pvalue(statistic, df, error_df)
    return OmnibusTest(statistic, df, error_df - df + 1, pvalue, method, note)


def _compute_covariance_df(covariance: Covariance) -> float:
    """Satterthwaite's degrees of freedom, if the subjects of both classes have equal variance."""
    df, clusters = compute_satterthwaite_df(covariance.units), covariance.design.clusters
    return df if clusters is None else min(df, float(clusters.max()))


def _compute_hotelling_pvalue(statistic: float, df: float, error_df: float) -> float:
    """The upper tail of T-squared, for a covariance with `error_df` degrees of freedom."""
    from scipy import special

    denominator = error_df - df + 1
    return float(special.fdtrc(df, denominator, statistic * denominator / (error_df * df)))


def _run_holm_test(pairs: Table, reason: str) -> OmnibusTest:
    """The test that needs no inverse covariance: the smallest Holm-adjusted p-value."""
    index = pairs["pvalue"].argmin()
    note = f"{reason}, so the test falls back to the smallest Holm-adjusted p-value of the pairs"
    statistic, pvalue = float(pairs["statistic"][index]) ** 2, float(pairs["pvalue_holm"][index])
    return OmnibusTest(statistic, 1, None, pvalue, "holm", note)
