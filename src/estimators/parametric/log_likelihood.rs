//! One class's log-likelihood, for scores that may be censored or be the means of pools.

use std::ops::AddAssign;

use super::Gamma;
use super::gamma::{exp_m1_minus_x, log_minus_digamma};
use crate::estimators::interruptible;
use crate::estimators::smooth::ClassSample;
use crate::numeric::normal;

/// The step in the log shape of the five-point differences, whose error is then about 1e-11.
const LOG_SHAPE_STEP: f64 = 4e-3;

/// A log-likelihood with its derivatives in a location and a log dispersion parameter.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Derivatives {
    pub value: f64,
    pub gradient: [f64; 2],
    /// Twice by the location, once by each, and twice by the dispersion.
    pub hessian: [f64; 3],
}

impl Derivatives {
    fn scale(self, factor: f64) -> Self {
        Self {
            value: factor * self.value,
            gradient: self.gradient.map(|x| factor * x),
            hessian: self.hessian.map(|x| factor * x),
        }
    }
}

impl AddAssign for Derivatives {
    fn add_assign(&mut self, other: Self) {
        self.value += other.value;
        self.gradient = [0, 1].map(|i| self.gradient[i] + other.gradient[i]);
        self.hessian = [0, 1, 2].map(|i| self.hessian[i] + other.hessian[i]);
    }
}

/// `count` pools of one size that are censored at one limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct CensoredTerm {
    pub limit: f64,
    pub is_above: bool,
    pub pool_size: f64,
    pub count: f64,
}

/// The sufficient statistics of one class, and its censored scores.
pub(super) struct ClassData {
    /// The measured pools: each size with its number of pools.
    pub pools: Vec<(f64, f64)>,
    specimen_count: f64,
    mean: f64,
    /// Over the specimens, the sum of `(x - mean)^2`, or of `x / mean - 1 - ln(x / mean)`.
    deviance: f64,
    pub censored: Vec<CensoredTerm>,
    /// The coefficient of `-ln(sd)` in the normal log-likelihood.
    pub degrees_of_freedom: f64,
}

impl ClassData {
    /// The counts of `measured` are specimens.
    pub fn new(
        measured: &ClassSample,
        pools: Vec<(f64, f64)>,
        censored: Vec<CensoredTerm>,
        is_gamma: bool,
    ) -> Self {
        let (mean, sd) = measured.mean_and_sd();
        let deviance = if is_gamma {
            measured.size * measured.mean_by(|x| (x / mean - 1.0) - (x / mean).ln())
        } else {
            sd * sd * (measured.size - 1.0)
        };
        let degrees_of_freedom = pools.iter().map(|&(_, count)| count).sum();
        Self { pools, specimen_count: measured.size, mean, deviance, censored, degrees_of_freedom }
    }

    /// The mean and the log SD if each limit were a score.
    pub fn guess_normal(&self) -> [f64; 2] {
        let (mean, count) = self.compute_substituted_mean();
        let terms = self.censored.iter().map(|c| c.count * c.pool_size * (c.limit - mean).powi(2));
        let measured = self.deviance + self.specimen_count * (self.mean - mean).powi(2);
        [mean, 0.5 * ((measured + terms.sum::<f64>()) / count).ln()]
    }

    /// The log mean and approximately the log shape if each limit were a score.
    pub fn guess_gamma(&self) -> [f64; 2] {
        let (mean, count) = self.compute_substituted_mean();
        let term = |x: f64| exp_m1_minus_x((x / mean).ln());
        let terms = self.censored.iter().map(|c| c.count * c.pool_size * term(c.limit));
        let deviance = self.deviance + self.specimen_count * term(self.mean) + terms.sum::<f64>();
        [mean.ln(), (0.6 * count / deviance).ln()]
    }

    /// Also returns the number of pools.
    fn compute_substituted_mean(&self) -> (f64, f64) {
        let (mut offset, mut specimens, mut count) =
            (0.0, self.specimen_count, self.degrees_of_freedom);
        for term in &self.censored {
            offset += term.count * term.pool_size * (term.limit - self.mean);
            specimens += term.count * term.pool_size;
            count += term.count;
        }
        (self.mean + offset / specimens, count)
    }

