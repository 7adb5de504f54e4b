//! The ROC curve of two kernel estimates.

use std::sync::OnceLock;

use super::bins::partition_into_bins;
use super::gaussian::TRUNCATION_RADIUS;
use super::{BandwidthRule, GaussianSums, Kernel, Polynomial, PolynomialSums};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::smooth::{
    Class, ClassSample, Model, compute_cumulative_counts, integrate_curve, maximize_criterion,
};
use crate::estimators::{Estimator, ModelError};
use crate::numeric::roots;
use crate::runtime::{memory, parallel};
use crate::statistic::{Axis, Criterion, Statistic};

/// Up to this many values, every knot of a polynomial kernel is a breakpoint, so quadrature is
/// exact.
const MAX_EXACT_KNOT_VALUES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bandwidth {
    Rule(BandwidthRule),
    Fixed([f64; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelEstimator {
    pub kernel: Kernel,
    pub bandwidth: Bandwidth,
}

impl KernelEstimator {
    /// # Errors
    /// If a class is constant or infinite, or a bandwidth is out of range.
    pub fn fit(&self, sample: RankedSample<'_>) -> Result<KernelModel> {
        let fit_class = |class: Class| {
            let class_sample = ClassSample::new(sample, class)?;
            let bandwidth = match self.bandwidth {
                Bandwidth::Rule(rule) => rule.select_bandwidth(&class_sample, self.kernel),
                Bandwidth::Fixed(pair) => pair[class as usize],
            };
            KernelDensity::new(class_sample, self.kernel, bandwidth)
        };
        let classes = parallel::map(Class::BOTH, 20 * sample.values.len(), fit_class);
        Ok(KernelModel { classes: classes.into_iter().collect::<Result<_>>()? })
    }
}

impl Estimator for KernelEstimator {
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        statistic.evaluate(&self.fit(sample)?, out);
        Ok(())
    }
}

/// `cell.get_or_init(compute)` without holding the lock while `compute` checks for interrupts: a
/// signal handler that evaluated the same model would deadlock.
#[inline]
fn get_or_compute<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

#[derive(Debug)]
enum Sums {
    Gaussian(GaussianSums),
    Polynomial { sums: PolynomialSums, integral: Polynomial, kernel: Polynomial },
}

/// The estimate of one class.
#[derive(Debug)]
struct KernelDensity {
    class_sample: ClassSample,
    kernel: Kernel,
    bandwidth: f64,
    /// Computed on first use: the Gaussian AUC does not need them.
    sums: OnceLock<Sums>,
    /// The cumulative counts, computed for the first quantile.
    cumulative_counts: OnceLock<Vec<f64>>,
}

impl KernelDensity {
    fn new(class_sample: ClassSample, kernel: Kernel, bandwidth: f64) -> Result<Self> {
        let (low, high) = class_sample.range();
        let extent = low.abs().max(high.abs()) + 2.0 * TRUNCATION_RADIUS * bandwidth;
        if !(bandwidth >= f64::MIN_POSITIVE && extent.is_finite()) {
            return Err(ModelError::BandwidthOutOfRange { bandwidth }.into());
        }
        Ok(Self {
            class_sample,
            kernel,
            bandwidth,
            sums: OnceLock::new(),
            cumulative_counts: OnceLock::new(),
        })
    }

    fn sums(&self) -> &Sums {
        let ClassSample { values, counts, .. } = &self.class_sample;
        get_or_compute(&self.sums, || {
            match (self.kernel.polynomial(0), self.kernel.polynomial(1)) {
                (Some(integral), Some(kernel)) => {
                    let sums = PolynomialSums::new(values, counts, self.bandwidth);
                    Sums::Polynomial { sums, integral, kernel }
                }
                _ => Sums::Gaussian(GaussianSums::new(values, counts, self.bandwidth)),
            }
        })
    }

    /// The distance beyond which a value has no density.
    fn radius(&self) -> f64 {
        self.bandwidth * if self.kernel == Kernel::Gaussian { TRUNCATION_RADIUS + 0.5 } else { 1.0 }
    }

    fn cdf(&self, t: f64) -> f64 {
        let ClassSample { values, counts, size } = &self.class_sample;
        match self.sums() {
            Sums::Gaussian(sums) => sums.cdf(t),
            Sums::Polynomial { sums, integral, .. } => {
                let (count_below, window_sum) = sums.sum(values, counts, integral, t);
                ((count_below + window_sum) / size).clamp(0.0, 1.0)
            }
        }
    }

    fn pdf(&self, t: f64) -> f64 {
        let ClassSample { values, counts, size } = &self.class_sample;
        match self.sums() {
            Sums::Gaussian(sums) => sums.pdf(t),
            Sums::Polynomial { sums, kernel, .. } => {
                sums.sum(values, counts, kernel, t).1.max(0.0) / size / self.bandwidth
            }
        }
    }

    /// If the CDF equals `p` on an interval, its lower end if `prefer_lower`, else its upper end.
    fn quantile(&self, p: f64, prefer_lower: bool) -> f64 {
        let ((low, high), radius) = (self.class_sample.range(), self.radius());
        if p <= 0.0 || p >= 1.0 {
            let radius = if self.kernel == Kernel::Gaussian { f64::INFINITY } else { radius };
            return if p <= 0.0 { low - radius } else { high + radius };
        }
        // The quantile is within one kernel radius of the empirical quantile.
        let ClassSample { values, counts, size } = &self.class_sample;
        let cumulative_counts =
            &get_or_compute(&self.cumulative_counts, || compute_cumulative_counts(counts))[1..];
        let (target, tolerance) = (p * size, 4.0 * f64::EPSILON * size);
        let index = cumulative_counts
            .partition_point(|&count| count < target - tolerance)
            .min(values.len() - 1);
        let (from, is_exact) = (values[index], cumulative_counts[index] <= target + tolerance);
        let to = values.get(index + 1).filter(|_| is_exact).map_or(from, |&x| x);
        if to - from > 2.0 * radius {
            return match self.kernel {
                // The two Gaussian tails are equal at the midpoint, even if they underflow.
                Kernel::Gaussian => from.midpoint(to),
                _ if prefer_lower => from + radius,
                _ => to - radius,
            };
        }
        roots::find_root(|t| self.cdf(t) - p, from - radius, to + radius, 1e-13 * self.bandwidth)
    }

    /// The end of the kernel of the last value below `t`, and the start of the next value's kernel.
    fn find_zero_density_interval(&self, t: f64) -> (f64, f64) {
        let (below, above) =
            self.class_sample.values.split_at(self.class_sample.values.partition_point(|&x| x < t));
        let from = below.last().map_or(f64::NEG_INFINITY, |x| x + self.radius());
        (from, above.first().map_or(f64::INFINITY, |x| x - self.radius()))
    }

    fn has_few_knots(&self) -> bool {
        self.kernel != Kernel::Gaussian && self.class_sample.values.len() <= MAX_EXACT_KNOT_VALUES
    }

    fn add_breakpoints(&self, breakpoints: &mut Vec<f64>) {
        let (values, h, radius) = (&self.class_sample.values, self.bandwidth, self.radius());
        if self.has_few_knots() {
            return memory::extend(breakpoints, values.iter().flat_map(|x| [x - h, x + h]));
        }
        for (center, indices) in
            partition_into_bins(values, 2.0 * h * self.kernel.variance().sqrt())
        {
            // The center, and up to two points on each side.
            memory::reserve(breakpoints, 5);
            breakpoints.push(center);
            let before = indices.start.checked_sub(1).map_or(f64::NEG_INFINITY, |i| values[i]);
            let after = values.get(indices.end).map_or(f64::INFINITY, |&x| x);
            let (first, last) = (values[indices.start], values[indices.end - 1]);
            for step in [0.3 * radius, radius] {
                breakpoints.extend((first - before > 2.0 * step).then_some(first - step));
                breakpoints.extend((after - last > 2.0 * step).then_some(last + step));
            }
        }
    }
}

#[derive(Debug)]
pub struct KernelModel {
    classes: Vec<KernelDensity>,
}

impl KernelModel {
    pub fn bandwidths(&self) -> [f64; 2] {
        Class::BOTH.map(|class| self.classes[class as usize].bandwidth)
    }
}

impl Model for KernelModel {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        self.classes[class as usize].cdf(t)
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        self.classes[class as usize].pdf(t)
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        // Among thresholds with equal values of one rate, select the one that maximizes the other.
        self.classes[class as usize].quantile(p, class == Class::Negative)
    }

    fn breakpoints(&self) -> Vec<f64> {
        let mut breakpoints = Vec::new();
        self.classes.iter().for_each(|class| class.add_breakpoints(&mut breakpoints));
        breakpoints
    }

    fn quadrature_tolerance(&self) -> f64 {
        // A polynomial kernel has a knot per value, and the quadrature errors at the knots cancel
        // on average.
        let has_unlisted_knots =
            |c: &KernelDensity| c.kernel != Kernel::Gaussian && !c.has_few_knots();
        if self.classes.iter().any(has_unlisted_knots) { 1e-12 } else { 1e-14 }
    }

    fn find_optimum(&self, criterion: Criterion) -> Option<f64> {
        // The objective is constant where both densities are zero: return the midpoint of that
        // interval.
        let t = maximize_criterion(self, criterion)?;
        let [(a, b), (c, d)] =
            [0, 1].map(|class| self.classes[class].find_zero_density_interval(t));
        let (from, to) = (a.max(c), b.min(d));
        Some(if from < t && t < to && (to - from).is_finite() { from.midpoint(to) } else { t })
    }

    fn compute_auc(&self) -> f64 {
        if self.classes[0].kernel != Kernel::Gaussian {
            return integrate_curve(self, Axis::Specificity, f64::NEG_INFINITY, f64::INFINITY);
        }
        // The mean over pairs of Phi((x1 - x0) / sqrt(h0^2 + h1^2)).
        let [h0, h1] = self.bandwidths();
        let [negative, positive] = [&self.classes[0].class_sample, &self.classes[1].class_sample];
        let expand = |class_sample: &ClassSample| {
            GaussianSums::new(&class_sample.values, &class_sample.counts, h0.hypot(h1))
        };
        let cost = 3 * (negative.values.len() + positive.values.len());
        let sums = parallel::map([negative, positive], cost, expand);
        sums[0].pair_sum(0, &sums[1]) / (negative.size * positive.size)
    }
}
