"""The relative distribution of two samples."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from rocwise._core import likelihood
from rocwise._data import (
    InputOptions,
    check_number,
    check_rates,
    find_complete_rows,
    read_column,
    read_dataset,
    read_scores,
)
from rocwise._display import Summary, format_number
from rocwise._errors import InputError, InputTypeError, Parameter
from rocwise._results import Result, result
from rocwise._types import Array, ColumnLike, DataSource, FloatArray, NanPolicy


@result
class RelativeDistribution(Result):
    """The distribution of one sample's ranks in another; call it at any points of [0, 1].

    Attributes
    ----------
    ranks, counts : array
        The distinct proportions of the reference at or below a comparison value, and how many
        comparison values have each.
    bandwidth : float
        Of the Gaussian kernel; 0 for none.
    n_reference, n_comparison : int
    """

    ranks: FloatArray
    counts: FloatArray
    bandwidth: float
    n_reference: int
    n_comparison: int
    _n_dropped: int

    @property
    def n_dropped(self) -> int:
        """Values left out by ``nan_policy="omit"``."""
        return self._n_dropped

    @overload
    def __call__(self, t: float) -> float: ...
    @overload
    def __call__(self, t: Sequence[float] | Array) -> FloatArray: ...
    def __call__(self, t: float | Sequence[float] | Array) -> float | FloatArray:
        """Return the proportion of the comparison at or below the `t` quantile of the reference.

        Parameters
        ----------
        t : float or array
            Between 0 and 1.
        """
        points = check_rates("t", t)
        if self.bandwidth == 0:
            cumulative_counts = np.append(0, np.cumsum(self.counts))
            sums = cumulative_counts[np.searchsorted(self.ranks, points, "right")]
        else:
            sums = self._compute_kernel_sums(0, points)
        proportions = np.clip(sums / self.n_comparison, 0, 1)
        return proportions if points.ndim else float(proportions)

    @overload
    def density(self, t: float) -> float: ...
    @overload
    def density(self, t: Sequence[float] | Array) -> FloatArray: ...
    def density(self, t: float | Sequence[float] | Array) -> float | FloatArray:
        """Return the slope: the ratio of the two densities at the `t` quantile of the reference.

        Parameters
        ----------
        t : float or array
            Between 0 and 1.
        """
        points = check_rates("t", t)
        if self.bandwidth == 0:
            raise InputError(
                "a step function has no density",
                parameter="bandwidth",
                value=0,
                hint=t"leave out {Parameter('bandwidth', 0)}",
            )
        densities = np.maximum(self._compute_kernel_sums(1, points), 0) / (
            self.n_comparison * self.bandwidth
        )
        return densities if points.ndim else float(densities)

    def _compute_kernel_sums(self, order: int, points: FloatArray) -> FloatArray:
        ascending, indices = np.unique(points, return_inverse=True)
        sums = likelihood.compute_kernel_sums(
            self.ranks, self.counts, self.bandwidth, order, ascending
        )
        return sums[indices.ravel()].reshape(points.shape)

    def _get_public_values(self) -> dict[str, Any]:
        return super()._get_public_values() | {"n_dropped": self.n_dropped}

    def _build_summary(self) -> Summary:
        rows = [(f"R({t})", format_number(self(t))) for t in (0.25, 0.5, 0.75)]
        dropped = f", {self.n_dropped} dropped" if self.n_dropped else ""
        sizes = f"{self.n_reference} reference and {self.n_comparison} comparison values{dropped}"
        rows.append(("bandwidth", format_number(self.bandwidth)))
        return Summary("Relative distribution", rows, notes=[sizes])


def relative_distribution(
    reference: ColumnLike,
    comparison: ColumnLike,
    *,
    bandwidth: float | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> RelativeDistribution:
    """Return the distribution of `comparison` on the quantile scale of `reference`.

    It estimates ``R(t) = F1(F0^-1(t)) = 1 - ROC(1 - t)`` by the mean of ``Phi((t - Z) / h)``, where
    ``Z`` is the proportion of the reference at or below each comparison value.

    Parameters
    ----------
    reference, comparison : column
        Two independent samples of any sizes. Only the order of the values counts.
    bandwidth : float, optional
        ``h``; by default ``(0.9 / 1.34) min(sd, IQR) n^(-1/3)`` of the ``Z``. With 0 the result is
        the unsmoothed step function.
    nan_policy, data
        As for `roc`; each sample drops its own missing values.

    Returns
    -------
    RelativeDistribution

    References
    ----------
    Letón and Molanes (2009), "Verosimilitud empírica aplicada a las curvas ROC".

    Examples
    --------
    >>> import rocwise as rw
    >>> relative = rw.relative_distribution([1, 2, 3, 4], [2.5, 3.5, 5, 6], bandwidth=0)
    >>> relative([0.25, 0.5, 0.75, 1]).tolist()
    [0.0, 0.25, 0.5, 1.0]
    """
    if bandwidth is not None:
        bandwidth = check_number("bandwidth", bandwidth, 0, 1, closed=True)
        if 0 < bandwidth < likelihood.MIN_BANDWIDTH:
            raise InputError(
                t"{Parameter('bandwidth')} must be 0 or at least {likelihood.MIN_BANDWIDTH}, "
                t"not {bandwidth}",
                parameter="bandwidth",
                value=bandwidth,
            )
    samples, categories, n_dropped = [], set(), 0
    for argument, value in (("reference", reference), ("comparison", comparison)):
        column = read_column(argument, value, data)
        scores, labels = read_scores(column.select_rows(find_complete_rows([column], nan_policy)))
        if len(scores) == 0:
            raise InputError(
                f"{column.argument} has no values, but needs at least one", parameter=argument
            )
        if labels is not None and not column.ordered:
            scores, labels = np.array(labels, dtype=object)[scores], None
        samples.append(scores)
        categories.add(labels)
        n_dropped += len(column.values) - len(scores)
    if len(categories) > 1:
        raise InputTypeError(
            "reference and comparison must have the same ordered categories, or none",
            parameter="comparison",
        )

    sizes = [len(scores) for scores in samples]
    pooled = read_column("reference and comparison", _concatenate_exactly(samples))
    ranked = read_dataset(np.repeat([False, True], sizes), [pooled], InputOptions()).rank()
    ranks, counts, default_bandwidth = likelihood.compute_relative_ranks(ranked)
    return RelativeDistribution(
        ranks=ranks,
        counts=counts,
        bandwidth=default_bandwidth if bandwidth is None else bandwidth,
        n_reference=sizes[0],
        n_comparison=sizes[1],
        _n_dropped=n_dropped,
    )


def _concatenate_exactly(samples: list[Array]) -> Array:
    """Both samples in one array, of Python numbers if floats would round their integers."""
    integers = [scores for scores in samples if scores.dtype.kind in "iu"]
    are_large = any(max(-int(scores.min()), int(scores.max())) > 2**53 for scores in integers)
    would_round = are_large and np.result_type(*samples).kind == "f"
    return np.concatenate(samples, dtype=object if would_round else None)
