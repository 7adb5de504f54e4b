//! A mergeable histogram of score keys.
//!
//! Keys are binned on nested grids, each twice as coarse as the one before. A histogram uses the
//! finest grid on which its rows occupy no more bins than allowed. That depends on the set of rows
//! alone, and more rows never allow a finer grid, so batching and merging change nothing.
//!
//! The grids and the layout of [`Bin`] are part of the stored format of `RocAccumulator`.

use bytemuck::{Pod, Zeroable};

use crate::rank::{Coding, PairCounts, ScoreCounts};
use crate::runtime::{check_interrupt, memory};

/// The coarsest grid, which has one bin for each sign.
const MAX_GRID_LEVEL: u32 = 64;
/// Bins between two checks for an interrupt.
const INTERRUPT_CHECK_BINS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Bin {
    pub min_key: i64,
    pub max_key: i64,
    /// The total weight of the negatives and of the positives.
    pub weights: [f64; 2],
}

// SAFETY: `Bin` is four 8-byte numbers without padding, and any bit pattern is valid for each.
unsafe impl Zeroable for Bin {}
// SAFETY: as above.
unsafe impl Pod for Bin {}

impl Bin {
    #[inline(always)]
    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            min_key: self.min_key.min(other.min_key),
            max_key: self.max_key.max(other.max_key),
            weights: [self.weights[0] + other.weights[0], self.weights[1] + other.weights[1]],
        }
    }

    /// The weight of the pairs whose order the bin does not determine.
    #[inline(always)]
    pub(super) fn count_unordered_pairs(self, scale: f64) -> f64 {
        let [negative, positive] = self.weights.map(|weight| weight * scale);
        if self.min_key == self.max_key { 0.0 } else { negative * positive }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// 0 gives each key its own bin.
    level: u32,
    coding: Coding,
}

impl Grid {
    pub fn new(level: u32, coding: Coding) -> Self {
        Self { level: level.min(MAX_GRID_LEVEL), coding }
    }

    pub fn level(self) -> u32 {
        self.level
    }

    #[inline(always)]
    pub(super) fn compute_bin_index(self, key: i64) -> i64 {
        if self.level == 0 { key } else { self.compute_level_one_index(key) >> (self.level - 1) }
    }

    /// For floats, the resolution near 1 is made logarithmic, as it is near 0, because
    /// probabilities concentrate at both.
    #[inline(always)]
    fn compute_level_one_index(self, key: i64) -> i64 {
        if self.coding != Coding::Float {
            return key >> 1;
        }
        let magnitude = key.unsigned_abs();
        let distance_to_one = (1.0 - f64::from_bits(magnitude)).clamp(f64::EPSILON / 2.0, 0.5);
        let index = ((magnitude + (0.5f64.to_bits() - distance_to_one.to_bits())) >> 1) as i64;
        if key < 0 { !index } else { index }
    }

