//! The standard normal distribution, accurate far into both tails.

use std::f64::consts::FRAC_1_SQRT_2;

/// 1 / sqrt(2 pi).
pub const PDF_AT_ZERO: f64 = 0.398_942_280_401_432_7;
/// The interquartile range, rounded as in the published bandwidth rules.
pub const IQR: f64 = 1.349;
/// Tails from here on are below 1e-88, and [`mills_ratio`] applies.
pub const FAR_TAIL: f64 = 20.0;

#[inline]
pub fn pdf(x: f64) -> f64 {
    PDF_AT_ZERO * (-0.5 * x * x).exp()
}

#[inline]
pub fn cdf(x: f64) -> f64 {
    0.5 * libm::erfc(-x * FRAC_1_SQRT_2)
}

/// `1 - cdf(x)` without cancellation.
#[inline]
pub fn sf(x: f64) -> f64 {
    cdf(-x)
}

/// `cdf(high) - cdf(low)`, computed from the tail that has no cancellation.
#[inline]
pub fn interval_probability(low: f64, high: f64) -> f64 {
    if low + high > 0.0 { sf(low) - sf(high) } else { cdf(high) - cdf(low) }
}

/// `sf(x) / pdf(x)` for `x >= FAR_TAIL`, by Laplace's continued fraction.
pub fn mills_ratio(x: f64) -> f64 {
    (1..=8).rev().fold(x, |denominator, k| x + f64::from(k) / denominator).recip()
}

/// The inverse of [`cdf`]: infinite at 0 and 1, NaN outside.
pub fn quantile(p: f64) -> f64 {
    if p > 0.5 {
        return -quantile(1.0 - p);
    }
    if p == 0.0 {
        return f64::NEG_INFINITY;
    }
    // Abramowitz & Stegun 26.2.23 has an error below 4.5e-4, and Halley's method converges
    // cubically.
    let t = (-2.0 * p.ln()).sqrt();
    let mut x = (2.515_517 + t * (0.802_853 + t * 0.010_328))
        / (1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308)))
        - t;
    for _ in 0..2 {
        let newton = (cdf(x) - p) / pdf(x);
        x -= newton / (1.0 + 0.5 * x * newton);
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_mills_ratio_matches_sf_over_pdf() {
        for x in [FAR_TAIL, 25.0, 36.0] {
            assert!((mills_ratio(x) * pdf(x) / sf(x) - 1.0).abs() < 1e-12, "at {x}");
        }
    }

    #[test]
    fn test_quantile_matches_tables_and_inverts_cdf() {
        assert!((quantile(0.975) - 1.959_963_984_540_054).abs() < 1e-14);
        for step in -370..=20 {
            let x = f64::from(step) / 10.0;
            assert!((quantile(cdf(x)) - x).abs() < 1e-13, "at {x}");
        }
    }
}
