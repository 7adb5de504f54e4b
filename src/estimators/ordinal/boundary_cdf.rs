//! One class's CDF at a boundary, and its probability between two boundaries.
//!
//! The fitted probability of an outlier can underflow. A far tail is therefore stored multiplied by
//! `exp(log_scale)`, and only its ratios and logarithm are used.

use std::f64::consts::FRAC_1_SQRT_2;

use super::dual::Dual2;
use crate::numeric::normal;

/// Below this `|z|` the CDF is stored as an offset from 1/2.
const MAX_CENTRAL_DEVIATE: f64 = 0.25;

/// The probability below a boundary, as `base + offset * exp(-log_scale)` with `base` 0, 1/2 or 1,
/// which preserves precision in both tails and the center.
#[derive(Clone, Copy, Debug)]
pub struct BoundaryCdf {
    base: f64,
    pub offset: Dual2,
    log_scale: f64,
}

/// The probability between two boundaries, as `scaled * exp(-log_scale)`.
#[derive(Clone, Copy, Debug)]
pub struct IntervalProbability {
    pub scaled: f64,
    pub log_scale: f64,
    /// The factors that convert the lower and the upper boundary's `offset` to this `log_scale`.
    pub factors: [f64; 2],
}

/// `exp(-log_scale)`, without calling `exp` for unscaled values and infinite boundaries.
#[inline(always)]
fn exp_neg(log_scale: f64) -> f64 {
    match log_scale {
        0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => (-log_scale).exp(),
    }
}

impl IntervalProbability {
    #[inline(always)]
    pub fn probability(&self) -> f64 {
        self.scaled * exp_neg(self.log_scale)
    }
}

impl BoundaryCdf {
    /// The CDF at minus infinity (`cdf` 0) or plus infinity (`cdf` 1).
    pub fn at_infinity(cdf: f64) -> Self {
        Self { base: cdf, offset: Dual2::default(), log_scale: f64::INFINITY }
    }

    /// The standard normal CDF.
    #[inline(always)]
    pub fn normal(deviate: Dual2) -> Self {
        let z = deviate.value;
        if z.abs() < MAX_CENTRAL_DEVIATE {
            // A class with a very large variance has all its deviates here, and their differences
            // need full precision.
            let (offset, density) = (0.5 * libm::erf(z * FRAC_1_SQRT_2), normal::pdf(z));
            return Self {
                base: 0.5,
                offset: deviate.apply_chain_rule([offset, density, -z * density]),
                log_scale: 0.0,
            };
        }
        let (tail, density, log_scale) = if z.abs() < normal::FAR_TAIL {
            (normal::sf(z.abs()), normal::pdf(z), 0.0)
        } else {
            (normal::PDF_AT_ZERO * normal::mills_ratio(z.abs()), normal::PDF_AT_ZERO, 0.5 * z * z)
        };
        let (base, offset) = if z < 0.0 { (0.0, tail) } else { (1.0, -tail) };
        Self { base, offset: deviate.apply_chain_rule([offset, density, -z * density]), log_scale }
    }

    /// The CDF of a normal that is folded at the midpoint of `deviate` and `image`, onto the upper
    /// or the lower side. Beyond the fold a tail is negative, so the optimizer rejects such points.
    #[inline(always)]
    pub fn folded(deviate: Dual2, image: Dual2, upwards: bool) -> Self {
        let direct = Self::normal(deviate);
        let outward_deviate = if upwards { -image.value } else { image.value };
        // The image's tail is then less than exp(-50) of the deviate's own.
        if !outward_deviate.is_finite()
            || outward_deviate * outward_deviate.abs() > deviate.value.powi(2) + 100.0
        {
            return direct;
        }
        let image = Self::normal(image);
        let log_scale = direct.log_scale.min(image.log_scale);
        Self {
            base: direct.base - image.base + f64::from(!upwards),
            offset: direct.offset * exp_neg(direct.log_scale - log_scale)
                - image.offset * exp_neg(image.log_scale - log_scale),
            log_scale,
        }
    }

    /// The probabilities below and above the boundary.
    pub fn tails(&self) -> (f64, f64) {
        let offset = self.offset.value * exp_neg(self.log_scale);
        (self.base + offset, (1.0 - self.base) - offset)
    }

    #[inline(always)]
    pub fn interval_to(&self, upper: &Self) -> IntervalProbability {
        let base = upper.base - self.base;
        let log_scale = if base == 0.0 { self.log_scale.min(upper.log_scale) } else { 0.0 };
        let factors = [exp_neg(self.log_scale - log_scale), exp_neg(upper.log_scale - log_scale)];
        let scaled = base + (factors[1] * upper.offset.value - factors[0] * self.offset.value);
        IntervalProbability { scaled, log_scale, factors }
    }
}
