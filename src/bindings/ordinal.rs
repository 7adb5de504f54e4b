//! Bindings of [`crate::estimators::ordinal`].

#[pyo3::pymodule]
pub mod ordinal {
    use nalgebra::DMatrix;
    use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
    use pyo3::prelude::*;

    use crate::Error;
    use crate::bindings::convert::{Array, PyRankedSample, PyResampling, Slice};
    use crate::bindings::runtime::{
        run_interruptible, run_with_gil, run_with_progress, run_without_gil,
    };
    use crate::bindings::smooth::{CoreModel, refits};
    use crate::estimators::ordinal::{
        self, Information, OrdinalEstimator, PairedFit, ProperBinormal, Table,
    };
    use crate::estimators::smooth::Binormal;
    use crate::runtime::memory;
    use crate::statistic::{Criterion, Statistic};

    #[pymodule_export]
    const MAX_CATEGORIES: usize = ordinal::MAX_CATEGORIES;

    type Matrix<'py> = Bound<'py, PyArray2<f64>>;

    impl FromPyObject<'_, '_> for Information {
        type Error = PyErr;

        fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
            match object.extract()? {
                "expected" => Ok(Self::Expected),
                "observed" => Ok(Self::Observed),
                other => Err(Error::UnknownName { kind: "information", name: other.into() }.into()),
            }
        }
    }

    /// Converts a symmetric matrix, for which row-major and column-major order agree.
    fn convert_symmetric(py: Python<'_>, entries: Vec<f64>) -> PyResult<Matrix<'_>> {
        let order = entries.len().isqrt();
        entries.into_pyarray(py).reshape([order; 2])
    }

    #[pyclass(module = "rocwise._core.ordinal", frozen)]
    struct Fit(ordinal::Fit);

    #[pymethods]
    impl Fit {
        #[new]
        fn new(py: Python<'_>, ranked: PyRankedSample<'_>, proper: bool) -> PyResult<Self> {
            let sample = ranked.as_sample();
            run_interruptible(py, || {
                Ok(OrdinalEstimator { proper }.fit(Table::new(sample.negative, sample.positive))?)
            })
            .map(Self)
        }

        /// a, b, the boundaries and the log likelihood.
        fn get_estimates<'py>(&self, py: Python<'py>) -> PyResult<(f64, f64, Array<'py>, f64)> {
            let ordinal::Fit { parameters, log_likelihood, .. } = &self.0;
            let boundaries = run_with_gil(|| memory::copy_slice(&parameters[2..]))?;
            Ok((parameters[0], parameters[1], boundaries.into_pyarray(py), *log_likelihood))
        }

        /// The covariance of (a, b), and the point at which the information was evaluated.
        fn compute_covariance<'py>(
            &self,
            py: Python<'py>,
            kind: Information,
        ) -> PyResult<(Matrix<'py>, (f64, f64))> {
            let result =
                run_without_gil(py, self.0.parameters.len(), || self.0.compute_covariance(kind))??;
            Ok((
                convert_symmetric(py, result.covariance.as_slice().to_vec())?,
                result.evaluation_point.into(),
            ))
        }

        fn compute_full_covariance<'py>(
            &self,
            py: Python<'py>,
            kind: Information,
        ) -> PyResult<Matrix<'py>> {
            convert_symmetric(
                py,
                run_interruptible(py, || self.0.compute_full_covariance(kind))?.data.into(),
            )
        }

        fn has_profile(&self) -> bool {
            self.0.has_profile()
        }

        fn compute_profile_interval<'py>(
            &self,
            py: Python<'py>,
            statistic: Statistic,
            z: f64,
        ) -> PyResult<(Array<'py>, Array<'py>)> {
            let range = run_interruptible(py, || self.0.compute_profile_interval(&statistic, z))?;
            Ok(range.map(|bound| bound.into_pyarray(py)).into())
        }

        /// The statistic, its degrees of freedom and the minimum expected count.
        fn test_goodness_of_fit(
            &self,
            py: Python<'_>,
            ranked: PyRankedSample<'_>,
        ) -> PyResult<(f64, usize, f64)> {
            let sample = ranked.as_sample();
            let test =
                run_without_gil(py, sample.values.len(), || self.0.test_goodness_of_fit(sample))??;
            Ok((test.statistic, test.df, test.min_expected_count))
        }

        /// The rows of `bootstrap` for a cut-point, from pooled scores. `expected` has the fitted
        /// counts of `ranked`.
        fn bootstrap_pooled_cutpoint<'py>(
            &self,
            py: Python<'py>,
            ranked: PyRankedSample<'_>,
            expected: PyRankedSample<'_>,
            criterion: Criterion,
            resampling: PyResampling,
        ) -> PyResult<Matrix<'py>> {
            let (samples, config) =
                ([ranked.as_sample(), expected.as_sample()], resampling.to_config());
            let replicates = run_with_progress(py, &resampling, || {
                self.0.bootstrap_pooled_cutpoint(samples, criterion, config)
            })?;
            resampling.reshape_replicates(py, replicates)
        }

        /// The expected count of negatives and of positives at each score of the sample.
        fn compute_expected_counts<'py>(
            &self,
            py: Python<'py>,
            ranked: PyRankedSample<'_>,
        ) -> PyResult<(Array<'py>, Array<'py>)> {
            let sample = ranked.as_sample();
            let counts = run_interruptible(py, || Ok(self.0.compute_expected_counts(sample)))?;
            Ok(counts.map(|class| class.into_pyarray(py)).into())
        }
    }

    #[pyfunction]
    fn build_model(a: f64, b: f64, proper: bool) -> CoreModel {
        if proper {
            CoreModel::new(ProperBinormal::new(a.abs(), b))
        } else {
            CoreModel::new(Binormal { a, b })
        }
    }

    #[pyfunction]
    fn bootstrap<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'py>,
        proper: bool,
        statistic: Statistic,
        resampling: PyResampling,
    ) -> PyResult<Matrix<'py>> {
        refits::bootstrap(py, &ranked, &OrdinalEstimator { proper }, &statistic, &resampling)
    }

    #[pyfunction]
    fn compute_acceleration(
        py: Python<'_>,
        ranked: PyRankedSample<'_>,
        proper: bool,
    ) -> PyResult<f64> {
        refits::compute_acceleration(py, &ranked, &OrdinalEstimator { proper })
    }

    /// The index of the highest score in each category of a paired fit.
    #[pyfunction]
    fn find_paired_categories(py: Python<'_>, ranked: PyRankedSample<'_>) -> PyResult<Vec<usize>> {
        let sample = ranked.as_sample();
        let categories =
            || ordinal::find_paired_categories(&Table::new(sample.negative, sample.positive));
        run_without_gil(py, sample.values.len(), categories)
    }

    /// The parameters, their covariance and the log likelihood, from the flattened counts by class,
    /// first rating and second rating.
    #[pyfunction]
    fn fit_paired<'py>(
        py: Python<'py>,
        counts: Slice<'_>,
        shape: (usize, usize),
        kind: Information,
    ) -> PyResult<(Vec<f64>, Matrix<'py>, f64)> {
        let cell_count = shape.0 * shape.1;
        Error::check_length("counts", counts.len(), 2 * cell_count)?;
        let tables = [0, cell_count]
            .map(|first| DMatrix::from_row_slice(shape.0, shape.1, &counts[first..][..cell_count]));
        let fit = run_interruptible(py, || PairedFit::new(&tables, kind))?;
        Ok((fit.parameters, convert_symmetric(py, fit.covariance.data.into())?, fit.log_likelihood))
    }
}
