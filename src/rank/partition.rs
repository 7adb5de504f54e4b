//! Partitions rows into ranges of keys in one parallel pass.

use std::ops::Range;

use super::key::{BATCH_SIZE, LabeledScores, Word, pack};
use super::sorter::{Payload, Sorter};
use super::splitters::{Splitters, choose_range_count};
use crate::Result;
use crate::runtime::{memory, parallel};

/// Ranges grow by blocks of this many rows, so their sizes need not be counted first.
const BLOCK_SIZE: usize = 256;
/// The hardware prefetcher cannot track this many write streams, so each prefetches its next line.
const PREFETCH_DISTANCE: usize = 4;
/// Elementary steps to partition or to sort one row.
pub const ROW_COST: usize = 3;

/// How rows are assigned to streams. A *stream* is a linked list of blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Stream `r` has the words of range `r`.
    Words,
    /// Streams `2r` and `2r + 1` have the keys of the negatives and the positives of range `r`.
    KeysByClass,
}

impl Layout {
    fn streams_per_range(self) -> usize {
        if self == Self::Words { 1 } else { 2 }
    }
}

/// The rows that one thread partitioned.
struct Shard<P> {
    words: Vec<Word>,
    payload: Vec<P>,
    /// For each block, the next one of its stream. Stream `s` starts in block `s`.
    links: Vec<u32>,
    /// For each stream, where its next row would go.
    ends: Vec<usize>,
}

impl<P: Payload> Shard<P> {
    fn scatter_rows(
        rows: LabeledScores<'_>,
        chunk: Range<usize>,
        splitters: &Splitters,
        layout: Layout,
        get_payload: &impl Fn(usize) -> P,
    ) -> Result<Self> {
        let streams = splitters.len() * layout.streams_per_range();
        let blocks = chunk.len() / BLOCK_SIZE + streams;
        let (mut words, mut payload) = (
            memory::allocate_zeroed(blocks * BLOCK_SIZE),
            memory::allocate_zeroed(blocks * BLOCK_SIZE),
        );
        let mut links = memory::allocate_zeroed(blocks);
        let mut ends: Vec<usize> = (0..streams).map(|stream| stream * BLOCK_SIZE).collect();
        let (mut unused, mut targets) = (streams, [0; BATCH_SIZE]);
        let (mut packed, mut positions) = ([0; BATCH_SIZE], [0; BATCH_SIZE]);
        rows.for_each_batch(chunk, |first, keys, labels| {
            splitters.locate(keys, &mut targets);
            let items = if layout == Layout::Words {
                pack(keys, labels, &mut packed);
                &packed[..keys.len()]
            } else {
                for (target, &label) in targets.iter_mut().zip(labels) {
                    *target = 2 * *target + u32::from(label != 0);
                }
                keys
            };
            let (words, payload, ends) = (&mut words[..], &mut payload[..], &mut ends[..]);
            for (position, &stream) in positions.iter_mut().zip(&targets[..keys.len()]) {
                let end = &mut ends[stream as usize];
                *position = *end;
                *end += 1;
                if end.is_multiple_of(BLOCK_SIZE) {
                    links[*position / BLOCK_SIZE] = unused as u32;
                    *end = unused * BLOCK_SIZE;
                    unused += 1;
                }
                memory::prefetch(words, *position + PREFETCH_DISTANCE);
                memory::prefetch(payload, *position + PREFETCH_DISTANCE);
            }
            for (&item, &position) in items.iter().zip(&positions) {
                words[position] = item;
            }
            if size_of::<P>() > 0 {
                for (row, &position) in (first..).zip(&positions[..keys.len()]) {
                    payload[position] = get_payload(row);
                }
            }
            true
        })?;
        Ok(Self { words, payload, links, ends })
    }

    fn chain(&self, stream: usize) -> impl Iterator<Item = usize> {
        let last = self.ends[stream] / BLOCK_SIZE;
        let next = move |&block: &usize| (block != last).then(|| self.links[block] as usize);
        std::iter::successors(Some(stream), next)
    }

    fn len(&self, stream: usize) -> usize {
        (self.chain(stream).count() - 1) * BLOCK_SIZE + self.ends[stream] % BLOCK_SIZE
    }

    fn blocks(&self, stream: usize) -> impl Iterator<Item = (&[Word], &[P])> {
        let end = self.ends[stream];
        self.chain(stream).map(move |block| {
            // Blocks lie far apart, so fetch the next one while this one is in use.
            let following = self.links[block] as usize * BLOCK_SIZE;
            for line in (following..following + BLOCK_SIZE).step_by(8) {
                memory::prefetch(&self.words, line);
                memory::prefetch(&self.payload, line);
            }
            let filled = block * BLOCK_SIZE..end.min((block + 1) * BLOCK_SIZE);
            (&self.words[filled.clone()], &self.payload[filled])
        })
    }
}

/// Buffers for sorting one range.
pub struct Workspace<P> {
    pub words: Vec<Word>,
    pub payload: Vec<P>,
    pub sorter: Sorter<P>,
}

impl<P: Payload> Workspace<P> {
    pub const fn new() -> Self {
        Self { words: Vec::new(), payload: Vec::new(), sorter: Sorter::new() }
    }
}

/// Within a range, rows keep their order, so nothing depends on the number of threads.
pub struct Partition<P> {
    pub splitters: Splitters,
    shards: Vec<Shard<P>>,
}

impl<P: Payload> Partition<P> {
    pub fn new(
        rows: LabeledScores<'_>,
        sample: &[i64],
        layout: Layout,
        get_payload: impl Fn(usize) -> P + Sync,
    ) -> Result<Self> {
        let len = rows.len();
        let splitters =
            Splitters::new(sample, choose_range_count(len) / layout.streams_per_range());
        // Each shard holds a block open for every stream; keep those a small part of the memory.
        let max_shard_count = (len / (8 * BLOCK_SIZE * choose_range_count(len).max(1))).max(2);
        let count = parallel::choose_thread_count(len * ROW_COST).min(max_shard_count);
        let shards = parallel::map(0..count, len * ROW_COST, |shard| {
            let chunk = len * shard / count..len * (shard + 1) / count;
            Shard::scatter_rows(rows, chunk, &splitters, layout, &get_payload)
        });
        Ok(Self { shards: shards.into_iter().collect::<Result<_>>()?, splitters })
    }

    pub fn len(&self, stream: usize) -> usize {
        self.shards.iter().map(|shard| shard.len(stream)).sum()
    }

    pub fn blocks(&self, stream: usize) -> impl Iterator<Item = (&[Word], &[P])> {
        self.shards.iter().flat_map(move |shard| shard.blocks(stream))
    }

    pub fn sort_range<'a>(
        &self,
        range: usize,
        workspace: &'a mut Workspace<P>,
    ) -> (&'a [Word], &'a [P]) {
        workspace.words.clear();
        workspace.payload.clear();
        for (words, payload) in self.blocks(range) {
            memory::extend_from_slice(&mut workspace.words, words);
            memory::extend_from_slice(&mut workspace.payload, payload);
        }
        workspace.sorter.sort(&mut workspace.words, &mut workspace.payload);
        (&workspace.words, &workspace.payload)
    }
}
