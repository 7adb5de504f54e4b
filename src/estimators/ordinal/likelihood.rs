//! The two multinomial likelihoods of a table, with their score and information.

use nalgebra::{Matrix2, Vector2};

use super::bordered::{BorderedSystem, Row};
use super::boundary_cdf::BoundaryCdf;
use super::family::BoundaryModel;
use super::table::Table;
use crate::estimators::smooth::Class;
use crate::runtime::{memory, parallel};

/// Boundaries are summed in blocks of this many, whatever the number of threads.
const BLOCK_SIZE: usize = 2048;
/// The approximate cost of one boundary, in nanoseconds.
const BOUNDARY_COST: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Information {
    Expected,
    Observed,
}

/// One class in one category, whose probability is `p`.
struct CategoryTerm {
    count: f64,
    /// The count, or its expectation.
    weight: f64,
    /// The derivatives of `ln p` in the `offset` of the lower boundary (negated) and of the upper
    /// boundary.
    log_derivatives: [f64; 2],
    /// The derivative of `ln p` in (a, b).
    gradient: Vector2<f64>,
}

#[derive(Default)]
struct Sums {
    log_likelihood: f64,
    score: Vector2<f64>,
    corner: Matrix2<f64>,
}

pub struct Likelihood<'a> {
    table: &'a Table,
    totals: [f64; 2],
    information: Information,
}

impl<'a> Likelihood<'a> {
    pub fn new(table: &'a Table, information: Information) -> Self {
        Self { table, totals: table.totals(), information }
    }

    /// Fills `system` and returns the log likelihood, which is not finite outside the model.
    pub fn evaluate<F: BoundaryModel>(
        &self,
        parameters: &[f64],
        system: &mut BorderedSystem,
    ) -> f64 {
        let (curve, boundaries) =
            (F::from_parameters([parameters[0], parameters[1]]), &parameters[2..]);
        let missing_count = boundaries.len().saturating_sub(system.rows.len());
        memory::reserve(&mut system.rows, missing_count);
        system.rows.resize(boundaries.len(), Row::default());
        let blocks = system.rows.chunks_mut(BLOCK_SIZE).enumerate();
        let parts = parallel::map(blocks, BOUNDARY_COST * boundaries.len(), |(index, rows)| {
            let mut sums = Sums::default();
            rows.fill(Row::default());
            self.add_class(
                &curve,
                Class::Negative,
                boundaries,
                index * BLOCK_SIZE,
                rows,
                &mut sums,
            );
            self.add_class(
                &curve,
                Class::Positive,
                boundaries,
                index * BLOCK_SIZE,
                rows,
                &mut sums,
            );
            sums
        });
        system.score = parts.iter().map(|part| part.score).sum();
        system.corner = parts.iter().map(|part| part.corner).sum();
        parts.iter().map(|part| part.log_likelihood).sum()
    }

    /// Adds one class's terms for the boundaries from `first` on, and the categories above them.
    #[inline(always)]
    fn add_class(
        &self,
        curve: &impl BoundaryModel,
        class: Class,
        boundaries: &[f64],
        first: usize,
        rows: &mut [Row],
        sums: &mut Sums,
    ) {
        let observed = f64::from(self.information == Information::Observed);
        let mut lower = curve.lower_cdf(class, boundaries, first);
        let mut current = curve.lower_cdf(class, boundaries, first + 1);
        // The category below the first boundary belongs to the preceding block, if there is one.
        let first_sums = if first == 0 { &mut *sums } else { &mut Sums::default() };
        let mut term_below = self.add_category(class, first, &lower, &current, first_sums);
        for (k, row) in (first + 1..).zip(rows) {
            let upper = curve.lower_cdf(class, boundaries, k + 1);
            let term_above = self.add_category(class, k, &current, &upper, sums);
            let (density, hessian) = (current.offset.gradient[2], current.offset.hessian);
            let cdf_score = term_below.count * term_below.log_derivatives[1]
                - term_above.count * term_above.log_derivatives[0];
            let (slope_below, slope_above) =
                (term_below.log_derivatives[1] * density, term_above.log_derivatives[0] * density);
            let hessian_weight = observed * cdf_score;
            row.score += cdf_score * density;
            row.diagonal += term_below.weight * slope_below * slope_below
                + term_above.weight * slope_above * slope_above
                - hessian_weight * hessian[2][2];
            row.previous -= term_below.weight
                * slope_below
                * (term_below.log_derivatives[0] * lower.offset.gradient[2]);
            row.border += term_below.weight * slope_below * term_below.gradient
                - term_above.weight * slope_above * term_above.gradient
                - hessian_weight * Vector2::new(hessian[2][0], hessian[2][1]);
            sums.corner -= hessian_weight * Matrix2::from_fn(|i, j| hessian[i][j]);
            (lower, current, term_below) = (current, upper, term_above);
        }
    }

    #[inline(always)]
    fn add_category(
        &self,
        class: Class,
        k: usize,
        low: &BoundaryCdf,
        high: &BoundaryCdf,
        sums: &mut Sums,
    ) -> CategoryTerm {
        let (count, interval) = (self.table.counts[k][class as usize], low.interval_to(high));
        if count > 0.0 {
            sums.log_likelihood += count * (interval.scaled.ln() - interval.log_scale);
        }
        let weight = match self.information {
            Information::Observed => count,
            Information::Expected => self.totals[class as usize] * interval.probability(),
        };
        let inverse = if interval.scaled > 0.0 { interval.scaled.recip() } else { 0.0 };
        let log_derivatives = interval.factors.map(|factor| factor * inverse);
        let gradient = Vector2::from_fn(|i, _| {
            log_derivatives[1] * high.offset.gradient[i]
                - log_derivatives[0] * low.offset.gradient[i]
        });
        sums.score += count * gradient;
        sums.corner += weight * gradient * gradient.transpose();
        CategoryTerm { count, weight, log_derivatives, gradient }
    }
}
