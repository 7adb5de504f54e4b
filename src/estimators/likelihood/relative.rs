//! The relative distribution: one class's scores as quantile ranks in the other class.

use super::{estimate_rule_of_thumb_scale, split_classes};
use crate::data::RankedSample;
use crate::estimators::interruptible;
use crate::estimators::smooth::ClassSample;
use crate::runtime::memory;

/// Ranks lie in [0, 1], so a smaller bandwidth would approach their rounding error.
pub const MIN_BANDWIDTH: f64 = 1e-12;

/// The distinct relative ranks of one class in ascending order, and the bandwidth to smooth them.
#[derive(Clone, Debug)]
pub struct RelativeDistribution {
    pub ranks: ClassSample,
    pub bandwidth: f64,
}

impl RelativeDistribution {
    /// The positive class relative to the negative.
    pub fn from_sample(sample: RankedSample<'_>) -> Self {
        let [reference, comparison] = split_classes(sample);
        Self::new(&reference, &comparison)
    }

    /// The rank of a subject of `comparison` is the empirical CDF of `reference` at its score.
    pub(super) fn new(reference: &ClassSample, comparison: &ClassSample) -> Self {
        interruptible::check_before_pass(reference.values.len() + comparison.values.len());
        let capacity = comparison.values.len().min(reference.values.len() + 1);
        let (mut values, mut counts) =
            (memory::allocate_zeroed(capacity + 1), memory::allocate_zeroed(capacity + 1));
        // A branchless merge: a data-dependent branch would be mispredicted half of the time.
        let (mut i, mut j, mut index, mut reference_count) = (0, 0, 0, 0.0);
        let (mut pending_count, inverse_size) = (0.0, reference.size.recip());
        while i < reference.values.len() && j < comparison.values.len() {
            let advances_reference = reference.values[i] <= comparison.values[j];
            let weight = f64::from(u8::from(advances_reference));
            (values[index], counts[index]) = (reference_count * inverse_size, pending_count);
            index += usize::from(advances_reference & (pending_count > 0.0));
            reference_count += weight * reference.counts[i];
            pending_count = (1.0 - weight) * (pending_count + comparison.counts[j]);
            (i, j) = (i + usize::from(advances_reference), j + usize::from(!advances_reference));
        }
        pending_count += comparison.counts[j..].iter().sum::<f64>();
        (values[index], counts[index]) = (reference_count / reference.size, pending_count);
        values.truncate(index + 1);
        counts.truncate(index + 1);

        let ranks = ClassSample { values, counts, size: comparison.size };
        // If all ranks are equal, use their resolution, `1 / reference.size`, as the scale.
        let scale = if index == 0 { inverse_size } else { estimate_rule_of_thumb_scale(&ranks) };
        Self { bandwidth: (scale / ranks.size.cbrt()).max(MIN_BANDWIDTH), ranks }
    }

    /// The distribution of one minus the ranks.
    pub(super) fn mirrored(mut self) -> Self {
        self.ranks.values.reverse();
        self.ranks.counts.reverse();
        self.ranks.values.iter_mut().for_each(|rank| *rank = 1.0 - *rank);
        self
    }
}
