//! Kernel estimates of distribution functions, their bandwidths, and the kernel ROC curve.

mod bandwidth;
mod binned;
mod bins;
mod function;
mod gaussian;
mod model;
mod polynomial;
#[cfg(test)]
mod tests;

pub use bandwidth::{BandwidthRule, estimate_robust_scale};
pub use function::Kernel;
pub use gaussian::GaussianSums;
pub use model::{Bandwidth, KernelEstimator, KernelModel};
pub use polynomial::{Polynomial, PolynomialSums};
