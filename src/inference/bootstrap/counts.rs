//! The class-stratified bootstrap of independent, unweighted subjects.

use super::{ClassWeights, count_out_of_bag, evaluate_replicate, get_replicate_len};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::Estimator;
use crate::inference::multinomial::MultinomialSampler;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::numeric::sums;
use crate::runtime::{interrupt, memory};
use crate::statistic::Statistic;

/// Merges each run of adjacent scores that contain only the same class.
fn merge_runs(sample: RankedSample<'_>) -> (Vec<f64>, ClassWeights) {
    let [mut values, negative, positive] =
        [(); 3].map(|()| memory::allocate_capacity(sample.values.len()));
    let mut counts: ClassWeights = [negative, positive];
    let mut previous_classes = (true, true);
    interrupt::for_each_index(sample.values.len(), |index| {
        let (negative, positive) = (sample.negative[index], sample.positive[index]);
        let classes = (negative > 0.0, positive > 0.0);
        if classes != previous_classes || classes == (true, true) {
            values.push(sample.values[index]);
            counts.iter_mut().for_each(|class| class.push(0.0));
        }
        counts[0][values.len() - 1] += negative;
        counts[1][values.len() - 1] += positive;
        previous_classes = classes;
    });
    (values, counts)
}

/// Resamples the subjects of each class from their counts at each score.
///
/// Each replicate has the value of `statistic`, and for a cut-point
/// [`OUT_OF_BAG_LEN`](super::OUT_OF_BAG_LEN) more numbers. It is NaN if the resample has no fit.
///
/// # Errors
/// As for [`run_replicates`].
pub fn bootstrap_counts(
    sample: RankedSample<'_>,
    estimator: &dyn Estimator,
    statistic: &Statistic,
    config: ResamplingConfig,
) -> Result<Vec<f64>> {
    let merged = estimator.is_invariant_to_merging_runs(statistic).then(|| merge_runs(sample));
    let (values, counts) = match &merged {
        Some((values, [negative, positive])) => (values.as_slice(), [&negative[..], &positive[..]]),
        None => (sample.values, [sample.negative, sample.positive]),
    };
    let samplers = counts.map(|counts| MultinomialSampler::new(counts.iter().copied().enumerate()));
    let is_untied = counts.map(|counts| counts.iter().all(|&count| count <= 1.0));
    let cost = samplers[0].cost() + samplers[1].cost() + values.len();
    run_replicates(config, get_replicate_len(statistic), cost, || {
        let mut draws: ClassWeights = [0, 1].map(|_| memory::allocate_zeroed(values.len()));
        let samplers = &samplers;
        move |rng: &mut Rng, replicate: &mut [f64]| {
            for (sampler, draws) in samplers.iter().zip(&mut draws) {
                draws.fill(0.0);
                sampler.draw(rng, draws);
            }
            let split_out_of_bag = |index: usize| {
                [0, 1].map(|class| {
                    [0..index, index..values.len()].map(|side| {
                        let (counts, draws) = (&counts[class][side.clone()], &draws[class][side]);
                        if is_untied[class] {
                            let keep_undrawn =
                                |count, draws| if draws == 0.0 { count } else { 0.0 };
                            sums::sum_pairs(counts, draws, keep_undrawn)
                        } else {
                            sums::sum_pairs(counts, draws, count_out_of_bag)
                        }
                    })
                })
            };
            evaluate_replicate(estimator, statistic, (values, &draws), split_out_of_bag, replicate);
        }
    })
}
