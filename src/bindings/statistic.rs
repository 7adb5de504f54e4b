//! The classes of `rocwise._inference.statistics` as the crate's statistics.

use pyo3::intern;
use pyo3::prelude::*;

use super::convert::Slice;
use super::runtime::run_with_gil;
use crate::Error;
use crate::runtime::memory;
use crate::statistic::{Axis, Criterion, Statistic};

fn reject_name<T>(kind: &'static str, name: &str) -> PyResult<T> {
    Err(Error::UnknownName { kind, name: name.into() }.into())
}

/// Copies any sequence of floats; PyO3's own conversion aborts if it cannot allocate.
fn extract_floats(sequence: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    let len = sequence.len()?;
    let mut values = run_with_gil(|| memory::allocate_capacity(len))?;
    if let Some(array) = Slice::<f64>::borrow(sequence) {
        values.extend_from_slice(&array);
    } else {
        for item in sequence.try_iter()?.take(len) {
            values.push(item?.extract()?);
        }
    }
    Ok(values)
}

impl FromPyObject<'_, '_> for Axis {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract()? {
            "specificity" => Ok(Self::Specificity),
            "sensitivity" => Ok(Self::Sensitivity),
            other => reject_name("axis", other),
        }
    }
}

impl FromPyObject<'_, '_> for Criterion {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        let parameter = object.getattr(intern!(py, "parameter"))?.extract()?;
        match object.getattr(intern!(py, "criterion"))?.extract()? {
            "youden" => Ok(Self::Youden { sensitivity_weight: parameter }),
            "closest" => Ok(Self::Closest),
            "symmetry" => Ok(Self::Symmetry),
            "maximin" => Ok(Self::Maximin),
            "product" => Ok(Self::Product),
            "min-sensitivity" => Ok(Self::MinSensitivity(parameter)),
            "min-specificity" => Ok(Self::MinSpecificity(parameter)),
            other => reject_name("criterion", other),
        }
    }
}

impl FromPyObject<'_, '_> for Statistic {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        let get_axis = || object.getattr(intern!(py, "axis"))?.extract();
        match object.get_type().name()?.to_str()? {
            "Auc" => Ok(Self::Auc),
            "PartialAuc" => Ok(Self::PartialAuc {
                along: get_axis()?,
                low: object.getattr(intern!(py, "low"))?.extract()?,
                high: object.getattr(intern!(py, "high"))?.extract()?,
            }),
            "RatesAt" => Ok(Self::RatesAt {
                fixed: get_axis()?,
                targets: extract_floats(&object.getattr(intern!(py, "targets"))?)?,
            }),
            "OptimalCutpoint" => Ok(Self::Cutpoint(object.extract()?)),
            other => reject_name("statistic", other),
        }
    }
}
