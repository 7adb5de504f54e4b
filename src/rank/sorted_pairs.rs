//! Pair counts by sorting.

use super::key::{BATCH_SIZE, LabeledScores, Word, has_same_score, pack};
use super::pairs::PairCounts;
use super::partition::Workspace;
use super::sorter::{Payload, resize_buffer};
use crate::Result;
use crate::runtime::simd;

/// A payload that gives the weight of its row.
pub trait Weight: Payload {
    fn weight(self) -> f64;

    /// The negative and the positive weight of the rows that are marked true.
    fn sum_by_class(rows: impl Iterator<Item = (bool, Word, Self)>) -> (f64, f64);

    fn count_sorted_pairs(words: &[Word], weights: &[Self]) -> PairCounts;
}

impl Weight for () {
    #[inline(always)]
    fn weight(self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn sum_by_class(rows: impl Iterator<Item = (bool, Word, ())>) -> (f64, f64) {
        let (all, positive) = rows.fold((0, 0), |(all, positive), (marked, word, ())| {
            (all + i64::from(marked), positive + (i64::from(marked) & word))
        });
        ((all - positive) as f64, positive as f64)
    }

    fn count_sorted_pairs(words: &[Word], _: &[()]) -> PairCounts {
        let (positive, rank_sum, mixed_ties) = simd::dispatch(
            #[inline(always)]
            || {
                let (mut positive, mut rank_sum, mut mixed) = (0, 0, 0);
                for (rank, &word) in words.iter().enumerate() {
                    positive += word as u64 & 1;
                    rank_sum += rank as u64 & (word as u64 & 1).wrapping_neg();
                }
                for (&word, &next) in words.iter().zip(words.get(1..).unwrap_or_default()) {
                    mixed += u64::from(word ^ next == 1);
                }
                (positive, rank_sum, mixed)
            },
        );
        let negative = words.len() as u64 - positive;
        // Tied negatives sort first, so the rank sum counts every tie as won.
        let not_lost = rank_sum - positive * positive.saturating_sub(1) / 2;
        let half_tied = if mixed_ties > 0 { 0.5 * count_tied_pairs(words) as f64 } else { 0.0 };
        PairCounts {
            negative: negative as f64,
            positive: positive as f64,
            concordant: not_lost as f64 - half_tied,
            discordant: (negative * positive - not_lost) as f64 + half_tied,
        }
    }
}

fn count_tied_pairs(words: &[Word]) -> i64 {
    let (mut tied, mut negatives, mut previous) = (0, 0, 0);
    for &word in words {
        negatives = (negatives & -i64::from(has_same_score(word, previous))) + (!word & 1);
        tied += negatives & (word & 1).wrapping_neg();
        previous = word;
    }
    tied
}

impl Weight for f64 {
    #[inline(always)]
    fn weight(self) -> f64 {
        self
    }

    #[inline(always)]
    fn sum_by_class(rows: impl Iterator<Item = (bool, Word, f64)>) -> (f64, f64) {
        let weights =
            rows.map(|(marked, word, weight)| split_by_class(word, keep_if(marked, weight)));
        weights.fold((0.0, 0.0), |sum, weight| (sum.0 + weight.0, sum.1 + weight.1))
    }

    fn count_sorted_pairs(words: &[Word], weights: &[f64]) -> PairCounts {
        let (mut pairs, mut tied, mut tied_negative, mut previous) =
            (PairCounts::default(), 0.0, 0.0, 0);
        for (&word, &weight) in words.iter().zip(weights) {
            let (negative, positive) = split_by_class(word, weight);
            tied_negative = keep_if(has_same_score(word, previous), tied_negative) + negative;
            tied += tied_negative * positive;
            pairs.concordant += pairs.negative * positive;
            pairs.discordant += pairs.positive * negative;
            pairs.negative += negative;
            pairs.positive += positive;
            previous = word;
        }
        PairCounts {
            concordant: pairs.concordant - 0.5 * tied,
            discordant: pairs.discordant + 0.5 * tied,
            ..pairs
        }
    }
}

/// `value` or zero, without a branch.
#[inline(always)]
pub fn keep_if(keep: bool, value: f64) -> f64 {
    f64::from_bits(value.to_bits() & u64::from(keep).wrapping_neg())
}

/// A row's weight as (negative, positive).
#[inline(always)]
pub fn split_by_class(word: Word, weight: f64) -> (f64, f64) {
    (keep_if(word & 1 == 0, weight), keep_if(word & 1 == 1, weight))
}

/// A few rows, sorted in one piece for each sign.
pub struct SortedBySign<'a, M> {
    pub below: (&'a [Word], &'a [M]),
    /// The negative and the positive weight at key zero, if a row has that key.
    pub zero: Option<(f64, f64)>,
    pub above: (&'a [Word], &'a [M]),
}

impl<M: Weight> SortedBySign<'_, M> {
    pub fn pairs(&self) -> PairCounts {
        let (negative, positive) = self.zero.unwrap_or_default();
        M::count_sorted_pairs(self.below.0, self.below.1)
            .then(PairCounts::tied(negative, positive))
            .then(M::count_sorted_pairs(self.above.0, self.above.1))
    }
}

pub fn sort_by_sign<'a, M: Weight>(
    rows: LabeledScores<'_>,
    workspace: &'a mut Workspace<M>,
    get_weight: impl Fn(usize) -> M,
) -> Result<SortedBySign<'a, M>> {
    let len = rows.len();
    let (words, weights) =
        (resize_buffer(&mut workspace.words, len), resize_buffer(&mut workspace.payload, len));
    // Keys below zero fill the front and those above it the back. Each row is written to both
    // ends, and only its own end advances.
    let (mut front, mut back, mut zeros, mut packed) = (0, len, (0.0, 0.0), [0; BATCH_SIZE]);
    rows.for_each_batch(0..len, |first, keys, labels| {
        pack(keys, labels, &mut packed);
        let (mut low, mut high) = (front, back);
        for (row, (&key, &word)) in keys.iter().zip(&packed).enumerate() {
            let weight = get_weight(first + row);
            (words[low], weights[low]) = (word, weight);
            (words[high - 1], weights[high - 1]) = (word, weight);
            low += usize::from(key < 0);
            high -= usize::from(key > 0);
        }
        if (low - front) + (back - high) < keys.len() {
            let rows = (first..).zip(keys.iter().zip(&packed));
            let more =
                M::sum_by_class(rows.map(|(row, (&key, &word))| (key == 0, word, get_weight(row))));
            zeros = (zeros.0 + more.0, zeros.1 + more.1);
        }
        (front, back) = (low, high);
        true
    })?;
    workspace.sorter.sort(&mut words[..front], &mut weights[..front]);
    workspace.sorter.sort(&mut words[back..], &mut weights[back..]);
    Ok(SortedBySign {
        below: (&words[..front], &weights[..front]),
        zero: (front < back).then_some(zeros),
        above: (&words[back..], &weights[back..]),
    })
}
