//! The proper binormal curve (Metz & Pan 1999): binormal values ranked by their likelihood ratio.
//!
//! The ratio is symmetric about the vertex `-ab / (1 - b^2)`, so both distributions are folded
//! there: upward for `b < 1`, where the ratio has its minimum, and downward for `b > 1`.

use super::boundary_cdf::BoundaryCdf;
use super::dual::Dual2;
use super::family::{BoundaryModel, Family, compute_deviate};
use super::search::join_parameters;
use crate::estimators::interruptible;
use crate::estimators::smooth::{Binormal, Class, Model, maximize_criterion};
use crate::numeric::bivariate::BivariateNormal;
use crate::numeric::{normal, roots};
use crate::statistic::Criterion;

#[derive(Clone, Copy, Debug)]
pub struct ProperBinormal {
    binormal: Binormal,
    /// `t` has the same likelihood ratio as `twice_vertex - t`; not finite at `b = 1`.
    twice_vertex: Dual2,
}

impl ProperBinormal {
    /// The curve for `a >= 0` and `b > 0`.
    pub fn new(a: f64, b: f64) -> Self {
        let [a_dual, b_dual, _] = Dual2::variables([a, b, 0.0]);
        // 2b / (b^2 - 1) = 1 / (b - 1) + 1 / (b + 1)
        let powers = |n| (b - 1.0).powi(n) + (b + 1.0).powi(n);
        let twice_vertex =
            a_dual * b_dual.apply_chain_rule([powers(-1), -powers(-2), 2.0 * powers(-3)]);
        Self { binormal: Binormal { a, b }, twice_vertex }
    }

    /// The parameters of a nearby curve whose `a` is large enough for a nonsingular information
    /// matrix, or `None` if `parameters` already satisfy that.
    ///
    /// Near `a = 0` a change of `b` cancels a change of `a` up to fourth order. The variances of
    /// AUCs and rates have finite limits there, which the new point approximates.
    pub fn move_to_interior(parameters: &[f64]) -> Option<Vec<f64>> {
        let (a, b) = (parameters[0], parameters[1]);
        // The wider class then lies 0.3 of its standard deviations from the vertex.
        let min_a = (0.3 * (1.0 - b * b).abs() / b.max(1.0)).max(0.01);
        let (old, new) = (Self::new(a, b), Self::new(min_a, b));
        let wider = if b < 1.0 { Class::Positive } else { Class::Negative };
        let boundaries = parameters[2..].iter().enumerate().map(|(index, &t)| {
            interruptible::check_iteration(index);
            let (below, above) = old.tails(wider, t);
            new.invert_tails(wider, below, above)
        });
        (a < min_a).then(|| join_parameters([min_a, b], boundaries))
    }

    /// `t` clamped to the support, and its reflection about the vertex; `None` if there is no fold.
    fn clamp_and_reflect(&self, t: f64) -> Option<(f64, f64)> {
        let vertex = 0.5 * self.twice_vertex.value;
        let t = if self.binormal.b < 1.0 { t.max(vertex) } else { t.min(vertex) };
        vertex.is_finite().then_some((t, self.twice_vertex.value - t))
    }

    /// The probabilities below and above `t`.
    fn tails(&self, class: Class, t: f64) -> (f64, f64) {
        let binormal = &self.binormal;
        let Some((t, image)) = self.clamp_and_reflect(t) else {
            return (binormal.cdf(class, t), binormal.sf(class, t));
        };
        let [low, high] = [t.min(image), t.max(image)]
            .map(|x| if class == Class::Positive { binormal.b * x - binormal.a } else { x });
        let (inside, outside) =
            (normal::interval_probability(low, high), normal::cdf(low) + normal::sf(high));
        if binormal.b < 1.0 { (inside, outside) } else { (outside, inside) }
    }
}

impl BoundaryModel for ProperBinormal {
    fn from_parameters([a, b]: [f64; 2]) -> Self {
        Self::new(a, b)
    }

    #[inline(always)]
    fn boundary_cdf(&self, class: Class, t: f64) -> BoundaryCdf {
        let [a, b, t] = Dual2::variables([self.binormal.a, self.binormal.b, t]);
        let [direct, image] = [t, self.twice_vertex - t].map(|t| compute_deviate(class, [a, b, t]));
        BoundaryCdf::folded(direct, image, b.value < 1.0)
    }
}

impl Family for ProperBinormal {
    fn invert_tails(&self, class: Class, below: f64, above: f64) -> f64 {
        let unfolded = self.binormal.invert_tails(class, below, above);
        let Some((near, _)) =
            self.clamp_and_reflect(unfolded).filter(|_| below > 0.0 && above > 0.0)
        else {
            return self.clamp_and_reflect(unfolded).map_or(unfolded, |(end, _)| end);
        };
        // Folding adds to the outer tail, and at most doubles it.
        let far = if self.binormal.b < 1.0 {
            self.binormal.invert_tails(class, below + 0.5 * above, 0.5 * above)
        } else {
            self.binormal.invert_tails(class, 0.5 * below, above + 0.5 * below)
        };
        let residual = |t| {
            let tails = self.tails(class, t);
            if below < above { tails.0 - below } else { above - tails.1 }
        };
        match (residual(near), residual(far)) {
            (from, to) if from * to < 0.0 => roots::find_root(residual, near, far, 1e-15),
            (from, to) if from.abs() <= to.abs() => near,
            _ => far,
        }
    }
}

impl Model for ProperBinormal {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        self.tails(class, t).0
    }

    fn sf(&self, class: Class, t: f64) -> f64 {
        self.tails(class, t).1
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        let density = |x| self.binormal.pdf(class, x);
        self.clamp_and_reflect(t)
            .map_or(density(t), |(x, image)| f64::from(x == t) * (density(x) + density(image)))
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        self.invert_tails(class, p, 1.0 - p)
    }

    fn breakpoints(&self) -> Vec<f64> {
        let folded = |t| self.clamp_and_reflect(t).map_or(t, |(t, _)| t);
        self.binormal.breakpoints().into_iter().map(folded).collect()
    }

    fn find_optimum(&self, criterion: Criterion) -> Option<f64> {
        match criterion {
            // Folding does not change the likelihood ratio, which locates this optimum.
            Criterion::Youden { .. } => self.binormal.find_optimum(criterion),
            _ => maximize_criterion(self, criterion),
        }
    }

    fn compute_auc(&self) -> f64 {
        let Binormal { a, b } = self.binormal;
        let correction = BivariateNormal::new((-2.0 * b / (1.0 + b * b)).max(f64::EPSILON - 1.0));
        self.binormal.compute_auc()
            + 2.0 * f64::from(b != 1.0) * correction.sf(a / b.hypot(1.0), 0.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::statistic::{Axis, Curve};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 60, ..Default::default() })]

        #[test]
        fn test_proper_curve_concave_with_closed_form_auc(a in -0.5..3.0f64, log_b in -2.0..2.0f64) {
            let curve = ProperBinormal::new(a.max(0.0), log_b.exp());
            for along in [Axis::Specificity, Axis::Sensitivity] {
                prop_assert!((curve.partial_auc(along, 0.0, 1.0) - curve.auc()).abs() < 1e-11);
            }
            let specificities: Vec<_> = (0..=50).map(|i| f64::from(i) / 50.0).collect();
            let mut sensitivities = [0.0; 51];
            curve.rates_at(Axis::Specificity, &specificities, &mut sensitivities);
            prop_assert!(sensitivities.array_windows().all(|[left, middle, right]| left + right <= 2.0 * middle + 1e-12));
        }
    }
}
