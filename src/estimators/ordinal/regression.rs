//! Tosteson and Begg's (1988) regression of ratings on covariates.
//!
//! `P(category <= k) = Phi((boundary_k - z' beta) / sigma)`, with a `beta` for each class and `z`
//! the standardized covariates. The negative class has intercept 0 and `sigma` 1. A parameter vector
//! is `[negative beta..., positive beta..., log sigma, boundaries...]`.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::boundary_cdf::BoundaryCdf;
use super::dual::Dual2;
use super::newton::{NewtonStep, clip_step, max_location_step, maximize};
use crate::estimators::smooth::Binormal;
use crate::numeric::normal;
use crate::numeric::sums::{sum, sum_pairs};
use crate::regression::{DesignMatrix, Standardization};
use crate::runtime::{check_interrupt, interrupt, memory};

/// The limit for categories and for columns, which keeps the dense information matrix small.
pub const MAX_REGRESSION_SIZE: usize = 200;
/// Rows are sorted by class in blocks that stay in the cache.
const BLOCK_SIZE: usize = 512;
/// A sample with several times this many rows starts from the fit to about this many.
const PILOT_ROW_COUNT: usize = 4096;
/// Where the likelihood has no maximum, Newton's steps stay above 0.01 while its increase vanishes.
const MAX_FINAL_STEP: f64 = 1e-3;
/// A parameter with a larger variance inflation factor is not identified.
const MAX_VARIANCE_INFLATION: f64 = 1e9;

/// The rows, without their weights.
#[derive(Clone, Copy)]
pub struct RatingRegression<'a> {
    pub positive: &'a [u8],
    /// Each row's category, below `category_count`.
    pub categories: &'a [u32],
    pub category_count: usize,
    pub matrix: &'a DesignMatrix<'a>,
    pub standardization: &'a Standardization,
}

#[derive(Clone, Debug)]
pub struct RatingFit {
    pub parameters: Vec<f64>,
    pub log_likelihood: f64,
    /// The inverse of the observed information, for the boundaries of the categories that occur.
    pub covariance: DMatrix<f64>,
}

/// The likelihood has no unique, finite maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unidentified {
    /// The column whose coefficient is least determined, if any column is the cause.
    pub column: Option<usize>,
}

/// The derivatives of one row's log probability by its upper and its lower standardized boundary.
struct RowDerivatives {
    log_probability: f64,
    /// 0 for an infinite boundary.
    deviates: [f64; 2],
    scores: [f64; 2],
}

impl RowDerivatives {
    /// `boundaries` are the lower and the upper one.
    #[inline(always)]
    fn new(boundaries: [f64; 2], mean: f64, precision: f64) -> Self {
        let evaluate = |boundary: f64| {
            if boundary.is_infinite() {
                return (0.0, BoundaryCdf::at_infinity(f64::from(boundary > 0.0)));
            }
            let deviate = (boundary - mean) * precision;
            (deviate, BoundaryCdf::normal(Dual2::variables([deviate; 3])[0]))
        };
        let ((low, lower), (high, upper)) = (evaluate(boundaries[0]), evaluate(boundaries[1]));
        let interval = lower.interval_to(&upper);
        let inverse = interval.scaled.recip();
        Self {
            log_probability: interval.scaled.ln() - interval.log_scale,
            deviates: [low, high],
            scores: [
                -lower.offset.gradient[0] * interval.factors[0] * inverse,
                upper.offset.gradient[0] * interval.factors[1] * inverse,
            ],
        }
    }
}

/// The log likelihood, its gradient and the lower triangle of the observed information.
struct Equations {
    log_likelihood: f64,
    score: DVector<f64>,
    information: DMatrix<f64>,
}

impl Equations {
    fn new(order: usize) -> Self {
        let (score, information) = (DVector::zeros(order), DMatrix::zeros(order, order));
        Self { log_likelihood: 0.0, score, information }
    }

    /// Factorizes the information, with a ridge if it is not positive definite.
    fn factorize(&self) -> Option<(Cholesky<f64, Dyn>, bool)> {
        let scale = self.information.diagonal().amax();
        (0..16).find_map(|attempt| {
            let mut matrix = self.information.clone();
            let ridge = if attempt == 0 { 0.0 } else { scale * 10f64.powi(attempt - 13) };
            (0..matrix.nrows()).for_each(|index| matrix[(index, index)] += ridge);
            Some((matrix.cholesky()?, attempt == 0))
        })
    }
}

