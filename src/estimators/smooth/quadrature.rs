//! The full and partial AUC of a model, by adaptive Gauss-Legendre quadrature over the threshold.

use super::segment::{Segment, sort_breakpoints};
use super::{Class, Model, other_axis, rate};
use crate::estimators::interruptible;
use crate::runtime::memory;
use crate::statistic::Axis;

/// The positive nodes of the 8-point rule on [-1, 1], with their weights.
const GAUSS_LEGENDRE_RULE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];
/// Bounds the work when a model's densities are noisy or do not match its distribution functions.
const MAX_BISECTIONS: usize = 20_000;

/// The integral of the other rate over the rate `along`, between two latent thresholds.
pub fn integrate_curve(model: &(impl Model + ?Sized), along: Axis, from: f64, to: f64) -> f64 {
    let breakpoints = sort_breakpoints(model);
    // Breadth-first order refines all panels evenly, so reaching `MAX_BISECTIONS` loses little
    // accuracy.
    let mut panels = vec![Segment::new(model, &breakpoints, from, to)];
    let (mut next_panels, mut total, mut bisection_count) = (Vec::new(), 0.0, 0);
    while !panels.is_empty() {
        for (index, segment) in panels.drain(..).enumerate() {
            interruptible::check_iteration(index);
            let (area, error) = integrate_panel(model, along, segment);
            let needs_bisection = error > model.quadrature_tolerance()
                && bisection_count < MAX_BISECTIONS + breakpoints.len();
            match needs_bisection.then(|| segment.bisect(model)).flatten() {
                Some(halves) => {
                    memory::extend_from_slice(&mut next_panels, &halves);
                    bisection_count += 1;
                }
                None => total += area,
            }
        }
        std::mem::swap(&mut panels, &mut next_panels);
    }
    total
}

/// The integral over one panel, and an error estimate from the rule's error in the two class
/// probabilities.
fn integrate_panel(model: &(impl Model + ?Sized), along: Axis, segment: Segment<'_>) -> (f64, f64) {
    let (Segment { left, right, .. }, probabilities) = (segment, segment.probabilities());
    let (integration_class, mean_height) = match along {
        Axis::Specificity => (0, left.sensitivity.midpoint(right.sensitivity)),
        Axis::Sensitivity => (1, left.specificity.midpoint(right.specificity)),
    };
    // The curve is monotone, so it lies inside a rectangle of this area.
    let error_bound = probabilities[0] * probabilities[1];
    let trapezoid = (probabilities[integration_class] * mean_height, error_bound);
    let (midpoint, half_width) = (left.t.midpoint(right.t), 0.5 * (right.t - left.t));
    if error_bound <= model.quadrature_tolerance()
        || !segment.inner.is_empty()
        || !half_width.is_finite()
    {
        return trapezoid;
    }
    let (mut quadrature_sums, mut area) = ([0.0; 2], 0.0);
    for (node, weight) in GAUSS_LEGENDRE_RULE {
        for t in [midpoint - half_width * node, midpoint + half_width * node] {
            let terms = Class::BOTH.map(|class| weight * half_width * model.pdf(class, t));
            quadrature_sums = [quadrature_sums[0] + terms[0], quadrature_sums[1] + terms[1]];
            area += terms[integration_class] * rate(model, other_axis(along), t);
        }
    }
    let error = (quadrature_sums[0] - probabilities[0]).abs() * probabilities[1]
        + (quadrature_sums[1] - probabilities[1]).abs() * probabilities[0];
    if error < error_bound && quadrature_sums[integration_class] > 0.0 {
        (area / quadrature_sums[integration_class] * probabilities[integration_class], error)
    } else {
        trapezoid
    }
}
