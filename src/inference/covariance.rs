//! The joint sampling error of several estimates on the same subjects.

use super::influence::{AucVariance, Influence};
use super::strata::Strata;
use crate::data::{Design, SamplingUnits, UnitCounts};
use crate::rank::LabeledScores;
use crate::runtime::{check_interrupt, memory, parallel};
use crate::{Error, Result};

/// Elementary steps to rank one row and compute its influence.
const RANKING_COST: usize = 20;
/// With weights, equal influence values differ by rounding. A smaller variance per subject is zero.
const MIN_VARIANCE: f64 = 1e-26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarianceMethod {
    DeLong,
    /// For equal weights and no clusters.
    Jackknife,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    /// Each estimate on a scale from 0 to 1, with its sampling error.
    pub estimates: Vec<(f64, AucVariance)>,
    /// A square matrix with the variance of each estimate on the diagonal, and that of each
    /// difference off it.
    pub variances: Vec<f64>,
    /// The independent units of each stratum.
    pub units: Vec<UnitCounts>,
}

impl Covariance {
    /// For the empirical AUCs of `markers`.
    ///
    /// # Errors
    /// If a score is NaN.
    pub fn from_markers(
        design: Design<'_>,
        markers: &[LabeledScores<'_>],
        method: VarianceMethod,
    ) -> Result<Self> {
        let (units, row_weights) = (SamplingUnits::new(design), design.compute_row_weights());
        let results = map_items(markers, RANKING_COST * design.positive.len(), |&marker| {
            let influence = Influence::from_scores(&design, row_weights.as_deref(), marker)?;
            Ok((influence.compute_variance_for_units(&units), influence))
        });
        let (errors, influences): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
        Ok(Self::from_class_strata(&units, &influences, &errors, method))
    }

    /// For any estimates, from the influence of one subject of each row on each. `strata` has each
    /// row's stratum code; the default is its class.
    ///
    /// # Errors
    /// If the lengths differ, or as for [`Strata::new`].
    pub fn from_influences(
        design: Design<'_>,
        influences: &[&[f64]],
        proportions: &[f64],
        strata: Option<&[u32]>,
    ) -> Result<Self> {
        let row_count = design.positive.len();
        Error::check_length("proportions", proportions.len(), influences.len())?;
        for rows in influences {
            Error::check_length("an array of influence values", rows.len(), row_count)?;
        }
        let units = SamplingUnits::new(design);
        let inputs = memory::collect(influences.iter().zip(proportions));
        let results = map_items(&inputs, 2 * row_count, |&(&rows, &proportion)| {
            let influence = Influence::from_rows(&design, rows, proportion);
            (influence.compute_variance_for_units(&units), influence)
        });
        let (mut errors, influences): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let Some(codes) = strata else {
            return Ok(Self::from_class_strata(
                &units,
                &influences,
                &errors,
                VarianceMethod::DeLong,
            ));
        };

        let strata = Strata::new(design, codes)?;
        for (error, influence) in errors.iter_mut().zip(&influences) {
            error.variance = strata.compute_variance(|row| influence.rows[row]);
        }
        let covariance = Self::from_entries(&units, &influences, &errors, |i, j| {
            let (first, second) = (&*influences[i].rows, &*influences[j].rows);
            if i == j {
                errors[i].variance
            } else {
                strata.compute_variance(|row| first[row] - second[row])
            }
        });
        Ok(Self { units: strata.units, ..covariance })
    }

    fn from_class_strata(
        units: &SamplingUnits<'_>,
        influences: &[Influence<'_>],
        errors: &[AucVariance],
        method: VarianceMethod,
    ) -> Self {
        Self::from_entries(units, influences, errors, |i, j| {
            let moments = match method {
                VarianceMethod::DeLong if i == j => return errors[i].variance,
                VarianceMethod::Jackknife if i == j => influences[i].compute_moments(&units.design),
                _ => influences[i].compute_difference_moments(&influences[j], &units.design),
            };
            match method {
                VarianceMethod::DeLong => moments.compute_variance(units),
                VarianceMethod::Jackknife => moments.compute_jackknife_variance(units),
            }
        })
    }

    /// Fills the matrix from `compute_entry(i, j)` for `j <= i`.
    fn from_entries(
        units: &SamplingUnits<'_>,
        influences: &[Influence<'_>],
        errors: &[AucVariance],
        compute_entry: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        let subject_count = units.subjects[0].effective + units.subjects[1].effective;
        let flush_to_zero =
            |variance: f64| if variance * subject_count < MIN_VARIANCE { 0.0 } else { variance };
        let size = influences.len();
        let mut variances = memory::allocate_zeroed(size * size);
        let off_diagonal = memory::collect((0..size).flat_map(|i| (0..i).map(move |j| (i, j))));
        let diagonal = memory::collect((0..size).map(|i| (i, i)));
        // The diagonal is usually known already, so it must not count as parallel work.
        let values =
            map_items(&off_diagonal, units.design.positive.len(), |&(i, j)| compute_entry(i, j));
        let values = values.into_iter().chain((0..size).map(|i| compute_entry(i, i)));
        for (&(i, j), value) in off_diagonal.iter().chain(&diagonal).zip(values) {
            variances[i * size + j] = flush_to_zero(value);
            variances[j * size + i] = flush_to_zero(value);
        }
        let estimates = influences.iter().zip(errors).map(|(influence, &error)| {
            (influence.proportion, AucVariance { variance: flush_to_zero(error.variance), ..error })
        });
        Self { estimates: memory::collect(estimates), variances, units: units.independent().into() }
    }
}

/// Maps items of `item_cost` steps each, whose own work is parallel if it is large.
fn map_items<T: Sync, R: Send>(
    items: &[T],
    item_cost: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if 2 * items.len() > parallel::get_thread_count() {
        return parallel::map(items, item_cost * items.len(), work);
    }
    // With more threads than items, it is faster to parallelise within each item.
    memory::collect(items.iter().inspect(|_| check_interrupt()).map(work))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rank::{Direction, Scores};

    fn compute_naive_auc(rows: &[(bool, f64)]) -> f64 {
        let class = |label| rows.iter().filter(move |row| row.0 == label).map(|row| row.1);
        let credit = |high: f64, low: f64| f64::from(high > low) + 0.5 * f64::from(high == low);
        let concordant: f64 =
            class(true).flat_map(|p| class(false).map(move |n| credit(p, n))).sum();
        concordant / (class(true).count() * class(false).count()) as f64
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn jackknife_variance_matches_leave_one_out(
            rows in prop::collection::vec((any::<bool>(), 0..6u8, 0..40u8), 4..40),
        ) {
            let n = rows.len();
            let positive: Vec<u8> =
                (0..n).map(|i| u8::from(if i < 4 { i < 2 } else { rows[i].0 })).collect();
            let (a, b): (Vec<u8>, Vec<u8>) = rows.iter().map(|row| (row.1, row.2)).unzip();
            let compute_auc_without = |scores: &[u8], deleted: usize| {
                let kept = (0..n).filter(|&i| i != deleted);
                compute_naive_auc(&kept.map(|i| (positive[i] != 0, scores[i].into())).collect::<Vec<_>>())
            };
            let differences: Vec<f64> = (0..n).map(|row| compute_auc_without(&a, row) - compute_auc_without(&b, row)).collect();
            let mean = differences.iter().sum::<f64>() / n as f64;
            let squares: f64 = differences.iter().map(|value| (value - mean).powi(2)).sum();

            let design = Design { positive: &positive, counts: None, weights: None, clusters: None };
            let markers =
                [&a, &b].map(|s| LabeledScores::new(&positive, Scores::U8(s), Direction::Higher).unwrap());
            let covariance = Covariance::from_markers(design, &markers, VarianceMethod::Jackknife).unwrap();
            prop_assert!((covariance.variances[1] - squares * (n - 1) as f64 / n as f64).abs() < 1e-13);
        }
    }
}