/// `boundaries` between minus and plus infinity.
fn pad_boundaries(boundaries: &[f64]) -> Vec<f64> {
    [&[f64::NEG_INFINITY], boundaries, &[f64::INFINITY]].concat()
}

/// The rows of positive weight among every `stride`-th row.
struct Problem<'a> {
    rows: RatingRegression<'a>,
    weights: Option<&'a [f64]>,
    stride: usize,
    /// For each category, the number of lower ones that occur.
    ranks: Vec<usize>,
}

impl Problem<'_> {
    fn get_weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Adds the `rows` of one class to `sums`, whose boundaries include the two infinite ones.
    fn add_block(
        &self,
        (rows, class): (&[usize], usize),
        (parameters, boundaries): (&[f64], &[f64]),
        buffer: &mut Vec<f64>,
        sums: &mut Equations,
    ) {
        let (width, len) = (self.rows.get_width(), rows.len());
        let (first, scale_index, first_boundary) = (class * width, 2 * width, 2 * width + 1);
        buffer.clear();
        buffer.resize((width + 4) * len, 1.0);
        let (block, rest) = buffer.split_at_mut(width * len);
        let mut parts = rest.chunks_mut(len);
        let [means, curvatures, scale_terms, products] =
            std::array::from_fn(|_| parts.next().unwrap_or_default());
        means.fill(parameters[first]);
        for (index, values) in block.chunks_mut(len).skip(1).enumerate() {
            let (column, slope) =
                (self.rows.matrix.get_column(index), parameters[first + index + 1]);
            let standardize = self.rows.standardization.get_transform(index);
            for ((value, mean), &row) in values.iter_mut().zip(&mut *means).zip(rows) {
                *value = standardize(column[row]);
                *mean += slope * *value;
            }
        }

        let precision = if class == 0 { 1.0 } else { (-parameters[scale_index]).exp() };
        // Only the positive class has a scale parameter.
        let has_scale = class as f64;
        for (index, &row) in rows.iter().enumerate() {
            let (weight, rank) =
                (self.get_weight(row), self.ranks[self.rows.categories[row] as usize]);
            let RowDerivatives { log_probability, deviates: [low, high], scores: [a, b] } =
                RowDerivatives::new(
                    [boundaries[rank], boundaries[rank + 1]],
                    means[index],
                    precision,
                );
            // The information of the two deviates, and its products with (1, 1) and (low, high).
            let (lower, shared, upper) = (a * (low + a), a * b, b * (high + b));
            let (first_order, second_order) = (weight * precision, weight * precision * precision);
            let by_mean = [lower + shared, shared + upper].map(|sum| -second_order * sum);
            let by_scale = [a - lower * low - shared * high, b - shared * low - upper * high];
            sums.log_likelihood += weight * log_probability;
            means[index] = -first_order * (a + b);
            curvatures[index] = -(by_mean[0] + by_mean[1]);
            scale_terms[index] = -has_scale * first_order * (by_scale[0] + by_scale[1]);
            sums.score[scale_index] -= has_scale * weight * (a * low + b * high);
            sums.information[(scale_index, scale_index)] -=
                has_scale * weight * (by_scale[0] * low + by_scale[1] * high);
            let boundary = first_boundary + rank;
            sums.information[(boundary + 1, boundary)] += second_order * shared;
            for (side, (score, diagonal)) in [(a, lower), (b, upper)].into_iter().enumerate() {
                let boundary = boundary + side;
                sums.score[boundary] += first_order * score;
                sums.information[(boundary, boundary)] += second_order * diagonal;
                sums.information[(boundary, scale_index)] +=
                    has_scale * first_order * by_scale[side];
                for column in 0..width {
                    sums.information[(boundary, first + column)] +=
                        by_mean[side] * block[column * len + index];
                }
            }
        }

        let (mean_scores, multiply) = (&*means, |a: f64, b: f64| a * b);
        for (index, values) in (first..).zip(block.chunks(len)) {
            sums.score[index] += sum_pairs(values, mean_scores, multiply);
            sums.information[(scale_index, index)] += sum_pairs(values, scale_terms, multiply);
            for ((product, value), curvature) in products.iter_mut().zip(values).zip(&*curvatures) {
                *product = value * curvature;
            }
            for (other, others) in (first..).zip(block.chunks(len)).skip(index - first) {
                sums.information[(other, index)] += sum_pairs(products, others, multiply);
            }
        }
    }

    /// `None` outside the parameter space.
    fn evaluate(&self, parameters: &[f64]) -> Option<Equations> {
        let first_boundary = 2 * self.rows.get_width() + 1;
        let boundaries = pad_boundaries(&parameters[first_boundary..]);
        if !boundaries.is_sorted_by(|low, high| low < high) {
            return None;
        }
        let order = parameters.len() + 2;
        let chunks = self.rows.matrix.map_chunks(100 / self.stride, |range| {
            let (mut sums, mut buffer) = (Equations::new(order), Vec::new());
            let (mut rows, mut class_rows) = (range.step_by(self.stride), [[0; BLOCK_SIZE]; 2]);
            while rows.len() > 0 {
                check_interrupt();
                let mut lens = [0; 2];
                for row in rows.by_ref().take(BLOCK_SIZE) {
                    let class = usize::from(self.rows.positive[row] != 0);
                    class_rows[class][lens[class]] = row;
                    lens[class] += usize::from(self.get_weight(row) > 0.0);
                }
                for class in (0..2).filter(|&class| lens[class] > 0) {
                    let block = (&class_rows[class][..lens[class]], class);
                    self.add_block(block, (parameters, &boundaries), &mut buffer, &mut sums);
                }
            }
            sums
        });
        let sums = chunks.into_iter().reduce(|total, chunk| Equations {
            log_likelihood: total.log_likelihood + chunk.log_likelihood,
            score: total.score + chunk.score,
            information: total.information + chunk.information,
        })?;
        let infinite = [first_boundary, order - 1];
        let mut score = sums.score.remove_rows_at(&infinite);
        let mut information =
            sums.information.remove_rows_at(&infinite).remove_columns_at(&infinite);
        // The negative intercept stays at 0.
        score[0] = 0.0;
        information.column_mut(0).fill(0.0);
        information[(0, 0)] = 1.0;
        let log_likelihood = sums.log_likelihood;
        log_likelihood.is_finite().then_some(Equations { log_likelihood, score, information })
    }

    fn maximize(&self, start: Vec<f64>) -> Result<RatingFit, Unidentified> {
        let width = self.rows.get_width();
        let mut last = None;
        let result = maximize(start, |parameters, step| {
            let equations = self.evaluate(parameters)?;
            let (factor, is_definite) = equations.factorize()?;
            let full_step = factor.solve(&equations.score);
            step.copy_from_slice(full_step.as_slice());
            clip_step(step, |i| {
                if i == 2 * width { 1.0 } else { 4.0 * max_location_step(parameters[i]) }
            });
            let (log_likelihood, decrement) =
                (equations.log_likelihood, full_step.dot(&equations.score));
            last = Some((equations.information.diagonal(), factor, full_step.amax()));
            Some(NewtonStep { log_likelihood, decrement, is_definite })
        });
        let (diagonal, factor, last_step) = last.ok_or(Unidentified { column: None })?;
        let mut covariance = factor.inverse();
        covariance[(0, 0)] = 0.0;
        let variances = covariance.diagonal();
        let inflation = variances.component_mul(&diagonal).amax();
        if result.converged && last_step < MAX_FINAL_STEP && inflation < MAX_VARIANCE_INFLATION {
            let (parameters, log_likelihood) = (result.parameters, result.log_likelihood);
            return Ok(RatingFit { parameters, log_likelihood, covariance });
        }
        // Where a whole class diverges, so does its intercept or its scale.
        let slopes = (0..2 * width).filter(|index| index % width > 0);
        let column = slopes
            .max_by(|&a, &b| variances[a].total_cmp(&variances[b]))
            .filter(|&index| variances[index] > 1e-3 * variances.amax())
            .map(|index| index % width - 1);
        Err(Unidentified { column })
    }
}

