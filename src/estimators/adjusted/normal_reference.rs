//! The curve of observed positives against a normal distribution of the negatives.

use crate::data::RankedSample;
use crate::estimators::empirical::EmpiricalCurve;
use crate::numeric::{normal, sums};
use crate::runtime::{interrupt, memory};
use crate::statistic::{Axis, Criterion, Curve, OperatingPoint};

/// A step curve, stored as a sample that alternates between the normal probability up to a
/// positive's score and the proportion of positives at that score.
#[derive(Clone, Debug)]
pub struct NormalReferenceCurve {
    /// The threshold above each entry.
    pub values: Vec<f64>,
    pub negative: Vec<f64>,
    pub positive: Vec<f64>,
    sd: f64,
}

impl NormalReferenceCurve {
    /// The negatives are N(0, `sd`²); those of `sample`, whose scores are multiples of
    /// `resolution`, are not used.
    pub fn new(sample: RankedSample<'_>, sd: f64, resolution: f64) -> Self {
        let len = 2 * sample.positive.iter().filter(|&&weight| weight > 0.0).count() + 1;
        let [mut values, mut negative, mut positive] =
            [(); 3].map(|()| memory::allocate_zeroed::<f64>(len));
        let (total, mut next, mut previous_cdf) = (sums::sum(sample.positive), 0, 0.0);
        interrupt::for_each_index(sample.values.len(), |index| {
            let (score, weight) = (sample.values[index], sample.positive[index]);
            if weight > 0.0 {
                let cdf = normal::cdf(score / sd).max(previous_cdf);
                // Below the score as it was before rounding, too.
                values[next] = (score - 0.75 * resolution).min(score.next_down());
                (values[next + 1], positive[next + 1]) = (score, weight / total);
                (negative[next], previous_cdf) = (cdf - previous_cdf, cdf);
                next += 2;
            }
        });
        (values[next], negative[next]) = (f64::INFINITY, 1.0 - previous_cdf);
        Self { values, negative, positive, sd }
    }

    fn as_polygon(&self) -> EmpiricalCurve<'_> {
        let Self { values, negative, positive, .. } = self;
        EmpiricalCurve::new(RankedSample { values, negative, positive })
    }

    fn get_operating_point(&self, threshold: f64) -> OperatingPoint {
        let count = self.values.partition_point(|&value| value <= threshold);
        let [below, above] = [&self.positive[..count], &self.positive[count..]].map(sums::sum);
        let specificity = normal::cdf(threshold / self.sd);
        OperatingPoint { threshold, sensitivity: above / (above + below), specificity }
    }
}

impl Curve for NormalReferenceCurve {
    fn auc(&self) -> f64 {
        self.as_polygon().auc()
    }

    fn partial_auc(&self, along: Axis, low: f64, high: f64) -> f64 {
        self.as_polygon().partial_auc(along, low, high)
    }

    fn rates_at(&self, fixed: Axis, targets: &[f64], out: &mut [f64]) {
        self.as_polygon().rates_at(fixed, targets, out);
    }

    /// The specificity is continuous, so an optimum may lie inside a horizontal segment.
    fn cutpoint(&self, criterion: Criterion) -> OperatingPoint {
        let polygon = self.as_polygon();
        let to_threshold = |specificity: f64| self.sd * normal::quantile(specificity);
        if let Criterion::MinSpecificity(specificity) = criterion {
            let point = self.get_operating_point(to_threshold(specificity));
            return OperatingPoint { specificity, ..point };
        }
        let point = polygon.find_optimum(criterion).point;
        let vertex = self
            .get_operating_point(point.checked_sub(1).map_or(-f64::INFINITY, |i| self.values[i]));
        if criterion != Criterion::Symmetry {
            return vertex;
        }
        let crossing = self.get_operating_point(to_threshold(vertex.sensitivity));
        if crossing.sensitivity == vertex.sensitivity { crossing } else { vertex }
    }
}
