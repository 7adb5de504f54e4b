//! The standard bivariate normal distribution.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::LazyLock;

use super::normal;

const NODE_COUNT: usize = 20;
/// From this `|r|` on, orthant probabilities are integrated from `|r| = 1` instead of from 0.
const HIGH_CORRELATION: f64 = 0.925;
/// A smaller rectangle probability loses too many digits as a difference of orthant probabilities.
const MIN_ORTHANT_DIFFERENCE: f64 = 1e-6;
/// Beyond this deviate a normal tail probability is below 1e-299.
const MAX_DEVIATE: f64 = 37.0;

/// The Gauss-Legendre rule on [0, 1], as nodes with weights.
static GAUSS_LEGENDRE_RULE: LazyLock<[(f64, f64); NODE_COUNT]> = LazyLock::new(|| {
    let n = NODE_COUNT as f64;
    std::array::from_fn(|i| {
        let (mut x, mut derivative) = ((PI * (i as f64 + 0.75) / (n + 0.5)).cos(), 0.0);
        for _ in 0..6 {
            let degrees = (1..=NODE_COUNT).map(|k| k as f64);
            let (legendre, previous) = degrees
                .fold((1.0, 0.0), |(p, q), k| (((2.0 * k - 1.0) * x * p - (k - 1.0) * q) / k, p));
            derivative = n * (x * legendre - previous) / (x * x - 1.0);
            x -= legendre / derivative;
        }
        (0.5 * (1.0 + x), 1.0 / ((1.0 - x * x) * derivative * derivative))
    })
});

/// Two standard normal variables with correlation `r`, strictly between -1 and 1.
#[derive(Clone, Debug)]
pub struct BivariateNormal {
    r: f64,
    conditional_sd: f64,
    /// Densities, marginal slices and [`Self::rectangle_probability`] are multiplied by
    /// `exp(log_scale)`.
    log_scale: f64,
    /// The sine, half the squared secant and the weight at each node of the angle up to `asin r`.
    angles: [[f64; 3]; NODE_COUNT],
}

impl BivariateNormal {
    pub fn new(r: f64) -> Self {
        let upper_limit = r.asin();
        let angles = GAUSS_LEGENDRE_RULE.map(|(node, weight)| {
            let sine = (upper_limit * node).sin();
            [sine, 0.5 / (1.0 - sine * sine), weight * upper_limit / TAU]
        });
        Self { r, conditional_sd: ((1.0 - r) * (1.0 + r)).sqrt(), log_scale: 0.0, angles }
    }

    /// A copy whose `log_scale` prevents underflow on the rectangle `x` by `y`, or `None` if the
    /// rectangle is near enough to the origin to need no scaling.
    pub fn scaled_for(&self, x: [f64; 2], y: [f64; 2]) -> Option<Self> {
        let mode = self.mode(x, y);
        let residual = ((self.r * mode).max(y[0]).min(y[1]) - self.r * mode) / self.conditional_sd;
        let square = mode * mode + residual * residual;
        (square > normal::FAR_TAIL.powi(2))
            .then(|| Self { log_scale: 0.5 * square, ..self.clone() })
    }

    pub fn log_scale(&self) -> f64 {
        self.log_scale
    }

    /// The first coordinate of the point of maximum density in a rectangle.
    fn mode(&self, x: [f64; 2], y: [f64; 2]) -> f64 {
        (self.r * 0f64.max(y[0]).min(y[1])).max(x[0]).min(x[1])
    }

    /// The scaled density of two independent standard normals.
    fn independent_pdf(&self, x: f64, residual: f64) -> f64 {
        (self.log_scale - 0.5 * (x * x + residual * residual)).exp() / TAU
    }

    pub fn correlation(&self) -> f64 {
        self.r
    }

    /// The standard deviation of one variable given the other, `sqrt(1 - r^2)`.
    pub fn conditional_sd(&self) -> f64 {
        self.conditional_sd
    }

    pub fn pdf(&self, x: f64, y: f64) -> f64 {
        self.independent_pdf(x, (y - self.r * x) / self.conditional_sd) / self.conditional_sd
    }

