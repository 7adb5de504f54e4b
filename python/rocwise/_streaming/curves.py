"""The empirical curve of an accumulator's bins."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NoReturn, Self, cast

import numpy as np

from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import RankedSample
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.auc_intervals import AucVariance
from rocwise._inference.fit import fit_class
from rocwise._results import SampleSummary, result
from rocwise._streaming.state import BIN_LENGTH, StreamState
from rocwise._tables.score_intervals import Threshold
from rocwise._types import Array, Direction


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BinnedSample(RankedSample):
    """A sample whose scores are bins, each at its first score. Thresholds lie between the bins."""

    #: The first and the last score of each bin in turn, as a sample whose weights are not used.
    endpoints: RankedSample

    def get_neighbours(self, point: int) -> tuple[Any, Any]:
        return self.endpoints.get_neighbours(2 * point)

    def _compute_thresholds_between(self, indices: slice) -> Array:
        endpoint_indices = slice(2 * indices.start, 2 * indices.stop)
        return self.endpoints._compute_thresholds_between(endpoint_indices)[::2].copy()


@result
class BinnedCurve(EmpiricalCurve):
    """A curve that has only the bins of the scores.

    `at` is exact: a threshold inside a bin moves to the bin's boundary.
    """

    def _prepare_threshold(self, threshold: Threshold) -> Threshold:
        sample, (value, inclusive) = cast(BinnedSample, self._fit.sample), threshold
        point = sample.find_point(value, inclusive=inclusive)
        is_inside_bin = sample.endpoints.find_point(value, inclusive=inclusive) < 2 * point
        return Threshold(sample.compute_threshold(point)) if is_inside_bin else threshold


def _reject_weighted_stream(*_: object, **__: object) -> NoReturn:
    raise InputError(
        t"intervals and tables with {Parameter('sample_weight')} need the rows, which an "
        t"accumulator does not keep",
        parameter="sample_weight",
        hint=t"use {Function('roc')}, or {Parameter('counts')} if the weights are numbers of "
        t"subjects",
    )


@fit_class
class _WeightedStreamFit(EmpiricalFit):
    choose_method = bootstrap = _reject_weighted_stream

    @cached_property
    def auc_variance(self) -> AucVariance:
        _reject_weighted_stream()


@result
class WeightedStreamCurve(EmpiricalCurve):
    """A curve whose sampling weights are summed, so that its precision is unknown."""

    at = table = tabulate_intervals = _reject_weighted_stream

    @classmethod
    def _from_sample(cls, sample: RankedSample) -> Self:
        return cls(_fit=_WeightedStreamFit(sample=sample), context=sample.context)


def build_curve(state: StreamState, direction: Direction, summary: SampleSummary) -> EmpiricalCurve:
    """Return the curve of a flushed `state`."""
    metadata, encoding = state.metadata, state.metadata.encoding
    bins = state.bins.reshape(-1, BIN_LENGTH)
    sign = 1 if direction == "higher" else -1
    endpoints = encoding.decode_keys(bins[:, :2].ravel()[::sign].copy())
    negative, positive = bins[::sign, 2:].view(np.float64).T
    is_float = encoding.dtype == "float64"

    def build_sample(scores: Array) -> RankedSample:
        return RankedSample(
            values=sign * scores.astype(np.float64) + 0.0,
            negative=negative * metadata.weight_scale,
            positive=positive * metadata.weight_scale,
            design=None,
            score_indices=None,
            integers=None if is_float else scores.copy(),
            categories=encoding.categories,
            dtype=np.dtype(f"f{metadata.float_bytes}" if is_float else encoding.dtype),
            direction=direction,
            context=summary,
            name=None,
        )

    sample, curve_type = build_sample(endpoints[::2]), EmpiricalCurve
    if (bins[:, 0] != bins[:, 1]).any():
        values = {field.name: getattr(sample, field.name) for field in fields(sample)}
        sample, curve_type = BinnedSample(**values, endpoints=build_sample(endpoints)), BinnedCurve
    return (WeightedStreamCurve if metadata.max_weight else curve_type)._from_sample(sample)
