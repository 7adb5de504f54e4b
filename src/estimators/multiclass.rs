//! The multiclass AUC and the volume under the ROC surface, with their influence values.

use crate::data::Design;
use crate::rank::{self, Direction, LabeledScores, Scores};
use crate::runtime::interrupt::for_each_index;
use crate::runtime::{memory, parallel};
use crate::{Error, Result};

/// Elementary steps to rank one row.
const ROW_COST: usize = 20;

/// Which binary AUCs are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    /// Column a on the classes a and b, over all ordered pairs (Hand and Till 2001).
    Pairwise,
    /// Column a on class a against all other rows.
    OneVsRest,
}

/// Rows in any number of classes; the design's own labels are not used.
pub struct Classes<'a> {
    design: Design<'a>,
    codes: &'a [u32],
    totals: Vec<f64>,
}

impl<'a> Classes<'a> {
    /// # Errors
    /// If `codes` has another length than the design, or a code is not below `class_count`.
    pub fn new(design: Design<'a>, codes: &'a [u32], class_count: usize) -> Result<Self> {
        Error::check_length("codes", codes.len(), design.positive.len())?;
        if codes.iter().any(|&code| code as usize >= class_count) {
            return Err(Error::Precondition("a class code is out of range"));
        }
        let mut classes = Self { design, codes, totals: memory::allocate_zeroed(class_count) };
        classes.totals = classes.sum_by_class(|_| 1.0);
        Ok(classes)
    }

    fn get_class(&self, row: usize) -> usize {
        self.codes[row] as usize
    }

    fn get_weight(&self, row: usize) -> f64 {
        self.design.count(row) * self.design.weight(row)
    }

    fn sum_by_class(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = memory::allocate_zeroed(self.totals.len());
        for_each_index(self.codes.len(), |row| {
            sums[self.get_class(row)] += self.get_weight(row) * term(row);
        });
        sums
    }

    /// Turns derivatives by each row's weight into influence values, centered in each class.
    fn to_influence(&self, mut derivatives: Vec<f64>) -> Vec<f64> {
        let sums = self.sum_by_class(|row| derivatives[row]);
        for_each_index(derivatives.len(), |row| {
            let class = self.get_class(row);
            let mean = sums[class] / self.totals[class];
            derivatives[row] = self.design.weight(row) * (derivatives[row] - mean);
        });
        derivatives
    }

    /// The mean AUC and each row's influence. `columns` has the scores for each class in turn.
    ///
    /// # Errors
    /// If a score is NaN, or the columns do not match the classes or the rows.
    pub fn estimate_auc(
        &self,
        columns: &[(Scores<'_>, Direction)],
        average: Average,
    ) -> Result<(f64, Vec<f64>)> {
        Error::check_length("columns", columns.len(), self.totals.len())?;
        // With each class scaled to a total weight of 1, one class against the rest is the mean of
        // its pairwise AUCs. So either average needs one ranking of each column.
        let is_pairwise = average == Average::Pairwise;
        let scales = memory::collect(
            self.totals.iter().map(|total| if is_pairwise { total.recip() } else { 1.0 }),
        );
        let (len, get_scale) = (self.codes.len(), |row| scales[self.get_class(row)]);
        let weights = memory::collect((0..len).map(|row| self.get_weight(row) * get_scale(row)));
        let total: f64 = self.totals.iter().zip(&scales).map(|(total, scale)| total * scale).sum();

        let mut derivatives: Vec<f64> = memory::allocate_zeroed(len);
        // The concordant and the discordant pairs' shares; their ratio is exact at 0 and 1.
        let mut shares = [0.0; 2];
        let indexed_columns = memory::collect(columns.iter().enumerate());
        for batch in indexed_columns.chunks(parallel::get_thread_count()) {
            let cost = if batch.len() > 1 { ROW_COST * len * batch.len() } else { 0 };
            let results = parallel::map(batch, cost, |&(class, &(scores, direction))| {
                let labels = self.codes.iter().map(|&code| u8::from(code as usize == class));
                let labels = memory::collect(labels);
                let rows = LabeledScores::new(&labels, scores, direction)?;
                rank::compute_placements(rows, Some(&weights))
            });
            for (&(class, _), placements) in batch.iter().zip(results) {
                let (placements, positive) = (placements?, self.totals[class] * scales[class]);
                let factor = (positive * (total - positive) * columns.len() as f64).recip();
                for_each_index(len, |row| {
                    // A negative's placement is its discordant weight; centering removes the rest.
                    let (share, side) = (placements[row] * factor, self.get_class(row) != class);
                    shares[usize::from(side)] += weights[row] * share;
                    derivatives[row] += get_scale(row) * if side { -share } else { share };
                });
            }
        }
        Ok((shares[0] / (shares[0] + shares[1]), self.to_influence(derivatives)))
    }

    /// The probability that three scores, one of each class, ascend with the class code, and each
    /// row's influence. A triple with one tie counts 1/2, and one that ties entirely 1/6.
    ///
    /// # Errors
    /// If there are not three classes, a score is NaN, or `scores` has another length.
    pub fn estimate_vus(&self, scores: Scores<'_>) -> Result<(f64, Vec<f64>)> {
        Error::check_length("classes", self.totals.len(), 3)?;
        Error::check_length("scores", scores.len(), self.codes.len())?;
        let (score_indices, unique_rows) = rank::encode_dense(scores)?;
        let mut weights: Vec<[f64; 3]> = memory::allocate_zeroed(unique_rows.len());
        for_each_index(scores.len(), |row| {
            weights[score_indices[row] as usize][self.get_class(row)] += self.get_weight(row);
        });

        // For a subject of each class at each score, the weight of the ordered pairs of the others.
        let mut pairs: Vec<[f64; 3]> = memory::allocate_zeroed(weights.len());
        let (mut third_above, mut pairs_above) = (0.0, 0.0);
        for_each_index(weights.len(), |offset| {
            let index = weights.len() - 1 - offset;
            let [_, second, third] = weights[index];
            pairs[index][0] = pairs_above + second * (third_above / 2.0 + third / 6.0);
            pairs[index][1] = third_above;
            pairs_above += second * (third_above + third / 2.0);
            third_above += third;
        });
        let (mut first_below, mut pairs_below, mut ordered) = (0.0, 0.0, 0.0);
        for_each_index(weights.len(), |index| {
            let ([first, second, third], third_above) = (weights[index], pairs[index][1]);
            let tied_pairs = first_below / 2.0 + first / 6.0;
            pairs[index][1] = (first_below + first / 2.0) * third_above + tied_pairs * third;
            pairs[index][2] = pairs_below + second * tied_pairs;
            ordered += second * pairs[index][1];
            pairs_below += second * (first_below + first / 2.0);
            first_below += first;
        });

        let triples: f64 = self.totals.iter().product();
        let derivatives = (0..scores.len())
            .map(|row| pairs[score_indices[row] as usize][self.get_class(row)] / triples);
        Ok(((ordered / triples).min(1.0), self.to_influence(memory::collect(derivatives))))
    }
}
