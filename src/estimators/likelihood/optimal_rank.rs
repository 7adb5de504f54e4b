//! The global maximum of `t - R(t)` on [0, 1], for a smoothed relative distribution `R`.
//!
//! The objective has many local maxima, which three stages filter: the unsmoothed objective bounds
//! it from above, a binned convolution locates the local maxima, and exact sums compare those near
//! the best. The cost is linear in the number of ranks for any bandwidth.

use std::ops::Range;
use std::sync::LazyLock;

use super::relative::RelativeDistribution;
use crate::estimators::interruptible;
use crate::estimators::smooth::compute_cumulative_counts;
use crate::numeric::normal;
use crate::runtime::{memory, simd};

/// In exact sums the kernel's CDF is taken as 0 or 1 beyond this many bandwidths.
const TRUNCATION_RADIUS: f64 = 7.5;
/// Grid nodes lie half a bandwidth apart, and the binned kernel spans this many on either side.
const KERNEL_HALF_WIDTH: usize = 10;
/// A bound, in bandwidths, on the error of a local maximum's value due to binning and the grid.
const GRID_ERROR_BOUND: f64 = 0.25;
/// A node at most this many bandwidths below a neighbor is a candidate, because a plateau may
/// contain two maxima.
const PLATEAU_TOLERANCE: f64 = 0.01;
/// Maximizers closer than this many bandwidths are duplicates.
const MIN_MAXIMIZER_DISTANCE: f64 = 1e-6;
/// Halley's iteration stops at a step below this many bandwidths.
const STEP_TOLERANCE: f64 = 1e-4;
/// Maxima whose values differ by less are tied.
const TIE_TOLERANCE: f64 = 1e-12;

/// `Phi` at the distances from a node to its bins, from the lowest bin to the highest.
static KERNEL_WEIGHTS: LazyLock<[f64; 2 * KERNEL_HALF_WIDTH + 1]> = LazyLock::new(|| {
    std::array::from_fn(|k| normal::cdf(0.5 * (KERNEL_HALF_WIDTH as f64 - k as f64)))
});

struct Objective<'a> {
    ranks: &'a [f64],
    /// The proportion of subjects below each rank, followed by 1.
    cumulative: Vec<f64>,
    bandwidth: f64,
}

/// The `t` in [0, 1] that maximizes `t - R(t)`.
pub fn find_optimal_rank(relative: &RelativeDistribution) -> f64 {
    let inverse_size = relative.ranks.size.recip();
    let mut cumulative = compute_cumulative_counts(&relative.ranks.counts);
    for total in &mut cumulative {
        *total *= inverse_size;
    }
    let objective =
        Objective { ranks: &relative.ranks.values, cumulative, bandwidth: relative.bandwidth };

    let mut candidates = Vec::new();
    for interval in objective.find_candidate_intervals() {
        objective.add_grid_maxima(interval, &mut candidates);
    }
    let max_value =
        candidates.iter().fold(f64::NEG_INFINITY, |best, candidate| candidate.1.max(best));
    candidates
        .retain(|candidate| candidate.1 >= max_value - GRID_ERROR_BOUND * objective.bandwidth);
    let mut maximizers = memory::allocate_capacity(2 * candidates.len());
    for (t, _) in candidates {
        let (maximizer, second_start) = objective.refine_maximum(t);
        maximizers.push(maximizer);
        maximizers.extend(second_start.map(|t| objective.refine_maximum(t).0));
    }
    interruptible::sort_by(&mut maximizers, &f64::total_cmp);
    maximizers.dedup_by(|a, b| (*a - *b).abs() < MIN_MAXIMIZER_DISTANCE * objective.bandwidth);
    if let [only] = maximizers[..] {
        return only;
    }
    let evaluated = maximizers.iter().map(|&t| (t, objective.evaluate(t)));
    // Among maxima that differ only by rounding error, select the first on every machine.
    evaluated
        .reduce(|a, b| if b.1 > a.1 + TIE_TOLERANCE { b } else { a })
        .map_or(1.0, |candidate| candidate.0)
}