    fn add_censored(
        &self,
        mut total: Derivatives,
        evaluate: impl Fn(&CensoredTerm) -> Derivatives,
    ) -> Derivatives {
        for (index, term) in self.censored.iter().enumerate() {
            interruptible::check_iteration(index);
            total += evaluate(term).scale(term.count);
        }
        total
    }

    /// The mean of `g` specimens has the standard deviation `sd / sqrt(g)`.
    pub fn evaluate_normal(&self, [mean, log_sd]: [f64; 2]) -> Derivatives {
        let precision = (-2.0 * log_sd).exp();
        let score = self.specimen_count * (self.mean - mean) * precision;
        let squares = self.deviance * precision + score * (self.mean - mean);
        let measured = Derivatives {
            value: -self.degrees_of_freedom * log_sd - 0.5 * squares,
            gradient: [score, squares - self.degrees_of_freedom],
            hessian: [-self.specimen_count * precision, -2.0 * score, -2.0 * squares],
        };
        self.add_censored(measured, |term| {
            // The term is ln(Phi(z)), and `slope` is the derivative of z by the mean.
            let slope =
                (term.pool_size * precision).sqrt() * if term.is_above { 1.0 } else { -1.0 };
            let z = slope * (mean - term.limit);
            let (value, first) = if z < -normal::FAR_TAIL {
                let ratio = normal::mills_ratio(-z);
                ((ratio * normal::PDF_AT_ZERO).ln() - 0.5 * z * z, ratio.recip())
            } else {
                let probability = normal::cdf(z);
                (probability.ln(), normal::pdf(z) / probability)
            };
            let second = -first * (z + first);
            let mixed = second * z + first;
            Derivatives {
                value,
                gradient: [first * slope, -first * z],
                hessian: [second * slope * slope, -mixed * slope, mixed * z],
            }
        })
    }

    /// The mean of `g` specimens has the shape `g * shape`.
    pub fn evaluate_gamma(&self, [log_mean, log_shape]: [f64; 2]) -> Derivatives {
        let (shape, w) = (log_shape.exp(), self.mean.ln() - log_mean);
        let exponent = shape * (self.deviance + self.specimen_count * exp_m1_minus_x(w));
        let score = shape * self.specimen_count * w.exp_m1();
        let mut measured = Derivatives {
            value: -exponent,
            gradient: [score, -exponent],
            hessian: [-shape * self.specimen_count * w.exp(), score, -exponent],
        };
        for (index, &(pool_size, count)) in self.pools.iter().enumerate() {
            interruptible::check_iteration(index);
            let slopes = get_stencil(pool_size * shape).map(|k| k * log_minus_digamma(k));
            measured.value += count * Gamma::new(pool_size * shape, 1.0).log_pdf(0.0);
            measured.gradient[1] += count * slopes[2];
            measured.hessian[2] += count * differentiate(slopes).0;
        }
        self.add_censored(measured, |term| {
            let (w, k) = (term.limit.ln() - log_mean, term.pool_size * shape);
            let sign = if term.is_above { 1.0 } else { -1.0 };
            // The log tail probability, and its derivative by the log mean.
            let tails = get_stencil(k).map(|k| {
                let gamma = Gamma::new(k, 1.0);
                let log_tail = gamma.log_tail_probability(w, term.is_above);
                (log_tail, sign * (gamma.log_pdf(w) - log_tail).exp())
            });
            let (value, slope) = tails[2];
            let (first, second) = differentiate(tails.map(|tail| tail.0));
            let mixed = differentiate(tails.map(|tail| tail.1)).0;
            Derivatives {
                value,
                gradient: [slope, first],
                hessian: [slope * (k * w.exp_m1() - slope), mixed, second],
            }
        })
    }
}

/// The shapes at which to evaluate a function for [`differentiate`].
fn get_stencil(shape: f64) -> [f64; 5] {
    [-2.0, -1.0, 0.0, 1.0, 2.0].map(|index| shape * (index * LOG_SHAPE_STEP).exp())
}

/// The first and the second derivative by the log shape.
fn differentiate([a, b, c, d, e]: [f64; 5]) -> (f64, f64) {
    let first = (8.0 * (d - b) - (e - a)) / (12.0 * LOG_SHAPE_STEP);
    let second = 16.0 * ((d - c) + (b - c)) - ((e - c) + (a - c));
    (first, second / (12.0 * LOG_SHAPE_STEP * LOG_SHAPE_STEP))
}
