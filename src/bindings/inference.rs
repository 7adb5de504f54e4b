//! Bindings of [`crate::inference::covariance`] for arbitrary influence values.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::convert::Array;
use crate::data::UnitCounts;
use crate::inference::covariance::Covariance;

/// The number, effective number and imbalance of each stratum's independent units.
pub type PyUnitCounts = Vec<(f64, f64, f64)>;
/// The fields of each `AucVariance`; the matrix of variances; the units.
pub type PyCovariance<'py> = (Vec<[f64; 8]>, Array<'py>, PyUnitCounts);

pub fn convert_units(units: &[UnitCounts]) -> PyUnitCounts {
    units.iter().map(|units| (units.count, units.effective, units.imbalance)).collect()
}

pub fn convert_covariance(py: Python<'_>, covariance: Covariance) -> PyCovariance<'_> {
    let estimates = covariance.estimates.iter().map(|&(value, error)| error.to_fields(value));
    (estimates.collect(), covariance.variances.into_pyarray(py), convert_units(&covariance.units))
}

#[pymodule]
pub mod inference {
    use pyo3::prelude::*;

    use super::{Covariance, PyCovariance, convert_covariance};
    use crate::bindings::convert::{PyDesign, Slice};
    use crate::bindings::runtime::run_interruptible;

    #[pyfunction]
    #[pyo3(signature = (design, influences, proportions, strata=None))]
    fn compute_covariance<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        influences: Vec<Slice<'_>>,
        proportions: Vec<f64>,
        strata: Option<Slice<'_, u32>>,
    ) -> PyResult<PyCovariance<'py>> {
        let (design, strata) = (design.as_design()?, strata.as_deref());
        let influences: Vec<&[f64]> = influences.iter().map(|rows| &**rows).collect();
        let covariance = run_interruptible(py, || {
            Covariance::from_influences(design, &influences, &proportions, strata)
        })?;
        Ok(convert_covariance(py, covariance))
    }
}
