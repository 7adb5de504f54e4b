"""Bayes' rule for test results."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from rocwise._data import check_number, check_rates
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._results import Estimate
from rocwise._types import Array, FloatArray

_RATIOS = Parameter("likelihood_ratios")


@overload
def post_test_probability(
    prevalence: float | Estimate, *likelihood_ratios: float | Estimate
) -> float: ...
@overload
def post_test_probability(
    prevalence: Sequence[float] | Array, *likelihood_ratios: ArrayLike | Estimate
) -> FloatArray: ...
@overload
def post_test_probability(
    prevalence: ArrayLike | Estimate,
    first_ratio: Sequence[float] | Array,
    /,
    *likelihood_ratios: ArrayLike | Estimate,
) -> FloatArray: ...
@overload
def post_test_probability(
    prevalence: ArrayLike | Estimate, *likelihood_ratios: ArrayLike | Estimate
) -> float | FloatArray: ...
def post_test_probability(
    prevalence: ArrayLike | Estimate, *likelihood_ratios: ArrayLike | Estimate
) -> float | FloatArray:
    """Return the probability of the condition after one or several test results.

    Parameters
    ----------
    prevalence : float, array or Estimate
        The probability before testing, strictly between 0 and 1.
    *likelihood_ratios : float, array or Estimate
        For each test, the likelihood ratio of its result: LR+ if it was positive, LR- if negative.

    Returns
    -------
    float or ndarray
        The post-test probability. Arrays broadcast against each other.

    Notes
    -----
    Post-test odds are the prior odds times the product of the likelihood ratios [1]_. Several tests
    must be independent given the true state; with correlated tests the result is too extreme.

    References
    ----------
    .. [1] Fagan (1975), New England Journal of Medicine 293, 257.

    Examples
    --------
    >>> import rocwise as rw
    >>> round(rw.post_test_probability(0.15, 4.5, 0.4, 7.5), 4)
    0.7043
    """
    prior = check_rates("prevalence", _get_value("prevalence", prevalence))
    for boundary_value in prior[(prior == 0) | (prior == 1)][:1]:
        check_number("prevalence", boundary_value, 0, 1)
    ratios = [_read_ratio(ratio) for ratio in likelihood_ratios]
    shapes = [array.shape for array in (prior, *ratios)]
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError(
            t"{Parameter('prevalence')} and {_RATIOS} must broadcast together, but have the "
            t"shapes {shapes}",
            parameter=_RATIOS.name,
        ) from None
    # Logarithms keep a long product from overflowing.
    with np.errstate(divide="ignore", invalid="ignore"):
        log_odds = sum(map(np.log, ratios), np.log(prior / (1 - prior)))
    if np.isnan(log_odds).any():
        raise InputError(
            t"{_RATIOS} hold both 0 and infinity, whose product is undefined",
            parameter=_RATIOS.name,
            hint="such estimates come from empty cells; replace both with their finite, nonzero "
            "confidence limits, which gives only a rough probability",
        )
    probability = np.exp(-np.logaddexp(0, -log_odds))
    return probability if np.ndim(probability) else float(probability)


def _get_value(parameter: str, argument: object) -> object:
    if np.ma.is_masked(argument):
        raise InputError(
            t"{Parameter(parameter)} has masked values",
            parameter=parameter,
            hint="drop those positions from every argument",
        )
    return argument.value if isinstance(argument, Estimate) else argument


def _read_ratio(argument: object) -> FloatArray:
    ratio = np.asarray(_get_value(_RATIOS.name, argument))
    if ratio.dtype.kind not in "iuf":
        raise InputTypeError(
            t"{_RATIOS} must be numbers or arrays of numbers, not {argument!r}",
            parameter=_RATIOS.name,
            value=argument,
        )
    for invalid in ratio[~(ratio >= 0)][:1].tolist():
        raise InputError(
            t"{_RATIOS} must be 0 or more, not {invalid}", parameter=_RATIOS.name, value=invalid
        )
    return ratio.astype(np.float64)
