//! The adjusted empirical-likelihood estimate and interval for a quantile (Zhou & Jing 2003).

use super::adjusted::{AdjustedCdf, is_dominated_by_ties};
use crate::estimators::smooth::ClassSample;
use crate::numeric::{normal, roots};
use crate::runtime::{check_interrupt, memory};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuantileEstimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The quantiles at `probabilities`, each in (0, 1), of finite ascending `values` with `counts`.
///
/// A limit is infinite where the sample is too small to rule out a quantile beyond its range.
pub fn estimate_quantiles(
    values: &[f64],
    counts: &[f64],
    probabilities: &[f64],
    confidence_level: f64,
) -> Vec<QuantileEstimate> {
    let class_sample = ClassSample::from_counts(values, counts);
    let (cdf, (min, max)) = (AdjustedCdf::new(&class_sample), class_sample.range());
    let max_divergence =
        normal::quantile(0.5 - 0.5 * confidence_level).powi(2) / (2.0 * class_sample.size);
    // Where ties dominate, use the empirical CDF, so that the quantile is an observed value.
    let crossing = |find: fn(&AdjustedCdf<'_>, f64) -> f64, proportion: f64| {
        let x = find(&cdf, proportion);
        if is_dominated_by_ties(cdf.iter_window(x)) {
            find(&cdf.unsmoothed(), proportion)
        } else {
            x
        }
    };
    let first = |proportion| crossing(|cdf, proportion| cdf.first_crossing(proportion), proportion);
    let last = |proportion| crossing(|cdf, proportion| cdf.last_crossing(proportion), proportion);
    let estimate = |&p: &f64| {
        check_interrupt();
        // The smoothed CDF extends beyond the sample range, where values may be impossible.
        let value = first(p).midpoint(last(p)).clamp(min, max);
        let low = find_lower_proportion(p, max_divergence).map_or(f64::NEG_INFINITY, first);
        let high = find_lower_proportion(1.0 - p, max_divergence)
            .map_or(f64::INFINITY, |complement| last(1.0 - complement));
        QuantileEstimate { value, low: low.min(value), high: high.max(value) }
    };
    memory::collect(probabilities.iter().map(estimate))
}

/// The `F < p` at which the divergence `F ln(F / p) + (1 - F) ln((1 - F) / (1 - p))` equals
/// `max_divergence`; `None` if `F = 0` does not exceed it.
fn find_lower_proportion(p: f64, max_divergence: f64) -> Option<f64> {
    // `ln_1p` preserves precision where the two terms nearly cancel, as in large samples.
    let term = |proportion: f64, expected: f64| {
        if proportion > 0.0 {
            proportion * ((proportion - expected) / expected).ln_1p()
        } else {
            0.0
        }
    };
    let excess =
        |proportion: f64| term(proportion, p) + term(1.0 - proportion, 1.0 - p) - max_divergence;
    (excess(0.0) > 0.0).then(|| roots::find_root(excess, 0.0, p, 0.0))
}
