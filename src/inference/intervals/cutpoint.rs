//! Intervals for the best threshold and its accuracy, by testing each point for being the best.
//!
//! The threshold's interval spans the points whose statistic `T` is at most `z²`. The remainder,
//! `z² - T`, is the critical value for that point's binomial limits, as in a profile likelihood.

use super::binomial::{compute_limit, compute_limit_distance};
use super::mover::add_margins;
use super::points::{Point, Points};
use crate::runtime::interrupt;
use crate::statistic::Criterion;

/// Between neighbouring categories `T` is chi-square. Near the smooth peak of a continuous marker
/// it is smaller, and these factors, set by simulation, restore the level of the intervals for the
/// threshold, the two rates and J.
const CONTINUOUS_SCALES: [f64; 3] = [1.25, 1.8, 1.0];
/// With unequal costs, classifying all or no subjects as positive may be optimal. That rule is
/// tested against the maximum of all others, so its critical value is nearer to Kolmogorov and
/// Smirnov's.
const ENDPOINT_SCALE: f64 = 0.55;

/// Each field is (low, high).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CutpointBounds {
    /// Points, each given as the number of unique scores that it classifies as negative.
    pub points: [usize; 2],
    pub sensitivity: [f64; 2],
    pub specificity: [f64; 2],
    pub youden: [f64; 2],
}

/// The statistic of the hypothesis that a point is optimal, and its rates under that hypothesis.
struct PointTest {
    statistic: f64,
    point: Point,
}

impl Points<'_> {
    /// `chosen` is the sample's optimal point, as the number of unique scores classified as
    /// negative.
    pub fn compute_cutpoint_bounds(
        &self,
        criterion: Criterion,
        chosen: usize,
        z: f64,
    ) -> CutpointBounds {
        const EMPTY: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
        let last = self.last();
        let best = self.at(last - chosen.min(last));
        let (mut points, mut fpr, mut tpr, mut youden) = ([chosen; 2], EMPTY, EMPTY, EMPTY);
        let extend_bounds = |all: &mut [f64; 2], bounds: [f64; 2]| {
            *all = [all[0].min(bounds[0]), all[1].max(bounds[1])]
        };
        for index in interrupt::split_range(last + 1).flatten() {
            let steps = (last - index).abs_diff(chosen);
            let PointTest { statistic, point } = if steps == 0 {
                PointTest { statistic: 0.0, point: best }
            } else {
                self.test_point(criterion, index, best, z)
            };
            if ENDPOINT_SCALE * statistic > z * z {
                continue;
            }
            let scales = self.get_scales(criterion, index, steps);
            let [threshold, rates, difference] = scales.map(|scale| z * z - scale * statistic);
            if threshold >= 0.0 {
                points = [points[0].min(last - index), points[1].max(last - index)];
            }
            if rates >= 0.0 {
                let [x, y] = point.compute_rate_bounds(rates.sqrt());
                extend_bounds(&mut fpr, x);
                extend_bounds(&mut tpr, y);
            }
            if difference >= 0.0 {
                extend_bounds(&mut youden, point.compute_youden_bounds(difference.sqrt()));
            }
        }
        if criterion == Criterion::YOUDEN {
            // Classifying no subject as positive gives J = 0.
            youden[0] = youden[0].max(0.0);
        }
        let may_be_trivial = match criterion {
            Criterion::Youden { sensitivity_weight } => sensitivity_weight != 0.5,
            Criterion::MinSensitivity(_) | Criterion::MinSpecificity(_) => true,
            _ => false,
        };
        if !may_be_trivial && 0 < chosen && chosen < last {
            points = points.map(|point| point.clamp(1, last - 1));
        }
        CutpointBounds {
            points,
            sensitivity: tpr,
            specificity: [1.0 - fpr[1], 1.0 - fpr[0]],
            youden,
        }
    }

    /// What the statistic of a point, `steps` from the chosen one, is multiplied by.
    fn get_scales(&self, criterion: Criterion, index: usize, steps: usize) -> [f64; 3] {
        match criterion {
            Criterion::Youden { sensitivity_weight: w }
                if (w < 0.5 && index == 0) || (w > 0.5 && index == self.last()) =>
            {
                [ENDPOINT_SCALE; 3]
            }
            Criterion::Youden { .. } | Criterion::Closest | Criterion::Product => {
                CONTINUOUS_SCALES.map(|scale| scale + (1.0 - scale) / steps.max(1) as f64)
            }
            _ => [1.0; 3],
        }
    }

    #[inline(always)]
    fn test_point(&self, criterion: Criterion, index: usize, best: Point, z: f64) -> PointTest {
        let point = self.at(index);
        let neighbours =
            || [index.saturating_sub(1), self.last().min(index + 1)].map(|j| self.at(j));
        match criterion {
            Criterion::Youden { sensitivity_weight: w } => {
                point.test_against(best, z, |_| [1.0 - w, w])
            }
            Criterion::Closest => point.test_against(best, z, |[fpr, tpr]| [fpr, 1.0 - tpr]),
            Criterion::Product => point.test_against(best, z, |[fpr, tpr]| [tpr, 1.0 - fpr]),
            Criterion::Symmetry | Criterion::Maximin => point.test_crossing(neighbours()),
            Criterion::MinSpecificity(min_rate) => {
                point.test_constraint(0, [point, neighbours()[1]], 1.0 - min_rate, z)
            }
            Criterion::MinSensitivity(min_rate) => {
                point.test_constraint(1, [neighbours()[0], point], min_rate, z)
            }
        }
    }
}

