//! What a table reports of one marker in one group.

use crate::Result;
use crate::data::Design;
use crate::inference::influence::{AucVariance, Influence};
use crate::rank::{self, Direction, LabeledScores, PairCounts, Ranking, ScoreCounts, Scores};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroupResult<S> {
    pub statistic: S,
    /// Rows left out because their score is missing.
    pub dropped_count: usize,
}

/// A statistic of complete rows. Cluster indices need not be consecutive.
pub trait GroupStatistic: Sized + Send {
    /// # Errors
    /// If a score is NaN.
    fn compute(design: &Design<'_>, scores: Scores<'_>, direction: Direction) -> Result<Self>;
}

impl GroupStatistic for PairCounts {
    fn compute(design: &Design<'_>, scores: Scores<'_>, direction: Direction) -> Result<Self> {
        let rows = LabeledScores::new(design.positive, scores, direction)?;
        rank::count_pairs(rows, design.compute_row_weights().as_deref())
    }
}

/// An AUC with what its interval needs; both are NaN if a class is absent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AucWithVariance {
    pub auc: f64,
    pub variance: AucVariance,
    /// The numbers of negative and of positive subjects.
    pub subject_counts: [f64; 2],
}

impl GroupStatistic for AucWithVariance {
    fn compute(design: &Design<'_>, scores: Scores<'_>, direction: Direction) -> Result<Self> {
        let rows = LabeledScores::new(design.positive, scores, direction)?;
        let weights = design.compute_row_weights();
        if design.positive.is_empty() || (design.weights.is_none() && design.clusters.is_none()) {
            let ScoreCounts { negative, positive, .. } =
                ScoreCounts::new(rows, weights.as_deref())?;
            let pairs = PairCounts::from_counts(&negative, &positive);
            let variance = AucVariance::from_counts(&negative, &positive, pairs);
            let subject_counts = [pairs.negative, pairs.positive];
            return Ok(Self { auc: pairs.auc(), variance, subject_counts });
        }
        let renumber = |ids| rank::encode_dense(Scores::I32(bytemuck::cast_slice(ids)));
        let clusters = design.clusters.map(renumber).transpose()?;
        let design = Design { clusters: clusters.as_ref().map(|encoded| &*encoded.0), ..*design };
        let Ranking { counts, score_indices } = Ranking::new(rows, weights.as_deref())?;
        let ScoreCounts { negative, positive, .. } = counts;
        let pairs = PairCounts::from_counts(&negative, &positive);
        let influence =
            Influence::from_ranking(&design, &score_indices, &negative, &positive, pairs);
        let mut subject_counts = [0.0; 2];
        for row in 0..score_indices.len() {
            subject_counts[design.class(row)] += design.count(row);
        }
        Ok(Self { auc: pairs.auc(), variance: influence.compute_variance(&design), subject_counts })
    }
}
