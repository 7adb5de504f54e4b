//! The best thresholds of the empirical curve.

use super::curve::EmpiricalCurve;
use crate::numeric::sums;
use crate::runtime::memory;
use crate::statistic::{Criterion, OperatingPoint};

/// Point `k` of the curve classifies the `k` lowest unique scores as negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Optimum {
    pub operating_point: OperatingPoint,
    pub point: usize,
    /// Every point that is as good by the criterion, ascending.
    pub ties: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Candidate {
    point: usize,
    objective: f64,
    true_negative: f64,
    false_negative: f64,
}

/// A threshold with `low <= threshold < high`: midway if a number lies between, else `low`.
#[inline(always)]
pub fn find_midpoint(low: f64, high: f64) -> f64 {
    let middle = 0.5 * low + 0.5 * high;
    if low < middle && middle < high { middle } else { low }
}

impl EmpiricalCurve<'_> {
    /// Of equally good points it takes those with the largest Youden index, and of these the
    /// middle one, or the more sensitive of the middle two.
    pub fn find_optimum(&self, criterion: Criterion) -> Optimum {
        // Sums of integers are exact; sums of weights accumulate rounding error.
        let is_integer = self.negative.fract() == 0.0 && self.positive.fract() == 0.0;
        let term_count = self.sample.negative.len() as f64;
        let tolerance = f64::EPSILON
            * if is_integer && term_count > 1e6 { 2.0 } else { 4.0 + term_count.sqrt() };
        let mut best = match criterion {
            // Naming the variant lets the compiler drop the dispatch from the hottest loop.
            Criterion::Youden { sensitivity_weight } => self
                .find_best_points(tolerance, |se, sp| {
                    Criterion::Youden { sensitivity_weight }.compute_objective(se, sp)
                }),
            Criterion::MinSensitivity(min_rate) => self.find_best_points(tolerance, |se, sp| {
                Criterion::MinSensitivity(min_rate - tolerance).compute_objective(se, sp)
            }),
            Criterion::MinSpecificity(min_rate) => self.find_best_points(tolerance, |se, sp| {
                Criterion::MinSpecificity(min_rate - tolerance).compute_objective(se, sp)
            }),
            _ => self.find_best_points(tolerance, |se, sp| criterion.compute_objective(se, sp)),
        };
        let ties = memory::collect(best.iter().map(|candidate| candidate.point));

        let youden =
            |c: &Candidate| c.true_negative / self.negative - c.false_negative / self.positive;
        let max_value = best.iter().map(youden).fold(f64::NEG_INFINITY, f64::max);
        best.retain(|candidate| youden(candidate) >= max_value - 2.0 * tolerance);
        let point = best.get(best.len().saturating_sub(1) / 2).map_or(0, |chosen| chosen.point);
        Optimum { operating_point: self.get_operating_point(point), point, ties }
    }

    #[inline(always)]
    fn find_best_points(
        &self,
        tolerance: f64,
        compute_objective: impl Fn(f64, f64) -> f64,
    ) -> Vec<Candidate> {
        const CHUNK_SIZE: usize = 64;
        let (per_negative, per_positive) = (self.negative.recip(), self.positive.recip());
        let objective =
            |tn: f64, fn_: f64| compute_objective(1.0 - fn_ * per_positive, tn * per_negative);
        let chunks =
            self.sample.negative.chunks(CHUNK_SIZE).zip(self.sample.positive.chunks(CHUNK_SIZE));

        // A branch on the running maximum is unpredictable, so a first pass only finds the maximum
        // of each chunk, and a second searches the few chunks that reach the overall maximum.
        let (mut tn, mut fn_) = (0.0, 0.0);
        // No threshold classifies a score of minus infinity as positive, as point 0 does.
        let has_minus_infinity = self.sample.values.first() == Some(&f64::NEG_INFINITY)
            && self.sample.negative[0] + self.sample.positive[0] > 0.0;
        let first_objective =
            if has_minus_infinity { f64::NEG_INFINITY } else { objective(0.0, 0.0) };
        let mut max_value = first_objective;
        let mut summaries = memory::allocate_capacity(chunks.len());
        for (negative, positive) in chunks.clone() {
            let (start, mut chunk_max) = ((tn, fn_), f64::NEG_INFINITY);
            for (negative, positive) in negative.iter().zip(positive) {
                (tn, fn_) = (tn + negative, fn_ + positive);
                let objective = objective(tn, fn_);
                chunk_max = if objective > chunk_max { objective } else { chunk_max };
            }
            max_value = max_value.max(chunk_max);
            summaries.push((start, chunk_max));
        }

        let candidate = |point, tn, fn_| Candidate {
            point,
            objective: objective(tn, fn_),
            true_negative: tn,
            false_negative: fn_,
        };
        let mut best = vec![Candidate { objective: first_objective, ..candidate(0, 0.0, 0.0) }];
        if max_value == f64::NEG_INFINITY {
            // Only point 0 satisfies the constraint. The caller reports that it has no threshold.
            return best;
        }
        for (index, ((negative, positive), (start, chunk_max))) in chunks.zip(summaries).enumerate()
        {
            if chunk_max >= max_value - tolerance {
                (tn, fn_) = start;
                for (offset, (negative, positive)) in negative.iter().zip(positive).enumerate() {
                    (tn, fn_) = (tn + negative, fn_ + positive);
                    let point = candidate(index * CHUNK_SIZE + offset + 1, tn, fn_);
                    if point.objective >= max_value - tolerance && negative + positive > 0.0 {
                        memory::push(&mut best, point);
                    }
                }
            }
        }
        best.retain(|point| point.objective >= max_value - tolerance);
        best
    }

    fn get_operating_point(&self, point: usize) -> OperatingPoint {
        let sample = self.sample;
        let is_observed = |&index: &usize| sample.negative[index] + sample.positive[index] > 0.0;
        let below = (0..point).rfind(is_observed).map(|index| sample.values[index]);
        let above =
            (point..sample.values.len()).find(is_observed).map(|index| sample.values[index]);
        // Dividing by the sum of both parts gives exactly 0 and 1 at the ends.
        let fraction = |part: &[f64], rest: &[f64]| {
            let part = sums::sum(part);
            part / (part + sums::sum(rest))
        };
        OperatingPoint {
            threshold: match (below, above) {
                (None, _) => f64::NEG_INFINITY,
                (_, None) => f64::INFINITY,
                (Some(low), Some(high)) => find_midpoint(low, high),
            },
            sensitivity: fraction(&sample.positive[point..], &sample.positive[..point]),
            specificity: fraction(&sample.negative[..point], &sample.negative[point..]),
        }
    }
}
