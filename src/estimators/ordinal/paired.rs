//! The bivariate binormal model of two ratings per subject (Metz, Wang & Kronman 1984).
//!
//! The parameters are a and b of each test, the correlation in each class, and the boundaries of
//! each test. The optimizer uses the Fisher z transform, `atanh r`, of each correlation.

use nalgebra::{DMatrix, DVector};

use super::fit::OrdinalEstimator;
use super::likelihood::Information;
use super::newton::{self, NewtonStep, OptimizeResult};
use super::rectangle::{Derivatives, compute_derivatives};
use super::table::{MAX_CATEGORIES, Table};
use crate::estimators::ModelError;
use crate::numeric::bivariate::BivariateNormal;
use crate::numeric::normal;
use crate::runtime::check_interrupt;
use crate::{Error, Result};

/// The indices of the two correlations in the parameter vector.
const CORRELATION_INDICES: [usize; 2] = [4, 5];
/// The `atanh r` that represents a correlation of 1; its `r` is within 1e-10 of 1.
const MAX_FISHER_Z: f64 = 12.0;
/// The step in `atanh r` by which the limit is approached.
const FISHER_Z_STEP: f64 = 1.5;
/// The approach to the limit stops when the log likelihood has decreased by this much.
const MAX_LOG_LIKELIHOOD_GAP: f64 = 10.0;
/// An empty cell with a smaller probability is omitted from the expected information.
const MIN_EMPTY_CELL_PROBABILITY: f64 = 1e-13;

#[derive(Clone, Debug)]
pub struct PairedFit {
    /// A correlation that reached its limit is exactly -1 or 1, and has no variance.
    pub parameters: Vec<f64>,
    pub covariance: DMatrix<f64>,
    pub log_likelihood: f64,
}

/// The index of the highest score in each category of a paired fit. The joint table's size is
/// quadratic in the number of categories, so continuous scores are pooled.
pub fn find_paired_categories(categories: &Table) -> Vec<usize> {
    if categories.category_count() > MAX_CATEGORIES {
        categories.group_by_quantiles(MAX_CATEGORIES).last_indices
    } else {
        categories.last_indices.clone()
    }
}

/// One bound of a table cell as a normal deviate, with its partial derivatives.
#[derive(Clone, Copy)]
struct CellBound {
    deviate: f64,
    /// The (parameter index, derivative) for a, b and the boundary.
    terms: [(usize, f64); 3],
}

struct JointLikelihood<'a> {
    /// The counts of each class, with the first test's categories as rows.
    tables: &'a [DMatrix<f64>; 2],
}

struct DenseSystem {
    log_likelihood: f64,
    score: DVector<f64>,
    information: DMatrix<f64>,
}

impl DenseSystem {
    /// Removes the correlations at their limit, and the `fixed` parameter, from the system.
    fn fix_parameters(&mut self, parameters: &[f64], fixed: Option<usize>) {
        for k in CORRELATION_INDICES {
            if parameters[k].abs() >= MAX_FISHER_Z || fixed == Some(k) {
                self.score[k] = 0.0;
                self.information.fill_row(k, 0.0);
                self.information.fill_column(k, 0.0);
                self.information[(k, k)] = 1.0;
            }
        }
    }

    /// The Newton step, with Levenberg-Marquardt damping if the matrix is not positive definite.
    fn solve(&self, step: &mut [f64]) -> Option<NewtonStep> {
        let ridges = [0.0].into_iter().chain((-4..8).map(|power| 10f64.powi(power)));
        let (ridge, factor) = ridges.into_iter().find_map(|ridge| {
            let mut damped = self.information.clone();
            damped.set_diagonal(&damped.diagonal().map(|d| d + ridge * (d.abs() + 1e-9)));
            Some((ridge, damped.cholesky()?))
        })?;
        let solution = factor.solve(&self.score);
        step.copy_from_slice(solution.as_slice());
        let (log_likelihood, decrement) = (self.log_likelihood, solution.dot(&self.score));
        (log_likelihood + decrement).is_finite().then_some(NewtonStep {
            log_likelihood,
            decrement,
            is_definite: ridge == 0.0,
        })
    }
}