    /// The density of one variable at a finite `x`, times the conditional probability that the
    /// other lies in the interval `other`.
    pub fn partial_density(&self, x: f64, other: [f64; 2]) -> f64 {
        let [low, high] = other.map(|y| (y - self.r * x) / self.conditional_sd);
        if low.max(-high) < normal::FAR_TAIL {
            return self.independent_pdf(x, 0.0) / normal::PDF_AT_ZERO
                * normal::interval_probability(low, high);
        }
        let tail = |z: f64| self.independent_pdf(x, z) * normal::mills_ratio(z.abs());
        (tail(low) - tail(high)).abs()
    }

    /// `P(X > x, Y > y)`, to about 1e-15 in absolute terms.
    ///
    /// The density is integrated over the correlation (Drezner & Wesolowsky 1990; Genz 2004).
    pub fn sf(&self, x: f64, y: f64) -> f64 {
        if x.abs().max(y.abs()) > MAX_DEVIATE {
            return normal::sf(x) * normal::sf(y);
        }
        if self.r >= HIGH_CORRELATION {
            normal::sf(x.max(y)) - self.integrate_to_unit_correlation(x, y)
        } else if self.r <= -HIGH_CORRELATION {
            normal::interval_probability(x, -y).max(0.0) + self.integrate_to_unit_correlation(x, -y)
        } else {
            let (cross, square) = (2.0 * x * y, x * x + y * y);
            let term =
                |[sine, scale, weight]: &[f64; 3]| weight * ((sine * cross - square) * scale).exp();
            normal::sf(x) * normal::sf(y) + self.angles.iter().map(term).sum::<f64>()
        }
    }

    /// The integral of the density at (x, y) as the correlation runs from `|r|` to 1.
    ///
    /// With `u = sqrt(1 - correlation^2)` the integrand is `exp(-(x - y)^2 / 2u^2)` times a smooth
    /// factor. That factor's series up to `u^4` is integrated exactly, and the remainder by
    /// quadrature.
    fn integrate_to_unit_correlation(&self, x: f64, y: f64) -> f64 {
        let (distance, product, upper_limit) = ((x - y).abs(), x * y, self.conditional_sd);
        let envelope = |u: f64| (-0.5 * ((distance / u).powi(2) + product)).exp();
        let series = [1.0, (4.0 - product) / 8.0, (4.0 - product) * (12.0 - product) / 128.0];
        if envelope(upper_limit) == 0.0 {
            return 0.0;
        }
        // Integration by parts gives a recurrence for the moments of the envelope.
        let mut recurrence_term =
            (-0.5 * product).exp() * distance * normal::sf(distance / upper_limit)
                / normal::PDF_AT_ZERO;
        let mut total = 0.0;
        for (coefficient, power) in series.into_iter().zip([1, 3, 5]) {
            let moment = (upper_limit.powi(power) * envelope(upper_limit) - recurrence_term)
                / f64::from(power);
            total += coefficient * moment;
            recurrence_term = distance * distance * moment;
        }
        for &(node, weight) in GAUSS_LEGENDRE_RULE.iter() {
            let square = (upper_limit * node).powi(2);
            let r = (1.0 - square).sqrt();
            let factor = (-0.5 * product * (1.0 - r) / (1.0 + r)).exp() / r;
            let remainder = factor - (series[0] + square * (series[1] + square * series[2]));
            total += weight * upper_limit * envelope(upper_limit * node) * remainder;
        }
        total / TAU
    }

    /// The probability of a rectangle, whose bounds may be infinite, with an absolute error near
    /// 1e-15.
    pub fn orthant_difference(&self, x: [f64; 2], y: [f64; 2]) -> f64 {
        (self.sf(x[0], y[0]) - self.sf(x[0], y[1])) - (self.sf(x[1], y[0]) - self.sf(x[1], y[1]))
    }

