//! Counts by class and category, and the ways in which categories are merged.

use crate::estimators::ModelError;
use crate::estimators::interruptible;
use crate::estimators::smooth::Class;
use crate::runtime::memory;

/// Two operating points are needed to identify a and b.
const MIN_CATEGORIES: usize = 3;
/// With more distinct scores than this, a marker counts as continuous.
pub const MAX_CATEGORIES: usize = 20;
/// The minimum number of groups into which continuous scores are pooled for inference.
const MIN_GROUPS: usize = 6;
/// The target minimum number of subjects of the smaller class per group.
const MIN_GROUP_SIZE: f64 = 5.0;

/// Occupied categories in ascending order.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The number of negatives and of positives in each.
    pub counts: Vec<[f64; 2]>,
    /// The index of the sample's highest score in each.
    pub last_indices: Vec<usize>,
}

impl Table {
    /// A category for each score with a nonzero count.
    pub fn new(negative: &[f64], positive: &[f64]) -> Self {
        interruptible::check_before_pass(negative.len());
        let scores = negative.iter().zip(positive).map(|(&n, &p)| [n, p]).zip(0..);
        let mut table = Self {
            counts: memory::allocate_capacity(negative.len()),
            last_indices: memory::allocate_capacity(negative.len()),
        };
        for (counts, index) in scores.filter(|([n, p], _)| n + p > 0.0) {
            table.counts.push(counts);
            table.last_indices.push(index);
        }
        table
    }

    pub fn category_count(&self) -> usize {
        self.counts.len()
    }

    pub fn totals(&self) -> [f64; 2] {
        sum_counts(&self.counts)
    }

    /// Merges each category into its predecessor where `joins` is true for its index.
    fn merge_adjacent(&self, joins: impl Fn(usize) -> bool) -> Self {
        interruptible::check_before_pass(self.category_count());
        let (mut merged, mut start) = (Self::default(), 0);
        for end in
            (1..=self.category_count()).filter(|&end| end == self.category_count() || !joins(end))
        {
            memory::push(&mut merged.counts, sum_counts(&self.counts[start..end]));
            memory::push(&mut merged.last_indices, self.last_indices[end - 1]);
            start = end;
        }
        merged
    }

    /// Merges adjacent categories that contain only the same class, which does not change the
    /// fitted curve (Metz, Herman & Shen 1998).
    pub fn merge_runs(&self) -> Self {
        let is_absent =
            |k: usize, class: usize| self.counts[k - 1][class] + self.counts[k][class] == 0.0;
        self.merge_adjacent(|k| is_absent(k, 0) || is_absent(k, 1))
    }

    /// At most `groups` groups of equally many adjacent categories. Every group of runs contains
    /// both classes.
    pub fn pool(&self, groups: usize) -> Self {
        let size = self.category_count();
        if size <= groups {
            return self.clone();
        }
        let groups = groups.min(size / 2);
        self.merge_adjacent(|k| k * groups / size == (k - 1) * groups / size)
    }

    /// From [`MIN_GROUPS`] to `max_groups` groups for inference, bounded by quantiles of the equal
    /// mixture of the two classes.
    ///
    /// Boundaries between runs depend on the adjacent labels, which inflates a test's size. They
    /// are used only if the quantile groups are degenerate.
    pub fn group_by_quantiles(&self, max_groups: usize) -> Self {
        let (totals, mut cumulative) = (self.totals(), 0.0);
        // With few subjects per group, standard errors are biased low.
        let groups =
            ((totals[0].min(totals[1]) / MIN_GROUP_SIZE) as usize).clamp(MIN_GROUPS, max_groups);
        let group = |counts: &[f64; 2]| {
            let proportion = 0.5 * (counts[0] / totals[0] + counts[1] / totals[1]);
            cumulative += proportion;
            ((cumulative - 0.5 * proportion) * groups as f64) as u8
        };
        let group = memory::collect(self.counts.iter().map(group));
        let quantile_groups = self.merge_adjacent(|k| group[k] == group[k - 1]);
        if quantile_groups.check_identifiable(false).is_ok() {
            quantile_groups
        } else {
            self.merge_runs().pool(groups)
        }
    }

