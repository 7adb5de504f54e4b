//! One pass over the rows for a Newton step, and the solution of its equations.

use std::hint::select_unpredictable;

use nalgebra::{DMatrix, DVector};

use super::{DesignMatrix, Standardization};
use crate::numeric::sums::{sum, sum_pairs};
use crate::runtime::{check_interrupt, simd};

/// A block of standardized rows stays in the cache while its cross-products are summed.
const BLOCK_SIZE: usize = 512;
/// A column is collinear if the earlier ones leave less than this proportion of its sum of squares.
const MIN_RELATIVE_PIVOT: f64 = 1e-11;

/// A row's contributions at a linear predictor, for a weight of 1.
pub(super) struct RowTerms {
    pub residual: f64,
    pub curvature: f64,
    pub deviance: f64,
}

/// The response of a regression, and its likelihood.
pub(super) trait Model: Sync {
    /// Fills `responses` with those of the rows from `start`.
    fn load_responses(&self, start: usize, responses: &mut [f64]);

    /// Must be inlined and free of branches, so that its loop is vectorized.
    fn compute_row_terms(response: f64, predictor: f64) -> RowTerms;
}

pub(super) struct NormalEquations {
    /// The lower triangle of `sum w curvature z z'`.
    pub information: DMatrix<f64>,
    /// `sum w residual z`.
    pub gradient: DVector<f64>,
    pub deviance: f64,
}

impl NormalEquations {
    /// Sums the terms of `model` at the predictors `z' coefficients` over the rows of positive weight.
    pub fn accumulate<M: Model>(
        matrix: &DesignMatrix<'_>,
        weights: Option<&[f64]>,
        standardization: &Standardization,
        coefficients: &[f64],
        model: &M,
    ) -> Self {
        let order = coefficients.len();
        let create_zero = || Self {
            information: DMatrix::zeros(order, order),
            gradient: DVector::zeros(order),
            deviance: 0.0,
        };
        let chunks = matrix.map_chunks(10 + order * order / 4, |rows| {
            let (mut sums, stride) = (create_zero(), BLOCK_SIZE.min(rows.len()));
            let mut block = vec![1.0; order * stride];
            let mut buffers = vec![0.0; 5 * stride];
            for start in rows.clone().step_by(BLOCK_SIZE) {
                check_interrupt();
                let len = BLOCK_SIZE.min(rows.end - start);
                let weights = weights.map_or(&[1.0; BLOCK_SIZE][..len], |all| &all[start..][..len]);
                let mut parts = buffers.chunks_mut(stride).map(|buffer| &mut buffer[..len]);
                let [predictors, responses, residuals, curvatures, products] =
                    std::array::from_fn(|_| parts.next().unwrap_or_default());
                predictors.fill(coefficients[0]);
                for (index, values) in block.chunks_mut(stride).skip(1).enumerate() {
                    let column = &matrix.columns[index][start..];
                    let transform = (standardization.get_transform(index), coefficients[index + 1]);
                    load_column(column, weights, transform, values, predictors);
                }
                model.load_responses(start, responses);
                compute_terms::<M>(
                    [predictors, responses, weights],
                    residuals,
                    curvatures,
                    products,
                );
                sums.deviance += sum(products);
                let get_column = |index: usize| &block[index * stride..][..len];
                for first in 0..order {
                    let values = get_column(first);
                    sums.gradient[first] += sum_pairs(values, residuals, |a, b| a * b);
                    multiply_elementwise(products, values, curvatures);
                    for second in first..order {
                        sums.information[(second, first)] +=
                            sum_pairs(products, get_column(second), |a, b| a * b);
                    }
                }
            }
            sums
        });
        chunks.into_iter().fold(create_zero(), |total, chunk| Self {
            information: total.information + chunk.information,
            gradient: total.gradient + chunk.gradient,
            deviance: total.deviance + chunk.deviance,
        })
    }

    /// Moves the centers to the means under the weights of the information, which keeps the
    /// intercept orthogonal to the columns however skewed they are.
    pub fn recenter(&self, standardization: &Standardization) -> Standardization {
        let mut recentered = standardization.clone();
        for (index, center) in recentered.centers.iter_mut().enumerate() {
            let mean = self.information[(index + 1, 0)] / self.information[(0, 0)];
            *center += mean * standardization.scales[index];
        }
        recentered
    }

    /// The Cholesky factor of the information, or else the first column that is collinear.
    ///
    /// The factorization of nalgebra has no tolerance, and does not report the column.
    pub fn factorize(&self) -> Result<CholeskyFactor, usize> {
        let mut lower = self.information.clone();
        for column in 0..lower.ncols() {
            for row in column..lower.ncols() {
                let dot: f64 = (0..column).map(|k| lower[(row, k)] * lower[(column, k)]).sum();
                let rest = lower[(row, column)] - dot;
                lower[(row, column)] = if row > column {
                    rest / lower[(column, column)]
                } else if rest > MIN_RELATIVE_PIVOT * lower[(row, column)] {
                    rest.sqrt()
                } else {
                    return Err(column.saturating_sub(1));
                };
            }
        }
        Ok(nalgebra::Cholesky::pack_dirty(lower))
    }
}

pub(super) type CholeskyFactor = nalgebra::Cholesky<f64, nalgebra::Dyn>;

/// Standardizes a block of one column, and adds its term to the predictors.
fn load_column(
    column: &[f64],
    weights: &[f64],
    (standardize, slope): (impl Fn(f64) -> f64, f64),
    values: &mut [f64],
    predictors: &mut [f64],
) {
    simd::dispatch(
        #[inline(always)]
        || {
            let (inputs, outputs) = (column.iter().zip(weights), values.iter_mut().zip(predictors));
            for ((&raw, &weight), (value, predictor)) in inputs.zip(outputs) {
                // A row of weight zero is outside the standardized range, and may overflow.
                *value = select_unpredictable(weight > 0.0, standardize(raw), 0.0);
                *predictor += slope * *value;
            }
        },
    );
}

fn compute_terms<M: Model>(
    [predictors, responses, weights]: [&[f64]; 3],
    residuals: &mut [f64],
    curvatures: &mut [f64],
    deviances: &mut [f64],
) {
    simd::dispatch(
        #[inline(always)]
        || {
            let inputs = predictors.iter().zip(responses).zip(weights);
            let outputs = residuals.iter_mut().zip(curvatures).zip(deviances);
            for (((&predictor, &response), &weight), ((residual, curvature), deviance)) in
                inputs.zip(outputs)
            {
                let response = select_unpredictable(weight > 0.0, response, 0.0);
                let terms = M::compute_row_terms(response, predictor);
                *residual = weight * terms.residual;
                *curvature = weight * terms.curvature;
                *deviance = weight * terms.deviance;
            }
        },
    );
}

fn multiply_elementwise(products: &mut [f64], first: &[f64], second: &[f64]) {
    simd::dispatch(
        #[inline(always)]
        || {
            for ((product, a), b) in products.iter_mut().zip(first).zip(second) {
                *product = a * b;
            }
        },
    );
}
