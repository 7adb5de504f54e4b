//! Bins of sorted values, one bandwidth wide, and the power sums of a bin.

use std::ops::Range;

use crate::estimators::interruptible;
use crate::runtime::simd;

const LANE_COUNT: usize = 8;

/// Partitions ascending values into bins of at most `width`, and yields each bin's center and
/// indices.
///
/// Empty ranges get no bin, so the number of bins is at most the number of values.
pub fn partition_into_bins(
    values: &[f64],
    width: f64,
) -> impl Iterator<Item = (f64, Range<usize>)> {
    let (mut start, mut bin_count) = (0, 0);
    std::iter::from_fn(move || {
        interruptible::check_iteration(bin_count);
        bin_count += 1;
        let rest = &values[start..];
        let first = *rest.first()?;
        let is_inside = |x: &f64| x - first <= width;
        let mut search_limit = 1;
        while rest.get(search_limit).is_some_and(is_inside) {
            search_limit *= 2;
        }
        let length = rest[..search_limit.min(rest.len())].partition_point(is_inside).max(1);
        start += length;
        Some((first.midpoint(rest[length - 1]), start - length..start))
    })
}

/// The sums of `count * u^k` for `k < N`, where `u = (value - center) / width`.
#[inline]
pub fn compute_power_sums<const N: usize>(
    values: &[f64],
    counts: &[f64],
    center: f64,
    width: f64,
) -> [f64; N] {
    let (mut sums, inverse) = ([0.0; N], width.recip());
    let vectorized_length =
        if values.len() < 4 * LANE_COUNT { 0 } else { values.len() / LANE_COUNT * LANE_COUNT };
    if vectorized_length > 0 {
        let mut lanes = [[0.0; LANE_COUNT]; N];
        simd::dispatch(
            #[inline(always)]
            || {
                let (values, counts) = (values.as_chunks().0, counts.as_chunks().0);
                for (&(mut u), &(mut term)) in values.iter().zip(counts) {
                    combine(&mut u, &[center; LANE_COUNT], |x, center| (x - center) * inverse);
                    for sum in &mut lanes {
                        combine(sum, &term, |a, b| a + b);
                        combine(&mut term, &u, |a, b| a * b);
                    }
                }
            },
        );
        sums = lanes.map(|lane| lane.iter().sum());
    }
    for (x, &(mut term)) in values[vectorized_length..].iter().zip(&counts[vectorized_length..]) {
        let u = (x - center) * inverse;
        for sum in &mut sums {
            *sum += term;
            term *= u;
        }
    }
    sums
}

#[inline(always)]
fn combine(
    target: &mut [f64; LANE_COUNT],
    other: &[f64; LANE_COUNT],
    operation: impl Fn(f64, f64) -> f64,
) {
    for lane in 0..LANE_COUNT {
        target[lane] = operation(target[lane], other[lane]);
    }
}

/// The polynomial with these coefficients, lowest power first, at `u`.
#[inline(always)]
pub fn horner(coefficients: &[f64], u: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |value, c| value * u + c)
}
