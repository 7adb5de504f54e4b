//! The coordinates of the curve, from (0, 0) to (1, 1).

use super::cutpoint::find_midpoint;
use crate::numeric::sums;
use crate::runtime::{memory, parallel, simd};

const CHUNK_SIZE: usize = 1 << 15;

/// The proportion of a class above each threshold: 0 first and exactly 1 last.
pub fn compute_rates(weights: &[f64]) -> Vec<f64> {
    let sum_in_reverse =
        |weights: &[f64]| weights.iter().rev().fold(0.0, |sum, weight| sum + weight);
    // Sums of integers are exact in any order. Other weights must be summed in the same order as
    // below, or the rates could decrease between chunks.
    let sum_chunk = |weights: &[f64]| {
        if sums::are_all_integers(weights) { sums::sum(weights) } else { sum_in_reverse(weights) }
    };
    let totals = parallel::map(weights.rchunks(CHUNK_SIZE), weights.len(), sum_chunk);
    let total: f64 = totals.iter().sum();
    let starts = parallel::scan_offsets(totals, |a, b| a + b);

    let mut rates = memory::allocate_zeroed(weights.len() + 1);
    let chunks = rates[1..].chunks_mut(CHUNK_SIZE).zip(weights.rchunks(CHUNK_SIZE)).zip(starts);
    parallel::map(chunks, 2 * weights.len(), |((rates, weights), start)| {
        let mut sum = 0.0;
        for (rate, weight) in rates.iter_mut().zip(weights.iter().rev()) {
            sum += weight;
            *rate = sum;
        }
        simd::dispatch(
            #[inline(always)]
            move || rates.iter_mut().for_each(|rate| *rate = (start + *rate) / total),
        );
    });
    rates
}

/// The thresholds between ascending oriented `values`, times `sign`.
pub fn compute_thresholds(values: &[f64], sign: f64) -> Vec<f64> {
    let len = values.len();
    let mut thresholds = memory::allocate_zeroed(len + 1);
    (thresholds[0], thresholds[len]) = (sign * f64::INFINITY, -sign * f64::INFINITY);
    if len > 1 {
        let neighbours = values[..len - 1].rchunks(CHUNK_SIZE).zip(values[1..].rchunks(CHUNK_SIZE));
        let chunks = thresholds[1..len].chunks_mut(CHUNK_SIZE).zip(neighbours);
        parallel::map(chunks, len, |(thresholds, (lows, highs))| {
            simd::dispatch(
                #[inline(always)]
                || {
                    let neighbours = lows.iter().zip(highs).rev();
                    for (threshold, (&low, &high)) in thresholds.iter_mut().zip(neighbours) {
                        *threshold = sign * find_midpoint(low, high) + 0.0;
                    }
                },
            );
        });
    }
    thresholds
}