impl RatingRegression<'_> {
    /// The number of coefficients of one class.
    fn get_width(&self) -> usize {
        self.matrix.column_count() + 1
    }

    pub fn get_parameter_count(&self) -> usize {
        2 * self.get_width() + self.category_count
    }

    /// Maximizes the weighted likelihood. A category without weight gets two equal boundaries.
    ///
    /// # Errors
    /// If the maximum is not unique and finite.
    pub fn fit(
        &self,
        weights: Option<&[f64]>,
        start: Option<&[f64]>,
    ) -> Result<RatingFit, Unidentified> {
        let (row_count, first_boundary) = (self.positive.len(), 2 * self.get_width() + 1);
        let mut problem = Problem { rows: *self, weights, stride: 1, ranks: Vec::new() };
        let mut totals = vec![0.0; self.category_count];
        interrupt::for_each_index(row_count, |row| {
            totals[self.categories[row] as usize] += problem.get_weight(row);
        });
        let observed: Vec<usize> = (0..totals.len()).filter(|&k| totals[k] > 0.0).collect();
        if observed.len() < 3 {
            return Err(Unidentified { column: None });
        }
        problem.ranks = (0..=totals.len()).map(|k| observed.partition_point(|&j| j < k)).collect();

        let mut initial = start
            .map_or_else(|| vec![0.0; first_boundary], |start| start[..first_boundary].to_vec());
        initial.extend(observed[..observed.len() - 1].iter().map(|&k| match start {
            Some(start) => start[first_boundary + k],
            None => normal::quantile(sum(&totals[..=k]) / sum(&totals)),
        }));
        if start.is_none() && row_count >= 4 * PILOT_ROW_COUNT {
            // An odd stride includes both classes where their rows alternate.
            problem.stride = (row_count / PILOT_ROW_COUNT) | 1;
            let pilot = problem.maximize(initial.clone());
            problem.stride = 1;
            if let Ok(fit) = pilot.and_then(|pilot| problem.maximize(pilot.parameters)) {
                return Ok(expand_boundaries(fit, first_boundary, &problem.ranks));
            }
        }
        problem.maximize(initial).map(|fit| expand_boundaries(fit, first_boundary, &problem.ranks))
    }

    /// The curve at the one row of `point`, and each class's probability of each category.
    pub fn predict(
        &self,
        parameters: &[f64],
        point: &DesignMatrix<'_>,
    ) -> (Binormal, [Vec<f64>; 2]) {
        let width = self.get_width();
        let means =
            [0, width].map(|first| point.multiply(self.standardization, &parameters[first..])[0]);
        let precisions = [1.0, (-parameters[2 * width]).exp()];
        let boundaries = pad_boundaries(&parameters[2 * width + 1..]);
        let probabilities = [0, 1].map(|class| {
            let standardize = |boundary: f64| (boundary - means[class]) * precisions[class];
            let pairs = boundaries.array_windows().map(|pair: &[f64; 2]| pair.map(standardize));
            pairs.map(|[low, high]| normal::interval_probability(low, high).max(0.0)).collect()
        });
        (Binormal { a: (means[1] - means[0]) * precisions[1], b: precisions[1] }, probabilities)
    }

    /// For each row, the derivatives of its log probability by its lower boundary, by its upper
    /// boundary and by `log sigma`. That by its mean is minus the sum of the first two.
    pub fn compute_scores(&self, parameters: &[f64]) -> [Vec<f64>; 3] {
        let width = self.get_width();
        let means = [0, width]
            .map(|first| self.matrix.multiply(self.standardization, &parameters[first..]));
        let precisions = [1.0, (-parameters[2 * width]).exp()];
        let boundaries = pad_boundaries(&parameters[2 * width + 1..]);
        let mut outputs = [(); 3].map(|()| memory::allocate_zeroed(self.positive.len()));
        interrupt::for_each_index(self.positive.len(), |row| {
            let (class, k) = (usize::from(self.positive[row] != 0), self.categories[row] as usize);
            let RowDerivatives { deviates: [low, high], scores: [a, b], .. } = RowDerivatives::new(
                [boundaries[k], boundaries[k + 1]],
                means[class][row],
                precisions[class],
            );
            outputs[0][row] = a * precisions[class];
            outputs[1][row] = b * precisions[class];
            outputs[2][row] = -(class as f64) * (a * low + b * high);
        });
        outputs
    }
}

/// Gives every category an upper boundary; `ranks` are those of [`Problem`].
fn expand_boundaries(mut fit: RatingFit, first_boundary: usize, ranks: &[usize]) -> RatingFit {
    let boundaries = pad_boundaries(&fit.parameters.split_off(first_boundary));
    fit.parameters.extend(ranks[1..ranks.len() - 1].iter().map(|&rank| boundaries[rank]));
    fit
}
