"""The exact AUC of delayed batches, by a range partition of their scores.

The first pass validates each batch and samples its scores, to choose the boundaries of the ranges.
The second counts each batch by score and shuffles the counts, so that each range is on one worker.
A range returns six numbers, which give the AUC and its variance.
"""

from functools import reduce
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import Delayed, delayed

from rocwise._core import distributed, streaming
from rocwise._data.arrays import as_contiguous_scores
from rocwise._errors import InputError
from rocwise._inference.auc_intervals import AucVariance
from rocwise._streaming.batches import Batch, BatchMetadata, compute_auc_from_pairs
from rocwise._types import Array, Direction, FloatArray

#: The shuffle assigns ranges by hash, so each output partition needs many for an even load.
_RANGES_PER_PARTITION = 32
_SAMPLES_PER_PARTITION = 512
#: The target size of an output partition, unless that gives fewer partitions than the input has.
_ROWS_PER_PARTITION = 2_000_000


class PartitionSummary(NamedTuple):
    metadata: BatchMetadata
    row_count: int
    sampled_scores: Array


def compute_auc_variance(
    batches: list[Delayed], direction: Direction
) -> tuple[AucVariance, BatchMetadata]:
    """Compute the AUC. The variance is valid only without sampling weights."""
    summaries = compute(*map(delayed(_summarize_partition), batches))
    metadata = reduce(BatchMetadata.merge, (summary.metadata for summary in summaries))
    metadata.check_both_classes()

    row_count = sum(summary.row_count for summary in summaries)
    partition_count = max(len(batches), row_count // _ROWS_PER_PARTITION)
    range_count = partition_count * _RANGES_PER_PARTITION
    splitters = delayed(_choose_splitters(summaries, metadata, range_count))
    total = delayed(metadata, traverse=False)
    counts = [delayed(count_partition)(batch, total, splitters) for batch in batches]
    dtypes = {"key": "int64", "weight": "float64", "range": "int32"}
    shuffled = dd.from_delayed(counts, meta=dtypes).shuffle(
        "range", npartitions=partition_count, ignore_index=True
    )
    summarize = delayed(_summarize_ranges)
    parts = compute(*(summarize(part, splitters) for part in shuffled.to_delayed()))
    range_indices, ranges = map(np.concatenate, zip(*parts, strict=True))
    n_negative, n_positive, concordant, discordant, variance = distributed.concatenate_ranges(
        ranges[range_indices.argsort()].ravel()
    )
    expected_counts = (metadata.n_negative, metadata.n_positive)
    if not metadata.max_weight and (n_negative, n_positive) != expected_counts:
        raise _build_changed_input_error()
    auc = compute_auc_from_pairs(concordant, discordant, direction)
    return AucVariance(auc, variance, n_negative, n_positive), metadata


def _build_changed_input_error() -> InputError:
    return InputError(
        "the input gave different rows when it was computed a second time",
        parameter="data",
        hint="persist the data frame, or write it to a file and read that",
    )


def _summarize_partition(partition: tuple[Batch, BatchMetadata]) -> PartitionSummary:
    (_, scores, _), metadata = partition
    rows = np.random.default_rng(0).choice(len(scores), min(len(scores), _SAMPLES_PER_PARTITION))
    return PartitionSummary(metadata, len(scores), scores[rows])


def _choose_splitters(
    summaries: tuple[PartitionSummary, ...], total: BatchMetadata, range_count: int
) -> Array:
    """Return keys that divide the rows about equally. They affect the load, not the result."""
    keys, weights = [], []
    for metadata, row_count, scores in summaries:
        if row_count:
            keys.append(streaming.compute_keys(total.encoding.convert(scores, metadata.encoding)))
            weights.append(np.full(len(scores), row_count / len(scores)))
    sampled_keys = np.concatenate(keys)
    order = sampled_keys.argsort()
    cumulative = np.concatenate(weights)[order].cumsum()
    targets = np.arange(1, range_count) / range_count * cumulative[-1]
    return np.unique(sampled_keys[order][cumulative.searchsorted(targets)])


def count_partition(
    partition: tuple[Batch, BatchMetadata], total: BatchMetadata, splitters: Array
) -> pd.DataFrame:
    """Return a row for each class at each unique score; the weight is negative for negatives."""
    (positive, scores, weights), metadata = partition
    if len(scores) and (
        total.encoding.merge(metadata.encoding) != total.encoding
        or not set(metadata.unlisted_labels) <= set(total.unlisted_labels)
    ):
        raise _build_changed_input_error()
    # An array that came from another worker or from disk may be misaligned.
    weights = None if weights is None else as_contiguous_scores(weights)
    scores = total.encoding.convert(scores, metadata.encoding)
    keys, negatives, positives = distributed.count_by_key(Batch(positive, scores, weights))
    has_negatives, has_positives = negatives > 0, positives > 0
    keys = np.concatenate([keys[has_negatives], keys[has_positives]])
    signed_weights = np.concatenate([-negatives[has_negatives], positives[has_positives]])
    columns = {
        "key": keys,
        "weight": signed_weights * total.weight_scale,
        "range": splitters.searchsorted(keys).astype(np.int32),
    }
    return pd.DataFrame(columns, copy=False)


def _summarize_ranges(counts: pd.DataFrame, splitters: Array) -> tuple[Array, FloatArray]:
    keys, weights = as_contiguous_scores(counts["key"].to_numpy()), counts["weight"].to_numpy()
    batch = Batch(weights > 0, keys, np.abs(weights))
    indices, summaries = distributed.summarize_ranges(batch, as_contiguous_scores(splitters))
    return indices, summaries.reshape(-1, distributed.SUMMARY_LEN)
