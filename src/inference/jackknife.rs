//! The acceleration of a BCa interval (Efron 1987), from a jackknife within each class.

use super::variance;
use crate::data::RankedSample;
use crate::estimators::Estimator;
use crate::runtime::{memory, parallel};
use crate::statistic::Statistic;

/// A block of adjacent scores holds at most this proportion of the subjects beyond it.
const MAX_BLOCK_PROPORTION: f64 = 1.0 / 16.0;

/// The acceleration of the first value of `statistic`; zero if it cannot be estimated.
///
/// Subjects with nearly the same score have nearly the same influence, so one is deleted from each
/// block of them. Blocks shrink to single scores toward the extremes, which dominate the skewness.
pub fn compute_acceleration(
    sample: RankedSample<'_>,
    estimator: &dyn Estimator,
    statistic: &Statistic,
) -> f64 {
    let (mut squares, mut cubes) = (0.0, 0.0);
    let counts = [sample.negative, sample.positive];
    for class in 0..2 {
        let evaluate_without =
            |class_counts: &mut Vec<f64>, &(index, block_size): &(usize, f64)| {
                class_counts[index] -= 1.0;
                let [negative, positive] =
                    if class == 0 { [class_counts, counts[1]] } else { [counts[0], class_counts] };
                let mut out = memory::allocate_zeroed(statistic.output_len());
                let fit = estimator.evaluate(
                    RankedSample { negative, positive, ..sample },
                    statistic,
                    &mut out,
                );
                class_counts[index] += 1.0;
                (fit.is_ok() && out[0].is_finite()).then_some((out[0], block_size))
            };
        let blocks = find_blocks(counts[class]);
        let cost = blocks.len() * (20_000 + 20 * sample.values.len());
        let results = parallel::map_with(
            &blocks,
            cost,
            || memory::copy_slice(counts[class]),
            evaluate_without,
        );
        let estimates = memory::collect(results.into_iter().flatten());
        let size: f64 = estimates.iter().map(|(_, count)| count).sum();
        let origin = estimates.first().map_or(0.0, |&(value, _)| value);
        let mean =
            estimates.iter().map(|(value, count)| (value - origin) * count).sum::<f64>() / size;
        for (value, count) in estimates {
            let influence = (mean - (value - origin)) * (size - 1.0) / size;
            squares += count * influence.powi(2);
            cubes += count * influence.powi(3);
        }
    }
    variance::compute_acceleration(squares, cubes)
}

/// The index of the middle score and the number of subjects of each block.
fn find_blocks(counts: &[f64]) -> Vec<(usize, f64)> {
    let total: f64 = counts.iter().sum();
    let occupied = memory::collect((0..counts.len()).filter(|&index| counts[index] > 0.0));
    let (mut blocks, mut start, mut count_below, mut size) = (Vec::new(), 0, 0.0, 0.0);
    for (position, &index) in occupied.iter().enumerate() {
        size += counts[index];
        let capacity = MAX_BLOCK_PROPORTION * f64::min(count_below, total - count_below - size);
        if occupied.get(position + 1).is_none_or(|&next| size + counts[next] > capacity) {
            memory::push(&mut blocks, (occupied[usize::midpoint(start, position)], size));
            (start, count_below, size) = (position + 1, count_below + size, 0.0);
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Result;

    /// The mean of the positive class, whose acceleration is known.
    struct Mean;

    impl Estimator for Mean {
        fn evaluate(&self, sample: RankedSample<'_>, _: &Statistic, out: &mut [f64]) -> Result<()> {
            let total: f64 = sample.values.iter().zip(sample.positive).map(|(x, m)| x * m).sum();
            out[0] = total / sample.positive.iter().sum::<f64>();
            Ok(())
        }
    }

    #[test]
    fn acceleration_of_mean_is_skewness_over_six() {
        for (n, tolerance) in [(30, 1e-10), (3000, 1e-2)] {
            let quantile = |i| -(1.0 - (f64::from(i) + 0.5) / f64::from(n)).ln();
            let values: Vec<f64> = (0..n).map(quantile).collect();
            let (ones, mean) = (vec![1.0; values.len()], values.iter().sum::<f64>() / f64::from(n));
            let moment = |k| values.iter().map(|x| (x - mean).powi(k)).sum::<f64>();
            let sample = RankedSample { values: &values, negative: &ones, positive: &ones };
            let actual = compute_acceleration(sample, &Mean, &Statistic::Auc);
            assert!((actual * 6.0 * moment(2).powf(1.5) / moment(3) - 1.0).abs() < tolerance);
        }
    }
}
