//! The AUC alone, without building the curve.

use std::cell::RefCell;

use super::bucket_index::{BucketIndex, MAX_KEYS};
use super::key::{Coding, Direction, LabeledScores, Scores};
use super::pairs::PairCounts;
use super::partition::{Layout, Partition, ROW_COST, Workspace};
use super::sorted_pairs::{Weight, sort_by_sign};
use super::sorter::resize_buffer;
use super::splitters::{self, RANGE_ROWS};
use super::ties;
use crate::Result;
use crate::runtime::{memory, parallel};

/// Up to this many rows are counted without partitioning them into ranges.
const MAX_UNPARTITIONED_ROWS: usize = 10 * RANGE_ROWS;

struct Scratch {
    keys: Vec<i64>,
    labels: Vec<u8>,
    bucket_index: BucketIndex,
    sorting: Workspace<()>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = const { RefCell::new(Scratch::new()) };
}

/// P(positive > negative) + P(tie) / 2 over the weighted rows; NaN if a class is absent.
///
/// ```
/// use rocwise::rank::{Direction, LabeledScores, Scores, compute_auc};
///
/// let rows = LabeledScores::new(&[0, 0, 1, 1], Scores::F64(&[1.0, 3.0, 2.0, 4.0]), Direction::Higher)?;
/// assert_eq!(compute_auc(rows, None)?, 0.75);
/// # Ok::<(), rocwise::Error>(())
/// ```
///
/// # Errors
/// If a score is NaN, or `weights` has another length.
pub fn compute_auc(rows: LabeledScores<'_>, weights: Option<&[f64]>) -> Result<f64> {
    count_pairs(rows, weights).map(PairCounts::auc)
}

/// The pair counts behind [`compute_auc`].
///
/// # Errors
/// As for [`compute_auc`].
pub fn count_pairs(rows: LabeledScores<'_>, weights: Option<&[f64]>) -> Result<PairCounts> {
    let sample = if rows.len() <= MAX_UNPARTITIONED_ROWS {
        Vec::new()
    } else {
        splitters::sample_keys(rows)
    };
    let counts = match weights {
        None => ties::try_count_by_hash(rows, &sample, |_| 1.0),
        Some(weights) => rows
            .check_length(weights.len())
            .and_then(|()| ties::try_count_by_hash(rows, &sample, |row| weights[row])),
    };
    match (counts?, weights) {
        (Some(counts), _) => Ok(PairCounts::from_counts(&counts.negative, &counts.positive)),
        (None, None) if sample.is_empty() => {
            SCRATCH.with_borrow_mut(|scratch| scratch.count_rows(rows))
        }
        (None, None) => count_by_range(rows, &sample),
        (None, Some(weights)) if sample.is_empty() => {
            Ok(sort_by_sign(rows, &mut Workspace::new(), |row| weights[row])?.pairs())
        }
        (None, Some(weights)) => count_weighted_by_range(rows, &sample, weights),
    }
}

fn count_by_range(rows: LabeledScores<'_>, sample: &[i64]) -> Result<PairCounts> {
    let partition = Partition::new(rows, sample, Layout::KeysByClass, |_| ())?;
    let (ranges, cost) = (0..partition.splitters.len(), rows.len() * ROW_COST);
    let results = parallel::map_with(ranges, cost, Scratch::new, |scratch, range| {
        let blocks = |class: usize| partition.blocks(2 * range + class).map(|(keys, _)| keys);
        let sizes = [0, 1].map(|class| partition.len(2 * range + class));
        if partition.splitters.has_one_key(range) {
            return Ok(PairCounts::tied(sizes[0] as f64, sizes[1] as f64));
        }
        let (mut keys, smaller_class) =
            (std::mem::take(&mut scratch.keys), usize::from(sizes[1] < sizes[0]));
        keys.clear();
        blocks(smaller_class).for_each(|block| memory::extend_from_slice(&mut keys, block));
        let pairs = scratch.count(&keys, blocks(1 - smaller_class), sizes, rows.coding());
        scratch.keys = keys;
        pairs
    });
    results.into_iter().try_fold(PairCounts::default(), |below, range| Ok(below.then(range?)))
}

