//! Normal and gamma models fitted to the scores themselves.

mod bigamma;
mod binormal;
mod box_cox;
mod gamma;
mod log_likelihood;
mod maximum_likelihood;
mod zero_inflated;

use std::sync::Arc;

pub use bigamma::{Bigamma, BigammaEstimator, CommonParameter};
pub use binormal::{BinormalEstimator, ScaledBinormal, Transform};
pub use box_cox::PowerTransform;
pub use gamma::Gamma;
pub use maximum_likelihood::{Family, LikelihoodEstimator, LikelihoodFit};
pub use zero_inflated::{MIN_THRESHOLD, ZeroInflated, ZeroInflatedEstimator};

use crate::Result;
use crate::data::RankedSample;
use crate::estimators::ModelError;
use crate::estimators::smooth::{ClassSample, Model};

pub type SharedModel = Arc<dyn Model + Send + Sync>;

/// An estimator of two continuous distributions, to which a mass at zero can be added.
pub trait ModelEstimator: Sync {
    /// # Errors
    /// If the sample has no fit.
    fn fit_model(&self, sample: RankedSample<'_>) -> Result<SharedModel>;
}

impl ModelEstimator for BinormalEstimator {
    fn fit_model(&self, sample: RankedSample<'_>) -> Result<SharedModel> {
        Ok(Arc::new(self.fit(sample)?))
    }
}

impl ModelEstimator for BigammaEstimator {
    fn fit_model(&self, sample: RankedSample<'_>) -> Result<SharedModel> {
        Ok(Arc::new(self.fit(sample)?))
    }
}

/// Above this ratio of the largest to the smallest score, quotients of scores may overflow.
const MAX_SCORE_RATIO: f64 = 1e300;

/// The models that require positive scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PositiveModel {
    PowerTransform,
    Gamma,
}

/// Checks that the scores, before `sign` oriented them, are all positive.
fn require_positive(
    class_samples: &[ClassSample; 2],
    sign: f64,
    model: PositiveModel,
) -> Result<()> {
    let [(a, b), (c, d)] = class_samples.each_ref().map(ClassSample::range);
    require_positive_range([a.min(c), b.max(d)], sign, model)
}

/// [`require_positive`] for the least and the greatest oriented score.
fn require_positive_range([low, high]: [f64; 2], sign: f64, model: PositiveModel) -> Result<()> {
    let (min, max) = if sign > 0.0 { (low, high) } else { (-high, -low) };
    if min <= 0.0 {
        // Adding zero turns -0.0 into 0.0.
        return Err(ModelError::NonPositiveScore { model, min: min + 0.0 }.into());
    }
    if max / min > MAX_SCORE_RATIO {
        return Err(ModelError::ScoreRatioTooLarge { model, limit: MAX_SCORE_RATIO }.into());
    }
    Ok(())
}
