//! Exact sums of polynomial kernels on [-1, 1], in logarithmic time.
//!
//! A window of two bandwidths overlaps at most three bins. Prefix power sums about each bin's
//! center give any part of a bin without the cancellation of global prefix sums.

use std::ops::Range;

use super::bins::{compute_power_sums, partition_into_bins};
use crate::estimators::interruptible;
use crate::runtime::memory;

const TERM_COUNT: usize = 8;
/// Prefix sums are stored once per this many values.
const STRIDE: usize = 8;

/// Coefficients, lowest power first.
pub type Polynomial = [f64; TERM_COUNT];

#[derive(Clone, Debug)]
struct Bin {
    center: f64,
    indices: Range<usize>,
    /// The total count of all preceding bins.
    preceding_count: f64,
    /// The index of this bin's first entry in `prefix_sums`.
    prefix_offset: usize,
}

#[derive(Clone, Debug)]
pub struct PolynomialSums {
    bins: Vec<Bin>,
    /// For each bin, the power sums of its first `STRIDE`, `2 STRIDE`, ... values, then of all.
    prefix_sums: Vec<Polynomial>,
    bandwidth: f64,
    total: f64,
}

impl PolynomialSums {
    /// `values` are finite and ascending (ties allowed), with one count each; `bandwidth > 0`.
    pub fn new(values: &[f64], counts: &[f64], bandwidth: f64) -> Self {
        let (mut bins, mut prefix_sums, mut total) = (Vec::new(), Vec::new(), 0.0);
        for (center, indices) in partition_into_bins(values, bandwidth) {
            let (prefix_offset, mut running) = (prefix_sums.len(), [0.0; TERM_COUNT]);
            let strides = values[indices.clone()].chunks(STRIDE);
            for (values, counts) in strides.zip(counts[indices.clone()].chunks(STRIDE)) {
                let increment: Polynomial = compute_power_sums(values, counts, center, -bandwidth);
                running = std::array::from_fn(|k| running[k] + increment[k]);
                interruptible::check_iteration(prefix_sums.len());
                memory::push(&mut prefix_sums, running);
            }
            memory::push(&mut bins, Bin { center, indices, preceding_count: total, prefix_offset });
            total += running[0];
        }
        Self { bins, prefix_sums, bandwidth, total }
    }

    /// The total count at `u >= 1`, and the sum of `count * polynomial(u)` over `|u| < 1`, where
    /// `u = (t - value) / bandwidth`. `values` and `counts` are those passed to [`Self::new`].
    pub fn sum(
        &self,
        values: &[f64],
        counts: &[f64],
        polynomial: &Polynomial,
        t: f64,
    ) -> (f64, f64) {
        let h = self.bandwidth;
        let (is_below_window, is_before_window_end) = (|x: &f64| t - x >= h, |x: &f64| x - t < h);
        let first_bin =
            self.bins.partition_point(|bin| is_below_window(&values[bin.indices.end - 1]));
        let mut count_below =
            self.bins.get(first_bin).map_or(self.total, |bin| bin.preceding_count);
        let mut sum = 0.0;
        for bin in self.bins[first_bin..]
            .iter()
            .take_while(|c| is_before_window_end(&values[c.indices.start]))
        {
            let (bin_values, counts) = (&values[bin.indices.clone()], &counts[bin.indices.clone()]);
            let prefix_sum = |length: usize| -> Polynomial {
                let stored_length =
                    if length == bin_values.len() { length } else { length / STRIDE * STRIDE };
                let remainder = compute_power_sums(
                    &bin_values[stored_length..length],
                    &counts[stored_length..length],
                    bin.center,
                    -h,
                );
                if stored_length == 0 {
                    return remainder;
                }
                let prefix = &self.prefix_sums[bin.prefix_offset + (stored_length - 1) / STRIDE];
                std::array::from_fn(|k| prefix[k] + remainder[k])
            };
            let from = if is_below_window(&bin_values[0]) {
                bin_values.partition_point(is_below_window)
            } else {
                0
            };
            let includes_last = is_before_window_end(&bin_values[bin_values.len() - 1]);
            let to = if includes_last {
                bin_values.len()
            } else {
                bin_values.partition_point(is_before_window_end)
            };
            let (low, high) = (prefix_sum(from), prefix_sum(to));
            let shifted = taylor_shift(*polynomial, (t - bin.center) / h);
            count_below += low[0];
            sum += (0..TERM_COUNT).map(|k| shifted[k] * (high[k] - low[k])).sum::<f64>();
        }
        (count_below, sum)
    }
}

/// For each polynomial, its sum over the window (see [`PolynomialSums::sum`]) at every value.
///
/// The window's power sums are updated incrementally, and recomputed in each bin to bound the
/// rounding error.
pub fn sum_at_values<const N: usize>(
    values: &[f64],
    counts: &[f64],
    bandwidth: f64,
    polynomials: [Polynomial; N],
) -> [Vec<f64>; N] {
    let mut sums = polynomials.map(|_| memory::allocate_capacity(values.len()));
    for (center, indices) in partition_into_bins(values, bandwidth) {
        let sum_range = |rows: Range<usize>| -> Polynomial {
            compute_power_sums(&values[rows.clone()], &counts[rows], center, -bandwidth)
        };
        let first = values[indices.start];
        let mut from = values.partition_point(|x| first - x >= bandwidth);
        let mut to = from + values[from..].partition_point(|x| x - first < bandwidth);
        let mut window = sum_range(from..to);
        for (index, t) in indices.clone().zip(&values[indices]) {
            interruptible::check_iteration(index);
            let removed_count = values[from..].iter().take_while(|&x| t - x >= bandwidth).count();
            let added_count = values[to..].iter().take_while(|&x| x - t < bandwidth).count();
            let (removed, added) =
                (sum_range(from..from + removed_count), sum_range(to..to + added_count));
            window = std::array::from_fn(|k| window[k] - removed[k] + added[k]);
            (from, to) = (from + removed_count, to + added_count);
            for (sums, &polynomial) in sums.iter_mut().zip(&polynomials) {
                let shifted = taylor_shift(polynomial, (t - center) / bandwidth);
                sums.push(shifted.iter().zip(&window).map(|(a, b)| a * b).sum());
            }
        }
    }
    sums
}

/// The coefficients of `v -> p(offset + v)`.
#[inline]
fn taylor_shift(mut p: Polynomial, offset: f64) -> Polynomial {
    for degree in 0..TERM_COUNT - 1 {
        for k in (degree..TERM_COUNT - 1).rev() {
            p[k] += offset * p[k + 1];
        }
    }
    p
}