fn count_weighted_by_range(
    rows: LabeledScores<'_>,
    sample: &[i64],
    weights: &[f64],
) -> Result<PairCounts> {
    let partition = Partition::new(rows, sample, Layout::Words, |row| weights[row])?;
    let (ranges, cost) = (0..partition.splitters.len(), rows.len() * ROW_COST);
    let results = parallel::map_with(ranges, cost, Workspace::new, |workspace, range| {
        if !partition.splitters.has_one_key(range) {
            let (words, weights) = partition.sort_range(range, workspace);
            return f64::count_sorted_pairs(words, weights);
        }
        let rows = partition.blocks(range).flat_map(|(words, weights)| words.iter().zip(weights));
        let (negative, positive) =
            f64::sum_by_class(rows.map(|(&word, &weight)| (true, word, weight)));
        PairCounts::tied(negative, positive)
    });
    Ok(results.into_iter().fold(PairCounts::default(), PairCounts::then))
}

impl Scratch {
    const fn new() -> Self {
        Self {
            keys: Vec::new(),
            labels: Vec::new(),
            bucket_index: BucketIndex::new(),
            sorting: Workspace::new(),
        }
    }

    fn count_rows(&mut self, rows: LabeledScores<'_>) -> Result<PairCounts> {
        let (len, mut buffer) = (rows.len(), std::mem::take(&mut self.keys));
        // Negatives fill the front and positives the back, without a branch.
        let (both, mut negatives) = (resize_buffer(&mut buffer, len), 0);
        rows.for_each_batch(0..len, |first, keys, labels| {
            let (both, mut front, mut rest) = (&mut *both, negatives, len - first);
            for (&key, &label) in keys.iter().zip(labels) {
                rest -= 1;
                both[front + std::hint::select_unpredictable(label == 0, 0, rest)] = key;
                front += usize::from(label == 0);
            }
            negatives = front;
            true
        })?;
        let (negative, positive) = both.split_at(negatives);
        let (keys, queries) =
            if positive.len() < negatives { (positive, negative) } else { (negative, positive) };
        let pairs =
            self.count(keys, std::iter::once(queries), [negatives, len - negatives], rows.coding());
        self.keys = buffer;
        pairs
    }

    /// `keys` is the smaller class, and the negatives if the `sizes` (negative, positive) are
    /// equal.
    fn count<'a>(
        &mut self,
        keys: &'a [i64],
        queries: impl Iterator<Item = &'a [i64]>,
        sizes: [usize; 2],
        coding: Coding,
    ) -> Result<PairCounts> {
        let (bucket_index, mut above) = (&mut self.bucket_index, 0.0);
        if (1..=MAX_KEYS).contains(&keys.len()) {
            above = 0.5 * bucket_index.count(keys, queries, coding) as f64;
        } else {
            bucket_index.overflow.clear();
            bucket_index.overflow_key_count = keys.len();
            if !keys.is_empty() {
                memory::extend_from_slice(&mut bucket_index.overflow, keys);
                queries
                    .for_each(|block| memory::extend_from_slice(&mut bucket_index.overflow, block));
            }
        }
        if 0 < bucket_index.overflow_key_count
            && bucket_index.overflow_key_count < bucket_index.overflow.len()
        {
            let is_query = resize_buffer(&mut self.labels, bucket_index.overflow.len());
            is_query[..bucket_index.overflow_key_count].fill(0);
            is_query[bucket_index.overflow_key_count..].fill(1);
            let rows = LabeledScores::new(
                is_query,
                Scores::I64(&bucket_index.overflow),
                Direction::Higher,
            )?;
            above += sort_by_sign(rows, &mut self.sorting, |_| ())?.pairs().concordant;
        }
        let [negative, positive] = sizes.map(|size| size as f64);
        let below = negative * positive - above;
        let (concordant, discordant) =
            if positive < negative { (below, above) } else { (above, below) };
        Ok(PairCounts { negative, positive, concordant, discordant })
    }
}
