use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::bins::horner;
use super::*;
use crate::numeric::normal;

/// Ascending values from a Cauchy distribution, with counts.
fn cauchy_samples() -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    prop::collection::vec((-1.57..1.57f64, 1..4), 1..300).prop_map(|mut rows| {
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        rows.into_iter().map(|(angle, count)| (angle.tan(), f64::from(count))).unzip()
    })
}

fn normal_derivative(order: usize, u: f64) -> f64 {
    match order {
        0 => normal::cdf(u),
        1 => normal::pdf(u),
        2 => -u * normal::pdf(u),
        _ => (u.powi(4) - 6.0 * u * u + 3.0) * normal::pdf(u),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 40, ..Default::default() })]

    #[test]
    fn test_gaussian_sums_match_direct_sums((values, counts) in cauchy_samples(), log_h in -5.0..3.0f64) {
        let (h, n) = (log_h.exp(), counts.iter().sum::<f64>());
        let sums = GaussianSums::new(&values, &counts, h);
        for (order, tolerance) in [(0, 1e-12), (1, 1e-11), (2, 1e-11), (5, 2e-9)] {
            let mut pairs = 0.0;
            for ((&t, count), at_point) in values.iter().zip(&counts).zip(sums.sum_at_points(order, &values)) {
                let terms = values.iter().zip(&counts);
                let expected: f64 = terms.map(|(x, m)| m * normal_derivative(order, (t - x) / h)).sum();
                prop_assert!((sums.sum(order, t) - expected).abs() < tolerance * n);
                prop_assert!((at_point - expected).abs() < tolerance * n);
                pairs += count * expected;
            }
            prop_assert!((sums.pair_sum(order, &sums) - pairs).abs() < tolerance * n * n);
        }
    }

    #[test]
    fn test_polynomial_sums_match_direct_sums((values, counts) in cauchy_samples(), log_h in -5.0..3.0f64) {
        let (h, polynomial) = (log_h.exp(), [0.5, 1.0, -2.0, 0.3, 1.0, -1.0, 0.2, 0.7]);
        let sums = PolynomialSums::new(&values, &counts, h);
        for t in values.iter().map(|x| x + 0.37 * h) {
            let terms = || values.iter().zip(&counts).map(|(x, m)| ((t - x) / h, m));
            let count_below: f64 = terms().filter(|(u, _)| *u >= 1.0).map(|(_, m)| m).sum();
            let inside = terms().filter(|(u, _)| u.abs() < 1.0);
            let window_sum: f64 = inside.map(|(u, m)| m * horner(&polynomial, u)).sum();
            let actual = sums.sum(&values, &counts, &polynomial, t);
            prop_assert!(actual.0 == count_below && (actual.1 - window_sum).abs() < 1e-10);
        }
    }
}

#[test]
fn test_kernel_constants_match_integrals() {
    for kernel in [Kernel::Epanechnikov, Kernel::Biweight, Kernel::Triweight] {
        let [cdf, pdf] = [0, 1].map(|order| kernel.polynomial(order).unwrap());
        let integral = |f: &dyn Fn(f64) -> f64| -> f64 {
            let midpoints = (-5000..5000).map(|i| (f64::from(i) + 0.5) / 5000.0);
            midpoints.map(|u| f(u) * horner(&pdf, u) / 5000.0).sum()
        };
        assert!((horner(&cdf, 1.0) - 1.0).abs() < 1e-15);
        assert!((integral(&|u| u * u) - kernel.variance()).abs() < 1e-7);
        assert!(
            (integral(&|u| 2.0 * u * horner(&cdf, u)) - kernel.variance_reduction()).abs() < 1e-7
        );
    }
}
