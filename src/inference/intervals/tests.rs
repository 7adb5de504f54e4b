use proptest::prelude::*;

use super::binomial::{compute_limit, compute_limit_distance, invert_limit};
use super::{AucEstimate, EffectiveSizes};
use crate::data::Design;

proptest! {
    #[test]
    fn compute_limit_round_trips_in_rate_and_z(
        rate in 0.0..1.0f64, size in 1.0..1e6f64, z in -5.0..5.0f64,
    ) {
        let bound = compute_limit(rate, size, z);
        prop_assert!((bound - rate) * z >= -1e-15);
        prop_assume!(bound > 1e-9 && bound < 1.0 - 1e-9);
        prop_assert!((invert_limit(bound, size, z) - rate).abs() < 1e-9);
        prop_assert!((compute_limit_distance(rate, bound, size, 6.0) - z * z).abs() < 1e-6);
    }

    #[test]
    fn adjusted_score_contains_auc_with_positive_width(
        auc in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0f64],
        sizes in [1.0..1e4f64, 1.0..1e4f64],
        fraction in 0.0..1.0f64,
        z in 0.1..8.0f64,
    ) {
        let variance = fraction * auc * (1.0 - auc) / sizes[0].min(sizes[1]);
        let [low, high] = AucEstimate { auc, variance, sizes }.compute_adjusted_score_interval(z);
        prop_assert!(0.0 <= low && low <= auc && auc <= high && high <= 1.0 && low < high);
        let mirrored = AucEstimate { auc: 1.0 - auc, variance, sizes }.compute_adjusted_score_interval(z);
        prop_assert!((mirrored[1] + low - 1.0).abs() < 1e-9);
    }
}

#[test]
fn compute_limit_approximates_mid_p() {
    // For a Poisson count of 0 the mid-p upper limit is -ln(2 tail).
    for (z, tail) in [(1.96, 0.025f64), (2.576, 0.005), (3.29, 0.0005)] {
        assert!((1e9 * compute_limit(0.0, 1e9, z) / -(2.0 * tail).ln() - 1.0).abs() < 0.15);
    }
}

#[test]
fn effective_sizes_match_linearised_variance() {
    let weights: Vec<f64> =
        (0..40).map(|row| 1.0 + f64::from(row % 7) + f64::from(row / 10)).collect();
    let (positive, score_indices): (Vec<u8>, Vec<u32>) =
        (0..40).map(|row| (row as u8 % 2, row)).unzip();
    let design =
        Design { positive: &positive, counts: None, weights: Some(&weights), clusters: None };
    let actual = EffectiveSizes::new(&design, &score_indices, 40).sizes[0][16];

    let negatives = || (0..40).step_by(2).map(|row| (weights[row], f64::from(row >= 24)));
    let total: f64 = negatives().map(|(weight, _)| weight).sum();
    let rate = negatives().map(|(weight, above)| weight * above).sum::<f64>() / total;
    let variance: f64 = negatives().map(|(w, above)| (w * (above - rate) / total).powi(2)).sum();
    assert!((actual - rate * (1.0 - rate) / variance).abs() < 1e-9);
}
