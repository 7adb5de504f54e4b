//! The empirical curve of rows that count in both classes, with estimated weights.
//!
//! A statistic depends on the data through the total weight of each class at each score. Its
//! influence values are those for known weights, plus a correction for estimating the weights.

mod bootstrap;
mod isotonic;

pub use bootstrap::bootstrap_reweighted;
pub use isotonic::remove_negative_weights;

use super::empirical::{EmpiricalCurve, compute_rates};
use crate::data::{Design, RankedSample};
use crate::rank::PairCounts;
use crate::runtime::{interrupt, memory, parallel};
use crate::statistic::Statistic;
use crate::{Error, Result};

const CHUNK_SIZE: usize = 1 << 15;

/// A value for the negative and for the positive class.
pub type ClassPair = [f64; 2];

/// A fitted model of the weight with which a subject of each row counts in each class.
pub trait WeightModel: Send + Sync {
    fn get_class_weights(&self) -> &[ClassPair];

    /// The inverse probability that a row's class is observed; 0 where it is not.
    fn get_inverse_probability(&self, row: usize) -> f64;

    /// Adds the effect of estimating the weights to `influences`, which hold
    /// `class_weights · derivatives` for each row. Both are per unit of a row's weight.
    fn add_correction(
        &self,
        design: &Design<'_>,
        derivatives: Derivatives<'_>,
        influences: &mut [f64],
    );

    /// The class weights for other total weights of the rows; `None` if those have no fit.
    fn refit(&self, row_weights: &[f64]) -> Option<Vec<ClassPair>>;

    /// The approximate number of elementary steps per row in [`Self::refit`].
    fn get_row_cost(&self) -> usize;
}

/// The derivatives of a statistic with respect to the total weight of each class at each score.
#[derive(Clone, Copy, Debug)]
pub struct Derivatives<'a> {
    pub by_score: &'a [ClassPair],
    pub score_indices: &'a [u32],
}

impl Derivatives<'_> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> ClassPair {
        prefetch_ahead(self.by_score, self.score_indices, row);
        self.by_score[self.score_indices[row] as usize]
    }
}

/// The total weight of each class at each score, for the total weight `get_weight(row)` of a row.
pub fn count_by_score(
    class_weights: &[ClassPair],
    get_weight: impl Fn(usize) -> f64 + Sync,
    (score_indices, score_count): (&[u32], usize),
) -> [Vec<f64>; 2] {
    let mut totals = [0, 1].map(|_| memory::allocate_zeroed(score_count));
    parallel::map(totals.iter_mut().enumerate(), 8 * score_indices.len(), |(class, totals)| {
        scatter_add(totals, score_indices, |row| get_weight(row) * class_weights[row][class]);
    });
    totals
}

/// Adds `get_term(row)` to the total at each row's index.
fn scatter_add(totals: &mut [f64], indices: &[u32], get_term: impl Fn(usize) -> f64) {
    interrupt::for_each_index(indices.len(), |row| {
        prefetch_ahead(totals, indices, row);
        totals[indices[row] as usize] += get_term(row);
    });
}

/// Requests the item of a later row, since random access to a large table misses the cache.
#[inline(always)]
pub(super) fn prefetch_ahead<T>(items: &[T], indices: &[u32], row: usize) {
    const DISTANCE: usize = 32;
    memory::prefetch(items, indices.get(row + DISTANCE).map_or(0, |&index| index as usize));
}

/// Removes the scores without weight from `totals`. Returns the former index of each remaining
/// score, and the rows' new indices, which are 0 for the rows of a removed score.
pub fn remove_empty_scores(totals: &mut [Vec<f64>; 2], score_indices: &[u32]) -> [Vec<u32>; 2] {
    let [negative, positive] = totals;
    let [mut kept, mut new_indices] = [0, 1].map(|_| memory::allocate_zeroed(negative.len()));
    let mut len = 0;
    for index in 0..negative.len() {
        let has_weight = u32::from((negative[index] != 0.0) | (positive[index] != 0.0));
        (negative[len], positive[len]) = (negative[index], positive[index]);
        (kept[len], new_indices[index]) = (index as u32, has_weight * len as u32);
        len += has_weight as usize;
    }
    negative.truncate(len);
    positive.truncate(len);
    kept.truncate(len);
    [kept, map_rows(score_indices.len(), |row| new_indices[score_indices[row] as usize])]
}

