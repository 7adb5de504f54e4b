//! Root finding in one variable.

const MAX_ITERATIONS: usize = 300;

/// A root of `f` in the bracket from `a` to `b`, to `tolerance` or machine precision.
///
/// Chandrupatla's method: inverse quadratic steps where they are safe, else bisection.
pub fn find_root(mut f: impl FnMut(f64) -> f64, mut a: f64, mut b: f64, tolerance: f64) -> f64 {
    let (mut fa, mut fb) = (f(a), f(b));
    let best = |a, fa: f64, b, fb: f64| if fa.abs() <= fb.abs() { a } else { b };
    let mut fraction = 0.5;
    for _ in 0..MAX_ITERATIONS {
        let min_fraction =
            (tolerance + 2.0 * f64::EPSILON * best(a, fa, b, fb).abs()) / (b - a).abs();
        if fa == 0.0 || fb == 0.0 || min_fraction.is_nan() || min_fraction >= 0.5 {
            break;
        }
        let x = a + f64::clamp(fraction, min_fraction, 1.0 - min_fraction) * (b - a);
        let fx = f(x);
        let (c, fc) = if (fx < 0.0) == (fa < 0.0) {
            (a, fa)
        } else {
            (std::mem::replace(&mut b, a), std::mem::replace(&mut fb, fa))
        };
        (a, fa) = (x, fx);
        let (xi, phi) = ((a - b) / (c - b), (fa - fb) / (fc - fb));
        fraction = if phi * phi < xi && (1.0 - phi).powi(2) < 1.0 - xi {
            fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        } else {
            0.5
        };
    }
    best(a, fa, b, fb)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_find_root_converges_for_smooth_and_discontinuous_functions() {
        let mut call_count = 0;
        let counted = |x: f64| {
            call_count += 1;
            x * x - 2.0
        };
        assert!((find_root(counted, 0.0, 2.0, 0.0) - 2f64.sqrt()).abs() < 1e-15);
        assert!(call_count < 14);
        assert!((find_root(|x| (x - 0.3).signum(), 0.0, 1.0, 1e-12) - 0.3).abs() < 3e-12);
    }
}
