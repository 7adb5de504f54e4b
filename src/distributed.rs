//! The AUC and its variance from ranges of scores that are summarized separately.

use crate::inference::variance::compute_stratified_variance;
use crate::rank::{PairCounts, ScoreCounts};
use crate::runtime::{check_interrupt, memory};

/// A range of scores. A subject's *placement* is the weight of the other class below it in the
/// range, plus half of that tied with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RangeSummary {
    pub pairs: PairCounts,
    /// For each class, the sum of squared deviations of its placements from their mean.
    pub squared_deviations: [f64; 2],
}

impl RangeSummary {
    /// From the weight of each class at each unique score, ascending.
    pub fn from_counts(negative: &[f64], positive: &[f64]) -> Self {
        negative.iter().zip(positive).fold(Self::default(), |below, (&negative, &positive)| {
            let pairs = PairCounts::tied(negative, positive);
            below.concatenate(Self { pairs, squared_deviations: [0.0; 2] })
        })
    }

    /// Returns the summary of this range and one whose scores are all higher.
    ///
    /// Deviations are pooled as for two samples: `S = S_a + S_b + δ² n_a n_b / (n_a + n_b)`, where
    /// `δ` is the difference of the means. So no large sums cancel.
    #[must_use]
    pub fn concatenate(self, higher: Self) -> Self {
        let compute_between_term = |sizes: [f64; 2], sums: [f64; 2], offset: f64| {
            let delta = sums[1] / sizes[1] + offset - sums[0] / sizes[0];
            let product = sizes[0] * sizes[1];
            if product > 0.0 { delta * delta * product / (sizes[0] + sizes[1]) } else { 0.0 }
        };
        let (a, b) = (self.pairs, higher.pairs);
        let between = [
            compute_between_term(
                [a.negative, b.negative],
                [a.discordant, b.discordant],
                a.positive,
            ),
            compute_between_term(
                [a.positive, b.positive],
                [a.concordant, b.concordant],
                a.negative,
            ),
        ];
        let squared_deviations = [0, 1].map(|class| {
            self.squared_deviations[class] + higher.squared_deviations[class] + between[class]
        });
        Self { pairs: a.then(b), squared_deviations }
    }

    /// DeLong's variance, for weights that count subjects; NaN if a class has one subject.
    pub fn compute_variance(self) -> f64 {
        let PairCounts { negative, positive, .. } = self.pairs;
        // A subject's influence value is the deviation of its placement over the number of pairs.
        let squares = self.squared_deviations.map(|sum| sum / (negative * positive).powi(2));
        compute_stratified_variance([(negative, squares[0]), (positive, squares[1])])
    }
}

/// Returns the index and the summary of each range that has rows.
///
/// Range `r` holds the keys that exceed exactly `r` of the ascending `splitters`.
pub fn summarize_ranges(counts: &ScoreCounts, splitters: &[i64]) -> Vec<(usize, RangeSummary)> {
    let (mut summaries, mut start) = (Vec::new(), 0);
    while let Some(&key) = counts.keys.get(start) {
        check_interrupt();
        let range = splitters.partition_point(|&splitter| splitter < key);
        let max_key = splitters.get(range).map_or(i64::MAX, |&splitter| splitter.max(key));
        let end = counts.keys.partition_point(|&key| key <= max_key);
        let summary =
            RangeSummary::from_counts(&counts.negative[start..end], &counts.positive[start..end]);
        memory::push(&mut summaries, (range, summary));
        start = end;
    }
    summaries
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inference::influence::AucVariance;

    proptest! {
        #[test]
        fn concatenate_gives_the_variance_of_all_rows(
            counts in prop::collection::vec((0..4u8, 0..4u8), 0..30),
            split in any::<prop::sample::Index>(),
        ) {
            let counts = counts.into_iter().chain([(2, 2)]);
            let (negative, positive): (Vec<_>, Vec<_>) =
                counts.map(|(n, p)| (f64::from(n), f64::from(p))).unzip();
            let split = split.index(negative.len());
            let actual = RangeSummary::from_counts(&negative[..split], &positive[..split])
                .concatenate(RangeSummary::from_counts(&negative[split..], &positive[split..]));
            let expected = AucVariance::from_counts(&negative, &positive, actual.pairs);
            prop_assert_eq!(actual.pairs, PairCounts::from_counts(&negative, &positive));
            prop_assert!((actual.compute_variance() - expected.variance).abs() < 1e-14);
        }
    }
}
