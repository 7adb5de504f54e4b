//! The bootstrap and the jackknife of any fitted model.

use numpy::PyArray2;
use pyo3::prelude::*;

use crate::bindings::convert::{PyRankedSample, PyResampling};
use crate::bindings::runtime::{run_interruptible, run_with_progress};
use crate::estimators::Estimator;
use crate::inference::bootstrap::bootstrap_counts;
use crate::inference::jackknife;
use crate::statistic::Statistic;

/// A row for each resample. Fitted models take no weights or clusters.
pub fn bootstrap<'py>(
    py: Python<'py>,
    ranked: &PyRankedSample<'_>,
    estimator: &dyn Estimator,
    statistic: &Statistic,
    resampling: &PyResampling,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (sample, config) = (ranked.as_sample(), resampling.to_config());
    let replicates = run_with_progress(py, resampling, || {
        bootstrap_counts(sample, estimator, statistic, config)
    })?;
    resampling.reshape_replicates(py, replicates)
}

/// The skewness correction of the AUC's BCa interval.
pub fn compute_acceleration(
    py: Python<'_>,
    ranked: &PyRankedSample<'_>,
    estimator: &dyn Estimator,
) -> PyResult<f64> {
    let sample = ranked.as_sample();
    run_interruptible(py, || {
        Ok(jackknife::compute_acceleration(sample, estimator, &Statistic::Auc))
    })
}
