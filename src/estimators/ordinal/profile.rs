//! Finds the highest of the proper model's maxima, by profiling over the curve's shape.
//!
//! In (a, b) the likelihood is not differentiable at the chance line, and the fold crosses the
//! boundaries. The search therefore uses a *shape* `u` in [-1, 1] and a *strength* `r > 0`: with
//! `c = r u` and `d = r (1 - u^2)`, the deviates at a boundary `v` are `(1 - c) v + d` for the
//! negatives and `(1 + c) v - d` for the positives. The fold then depends only on the shape,
//! `u = 0` is `b = 1`, and `u = -1, 1` is the bound `a = 0`.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use super::boundary_cdf::BoundaryCdf;
use super::dual::Dual2;
use super::family::BoundaryModel;
use super::newton::{self, NewtonStep, OptimizeResult};
use super::proper::ProperBinormal;
use super::search::{self, Objective};
use super::table::Table;
use crate::estimators::smooth::Class;
use crate::numeric::normal;
use crate::runtime::memory;

/// The grid of shapes; the fold moves about half a standard deviation between grid points.
const SHAPE_GRID: [f64; 15] =
    [-1.0, -0.75, -0.57, -0.42, -0.31, -0.22, -0.12, 0.0, 0.12, 0.22, 0.31, 0.42, 0.57, 0.75, 1.0];
/// Maxima of a pooled table whose log likelihood is this far below the best are discarded.
const MAX_LOG_LIKELIHOOD_GAP: f64 = 10.0;
/// Maxima whose log likelihoods differ by less are duplicates.
const LOG_LIKELIHOOD_TOLERANCE: f64 = 1e-4;
/// The limit on likelihood evaluations per profile search; difficult tables need a few hundred.
const MAX_EVALUATIONS: usize = 50_000;
/// A search that passes this `|u|` outward is treated as converging to the bound `a = 0`.
const MAX_INTERIOR_SHAPE: f64 = 0.98;
/// Above this `|u|` the fold lies within the range of the scores.
const MIN_FOLD_CORRECTION_SHAPE: f64 = 0.25;
/// A search does not return to a positive strength from below this one.
const MIN_STRENGTH: f64 = -0.05;
/// The largest change of the shape in one Newton step.
const MAX_SHAPE_STEP: f64 = 0.15;
/// Pooling a larger table loses so little information that a maximum on the bound stays near it.
const LARGE_TABLE_BOUNDARIES: usize = 4096;
/// The `|u|` from which the interior search of such a table starts.
const LARGE_TABLE_START_SHAPE: f64 = 0.97;

struct PolarModel {
    /// The slope and offset of each class's deviate.
    deviate_coefficients: [[Dual2; 2]; 2],
    twice_fold: Dual2,
    upwards: bool,
}

impl BoundaryModel for PolarModel {
    fn from_parameters([u, r]: [f64; 2]) -> Self {
        let [shape, strength, _] = Dual2::variables([u, r, 0.0]);
        let (c, d) =
            (strength * shape, strength * shape.apply_chain_rule([1.0 - u * u, -2.0 * u, -2.0]));
        let line = |sign: f64| {
            [
                c.apply_chain_rule([1.0 + sign * c.value, sign, 0.0]),
                d.apply_chain_rule([sign * d.value, sign, 0.0]),
            ]
        };
        let twice_fold =
            shape.apply_chain_rule([u.recip() - u, -u.powi(-2) - 1.0, 2.0 * u.powi(-3)]);
        Self { deviate_coefficients: [line(-1.0), line(1.0)], twice_fold, upwards: u < 0.0 }
    }

    #[inline(always)]
    fn boundary_cdf(&self, class: Class, v: f64) -> BoundaryCdf {
        let ([slope, offset], [.., v]) =
            (self.deviate_coefficients[class as usize], Dual2::variables([0.0, 0.0, v]));
        BoundaryCdf::folded(
            slope * v - offset,
            slope * (self.twice_fold - v) - offset,
            self.upwards,
        )
    }
}

/// `[a, b, t...]` from `[u, r, v...]`.
pub fn from_polar(polar: &[f64]) -> Vec<f64> {
    let (c, d) = (polar[1] * polar[0], polar[1] * (1.0 - polar[0] * polar[0]));
    let b = (1.0 + c) / (1.0 - c);
    search::join_parameters([d * (1.0 + b), b], polar[2..].iter().map(|v| (1.0 - c) * v + d))
}

pub fn to_polar(parameters: &[f64]) -> Vec<f64> {
    let (a, b) = (parameters[0], parameters[1]);
    let (c, d) = ((b - 1.0) / (b + 1.0), a / (b + 1.0));
    let r = 0.5 * (d + d.hypot(2.0 * c));
    search::join_parameters([c / r, r], parameters[2..].iter().map(|t| (t - d) / (1.0 - c)))
}

