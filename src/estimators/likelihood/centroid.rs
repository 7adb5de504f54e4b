//! A narrower bootstrap interval for the Youden threshold. The method is this library's own.
//!
//! The maximizer of `J(c) = F0(c) - F1(c)` varies widely between resamples. The centroid of the
//! *peak region*, the area between `J` and a level just below its maximum, varies far less. It is
//! computed on the logit of the pooled rank, so it depends only on the order of the scores. The
//! region's depth, and with it the bias from a skewed peak, shrinks as `n^(-1/2)`.

use rand::RngExt;
use rand_distr::{Beta, Distribution};

use super::REPLICATE_WIDTH;
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::interruptible;
use crate::estimators::smooth::compute_cumulative_counts;
use crate::inference::multinomial::MultinomialSampler;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::numeric::sums;
use crate::runtime::memory;

/// The depth of the peak region in units of `sqrt((1 / n0 + 1 / n1) (1.05 - J^2))`, chosen by
/// simulation.
const PEAK_REGION_DEPTH: f64 = 1.4;
/// The distance from the centroid to the maximizer of a maximally skewed peak, in standard
/// deviations of the peak region; chosen by simulation.
const MAX_SKEW_CORRECTION: f64 = 0.55;

/// A row for each resample: the centroid, and a draw of the sensitivity and specificity there.
///
/// # Errors
/// As for [`run_replicates`].
pub fn centroid_bootstrap(sample: RankedSample<'_>, config: ResamplingConfig) -> Result<Vec<f64>> {
    let counts = [sample.negative, sample.positive];
    let samplers = counts.map(|class| MultinomialSampler::new(class.iter().copied().enumerate()));
    let below = counts.map(compute_cumulative_counts);
    let sizes = below.each_ref().map(|totals| totals[totals.len() - 1]);
    let correction = YoudenProfile::new(sample).compute_skew_correction();
    let cost = samplers[0].cost() + samplers[1].cost() + 10 * sample.values.len();
    run_replicates(config, REPLICATE_WIDTH, cost, || {
        let mut counts = counts.map(|class| memory::allocate_zeroed(class.len()));
        let mut profile = YoudenProfile::with_capacity(sample.values.len(), sizes);
        let (samplers, below) = (&samplers, &below);
        move |rng: &mut Rng, row: &mut [f64]| {
            for (sampler, counts) in samplers.iter().zip(&mut counts) {
                interruptible::check_before_pass(counts.len());
                counts.fill(0.0);
                sampler.draw(rng, counts);
            }
            profile.update(RankedSample { negative: &counts[0], positive: &counts[1], ..sample });
            // The true skew is unknown, so the correction is applied to a random half of the
            // resamples.
            let threshold = profile.compute_centroid(if rng.random() { correction } else { 0.0 });
            // Evaluate the rates on the original sample, which did not select this threshold. That
            // removes the upward bias of a maximum.
            let point = draw_operating_point(rng, sample.values, threshold);
            let sensitivity = draw_rate(rng, sizes[1] - below[1][point], sizes[1]);
            let specificity = draw_rate(rng, below[0][point], sizes[0]);
            row.copy_from_slice(&[threshold, sensitivity, specificity]);
        }
    })
}

/// Moves the percentile limits of the threshold outward by a fraction of one subject's rank.
///
/// No resample extends beyond a class's extreme score, but the optimal threshold of an accurate
/// marker often does, especially when that class is small.
pub fn widen_interval(sample: RankedSample<'_>, low: f64, high: f64) -> (f64, f64) {
    let profile = YoudenProfile::new(sample);
    let [n0, n1] = profile.sizes;
    let (values, ranks) = (&profile.values[..profile.length], &profile.ranks[..profile.length]);
    let shift_limit = |limit, rank_offset| {
        interpolate(ranks, values, interpolate(values, ranks, limit) + rank_offset)
    };
    let margin =
        |size: f64, other_size: f64| 0.5 / size * (other_size / (size + other_size)).powi(2);
    (shift_limit(low, -margin(n1, n0)), shift_limit(high, margin(n0, n1)))
}

/// Linear interpolation through the points (`from`, `to`) at `x`, constant beyond the endpoints.
fn interpolate(from: &[f64], to: &[f64], x: f64) -> f64 {
    match from.partition_point(|&knot| knot <= x) {
        0 => to[0],
        i if i == from.len() => to[i - 1],
        i => to[i - 1] + (x - from[i - 1]) / (from[i] - from[i - 1]) * (to[i] - to[i - 1]),
    }
}

/// Draws one of the two operating points whose midpoint thresholds enclose `threshold`, with linear
/// interpolation weights, and returns the number of scores below it. With tied scores, nearly
/// optimal points are then drawn too.
fn draw_operating_point(rng: &mut Rng, values: &[f64], threshold: f64) -> usize {
    let point = values.partition_point(|&value| value <= threshold);
    let Some(&[below, above]) = values.get(point.wrapping_sub(1)..=point) else { return point };
    let position = (threshold - below) / (above - below) + rng.random_range(-0.5..0.5);
    point + usize::from(position > 1.0) - usize::from(position < 0.0)
}

/// A draw from the distribution whose quantiles are the mid-P limits of a binomial proportion.
fn draw_rate(rng: &mut Rng, successes: f64, trials: f64) -> f64 {
    let alpha = successes + f64::from(u8::from(rng.random::<bool>()));
    // A shape of zero puts the whole distribution on 0 or 1.
    Beta::new(alpha, trials + 1.0 - alpha).map_or(successes / trials, |beta| beta.sample(rng))
}

