use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::bordered::BorderedSystem;
use super::family::Family;
use super::likelihood::Likelihood;
use super::*;
use crate::Result;
use crate::estimators::smooth::Binormal;

fn fit(table: &Table, proper: bool) -> Result<Fit> {
    Ok(OrdinalEstimator { proper }.fit(table.clone())?)
}

/// Counts of which many are zero and a few are large.
fn counts(size: usize) -> impl Strategy<Value = Vec<f64>> {
    let count = prop_oneof![4 => 0..1, 4 => 1..4, 3 => 1..60, 1 => 1..20_000];
    prop::collection::vec(count.prop_map(f64::from), size)
}

fn tables() -> impl Strategy<Value = Table> {
    (3..9usize)
        .prop_flat_map(|size| [counts(size), counts(size)])
        .prop_map(|[n, p]| Table::new(&n, &p))
}

/// The largest relative error of the score and observed information against finite differences.
fn derivative_error<F: Family>(a: f64, b: f64) -> f64 {
    let table = Table::new(&[30., 19., 0., 2., 1.], &[5., 6., 5., 0., 22.]);
    let point = [vec![a, b], F::from_parameters([a, b]).guess_boundaries(&table)].concat();
    let evaluate_shifted = |k: usize, shift: f64| {
        let (mut point, mut system) = (point.clone(), BorderedSystem::default());
        point[k] += shift;
        let value =
            Likelihood::new(&table, Information::Observed).evaluate::<F>(&point, &mut system);
        let scores = system.score.iter().copied().chain(system.rows.iter().map(|row| row.score));
        (value, scores.collect::<Vec<_>>(), system)
    };
    let (_, score, system) = evaluate_shifted(0, 0.0);
    let relative_error =
        |numeric: f64, exact: f64| (numeric / 2e-6 - exact).abs() / (1.0 + exact.abs());
    let column = |k| {
        let (up, down) = (evaluate_shifted(k, 1e-6), evaluate_shifted(k, -1e-6));
        let information = system.lower_triangle();
        let errors =
            (k..point.len()).map(|i| relative_error(down.1[i] - up.1[i], information[(i, k)]));
        errors.fold(relative_error(up.0 - down.0, score[k]), f64::max)
    };
    (0..point.len()).map(column).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..Default::default() })]

    #[test]
    fn test_derivatives_match_finite_differences(a in 0.1..2.5, b in 0.3..2.5) {
        prop_assert!(derivative_error::<Binormal>(a, b) < 1e-5);
        prop_assert!(derivative_error::<ProperBinormal>(a, b) < 1e-5);
    }

    #[test]
    fn test_fit_symmetric_under_class_swap(table in tables(), proper: bool) {
        prop_assume!(table.check_identifiable(proper).is_ok());
        let (original, mirrored_fit) = (fit(&table, proper)?, fit(&table.mirrored(), proper)?);
        prop_assert!((original.log_likelihood - mirrored_fit.log_likelihood).abs() < 1e-6);
        prop_assert!(proper || (original.parameters[1] * mirrored_fit.parameters[1] - 1.0).abs() < 1e-6);
    }

    #[test]
    fn test_covariance_matches_corner_of_dense_inverse(table in tables()) {
        prop_assume!(table.check_identifiable(false).is_ok());
        let fit = fit(&table, false)?;
        for kind in [Information::Expected, Information::Observed] {
            let corner = fit.compute_covariance(kind)?.covariance;
            let full = fit.compute_full_covariance(kind)?;
            prop_assert!((full.fixed_view::<2, 2>(0, 0) - corner).norm() < 1e-6 * corner.norm());
        }
    }
}

#[test]
fn test_paired_fit_equals_marginal_fits_for_independent_tests() {
    // Outer products make the two ratings independent within each class.
    let first = [[33., 6., 6., 11., 2.], [3., 2., 2., 11., 33.]];
    let second = [[5., 3., 1.], [1., 2., 6.]];
    let tables = [0, 1].map(|c| DMatrix::from_fn(5, 3, |i, j| first[c][i] * second[c][j]));
    let paired = PairedFit::new(&tables, Information::Expected).unwrap();
    // Hanley & McNeil's CT ratings, as fitted with SciPy.
    assert!((paired.parameters[0] - 1.656_782).abs() < 1e-6);
    assert!((paired.parameters[1] - 0.713_002).abs() < 1e-6);
    assert!(paired.parameters[4..6].iter().all(|r| r.abs() < 1e-8));
}
