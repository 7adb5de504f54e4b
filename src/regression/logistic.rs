//! Weighted logistic regression by Newton's method.

use std::hint::select_unpredictable;

use super::elementary::{compute_exp_neg, compute_log1p};
use super::normal_equations::{Model, NormalEquations, RowTerms};
use super::{DesignMatrix, RegressionError, RegressionFit, Standardization};

const MAX_ITERATIONS: usize = 150;
/// For the mean squared step of the linear predictor, weighted by the information.
const MAX_FINAL_SQUARED_STEP: f64 = 1e-15;
/// For the step at any row. Under separation, the predictor of some row always moves by about 1.
const MAX_FINAL_ROW_STEP: f64 = 1e-2;

#[derive(Clone, Copy, Debug, Default)]
pub struct LogisticOptions<'a> {
    /// A fit of the same columns to similar rows.
    pub start: Option<&'a RegressionFit>,
    /// If positive, the deviance is penalized by this times the sum of the squared standardized
    /// slopes. A fit then exists despite separation and constant or collinear columns.
    pub ridge: f64,
}

impl Model for Problem<'_> {
    /// The response is 1 for an event, and otherwise -1.
    fn load_responses(&self, start: usize, responses: &mut [f64]) {
        for (response, &label) in responses.iter_mut().zip(&self.positive[start..]) {
            *response = select_unpredictable(label == 0, -1.0, 1.0);
        }
    }

    #[inline(always)]
    fn compute_row_terms(sign: f64, predictor: f64) -> RowTerms {
        let (margin, odds) = (sign * predictor, compute_exp_neg(predictor.abs()));
        let larger = (1.0 + odds).recip();
        let smaller = odds * larger;
        RowTerms {
            residual: sign * select_unpredictable(margin > 0.0, smaller, larger),
            curvature: smaller * larger,
            deviance: 2.0 * (compute_log1p(odds) - select_unpredictable(margin > 0.0, 0.0, margin)),
        }
    }
}

/// Checks for a column whose ranges in the two classes share at most one value.
fn check_overlap(ranges: &[[[f64; 2]; 2]]) -> Result<(), RegressionError> {
    for (column, &[negative, positive]) in ranges.iter().enumerate() {
        if negative[0].min(positive[0]) >= negative[1].max(positive[1]) {
            return Err(RegressionError::Constant { column });
        }
        if negative[1] <= positive[0] || positive[1] <= negative[0] {
            return Err(RegressionError::Separation { column });
        }
    }
    Ok(())
}

/// Maximizes the weighted log likelihood of `positive`, which is nonzero for an event.
///
/// # Errors
/// If the maximum is not unique and finite.
pub fn fit_logistic(
    matrix: &DesignMatrix<'_>,
    positive: &[u8],
    weights: Option<&[f64]>,
    options: LogisticOptions<'_>,
) -> Result<RegressionFit, RegressionError> {
    let chunks = matrix.map_chunks(2, |rows| {
        rows.fold([0.0; 2], |[negative_total, positive_total], row| {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            let positive_weight = weight * f64::from(positive[row] != 0);
            [negative_total + (weight - positive_weight), positive_total + positive_weight]
        })
    });
    let totals = [0, 1].map(|class| chunks.iter().map(|chunk| chunk[class]).sum::<f64>());
    if totals.contains(&0.0) {
        return Err(RegressionError::NoRows);
    }
    let ranges = matrix.find_ranges(weights, Some(positive));
    if options.ridge == 0.0 {
        check_overlap(&ranges)?;
    }
    let standardization =
        Standardization::from_ranges(ranges.iter().map(|[a, b]| [a[0].min(b[0]), a[1].max(b[1])]));
    let problem = Problem { matrix, positive, weights, ridge: options.ridge };
    if let Some(start) = options.start {
        let mut shifted = standardization.clone();
        shifted.centers.clone_from(&start.standardization.centers);
        let initial = shifted.convert_coefficients(&start.standardization, &start.coefficients);
        // Only the null model's information tells collinearity from separation.
        if let Ok(fit) = problem.maximize(shifted, initial) {
            return Ok(fit);
        }
    }
    let mut initial = vec![0.0; matrix.column_count() + 1];
    initial[0] = libm::log(totals[1] / totals[0]);
    problem.maximize(standardization, initial)
}

struct Problem<'a> {
    matrix: &'a DesignMatrix<'a>,
    positive: &'a [u8],
    weights: Option<&'a [f64]>,
    ridge: f64,
}

impl Problem<'_> {
    fn evaluate(&self, standardization: &Standardization, coefficients: &[f64]) -> NormalEquations {
        let mut equations = NormalEquations::accumulate(
            self.matrix,
            self.weights,
            standardization,
            coefficients,
            self,
        );
        for (index, slope) in coefficients.iter().enumerate().skip(1) {
            equations.information[(index, index)] += self.ridge;
            equations.gradient[index] -= self.ridge * slope;
            equations.deviance += self.ridge * slope * slope;
        }
        equations
    }

    fn maximize(
        &self,
        mut standardization: Standardization,
        mut coefficients: Vec<f64>,
    ) -> Result<RegressionFit, RegressionError> {
        let sum_magnitudes = |values: &[f64]| values.iter().map(|value| value.abs()).sum::<f64>();
        let mut equations = self.evaluate(&standardization, &coefficients);
        let mut leading_column = 0;
        'iterations: for iteration in 0..MAX_ITERATIONS {
            let factor = match equations.factorize() {
                Ok(factor) => factor,
                Err(column) if iteration == 0 => return Err(RegressionError::Collinear { column }),
                Err(_) => break,
            };
            let step = factor.solve(&equations.gradient);
            let add_step = |size: f64| -> Vec<f64> {
                coefficients.iter().zip(&step).map(|(value, step)| value + size * step).collect()
            };
            let decrement = step.dot(&equations.gradient);
            let max_step = MAX_FINAL_ROW_STEP + 1e-9 * sum_magnitudes(&coefficients);
            if decrement <= MAX_FINAL_SQUARED_STEP * equations.information[(0, 0)]
                && sum_magnitudes(step.as_slice()) <= max_step
            {
                return Ok(RegressionFit {
                    coefficients: add_step(1.0),
                    standardization,
                    inverse_information: factor.inverse().data.into(),
                    deviance: equations.deviance - decrement,
                });
            }
            leading_column = (1..step.len())
                .max_by(|&a, &b| step[a].abs().total_cmp(&step[b].abs()))
                .map_or(0, |index| index - 1);
            let recentered = equations.recenter(&standardization);
            for halving_count in 0..60 {
                let candidate = add_step(libm::ldexp(1.0, -halving_count));
                let candidate = recentered.convert_coefficients(&standardization, &candidate);
                let next = self.evaluate(&recentered, &candidate);
                if next.deviance <= equations.deviance * (1.0 + 1e-12) {
                    (standardization, coefficients, equations) = (recentered, candidate, next);
                    continue 'iterations;
                }
            }
            break;
        }
        Err(RegressionError::JointSeparation { column: leading_column })
    }
}
