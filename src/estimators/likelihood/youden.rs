//! The empirical-likelihood Youden cut-point of Letón & Molanes (2009), steps 1 to 4.

use std::iter::repeat_n;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::adjusted::{AdjustedCdf, is_dominated_by_ties};
use super::optimal_rank::find_optimal_rank;
use super::relative::RelativeDistribution;
use super::{REPLICATE_WIDTH, estimate_rule_of_thumb_scale, split_classes};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::ModelError;
use crate::estimators::interruptible;
use crate::estimators::smooth::ClassSample;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::runtime::{memory, parallel};
use crate::statistic::OperatingPoint;

/// A smoothed resample stores one value per subject and sorts them without interrupt checks, which
/// takes a fraction of a second at this size.
const MAX_SMOOTHED_SUBJECTS: f64 = 5e6;
/// Candidates whose Youden indices differ by less are tied.
const TIE_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum YoudenEstimate {
    /// The threshold with its smoothed rates.
    Smoothed(OperatingPoint),
    /// In this and the following cases smoothing does not apply, and the caller falls back to the
    /// empirical cut-point.
    Separated,
    Tied,
    Uninformative,
}

/// Steps 1 to 3, on finite values with subjects in both classes.
pub fn estimate_el_youden(sample: RankedSample<'_>) -> YoudenEstimate {
    let class_samples = split_classes(sample);
    if find_separating_threshold(&class_samples).is_some() {
        return YoudenEstimate::Separated;
    }
    let point = estimate_smoothed_cutpoint(&class_samples);
    let [negative, positive] = class_samples.each_ref().map(AdjustedCdf::new);
    let iter_window = |x| negative.iter_window(x).chain(positive.iter_window(x));
    let is_tied = if iter_window(point.threshold).next().is_some() {
        is_dominated_by_ties(iter_window(point.threshold))
    } else {
        // The threshold is the midpoint of two crossings, with no value within a bandwidth.
        let above = sample.values.partition_point(|&value| value <= point.threshold);
        let neighbors = sample.values[above.saturating_sub(1)..].iter().take(2);
        neighbors.copied().map(iter_window).any(is_dominated_by_ties)
    };
    if is_tied {
        YoudenEstimate::Tied
    } else if point.sensitivity + point.specificity <= 1.0 {
        YoudenEstimate::Uninformative
    } else {
        YoudenEstimate::Smoothed(point)
    }
}

/// The midpoint between the classes, if every positive score exceeds every negative score.
fn find_separating_threshold([negative, positive]: &[ClassSample; 2]) -> Option<f64> {
    let (low, high) = (negative.range().1, positive.range().0);
    (low < high).then(|| low.midpoint(high))
}

fn estimate_smoothed_cutpoint(class_samples: &[ClassSample; 2]) -> OperatingPoint {
    let [negative, positive] = class_samples;
    let candidate = |class: usize| {
        // `R10(t) - t` is `s - R(s)` for the mirrored ranks, with `s = 1 - t`.
        let probability = match class {
            0 => find_optimal_rank(&RelativeDistribution::new(negative, positive)),
            _ => 1.0 - find_optimal_rank(&RelativeDistribution::new(positive, negative).mirrored()),
        };
        let cdf = AdjustedCdf::new(&class_samples[class]);
        (cdf.quantile(probability), cdf)
    };
    let cost = 10 * (negative.values.len() + positive.values.len());
    let candidates = parallel::map(0..2, cost, candidate);
    let [first, second] = [0, 1].map(|class| {
        let threshold = candidates[class].0;
        let [specificity, fnr] = [0, 1].map(|class| candidates[class].1.cdf(threshold));
        OperatingPoint { threshold, sensitivity: 1.0 - fnr, specificity }
    });
    let objective = |point: OperatingPoint| point.sensitivity + point.specificity;
    // Break ties consistently, so that the choice does not depend on the marker's units.
    if objective(first) > objective(second) + TIE_TOLERANCE { first } else { second }
}

/// Step 4: a row of threshold, sensitivity and specificity for each smoothed resample.
///
/// # Errors
/// If there are too many subjects, and as for [`run_replicates`].
pub fn smoothed_bootstrap(sample: RankedSample<'_>, config: ResamplingConfig) -> Result<Vec<f64>> {
    let class_samples = split_classes(sample);
    let subject_count = class_samples[0].size + class_samples[1].size;
    if subject_count > MAX_SMOOTHED_SUBJECTS {
        return Err(ModelError::TooManySubjectsToSmooth {
            subject_count,
            limit: MAX_SMOOTHED_SUBJECTS,
        }
        .into());
    }
    let samplers = class_samples.each_ref().map(SmoothedSampler::new);
    run_replicates(config, REPLICATE_WIDTH, 100 * subject_count as usize, || {
        let mut resample = class_samples.each_ref().map(|&ClassSample { size, .. }| ClassSample {
            values: memory::allocate_zeroed(size as usize),
            counts: memory::allocate_filled(1.0, size as usize),
            size,
        });
        let samplers = &samplers;
        move |rng: &mut Rng, row: &mut [f64]| {
            for (sampler, class_sample) in samplers.iter().zip(&mut resample) {
                sampler.draw(rng, &mut class_sample.values);
            }
            let perfect =
                |threshold| OperatingPoint { threshold, sensitivity: 1.0, specificity: 1.0 };
            let point = find_separating_threshold(&resample)
                .map_or_else(|| estimate_smoothed_cutpoint(&resample), perfect);
            row.copy_from_slice(&[point.threshold, point.sensitivity, point.specificity]);
        }
    })
}

/// The standard deviation of the noise in a smoothed resample.
pub(super) fn select_noise_bandwidth(class_sample: &ClassSample) -> f64 {
    estimate_rule_of_thumb_scale(class_sample) * class_sample.size.powf(-0.2)
}

/// Samples from the Gaussian kernel estimate of one class.
struct SmoothedSampler {
    subjects: Vec<f64>,
    bandwidth: f64,
}

impl SmoothedSampler {
    fn new(class_sample: &ClassSample) -> Self {
        let scores = class_sample.values.iter().zip(&class_sample.counts);
        let mut subjects = memory::allocate_capacity(class_sample.size as usize);
        memory::extend(
            &mut subjects,
            scores.flat_map(|(&value, &count)| repeat_n(value, count as usize)),
        );
        Self { subjects, bandwidth: select_noise_bandwidth(class_sample) }
    }

    /// Fills `drawn` with a resample in ascending order.
    fn draw(&self, rng: &mut Rng, drawn: &mut [f64]) {
        for (index, value) in drawn.iter_mut().enumerate() {
            interruptible::check_iteration(index);
            let subject = self.subjects[rng.random_range(..self.subjects.len())];
            *value = subject + self.bandwidth * rng.sample::<f64, _>(StandardNormal);
        }
        // Integers sort faster than floats. The bit transform preserves order and is its own
        // inverse.
        let words: &mut [i64] = bytemuck::cast_slice_mut(drawn);
        let flip = |word: &mut i64| *word ^= (*word >> 63) & i64::MAX;
        words.iter_mut().for_each(flip);
        words.sort_unstable();
        words.iter_mut().for_each(flip);
    }
}
