"""The textbook comparisons of two binary tests, for independent subjects of equal weight.

Arrays are laid out as in `rocwise._tables.differences`.
"""

from collections.abc import Sequence

import numpy as np

from rocwise._inference.hypothesis import TestResult
from rocwise._inference.interval import compute_wald_interval
from rocwise._inference.quantiles import Confidence
from rocwise._tables.differences import Differences, compute_chi_square_pvalue
from rocwise._types import Numeric

#: Bonett and Price (2012) add one subject to each discordant cell. They do so for the two rates
#: only; the predictive values get the Wald interval of the observed counts.
_PSEUDOCOUNTS = np.array([0, 1, 1, 0, 0, 1, 1, 0])[:, None]
_IS_RATE = np.array([True, True, False, False])[:, None]


@np.errstate(divide="ignore", invalid="ignore")
def run_textbook_tests(
    cell_counts: Sequence[Numeric], confidence: Confidence, *, exact: bool
) -> TestResult:
    """McNemar's test for the rates, `exact` or with continuity correction, and Kosinski's."""
    from scipy.special import betainc

    counts = np.reshape(cell_counts, (8, -1))
    observed = Differences.from_totals(counts)
    adjusted = Differences.from_totals(counts + _PSEUDOCOUNTS)
    se, adjusted_se = (
        np.sqrt(item.unit_variance / item.totals.sum(axis=0)) for item in (observed, adjusted)
    )
    center = np.where(_IS_RATE, adjusted.value, observed.value)
    interval = compute_wald_interval(center, np.where(_IS_RATE, adjusted_se, se), confidence)
    interval = interval._replace(value=observed.value, se=se).clip(-1.0, 1.0).extend_to_value()

    first_only, second_only = counts[[1, 5]], counts[[2, 6]]
    smaller, larger = np.minimum(first_only, second_only), np.maximum(first_only, second_only)
    mcnemar = np.maximum(larger - smaller - 1, 0) ** 2 / np.maximum(larger + smaller, 1)
    # Reversing the cells exchanges the classes and the results, which turns the NPV into the PPV.
    ppv = _compute_kosinski_statistic(counts, observed.value[2])
    npv = _compute_kosinski_statistic(counts[::-1], observed.value[3])
    statistic = np.vstack([mcnemar, ppv, npv])
    pvalue = compute_chi_square_pvalue(statistic)
    if exact:
        pvalue[:2] = np.where(larger - smaller > 1, 2 * betainc(larger, smaller + 1, 0.5), 1.0)
    return TestResult(interval, statistic, pvalue)


def _compute_kosinski_statistic(counts: Numeric, difference: Numeric) -> Numeric:
    """The weighted generalized score statistic (Kosinski 2013) for the `difference` in PPV."""
    both, first_only, second_only, _ = counts[:4] + counts[4:]
    first_size, second_size = both + first_only, both + second_only
    correct, incorrect = counts[1] + counts[2], counts[5] + counts[6]
    pooled = (2 * counts[0] + correct) / (first_size + second_size)
    # Kosinski's p (1 - p) - 2 C, in a form that rounding cannot make negative.
    squares = correct * (1 - pooled) ** 2 + incorrect * pooled**2
    return np.where(difference == 0, 0.0, difference**2 * first_size * second_size / squares)
