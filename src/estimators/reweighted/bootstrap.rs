//! The bootstrap that refits the class weights to each resample.

use super::{WeightModel, count_by_score, remove_negative_weights};
use crate::data::{Design, RankedSample};
use crate::estimators::Estimator;
use crate::estimators::empirical::EmpiricalEstimator;
use crate::inference::bootstrap::{
    OUT_OF_BAG_LEN, Resample, RowEstimator, Stratification, bootstrap_rows,
};
use crate::inference::resampling::ResamplingConfig;
use crate::numeric::sums;
use crate::runtime::memory;
use crate::statistic::Statistic;
use crate::{Error, Result};

const NO_FIT: Error = Error::Precondition("the resample has no fit");

struct ReweightedEstimator<'a> {
    model: &'a dyn WeightModel,
    values: &'a [f64],
    score_indices: &'a [u32],
    statistic: &'a Statistic,
}

impl ReweightedEstimator<'_> {
    /// The out-of-bag totals at `threshold`, with the class weights of the whole sample.
    fn count_out_of_bag(&self, resample: Resample<'_>, threshold: f64) -> [f64; OUT_OF_BAG_LEN] {
        let point = self.values.partition_point(|&value| value <= threshold);
        let mut sides = [[0.0; 2]; 2];
        for (row, weights) in self.model.get_class_weights().iter().enumerate() {
            let side = &mut sides[usize::from(self.score_indices[row] as usize >= point)];
            let weight = resample.out_of_bag_weight(row);
            *side = [0, 1].map(|class| side[class] + weight * weights[class]);
        }
        let [below, above] = sides;
        [above[1], below[1] + above[1], below[0], below[0] + above[0]]
    }
}

impl RowEstimator for ReweightedEstimator<'_> {
    /// The total weight of each row.
    type Scratch = Vec<f64>;

    fn create_scratch(&self) -> Vec<f64> {
        memory::allocate_zeroed(self.score_indices.len())
    }

    fn output_len(&self) -> usize {
        let is_cutpoint = matches!(self.statistic, Statistic::Cutpoint(_));
        self.statistic.output_len() + if is_cutpoint { OUT_OF_BAG_LEN } else { 0 }
    }

    fn cost(&self) -> usize {
        self.score_indices.len() * (10 + self.model.get_row_cost())
    }

    fn evaluate(
        &self,
        resample: Resample<'_>,
        row_weights: &mut Vec<f64>,
        out: &mut [f64],
    ) -> Result<()> {
        row_weights.iter_mut().enumerate().for_each(|(row, weight)| *weight = resample.weight(row));
        let class_weights = self.model.refit(row_weights).ok_or(NO_FIT)?;
        let ranks = (self.score_indices, self.values.len());
        let mut totals = count_by_score(&class_weights, |row| row_weights[row], ranks);
        if !totals.iter().all(|weights| sums::sum(weights) > 0.0) {
            return Err(NO_FIT);
        }
        let is_auc = *self.statistic == Statistic::Auc;
        if !is_auc {
            totals.iter_mut().for_each(|weights| remove_negative_weights(weights));
        }
        let sample =
            RankedSample { values: self.values, negative: &totals[0], positive: &totals[1] };
        let (result, out_of_bag) = out.split_at_mut(self.statistic.output_len());
        EmpiricalEstimator.evaluate(sample, self.statistic, result)?;
        if is_auc {
            result[0] = result[0].clamp(0.0, 1.0);
        } else if !out_of_bag.is_empty() {
            out_of_bag.copy_from_slice(&self.count_out_of_bag(resample, result[0]));
        }
        Ok(())
    }
}

/// Resamples the units of `design` without strata, since the class of some is unknown. `values`
/// are the unique oriented scores.
///
/// # Errors
/// As for [`bootstrap_rows`].
pub fn bootstrap_reweighted(
    model: &dyn WeightModel,
    design: Design<'_>,
    (values, score_indices): (&[f64], &[u32]),
    statistic: &Statistic,
    config: ResamplingConfig,
) -> Result<Vec<f64>> {
    let estimator = ReweightedEstimator { model, values, score_indices, statistic };
    bootstrap_rows(design, Stratification::Unstratified, &estimator, config)
}