    /// The table with the classes swapped and the order reversed, which has the same AUC.
    pub fn mirrored(&self) -> Self {
        let counts = self.counts.iter().rev().map(|&[negative, positive]| [positive, negative]);
        Self {
            counts: memory::collect(counts),
            last_indices: memory::collect(0..self.category_count()),
        }
    }

    /// The lowest and the highest category of a class that is present.
    pub fn range(&self, class: Class) -> (usize, usize) {
        let has_class = |counts: &[f64; 2]| counts[class as usize] > 0.0;
        let lowest = self.counts.iter().position(has_class).unwrap_or(0);
        (lowest, self.counts.iter().rposition(has_class).unwrap_or(0))
    }

    /// Each class's empirical CDF at each boundary. A pseudocount of 1/2, divided among the
    /// categories, keeps it strictly increasing and inside (0, 1).
    pub fn smoothed_cdfs(&self) -> Vec<[f64; 2]> {
        let (totals, pseudocount) = (self.totals(), 0.5 / self.category_count() as f64);
        let accumulate = |cdfs: &mut [f64; 2], counts: &[f64; 2]| {
            *cdfs = [0, 1].map(|c| cdfs[c] + (counts[c] + pseudocount) / (totals[c] + 0.5));
            Some(*cdfs)
        };
        self.counts[..self.category_count() - 1].iter().scan([0.0; 2], accumulate).collect()
    }

    /// Checks that the likelihood has a maximum at finite parameters.
    ///
    /// The likelihood tends to zero at the boundary of the parameter space, unless all operating
    /// points lie on a limiting curve, which then fits them exactly. The binormal limits are a
    /// horizontal or vertical line joined to the sides of the unit square; the proper limit is the
    /// perfect curve.
    ///
    /// # Errors
    /// If a class is absent, there are too few categories, or the data are degenerate.
    pub fn check_identifiable(&self, proper: bool) -> Result<(), ModelError> {
        if let Some(class) = Class::BOTH
            .into_iter()
            .zip(self.totals())
            .find_map(|(class, total)| (total == 0.0).then_some(class))
        {
            return Err(ModelError::TooFewSubjects { class });
        }
        let category_count = self.category_count();
        if category_count < MIN_CATEGORIES {
            return Err(ModelError::TooFewCategories { category_count, limit: MIN_CATEGORIES });
        }
        let [negative, positive] = Class::BOTH.map(|class| self.range(class));
        if negative.1 <= positive.0 {
            return Err(ModelError::SeparatedRatings);
        }
        for (class, (low, high)) in [(Class::Positive, negative), (Class::Negative, positive)] {
            if !proper && (low + 1..high).all(|k| self.counts[k][class as usize] == 0.0) {
                return Err(ModelError::NoInteriorRating { class });
            }
        }
        Ok(())
    }
}

pub fn sum_counts(counts: &[[f64; 2]]) -> [f64; 2] {
    counts.iter().fold([0.0; 2], |[n, p], counts| [n + counts[0], p + counts[1]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_runs_skip_empty_scores_and_keep_ties_separate() {
        let runs =
            Table::new(&[2., 0., 1., 1., 1., 0., 0.], &[0., 0., 0., 1., 1., 3., 1.]).merge_runs();
        assert_eq!(runs.counts, [[3., 0.], [1., 1.], [1., 1.], [0., 4.]]);
        assert_eq!(runs.last_indices, [2, 3, 4, 6]);
    }

    #[test]
    fn test_pooled_runs_contain_both_classes() {
        for size in 21..90 {
            let class = |c| (0..size).map(|k| f64::from(k % 2 == c)).collect::<Vec<_>>();
            let pooled = Table::new(&class(0), &class(1)).pool(20);
            assert!(
                pooled.category_count() <= 20 && pooled.counts.iter().flatten().all(|&n| n > 0.0)
            );
            assert_eq!(pooled.totals().iter().sum::<f64>(), f64::from(size));
        }
    }
}