/// The derivatives of the AUC. Weights may be negative.
fn differentiate_auc(negative: &[f64], positive: &[f64]) -> Vec<ClassPair> {
    let pairs = PairCounts::from_counts(negative, positive);
    let scale = (pairs.negative * pairs.positive).recip();
    let means = [pairs.discordant / pairs.negative, pairs.concordant / pairs.positive];
    let (mut below, mut derivatives) = ([0.0; 2], memory::allocate_zeroed(negative.len()));
    for (pair, (&negative, &positive)) in derivatives.iter_mut().zip(negative.iter().zip(positive))
    {
        let placements = [below[1] + 0.5 * positive, below[0] + 0.5 * negative];
        below = [below[0] + negative, below[1] + positive];
        *pair = [(means[0] - placements[0]) * scale, (placements[1] - means[1]) * scale];
    }
    derivatives
}

/// The derivatives of an area by the class totals at each score.
///
/// # Errors
/// Unless `statistic` is the AUC or a partial AUC.
pub fn differentiate_area(
    sample: RankedSample<'_>,
    statistic: &Statistic,
) -> Result<Vec<ClassPair>> {
    let (along, low, high) = match *statistic {
        Statistic::Auc => return Ok(differentiate_auc(sample.negative, sample.positive)),
        Statistic::PartialAuc { along, low, high } => (along, low, high),
        _ => return Err(Error::Precondition("statistic must be the AUC or a partial AUC")),
    };
    let [fpr, tpr] = [sample.negative, sample.positive].map(compute_rates);
    let [negative, positive] =
        EmpiricalCurve::new(sample).compute_partial_auc_influence([&fpr, &tpr], (along, low, high));
    Ok(memory::collect(negative.into_iter().zip(positive).map(ClassPair::from)))
}

/// The influence of one subject of each row on the statistic with these `derivatives`.
pub fn compute_influence(
    model: &dyn WeightModel,
    design: &Design<'_>,
    derivatives: Derivatives<'_>,
) -> Vec<f64> {
    let class_weights = model.get_class_weights();
    let mut influences = map_rows(class_weights.len(), |row| {
        let ([w0, w1], [u0, u1]) = (class_weights[row], derivatives.get(row));
        w0 * u0 + w1 * u1
    });
    model.add_correction(design, derivatives, &mut influences);
    if let Some(weights) = design.weights {
        update_rows(&mut influences, |row, influence| influence * weights[row]);
    }
    influences
}

/// What one more subject of a large inverse probability weight would add to a variance.
///
/// Changing an observed subject's class moves the statistic by `δ` more than it would with complete
/// data. Returns `Σδ⁴ / Σδ²`, and the `|δ|`-weighted proportion of the subjects whose class lowers
/// the statistic. Both are 0 if every `δ` is.
pub fn measure_large_weights(
    model: &dyn WeightModel,
    design: &Design<'_>,
    derivatives: Derivatives<'_>,
) -> [f64; 2] {
    let mut sums = [0.0; 4];
    interrupt::for_each_index(design.positive.len(), |row| {
        let [negative, positive] = derivatives.get(row);
        let excess_weight = (model.get_inverse_probability(row) - 1.0).max(0.0);
        let change = excess_weight * design.weight(row) * (positive - negative);
        let is_discordant = (change < 0.0) == (design.class(row) == 1);
        let size = change.abs();
        let terms = [size.powi(4), size * size, f64::from(is_discordant) * size, size];
        sums = std::array::from_fn(|index| sums[index] + design.count(row) * terms[index]);
    });
    if sums[1] > 0.0 { [sums[0] / sums[1], sums[2] / sums[3]] } else { [0.0; 2] }
}

/// Replaces each value by `update(row, value)`, in parallel.
pub(super) fn update_rows<T: Copy + Send>(values: &mut [T], update: impl Fn(usize, T) -> T + Sync) {
    let cost = 4 * values.len();
    parallel::map(values.chunks_mut(CHUNK_SIZE).enumerate(), cost, |(chunk, values)| {
        for (row, value) in (chunk * CHUNK_SIZE..).zip(values) {
            *value = update(row, *value);
        }
    });
}

/// The values `compute(row)` of `row_count` rows, in parallel.
pub fn map_rows<T: Copy + Send + bytemuck::Pod>(
    row_count: usize,
    compute: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut values = memory::allocate_zeroed(row_count);
    update_rows(&mut values, |row, _| compute(row));
    values
}
