//! Segments of a curve, which optimization, quadrature and tracing bisect adaptively.

use super::{Model, Point};
use crate::estimators::interruptible;

/// The curve between two latent thresholds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment<'a> {
    pub left: Point,
    pub right: Point,
    /// The breakpoints strictly inside the segment, in ascending order.
    pub inner: &'a [f64],
    /// The number of bisections since the segment last contained a breakpoint.
    pub depth: usize,
}

impl<'a> Segment<'a> {
    /// `breakpoints` are ascending.
    pub fn new(model: &(impl Model + ?Sized), breakpoints: &'a [f64], from: f64, to: f64) -> Self {
        let inner = &breakpoints[breakpoints.partition_point(|&t| t <= from)..];
        let inner = &inner[..inner.partition_point(|&t| t < to)];
        Self { left: Point::new(model, from), right: Point::new(model, to), inner, depth: 0 }
    }

    /// The probability of the segment in the negative and in the positive class.
    pub fn probabilities(self) -> [f64; 2] {
        let Self { left, right, .. } = self;
        [right.specificity - left.specificity, left.sensitivity - right.sensitivity]
            .map(|probability| probability.max(0.0))
    }

    /// Splits at the median breakpoint, or at the midpoint if there is none. Returns `None` if no
    /// float lies between the endpoints.
    pub fn bisect(self, model: &(impl Model + ?Sized)) -> Option<[Self; 2]> {
        let (before, rest) = self.inner.split_at(self.inner.len() / 2);
        let (t, after, depth) = match rest.split_first() {
            Some((&t, after)) => (t, after, 0),
            None => (self.left.t.midpoint(self.right.t), rest, self.depth + 1),
        };
        let middle = (self.left.t < t && t < self.right.t).then(|| Point::new(model, t))?;
        Some([
            Self { right: middle, inner: before, depth, ..self },
            Self { left: middle, inner: after, depth, ..self },
        ])
    }
}

/// The model's distinct finite breakpoints in ascending order.
pub(super) fn sort_breakpoints(model: &(impl Model + ?Sized)) -> Vec<f64> {
    let mut breakpoints = model.breakpoints();
    breakpoints.retain(|t| t.is_finite());
    interruptible::sort_by(&mut breakpoints, &f64::total_cmp);
    breakpoints.dedup();
    breakpoints
}
