//! Second-order dual numbers, for forward-mode differentiation in (a, b, boundary).

use std::array::from_fn;
use std::ops::{Mul, Sub};

#[derive(Clone, Copy, Debug, Default)]
pub struct Dual2 {
    pub value: f64,
    pub gradient: [f64; 3],
    pub hessian: [[f64; 3]; 3],
}

impl Dual2 {
    /// The three independent variables.
    #[inline(always)]
    pub fn variables(values: [f64; 3]) -> [Self; 3] {
        let unit = |i| from_fn(|j| f64::from(i == j));
        from_fn(|i| Self { value: values[i], gradient: unit(i), ..Self::default() })
    }

    /// Applies a function, given as its value and first two derivatives at `self.value`.
    #[inline(always)]
    pub fn apply_chain_rule(self, [value, first, second]: [f64; 3]) -> Self {
        let Self { gradient, hessian, .. } = self;
        Self {
            value,
            gradient: gradient.map(|d| first * d),
            hessian: from_fn(|i| {
                from_fn(|j| first * hessian[i][j] + second * gradient[i] * gradient[j])
            }),
        }
    }
}

impl Sub for Dual2 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            value: self.value - other.value,
            gradient: from_fn(|i| self.gradient[i] - other.gradient[i]),
            hessian: from_fn(|i| from_fn(|j| self.hessian[i][j] - other.hessian[i][j])),
        }
    }
}

impl Mul<f64> for Dual2 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self {
            value: factor * self.value,
            gradient: from_fn(|i| factor * self.gradient[i]),
            hessian: from_fn(|i| from_fn(|j| factor * self.hessian[i][j])),
        }
    }
}

#[allow(clippy::suspicious_arithmetic_impl, reason = "the product rule is a sum")]
impl Mul for Dual2 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let cross_terms = |p: &Self, q: &Self, i: usize, j: usize| {
            p.value * q.hessian[i][j] + p.gradient[i] * q.gradient[j]
        };
        Self {
            value: self.value * other.value,
            gradient: from_fn(|i| self.value * other.gradient[i] + other.value * self.gradient[i]),
            hessian: from_fn(|i| {
                from_fn(|j| cross_terms(&self, &other, i, j) + cross_terms(&other, &self, i, j))
            }),
        }
    }
}
