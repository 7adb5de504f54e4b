//! Reordering of rows so that each group is contiguous.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::data::Design;
use crate::runtime::{check_interrupt, memory, parallel};
use crate::{Error, Result};

/// Elementary steps to move one row to its group.
const SCATTER_COST: usize = 3;
/// Rows between two checks for an interrupt.
const INTERRUPT_CHECK_ROWS: usize = 1 << 18;

/// A stable counting sort by group, planned once and applied to any number of columns.
pub struct GroupPartition<'a> {
    codes: &'a [u32],
    /// Each thread's chunk of the rows, with its number of rows in each group.
    chunks: Vec<(Range<usize>, Vec<u32>)>,
    /// The index at which each group starts in a partitioned column, then the number of rows.
    pub offsets: Vec<usize>,
}

impl<'a> GroupPartition<'a> {
    /// # Errors
    /// If a code is not below `group_count`.
    pub fn new(codes: &'a [u32], group_count: usize) -> Result<Self> {
        let len = codes.len();
        // Each chunk keeps a cursor for every group; those must stay small relative to the rows.
        let max_chunk_count = len / (8 * group_count + 1);
        let chunk_count =
            parallel::choose_thread_count(len * SCATTER_COST).min(max_chunk_count).max(1);
        let chunks = parallel::map(0..chunk_count, len, |chunk| {
            let rows = len * chunk / chunk_count..len * (chunk + 1) / chunk_count;
            let mut sizes: Vec<u32> = memory::allocate_zeroed(group_count);
            for codes in codes[rows.clone()].chunks(INTERRUPT_CHECK_ROWS) {
                check_interrupt();
                for &code in codes {
                    *sizes.get_mut(code as usize)? += 1;
                }
            }
            Some((rows, sizes))
        });
        let chunks: Vec<_> = (chunks.into_iter().collect::<Option<_>>())
            .ok_or(Error::Precondition("a group index is out of range"))?;
        let mut offsets = memory::allocate_zeroed(group_count + 1);
        for group in 0..group_count {
            let size: u32 = chunks.iter().map(|(_, sizes)| sizes[group]).sum();
            offsets[group + 1] = offsets[group] + size as usize;
        }
        Ok(Self { codes, chunks, offsets })
    }
}

/// Selects or reorders the entries of any column of the rows.
pub trait Selection {
    fn apply<T: Copy + Zeroable + Send + Sync>(&self, column: &[T]) -> Vec<T>;
}

impl Selection for GroupPartition<'_> {
    /// Returns `column` in order of group, and within a group in order of row.
    fn apply<T: Copy + Zeroable + Send + Sync>(&self, column: &[T]) -> Vec<T> {
        let mut partitioned = memory::allocate_zeroed(column.len());
        let group_count = self.offsets.len() - 1;
        let sizes = (0..group_count)
            .flat_map(|group| self.chunks.iter().map(move |(_, sizes)| sizes[group] as usize));
        let mut cursors: Vec<_> =
            self.chunks.iter().map(|_| memory::allocate_capacity(group_count)).collect();
        let parts = memory::split_by_lengths(&mut partitioned, sizes);
        for (part, chunk) in parts.zip((0..self.chunks.len()).cycle()) {
            cursors[chunk].push(part.iter_mut());
        }
        let chunks = self.chunks.iter().zip(cursors);
        parallel::map(chunks, column.len() * SCATTER_COST, |((rows, _), mut cursors)| {
            let codes = self.codes[rows.clone()].chunks(INTERRUPT_CHECK_ROWS);
            for (codes, items) in codes.zip(column[rows.clone()].chunks(INTERRUPT_CHECK_ROWS)) {
                check_interrupt();
                for (&code, &item) in codes.iter().zip(items) {
                    if let Some(slot) = cursors.get_mut(code as usize).and_then(Iterator::next) {
                        *slot = item;
                        // The hardware prefetcher cannot track a write stream for every group.
                        memory::prefetch(std::slice::from_ref(slot), 32 / size_of::<T>());
                    }
                }
            }
        });
        partitioned
    }
}

/// Row indices.
impl Selection for Vec<u32> {
    fn apply<T: Copy>(&self, column: &[T]) -> Vec<T> {
        memory::collect(self.iter().map(|&row| column[row as usize]))
    }
}

/// A [`Design`] that owns its rows.
pub struct OwnedDesign {
    positive: Vec<u8>,
    counts: Option<Vec<f64>>,
    weights: Option<Vec<f64>>,
    clusters: Option<Vec<u32>>,
}

impl OwnedDesign {
    pub fn from_selection(design: &Design<'_>, selection: &impl Selection) -> Self {
        Self {
            positive: selection.apply(design.positive),
            counts: design.counts.map(|counts| selection.apply(counts)),
            weights: design.weights.map(|weights| selection.apply(weights)),
            clusters: design.clusters.map(|clusters| selection.apply(clusters)),
        }
    }

    pub fn as_design(&self) -> Design<'_> {
        Design {
            positive: &self.positive,
            counts: self.counts.as_deref(),
            weights: self.weights.as_deref(),
            clusters: self.clusters.as_deref(),
        }
    }
}

pub fn slice_design<'a>(design: &Design<'a>, rows: Range<usize>) -> Design<'a> {
    Design {
        counts: design.counts.map(|counts| &counts[rows.clone()]),
        weights: design.weights.map(|weights| &weights[rows.clone()]),
        clusters: design.clusters.map(|clusters| &clusters[rows.clone()]),
        positive: &design.positive[rows],
    }
}
