//! Normal distributions fitted to the scores, or to a power of them.

use super::box_cox::LogScores;
use super::{PositiveModel, PowerTransform, require_positive};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::smooth::{Binormal, Class, ClassSample, Model};
use crate::estimators::{Estimator, ModelError};
use crate::statistic::{Criterion, Statistic};

/// Bounds on `|a|` and `b` that keep their fourth powers finite and nonzero.
const MAX_PARAMETER: f64 = 1e70;
const MIN_SD_RATIO: f64 = 1e-70;
/// If both `|a|` and `b` exceed this, the positive class's standard deviation approaches the
/// rounding error of its latent mean.
const MAX_RELATIVE_LOCATION: f64 = 1e11;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    Log,
    BoxCox,
}

/// A binormal curve with thresholds in the marker's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaledBinormal {
    /// The means of the oriented, transformed scores.
    pub means: [f64; 2],
    pub sds: [f64; 2],
    pub power: Option<PowerTransform>,
}

impl ScaledBinormal {
    #[inline]
    pub fn curve(&self) -> Binormal {
        Binormal { a: (self.means[1] - self.means[0]) / self.sds[1], b: self.sds[0] / self.sds[1] }
    }
}

impl Model for ScaledBinormal {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        self.curve().cdf(class, t)
    }

    fn sf(&self, class: Class, t: f64) -> f64 {
        self.curve().sf(class, t)
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        self.curve().pdf(class, t)
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        self.curve().quantile(class, p)
    }

    fn to_threshold(&self, t: f64) -> f64 {
        let y = self.means[0] + self.sds[0] * t;
        self.power.map_or(y, |power| power.invert(y))
    }

    fn to_latent(&self, threshold: f64) -> f64 {
        let y = self.power.map_or(threshold, |power| power.apply(threshold));
        (y - self.means[0]) / self.sds[0]
    }

    fn breakpoints(&self) -> Vec<f64> {
        self.curve().breakpoints()
    }

    fn compute_auc(&self) -> f64 {
        self.curve().compute_auc()
    }

    fn find_optimum(&self, criterion: Criterion) -> Option<f64> {
        self.curve().find_optimum(criterion)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BinormalEstimator {
    pub equal_variance: bool,
    pub transform: Option<Transform>,
    /// -1 if the scores were negated to orient them, else 1.
    pub sign: f64,
}

impl BinormalEstimator {
    /// # Errors
    /// If a class is constant or infinite, a transform gets a score that is not positive, or the
    /// parameters are out of range.
    pub fn fit(&self, sample: RankedSample<'_>) -> Result<ScaledBinormal> {
        let class_samples = ClassSample::from_both_classes(sample)?;
        let Some(transform) = self.transform else { return self.fit_moments(&class_samples, None) };
        let (logs, estimates_exponent) =
            (self.take_logs(class_samples)?, transform == Transform::BoxCox);
        self.fit_transformed(
            &logs,
            if estimates_exponent { logs.estimate_exponent(self.equal_variance) } else { 0.0 },
        )
    }

    /// The fit with a given Box-Cox exponent, clamped to the numerically stable range.
    ///
    /// # Errors
    /// As [`Self::fit`].
    pub fn fit_with_exponent(
        &self,
        sample: RankedSample<'_>,
        exponent: f64,
    ) -> Result<ScaledBinormal> {
        let logs = self.take_logs(ClassSample::from_both_classes(sample)?)?;
        self.fit_transformed(
            &logs,
            (self.sign * exponent).min(logs.max_exponent()).max(-logs.max_exponent()),
        )
    }

    /// The variance of the Box-Cox `exponent` that [`Self::fit`] found for `sample`.
    ///
    /// # Errors
    /// As [`Self::fit`].
    pub fn estimate_exponent_variance(
        &self,
        sample: RankedSample<'_>,
        exponent: f64,
    ) -> Result<f64> {
        Ok(self
            .take_logs(ClassSample::from_both_classes(sample)?)?
            .estimate_exponent_variance(self.sign * exponent, self.equal_variance))
    }

    fn take_logs(&self, class_samples: [ClassSample; 2]) -> Result<LogScores> {
        require_positive(&class_samples, self.sign, PositiveModel::PowerTransform)?;
        Ok(LogScores::new(class_samples, self.sign))
    }

    fn fit_transformed(&self, logs: &LogScores, oriented_exponent: f64) -> Result<ScaledBinormal> {
        let (exponent, reference) = (self.sign * oriented_exponent + 0.0, logs.reference);
        self.fit_moments(
            &logs.transformed(oriented_exponent),
            Some(PowerTransform { exponent, reference, sign: self.sign }),
        )
    }

    fn fit_moments(
        &self,
        class_samples: &[ClassSample; 2],
        power: Option<PowerTransform>,
    ) -> Result<ScaledBinormal> {
        let [(mean0, sd0), (mean1, sd1)] = class_samples.each_ref().map(ClassSample::mean_and_sd);
        let [df0, df1] = class_samples.each_ref().map(|class_sample| class_sample.size - 1.0);
        let weight = df0 / (df0 + df1);
        let pooled = (sd0 * weight.sqrt()).hypot(sd1 * (1.0 - weight).sqrt());
        let sds = if self.equal_variance { [pooled; 2] } else { [sd0, sd1] };
        let model = ScaledBinormal { means: [mean0, mean1], sds, power };

        let Binormal { a, b } = model.curve();
        if a.abs() < MAX_PARAMETER
            && (MIN_SD_RATIO..MAX_PARAMETER).contains(&b)
            && a.abs().min(b) < MAX_RELATIVE_LOCATION
        {
            return Ok(model);
        }
        Err(ModelError::BinormalOutOfRange { a, b }.into())
    }
}

impl Estimator for BinormalEstimator {
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        statistic.evaluate(&self.fit(sample)?, out);
        Ok(())
    }
}
