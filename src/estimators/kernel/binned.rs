//! The bootstrap of a kernel curve's cut-point on bins of scores.
//!
//! At fixed bandwidths the estimate is linear in the counts. So a resample's estimate is the
//! sample's plus the smoothed change in the counts, and only that change is binned.

use super::KernelEstimator;
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::Estimator;
use crate::estimators::empirical::find_midpoint;
use crate::estimators::smooth::{Class, Model};
use crate::inference::bootstrap::{Bins, bootstrap_counts};
use crate::inference::resampling::ResamplingConfig;
use crate::numeric::sums;
use crate::statistic::{Criterion, Curve, Statistic};

/// One class's distribution function at a threshold, as an affine function of the bins' counts.
struct LinearCdf {
    intercept: f64,
    coefficients: Vec<f64>,
}

struct BinnedKernel {
    criterion: Criterion,
    /// Each finite threshold with the distribution functions of both classes.
    candidates: Vec<(f64, [LinearCdf; 2])>,
}

impl Estimator for BinnedKernel {
    fn evaluate(&self, sample: RankedSample<'_>, _: &Statistic, out: &mut [f64]) -> Result<()> {
        let finite = self.candidates.iter().map(|(threshold, cdfs)| {
            let [specificity, fnr] = [(&cdfs[0], sample.negative), (&cdfs[1], sample.positive)]
                .map(|(cdf, counts)| {
                    let sum = sums::sum_pairs(&cdf.coefficients, counts, |a, b| a * b);
                    (cdf.intercept + sum).clamp(0.0, 1.0)
                });
            [*threshold, 1.0 - fnr, specificity]
        });
        let mut max_objective = f64::NEG_INFINITY;
        for point in finite.chain([[f64::INFINITY, 0.0, 1.0], [f64::NEG_INFINITY, 1.0, 0.0]]) {
            let objective = self.criterion.compute_objective(point[1], point[2]);
            if objective > max_objective {
                max_objective = objective;
                out.copy_from_slice(&point);
            }
        }
        Ok(())
    }
}

impl KernelEstimator {
    /// The replicates of [`bootstrap_counts`] for a cut-point, with the sample's bandwidths.
    ///
    /// # Errors
    /// As for [`Self::fit`] and [`bootstrap_counts`].
    pub fn bootstrap_binned_cutpoint(
        &self,
        sample: RankedSample<'_>,
        criterion: Criterion,
        config: ResamplingConfig,
    ) -> Result<Vec<f64>> {
        let model = self.fit(sample)?;
        let optimum = model.cutpoint(criterion).threshold;
        let center = sample.values.partition_point(|&value| value <= optimum);
        let bins = Bins::around_point(sample, criterion, center);
        let (min_values, max_values) = (&bins.min_values, &bins.max_values);
        let linearize = |class: Class, threshold: f64| {
            let (counts, h) = (&bins.weights[class as usize], model.bandwidths()[class as usize]);
            let size = sums::sum(counts);
            let midpoints = min_values.iter().zip(max_values).map(|(min, &max)| min.midpoint(max));
            let coefficients: Vec<_> =
                midpoints.map(|x| self.kernel.compute_cdf((threshold - x) / h) / size).collect();
            let binned = sums::sum_pairs(&coefficients, counts, |a, b| a * b);
            LinearCdf { intercept: model.cdf(class, threshold) - binned, coefficients }
        };
        let candidates = (1..max_values.len())
            .map(|bin| find_midpoint(max_values[bin - 1], min_values[bin]))
            .map(|threshold| (threshold, Class::BOTH.map(|class| linearize(class, threshold))));
        let estimator = BinnedKernel { criterion, candidates: candidates.collect() };
        bootstrap_counts(bins.as_sample(), &estimator, &Statistic::Cutpoint(criterion), config)
    }
}
