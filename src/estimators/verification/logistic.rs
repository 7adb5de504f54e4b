//! The estimators of Alonzo and Pepe (2005), from logistic models of the class and of verification.
//!
//! `D` is the class, `R` indicates verification, `ρ = P(D = 1 | x)` and `π = P(R = 1 | x)`.

use crate::data::Design;
use crate::estimators::reweighted::{ClassPair, Derivatives, WeightModel, map_rows, update_rows};
use crate::numeric::sums;
use crate::regression::{
    DesignMatrix, LogisticOptions, RegressionError, RegressionFit, fit_logistic,
};
use crate::runtime::memory;

/// The ridge per unit of total weight, where the coefficients are infinite or not unique. The
/// fitted probabilities still have a limit then, which this approximates.
const RIDGE: f64 = 1e-10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    FullImputation,
    MeanScoreImputation,
    InverseProbability,
    SemiparametricEfficient,
}

impl Method {
    fn uses_class_model(self) -> bool {
        self != Self::InverseProbability
    }

    fn uses_verification_model(self) -> bool {
        matches!(self, Self::InverseProbability | Self::SemiparametricEfficient)
    }
}

struct Model {
    fit: RegressionFit,
    probabilities: Vec<f64>,
    is_penalized: bool,
}

impl Model {
    fn new(
        matrix: &DesignMatrix<'_>,
        (response, weights): (&[u8], &[f64]),
        start: Option<&Self>,
    ) -> Result<Self, RegressionError> {
        let start = start.filter(|model| !model.is_penalized).map(|model| &model.fit);
        let fit =
            |ridge| fit_logistic(matrix, response, Some(weights), LogisticOptions { start, ridge });
        let (fit, is_penalized) = match fit(0.0) {
            Ok(fit) => (fit, false),
            Err(_) => (fit(RIDGE * sums::sum(weights))?, true),
        };
        let mut probabilities = fit.predict(matrix);
        update_rows(&mut probabilities, |_, predictor| (1.0 + libm::exp(-predictor)).recip());
        Ok(Self { fit, probabilities, is_penalized })
    }

    /// `x' I⁻¹ g` for each row, where `g = Σ slopes p (1 - p) x` is the gradient of a statistic
    /// with respect to the coefficients, and `slopes` its derivatives by each row's probability.
    fn project(&self, matrix: &DesignMatrix<'_>, mut slopes: Vec<f64>) -> Vec<f64> {
        update_rows(&mut slopes, |row, slope| {
            slope * self.probabilities[row] * (1.0 - self.probabilities[row])
        });
        let gradient = matrix.multiply_transposed(&self.fit.standardization, &slopes);
        let rows = self.fit.inverse_information.chunks(gradient.len());
        let direction: Vec<f64> =
            rows.map(|row| sums::sum_pairs(row, &gradient, |a, b| a * b)).collect();
        matrix.multiply(&self.fit.standardization, &direction)
    }
}

struct Rows {
    method: Method,
    predictors: Vec<Vec<f64>>,
    /// 0 or 1; `positive` is 0 for an unverified row.
    is_verified: Vec<u8>,
    positive: Vec<u8>,
}

impl Rows {
    fn get_matrix(&self) -> DesignMatrix<'_> {
        DesignMatrix::new(self.predictors.iter().map(Vec::as_slice).collect(), self.positive.len())
            .expect("the predictors were validated as a matrix")
    }

    fn fit_class_model(
        &self,
        row_weights: &[f64],
        start: Option<&Model>,
    ) -> Result<Option<Model>, RegressionError> {
        if !self.method.uses_class_model() {
            return Ok(None);
        }
        let weights =
            map_rows(row_weights.len(), |row| f64::from(self.is_verified[row]) * row_weights[row]);
        Model::new(&self.get_matrix(), (&self.positive, &weights), start).map(Some)
    }

    /// The factor `k` of a row's residual `D - ρ`.
    fn get_residual_factor(&self, row: usize, verification_probability: f64) -> f64 {
        match self.method {
            _ if self.is_verified[row] == 0 => 0.0,
            Method::FullImputation => 0.0,
            Method::MeanScoreImputation => 1.0,
            // In a resample, π can underflow at a row that was not drawn.
            _ => verification_probability.max(1e-100).recip(),
        }
    }

    /// `ρ + k (D - ρ)` for the positive class; `k D` without a model of the class.
    fn compute_class_weights(
        &self,
        class: Option<&Model>,
        probabilities: &[f64],
    ) -> Vec<ClassPair> {
        map_rows(self.positive.len(), |row| {
            let factor = self.get_residual_factor(row, probabilities[row]);
            let label = f64::from(self.positive[row]);
            class.map_or([factor * (1.0 - label), factor * label], |model| {
                let weight = factor * label + (1.0 - factor) * model.probabilities[row];
                [1.0 - weight, weight]
            })
        })
    }
}

