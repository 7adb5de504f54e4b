//! Sums of Gaussian kernels in linear time: a fast Gauss transform (Greengard & Strain 1991).
//!
//! With `d` the distance from a bin's center and `u` a value's offset, both in bandwidths,
//! `Phi(d - u) = sum_k (-u)^k / k! Phi^(k)(d)`. As `|u| <= 1/2`, the truncation error of 16 terms
//! is below 1e-12 for any data.

use std::ops::Range;

use super::bins::{compute_power_sums, horner, partition_into_bins};
use crate::estimators::interruptible;
use crate::numeric::normal;
use crate::runtime::{memory, simd};

const TERM_COUNT: usize = 16;
/// The highest derivative of `Phi` that can be summed.
const MAX_ORDER: usize = 5;
/// The kernel's CDF is taken as 0 or 1 for bins more than this many bandwidths away.
pub(super) const TRUNCATION_RADIUS: f64 = 9.0;

const INVERSE_FACTORIALS: [f64; TERM_COUNT] = {
    let (mut table, mut k) = ([1.0; TERM_COUNT], 1);
    while k < TERM_COUNT {
        table[k] = table[k - 1] / k as f64;
        k += 1;
    }
    table
};

#[derive(Clone, Debug)]
struct Bin {
    center: f64,
    indices: Range<usize>,
    /// The total count of all preceding bins.
    preceding_count: f64,
    /// The sums of `count (-u)^k / k!`.
    moments: [f64; TERM_COUNT],
}

impl Bin {
    /// A single value is at its bin's center, so only the first term is nonzero.
    #[inline(always)]
    fn term_count(&self) -> usize {
        if self.indices.len() == 1 { 1 } else { TERM_COUNT }
    }
}

/// Sums of `count * Phi^(order)((t - value) / bandwidth)`: order 0 for the CDF, 1 for the density,
/// up to [`MAX_ORDER`]. Divide by the total count and by `bandwidth^order` for an estimate.
#[derive(Clone, Debug)]
pub struct GaussianSums {
    bins: Vec<Bin>,
    bandwidth: f64,
    total: f64,
}

impl GaussianSums {
    /// `values` are finite and ascending (ties allowed), with one count each; `bandwidth > 0`.
    pub fn new(values: &[f64], counts: &[f64], bandwidth: f64) -> Self {
        interruptible::check_before_pass(values.len());
        let mut total = 0.0;
        let bin = |(center, indices): (f64, Range<usize>)| {
            let sums: [f64; TERM_COUNT] = compute_power_sums(
                &values[indices.clone()],
                &counts[indices.clone()],
                center,
                -bandwidth,
            );
            let moments = std::array::from_fn(|k| sums[k] * INVERSE_FACTORIALS[k]);
            let preceding_count = total;
            total += sums[0];
            Bin { center, indices, preceding_count, moments }
        };
        let bins = memory::collect(partition_into_bins(values, bandwidth).map(bin));
        Self { bins, bandwidth, total }
    }

    /// The estimate of the distribution function.
    pub fn cdf(&self, t: f64) -> f64 {
        (self.sum(0, t) / self.total).clamp(0.0, 1.0)
    }

    /// The estimate of the density.
    pub fn pdf(&self, t: f64) -> f64 {
        self.sum(1, t) / self.total / self.bandwidth
    }

    #[inline(always)]
    pub fn sum(&self, order: usize, t: f64) -> f64 {
        let (count_below, near) = self.find_near_bins(order, t);
        let contribution = |bin: &Bin| {
            let (d, mut derivatives) =
                ((t - bin.center) / self.bandwidth, [0.0; TERM_COUNT + MAX_ORDER]);
            if bin.term_count() == 1 {
                fill_derivatives(d, order, &mut derivatives[..=order]);
                return derivatives[order] * bin.moments[0];
            }
            // A fixed length lets the compiler unroll the loop, so that adjacent bins are
            // pipelined.
            fill_derivatives(d, order, &mut derivatives[..order + TERM_COUNT]);
            derivatives[order..].iter().zip(&bin.moments).map(|(a, b)| a * b).sum::<f64>()
        };
        count_below + near.iter().map(contribution).sum::<f64>()
    }

