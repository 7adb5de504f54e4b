//! The regressions and their curve, fitted again to each resample.

use super::{NormalReferenceCurve, convert_to_residuals};
use crate::data::RankedSample;
use crate::estimators::ModelError;
use crate::estimators::empirical::EmpiricalCurve;
use crate::estimators::ordinal::RatingRegression;
use crate::estimators::parametric::ScaledBinormal;
use crate::inference::bootstrap::{OUT_OF_BAG_LEN, Resample, RowEstimator};
use crate::numeric::sums::sum;
use crate::rank::{Coding, Direction, LabeledScores, ScoreCounts, Scores};
use crate::regression::{DesignMatrix, RegressionFit, fit_least_squares};
use crate::runtime::{interrupt, memory};
use crate::statistic::Statistic;
use crate::{Error, Result};

/// A `point` is a matrix with one row: the covariates of a conditional curve.
pub enum RefitModel<'a> {
    Adjusted {
        is_normal: bool,
    },
    Conditional {
        is_normal: bool,
        point: &'a DesignMatrix<'a>,
    },
    /// The scores are the ascending values of the categories, and `start` is the sample's fit.
    Ordinal {
        regression: RatingRegression<'a>,
        start: &'a [f64],
        point: &'a DesignMatrix<'a>,
    },
}

pub struct RefitEstimator<'a> {
    pub matrix: &'a DesignMatrix<'a>,
    /// Oriented.
    pub scores: &'a [f64],
    /// As for [`convert_to_residuals`].
    pub resolution: f64,
    pub model: RefitModel<'a>,
    pub statistic: &'a Statistic,
}

impl RefitEstimator<'_> {
    /// The regression of one class, and its residual standard deviation.
    fn fit_class(
        &self,
        resample: Resample<'_>,
        weights: &[f64],
        class: usize,
    ) -> Result<(RegressionFit, f64)> {
        let design = resample.design;
        let class_weights = memory::collect(
            weights.iter().enumerate().map(|(row, w)| w * f64::from(design.class(row) == class)),
        );
        let fit = fit_least_squares(self.matrix, self.scores, Some(&class_weights))
            .map_err(|_| ModelError::NotConverged)?;
        let total = sum(&class_weights);
        let size = design.weights.map_or(total, |sampling_weights| {
            class_weights.iter().zip(sampling_weights).map(|(w, sampling)| w / sampling).sum()
        });
        let df = size - fit.coefficients.len() as f64;
        let sd = (fit.deviance / total * size / df).sqrt();
        Ok((fit, sd))
    }

    /// Whether a normal distribution can have this standard deviation.
    fn check_sd(&self, sd: f64) -> Result<f64> {
        if sd > self.resolution && sd.is_finite() {
            Ok(sd)
        } else {
            Err(ModelError::NotConverged.into())
        }
    }

    /// Evaluates the curve of `scores`, with normal negatives if they have a `normal_sd`.
    fn evaluate_scores(
        &self,
        (positive, scores, weights): (&[u8], &[f64], &[f64]),
        normal_sd: Option<f64>,
        out: &mut [f64],
    ) -> Result<()> {
        // About a third of the rows are not drawn, and need no rank.
        let mut rows = memory::allocate_zeroed::<usize>(scores.len() + 1);
        let mut len = 0;
        interrupt::for_each_index(scores.len(), |row| {
            rows[len] = row;
            len += usize::from(weights[row] > 0.0 && (normal_sd.is_none() || positive[row] != 0));
        });
        let rows = &rows[..len];
        let [scores, weights] =
            [scores, weights].map(|values| memory::collect(rows.iter().map(|&row| values[row])));
        let positive = memory::collect(rows.iter().map(|&row| positive[row]));
        let labeled = LabeledScores::new(&positive, Scores::F64(&scores), Direction::Higher)?;
        let ScoreCounts { keys, negative, positive } = ScoreCounts::new(labeled, Some(&weights))?;
        let values =
            memory::collect(keys.iter().map(|&key| Coding::Float.value(key, Direction::Higher)));
        let sample = RankedSample { values: &values, negative: &negative, positive: &positive };
        match normal_sd {
            None => self.statistic.evaluate(&EmpiricalCurve::new(sample), out),
            Some(sd) => {
                let curve = NormalReferenceCurve::new(sample, self.check_sd(sd)?, self.resolution);
                self.statistic.evaluate(&curve, out);
            }
        }
        Ok(())
    }
}

