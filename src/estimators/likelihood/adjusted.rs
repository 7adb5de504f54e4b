//! The smoothed distribution function of Zhou & Jing (2003).
//!
//! Its kernel `K(u) = A u^2 + B` is negative near ±1, so the estimate can decrease, leave [0, 1]
//! and cross a probability several times. It is a cubic between the points `value ± bandwidth`, so
//! a sweep finds the outermost crossings exactly.

use std::ops::Range;

use super::estimate_scale;
use crate::estimators::interruptible;
use crate::estimators::smooth::ClassSample;
use crate::numeric::roots;
use crate::runtime::memory;

const SQRT_21: f64 = 4.582_575_694_955_84;
const A: f64 = (21.0 - 9.0 * SQRT_21) / 8.0;
const B: f64 = (3.0 * SQRT_21 - 3.0) / 8.0;
/// An upper bound on the kernel's integral.
const MAX_KERNEL_INTEGRAL: f64 = 1.153;
/// Fewer equal values than this are attributed to rounding.
const MIN_TIE_COUNT: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct AdjustedCdf<'a> {
    class_sample: &'a ClassSample,
    bandwidth: f64,
}

impl<'a> AdjustedCdf<'a> {
    /// The bandwidth is `n^(-1/2)` in units of a robust scale; a constant sample is not smoothed.
    pub fn new(class_sample: &'a ClassSample) -> Self {
        Self {
            class_sample,
            bandwidth: estimate_scale(class_sample, 1.0) / class_sample.size.sqrt(),
        }
    }

    /// The empirical distribution function.
    pub fn unsmoothed(self) -> Self {
        Self { bandwidth: 0.0, ..self }
    }

    /// The estimate at `x`, clamped to [0, 1].
    pub fn cdf(&self, x: f64) -> f64 {
        let count_below: f64 = self.class_sample.counts[..self.window(x).start].iter().sum();
        let contribution = |(value, count): (f64, f64)| {
            let u = if self.bandwidth > 0.0 { (x - value) / self.bandwidth } else { 1.0 };
            count * (0.5 + u * (B + A / 3.0 * u * u))
        };
        ((count_below + self.iter_window(x).map(contribution).sum::<f64>())
            / self.class_sample.size)
            .clamp(0.0, 1.0)
    }

    /// The smallest `x` at which the estimate is at least `probability`.
    pub fn first_crossing(&self, probability: f64) -> f64 {
        let ClassSample { values, counts, size } = self.class_sample;
        find_first_crossing(
            values.len(),
            |i| (values[i], counts[i]),
            self.bandwidth,
            probability * size,
        )
    }

    /// The largest `x` at which the estimate is at most `probability`.
    pub fn last_crossing(&self, probability: f64) -> f64 {
        let ClassSample { values, counts, size } = self.class_sample;
        let mirrored = |i: usize| (-values[values.len() - 1 - i], counts[values.len() - 1 - i]);
        -find_first_crossing(values.len(), mirrored, self.bandwidth, size - probability * size)
    }

    /// The midpoint of the first and last crossing of `probability`.
    pub fn quantile(&self, probability: f64) -> f64 {
        self.first_crossing(probability).midpoint(self.last_crossing(probability))
    }

    /// The values within one bandwidth of `x`, with their counts.
    pub fn iter_window(&self, x: f64) -> impl Iterator<Item = (f64, f64)> {
        self.window(x).map(|i| (self.class_sample.values[i], self.class_sample.counts[i]))
    }

    #[inline]
    fn window(&self, x: f64) -> Range<usize> {
        let values = &self.class_sample.values;
        values.partition_point(|value| x - value > self.bandwidth)
            ..values.partition_point(|value| value - x <= self.bandwidth)
    }
}

/// Whether most of these subjects have the same value. Smoothing would then split tied subjects,
/// which no threshold can do.
pub fn is_dominated_by_ties(near: impl Iterator<Item = (f64, f64)>) -> bool {
    let mut near = memory::collect(near);
    interruptible::sort_by(&mut near, &|a, b| a.0.total_cmp(&b.0));
    let count = |run: &[(f64, f64)]| run.iter().map(|&(_, count)| count).sum::<f64>();
    let half = 0.5 * count(&near);
    near.chunk_by(|a, b| a.0 == b.0).map(count).any(|tied| tied > half && tied >= MIN_TIE_COUNT)
}

