"""The scores that a parametric model is fitted to, which may be censored, pooled or zero."""

from dataclasses import replace
from numbers import Real
from typing import NamedTuple

import numpy as np

from rocwise._core import rank
from rocwise._curves.smooth import ByClass, check_numeric_scores
from rocwise._data import (
    Dataset,
    Design,
    InputOptions,
    RankedSample,
    Support,
    check_count,
    read_column,
    read_dataset,
)
from rocwise._errors import FitError, Function, InputError, Parameter
from rocwise._types import Array, ColumnLike, FloatArray

MAX_POOL_SIZE = 1_000_000
_USE_EMPIRICAL = t"use {Function('roc')} for the empirical curve"


class Observations(NamedTuple):
    """What the continuous part of a model is fitted to, and the zeros that it leaves out."""

    #: If there are `sides`, its values include the limits and may repeat.
    sample: RankedSample
    #: For each value, -1 if the oriented score is below it, 1 if above, and else 0. None unless
    #: the scores are censored or pooled.
    sides: Array | None = None
    pool_sizes: FloatArray | None = None
    #: None unless the model has a probability mass at zero.
    zero_counts: ByClass | None = None

    @classmethod
    def from_sample(cls, sample: RankedSample, *, zero_inflated: bool = False) -> Observations:
        observations = cls(sample) if sample.censored is None else _untie_blocks(sample)
        if zero_inflated:
            observations = _split_zeros(observations)
        if observations.sides is not None or observations.zero_counts is not None:
            _check_identifiable(observations)
        return observations

    @property
    def is_censored(self) -> bool:
        return self.sample.censored is not None

    def count_measured(self) -> ByClass:
        """The subjects, or pools, of each class that are neither censored nor set aside as zero."""
        sample = self.sample
        sizes = np.array([sample.context.n_negative, sample.context.n_positive], np.float64)
        if self.sides is not None:
            rows = np.flatnonzero(self.sides)
            sizes -= sample.negative[rows].sum(), sample.positive[rows].sum()
        return ByClass(*sizes.tolist())

    def build_full_sample(self) -> RankedSample:
        """`sample` with an entry for the zeros, for resampling."""
        sample = self.sample
        if self.zero_counts is None:
            return sample
        index = 0 if sample.sign > 0 else len(sample.values)
        return replace(
            sample,
            values=np.insert(sample.values, index, 0.0),
            negative=np.insert(sample.negative, index, self.zero_counts.negative),
            positive=np.insert(sample.positive, index, self.zero_counts.positive),
        )


def _untie_blocks(sample: RankedSample) -> Observations:
    """Replace each tied block by its distinct limits and measured scores."""
    blocks = sample.censored
    assert blocks is not None
    has_block = np.isfinite([blocks.lower_bound, blocks.upper_bound])[:: int(sample.sign)]
    middle = slice(int(has_block[0]), len(sample.values) - int(has_block[1]))
    # Rows of value, side, negative count and positive count.
    parts, block_sides = [], blocks.records["side"].copy()
    for side in (-1, 0, 1):
        rows = np.flatnonzero(block_sides == side)
        if len(rows):
            counts = None if blocks.counts is None else blocks.counts[rows]
            design = Design(blocks.positive[rows], counts, None, None, None, 0, 0, 0)
            scores = blocks.records["value"][rows]
            values, *totals, _, _ = rank.count_by_score(design, scores, sample.direction, False)
            parts.append(np.array([values, np.full(len(values), sample.sign * side), *totals]))
    entries = np.hstack(parts)
    entries = entries[:, np.argsort(entries[0], kind="stable")]
    # The entries of the lower block precede the middle, and those of the upper block follow it.
    split = int(np.searchsorted(entries[0], sample.values[middle][:1], "right").sum())
    no_sides = np.zeros(len(sample.values), np.int8)
    arrays: list[Array] = [sample.values, no_sides, sample.negative, sample.positive]
    values, sides, negative, positive = (
        np.concatenate(
            [inserted[:split], array[middle], inserted[split:]], dtype=array.dtype, casting="unsafe"
        )
        for array, inserted in zip(arrays, entries, strict=True)
    )
    return Observations(replace(sample, values=values, negative=negative, positive=positive), sides)


def _split_zeros(observations: Observations) -> Observations:
    sample, sides = observations.sample, observations.sides
    index, others = (0, slice(1, None)) if sample.sign > 0 else (-1, slice(-1))
    if sample.censored is not None and sample.censored.lower_bound > -np.inf:
        raise InputError(
            t"{Parameter('zero_inflated', True)} does not support scores below a detection limit, "
            t"which may or may not be zeros",
            parameter="zero_inflated",
            hint=_USE_EMPIRICAL,
        )
    if (minimum := sample.sign * float(sample.values[index])) < 0:
        raise InputError(
            t"{Parameter('zero_inflated', True)} needs scores of at least 0, but "
            t"{Parameter('y_score')} has {minimum:g}",
            parameter="y_score",
            value=minimum,
            hint=_USE_EMPIRICAL,
        )
    if minimum > 0:
        return observations
    counts = ByClass(float(sample.negative[index]), float(sample.positive[index]))
    context = sample.context._replace(
        n_negative=sample.context.n_negative - int(counts.negative),
        n_positive=sample.context.n_positive - int(counts.positive),
    )
    arrays = {name: getattr(sample, name)[others] for name in ("values", "negative", "positive")}
    sample = replace(sample, context=context, **arrays)
    return Observations(sample, None if sides is None else sides[others], zero_counts=counts)


