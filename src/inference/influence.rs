//! The sampling error of any estimate from its influence values, with the classes as strata.
//!
//! To first order, the error of an estimate is the sum over subjects of their *influence values*.
//! These include the sampling weight, and are zero for a subject that the estimate does not use.
//! They are not centred here: if they do not sum to zero within a stratum, the variance includes
//! the variation of that stratum's size. [`super::strata`] handles other strata than the classes.

use std::borrow::Cow;

use super::variance::{
    add_cluster_covariance, compute_acceleration, compute_bessel_factor,
    compute_stratified_variance,
};
use crate::data::{Design, SamplingUnits, compute_size_factor};

/// The input of the intervals of one AUC, or of another estimate on a scale from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AucVariance {
    /// NaN if a class has one independent unit.
    pub variance: f64,
    /// The equivalent numbers of independent, equally weighted negative and positive subjects.
    pub effective_sizes: [f64; 2],
    /// The skewness correction of a BCa interval.
    pub acceleration: f64,
    /// The default interval multiplies `effective_sizes` by these; see [`compute_size_factor`].
    pub size_factors: [f64; 2],
    /// Of the default interval; finite only for clusters.
    pub df: f64,
}

impl AucVariance {
    /// The fields of the Python record of the same name.
    pub fn to_fields(self, value: f64) -> [f64; 8] {
        let ([n0, n1], [factor0, factor1]) = (self.effective_sizes, self.size_factors);
        [value, self.variance, n0, n1, self.acceleration, factor0, factor1, self.df]
    }
}

/// Sums over the independent units of powers of their influence values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    /// Of the negative and of the positive part of each unit.
    squares: [f64; 2],
    /// Of the negative part times the positive part; only clusters have both.
    products: f64,
    cubes: f64,
}

impl Moments {
    /// For the influence values `combine(a[row], b[row])`.
    #[inline(always)]
    fn from_subjects(
        design: &Design<'_>,
        [a, b]: [&[f64]; 2],
        combine: impl Fn(f64, f64) -> f64 + Sync,
    ) -> Self {
        let [negative, positive] = design.sum_by_class(a, b, |a, b| {
            let influence = combine(a, b);
            [influence * influence, influence * influence * influence]
        });
        let cubes = negative[1] + positive[1];
        Self { squares: [negative[0], positive[0]], products: 0.0, cubes }
    }

    fn from_clusters(influences: impl Iterator<Item = [f64; 2]>) -> Self {
        influences.fold(Self::default(), |sums, [negative, positive]| Self {
            squares: [sums.squares[0] + negative * negative, sums.squares[1] + positive * positive],
            products: sums.products + negative * positive,
            cubes: sums.cubes + (negative + positive).powi(3),
        })
    }

    /// DeLong's variance, or Obuchowski's for clusters; NaN if a class has one independent unit.
    pub fn compute_variance(&self, units: &SamplingUnits<'_>) -> f64 {
        let unit_counts = units.independent().map(|class| class.count);
        let variance = compute_stratified_variance(unit_counts.into_iter().zip(self.squares));
        units.clusters.map_or(variance, |(_, cluster_count)| {
            add_cluster_covariance(variance, cluster_count, self.products)
        })
    }

    /// The leave-one-out variance of an AUC, for equal weights and no clusters.
    ///
    /// Deleting a subject from a class of `n` changes the AUC by `n / (n - 1)` times its influence.
    pub fn compute_jackknife_variance(&self, units: &SamplingUnits<'_>) -> f64 {
        let counts = units.subjects.map(|class| class.count);
        let [negative, positive] = counts.map(|count| compute_bessel_factor(count).powi(2));
        (negative * self.squares[0] + positive * self.squares[1])
            / compute_bessel_factor(counts[0] + counts[1])
    }
}

