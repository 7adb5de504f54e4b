"""AUCs that are known only from their summaries."""

from rocwise._compare.results import build_comparison
from rocwise._data import check_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.differences import run_correlated_test
from rocwise._inference.hypothesis import Hypothesis
from rocwise._inference.interval import Interval, compute_link_interval
from rocwise._inference.quantiles import Confidence
from rocwise._results import Comparison
from rocwise._types import Alternative

#: Below this AUC, the normal density at its probit is too small to divide by.
_MIN_PROBIT_AUC = 1e-100


def compare_from_stats(
    auc_a: float,
    se_a: float,
    auc_b: float,
    se_b: float,
    *,
    correlation: float = 0.0,
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    confidence_level: float = 0.95,
) -> Comparison:
    """Compare two AUCs that are known only with their standard errors, as from a paper.

    The statistic ``(A - B) / sqrt(SE_a^2 + SE_b^2 - 2 r SE_a SE_b)`` is referred to the normal
    distribution. Each AUC's own interval is symmetric on the probit scale.

    Parameters
    ----------
    auc_a, se_a, auc_b, se_b : float
        The two areas and their standard errors.
    correlation : float
        Between the two estimated areas; 0 for independent studies.
    alternative, margin, confidence_level
        As for `compare_paired`.

    Returns
    -------
    Comparison

    References
    ----------
    Hanley & McNeil (1983), Radiology 148, 839-843.

    Examples
    --------
    >>> import rocwise as rw
    >>> test = rw.compare_from_stats(0.9934, 0.0083, 0.9698, 0.0247, correlation=0.1305)
    >>> round(test.statistic, 4), round(test.auc[0].low, 3)
    (0.9436, 0.945)
    """
    hypothesis = Hypothesis.create(alternative, margin, confidence_level)
    correlation = check_number("correlation", correlation, -1, 1, closed=True)
    confidence = hypothesis.confidence
    first = _compute_reported_interval("a", auc_a, se_a, confidence)
    second = _compute_reported_interval("b", auc_b, se_b, confidence)
    if first.se == second.se == 0:
        raise InputError(
            t"{Parameter('se_a')} and {Parameter('se_b')} are both 0, but a test needs a positive "
            t"standard error",
            parameter="se_a",
            value=se_a,
        )
    test = run_correlated_test(first, second, correlation, hypothesis)
    aucs = [interval.to_estimate("AUC", confidence, None) for interval in (first, second)]
    return build_comparison("wald", test, hypothesis, aucs, correlation, None)


def _compute_reported_interval(
    suffix: str, auc: float, se: float, confidence: Confidence
) -> Interval:
    auc = check_number(f"auc_{suffix}", auc, 0, 1, closed=True)
    se = check_number(f"se_{suffix}", se, 0, 1, closed=True)
    if se > 0 and _MIN_PROBIT_AUC < auc < 1:
        return compute_link_interval(auc, se, "probit", confidence)._replace(method="delta-probit")
    return compute_link_interval(auc, se, "identity", confidence)._replace(method="delta")
