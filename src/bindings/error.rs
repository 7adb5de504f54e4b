//! The crate's errors as Python exceptions. `rocwise._core_errors` has the messages.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;

use super::model_error;
use crate::Error;
use crate::runtime::Abort;

impl From<Abort> for PyErr {
    fn from(abort: Abort) -> Self {
        match abort {
            Abort::OutOfMemory { bytes } => {
                let mebibytes = bytes as f64 / f64::from(1 << 20);
                PyMemoryError::new_err(format!("unable to allocate {mebibytes:.1} MiB"))
            }
            Abort::Interrupted => PyKeyboardInterrupt::new_err(()),
            Abort::Panic { message } => PyRuntimeError::new_err(format!(
                "internal error in rocwise: {message}; if another thread modifies an input array \
                 during the call, pass a copy"
            )),
        }
    }
}

/// Calls `build_exception` of `module` with a tuple of a variant's name and fields.
pub(super) fn build_exception<'py>(
    py: Python<'py>,
    module: &str,
    variant: impl IntoPyObject<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import(module)?.call_method1("build_exception", (variant.into_bound_py_any(py)?,))
}

fn convert_error(py: Python<'_>, error: Error) -> PyResult<Bound<'_, PyAny>> {
    const MODULE: &str = "rocwise._core_errors";
    match error {
        Error::NanScore => build_exception(py, MODULE, ("NanScore",)),
        Error::TooManyRows { row_count, limit } => {
            build_exception(py, MODULE, ("TooManyRows", row_count, limit))
        }
        Error::TooManyReplicates { resample_count, output_len, limit } => {
            build_exception(py, MODULE, ("TooManyReplicates", resample_count, output_len, limit))
        }
        Error::TooManySubjectsToPermute { subject_count, limit } => {
            build_exception(py, MODULE, ("TooManySubjectsToPermute", subject_count, limit))
        }
        Error::UnknownName { kind, name } => {
            build_exception(py, MODULE, ("UnknownName", kind, name))
        }
        Error::LengthMismatch { .. } | Error::Precondition(_) => {
            build_exception(py, MODULE, ("Precondition", error.to_string()))
        }
        Error::Model(error) => model_error::convert_error(py, error),
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Python::attach(|py| convert_error(py, error).map_or_else(|error| error, Self::from_value))
    }
}
