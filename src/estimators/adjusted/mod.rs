//! Curves of a marker that depends on covariates.
//!
//! The *adjusted* curve (Janes and Pepe 2009) is that of the residuals from a regression in the
//! negative class. A *conditional* curve is that at one value of the covariates.

mod density;
mod normal_reference;
mod refit;

pub use density::compute_shift_gradient;
pub use normal_reference::NormalReferenceCurve;
pub use refit::{RefitEstimator, RefitModel};

/// Replaces each of `fitted` by the residual of `scores`, rounded to a multiple of `resolution`.
///
/// The rounding keeps a tie between two rows from depending on the last bits of the coefficients.
pub fn convert_to_residuals(fitted: &mut [f64], scores: &[f64], resolution: f64) {
    // Adding and subtracting this rounds any smaller number to a multiple of a power of two.
    let shift = resolution * (1u64 << 52) as f64;
    for (value, score) in fitted.iter_mut().zip(scores) {
        let residual = score - *value;
        *value = ((residual.abs() + shift) - shift).copysign(residual) + 0.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn convert_to_residuals_ties_values_within_rounding_error() {
        let mut fitted = [0.1 + 0.2, 1.3, 5.0];
        convert_to_residuals(&mut fitted, &[1.0, 2.0, 2.0], 2f64.powi(-30));
        assert_eq!(fitted[0], fitted[1]);
        assert!((fitted[0] - 0.7).abs() < 1e-9);
        assert_eq!(fitted[2], -3.0);
    }
}
