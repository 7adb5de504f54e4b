//! The influence values of the empirical AUC (DeLong et al. 1988) and partial AUC.
//!
//! A subject's *placement* is the total weight of the other class with lower scores, plus half of
//! that with the same score.

use super::{EmpiricalCurve, compute_rates};
use crate::data::{Design, RankedSample};
use crate::inference::influence::{AucVariance, Influence};
use crate::inference::variance::{compute_acceleration, compute_stratified_variance};
use crate::numeric::sums;
use crate::rank::{self, LabeledScores, PairCounts};
use crate::runtime::{interrupt, memory, parallel, simd};
use crate::statistic::{Axis, Statistic};
use crate::{Error, Result};

const CHUNK_SIZE: usize = 1 << 15;

/// The affine map from a placement to the influence on the AUC per unit weight.
#[derive(Clone, Copy)]
struct InfluenceScale {
    /// Of the negatives and of the positives.
    mean_placements: [f64; 2],
    scale: f64,
}

impl InfluenceScale {
    fn new(pairs: PairCounts) -> Self {
        Self {
            mean_placements: [pairs.discordant / pairs.negative, pairs.concordant / pairs.positive],
            scale: (pairs.negative * pairs.positive).recip(),
        }
    }

    #[inline(always)]
    fn apply(self, is_positive: bool, placement: f64) -> f64 {
        let [negative, positive] =
            [self.mean_placements[0] - placement, placement - self.mean_placements[1]];
        std::hint::select_unpredictable(is_positive, positive, negative) * self.scale
    }

    /// Calls `visit(score_index, weights, influences)` for ascending scores. `totals_below` are the
    /// class totals below the first. All pairs are (negative, positive).
    #[inline(always)]
    fn for_each_score(
        self,
        (negative, positive): (&[f64], &[f64]),
        mut totals_below: [f64; 2],
        mut visit: impl FnMut(usize, [f64; 2], [f64; 2]),
    ) {
        for (index, (&negative, &positive)) in negative.iter().zip(positive).enumerate() {
            let influences = [
                self.apply(false, totals_below[1] + 0.5 * positive),
                self.apply(true, totals_below[0] + 0.5 * negative),
            ];
            visit(index, [negative, positive], influences);
            totals_below = [totals_below[0] + negative, totals_below[1] + positive];
        }
    }
}

/// Each row's weight times `get_influence(score_index, class)`.
pub fn gather_row_influences(
    design: &Design<'_>,
    score_indices: &[u32],
    get_influence: impl Fn(usize, usize) -> f64 + Copy + Sync,
) -> Vec<f64> {
    let mut rows = memory::allocate_zeroed(score_indices.len());
    let chunks = rows.chunks_mut(CHUNK_SIZE).zip(score_indices.chunks(CHUNK_SIZE)).enumerate();
    parallel::map(chunks, 4 * score_indices.len(), |(chunk, (influences, indices))| {
        // Local copies, which the stores cannot alias.
        let (design, get_influence) = (*design, get_influence);
        for (row, (influence, &index)) in
            (chunk * CHUNK_SIZE..).zip(influences.iter_mut().zip(indices))
        {
            *influence = design.weight(row) * get_influence(index as usize, design.class(row));
        }
    });
    rows
}

