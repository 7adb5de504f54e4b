//! A fitted curve with its boundaries: covariance, goodness of fit and cut-points.

use nalgebra::{DMatrix, Matrix2};

use super::bordered::BorderedSystem;
use super::family::Family;
use super::likelihood::{Information, Likelihood};
use super::proper::ProperBinormal;
use super::table::{MAX_CATEGORIES, Table};
use super::{profile, search};
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::empirical::EmpiricalEstimator;
use crate::estimators::smooth::{Binormal, Class};
use crate::estimators::{Estimator, ModelError, interruptible};
use crate::runtime::memory;
use crate::statistic::Statistic;

/// The maximum number of boundaries for which the dense covariance matrix is formed.
const MAX_DENSE_BOUNDARIES: usize = 1000;
/// Continuous scores are pooled into at most this many groups for the test of fit.
const MAX_TEST_GROUPS: usize = 8;

/// Calls a function that is generic in the [`Family`] with the one that `proper` selects.
macro_rules! dispatch_family {
    ($proper:expr, $($name:ident)::+($($argument:expr),*)) => {
        if $proper {
            $($name)::+::<ProperBinormal>($($argument),*)
        } else {
            $($name)::+::<Binormal>($($argument),*)
        }
    };
}

/// The maximum-likelihood estimator of the conventional or the proper binormal model.
#[derive(Clone, Copy, Debug)]
pub struct OrdinalEstimator {
    pub proper: bool,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub estimator: OrdinalEstimator,
    /// The occupied categories; for continuous scores, their runs.
    pub table: Table,
    /// `[a, b, boundaries...]`.
    pub parameters: Vec<f64>,
    pub log_likelihood: f64,
    is_continuous: bool,
}

/// The covariance of (a, b), and the point at which the information was evaluated.
#[derive(Clone, Copy, Debug)]
pub struct ParameterCovariance {
    pub evaluation_point: [f64; 2],
    pub covariance: Matrix2<f64>,
}

/// Pearson's chi-square.
#[derive(Clone, Copy, Debug)]
pub struct GoodnessOfFit {
    pub statistic: f64,
    pub df: usize,
    pub min_expected_count: f64,
}

impl OrdinalEstimator {
    /// Fits the model to the occupied categories of a sample.
    ///
    /// # Errors
    /// If the likelihood has no finite maximum or the search does not converge.
    pub fn fit(self, categories: Table) -> std::result::Result<Fit, ModelError> {
        categories.check_identifiable(self.proper)?;
        let runs = categories.merge_runs();
        let result = if self.proper {
            profile::find_maxima(&runs).swap_remove(0)
        } else {
            search::fit_binormal(&runs)
        };
        if !result.converged {
            return Err(ModelError::NotConverged);
        }
        let mut fit = Fit {
            estimator: self,
            table: runs,
            parameters: result.parameters,
            log_likelihood: result.log_likelihood,
            is_continuous: categories.category_count() > MAX_CATEGORIES,
        };
        if !fit.is_continuous && fit.table.category_count() < categories.category_count() {
            fit.parameters = fit.refine_parameters(&categories);
            fit.table = categories;
            fit.log_likelihood = fit.evaluate(&fit.parameters, Information::Observed).0;
        }
        Ok(fit)
    }
}

impl Estimator for OrdinalEstimator {
    /// A cut-point is the best boundary between categories, by the fitted rates.
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        let categories = Table::new(sample.negative, sample.positive);
        let is_cutpoint = matches!(statistic, Statistic::Cutpoint(_));
        if is_cutpoint && categories.check_identifiable(self.proper).is_err() {
            // As a fit approaches a degenerate limit, its rates tend to the empirical rates.
            return EmpiricalEstimator.evaluate(sample, statistic, out);
        }
        let fit = self.fit(categories)?;
        if is_cutpoint {
            let [negative, positive] = &fit.compute_expected_counts(sample);
            return EmpiricalEstimator.evaluate(
                RankedSample { negative, positive, ..sample },
                statistic,
                out,
            );
        }
        dispatch_family!(self.proper, evaluate_family(&fit.parameters, statistic, out));
        Ok(())
    }

    fn is_invariant_to_merging_runs(&self, statistic: &Statistic) -> bool {
        !matches!(statistic, Statistic::Cutpoint(_))
    }
}

impl Fit {
    /// The parameters with a boundary between all adjacent `categories`, even within runs.
    fn refine_parameters(&self, categories: &Table) -> Vec<f64> {
        dispatch_family!(
            self.estimator.proper,
            search::refine_parameters(&self.table, &self.parameters, categories)
        )
    }

    fn evaluate(&self, parameters: &[f64], information: Information) -> (f64, BorderedSystem) {
        let (likelihood, mut system) =
            (Likelihood::new(&self.table, information), BorderedSystem::default());
        let proper = self.estimator.proper;
        (
            dispatch_family!(proper, Likelihood::evaluate(&likelihood, parameters, &mut system)),
            system,
        )
    }

