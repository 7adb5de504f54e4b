"""Tests of one curve's AUC against a fixed value."""

import math

import numpy as np

from rocwise._core import empirical
from rocwise._data import RankedSample, Support
from rocwise._data.support import Feature
from rocwise._display import Summary, format_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.fit import Evaluation, Fit
from rocwise._inference.hypothesis import Hypothesis, TestResult, invert_interval
from rocwise._inference.interval import Interval
from rocwise._inference.statistics import AUC
from rocwise._results import Estimate, Result, SampleSummary, build_interval_header, result

_MANN_WHITNEY = Parameter("method", "mann-whitney")
_DEFAULT_HINT = t"leave out {Parameter('method')} for the test that agrees with the AUC's interval"
_MANN_WHITNEY_SUPPORT = Support(t"{_MANN_WHITNEY}", frozenset({"counts"}), _DEFAULT_HINT)
#: As in SciPy, the p-value is exact if there are no ties and a class has at most this size.
_MAX_EXACT_CLASS_SIZE = 8
#: The exact distribution has a term for each pair of subjects.
_MAX_EXACT_PAIR_COUNT = 10_000_000


@result
class AucTest(Result):
    """A test of one AUC; made by `Curve.test_auc`.

    Attributes
    ----------
    statistic : float
        The normal critical value at which the interval just includes `null_value`, negative for an
        AUC below it. For ``"mann-whitney"``, the positive class's U.
    pvalue : float
    null_value : float
    alternative, method : str
    auc : Estimate
        With the interval that the test inverts. For ``"mann-whitney"``, the empirical AUC alone.
    """

    statistic: float
    pvalue: float
    null_value: float
    alternative: str
    method: str
    auc: Estimate

    def _build_summary(self) -> Summary:
        name = "U" if self.method == "mann-whitney" else "z"
        test = f"{name} = {format_number(self.statistic)}, p = {format_number(self.pvalue)}"
        return Summary(
            f"Test of AUC = {self.null_value:g} ({self.method})",
            [self.auc.cells("AUC")],
            build_interval_header(self.auc.confidence_level),
            [f"{test} ({self.alternative})", *filter(None, [self.auc.note])],
        )


def run_auc_test(
    evaluation: Evaluation[Fit],
    method: str | None,
    hypothesis: Hypothesis,
    context: SampleSummary | None,
) -> AucTest:
    if method == "mann-whitney":
        test = _run_mann_whitney_test(evaluation.fit.sample, hypothesis)
    else:
        family = evaluation.build_scalar_family(method)
        family(hypothesis.confidence)
        max_z = evaluation.replicates.max_z if evaluation.has_replicates else math.inf
        test = invert_interval(family, hypothesis, max_z)
    return AucTest(
        statistic=float(test.statistic),
        pvalue=float(test.pvalue),
        null_value=hypothesis.null_value,
        alternative=hypothesis.alternative,
        method=test.interval.method,
        auc=test.interval.to_estimate("AUC", hypothesis.confidence, context),
        context=context,
    )


def _run_mann_whitney_test(sample: RankedSample | None, hypothesis: Hypothesis) -> TestResult:
    if sample is None:
        raise InputError(
            t"{_MANN_WHITNEY} needs observed scores, and this curve has none", parameter="method"
        )
    if hypothesis.null_value != 0.5:
        raise InputError(
            t"{_MANN_WHITNEY} tests only {Parameter('null_value', 0.5)}",
            parameter="null_value",
            value=hypothesis.null_value,
            hint=_DEFAULT_HINT,
        )
    context = sample.context
    features: dict[Feature, bool] = {
        "sample_weight": context.weighted,
        "cluster": context.clustered,
    }
    _MANN_WHITNEY_SUPPORT.check(name for name, is_present in features.items() if is_present)
    _MANN_WHITNEY_SUPPORT.check([context.outcome.kind] if context.outcome else [])
    n0, n1 = context.n_negative, context.n_positive
    auc, pair_count = float(empirical.evaluate(sample, AUC)[0]), n0 * n1
    u, tie_sizes = round(2 * auc * pair_count) / 2, sample.negative + sample.positive
    is_small = min(n0, n1) <= _MAX_EXACT_CLASS_SIZE and pair_count <= _MAX_EXACT_PAIR_COUNT
    if is_small and tie_sizes.max() == 1:
        pvalue = _compute_exact_pvalue(int(u), n0, n1, hypothesis.alternative)
    else:
        size, excess = float(n0 + n1), u - pair_count / 2
        tie_term = float((tie_sizes**3 - tie_sizes).sum()) / (size * (size - 1))
        variance = pair_count * (size + 1 - tie_term) / 12
        continuity = {"greater": 0.5, "less": -0.5}.get(hypothesis.alternative, np.sign(excess) / 2)
        has_variance = len(tie_sizes) > 1
        z = (excess - continuity) / math.sqrt(variance) if has_variance else math.nan
        pvalue = hypothesis.compute_pvalue(auc, z) if has_variance else 1.0
    return TestResult(Interval(auc, math.nan, math.nan, method="mann-whitney"), u, pvalue)


def _compute_exact_pvalue(u: int, n0: int, n1: int, alternative: str) -> float:
    """U has the generating function ``prod((1 - q^(n + i)) / (1 - q^i))`` over i = 1..m."""
    m, n = sorted((n0, n1))
    # The distribution is symmetric, and its lower tail is computed without cancellation.
    nearer_tail = min(u, m * n - u)
    counts = np.zeros(nearer_tail + 1)
    counts[0] = 1
    for i in range(1, m + 1):
        counts[n + i :] -= counts[: -(n + i)].copy()
        for residue in range(i):
            np.cumsum(counts[residue::i], out=counts[residue::i])
    total = math.comb(m + n, m)
    tail, point = float(counts.sum()) / total, float(counts[-1]) / total
    if alternative == "two-sided":
        return min(2 * tail, 1.0)
    is_nearer_tail = (alternative == "less") == (u == nearer_tail)
    return min(tail if is_nearer_tail else 1 - tail + point, 1.0)
