//! The row bootstrap of estimators that need only the class weights at each score.

use super::rows::{Resample, RowEstimator, Stratification, bootstrap_rows};
use super::{ClassWeights, evaluate_replicate, get_replicate_len};
use crate::Result;
use crate::data::{Design, RankedSample};
use crate::estimators::Estimator;
use crate::inference::resampling::ResamplingConfig;
use crate::runtime::{interrupt, memory};
use crate::statistic::Statistic;

/// One marker on the subjects of a design.
#[derive(Clone, Copy, Debug)]
pub struct Marker<'a> {
    pub sample: RankedSample<'a>,
    /// The index in `sample` of each row's score.
    pub score_indices: &'a [u32],
}

struct MarkerEstimator<'a> {
    markers: &'a [Marker<'a>],
    estimator: &'a dyn Estimator,
    statistic: &'a Statistic,
}

impl RowEstimator for MarkerEstimator<'_> {
    type Scratch = ClassWeights;

    fn create_scratch(&self) -> ClassWeights {
        let max_len = self.markers.iter().map(|marker| marker.sample.values.len()).max();
        [0, 1].map(|_| memory::allocate_zeroed(max_len.unwrap_or(0)))
    }

    fn output_len(&self) -> usize {
        get_replicate_len(self.statistic) * self.markers.len()
    }

    fn cost(&self) -> usize {
        self.markers.iter().map(|marker| 4 * marker.score_indices.len()).sum()
    }

    /// A marker without a fit makes only its own values NaN.
    fn evaluate(
        &self,
        resample: Resample<'_>,
        weights: &mut ClassWeights,
        out: &mut [f64],
    ) -> Result<()> {
        let design = resample.design;
        for (marker, replicate) in
            self.markers.iter().zip(out.chunks_mut(get_replicate_len(self.statistic)))
        {
            let (values, score_indices) = (marker.sample.values, marker.score_indices);
            for weights in weights.iter_mut() {
                weights.clear();
                weights.resize(values.len(), 0.0);
            }
            // Local slices, so that the stores cannot alias their pointers and lengths.
            let classes = weights.each_mut().map(Vec::as_mut_slice);
            for rows in interrupt::split_range(score_indices.len()) {
                for (row, &index) in rows.clone().zip(&score_indices[rows]) {
                    classes[design.class(row)][index as usize] += resample.weight(row);
                }
            }
            let split_out_of_bag = |index: usize| {
                let mut totals = [[0.0; 2]; 2];
                interrupt::for_each_index(score_indices.len(), |row| {
                    totals[design.class(row)][usize::from(score_indices[row] as usize >= index)] +=
                        resample.out_of_bag_weight(row);
                });
                totals
            };
            evaluate_replicate(
                self.estimator,
                self.statistic,
                (values, weights),
                split_out_of_bag,
                replicate,
            );
        }
        Ok(())
    }
}

/// Resamples the units of `design` by class, using the same resample for every marker.
///
/// Each replicate has, for one marker after another, the values that
/// [`bootstrap_counts`](super::bootstrap_counts) gives.
///
/// # Errors
/// As for [`bootstrap_rows`].
pub fn bootstrap_markers(
    design: Design<'_>,
    markers: &[Marker<'_>],
    estimator: &dyn Estimator,
    statistic: &Statistic,
    config: ResamplingConfig,
) -> Result<Vec<f64>> {
    bootstrap_rows(
        design,
        Stratification::ByClass,
        &MarkerEstimator { markers, estimator, statistic },
        config,
    )
}
