//! The traits that a fit requires of a two-parameter curve, and their binormal implementations.

use super::boundary_cdf::BoundaryCdf;
use super::dual::Dual2;
use super::table::{Table, sum_counts};
use crate::estimators::interruptible;
use crate::estimators::smooth::{Binormal, Class, Model};
use crate::numeric::{normal, roots};
use crate::runtime::memory;

/// The class's normal deviate at `t`.
#[inline(always)]
pub fn compute_deviate(class: Class, [a, b, t]: [Dual2; 3]) -> Dual2 {
    if class == Class::Positive { b * t - a } else { t }
}

/// Two distributions with two parameters, as far as the likelihood requires.
pub trait BoundaryModel: Sync {
    fn from_parameters(parameters: [f64; 2]) -> Self;

    fn boundary_cdf(&self, class: Class, t: f64) -> BoundaryCdf;

    /// The CDF at the lower boundary of category `k`, which may be one past the last.
    #[inline(always)]
    fn lower_cdf(&self, class: Class, boundaries: &[f64], k: usize) -> BoundaryCdf {
        match k.checked_sub(1).and_then(|lower| boundaries.get(lower)) {
            Some(&t) => self.boundary_cdf(class, t),
            None => BoundaryCdf::at_infinity(f64::from(k > 0)),
        }
    }
}

/// A curve whose parameters are a and b.
pub trait Family: BoundaryModel + Model {
    /// The latent value with these two tail probabilities, which sum to 1; the smaller is used, for
    /// precision.
    fn invert_tails(&self, class: Class, below: f64, above: f64) -> f64;

    /// Starting boundaries at which the curve approximates the table's operating points.
    fn guess_boundaries(&self, table: &Table) -> Vec<f64> {
        let [negatives, positives] = table.totals();
        let weight = negatives / (negatives + positives);
        let weighted_quantile = |cdfs: [f64; 2]| {
            let [low, high] = Class::BOTH.map(|class| self.quantile(class, cdfs[class as usize]));
            weight * low + (1.0 - weight) * high
        };
        table.smoothed_cdfs().into_iter().map(weighted_quantile).collect()
    }

    /// The boundaries of `fine`, from those of `coarse`, which merges some of its categories.
    ///
    /// The probability of a merged category's majority class is divided in proportion to the
    /// counts. For a run of one class that is the exact maximum-likelihood solution.
    fn subdivide(&self, coarse: &Table, boundaries: &[f64], fine: &Table) -> Vec<f64> {
        let mut fine_boundaries = memory::allocate_capacity(fine.category_count());
        let (mut start, mut split_count) = (0, 0);
        for (k, &last_index) in coarse.last_indices.iter().enumerate() {
            let last = start
                + fine.last_indices[start..]
                    .iter()
                    .take_while(|&&index| index < last_index)
                    .count();
            if last > start {
                let [negatives, positives] = sum_counts(&fine.counts[start..=last]);
                let class = if negatives > positives { Class::Negative } else { Class::Positive };
                let [low, high] = [k, k + 1].map(|k| self.lower_cdf(class, boundaries, k));
                let (total, mut cumulative_count) = (negatives + positives, 0.0);
                let (interval, below, above) =
                    (low.interval_to(&high), low.tails().0, high.tails().1);
                let per_subject = interval.scaled / total;
                for counts in &fine.counts[start..last] {
                    interruptible::check_iteration(split_count);
                    split_count += 1;
                    cumulative_count += counts[0] + counts[1];
                    fine_boundaries.push(if interval.log_scale > 0.0 {
                        self.split_far_tail(class, boundaries, k, cumulative_count / total)
                    } else {
                        self.invert_tails(
                            class,
                            below + per_subject * cumulative_count,
                            above + per_subject * (total - cumulative_count),
                        )
                    });
                }
            }
            fine_boundaries.extend(boundaries.get(k));
            start = last + 1;
        }
        fine_boundaries
    }

    /// The latent value with `fraction` of category `k` below it, for tail probabilities that
    /// underflow.
    fn split_far_tail(&self, class: Class, boundaries: &[f64], k: usize, fraction: f64) -> f64 {
        let [low, high] = [k, k + 1].map(|k| self.lower_cdf(class, boundaries, k));
        let category = low.interval_to(&high);
        let residual = |t| {
            let lower_part = low.interval_to(&self.boundary_cdf(class, t));
            lower_part.scaled / category.scaled * (category.log_scale - lower_part.log_scale).exp()
                - fraction
        };
        // In a far tail each further standard deviation divides the probability by more than
        // exp(20).
        let bracket_width =
            2.0 * (self.invert_tails(class, 0.9, 0.1) - self.invert_tails(class, 0.1, 0.9));
        let from = if k > 0 { boundaries[k - 1] } else { boundaries[0] - bracket_width };
        roots::find_root(
            residual,
            from,
            boundaries.get(k).map_or(from + bracket_width, |&t| t),
            0.0,
        )
    }
}

impl BoundaryModel for Binormal {
    fn from_parameters([a, b]: [f64; 2]) -> Self {
        Self { a, b }
    }

    #[inline(always)]
    fn boundary_cdf(&self, class: Class, t: f64) -> BoundaryCdf {
        BoundaryCdf::normal(compute_deviate(class, Dual2::variables([self.a, self.b, t])))
    }
}

impl Family for Binormal {
    fn invert_tails(&self, class: Class, below: f64, above: f64) -> f64 {
        let z = if below < above { normal::quantile(below) } else { -normal::quantile(above) };
        if class == Class::Positive { (z + self.a) / self.b } else { z }
    }
}