/// The influence values of one estimate.
#[derive(Clone, Debug)]
pub struct Influence<'a> {
    /// The estimate on a scale from 0 to 1, which only the effective sizes depend on.
    pub proportion: f64,
    /// The value of one subject of each row.
    pub rows: Cow<'a, [f64]>,
    /// The totals of each cluster's negative and positive subjects.
    clusters: Option<Vec<[f64; 2]>>,
}

impl<'a> Influence<'a> {
    /// `rows` has one value for each row of `design`.
    pub fn from_rows(
        design: &Design<'_>,
        rows: impl Into<Cow<'a, [f64]>>,
        proportion: f64,
    ) -> Self {
        let rows = rows.into();
        let values = &*rows;
        let clusters = design.sum_by_cluster(|row| design.count(row) * values[row]);
        Self { proportion, rows, clusters }
    }

    pub fn compute_moments(&self, design: &Design<'_>) -> Moments {
        match &self.clusters {
            Some(clusters) => Moments::from_clusters(clusters.iter().copied()),
            None => self.compute_subject_moments(design),
        }
    }

    /// The moments of this estimate minus `other`, on the same design.
    ///
    /// Subtracting unit by unit avoids the cancellation in `var + var - 2 cov` for similar markers.
    pub fn compute_difference_moments(&self, other: &Self, design: &Design<'_>) -> Moments {
        match self.clusters.as_ref().zip(other.clusters.as_ref()) {
            Some((first, second)) => Moments::from_clusters(
                first.iter().zip(second).map(|(a, b)| [a[0] - b[0], a[1] - b[1]]),
            ),
            None => Moments::from_subjects(design, [&self.rows, &other.rows], |a, b| a - b),
        }
    }

    fn compute_subject_moments(&self, design: &Design<'_>) -> Moments {
        Moments::from_subjects(design, [&self.rows, &self.rows], |influence, _| influence)
    }

    pub fn compute_variance(&self, design: &Design<'_>) -> AucVariance {
        self.compute_variance_for_units(&SamplingUnits::new(*design))
    }

    /// [`Self::compute_variance`] for a design whose units are already counted.
    pub fn compute_variance_for_units(&self, units: &SamplingUnits<'_>) -> AucVariance {
        let moments = self.compute_moments(&units.design);
        let squares = moments.squares[0] + moments.squares[1] + 2.0 * moments.products;
        let sizes = self.compute_effective_sizes(&moments, units);
        AucVariance {
            variance: moments.compute_variance(units),
            effective_sizes: sizes,
            size_factors: [0, 1].map(|class| {
                compute_size_factor(
                    sizes[class],
                    self.proportion,
                    units.unsampled_proportions[class],
                )
            }),
            df: units.compute_cluster_df(),
            acceleration: compute_acceleration(squares, moments.cubes),
        }
    }

    /// Kish's sizes over the design effect of clustering, between the numbers of clusters and rows.
    fn compute_effective_sizes(&self, moments: &Moments, units: &SamplingUnits<'_>) -> [f64; 2] {
        let Some((clusters, _)) = units.clusters else {
            return units.subjects.map(|class| class.effective);
        };
        let unclustered = self.compute_subject_moments(&units.design);
        // Only clusters with discordant pairs show the design effect, so the estimate is shrunk
        // toward the number of clusters when there are few of those.
        let min_cluster_count = clusters[0].effective.min(clusters[1].effective);
        let discordant_count = 2.0 * min_cluster_count * self.proportion.min(1.0 - self.proportion);
        [0, 1].map(|class| {
            let (clusters, subjects) = (clusters[class], units.subjects[class]);
            let design_effect =
                compute_stratified_variance([(clusters.count, moments.squares[class])])
                    / compute_stratified_variance([(subjects.count, unclustered.squares[class])]);
            let (min_size, max_size) = (clusters.effective, subjects.effective);
            let size = (max_size / design_effect).max(min_size).min(max_size);
            min_size + (size - min_size) * discordant_count / (discordant_count + 1.0)
        })
    }
}
