//! Sampling error: influence values, resampling and confidence intervals.

pub mod bootstrap;
pub mod covariance;
pub mod folds;
pub mod influence;
pub mod intervals;
pub mod jackknife;
pub mod multinomial;
pub mod permutation;
pub mod resampling;
pub mod strata;
pub mod variance;
