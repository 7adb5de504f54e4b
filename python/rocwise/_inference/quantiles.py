"""The only source of normal and t probabilities and quantiles."""

import math
from typing import NamedTuple

from rocwise._core import elementwise
from rocwise._data import check_confidence_level
from rocwise._types import Numeric

compute_normal_cdf = elementwise.compute_normal_cdf
compute_normal_pdf = elementwise.compute_normal_pdf
compute_normal_quantile = elementwise.compute_normal_quantile


def compute_t_cdf(x: Numeric, df: float) -> Numeric:
    """Student's distribution function; the normal one for infinite `df`."""
    if math.isinf(df):
        return compute_normal_cdf(x)
    from scipy import special

    return special.stdtr(df, x)


class Confidence(NamedTuple):
    """A two-sided confidence level. `tail` and `z` stay exact where `level` rounds to 1."""

    level: float
    #: The probability beyond each limit.
    tail: float
    #: The critical value of the normal distribution.
    z: float

    @classmethod
    def from_level(cls, confidence_level: object) -> Confidence:
        """Validate the user's ``confidence_level``."""
        level = check_confidence_level(confidence_level)
        tail = (1 - level) / 2
        return cls(level, tail, -compute_normal_quantile(tail))

    @classmethod
    def from_z(cls, z: float) -> Confidence:
        tail = compute_normal_cdf(-z)
        return cls(1 - 2 * tail, tail, z)

    def compute_t(self, df: float) -> float:
        """The critical value of Student's distribution; `z` for infinite `df`."""
        if math.isinf(df):
            return self.z
        from scipy import special

        return -float(special.stdtrit(df, self.tail))

    def compute_chi_square(self, df: float) -> float:
        """The upper critical value of the chi-square distribution."""
        from scipy import special

        return float(special.chdtri(df, 2 * self.tail))