pub struct LogisticWeights {
    rows: Rows,
    class: Option<Model>,
    /// Fitted for every method, since the effective sizes need it.
    verification: Model,
    class_weights: Vec<ClassPair>,
}

impl LogisticWeights {
    /// # Errors
    /// If a model has no fit.
    pub fn new(
        design: &Design<'_>,
        is_verified: &[u8],
        predictors: &[&[f64]],
        method: Method,
    ) -> Result<Self, RegressionError> {
        let len = is_verified.len();
        let rows = Rows {
            method,
            predictors: predictors.iter().map(|column| memory::copy_slice(column)).collect(),
            is_verified: map_rows(len, |row| u8::from(is_verified[row] != 0)),
            positive: map_rows(len, |row| {
                u8::from(is_verified[row] != 0) * design.class(row) as u8
            }),
        };
        let row_weights = map_rows(len, |row| design.count(row) * design.weight(row));
        let class = rows.fit_class_model(&row_weights, None)?;
        let verification = Model::new(&rows.get_matrix(), (&rows.is_verified, &row_weights), None)?;
        let class_weights = rows.compute_class_weights(class.as_ref(), &verification.probabilities);
        Ok(Self { rows, class, verification, class_weights })
    }

    pub fn get_min_probability(&self) -> f64 {
        self.verification.probabilities.iter().copied().fold(1.0, f64::min)
    }

    /// Whether some predictors determine that a row is not verified.
    pub fn has_unverifiable_rows(&self) -> bool {
        // Under separation, the ridge stops the fitted probabilities at this order of magnitude.
        self.verification.is_penalized && self.get_min_probability() < 1e-4
    }
}

impl WeightModel for LogisticWeights {
    fn get_class_weights(&self) -> &[ClassPair] {
        &self.class_weights
    }

    fn get_inverse_probability(&self, row: usize) -> f64 {
        let is_verified = self.rows.is_verified[row] != 0;
        if is_verified { self.verification.probabilities[row].recip() } else { 0.0 }
    }

    /// Each model adds a row's residual times the projection of the statistic's gradient.
    fn add_correction(
        &self,
        design: &Design<'_>,
        derivatives: Derivatives<'_>,
        influences: &mut [f64],
    ) {
        let (rows, len, matrix) = (&self.rows, influences.len(), self.rows.get_matrix());
        let probabilities = &self.verification.probabilities;
        let get_factor = |row: usize| rows.get_residual_factor(row, probabilities[row]);
        let get_row_weight = |row: usize| design.count(row) * design.weight(row);
        let contrasts = map_rows(len, |row| {
            let [negative, positive] = derivatives.get(row);
            positive - negative
        });
        let get_residual =
            |model: &Model, row: usize| f64::from(rows.positive[row]) - model.probabilities[row];
        if rows.method.uses_verification_model() {
            // A term proportional to k = R / π has the derivative -k times itself by π.
            let slopes = map_rows(len, |row| {
                let term = self.class.as_ref().map_or(influences[row], |model| {
                    get_factor(row) * get_residual(model, row) * contrasts[row]
                });
                -get_row_weight(row) * get_factor(row) * term
            });
            let projections = self.verification.project(&matrix, slopes);
            update_rows(influences, |row, influence| {
                influence
                    + (f64::from(rows.is_verified[row]) - probabilities[row]) * projections[row]
            });
        }
        if let Some(model) = &self.class {
            let slopes =
                map_rows(len, |row| get_row_weight(row) * (1.0 - get_factor(row)) * contrasts[row]);
            let projections = model.project(&matrix, slopes);
            update_rows(influences, |row, influence| {
                influence
                    + f64::from(rows.is_verified[row]) * get_residual(model, row) * projections[row]
            });
        }
    }

    fn refit(&self, row_weights: &[f64]) -> Option<Vec<ClassPair>> {
        let rows = &self.rows;
        let class = rows.fit_class_model(row_weights, self.class.as_ref()).ok()?;
        if !rows.method.uses_verification_model() {
            return Some(
                rows.compute_class_weights(class.as_ref(), &self.verification.probabilities),
            );
        }
        let response = (rows.is_verified.as_slice(), row_weights);
        let probabilities = match Model::new(&rows.get_matrix(), response, Some(&self.verification))
        {
            // Every drawn row is verified, or none is and the classes get no weight.
            Err(RegressionError::NoRows) => memory::allocate_filled(1.0, row_weights.len()),
            result => result.ok()?.probabilities,
        };
        Some(rows.compute_class_weights(class.as_ref(), &probabilities))
    }

    fn get_row_cost(&self) -> usize {
        200 + 20 * self.rows.predictors.len().pow(2)
    }
}
