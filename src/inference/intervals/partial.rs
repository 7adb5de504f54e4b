//! The interval for a partial area.
//!
//! The pointwise band, averaged over the range, gives the interval its shape: skewed near 0 and 1,
//! and wide where the sample is too small to estimate the curve. Its width is then shrunk toward
//! that implied by the standard error from the influence values.

use std::f64::consts::PI;

use super::points::Points;
use crate::data::{Design, RankedSample, SamplingUnits};
use crate::estimators::empirical::{EmpiricalCurve, gather_row_influences};
use crate::inference::influence::Influence;
use crate::numeric::sums;
use crate::statistic::{Axis, Curve};

const NODE_COUNT: usize = 24;
/// The number of misclassified subjects at which the standard error has half the weight.
const PRIOR_WEIGHT: f64 = 10.0;

/// Rates from `low` to `high`, closer together near the ends, and weights that average over them.
fn compute_nodes(low: f64, high: f64) -> ([f64; NODE_COUNT], [f64; NODE_COUNT]) {
    let edges: [f64; NODE_COUNT + 1] =
        std::array::from_fn(|i| 0.5 - 0.5 * (PI * i as f64 / NODE_COUNT as f64).cos());
    (
        std::array::from_fn(|i| low + (high - low) * 0.5 * (edges[i] + edges[i + 1])),
        std::array::from_fn(|i| edges[i + 1] - edges[i]),
    )
}

/// For a Brownian bridge, the standard deviation of its mean over its mean standard deviation.
fn compute_bridge_factor(rates: &[f64; NODE_COUNT], weights: &[f64; NODE_COUNT]) -> f64 {
    let (mut variance, mut deviation, mut before) = (0.0, 0.0, 0.0);
    for (rate, weight) in rates.iter().zip(weights) {
        variance += weight * (1.0 - rate) * (weight * rate + 2.0 * before);
        deviation += weight * (rate * (1.0 - rate)).sqrt();
        before += weight * rate;
    }
    // A range within rounding of 0 or 1 gives 0 / 0, for which `min` returns 1.
    (variance.sqrt() / deviation).min(1.0)
}

impl Points<'_> {
    /// The bounds and the standard error of the area while the rate `along` runs from `low` to
    /// `high`. `rows` are the design and each row's score index, unless the sample is unweighted
    /// counts. `variance` replaces the area's variance for known weights.
    pub fn compute_partial_auc_bounds(
        &self,
        range @ (along, low, high): (Axis, f64, f64),
        sample: RankedSample<'_>,
        rows: Option<(Design<'_>, &[u32])>,
        (z, variance): (f64, Option<f64>),
    ) -> [f64; 3] {
        let (curve, width, (rates, weights)) =
            (EmpiricalCurve::new(sample), high - low, compute_nodes(low, high));
        let mut heights = [0.0; NODE_COUNT];
        curve.rates_at(along, &rates, &mut heights);
        let band =
            self.compute_rate_bounds(along, &rates, z * compute_bridge_factor(&rates, &weights));
        let [down, up] = [0, 1].map(|side| {
            let get_margin = |node: usize| weights[node] * (band[side][node] - heights[node]).abs();
            width * (0..NODE_COUNT).map(get_margin).sum::<f64>()
        });

        let area = curve.partial_auc(along, low, high);
        let variance = variance
            .unwrap_or_else(|| self.compute_partial_auc_variance(range, area, sample, rows));
        let [n0, n1] = self.along(along).find_point(1.0 - 0.5 * (low + high)).sizes;
        let error_count = (n1 * area.min(width - area) / width).min(n0 * (1.0 - low));
        let ratio = variance * (2.0 * z / (down + up)).powi(2);
        let scale = if ratio.is_finite() {
            ((error_count * ratio + PRIOR_WEIGHT) / (error_count + PRIOR_WEIGHT)).sqrt()
        } else {
            1.0
        };
        [(area - scale * down).max(0.0), (area + scale * up).min(width), variance.sqrt()]
    }

    /// NaN if a class has one independent unit.
    fn compute_partial_auc_variance(
        &self,
        range @ (_, low, high): (Axis, f64, f64),
        area: f64,
        sample: RankedSample<'_>,
        rows: Option<(Design<'_>, &[u32])>,
    ) -> f64 {
        let by_score = EmpiricalCurve::new(sample).compute_partial_auc_influence(self.rates, range);
        let Some((design, score_indices)) = rows else {
            let classes = [sample.negative, sample.positive].into_iter().zip(&by_score);
            let variances = classes.map(|(counts, influences)| {
                let size = sums::sum(counts);
                sums::sum_pairs(counts, influences, |count, x| count * x * x) * size / (size - 1.0)
            });
            return variances.sum();
        };
        let rows =
            gather_row_influences(&design, score_indices, |index, class| by_score[class][index]);
        let moments =
            Influence::from_rows(&design, rows, area / (high - low)).compute_moments(&design);
        moments.compute_variance(&SamplingUnits::new(design))
    }
}