    /// The lowest level at which two keys share a bin; `MAX_GRID_LEVEL + 1` if there is none.
    #[inline(always)]
    fn find_first_shared_level(self, a: i64, b: i64) -> u32 {
        let differing_bits = self.compute_level_one_index(a) ^ self.compute_level_one_index(b);
        if a == b { 0 } else { MAX_GRID_LEVEL + 1 - differing_bits.leading_zeros() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// Ascending.
    pub bins: Vec<Bin>,
    pub grid: Grid,
}

impl Histogram {
    /// Merges at most `capacity` bins of `grid` or a finer one, which ascend by `min_key`.
    fn from_finer_bins(finer: impl Iterator<Item = Bin>, capacity: usize, grid: Grid) -> Self {
        let (mut bins, mut last_index) = (memory::allocate_capacity::<Bin>(capacity), 0);
        for (position, bin) in finer.enumerate() {
            if position.is_multiple_of(INTERRUPT_CHECK_BINS) {
                check_interrupt();
            }
            let index = grid.compute_bin_index(bin.min_key);
            match bins.last_mut() {
                Some(last) if index == last_index => *last = last.merge(bin),
                _ => bins.push(bin),
            }
            last_index = index;
        }
        Self { bins, grid }
    }

    pub fn from_counts(counts: &ScoreCounts, grid: Grid) -> Self {
        let weights = counts.negative.iter().zip(&counts.positive);
        let bins = counts.keys.iter().zip(weights).map(|(&key, (&negative, &positive))| Bin {
            min_key: key,
            max_key: key,
            weights: [negative, positive],
        });
        Self::from_finer_bins(bins, counts.keys.len(), grid)
    }

    /// The rows of both in at most `max_bins` bins (2 or more), on a grid no finer than `grid`.
    pub fn from_union(mut a: &[Bin], mut b: &[Bin], mut grid: Grid, max_bins: usize) -> Self {
        let capacity = a.len() + b.len();
        let sorted = std::iter::from_fn(|| {
            let is_a_next = b.is_empty() || a.first().is_some_and(|a| a.min_key <= b[0].min_key);
            if is_a_next { a.split_off_first() } else { b.split_off_first() }.copied()
        });
        let union = Self::from_finer_bins(sorted, capacity, grid);
        if union.bins.len() <= max_bins {
            return union;
        }
        let mut merges_by_level = [0; MAX_GRID_LEVEL as usize + 2];
        for [low, high] in union.bins.array_windows() {
            merges_by_level[grid.find_first_shared_level(low.min_key, high.min_key) as usize] += 1;
        }
        let mut bin_count = union.bins.len();
        while bin_count > max_bins && grid.level < MAX_GRID_LEVEL {
            grid.level += 1;
            bin_count -= merges_by_level[grid.level as usize];
        }
        Self::from_finer_bins(union.bins.into_iter(), bin_count, grid)
    }
}

/// The positive-negative pairs of a histogram.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BinnedPairs {
    /// Pairs within a bin count as ties.
    pub counts: PairCounts,
    /// The weight of the pairs within bins that hold several keys.
    pub unordered: f64,
}

impl BinnedPairs {
    /// Weights are multiplied by `scale` first.
    pub fn from_bins(bins: &[Bin], scale: f64) -> Self {
        bins.iter().fold(Self::default(), |below, bin| Self {
            counts: below
                .counts
                .then(PairCounts::tied(bin.weights[0] * scale, bin.weights[1] * scale)),
            unordered: below.unordered + bin.count_unordered_pairs(scale),
        })
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rank::{Direction, LabeledScores, Scores};

    pub fn generate_rows() -> impl Strategy<Value = Vec<(bool, f64)>> {
        let score = prop_oneof![any::<f64>(), -1.5..1.5, Just(1.0), Just(f64::INFINITY)];
        prop::collection::vec((any::<bool>(), score), 2..80)
    }

    pub fn count_rows(rows: &[(bool, f64)]) -> ScoreCounts {
        let (labels, scores): (Vec<u8>, Vec<f64>) =
            rows.iter().map(|&(label, score)| (u8::from(label), score)).unzip();
        let rows = LabeledScores::new(&labels, Scores::F64(&scores), Direction::Higher).unwrap();
        ScoreCounts::new(rows, None).unwrap()
    }

    pub fn build_histogram(rows: &[(bool, f64)], max_bins: usize) -> Histogram {
        let exact = Histogram::from_counts(&count_rows(rows), Grid::new(0, Coding::Float));
        Histogram::from_union(&exact.bins, &[], exact.grid, max_bins)
    }

    proptest! {
        #[test]
        fn from_union_is_independent_of_the_split(
            rows in generate_rows(),
            split in any::<prop::sample::Index>(),
            max_bins in 2usize..40,
        ) {
            let (first, second) = rows.split_at(split.index(rows.len()));
            let (a, b) = (build_histogram(first, max_bins), build_histogram(second, max_bins));
            let grid = Grid::new(a.grid.level.max(b.grid.level), Coding::Float);
            let union = Histogram::from_union(&a.bins, &b.bins, grid, max_bins);
            prop_assert!(union.bins.len() <= max_bins);
            prop_assert!(union.bins.array_windows().all(|[low, high]| low.max_key < high.min_key));
            prop_assert_eq!(union, build_histogram(&rows, max_bins));
        }
    }
}
