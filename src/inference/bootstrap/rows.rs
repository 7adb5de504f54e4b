//! The bootstrap of an estimator that is refitted to resampled rows.

use super::count_out_of_bag;
use crate::Result;
use crate::data::Design;
use crate::inference::multinomial::MultinomialSampler;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::runtime::memory;

/// An estimator that depends on the rows themselves, such as a regression on covariates.
///
/// A fit that can take long calls [`check_interrupt`](crate::runtime::check_interrupt).
pub trait RowEstimator: Sync {
    /// Buffers that one thread reuses between resamples. No result may depend on their contents.
    type Scratch;

    fn create_scratch(&self) -> Self::Scratch;

    /// The number of values in one replicate.
    fn output_len(&self) -> usize;

    /// The approximate number of elementary steps (nanoseconds) in one fit.
    fn cost(&self) -> usize;

    /// Fits the rows with the weights of `resample`, and writes the statistics to `out`.
    ///
    /// # Errors
    /// If the resample has no fit; its replicate is then NaN.
    fn evaluate(
        &self,
        resample: Resample<'_>,
        scratch: &mut Self::Scratch,
        out: &mut [f64],
    ) -> Result<()>;
}

/// Which totals every resample preserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stratification {
    /// The numbers of negative units, of positive units, and of clusters with both classes.
    ByClass,
    /// Only the number of units, so a resample may lack a class.
    Unstratified,
}

/// One resample of the independent units of a design: its clusters if it has any, else its
/// subjects.
#[derive(Clone, Copy, Debug)]
pub struct Resample<'a> {
    pub design: Design<'a>,
    /// The number of draws of each cluster, or from each row.
    draws: &'a [f64],
}

impl Resample<'_> {
    /// The number of a row's subjects in the resample, times their sampling weight.
    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.design.weight(row)
            * self.design.clusters.map_or_else(
                || self.draws[row],
                |clusters| self.draws[clusters[row] as usize] * self.design.count(row),
            )
    }

    /// The expected weight of a row's subjects that are not in the resample.
    pub fn out_of_bag_weight(&self, row: usize) -> f64 {
        let count = self.design.count(row);
        self.design.weight(row)
            * self.design.clusters.map_or_else(
                || count_out_of_bag(count, self.draws[row]),
                |clusters| count * count_out_of_bag(1.0, self.draws[clusters[row] as usize]),
            )
    }
}

/// The stratum of each cluster, or else of each row: 0 if negative, 1 if positive, 2 if mixed.
pub(super) fn assign_strata(design: &Design<'_>, stratification: Stratification) -> Vec<u8> {
    let mask = if stratification == Stratification::ByClass { u8::MAX } else { 0 };
    match design.compute_cluster_weights() {
        Some(weights) => memory::collect(weights.iter().map(|&[negative, positive]| {
            (u8::from(positive > 0.0) + u8::from(positive > 0.0 && negative > 0.0)) & mask
        })),
        None => memory::collect(design.positive.iter().map(|&label| u8::from(label != 0) & mask)),
    }
}

/// A sampler for each stratum, and the number of clusters or rows.
fn build_samplers(
    design: &Design<'_>,
    stratification: Stratification,
) -> ([MultinomialSampler; 3], usize) {
    let strata = assign_strata(design, stratification);
    let samplers = [0, 1, 2].map(|stratum| {
        let members = (0..strata.len()).filter(|&index| strata[index] == stratum);
        let get_size = |index| if design.clusters.is_some() { 1.0 } else { design.count(index) };
        MultinomialSampler::new(members.map(|index| (index, get_size(index))))
    });
    (samplers, strata.len())
}

/// Evaluates `estimator` on each resample of the independent units of `design`.
///
/// # Errors
/// As for [`run_replicates`].
pub fn bootstrap_rows(
    design: Design<'_>,
    stratification: Stratification,
    estimator: &impl RowEstimator,
    config: ResamplingConfig,
) -> Result<Vec<f64>> {
    let (samplers, unit_count) = &build_samplers(&design, stratification);
    run_replicates(config, estimator.output_len(), estimator.cost(), || {
        let (mut draws, mut scratch) =
            (memory::allocate_zeroed(*unit_count), estimator.create_scratch());
        move |rng: &mut Rng, replicate: &mut [f64]| {
            draws.fill(0.0);
            for sampler in samplers {
                sampler.draw(rng, &mut draws);
            }
            if estimator
                .evaluate(Resample { design, draws: &draws }, &mut scratch, replicate)
                .is_err()
            {
                replicate.fill(f64::NAN);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    /// The total weight of each class; fails without positives.
    struct ClassTotals;

    impl RowEstimator for ClassTotals {
        type Scratch = ();

        fn create_scratch(&self) {}

        fn output_len(&self) -> usize {
            2
        }

        fn cost(&self) -> usize {
            1
        }

        fn evaluate(&self, resample: Resample<'_>, (): &mut (), out: &mut [f64]) -> Result<()> {
            out.fill(0.0);
            for row in 0..resample.design.positive.len() {
                out[resample.design.class(row)] += resample.weight(row);
            }
            if out[1] > 0.0 { Ok(()) } else { Err(Error::Precondition("no positives")) }
        }
    }

    const CONFIG: ResamplingConfig = ResamplingConfig { n_resamples: 4000, seed: 1 };
    const DESIGN: Design<'static> = Design {
        positive: &[0, 0, 1, 1],
        counts: Some(&[5.0, 3.0, 1.0, 1.0]),
        weights: Some(&[2.0; 4]),
        clusters: None,
    };

    #[test]
    fn bootstrap_rows_by_class_preserves_class_totals() {
        let replicates = bootstrap_rows(DESIGN, Stratification::ByClass, &ClassTotals, CONFIG);
        assert_eq!(replicates.unwrap(), [16.0, 4.0].repeat(4000));
    }

    #[test]
    fn bootstrap_rows_unstratified_fails_at_the_binomial_rate() {
        let clustered = Design { counts: None, clusters: Some(&[0, 0, 1, 1]), ..DESIGN };
        for (design, total, failure_rate) in
            [(DESIGN, 20.0, 0.8f64.powi(10)), (clustered, 8.0, 0.25)]
        {
            let replicates =
                bootstrap_rows(design, Stratification::Unstratified, &ClassTotals, CONFIG).unwrap();
            let (failed, fitted): (Vec<&[f64]>, Vec<_>) =
                replicates.chunks(2).partition(|totals| totals[0].is_nan());
            assert!(fitted.iter().all(|totals| totals[0] + totals[1] == total));
            assert!((failed.len() as f64 / 4000.0 - failure_rate).abs() < 0.025);
        }
    }
}
