//! The probability of one cell of a paired table, and its derivatives.

use nalgebra::{Matrix5, Vector5};

use crate::numeric::bivariate::BivariateNormal;

/// Derivatives in the rectangle's four bounds, `[x low, x high, y low, y high]`, and in `atanh r`.
pub struct Derivatives {
    pub gradient: Vector5<f64>,
    pub hessian: Matrix5<f64>,
}

const SIGNS: [f64; 2] = [-1.0, 1.0];

/// The derivatives of the probability of the rectangle `x` by `y`.
///
/// They all follow from Plackett's (1954) identity: the density's derivative in the correlation is
/// its mixed derivative in the two variables.
pub fn compute_derivatives(
    distribution: &BivariateNormal,
    x: [f64; 2],
    y: [f64; 2],
) -> Derivatives {
    let (mut gradient, mut hessian) = (Vector5::zeros(), Matrix5::zeros());
    let (r, variance) = (distribution.correlation(), distribution.conditional_sd().powi(2));
    let finite = |bounds: [f64; 2], first| {
        (first..)
            .zip(bounds)
            .zip(SIGNS)
            .filter(|((_, bound), _): &((usize, f64), f64)| bound.is_finite())
    };
    for (bounds, first, other) in [(x, 0, y), (y, 2, x)] {
        for ((i, bound), sign) in finite(bounds, first) {
            gradient[i] = sign * distribution.partial_density(bound, other);
            hessian[(i, i)] = -bound * gradient[i];
        }
    }
    for ((i, x), x_sign) in finite(x, 0) {
        for ((j, y), y_sign) in finite(y, 2) {
            let density = x_sign * y_sign * distribution.pdf(x, y);
            let (x_residual, y_residual) = (x - r * y, y - r * x);
            gradient[4] += density * variance;
            hessian[(i, i)] -= density * r;
            hessian[(j, j)] -= density * r;
            hessian[(j, i)] = density;
            hessian[(4, i)] -= density * x_residual;
            hessian[(4, j)] -= density * y_residual;
            hessian[(4, 4)] += density * (x_residual * y_residual - r * variance);
        }
    }
    hessian.fill_upper_triangle_with_lower_triangle();
    Derivatives { gradient, hessian }
}
