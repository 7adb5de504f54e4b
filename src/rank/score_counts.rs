//! The distinct scores in order, with the weight of each class at each.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

use super::key::{LabeledScores, Word, has_same_score, unpack_key};
use super::partition::{Layout, Partition, ROW_COST, Workspace};
use super::sorted_pairs::{SortedBySign, Weight, keep_if, sort_by_sign, split_by_class};
use super::sorter::Payload;
use super::{splitters, ties};
use crate::Result;
use crate::runtime::{memory, parallel, simd};

/// Up to this many rows are sorted without partitioning them into ranges.
const MAX_UNPARTITIONED_ROWS: usize = 4 * splitters::RANGE_ROWS;

thread_local! {
    static WORKSPACE: Cell<Workspace<()>> = const { Cell::new(Workspace::new()) };
}

/// Output slices for keys, negative weights and positive weights.
type Slots<'a> = ((&'a mut [i64], &'a mut [f64]), &'a mut [f64]);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScoreCounts {
    /// Ascending; [`Coding`](super::Coding) turns them back into scores.
    pub keys: Vec<i64>,
    pub negative: Vec<f64>,
    pub positive: Vec<f64>,
}

/// Score counts with each row's score index, for paired and weighted analyses.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub counts: ScoreCounts,
    /// For each row, the index of its score in `counts`.
    pub score_indices: Vec<u32>,
}

impl ScoreCounts {
    /// # Errors
    /// If a score is NaN, or `weights` has another length.
    pub fn new(rows: LabeledScores<'_>, weights: Option<&[f64]>) -> Result<Self> {
        match weights {
            None => {
                // Moved out, not borrowed: a signal handler may re-enter this function.
                let mut workspace = WORKSPACE.replace(Workspace::new());
                let counts = Self::with_weights(rows, &mut workspace, |_| ());
                WORKSPACE.set(workspace);
                counts
            }
            Some(weights) => {
                rows.check_length(weights.len())?;
                Self::with_weights(rows, &mut Workspace::new(), |row| weights[row])
            }
        }
    }

    fn from_sorted<M: Weight>(sorted: &SortedBySign<'_, M>) -> Self {
        let capacity = sorted.below.0.len() + 1 + sorted.above.0.len();
        let mut counts = Self {
            keys: vec![0; capacity],
            negative: vec![0.0; capacity],
            positive: vec![0.0; capacity],
        };
        let mut len = write_counts(sorted.below, -1, counts.slots_from(0), M::weight, |_, _| ());
        if let Some(weights) = sorted.zero {
            (counts.keys[len], (counts.negative[len], counts.positive[len])) = (0, weights);
            len += 1;
        }
        len += write_counts(sorted.above, 1, counts.slots_from(len), M::weight, |_, _| ());
        counts.keys.truncate(len);
        counts.negative.truncate(len);
        counts.positive.truncate(len);
        counts
    }

    fn slots_from(&mut self, first: usize) -> Slots<'_> {
        ((&mut self.keys[first..], &mut self.negative[first..]), &mut self.positive[first..])
    }

    fn with_weights<M: Weight>(
        rows: LabeledScores<'_>,
        workspace: &mut Workspace<M>,
        get_weight: impl Fn(usize) -> M + Sync,
    ) -> Result<Self> {
        let sample = if rows.len() <= MAX_UNPARTITIONED_ROWS {
            Vec::new()
        } else {
            splitters::sample_keys(rows)
        };
        if let Some(counts) =
            ties::try_count_by_hash(rows, &sample, |row| get_weight(row).weight())?
        {
            return Ok(counts);
        }
        if sample.is_empty() {
            return Ok(Self::from_sorted(&sort_by_sign(rows, workspace, get_weight)?));
        }
        let partition = Partition::new(rows, &sample, Layout::Words, get_weight)?;
        Ok(count_ranges(&partition, M::weight, |_, _| ()).0)
    }
}

impl Ranking {
    /// # Errors
    /// If a score is NaN, or `weights` has another length.
    pub fn new(rows: LabeledScores<'_>, weights: Option<&[f64]>) -> Result<Self> {
        match weights {
            None => Self::with_weights(rows, |_| ()),
            Some(weights) => {
                rows.check_length(weights.len())?;
                Self::with_weights(rows, |row| weights[row])
            }
        }
    }

    fn with_weights<M: Weight>(
        rows: LabeledScores<'_>,
        get_weight: impl Fn(usize) -> M + Sync,
    ) -> Result<Self> {
        let sample = splitters::sample_keys(rows);
        let partition =
            Partition::new(rows, &sample, Layout::Words, |row| (row as u32, get_weight(row)))?;
        let mut score_indices = memory::allocate_zeroed(rows.len());
        let shared_indices = &*AtomicU32::from_mut_slice(&mut score_indices);
        let (counts, ranges) = count_ranges(
            &partition,
            |(_, weight): (u32, M)| weight.weight(),
            |(row, _), slot| shared_indices[row as usize].store(slot as u32, Ordering::Relaxed),
        );
        if counts.keys.len() < rows.len() {
            close_gaps(&mut score_indices, &ranges);
        }
        Ok(Self { counts, score_indices })
    }
}