    /// The count-weighted total of [`Self::sum`] over the values of `targets`, which must have the
    /// same bandwidth.
    pub fn pair_sum(&self, order: usize, targets: &Self) -> f64 {
        let contribution = |(index, target): (usize, &Bin)| {
            interruptible::check_iteration(index);
            let derivatives = self.derivatives_at(order, target.center);
            let terms = derivatives.iter().zip(&target.moments).enumerate();
            terms.map(|(k, (a, b))| if k % 2 == 0 { a * b } else { -a * b }).sum::<f64>()
        };
        targets.bins.iter().enumerate().map(contribution).sum()
    }

    /// [`Self::sum`] at each of many finite ascending `points`, faster than one by one.
    pub fn sum_at_points(&self, order: usize, points: &[f64]) -> Vec<f64> {
        interruptible::check_before_pass(points.len());
        let mut sums = memory::allocate_capacity(points.len());
        for (center, indices) in partition_into_bins(points, self.bandwidth) {
            let derivatives = self.derivatives_at(order, center);
            let taylor: [f64; TERM_COUNT] =
                std::array::from_fn(|k| derivatives[k] * INVERSE_FACTORIALS[k]);
            let evaluate = |t: &f64| horner(&taylor, (t - center) / self.bandwidth);
            simd::dispatch(
                #[inline(always)]
                || sums.extend(points[indices].iter().map(evaluate)),
            );
        }
        sums
    }

    /// The sums of orders `order..order + TERM_COUNT` at `t`.
    fn derivatives_at(&self, order: usize, t: f64) -> [f64; TERM_COUNT] {
        let (count_below, near) = self.find_near_bins(order, t);
        simd::dispatch(
            #[inline(always)]
            || {
                let mut sums = [0.0; TERM_COUNT];
                let mut derivatives = [0.0; 2 * TERM_COUNT + MAX_ORDER];
                for bin in near {
                    let derivatives = &mut derivatives[..order + bin.term_count() + TERM_COUNT - 1];
                    fill_derivatives((t - bin.center) / self.bandwidth, order, derivatives);
                    for (moment, window) in
                        bin.moments.iter().zip(derivatives[order..].windows(TERM_COUNT))
                    {
                        for k in 0..TERM_COUNT {
                            sums[k] += moment * window[k];
                        }
                    }
                }
                sums[0] += count_below;
                sums
            },
        )
    }

    /// The contribution of the bins far below `t`, and the bins within the truncation radius.
    fn find_near_bins(&self, order: usize, t: f64) -> (f64, &[Bin]) {
        let radius = TRUNCATION_RADIUS * self.bandwidth;
        let remaining = &self.bins[self.bins.partition_point(|bin| t - bin.center > radius)..];
        let near = remaining.iter().take_while(|bin| bin.center - t <= radius).count();
        let count_below = remaining.first().map_or(self.total, |bin| bin.preceding_count);
        (if order == 0 { count_below } else { 0.0 }, &remaining[..near])
    }
}

/// Writes `Phi^(k)(d)` to `out[k]` for every `k >= first`.
#[inline(always)]
fn fill_derivatives(d: f64, first: usize, out: &mut [f64]) {
    if first == 0 {
        out[0] = normal::cdf(d);
    }
    if out.len() > 1 {
        // phi^(k+1) = -d phi^(k) - k phi^(k-1)
        let (mut previous, mut current, mut k) = (0.0, normal::pdf(d), 0.0);
        for slot in &mut out[1..] {
            *slot = current;
            (previous, current) = (current, -d * current - k * previous);
            k += 1.0;
        }
    }
}
