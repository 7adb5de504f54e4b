//! Estimators of the ROC curve.

pub mod adjusted;
pub mod concordance;
pub mod empirical;
mod error;
mod interruptible;
pub mod kernel;
pub mod likelihood;
pub mod multiclass;
pub mod ordinal;
pub mod parametric;
pub mod precision;
pub mod reweighted;
pub mod smooth;
pub mod survival;
pub mod verification;

pub use error::ModelError;

use crate::Result;
use crate::data::RankedSample;
use crate::statistic::Statistic;

/// An estimator that depends only on the class totals at each score.
///
/// A fit that can take long calls [`check_interrupt`](crate::runtime::check_interrupt).
pub trait Estimator: Sync {
    /// Fits a curve to `sample` and writes the value of `statistic` to `out`.
    ///
    /// # Errors
    /// If the sample has no fit; the bootstrap records that resample as NaN.
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()>;

    /// Whether `statistic` is unchanged when adjacent scores of one class are merged. The bootstrap
    /// then resamples the fewer, merged scores.
    fn is_invariant_to_merging_runs(&self, _statistic: &Statistic) -> bool {
        false
    }
}