/// The influence on `statistic` of one subject of each row.
///
/// # Errors
/// Unless `statistic` is the AUC or a partial AUC.
pub fn compute_influence(
    sample: RankedSample<'_>,
    (design, score_indices): (Design<'_>, &[u32]),
    statistic: &Statistic,
) -> Result<Vec<f64>> {
    let RankedSample { negative, positive, .. } = sample;
    match *statistic {
        Statistic::Auc => {
            let pairs = PairCounts::from_counts(negative, positive);
            Ok(Influence::from_ranking(&design, score_indices, negative, positive, pairs)
                .rows
                .into_owned())
        }
        Statistic::PartialAuc { along, low, high } => {
            let [fpr, tpr] = [negative, positive].map(compute_rates);
            let by_score = EmpiricalCurve::new(sample)
                .compute_partial_auc_influence([&fpr, &tpr], (along, low, high));
            Ok(gather_row_influences(&design, score_indices, |index, class| by_score[class][index]))
        }
        _ => Err(Error::Precondition("only the AUC and partial AUCs have influence values")),
    }
}

impl AucVariance {
    /// DeLong's variance for independent, unweighted subjects, from their counts at each score.
    pub fn from_counts(negative: &[f64], positive: &[f64], pairs: PairCounts) -> Self {
        let chunks = negative.chunks(CHUNK_SIZE).zip(positive.chunks(CHUNK_SIZE));
        let totals =
            chunks.clone().map(|(negative, positive)| [sums::sum(negative), sums::sum(positive)]);
        let offsets = parallel::scan_offsets(totals, |a, b| [a[0] + b[0], a[1] + b[1]]);
        let parts = parallel::map(chunks.zip(offsets), 2 * negative.len(), |(chunk, offset)| {
            let (mut squares, mut cubes) = ([0.0; 2], [0.0; 2]);
            InfluenceScale::new(pairs).for_each_score(chunk, offset, |_, counts, influences| {
                for class in 0..2 {
                    let square = counts[class] * influences[class] * influences[class];
                    squares[class] += square;
                    cubes[class] += square * influences[class];
                }
            });
            (squares, cubes[0] + cubes[1])
        });
        let squares = [0, 1].map(|class| parts.iter().map(|part| part.0[class]).sum::<f64>());
        let cubes = parts.iter().map(|part| part.1).sum();
        let class_sizes = [pairs.negative, pairs.positive];
        Self {
            variance: compute_stratified_variance(class_sizes.into_iter().zip(squares)),
            effective_sizes: class_sizes,
            size_factors: [1.0; 2],
            df: f64::INFINITY,
            acceleration: compute_acceleration(squares[0] + squares[1], cubes),
        }
    }
}

impl Influence<'_> {
    /// The influence on the AUC. `score_indices` has each row's index in `negative` and `positive`.
    pub fn from_ranking(
        design: &Design<'_>,
        score_indices: &[u32],
        negative: &[f64],
        positive: &[f64],
        pairs: PairCounts,
    ) -> Self {
        let mut by_score: Vec<[f64; 2]> = memory::allocate_zeroed(negative.len());
        InfluenceScale::new(pairs).for_each_score(
            (negative, positive),
            [0.0; 2],
            |index, _, influences| {
                by_score[index] = influences;
            },
        );
        let by_score = by_score.as_slice();
        let rows = gather_row_influences(design, score_indices, move |index, class| {
            by_score[index][class]
        });
        Self::from_rows(design, rows, pairs.auc())
    }

    /// The influence on the AUC of scores that are not ranked yet, without building the curve.
    /// `row_weights` are [`Design::compute_row_weights`].
    ///
    /// # Errors
    /// If a score is NaN.
    pub fn from_scores(
        design: &Design<'_>,
        row_weights: Option<&[f64]>,
        scores: LabeledScores<'_>,
    ) -> Result<Self> {
        let mut rows = rank::compute_placements(scores, row_weights)?;
        let [[negative, discordant], [positive, concordant]] = match design.weights {
            None => design.sum_by_class(&rows, &rows, |placement, _| [1.0, placement]),
            Some(weights) => design.sum_by_class(&rows, weights, |placement, w| [w, w * placement]),
        };
        let pairs = PairCounts { negative, positive, concordant, discordant };
        let scale = InfluenceScale::new(pairs);
        let chunks =
            rows.chunks_mut(CHUNK_SIZE).zip(design.positive.chunks(CHUNK_SIZE)).enumerate();
        parallel::map(chunks, design.positive.len(), |(chunk, (rows, labels))| {
            simd::dispatch(
                #[inline(always)]
                || {
                    for (row, &label) in rows.iter_mut().zip(labels) {
                        *row = scale.apply(label != 0, *row);
                    }
                    let weights = design.weights.map_or(&[][..], |all| &all[chunk * CHUNK_SIZE..]);
                    rows.iter_mut().zip(weights).for_each(|(row, weight)| *row *= weight);
                },
            );
        });
        Ok(Self::from_rows(design, rows, pairs.auc()))
    }
}

impl EmpiricalCurve<'_> {
    /// For each class and score, the influence per unit weight on the partial AUC from `low` to
    /// `high` along an axis. `fpr` and `tpr` are those of [`compute_rates`].
    pub fn compute_partial_auc_influence(
        &self,
        [fpr, tpr]: [&[f64]; 2],
        (along, low, high): (Axis, f64, f64),
    ) -> [Vec<f64>; 2] {
        let (segment_count, range) = (fpr.len() - 1, [1.0 - high, 1.0 - low]);
        let mut influences;
        match along {
            Axis::Specificity => {
                // Segments are in descending order of score.
                influences = differentiate_area(segment_count, range, |i| [fpr[i], tpr[i]]);
                influences.iter_mut().for_each(|class| class.reverse());
            }
            Axis::Sensitivity => {
                // On the mirrored curve they are in ascending order, and the classes are swapped.
                let mirror =
                    |i: usize| [1.0 - tpr[segment_count - i], 1.0 - fpr[segment_count - i]];
                influences = differentiate_area(segment_count, range, mirror);
                influences.reverse();
            }
        }
        let classes =
            [(self.sample.negative, self.negative), (self.sample.positive, self.positive)];
        for (influences, (weights, total)) in influences.iter_mut().zip(classes) {
            let mean = sums::sum_pairs(weights, influences, |weight, value| weight * value) / total;
            influences.iter_mut().for_each(|value| *value = (*value - mean) / total);
        }
        influences
    }
}

/// The derivative of a polygon's area over `x_range` with respect to the width and to the height of
/// each segment. Extending a segment moves all later ones, and its own points in proportion.
fn differentiate_area(
    segment_count: usize,
    x_range: [f64; 2],
    get_vertex: impl Fn(usize) -> [f64; 2],
) -> [Vec<f64>; 2] {
    /// Keeps a vertical segment at an end of the range on one side, however `1 - rate` rounds.
    const RATE_TOLERANCE: f64 = 1e-13;
    let mut derivatives = [0, 1].map(|_| memory::allocate_zeroed(segment_count));
    let mut later_lengths = [0.0; 2];
    interrupt::for_each_index(segment_count, |offset| {
        let segment = segment_count - 1 - offset;
        let ([x0, y0], [x1, y1]) = (get_vertex(segment), get_vertex(segment + 1));
        let [start, end] = x_range.map(|x| {
            if x1 > x0 {
                ((x - x0) / (x1 - x0)).clamp(0.0, 1.0)
            } else {
                f64::from(x > x0 + RATE_TOLERANCE)
            }
        });
        for (class, length) in [y0 - y1, x1 - x0].into_iter().enumerate() {
            let length_in_range = length * (end - start);
            derivatives[class][segment] =
                later_lengths[class] + 0.5 * (start + end) * length_in_range;
            later_lengths[class] += length_in_range;
        }
    });
    derivatives
}
