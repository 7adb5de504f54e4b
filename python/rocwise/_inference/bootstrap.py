"""Intervals from bootstrap replicates."""

import math
from functools import cached_property

import numpy as np

from rocwise._errors import FitError, Function
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence, compute_normal_cdf, compute_normal_quantile
from rocwise._types import FloatArray

#: If a larger proportion of the resamples has no fit, the rest do not represent the data.
_MAX_FAILURE_RATE = 0.2
#: Keeps (B + 1) p from rounding past an integer.
_RANK_TOLERANCE = 1e-9
_ROUNDING_TOLERANCE = 1e-15


class Replicates:
    """A row of values for each resample that had a fit."""

    def __init__(self, rows: FloatArray) -> None:
        has_failed = np.isnan(rows).any(axis=1)
        failure_count = np.count_nonzero(has_failed)
        failures = f"{failure_count} of {len(rows)} resamples"
        if failure_count > _MAX_FAILURE_RATE * len(rows):
            raise FitError(
                f"{failures} have no fit, too many for a bootstrap interval",
                parameter="method",
                hint=t"use {Function('roc')}",
            )
        self.rows = rows[~has_failed] if failure_count else rows
        self.note = f"{failures} had no fit and were left out" if failure_count else None

    @cached_property
    def se(self) -> FloatArray:
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(self.rows.std(axis=0, ddof=1))

    @cached_property
    def _sorted_rows(self) -> FloatArray:
        return np.sort(self.rows, axis=0)

    @property
    def max_z(self) -> float:
        """The critical value of the smallest tail probability that the replicates resolve."""
        return -float(compute_normal_quantile(1 / (len(self.rows) + 1)))

    def _select_quantiles(self, values: FloatArray, low: float, high: float) -> Interval:
        """Each column's order statistics at rank (B + 1) p, rounded outwards.

        The limits are values that occurred, so infinite and categorical thresholds need no
        special case.
        """
        size = len(self.rows)
        ranks = (
            math.floor((size + 1) * low + _RANK_TOLERANCE),
            math.ceil((size + 1) * high - _RANK_TOLERANCE),
        )
        first, last = (self._sorted_rows[min(max(rank, 1), size) - 1] for rank in ranks)
        # The estimate and the replicates sum their weights in different orders.
        first, last = (
            np.where(np.isclose(limit, values, rtol=_ROUNDING_TOLERANCE, atol=0), values, limit)
            for limit in (first, last)
        )
        return Interval(values, first, last, self.se, note=self.note)

    def compute_percentile_interval(self, values: FloatArray, confidence: Confidence) -> Interval:
        return self._select_quantiles(values, confidence.tail, 1 - confidence.tail)

    def compute_bca_interval(
        self, values: FloatArray, acceleration: float, confidence: Confidence
    ) -> Interval:
        """Efron's (1987) bias-corrected and accelerated interval, for a single column."""
        size = len(self.rows)
        below = np.count_nonzero(self.rows < values) + np.count_nonzero(self.rows == values) / 2
        bias = compute_normal_quantile(min(max(float(below), 0.5), size - 0.5) / size)

        def compute_quantile_level(z: float) -> float:
            denominator = 1 - acceleration * (bias + z)
            if denominator <= 0:
                return float(bias + z > 0)
            return float(compute_normal_cdf(bias + (bias + z) / denominator))

        low, high = map(compute_quantile_level, (-confidence.z, confidence.z))
        return self._select_quantiles(values, low, high)

    def compute_envelope(self, values: FloatArray, confidence: Confidence) -> Interval:
        """The narrowest percentile band that contains a proportion ``level`` of the rows entirely.

        After Mandel and Betensky (2008).
        """
        size = len(self.rows)
        depths = np.full(size, size)
        for sorted_column, column in zip(self._sorted_rows.T, self.rows.T, strict=True):
            from_below = np.searchsorted(sorted_column, column, "right") - 1
            from_above = size - np.searchsorted(sorted_column, column, "left") - 1
            depths = np.minimum(depths, np.minimum(from_below, from_above))
        depth = min(int(np.quantile(depths, 1 - confidence.level, method="lower")), (size - 1) // 2)
        low, high = self._sorted_rows[depth], self._sorted_rows[-1 - depth]
        return Interval(values, low, high, self.se, note=self.note)
