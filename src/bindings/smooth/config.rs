//! Conversion of the Python estimator configurations.

use pyo3::prelude::*;

use crate::bindings::convert::Slice;
use crate::bindings::runtime::run_without_gil;
use crate::estimators::Estimator;
use crate::estimators::kernel::{Bandwidth, BandwidthRule, Kernel, KernelEstimator};
use crate::estimators::parametric::{
    BigammaEstimator, BinormalEstimator, CommonParameter, Family, LikelihoodEstimator,
    ModelEstimator, Transform, ZeroInflatedEstimator,
};
use crate::{Error, Result};

fn parse_option<T: Copy>(name: &str, known: &[(&str, T)]) -> Result<T> {
    let value = known.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    value.ok_or_else(|| Error::UnknownName { kind: "option", name: name.into() })
}

/// From the configuration tuple of `rocwise._curves.binormal`.
impl FromPyObject<'_, '_> for BinormalEstimator {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (equal_variance, transform, sign): (bool, Option<String>, f64) = object.extract()?;
        let known = [("log", Transform::Log), ("boxcox", Transform::BoxCox)];
        let transform = transform.map(|name| parse_option(&name, &known)).transpose()?;
        Ok(Self { equal_variance, transform, sign })
    }
}

/// From the configuration tuple of `rocwise._curves.bigamma`.
impl FromPyObject<'_, '_> for BigammaEstimator {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (common, sign): (Option<String>, f64) = object.extract()?;
        let known = [("shape", CommonParameter::Shape), ("scale", CommonParameter::Scale)];
        Ok(Self { common: common.map(|name| parse_option(&name, &known)).transpose()?, sign })
    }
}

/// From the configuration tuple of `rocwise._curves.kernel`.
impl FromPyObject<'_, '_> for KernelEstimator {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (kernel, bandwidth): (String, Bound<'_, PyAny>) = object.extract()?;
        let kernels = [
            ("gaussian", Kernel::Gaussian),
            ("epanechnikov", Kernel::Epanechnikov),
            ("biweight", Kernel::Biweight),
            ("triweight", Kernel::Triweight),
        ];
        let rules = [
            ("polansky-baker", BandwidthRule::PolanskyBaker),
            ("altman-leger", BandwidthRule::AltmanLeger),
            ("normal-reference", BandwidthRule::NormalReference),
        ];
        let bandwidth = match bandwidth.extract::<&str>() {
            Ok(name) => Bandwidth::Rule(parse_option(name, &rules)?),
            Err(_) => Bandwidth::Fixed(bandwidth.extract()?),
        };
        Ok(Self { kernel: parse_option(&kernel, &kernels)?, bandwidth })
    }
}

/// From a binormal or bigamma configuration, and the values, sides and pool sizes of a sample.
impl FromPyObject<'_, '_> for LikelihoodEstimator {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        type Fields<'py> = (FamilyConfig, Slice<'py>, Slice<'py, i8>, Option<Slice<'py>>);
        let (family, values, sides, pool_sizes): Fields<'_> = object.extract()?;
        let family = match family {
            FamilyConfig::Binormal(estimator) => Family::Normal(estimator),
            FamilyConfig::Bigamma(estimator) => Family::Gamma(estimator),
        };
        let (values, sides, pool_sizes) = (&*values, &*sides, pool_sizes.as_deref());
        let create = || Self::new(family, values, sides, pool_sizes);
        Ok(run_without_gil(object.py(), values.len(), create)??)
    }
}

#[derive(FromPyObject)]
enum FamilyConfig {
    Binormal(BinormalEstimator),
    Bigamma(BigammaEstimator),
}

/// From the configuration of the continuous part, and the sign.
impl FromPyObject<'_, '_> for ZeroInflatedEstimator {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (config, sign): (Bound<'_, PyAny>, f64) = object.extract()?;
        let continuous: Box<dyn ModelEstimator> = match config.extract() {
            Ok(FamilyConfig::Binormal(estimator)) => Box::new(estimator),
            Ok(FamilyConfig::Bigamma(estimator)) => Box::new(estimator),
            Err(_) => Box::new(config.extract::<LikelihoodEstimator>()?),
        };
        Ok(Self { continuous, sign })
    }
}

/// The tuple layouts are distinct, so at most one variant matches.
#[derive(FromPyObject)]
pub enum EstimatorConfig {
    Binormal(BinormalEstimator),
    Bigamma(BigammaEstimator),
    Kernel(KernelEstimator),
    Likelihood(LikelihoodEstimator),
    ZeroInflated(ZeroInflatedEstimator),
}

impl EstimatorConfig {
    pub fn as_estimator(&self) -> &dyn Estimator {
        match self {
            Self::Binormal(estimator) => estimator,
            Self::Bigamma(estimator) => estimator,
            Self::Kernel(estimator) => estimator,
            Self::Likelihood(estimator) => estimator,
            Self::ZeroInflated(estimator) => estimator,
        }
    }
}
