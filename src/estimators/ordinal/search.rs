//! Maximization of the likelihood of one table, and its starting values.

use nalgebra::Matrix2;

use super::bordered::BorderedSystem;
use super::family::{BoundaryModel, Family};
use super::likelihood::{Information, Likelihood};
use super::newton::{self, NewtonStep, OptimizeResult};
use super::table::Table;
use crate::estimators::interruptible::CHECK_PERIOD;
use crate::estimators::smooth::Binormal;
use crate::numeric::normal;
use crate::runtime::{check_interrupt, memory};

/// A table with more runs is first fitted in pooled form.
pub const MAX_UNPOOLED_RUNS: usize = 128;
/// The factor by which pooling reduces the number of categories.
const POOLING_FACTOR: usize = 16;

/// The log likelihood of one table, as the objective of Newton's method.
pub struct Objective<'a> {
    likelihood: Likelihood<'a>,
    system: BorderedSystem,
    /// The number of likelihood evaluations so far.
    pub evaluation_count: usize,
}

impl<'a> Objective<'a> {
    pub fn new(table: &'a Table) -> Self {
        let likelihood = Likelihood::new(table, Information::Observed);
        Self { likelihood, system: BorderedSystem::default(), evaluation_count: 0 }
    }

    /// The profile information of the two curve parameters at the last evaluated point.
    pub fn curve_information(&self) -> Matrix2<f64> {
        self.system.corner
    }

    /// Writes the Newton step from `point`, or returns `None` if `point` is outside the parameter
    /// space.
    pub fn evaluate<E: BoundaryModel>(
        &mut self,
        point: &[f64],
        fix_first: bool,
        step: &mut [f64],
    ) -> Option<NewtonStep> {
        self.evaluation_count += 1;
        if self.evaluation_count * point.len() % CHECK_PERIOD < point.len() {
            check_interrupt();
        }
        if !point[2..].is_sorted_by(|low, high| low < high) {
            return None;
        }
        let log_likelihood = self.likelihood.evaluate::<E>(point, &mut self.system);
        let (decrement, is_definite) = self.system.solve(fix_first, step);
        newton::clip_step(step, |i| newton::max_location_step(point[i]));
        (log_likelihood + decrement).is_finite().then_some(NewtonStep {
            log_likelihood,
            decrement,
            is_definite,
        })
    }

    /// [`Self::evaluate`] for the conventional model, with a step that keeps b positive.
    pub fn evaluate_binormal(&mut self, point: &[f64], step: &mut [f64]) -> Option<NewtonStep> {
        let newton_step = self.evaluate::<Binormal>(point, false, step);
        newton::clip_step(step, |i| {
            if i == 1 { newton::max_scale_step(point[1]) } else { f64::INFINITY }
        });
        newton_step
    }
}

/// The conventional binormal fit to runs that are not degenerate.
pub fn fit_binormal(runs: &Table) -> OptimizeResult {
    let start = if let Some(pooled) = pool_if_large(runs) {
        refine_parameters::<Binormal>(&pooled, &fit_binormal(&pooled).parameters, runs)
    } else {
        let (a, b) = fit_deviate_line(runs);
        guess_parameters::<Binormal>(runs, a, b)
    };
    // On the scale of the class with the smaller variance the boundaries are nearly independent of
    // b, so Newton's method converges faster.
    let result = if start[1] > 1.0 {
        let result = maximize_binormal(&runs.mirrored(), mirror_parameters(&start));
        OptimizeResult { parameters: mirror_parameters(&result.parameters), ..result }
    } else {
        maximize_binormal(runs, start)
    };
    // Restart from the chance line, where no subject's probability underflows.
    if result.converged {
        result
    } else {
        maximize_binormal(runs, fit_chance_line(runs).parameters)
    }
}

fn maximize_binormal(runs: &Table, start: Vec<f64>) -> OptimizeResult {
    let mut objective = Objective::new(runs);
    newton::maximize(start, |point, step| objective.evaluate_binormal(point, step))
}

/// The parameter vector of a curve's two parameters and its boundaries.
pub fn join_parameters(curve: [f64; 2], boundaries: impl IntoIterator<Item = f64>) -> Vec<f64> {
    memory::collect(curve.into_iter().chain(boundaries))
}

/// The same fit to the [mirrored](Table::mirrored) table.
fn mirror_parameters(parameters: &[f64]) -> Vec<f64> {
    let (a, b) = (parameters[0], parameters[1]);
    let boundaries = parameters[2..].iter().rev().map(|t| a - b * t);
    join_parameters([a / b, b.recip()], boundaries)
}

/// Starting parameters for a given curve, with boundaries near the table's operating points.
pub fn guess_parameters<F: Family>(table: &Table, a: f64, b: f64) -> Vec<f64> {
    join_parameters([a, b], F::from_parameters([a, b]).guess_boundaries(table))
}

/// The parameters of `fine` from those of `coarse`, which merges some of its categories.
pub fn refine_parameters<F: Family>(coarse: &Table, parameters: &[f64], fine: &Table) -> Vec<f64> {
    let curve = [parameters[0], parameters[1]];
    join_parameters(curve, F::from_parameters(curve).subdivide(coarse, &parameters[2..], fine))
}

/// A pooled copy of a large table, whose fit provides the starting values.
pub fn pool_if_large(runs: &Table) -> Option<Table> {
    (runs.category_count() > MAX_UNPOOLED_RUNS)
        .then(|| runs.pool((runs.category_count() / POOLING_FACTOR).max(MAX_UNPOOLED_RUNS / 2)))
}

/// The line through the normal deviates of the operating points, by weighted geometric-mean
/// regression, whose slope is always positive.
pub fn fit_deviate_line(table: &Table) -> (f64, f64) {
    let points = table.smoothed_cdfs().into_iter().map(|cdfs| {
        let [x, y] = cdfs.map(normal::quantile);
        (x, y, normal::pdf(x).min(normal::pdf(y)))
    });
    let points: Vec<_> = points.collect();
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        let total =
            |weighted: &dyn Fn(&(f64, f64, f64)) -> f64| points.iter().map(weighted).sum::<f64>();
        total(&|&(x, y, weight)| weight * term(x, y)) / total(&|point| point.2)
    };
    let center = (mean(&|x, _| x), mean(&|_, y| y));
    let b = (mean(&|_, y| (y - center.1).powi(2)) / mean(&|x, _| (x - center.0).powi(2))).sqrt();
    let b = if b.is_nan() { 1.0 } else { b.clamp(0.1, 10.0) };
    (b * center.0 - center.1, b)
}

/// The fit in which both classes share one distribution.
pub fn fit_chance_line(table: &Table) -> OptimizeResult {
    let sizes = table.counts.iter().map(|counts| counts[0] + counts[1]);
    let total: f64 = sizes.clone().sum();
    let single_category = Table {
        counts: vec![table.totals()],
        last_indices: table.last_indices[table.category_count() - 1..].to_vec(),
    };
    OptimizeResult {
        parameters: refine_parameters::<Binormal>(&single_category, &[0.0, 1.0], table),
        log_likelihood: sizes.map(|size| size * (size / total).ln()).sum(),
        converged: true,
    }
}
