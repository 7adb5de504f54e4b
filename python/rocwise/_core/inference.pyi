from collections.abc import Sequence

from rocwise._data import Design
from rocwise._types import FloatArray, IndexArray

def compute_covariance(
    design: Design,
    influences: Sequence[FloatArray],
    proportions: Sequence[float],
    strata: IndexArray | None = None,
) -> tuple[list[list[float]], FloatArray, list[tuple[float, float, float]]]:
    """Return the variances of estimates and of their differences from their influence values.

    `influences` have the value of one subject of each row, including its sampling weight, and are
    not centred. `proportions` are the estimates on a scale from 0 to 1. `strata` has codes from 0
    without gaps; the default is the two classes.

    The result has the fields of `AucVariance` for each estimate; the flat matrix with each
    estimate's variance on the diagonal and each difference's variance off it;
    and ``(count, effective count, imbalance)`` of the
    independent units of each stratum.
    """