/// Starting points of any shape, with approximately the table's AUC.
pub struct InitialValues<'a> {
    table: &'a Table,
    /// The strength that gives this AUC at b = 1.
    equal_variance_strength: f64,
    /// The strength that gives this AUC at a = 0, where the AUC is (2 / pi) atan(1 / b).
    boundary_strength: f64,
}

impl<'a> InitialValues<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (a, b) = search::fit_deviate_line(table);
        let separation = (a / b.hypot(1.0)).max(0.2);
        let b_at_boundary = (normal::sf(separation) * FRAC_PI_2).tan().max(1e-3);
        Self {
            table,
            equal_variance_strength: separation / SQRT_2,
            boundary_strength: (1.0 - b_at_boundary) / (1.0 + b_at_boundary),
        }
    }

    pub fn for_shape(&self, u: f64) -> Vec<f64> {
        let curve = from_polar(&[
            u,
            ((1.0 - u * u) / self.equal_variance_strength)
                .hypot(u / self.boundary_strength)
                .recip(),
        ]);
        to_polar(&search::guess_parameters::<ProperBinormal>(self.table, curve[0], curve[1]))
    }
}

/// The boundary at which a shape's distributions are folded.
fn fold(u: f64) -> f64 {
    0.5 * (u.recip() - u)
}

/// Corrects the boundaries for the curvature of the fold's path after a linear step from the shape
/// `from`. In a large table the nearest boundary is so close to the fold that the linearization
/// error matters.
fn correct_for_fold(point: &mut [f64], from: f64) {
    let u = point[0];
    if u.abs().min(from.abs()) > MIN_FOLD_CORRECTION_SHAPE {
        let (fold, linearization_error) = (fold(u), 0.5 * (u - from).powi(2) / (u * from * from));
        point[2..].iter_mut().for_each(|v| *v += linearization_error / (1.0 + (*v - fold).powi(2)));
    }
}

fn is_on_boundary(polar: &[f64]) -> bool {
    polar[0].abs() == 1.0
}

impl Objective<'_> {
    /// [`Self::evaluate`] for the parameters `[u, r, v...]`.
    pub fn evaluate_polar(
        &mut self,
        point: &[f64],
        fix_shape: bool,
        step: &mut [f64],
    ) -> Option<NewtonStep> {
        let (u, r) = (point[0], point[1]);
        let newton_step =
            self.evaluate::<PolarModel>(point, fix_shape, step).filter(|_| (r * u).abs() < 1.0);
        let max_shape_step =
            if fix_shape { 1.0 } else { f64::min(MAX_SHAPE_STEP, 0.8 * (1.0 - u.abs())) };
        newton::clip_step(step, |i| if i == 0 { max_shape_step } else { f64::INFINITY });
        // Stop the search when the strength is below `MIN_STRENGTH` and the step decreases it
        // further.
        let is_diverging = r < MIN_STRENGTH && step[1] < 0.0;
        let is_at_boundary = u.abs() > MAX_INTERIOR_SHAPE && step[0] * u > 0.0;
        let stop = |newton_step| NewtonStep { decrement: 0.0, is_definite: false, ..newton_step };
        if is_diverging || is_at_boundary {
            step.fill(0.0);
            return newton_step.map(stop);
        }
        newton_step
    }

    /// Maximizes with the shape fixed; the strength may become negative.
    pub fn maximize_strength(&mut self, start: Vec<f64>) -> OptimizeResult {
        newton::maximize(start, |point, step| self.evaluate_polar(point, true, step))
    }

    /// The maximum at the shape of `start`; its log likelihood is minus infinity if its strength is
    /// not positive.
    fn maximize_at_shape(&mut self, start: Vec<f64>) -> OptimizeResult {
        let mut result = self.maximize_strength(start);
        if result.parameters[1] <= 0.0 {
            result.log_likelihood = f64::NEG_INFINITY;
        }
        result
    }

    /// Maximizes the profile likelihood over the shape. The ridge is curved and often nearly flat,
    /// so the other parameters are maximized again after each step in the shape.
    fn maximize_profile(&mut self, start: Vec<f64>) -> OptimizeResult {
        let (mut max_log_likelihood, mut from) = (f64::NEG_INFINITY, start[0]);
        let evaluation_limit = self.evaluation_count + MAX_EVALUATIONS;
        newton::maximize(start, |point, step| {
            if self.evaluation_count > evaluation_limit {
                return None;
            }
            if point.len() > search::MAX_UNPOOLED_RUNS {
                correct_for_fold(point, from);
            }
            let conditional_maximum = self.maximize_at_shape(memory::copy_slice(point));
            point.copy_from_slice(&conditional_maximum.parameters);
            if conditional_maximum.log_likelihood
                >= max_log_likelihood - newton::rounding_tolerance(max_log_likelihood)
            {
                (max_log_likelihood, from) = (conditional_maximum.log_likelihood, point[0]);
            }
            self.evaluate_polar(point, false, step)
                .filter(|_| conditional_maximum.log_likelihood.is_finite())
        })
    }

    /// The fits at `u = -1, 1`, and at each interior local maximum of the profile.
    fn search_grid(&mut self, runs: &Table) -> Vec<OptimizeResult> {
        let (initial_values, mut profile) = (InitialValues::new(runs), Vec::new());
        for shape in SHAPE_GRID {
            profile.push(self.maximize_at_shape(initial_values.for_shape(shape)));
        }
        let (boundary_fits, interior) =
            ([&profile[0], &profile[SHAPE_GRID.len() - 1]], &profile[1..SHAPE_GRID.len() - 1]);
        let mut results = boundary_fits.map(OptimizeResult::clone).to_vec();
        for (k, point) in
            interior.iter().enumerate().filter(|(_, point)| point.log_likelihood.is_finite())
        {
            let mut neighbors = interior.iter().take(k + 2).skip(k.saturating_sub(1));
            if neighbors.all(|neighbor| neighbor.log_likelihood <= point.log_likelihood) {
                results.push(self.maximize_profile(point.parameters.clone()));
            }
        }
        results
    }

    /// Refines a maximum of the pooled table. One at `a = 0` may be interior for the full table.
    fn refine_maximum(&mut self, mut start: Vec<f64>) -> Vec<OptimizeResult> {
        let mut results = Vec::new();
        if is_on_boundary(&start) {
            results.push(self.maximize_at_shape(memory::copy_slice(&start)));

            let is_large = start.len() > LARGE_TABLE_BOUNDARIES;
            start[0] *=
                if is_large { LARGE_TABLE_START_SHAPE } else { SHAPE_GRID[SHAPE_GRID.len() - 2] };
            let fold = fold(start[0]);
            start[2..].iter_mut().for_each(|v| *v += fold);
        }
        results.push(self.maximize_profile(start));
        results
    }
}

