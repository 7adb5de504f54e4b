//! The binormal curve, ROC(p) = Phi(a + b Phi^-1(p)).

use super::{Class, Model, maximize_criterion};
use crate::numeric::normal;
use crate::statistic::Criterion;

/// Latent values are N(0, 1) in the negative class and N(a/b, 1/b^2) in the positive; `b > 0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binormal {
    pub a: f64,
    pub b: f64,
}

impl Binormal {
    /// The class's normal deviate is `slope * t - offset`.
    fn deviate_coefficients(self, class: Class) -> (f64, f64) {
        match class {
            Class::Negative => (1.0, 0.0),
            Class::Positive => (self.b, self.a),
        }
    }
}

impl Model for Binormal {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        let (slope, offset) = self.deviate_coefficients(class);
        normal::cdf(slope * t - offset)
    }

    fn sf(&self, class: Class, t: f64) -> f64 {
        let (slope, offset) = self.deviate_coefficients(class);
        normal::sf(slope * t - offset)
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        let (slope, offset) = self.deviate_coefficients(class);
        slope * normal::pdf(slope * t - offset)
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        let (slope, offset) = self.deviate_coefficients(class);
        (normal::quantile(p) + offset) / slope
    }

    fn breakpoints(&self) -> Vec<f64> {
        (-8..=8).map(f64::from).flat_map(|z| [z, (z + self.a) / self.b]).collect()
    }

    fn compute_auc(&self) -> f64 {
        normal::cdf(self.a / self.b.hypot(1.0))
    }

    fn find_optimum(&self, criterion: Criterion) -> Option<f64> {
        let Criterion::Youden { sensitivity_weight: w } = criterion else {
            return maximize_criterion(self, criterion);
        };
        // The weighted densities cross where (b^2 - 1) t^2 - 2 a b t + a^2 - 2 L = 0.
        let Self { a, b } = *self;
        let (twice_log_ratio, quadratic_coefficient) =
            (2.0 * (b * (w / (1.0 - w))).ln(), (b - 1.0) * (b + 1.0));
        if a == 0.0 && quadratic_coefficient == 0.0 {
            return Some(0.0);
        }
        // Use the form of the quadratic root that has no cancellation.
        let root = (a * a + twice_log_ratio * quadratic_coefficient).sqrt();
        let t = if a > 0.0 {
            (a * a - twice_log_ratio) / (a * b + root)
        } else {
            (a * b - root) / quadratic_coefficient
        };
        t.is_finite().then_some(t)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::statistic::{Axis, Curve};

    /// The same distributions without the closed forms.
    struct Generic(Binormal);

    impl Model for Generic {
        fn cdf(&self, class: Class, t: f64) -> f64 {
            self.0.cdf(class, t)
        }

        fn pdf(&self, class: Class, t: f64) -> f64 {
            self.0.pdf(class, t)
        }

        fn quantile(&self, class: Class, p: f64) -> f64 {
            self.0.quantile(class, p)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..Default::default() })]

        #[test]
        fn test_auc_quadrature_matches_closed_form(a in -4.0..6.0, log_b in -3.0..3.0f64, split in 0.0..1.0) {
            let model = Binormal { a, b: log_b.exp() };
            prop_assert!((Generic(model).auc() - model.auc()).abs() < 1e-12);
            for along in [Axis::Specificity, Axis::Sensitivity] {
                let sum = model.partial_auc(along, 0.0, split) + model.partial_auc(along, split, 1.0);
                prop_assert!((sum - model.auc()).abs() < 1e-12);
            }
        }

        #[test]
        fn test_cutpoint_beats_grid_search(a in -3.0..5.0, log_b in -2.0..2.0f64, w in 0.05..0.95) {
            let model = Binormal { a, b: log_b.exp() };
            for criterion in [
                Criterion::Youden { sensitivity_weight: w },
                Criterion::Closest,
                Criterion::Symmetry,
                Criterion::Maximin,
                Criterion::Product,
                Criterion::MinSensitivity(w),
                Criterion::MinSpecificity(w),
            ] {
                let objective = |t| criterion.compute_objective(normal::cdf(a - model.b * t), normal::cdf(t));
                let grid = (-1000..1000).map(|i| objective(f64::from(i) / 100.0));
                let grid_maximum = grid.fold(f64::MIN, f64::max);
                for point in [model.cutpoint(criterion), Generic(model).cutpoint(criterion)] {
                    prop_assert!(criterion.compute_objective(point.sensitivity, point.specificity) > grid_maximum - 1e-11);
                    prop_assert!((normal::cdf(point.threshold) - point.specificity).abs() < 1e-12);
                }
            }
        }
    }

    #[test]
    fn test_cutpoint_tends_to_midpoint_for_equal_variances() {
        for b in [1.0, 1.0 + 1e-15, 1.0 - 1e-13] {
            let point = Binormal { a: 1.5, b }.cutpoint(Criterion::YOUDEN);
            assert!((point.threshold - 0.75).abs() < 1e-12);
        }
    }

    #[test]
    fn test_cutpoint_infinite_for_reversed_marker() {
        let point = Binormal { a: -1.0, b: 1.0 }.cutpoint(Criterion::YOUDEN);
        assert_eq!(
            (point.threshold, point.sensitivity, point.specificity),
            (f64::INFINITY, 0.0, 1.0)
        );
    }
}
