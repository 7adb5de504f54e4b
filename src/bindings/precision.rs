//! Bindings of [`crate::estimators::precision`].

#[pyo3::pymodule]
pub mod precision {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::Error;
    use crate::bindings::convert::{Array, PyRankedSample};
    use crate::bindings::runtime::run_without_gil;
    use crate::data::RankedSample;
    use crate::estimators::precision::{self, Jackknife};

    #[pyfunction]
    fn compute_average_precision(py: Python<'_>, ranked: PyRankedSample<'_>) -> PyResult<f64> {
        let RankedSample { negative, positive, .. } = ranked.as_sample();
        run_without_gil(py, positive.len(), || {
            precision::compute_average_precision(negative, positive)
        })
    }

    /// The jackknife variance, for independent subjects without weights.
    #[pyfunction]
    fn compute_variance(
        py: Python<'_>,
        ranked: PyRankedSample<'_>,
        subject_counts: [f64; 2],
    ) -> PyResult<f64> {
        let RankedSample { negative, positive, .. } = ranked.as_sample();
        run_without_gil(py, positive.len(), || {
            Jackknife::new(negative, positive, subject_counts).compute_variance()
        })
    }

    /// The influence of one subject of each row, including its sampling weight.
    #[pyfunction]
    fn compute_influence<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        subject_counts: [f64; 2],
    ) -> PyResult<Array<'py>> {
        let (design, score_indices) =
            ranked.get_rows()?.ok_or(Error::Precondition("the sample must keep its rows"))?;
        let RankedSample { negative, positive, .. } = ranked.as_sample();
        let influence = run_without_gil(py, score_indices.len(), || {
            Jackknife::new(negative, positive, subject_counts)
                .compute_influence(&design, score_indices)
        })?;
        Ok(influence.into_pyarray(py))
    }
}