    /// The probability of a rectangle with a relative error near 1e-9, however small it is.
    pub fn rectangle_probability(&self, x: [f64; 2], y: [f64; 2]) -> f64 {
        let difference = self.orthant_difference(x, y);
        if difference >= MIN_ORTHANT_DIFFERENCE && self.log_scale == 0.0 {
            return difference;
        }
        // The integrand decays at least as fast as a standard normal density away from the mode,
        // and changes rapidly only where the regression line enters or leaves the rectangle.
        let mode = self.mode(x, y);
        let (from, to) = (x[0].max(mode - 10.0), x[1].min(mode + 10.0));
        let mut knots = [from, mode, y[0] / self.r, y[1] / self.r, to].map(|t| t.max(from).min(to));
        knots.sort_by(f64::total_cmp);
        let pieces = knots.array_windows().filter(|[from, to]| from < to);
        pieces.map(|&[from, to]| tanh_sinh(|t| self.partial_density(t, y), from, to)).sum()
    }
}

/// The integral of `f`, which may change quickly near either end (Takahasi & Mori 1974).
fn tanh_sinh(f: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    const STEP: f64 = 1.0 / 20.0;
    let width = to - from;
    let node_pair = |i| {
        let u = f64::from(i) * STEP;
        let fraction = 1.0 / (1.0 + (PI * u.sinh()).exp());
        PI * u.cosh()
            * fraction
            * (1.0 - fraction)
            * (f(from + fraction * width) + f(to - fraction * width))
    };
    STEP * width * (0.5 * FRAC_PI_2 * f(from.midpoint(to)) + (1..=64).map(node_pair).sum::<f64>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Simpson's rule over the first variable, on a fine grid.
    fn integrate_by_simpson(distribution: &BivariateNormal, x: [f64; 2], y: [f64; 2]) -> f64 {
        let step = (x[1] - x[0]) / 20_000.0;
        let panel = |i| {
            let at =
                |offset| distribution.partial_density(x[0] + (f64::from(i) + offset) * step, y);
            (at(0.0) + 4.0 * at(0.5) + at(1.0)) * step / 6.0
        };
        (0..20_000).map(panel).sum()
    }

    #[test]
    fn test_sf_at_origin_matches_sheppard() {
        for r in [-0.999_999, -0.95, -0.5, 0.0, 0.3, 0.92, 0.93, 1.0 - 1e-10] {
            let expected = 0.25 + f64::asin(r) / TAU;
            assert!((BivariateNormal::new(r).sf(0.0, 0.0) - expected).abs() < 1e-15, "at {r}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 120, ..Default::default() })]

        #[test]
        fn test_rectangle_probability_matches_simpson(
            x in -5.0..5.0, y in -5.0..5.0, sides in [0.05..3.0, 0.05..3.0], z in -3.0..3.0f64,
        ) {
            let (distribution, x, y) = (BivariateNormal::new(z.tanh()), [x, x + sides[0]], [y, y + sides[1]]);
            let expected = integrate_by_simpson(&distribution, x, y);
            prop_assert!((distribution.orthant_difference(x, y) - expected).abs() < 1e-14);
            prop_assert!((distribution.rectangle_probability(x, y) - expected).abs() <= 1e-8 * expected + 1e-290);
        }

        #[test]
        fn test_rectangle_probability_matches_simpson_in_far_tail(x in -60.0..60.0, y in -60.0..60.0, r in -0.7..0.7) {
            let (x, y) = ([x, x + 0.3], [y, y + 0.3]);
            let scaled = BivariateNormal::new(r).scaled_for(x, y);
            prop_assume!(scaled.is_some());
            let scaled = scaled.unwrap();
            // Simpson's rule in both variables, on the density's own formula.
            let node = |i: i32| {
                let weight = if i % 200 == 0 { 1 } else { 2 + 2 * (i % 2) };
                (f64::from(i) * 0.0015, f64::from(weight) * 0.0015 / 3.0)
            };
            let term = |k: i32| {
                let ((s, first), (t, second)) = (node(k / 201), node(k % 201));
                let (s, t) = (x[0] + s, y[0] + t);
                let square = (s * s - 2.0 * r * s * t + t * t) / (1.0 - r * r);
                first * second * (scaled.log_scale() - 0.5 * square).exp() / (TAU * scaled.conditional_sd())
            };
            let expected: f64 = (0..201 * 201).map(term).sum();
            prop_assert!((scaled.rectangle_probability(x, y) / expected - 1.0).abs() < 1e-4);
        }
    }
}
