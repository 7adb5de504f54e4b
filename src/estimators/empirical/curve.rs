//! Areas and operating points of the empirical curve.

use crate::Result;
use crate::data::RankedSample;
use crate::estimators::Estimator;
use crate::numeric::sums;
use crate::rank::PairCounts;
use crate::runtime::memory;
use crate::statistic::{Axis, Criterion, Curve, OperatingPoint, Statistic};

/// Rates closer than this are equal. It covers rounding in sums of weights and in `1 - rate`, and
/// is below the smallest difference between unweighted rates of any sample that fits in memory.
const RATE_TOLERANCE: f64 = 1e-13;

/// The polygon through the operating points; ties between classes make diagonal segments.
#[derive(Clone, Copy, Debug)]
pub struct EmpiricalCurve<'a> {
    pub(super) sample: RankedSample<'a>,
    pub(super) negative: f64,
    pub(super) positive: f64,
}

/// One segment of the polygon, in weights: the fixed rate increases by `run` while the other
/// decreases by `drop`.
#[derive(Clone, Copy)]
struct Segment {
    run: f64,
    drop: f64,
}

impl<'a> EmpiricalCurve<'a> {
    pub fn new(sample: RankedSample<'a>) -> Self {
        Self { sample, negative: sums::sum(sample.negative), positive: sums::sum(sample.positive) }
    }

    /// The total weights of the class whose rate is `axis` and of the other class.
    fn totals(&self, axis: Axis) -> (f64, f64) {
        match axis {
            Axis::Specificity => (self.negative, self.positive),
            Axis::Sensitivity => (self.positive, self.negative),
        }
    }

    /// Visits the segments in the order in which the rate `axis` grows, until `visit` returns
    /// false.
    #[inline(always)]
    fn visit_segments(&self, axis: Axis, mut visit: impl FnMut(Segment) -> bool) {
        let mut sample = self.sample.negative.iter().zip(self.sample.positive);
        match axis {
            Axis::Specificity => sample.all(|(&run, &drop)| visit(Segment { run, drop })),
            Axis::Sensitivity => sample.rev().all(|(&drop, &run)| visit(Segment { run, drop })),
        };
    }
}

impl Curve for EmpiricalCurve<'_> {
    fn auc(&self) -> f64 {
        PairCounts::from_counts(self.sample.negative, self.sample.positive).auc()
    }

    fn partial_auc(&self, along: Axis, low: f64, high: f64) -> f64 {
        let (width, height) = self.totals(along);
        let (from, to) = (low * width, high * width);
        let (mut total_run, mut total_drop, mut area) = (0.0, 0.0, 0.0);
        self.visit_segments(along, |segment| {
            let end = total_run + segment.run;
            if total_run >= from && end <= to {
                area += segment.run * (height - total_drop - 0.5 * segment.drop);
            } else if end > from {
                let (start, stop) = (from.max(total_run), to.min(end));
                let middle = (0.5 * (start + stop) - total_run) / segment.run;
                area += (stop - start) * (height - total_drop - middle * segment.drop);
            }
            (total_run, total_drop) = (end, total_drop + segment.drop);
            total_run < to
        });
        (area / (width * height)).clamp(0.0, high - low)
    }

    /// Interpolates along diagonal segments, and takes the top of a vertical one.
    fn rates_at(&self, fixed: Axis, targets: &[f64], out: &mut [f64]) {
        let (width, height) = self.totals(fixed);
        let mut order = memory::collect(0..targets.len());
        order.sort_unstable_by(|&i, &j| targets[j].total_cmp(&targets[i]));
        let get_next_target = |order: &[usize]| {
            order.last().map_or(f64::INFINITY, |&i| (targets[i] - RATE_TOLERANCE) * width)
        };
        let (mut total_run, mut total_drop, mut next) = (0.0, 0.0, get_next_target(&order));
        out.fill(0.0);
        self.visit_segments(fixed, |segment| {
            while total_run + segment.run >= next {
                let Some(index) = order.pop() else { break };
                let excess = targets[index] * width - total_run;
                let fraction = if next <= total_run {
                    0.0
                } else if excess >= segment.run - RATE_TOLERANCE * width {
                    1.0
                } else {
                    excess / segment.run
                };
                out[index] =
                    ((height - total_drop - fraction * segment.drop) / height).clamp(0.0, 1.0);
                next = get_next_target(&order);
            }
            (total_run, total_drop) = (total_run + segment.run, total_drop + segment.drop);
            !order.is_empty()
        });
    }

    fn cutpoint(&self, criterion: Criterion) -> OperatingPoint {
        self.find_optimum(criterion).operating_point
    }
}

/// The estimator of the empirical curve.
#[derive(Clone, Copy, Debug)]
pub struct EmpiricalEstimator;

impl Estimator for EmpiricalEstimator {
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        match statistic {
            // The area needs no totals.
            Statistic::Auc => {
                out[0] = PairCounts::from_counts(sample.negative, sample.positive).auc()
            }
            _ => statistic.evaluate(&EmpiricalCurve::new(sample), out),
        }
        Ok(())
    }

    fn is_invariant_to_merging_runs(&self, statistic: &Statistic) -> bool {
        !matches!(statistic, Statistic::Cutpoint(_))
    }
}
