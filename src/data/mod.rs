//! The input of every analysis: the sampling design, and the class totals at each score.

mod design;
pub mod scan;
mod units;

pub use design::Design;
pub use units::{
    PowerSums, SamplingUnits, UnitCounts, compute_effective_size, compute_kish_size,
    compute_size_factor, compute_unsampled_proportions,
};

/// The unique oriented scores of a sample in ascending order, with the total weight (or count) of
/// each class at each. In a resample, a score may have zero weight in both classes.
#[derive(Clone, Copy, Debug)]
pub struct RankedSample<'a> {
    pub values: &'a [f64],
    pub negative: &'a [f64],
    pub positive: &'a [f64],
}
