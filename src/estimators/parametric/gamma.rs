//! The gamma distribution on the log scale, where its density is smooth for every shape.

use std::f64::consts::TAU;

use spec_math::cephes64::{igam, igamc, igamci, igami, log1pmx, psi};

use crate::numeric::{normal, roots};

/// Above this shape, Stirling's series is more accurate than a difference of large terms.
const MIN_STIRLING_SHAPE: f64 = 40.0;
/// Above this shape the Cephes series terminate early in the tails, and two terms of Temme's (1979)
/// uniform expansion are accurate to rounding error.
const MIN_TEMME_SHAPE: f64 = 5e4;
/// Below `exp` of this, the lower tail is a pure power, and its argument may underflow.
const MAX_POWER_TAIL_LOG: f64 = -50.0;
/// Below this, a tail probability is close to underflow, and a short continued fraction is exact.
const MIN_TAIL_PROBABILITY: f64 = 1e-200;

/// The distribution of `w = ln(x / mean)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    pub shape: f64,
    pub mean: f64,
    /// The density at `w = 0`: `k^k exp(-k) / Gamma(k)`.
    modal_density: f64,
}

impl Gamma {
    pub fn new(shape: f64, mean: f64) -> Self {
        let modal_density = if shape < MIN_STIRLING_SHAPE {
            (shape * shape.ln() - shape - libm::lgamma(shape)).exp()
        } else {
            let r = shape.powi(-2);
            let correction = (1.0 / 12.0 - r * (1.0 / 360.0 - r / 1260.0)) / shape;
            (shape / TAU).sqrt() * (-correction).exp()
        };
        Self { shape, mean, modal_density }
    }

    /// The probability below `w`, or above it if `upper`.
    pub(super) fn tail_probability(self, w: f64, upper: bool) -> f64 {
        let (k, z) = (self.shape, self.shape * w.exp());
        match upper {
            _ if k > MIN_TEMME_SHAPE => {
                let eta = (2.0 * exp_m1_minus_x(w)).sqrt().min(1.0).copysign(w);
                let first = -1.0 / 3.0 + eta * (1.0 / 12.0 + eta * (-2.0 / 135.0 + eta / 864.0));
                let second = -1.0 / 540.0 - eta / 288.0;
                let deviate = eta * k.sqrt();
                let correction = normal::pdf(deviate) / k.sqrt() * (first + second / k);
                if upper {
                    normal::sf(deviate) + correction
                } else {
                    normal::cdf(deviate) - correction
                }
            }
            _ if w + k.ln() < MAX_POWER_TAIL_LOG => {
                let log = k * (w + k.ln()) - libm::lgamma(k + 1.0);
                if upper { -log.exp_m1() } else { log.exp() }
            }
            true => igamc(k, z),
            false => igam(k, z),
        }
    }

    /// The logarithm of [`Self::tail_probability`], also where that underflows.
    pub(super) fn log_tail_probability(self, w: f64, upper: bool) -> f64 {
        let probability = self.tail_probability(w, upper);
        if probability > MIN_TAIL_PROBABILITY {
            return probability.ln();
        }
        // The density over the tail probability (DLMF 8.9.1, and the even part of 8.9.2).
        let (k, z) = (self.shape, self.shape * w.exp());
        let indices = (0..16).rev().map(f64::from);
        let ratio = if upper {
            indices.fold(z, |tail, i| z - k + 2.0 * i + 1.0 - (i + 1.0) * (i + 1.0 - k) / tail)
        } else {
            indices.fold(k, |tail, i| {
                k + 2.0 * i - (k + i) * z / (k + 2.0 * i + 1.0 + (i + 1.0) * z / tail)
            })
        };
        self.log_pdf(w) - ratio.ln()
    }

    pub(super) fn log_pdf(self, w: f64) -> f64 {
        self.modal_density.ln() - self.shape * exp_m1_minus_x(w)
    }

    pub(super) fn pdf(self, w: f64) -> f64 {
        self.modal_density * (-self.shape * exp_m1_minus_x(w)).exp()
    }

    /// The inverse of [`Self::tail_probability`].
    pub(super) fn quantile(self, p: f64, upper: bool) -> f64 {
        let k = self.shape;
        let log_cdf = if upper { (-p).ln_1p() } else { p.ln() };
        let log_z = (log_cdf + libm::lgamma(k + 1.0)) / k;
        match upper {
            _ if log_z < MAX_POWER_TAIL_LOG => log_z - k.ln(),
            _ if k > MIN_TEMME_SHAPE && 0.0 < p && p < 1.0 => {
                let (p, upper) = if p > 0.5 { (1.0 - p, !upper) } else { (p, upper) };
                let sd = k.sqrt().recip();
                let guess = sd * normal::quantile(p) * if upper { -1.0 } else { 1.0 };
                roots::find_root(
                    |w| self.tail_probability(w, upper) - p,
                    guess - 2.0 * sd,
                    guess + sd,
                    1e-15 * sd,
                )
            }
            true => (igamci(k, p) / k).ln(),
            false => (igami(k, p) / k).ln(),
        }
    }
}

/// `exp(w) - 1 - w`, without cancellation.
pub(super) fn exp_m1_minus_x(w: f64) -> f64 {
    if w.abs() < 0.5 { -log1pmx(w.exp_m1()) } else { w.exp_m1() - w }
}

/// `ln k - digamma(k)`, the population value of `ln(mean) - mean(ln)` for shape `k`. It lies in
/// `(1/(2k), 1/k)`.
pub(super) fn log_minus_digamma(k: f64) -> f64 {
    if k < MIN_STIRLING_SHAPE {
        return k.ln() - psi(k);
    }
    let r = k.powi(-2);
    0.5 / k + r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r / 240.0)))
}