/// The weights of the true positives, positives, true negatives and negatives that were not drawn.
fn count_out_of_bag(resample: Resample<'_>, scores: &[f64], threshold: f64) -> [f64; 4] {
    let mut cells = [[0.0; 2]; 2];
    interrupt::for_each_index(scores.len(), |row| {
        cells[resample.design.class(row)][usize::from(scores[row] > threshold)] +=
            resample.out_of_bag_weight(row);
    });
    let [negative, positive] = cells;
    [positive[1], positive[0] + positive[1], negative[0], negative[0] + negative[1]]
}

impl RowEstimator for RefitEstimator<'_> {
    type Scratch = ();

    fn create_scratch(&self) {}

    fn output_len(&self) -> usize {
        let is_cutpoint = matches!(self.statistic, Statistic::Cutpoint(_));
        self.statistic.output_len() + if is_cutpoint { OUT_OF_BAG_LEN } else { 0 }
    }

    fn cost(&self) -> usize {
        let row_cost = if matches!(self.model, RefitModel::Ordinal { .. }) { 400 } else { 50 };
        self.matrix.row_count() * (row_cost + 10 * self.matrix.column_count())
    }

    fn evaluate(&self, resample: Resample<'_>, (): &mut (), out: &mut [f64]) -> Result<()> {
        let (out, out_of_bag) = out.split_at_mut(self.statistic.output_len());
        // No row has the covariates of a conditional curve, so it has no out-of-bag accuracy.
        out_of_bag.fill(0.0);
        let positive = resample.design.positive;
        let weights = memory::collect((0..positive.len()).map(|row| resample.weight(row)));
        match self.model {
            RefitModel::Adjusted { is_normal } => {
                let (fit, sd) = self.fit_class(resample, &weights, 0)?;
                let mut residuals = fit.predict(self.matrix);
                convert_to_residuals(&mut residuals, self.scores, self.resolution);
                let rows = (positive, &residuals[..], &weights[..]);
                self.evaluate_scores(rows, is_normal.then_some(sd), out)?;
                if !out_of_bag.is_empty() {
                    out_of_bag.copy_from_slice(&count_out_of_bag(resample, &residuals, out[0]));
                }
            }
            RefitModel::Conditional { is_normal, point } => {
                let fits = [
                    self.fit_class(resample, &weights, 0)?,
                    self.fit_class(resample, &weights, 1)?,
                ];
                let means = fits.each_ref().map(|(fit, _)| fit.predict(point)[0]);
                if is_normal {
                    let sds = [self.check_sd(fits[0].1)?, self.check_sd(fits[1].1)?];
                    self.statistic.evaluate(&ScaledBinormal { means, sds, power: None }, out);
                    return Ok(());
                }
                let fitted = fits.each_ref().map(|(fit, _)| fit.predict(self.matrix));
                let mut scores = memory::collect((0..positive.len()).map(|row| {
                    let class = resample.design.class(row);
                    fitted[class][row] - means[class]
                }));
                convert_to_residuals(&mut scores, self.scores, self.resolution);
                self.evaluate_scores((positive, &scores, &weights), None, out)?;
            }
            RefitModel::Ordinal { ref regression, start, point } => {
                let fit = regression
                    .fit(Some(&weights), Some(start))
                    .map_err(|_| Error::from(ModelError::NotConverged))?;
                let (curve, [negative, positive]) = regression.predict(&fit.parameters, point);
                if matches!(self.statistic, Statistic::Cutpoint(_)) {
                    let (values, negative, positive) = (self.scores, &negative, &positive);
                    let sample = RankedSample { values, negative, positive };
                    self.statistic.evaluate(&EmpiricalCurve::new(sample), out);
                } else {
                    self.statistic.evaluate(&curve, out);
                }
            }
        }
        Ok(())
    }
}
