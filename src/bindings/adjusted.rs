//! Bindings of [`crate::estimators::adjusted`] and of the regression of ratings.

use pyo3::prelude::*;

use super::convert::{PyDesign, Slice};
use super::regression::PyDesignMatrix;
use crate::estimators::ordinal::{MAX_REGRESSION_SIZE, RatingRegression};
use crate::regression::{DesignMatrix, Standardization};
use crate::{Error, Result};

/// From `rocwise._curves.covariate_rows.CovariateRows`.
#[derive(FromPyObject)]
struct PyCovariateRows<'py> {
    design: PyDesign<'py>,
    columns: PyDesignMatrix<'py>,
    scores: Slice<'py>,
    resolution: f64,
}

/// From `rocwise._regression.ordinal.Ratings`.
#[derive(FromPyObject)]
struct PyRatings<'py> {
    design: PyDesign<'py>,
    columns: PyDesignMatrix<'py>,
    categories: Slice<'py, u32>,
    /// The ascending value of each category.
    values: Slice<'py>,
    centers: Vec<f64>,
    scales: Vec<f64>,
}

impl PyRatings<'_> {
    fn to_standardization(&self) -> Standardization {
        Standardization { centers: self.centers.clone(), scales: self.scales.clone() }
    }

    fn as_regression<'a>(
        &'a self,
        matrix: &'a DesignMatrix<'a>,
        standardization: &'a Standardization,
    ) -> Result<RatingRegression<'a>> {
        let (positive, categories) = (self.design.as_design()?.positive, &*self.categories);
        let category_count = self.values.len();
        Error::check_length("categories", categories.len(), positive.len())?;
        Error::check_length("columns", matrix.row_count(), positive.len())?;
        if category_count.max(matrix.column_count()) > MAX_REGRESSION_SIZE {
            return Err(Error::Precondition("the ordinal regression has too many parameters"));
        }
        Ok(RatingRegression { positive, categories, category_count, matrix, standardization })
    }
}

/// The parameters, the log likelihood and the covariance; or the column that prevents a fit.
#[derive(IntoPyObject)]
enum PyRatingResult {
    Fit((Vec<f64>, f64, Vec<f64>)),
    Failure(Option<usize>),
}

#[pymodule]
pub mod adjusted {
    use numpy::{IntoPyArray, PyArray2};
    use pyo3::prelude::*;

    use super::{PyCovariateRows, PyDesignMatrix, PyRatingResult, PyRatings};
    use crate::Error;
    use crate::bindings::convert::{Array, PyRankedSample, PyResampling, Slice};
    use crate::bindings::runtime::{run_interruptible, run_with_progress, run_without_gil};
    use crate::estimators::adjusted::{self, NormalReferenceCurve, RefitEstimator, RefitModel};
    use crate::inference::bootstrap::{Stratification, bootstrap_rows};
    use crate::runtime::memory;
    use crate::statistic::Statistic;

    #[pymodule_export]
    const MAX_ORDINAL_SIZE: usize = super::MAX_REGRESSION_SIZE;

