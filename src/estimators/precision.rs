//! The average precision, and its jackknife from prefix sums.
//!
//! All slices hold the total weight of one class at each unique score, in ascending order of score.
//! The precision at a score is that of the rule `>= score`.

use crate::data::Design;
use crate::numeric::sums;
use crate::runtime::{interrupt, memory};

/// The mean over positives of the precision at their score; NaN without positives.
pub fn compute_average_precision(negative: &[f64], positive: &[f64]) -> f64 {
    let (mut fp, mut tp, mut sum) = (0.0, 0.0, 0.0);
    for (negative, positive) in negative.iter().zip(positive).rev() {
        (fp, tp) = (fp + negative, tp + positive);
        sum += positive * (tp / (tp + fp).max(f64::MIN_POSITIVE));
    }
    sum / tp
}

/// What the deletion of a subject at one score depends on. The sums run over the positives at the
/// scores that it affects, and are per unit of its weight.
#[derive(Clone, Copy, Default)]
struct ScoreTerms {
    /// The weights at this score or above, and that of the positives at this score.
    fp: f64,
    tp: f64,
    positive: f64,
    /// The precision gained at this score and below by deleting a negative.
    gain: f64,
    /// The precision lost below this score by deleting a positive.
    loss: f64,
}

/// The leave-one-out changes of an average precision.
///
/// They are exact for equal weights. Otherwise the denominators at other scores lose the class's
/// mean weight instead of the deleted subject's.
pub struct Jackknife<'a> {
    negative: &'a [f64],
    positive: &'a [f64],
    value: f64,
    totals: [f64; 2],
    subject_counts: [f64; 2],
}

impl<'a> Jackknife<'a> {
    /// `subject_counts` are those of the negatives and of the positives.
    pub fn new(negative: &'a [f64], positive: &'a [f64], subject_counts: [f64; 2]) -> Self {
        let value = compute_average_precision(negative, positive);
        Self {
            negative,
            positive,
            value,
            totals: [negative, positive].map(sums::sum),
            subject_counts,
        }
    }

    #[inline(always)]
    fn for_each_score(&self, mut visit: impl FnMut(usize, ScoreTerms)) {
        let mean_weights = [0, 1].map(|class| self.totals[class] / self.subject_counts[class]);
        let ([mut fp, mut tp], mut gain, mut loss) = (self.totals, 0.0, 0.0);
        interrupt::for_each_index(self.positive.len(), |index| {
            let (negative, positive) = (self.negative[index], self.positive[index]);
            // Subtracting weights from their total can round below those that remain.
            (fp, tp) = (fp.max(negative), tp.max(positive));
            let mut next_loss = loss;
            if positive > 0.0 {
                let total = fp + tp;
                gain += positive * tp / (total * (total - mean_weights[0]).max(tp));
                next_loss += positive * fp / (total * (total - mean_weights[1]).max(fp + positive));
            }
            visit(index, ScoreTerms { fp, tp, positive, gain, loss });
            (fp, tp, loss) = (fp - negative, tp - positive, next_loss);
        });
    }

    /// The estimate minus its value without one subject; NaN for the only positive.
    #[inline(always)]
    fn compute_change(&self, terms: ScoreTerms, is_positive: bool, weight: f64) -> f64 {
        if !is_positive {
            return -weight * terms.gain / self.totals[1];
        }
        if self.subject_counts[1] < 2.0 {
            return f64::NAN;
        }
        let (total, tied) = (terms.fp + terms.tp, terms.positive - weight);
        let tied_loss =
            if tied > 0.0 { tied * terms.fp / (total * (total - weight).max(tied)) } else { 0.0 };
        let remaining = (self.totals[1] - weight).max(f64::EPSILON * weight);
        weight * (terms.tp / total + tied_loss + terms.loss - self.value) / remaining
    }

    /// The variance for independent subjects of weight 1, without visiting their rows.
    pub fn compute_variance(&self) -> f64 {
        let (mut sum, mut squares) = (0.0, 0.0);
        self.for_each_score(|index, terms| {
            let mut add = |count: f64, change: f64| {
                (sum, squares) = (sum + count * change, squares + count * change * change);
            };
            add(self.negative[index], self.compute_change(terms, false, 1.0));
            if terms.positive > 0.0 {
                add(terms.positive, self.compute_change(terms, true, 1.0));
            }
        });
        let size = self.subject_counts[0] + self.subject_counts[1];
        let variance = (size - 1.0) / size * (squares - sum * sum / size);
        if variance < 0.0 { 0.0 } else { variance }
    }

    /// The influence of one subject of each row. In one stratum, these give the jackknife variance.
    pub fn compute_influence(&self, design: &Design<'_>, score_indices: &[u32]) -> Vec<f64> {
        let mut by_score = memory::allocate_capacity(self.positive.len());
        self.for_each_score(|_, terms| by_score.push(terms));
        let (mut rows, mut sum) = (memory::allocate_zeroed(score_indices.len()), 0.0);
        interrupt::for_each_index(score_indices.len(), |row| {
            let terms = by_score[score_indices[row] as usize];
            rows[row] = self.compute_change(terms, design.class(row) == 1, design.weight(row));
            sum += design.count(row) * rows[row];
        });
        let size = self.subject_counts[0] + self.subject_counts[1];
        let mean_per_weight = sum / (self.totals[0] + self.totals[1]);
        interrupt::for_each_index(score_indices.len(), |row| {
            rows[row] = (size - 1.0) / size * (rows[row] - design.weight(row) * mean_per_weight);
        });
        rows
    }
}