/// `J` at each observed score of a sample.
struct YoudenProfile {
    values: Vec<f64>,
    /// The mid-rank of each score in (0, 1), with equal weight for both classes.
    ranks: Vec<f64>,
    /// `J` for thresholds between each score and the next.
    youden_indices: Vec<f64>,
    length: usize,
    max_youden: f64,
    sizes: [f64; 2],
}

impl YoudenProfile {
    fn with_capacity(capacity: usize, sizes: [f64; 2]) -> Self {
        let [values, ranks, youden_indices] =
            std::array::from_fn(|_| memory::allocate_zeroed(capacity));
        Self { values, ranks, youden_indices, length: 0, max_youden: 0.0, sizes }
    }

    fn new(sample: RankedSample<'_>) -> Self {
        let sizes = [sample.negative, sample.positive].map(sums::sum);
        let mut profile = Self::with_capacity(sample.values.len(), sizes);
        profile.update(sample);
        profile
    }

    fn update(&mut self, sample: RankedSample<'_>) {
        interruptible::check_before_pass(sample.values.len());
        let [inverse_n0, inverse_n1] = self.sizes.map(f64::recip);
        let (mut negatives, mut positives, mut previous_sum) = (0.0, 0.0, 0.0);
        let (mut length, mut max_youden) = (0, 0.0);
        let scores = sample.values.iter().zip(sample.negative).zip(sample.positive);
        // Branchless compaction: write every score, and advance only past those with a nonzero
        // count.
        for ((&value, &negative), &positive) in scores {
            (negatives, positives) = (negatives + negative, positives + positive);
            let (f0, f1) = (negatives * inverse_n0, positives * inverse_n1);
            self.values[length] = value;
            self.ranks[length] = 0.25 * (previous_sum + f0 + f1);
            self.youden_indices[length] = f0 - f1;
            max_youden = if f0 - f1 > max_youden { f0 - f1 } else { max_youden };
            previous_sum = f0 + f1;
            length += usize::from(negative + positive > 0.0);
        }
        (self.length, self.max_youden) = (length, max_youden);
    }

    #[inline]
    fn logit(&self, index: usize) -> f64 {
        (self.ranks[index] / (1.0 - self.ranks[index])).ln()
    }

    /// Calls `visit` with the index, area and midpoint (on the logit of the ranks) of each interval
    /// between scores in the peak region.
    #[inline(always)]
    fn for_each_peak_interval(&self, mut visit: impl FnMut(usize, f64, f64)) {
        let [n0, n1] = self.sizes;
        let standard_error =
            ((n0.recip() + n1.recip()) * (1.05 - self.max_youden * self.max_youden)).sqrt();
        // For a weak marker reduce the depth, or the region would span the whole curve.
        let region_level =
            self.max_youden - PEAK_REGION_DEPTH * standard_error * (2.0 * self.max_youden).min(1.0);
        let mut cached_logit = (usize::MAX, 0.0);
        for (index, &youden_index) in self.youden_indices[..self.length - 1].iter().enumerate() {
            if youden_index > region_level {
                let left = if cached_logit.0 == index { cached_logit.1 } else { self.logit(index) };
                let right = self.logit(index + 1);
                visit(index, (youden_index - region_level) * (right - left), 0.5 * (left + right));
                cached_logit = (index + 1, right);
            }
        }
    }

    /// The threshold `correction` above the centroid; the largest score if no threshold has
    /// `J > 0`.
    fn compute_centroid(&self, correction: f64) -> f64 {
        let (mut area, mut moment) = (0.0, 0.0);
        self.for_each_peak_interval(|_, interval_area, midpoint| {
            (area, moment) = (area + interval_area, moment + interval_area * midpoint);
        });
        let values = &self.values[..self.length];
        if area == 0.0 {
            return values[self.length - 1];
        }
        let center = moment / area + correction;
        let rank = (1.0 + (-center).exp()).recip();
        let right = self.ranks[..self.length].partition_point(|&mid_rank| mid_rank <= rank);
        let right = right.clamp(1, self.length - 1);
        interpolate(&[self.logit(right - 1), self.logit(right)], &values[right - 1..=right], center)
    }

    /// The expected distance from the centroid up to the maximizer.
    ///
    /// The class with the higher error rate has the larger variance. It flattens the peak on the
    /// side of the other class, which shifts the centroid to that side.
    fn compute_skew_correction(&self) -> f64 {
        let (mut area, mut moment, mut square, mut error_sum, mut error_difference) =
            (0.0, 0.0, 0.0, 0.0, 0.0);
        self.for_each_peak_interval(|index, interval_area, midpoint| {
            area += interval_area;
            moment += interval_area * midpoint;
            square += interval_area * midpoint * midpoint;
            // The sum and the difference of the false-negative and false-positive rates.
            error_sum += interval_area * (1.0 - self.youden_indices[index]);
            error_difference += interval_area * (self.ranks[index] + self.ranks[index + 1] - 1.0);
        });
        if area == 0.0 {
            return 0.0;
        }
        let sd = (square / area - (moment / area).powi(2)).max(0.0).sqrt();
        let [n0, n1] = self.sizes;
        MAX_SKEW_CORRECTION * sd * error_difference / (error_sum + area * (n0.recip() + n1.recip()))
    }
}
