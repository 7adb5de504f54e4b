//! The bootstrap of any estimator.
//!
//! [`bootstrap_rows`] refits a [`RowEstimator`] to each resample of a design. [`bootstrap_counts`]
//! is the fast path for an estimator that needs only the counts at each score. [`Bins`]
//! approximates both for a cut-point of a large sample.

mod bins;
mod counts;
mod groups;
mod markers;
mod rows;

pub use bins::{Bins, MAX_SPACING, RELATIVE_SPACING};
pub use counts::bootstrap_counts;
pub use markers::{Marker, bootstrap_markers};
pub use rows::{Resample, RowEstimator, Stratification, bootstrap_rows};

use crate::data::RankedSample;
use crate::estimators::Estimator;
use crate::statistic::Statistic;

/// The replicate of a cut-point ends with the out-of-bag weights of the true positives, all
/// positives, the true negatives and all negatives.
pub const OUT_OF_BAG_LEN: usize = 4;

/// The weight of each class (negative, positive) at each score of one resample.
type ClassWeights = [Vec<f64>; 2];

fn get_replicate_len(statistic: &Statistic) -> usize {
    statistic.output_len()
        + if matches!(statistic, Statistic::Cutpoint(_)) { OUT_OF_BAG_LEN } else { 0 }
}

/// The expected number of `size` exchangeable subjects that none of `draws` draws among them hits.
#[inline(always)]
pub fn count_out_of_bag(size: f64, draws: f64) -> f64 {
    if size <= 1.0 {
        (size - draws).max(0.0)
    } else {
        size * (draws * (-size.recip()).ln_1p()).exp()
    }
}

/// Fills one replicate. `split_out_of_bag(index)` returns the out-of-bag weight of each class
/// below the score at `index`, and from that score up.
fn evaluate_replicate(
    estimator: &dyn Estimator,
    statistic: &Statistic,
    (values, weights): (&[f64], &ClassWeights),
    split_out_of_bag: impl FnOnce(usize) -> [[f64; 2]; 2],
    replicate: &mut [f64],
) {
    let (result, out_of_bag) = replicate.split_at_mut(statistic.output_len());
    let resample = RankedSample { values, negative: &weights[0], positive: &weights[1] };
    if estimator.evaluate(resample, statistic, result).is_err() {
        replicate.fill(f64::NAN);
    } else if !out_of_bag.is_empty() {
        let [negative, positive] =
            split_out_of_bag(values.partition_point(|&value| value <= result[0]));
        let totals = [negative[0] + negative[1], positive[0] + positive[1]];
        out_of_bag.copy_from_slice(&[positive[1], totals[1], negative[0], totals[0]]);
    }
}