impl Objective<'_> {
    #[inline]
    fn index_range(&self, low: f64, high: f64) -> Range<usize> {
        self.ranks.partition_point(|&z| z < low)..self.ranks.partition_point(|&z| z < high)
    }

    #[inline]
    fn proportion(&self, i: usize) -> f64 {
        self.cumulative[i + 1] - self.cumulative[i]
    }

    /// The proportion of subjects far below `t`, and the (proportion, distance in bandwidths) of
    /// each rank within the truncation radius.
    #[inline(always)]
    fn find_near_ranks(&self, t: f64) -> (f64, impl Iterator<Item = (f64, f64)>) {
        let near = self.index_range(
            t - TRUNCATION_RADIUS * self.bandwidth,
            t + TRUNCATION_RADIUS * self.bandwidth,
        );
        interruptible::check_before_pass(self.ranks.len());
        let inverse_bandwidth = self.bandwidth.recip();
        let term = move |i: usize| (self.proportion(i), (t - self.ranks[i]) * inverse_bandwidth);
        (self.cumulative[near.start], near.map(term))
    }

    fn evaluate(&self, t: f64) -> f64 {
        let (sum_below, near) = self.find_near_ranks(t);
        t - sum_below - near.map(|(proportion, u)| proportion * normal::cdf(u)).sum::<f64>()
    }

    /// The first three derivatives at `t`, each times the bandwidth to its order.
    fn compute_derivatives(&self, t: f64) -> [f64; 3] {
        let mut derivatives = [self.bandwidth, 0.0, 0.0];
        for (proportion, u) in self.find_near_ranks(t).1 {
            let density = proportion * normal::pdf(u);
            derivatives[0] -= density;
            derivatives[1] += density * u;
            derivatives[2] += density * (1.0 - u * u);
        }
        derivatives
    }

    /// Disjoint subintervals of [0, 1], one of which contains the maximum.
    ///
    /// The objective is a local average of the unsmoothed one, so it is large only near a high
    /// vertex.
    fn find_candidate_intervals(&self) -> Vec<Range<f64>> {
        let (h, radius) = (self.bandwidth, 0.5 * KERNEL_HALF_WIDTH as f64 * self.bandwidth);
        // After the last vertex the objective increases up to `t = 1`.
        let vertices =
            self.ranks.iter().zip(&self.cumulative).map(|(&z, cumulative)| (z, z - cumulative));
        let vertices = vertices.chain([(1.0, 0.0)]);
        let max = |max: f64, (_, value): (f64, f64)| if value > max { value } else { max };
        let max_vertex = vertices.clone().fold(0.0, max);
        // A lower bound on the maximum: the objective 3 bandwidths before the highest vertex, where
        // `Phi(-3) < 0.0014`.
        let lower_bound = (max_vertex - 3.0 * h - 0.0014).max(0.0);
        let mut intervals: Vec<Range<f64>> = Vec::new();
        for (z, _) in vertices.filter(|vertex| vertex.1 >= lower_bound - GRID_ERROR_BOUND * h) {
            let (start, end) = ((z - radius).max(0.0), (z + radius).min(1.0));
            match intervals.last_mut() {
                Some(last) if start <= last.end => last.end = end,
                _ => memory::push(&mut intervals, start..end),
            }
        }
        intervals
    }

    /// Appends the location and value of each local maximum on a grid, with the ranks binned
    /// linearly.
    fn add_grid_maxima(&self, interval: Range<f64>, candidates: &mut Vec<(f64, f64)>) {
        let step = 0.5 * self.bandwidth;
        let node_count = ((interval.end - interval.start) / step) as usize + 1;
        // The last node is the interval's upper end, because the objective may still increase at 1.
        let start = interval.end - (node_count - 1) as f64 * step;
        let origin = start - KERNEL_HALF_WIDTH as f64 * step;
        interruptible::check_before_pass(self.ranks.len());
        let mut scratch = memory::allocate_zeroed(2 * node_count + 2 * KERNEL_HALF_WIDTH + 2);
        let (values, bins) = scratch.split_at_mut(node_count);
        let near =
            self.index_range(origin, origin + (node_count + 2 * KERNEL_HALF_WIDTH) as f64 * step);
        let (mut sum_below, inverse_step) = (self.cumulative[near.start], step.recip());
        for i in near {
            let position = (self.ranks[i] - origin) * inverse_step;
            let bin = position as usize;
            let upper = self.proportion(i) * (position - bin as f64);
            bins[bin] += self.proportion(i) - upper;
            bins[bin + 1] += upper;
        }
        let position = |node: usize| start + node as f64 * step;
        for (node, value) in values.iter_mut().enumerate() {
            *value = position(node) - sum_below;
            sum_below += bins[node];
        }
        simd::dispatch(
            #[inline(always)]
            || {
                for (offset, weight) in KERNEL_WEIGHTS.iter().enumerate() {
                    values.iter_mut().zip(&bins[offset..]).for_each(|(sum, b)| *sum -= weight * b);
                }
            },
        );
        for (node, &value) in values.iter().enumerate() {
            let upper_bound = value + PLATEAU_TOLERANCE * self.bandwidth;
            let exceeds_previous = node == 0 || upper_bound >= values[node - 1];
            if exceeds_previous && values.get(node + 1).is_none_or(|&next| upper_bound >= next) {
                memory::push(candidates, (position(node), value));
            }
        }
    }

    /// The local maximum in the ascent direction from `t`, by safeguarded Halley iteration. Also
    /// returns a second starting point if a higher maximum may be too close for the grid to
    /// resolve.
    fn refine_maximum(&self, mut t: f64) -> (f64, Option<f64>) {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        loop {
            let [first, second, third] = self.compute_derivatives(t);
            *(if first > 0.0 { &mut low } else { &mut high }) = t;
            let halley = -first / (second - 0.5 * first * third / second);
            let is_safe = second < 0.0 && halley * first >= 0.0 && halley.abs() < 0.5;
            let step = if is_safe { halley } else { 0.5_f64.copysign(first) };
            let mut next = t + step * self.bandwidth;
            // Convergence is cubic, so the remaining error is about `step^3`.
            if step.abs() < STEP_TOLERANCE || next == t {
                // For a cubic first derivative, a higher maximum at distance d requires
                // |second| < |third| d / 6, and lies on the side of the sign of `third`.
                let beyond = next + self.bandwidth.copysign(third);
                let second_start =
                    (6.0 * second.abs() < third.abs()).then(|| beyond.clamp(0.0, 1.0));
                return (next.clamp(0.0, 1.0), second_start);
            }
            if !is_safe && first > 0.0 {
                // Beyond the truncation radius of every rank the objective increases, so skip to
                // the next rank.
                let radius = TRUNCATION_RADIUS * self.bandwidth;
                let next_rank = self.ranks.get(self.ranks.partition_point(|&z| z < t - radius));
                next = next.max(next_rank.map_or(1.0, |z| z - radius));
            }
            if next <= low || next >= high {
                next = low.midpoint(high);
            }
            let next = next.clamp(0.0, 1.0);
            if next == low || next == high {
                // If the search stops at 0 or 1, another maximum may lie just inside that bound.
                let restart = (t - 0.25 * self.bandwidth.copysign(first)).clamp(0.0, 1.0);
                return (t, Some(restart));
            }
            t = next;
        }
    }
}
