//! The model of two distributions that Python evaluates.

use std::sync::{Arc, PoisonError};

use pyo3::prelude::*;

use super::model::{CoreModel, PendingException};
use crate::estimators::smooth::{Class, Model};

/// Each class is a Python object with the methods `cdf`, `sf`, `pdf` and `quantile`.
struct Distributions {
    classes: [Py<PyAny>; 2],
    breakpoints: Vec<f64>,
    exception: PendingException,
}

impl Distributions {
    /// After an exception every call is NaN, which ends each search and integral at once.
    fn call(&self, class: Class, method: &str, argument: f64) -> f64 {
        let exception = || self.exception.lock().unwrap_or_else(PoisonError::into_inner);
        if exception().is_some() {
            return f64::NAN;
        }
        let result = Python::attach(|py| {
            self.classes[class as usize].call_method1(py, method, (argument,))?.extract(py)
        });
        result.unwrap_or_else(|error| {
            exception().get_or_insert(error);
            f64::NAN
        })
    }
}

impl Model for Distributions {
    fn cdf(&self, class: Class, t: f64) -> f64 {
        self.call(class, "cdf", t)
    }

    fn sf(&self, class: Class, t: f64) -> f64 {
        self.call(class, "sf", t)
    }

    fn pdf(&self, class: Class, t: f64) -> f64 {
        self.call(class, "pdf", t)
    }

    fn quantile(&self, class: Class, p: f64) -> f64 {
        self.call(class, "quantile", p)
    }

    fn breakpoints(&self) -> Vec<f64> {
        self.breakpoints.clone()
    }
}

#[pyfunction]
pub fn build_distributions(classes: [Py<PyAny>; 2], breakpoints: Vec<f64>) -> CoreModel {
    let exception = PendingException::default();
    let mut core =
        CoreModel::new(Distributions { classes, breakpoints, exception: Arc::clone(&exception) });
    core.exception = exception;
    core
}
