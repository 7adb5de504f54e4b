//! The exponential and logarithm of the logistic likelihood, without branches, calls or fused
//! operations: their loops are vectorized, and every instruction set gives the same bits.

use std::f64::consts::LOG2_E;
use std::hint::select_unpredictable;

/// Horner's rule in `x²` for the even and the odd terms, which halves the chain of dependencies.
#[inline(always)]
fn evaluate_polynomial<const N: usize>(coefficients: [[f64; 2]; N], x: f64) -> f64 {
    let ([mut even, mut odd], square) = (coefficients[N - 1], x * x);
    for index in (0..N - 1).rev() {
        even = even * square + coefficients[index][0];
        odd = odd * square + coefficients[index][1];
    }
    even + x * odd
}

/// `exp(-x)` for `x >= 0`; zero from `x = 600`.
#[inline(always)]
pub fn compute_exp_neg(x: f64) -> f64 {
    /// Adding it rounds to an integer, which is then in the low bits.
    const ROUNDING_OFFSET: f64 = (3_u64 << 51) as f64;
    /// ln 2 in two parts. The products of the first with the exponents are exact.
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    const INVERSE_FACTORIALS: [[f64; 2]; 7] = {
        let (mut terms, mut factorial, mut n) = ([[1.0; 2]; 7], 1.0, 1);
        while n < 14 {
            factorial *= n as f64;
            terms[n / 2][n % 2] = 1.0 / factorial;
            n += 1;
        }
        terms
    };
    let shifted = ROUNDING_OFFSET - x * LOG2_E;
    let exponent = shifted - ROUNDING_OFFSET;
    let remainder = (-x - exponent * LN_2[0]) - exponent * LN_2[1];
    let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    select_unpredictable(x < 600.0, power * evaluate_polynomial(INVERSE_FACTORIALS, remainder), 0.0)
}

/// `ln(1 + x)` for `x` in [0, 1], by the series of `2 atanh(x / (2 + x))`.
#[inline(always)]
pub fn compute_log1p(x: f64) -> f64 {
    const COEFFICIENTS: [[f64; 2]; 8] = {
        let (mut terms, mut n) = ([[0.0; 2]; 8], 0);
        while n < 16 {
            terms[n / 2][n % 2] = 2.0 / (2 * n + 1) as f64;
            n += 1;
        }
        terms
    };
    let ratio = x / (2.0 + x);
    ratio * evaluate_polynomial(COEFFICIENTS, ratio * ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elementary_functions_match_libm() {
        for step in 0..60_000 {
            let x = f64::from(step) / 100.0;
            let expected = libm::exp(-x);
            assert!((compute_exp_neg(x) / expected - 1.0).abs() < 1e-15, "exp at {x}");
            assert!((compute_log1p(expected) / libm::log1p(expected) - 1.0).abs() < 1e-15, "{x}");
        }
        assert_eq!([600.0, 1e300, f64::INFINITY].map(compute_exp_neg), [0.0; 3]);
    }
}
