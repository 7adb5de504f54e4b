//! Bindings of [`crate::estimators::likelihood`].

#[pyo3::pymodule]
pub mod likelihood {
    use numpy::{IntoPyArray, PyArray2};
    use pyo3::prelude::*;

    use crate::Result;
    use crate::bindings::convert::{Array, PyRankedSample, PyResampling, Slice};
    use crate::bindings::runtime::{run_interruptible, run_with_progress, run_without_gil};
    use crate::data::RankedSample;
    use crate::estimators::kernel::GaussianSums;
    use crate::estimators::likelihood::{self, RelativeDistribution, YoudenEstimate};
    use crate::inference::resampling::ResamplingConfig;
    use crate::runtime::memory;

    #[pymodule_export]
    const MIN_BANDWIDTH: f64 = likelihood::MIN_BANDWIDTH;

    /// The estimate, lower limit and upper limit of each quantile of the positive class.
    #[pyfunction]
    fn estimate_quantiles(
        py: Python<'_>,
        ranked: PyRankedSample<'_>,
        levels: Slice<'_>,
        confidence_level: f64,
    ) -> PyResult<Vec<(f64, f64, f64)>> {
        let (sample, levels) = (ranked.as_sample(), &*levels);
        run_interruptible(py, || {
            let estimates = likelihood::estimate_quantiles(
                sample.values,
                sample.positive,
                levels,
                confidence_level,
            );
            Ok(memory::collect(
                estimates.iter().map(|estimate| (estimate.value, estimate.low, estimate.high)),
            ))
        })
    }

    /// The distinct relative ranks of the positive class, their counts and their bandwidth.
    #[pyfunction]
    fn compute_relative_ranks<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
    ) -> PyResult<(Array<'py>, Array<'py>, f64)> {
        let sample = ranked.as_sample();
        let RelativeDistribution { ranks, bandwidth } =
            run_without_gil(py, sample.values.len(), || RelativeDistribution::from_sample(sample))?;
        Ok((ranks.values.into_pyarray(py), ranks.counts.into_pyarray(py), bandwidth))
    }

    /// The sums of `count * Phi^(order)((t - rank) / bandwidth)` at ascending `points`.
    #[pyfunction]
    fn compute_kernel_sums<'py>(
        py: Python<'py>,
        ranks: Slice<'_>,
        counts: Slice<'_>,
        bandwidth: f64,
        order: usize,
        points: Slice<'_>,
    ) -> PyResult<Array<'py>> {
        let (ranks, counts, points) = (&*ranks, &*counts, &*points);
        let sums = || GaussianSums::new(ranks, counts, bandwidth).sum_at_points(order, points);
        Ok(run_without_gil(py, ranks.len() + points.len(), sums)?.into_pyarray(py))
    }

    /// Threshold, sensitivity and specificity, or the reason why smoothing does not apply.
    #[derive(IntoPyObject)]
    enum Outcome {
        Cutpoint(f64, f64, f64),
        #[pyo3(transparent)]
        FallbackReason(&'static str),
    }

    #[pyfunction]
    fn estimate_el_youden(py: Python<'_>, ranked: PyRankedSample<'_>) -> PyResult<Outcome> {
        let sample = ranked.as_sample();
        let estimate =
            run_without_gil(py, sample.values.len(), || likelihood::estimate_el_youden(sample))?;
        Ok(match estimate {
            YoudenEstimate::Smoothed(point) => {
                Outcome::Cutpoint(point.threshold, point.sensitivity, point.specificity)
            }
            YoudenEstimate::Separated => Outcome::FallbackReason("separated classes"),
            YoudenEstimate::Tied => Outcome::FallbackReason("tied scores"),
            YoudenEstimate::Uninformative => {
                Outcome::FallbackReason("no smoothed cut beats chance")
            }
        })
    }

    fn resample<'py>(
        py: Python<'py>,
        ranked: &PyRankedSample<'_>,
        resampling: &PyResampling,
        method: fn(RankedSample<'_>, ResamplingConfig) -> Result<Vec<f64>>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (sample, config) = (ranked.as_sample(), resampling.to_config());
        resampling
            .reshape_replicates(py, run_with_progress(py, resampling, || method(sample, config))?)
    }

    #[pyfunction]
    fn smoothed_bootstrap<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        resample(py, &ranked, &resampling, likelihood::smoothed_bootstrap)
    }

    #[pyfunction]
    fn binned_smoothed_bootstrap<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        resample(py, &ranked, &resampling, likelihood::binned_smoothed_bootstrap)
    }

    #[pyfunction]
    fn centroid_bootstrap<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        resample(py, &ranked, &resampling, likelihood::centroid_bootstrap)
    }

    #[pyfunction]
    fn widen_threshold_interval(
        py: Python<'_>,
        ranked: PyRankedSample<'_>,
        low: f64,
        high: f64,
    ) -> PyResult<(f64, f64)> {
        let sample = ranked.as_sample();
        run_without_gil(py, sample.values.len(), || likelihood::widen_interval(sample, low, high))
    }
}
