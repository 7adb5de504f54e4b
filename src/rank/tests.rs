//! Every ranking path against an ordered map.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::inference::resampling::Rng;

/// Integer scores whose spread, skew and ties depend on `shape`.
fn draw_score(rng: &mut Rng, shape: u8) -> i64 {
    let any: i64 = rng.random();
    match shape {
        0 => any,
        1 => any >> rng.random_range(0..64),
        2 => any % 5,
        3 => any % 40_000,
        4 => [0, 0, 0, 7, any][rng.random_range(0..5)],
        5 => [i64::MIN, i64::MAX, -1, 0, 1, any][rng.random_range(0..6)],
        _ => (1 << 60) + ((any % 3000) << 20),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ranking_matches_ordered_map(
        seed: u64,
        shape in 0..7u8,
        len in prop_oneof![0..60usize, 60..3000usize, 40_000..90_000usize],
        weighted: bool,
    ) {
        let mut rng = Rng::seed_from_u64(seed);
        let scores: Vec<i64> = (0..len).map(|_| draw_score(&mut rng, shape)).collect();
        let labels: Vec<u8> = (0..len).map(|_| rng.random_range(0..3)).collect();
        let weights: Vec<f64> =
            (0..len).map(|_| if weighted { rng.random_range(1..9).into() } else { 1.0 }).collect();

        let mut map = BTreeMap::<i64, [f64; 2]>::new();
        for row in 0..len {
            map.entry(scores[row]).or_default()[usize::from(labels[row] > 0)] += weights[row];
        }
        let expected = ScoreCounts {
            keys: map.keys().copied().collect(),
            negative: map.values().map(|weights| weights[0]).collect(),
            positive: map.values().map(|weights| weights[1]).collect(),
        };

        let rows = LabeledScores::new(&labels, Scores::I64(&scores), Direction::Higher).unwrap();
        let weights = weighted.then_some(weights.as_slice());
        prop_assert!(ScoreCounts::new(rows, weights).unwrap() == expected);
        let results = PairCounts::from_counts(&expected.negative, &expected.positive);
        prop_assert_eq!(count_pairs(rows, weights).unwrap(), results);
        let ranking = Ranking::new(rows, weights).unwrap();
        prop_assert!(ranking.counts == expected);
        let (codes, example_rows) = encode_dense(Scores::I64(&scores)).unwrap();
        prop_assert!(codes == ranking.score_indices);
        prop_assert!(example_rows.iter().map(|&row| &scores[row as usize]).eq(&expected.keys));
        prop_assert!(codes.iter().map(|&index| expected.keys[index as usize]).eq(scores));
    }

    #[test]
    fn count_pairs_matches_sorting_for_floats(
        seed: u64,
        shape in 0..7u8,
        len in prop_oneof![0..300usize, 300..9000usize, 60_000..90_000usize],
        direction in prop_oneof![Just(Direction::Higher), Just(Direction::Lower)],
    ) {
        let mut rng = Rng::seed_from_u64(seed);
        let mut draw_score = || {
            let (u, rare) = (rng.random::<f64>() - 0.4, rng.random_range(0..40));
            match shape {
                0 => u,
                1 => (60.0 * u).exp(),
                2 => 1.0 / (1.0 + (-90.0 * u).exp()),
                3 => u.max(0.0) * 1e-310,
                4 => u * f64::MAX,
                5 => *[-0.5, 1.5].get(rare).unwrap_or(&(1.0 / (1.0 + (-30.0 * u).exp()))),
                _ => *[f64::INFINITY, f64::NEG_INFINITY, -0.0, 1e300].get(rare).unwrap_or(&u),
            }
        };
        let scores: Vec<f64> = (0..len).map(|_| draw_score()).collect();
        let labels: Vec<u8> = (0..len).map(|_| rng.random_range(0..2)).collect();
        let rows = LabeledScores::new(&labels, Scores::F64(&scores), direction).unwrap();
        let counts = ScoreCounts::new(rows, None).unwrap();
        prop_assert_eq!(count_pairs(rows, None).unwrap(), PairCounts::from_counts(&counts.negative, &counts.positive));
    }

    #[test]
    fn keys_preserve_float_order_and_value(a: f64, b: f64) {
        for (direction, sign) in [(Direction::Higher, 1.0), (Direction::Lower, -1.0)] {
            let mut keys = [0; 2];
            Scores::F64(&[a, b]).keys(direction, 0, &mut keys).unwrap();
            prop_assert_eq!(Some(keys[0].cmp(&keys[1])), (sign * a).partial_cmp(&(sign * b)));
            prop_assert_eq!(Coding::Float.value(keys[0], direction), sign * a);
        }
    }
}
