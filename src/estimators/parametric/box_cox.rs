//! The Box-Cox transform, with one maximum-likelihood exponent for both classes.

use crate::estimators::interruptible;
use crate::estimators::smooth::ClassSample;
use crate::numeric::roots;
use crate::runtime::{memory, parallel};

/// The limit on `|lambda u|`, below which squares of transformed scores are finite.
const MAX_LOG_POWER: f64 = 300.0;
/// The limit on `|lambda u|` at the positive median, below which both classes keep their variance.
const MAX_LOG_MEDIAN_RATIO: f64 = 15.0;

/// `y = sign * ((x / reference)^exponent - 1) / exponent`, where `x = sign * oriented score`.
///
/// Dividing by a typical score makes the fit independent of the marker's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerTransform {
    pub exponent: f64,
    pub reference: f64,
    pub sign: f64,
}

impl PowerTransform {
    /// Transforms an oriented threshold; one that is not positive maps to infinity.
    pub fn apply(self, threshold: f64) -> f64 {
        let Self { exponent, reference, sign } = self;
        let log = (sign * threshold / reference).max(0.0).ln();
        sign * if log.is_finite() { transform(log, exponent).0 } else { log }
    }

    /// The oriented score that transforms to `y`; zero or infinite beyond the transform's range.
    pub fn invert(self, y: f64) -> f64 {
        let Self { exponent, reference, sign } = self;
        let y = sign * y;
        let log = if exponent == 0.0 { y } else { (exponent * y).max(-1.0).ln_1p() / exponent };
        sign * reference * log.exp()
    }
}

/// Both classes as oriented logarithms, `u = sign * ln(x / reference)`. The exponent that applies
/// to them is `lambda`, the Box-Cox exponent times `sign`.
pub(super) struct LogScores {
    class_samples: [ClassSample; 2],
    pub reference: f64,
}

impl LogScores {
    pub fn new(mut class_samples: [ClassSample; 2], sign: f64) -> Self {
        let reference = sign * class_samples[0].quantile(0.5);
        for class_sample in &mut class_samples {
            map_in_place(&mut class_sample.values, |value| sign * (sign * value / reference).ln());
        }
        Self { class_samples, reference }
    }

    pub fn transformed(&self, lambda: f64) -> [ClassSample; 2] {
        self.class_samples.each_ref().map(|ClassSample { values, counts, size }| {
            let mut values = memory::copy_slice(values);
            map_in_place(&mut values, |u| transform(u, lambda).0);
            ClassSample { values, counts: memory::copy_slice(counts), size: *size }
        })
    }

    /// The width of the logarithms' range.
    fn log_range(&self) -> f64 {
        let [(a, b), (c, d)] = self.class_samples.each_ref().map(ClassSample::range);
        b.max(d) - a.min(c)
    }

    fn score_count(&self) -> usize {
        self.class_samples.iter().map(|class_sample| class_sample.values.len()).sum()
    }

    /// The derivative of the profile log-likelihood with respect to `lambda`.
    fn score(&self, lambda: f64, equal_variance: bool) -> f64 {
        let cost = 15 * self.score_count();
        let sums = parallel::map(&self.class_samples, cost, |class_sample| {
            // Centering on the class's middle value avoids cancellation in the sums.
            let origin = transform(class_sample.values[class_sample.values.len() / 2], lambda);
            let [mut logs, mut y, mut dy, mut squares, mut products] = [0.0; 5];
            let value_chunks = class_sample.values.chunks(interruptible::CHECK_PERIOD);
            for (values, counts) in
                value_chunks.zip(class_sample.counts.chunks(interruptible::CHECK_PERIOD))
            {
                interruptible::check_before_pass(values.len());
                for (&u, count) in values.iter().zip(counts) {
                    let (value, derivative) = transform(u, lambda);
                    let (value, derivative) = (value - origin.0, derivative - origin.1);
                    logs += count * u;
                    (y, dy) = (y + count * value, dy + count * derivative);
                    squares += count * value * value;
                    products += count * value * derivative;
                }
            }
            [
                class_sample.size,
                logs,
                squares - y * y / class_sample.size,
                products - y * dy / class_sample.size,
            ]
        });
        let score_from_sums =
            |[n, logs, squares, products]: [f64; 4]| logs - n * products / squares;
        if equal_variance {
            score_from_sums(std::array::from_fn(|k| sums[0][k] + sums[1][k]))
        } else {
            score_from_sums(sums[0]) + score_from_sums(sums[1])
        }
    }

    /// The maximum of `|lambda|`. Beyond it squares overflow, or one class's variance is lost in
    /// rounding.
    pub fn max_exponent(&self) -> f64 {
        (MAX_LOG_POWER / self.log_range())
            .min(MAX_LOG_MEDIAN_RATIO / self.class_samples[1].quantile(0.5).abs())
    }

    /// The variance of the estimate of `lambda`: the inverse curvature of the profile
    /// log-likelihood.
    pub fn estimate_exponent_variance(&self, lambda: f64, equal_variance: bool) -> f64 {
        let step = 1e-3 / self.log_range();
        let [before, after] =
            [-step, step].map(|offset| self.score(lambda + offset, equal_variance));
        ((before - after) / (2.0 * step)).max(self.max_exponent().powi(-2)).recip()
    }

    /// The maximum-likelihood estimate of `lambda` within [`Self::max_exponent`].
    ///
    /// Brackets the root of the score by expanding from `lambda = 0`, then solves for it.
    ///
    /// The profile is concave: the Jacobian term is linear, and a variance, pooled or not, is a sum
    /// over pairs of squared integrals of `exp(lambda u)`, hence log-convex in `lambda`.
    pub fn estimate_exponent(&self, equal_variance: bool) -> f64 {
        let score = |lambda| self.score(lambda, equal_variance);
        let limit = self.max_exponent();
        let direction = score(0.0).signum();
        let (mut inner, mut outer) = (0.0, (2.0 / self.log_range()).min(limit));
        while direction * score(direction * outer) > 0.0 {
            if outer >= limit {
                return direction * limit;
            }
            (inner, outer) = (outer, (4.0 * outer).min(limit));
        }
        roots::find_root(score, direction * inner, direction * outer, 1e-12 / self.log_range())
    }
}

pub(super) fn map_in_place(values: &mut [f64], f: impl Fn(f64) -> f64) {
    for chunk in values.chunks_mut(interruptible::CHECK_PERIOD) {
        interruptible::check_before_pass(chunk.len());
        chunk.iter_mut().for_each(|value| *value = f(*value));
    }
}

/// `(exp(lambda u) - 1) / lambda` and its derivative in `lambda`.
#[inline]
fn transform(u: f64, lambda: f64) -> (f64, f64) {
    let z = lambda * u;
    let exp_m1 = z.exp_m1();
    let derivative_factor = if z.abs() < 0.01 {
        0.5 + z * (1.0 / 3.0 + z * (1.0 / 8.0 + z * (1.0 / 30.0 + z / 144.0)))
    } else {
        (z * (exp_m1 + 1.0) - exp_m1) / (z * z)
    };
    (if z == 0.0 { u } else { exp_m1 / lambda }, u * u * derivative_factor)
}
