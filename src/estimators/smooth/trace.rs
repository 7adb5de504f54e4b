//! Points along a model's curve, for drawing and tabulating it.

use super::segment::{Segment, sort_breakpoints};
use super::{Model, Point};
use crate::statistic::OperatingPoint;

/// The target maximum of `|dSe| + |dSp|` between adjacent points.
const MAX_STEP: f64 = 1.0 / 256.0;
/// The step shrinks to this toward the two corners, where the curve may be steep.
const MIN_STEP: f64 = 1e-4;
/// A point this close to its predecessor or to (1, 1) is omitted.
const MIN_POINT_DISTANCE: f64 = 1e-9;

/// Points from (0, 0) to (1, 1), dense enough for linear interpolation.
pub fn trace(model: &(impl Model + ?Sized)) -> Vec<OperatingPoint> {
    let breakpoints = sort_breakpoints(model);
    let full_curve = Segment::new(model, &breakpoints, f64::NEG_INFINITY, f64::INFINITY);
    let (mut stack, mut previous) = (vec![full_curve], full_curve.right);
    let mut points = vec![previous.to_operating_point(model)];
    let arc_length = |point: Point| point.sensitivity + (1.0 - point.specificity);
    while let Some(segment) = stack.pop() {
        let (start, end) = (arc_length(segment.right), arc_length(segment.left));
        let max_step = (0.25 * start.min(2.0 - end)).clamp(MIN_STEP, MAX_STEP);
        if let Some(halves) = (end - start > max_step).then(|| segment.bisect(model)).flatten() {
            stack.extend(halves);
        } else if stack.is_empty()
            || (end - arc_length(previous)).min(2.0 - end) > MIN_POINT_DISTANCE
        {
            // Keep both rates monotone despite rounding error.
            let sensitivity = segment.left.sensitivity.max(previous.sensitivity);
            let specificity = segment.left.specificity.min(previous.specificity);
            previous = Point { t: segment.left.t, sensitivity, specificity };
            points.push(previous.to_operating_point(model));
        }
    }
    points
}
