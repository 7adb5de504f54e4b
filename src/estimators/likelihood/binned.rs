//! The smoothed bootstrap on bins of scores, whose cost does not grow with the sample.
//!
//! The counts in the bins are multinomial with the probabilities of the kernel estimates. Each
//! resample takes the best boundary between bins, without the smoothing of steps 1 and 2.

use std::iter::successors;

use super::youden::select_noise_bandwidth;
use super::{REPLICATE_WIDTH, split_classes};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::empirical::EmpiricalCurve;
use crate::estimators::kernel::{Bandwidth, Kernel, KernelEstimator};
use crate::estimators::smooth::{Class, Model};
use crate::inference::bootstrap::{MAX_SPACING, RELATIVE_SPACING};
use crate::inference::multinomial::WeightedSampler;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::statistic::{Criterion, Curve, Statistic};

/// The expected number of subjects in the narrowest bin.
const MIN_BIN_COUNT: f64 = 0.05;
/// Smaller probabilities are lost in the error of a kernel sum.
const MIN_BIN_PROBABILITY: f64 = 1e-10;

/// Quantiles of both classes whose spacing grows with the distance from the Youden threshold.
fn select_boundaries(model: &impl Model, sizes: [f64; 2]) -> Vec<f64> {
    let optimum = Some(model.cutpoint(Criterion::YOUDEN).threshold).filter(|t| t.is_finite());
    let center = optimum.unwrap_or_else(|| model.quantile(Class::Negative, 0.5));
    let mut boundaries = vec![center];
    for (class, size) in Class::BOTH.into_iter().zip(sizes) {
        let (origin, min_step) =
            (model.cdf(class, center), (MIN_BIN_COUNT / size).max(MIN_BIN_PROBABILITY));
        // Each class supplies half of the boundaries.
        let advance = |&distance: &f64| {
            let step = (2.0 * RELATIVE_SPACING * distance).max(min_step).min(MAX_SPACING);
            Some(distance + step).filter(|&next| next < 1.0)
        };
        let probabilities = successors(Some(min_step), advance)
            .flat_map(|distance| [origin - distance, origin + distance])
            .filter(|&p| p > 0.0 && p < 1.0);
        boundaries.extend(probabilities.map(|p| model.quantile(class, p)));
    }
    boundaries.sort_unstable_by(f64::total_cmp);
    boundaries.dedup();
    boundaries
}

/// An approximation to [`smoothed_bootstrap`](super::smoothed_bootstrap) for large samples.
///
/// # Errors
/// If a class is constant, and as for [`run_replicates`].
pub fn binned_smoothed_bootstrap(
    sample: RankedSample<'_>,
    config: ResamplingConfig,
) -> Result<Vec<f64>> {
    let class_samples = split_classes(sample);
    let sizes = class_samples.each_ref().map(|class_sample| class_sample.size);
    let bandwidth = Bandwidth::Fixed(class_samples.each_ref().map(select_noise_bandwidth));
    drop(class_samples);
    let model = KernelEstimator { kernel: Kernel::Gaussian, bandwidth }.fit(sample)?;
    let boundaries = select_boundaries(&model, sizes);
    let (first, last) = (boundaries[0], boundaries[boundaries.len() - 1]);
    let midpoints = boundaries.array_windows().map(|&[low, high]| f64::midpoint(low, high));
    let values: &Vec<_> = &[first].into_iter().chain(midpoints).chain([last]).collect();
    let samplers = &Class::BOTH.map(|class| {
        let mut previous = 0.0;
        let cdfs = boundaries.iter().map(|&t| model.cdf(class, t)).chain([1.0]);
        let probabilities = cdfs.map(|cdf| (cdf - std::mem::replace(&mut previous, cdf)).max(0.0));
        WeightedSampler::new(&probabilities.collect::<Vec<_>>())
    });
    run_replicates(config, REPLICATE_WIDTH, 150 * values.len(), || {
        let mut counts = [0, 1].map(|_| vec![0.0; values.len()]);
        move |rng: &mut Rng, row: &mut [f64]| {
            for class in [0, 1] {
                samplers[class].draw(rng, sizes[class], &mut counts[class]);
            }
            let resample = RankedSample { values, negative: &counts[0], positive: &counts[1] };
            Statistic::Cutpoint(Criterion::YOUDEN).evaluate(&EmpiricalCurve::new(resample), row);
            row[0] = row[0].clamp(first, last);
        }
    })
}
