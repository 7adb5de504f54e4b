//! Counts of positive-negative pairs, which can be combined over consecutive ranges of scores.

use crate::runtime::parallel;

/// The class weights and pair weights of a range of scores. Integers are exact up to 2^53.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PairCounts {
    pub negative: f64,
    pub positive: f64,
    /// Pairs in which the positive ranks higher; a tie counts a half.
    pub concordant: f64,
    /// Pairs in which the negative ranks higher; a tie counts a half.
    pub discordant: f64,
}

impl PairCounts {
    /// Subjects who all have one score.
    #[inline(always)]
    pub fn tied(negative: f64, positive: f64) -> Self {
        let half = 0.5 * negative * positive;
        Self { negative, positive, concordant: half, discordant: half }
    }

    /// Combines this range with one whose scores are all higher.
    #[inline(always)]
    #[must_use]
    pub fn then(self, higher: Self) -> Self {
        Self {
            negative: self.negative + higher.negative,
            positive: self.positive + higher.positive,
            concordant: self.concordant + (higher.concordant + self.negative * higher.positive),
            discordant: self.discordant + (higher.discordant + self.positive * higher.negative),
        }
    }

    /// From the weight of each class at each distinct score, in ascending order.
    pub fn from_counts(negative: &[f64], positive: &[f64]) -> Self {
        const CHUNK_SIZE: usize = 1 << 14;
        if negative.len() <= CHUNK_SIZE {
            return Self::from_chunk((negative, positive));
        }
        let chunks = negative.chunks(CHUNK_SIZE).zip(positive.chunks(CHUNK_SIZE));
        let results = parallel::map(chunks, negative.len(), Self::from_chunk);
        results.into_iter().fold(Self::default(), Self::then)
    }

    /// Index 0 is the negatives and 1 the positives, so that both fill one vector.
    fn from_chunk((negative, positive): (&[f64], &[f64])) -> Self {
        let (mut totals, mut twice_below) = ([0.0; 2], [0.0; 2]);
        for (&negative, &positive) in negative.iter().zip(positive) {
            let (class_values, other) = ([negative, positive], [positive, negative]);
            for class in 0..2 {
                let before = totals[class];
                totals[class] += class_values[class];
                twice_below[class] += other[class] * (before + totals[class]);
            }
        }
        let [concordant, discordant] = twice_below.map(|twice| 0.5 * twice);
        Self { negative: totals[0], positive: totals[1], concordant, discordant }
    }

    /// Exactly 0 or 1 for separated classes, whatever the weights; NaN if a class is absent.
    pub fn auc(self) -> f64 {
        self.concordant / (self.concordant + self.discordant)
    }
}
