//! Vectorised sums. The lanes are fixed, so every instruction set gives the same bits.

use crate::runtime::simd;

const LANES: usize = 16;

/// The sum of `term(a[i], b[i])`.
#[inline(always)]
pub fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    simd::dispatch(
        #[inline(always)]
        || {
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
            let mut lanes = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    lanes[lane] += term(a[lane], b[lane]);
                }
            }
            let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
            // Without the barrier, the compiler keeps the lanes in scalar registers.
            std::hint::black_box(lanes).iter().sum::<f64>() + rest
        },
    )
}

pub fn sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

/// Whether every value is a whole number.
pub fn are_all_integers(values: &[f64]) -> bool {
    sum_pairs(values, values, |value, _| (value - value.floor()).abs()) == 0.0
}
