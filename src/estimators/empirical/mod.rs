//! The empirical ROC curve of a ranked sample.

mod coordinates;
mod curve;
mod cutpoint;
mod influence;

pub use coordinates::{compute_rates, compute_thresholds};
pub use curve::{EmpiricalCurve, EmpiricalEstimator};
pub use cutpoint::{Optimum, find_midpoint};
pub use influence::{compute_influence, gather_row_influences};
