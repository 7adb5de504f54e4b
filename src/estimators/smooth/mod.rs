//! The ROC curve of any two continuous distributions: AUCs, operating points and cut-points.

mod binormal;
mod class_sample;
mod quadrature;
mod search;
mod segment;
mod trace;

pub use binormal::Binormal;
pub use class_sample::{ClassSample, compute_cumulative_counts};
pub use quadrature::integrate_curve;
pub use search::maximize_criterion;
pub use trace::trace;

use crate::estimators::interruptible;
use crate::numeric::normal;
use crate::statistic::{Axis, Criterion, Curve, OperatingPoint};

/// Breaks ties within rounding error in favor of a finite threshold.
const FINITE_THRESHOLD_BONUS: f64 = 1e-14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Negative,
    Positive,
}

impl std::fmt::Display for Class {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Negative => "negative",
            Self::Positive => "positive",
        })
    }
}

impl Class {
    pub const BOTH: [Self; 2] = [Self::Negative, Self::Positive];
}

/// Two continuous distributions. Every `Model` is a [`Curve`].
///
/// They are defined on a *latent* scale of the model's choice, which [`Self::to_threshold`] maps to
/// oriented thresholds. `cdf`, `sf` and `pdf` are called only with finite `t`.
pub trait Model {
    /// The distribution function.
    fn cdf(&self, class: Class, t: f64) -> f64;

    /// The survival function, `1 - cdf`; override it to avoid cancellation in the upper tail.
    fn sf(&self, class: Class, t: f64) -> f64 {
        1.0 - self.cdf(class, t)
    }

    fn pdf(&self, class: Class, t: f64) -> f64;

    /// The inverse of `cdf`. At 0 and 1 it returns the bounds of the support, which may be
    /// infinite.
    fn quantile(&self, class: Class, p: f64) -> f64;

    /// The oriented threshold at `t`; an increasing function.
    fn to_threshold(&self, t: f64) -> f64 {
        t
    }

    /// The inverse of [`Self::to_threshold`]; infinite outside the model's range.
    fn to_latent(&self, threshold: f64) -> f64 {
        threshold
    }

    /// Finite points, in any order, that span all but a negligible probability of both classes.
    /// Both densities must be smooth between adjacent points.
    fn breakpoints(&self) -> Vec<f64> {
        let probabilities = (-8..=8).map(|z| normal::cdf(f64::from(z)));
        probabilities.flat_map(|p| Class::BOTH.map(|class| self.quantile(class, p))).collect()
    }

    /// The absolute error allowed per quadrature panel; raise it for densities that are not smooth.
    fn quadrature_tolerance(&self) -> f64 {
        1e-14
    }

    /// The area under the curve; override it with a closed form.
    fn compute_auc(&self) -> f64 {
        integrate_curve(self, Axis::Specificity, f64::NEG_INFINITY, f64::INFINITY)
    }

    /// The finite `t` that maximizes `Youden`, `Closest` or `Product`, if any. Override it with
    /// closed forms, and call [`maximize_criterion`] for the other cases.
    fn find_optimum(&self, criterion: Criterion) -> Option<f64> {
        maximize_criterion(self, criterion)
    }

    /// If no threshold corresponds to `t`, as among tied scores, the nearest on either side that do.
    fn find_unattainable_interval(&self, _t: f64) -> Option<[f64; 2]> {
        None
    }
}

/// The rates at one latent threshold.
#[derive(Clone, Copy, Debug)]
struct Point {
    t: f64,
    sensitivity: f64,
    specificity: f64,
}

impl Point {
    fn new(model: &(impl Model + ?Sized), t: f64) -> Self {
        let rate = |axis| rate(model, axis, t);
        Self { t, sensitivity: rate(Axis::Sensitivity), specificity: rate(Axis::Specificity) }
    }

    fn to_operating_point(self, model: &(impl Model + ?Sized)) -> OperatingPoint {
        let Self { t, sensitivity, specificity } = self;
        let threshold = if t.is_finite() { model.to_threshold(t) } else { t };
        OperatingPoint { threshold, sensitivity, specificity }
    }

    fn compute_objective(self, criterion: Criterion) -> f64 {
        criterion.compute_objective(self.sensitivity, self.specificity)
    }
}

