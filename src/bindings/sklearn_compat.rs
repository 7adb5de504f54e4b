//! Bindings of [`crate::sklearn_compat`].

#[pyo3::pymodule]
pub mod sklearn_compat {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::bindings::batch::PyBatch;
    use crate::bindings::convert::Array;
    use crate::estimators::precision;
    use crate::rank;
    use crate::sklearn_compat::{self, SklearnRocCurve};

    /// NaN if a class is absent.
    #[pyfunction]
    fn compute_auc(py: Python<'_>, batch: PyBatch<'_>) -> PyResult<f64> {
        batch.process_rows(py, rank::compute_auc)
    }

    /// The false-positive rates, the true-positive rates and the thresholds.
    #[pyfunction]
    fn compute_roc_curve<'py>(
        py: Python<'py>,
        batch: PyBatch<'_>,
        drop_intermediate: bool,
    ) -> PyResult<[Array<'py>; 3]> {
        let coding = batch.get_coding();
        let curve = batch
            .process_counts(py, |counts| SklearnRocCurve::new(counts, coding, drop_intermediate))?;
        Ok([curve.fpr, curve.tpr, curve.thresholds].map(|column| column.into_pyarray(py)))
    }

    /// NaN without positives.
    #[pyfunction]
    fn compute_average_precision(py: Python<'_>, batch: PyBatch<'_>) -> PyResult<f64> {
        batch.process_counts(py, |counts| {
            precision::compute_average_precision(&counts.negative, &counts.positive)
        })
    }

    /// The precisions, the recalls and the thresholds.
    #[pyfunction]
    fn compute_precision_recall_curve<'py>(
        py: Python<'py>,
        batch: PyBatch<'_>,
        drop_intermediate: bool,
    ) -> PyResult<[Array<'py>; 3]> {
        let coding = batch.get_coding();
        let columns = batch.process_counts(py, |counts| {
            sklearn_compat::compute_precision_recall_curve(counts, coding, drop_intermediate)
        })?;
        Ok(columns.map(|column| column.into_pyarray(py)))
    }
}
