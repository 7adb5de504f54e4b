//! The pairs of a histogram that grows by small batches, without a pass over its bins for each.
//!
//! The bins are held in sorted runs of geometrically decreasing length, each with its cumulative
//! weights, so adding a row costs a binary search in each of logarithmically many runs.

use std::sync::Arc;

use super::histogram::{Bin, BinnedPairs, Grid, Histogram};
use crate::rank::ScoreCounts;
use crate::runtime::memory;

/// Each run is more than this many times as long as the next.
const RUN_LENGTH_RATIO: usize = 8;

#[derive(Debug)]
struct Run {
    bins: Vec<Bin>,
    /// The weight of each class before each bin, and then in all bins.
    cumulative: Vec<[f64; 2]>,
}

impl Run {
    fn new(bins: Vec<Bin>) -> Self {
        let mut cumulative = memory::allocate_zeroed::<[f64; 2]>(bins.len() + 1);
        for (index, bin) in bins.iter().enumerate() {
            cumulative[index + 1] =
                [0, 1].map(|class| cumulative[index][class] + bin.weights[class]);
        }
        Self { bins, cumulative }
    }

    /// Returns the indices of the bins that are in the same bin of `grid` as `key`: none or one.
    fn find_bin(&self, key: i64, grid: Grid) -> std::ops::Range<usize> {
        let next = self.bins.partition_point(|bin| bin.min_key < key);
        let grid_index = grid.compute_bin_index(key);
        let is_match = |&index: &usize| {
            self.bins
                .get(index)
                .is_some_and(|bin| grid.compute_bin_index(bin.min_key) == grid_index)
        };
        (next.saturating_sub(1)..=next).find(is_match).map_or(next..next, |index| index..index + 1)
    }
}

/// Immutable, so that a failed or interrupted addition leaves the previous value intact.
#[derive(Clone, Debug)]
pub struct RunningPairs {
    runs: Vec<Arc<Run>>,
    grid: Grid,
    scale: f64,
    /// The number of occupied bins of `grid`.
    pub bin_count: usize,
    pub pairs: BinnedPairs,
}

impl RunningPairs {
    /// Weights are multiplied by `scale` in `pairs`.
    pub fn new(bins: &[Bin], grid: Grid, scale: f64) -> Self {
        let runs = vec![Arc::new(Run::new(memory::copy_slice(bins)))];
        Self {
            runs,
            grid,
            scale,
            bin_count: bins.len(),
            pairs: BinnedPairs::from_bins(bins, scale),
        }
    }

    /// Returns the result for the rows so far and `batch`, on the same grid.
    #[must_use]
    pub fn add_batch(&self, batch: &ScoreCounts) -> Self {
        let mut bins = Histogram::from_counts(batch, self.grid).bins;
        let mut result = self.clone();
        let within_batch = BinnedPairs::from_bins(&bins, self.scale).counts;
        let counts = &mut result.pairs.counts;
        counts.negative += within_batch.negative;
        counts.positive += within_batch.positive;
        counts.concordant += within_batch.concordant;
        counts.discordant += within_batch.discordant;
        for &bin in &bins {
            result.add_pairs_with_runs(bin);
        }
        while let Some(run) =
            result.runs.pop_if(|run| run.bins.len() <= RUN_LENGTH_RATIO * bins.len())
        {
            bins = Histogram::from_union(&run.bins, &bins, self.grid, usize::MAX).bins;
        }
        result.runs.push(Arc::new(Run::new(bins)));
        result
    }

    fn add_pairs_with_runs(&mut self, bin: Bin) {
        let (mut below, mut above, mut existing) = ([0.0; 2], [0.0; 2], None::<Bin>);
        for run in &self.runs {
            let indices = run.find_bin(bin.min_key, self.grid);
            let total = run.cumulative[run.bins.len()];
            for class in 0..2 {
                below[class] += run.cumulative[indices.start][class];
                above[class] += total[class] - run.cumulative[indices.end][class];
            }
            existing = run.bins[indices].iter().copied().chain(existing).reduce(Bin::merge);
        }
        // Pairs within a bin count half in each direction.
        let tied = existing.map_or([0.0; 2], |existing| existing.weights);
        let [below, above] = [below, above]
            .map(|weights| [0, 1].map(|class| (weights[class] + 0.5 * tied[class]) * self.scale));
        let [negative, positive] = bin.weights.map(|weight| weight * self.scale);
        self.pairs.counts.concordant += positive * below[0] + negative * above[1];
        self.pairs.counts.discordant += positive * above[0] + negative * below[1];

        let merged = existing.map_or(bin, |existing| existing.merge(bin));
        let previous = existing.map_or(0.0, |existing| existing.count_unordered_pairs(self.scale));
        self.pairs.unordered += merged.count_unordered_pairs(self.scale) - previous;
        self.bin_count += usize::from(existing.is_none());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::streaming::histogram::tests::{build_histogram, count_rows, generate_rows};

    proptest! {
        #[test]
        fn add_batch_equals_a_pass_over_all_bins(
            rows in generate_rows(),
            batch_size in 1usize..6,
            max_bins in 2usize..90,
        ) {
            let expected = build_histogram(&rows, max_bins);
            let empty = RunningPairs::new(&[], expected.grid, 1.0);
            let actual =
                rows.chunks(batch_size).fold(empty, |pairs, rows| pairs.add_batch(&count_rows(rows)));
            prop_assert_eq!(actual.bin_count, expected.bins.len());
            prop_assert_eq!(actual.pairs, BinnedPairs::from_bins(&expected.bins, 1.0));
        }
    }
}
