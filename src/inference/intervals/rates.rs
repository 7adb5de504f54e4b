//! The interval for one rate at a fixed value of the other.
//!
//! Each point of the curve has a confidence ellipse of radius `z`, transformed by the binomial
//! limits of its two rates. The interval is the intersection of their union with the line at the
//! fixed rate.

use super::binomial::{compute_limit, invert_limit};
use super::points::Points;
use crate::numeric::{normal, roots};
use crate::runtime::{check_interrupt, memory};
use crate::statistic::Axis;

/// The directions tried on each side; the margin between two of them is within 0.5%.
const DIRECTION_COUNT: usize = 8;
/// Targets between two checks for an interrupt.
const INTERRUPT_INTERVAL: usize = 4096;

/// Standard errors to the left and upwards, along the ellipse's upper left arc.
fn compute_arc(correlation: f64) -> [[f64; 2]; DIRECTION_COUNT] {
    let span = (-correlation).acos();
    std::array::from_fn(|index| {
        let angle = span * (index as f64 + 0.5) / DIRECTION_COUNT as f64;
        [angle.cos(), (span - angle).cos()]
    })
}

/// The `z` at which the intervals hold at all rates at once, for classes of these numbers of rows.
///
/// The standardised error is an Ornstein-Uhlenbeck process in the logit of the rates, as in Nair's
/// (1984) equal-precision band, whose maximum has the tail of Miller and Siegmund (1982). The
/// logit's range grows with the sample; its scale of 50 rows was set by simulation.
pub fn compute_simultaneous_z(sizes: [f64; 2], confidence_level: f64) -> f64 {
    let range = 2.0 * ((sizes[0] * sizes[1]).sqrt() / 50.0).ln_1p();
    let tail = |z: f64| 2.0 * normal::sf(z) + range * z * normal::pdf(z);
    roots::find_root(|z| tail(z) - (1.0 - confidence_level), 0.0, 10.0, 1e-10)
}

impl Points<'_> {
    /// The lower and the upper limits of the other rate at each value of the rate `fixed`.
    pub fn compute_rate_bounds(&self, fixed: Axis, targets: &[f64], z: f64) -> [Vec<f64>; 2] {
        let (curve, uncorrelated) = (self.along(fixed), compute_arc(0.0));
        let bounds = |target: &f64| {
            let x = 1.0 - target;
            let point = curve.find_point(x);
            let arc = if point.correlation == 0.0 {
                uncorrelated
            } else {
                compute_arc(point.correlation)
            };
            let get_heights = |z: f64| {
                arc.map(|[left, up]| {
                    curve.compute_shifted_height(x, point.sizes[0], [-left * z, up * z], z > 0.0)
                })
            };
            [
                get_heights(-z).into_iter().fold(1.0, f64::min),
                get_heights(z).into_iter().fold(0.0, f64::max),
            ]
        };
        let (mut lows, mut highs) =
            (memory::allocate_zeroed(targets.len()), memory::allocate_zeroed(targets.len()));
        for (index, target) in targets.iter().enumerate() {
            if (index + 1).is_multiple_of(INTERRUPT_INTERVAL) {
                check_interrupt();
            }
            [lows[index], highs[index]] = bounds(target);
        }
        [lows, highs]
    }

    /// The height at `x` of the polygon whose points have all moved by `z` standard errors; on a
    /// vertical segment, the `top` or else the bottom.
    fn compute_shifted_height(&self, x: f64, size: f64, z: [f64; 2], top: bool) -> f64 {
        let source = invert_limit(x, size, z[0]);
        let next = self.count(|rate| if top { rate <= source } else { rate < source });
        let [start, end] = [next.saturating_sub(1), next.min(self.last())].map(|j| self.at(j));
        let y0 = compute_limit(start.rates[1], start.sizes[1], z[1]);
        if start.rates[1] == end.rates[1] {
            return y0;
        }
        let [x0, x1] = [start, end].map(|point| compute_limit(point.rates[0], size, z[0]));
        let fraction =
            if x1 > x0 { ((x - x0) / (x1 - x0)).clamp(0.0, 1.0) } else { f64::from(top) };
        y0 + fraction * (compute_limit(end.rates[1], end.sizes[1], z[1]) - y0)
    }
}
