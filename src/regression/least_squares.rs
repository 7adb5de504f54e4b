//! Weighted least squares.

use super::normal_equations::{Model, NormalEquations, RowTerms};
use super::{DesignMatrix, RegressionError, RegressionFit, Standardization};

struct Linear<'a>(&'a [f64]);

impl Model for Linear<'_> {
    fn load_responses(&self, start: usize, responses: &mut [f64]) {
        responses.copy_from_slice(&self.0[start..][..responses.len()]);
    }

    #[inline(always)]
    fn compute_row_terms(response: f64, predictor: f64) -> RowTerms {
        let residual = response - predictor;
        RowTerms { residual, curvature: 1.0, deviance: residual * residual }
    }
}

/// Minimizes `sum w (response - z' coefficients)^2`. The response must be finite.
///
/// # Errors
/// If the rows of positive weight do not determine the coefficients.
pub fn fit_least_squares(
    matrix: &DesignMatrix<'_>,
    response: &[f64],
    weights: Option<&[f64]>,
) -> Result<RegressionFit, RegressionError> {
    let first_row = (0..matrix.row_count())
        .find(|&row| weights.is_none_or(|weights| weights[row] > 0.0))
        .ok_or(RegressionError::NoRows)?;
    let ranges = matrix.find_ranges(weights, None);
    if let Some(column) = ranges.iter().position(|[[low, high], _]| low >= high) {
        return Err(RegressionError::Constant { column });
    }
    let accumulate = |standardization: &Standardization, coefficients: &[f64]| {
        NormalEquations::accumulate(
            matrix,
            weights,
            standardization,
            coefficients,
            &Linear(response),
        )
    };
    let mut coefficients = vec![0.0; matrix.column_count() + 1];
    coefficients[0] = response[first_row];
    let initial = Standardization::from_ranges(ranges.iter().map(|range| range[0]));
    let mut standardization = initial.clone();
    // The second pass is a step of iterative refinement, on centered columns.
    let mut is_refinement = false;
    loop {
        let equations = accumulate(&standardization, &coefficients);
        let factor =
            equations.factorize().map_err(|column| RegressionError::Collinear { column })?;
        let step = factor.solve(&equations.gradient);
        coefficients.iter_mut().zip(&step).for_each(|(coefficient, step)| *coefficient += step);
        if is_refinement {
            return Ok(RegressionFit {
                standardization,
                coefficients,
                inverse_information: factor.inverse().data.into(),
                deviance: (equations.deviance - step.dot(&equations.gradient)).max(0.0),
            });
        }
        standardization = equations.recenter(&initial);
        coefficients = standardization.convert_coefficients(&initial, &coefficients);
        is_refinement = true;
    }
}