impl Point {
    fn compute_rate_bounds(&self, z: f64) -> [[f64; 2]; 2] {
        [0, 1].map(|class| [-z, z].map(|z| compute_limit(self.rates[class], self.sizes[class], z)))
    }

    /// By square-and-add (Newcombe 1998).
    fn compute_youden_bounds(&self, z: f64) -> [f64; 2] {
        let ([x, y], [fpr, tpr]) = (self.rates, self.compute_rate_bounds(z));
        let add = |a: f64, b: f64| add_margins(a, b, -self.correlation);
        [y - x - add(y - tpr[0], fpr[1] - x), y - x + add(tpr[1] - y, x - fpr[0])]
    }

    /// For a smooth criterion, where `get_gradient` gives the magnitudes of its derivatives in the
    /// false-positive rate and the sensitivity. If this point is as good as `best`, the class of
    /// the subjects between the two is binomial, with the probability at which both effects cancel.
    #[inline(always)]
    fn test_against(
        self,
        best: Self,
        z: f64,
        get_gradient: impl Fn([f64; 2]) -> [f64; 2],
    ) -> PointTest {
        let sizes = [0, 1].map(|class| self.sizes[class].min(best.sizes[class]));
        let differences = [0, 1].map(|class| (self.rates[class] - best.rates[class]).abs());
        let middle = [0, 1].map(|class| {
            (0.5 * (self.rates[class] + best.rates[class]) * sizes[class] + 0.5)
                / (sizes[class] + 1.0)
        });
        let (gradient, point_gradient, best_gradient) =
            (get_gradient(middle), get_gradient(self.rates), get_gradient(best.rates));
        let [u0, u1] = [0, 1].map(|class| gradient[class] / sizes[class]);
        let [m0, m1] = [0, 1].map(|class| differences[class] * sizes[class]);
        let expected = [u1, u0].map(|u| (m0 + m1) * u / (u0 + u1));
        // Fixed class sizes reduce the variance, and an estimated gradient increases it.
        let (mut unconditional_variance, mut variance_sum) = (0.0, 0.0);
        for (class, u) in [u0, u1].into_iter().enumerate() {
            let (variance, rate) = (u * u * expected[class], middle[class]);
            unconditional_variance += variance;
            variance_sum += variance * (1.0 - differences[class])
                + (point_gradient[class] - best_gradient[class]).powi(2) * rate * (1.0 - rate)
                    / sizes[class];
        }
        let scale = unconditional_variance / variance_sum;
        // A lower bound on the deviance avoids the logarithms at nearly all points.
        let deviation = (m0 - expected[0]).powi(2);
        let min_deviance = deviation / m0.max(expected[0]) + deviation / m1.max(expected[1]);
        let term =
            |m: f64, expected: f64| if m > 0.0 { 2.0 * m * (m / expected).ln() } else { 0.0 };
        let statistic = if deviation <= 1e-24 * (m0 + m1).powi(2) {
            0.0
        } else if ENDPOINT_SCALE * scale * min_deviance > z * z {
            f64::INFINITY
        } else {
            scale * (term(m0, expected[0]) + term(m1, expected[1])).max(0.0)
        };
        PointTest { statistic, point: self }
    }

    /// For a minimum on one rate, which must reach `target` between the points `around`.
    fn test_constraint(
        mut self,
        class: usize,
        around: [Self; 2],
        target: f64,
        z: f64,
    ) -> PointTest {
        let nearest = target.max(around[0].rates[class]).min(around[1].rates[class]);
        // The rates at the two endpoints are exact.
        if self.rates != [0.0; 2] && self.rates != [1.0; 2] {
            self.rates[class] = (self.rates[class] + target - nearest).clamp(0.0, 1.0);
        }
        // A quarter of a subject corrects for continuity; the limits already do so at 0 and 1.
        let size = self.sizes[class];
        let correction = if nearest == 0.0 || nearest == 1.0 { 0.0 } else { 0.25 / size };
        let corrected = target.max(nearest - correction).min(nearest + correction);
        PointTest { statistic: compute_limit_distance(corrected, target, size, z), point: self }
    }

    /// For `Se = Sp`, which must hold between the points `around`.
    fn test_crossing(mut self, around: [Self; 2]) -> PointTest {
        let excess = |point: Self| point.rates[0] + point.rates[1] - 1.0;
        let deviation = 0f64.max(excess(around[0])).min(excess(around[1]));
        let ([x, y], [n0, n1]) = (self.rates, self.sizes);
        let pooled = (n0 * (1.0 - x) + n1 * y + 0.5) / (n0 + n1 + 1.0);
        let shared = self.correlation / (n0 * n1).sqrt();
        let parts = [n0.recip() + shared, n1.recip() + shared];
        let total = parts[0] + parts[1];
        self.rates = [0, 1].map(|c| (self.rates[c] - deviation * parts[c] / total).clamp(0.0, 1.0));
        PointTest {
            statistic: deviation * deviation / (pooled * (1.0 - pooled) * total),
            point: self,
        }
    }
}
