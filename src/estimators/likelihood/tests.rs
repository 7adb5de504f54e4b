use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::RelativeDistribution;
use super::adjusted::AdjustedCdf;
use super::optimal_rank::find_optimal_rank;
use crate::data::RankedSample;
use crate::estimators::smooth::ClassSample;
use crate::numeric::normal;

/// Ascending values with very unequal spacing, and the counts of two classes at each.
fn samples() -> impl Strategy<Value = (Vec<f64>, Vec<f64>, Vec<f64>)> {
    let count = || prop_oneof![3 => Just(0_u32), 4 => Just(1), 1 => 0..30_u32].prop_map(f64::from);
    prop::collection::vec((-4.0..1.5_f64, count(), count()), 2..60)
        .prop_map(|rows| {
            let mut value = 0.0;
            let accumulate = |(log_spacing, negative, positive): (f64, f64, f64)| {
                value += log_spacing.exp();
                (value, negative, positive)
            };
            rows.into_iter().map(accumulate).collect::<(Vec<_>, Vec<_>, Vec<_>)>()
        })
        .prop_filter("both classes", |(_, negative, positive)| {
            [negative, positive].iter().all(|class| class.iter().sum::<f64>() > 0.0)
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn test_crossings_are_outermost_roots((values, counts, _) in samples(), probability in 0.01..0.99) {
        let class_sample = ClassSample::from_counts(&values, &counts);
        prop_assume!(class_sample.values.len() > 1);
        let cdf = AdjustedCdf::new(&class_sample);
        let (first, last) = (cdf.first_crossing(probability), cdf.last_crossing(probability));
        prop_assert!((cdf.cdf(first) - probability).abs() < 1e-9 && (cdf.cdf(last) - probability).abs() < 1e-9);
        for step in 0..300 {
            let distance = 1e-4 * 1.05_f64.powi(step);
            prop_assert!(cdf.cdf(first - distance) < probability && cdf.cdf(last + distance) > probability);
        }
    }

    #[test]
    fn test_relative_ranks_match_reference_ecdf((values, negative, positive) in samples()) {
        let sample = RankedSample { values: &values, negative: &negative, positive: &positive };
        let ranks = RelativeDistribution::from_sample(sample).ranks;
        let rank = |i: usize| negative[..=i].iter().sum::<f64>() / negative.iter().sum::<f64>();
        for (value, count) in ranks.values.iter().zip(&ranks.counts) {
            let matching = (0..values.len()).filter(|&i| (rank(i) - value).abs() < 1e-12);
            prop_assert_eq!(matching.map(|i| positive[i]).sum::<f64>(), *count);
        }
        prop_assert_eq!(ranks.counts.iter().sum::<f64>(), ranks.size);
    }

    #[test]
    fn test_find_optimal_rank_beats_grid_search((values, negative, positive) in samples()) {
        let sample = RankedSample { values: &values, negative: &negative, positive: &positive };
        let relative = RelativeDistribution::from_sample(sample);
        for relative in [relative.clone(), relative.mirrored()] {
            let RelativeDistribution { ranks, bandwidth } = &relative;
            let objective = |t: f64| t - ranks.mean_by(|z| normal::cdf((t - z) / bandwidth));
            let best = objective(find_optimal_rank(&relative));
            prop_assert!((0..=500).all(|i| objective(f64::from(i) / 500.0) <= best + 1e-10));
        }
    }
}