    #[pyfunction]
    fn compute_residuals<'py>(
        py: Python<'py>,
        scores: Slice<'_>,
        fitted: Slice<'_>,
        resolution: f64,
    ) -> PyResult<Array<'py>> {
        let (scores, fitted) = (&*scores, &*fitted);
        Error::check_length("fitted", fitted.len(), scores.len())?;
        let residuals = run_without_gil(py, scores.len(), || {
            let mut residuals = memory::copy_slice(fitted);
            adjusted::convert_to_residuals(&mut residuals, scores, resolution);
            residuals
        })?;
        Ok(residuals.into_pyarray(py))
    }

    #[pyfunction]
    fn compute_shift_gradient<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        sd: f64,
        size: f64,
        placement_range: [f64; 2],
    ) -> PyResult<Array<'py>> {
        let rows =
            ranked.get_rows()?.ok_or(Error::Precondition("the sample must keep its rows"))?;
        let sample = ranked.as_sample();
        let gradient = run_without_gil(py, 10 * rows.1.len(), || {
            adjusted::compute_shift_gradient(sample, rows, [sd, size], placement_range)
        })?;
        Ok(gradient.into_pyarray(py))
    }

    /// The `values`, `negative` and `positive` of a [`NormalReferenceCurve`].
    #[pyfunction]
    fn build_normal_steps<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        sd: f64,
        resolution: f64,
    ) -> PyResult<[Array<'py>; 3]> {
        let sample = ranked.as_sample();
        let curve = run_without_gil(py, 20 * sample.values.len(), || {
            NormalReferenceCurve::new(sample, sd, resolution)
        })?;
        Ok([curve.values, curve.negative, curve.positive].map(|values| values.into_pyarray(py)))
    }

    #[pyfunction]
    fn evaluate_normal_reference<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        sd: f64,
        resolution: f64,
        statistic: Statistic,
    ) -> PyResult<Array<'py>> {
        let sample = ranked.as_sample();
        let values = run_without_gil(py, 20 * sample.values.len(), || {
            let mut out = memory::allocate_zeroed(statistic.output_len());
            statistic.evaluate(&NormalReferenceCurve::new(sample, sd, resolution), &mut out);
            out
        })?;
        Ok(values.into_pyarray(py))
    }

    /// The replicates of the adjusted curve, or of the conditional curve at `point`.
    #[pyfunction]
    fn bootstrap<'py>(
        py: Python<'py>,
        rows: PyCovariateRows<'_>,
        point: Option<PyDesignMatrix<'_>>,
        is_normal: bool,
        statistic: Statistic,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (design, matrix) = (rows.design.as_design()?, &rows.columns.as_matrix()?);
        let (scores, resolution, statistic) = (&*rows.scores, rows.resolution, &statistic);
        Error::check_length("scores", scores.len(), design.positive.len())?;
        Error::check_length("columns", matrix.row_count(), scores.len())?;
        let point = point.as_ref().map(PyDesignMatrix::as_matrix).transpose()?;
        let model = match &point {
            None => RefitModel::Adjusted { is_normal },
            Some(point) => RefitModel::Conditional { is_normal, point },
        };
        let estimator = RefitEstimator { matrix, scores, resolution, model, statistic };
        let config = resampling.to_config();
        let replicates = run_with_progress(py, &resampling, || {
            bootstrap_rows(design, Stratification::ByClass, &estimator, config)
        })?;
        resampling.reshape_replicates(py, replicates)
    }

    #[pyfunction]
    fn fit_ratings(py: Python<'_>, ratings: PyRatings<'_>) -> PyResult<PyRatingResult> {
        let (matrix, standardization) =
            (ratings.columns.as_matrix()?, ratings.to_standardization());
        let (design, rows) =
            (ratings.design.as_design()?, ratings.as_regression(&matrix, &standardization)?);
        run_interruptible(py, || {
            Ok(match rows.fit(design.compute_row_weights().as_deref(), None) {
                Ok(fit) => PyRatingResult::Fit((
                    fit.parameters,
                    fit.log_likelihood,
                    fit.covariance.data.into(),
                )),
                Err(error) => PyRatingResult::Failure(error.column),
            })
        })
    }

    /// Each class's probability of each category at `point`.
    #[pyfunction]
    fn predict_ratings(
        ratings: PyRatings<'_>,
        parameters: Slice<'_>,
        point: PyDesignMatrix<'_>,
    ) -> PyResult<[Vec<f64>; 2]> {
        let (matrix, standardization) =
            (ratings.columns.as_matrix()?, ratings.to_standardization());
        let (rows, point) = (ratings.as_regression(&matrix, &standardization)?, point.as_matrix()?);
        Error::check_length("parameters", parameters.len(), rows.get_parameter_count())?;
        crate::bindings::runtime::run_with_gil(|| rows.predict(&parameters, &point).1)
    }

    #[pyfunction]
    fn compute_rating_scores<'py>(
        py: Python<'py>,
        ratings: PyRatings<'_>,
        parameters: Slice<'_>,
    ) -> PyResult<[Array<'py>; 3]> {
        let (matrix, standardization) =
            (ratings.columns.as_matrix()?, ratings.to_standardization());
        let (rows, parameters) = (ratings.as_regression(&matrix, &standardization)?, &*parameters);
        Error::check_length("parameters", parameters.len(), rows.get_parameter_count())?;
        let scores = run_interruptible(py, || Ok(rows.compute_scores(parameters)))?;
        Ok(scores.map(|values| values.into_pyarray(py)))
    }

    #[pyfunction]
    fn bootstrap_ratings<'py>(
        py: Python<'py>,
        ratings: PyRatings<'_>,
        parameters: Slice<'_>,
        point: PyDesignMatrix<'_>,
        statistic: Statistic,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (matrix, standardization) =
            (&ratings.columns.as_matrix()?, ratings.to_standardization());
        let (design, point) = (ratings.design.as_design()?, &point.as_matrix()?);
        let regression = ratings.as_regression(matrix, &standardization)?;
        Error::check_length("parameters", parameters.len(), regression.get_parameter_count())?;
        let model = RefitModel::Ordinal { regression, start: &parameters, point };
        let (scores, statistic, config) = (&*ratings.values, &statistic, resampling.to_config());
        let estimator = RefitEstimator { matrix, scores, resolution: 0.0, model, statistic };
        let replicates = run_with_progress(py, &resampling, || {
            bootstrap_rows(design, Stratification::ByClass, &estimator, config)
        })?;
        resampling.reshape_replicates(py, replicates)
    }
}
