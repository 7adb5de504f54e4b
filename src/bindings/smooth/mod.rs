//! Bindings of the smooth, parametric and kernel estimators.

mod config;
mod distributions;
mod fits;
mod model;
pub mod refits;

pub use model::CoreModel;

#[pyo3::pymodule]
pub mod smooth {
    #[pymodule_export]
    const MIN_THRESHOLD: f64 = crate::estimators::parametric::MIN_THRESHOLD;
    #[pymodule_export]
    use super::{
        CoreModel,
        distributions::build_distributions,
        fits::{
            bootstrap, bootstrap_binned_cutpoint, build_bigamma, build_binormal,
            compute_acceleration, compute_exponent_variance, fit_bigamma, fit_binormal, fit_kernel,
            fit_likelihood,
        },
    };
}
