"""Scalar estimates with their influence values, from which all analytic comparisons follow."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rocwise._data import Design
from rocwise._inference.auc_intervals import AucVariance, compute_auc_interval
from rocwise._inference.covariance import Covariance, count_sampling_units
from rocwise._inference.hypothesis import IntervalFamily
from rocwise._types import BoolArray, FloatArray, IndexArray


class LinearEstimate(NamedTuple):
    """An estimate in [0, 1] whose error is the sum of the subjects' influence values."""

    value: float
    #: Of one subject of each row.
    influence: FloatArray
    #: Its default interval.
    family: IntervalFamily
    #: The strata of the rows; None for the two classes.
    strata: IndexArray | None = None
    #: Set if the estimator has effective sizes other than those of the design.
    auc_variance: AucVariance | None = None
    #: The degrees of freedom of a difference's variance, if a few rows dominate it.
    df: float = math.inf
    #: See `Fit.estimate_unobserved_variance`.
    unobserved_variance: float = 0.0

    @classmethod
    def with_score_interval(
        cls,
        design: Design,
        value: float,
        influence: FloatArray,
        strata: IndexArray,
        nominal_sizes: tuple[float, float],
    ) -> LinearEstimate:
        """A probability of concordance, with the AUC's default interval.

        `nominal_sizes` are the numbers of subjects in the two samples of a comparable AUC. They are
        scaled by the design's effective proportion of its subjects.
        """
        (estimate,) = Covariance.from_influence(design, [value], [influence], strata).estimates
        effective_size = np.nansum([estimate.n_negative, estimate.n_positive])
        scale = float(effective_size) / (design.n_negative + design.n_positive)
        n_negative, n_positive = (max(scale * size, 1.0) for size in nominal_sizes)
        estimate = estimate._replace(n_negative=n_negative, n_positive=n_positive)
        return cls(value, influence, partial(compute_auc_interval, estimate), strata, estimate)

    def expand(self, subset: Design, design: Design, is_observed: BoolArray) -> LinearEstimate:
        """From the rows `subset` to all rows of `design`; the others have influence zero.

        The variance multiplies each class's sum of squares by N / (N - 1) for all its N units, so
        the influence values are rescaled to give n / (n - 1) for the n observed ones.
        """
        n, total = (
            np.array([units.size for units in count_sampling_units(rows)])
            for rows in (subset, design)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            factors = np.sqrt(np.where(n > 1, n / (n - 1) * (total - 1) / total, np.nan))
        influence = np.zeros(len(is_observed))
        influence[is_observed] = self.influence * factors[(subset.positive != 0).astype(np.intp)]
        if self.strata is None:
            return self._replace(influence=influence)
        strata = np.zeros(len(is_observed), np.uint32)
        strata[is_observed] = self.strata
        return self._replace(influence=influence, strata=strata)


def compute_joint_covariance(design: Design, estimates: Sequence[LinearEstimate]) -> Covariance:
    """The covariance of estimates of one kind on the rows of `design`."""
    all_strata = [estimate.strata for estimate in estimates if estimate.strata is not None]
    covariance = Covariance.from_influence(
        design,
        [estimate.value for estimate in estimates],
        [estimate.influence for estimate in estimates],
        # A row that an estimate lacks has stratum 0 there.
        np.maximum.reduce(all_strata) if all_strata else None,
    )
    return covariance._replace(
        estimates=[
            estimate.auc_variance or from_design
            for estimate, from_design in zip(estimates, covariance.estimates, strict=True)
        ],
        unobserved_variances=np.array([estimate.unobserved_variance for estimate in estimates]),
    )
