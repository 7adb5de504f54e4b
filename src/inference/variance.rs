//! The variance of an estimate from the sums of its squared influence values.

/// Bessel's correction `n / (n - 1)`; NaN unless there is more than one unit.
pub fn compute_bessel_factor(unit_count: f64) -> f64 {
    if unit_count > 1.0 { unit_count / (unit_count - 1.0) } else { f64::NAN }
}

/// `Σ n / (n - 1) · S` over the strata, each given as its number of independent units `n` and the
/// sum `S` of their squared influence values. With the two classes as strata, this is DeLong's
/// variance. NaN if a stratum has one unit.
pub fn compute_stratified_variance(strata: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    strata
        .into_iter()
        .map(|(unit_count, squares)| compute_bessel_factor(unit_count) * squares)
        .sum()
}

/// Adds the covariance between strata that share clusters (Obuchowski 1997). `products` is the
/// sum, over clusters and pairs of strata, of the product of the two influence totals.
pub fn add_cluster_covariance(variance: f64, cluster_count: f64, products: f64) -> f64 {
    let variance = variance + 2.0 * compute_bessel_factor(cluster_count) * products;
    if variance < 0.0 { 0.0 } else { variance }
}

/// The acceleration of a BCa interval (Efron 1987) from the sums of the squared and the cubed
/// influence values; zero if it is undefined.
pub fn compute_acceleration(squares: f64, cubes: f64) -> f64 {
    let acceleration = cubes / (6.0 * squares.powf(1.5));
    if acceleration.is_finite() { acceleration } else { 0.0 }
}