def _check_identifiable(observations: Observations) -> None:
    """Raise unless each class has two distinct, finite, measured scores in the continuous part."""
    sample, sides = observations.sample, observations.sides
    if np.isinf(sample.values[[0, -1]] if len(sample.values) else []).any():
        raise InputError(
            t"{Parameter('y_score')} has infinite values, which this model cannot fit",
            parameter="y_score",
            hint=_USE_EMPIRICAL,
        )
    causes = ["censored"] * observations.is_censored + ["zero"] * bool(observations.zero_counts)
    for name in ByClass._fields:
        is_measured = getattr(sample, name) > 0
        if sides is not None:
            is_measured &= sides == 0
        if not is_measured.any():
            reason = t"every score of the {name} class is {' or '.join(causes)}"
        elif sample.values[is_measured.argmax()] == sample.values[-1 - is_measured[::-1].argmax()]:
            others = f" that is not {' or '.join(causes)}" if causes else ""
            reason = t"the {name} class has only one distinct score{others}"
        else:
            continue
        raise FitError(
            t"{reason}, but the fit needs at least 2 distinct measured scores in each class",
            parameter="y_score",
            hint=None if observations.pool_sizes is not None else _USE_EMPIRICAL,
        )


def _read_pool_sizes(dataset: Dataset, pool_size: object) -> FloatArray:
    if isinstance(pool_size, Real):
        size = check_count("pool_size", pool_size, 1, MAX_POOL_SIZE)
        return np.full(len(dataset.design.positive), float(size))
    marker = dataset.markers[1]
    sizes = marker.scores.astype(np.float64)
    if marker.categories is not None:
        sizes = np.array([x if isinstance(x, Real) else np.nan for x in marker.categories], float)
        sizes = sizes[marker.scores]
    if not (is_valid := (sizes >= 1) & (sizes <= MAX_POOL_SIZE) & (sizes == np.floor(sizes))).all():
        invalid = float(sizes[is_valid.argmin()])
        raise InputError(
            t"{Parameter('pool_size')} must hold whole numbers from 1 to {MAX_POOL_SIZE:,}, but "
            t"has {invalid:g}",
            parameter="pool_size",
            value=invalid,
            hint="give the number of specimens whose mean each score is",
        )
    return sizes


def _sort_pools(dataset: Dataset, sample: RankedSample, sizes: FloatArray) -> Observations:
    """Make each row an entry, with equal censored pools adjacent so that the core merges them."""
    design, marker = dataset.design, dataset.markers[0]
    if marker.censored is None:
        values = sample.sign * marker.scores.astype(np.float64)
        sides, order = np.zeros(len(values), np.int8), np.argsort(values, kind="stable")
    else:
        values = sample.sign * marker.censored.records["value"].astype(np.float64)
        sides = marker.censored.records["side"] * np.int8(sample.sign)
        order = np.lexsort((sizes, sides, values))
    counts = 1.0 if design.counts is None else design.counts[order]
    is_positive = design.positive[order] != 0
    entries = replace(
        sample, values=values[order], negative=counts * ~is_positive, positive=counts * is_positive
    )
    observations = Observations(entries, sides[order], sizes[order])
    _check_identifiable(observations)
    return observations


def read_observations(
    y_true: ColumnLike,
    y_score: ColumnLike,
    options: InputOptions,
    support: Support,
    *,
    zero_inflated: bool,
    pool_size: ColumnLike | None,
) -> tuple[RankedSample, Observations]:
    """Return the ranked scores, and the same scores as a parametric fit takes them."""
    columns = [read_column("y_score", y_score, options.data)]
    if pool_size is not None and not isinstance(pool_size, Real):
        columns.append(read_column("pool_size", pool_size, options.data))
    dataset = read_dataset(y_true, columns, options, support)
    sample = check_numeric_scores(dataset.rank(), support)
    sizes = None if pool_size is None else _read_pool_sizes(dataset, pool_size)
    if sizes is None or sizes.max() == 1:
        return sample, Observations.from_sample(sample, zero_inflated=zero_inflated)
    if zero_inflated:
        raise InputError(
            t"{Parameter('zero_inflated', True)} does not support {Parameter('pool_size')}: a "
            t"pool's mean does not show how many of its specimens are zero",
            parameter="zero_inflated",
        )
    sample = replace(sample, is_pooled=True)
    return sample, _sort_pools(dataset, sample, sizes)
