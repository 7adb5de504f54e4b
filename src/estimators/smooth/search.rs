//! Global maximization of a cut-point criterion over a model's thresholds.

use super::segment::{Segment, sort_breakpoints};
use super::{Class, Model, Point};
use crate::estimators::interruptible;
use crate::numeric::roots;
use crate::runtime::memory;
use crate::statistic::Criterion;

/// The number of bisections, between adjacent breakpoints, of a segment that may contain the
/// optimum.
const MAX_DEPTH: usize = 4;
/// Objective values that differ by less are treated as equal.
const OBJECTIVE_TOLERANCE: f64 = 1e-12;
/// A point with `|Se - Sp|` this close to 1 is treated as a corner of the curve.
const CORNER_TOLERANCE: f64 = 1e-9;

/// The latent threshold of the highest local maximum of `Youden`, `Closest` or `Product`, if any.
///
/// Branch and bound: both rates are monotone, so the objective on a segment is at most its value at
/// (left sensitivity, right specificity). Segments that this bound does not prune are bisected, and
/// each local maximum in the remainder is found as a root of the derivative.
pub fn maximize_criterion(model: &(impl Model + ?Sized), criterion: Criterion) -> Option<f64> {
    let point_at = |t| Point::new(model, t);
    let breakpoints = sort_breakpoints(model);
    let mut pending =
        vec![Segment::new(model, &breakpoints, *breakpoints.first()?, *breakpoints.last()?)];
    let (mut leaves, mut lower_bound) = (Vec::new(), f64::NEG_INFINITY);
    let may_contain_optimum = |segment: &Segment<'_>, objective: f64| {
        criterion.compute_objective(segment.left.sensitivity, segment.right.specificity)
            >= objective - OBJECTIVE_TOLERANCE
    };
    while !pending.is_empty() {
        let endpoints = pending.iter().flat_map(|segment| [segment.left, segment.right]);
        lower_bound =
            endpoints.map(|end| end.compute_objective(criterion)).fold(lower_bound, f64::max);
        for (index, segment) in std::mem::take(&mut pending).into_iter().enumerate() {
            interruptible::check_iteration(index);
            if !may_contain_optimum(&segment, lower_bound) {
                continue;
            }
            let needs_bisection =
                segment.depth < MAX_DEPTH && segment.probabilities().iter().sum::<f64>() > 0.0;
            match needs_bisection.then(|| segment.bisect(model)).flatten() {
                Some(halves) => memory::extend_from_slice(&mut pending, &halves),
                None => memory::push(&mut leaves, segment),
            }
        }
    }
    leaves.retain(|segment| may_contain_optimum(segment, lower_bound));
    let mut points =
        memory::collect(leaves.iter().flat_map(|segment| [segment.left, segment.right]));
    interruptible::sort_by(&mut points, &|a, b| a.t.total_cmp(&b.t));
    points.dedup_by_key(|point| point.t);

    let derivative = |point: Point| {
        let [negative_pdf, positive_pdf] = Class::BOTH.map(|class| model.pdf(class, point.t));
        let (specificity_weight, sensitivity_weight) = match criterion {
            Criterion::Youden { sensitivity_weight: w } => (1.0 - w, w),
            Criterion::Closest => (1.0 - point.specificity, 1.0 - point.sensitivity),
            _ => (point.sensitivity, point.specificity),
        };
        specificity_weight * negative_pdf - sensitivity_weight * positive_pdf
    };
    let (mut maxima, mut bracket_start) = (Vec::new(), None);
    for (index, &point) in points.iter().enumerate() {
        interruptible::check_iteration(index);
        let slope = derivative(point);
        if slope > 0.0 {
            bracket_start = Some(point.t);
        } else if let Some(from) = bracket_start.take_if(|_| slope < 0.0) {
            let root = find_central_root(|t| derivative(point_at(t)), from, point.t);
            memory::push(&mut maxima, point_at(root));
        }
    }
    // If the derivative never changes sign the objective is flat or monotone; prefer equal rates.
    let imbalance = |point: &Point| (point.sensitivity - point.specificity).abs();
    interruptible::sort_by(&mut points, &|a, b| imbalance(a).total_cmp(&imbalance(b)));
    let is_improvement = |a: Point, b: Point| {
        b.compute_objective(criterion) > a.compute_objective(criterion) + OBJECTIVE_TOLERANCE
    };
    let best =
        maxima.into_iter().chain(points).reduce(|a, b| if is_improvement(a, b) { b } else { a });
    // A supremum at a corner of the curve is not a local maximum.
    best.filter(|point| imbalance(point) < 1.0 - CORNER_TOLERANCE).map(|point| point.t)
}

/// The threshold at which sensitivity equals specificity.
pub(super) fn find_symmetry_point(model: &(impl Model + ?Sized)) -> f64 {
    // Each rate is 1/2 at its class's median, so the root lies between the medians.
    let [a, b] = Class::BOTH.map(|class| model.quantile(class, 0.5));
    // Se - Sp, computed from the tails that have no cancellation.
    let rate_difference = |t| {
        if a <= b {
            model.sf(Class::Negative, t) - model.cdf(Class::Positive, t)
        } else {
            model.sf(Class::Positive, t) - model.cdf(Class::Negative, t)
        }
    };
    find_central_root(rate_difference, a.min(b), a.max(b))
}

/// The root of a decreasing `f` between `from` and `to`; the midpoint if `f` is zero on an
/// interval.
fn find_central_root(f: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let tolerance = f64::EPSILON * (to - from);
    let root = roots::find_root(&f, from, to, tolerance);
    let step = 1e-7 * (to - from);
    if f(root) != 0.0 || (f(root - step) != 0.0 && f(root + step) != 0.0) {
        return root;
    }
    let find_plateau_end = |end| {
        let indicator = |t| if f(t) == 0.0 { -1.0 } else { 1.0 };
        if indicator(end) < 0.0 { end } else { roots::find_root(indicator, end, root, tolerance) }
    };
    find_plateau_end(from).midpoint(find_plateau_end(to))
}
