//! A continuous model of the positive scores, with a probability mass at zero in each class.

use super::{ModelEstimator, SharedModel};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::Estimator;
use crate::estimators::smooth::{Class, Model, maximize_criterion, rate};
use crate::numeric::sums;
use crate::statistic::{Axis, Criterion, Statistic};

/// The magnitude of a threshold that lies just above zero. It is still positive as a float32.
pub const MIN_THRESHOLD: f64 = f32::MIN_POSITIVE as f64;

/// The zeros rank below all positive scores, and tie with each other.
///
/// With `u = sign * t`, which increases with the user's score, they are uniform on
/// `[edge - width, edge]` in both classes, so that their segment of the curve is straight.
#[derive(Clone)]
pub struct ZeroInflated {
    continuous: SharedModel,
    proportions: [f64; 2],
    sign: f64,
    /// The continuous model has negligible probability below this `u`.
    edge: f64,
    width: f64,
    /// The least `u` whose threshold is positive. It exceeds `edge` for a normal model.
    min_attainable: f64,
    /// Whether `breakpoints` covers only the positive thresholds.
    is_restricted: bool,
}

impl ZeroInflated {
    /// `sign` is -1 if low scores point to the condition, else 1.
    pub fn new(continuous: SharedModel, proportions: [f64; 2], sign: f64) -> Self {
        let breakpoints = continuous.breakpoints().into_iter().filter(|t| t.is_finite());
        let edge = breakpoints.map(|t| sign * t).fold(f64::INFINITY, f64::min);
        let min_attainable = edge.max(sign * continuous.to_latent(0.0));
        let width = edge.abs().max(1.0);
        Self { continuous, proportions, sign, edge, width, min_attainable, is_restricted: false }
    }

    /// The probability of a user's score below `t`, or above it if `upper`.
    fn tail_probability(&self, class: Class, t: f64, upper: bool) -> f64 {
        let (proportion, u) = (self.proportions[class as usize], self.sign * t);
        if u <= self.edge {
            let lower = proportion * (1.0 + (u - self.edge) / self.width).max(0.0);
            return if upper { 1.0 - lower } else { lower };
        }
        let tail = if upper == (self.sign > 0.0) {
            self.continuous.sf(class, t)
        } else {
            self.continuous.cdf(class, t)
        };
        (1.0 - proportion) * tail + if upper { 0.0 } else { proportion }
    }

    /// The oriented threshold that separates the zeros from all other scores.
    fn get_edge_threshold(&self) -> f64 {
        if self.sign > 0.0 { 0.0 } else { -MIN_THRESHOLD }
    }
}

impl Model for ZeroInflated {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        self.tail_probability(class, t, self.sign < 0.0)
    }

    fn sf(&self, class: Class, t: f64) -> f64 {
        self.tail_probability(class, t, self.sign > 0.0)
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        let (proportion, offset) = (self.proportions[class as usize], self.sign * t - self.edge);
        if offset >= 0.0 {
            (1.0 - proportion) * self.continuous.pdf(class, t)
        } else {
            f64::from(offset >= -self.width) * proportion / self.width
        }
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        let proportion = self.proportions[class as usize];
        let lower = if self.sign > 0.0 { p } else { 1.0 - p };
        if lower < proportion {
            return self.sign * (self.edge - self.width * (1.0 - lower / proportion));
        }
        let conditional = (p - if self.sign > 0.0 { proportion } else { 0.0 }) / (1.0 - proportion);
        let t = self.continuous.quantile(class, conditional.clamp(0.0, 1.0));
        self.sign * (self.sign * t).max(self.edge)
    }

    /// NaN among the zeros, which no threshold separates.
    fn to_threshold(&self, t: f64) -> f64 {
        match self.sign * t {
            u if u < self.edge => f64::NAN,
            u if u == self.edge => self.get_edge_threshold(),
            _ => self.sign * (self.sign * self.continuous.to_threshold(t)).max(2.0 * MIN_THRESHOLD),
        }
    }

    fn to_latent(&self, threshold: f64) -> f64 {
        let (score, edge_score) = (self.sign * threshold, self.sign * self.get_edge_threshold());
        let u = if score == edge_score {
            self.edge
        } else if score <= 0.0 {
            f64::NEG_INFINITY
        } else {
            self.edge.max(self.sign * self.continuous.to_latent(threshold))
        };
        self.sign * u
    }

    fn breakpoints(&self) -> Vec<f64> {
        let mut breakpoints = self.continuous.breakpoints();
        if self.is_restricted {
            breakpoints.retain(|t| self.sign * t > self.min_attainable);
            breakpoints.push(self.sign * self.min_attainable);
        } else {
            breakpoints.push(self.sign * (self.edge - self.width));
        }
        breakpoints
    }

    fn compute_auc(&self) -> f64 {
        let [p0, p1] = self.proportions;
        let concordant = if self.sign > 0.0 { p0 * (1.0 - p1) } else { p1 * (1.0 - p0) };
        0.5 * p0 * p1 + concordant + (1.0 - p0) * (1.0 - p1) * self.continuous.compute_auc()
    }

    fn find_optimum(&self, criterion: Criterion) -> Option<f64> {
        let interior = if let Criterion::Youden { sensitivity_weight: w } = criterion {
            // Above zero, the objective is that of the continuous model with other weights.
            let [p0, p1] = self.proportions;
            let sensitivity_weight = w * (1.0 - p1) / (w * (1.0 - p1) + (1.0 - w) * (1.0 - p0));
            self.continuous.find_optimum(Criterion::Youden { sensitivity_weight })
        } else {
            maximize_criterion(&Self { is_restricted: true, ..self.clone() }, criterion)
        };
        let objective = |t| {
            let [sensitivity, specificity] =
                [Axis::Sensitivity, Axis::Specificity].map(|axis| rate(self, axis, t));
            criterion.compute_objective(sensitivity, specificity)
        };
        let edge = self.sign * self.edge;
        let is_better =
            |&t: &f64| self.sign * t > self.min_attainable && objective(t) > objective(edge);
        Some(interior.filter(is_better).unwrap_or(edge))
    }

    fn find_unattainable_interval(&self, t: f64) -> Option<[f64; 2]> {
        let bounds = match self.sign * t {
            u if u < self.edge => [self.edge, f64::NEG_INFINITY],
            u if u < self.min_attainable => [self.edge, self.min_attainable],
            _ => return None,
        };
        Some(bounds.map(|u| self.sign * u))
    }
}

/// The sample has one entry for the zeros, at the end that `sign` gives them.
pub struct ZeroInflatedEstimator {
    pub continuous: Box<dyn ModelEstimator>,
    pub sign: f64,
}

impl Estimator for ZeroInflatedEstimator {
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        let len = sample.values.len();
        let (zero_index, others) =
            if self.sign > 0.0 { (0, 1..len) } else { (len - 1, 0..len - 1) };
        let [values, negative, positive] =
            [sample.values, sample.negative, sample.positive].map(|array| &array[others.clone()]);
        let continuous = self.continuous.fit_model(RankedSample { values, negative, positive })?;
        let proportions =
            [sample.negative, sample.positive].map(|counts| counts[zero_index] / sums::sum(counts));
        statistic.evaluate(&ZeroInflated::new(continuous, proportions, self.sign), out);
        Ok(())
    }
}