/// One rate at a latent threshold, which may be infinite.
pub fn rate(model: &(impl Model + ?Sized), axis: Axis, t: f64) -> f64 {
    match axis {
        Axis::Specificity if t.is_finite() => model.cdf(Class::Negative, t),
        Axis::Sensitivity if t.is_finite() => model.sf(Class::Positive, t),
        Axis::Specificity => f64::from(t > 0.0),
        Axis::Sensitivity => f64::from(t < 0.0),
    }
}

/// The other rate where the rate `fixed` has the given value.
pub fn other_rate(model: &(impl Model + ?Sized), fixed: Axis, target: f64) -> f64 {
    rate(model, other_axis(fixed), find_latent_threshold(model, fixed, target))
}

/// The latent threshold at which one rate has the given value.
fn find_latent_threshold(model: &(impl Model + ?Sized), fixed: Axis, target: f64) -> f64 {
    match fixed {
        // At a rate of 0 the other rate is 1, even if the supports differ.
        Axis::Specificity if target == 0.0 => f64::NEG_INFINITY,
        Axis::Sensitivity if target == 0.0 => f64::INFINITY,
        Axis::Specificity => model.quantile(Class::Negative, target),
        Axis::Sensitivity => model.quantile(Class::Positive, 1.0 - target),
    }
}

fn other_axis(axis: Axis) -> Axis {
    match axis {
        Axis::Specificity => Axis::Sensitivity,
        Axis::Sensitivity => Axis::Specificity,
    }
}

impl<M: Model + ?Sized> Curve for M {
    fn auc(&self) -> f64 {
        self.compute_auc().clamp(0.0, 1.0)
    }

    fn partial_auc(&self, along: Axis, low: f64, high: f64) -> f64 {
        let (a, b) =
            (find_latent_threshold(self, along, low), find_latent_threshold(self, along, high));
        // If a CDF jumps between adjacent floats, no threshold attains the target rate exactly.
        let remainder =
            |t, target| (target - rate(self, along, t)) * rate(self, other_axis(along), t);
        let area = integrate_curve(self, along, a.min(b), a.max(b)) + remainder(b, high)
            - remainder(a, low);
        area.max(0.0).min(high - low)
    }

    fn rates_at(&self, fixed: Axis, targets: &[f64], out: &mut [f64]) {
        for (index, (other, &target)) in out.iter_mut().zip(targets).enumerate() {
            interruptible::check_iteration(index);
            *other = other_rate(self, fixed, target);
        }
    }

    fn cutpoint(&self, criterion: Criterion) -> OperatingPoint {
        let point_at = |t| Point::new(self, t);
        let best = match criterion {
            Criterion::MinSensitivity(sensitivity) => Point {
                sensitivity,
                ..point_at(find_latent_threshold(self, Axis::Sensitivity, sensitivity))
            },
            Criterion::MinSpecificity(specificity) => Point {
                specificity,
                ..point_at(find_latent_threshold(self, Axis::Specificity, specificity))
            },
            // Sensitivity decreases as specificity increases, so their minimum is largest where
            // they are equal.
            Criterion::Symmetry | Criterion::Maximin => point_at(search::find_symmetry_point(self)),
            Criterion::Youden { .. } | Criterion::Closest | Criterion::Product => {
                // An infinite threshold is selected only if it is better by more than rounding
                // error.
                let objective = |p: &Point| {
                    p.compute_objective(criterion)
                        + FINITE_THRESHOLD_BONUS * f64::from(p.t.is_finite())
                };
                let candidates = self
                    .find_optimum(criterion)
                    .into_iter()
                    .chain([f64::NEG_INFINITY])
                    .map(point_at);
                candidates.fold(point_at(f64::INFINITY), |a, b| {
                    if objective(&b) > objective(&a) { b } else { a }
                })
            }
        };
        let Some([first, second]) = self.find_unattainable_interval(best.t) else {
            return best.to_operating_point(self);
        };
        let [first, second] = [first, second].map(point_at);
        let is_second_better =
            second.compute_objective(criterion) > first.compute_objective(criterion);
        if is_second_better { second } else { first }.to_operating_point(self)
    }
}
