//! Bindings of [`crate::regression`].

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::Error;
use crate::regression::{DesignMatrix, RegressionError, RegressionFit, Standardization};

/// From `rocwise._data.covariates.Covariates.columns`, which has a row for each column.
#[derive(FromPyObject)]
pub struct PyDesignMatrix<'py>(PyReadonlyArray2<'py, f64>);

impl PyDesignMatrix<'_> {
    pub fn as_matrix(&self) -> PyResult<DesignMatrix<'_>> {
        if !self.0.is_c_contiguous() {
            return Err(Error::Precondition("the design matrix must be C-contiguous").into());
        }
        let (values, shape) = (self.0.as_slice()?, self.0.shape());
        let columns = (0..shape[0]).map(|index| &values[index * shape[1]..][..shape[1]]);
        Ok(DesignMatrix::new(columns.collect(), shape[1])?)
    }
}

/// The centers, scales, coefficients, inverse information and deviance.
pub type PyRegressionFit = (Vec<f64>, Vec<f64>, Vec<f64>, Vec<f64>, f64);

/// The argument of `rocwise._inference.regression.read_fit`.
#[derive(IntoPyObject)]
pub enum PyRegressionResult {
    Fit(PyRegressionFit),
    /// The name of the variant, and its column.
    Failure((&'static str, usize)),
}

impl From<Result<RegressionFit, RegressionError>> for PyRegressionResult {
    fn from(result: Result<RegressionFit, RegressionError>) -> Self {
        match result {
            Ok(RegressionFit { standardization, coefficients, inverse_information, deviance }) => {
                let Standardization { centers, scales } = standardization;
                Self::Fit((centers, scales, coefficients, inverse_information, deviance))
            }
            Err(error) => Self::Failure(match error {
                RegressionError::NoRows => ("NoRows", 0),
                RegressionError::Constant { column } => ("Constant", column),
                RegressionError::Collinear { column } => ("Collinear", column),
                RegressionError::Separation { column } => ("Separation", column),
                RegressionError::JointSeparation { column } => ("JointSeparation", column),
            }),
        }
    }
}

/// From `rocwise._inference.regression.Regression`.
#[derive(FromPyObject)]
pub struct PyRegression {
    centers: Vec<f64>,
    scales: Vec<f64>,
    standardized_coefficients: Vec<f64>,
}

impl PyRegression {
    /// The fit without its information and deviance, to predict or to start from.
    pub fn into_fit(self, matrix: &DesignMatrix<'_>) -> crate::Result<RegressionFit> {
        let Self { centers, scales, standardized_coefficients: coefficients } = self;
        Error::check_length("centers", centers.len(), matrix.column_count())?;
        Error::check_length("scales", scales.len(), centers.len())?;
        Error::check_length("coefficients", coefficients.len(), centers.len() + 1)?;
        let standardization = Standardization { centers, scales };
        let (inverse_information, deviance) = (Vec::new(), f64::NAN);
        Ok(RegressionFit { standardization, coefficients, inverse_information, deviance })
    }
}

fn check_row_count<T>(
    matrix: &DesignMatrix<'_>,
    values: &[T],
    weights: Option<&[f64]>,
) -> crate::Result<()> {
    Error::check_length("response", values.len(), matrix.row_count())?;
    Error::check_length("weights", weights.map_or(values.len(), <[_]>::len), values.len())
}

#[pymodule]
pub mod regression {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use super::{PyDesignMatrix, PyRegression, PyRegressionResult, check_row_count};
    use crate::bindings::convert::{Array, Slice};
    use crate::bindings::runtime::run_without_gil;
    use crate::regression::{self, LogisticOptions};

    #[pymodule_export]
    const MAX_COLUMNS: usize = regression::MAX_COLUMNS;

    #[pyfunction]
    fn fit_least_squares(
        py: Python<'_>,
        columns: PyDesignMatrix<'_>,
        response: Slice<'_>,
        weights: Option<Slice<'_>>,
    ) -> PyResult<PyRegressionResult> {
        let (matrix, response, weights) = (columns.as_matrix()?, &*response, weights.as_deref());
        check_row_count(&matrix, response, weights)?;
        run_without_gil(py, 20 * response.len(), || {
            regression::fit_least_squares(&matrix, response, weights).into()
        })
    }

    #[pyfunction]
    fn fit_logistic(
        py: Python<'_>,
        columns: PyDesignMatrix<'_>,
        positive: Slice<'_, bool>,
        weights: Option<Slice<'_>>,
        start: Option<PyRegression>,
        ridge: f64,
    ) -> PyResult<PyRegressionResult> {
        let (matrix, positive, weights) =
            (columns.as_matrix()?, positive.bytes(), weights.as_deref());
        check_row_count(&matrix, positive, weights)?;
        let start = start.map(|start| start.into_fit(&matrix)).transpose()?;
        let options = LogisticOptions { start: start.as_ref(), ridge };
        run_without_gil(py, 100 * positive.len(), || {
            regression::fit_logistic(&matrix, positive, weights, options).into()
        })
    }

    #[pyfunction]
    fn predict<'py>(
        py: Python<'py>,
        columns: PyDesignMatrix<'_>,
        model: PyRegression,
    ) -> PyResult<Array<'py>> {
        let matrix = columns.as_matrix()?;
        let fit = model.into_fit(&matrix)?;
        Ok(run_without_gil(py, matrix.row_count(), || fit.predict(&matrix))?.into_pyarray(py))
    }

    #[pyfunction]
    fn sum_rows(
        py: Python<'_>,
        columns: PyDesignMatrix<'_>,
        model: PyRegression,
        factors: Slice<'_>,
    ) -> PyResult<Vec<f64>> {
        let (matrix, factors) = (columns.as_matrix()?, &*factors);
        check_row_count(&matrix, factors, None)?;
        let fit = model.into_fit(&matrix)?;
        run_without_gil(py, factors.len(), || {
            matrix.multiply_transposed(&fit.standardization, factors)
        })
    }
}