/// The distinct maxima within `MAX_LOG_LIKELIHOOD_GAP` of the best, which is first. The chance line
/// is a candidate.
pub fn find_maxima(runs: &Table) -> Vec<OptimizeResult> {
    let mut results = Vec::new();
    if let Some(pooled) = search::pool_if_large(runs) {
        for pooled_fit in find_maxima(&pooled)
            .iter()
            .filter(|pooled_fit| pooled_fit.parameters[..2] != [0.0, 1.0])
        {
            let start =
                search::refine_parameters::<ProperBinormal>(&pooled, &pooled_fit.parameters, runs);
            results.extend(Objective::new(runs).refine_maximum(to_polar(&start)));
        }
    } else {
        results = Objective::new(runs).search_grid(runs);
    }
    results.retain(|result| result.log_likelihood.is_finite());
    // A search that stopped near `a = 0` duplicates the fit on that bound.
    let boundary_fits =
        results.iter().filter(|result| result.converged && is_on_boundary(&result.parameters));
    let boundary_fits: Vec<_> =
        boundary_fits.map(|fit| (fit.parameters[0], fit.log_likelihood)).collect();
    results.retain(|result| {
        let is_duplicate = |&(side, log_likelihood): &(f64, f64)| {
            side * result.parameters[0] > MAX_INTERIOR_SHAPE
                && result.log_likelihood <= log_likelihood
        };
        result.converged || !boundary_fits.iter().any(is_duplicate)
    });
    results.iter_mut().for_each(|result| result.parameters = from_polar(&result.parameters));
    results.push(search::fit_chance_line(runs));
    // Within rounding error, prefer converged fits, then fits at `a = 0` or on the chance line.
    let objective = |result: &OptimizeResult| {
        let (a, b) = (result.parameters[0], result.parameters[1]);
        let constraint_count = f64::from(a == 0.0) + f64::from(a == 0.0 && b == 1.0);
        let tolerance = newton::rounding_tolerance(result.log_likelihood);
        result.log_likelihood
            + constraint_count * tolerance
            + f64::from(result.converged) * tolerance.max(LOG_LIKELIHOOD_TOLERANCE)
    };
    results.sort_by(|p, q| objective(q).total_cmp(&objective(p)));
    let best = results[0].log_likelihood;
    results.retain(|result| result.log_likelihood > best - MAX_LOG_LIKELIHOOD_GAP);
    results.dedup_by(|p, q| (p.log_likelihood - q.log_likelihood).abs() < LOG_LIKELIHOOD_TOLERANCE);
    results
}