impl JointLikelihood<'_> {
    fn boundaries(&self, test: usize) -> std::ops::Range<usize> {
        let (rows, columns) = self.tables[0].shape();
        if test == 0 { 6..5 + rows } else { 5 + rows..4 + rows + columns }
    }

    /// The bounds of all categories of one test in one class, including the two infinite ones.
    fn cell_bounds(&self, parameters: &[f64], test: usize, class: usize) -> Vec<CellBound> {
        let (a, b, positive) = (2 * test, 2 * test + 1, class as f64);
        let (offset, scale) = if class == 1 { (parameters[a], parameters[b]) } else { (0.0, 1.0) };
        let end = |deviate| CellBound { deviate, terms: [(0, 0.0); 3] };
        let finite = self.boundaries(test).map(|k| CellBound {
            deviate: scale * parameters[k] - offset,
            terms: [(a, -positive), (b, positive * parameters[k]), (k, scale)],
        });
        [end(f64::NEG_INFINITY)].into_iter().chain(finite).chain([end(f64::INFINITY)]).collect()
    }

    fn evaluate(&self, parameters: &[f64], kind: Information) -> DenseSystem {
        let size = parameters.len();
        let (mut score, mut information) = (DVector::zeros(size), DMatrix::zeros(size, size));
        let (mut log_likelihood, observed) = (0.0, kind == Information::Observed);
        for (class, table) in self.tables.iter().enumerate() {
            let (k, total) = (CORRELATION_INDICES[class], table.sum());
            let distribution =
                BivariateNormal::new(parameters[k].clamp(-MAX_FISHER_Z, MAX_FISHER_Z).tanh());
            let [rows, columns] = [0, 1].map(|test| self.cell_bounds(parameters, test, class));
            for (index, &count) in table.iter().enumerate().filter(|(_, n)| **n > 0.0 || !observed)
            {
                let (i, j) = (index % table.nrows(), index / table.nrows());
                let bounds = [rows[i], rows[i + 1], columns[j], columns[j + 1]];
                let [x, y] = [0, 2].map(|s| [bounds[s].deviate, bounds[s + 1].deviate]);
                let scaled = if count > 0.0 { distribution.scaled_for(x, y) } else { None };
                let distribution = scaled.as_ref().unwrap_or(&distribution);
                let p = if count > 0.0 {
                    distribution.rectangle_probability(x, y)
                } else {
                    distribution.orthant_difference(x, y)
                };
                if count == 0.0 && p < MIN_EMPTY_CELL_PROBABILITY {
                    continue;
                }
                log_likelihood += count * (p.ln() - distribution.log_scale());
                let Derivatives { gradient, hessian } = compute_derivatives(distribution, x, y);
                let (gradient, hessian) = (gradient / p, hessian / p);
                let outer_product = gradient * gradient.transpose();
                let cell_information = if observed {
                    count * (outer_product - hessian)
                } else {
                    total * p * (-distribution.log_scale()).exp() * outer_product
                };

                let terms = (0..4).flat_map(|s| bounds[s].terms.map(|(k, factor)| (s, k, factor)));
                let terms: Vec<_> =
                    terms.chain([(4, k, 1.0)]).filter(|term| term.2 != 0.0).collect();
                for &(s, row, factor) in &terms {
                    score[row] += count * gradient[s] * factor;
                    for &(t, column, other) in &terms {
                        information[(row, column)] += cell_information[(s, t)] * factor * other;
                    }
                }
                if observed && class == 1 {
                    // A positive's deviate, b t - a, has a mixed derivative of 1 in b and t.
                    for (s, CellBound { terms: [_, (b, _), (t, _)], .. }) in
                        bounds.into_iter().enumerate()
                    {
                        information[(b, t)] -= count * gradient[s];
                        information[(t, b)] -= count * gradient[s];
                    }
                }
            }
        }
        DenseSystem { log_likelihood, score, information }
    }

    fn maximize(&self, start: Vec<f64>, fixed: Option<usize>) -> OptimizeResult {
        newton::maximize(start, |point, step| {
            check_interrupt();
            let is_feasible = |test: usize| {
                point[2 * test + 1] > 0.0 && point[self.boundaries(test)].is_sorted_by(|s, t| s < t)
            };
            if !(is_feasible(0) && is_feasible(1)) {
                return None;
            }
            let mut system = self.evaluate(point, Information::Observed);
            system.fix_parameters(point, fixed);
            let newton_step = system.solve(step);
            newton::clip_step(step, |k| match k {
                1 | 3 => newton::max_scale_step(point[k]),
                4 | 5 => 1.0,
                _ => newton::max_location_step(point[k]),
            });
            newton_step
        })
    }

    /// Starting values: the two marginal fits, and a shrunken estimate of each correlation.
    fn guess_parameters(&self) -> Result<Vec<f64>> {
        let margins = self.tables.each_ref().map(|t| [t.column_sum(), t.row_sum_tr()]);
        let fit_margin = |test: usize| {
            let margin = Table::new(margins[0][test].as_slice(), margins[1][test].as_slice());
            let fit = OrdinalEstimator { proper: false }.fit(margin);
            fit.map(|fit| fit.parameters).map_err(|error| wrap_error(Some(test), error))
        };
        let (first, second) = (fit_margin(0)?, fit_margin(1)?);
        // The correlation of normal scores, which grouping shrinks towards zero.
        let correlations = [0, 1].map(|class| {
            let [x, y] = margins[class].each_ref().map(|margin| {
                let (total, mut cumulative_count) = (margin.sum() + 1.0, 0.5);
                margin.map(|count| {
                    cumulative_count += count;
                    normal::quantile((cumulative_count - 0.5 * count) / total)
                })
            });
            let norm = |scores: &DVector<f64>, test: usize| {
                scores.component_mul(scores).dot(&margins[class][test]).sqrt()
            };
            let r = x.dot(&(&self.tables[class] * &y)) / (norm(&x, 0) * norm(&y, 1));
            r.clamp(-0.9, 0.9).atanh()
        });
        Ok([&first[..2], &second[..2], &correlations, &first[2..], &second[2..]].concat())
    }

    /// The sign of the perfect correlation under which the class's table is possible, if any: no
    /// two of its subjects may then be ordered the other way.
    fn find_feasible_limit_sign(&self, class: usize) -> Option<f64> {
        let column_ranges = self.tables[class].row_iter().filter_map(|row| {
            let occupied = || (0..row.len()).filter(|&j| row[j] > 0.0);
            Some((occupied().next()?, occupied().next_back()?))
        });
        let column_ranges: Vec<_> = column_ranges.collect();
        let is_increasing = column_ranges.array_windows().all(|[upper, lower]| upper.1 <= lower.0);
        let is_decreasing = column_ranges.array_windows().all(|[upper, lower]| upper.0 >= lower.1);
        (is_increasing || is_decreasing).then_some(if is_increasing { 1.0 } else { -1.0 })
    }

    /// Profiles the likelihood toward a correlation of ±1, and returns that fit unless it is worse
    /// than `interior`.
    fn try_perfect_correlation(&self, interior: OptimizeResult, class: usize) -> OptimizeResult {
        let Some(sign) = self.find_feasible_limit_sign(class) else { return interior };
        let (k, mut boundary_fit) = (CORRELATION_INDICES[class], interior.clone());
        while sign * boundary_fit.parameters[k] < MAX_FISHER_Z
            && boundary_fit.log_likelihood > interior.log_likelihood - MAX_LOG_LIKELIHOOD_GAP
        {
            boundary_fit.parameters[k] += sign * FISHER_Z_STEP;
            boundary_fit = self.maximize(boundary_fit.parameters, Some(k));
        }
        let min_log_likelihood =
            interior.log_likelihood - 10.0 * newton::rounding_tolerance(interior.log_likelihood);
        if boundary_fit.converged && boundary_fit.log_likelihood >= min_log_likelihood {
            boundary_fit
        } else {
            interior
        }
    }
}

