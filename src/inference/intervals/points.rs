//! The empirical curve's points, each with the effective sample sizes of its two rates.

use crate::statistic::Axis;
use crate::{Error, Result};

/// Point `j` classifies the `j` highest unique scores as positive. Arrays are (negative, positive).
#[derive(Clone, Copy, Debug)]
pub struct Points<'a> {
    pub(super) rates: [&'a [f64]; 2],
    sizes: [&'a [f64]; 2],
    correlations: &'a [f64],
    /// Whether the curve is mirrored, so that the classes swap roles.
    mirrored: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    /// The false-positive and the true-positive rate.
    pub rates: [f64; 2],
    pub sizes: [f64; 2],
    /// Between the errors of the two rates.
    pub correlation: f64,
}

impl<'a> Points<'a> {
    /// `sizes` and `correlations` are those of a [`super::EffectiveSizes`], or one value for all
    /// points.
    ///
    /// # Errors
    /// If the lengths disagree.
    pub fn new(
        rates: [&'a [f64]; 2],
        sizes: [&'a [f64]; 2],
        correlations: &'a [f64],
    ) -> Result<Self> {
        let len = rates[0].len();
        let fits = |values: &[f64]| values.len() == 1 || values.len() == len;
        if len < 2 || rates[1].len() != len || !sizes.into_iter().all(fits) || !fits(correlations) {
            return Err(Error::Precondition("a curve's rates and sizes differ in length"));
        }
        Ok(Self { rates, sizes, correlations, mirrored: false })
    }

    /// The curve on which the first rate is one minus the rate `fixed`, and the second the other.
    pub(super) fn along(self, fixed: Axis) -> Self {
        Self { mirrored: fixed == Axis::Sensitivity, ..self }
    }

    pub(super) fn last(&self) -> usize {
        self.rates[0].len() - 1
    }

    #[inline(always)]
    pub(super) fn at(&self, index: usize) -> Point {
        let index = if self.mirrored { self.last() - index } else { index };
        let select = |values: &[f64]| values[index.min(values.len() - 1)];
        let ([x, y], [n0, n1]) = (self.rates.map(select), self.sizes.map(select));
        let correlation = select(self.correlations);
        if self.mirrored {
            Point { rates: [1.0 - y, 1.0 - x], sizes: [n1, n0], correlation }
        } else {
            Point { rates: [x, y], sizes: [n0, n1], correlation }
        }
    }

    /// The first point whose first rate is at least `x`.
    pub(super) fn find_point(&self, x: f64) -> Point {
        self.at(self.count(|rate| rate < x).min(self.last()))
    }

    /// The number of leading points whose first rate satisfies `predicate`.
    #[inline(always)]
    pub(super) fn count(&self, predicate: impl Fn(f64) -> bool) -> usize {
        if self.mirrored {
            self.last() + 1 - self.rates[1].partition_point(|&rate| !predicate(1.0 - rate))
        } else {
            self.rates[0].partition_point(|&rate| predicate(rate))
        }
    }
}
