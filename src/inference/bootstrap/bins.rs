//! The bootstrap of a cut-point on bins of scores, whose cost does not grow with the sample.
//!
//! A resample selects among the boundaries of the bins. Their spacing is proportional to their
//! distance from the sample's cut-point, so it is small relative to the sampling error at any
//! sample size and for any design.

use super::groups::bootstrap_groups;
use super::{ClassWeights, bootstrap_counts};
use crate::Result;
use crate::data::{Design, RankedSample};
use crate::estimators::Estimator;
use crate::estimators::empirical::{EmpiricalCurve, find_midpoint};
use crate::inference::resampling::ResamplingConfig;
use crate::numeric::sums;
use crate::runtime::interrupt;
use crate::statistic::{Criterion, Statistic};

/// The spacing of the boundaries over their distance from the center. Distances are sums of the
/// changes in both rates.
pub const RELATIVE_SPACING: f64 = 0.08;
/// Limits the spacing, so that a second peak of the objective is resolved too.
pub const MAX_SPACING: f64 = 1.0 / 32.0;

/// A partition of a sample's scores into a few hundred ranges.
#[derive(Clone, Debug)]
pub struct Bins {
    /// The index of each bin's first score, followed by the number of scores.
    pub offsets: Vec<usize>,
    pub min_values: Vec<f64>,
    pub max_values: Vec<f64>,
    pub weights: ClassWeights,
}

impl Bins {
    /// `offsets` increase strictly from 0 to the number of scores.
    pub fn new(sample: RankedSample<'_>, offsets: Vec<usize>) -> Self {
        let ranges = || offsets.array_windows().map(|&[start, end]| start..end);
        Self {
            min_values: ranges().map(|range| sample.values[range.start]).collect(),
            max_values: ranges().map(|range| sample.values[range.end - 1]).collect(),
            weights: [sample.negative, sample.positive]
                .map(|weights| ranges().map(|range| sums::sum(&weights[range])).collect()),
            offsets,
        }
    }

    /// Divides the curve into segments that lengthen away from the point `center`, and puts a
    /// boundary at the best point of each.
    pub fn around_point(sample: RankedSample<'_>, criterion: Criterion, center: usize) -> Self {
        let len = sample.values.len();
        let classes = [sample.negative, sample.positive];
        let scales = classes.map(|weights| sums::sum(weights).recip());
        let origin = sums::sum(&classes[0][..center]) * scales[0]
            + sums::sum(&classes[1][..center]) * scales[1];
        // A score of minus infinity needs its own bin, since no threshold is below it.
        let mut offsets = vec![0, 1, center, len];
        let (mut below, mut segment_end) = ([0.0; 2], f64::NEG_INFINITY);
        let (mut best_point, mut best_key) = (0, (0.0, 0.0));
        interrupt::for_each_index(len, |index| {
            below = [0, 1].map(|class| below[class] + classes[class][index]);
            let [specificity, fnr] = [0, 1].map(|class| below[class] * scales[class]);
            // Youden's index ranks the points that violate a constraint.
            let key = (criterion.compute_objective(1.0 - fnr, specificity), specificity - fnr);
            let position = specificity + fnr;
            let starts_segment = position > segment_end;
            if starts_segment {
                offsets.push(best_point);
                let spacing = RELATIVE_SPACING * (position - origin).abs();
                segment_end = position + spacing.max(0.5 / len as f64).min(MAX_SPACING);
            }
            if starts_segment || key > best_key {
                (best_point, best_key) = (index + 1, key);
            }
        });
        offsets.push(best_point);
        offsets.sort_unstable();
        offsets.dedup();
        Self::new(sample, offsets)
    }

    /// Each bin as one score.
    pub fn as_sample(&self) -> RankedSample<'_> {
        let [negative, positive] = &self.weights;
        RankedSample { values: &self.max_values, negative, positive }
    }

    /// The bootstrap of the empirical cut-point, with the replicates of [`bootstrap_counts`].
    ///
    /// `rows` are the design and each row's score index, for a sample with weights or clusters.
    ///
    /// # Errors
    /// As for [`bootstrap_counts`].
    pub fn bootstrap_cutpoint(
        sample: RankedSample<'_>,
        rows: Option<(Design<'_>, &[u32])>,
        criterion: Criterion,
        config: ResamplingConfig,
    ) -> Result<Vec<f64>> {
        let center = EmpiricalCurve::new(sample).find_optimum(criterion).point;
        let (bins, statistic) =
            (Self::around_point(sample, criterion, center), Statistic::Cutpoint(criterion));
        match rows {
            None => bootstrap_counts(bins.as_sample(), &bins, &statistic, config),
            Some(rows) => bootstrap_groups(rows, &bins, &statistic, config),
        }
    }
}

impl Estimator for Bins {
    /// The empirical cut-point of a resample of [`Self::as_sample`].
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        statistic.evaluate(&EmpiricalCurve::new(sample), out);
        // Move the threshold to the gap between the occupied bins on either side of it.
        let point = self.max_values.partition_point(|&value| value <= out[0]);
        let is_occupied = |&bin: &usize| sample.negative[bin] + sample.positive[bin] > 0.0;
        if let Some(below) = (0..point).rfind(is_occupied)
            && let Some(above) = (point..sample.values.len()).find(is_occupied)
        {
            out[0] = find_midpoint(self.max_values[below], self.min_values[above]);
        }
        Ok(())
    }
}