/// The smoothed count as a polynomial in the distance, in bandwidths, from the sweep's position.
#[derive(Clone, Copy)]
struct Cubic([f64; 4]);

impl Cubic {
    #[inline]
    fn evaluate(self, s: f64) -> f64 {
        let [c0, c1, c2, c3] = self.0;
        c0 + s * (c1 + s * (c2 + s * c3))
    }

    #[inline]
    fn shifted(self, s: f64) -> Self {
        let [_, c1, c2, c3] = self.0;
        Self([self.evaluate(s), c1 + s * (2.0 * c2 + 3.0 * s * c3), c2 + 3.0 * s * c3, c3])
    }

    /// Adds the terms of a kernel at the bound `u = ±1` of its support; a negative `count` removes
    /// them.
    #[inline]
    fn with_kernel_bound(self, u: f64, count: f64) -> Self {
        let [c0, c1, c2, c3] = self.0;
        Self([c0, c1 + count * (A + B), c2 + count * A * u, c3 + count * A / 3.0])
    }

    /// The first `s` in `[0, length]` with a value of at least `target`.
    #[inline]
    fn find_crossing(self, target: f64, length: f64) -> Option<f64> {
        let [start, c1, c2, c3] = self.0;
        if start >= target {
            return Some(0.0);
        }
        // Most pieces stay below `target` even without the cubic term, which is negative.
        if start + length * (c1.max(0.0) + length * c2.max(0.0)) < target {
            return None;
        }
        // As `c3 < 0`, the only local maximum is at the greater root of the derivative.
        let maximizer = (-c2 - (c2 * c2 - 3.0 * c1 * c3).sqrt()) / (3.0 * c3);
        let end = if maximizer > 0.0 && maximizer < length { maximizer } else { length };
        (self.evaluate(end) >= target)
            .then(|| roots::find_root(|s| self.evaluate(s) - target, 0.0, end, 1e-13))
    }
}

/// The smallest `x` at which the smoothed count of `length` ascending `(value, count)` entries is
/// at least `target`.
fn find_first_crossing(
    length: usize,
    entry: impl Fn(usize) -> (f64, f64),
    bandwidth: f64,
    target: f64,
) -> f64 {
    interruptible::check_before_pass(length);
    // Skip to the first value whose kernel could bring the sum up to the target.
    let max_integral = if bandwidth > 0.0 { MAX_KERNEL_INTEGRAL } else { 1.0 };
    let (mut first, mut cumulative_count, mut left, mut count_below) = (0, entry(0).1, 0, 0.0);
    loop {
        while first + 1 < length
            && count_below + max_integral * (cumulative_count - count_below) < target
        {
            first += 1;
            cumulative_count += entry(first).1;
        }
        // Values more than two bandwidths behind contribute exactly their count, which allows a
        // further skip.
        let previous_left = left;
        while entry(first).0 - entry(left).0 > 2.0 * bandwidth {
            count_below += entry(left).1;
            left += 1;
        }
        if left == previous_left {
            break;
        }
    }
    if bandwidth == 0.0 {
        return entry(first).0;
    }

    // Each run of overlapping kernels has its own origin, so a distant outlier causes no
    // cancellation.
    while left < length {
        let origin = entry(left).0;
        let kernel_bound = |i: usize, side: f64| (entry(i).0 - origin) / bandwidth + side;
        let mut cubic = Cubic([count_below, 0.0, 0.0, 0.0]).with_kernel_bound(-1.0, entry(left).1);
        let (mut position, mut right) = (-1.0, left + 1);
        while left < right {
            let next_start = if right < length { kernel_bound(right, -1.0) } else { f64::INFINITY };
            let next_end = kernel_bound(left, 1.0);
            let next = next_start.min(next_end);
            if right > first
                && let Some(s) = cubic.find_crossing(target, next - position)
            {
                return origin + bandwidth * (position + s);
            }
            (cubic, position) = (cubic.shifted(next - position), next);
            if next_start < next_end {
                cubic = cubic.with_kernel_bound(-1.0, entry(right).1);
                right += 1;
            } else {
                cubic = cubic.with_kernel_bound(1.0, -entry(left).1);
                count_below += entry(left).1;
                left += 1;
            }
        }
    }
    entry(length - 1).0 + bandwidth
}
