//! Adjusted empirical likelihood for quantiles and the Youden index.

mod adjusted;
mod binned;
mod centroid;
mod optimal_rank;
mod quantile;
mod relative;
#[cfg(test)]
mod tests;
mod youden;

pub use binned::binned_smoothed_bootstrap;
pub use centroid::{centroid_bootstrap, widen_interval};
pub use quantile::{QuantileEstimate, estimate_quantiles};
pub use relative::{MIN_BANDWIDTH, RelativeDistribution};
pub use youden::{YoudenEstimate, estimate_el_youden, smoothed_bootstrap};

use crate::data::RankedSample;
use crate::estimators::kernel::estimate_robust_scale;
use crate::estimators::smooth::ClassSample;
use crate::numeric::normal;

/// The values per bootstrap replicate: threshold, sensitivity and specificity.
pub const REPLICATE_WIDTH: usize = 3;

/// Both classes, which may be constant.
fn split_classes(sample: RankedSample<'_>) -> [ClassSample; 2] {
    [sample.negative, sample.positive].map(|counts| ClassSample::from_counts(sample.values, counts))
}

/// `min(sd, factor * IQR / 1.349)`; zero for a constant sample.
fn estimate_scale(class_sample: &ClassSample, factor: f64) -> f64 {
    let (low, high) = class_sample.range();
    if low == high {
        0.0
    } else {
        class_sample.mean_and_sd().1.min(factor * estimate_robust_scale(class_sample))
    }
}

/// `(0.9 / 1.34) min(sd, IQR)`, the constant in the Gaussian bandwidths of Letón & Molanes (2009).
fn estimate_rule_of_thumb_scale(class_sample: &ClassSample) -> f64 {
    0.9 / 1.34 * estimate_scale(class_sample, normal::IQR)
}
