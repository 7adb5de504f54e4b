//! Two gamma distributions, fitted by maximum likelihood.

use super::gamma::log_minus_digamma;
use super::{Gamma, PositiveModel, require_positive};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::smooth::{Class, ClassSample, Model};
use crate::estimators::{Estimator, ModelError};
use crate::numeric::roots;
use crate::statistic::Statistic;

/// Above this shape, the standard deviation of a class approaches the rounding error of its values.
const MAX_SHAPE: f64 = 1e18;

/// The parameter that the classes term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommonParameter {
    Shape,
    Scale,
}

/// The latent scale is `sign * ln(x / the negative mean)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bigamma {
    pub classes: [Gamma; 2],
    sign: f64,
    offsets: [f64; 2],
}

impl Bigamma {
    /// `sign` is -1 if low scores point to the condition, else 1.
    pub fn new(classes: [Gamma; 2], sign: f64) -> Self {
        Self { classes, sign, offsets: [0.0, (classes[1].mean / classes[0].mean).ln()] }
    }

    fn standardize(&self, class: Class, t: f64) -> (Gamma, f64) {
        (self.classes[class as usize], self.sign * t - self.offsets[class as usize])
    }
}

impl Model for Bigamma {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        let (gamma, w) = self.standardize(class, t);
        gamma.tail_probability(w, self.sign < 0.0)
    }

    fn sf(&self, class: Class, t: f64) -> f64 {
        let (gamma, w) = self.standardize(class, t);
        gamma.tail_probability(w, self.sign > 0.0)
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        let (gamma, w) = self.standardize(class, t);
        gamma.pdf(w)
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        let w = self.classes[class as usize].quantile(p, self.sign < 0.0);
        self.sign * (w + self.offsets[class as usize])
    }

    fn to_threshold(&self, t: f64) -> f64 {
        self.sign * self.classes[0].mean * (self.sign * t).exp()
    }

    fn to_latent(&self, threshold: f64) -> f64 {
        self.sign * (self.sign * threshold / self.classes[0].mean).max(0.0).ln()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BigammaEstimator {
    pub common: Option<CommonParameter>,
    /// -1 if the scores were negated to orient them, else 1.
    pub sign: f64,
}

/// The sufficient statistics of one class.
#[derive(Clone, Copy)]
struct SufficientStatistics {
    size: f64,
    mean: f64,
    /// `ln(mean) - mean(ln)`.
    log_mean_ratio: f64,
}

impl BigammaEstimator {
    /// # Errors
    /// If a class is constant, or has a score that is infinite or not positive.
    pub fn fit(&self, sample: RankedSample<'_>) -> Result<Bigamma> {
        let class_samples = ClassSample::from_both_classes(sample)?;
        require_positive(&class_samples, self.sign, PositiveModel::Gamma)?;
        let classes = class_samples.map(|class_sample| {
            let mean = class_sample.mean_and_sd().0;
            let log_mean_ratio = class_sample.mean_by(|x| (x / mean - 1.0) - (x / mean).ln());
            SufficientStatistics { size: class_sample.size, mean: self.sign * mean, log_mean_ratio }
        });
        let is_valid = |&class: &Class| classes[class as usize].log_mean_ratio > 0.5 / MAX_SHAPE;
        if let Some(class) = Class::BOTH.into_iter().find(|class| !is_valid(class)) {
            return Err(ModelError::GammaShapeTooLarge { class, limit: MAX_SHAPE }.into());
        }
        let fitted = match self.common {
            None => {
                classes.map(|class| Gamma::new(estimate_shape(class.log_mean_ratio), class.mean))
            }
            Some(CommonParameter::Shape) => {
                let [a, b] = classes;
                let shape = estimate_shape(
                    (a.size * a.log_mean_ratio + b.size * b.log_mean_ratio) / (a.size + b.size),
                );
                classes.map(|class| Gamma::new(shape, class.mean))
            }
            Some(CommonParameter::Scale) => fit_common_scale(classes),
        };
        Ok(Bigamma::new(fitted, self.sign))
    }
}

impl Estimator for BigammaEstimator {
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        statistic.evaluate(&self.fit(sample)?, out);
        Ok(())
    }
}

fn estimate_shape(log_mean_ratio: f64) -> f64 {
    roots::find_root(
        |k| log_minus_digamma(k) - log_mean_ratio,
        0.49 / log_mean_ratio,
        1.0 / log_mean_ratio,
        0.0,
    )
}

/// Profiles the likelihood over the scale, whose optimum lies between those of the two classes.
fn fit_common_scale(classes: [SufficientStatistics; 2]) -> [Gamma; 2] {
    let reference_mean = classes[0].mean;
    let profile_shape = |class: SufficientStatistics, log_scale: f64| {
        // digamma(k) = y has its root in (e^y, e^y + 1/2).
        let y = (class.mean / reference_mean).ln() - log_scale - class.log_mean_ratio;
        let residual = |k: f64| k.ln() - log_minus_digamma(k) - y;
        let shape = roots::find_root(residual, 0.99 * y.exp().max(1e-4), 1.01 * y.exp() + 0.5, 0.0);
        // The second element is ln(shape * scale / mean), computed without cancellation.
        (shape, log_minus_digamma(shape) - class.log_mean_ratio)
    };
    let score = |log_scale| {
        let term = |c: SufficientStatistics| {
            c.size * (c.mean / reference_mean) * profile_shape(c, log_scale).1.exp_m1()
        };
        term(classes[0]) + term(classes[1])
    };
    let [a, b] = classes
        .map(|class| (class.mean / reference_mean / estimate_shape(class.log_mean_ratio)).ln());
    let log_scale = roots::find_root(score, a.min(b) - 0.1, a.max(b) + 0.1, 1e-15);
    classes.map(|class| {
        let (shape, log_ratio) = profile_shape(class, log_scale);
        Gamma::new(shape, class.mean * log_ratio.exp())
    })
}
