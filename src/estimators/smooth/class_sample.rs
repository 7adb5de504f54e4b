//! The scores of one class, and their summary statistics.

use super::Class;
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::ModelError;
use crate::estimators::interruptible;
use crate::numeric::sums;
use crate::runtime::memory;

/// One class's distinct oriented scores in ascending order, with the number of subjects at each.
#[derive(Clone, Debug)]
pub struct ClassSample {
    pub values: Vec<f64>,
    pub counts: Vec<f64>,
    pub size: f64,
}

impl ClassSample {
    /// The `values` whose `counts` are positive.
    #[inline]
    pub fn from_counts(values: &[f64], counts: &[f64]) -> Self {
        interruptible::check_before_pass(values.len());
        let len = counts.iter().filter(|&&count| count > 0.0).count();
        let mut kept_values = memory::allocate_zeroed(len + 1);
        let mut kept_counts = memory::allocate_zeroed(len + 1);
        // Branchless compaction: write every score, and advance only past a positive count.
        let mut index = 0;
        for (&value, &count) in values.iter().zip(counts) {
            (kept_values[index], kept_counts[index]) = (value, count);
            index += usize::from(count > 0.0);
        }
        kept_values.truncate(len);
        kept_counts.truncate(len);
        Self { values: kept_values, size: sums::sum(&kept_counts), counts: kept_counts }
    }

    /// One class of `sample`, validated for a continuous model.
    ///
    /// # Errors
    /// If the class has an infinite score or range, or fewer than two distinct scores.
    pub fn new(sample: RankedSample<'_>, class: Class) -> Result<Self> {
        let counts = [sample.negative, sample.positive][class as usize];
        let class_sample = Self::from_counts(sample.values, counts);
        let error = match class_sample.values[..] {
            [min, .., max] if (max - min).is_finite() => return Ok(class_sample),
            [min, .., max] if min.is_finite() && max.is_finite() => {
                ModelError::RangeOverflow { class }
            }
            [_, .., _] => ModelError::InfiniteScore { class },
            _ if class_sample.size < 2.0 => ModelError::TooFewSubjects { class },
            _ => ModelError::ConstantScores { class },
        };
        Err(error.into())
    }

    /// # Errors
    /// As [`Self::new`].
    pub fn from_both_classes(sample: RankedSample<'_>) -> Result<[Self; 2]> {
        Ok([Self::new(sample, Class::Negative)?, Self::new(sample, Class::Positive)?])
    }

    /// The minimum and maximum score.
    pub fn range(&self) -> (f64, f64) {
        (self.values[0], self.values[self.values.len() - 1])
    }

    /// The mean of `f(value)` over the subjects.
    #[inline]
    pub fn mean_by(&self, f: impl Fn(f64) -> f64) -> f64 {
        interruptible::check_before_pass(self.values.len());
        sums::sum_pairs(
            &self.values,
            &self.counts,
            #[inline(always)]
            |x, count| count * f(x),
        ) / self.size
    }

    /// The mean, and the standard deviation with `n - 1` in the denominator.
    pub fn mean_and_sd(&self) -> (f64, f64) {
        // Dividing by the range prevents overflow and underflow of the squares.
        let (low, high) = self.range();
        let (origin, scale) = (self.values[self.values.len() / 2], high - low);
        let mean = self.mean_by(|x| (x - origin) / scale);
        let variance = self.mean_by(|x| ((x - origin) / scale - mean).powi(2));
        (origin + scale * mean, scale * (variance * self.size / (self.size - 1.0)).sqrt())
    }

    /// The sample quantile, linear between order statistics (type 7 of Hyndman & Fan 1996).
    pub fn quantile(&self, p: f64) -> f64 {
        let position = p * (self.size - 1.0);
        // Without ties the cumulative count equals the index, so the scan can start at `position`.
        let start = if self.size == self.values.len() as f64 { position as usize } else { 0 };
        let mut cumulative_count = start as f64;
        for ([value, next], count) in
            self.values[start..].array_windows().zip(&self.counts[start..])
        {
            cumulative_count += count;
            if position < cumulative_count {
                return value + (position - (cumulative_count - 1.0)).max(0.0) * (next - value);
            }
        }
        self.range().1
    }
}

/// The total count below each score, followed by the overall total.
pub fn compute_cumulative_counts(counts: &[f64]) -> Vec<f64> {
    let (mut totals, mut total) = (memory::allocate_capacity(counts.len() + 1), 0.0);
    totals.push(total);
    totals.extend(counts.iter().map(|count| {
        total += count;
        total
    }));
    totals
}
