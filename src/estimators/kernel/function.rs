//! The kernel functions.

use super::Polynomial;
use super::bins::horner;
use crate::numeric::normal;

/// All but the Gaussian are proportional to `(1 - u^2)^p` on [-1, 1], with `p` = 1, 2, 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Gaussian,
    Epanechnikov,
    Biweight,
    Triweight,
}

impl Kernel {
    /// The kernel's CDF (order 0), density (1) or derivative (2) on [-1, 1]; `None` for the
    /// Gaussian.
    pub fn polynomial(self, order: usize) -> Option<Polynomial> {
        let (normalization, even_coefficients) = match self {
            Self::Gaussian => return None,
            Self::Epanechnikov => (3.0 / 4.0, [1.0, -1.0, 0.0, 0.0]),
            Self::Biweight => (15.0 / 16.0, [1.0, -2.0, 1.0, 0.0]),
            Self::Triweight => (35.0 / 32.0, [1.0, -3.0, 3.0, -1.0]),
        };
        let mut p: Polynomial = std::array::from_fn(|k| match k {
            0 => 0.5,
            _ if k % 2 == 1 => normalization * even_coefficients[k / 2] / k as f64,
            _ => 0.0,
        });
        for _ in 0..order {
            p = std::array::from_fn(|k| p.get(k + 1).map_or(0.0, |c| c * (k + 1) as f64));
        }
        Some(p)
    }

    /// The kernel's CDF at any `u`.
    pub fn compute_cdf(self, u: f64) -> f64 {
        self.polynomial(0).map_or_else(|| normal::cdf(u), |cdf| horner(&cdf, u.clamp(-1.0, 1.0)))
    }

    /// The variance `mu2`.
    pub fn variance(self) -> f64 {
        match self {
            Self::Gaussian => 1.0,
            Self::Epanechnikov => 1.0 / 5.0,
            Self::Biweight => 1.0 / 7.0,
            Self::Triweight => 1.0 / 9.0,
        }
    }

    /// `rho = 2 * integral of u K(u) G(u)`, by which smoothing lowers a CDF's variance.
    pub fn variance_reduction(self) -> f64 {
        match self {
            Self::Gaussian => 0.5 * std::f64::consts::FRAC_2_SQRT_PI,
            Self::Epanechnikov => 9.0 / 35.0,
            Self::Biweight => 50.0 / 231.0,
            Self::Triweight => 245.0 / 1287.0,
        }
    }
}
