//! Maximum-likelihood binormal models of ordered ratings.
//!
//! A latent value is N(0, 1) in the negative class and N(a/b, 1/b^2) in the positive, and
//! increasing boundaries partition it into categories. A parameter vector is
//! `[a, b, boundaries...]`.

mod bordered;
mod boundary_cdf;
mod dual;
mod family;
mod fit;
mod likelihood;
pub(super) mod newton;
mod paired;
mod pooled;
mod profile;
mod profile_interval;
mod proper;
mod rectangle;
mod regression;
mod search;
mod table;
#[cfg(test)]
mod tests;

pub use fit::{Fit, GoodnessOfFit, OrdinalEstimator, ParameterCovariance};
pub use likelihood::Information;
pub use paired::{PairedFit, find_paired_categories};
pub use proper::ProperBinormal;
pub use regression::{MAX_REGRESSION_SIZE, RatingFit, RatingRegression, Unidentified};
pub use table::{MAX_CATEGORIES, Table};
