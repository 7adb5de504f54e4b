//! Confidence limits for a rate observed on `size` subjects, where `size` need not be an integer.
//!
//! They are arcsine limits after `z² / 8` subjects are added to each side. That tracks the mid-p
//! limits at every level, and unlike them it can be inverted in closed form.

use crate::numeric::roots;

/// The subjects added to each side, as a proportion of `size`.
#[inline(always)]
fn compute_padding(size: f64, z: f64) -> f64 {
    0.125 * z * z / size
}

/// `sin²(asin(√rate) + atan(z / (2 √size)))`, saturating at 0 and 1.
#[inline(always)]
fn rotate(rate: f64, size: f64, z: f64) -> f64 {
    let (sin, cos, tan) = (rate.sqrt(), (1.0 - rate).sqrt(), 0.5 * z / size.sqrt());
    let (sin, cos) = ((sin + tan * cos).max(0.0), (cos - tan * sin).max(0.0));
    sin * sin / (sin * sin + cos * cos)
}

/// The limit `z` standard errors above `rate`, or below it for a negative `z`.
#[inline]
pub fn compute_limit(rate: f64, size: f64, z: f64) -> f64 {
    let padding = compute_padding(size, z);
    rotate((rate + padding) / (1.0 + 2.0 * padding), size, z)
}

/// The observed rate whose [`compute_limit`] is `bound`; outside `[0, 1]` if there is none.
#[inline]
pub fn invert_limit(bound: f64, size: f64, z: f64) -> f64 {
    let padding = compute_padding(size, z);
    rotate(bound, size, -z) * (1.0 + 2.0 * padding) - padding
}

/// The `z²` at which the [`compute_limit`] of `rate` reaches `bound`, or infinity if that is beyond
/// `z`.
pub fn compute_limit_distance(rate: f64, bound: f64, size: f64, z: f64) -> f64 {
    let side = (bound - rate).signum();
    let shortfall = |z: f64| side * (bound - compute_limit(rate, size, side * z));
    if shortfall(0.0) <= 0.0 {
        0.0
    } else if shortfall(z) > 0.0 {
        f64::INFINITY
    } else {
        roots::find_root(shortfall, 0.0, z, 1e-9).powi(2)
    }
}
