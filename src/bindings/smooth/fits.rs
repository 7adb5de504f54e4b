//! Fitting smooth models to a sample, and building them from parameters.

use numpy::PyArray2;
use pyo3::prelude::*;

use super::config::EstimatorConfig;
use super::{CoreModel, refits};
use crate::bindings::convert::{PyRankedSample, PyResampling};
use crate::bindings::runtime::{run_interruptible, run_with_progress};
use crate::estimators::kernel::KernelEstimator;
use crate::estimators::parametric::{
    Bigamma, BigammaEstimator, BinormalEstimator, Gamma, LikelihoodEstimator, LikelihoodFit,
    PowerTransform, ScaledBinormal,
};
use crate::statistic::{Criterion, Statistic};

/// One number for each class, the negative first.
type Pair = [f64; 2];

/// `power` is the exponent, the reference and the sign.
#[pyfunction]
#[pyo3(signature = (means, sds, power=None))]
pub fn build_binormal(means: Pair, sds: Pair, power: Option<[f64; 3]>) -> CoreModel {
    let power =
        power.map(|[exponent, reference, sign]| PowerTransform { exponent, reference, sign });
    CoreModel::new(ScaledBinormal { means, sds, power })
}

#[pyfunction]
pub fn build_bigamma(shapes: Pair, means: Pair, sign: f64) -> CoreModel {
    CoreModel::new(Bigamma::new([0, 1].map(|class| Gamma::new(shapes[class], means[class])), sign))
}

/// The arguments of [`build_binormal`]; with an `exponent`, for that Box-Cox transform.
#[pyfunction]
#[pyo3(signature = (ranked, config, exponent=None))]
pub fn fit_binormal(
    py: Python<'_>,
    ranked: PyRankedSample<'_>,
    config: BinormalEstimator,
    exponent: Option<f64>,
) -> PyResult<(Pair, Pair, Option<[f64; 3]>)> {
    let sample = ranked.as_sample();
    let ScaledBinormal { means, sds, power } = run_interruptible(py, || match exponent {
        Some(exponent) => config.fit_with_exponent(sample, exponent),
        None => config.fit(sample),
    })?;
    Ok((means, sds, power.map(|power| [power.exponent, power.reference, power.sign])))
}

#[pyfunction]
pub fn compute_exponent_variance(
    py: Python<'_>,
    ranked: PyRankedSample<'_>,
    config: BinormalEstimator,
    exponent: f64,
) -> PyResult<f64> {
    let sample = ranked.as_sample();
    run_interruptible(py, || config.estimate_exponent_variance(sample, exponent))
}

/// The shapes and the means.
#[pyfunction]
pub fn fit_bigamma(
    py: Python<'_>,
    ranked: PyRankedSample<'_>,
    config: BigammaEstimator,
) -> PyResult<(Pair, Pair)> {
    let sample = ranked.as_sample();
    let classes = run_interruptible(py, || config.fit(sample))?.classes;
    Ok((classes.map(|gamma| gamma.shape), classes.map(|gamma| gamma.mean)))
}

/// The fields of [`LikelihoodFit`].
#[pyfunction]
#[expect(clippy::type_complexity)]
pub fn fit_likelihood(
    py: Python<'_>,
    ranked: PyRankedSample<'_>,
    config: LikelihoodEstimator,
) -> PyResult<([f64; 4], [[f64; 4]; 4], Option<[f64; 3]>)> {
    let sample = ranked.as_sample();
    let LikelihoodFit { parameters, covariance, power } =
        run_interruptible(py, || config.fit(sample))?;
    let power = power.map(|power| [power.exponent, power.reference, power.sign]);
    Ok((parameters, covariance.into(), power))
}

/// The model and its bandwidths.
#[pyfunction]
pub fn fit_kernel(
    py: Python<'_>,
    ranked: PyRankedSample<'_>,
    config: KernelEstimator,
) -> PyResult<(CoreModel, Pair)> {
    let sample = ranked.as_sample();
    let model = run_interruptible(py, || config.fit(sample))?;
    let bandwidths = model.bandwidths();
    Ok((CoreModel::new(model), bandwidths))
}

#[pyfunction]
pub fn bootstrap<'py>(
    py: Python<'py>,
    ranked: PyRankedSample<'py>,
    config: EstimatorConfig,
    statistic: Statistic,
    resampling: PyResampling,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    refits::bootstrap(py, &ranked, config.as_estimator(), &statistic, &resampling)
}

/// The rows of [`bootstrap`] for a kernel curve's cut-point, from bins of scores.
#[pyfunction]
pub fn bootstrap_binned_cutpoint<'py>(
    py: Python<'py>,
    ranked: PyRankedSample<'py>,
    estimator: KernelEstimator,
    criterion: Criterion,
    resampling: PyResampling,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (sample, config) = (ranked.as_sample(), resampling.to_config());
    let replicates = run_with_progress(py, &resampling, || {
        estimator.bootstrap_binned_cutpoint(sample, criterion, config)
    })?;
    resampling.reshape_replicates(py, replicates)
}

#[pyfunction]
pub fn compute_acceleration(
    py: Python<'_>,
    ranked: PyRankedSample<'_>,
    config: EstimatorConfig,
) -> PyResult<f64> {
    refits::compute_acceleration(py, &ranked, config.as_estimator())
}