    /// The (a, b) at which the information is evaluated, the kind that is used, and the matrix.
    fn compute_information(&self, kind: Information) -> ([f64; 2], Information, BorderedSystem) {
        let interior = self
            .estimator
            .proper
            .then(|| ProperBinormal::move_to_interior(&self.parameters))
            .flatten();
        // Away from the maximum the observed information need not be positive definite.
        let (point, kind) = match &interior {
            Some(interior) => (interior, Information::Expected),
            None => (&self.parameters, kind),
        };
        let (_, mut system) = self.evaluate(point, kind);
        // For extreme b a proper curve depends on only one combination of a and b, up to rounding
        // error, so add a small ridge.
        system.corner.m11 *= 1.0 + 1e-9 * f64::from(self.estimator.proper);
        ([point[0], point[1]], kind, system)
    }

    /// # Errors
    /// If the information is singular.
    pub fn compute_covariance(&self, kind: Information) -> Result<ParameterCovariance> {
        let (evaluation_point, kind, information) = self.compute_information(kind);
        Ok(ParameterCovariance {
            evaluation_point,
            covariance: information
                .invert_corner()
                .ok_or(ModelError::SingularInformation { kind })?,
        })
    }

    /// The covariance of a, b and the boundaries.
    ///
    /// # Errors
    /// If there are too many boundaries, or the information is singular.
    pub fn compute_full_covariance(&self, kind: Information) -> Result<DMatrix<f64>> {
        let boundary_count = self.table.category_count() - 1;
        if boundary_count > MAX_DENSE_BOUNDARIES {
            return Err(ModelError::TooManyBoundaries {
                boundary_count,
                limit: MAX_DENSE_BOUNDARIES,
            }
            .into());
        }
        let (_, kind, information) = self.compute_information(kind);
        Ok(information.invert().ok_or(ModelError::SingularInformation { kind })?)
    }

    /// Compares the counts of the `sample` that was fitted with the fitted ones. Continuous scores
    /// are pooled and fitted again.
    ///
    /// # Errors
    /// If the pooled scores have no fit.
    pub fn test_goodness_of_fit(&self, sample: RankedSample<'_>) -> Result<GoodnessOfFit> {
        if !self.is_continuous {
            return Ok(self.compute_pearson_test());
        }
        let pooled =
            Table::new(sample.negative, sample.positive).group_by_quantiles(MAX_TEST_GROUPS);
        Ok(self.estimator.fit(pooled)?.compute_pearson_test())
    }

    fn compute_pearson_test(&self) -> GoodnessOfFit {
        let (mut statistic, mut min_expected_count) = (0.0, f64::INFINITY);
        for (class, total) in Class::BOTH.into_iter().zip(self.table.totals()) {
            let probabilities = dispatch_family!(
                self.estimator.proper,
                compute_category_probabilities(&self.parameters, class)
            );
            for (counts, probability) in self.table.counts.iter().zip(probabilities) {
                let (count, expected) = (counts[class as usize], total * probability);
                statistic +=
                    if count > 0.0 { (count - expected).powi(2) / expected } else { expected };
                min_expected_count = min_expected_count.min(expected);
            }
        }
        // At the proper model's bound a = 0, a is fixed; on the chance line b is fixed too.
        let is_on_boundary = self.estimator.proper && self.parameters[0] == 0.0;
        let fixed_count =
            usize::from(is_on_boundary) + usize::from(is_on_boundary && self.parameters[1] == 1.0);
        GoodnessOfFit {
            statistic,
            df: self.table.category_count() - 3 + fixed_count,
            min_expected_count,
        }
    }

    /// The expected count of each class at each score of the `sample` that was fitted.
    pub fn compute_expected_counts(&self, sample: RankedSample<'_>) -> [Vec<f64>; 2] {
        let categories = Table::new(sample.negative, sample.positive);
        let (parameters, totals) = (self.refine_parameters(&categories), categories.totals());
        Class::BOTH.map(|class| {
            let probabilities = dispatch_family!(
                self.estimator.proper,
                compute_category_probabilities(&parameters, class)
            );
            let mut expected = memory::allocate_zeroed(sample.values.len());
            for (&score_index, probability) in categories.last_indices.iter().zip(probabilities) {
                expected[score_index] = totals[class as usize] * probability;
            }
            expected
        })
    }
}

fn compute_category_probabilities<F: Family>(parameters: &[f64], class: Class) -> Vec<f64> {
    let (curve, boundaries) =
        (F::from_parameters([parameters[0], parameters[1]]), &parameters[2..]);
    let mut lower = curve.lower_cdf(class, boundaries, 0);
    let probability = |k| {
        interruptible::check_iteration(k);
        let upper = curve.lower_cdf(class, boundaries, k + 1);
        std::mem::replace(&mut lower, upper).interval_to(&upper).probability().max(0.0)
    };
    memory::collect((0..boundaries.len() + 1).map(probability))
}

fn evaluate_family<F: Family>(parameters: &[f64], statistic: &Statistic, out: &mut [f64]) {
    statistic.evaluate(&F::from_parameters([parameters[0], parameters[1]]), out);
}