/// The rows of a range and the distinct scores among them.
#[derive(Clone, Copy)]
struct RangeSize {
    rows: usize,
    distinct: usize,
}

/// Each range writes its unique scores from the slot of its first row on, since the number of
/// earlier ties is unknown; `record_slot` receives each row's slot. The output is then compacted.
fn count_ranges<P: Payload>(
    partition: &Partition<P>,
    get_weight: impl Fn(P) -> f64 + Sync,
    record_slot: impl Fn(P, usize) + Sync,
) -> (ScoreCounts, Vec<RangeSize>) {
    let sizes: Vec<usize> =
        (0..partition.splitters.len()).map(|range| partition.len(range)).collect();
    let len = sizes.iter().sum();
    let mut counts = ScoreCounts {
        keys: memory::allocate_zeroed(len),
        negative: memory::allocate_zeroed(len),
        positive: memory::allocate_zeroed(len),
    };

    let offsets = parallel::scan_offsets(sizes.iter().copied(), |a, b| a + b);
    let parts = memory::split_by_lengths(&mut counts.keys, sizes.clone())
        .zip(memory::split_by_lengths(&mut counts.negative, sizes.clone()))
        .zip(memory::split_by_lengths(&mut counts.positive, sizes.clone()))
        .zip(offsets.enumerate());
    let cost = 2 * len * ROW_COST;
    let ranges = parallel::map_with(parts, cost, Workspace::new, |workspace, part| {
        let (slots, (range, first)) = part;
        let (sorted, example) =
            (partition.sort_range(range, workspace), partition.splitters.get_example_key(range));
        let distinct = write_counts(sorted, example, slots, &get_weight, |item, index| {
            record_slot(item, first + index)
        });
        RangeSize { rows: sorted.0.len(), distinct }
    });

    if ranges.iter().any(|range| range.distinct < range.rows) {
        compact(&mut counts.keys, &ranges);
        parallel::map([&mut counts.negative, &mut counts.positive], len, |weights| {
            compact(weights, &ranges)
        });
    }
    (counts, ranges)
}

/// Writes the unique scores of sorted words whose keys have the sign of `example`, and counts them.
#[inline(always)]
fn write_counts<P: Payload>(
    (words, payload): (&[Word], &[P]),
    example: i64,
    ((keys, negatives), positives): Slots<'_>,
    get_weight: impl Fn(P) -> f64,
    record_slot: impl Fn(P, usize),
) -> usize {
    simd::dispatch(
        #[inline(always)]
        move || {
            let neighbours = words.iter().zip(words.get(1..).unwrap_or_default());
            if neighbours.map(|(&word, &next)| u64::from(has_same_score(word, next))).sum::<u64>()
                == 0
            {
                // Without ties each row has its own slot, and the loops vectorise.
                keys.iter_mut()
                    .zip(words)
                    .for_each(|(key, &word)| *key = unpack_key(word, example));
                let weights = negatives.iter_mut().zip(positives);
                for ((negative, positive), (&word, &item)) in weights.zip(words.iter().zip(payload))
                {
                    (*negative, *positive) = split_by_class(word, get_weight(item));
                }
                payload.iter().enumerate().for_each(|(index, &item)| record_slot(item, index));
                return words.len();
            }
            let (mut distinct, mut negative, mut positive, mut previous) = (0, 0.0, 0.0, !words[0]);
            for (&word, &item) in words.iter().zip(payload) {
                let (same, weight) =
                    (has_same_score(word, previous), split_by_class(word, get_weight(item)));
                distinct += usize::from(!same);
                negative = keep_if(same, negative) + weight.0;
                positive = keep_if(same, positive) + weight.1;
                let index = distinct - 1;
                (keys[index], negatives[index], positives[index]) =
                    (unpack_key(word, example), negative, positive);
                record_slot(item, index);
                previous = word;
            }
            distinct
        },
    )
}

fn compact<T: Copy>(slots: &mut Vec<T>, ranges: &[RangeSize]) {
    let (mut from, mut to) = (0, 0);
    for range in ranges {
        slots.copy_within(from..from + range.distinct, to);
        from += range.rows;
        to += range.distinct;
    }
    slots.truncate(to);
    slots.shrink_to_fit();
}

/// Converts slots to indices in the compacted counts.
fn close_gaps(slots: &mut [u32], ranges: &[RangeSize]) {
    // A bit for each slot in use, with running totals, is small enough to stay in cache.
    let mut used = memory::allocate_filled((0u32, 0u32), slots.len() / 32 + 1);
    let mut first = 0;
    for range in ranges {
        for slot in first..first + range.distinct {
            used[slot / 32].0 |= 1 << (slot % 32);
        }
        first += range.rows;
    }
    let mut total = 0;
    for (bits, before) in &mut used {
        *before = total;
        total += bits.count_ones();
    }
    let cost = 2 * slots.len();
    parallel::map(slots.chunks_mut(1 << 16), cost, |slots| {
        for slot in slots {
            let (bits, before) = used[*slot as usize / 32];
            *slot = before + (bits & ((1 << (*slot % 32)) - 1)).count_ones();
        }
    });
}
