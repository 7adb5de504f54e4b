//! Weighted least squares and logistic regression.
//!
//! Every model has an intercept, which the matrix does not hold. Row weights express counts,
//! sampling weights, folds and resamples alike, and a row of weight zero has no effect.

mod elementary;
mod least_squares;
mod logistic;
mod matrix;
mod normal_equations;

pub use least_squares::fit_least_squares;
pub use logistic::{LogisticOptions, fit_logistic};
pub use matrix::{DesignMatrix, MAX_COLUMNS, Standardization};

/// Why a model has no unique, finite fit. `column` indexes the matrix, which has no intercept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegressionError {
    #[error("no row, or no row of one class, has a positive weight")]
    NoRows,
    #[error("column {column} is constant")]
    Constant { column: usize },
    #[error("column {column} is a linear combination of the columns before it")]
    Collinear { column: usize },
    #[error("column {column} separates the classes")]
    Separation { column: usize },
    #[error("a combination of columns, led by column {column}, separates the classes")]
    JointSeparation { column: usize },
}

/// A fitted model, in terms of the standardized rows `z = (1, (x - center) / scale)`.
#[derive(Clone, Debug, PartialEq)]
pub struct RegressionFit {
    pub standardization: Standardization,
    /// The intercept, then one for each column.
    pub coefficients: Vec<f64>,
    /// The inverse of `sum w z z'`, or of `sum w p (1 - p) z z'` for a logistic model.
    pub inverse_information: Vec<f64>,
    /// The weighted sum of squared residuals, or -2 times the logistic log likelihood.
    pub deviance: f64,
}

impl RegressionFit {
    /// The linear predictor of every row.
    pub fn predict(&self, matrix: &DesignMatrix<'_>) -> Vec<f64> {
        matrix.multiply(&self.standardization, &self.coefficients)
    }
}
