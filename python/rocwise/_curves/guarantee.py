"""A threshold whose population rate reaches a target with a stated probability.

The k-th lowest of n positive scores exceeds the 1 - p quantile of their distribution with
probability ``P(Binomial(n, 1 - p) <= k - 1)``; ties only lower it (Tong, Feng and Li 2018).
"""

import math
from bisect import bisect_right

from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import check_confidence_level
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.fit import Fit
from rocwise._inference.statistics import OptimalCutpoint

_CLASS_BY_CRITERION = {"min-sensitivity": "positive", "min-specificity": "negative"}


def apply_guarantee(
    fit: Fit, statistic: OptimalCutpoint, confidence_level: float
) -> tuple[OptimalCutpoint, str]:
    """The statistic with the observed rate that guarantees its target, and a note that says so."""
    from scipy.special import betainc

    level, target = check_confidence_level(confidence_level), statistic.parameter
    size = _get_class_size(fit, statistic)
    class_name, rate_name = _CLASS_BY_CRITERION[statistic.criterion], statistic.criterion[4:]

    def compute_failure_probability(rank: int) -> float:
        return float(betainc(size - rank + 1, rank, target))

    rank = bisect_right(range(1, size + 1), 1 - level, key=compute_failure_probability)
    if rank == 0:
        min_size = (
            math.ceil(math.log1p(-level) / math.log(target)) if target < 1 else "infinitely many"
        )
        raise InputError(
            f"to guarantee a {rate_name} of {target:g} with {100 * level:g}% confidence takes "
            f"{min_size} {class_name} subjects, but there are {size}",
            parameter="at_least",
            value=target,
            hint=t"collect more, or lower {Parameter('at_least')} or the confidence level",
        )
    note = f"with {100 * level:g}% confidence, the population's {rate_name} is at least {target:g}"
    return OptimalCutpoint(statistic.criterion, (size - rank + 1) / size), note


def _get_class_size(fit: Fit, statistic: OptimalCutpoint) -> int:
    """The number of independent subjects whose order statistics give the guarantee."""
    parameter = Parameter("confidence_level")
    if statistic.criterion not in _CLASS_BY_CRITERION:
        raise InputError(
            t'{parameter} guarantees the target of "min-sensitivity" or "min-specificity", and '
            t"does not apply to {statistic.criterion!r}",
            parameter="confidence_level",
            hint="for intervals, use cutpoint_ci",
        )
    # A subclass estimates its curve from something other than the observed scores.
    if type(fit) is not EmpiricalFit or fit.sample.context.weighted or fit.sample.context.clustered:
        raise InputError(
            t"a guarantee with {parameter} needs the plain curve of {Function('roc')}, on "
            t"independent subjects of equal weight",
            parameter="confidence_level",
            hint="for other data, raise the target until the lower limit of cutpoint_ci reaches it",
        )
    context = fit.sample.context
    return context.n_positive if statistic.criterion == "min-sensitivity" else context.n_negative
