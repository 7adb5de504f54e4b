"""The true curve of two known distributions."""

from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from rocwise._core import smooth
from rocwise._curves.smooth import SmoothCurve, SmoothFit
from rocwise._data import check_direction
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._inference.fit import MethodTable, fit_class
from rocwise._inference.statistics import Statistic
from rocwise._results import result
from rocwise._types import Direction, Numeric

#: The distribution function, its complement and their inverses, in SciPy's two interfaces.
_INTERFACES = (("cdf", "sf", "ppf", "isf"), ("cdf", "ccdf", "icdf", "iccdf"))
_TAIL_PROBABILITIES = (0, 1e-15, 1e-12, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 0.01, 0.03)
#: Each tail is searched and integrated between the quantiles at these levels.
_QUANTILE_LEVELS = np.concatenate([_TAIL_PROBABILITIES, np.linspace(0.0625, 0.5, 8)])


class Distribution(Protocol):
    """A continuous SciPy distribution."""

    def pdf(self, x: float, /) -> object: ...


class OrientedDistribution(NamedTuple):
    """A SciPy distribution, mirrored if low scores indicate the condition."""

    distribution: Any
    #: One of `_INTERFACES`, with the tails swapped if mirrored.
    method_names: tuple[str, ...]
    sign: float

    @classmethod
    def create(cls, name: str, distribution: Any, sign: float) -> OrientedDistribution:
        """Check that the argument `name` is one continuous distribution with valid parameters."""
        parameter = Parameter(name)
        interfaces = [
            names
            for names in _INTERFACES
            if all(hasattr(distribution, method) for method in (*names, "pdf"))
        ]
        if not interfaces:
            raise InputTypeError(
                t"{parameter} must be a continuous SciPy distribution, such as "
                t"scipy.stats.norm(0, 1), not {distribution!r}",
                parameter=name,
            )
        cdf, sf, ppf, isf = interfaces[0]
        oriented = cls(distribution, interfaces[0] if sign > 0 else (sf, cdf, isf, ppf), sign)
        try:
            median = oriented.quantile(0.5)
        except TypeError as error:
            raise InputTypeError(
                t"{parameter} lacks its parameters",
                parameter=name,
                hint="give them, as in scipy.stats.gamma(2, scale=3)",
            ) from error
        if np.ndim(median) or not np.isfinite(median):
            raise InputError(
                t"{parameter} must have valid parameters, each a single number", parameter=name
            )
        if hasattr(distribution, "pmf") and distribution.pmf(median) > 0:
            raise InputError(
                t"{parameter} must be a continuous distribution, but it is discrete", parameter=name
            )
        return oriented

    def _call(self, index: int, argument: Numeric) -> Numeric:
        return getattr(self.distribution, self.method_names[index])(argument)

    def cdf(self, threshold: float) -> Numeric:
        return self._call(0, self.sign * threshold)

    def sf(self, threshold: float) -> Numeric:
        return self._call(1, self.sign * threshold)

    def pdf(self, threshold: float) -> Numeric:
        # A density may be infinite at an endpoint of its support.
        with np.errstate(divide="ignore", over="ignore"):
            return self.distribution.pdf(self.sign * threshold)

    def quantile(self, probability: Numeric) -> Numeric:
        return self.sign * self._call(2, probability)

    def compute_breakpoints(self) -> list[float]:
        return [*self.quantile(_QUANTILE_LEVELS), *(self.sign * self._call(3, _QUANTILE_LEVELS))]


@fit_class
class TrueFit(SmoothFit):
    interval_methods: ClassVar[MethodTable] = {}
    is_exact: ClassVar[bool] = True

    negative: OrientedDistribution
    positive: OrientedDistribution

    @property
    def sign(self) -> float:
        return self.negative.sign

    def build_model(self) -> smooth.Model:
        breakpoints = self.negative.compute_breakpoints() + self.positive.compute_breakpoints()
        return smooth.build_distributions((self.negative, self.positive), breakpoints)

    def choose_method(self, statistic: Statistic, method: str | None) -> str:
        raise InputError(
            "a curve from known distributions has no sampling error, so no intervals or tests",
            hint="use the statistic itself, such as curve.auc",
        )


@result
class TrueCurve(SmoothCurve):
    """The curve of two known distributions; made by `roc_from_distributions`."""

    method = "true"

    @property
    def direction(self) -> Direction:
        """Which scores indicate the condition."""
        return "higher" if self._fit.sign > 0 else "lower"

    def _get_parameters(self) -> dict[str, object]:
        return {"direction": self.direction}


def roc_from_distributions(
    negative: Distribution, positive: Distribution, *, direction: Direction = "higher"
) -> TrueCurve:
    """Return the true ROC curve of two distributions, ``ROC(p) = 1 - F1(F0^-1(1 - p))``.

    It has every statistic but no intervals, and gives the true values for a simulation.

    Parameters
    ----------
    negative, positive : continuous SciPy distributions
        Frozen ones, such as ``scipy.stats.gamma(2, scale=3)``, or random variables, such as
        ``scipy.stats.Normal(mu=1)`` and mixtures of them.
    direction : {"higher", "lower"}
        Which scores point to the condition.

    Returns
    -------
    TrueCurve

    Examples
    --------
    >>> import rocwise as rw
    >>> from scipy import stats
    >>> curve = rw.roc_from_distributions(stats.expon(), stats.expon(scale=3))
    >>> round(curve.auc, 10)
    0.75
    """
    sign = 1.0 if check_direction(direction) == "higher" else -1.0
    fit = TrueFit(
        negative=OrientedDistribution.create("negative", negative, sign),
        positive=OrientedDistribution.create("positive", positive, sign),
    )
    return TrueCurve(_fit=fit)
