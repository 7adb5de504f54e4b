"""The contents of an accumulator, as an immutable value.

Every operation returns a new state, so an exception at any point leaves the previous one intact.
"""

import sys
from typing import NamedTuple

import numpy as np

from rocwise._core import streaming
from rocwise._errors import InputError, Parameter
from rocwise._streaming.batches import Batch, BatchMetadata, compute_auc_from_pairs
from rocwise._streaming.encoding import ScoreEncoding
from rocwise._types import Array, Direction

#: The int64 words of a bin: its minimum and maximum key, and the bits of its two class weights.
BIN_LENGTH = 4
#: Rows ranked at a time.
_CHUNK_SIZE = 2**20
#: Small batches stay pending until they have this many rows, since a merge visits every bin.
_FLUSH_ROW_COUNT = 2**17
#: The memory that a pending batch takes besides its rows, in rows.
_BATCH_OVERHEAD = 32
#: A read flushes unless there are this many bins for each row that it has to count.
_MIN_BINS_PER_UNCOUNTED_ROW = 32
#: Sums of half-integer pair counts are exact, so independent of their order, below this.
_MAX_EXACT_PAIR_COUNT = 2**52
_NO_BINS = np.zeros(0, np.int64)


class PendingBatches(NamedTuple):
    """Batches that are not yet in the bins, newest first, as a linked list."""

    batch: Batch
    previous: PendingBatches | None
    #: Of this batch and the previous ones, with `_BATCH_OVERHEAD` for each.
    row_count: int


class StreamState(NamedTuple):
    max_bins: int
    metadata: BatchMetadata = BatchMetadata()
    #: Flattened and ascending.
    bins: Array = _NO_BINS
    #: 0 while every unique score has its own bin.
    grid_level: int = 0
    pending: PendingBatches | None = None
    #: The pairs of `bins` and of the batches `counted`, which are a tail of `pending`.
    running_pairs: streaming.RunningPairs | None = None
    counted: PendingBatches | None = None

    def add_batch(self, batch: Batch, batch_metadata: BatchMetadata) -> StreamState:
        metadata = self.metadata.merge(batch_metadata)
        encoding, source = metadata.encoding, batch_metadata.encoding
        positive, scores, weights = batch
        if not len(scores):
            return self._replace(metadata=metadata)
        if len(scores) >= _FLUSH_ROW_COUNT or encoding != self.metadata.encoding:
            state = self.flush()
            bins, grid_level = state._convert_bins(encoding), state.grid_level
            for start in range(0, len(scores), _CHUNK_SIZE):
                rows = slice(start, start + _CHUNK_SIZE)
                chunk_weights = None if weights is None else weights[rows]
                chunk = Batch(positive[rows], encoding.convert(scores[rows], source), chunk_weights)
                bins, grid_level = streaming.merge_bins(
                    bins, _NO_BINS, chunk, grid_level, self.max_bins
                )
            return StreamState(self.max_bins, metadata, bins, grid_level)

        weights = np.ones(len(scores)) if weights is None else weights.copy()
        batch = Batch(positive.copy(), encoding.convert(scores, source).copy(), weights)
        row_count = _count_rows(self.pending) + len(scores) + _BATCH_OVERHEAD
        pending = PendingBatches(batch, self.pending, row_count)
        state = self._replace(metadata=metadata, pending=pending)
        if self.running_pairs and metadata.weight_scale != self.metadata.weight_scale:
            state = state._replace(running_pairs=None, counted=None)
        return state.flush() if row_count >= _FLUSH_ROW_COUNT else state

    def merge(self, other: StreamState) -> StreamState:
        metadata = self.metadata.merge(other.metadata)
        first, second, encoding = self.flush(), other.flush(), metadata.encoding
        bins, grid_level = streaming.merge_bins(
            first._convert_bins(encoding),
            second._convert_bins(encoding),
            Batch(np.zeros(0, np.bool_), np.zeros(0, encoding.dtype), None),
            max(first.grid_level, second.grid_level),
            self.max_bins,
        )
        return StreamState(self.max_bins, metadata, bins, grid_level)

    def flush(self) -> StreamState:
        """Return the state with the pending batches merged into the bins."""
        if self.pending is None:
            return self
        batch = _concatenate_batches(self.pending, None)
        bins, grid_level = streaming.merge_bins(
            self.bins, _NO_BINS, batch, self.grid_level, self.max_bins
        )
        return StreamState(self.max_bins, self.metadata, bins, grid_level)

    def count_pending(self) -> StreamState:
        """Return a state whose `grid_level` and `compute_auc` cover every row.

        A few rows are counted against an index of the bins, which costs less than a flush.
        """
        if self.pending is self.counted:
            return self
        metadata = self.metadata
        uncounted_rows = _count_rows(self.pending) - _count_rows(self.counted)
        if len(self.bins) // BIN_LENGTH < _MIN_BINS_PER_UNCOUNTED_ROW * uncounted_rows or (
            not metadata.max_weight
            and metadata.n_positive * metadata.n_negative >= _MAX_EXACT_PAIR_COUNT
        ):
            return self.flush()
        batch = _concatenate_batches(self.pending, self.counted)
        if self.running_pairs is None:
            pairs = streaming.RunningPairs(self.bins, batch, self.grid_level, metadata.weight_scale)
        else:
            pairs = self.running_pairs.add_batch(batch)
        if pairs.bin_count > self.max_bins:
            return self.flush()
        return self._replace(running_pairs=pairs, counted=self.pending)

    def compute_auc(self, direction: Direction) -> tuple[float, float]:
        """Return the AUC and a bound on its error, for the result of `count_pending`."""
        self.metadata.check_both_classes()
        if self.running_pairs is None:
            pair_weights = streaming.count_pairs(self.bins, self.metadata.weight_scale)
            bin_count = len(self.bins) // BIN_LENGTH
        else:
            pair_weights, bin_count = self.running_pairs.pair_weights, self.running_pairs.bin_count
        concordant, discordant, unordered = pair_weights
        auc = compute_auc_from_pairs(concordant, discordant, direction)
        # The sums take about four roundings for each bin.
        rounding_error = 4 * bin_count * sys.float_info.epsilon if unordered else 0.0
        return auc, unordered / (concordant + discordant) / 2 + rounding_error

    def _convert_bins(self, encoding: ScoreEncoding) -> Array:
        """Return the bins of a flushed state with the keys of `encoding`."""
        source = self.metadata.encoding
        if not len(self.bins) or encoding == source:
            return self.bins
        if self.grid_level:
            raise InputError(
                t"{Parameter('y_score')} needs more categories or a wider integer range than "
                t"earlier batches, whose scores are already binned",
                parameter="y_score",
                hint=t"start a new accumulator with a larger {Parameter('max_bins')}, or with the "
                t"batch that has all categories or the largest integers",
            )
        bins = self.bins.reshape(-1, BIN_LENGTH).copy()
        scores = encoding.convert(source.decode_keys(bins[:, 0].copy()), source)
        bins[:, :2] = streaming.compute_keys(scores)[:, None]
        return bins.ravel()


def _count_rows(pending: PendingBatches | None) -> int:
    return 0 if pending is None else pending.row_count


def _concatenate_batches(pending: PendingBatches | None, stop: PendingBatches | None) -> Batch:
    """Join the batches of `pending` that are newer than `stop`, in order of arrival."""
    batches = []
    while pending is not None and pending is not stop:
        batches.append(pending.batch)
        pending = pending.previous
    return Batch(*map(np.concatenate, zip(*reversed(batches), strict=True)))
