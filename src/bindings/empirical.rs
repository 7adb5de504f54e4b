//! Bindings of [`crate::estimators::empirical`].

#[pyo3::pymodule]
pub mod empirical {
    use numpy::{IntoPyArray, PyArray2};
    use pyo3::prelude::*;

    use crate::Error;
    use crate::bindings::convert::{Array, PyRankedSample, PyResampling, Slice};
    use crate::bindings::runtime::{run_with_progress, run_without_gil};
    use crate::estimators::Estimator;
    use crate::estimators::empirical::{self, EmpiricalCurve, EmpiricalEstimator};
    use crate::inference::bootstrap::{Bins, Marker, bootstrap_counts, bootstrap_markers};
    use crate::inference::influence::{AucVariance, Influence};
    use crate::rank::PairCounts;
    use crate::runtime::memory;
    use crate::statistic::{Criterion, Statistic};

    #[pyfunction]
    fn evaluate<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        statistic: Statistic,
    ) -> PyResult<Array<'py>> {
        let sample = ranked.as_sample();
        let values = run_without_gil(py, sample.values.len() + statistic.output_len(), || {
            let mut out = memory::allocate_zeroed(statistic.output_len());
            EmpiricalEstimator.evaluate(sample, &statistic, &mut out).map(|()| out)
        })??;
        Ok(values.into_pyarray(py))
    }

    /// The chosen point, its sensitivity and specificity, and all equally good points.
    #[pyfunction]
    fn find_cutpoint<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        statistic: Statistic,
    ) -> PyResult<(usize, f64, f64, Array<'py, usize>)> {
        let Statistic::Cutpoint(criterion) = statistic else {
            return Err(Error::Precondition("statistic must be a cut-point").into());
        };
        let sample = ranked.as_sample();
        let best = run_without_gil(py, sample.values.len(), || {
            EmpiricalCurve::new(sample).find_optimum(criterion)
        })?;
        Ok((
            best.point,
            best.operating_point.sensitivity,
            best.operating_point.specificity,
            best.ties.into_pyarray(py),
        ))
    }

    #[pyfunction]
    fn bootstrap<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'py>,
        statistic: Statistic,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (sample, rows, config) =
            (ranked.as_sample(), ranked.get_rows()?, resampling.to_config());
        let replicates = run_with_progress(py, &resampling, || match rows {
            None => bootstrap_counts(sample, &EmpiricalEstimator, &statistic, config),
            Some((design, score_indices)) => {
                let markers = [Marker { sample, score_indices }];
                bootstrap_markers(design, &markers, &EmpiricalEstimator, &statistic, config)
            }
        })?;
        resampling.reshape_replicates(py, replicates)
    }

    /// The rows of `bootstrap` for a cut-point, from bins of scores.
    #[pyfunction]
    fn bootstrap_binned_cutpoint<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'py>,
        criterion: Criterion,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (sample, rows, config) =
            (ranked.as_sample(), ranked.get_rows()?, resampling.to_config());
        let replicates = run_with_progress(py, &resampling, || {
            Bins::bootstrap_cutpoint(sample, rows, criterion, config)
        })?;
        resampling.reshape_replicates(py, replicates)
    }

    /// The influence of one subject of each row, including its sampling weight.
    #[pyfunction]
    fn compute_influence<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        statistic: Statistic,
    ) -> PyResult<Array<'py>> {
        let rows =
            ranked.get_rows()?.ok_or(Error::Precondition("the sample must keep its rows"))?;
        let sample = ranked.as_sample();
        let influences = run_without_gil(py, rows.1.len(), || {
            empirical::compute_influence(sample, rows, &statistic)
        })??;
        Ok(influences.into_pyarray(py))
    }

    /// The fields of `AucVariance`.
    #[pyfunction]
    fn compute_auc_variance(py: Python<'_>, ranked: PyRankedSample<'_>) -> PyResult<[f64; 8]> {
        let (sample, rows) = (ranked.as_sample(), ranked.get_rows()?);
        run_without_gil(py, sample.values.len(), || {
            let (negative, positive) = (sample.negative, sample.positive);
            let pairs = PairCounts::from_counts(negative, positive);
            let error = match rows {
                None => AucVariance::from_counts(negative, positive, pairs),
                Some((design, score_indices)) => {
                    Influence::from_ranking(&design, score_indices, negative, positive, pairs)
                        .compute_variance(&design)
                }
            };
            error.to_fields(pairs.auc())
        })
    }

    #[pyfunction]
    fn compute_rates<'py>(py: Python<'py>, weights: Slice<'_>) -> PyResult<Array<'py>> {
        let weights = &*weights;
        Ok(run_without_gil(py, weights.len(), || empirical::compute_rates(weights))?
            .into_pyarray(py))
    }

    #[pyfunction]
    fn compute_thresholds<'py>(
        py: Python<'py>,
        values: Slice<'_>,
        sign: f64,
    ) -> PyResult<Array<'py>> {
        let values = &*values;
        Ok(run_without_gil(py, values.len(), || empirical::compute_thresholds(values, sign))?
            .into_pyarray(py))
    }
}
