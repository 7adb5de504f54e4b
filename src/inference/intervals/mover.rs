//! The method of variance estimates recovery (Newcombe 1998; Zou and Donner 2008).

/// The margin of a sum from those of its terms: `sqrt(a² + b² + 2 correlation a b)`.
#[inline]
pub fn add_margins(a: f64, b: f64, correlation: f64) -> f64 {
    if (a + b).is_infinite() {
        return f64::INFINITY;
    }
    // Rounding cannot make this form negative.
    ((a - b).powi(2) + 2.0 * (1.0 + correlation) * (a * b).abs()).sqrt()
}