fn wrap_error(test_index: Option<usize>, source: ModelError) -> Error {
    ModelError::PairedFit { test_index, source: Box::new(source) }.into()
}

impl PairedFit {
    /// Fits the joint tables of the negatives and the positives. No category may be empty.
    ///
    /// # Errors
    /// If either test has no marginal fit, the search does not converge, or the information is
    /// singular.
    pub fn new(tables: &[DMatrix<f64>; 2], kind: Information) -> Result<Self> {
        let joint = JointLikelihood { tables };
        let start = joint.guess_parameters()?;
        if start.len() != joint.boundaries(1).end {
            return Err(Error::Precondition(
                "every category of a paired table must have a positive count",
            ));
        }
        let mut result = joint.maximize(start, None);
        for class in [0, 1] {
            result = joint.try_perfect_correlation(result, class);
        }
        let OptimizeResult { mut parameters, log_likelihood, converged: true } = result else {
            return Err(wrap_error(None, ModelError::NotConverged));
        };
        let mut system = joint.evaluate(&parameters, kind);
        system.fix_parameters(&parameters, None);
        let factor = system
            .information
            .cholesky()
            .ok_or_else(|| wrap_error(None, ModelError::SingularInformation { kind }))?;
        let mut covariance = factor.inverse();
        for k in CORRELATION_INDICES {
            let z = parameters[k];
            parameters[k] = if z.abs() < MAX_FISHER_Z { z.tanh() } else { z.signum() };
            let jacobian = 1.0 - parameters[k].powi(2);
            covariance.row_mut(k).scale_mut(jacobian);
            covariance.column_mut(k).scale_mut(jacobian);
        }
        Ok(Self { parameters, covariance, log_likelihood })
    }
}
